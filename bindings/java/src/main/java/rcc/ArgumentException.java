package rcc;

/** An argument has the wrong length or value. */
public class ArgumentException extends RccException {
    private static final long serialVersionUID = 1;

    ArgumentException(String text) {
        super(text);
    }
}
