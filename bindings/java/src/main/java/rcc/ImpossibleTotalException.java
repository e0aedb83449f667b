package rcc;

/** The variables cannot add up to the total. */
public final class ImpossibleTotalException extends ArgumentException {
    private static final long serialVersionUID = 1;

    ImpossibleTotalException(String text) {
        super(text);
    }
}
