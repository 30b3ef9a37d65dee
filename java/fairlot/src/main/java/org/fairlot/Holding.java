package org.fairlot;

/** An offer or a lease. */
public final class Holding extends Value {
    private final long framework;
    private final long agent;
    private final String role;
    private final Resources resources;

    Holding(Decoder reply) {
        framework = reply.word();
        agent = reply.word();
        role = reply.text();
        resources = reply.resources();
    }

    /** Who holds it. */
    public long framework() {
        return framework;
    }

    /** Where it is. */
    public long agent() {
        return agent;
    }

    /** Under which role. */
    public String role() {
        return role;
    }

    /** What it holds. */
    public Resources resources() {
        return resources;
    }

    @Override
    Object[] fields() {
        return new Object[] {framework, agent, role, resources};
    }
}
