package rcc;

import java.util.Objects;

/**
 * A diagonal Gaussian: a target or a prior. Its arrays are not copied. To mix floats and doubles,
 * use the constructor.
 *
 * @param mean the means
 * @param std the standard deviations
 */
public record Gaussian(Values mean, Values std) {
    /** N(0, 1) for every element. */
    public static final Gaussian STANDARD = of(0, 1);

    /**
     * Pairs any two kinds of values.
     *
     * @param mean the means
     * @param std the standard deviations
     */
    public Gaussian {
        Objects.requireNonNull(mean, "mean");
        Objects.requireNonNull(std, "std");
    }

    /**
     * {@return N(mean, std^2)}
     *
     * @param mean the mean of all elements
     * @param std the standard deviation of all elements
     */
    public static Gaussian of(double mean, double std) {
        return new Gaussian(Values.of(mean), Values.of(std));
    }

    /**
     * {@return N(mean, std^2)}
     *
     * @param mean each element's mean
     * @param std the standard deviation of all elements
     */
    public static Gaussian of(double[] mean, double std) {
        return new Gaussian(Values.of(mean), Values.of(std));
    }

    /**
     * {@return N(mean, std^2)}
     *
     * @param mean the mean of all elements
     * @param std each element's standard deviation
     */
    public static Gaussian of(double mean, double[] std) {
        return new Gaussian(Values.of(mean), Values.of(std));
    }

    /**
     * {@return N(mean, std^2)}
     *
     * @param mean each element's mean
     * @param std each element's standard deviation
     */
    public static Gaussian of(double[] mean, double[] std) {
        return new Gaussian(Values.of(mean), Values.of(std));
    }

    /**
     * {@return N(mean, std^2)}
     *
     * @param mean each element's mean
     * @param std the standard deviation of all elements
     */
    public static Gaussian of(float[] mean, double std) {
        return new Gaussian(Values.of(mean), Values.of(std));
    }

    /**
     * {@return N(mean, std^2)}
     *
     * @param mean the mean of all elements
     * @param std each element's standard deviation
     */
    public static Gaussian of(double mean, float[] std) {
        return new Gaussian(Values.of(mean), Values.of(std));
    }

    /**
     * {@return N(mean, std^2)}
     *
     * @param mean each element's mean
     * @param std each element's standard deviation
     */
    public static Gaussian of(float[] mean, float[] std) {
        return new Gaussian(Values.of(mean), Values.of(std));
    }
}
