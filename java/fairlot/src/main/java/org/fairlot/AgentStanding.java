package org.fairlot;

import java.util.List;

/** The standing of an agent. */
public final class AgentStanding extends Value {
    private final String name;
    private final boolean active;
    private final boolean overdrawn;
    private final Attributes attributes;
    private final Resources total;
    private final Resources free;
    private final Resources setAside;
    private final Resources offered;
    private final Resources leased;
    private final List<Long> offers;
    private final List<Long> leases;

    AgentStanding(Decoder reply) {
        name = reply.text();
        active = reply.flag();
        overdrawn = reply.flag();
        attributes = new Attributes(reply);
        total = reply.resources();
        free = reply.resources();
        setAside = reply.resources();
        offered = reply.resources();
        leased = reply.resources();
        offers = reply.list(Decoder::word);
        leases = reply.list(Decoder::word);
    }

    /** Its name. */
    public String name() {
        return name;
    }

    /** Whether it is active. */
    public boolean isActive() {
        return active;
    }

    /** Whether its leases do not fit its total, so that nothing is free. */
    public boolean isOverdrawn() {
        return overdrawn;
    }

    /** Its labels. */
    public Attributes attributes() {
        return attributes;
    }

    /** All that it has. */
    public Resources total() {
        return total;
    }

    /** What is neither offered, leased nor set aside. */
    public Resources free() {
        return free;
    }

    /** What is held for a request that has waited long. */
    public Resources setAside() {
        return setAside;
    }

    /** The sum of its offers. */
    public Resources offered() {
        return offered;
    }

    /** The sum of its leases. */
    public Resources leased() {
        return leased;
    }

    /** Its open offers, oldest first. */
    public List<Long> offers() {
        return offers;
    }

    /** Its leases, oldest first. */
    public List<Long> leases() {
        return leases;
    }

    @Override
    Object[] fields() {
        return new Object[] {
            name, active, overdrawn, attributes, total, free, setAside, offered, leased, offers, leases
        };
    }
}
