package org.fairlot;

/** The object is closed, or the runtime behind it has shut down. */
public final class ClosedException extends FairlotException {
    private static final long serialVersionUID = 1;

    ClosedException(String message) {
        super(message);
    }
}
