package rcc;

import java.util.Arrays;

/**
 * The distribution of one variable or of several, for {@link Dysc}, which validates its parameters.
 * It is immutable. Arrays hold a value for each variable, or one for them all.
 */
public final class Prior {
    final String family;
    /** The parameters, and then the lower and the upper bound. */
    final Numbers[] arguments;

    private Prior(String family, Numbers[] arguments) {
        this.family = family;
        this.arguments = arguments;
    }

    private static Prior of(String family, Numbers... parameters) {
        Numbers[] arguments = Arrays.copyOf(parameters, parameters.length + 2);
        arguments[parameters.length] = Numbers.of(Double.NEGATIVE_INFINITY);
        arguments[parameters.length + 1] = Numbers.of(Double.POSITIVE_INFINITY);
        return new Prior(family, arguments);
    }

    private static Prior of(String family, double... parameters) {
        return of(family, Arrays.stream(parameters).mapToObj(Numbers::of).toArray(Numbers[]::new));
    }

    private static Prior of(String family, double[] first, double[] second) {
        return of(family, Numbers.of(first), Numbers.of(second));
    }

    /**
     * {@return the prior that has this one value, such as a known total}
     *
     * @param value the value
     */
    public static Prior constant(double value) {
        return normal(value, 0);
    }

    /**
     * {@return priors as {@link #constant(double)} gives them}
     *
     * @param values one for each variable
     */
    public static Prior constant(double[] values) {
        return of("normal", Numbers.of(values), Numbers.of(0));
    }

    /**
     * {@return correlated normals, which take no bounds, and share a sum only with such normals}
     *
     * @param mean one for each variable
     * @param covariance a row for each variable; it may be singular
     */
    public static Prior multivariateNormal(double[] mean, double[][] covariance) {
        return of("multivariate-normal", Numbers.of(mean), Numbers.of(covariance));
    }

    /**
     * {@return the Bernoulli priors whose units, given their total, are drawn this often}
     *
     * @param probabilities one for each unit; their sum is that total, a whole number
     */
    public static Prior calibrate(double[] probabilities) {
        return bernoulli(Dysc.calibrated(probabilities));
    }

    /**
     * {@return a normal prior}
     *
     * @param mean its mean
     * @param std its standard deviation
     */
    public static Prior normal(double mean, double std) {
        return of("normal", mean, std);
    }

    /**
     * {@return priors as {@link #normal(double, double)} gives them}
     *
     * @param mean one for each variable
     * @param std one for each variable
     */
    public static Prior normal(double[] mean, double[] std) {
        return of("normal", mean, std);
    }

    /**
     * {@return an exponential prior}
     *
     * @param rate the inverse of its mean
     */
    public static Prior exponential(double rate) {
        return of("exponential", rate);
    }

    /**
     * {@return priors as {@link #exponential(double)} gives them}
     *
     * @param rate one for each variable
     */
    public static Prior exponential(double[] rate) {
        return of("exponential", Numbers.of(rate));
    }

    /**
     * {@return a gamma prior, with the mean {@code shape * scale}}
     *
     * @param shape its shape
     * @param scale its scale
     */
    public static Prior gamma(double shape, double scale) {
        return of("gamma", shape, scale);
    }

    /**
     * {@return priors as {@link #gamma(double, double)} gives them}
     *
     * @param shape one for each variable
     * @param scale one for each variable
     */
    public static Prior gamma(double[] shape, double[] scale) {
        return of("gamma", shape, scale);
    }

    /**
     * {@return a log-normal prior}
     *
     * @param mu the mean of the logarithm
     * @param sigma the standard deviation of the logarithm
     */
    public static Prior logNormal(double mu, double sigma) {
        return of("lognormal", mu, sigma);
    }

    /**
     * {@return priors as {@link #logNormal(double, double)} gives them}
     *
     * @param mu one for each variable
     * @param sigma one for each variable
     */
    public static Prior logNormal(double[] mu, double[] sigma) {
        return of("lognormal", mu, sigma);
    }

    /**
     * {@return a beta prior on [0, 1], with the mean {@code a / (a + b)}}
     *
     * @param a its first shape
     * @param b its second shape
     */
    public static Prior beta(double a, double b) {
        return of("beta", a, b);
    }

    /**
     * {@return priors as {@link #beta(double, double)} gives them}
     *
     * @param a one for each variable
     * @param b one for each variable
     */
    public static Prior beta(double[] a, double[] b) {
        return of("beta", a, b);
    }

    /**
     * {@return a continuous uniform prior}
     *
     * @param low its least value
     * @param high its greatest value
     */
    public static Prior uniform(double low, double high) {
        return of("uniform", low, high);
    }

    /**
     * {@return priors as {@link #uniform(double, double)} gives them}
     *
     * @param low one for each variable
     * @param high one for each variable
     */
    public static Prior uniform(double[] low, double[] high) {
        return of("uniform", low, high);
    }

    /**
     * {@return a uniform prior on whole numbers}
     *
     * @param low its least value
     * @param high its greatest value
     */
    public static Prior integerUniform(long low, long high) {
        return of("integer-uniform", low, high);
    }

    /**
     * {@return priors as {@link #integerUniform(long, long)} gives them}
     *
     * @param low one for each variable
     * @param high one for each variable
     */
    public static Prior integerUniform(double[] low, double[] high) {
        return of("integer-uniform", low, high);
    }

    /**
     * {@return a Poisson prior}
     *
     * @param mean its mean
     */
    public static Prior poisson(double mean) {
        return of("poisson", mean);
    }

    /**
     * {@return priors as {@link #poisson(double)} gives them}
     *
     * @param mean one for each variable
     */
    public static Prior poisson(double[] mean) {
        return of("poisson", Numbers.of(mean));
    }

    /**
     * {@return the prior of the number of successes}
     *
     * @param n the number of trials
     * @param p the probability of a success
     */
    public static Prior binomial(long n, double p) {
        return of("binomial", n, p);
    }

    /**
     * {@return priors as {@link #binomial(long, double)} gives them}
     *
     * @param n one for each variable
     * @param p one for each variable
     */
    public static Prior binomial(double[] n, double[] p) {
        return of("binomial", n, p);
    }

    /**
     * {@return the prior of the number of failures before success number {@code r}}
     *
     * @param r the number of successes
     * @param p the probability of a success
     */
    public static Prior negativeBinomial(double r, double p) {
        return of("negative-binomial", r, p);
    }

    /**
     * {@return priors as {@link #negativeBinomial(double, double)} gives them}
     *
     * @param r one for each variable
     * @param p one for each variable
     */
    public static Prior negativeBinomial(double[] r, double[] p) {
        return of("negative-binomial", r, p);
    }

    /**
     * {@return a prior on 0 and 1}
     *
     * @param p the probability of 1 before the total is given; see {@link #calibrate}
     */
    public static Prior bernoulli(double p) {
        return of("bernoulli", p);
    }

    /**
     * {@return priors as {@link #bernoulli(double)} gives them}
     *
     * @param p one for each variable
     */
    public static Prior bernoulli(double[] p) {
        return of("bernoulli", Numbers.of(p));
    }

    /**
     * {@return a prior on 0, 1, 2 and so on}
     *
     * @param probabilities theirs, which need not sum to 1
     */
    public static Prior categorical(double... probabilities) {
        return of("categorical", Numbers.of(probabilities));
    }

    /**
     * {@return priors as {@link #categorical(double...)} gives them}
     *
     * @param probabilities a row for each variable
     */
    public static Prior categorical(double[][] probabilities) {
        return of("categorical", Numbers.of(probabilities));
    }

    /**
     * {@return this prior, renormalised above a bound}
     *
     * @param low the least value allowed
     */
    public Prior withLow(double low) {
        return with(arguments.length - 2, Numbers.of(low));
    }

    /**
     * {@return this prior, renormalised above a bound}
     *
     * @param low the least value of each variable
     */
    public Prior withLow(double[] low) {
        return with(arguments.length - 2, Numbers.of(low));
    }

    /**
     * {@return this prior, renormalised below a bound}
     *
     * @param high the greatest value allowed
     */
    public Prior withHigh(double high) {
        return with(arguments.length - 1, Numbers.of(high));
    }

    /**
     * {@return this prior, renormalised below a bound}
     *
     * @param high the greatest value of each variable
     */
    public Prior withHigh(double[] high) {
        return with(arguments.length - 1, Numbers.of(high));
    }

    /**
     * {@return these priors for a batch, where each array holds the problems' values row after row}
     * A covariance, and what has one value for all variables, serve every problem.
     *
     * @param problems the number of problems
     */
    public Prior withProblems(int problems) {
        Numbers[] rows = arguments.clone();
        for (int index = 0; index < rows.length; index++) {
            int axes = index == 0 && family.equals("categorical") ? 2 : 1;
            if (rows[index].shape().length == axes && rows[index].shape()[0] != 1) {
                rows[index] = rows[index].inRows(problems);
            }
        }
        return new Prior(family, rows);
    }

    private Prior with(int index, Numbers bound) {
        Numbers[] changed = arguments.clone();
        changed[index] = bound;
        return new Prior(family, changed);
    }
}
