package org.fairlot;

/** The dominant-resource order of a flat list of clients, in one call. Any thread may use it. */
public final class Drf {
    /** The length of an array that is null. */
    private static final int NONE = -1;

    private Drf() {}

    /** Returns the indices of unweighted clients, poorest first. See the other {@code sort}. */
    public static int[] sort(long[] totals, long[] held) {
        int[] order = new int[held.length / Math.max(totals.length, 1)];
        sort(totals, held, null, null, order);
        return order;
    }

    /**
     * Fills {@code order} with the indices of {@code order.length} clients, poorest first.
     *
     * <p>A client's share is its largest held over total, divided by its weight, and shares are compared
     * exactly. Ties go to fewer charges, and then to the lower index.
     *
     * @param totals one amount for each of up to 16 kinds; a kind with 0 is left out of shares
     * @param held one such row for each of up to 1,048,576 clients, end to end
     * @param weights one for each client, or null for all 1
     * @param charges how many allocations each client has had, or null for none
     */
    public static void sort(long[] totals, long[] held, double[] weights, long[] charges, int[] order) {
        int weightCount = weights == null ? NONE : weights.length;
        int chargeCount = charges == null ? NONE : charges.length;
        long words = (long) totals.length + held.length + Math.max(weightCount, 0) + Math.max(chargeCount, 0);
        long ints = 2 * words + order.length;
        Scratch scratch = Scratch.local(ints);
        scratch.longs.clear().put(totals).put(held);
        if (weights != null) {
            scratch.doubles.position(totals.length + held.length).put(weights);
        }
        if (charges != null) {
            scratch.longs.position((int) words - charges.length).put(charges);
        }
        Scratch.check(Native.drfSort(
                scratch.address, (int) ints, totals.length, held.length, weightCount, chargeCount));
        scratch.get(2 * (int) words, order, order.length);
    }
}
