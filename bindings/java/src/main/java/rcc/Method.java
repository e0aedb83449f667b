package rcc;

/** How Gaussian steps are sent. The decoder reads it from the message. */
public enum Method {
    /** Whichever of {@link #TRELLIS} and {@link #DITHER} should be shorter. Faithful. */
    AUTO,
    /** Steered trellis coding. Faithful, and near KL. */
    TRELLIS,
    /** Layered dithered quantisation. Exact, at up to a few bits more an element. */
    DITHER,
    /** Ordered random coding in blocks. Biased and slow. */
    ORC,
    /** Steered stages with a proof, or {@link #DITHER} if shorter. Exact and near KL, but slow. */
    EXACT
}
