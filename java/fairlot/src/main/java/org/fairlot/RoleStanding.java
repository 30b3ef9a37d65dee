package org.fairlot;

/** The standing of a role, with all the roles under it. Its resources are scalars, summed over pools. */
public final class RoleStanding extends Value {
    private final String role;
    private final double share;
    private final double weight;
    private final long charges;
    private final Resources held;
    private final Resources reserved;
    private final Resources consumed;
    private final Quota quota;
    private final int frameworks;

    RoleStanding(Decoder reply) {
        role = reply.text();
        share = reply.real();
        weight = reply.real();
        charges = reply.word();
        held = reply.resources();
        reserved = reply.resources();
        consumed = reply.resources();
        quota = new Quota(reply);
        frameworks = reply.count();
    }

    /** The role. */
    public String role() {
        return role;
    }

    /** The dominant share over the weight, rounded for display. */
    public double share() {
        return share;
    }

    /** What the share is divided by. */
    public double weight() {
        return weight;
    }

    /** How many allocations it has had, which breaks ties between equal shares. */
    public long charges() {
        return charges;
    }

    /** What is offered or leased. */
    public Resources held() {
        return held;
    }

    /** What is reserved on any agent, used or not. */
    public Resources reserved() {
        return reserved;
    }

    /** What counts against quota: all that is reserved, and all else that is held. */
    public Resources consumed() {
        return consumed;
    }

    /** The role's own guarantee and limit. */
    public Quota quota() {
        return quota;
    }

    /** How many frameworks are subscribed to this very role. */
    public int frameworks() {
        return frameworks;
    }

    @Override
    Object[] fields() {
        return new Object[] {
            role, share, weight, charges, held, reserved, consumed, quota, frameworks
        };
    }
}
