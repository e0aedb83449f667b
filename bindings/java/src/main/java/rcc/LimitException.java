package rcc;

/** The request passes a limit on size, time or memory. */
public final class LimitException extends RccException {
    private static final long serialVersionUID = 1;

    LimitException(String text) {
        super(text);
    }
}
