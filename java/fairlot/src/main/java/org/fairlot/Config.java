package org.fairlot;

import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** An allocator's immutable settings. They are checked when an allocator is made from them. */
public final class Config {
    /** The default of every setting. */
    public static final Config DEFAULT = builder().build();

    private final long[] words;

    private Config(long[] words) {
        this.words = words;
    }

    /** Starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    long[] words() {
        return words;
    }

    /** What counts toward a role's share. */
    public enum Fairness {
        /** Unreserved holdings over the unreserved total. The default. */
        UNRESERVED,
        /** All holdings over the whole total, as in Mesos 1.x. */
        ALL
    }

    /** Collects settings. */
    public static final class Builder {
        private Fairness fairness = Fairness.UNRESERVED;
        private List<String> exclude = List.of();
        private String minOffer;
        private Duration offerTimeout;
        private Long shuffle;
        private Duration patience;
        private List<String> scopes = List.of();

        private Builder() {}

        /** What counts toward a role's share. */
        public Builder fairness(Fairness fairness) {
            this.fairness = Objects.requireNonNull(fairness);
            return this;
        }

        /** Scalar kinds that count toward no share. */
        public Builder exclude(String... kinds) {
            exclude = List.of(kinds);
            return this;
        }

        /** Alternatives such as {@code cpus:0.5;mem:256|gpus:1}, one of which every offer must cover. */
        public Builder minOffer(String alternatives) {
            minOffer = Objects.requireNonNull(alternatives);
            return this;
        }

        /** The age at which an unanswered offer is rescinded. By default never, or 60 s in a runtime. */
        public Builder offerTimeout(Duration age) {
            offerTimeout = Objects.requireNonNull(age);
            return this;
        }

        /** A seed from which each cycle draws its order of agents. By default they go as they were added. */
        public Builder shuffle(long seed) {
            shuffle = seed;
            return this;
        }

        /** How long a request waits before resources may be held for it. The default is 60 s. */
        public Builder patience(Duration wait) {
            patience = Objects.requireNonNull(wait);
            return this;
        }

        /** Agent attributes, besides {@code rack}, that constraints may use as scopes. */
        public Builder scopes(String... attributes) {
            scopes = List.of(attributes);
            return this;
        }

        /** The settings so far. */
        public Config build() {
            Encoder out = new Encoder().flag(fairness == Fairness.ALL).texts(exclude).optionalText(minOffer);
            out.optionalDuration(offerTimeout).optionalDuration(patience).texts(scopes).flag(shuffle != null);
            return new Config((shuffle == null ? out : out.word(shuffle)).toArray());
        }
    }
}
