package rcc;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Reads the steps of an {@link Encoder}'s message, in their order and with their sizes. Call
 * {@link #finish} before trusting the samples: only it can tell that the steps were the encoder's.
 *
 * <p>A decoder serves one call at a time, from any thread; a second call meanwhile throws
 * {@link StateException}. {@link #progress}, {@link #cancel} and {@link #close} may be called
 * beside a running step.
 */
public final class Decoder implements AutoCloseable {
    private final Handle handle;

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
     * @param options the threads, and whether to require a check
     * @throws MessageException if the message is damaged or the seed is wrong
     */
    public Decoder(byte[] data, long seed, Options options) {
        Objects.requireNonNull(data, "data");
        long pointer = Native.decoderNew(data, seed, options.threads(), options.check());
        handle = new Handle("decoder", pointer, Native::decoderCancel, Native::decoderFree);
    }

    /** Opens a message within a direct buffer that never changes, and keeps the buffer alive. */
    Decoder(ByteBuffer bytes, int offset, long seed, Options options) {
        long pointer = Native.decoderNewView(
                bytes, offset, bytes.capacity() - offset, seed, options.threads(), options.check());
        handle = new Handle("decoder", pointer, Native::decoderCancel, decoder -> {
            Native.decoderFree(decoder);
            Reference.reachabilityFence(bytes);
        });
    }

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
        return handle.call(decoder -> {
            double[] sample = new double[Check.size(count, Native.MAX_ELEMENTS, "count")];
            Native.decoderGaussian(decoder, prior.mean(), prior.std(), sample);
            return sample;
        });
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
        Objects.requireNonNull(p, "p");
        Check.atLeast(symbols, 1, "symbols");
        return handle.call(decoder -> {
            int[] samples = new int[Check.size(rows, Native.MAX_ROWS, "rows")];
            Native.decoderCategorical(decoder, p, symbols, samples);
            return samples;
        });
    }

    /** {@return what {@link Encoder#key} gave before the step that comes next} */
    public Key key() {
        return handle.call(Native::decoderKey);
    }

    /**
     * Reads a step of {@link Encoder#index(long)}.
     *
     * @return the index
     */
    public long index() {
        return handle.call(Native::decoderIndex);
    }

    /**
     * Reads a step of {@link Encoder#index(long, long)}.
     *
     * @param count the encoder's count
     * @return the index
     */
    public long index(long count) {
        Check.atLeast(count, 1, "count");
        return handle.call(decoder -> Native.decoderUniformIndex(decoder, count));
    }

    /**
     * Checks that the message ends here and was read as it was written, and closes the decoder.
     *
     * @return the length of the message in bytes
     * @throws MessageException if the samples are not to be trusted; the decoder then stays open
     */
    public int finish() {
        return handle.finish(Native::decoderFinish);
    }

    /** {@return the elements, rows and indices finished so far, over all steps} */
    public long progress() {
        return handle.peek(Native::decoderProgress);
    }

    /** Makes the running step throw {@link CancelledException} soon, and all later ones. */
    public void cancel() {
        handle.cancel();
    }

    /**
     * Cancels any running step, and frees the native memory. Unlike {@link #finish}, it checks
     * nothing. Closing again does nothing.
     */
    @Override
    public void close() {
        handle.close();
    }
}
