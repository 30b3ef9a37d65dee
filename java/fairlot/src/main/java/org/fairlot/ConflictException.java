package org.fairlot;

/** The call contradicts what is recorded: a name in use, a port already leased, a quota at odds. */
public final class ConflictException extends FairlotException {
    private static final long serialVersionUID = 1;

    ConflictException(String message) {
        super(message);
    }
}
