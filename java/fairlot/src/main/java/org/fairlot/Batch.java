package org.fairlot;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Reusable rows that one native call fills, each about resources on an agent.
 *
 * <p>Filling a batch replaces its rows. Once it has grown to size, filling and reading it make no garbage,
 * except where a method says so. Like an {@code ArrayList}, it is not thread-safe.
 */
public abstract class Batch {
    private static final int KEPT_ROLES = 1 << 16;

    /** A row is its length, its framework, its agent, the subclass's fields, a role and resources. */
    final Decoder reply = new Decoder();
    private final int fields;
    private int[] rows = {};
    private int size;
    private final Map<LongBuffer, String> roles = new HashMap<>();
    private LongBuffer window = LongBuffer.allocate(0);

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
        int start = field(index, fields);
        if (window.array() != reply.words()) {
            window = LongBuffer.wrap(reply.words());
        }
        window.limit(reply.afterText(start)).position(start);
        String role = roles.get(window);
        if (role == null) {
            if (roles.size() == KEPT_ROLES) {
                roles.clear();
            }
            role = reply.seek(start).text();
            roles.put(LongBuffer.wrap(Arrays.copyOfRange(reply.words(), start, window.limit())), role);
        }
        return role;
    }

    /** Its amount of a scalar kind in all pools together, or 0. */
    public final double amount(int index, String kind) {
        return thousandths(index, kind) / 1000.0;
    }

    /** The same as {@link #amount}, in thousandths and exact. */
    public final long thousandths(int index, String kind) {
        int start = resourcesAt(index);
        int place = place(Pool.Type.SCALAR, kind);
        long sum = place < 0 ? 0 : reply.words()[start + place];
        for (int left = seekPools(start); left > 0; left--) {
            int numbers = nextPool(Pool.Type.SCALAR, place);
            sum += numbers < 0 ? 0 : reply.words()[numbers + 1];
        }
        return sum;
    }

    /** How many ranges of a kind it has, in all pools together. */
    public final int rangeCount(int index, String kind) {
        int place = place(Pool.Type.RANGES, kind);
        int sum = 0;
        for (int left = seekPools(resourcesAt(index)); left > 0; left--) {
            int numbers = nextPool(Pool.Type.RANGES, place);
            sum += numbers < 0 ? 0 : (int) reply.words()[numbers];
        }
        return sum;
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

    /** Leaves the reply just after the rows. If the call throws, there are none. */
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

    private int place(Pool.Type type, String kind) {
        Objects.requireNonNull(kind);
        return size == 0 ? -1 : reply.kinds(type).indexOf(kind);
    }

    /** Moves to the pools that follow the unreserved scalars, and returns how many there are. */
    private int seekPools(int resources) {
        return reply.seek(resources + reply.kinds(Pool.Type.SCALAR).size()).count();
    }

    /** Passes a pool. Returns where its list of numbers is, or -1 if it is of another kind. */
    private int nextPool(Pool.Type type, int place) {
        int length = reply.count();
        int start = reply.position();
        boolean wanted = reply.count() == type.ordinal() && reply.count() == place;
        reply.seek(start + length);
        return wanted ? start + 2 : -1;
    }

    private long packedRange(int index, String kind, int range) {
        int place = place(Pool.Type.RANGES, kind);
        int rest = range;
        for (int left = seekPools(resourcesAt(index)); left > 0 && rest >= 0; left--) {
            int numbers = nextPool(Pool.Type.RANGES, place);
            int count = numbers < 0 ? 0 : (int) reply.words()[numbers];
            if (rest < count) {
                return reply.words()[numbers + 1 + rest];
            }
            rest -= count;
        }
        throw new IndexOutOfBoundsException(range);
    }
}
