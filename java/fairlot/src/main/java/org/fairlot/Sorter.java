package org.fairlot;

import java.util.OptionalLong;

/**
 * Keeps a tree of clients in dominant-resource order as what they hold changes.
 *
 * <p>A client's path, such as {@code eng/ci}, gives its place in the tree. Every array of amounts has one for
 * each kind. It serves one thread at a time, and throws {@link BusyException} at a second.
 */
public final class Sorter implements AutoCloseable {
    private final Peer peer;

    /** A sorter for 1 to 16 kinds, with no clients and totals of zero. */
    public Sorter(int kinds) {
        peer = new Peer("sorter", Encoder.local().word(kinds).send(Native::sorterNew).word());
    }

    /** Replaces what shares are fractions of. A kind with a total of zero is left out of shares. */
    public void setTotals(long... totals) {
        peer.call(Native::sorterSetTotals, Encoder.local().longs(totals));
    }

    /** Sets the weight of a path, whether or not it has clients. */
    public void setWeight(String path, double weight) {
        peer.call(Native::sorterSetWeight, Encoder.local().text(path).real(weight));
    }

    /** Adds an active client, and returns its id. */
    public long add(String path) {
        return peer.call(Native::sorterAdd, Encoder.local().text(path)).word();
    }

    /** Removes a client, and with it what it holds. */
    public void remove(long client) {
        peer.call(Native::sorterRemove, Encoder.local().word(client));
    }

    /** An inactive client is left out of the order, but what it holds still counts for its ancestors. */
    public void setActive(long client, boolean active) {
        peer.call(Native::sorterSetActive, Encoder.local().word(client).flag(active));
    }

    /** Records one allocation to a client. */
    public void charge(long client, long... amounts) {
        peer.call(Native::sorterCharge, Encoder.local().word(client).longs(amounts));
    }

    /** Records that a client gave something back. Its count of charges stays. */
    public void credit(long client, long... amounts) {
        peer.call(Native::sorterCredit, Encoder.local().word(client).longs(amounts));
    }

    /** The first active client in the order. */
    public OptionalLong poorest() {
        return peer.call(Native::sorterPoorest).optionalId();
    }

    /** Every active client, poorest first. */
    public long[] order() {
        return peer.call(Native::sorterOrder).longs();
    }

    /** The client with this path. */
    public OptionalLong find(String path) {
        return peer.call(Native::sorterFind, Encoder.local().text(path)).optionalId();
    }

    /** A client's path. */
    public String path(long client) {
        return peer.call(Native::sorterPath, Encoder.local().word(client)).text();
    }

    /** What a client holds itself, apart from its descendants. */
    public long[] held(long client) {
        return peer.call(Native::sorterHeld, Encoder.local().word(client)).longs();
    }

    /** The dominant share of a client's subtree over its weight, rounded for display. */
    public double share(long client) {
        return peer.call(Native::sorterShare, Encoder.local().word(client)).real();
    }

    /** Frees it once a running call has ended. Later calls throw {@link ClosedException}. */
    @Override
    public void close() {
        peer.close();
    }
}
