package org.fairlot;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;

/** A native object. It is freed once it is closed or unreachable, and the last call has left it. */
final class Peer {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final int CLOSED = Integer.MIN_VALUE;

    private final String noun;
    private final Lifetime lifetime;
    private final Cleaner.Cleanable cleanable;

    Peer(String noun, long address) {
        this.noun = noun;
        lifetime = new Lifetime(address);
        cleanable = CLEANER.register(this, lifetime::close);
    }

    Decoder call(Native.Operation operation) {
        return call(operation, Encoder.local());
    }

    Decoder call(Native.Operation operation, Encoder arguments) {
        return call(operation, arguments, arguments.reply());
    }

    Decoder call(Native.Operation operation, Encoder arguments, Decoder into) {
        if (!lifetime.enter()) {
            throw new ClosedException("the " + noun + " is closed");
        }
        try {
            return arguments.send(operation, lifetime.address, into);
        } finally {
            lifetime.leave();
            Reference.reachabilityFence(this);
        }
    }

    void close() {
        // Not left to the cleanable, which returns early while another thread is running it.
        lifetime.close();
        cleanable.clean();
    }

    /** Closes, after an operation that wakes the threads that wait inside. */
    void close(Native.Operation wake) {
        try {
            call(wake);
        } catch (ClosedException closedBefore) {
            // Whoever closed it has woken them.
        } finally {
            close();
        }
    }

    /** Apart from the peer, so that the cleaner does not keep that reachable. */
    private static final class Lifetime {
        final long address;
        /** The number of running calls, with the sign bit set once it is closed. */
        private final AtomicInteger state = new AtomicInteger();

        Lifetime(long address) {
            this.address = address;
        }

        boolean enter() {
            return state.getAndUpdate(calls -> calls < 0 ? calls : calls + 1) >= 0;
        }

        void leave() {
            if (state.decrementAndGet() == CLOSED) {
                Native.free(address);
            }
        }

        void close() {
            if (state.getAndUpdate(calls -> calls | CLOSED) == 0) {
                Native.free(address);
            }
        }
    }
}
