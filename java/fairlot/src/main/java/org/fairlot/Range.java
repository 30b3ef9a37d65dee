package org.fairlot;

/** The whole numbers from a first to a last, both included. */
public final class Range extends Value {
    private final long packed;

    Range(long packed) {
        this.packed = packed;
    }

    /** A range within 0 to 4,294,967,295. */
    public static Range of(long first, long last) {
        return new Range(pack(first, last));
    }

    /** The lowest number. */
    public long first() {
        return first(packed);
    }

    /** The highest number. */
    public long last() {
        return last(packed);
    }

    @Override
    public String toString() {
        return first() + "-" + last();
    }

    @Override
    Object[] fields() {
        return new Object[] {packed};
    }

    static long pack(long first, long last) {
        if ((first | last) >>> Integer.SIZE != 0 || first > last) {
            throw new InvalidException("from " + first + " to " + last + " is no range within 0-4294967295");
        }
        return first << Integer.SIZE | last;
    }

    static long first(long packed) {
        return packed >>> Integer.SIZE;
    }

    static long last(long packed) {
        return Integer.toUnsignedLong((int) packed);
    }
}
