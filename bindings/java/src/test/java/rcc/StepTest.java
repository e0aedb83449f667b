package rcc;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static rcc.Support.refused;

import org.junit.Test;

public class StepTest {
    private static final Values Q = Values.of(0.7);
    private static final Values P = Values.of(0.5);
    private static final Step<boolean[]> PRIOR =
            Step.of("bernoulli", boolean[].class, 5000).with("p", P);

    @Test
    public void aStepByItsNamesIsTheTypedOne() {
        try (var encoder = new Encoder(7); var typed = new Encoder(7)) {
            boolean[] sent = encoder.step(PRIOR.with("q", Q));
            assertArrayEquals(typed.bernoulli(Q, P, 5000), sent);
            assertArrayEquals(typed.message(), encoder.message());
            assertEquals(encoder.bits(), Rcc.estimateBits(PRIOR.with("q", Q), Options.DEFAULT), 60);
            try (var decoder = new Decoder(encoder.finish(), 7)) {
                assertArrayEquals(sent, decoder.step(PRIOR));
                decoder.finish();
            }
        }
    }

    @Test
    public void aBatchOfCorrelatedPairs() {
        var prior = Step.of("correlated", double[].class, 20).with("size", 2)
                .with("p_mean", Values.of(0)).with("p_root", Values.of(new float[] {2, 0, 0, 1}));
        var step = prior.with("q_mean", Values.of(0)).with("q_scale", Values.of(new double[] {1, 1e-3}))
                .with("q_basis", Values.of(new double[] {0.6, 0.8, 0.8, -0.6}));
        var sent = Rcc.encodeBatch(step, 7, 3, Options.DEFAULT);
        var data = sent.stream().map(Encoded::data).toList();
        double[] last = Rcc.decodeBatch(data, prior, 7, Options.DEFAULT)[2];
        assertArrayEquals(sent.get(2).sample(), last, 0);
        for (int i = 0; i < 20; i += 2) {
            assertEquals(0.4 * last[i], 0.6 * last[i + 1], 0.005);
        }
    }

    @Test
    public void functionsDescribeAContinuousStep() {
        var prior = Step.of("continuous", double[].class, 4).with("p_quantile", (i, u) -> 8 * u);
        try (var encoder = new Encoder(7)) {
            Step.Function throwing = (i, z) -> {
                throw new ArithmeticException("thrown");
            };
            assertThrows(ArithmeticException.class, () -> encoder.step(prior.with("q_cdf", throwing)));
            double[] sent = encoder.step(prior.with("q_cdf", (i, z) -> Math.min(Math.max(z - i, 0), 1)));
            assertArrayEquals(new double[] {0.5, 1.5, 2.5, 3.5}, sent, 0.5);
            try (var decoder = new Decoder(encoder.finish(), 7)) {
                assertArrayEquals(sent, decoder.step(prior), 0);
                decoder.finish();
            }
        }
    }

    @Test
    public void wrongNamesAndTypesAddNothingToTheMessage() {
        try (var encoder = new Encoder(7); var empty = new Encoder(7)) {
            var ints = Step.of("bernoulli", int[].class, 1).with("q", Q).with("p", P);
            refused(ArgumentException.class, "int[] cannot hold", () -> encoder.step(ints));
            refused(ArgumentException.class, "needs q", () -> encoder.step(PRIOR));
            refused(ArgumentException.class, "has no", () -> encoder.step(PRIOR.with("bits", 9)));
            refused(ArgumentException.class, "q must be an array",
                    () -> encoder.step(PRIOR.with("q", (element, x) -> x)));
            assertArrayEquals(empty.finish(), encoder.finish());
        }
    }
}
