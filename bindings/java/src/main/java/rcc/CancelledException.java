package rcc;

/** The call was stopped by {@code cancel} or {@code close}. */
public final class CancelledException extends StateException {
    private static final long serialVersionUID = 1;

    CancelledException(String text) {
        super(text);
    }
}
