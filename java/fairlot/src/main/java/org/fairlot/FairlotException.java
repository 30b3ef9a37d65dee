package org.fairlot;

/** A refusal whose message names the cause. The call that threw it changed nothing. */
public abstract class FairlotException extends RuntimeException {
    private static final long serialVersionUID = 1;

    FairlotException(String message) {
        super(message);
    }
}
