package org.fairlot.benchmarks;

import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.algorithm.DefaultPlacementAlgorithm;
import org.fairlot.yarn.FairlotPlacementAlgorithm;

/** A scheduler that knows a workload's agents, and has its tasks at hand in the scheduler's own classes. */
public interface Placer extends AutoCloseable {
    /** Readies the agents for a new run. It is not timed. */
    void reset();

    /** Hands over the tasks and places them. This is what is timed. */
    Object place();

    /** What the last {@link #place} decided. */
    List<Workload.Assignment> assignments();

    @Override
    void close();

    /** The schedulers that are compared. */
    enum Kind {
        FAIRLOT(FairlotPlacer::new),
        FENZO(FenzoPlacer::new),
        YARN(workload -> new YarnPlacer(workload, new DefaultPlacementAlgorithm(), false)),
        LIVE_YARN(workload -> new YarnPlacer(workload, new DefaultPlacementAlgorithm(), true)),
        PLUGIN(workload -> new YarnPlacer(workload, new FairlotPlacementAlgorithm(), true));

        private final Function<Workload, Placer> constructor;

        Kind(Function<Workload, Placer> constructor) {
            this.constructor = constructor;
        }

        Placer of(Workload workload) {
            return constructor.apply(workload);
        }
    }
}
