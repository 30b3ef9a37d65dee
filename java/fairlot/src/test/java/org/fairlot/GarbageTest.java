package org.fairlot;

import static org.fairlot.Resources.parse;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GarbageTest {
    private static final int AGENTS = 50;
    private static final int ROUNDS = 20;
    private static final Resources MACHINE = parse("cpus:8;mem:1024;ports:[80-90]");
    private static final Resources TASK = parse("cpus:1;ports:[80]");

    private final Answers answers = new Answers();
    private final Answers releases = new Answers();

    @Test
    void offerRoundsMakeNoGarbage() {
        try (Allocator allocator = new Allocator()) {
            populate(allocator);
            Offers offers = new Offers();
            assertNoGarbage(() -> {
                assertEquals(AGENTS, allocator.makeOffers(offers));
                answers.clear();
                releases.clear();
                for (int i = 0; i < offers.size(); i++) {
                    read(offers, i);
                    answers.accept(offers.offer(i), TASK);
                }
                assertEquals(0, allocator.answer(answers));
                for (int i = 0; i < answers.size(); i++) {
                    releases.release(answers.lease(i, 0));
                }
                assertEquals(0, allocator.answer(releases));
            });
        }
    }

    @Test
    void readingGrantsMakesNoGarbage() {
        try (Allocator allocator = new Allocator()) {
            allocator.request(populate(allocator), "web", Request.builder(TASK).count(1_000_000).build());
            Placement placement = new Placement();
            assertNoGarbage(() -> {
                assertEquals(AGENTS, allocator.place(placement));
                releases.clear();
                for (int i = 0; i < placement.size(); i++) {
                    read(placement, i);
                    releases.release(placement.lease(i));
                }
                assertEquals(0, allocator.answer(releases));
            });
        }
    }

    @Test
    void pollingMakesNoGarbage() {
        try (AllocatorRuntime runtime = AllocatorRuntime.builder().build();
                OfferQueue queue = runtime.openQueue(populate(runtime))) {
            Notices notices = new Notices();
            runtime.pump(Duration.ZERO);
            assertNoGarbage(() -> {
                assertEquals(1, queue.poll(1, notices));
                read(notices, 0);
                assertEquals(0, runtime.answer(answers.clear().decline(notices.offer(0))));
            });
        }
    }

    @Test
    void kernelsMakeNoGarbage() {
        PortRanges ranges = new PortRanges().add(80, 90, 0);
        PortRanges taken = new PortRanges();
        PortRanges left = new PortRanges();
        long[] totals = {10};
        long[] held = {3, 1, 2};
        int[] order = new int[3];
        int[] exact = {85};
        assertNoGarbage(() -> {
            Ports.take(ranges, exact, 1, taken, left);
            Drf.sort(totals, held, null, null, order);
        });
    }

    private static long populate(Cluster cluster) {
        IntStream.range(0, AGENTS).forEach(i -> cluster.addAgent("n" + i, MACHINE));
        return cluster.addFramework("nginx", "web");
    }

    private static void read(Batch batch, int row) {
        assertTrue(batch.agent(row) != 0 && batch.framework(row) != 0 && batch.role(row).equals("web"));
        assertTrue(batch.amount(row, "cpus") >= 1 && batch.rangeFirst(row, "ports", 0) == 80);
    }

    /** The least of several rounds counts, since the JVM itself allocates now and then. */
    private static void assertNoGarbage(Runnable round) {
        ThreadMXBean meter = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long thread = Thread.currentThread().getId();
        long[] bytes = new long[ROUNDS];
        for (int i = 0; i < ROUNDS; i++) {
            long before = meter.getThreadAllocatedBytes(thread);
            round.run();
            bytes[i] = meter.getThreadAllocatedBytes(thread) - before;
        }
        assertTrue(bytes[0] > 0, "the first round grows buffers, so the meter must show it");
        assertEquals(0, Arrays.stream(bytes).min().orElseThrow(), () -> Arrays.toString(bytes));
    }
}
