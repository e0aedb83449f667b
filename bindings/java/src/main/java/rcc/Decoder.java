package rcc;

import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Reads the steps of an {@link Encoder}'s message, in their order and with their sizes. Call
 * {@link #finish} or {@link #checkpoint} before trusting the samples: only they can tell that the
 * steps and priors were the encoder's.
 */
public final class Decoder extends Resource {
    /** The buffer that the native decoder reads, or null if it has bytes of its own. */
    private final ByteBuffer bytes;

    /**
     * Opens a copy of a message, with the default options.
     *
     * @param data the message
     * @param seed the encoder's seed
     * @throws MessageException if the message is damaged or the seed is wrong
     */
    public Decoder(byte[] data, long seed) {
        this(data, seed, Options.DEFAULT);
    }

    /**
     * Opens a copy of a message.
     *
     * @param data the message
     * @param seed the encoder's seed
     * @param options the settings
     * @throws MessageException if the message is damaged or the seed is wrong
     */
    public Decoder(byte[] data, long seed, Options options) {
        this(open(data, seed, options), null);
    }

    /** Opens a message within a direct buffer that never changes. */
    Decoder(ByteBuffer bytes, int offset, long seed, Options options) {
        this(openWithin(bytes, offset, seed, options), bytes);
    }

    private Decoder(long pointer, ByteBuffer bytes) {
        super(new Handle("decoder", pointer, bytes));
        this.bytes = bytes;
    }

    private static native long open(byte[] data, long seed, Options options);

    private static native long openWithin(ByteBuffer bytes, int offset, long seed, Options options);

    /** {@return an independent decoder at the same place in the message} It needs closing too. */
    public Decoder copy() {
        return handle.call(decoder -> new Decoder(copyDecoder(decoder), bytes));
    }

    private static native long copyDecoder(long decoder);

    /**
     * Reads a step of any kind.
     *
     * @param <T> the type of its sample
     * @param step the kind, the size and the prior's arguments
     * @return the encoder's sample
     */
    public <T> T step(Step<T> step) {
        return handle.call(decoder -> step.type.cast(readStep(decoder, step)));
    }

    private static native Object readStep(long decoder, Step<?> step);

    /**
     * Reads a Gaussian step with as many elements as the prior's arrays, or one if it has none.
     *
     * @param prior the encoder's prior
     * @return the encoder's sample
     */
    public double[] gaussian(Gaussian prior) {
        return gaussian(prior, Values.longest(1, prior.mean(), prior.std()));
    }

    /**
     * Reads a Gaussian step of {@code count} elements.
     *
     * @param prior the encoder's prior
     * @param count the number of elements, which the message does not hold
     * @return the encoder's sample
     */
    public double[] gaussian(Gaussian prior, int count) {
        return step(Step.gaussian(prior, count));
    }

    /**
     * Reads a Bernoulli step with as many bits as the prior, or one if it is a scalar.
     *
     * @param p the encoder's prior
     * @return the encoder's bits
     */
    public boolean[] bernoulli(Values p) {
        return bernoulli(p, Values.longest(1, p));
    }

    /**
     * Reads a Bernoulli step of {@code count} bits.
     *
     * @param p the encoder's prior
     * @param count the number of bits, which the message does not hold
     * @return the encoder's bits
     */
    public boolean[] bernoulli(Values p, int count) {
        return step(Step.bernoulli(p, count));
    }

    /**
     * Reads a categorical step with as many rows as the prior.
     *
     * @param p the encoder's prior
     * @param symbols the length of a row
     * @return the encoder's symbols
     */
    public int[] categorical(Values p, int symbols) {
        return categorical(p, symbols, Values.rows(symbols, p));
    }

    /**
     * Reads a categorical step of {@code rows} rows.
     *
     * @param p the encoder's prior
     * @param symbols the length of a row
     * @param rows the number of rows, which the message does not hold
     * @return the encoder's symbols
     */
    public int[] categorical(Values p, int symbols, int rows) {
        return categorical(p, symbols, rows, false);
    }

    /**
     * Reads a categorical step of {@code rows} rows, given probabilities or logits.
     *
     * @param p the encoder's prior, to within its tolerance
     * @param symbols the length of a row
     * @param rows the number of rows, which the message does not hold
     * @param logits whether {@code p} holds logits
     * @return the encoder's symbols
     */
    public int[] categorical(Values p, int symbols, int rows, boolean logits) {
        return step(Step.categorical(p, symbols, rows, logits));
    }

    /** {@return what {@link Encoder#key} gave before the step that comes next} */
    public Key key() {
        return handle.call(Decoder::decoderKey);
    }

    private static native Key decoderKey(long decoder);

    /**
     * Reads a step of {@link Encoder#index(long)}.
     *
     * @return the index
     */
    public long index() {
        return step(Step.index())[0];
    }

    /**
     * Reads a step of {@link Encoder#index(long, long)}.
     *
     * @param count the encoder's count
     * @return the index
     */
    public long index(long count) {
        return step(Step.index().with("count", count))[0];
    }

    /**
     * Reads an {@link Encoder#checkpoint}.
     *
     * @throws MessageException unless every step before it gave what the encoder had
     */
    public void checkpoint() {
        handle.run(Decoder::readCheckpoint);
    }

    private static native void readCheckpoint(long decoder);

    /**
     * Adds a copy of the next bytes of a message that was opened as {@link Options#partial}. A call
     * that threw {@link EndedException} can then be made again.
     *
     * @param data any number of bytes
     */
    public void feed(byte[] data) {
        Objects.requireNonNull(data, "data");
        handle.run(decoder -> feed(decoder, data));
    }

    private static native void feed(long decoder, byte[] data);

    /** Moves on to the next packet, where the encoder called {@link Encoder#flush}. */
    public void flush() {
        handle.run(Decoder::readFlush);
    }

    private static native void readFlush(long decoder);

    /**
     * Checks that the message ends here and gave what the encoder had, and closes the decoder.
     *
     * @return the length of the message in bytes
     * @throws MessageException if the samples are not to be trusted; the decoder then stays open
     */
    public int finish() {
        return handle.finish(Decoder::finish);
    }

    private static native int finish(long decoder);
}
