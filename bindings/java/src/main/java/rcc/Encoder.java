package rcc;

/**
 * Writes a sequence of steps into one message. Every step gets fresh randomness, and its prior may
 * depend on the samples before it. A refused step leaves the encoder as it was.
 */
public final class Encoder extends Resource {
    private volatile double klBits;
    private volatile double deliveredBits;

    /**
     * Starts a message with the default options.
     *
     * @param seed any 64 bits, but different for each message; see {@link Rcc#seed}
     */
    public Encoder(long seed) {
        this(seed, Options.DEFAULT);
    }

    /**
     * Starts a message.
     *
     * @param seed any 64 bits, but different for each message; see {@link Rcc#seed}
     * @param options the settings
     */
    public Encoder(long seed, Options options) {
        super(new Handle("encoder", start(seed, options), null));
    }

    private Encoder(Encoder original) {
        super(new Handle("encoder", original.handle.call(Encoder::copyEncoder), null));
        klBits = handle.call(Encoder::klBits);
        deliveredBits = handle.call(Encoder::deliveredBits);
    }

    private static native long start(long seed, Options options);

    /** {@return an independent encoder with the same steps so far} It needs closing too. */
    public Encoder copy() {
        return new Encoder(this);
    }

    private static native long copyEncoder(long encoder);

    /**
     * Sends a step of any kind.
     *
     * @param <T> the type of its sample
     * @param step the kind, the size and the arguments
     * @return the sample that the decoder will get
     */
    public <T> T step(Step<T> step) {
        return handle.call(encoder -> {
            Object sample = writeStep(encoder, step);
            // The sums are noted for those who ask meanwhile or later.
            klBits = klBits(encoder);
            deliveredBits = deliveredBits(encoder);
            return step.type.cast(sample);
        });
    }

    private static native Object writeStep(long encoder, Step<?> step);

    /**
     * Sends a sample with as many elements as the arrays have, or one if all four are scalars.
     *
     * @param target what the sample follows
     * @param prior what the decoder knows
     * @return the sample that the decoder will get
     */
    public double[] gaussian(Gaussian target, Gaussian prior) {
        return gaussian(target, prior, Rcc.count(target, prior));
    }

    /**
     * Sends a sample of {@code count} elements.
     *
     * @param target what the sample follows
     * @param prior what the decoder knows
     * @param count the number of elements, and the length of every array
     * @return the sample that the decoder will get
     */
    public double[] gaussian(Gaussian target, Gaussian prior, int count) {
        return step(Step.gaussian(target, prior, count));
    }

    /**
     * Sends a sample of {@code count} elements in at most {@code bits} bits, or in fewer if they reach
     * the target. It is as near to the target as they allow, and is <b>not a draw from it</b>. The
     * decoder needs to know nothing of the budget.
     *
     * @param target what the sample approaches
     * @param prior what the decoder knows
     * @param bits the budget of this step alone, without the message's header, check or checkpoints
     * @param count the number of elements, and the length of every array
     * @return the sample that the decoder will get
     * @throws ArgumentException that names the least budget, if this one is too small for any step
     */
    public double[] gaussianWithin(Gaussian target, Gaussian prior, long bits, int count) {
        return step(Step.gaussian(target, prior, count).with("bits", bits));
    }

    /**
     * Sends as many independent bits as the arrays have, or one if both are scalars.
     *
     * @param q the target's probability of a one, for each bit
     * @param p the prior's
     * @return the bits that the decoder will get
     */
    public boolean[] bernoulli(Values q, Values p) {
        return bernoulli(q, p, Values.longest(1, q, p));
    }

    /**
     * Sends {@code count} independent bits. A decoder gets them if its probabilities differ from
     * {@code p} by at most 1e-6. A {@link Step} takes another {@code tolerance}.
     *
     * @param q the target's probability of a one, for each bit
     * @param p the prior's
     * @param count the number of bits, and the length of every array
     * @return the bits that the decoder will get
     */
    public boolean[] bernoulli(Values q, Values p, int count) {
        return step(Step.bernoulli(p, count).with("q", q));
    }

    /**
     * Sends one symbol for each row of the longer array, exactly and without a search.
     *
     * @param q the target's probabilities: row after row, or one row for all, or a scalar for
     *     uniform rows; rows need not sum to 1
     * @param p the prior's, likewise
     * @param symbols the length of a row
     * @return the symbols that the decoder will get, from 0
     */
    public int[] categorical(Values q, Values p, int symbols) {
        return categorical(q, p, symbols, Values.rows(symbols, q, p), CategoricalMethod.AUTO, 0);
    }

    /**
     * Sends one symbol for each of {@code rows} rows.
     *
     * @param q the target's probabilities, as in {@link #categorical(Values, Values, int)}
     * @param p the prior's
     * @param symbols the length of a row
     * @param rows the number of rows
     * @param method how to send them
     * @param candidates as in {@link CategoricalOptions}
     * @return the symbols that the decoder will get, from 0
     */
    public int[] categorical(
            Values q, Values p, int symbols, int rows, CategoricalMethod method, long candidates) {
        var options = CategoricalOptions.DEFAULT.withMethod(method, candidates);
        return step(Step.categorical(q, p, symbols, rows, options));
    }

    /**
     * Sends one symbol for each of {@code rows} rows, of probabilities or of logits.
     *
     * @param q the target's rows, as in {@link #categorical(Values, Values, int)}
     * @param p the prior's
     * @param symbols the length of a row
     * @param rows the number of rows
     * @param options what the rows hold, and how to send them
     * @return the symbols that the decoder will get, from 0
     */
    public int[] categorical(
            Values q, Values p, int symbols, int rows, CategoricalOptions options) {
        var step = Step.categorical(q, p, symbols, rows, options);
        return step(step.with("tolerance", Values.of(options.tolerance())));
    }

    /** {@return the shared randomness of the step that comes next} It is for {@link Rcc#select}. */
    public Key key() {
        return handle.call(Encoder::encoderKey);
    }

    private static native Key encoderKey(long encoder);

    /**
     * Sends any index. Small ones cost least at first, and the code adapts to those sent before.
     *
     * @param index 64 bits, taken as unsigned
     */
    public void index(long index) {
        step(Step.index().put("index", index));
    }

    /**
     * Sends an index in log2(count) bits.
     *
     * @param index from 0 to {@code count - 1}
     * @param count the number of possible indices
     */
    public void index(long index, long count) {
        step(Step.index().with("index", index).with("count", count));
    }

    /**
     * Adds at most three bytes that vouch for the steps so far, even if the message is cut later on.
     * It changes no sample. The decoder must call {@link Decoder#checkpoint} at the same place.
     */
    public void checkpoint() {
        handle.run(Encoder::writeCheckpoint);
    }

    private static native void writeCheckpoint(long encoder);

    /**
     * Rounds the message up to a whole byte, so that a decoder can read every step so far. It changes
     * no sample. The decoder must call {@link Decoder#flush} at the same place.
     *
     * @return the bytes since the last flush; these packets, joined, are the start of the message
     */
    public byte[] flush() {
        return handle.call(Encoder::writeFlush);
    }

    private static native byte[] writeFlush(long encoder);

    /** {@return the length of {@link #message} in bits, at no cost} */
    public long bits() {
        return handle.call(Encoder::bits);
    }

    private static native long bits(long encoder);

    /** {@return the sum of KL(target||prior) over the finished steps} It never throws. */
    public double klBits() {
        return klBits;
    }

    private static native double klBits(long encoder);

    /**
     * {@return how much of {@link #klBits()} the samples show} Only a step with a budget gives less
     * than its KL. It never throws.
     */
    public double deliveredBits() {
        return deliveredBits;
    }

    private static native double deliveredBits(long encoder);

    /** {@return the whole message for the steps so far} More steps may follow. */
    public byte[] message() {
        return handle.call(Encoder::message);
    }

    private static native byte[] message(long encoder);

    /**
     * Ends the message, and closes the encoder.
     *
     * @return the message
     */
    public byte[] finish() {
        return handle.finish(Encoder::message);
    }
}
