package org.fairlot;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A reusable list of port ranges for {@link Ports}, each with the caller's own tag. Not thread-safe. */
public final class PortRanges {
    /** The numbers in a range: first, last and tag. */
    static final int RANGE = 3;

    private int[] numbers = new int[4 * RANGE];
    private int size;

    /** An empty list. */
    public PortRanges() {}

    /** Appends the ports from {@code first} to {@code last}, both included, and returns this list. */
    public PortRanges add(int first, int last, int tag) {
        if (first < 0 || first > last) {
            throw new InvalidException("from " + first + " to " + last + " is no range of ports");
        }
        int at = RANGE * size;
        if (at == numbers.length) {
            numbers = Arrays.copyOf(numbers, 2 * at);
        }
        numbers[at] = first;
        numbers[at + 1] = last;
        numbers[at + 2] = tag;
        size++;
        return this;
    }

    /** Empties it and keeps its memory. Returns this list. */
    public PortRanges clear() {
        size = 0;
        return this;
    }

    /** How many ranges there are. */
    public int size() {
        return size;
    }

    /** The lowest port of a range. */
    public int first(int index) {
        return get(index, 0);
    }

    /** The highest port of a range. */
    public int last(int index) {
        return get(index, 1);
    }

    /** The tag of a range, such as the index of its role. */
    public int tag(int index) {
        return get(index, 2);
    }

    /** The ranges as {@code [80-90(7), 443-443(0)]}, with their tags in parentheses. */
    @Override
    public String toString() {
        return IntStream.range(0, size)
                .mapToObj(index -> first(index) + "-" + last(index) + "(" + tag(index) + ")")
                .collect(Collectors.joining(", ", "[", "]"));
    }

    /** Replaces the ranges with {@code count} from {@code source}. */
    void assign(Scratch source, int start, int count) {
        if (RANGE * count > numbers.length) {
            numbers = new int[2 * RANGE * count];
        }
        source.get(start, numbers, RANGE * count);
        size = count;
    }

    void copyTo(Scratch target, int count) {
        target.put(0, numbers, RANGE * count);
    }

    private int get(int index, int field) {
        return numbers[RANGE * Objects.checkIndex(index, size) + field];
    }
}
