package rcc;

/** The message is cut or damaged, or lacks a required check, or the seed is wrong. */
public class MessageException extends RccException {
    private static final long serialVersionUID = 1;

    MessageException(String text) {
        super(text);
    }
}
