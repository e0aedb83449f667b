package rcc;

/** The bytes are no rcc message, or one of a newer format. */
public final class VersionException extends MessageException {
    private static final long serialVersionUID = 1;

    VersionException(String text) {
        super(text);
    }
}
