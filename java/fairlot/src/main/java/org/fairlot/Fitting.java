package org.fairlot;

import java.util.List;

/** How tasks fit an offer. The overhead, the parts and what is left add up to the offer. */
public final class Fitting extends Value {
    private final Resources overhead;
    private final List<Resources> parts;
    private final Resources left;

    Fitting(Decoder reply) {
        overhead = reply.resources();
        parts = reply.list(Decoder::resources);
        left = reply.resources();
    }

    /** The executor's own part, which is empty if there is no overhead or no task fits. */
    public Resources overhead() {
        return overhead;
    }

    /** One part for each task, with its reservations. */
    public List<Resources> parts() {
        return parts;
    }

    /** The rest. */
    public Resources left() {
        return left;
    }

    @Override
    Object[] fields() {
        return new Object[] {overhead, parts, left};
    }
}
