package org.fairlot;

import java.util.Objects;

/**
 * Reusable rows that one native call fills, each about resources on an agent.
 *
 * <p>Filling a batch replaces its rows, and a call that throws leaves it empty. Once it has grown to size,
 * filling and reading it make no garbage, except where a method says so.
 *
 * <p>Reading moves a cursor, so even that is for one thread at a time, and not for a parallel stream.
 */
public abstract class Batch {
    /** A row is its length, its framework, its agent, the subclass's fields, a role and resources. */
    final Decoder reply = new Decoder();
    private final int fields;
    private int[] rows = {};
    private int size;
    private final RoleNames roles = new RoleNames();

    Batch(int fields) {
        this.fields = fields;
    }

    /** How many rows there are. */
    public final int size() {
        return size;
    }

    /** Whose row it is. */
    public final long framework(int index) {
        return reply.words()[row(index)];
    }

    /** Its agent. */
    public final long agent(int index) {
        return reply.words()[row(index) + 1];
    }

    /** Its role. This makes a string only for a role that the batch has not shown before. */
    public final String role(int index) {
        return roles.read(reply.seek(field(index, fields)));
    }

    /** Its amount of a scalar kind in all pools together, or 0. */
    public final double amount(int index, String kind) {
        return thousandths(index, kind) / 1000.0;
    }

    /** The same as {@link #amount}, in thousandths and exact. */
    public final long thousandths(int index, String kind) {
        int start = resourcesAt(index);
        int place = place(Pool.Type.SCALAR, kind);
        if (place < 0) {
            return 0;
        }
        long[] words = reply.words();
        long reserved = words[start] == 0 ? 0 : sumOfReserved(start, Pool.Type.SCALAR, place);
        return words[start + 1 + place] + reserved;
    }

    /** How many ranges of a kind it has, in all pools together. */
    public final int rangeCount(int index, String kind) {
        int start = resourcesAt(index);
        int place = place(Pool.Type.RANGES, kind);
        if (place < 0) {
            return 0;
        }
        return (int) (reply.words()[rangesAt(start, place)] + sumOfReserved(start, Pool.Type.RANGES, place));
    }

    /** The lowest number of one of those ranges. The unreserved ones come first, in ascending order. */
    public final long rangeFirst(int index, String kind, int range) {
        return Range.first(packedRange(index, kind, range));
    }

    /** The highest number of one of those ranges. */
    public final long rangeLast(int index, String kind, int range) {
        return Range.last(packedRange(index, kind, range));
    }

    /** All its resources with their reservations, as a new object. */
    public final Resources resources(int index) {
        return reply.seek(resourcesAt(index)).resources();
    }

    /** Leaves the reply just after the rows. */
    void fill(Peer peer, Native.Operation operation, Encoder arguments) {
        size = 0;
        int count = peer.call(operation, arguments, reply).withKinds().count();
        if (count > rows.length) {
            rows = new int[count + count / 2];
        }
        for (int index = 0; index < count; index++) {
            int length = reply.count();
            rows[index] = reply.position();
            reply.seek(rows[index] + length);
        }
        size = count;
    }

    final long get(int index, int field) {
        return reply.words()[field(index, field)];
    }

    final int field(int index, int field) {
        return row(index) + 2 + field;
    }

    private int row(int index) {
        return rows[Objects.checkIndex(index, size)];
    }

    private int resourcesAt(int index) {
        return reply.afterText(field(index, fields));
    }

    /** A kind's index, or -1. */
    private int place(Pool.Type type, String kind) {
        String[] kinds = reply.kinds(type);
        int hash = kind.hashCode();
        for (int place = 0; place < kinds.length; place++) {
            if (kinds[place] == kind || kinds[place].hashCode() == hash && kinds[place].equals(kind)) {
                return place;
            }
        }
        return -1;
    }

    /** Where the list of a kind's unreserved ranges is. The other pools follow the last such list. */
    private int rangesAt(int resources, int place) {
        int at = resources + 1 + reply.kinds(Pool.Type.SCALAR).length;
        for (int passed = 0; passed < place; passed++) {
            at += 1 + (int) reply.words()[at];
        }
        return at;
    }

    /** Moves to the other pools, and returns how many there are. */
    private int seekPools(int resources) {
        return (int) reply.seek(rangesAt(resources, reply.kinds(Pool.Type.RANGES).length)).words()[resources];
    }

    /** Passes a pool. Returns where its list of numbers is, or -1 if it is of another kind. */
    private int nextPool(Pool.Type type, int place) {
        int length = reply.count();
        int start = reply.position();
        boolean wanted = reply.count() == type.ordinal() && reply.count() == place;
        reply.seek(start + length);
        return wanted ? start + 2 : -1;
    }

    /** Adds up a kind's reserved thousandths, or its numbers of reserved ranges. */
    private long sumOfReserved(int resources, Pool.Type type, int place) {
        long sum = 0;
        for (int left = seekPools(resources); left > 0; left--) {
            int list = nextPool(type, place);
            sum += list < 0 ? 0 : reply.words()[type == Pool.Type.SCALAR ? list + 1 : list];
        }
        return sum;
    }

    private long packedRange(int index, String kind, int range) {
        int rest = Objects.checkIndex(range, rangeCount(index, kind));
        int start = resourcesAt(index);
        int place = place(Pool.Type.RANGES, kind);
        int list = rangesAt(start, place);
        seekPools(start);
        while (list < 0 || rest >= reply.words()[list]) {
            rest -= list < 0 ? 0 : (int) reply.words()[list];
            list = nextPool(Pool.Type.RANGES, place);
        }
        return reply.words()[list + 1 + rest];
    }
}
