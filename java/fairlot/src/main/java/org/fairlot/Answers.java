package org.fairlot;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A reusable batch of accepts, declines and releases, which {@link Cluster#answer} enters in one native call.
 *
 * <p>The items are entered in order, and each stands alone: one that fails changes nothing, and the rest go
 * on. The batch then tells what came of each, until it is cleared or added to.
 *
 * <p>An answer may refuse what goes back for some time, during which the framework is not offered it again.
 * Where no time is given, an {@link Allocator} takes none and an {@link AllocatorRuntime} its default.
 *
 * <p>Once the batch has grown to size, only failures make garbage. It is not thread-safe, even to read.
 */
public final class Answers {
    // The crate's answers.rs has the same numbers.
    private static final int ACCEPT = 0;
    private static final int ACCEPT_FITTING = 1;
    private static final int DECLINE = 2;
    private static final int RELEASE = 3;
    private static final int DEFAULT_REFUSE = -1;
    private static final int SAME_PARTS = -1;

    private final Encoder items = new Encoder();
    private final Decoder reply = new Decoder();
    private int size;
    /** Where the last whole item ends. What follows is from an addition that threw. */
    private int end;
    /** The part of the last accept, if it had just one. */
    private Resources lastPart;
    /** Where each item's result is in the reply. */
    private int[] results = {};
    private int entered;

    /** An empty batch. */
    public Answers() {}

    /** Makes a whole offer one lease. */
    public Answers accept(long offer) {
        return add(ACCEPT, offer, DEFAULT_REFUSE, List.of());
    }

    /** Makes one part of an offer a lease, and gives the rest back. */
    public Answers accept(long offer, Resources part) {
        return add(ACCEPT, offer, DEFAULT_REFUSE, part);
    }

    /**
     * Makes each part a lease, or with none the whole offer, and gives the rest back. If the offer lacks a
     * part, the item fails and the offer stays open.
     */
    public Answers accept(long offer, List<Resources> parts, Duration refuse) {
        return add(ACCEPT, offer, Encoder.nanoseconds(refuse), parts);
    }

    /** Like {@code accept}, but gives it all back if it lacks the part. Only for an {@link Allocator}. */
    public Answers acceptFitting(long offer, Resources part) {
        return add(ACCEPT_FITTING, offer, DEFAULT_REFUSE, part);
    }

    /** Like {@code accept}, but skips each part that the offer lacks. Only for an {@link Allocator}. */
    public Answers acceptFitting(long offer, List<Resources> parts, Duration refuse) {
        return add(ACCEPT_FITTING, offer, Encoder.nanoseconds(refuse), parts);
    }

    /** Gives an offer back. */
    public Answers decline(long offer) {
        return finish(begin(DECLINE, offer).word(DEFAULT_REFUSE));
    }

    /** Gives an offer back, and refuses it for some time. */
    public Answers decline(long offer, Duration refuse) {
        return finish(begin(DECLINE, offer).duration(refuse));
    }

    /** Ends a lease. */
    public Answers release(long lease) {
        return finish(begin(RELEASE, lease));
    }

    /** Empties it and keeps its memory. */
    public Answers clear() {
        end = 0;
        size = 0;
        entered = 0;
        lastPart = null;
        return this;
    }

    /** How many items there are. */
    public int size() {
        return size;
    }

    /** Why an item failed, if it did. */
    public Optional<FairlotException> failure(int index) {
        boolean failed = result(index).count() < 0;
        return failed ? Optional.of(reply.seek(results[index] + 2).failure()) : Optional.empty();
    }

    /** How many leases an item made. A runtime reports its leases as {@link Notices} instead. */
    public int leaseCount(int index) {
        return Math.max(result(index).count(), 0);
    }

    /** One of the leases that an item made, in the order of its parts. */
    public long lease(int index, int part) {
        Objects.checkIndex(part, leaseCount(index));
        return reply.words()[results[index] + 1 + part];
    }

    /** Returns how many items failed. */
    int enter(Peer peer) {
        entered = 0;
        peer.call(Native::clusterAnswer, items.truncate(end), reply);
        if (size > results.length) {
            results = new int[size + size / 2];
        }
        int failed = 0;
        for (int index = 0; index < size; index++) {
            // A list of leases, or -1 and then a failure after its length.
            results[index] = reply.position();
            int length = reply.count();
            if (length < 0) {
                failed++;
                length = reply.count();
            }
            reply.seek(reply.position() + length);
        }
        entered = size;
        return failed;
    }

    Answers add(long offer, List<Resources> parts) {
        return add(ACCEPT, offer, DEFAULT_REFUSE, parts);
    }

    private Answers add(int verb, long offer, long refuse, List<Resources> parts) {
        if (parts.size() == 1) {
            return add(verb, offer, refuse, parts.get(0));
        }
        int start = begin(verb, offer).word(refuse).word(0).size();
        for (int part = 0; part < parts.size(); part++) {
            items.resources(parts.get(part));
        }
        items.set(start - 1, items.size() - start);
        lastPart = null;
        return finish(items);
    }

    private Answers add(int verb, long offer, long refuse, Resources part) {
        begin(verb, offer).word(refuse);
        finish(Objects.requireNonNull(part) == lastPart ? items.word(SAME_PARTS) : items.longs(part.words()));
        lastPart = part;
        return this;
    }

    private Encoder begin(int verb, long id) {
        return items.truncate(end).word(verb).word(id);
    }

    private Answers finish(Encoder written) {
        end = written.size();
        size++;
        entered = 0;
        return this;
    }

    private Decoder result(int index) {
        if (entered != size) {
            throw new IllegalStateException("these answers have not been entered");
        }
        return reply.seek(results[Objects.checkIndex(index, size)]);
    }
}
