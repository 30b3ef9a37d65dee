package org.fairlot;

import java.util.List;

/** What a {@link Change} brought about. */
public final class Effect extends Value {
    private final long id;
    private final List<Event> events;

    Effect(Decoder reply) {
        id = reply.word();
        events = reply.list(Event::new);
    }

    /** The agent, framework, lease or request that it added, or 0 if it is not a change that adds one. */
    public long id() {
        return id;
    }

    /** The offers and leases that it ended: offers first, and oldest first. */
    public List<Event> events() {
        return events;
    }

    @Override
    Object[] fields() {
        return new Object[] {id, events};
    }
}
