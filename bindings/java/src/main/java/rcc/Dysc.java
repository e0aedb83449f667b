package rcc;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Draws independent variables given their sum. {@link #sample} does it in one call. An instance
 * prepares a total once for many calls of {@link #draw}, and can be cancelled.
 *
 * <p>An instance serves one call at a time, from any thread; a second call meanwhile throws
 * {@link StateException}. {@link #cancel} and {@link #close} may be called beside a running call.
 */
public final class Dysc implements AutoCloseable {
    /** How to draw. */
    public enum Method {
        // The ordinals are the RCC_DYSC_ numbers of rcc.h.

        /** Independent, unweighted draws from the conditional law. */
        AUTO,
        /** Dynamic scaled sampling, whose draws are weighted. */
        DYSC,
        /** Importance sampling from the priors as they are, as a baseline. */
        UNSCALED
    }

    private final Handle handle;
    private final int variables;
    /** Only a call that holds the handle touches it. */
    private boolean prepared;

    /**
     * Sets up a plain sum.
     *
     * @param priors one for each variable
     */
    public Dysc(List<Prior> priors) {
        this(priors, ones(priors));
    }

    /**
     * Sets up the sum of {@code weights[i] * x[i]}.
     *
     * @param priors one for each variable
     * @param weights one for each variable; an integer's must be 1
     */
    public Dysc(List<Prior> priors, double[] weights) {
        checkedSize(priors);
        Prior[] listed = priors.toArray(Prior[]::new);
        variables = listed.length;
        if (weights.length != variables) {
            throw new ArgumentException(
                    "there are " + weights.length + " weights for " + variables + " priors");
        }
        handle = new Handle("sampler", Native.dyscNew(), Native::dyscCancel, Native::dyscFree);
        try {
            handle.run(dysc -> add(dysc, listed, weights));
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
        checkDraws(draws, priors.size());
        try (var dysc = new Dysc(priors)) {
            dysc.prepare(total, Method.AUTO);
            return dysc.draw(draws, seed, 1);
        }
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
            prepared = false;
            Native.dyscPrepare(dysc, total, method.ordinal());
            prepared = true;
        });
    }

    /**
     * Draws all variables, given the prepared total.
     *
     * @param draws how many times
     * @param seed any 64 bits; the same seed gives the same draws
     * @param threads 1 to start no thread, or 0 for one on each core; no result depends on it
     * @return the draws
     */
    public Draws draw(int draws, long seed, int threads) {
        checkDraws(draws, variables);
        Check.atLeast(threads, 0, "threads");
        return handle.call(dysc -> {
            if (!prepared) {
                throw new StateException("the sampler has no total; call prepare first");
            }
            double[][] values = new double[draws][variables];
            return Native.dyscDraw(dysc, seed, threads, variables, values, new double[draws]);
        });
    }

    /** Makes the running call throw {@link CancelledException} soon, and all later ones. */
    public void cancel() {
        handle.cancel();
    }

    /** Cancels any running call, and frees the native memory. Closing again does nothing. */
    @Override
    public void close() {
        handle.close();
    }

    private static int checkedSize(List<Prior> priors) {
        Check.atLeast(priors.size(), 1, "the number of priors");
        return Check.size(priors.size(), Native.DYSC_MAX_VARIABLES, "the number of priors");
    }

    private static void checkDraws(int draws, int variables) {
        Check.atLeast(draws, 1, "draws");
        Check.size((long) draws * variables, Native.DYSC_MAX_VALUES, "draws times variables");
    }

    private static double[] ones(List<Prior> priors) {
        double[] ones = new double[checkedSize(priors)];
        Arrays.fill(ones, 1);
        return ones;
    }

    /** Adds each run of one prior and weight in a single call. */
    private static void add(long dysc, Prior[] priors, double[] weights) {
        int start = 0;
        while (start < priors.length) {
            Prior prior = Objects.requireNonNull(priors[start], "priors holds null");
            int end = start + 1;
            while (end < priors.length && priors[end] == prior && weights[end] == weights[start]) {
                end++;
            }
            prior.addTo(dysc, weights[start], end - start);
            start = end;
        }
    }
}
