package org.fairlot;

/** The end of a request that would not wait. */
public final class Rejection extends Value {
    private final long request;
    private final long framework;
    private final long value;
    private final int count;
    private final Reason reason;

    Rejection(Decoder reply) {
        request = reply.word();
        framework = reply.word();
        value = reply.word();
        count = reply.count();
        reason = Reason.values()[reply.count()];
    }

    /** The request. */
    public long request() {
        return request;
    }

    /** Whose it was. */
    public long framework() {
        return framework;
    }

    /** The host's value for it. */
    public long value() {
        return value;
    }

    /** How many units were left. */
    public int count() {
        return count;
    }

    /** Why they were not placed. */
    public Reason reason() {
        return reason;
    }

    @Override
    Object[] fields() {
        return new Object[] {request, framework, value, count, reason};
    }

    /** Why units are rejected. */
    public enum Reason {
        /** No agent both has room and meets the request's conditions. */
        NO_AGENT,
        /** A limit, or others' guarantees, stand in the way. */
        QUOTA,
        /** The room that there is, is held for a request that has waited long. */
        HELD,
        /** The framework is deactivated. */
        INACTIVE
    }
}
