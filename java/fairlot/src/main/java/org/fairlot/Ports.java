package org.fairlot;

import java.util.Objects;

/**
 * Port partitioning: some exact ports, and so many more, out of tagged ranges. Any thread may use it.
 *
 * <p>Input may be in any order, and ascending is the fastest. Ranges that overlap and a port that is wanted
 * twice throw {@link InvalidException}.
 */
public final class Ports {
    private Ports() {}

    /** Whether {@code ranges} hold every port of {@code exact}, and {@code more} ports besides. */
    public static boolean check(PortRanges ranges, int[] exact, int more) {
        return ranges.encode(Encoder.local()).ints(exact).word(more).send(Native::portsCheck).flag();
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
        Decoder reply = ranges.encode(Encoder.local()).ints(exact).word(more).send(Native::portsTake);
        taken.decode(reply);
        left.decode(reply);
    }
}
