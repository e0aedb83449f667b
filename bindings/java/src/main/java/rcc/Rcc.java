package rcc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Messages of one Gaussian step, alone or in batches, and selection for any other distribution. */
public final class Rcc {
    static {
        Library.load();
    }

    private Rcc() {}

    /** {@return the version of the native library, as MAJOR.MINOR.PATCH} */
    public static native String version();

    /** {@return the version of the message format that it writes} */
    public static native int formatVersion();

    /**
     * {@return the seed that a tuple names, the same in every language} Messages with one seed share
     * their noise, so give each its own, such as {@code seed(round, client)}.
     *
     * @param first the tuple's first integer, which alone names itself
     * @param rest the others
     */
    public static long seed(long first, long... rest) {
        return Arrays.stream(rest).reduce(first, Rcc::deriveSeed);
    }

    private static native long deriveSeed(long seed, long part);

    /**
     * Writes a message of one Gaussian step, with the default options.
     *
     * @param target what the sample follows
     * @param prior what the decoder knows
     * @param seed any 64 bits, but different for each message; see {@link Rcc#seed}
     * @return the message, and the sample that it gives
     */
    public static Encoded encodeGaussian(Gaussian target, Gaussian prior, long seed) {
        return encodeGaussian(target, prior, seed, Options.DEFAULT);
    }

    /**
     * Writes a message of one step of {@link Encoder#gaussian(Gaussian, Gaussian)}.
     *
     * @param target what the sample follows
     * @param prior what the decoder knows
     * @param seed any 64 bits, but different for each message; see {@link Rcc#seed}
     * @param options the settings
     * @return the message, and the sample that it gives
     */
    public static Encoded encodeGaussian(
            Gaussian target, Gaussian prior, long seed, Options options) {
        try (var encoder = new Encoder(seed, options)) {
            double[] sample = encoder.gaussian(target, prior);
            return new Encoded(encoder.finish(), sample, encoder.klBits(), encoder.deliveredBits());
        }
    }

    /**
     * Writes a message of one step of {@link Encoder#gaussianWithin}, whose sample is <b>not a draw
     * from the target</b>.
     *
     * @param target what the sample approaches
     * @param prior what the decoder knows
     * @param bits the most that the step may take, without the message's header and check
     * @param seed any 64 bits, but different for each message; see {@link Rcc#seed}
     * @param options the settings
     * @return the message, and the sample that it gives
     */
    public static Encoded encodeGaussianWithin(
            Gaussian target, Gaussian prior, long bits, long seed, Options options) {
        try (var encoder = new Encoder(seed, options)) {
            double[] sample = encoder.gaussianWithin(target, prior, bits, count(target, prior));
            return new Encoded(encoder.finish(), sample, encoder.klBits(), encoder.deliveredBits());
        }
    }

    /** The number of elements that the arrays have, or one if all four are scalars. */
    static int count(Gaussian target, Gaussian prior) {
        return Values.longest(1, target.mean(), target.std(), prior.mean(), prior.std());
    }

    /**
     * Reads and checks a message of one Gaussian step, with the default options.
     *
     * @param data the message
     * @param prior the encoder's prior
     * @param seed the encoder's seed
     * @param count the number of elements, which the message does not hold
     * @return the encoder's sample, bit for bit
     */
    public static double[] decodeGaussian(byte[] data, Gaussian prior, long seed, int count) {
        return decodeGaussian(data, prior, seed, count, Options.DEFAULT);
    }

    /**
     * Reads and checks a message of one Gaussian step.
     *
     * @param data the message
     * @param prior the encoder's prior
     * @param seed the encoder's seed
     * @param count the number of elements, which the message does not hold
     * @param options the settings
     * @return the encoder's sample, bit for bit
     */
    public static double[] decodeGaussian(
            byte[] data, Gaussian prior, long seed, int count, Options options) {
        try (var decoder = new Decoder(data, seed, options)) {
            double[] sample = decoder.gaussian(prior, count);
            decoder.finish();
            return sample;
        }
    }

    /**
     * Writes a message for each of many items, in parallel if the options give threads. That of item
     * i is byte for byte the one of {@link #encodeGaussian} with {@code seed(seed, i)}.
     *
     * @param target the items one after another; an array may instead hold one item's values for all
     * @param prior likewise
     * @param seed any 64 bits, but different for each batch
     * @param items the number of items
     * @param count the number of elements of each
     * @param options the settings
     * @return each item's message and sample
     * @throws RccException whose {@link RccException#item} is the first item that was refused
     */
    public static List<Encoded> encodeBatch(
            Gaussian target, Gaussian prior, long seed, int items, int count, Options options) {
        return encodeBatch(Step.gaussian(target, prior, count), seed, items, options);
    }

    /**
     * {@link #encodeBatch} with the messages of {@link #encodeGaussianWithin}, whose samples are
     * <b>not draws from the target</b>.
     *
     * @param target the items one after another; an array may instead hold one item's values for all
     * @param prior likewise
     * @param bits the most that each item's step may take
     * @param seed any 64 bits, but different for each batch
     * @param items the number of items
     * @param count the number of elements of each
     * @param options the settings
     * @return each item's message and sample
     */
    public static List<Encoded> encodeBatchWithin(Gaussian target, Gaussian prior, long bits,
            long seed, int items, int count, Options options) {
        var step = Step.gaussian(target, prior, count).with("bits", bits);
        return encodeBatch(step, seed, items, options);
    }

    /**
     * Writes a batch of any kind of step whose sample is real.
     *
     * @param step one item's size, and the arrays of all
     * @param seed any 64 bits, but different for each batch
     * @param items the number of items
     * @param options the settings
     * @return each item's message and sample
     */
    public static List<Encoded> encodeBatch(
            Step<double[]> step, long seed, int items, Options options) {
        var results = new ArrayList<Encoded>();
        writeBatch(step, seed, items, options, results);
        return results;
    }

    private static native void writeBatch(
            Step<?> step, long seed, int items, Options options, List<Encoded> results);

    /**
     * Reads and checks the messages of {@link #encodeBatch}.
     *
     * @param data every item's message, in order
     * @param prior the encoder's prior
     * @param seed the encoder's seed
     * @param count the number of elements of each item
     * @param options the settings
     * @return each item's sample, bit for bit
     * @throws RccException whose {@link RccException#item} is the first item that was refused
     */
    public static double[][] decodeBatch(
            List<byte[]> data, Gaussian prior, long seed, int count, Options options) {
        return decodeBatch(data, Step.gaussian(prior, count), seed, options);
    }

    /**
     * Reads and checks a batch of any kind of step whose sample is real.
     *
     * @param data every item's message, in order
     * @param step one item's size, and the prior's arrays of all
     * @param seed the encoder's seed
     * @param options the settings
     * @return each item's sample, bit for bit
     */
    public static double[][] decodeBatch(
            List<byte[]> data, Step<double[]> step, long seed, Options options) {
        byte[][] messages = data.toArray(byte[][]::new);
        double[][] results = new double[messages.length][];
        readBatch(messages, step, seed, options, results);
        return results;
    }

    private static native void readBatch(
            byte[][] data, Step<?> step, long seed, Options options, double[][] results);

    /**
     * {@return KL(target||prior) of each element, in bits, without encoding}
     *
     * @param target what a sample would follow
     * @param prior what the decoder knows
     */
    public static double[] klBits(Gaussian target, Gaussian prior) {
        int count = count(target, prior);
        return klByElement(target.mean(), target.std(), prior.mean(), prior.std(), count);
    }

    private static native double[] klByElement(
            Values qMean, Values qStd, Values pMean, Values pStd, int count);

    /**
     * {@return about how many bits {@link #encodeGaussian} would give its whole message, without any
     * search} The method ORC has no estimate.
     *
     * @param target what a sample would follow
     * @param prior what the decoder knows
     * @param options the settings
     */
    public static double estimateBits(Gaussian target, Gaussian prior, Options options) {
        return estimateBits(Step.gaussian(target, prior, count(target, prior)), options);
    }

    /**
     * {@return about how many bits a message of this step alone would take} A Gaussian step is not
     * searched for that; any other is encoded once.
     *
     * @param step a step of any kind
     * @param options the settings
     */
    public static native double estimateBits(Step<?> step, Options options);

    /**
     * Chooses, among candidates drawn from a prior p, one that follows a target q.
     *
     * @param logRatios ln q/p of the candidates; what it throws ends the search, and is thrown on
     * @param method how to choose
     * @param key the randomness; every search needs its own
     * @param candidates the most candidates to look at; with 0, an exact method runs until
     *     {@code logWMin} stops it, and an approximate one is refused
     * @param logWMin a lower bound on ln p/q, which lets a search stop early, or
     *     {@link Double#NEGATIVE_INFINITY} if none is known
     * @return what the search found
     */
    public static native Choice select(
            LogRatios logRatios, Selector method, Key key, long candidates, double logWMin);

    /**
     * Chooses by the Poisson private representation: exactly, and by secret draws that the operating
     * system keys. If the target is an epsilon-differentially private mechanism, and neither the prior
     * nor the seed depends on the data, the index is (2 alpha epsilon)-differentially private.
     *
     * @param logRatios as in {@link #select}, but its batches may leave gaps
     * @param alpha above 1, and usually 2
     * @param candidates the highest index to look at; far candidates cost no more than near ones, so
     *     pass 0 if you can draw any
     * @param logWMin a finite lower bound on ln p/q
     * @return what the search found
     * @throws LimitException if the search needs an index past {@code candidates} or 2^53, and at
     *     once if it is likely to
     */
    public static native Choice selectPpr(
            LogRatios logRatios, double alpha, long candidates, double logWMin);

    /** Lets the tests see what a bug in the native library would do. */
    static native void panic();

    // These serve records, which may not have native methods.
    static native void validate(Options options);

    static native double[] draw(Key key, boolean normal, long first, int count);
}
