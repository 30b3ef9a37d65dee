package org.fairlot;

import java.time.Duration;
import java.util.List;

/** A runtime's shares, totals and counters at one moment. */
public final class Standing extends Value {
    private final Duration time;
    private final Counters counters;
    private final ClusterStanding cluster;
    private final List<RoleStanding> roles;
    private final List<FrameworkShare> frameworks;

    Standing(Decoder reply) {
        time = reply.duration();
        counters = new Counters(reply);
        cluster = new ClusterStanding(reply);
        roles = reply.list(RoleStanding::new);
        frameworks = reply.list(FrameworkShare::new);
    }

    /** That moment, on the runtime's clock. */
    public Duration time() {
        return time;
    }

    /** What had been done by then. */
    public Counters counters() {
        return counters;
    }

    /** Sums over the whole cluster. */
    public ClusterStanding cluster() {
        return cluster;
    }

    /** Every role, in bytewise order. */
    public List<RoleStanding> roles() {
        return roles;
    }

    /** Every framework in each of its roles. */
    public List<FrameworkShare> frameworks() {
        return frameworks;
    }

    @Override
    Object[] fields() {
        return new Object[] {time, counters, cluster, roles, frameworks};
    }

    /** What a runtime has done since it was made. */
    public static final class Counters extends Value {
        private final long changes;
        private final long offers;
        private final long accepts;
        private final long declines;
        private final long rescinds;
        private final long leases;
        private final long releases;
        private final long losses;
        private final long rejections;

        Counters(Decoder reply) {
            changes = reply.word();
            offers = reply.word();
            accepts = reply.word();
            declines = reply.word();
            rescinds = reply.word();
            leases = reply.word();
            releases = reply.word();
            losses = reply.word();
            rejections = reply.word();
        }

        /** Changes to the cluster that succeeded. */
        public long changes() {
            return changes;
        }

        /** Offers made. */
        public long offers() {
            return offers;
        }

        /** Offers accepted. */
        public long accepts() {
            return accepts;
        }

        /** Offers declined. */
        public long declines() {
            return declines;
        }

        /** Offers rescinded. */
        public long rescinds() {
            return rescinds;
        }

        /** Leases begun, by accepting, granting or adopting. */
        public long leases() {
            return leases;
        }

        /** Leases released. */
        public long releases() {
            return releases;
        }

        /** Leases lost. */
        public long losses() {
            return losses;
        }

        /** Requests rejected. */
        public long rejections() {
            return rejections;
        }

        @Override
        Object[] fields() {
            return new Object[] {
                changes, offers, accepts, declines, rescinds, leases, releases, losses, rejections
            };
        }
    }
}
