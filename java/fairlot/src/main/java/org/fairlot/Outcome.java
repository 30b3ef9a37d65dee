package org.fairlot;

import java.util.Optional;

/** What came of one change in a batch: its effect, or why it was refused. */
public final class Outcome {
    private final Effect effect;
    private final FairlotException failure;

    Outcome(Decoder reply) {
        boolean made = reply.flag();
        effect = made ? new Effect(reply) : null;
        failure = made ? null : reply.failure();
    }

    /** The effect. If the change was refused, this throws the reason. */
    public Effect effect() {
        if (failure != null) {
            throw failure;
        }
        return effect;
    }

    /** Why the change was refused, if it was. */
    public Optional<FairlotException> failure() {
        return Optional.ofNullable(failure);
    }
}
