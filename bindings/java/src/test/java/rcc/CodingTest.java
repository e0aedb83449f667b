package rcc;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static rcc.Gaussian.STANDARD;
import static rcc.Support.normals;
import static rcc.Support.refused;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.Test;

public class CodingTest {
    private static final double NO_BOUND = Double.NEGATIVE_INFINITY;

    @Test
    public void everyMethodSendsASampleOfTheTarget() {
        double[] mean = normals(2000);
        double nats = Arrays.stream(mean).map(m -> Math.log(2) + (0.25 + m * m - 1) / 2).sum();
        for (Method method : Method.values()) {
            var options = Options.DEFAULT.withMethod(method).withEffort(2);
            Encoded sent = Rcc.encodeGaussian(Gaussian.of(mean, 0.5), STANDARD, -1, options);
            assertArrayEquals(sent.sample(), Rcc.decodeGaussian(sent.data(), STANDARD, -1, 2000), 0);
            assertEquals(nats / Math.log(2), sent.klBits(), 1e-3);
            var errors = IntStream.range(0, 2000).mapToDouble(i -> sent.sample()[i] - mean[i]);
            assertEquals(method.name(), 0.25, errors.map(e -> e * e).average().orElseThrow(), 0.04);
        }
    }

    @Test
    public void aMaskArrivesNearItsKl() {
        double[] q = Arrays.stream(normals(20_000)).map(x -> 0.5 + 0.1 * Math.tanh(x)).toArray();
        try (var encoder = new Encoder(7)) {
            boolean[] sent = encoder.bernoulli(Values.of(q), Values.of(0.5));
            assertTrue(encoder.bits() < 1.2 * encoder.klBits() + 250);
            boolean[] certain = encoder.bernoulli(Values.of(new float[] {1, 0}), Values.of(0.5));
            assertArrayEquals(new boolean[] {true, false}, certain);
            try (var decoder = new Decoder(encoder.finish(), 7)) {
                assertArrayEquals(sent, decoder.bernoulli(Values.of(0.5), q.length));
                assertArrayEquals(certain, decoder.bernoulli(Values.of(new double[] {0.5, 0.5})));
                decoder.finish();
            }
        }
    }

    @Test
    public void floatsDoublesAndScalarsCodeAlike() {
        float[] meanF = new float[40];
        float[] stdF = new float[40];
        double[] mean = new double[40];
        double[] std = new double[40];
        Arrays.fill(meanF, 1.5f);
        Arrays.fill(stdF, 0.25f);
        Arrays.fill(mean, 1.5);
        Arrays.fill(std, 0.25);
        Gaussian[] forms = {
            Gaussian.of(1.5, 0.25), Gaussian.of(mean, 0.25), Gaussian.of(1.5, std),
            Gaussian.of(mean, std), Gaussian.of(meanF, 0.25), Gaussian.of(1.5, stdF),
            Gaussian.of(meanF, stdF), new Gaussian(Values.of(mean), Values.of(stdF)),
        };
        var messages = new HashSet<String>();
        for (Gaussian form : forms) {
            try (var encoder = new Encoder(3)) {
                encoder.gaussian(form, STANDARD, 40);
                encoder.gaussian(Gaussian.of(1, 0.1), form, 40);
                messages.add(Arrays.toString(encoder.finish()));
            }
        }
        assertEquals(1, messages.size());
    }

    @Test
    public void sizesComeFromTheArrays() {
        var prior = Gaussian.of(0, new float[] {1, 2, 3});
        Values p = Values.of(new float[] {1, 1, 1, 1, 1, 1});
        try (var encoder = new Encoder(1)) {
            double[] one = encoder.gaussian(Gaussian.of(1, 0.1), STANDARD);
            double[] none = encoder.gaussian(Gaussian.of(new double[0], 1), STANDARD);
            double[] three = encoder.gaussian(Gaussian.of(1, 0.1), prior);
            int[] symbols = encoder.categorical(Values.of(new double[] {0, 0, 1}), p, 3);
            assertArrayEquals(new int[] {1, 0, 3}, new int[] {one.length, none.length, three.length});
            assertArrayEquals(new int[] {2, 2}, symbols);
            assertEquals(6, encoder.progress());
            try (var decoder = new Decoder(encoder.message(), 1)) {
                assertArrayEquals(one, decoder.gaussian(STANDARD), 0);
                assertArrayEquals(none, decoder.gaussian(STANDARD, 0), 0);
                assertArrayEquals(three, decoder.gaussian(prior), 0);
                assertArrayEquals(symbols, decoder.categorical(p, 3));
                assertEquals(6, decoder.progress());
                assertEquals(encoder.finish().length, decoder.finish());
            }
        }
    }

    @Test
    public void logitsOfAnySupportSurviveADriftWithinTheTolerance() {
        float none = Float.NEGATIVE_INFINITY;
        Values q = Values.of(new float[] {-900, -900, -900, none});
        Values p = Values.of(new float[] {1, 0, none, 2});
        Values drifted = Values.of(new double[] {10.6, 10.4, none, 12});
        var logits = CategoricalOptions.DEFAULT.withLogits(true);
        try (var tight = new Encoder(7); var loose = new Encoder(7)) {
            int[] sent = tight.categorical(q, p, 4, 600, logits);
            assertArrayEquals(sent, loose.categorical(q, p, 4, 600, logits.withTolerance(1)));
            assertEquals(1, Arrays.stream(sent).average().orElseThrow(), 0.15);
            try (var decoder = new Decoder(loose.finish(), 7)) {
                assertArrayEquals(sent, decoder.categorical(drifted, 4, 600, true));
                decoder.finish();
            }
            try (var decoder = new Decoder(tight.finish(), 7)) {
                decoder.categorical(drifted, 4, 600, true);
                assertThrows(StepsException.class, decoder::finish);
            }
        }
    }

    @Test
    public void everyCategoricalMethodFollowsTheTarget() {
        Values q = Values.of(new double[] {0.2, 0.8, 0});
        for (CategoricalMethod method : CategoricalMethod.values()) {
            try (var encoder = new Encoder(5)) {
                int[] sent = encoder.categorical(q, Values.of(1), 3, 2000, method, 256);
                assertEquals(method.name(), 0.8, Arrays.stream(sent).average().orElseThrow(), 0.04);
                try (var decoder = new Decoder(encoder.finish(), 5)) {
                    assertArrayEquals(sent, decoder.categorical(Values.of(1), 3, 2000));
                    decoder.finish();
                }
            }
        }
    }

    @Test
    public void optionsReachTheLibrary() {
        var target = Gaussian.of(normals(500), 0.5);
        byte[] plain = Rcc.encodeGaussian(target, STANDARD, 1).data();
        var options = Options.DEFAULT;
        assertArrayEquals(plain, Rcc.encodeGaussian(target, STANDARD, 1, options.withThreads(2)).data());
        assertFalse(Arrays.equals(plain, Rcc.encodeGaussian(target, STANDARD, 1, options.withEffort(1)).data()));

        var unchecked = options.withCheck(false);
        Encoded sent = Rcc.encodeGaussian(target, STANDARD, 1, unchecked);
        assertEquals(plain.length - 5, sent.data().length);
        assertArrayEquals(sent.sample(), Rcc.decodeGaussian(sent.data(), STANDARD, 1, 500, unchecked), 0);
        refused(MessageException.class, "check", () -> new Decoder(sent.data(), 1));
    }

    @Test
    public void anotherPriorNeedsTheDecodersConsent() {
        Encoded sent = Rcc.encodeGaussian(Gaussian.of(1, 1), STANDARD, 1);
        var other = Gaussian.of(9, 1);
        refused(StepsException.class, "prior", () -> Rcc.decodeGaussian(sent.data(), other, 1, 1));
        var options = Options.DEFAULT.withAnyPrior(true).withThreads(1);
        assertEquals(sent.sample()[0] + 9, Rcc.decodeGaussian(sent.data(), other, 1, 1, options)[0], 0);
    }

    @Test
    public void aCutMessageDecodesUpToItsLastCheckpoint() {
        var target = Gaussian.of(normals(50), 0.5);
        try (var encoder = new Encoder(1)) {
            double[] first = encoder.gaussian(target, STANDARD);
            encoder.checkpoint();
            assertEquals(8 * encoder.message().length, encoder.bits());
            int length = encoder.message().length;
            encoder.gaussian(target, STANDARD);
            byte[] cut = Arrays.copyOf(encoder.finish(), length);
            refused(MessageException.class, "cut", () -> new Decoder(cut, 1));
            try (var decoder = new Decoder(cut, 1, Options.DEFAULT.withPartial(true))) {
                assertArrayEquals(first, decoder.gaussian(STANDARD, 50), 0);
                decoder.checkpoint();
                refused(EndedException.class, "ends", () -> decoder.gaussian(STANDARD, 50));
            }
        }
    }

    @Test
    public void copiesAreIndependent() {
        var target = Gaussian.of(normals(20), 0.5);
        try (var encoder = new Encoder(1)) {
            encoder.gaussian(target, STANDARD);
            byte[] before = encoder.message();
            try (var trial = encoder.copy()) {
                assertEquals(encoder.klBits(), trial.klBits(), 0);
                double[] tried = trial.gaussian(target, STANDARD);
                trial.cancel();
                assertArrayEquals(before, encoder.message());
                assertArrayEquals(tried, encoder.gaussian(target, STANDARD), 0);
                assertArrayEquals(trial.finish(), encoder.message());
            }
            try (var decoder = new Decoder(encoder.finish(), 1)) {
                decoder.gaussian(STANDARD, 20);
                try (var copy = decoder.copy()) {
                    double[] second = decoder.gaussian(STANDARD, 20);
                    decoder.finish();
                    assertArrayEquals(second, copy.gaussian(STANDARD, 20), 0);
                    copy.finish();
                }
            }
        }
    }

    @Test
    public void klCountsCategoricalSteps() {
        try (var encoder = new Encoder(1)) {
            encoder.categorical(Values.of(new double[] {0, 0, 0, 1, 1, 1, 0, 0}), Values.of(1), 4);
            encoder.gaussian(Gaussian.of(1, 1), STANDARD);
            assertEquals(2 + 1 + 0.5 / Math.log(2), encoder.klBits(), 1e-6);
        }
    }

    @Test
    public void everyTupleNamesItsOwnSeed() {
        assertEquals(-7, Rcc.seed(-7));
        assertEquals(Rcc.seed(Rcc.seed(1, 2), 3), Rcc.seed(1, 2, 3));
        assertEquals(0x57afe8e38de760aeL, Rcc.seed(3, 17));
        assertEquals(400, IntStream.range(0, 400).mapToLong(i -> Rcc.seed(i / 20, i % 20)).distinct().count());
    }

    @Test
    public void aContainerHoldsMessagesBackToBack() {
        var bytes = new ByteArrayOutputStream();
        var sent = new Encoded[3];
        for (int seed = 0; seed < sent.length; seed++) {
            sent[seed] = Rcc.encodeGaussian(Gaussian.of(normals(50), 0.5), STANDARD, seed);
            bytes.writeBytes(sent[seed].data());
        }
        var container = new Container(bytes.toByteArray());
        int offset = 0;
        for (int seed = 0; seed < sent.length; seed++) {
            try (var decoder = container.open(offset, seed, Options.DEFAULT)) {
                assertArrayEquals(sent[seed].sample(), decoder.gaussian(STANDARD, 50), 0);
                offset += decoder.finish();
            }
        }
        assertEquals(bytes.size(), offset);
        assertThrows(MessageException.class, () -> container.open(bytes.size(), 0, Options.DEFAULT));
        refused(ArgumentException.class, "offset", () -> container.open(bytes.size() + 1, 0, Options.DEFAULT));
        refused(ArgumentException.class, "offset", () -> container.open(-1, 0, Options.DEFAULT));
    }

    @Test
    public void indexStepsCarryASearchOfOnesOwn() {
        double[] sent = new double[400];
        try (var encoder = new Encoder(9)) {
            for (int step = 0; step < sent.length; step++) {
                Key key = encoder.key();
                assertEquals(new Key(9, step, 0, 0), key);
                // From N(0, 1) to N(1, 1).
                LogRatios ratios = (first, n) -> Arrays.stream(key.normals(first, n)).map(z -> z - 0.5).toArray();
                long index = Rcc.select(ratios, Selector.ORC, key, 256, NO_BOUND).index();
                encoder.index(index);
                sent[step] = key.normals(index, 1)[0];
            }
            encoder.index(-1);
            encoder.index(Long.MAX_VALUE - 1, Long.MAX_VALUE);
            try (var decoder = new Decoder(encoder.finish(), 9)) {
                for (double value : sent) {
                    assertEquals(value, decoder.key().normals(decoder.index(), 1)[0], 0);
                }
                assertEquals(-1, decoder.index());
                assertEquals(Long.MAX_VALUE - 1, decoder.index(Long.MAX_VALUE));
                decoder.finish();
            }
        }
        assertEquals(1, Arrays.stream(sent).average().orElseThrow(), 0.2);
    }

    @Test
    public void pprChoosesAfreshAmongTheTargetsCandidates() {
        LogRatios thirds = (first, n) -> LongStream.range(first, first + n)
                .mapToDouble(index -> index % 3 == 0 ? 0 : Double.NEGATIVE_INFINITY).toArray();
        long[] indices = LongStream.generate(() -> Rcc.selectPpr(thirds, 2, Long.MAX_VALUE, 0).index())
                .limit(200).distinct().toArray();
        assertTrue(indices.length > 1 && Arrays.stream(indices).allMatch(index -> index % 3 == 0));
        refused(LimitException.class, "more than 2 candidates", () -> Rcc.selectPpr(thirds, 2, 2, 0));
        refused(ArgumentException.class, "alpha is 1", () -> Rcc.selectPpr(thirds, 1, 9, 0));
        assertThrows(NullPointerException.class, () -> Rcc.selectPpr(null, 2, 9, 0));
    }

    @Test
    public void selectorsDifferAsTheyShouldWhenTheTargetIsThePrior() {
        LogRatios equal = (first, count) -> new double[count];
        var key = new Key(4);
        assertEquals(new Choice(1, 1, true, false), Rcc.select(equal, Selector.RS, key, 100, 0));
        assertTrue(Rcc.select(equal, Selector.PFR, key, 100, 0).exact());
        assertFalse(Rcc.select(equal, Selector.ORC, key, 100, 0).exact());
        assertTrue(Rcc.select(equal, Selector.PFR, key, 0, -10).exact());
        refused(ArgumentException.class, "candidates", () -> Rcc.select(equal, Selector.ORC, key, 0, 0));
        refused(LimitException.class, "candidates", () -> Rcc.selectPpr(equal, 2, 0, -40));
        assertEquals(1, Rcc.select(equal, Selector.ORC, key, 100, NO_BOUND).index());
        Choice uniform = Rcc.select(equal, Selector.MRC, key, 1 << 18, NO_BOUND);
        assertTrue(uniform.index() > 1);
        assertEquals(1 << 18, uniform.iterations());
        assertThrows(ArgumentException.class, () -> Rcc.select(equal, Selector.RS, key, 100, NO_BOUND));
    }

    @Test
    public void aFaultyCallbackEndsTheSearch() {
        var key = new Key(4);
        var own = new ArithmeticException();
        LogRatios throwing = (first, count) -> {
            throw own;
        };
        assertSame(own, assertThrows(Exception.class, () -> Rcc.select(throwing, Selector.MRC, key, 9, 0)));
        refused(ArgumentException.class, "null", () -> Rcc.select((first, n) -> null, Selector.MRC, key, 9, 0));
        refused(ArgumentException.class, "0 values",
                () -> Rcc.select((first, n) -> new double[0], Selector.MRC, key, 9, 0));
    }

    @Test
    public void everyFieldOfAKeyGivesItsOwnDraws() {
        var firsts = new HashSet<Double>();
        Key[] keys = {new Key(0), new Key(1), new Key(0, 1, 0, 0), new Key(0, 0, 1, 0), new Key(0, 0, 0, 1)};
        for (Key key : keys) {
            double[] draws = key.uniforms(0, 100);
            assertTrue(Arrays.stream(draws).allMatch(u -> u > 0 && u < 1));
            assertEquals(draws[99], key.uniforms(99, 1)[0], 0);
            firsts.add(draws[0]);
        }
        assertEquals(keys.length, firsts.size());
    }
}
