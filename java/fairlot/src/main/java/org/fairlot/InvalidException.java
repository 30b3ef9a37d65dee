package org.fairlot;

/** An argument is malformed or out of range. */
public final class InvalidException extends FairlotException {
    private static final long serialVersionUID = 1;

    InvalidException(String message) {
        super(message);
    }
}
