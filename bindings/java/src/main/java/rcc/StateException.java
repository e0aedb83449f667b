package rcc;

/** The object is closed, was cancelled, or is in use by another call. */
public class StateException extends RccException {
    private static final long serialVersionUID = 1;

    StateException(String text) {
        super(text);
    }
}
