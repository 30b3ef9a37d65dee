package org.fairlot;

/** The dominant-resource order of a flat list of clients, in one call. Any thread may use it. */
public final class Drf {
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
        Encoder arguments = Encoder.local().word(order.length).longs(totals).longs(held);
        arguments.flag(weights != null);
        if (weights != null) {
            arguments.word(weights.length);
            for (double weight : weights) {
                arguments.real(weight);
            }
        }
        arguments.flag(charges != null);
        if (charges != null) {
            arguments.longs(charges);
        }
        Decoder reply = arguments.send(Native::drfSort);
        long[] indices = reply.words();
        for (int place = 0, start = reply.position(); place < order.length; place++) {
            order[place] = (int) indices[start + place];
        }
    }
}
