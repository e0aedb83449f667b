package rcc;

/**
 * The settings of a categorical step. The step itself refuses bad ones.
 *
 * @param logits whether the rows hold logits, where negative infinity rules a symbol out
 * @param tolerance under {@link CategoricalMethod#AUTO} and {@link CategoricalMethod#STEERED}, a
 *     decoder gets the same symbol if its log probabilities differ from the encoder's by amounts that
 *     span at most so many nats; it changes the size of the message, and never the sample; STEERED
 *     pays for it in every row, and 4e-6 covers its floats
 * @param method how to send the rows
 * @param candidates for an exact search, the limit for a row, where reaching it throws
 *     {@link LimitException} and 0 means 2^26; for an approximate one, the number to choose among,
 *     where 0 takes enough to keep the total variation under 2^-8
 */
public record CategoricalOptions(
        boolean logits, double tolerance, CategoricalMethod method, long candidates) {
    /** Probabilities, {@link CategoricalMethod#AUTO}, and a tolerance that covers floats. */
    public static final CategoricalOptions DEFAULT =
            new CategoricalOptions(false, 0.001, CategoricalMethod.AUTO, 0);

    /**
     * {@return a copy for logits, or for probabilities}
     *
     * @param logits whether the rows hold logits
     */
    public CategoricalOptions withLogits(boolean logits) {
        return new CategoricalOptions(logits, tolerance, method, candidates);
    }

    /**
     * {@return a copy with another tolerance}
     *
     * @param tolerance in nats, from 0
     */
    public CategoricalOptions withTolerance(double tolerance) {
        return new CategoricalOptions(logits, tolerance, method, candidates);
    }

    /**
     * {@return a copy with another method}
     *
     * @param method how to send the rows
     * @param candidates the limit of its search, or 0 for the default
     */
    public CategoricalOptions withMethod(CategoricalMethod method, long candidates) {
        return new CategoricalOptions(logits, tolerance, method, candidates);
    }
}
