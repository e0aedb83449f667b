package rcc;

import java.nio.ByteBuffer;

/**
 * The functions of the shim, named after those of rcc.h. Callers pass no null and no negative size,
 * and take pointers from a {@link Handle}. They allocate the outputs, so that a full heap cannot
 * lose the sample of a step that is already in the message.
 */
final class Native {
    // The shim asserts that these equal their namesakes in rcc.h.
    static final int MAX_ELEMENTS = 1 << 30;
    static final int MAX_ROWS = 1 << 28;
    static final int DYSC_MAX_VARIABLES = 1 << 24;
    static final int DYSC_MAX_VALUES = 1 << 30;
    private static final int ERROR_ARGUMENT = 1;
    private static final int ERROR_CORRUPT = 2;
    private static final int ERROR_VERSION = 3;
    private static final int ERROR_LIMIT = 4;
    private static final int ERROR_STEPS = 6;
    private static final int ERROR_UNCHECKED = 7;
    private static final int ERROR_CANCELLED = 8;
    private static final int ERROR_IMPOSSIBLE = 10;

    static {
        Library.load();
    }

    private Native() {}

    /** The shim calls this to throw. */
    private static void fail(int status, String text, String array, int index, int symbol) {
        RccException exception = switch (status) {
            case ERROR_ARGUMENT -> new ArgumentException(text);
            case ERROR_CORRUPT, ERROR_UNCHECKED -> new MessageException(text);
            case ERROR_VERSION -> new VersionException(text);
            case ERROR_LIMIT -> new LimitException(text);
            case ERROR_STEPS -> new StepsException(text);
            case ERROR_CANCELLED -> new CancelledException(text);
            case ERROR_IMPOSSIBLE -> new ImpossibleTotalException(text);
            default -> new InternalException(text);
        };
        throw exception.at(array, index, symbol);
    }

    /** The shim calls this for each batch of a search. */
    private static double[] batch(LogRatios logRatios, long first, int count) {
        double[] batch = logRatios.apply(first, count);
        if (batch == null || batch.length != count) {
            String found = batch == null ? "null" : batch.length + " values";
            throw new ArgumentException("logRatios gave " + found + " for a batch of " + count);
        }
        return batch;
    }

    static native String version();

    static native int formatVersion();

    static native void random(
            long seed, long step, long tile, long block, boolean normal, long first, double[] out);

    static native Choice select(long seed, long step, long tile, long block, int selector,
            long candidates, double logWMin, LogRatios logRatios);

    static native long encoderNew(long seed, int method, int effort, int threads, boolean check);

    /** Returns the KL in bits. */
    static native double encoderGaussian(
            long encoder, Values qMean, Values qStd, Values pMean, Values pStd, double[] sample);

    static native void encoderCategorical(long encoder, Values q, Values p, int symbols,
            int method, long candidates, int[] samples);

    static native Key encoderKey(long encoder);

    static native void encoderIndex(long encoder, long index);

    static native void encoderUniformIndex(long encoder, long index, long count);

    static native byte[] encoderMessage(long encoder);

    static native long encoderProgress(long encoder);

    static native void encoderCancel(long encoder);

    static native void encoderFree(long encoder);

    static native long decoderNew(byte[] message, long seed, int threads, boolean check);

    /** The buffer is direct, and must outlive the decoder. */
    static native long decoderNewView(
            ByteBuffer bytes, int offset, int length, long seed, int threads, boolean check);

    static native void decoderGaussian(long decoder, Values pMean, Values pStd, double[] sample);

    static native void decoderCategorical(long decoder, Values p, int symbols, int[] samples);

    static native Key decoderKey(long decoder);

    static native long decoderIndex(long decoder);

    static native long decoderUniformIndex(long decoder, long count);

    static native int decoderFinish(long decoder);

    static native long decoderProgress(long decoder);

    static native void decoderCancel(long decoder);

    static native void decoderFree(long decoder);

    static native long dyscNew();

    static native void dyscAdd(long dysc, int family, double[] parameters, double low, double high,
            double weight, int copies);

    static native void dyscPrepare(long dysc, double total, int method);

    static native Draws dyscDraw(long dysc, long seed, int threads, int variables,
            double[][] values, double[] logWeights);

    static native void dyscCancel(long dysc);

    static native void dyscFree(long dysc);
}
