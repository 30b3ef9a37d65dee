package org.fairlot;

import static org.fairlot.PortRanges.RANGE;

import java.util.Objects;

/**
 * Port partitioning: some exact ports, and so many more, out of tagged ranges. Any thread may use it.
 *
 * <p>Input may be in any order, and ascending is the fastest. Ranges that overlap and a port that is wanted
 * twice throw {@link InvalidException}. One call takes up to 7 million ranges and exact ports together.
 */
public final class Ports {
    private Ports() {}

    /** Whether {@code ranges} hold every port of {@code exact}, and {@code more} ports besides. */
    public static boolean check(PortRanges ranges, int[] exact, int more) {
        int count = ranges.size();
        Scratch scratch = load(ranges, count, exact, 1);
        int at = RANGE * count + exact.length;
        Scratch.check(Native.portsCheck(scratch.address, at + 1, count, exact.length, more));
        return scratch.ints.get(at) != 0;
    }

    /**
     * Splits {@code ranges} in two, and makes no garbage. Each piece keeps its tag, and both outputs ascend.
     *
     * @param taken is replaced by the ports of {@code exact} and the lowest {@code more} others
     * @param left is replaced by the rest, and may be {@code ranges} itself
     * @throws InsufficientException if the ports are not there
     */
    public static void take(PortRanges ranges, int[] exact, int more, PortRanges taken, PortRanges left) {
        if (Objects.requireNonNull(taken) == Objects.requireNonNull(left)) {
            throw new InvalidException("taken and left are the same list");
        }
        int count = ranges.size();
        // The two sizes, and then room for each list.
        long outputs = 2 + 2L * RANGE * count + 2L * RANGE * exact.length;
        Scratch scratch = load(ranges, count, exact, outputs);
        int at = RANGE * count + exact.length;
        Scratch.check(Native.portsTake(scratch.address, at + (int) outputs, count, exact.length, more));
        taken.assign(scratch, at + 2, scratch.ints.get(at));
        left.assign(scratch, at + 2 + RANGE * (count + exact.length), scratch.ints.get(at + 1));
    }

    /** The caller reads {@code count} just once, so that a race on {@code ranges} cannot upset the layout. */
    private static Scratch load(PortRanges ranges, int count, int[] exact, long outputs) {
        Scratch scratch = Scratch.local((long) RANGE * count + exact.length + outputs);
        ranges.copyTo(scratch, count);
        scratch.put(RANGE * count, exact, exact.length);
        return scratch;
    }
}
