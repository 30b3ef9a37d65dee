package org.fairlot;

/** The offers of one cycle, in the order in which they were made. See {@link Allocator#makeOffers}. */
public final class Offers extends Batch {
    /** An empty batch. */
    public Offers() {
        super(1);
    }

    /** The id to answer an offer by. */
    public long offer(int index) {
        return get(index, 0);
    }
}
