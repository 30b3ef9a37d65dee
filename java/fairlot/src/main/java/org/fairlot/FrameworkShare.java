package org.fairlot;

/** A framework's share within one role. */
public final class FrameworkShare extends Value {
    private final long framework;
    private final String role;
    private final double share;
    private final Resources held;

    FrameworkShare(Decoder reply) {
        framework = reply.word();
        role = reply.text();
        share = reply.real();
        held = reply.resources();
    }

    /** The framework. */
    public long framework() {
        return framework;
    }

    /** The role. */
    public String role() {
        return role;
    }

    /** The dominant share, rounded for display. */
    public double share() {
        return share;
    }

    /** The scalars that are offered or leased. */
    public Resources held() {
        return held;
    }

    @Override
    Object[] fields() {
        return new Object[] {framework, role, share, held};
    }
}
