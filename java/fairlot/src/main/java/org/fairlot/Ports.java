package org.fairlot;

import static org.fairlot.PortRanges.RANGE;

import java.util.Objects;

/**
 * Port partitioning: some exact ports, and so many more, out of tagged ranges. Any thread may use it.
 *
 * <p>Input may be in any order, and ascending is the fastest. Ranges that overlap and a port that is wanted
 * twice throw {@link InvalidException}. One call takes up to 262,144 ranges and exact ports together.
 */
public final class Ports {
    /** Ranges and exact ports in one call, which bounds the buffer that a thread keeps. */
    private static final int MOST = 1 << 18;
    private static final ThreadLocal<int[]> BUFFER = ThreadLocal.withInitial(() -> new int[0]);

    private Ports() {}

    /** Whether {@code ranges} hold every port of {@code exact}, and {@code more} ports besides. */
    public static boolean check(PortRanges ranges, int[] exact, int more) {
        int count = ranges.size();
        return partition(ranges, count, exact, more, 0, 1)[inputs(count, exact)] != 0;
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
        int takenRoom = exact.length + Math.max(0, Math.min(more, count));
        int leftRoom = exact.length + count;
        int[] numbers = partition(ranges, count, exact, more, takenRoom, 2 + RANGE * (takenRoom + leftRoom));
        int at = inputs(count, exact);
        taken.assign(numbers, at + 2, numbers[at]);
        left.assign(numbers, at + 2 + RANGE * takenRoom, numbers[at + 1]);
    }

    /**
     * Returns a buffer that starts with the inputs: {@code count}, the {@code room} for taken ranges, the
     * ranges, {@code more} and {@code exact}. The outputs follow. A lone one is the verdict of a check.
     * Otherwise they are the counts of taken and left, and then the room for each.
     */
    private static int[] partition(
            PortRanges ranges, int count, int[] exact, int more, int room, int outputs) {
        if ((long) count + exact.length > MOST) {
            throw new LimitException("past the limit of " + MOST + " ranges and exact ports in one call");
        }
        int inputs = inputs(count, exact);
        int[] numbers = BUFFER.get();
        if (inputs + outputs > numbers.length) {
            numbers = new int[inputs + outputs];
            BUFFER.set(numbers);
        }
        numbers[0] = count;
        numbers[1] = room;
        ranges.copyTo(numbers, 2, count);
        numbers[2 + RANGE * count] = more;
        System.arraycopy(exact, 0, numbers, inputs - exact.length, exact.length);
        long[] failure = Native.portsPartition(numbers, inputs, inputs + outputs);
        if (failure != null) {
            new Decoder().adopt(failure);
        }
        return numbers;
    }

    private static int inputs(int ranges, int[] exact) {
        return 3 + RANGE * ranges + exact.length;
    }
}
