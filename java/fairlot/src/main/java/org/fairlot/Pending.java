package org.fairlot;

import java.lang.ref.Reference;
import java.time.Duration;
import java.util.Optional;

/**
 * The result of a submitted change, for any thread. If the change is refused, each method throws the reason.
 *
 * <p>It needs no closing, and dropping it does not cancel the change.
 */
public final class Pending {
    private final AllocatorRuntime runtime;
    private final Peer peer;

    Pending(AllocatorRuntime runtime, long address) {
        this.runtime = runtime;
        peer = new Peer("pending change", address);
    }

    /** The effect, if the change has been made. It does not block. */
    public Optional<Effect> result() {
        return ask(Native::pendingResult, Encoder.local());
    }

    /**
     * Blocks until there is a result, and ignores interrupts. If nobody else is working through the changes,
     * this thread does.
     */
    public Effect await() {
        return ask(Native::pendingWait, Encoder.local().flag(false)).orElseThrow();
    }

    /** The same, but gives up if another thread holds the allocator for all of the timeout. */
    public Optional<Effect> await(Duration timeout) {
        return ask(Native::pendingWait, Encoder.local().flag(true).duration(timeout));
    }

    private Optional<Effect> ask(Native.Operation operation, Encoder arguments) {
        try {
            return peer.call(operation, arguments).optional(Effect::new);
        } finally {
            Reference.reachabilityFence(runtime);
        }
    }
}
