package org.fairlot;

/** Another thread is using the same object or answering the same offer. The call may be tried again. */
public final class BusyException extends FairlotException {
    private static final long serialVersionUID = 1;

    BusyException(String message) {
        super(message);
    }
}
