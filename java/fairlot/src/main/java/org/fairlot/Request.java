package org.fairlot;

import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** Units that a framework needs. It is immutable, checked when queued, and may be queued many times. */
public final class Request {
    private final long[] words;

    private Request(long[] words) {
        this.words = words;
    }

    /** Starts with one unit, anywhere. The size names no roles; its ranges and sets are wanted exactly. */
    public static Builder builder(Resources size) {
        return new Builder(Objects.requireNonNull(size));
    }

    long[] words() {
        return words;
    }

    /** How an agent is chosen among those that could take a unit. */
    public enum Fit {
        /** The fewest units of this request, then the emptiest, then the earliest added. The default. */
        SPREAD,
        /** Where the unit adds least to what is stranded. */
        PACK
    }

    /** What becomes of units that a pass cannot place. */
    public enum Unplaced {
        /** They keep their place in the queue. The default. */
        WAIT,
        /** They are reported once, as a {@link Rejection}, and forgotten. */
        REJECT
    }

    /** Collects the parts of a request. */
    public static final class Builder {
        private final Resources size;
        private int count = 1;
        private boolean split;
        private int ports;
        private Terms terms = Terms.DEFAULT;
        private String agent;
        private List<String> prefer = List.of();
        private List<String> avoid = List.of();
        private String matching;
        private Resources overhead;
        private boolean gang;
        private Fit fit = Fit.SPREAD;
        private Unplaced unplaced = Unplaced.WAIT;

        private Builder(Resources size) {
            this.size = size;
        }

        /** How many units. Each becomes a lease on one agent. */
        public Builder count(int count) {
            this.count = count;
            return this;
        }

        /** Whether the size is instead a total of scalars, to be cut into {@code count} near-equal units. */
        public Builder split(boolean split) {
            this.split = split;
            return this;
        }

        /** How many more of the kind {@code ports} each unit needs. They are taken lowest first. */
        public Builder ports(int ports) {
            this.ports = ports;
            return this;
        }

        /** The priority, tags, constraint and value that its leases carry. */
        public Builder terms(Terms terms) {
            this.terms = Objects.requireNonNull(terms);
            return this;
        }

        /** The name of the only agent that will do, which need not have joined yet. */
        public Builder agent(String name) {
            agent = Objects.requireNonNull(name);
            return this;
        }

        /** The names of agents that go first, when they have room. */
        public Builder prefer(Collection<String> agents) {
            prefer = List.copyOf(agents);
            return this;
        }

        /** The names of agents that will not do. */
        public Builder avoid(Collection<String> agents) {
            avoid = List.copyOf(agents);
            return this;
        }

        /** What an agent's attributes must be. */
        public Builder matching(AttributeMatch match) {
            matching = match.toString();
            return this;
        }

        /** Scalars for an executor, granted with a unit where the framework has none under the role. */
        public Builder overhead(Resources overhead) {
            this.overhead = Objects.requireNonNull(overhead);
            return this;
        }

        /** Whether all units must be placed in one pass. */
        public Builder gang(boolean gang) {
            this.gang = gang;
            return this;
        }

        /** How agents are chosen. */
        public Builder fit(Fit fit) {
            this.fit = Objects.requireNonNull(fit);
            return this;
        }

        /** What becomes of units that a pass cannot place. */
        public Builder unplaced(Unplaced unplaced) {
            this.unplaced = Objects.requireNonNull(unplaced);
            return this;
        }

        /** The request so far. */
        public Request build() {
            Encoder out = Encoder.local().resources(size).word(count).flag(split).word(ports);
            terms.encode(out).optionalText(agent).texts(prefer).texts(avoid).optionalText(matching);
            out.flag(gang).flag(fit == Fit.PACK).flag(unplaced == Unplaced.REJECT).flag(overhead != null);
            return new Request((overhead == null ? out : out.resources(overhead)).toArray());
        }
    }
}
