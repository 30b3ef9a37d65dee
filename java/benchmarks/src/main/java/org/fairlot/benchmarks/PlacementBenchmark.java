package org.fairlot.benchmarks;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Places all of a workload's tasks on its empty agents. */
@State(Scope.Thread)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 3, time = 1)
public class PlacementBenchmark {
    @Param public Placer.Kind scheduler;
    @Param public Workload workload;

    private Placer placer;

    @Setup
    public void open() {
        placer = scheduler.of(workload);
    }

    @Setup(Level.Invocation)
    public void reset() {
        placer.reset();
    }

    @Benchmark
    public Object place() {
        return placer.place();
    }

    /** Every task fits somewhere, so nobody may save time by leaving one out. */
    @TearDown(Level.Iteration)
    public void checkAllPlaced() {
        int placed = placer.assignments().size();
        if (placed != workload.tasks) {
            throw new AssertionError(scheduler + " placed " + placed + " of " + workload);
        }
    }

    @TearDown
    public void close() {
        placer.close();
    }
}
