package org.fairlot;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A reusable list of port ranges for {@link Ports}, each with the caller's own tag. Not thread-safe. */
public final class PortRanges {
    /** For each range, its packed ends and then its tag. */
    private long[] words = new long[8];
    private int size;

    /** An empty list. */
    public PortRanges() {}

    /** Appends the ports from {@code first} to {@code last}, both included, and returns this list. */
    public PortRanges add(int first, int last, int tag) {
        long range = Range.pack(first, last);
        if (2 * size == words.length) {
            words = Arrays.copyOf(words, 2 * words.length);
        }
        words[2 * size] = range;
        words[2 * size++ + 1] = tag;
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
        return (int) Range.first(words[2 * Objects.checkIndex(index, size)]);
    }

    /** The highest port of a range. */
    public int last(int index) {
        return (int) Range.last(words[2 * Objects.checkIndex(index, size)]);
    }

    /** The tag of a range, such as the index of its role. */
    public int tag(int index) {
        return (int) words[2 * Objects.checkIndex(index, size) + 1];
    }

    /** The ranges as {@code [80-90(7), 443-443(0)]}, with their tags in brackets. */
    @Override
    public String toString() {
        return IntStream.range(0, size)
                .mapToObj(index -> first(index) + "-" + last(index) + "(" + tag(index) + ")")
                .collect(Collectors.joining(", ", "[", "]"));
    }

    Encoder encode(Encoder out) {
        return out.word(2 * size).raw(words, 2 * size);
    }

    void decode(Decoder reply) {
        size = reply.count();
        if (2 * size > words.length) {
            words = new long[4 * size];
        }
        for (int at = 0; at < 2 * size; at++) {
            words[at] = reply.word();
        }
    }
}
