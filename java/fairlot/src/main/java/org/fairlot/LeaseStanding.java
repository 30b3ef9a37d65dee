package org.fairlot;

import java.util.OptionalLong;

/** What a lease carries besides its resources. One that came from an offer starts with the defaults. */
public final class LeaseStanding extends Value {
    private final Terms terms;
    private final boolean overhead;
    private final OptionalLong request;

    LeaseStanding(Decoder reply) {
        terms = new Terms(reply);
        overhead = reply.flag();
        request = reply.optionalId();
    }

    /** Its priority, tags, constraint and value. */
    public Terms terms() {
        return terms;
    }

    /** Whether it is an executor's. */
    public boolean isOverhead() {
        return overhead;
    }

    /** The request that it was granted for, which may have ended. */
    public OptionalLong request() {
        return request;
    }

    @Override
    Object[] fields() {
        return new Object[] {terms, overhead, request};
    }
}
