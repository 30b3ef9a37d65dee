package org.fairlot;

/** More was asked for than is there. */
public final class InsufficientException extends FairlotException {
    private static final long serialVersionUID = 1;

    InsufficientException(String message) {
        super(message);
    }
}
