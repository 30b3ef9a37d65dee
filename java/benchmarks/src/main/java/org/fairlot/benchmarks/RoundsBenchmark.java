package org.fairlot.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.fairlot.Allocator;
import org.fairlot.Answers;
import org.fairlot.Offers;
import org.fairlot.Resources;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The offer rounds of {@code benches/c/rounds.h}, each time on a new allocator. */
@State(Scope.Thread)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 4, time = 1)
public class RoundsBenchmark {
    /** A file that {@code cargo bench -- rounds} has written, and has timed Rust on. */
    @Param("target/tmp/flat.rounds")
    public String workload;

    private final Offers offers = new Offers();
    private final Answers answers = new Answers();
    private final List<Resources> tasks = new ArrayList<>();
    private Allocator allocator;
    private long[] leases;

    /** The phases alternate within a call, so they are timed here: nanoseconds an item, summed over calls. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Phases {
        public double offer;
        public double accept;
        public double release;
        public long calls;
    }

    @Setup(Level.Invocation)
    public void populate() throws IOException {
        allocator = new Allocator();
        tasks.clear();
        for (String line : Files.readAllLines(Path.of(workload))) {
            String[] words = line.split(" ");
            if (words[0].equals("framework")) {
                allocator.addFramework(words[1], words[2]);
            } else if (words[0].equals("agent")) {
                allocator.addAgent(words[1], Resources.parse(words[2]));
            } else {
                tasks.add(Resources.parse(words[2]));
            }
        }
        leases = new long[allocator.agents().size() * tasks.size()];
    }

    @Benchmark
    public long rounds(Phases phases) {
        double[] offering = new double[tasks.size()];
        double[] accepting = new double[tasks.size()];
        long read = 0;
        int leased = 0;
        for (int round = 0; round < tasks.size(); round++) {
            long start = System.nanoTime();
            read += cycleAndRead();
            offering[round] = each(start, offers.size());
            start = System.nanoTime();
            leased = accept(tasks.get(round), leased);
            accepting[round] = each(start, offers.size());
        }
        long start = System.nanoTime();
        release(leased);
        phases.release += each(start, leased);
        phases.offer += median(offering);
        phases.accept += median(accepting);
        phases.calls++;
        return read;
    }

    @TearDown(Level.Invocation)
    public void close() {
        allocator.close();
    }

    /** Reads what Rust and C read of each offer. */
    private long cycleAndRead() {
        long read = 0;
        for (int row = 0, made = allocator.makeOffers(offers); row < made; row++) {
            read += offers.offer(row) + offers.framework(row) + offers.agent(row) + offers.role(row).length();
            read += offers.thousandths(row, "cpus") + offers.thousandths(row, "mem");
            read += offers.thousandths(row, "disk") + offers.thousandths(row, "gpus");
        }
        return read;
    }

    private int accept(Resources task, int leasedBefore) {
        answers.clear();
        for (int row = 0; row < offers.size(); row++) {
            answers.acceptFitting(offers.offer(row), task);
        }
        enter();
        int leased = leasedBefore;
        for (int row = 0; row < offers.size(); row++) {
            if (answers.leaseCount(row) > 0) {
                leases[leased++] = answers.lease(row, 0);
            }
        }
        return leased;
    }

    private void release(int leased) {
        answers.clear();
        for (int lease = 0; lease < leased; lease++) {
            answers.release(leases[lease]);
        }
        enter();
    }

    /** A refusal ends the run, so that an error path is never what is timed. */
    private void enter() {
        if (allocator.answer(answers) > 0) {
            throw new AssertionError("an answer was refused");
        }
    }

    private static double each(long start, int items) {
        return (double) (System.nanoTime() - start) / items;
    }

    private static double median(double[] samples) {
        Arrays.sort(samples);
        return samples[samples.length / 2];
    }
}
