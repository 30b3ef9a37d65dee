package org.fairlot;

/** A bug in Fairlot: a failed audit, or a native panic, after which the object can only be closed. */
public final class InternalException extends FairlotException {
    private static final long serialVersionUID = 1;

    InternalException(String message) {
        super(message);
    }
}
