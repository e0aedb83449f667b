package rcc;

/** Weighs candidates for {@link Rcc#select}. It runs on the caller's thread. */
@FunctionalInterface
public interface LogRatios {
    /**
     * {@return ln q/p for each candidate of a batch}
     *
     * @param first the batch's first candidate, counted from 1
     * @param count the size of the batch, and the length of the result
     */
    double[] apply(long first, int count);
}
