package rcc;

/** The message is intact, but the steps asked for, or their sizes, are not the encoder's. */
public final class StepsException extends MessageException {
    private static final long serialVersionUID = 1;

    StepsException(String text) {
        super(text);
    }
}
