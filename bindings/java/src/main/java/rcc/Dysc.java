package rcc;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Draws independent variables given their sum. {@link #sample} does it in one call. An instance
 * prepares a total, or several sums, once for many calls of {@link #draw}, and can be cancelled.
 */
public final class Dysc extends Resource {
    /** How to draw. */
    public enum Method {
        /** Independent, unweighted draws from the conditional law. */
        AUTO,
        /** Dynamic scaled sampling, whose draws are weighted. */
        DYSC,
        /** Importance sampling from the priors as they are, as a baseline. */
        UNSCALED
    }

    /**
     * Sets up a plain sum.
     *
     * @param priors one for each variable
     */
    public Dysc(List<Prior> priors) {
        this(create(priors.size(), null), priors);
    }

    /**
     * Sets up the sum of {@code weights[i] * x[i]}.
     *
     * @param priors one for each variable
     * @param weights one for each variable; an integer's must be a whole number
     */
    public Dysc(List<Prior> priors, double[] weights) {
        this(create(priors.size(), Objects.requireNonNull(weights, "weights")), priors);
    }

    private Dysc(long pointer, List<Prior> priors) {
        super(new Handle("sampler", pointer, null));
        try {
            handle.run(dysc -> addAll(dysc, priors.toArray(Prior[]::new)));
        } catch (RuntimeException refusal) {
            handle.close();
            throw refusal;
        }
    }

    /**
     * Makes independent, unweighted draws of one variable for each prior.
     *
     * @param priors one for each variable
     * @param total their sum
     * @param draws how many times to draw them all
     * @param seed any 64 bits; the same seed gives the same draws
     * @return the draws
     * @throws ImpossibleTotalException if the variables cannot add up to the total
     */
    public static Draws sample(List<Prior> priors, double total, int draws, long seed) {
        try (var dysc = new Dysc(priors)) {
            dysc.prepare(total, Method.AUTO);
            return dysc.draw(draws, seed, 1);
        }
    }

    /**
     * {@return draws as {@link #sample(List, double, int, long)} makes them, from a fresh seed}
     *
     * @param priors one for each variable
     * @param total their sum
     * @param draws how many times to draw them all
     */
    public static Draws sample(List<Prior> priors, double total, int draws) {
        return sample(priors, total, draws, Seeds.FRESH.nextLong());
    }

    /**
     * Does all the work that depends on the priors and the total alone. After a failure no total is
     * prepared.
     *
     * @param total the sum
     * @param method how to draw
     * @throws ImpossibleTotalException if the variables cannot add up to the total
     */
    public void prepare(double total, Method method) {
        handle.run(dysc -> {
            clear(dysc);
            addTotal(dysc, null, total, null);
            setUp(dysc, method);
        });
    }

    /**
     * Prepares an uncertain total: the variables' joint density is multiplied by that of this prior
     * at their sum. A prior with arrays gives the totals of a batch, one for each problem.
     *
     * @param total the prior of the sum
     * @param method how to draw
     * @throws ImpossibleTotalException if the variables add up to no value that it allows
     */
    public void prepare(Prior total, Method method) {
        Objects.requireNonNull(total, "total");
        handle.run(dysc -> {
            clear(dysc);
            addTotal(dysc, null, 0, total);
            setUp(dysc, method);
        });
    }

    /**
     * Prepares several sums that all hold, for independent, unweighted draws.
     *
     * @param sums a row for each sum, with a weight for each variable
     * @param totals a prior for each row, which is {@link Prior#constant} for a known total
     * @throws ImpossibleTotalException if the sums contradict each other, or the priors
     */
    public void prepare(double[][] sums, List<Prior> totals) {
        Prior[] priors = List.copyOf(totals).toArray(Prior[]::new);
        handle.run(dysc -> {
            clear(dysc);
            if (priors.length != sums.length) {
                String counts = priors.length + " totals for " + sums.length + " sums";
                throw new ArgumentException("there are " + counts);
            }
            for (int row = 0; row < priors.length; row++) {
                addTotal(dysc, Numbers.of(sums[row]), 0, priors[row]);
            }
            setUp(dysc, Method.AUTO);
        });
    }

    private static native void clear(long dysc);

    /** Null weights make a plain sum. A prior that is not null takes the total's place. */
    private static native void addTotal(long dysc, Numbers weights, double total, Prior prior);

    private static native void setUp(long dysc, Method method);

    /**
     * Sets whether draws must come with the evidence, as they do at first. It can take longer than
     * a few draws. Where it is left out, it and its error are NaN. It changes no draw.
     *
     * @param wanted false to save its time
     */
    public void setEvidence(boolean wanted) {
        handle.run(dysc -> evidence(dysc, wanted));
    }

    private static native void evidence(long dysc, boolean wanted);

    /**
     * Draws all variables, given the prepared total.
     *
     * @param draws how many times
     * @param seed any 64 bits; the same seed gives the same draws
     * @param threads 1 to start no thread, or 0 for one on each core; no result depends on it
     * @return the draws
     */
    public Draws draw(int draws, long seed, int threads) {
        return draw(draws, seed, threads, false).get(0);
    }

    /**
     * {@return the draws of each problem of a batch, as {@link #draw(int, long, int)} makes them}
     *
     * @param draws how many times, in each problem
     * @param seed any 64 bits; the same seed gives the same draws
     * @param threads 1 to start no thread, or 0 for one on each core; no result depends on it
     * @see Prior#withProblems
     */
    public List<Draws> drawBatch(int draws, long seed, int threads) {
        return draw(draws, seed, threads, true);
    }

    private List<Draws> draw(int draws, long seed, int threads, boolean batch) {
        List<Draws> all = new ArrayList<>();
        handle.run(dysc -> drawInto(dysc, draws, seed, threads, batch, all));
        return all;
    }

    /**
     * {@return draws for the prepared total from a fresh seed, on the caller's thread}
     *
     * @param draws how many
     */
    public Draws draw(int draws) {
        return draw(draws, Seeds.FRESH.nextLong(), 1);
    }

    private static native void drawInto(
            long dysc, int draws, long seed, int threads, boolean batch, List<Draws> all);

    static double[] calibrated(double[] probabilities) {
        return calibrate(Objects.requireNonNull(probabilities, "probabilities"));
    }

    private static native double[] calibrate(double[] probabilities);

    /** Loaded only when a seed is missing. */
    private static final class Seeds {
        static final SecureRandom FRESH = new SecureRandom();
    }

    /** Adds each run of one prior in a single call. */
    private static void addAll(long dysc, Prior[] priors) {
        for (int start = 0, end = 0; start < priors.length; start = end) {
            Prior prior = Objects.requireNonNull(priors[start], "priors holds null");
            while (end < priors.length && priors[end] == prior) {
                end++;
            }
            add(dysc, prior, end - start);
        }
    }

    /** Null weights make a plain sum. */
    private static native long create(int variables, double[] weights);

    private static native void add(long dysc, Prior prior, int copies);
}
