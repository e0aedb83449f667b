package rcc;

/** A bug in rcc. The object can only be closed. */
public final class InternalException extends RccException {
    private static final long serialVersionUID = 1;

    InternalException(String text) {
        super(text);
    }
}
