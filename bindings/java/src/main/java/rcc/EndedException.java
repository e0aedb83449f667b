package rcc;

/** A message that was opened as {@link Options#partial} has no more to give until it is fed. */
public final class EndedException extends MessageException {
    private static final long serialVersionUID = 1;

    EndedException(String text) {
        super(text);
    }
}
