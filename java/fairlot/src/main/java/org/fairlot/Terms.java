package org.fairlot;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** What a lease carries besides its resources. Immutable. */
public final class Terms extends Value {
    /** Priority 0, no tags, no constraint and the value 0. */
    public static final Terms DEFAULT = builder().build();

    private final int priority;
    private final List<String> tags;
    private final Constraint constraint;
    private final long value;

    private Terms(Builder builder) {
        priority = builder.priority;
        tags = builder.tags;
        constraint = builder.constraint;
        value = builder.value;
    }

    Terms(Decoder reply) {
        priority = reply.count();
        tags = reply.list(Decoder::text);
        constraint = reply.optional(Constraint::new).orElse(null);
        value = reply.word();
    }

    /** Starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Within a role, higher goes first, and may preempt lower. */
    public int priority() {
        return priority;
    }

    /** What constraints count the lease as. */
    public List<String> tags() {
        return tags;
    }

    /** Where it may be placed. A {@code notin} that is under no {@code or} binds others while it lives. */
    public Optional<Constraint> constraint() {
        return Optional.ofNullable(constraint);
    }

    /** The host's own value, which comes back with grants, rejections and losses. */
    public long value() {
        return value;
    }

    Encoder encode(Encoder out) {
        out.word(priority).texts(tags).word(value).flag(constraint != null);
        return constraint == null ? out : constraint.encode(out);
    }

    @Override
    Object[] fields() {
        return new Object[] {priority, tags, constraint, value};
    }

    /** Collects terms. */
    public static final class Builder {
        private int priority;
        private List<String> tags = List.of();
        private Constraint constraint;
        private long value;

        private Builder() {}

        /** Sets the {@link Terms#priority}. */
        public Builder priority(int priority) {
            this.priority = priority;
            return this;
        }

        /** Sets the {@link Terms#tags}. */
        public Builder tags(String... tags) {
            return tags(List.of(tags));
        }

        /** Sets the {@link Terms#tags}. */
        public Builder tags(Collection<String> tags) {
            this.tags = List.copyOf(tags);
            return this;
        }

        /** Sets the {@link Terms#constraint}. */
        public Builder constraint(Constraint constraint) {
            this.constraint = Objects.requireNonNull(constraint);
            return this;
        }

        /** Sets the {@link Terms#value}. */
        public Builder value(long value) {
            this.value = value;
            return this;
        }

        /** The terms so far. */
        public Terms build() {
            return new Terms(this);
        }
    }
}
