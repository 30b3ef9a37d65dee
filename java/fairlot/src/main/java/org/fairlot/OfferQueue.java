package org.fairlot;

import java.time.Duration;

/**
 * Where one framework gets its offers and other {@link Notices}, in order.
 *
 * <p>It serves one thread at a time, and throws {@link BusyException} at a second. Any thread may close it.
 */
public final class OfferQueue implements AutoCloseable {
    /** A native wait cannot be interrupted, so a long one is made of short ones. */
    private static final long SLICE_NANOSECONDS = 50_000_000;

    /** Keeps the runtime from being collected, and so shut down, while its queue is in use. */
    private final AllocatorRuntime runtime;
    private final long framework;
    private final Peer peer;

    OfferQueue(AllocatorRuntime runtime, long framework, long address) {
        this.runtime = runtime;
        this.framework = framework;
        peer = new Peer("queue", address);
    }

    /** The runtime to give answers to. */
    public AllocatorRuntime runtime() {
        return runtime;
    }

    /** Whose queue it is. */
    public long framework() {
        return framework;
    }

    /**
     * Moves the waiting notices into a batch without blocking, and returns how many there were.
     *
     * @throws ClosedException once the framework or the runtime has ended and the last notice has been polled
     */
    public int poll(Notices into) {
        return poll(Integer.MAX_VALUE, into);
    }

    /** The same, for at most {@code most} notices. */
    public int poll(int most, Notices into) {
        into.fill(peer, Native::queuePoll, Encoder.local().word(most));
        return into.size();
    }

    /**
     * Blocks until a poll would give a notice or throw, and returns false if the timeout passes first.
     *
     * @throws ClosedException if the queue is closed; a thread that waits at the time may get true instead
     * @throws InterruptedException within about 50 ms of an interrupt
     */
    public boolean await(Duration timeout) throws InterruptedException {
        long start = System.nanoTime();
        long whole = Encoder.nanoseconds(timeout);
        long left = whole;
        do {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            long slice = Math.min(left, SLICE_NANOSECONDS);
            if (peer.call(Native::queueWait, Encoder.local().word(slice)).flag()) {
                return true;
            }
            left = whole - (System.nanoTime() - start);
        } while (left > 0);
        return false;
    }

    /**
     * Stops offers to the framework, has its open ones rescinded, and wakes a thread that waits here. Its
     * leases and unread notices stay for whoever opens its queue next.
     */
    @Override
    public void close() {
        peer.close(Native::queueClose);
    }
}
