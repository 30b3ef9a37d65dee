package org.fairlot;

/** One of Fairlot's capacities would be passed, or a sum would overflow. */
public final class LimitException extends FairlotException {
    private static final long serialVersionUID = 1;

    LimitException(String message) {
        super(message);
    }
}
