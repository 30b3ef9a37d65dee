package org.fairlot.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.fairlot.benchmarks.Placer.Kind;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the groups that its arguments name, or all, and prints each ratio beside its target. */
public final class Report {
    private static final List<String> GROUPS = List.of("ports", "drf", "placement", "plugin", "rounds");
    private static final List<Workload> BATCHES = List.of(
            Workload.SMALL,
            Workload.SMALL_CONSTRAINED,
            Workload.LARGE,
            Workload.LARGE_CONSTRAINED,
            Workload.NARROW);
    private static final double NO_TARGET = 0;

    private final Map<List<String>, RunResult> results = new HashMap<>();
    private int misses;

    private Report() {}

    public static void main(String[] arguments) throws IOException, InterruptedException, RunnerException {
        List<String> wanted = arguments.length == 0 ? GROUPS : List.of(arguments);
        if (!GROUPS.containsAll(wanted)) {
            System.err.println("usage: run.sh [" + String.join("|", GROUPS) + "]...");
            System.exit(2);
        }
        Locale.setDefault(Locale.ROOT);
        System.out.println("| Figure | Java, ns | Peer | Peer, ns | Times as fast | Target | Valid tasks |");
        System.out.println("|---|--:|---|--:|--:|---|---|");
        Report report = new Report();
        for (String group : wanted) {
            report.run(group);
        }
        System.out.printf("%nTargets missed: %d%n", report.misses);
        System.exit(report.misses == 0 ? 0 : 1);
    }

    private void run(String group) throws IOException, InterruptedException, RunnerException {
        switch (group) {
            case "ports":
                for (String ranges : List.of("1", "16", "256")) {
                    double own = time("PortsBenchmark.fairlot", "ranges", ranges);
                    double peer = time("PortsBenchmark.spark", "ranges", ranges);
                    print("ports/" + ranges, own, "Spark", peer, 5, "");
                }
                break;
            case "drf":
                for (String clients : List.of("10", "1000", "10000")) {
                    double own = time("DrfBenchmark.fairlot", "clients", clients);
                    double peer = time("DrfBenchmark.yarn", "clients", clients);
                    print("drf/" + clients, own, "YARN", peer, clients.equals("10") ? NO_TARGET : 10, "");
                }
                break;
            case "placement":
                for (Workload workload : BATCHES) {
                    compare(group, workload, Kind.FAIRLOT, Kind.FENZO, 20);
                    compare(group, workload, Kind.FAIRLOT, Kind.YARN, 20);
                }
                break;
            case "plugin":
                for (Workload workload : Workload.values()) {
                    compare(group, workload, Kind.PLUGIN, Kind.LIVE_YARN, NO_TARGET);
                }
                break;
            default:
                rounds();
        }
    }

    /** The benchmark checks that each side places every task. A plan may still overfill an agent. */
    private void compare(String group, Workload workload, Kind own, Kind peer, double target)
            throws RunnerException {
        int valid = countValid(own, workload);
        if (valid != workload.tasks) {
            throw new AssertionError("only " + valid + " of Fairlot's placements are valid: " + workload);
        }
        String placed = String.format("%,d and %,d", valid, countValid(peer, workload));
        String name = peer == Kind.FENZO ? "Fenzo" : "YARN";
        print(group + "/" + workload, time(own, workload), name, time(peer, workload), target, placed);
    }

    private static int countValid(Kind scheduler, Workload workload) {
        try (Placer placer = scheduler.of(workload)) {
            placer.reset();
            placer.place();
            return workload.countValid(placer.assignments());
        }
    }

    /** Costing at most twice as much as Rust is being at least half as fast. */
    private void rounds() throws IOException, InterruptedException, RunnerException {
        String table = cargoBench();
        for (String shape : List.of("flat", "alibaba")) {
            String workload = "target/tmp/" + shape + ".rounds";
            RunResult result = measure("RoundsBenchmark.rounds", "workload", workload);
            double javaRound = 0;
            double rustRound = 0;
            for (String phase : List.of("offer", "accept", "release")) {
                double java = counter(result, phase) / counter(result, "calls");
                double rust = figure(table, "rust/" + shape + "/" + phase);
                print("rounds/" + shape + "/" + phase, java, "Rust", rust, NO_TARGET, "");
                javaRound += java;
                rustRound += rust;
            }
            print("rounds/" + shape, javaRound, "Rust", rustRound, 0.5, "");
        }
    }

    private static double figure(String table, String name) throws IOException {
        Matcher row = Pattern.compile("\\| " + name + " \\| (\\d+)").matcher(table);
        if (!row.find()) {
            throw new IOException("cargo bench printed no " + name + ":\n" + table);
        }
        return Double.parseDouble(row.group(1));
    }

    private static String cargoBench() throws IOException, InterruptedException {
        Process cargo = new ProcessBuilder("cargo", "bench", "--quiet", "--bench", "budgets", "--", "rounds")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String table = new String(cargo.getInputStream().readAllBytes(), UTF_8);
        if (cargo.waitFor() != 0) {
            throw new IOException("cargo bench failed");
        }
        return table;
    }

    private static double counter(RunResult result, String name) {
        return result.getSecondaryResults().get(name).getScore();
    }

    private double time(Kind scheduler, Workload workload) throws RunnerException {
        return time("PlacementBenchmark.place", "scheduler", scheduler.name(), "workload", workload.name());
    }

    /** The median iteration, in nanoseconds for one call. */
    private double time(String... call) throws RunnerException {
        return measure(call).getPrimaryResult().getStatistics().getPercentile(50);
    }

    /** Runs a method once, in a JVM of its own. Its parameters follow it, as names and values in turn. */
    private RunResult measure(String... call) throws RunnerException {
        if (!results.containsKey(List.of(call))) {
            ChainedOptionsBuilder options = new OptionsBuilder()
                    .include(call[0] + "$")
                    .mode(Mode.AverageTime)
                    .timeUnit(TimeUnit.NANOSECONDS)
                    .forks(1)
                    .jvmArgs("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseParallelGC")
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT);
            for (int at = 1; at < call.length; at += 2) {
                options.param(call[at], call[at + 1]);
            }
            results.put(List.of(call), new Runner(options.build()).runSingle());
        }
        return results.get(List.of(call));
    }

    private void print(String figure, double own, String peer, double peers, double target, String placed) {
        // Rounded down, so that a miss never prints as its target.
        double ratio = Math.floor(100 * peers / own) / 100;
        misses += ratio < target ? 1 : 0;
        String verdict = String.format("%.1f: %s", target, ratio < target ? "**missed**" : "met");
        System.out.printf("| %s | %,.0f | %s | %,.0f | %.2f | %s | %s |%n",
                figure, own, peer, peers, ratio, target == NO_TARGET ? "" : verdict, placed);
    }
}
