package org.fairlot;

/** News for a framework, which the host passes on. The id in it has already ended. */
public final class Event extends Value {
    private final Type type;
    private final long id;
    private final long framework;
    private final long agent;
    private final long value;

    Event(Decoder reply) {
        type = Type.values()[reply.count()];
        id = reply.word();
        framework = reply.word();
        agent = reply.word();
        value = reply.word();
    }

    /** What happened. */
    public Type type() {
        return type;
    }

    /** The offer that was rescinded, or the lease that was lost. */
    public long id() {
        return id;
    }

    /** Who had it. */
    public long framework() {
        return framework;
    }

    /** Where it was. */
    public long agent() {
        return agent;
    }

    /** The host's value for a lost lease, or 0. */
    public long value() {
        return value;
    }

    @Override
    Object[] fields() {
        return new Object[] {type, id, framework, agent, value};
    }

    /** What can happen. */
    public enum Type {
        /** An offer was withdrawn before it was answered. */
        RESCINDED,
        /** A lease ended because its agent or its framework was removed. */
        LOST
    }
}
