package org.fairlot;

/** A name or id stands for nothing, or for something that has ended. */
public final class NotFoundException extends FairlotException {
    private static final long serialVersionUID = 1;

    NotFoundException(String message) {
        super(message);
    }
}
