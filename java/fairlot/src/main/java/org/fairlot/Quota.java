package org.fairlot;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The immutable guarantee and limit of a role's subtree. A bound may be 0, and a kind left out has none. */
public final class Quota extends Value {
    private final Map<String, Double> guarantee;
    private final Map<String, Double> limit;

    private Quota(Builder builder) {
        guarantee = Collections.unmodifiableMap(new TreeMap<>(builder.guarantee));
        limit = Collections.unmodifiableMap(new TreeMap<>(builder.limit));
    }

    Quota(Decoder reply) {
        guarantee = bounds(reply);
        limit = bounds(reply);
    }

    /** Starts with no bounds. */
    public static Builder builder() {
        return new Builder();
    }

    /** What is kept free for the subtree until it has consumed that much, by scalar kind. */
    public Map<String, Double> guarantee() {
        return guarantee;
    }

    /** What the subtree may consume at most, by scalar kind. */
    public Map<String, Double> limit() {
        return limit;
    }

    Encoder encode(Encoder out) {
        for (Map<String, Double> bounds : List.of(guarantee, limit)) {
            out.word(bounds.size());
            bounds.forEach((kind, amount) -> out.text(kind).text(amount.toString()));
        }
        return out;
    }

    @Override
    Object[] fields() {
        return new Object[] {guarantee, limit};
    }

    private static Map<String, Double> bounds(Decoder reply) {
        Map<String, Double> bounds = new TreeMap<>();
        for (int left = reply.count(); left > 0; left--) {
            bounds.put(reply.kinds(Pool.Type.SCALAR)[reply.count()], reply.word() / 1000.0);
        }
        return Collections.unmodifiableMap(bounds);
    }

    /** Collects bounds. They are checked, and rounded to thousandths, when the quota is set. */
    public static final class Builder {
        private final Map<String, Double> guarantee = new TreeMap<>();
        private final Map<String, Double> limit = new TreeMap<>();

        private Builder() {}

        /** Sets the guarantee of one kind. */
        public Builder guarantee(String kind, double amount) {
            guarantee.put(kind, amount);
            return this;
        }

        /** Sets the limit of one kind. */
        public Builder limit(String kind, double amount) {
            limit.put(kind, amount);
            return this;
        }

        /** The quota so far. */
        public Quota build() {
            return new Quota(this);
        }
    }
}
