package org.fairlot.benchmarks;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.fairlot.Drf;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Puts unsorted clients in DRF order, by memory and cores: the two types for which YARN has a fast path. */
@State(Scope.Thread)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
public class DrfBenchmark {
    /** Inputs take turns, so that the processor cannot learn one sort's branches. */
    private static final int INPUTS = 16;

    private static final int MEMORY = 2_000_000_000;
    private static final int CORES = 50_000_000;

    @Param({"10", "1000", "10000"})
    public int clients;

    private final long[] totals = {MEMORY, CORES};
    private long[][] held;
    private int[] order;

    private final Resource cluster = Resource.newInstance(MEMORY, CORES);
    private final DominantResourceCalculator calculator = new DominantResourceCalculator();
    private final Comparator<Resource> byShare =
            (one, other) -> calculator.compare(cluster, one, other, false);
    private Resource[][] usage;

    private int turn;

    @Setup
    public void prepare() {
        Random random = new Random(1);
        held = new long[INPUTS][2 * clients];
        usage = new Resource[INPUTS][clients];
        order = new int[clients];
        for (int input = 0; input < INPUTS; input++) {
            for (int client = 0; client < clients; client++) {
                int memory = 1 + random.nextInt(MEMORY / 10_000);
                int cores = 1 + random.nextInt(CORES / 10_000);
                held[input][2 * client] = memory;
                held[input][2 * client + 1] = cores;
                usage[input][client] = Resource.newInstance(memory, cores);
            }
        }
        checkAgreement();
    }

    @Benchmark
    public int[] fairlot() {
        Drf.sort(totals, held[turn++ % INPUTS], null, null, order);
        return order;
    }

    @Benchmark
    public Resource[] yarn() {
        Resource[] sorted = usage[turn++ % INPUTS].clone();
        Arrays.sort(sorted, byShare);
        return sorted;
    }

    /** The two break ties differently, so only the dominant shares must agree. */
    private void checkAgreement() {
        Resource[] expected = yarn();
        int[] found = Drf.sort(totals, held[0]);
        for (int place = 0; place < clients; place++) {
            if (calculator.compare(cluster, expected[place], usage[0][found[place]], true) != 0) {
                throw new AssertionError("the orders differ at place " + place);
            }
        }
    }
}
