package rcc;

import static java.util.Collections.nCopies;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static rcc.Support.refused;

import java.util.Arrays;
import java.util.List;
import org.junit.Test;

public class DyscTest {
    private static final List<Prior> POISSONS = nCopies(5, Prior.poisson(5));

    @Test
    public void poissonsGivenTheirSumAreMultinomial() {
        var priors = List.of(Prior.poisson(1), Prior.poisson(2), Prior.poisson(7));
        Draws draws = Dysc.sample(priors, 20, 4000, 0);
        assertTrue(draws.exact());
        assertEquals(4000, draws.ess(), 1e-6);
        assertArrayEquals(new double[4000], draws.logWeights(), 0);
        double logFactorial = Math.log(2_432_902_008_176_640_000L);
        assertEquals(20 * Math.log(10) - 10 - logFactorial, draws.logEvidence(), 1e-9);
        assertEquals(0, draws.logEvidenceError(), 0);
        double[] means = new double[3];
        for (double[] row : draws.values()) {
            assertEquals(20, Arrays.stream(row).sum(), 0);
            Arrays.setAll(means, i -> means[i] + row[i] / 4000);
        }
        assertArrayEquals(new double[] {2, 4, 14}, means, 0.15);
    }

    /** The evidence of one variable is its density, which pins the family and its parameters. */
    private static void hasDensity(Prior prior, double value, double density) {
        assertEquals(Math.log(density), Dysc.sample(List.of(prior), value, 1, 0).logEvidence(), 1e-6);
    }

    @Test
    public void everyPriorHasItsDensity() {
        double root = Math.sqrt(2 * Math.PI);
        hasDensity(Prior.normal(1, 2), 3, Math.exp(-0.5) / (2 * root));
        hasDensity(Prior.exponential(2), 3, 2 * Math.exp(-6));
        hasDensity(Prior.gamma(2, 3), 6, 6 * Math.exp(-2) / 9);
        hasDensity(Prior.logNormal(1, 2), Math.E, 1 / (Math.E * 2 * root));
        hasDensity(Prior.beta(2, 1), 0.25, 0.5);
        hasDensity(Prior.uniform(1, 5), 2, 0.25);
        hasDensity(Prior.integerUniform(-1, 3), 3, 0.2);
        hasDensity(Prior.poisson(3), 2, 4.5 * Math.exp(-3));
        hasDensity(Prior.binomial(3, 0.25), 2, 9.0 / 64);
        hasDensity(Prior.negativeBinomial(2, 0.25), 1, 6.0 / 64);
        hasDensity(Prior.bernoulli(0.25), 0, 0.75);
        hasDensity(Prior.categorical(1, 2, 5), 1, 0.25);
        hasDensity(Prior.categorical(1, 2, 6, 9).withLow(1).withHigh(2), 2, 0.75);
    }

    @Test
    public void weightsScaleTheTerms() {
        double[] weights = {2, 2, -1};
        try (var dysc = new Dysc(nCopies(3, Prior.normal(0, 1)), weights)) {
            dysc.prepare(4, Dysc.Method.AUTO);
            for (double[] row : dysc.draw(20, 1, 1).values()) {
                assertEquals(4, 2 * row[0] + 2 * row[1] - row[2], 1e-9);
            }
        }
    }

    @Test
    public void theTotalMayBeUncertain() {
        try (var dysc = new Dysc(nCopies(2, Prior.normal(0, 1)))) {
            dysc.prepare(Prior.normal(3, 1), Dysc.Method.AUTO);
            Draws draws = dysc.draw(4000, 0, 1);
            double sum = Arrays.stream(draws.values()).flatMapToDouble(Arrays::stream).sum();
            assertEquals(2, sum / 4000, 0.06);
            assertEquals(-1.5 - 0.5 * Math.log(6 * Math.PI), draws.logEvidence(), 1e-9);
            dysc.setEvidence(false);
            Draws again = dysc.draw(4000, 0, 1);
            assertArrayEquals(draws.values(), again.values());
            assertTrue(Double.isNaN(again.logEvidence()));
        }
    }

    @Test
    public void scalingBeatsItsBaseline() {
        double evidence = Dysc.sample(POISSONS, 45, 1, 0).logEvidence();
        try (var dysc = new Dysc(POISSONS)) {
            dysc.prepare(45, Dysc.Method.DYSC);
            Draws scaled = dysc.draw(4000, 0, 1);
            assertFalse(scaled.exact());
            double meanWeight = Arrays.stream(scaled.logWeights()).map(Math::exp).sum() / 4000;
            assertEquals(evidence, Math.log(meanWeight), 0.1);
            dysc.prepare(45, Dysc.Method.UNSCALED);
            assertTrue(scaled.ess() > 5 * dysc.draw(4000, 0, 1).ess());
        }
    }

    @Test
    public void drawsDependOnTheSeedAlone() {
        double[][] once = Dysc.sample(POISSONS, 100, 300, -5).values();
        try (var dysc = new Dysc(POISSONS)) {
            dysc.prepare(100, Dysc.Method.AUTO);
            assertArrayEquals(once, dysc.draw(300, -5, 2).values());
            assertFalse(Arrays.deepEquals(once, dysc.draw(300, 5, 2).values()));
        }
    }

    @Test
    public void aMissingSeedIsFreshAndReported() {
        Draws first = Dysc.sample(POISSONS, 100, 30);
        try (var dysc = new Dysc(POISSONS)) {
            dysc.prepare(100, Dysc.Method.AUTO);
            assertFalse(Arrays.deepEquals(first.values(), dysc.draw(30).values()));
            assertArrayEquals(first.values(), dysc.draw(30, first.seed(), 1).values());
        }
    }

    @Test
    public void refusals() {
        assertThrows(ImpossibleTotalException.class, () -> Dysc.sample(POISSONS, -1, 1, 0));
        refused(ArgumentException.class, "std", () -> Dysc.sample(List.of(Prior.normal(0, -1)), 1, 1, 0));
        refused(ArgumentException.class, "n is", () -> Dysc.sample(List.of(Prior.binomial(-1, 0.5)), 1, 1));
        refused(ArgumentException.class, "priors", () -> Dysc.sample(List.of(), 1, 1, 0));
        refused(ArgumentException.class, "draws", () -> Dysc.sample(POISSONS, 1, 0, 0));
        refused(ArgumentException.class, "weights has shape (4,)", () -> {
            try (var dysc = new Dysc(POISSONS, new double[4])) {
                dysc.prepare(1, Dysc.Method.AUTO);
            }
        });
        refused(LimitException.class, "draws", () -> Dysc.sample(POISSONS, 1, Integer.MAX_VALUE, 0));
        refused(LimitException.class, "priors", () -> new Dysc(nCopies(1 << 30, Prior.poisson(1))));
        try (var dysc = new Dysc(POISSONS)) {
            refused(StateException.class, "prepare", () -> dysc.draw(1, 0, 1));
            dysc.prepare(9, Dysc.Method.AUTO);
            assertThrows(ImpossibleTotalException.class, () -> dysc.prepare(-1, Dysc.Method.AUTO));
            refused(StateException.class, "prepare", () -> dysc.draw(1, 0, 1));
            dysc.prepare(9, Dysc.Method.AUTO);
            dysc.cancel();
            assertThrows(CancelledException.class, () -> dysc.draw(1, 0, 1));
        }
    }

    private static double mean(Draws draws, int column) {
        return Arrays.stream(draws.values()).mapToDouble(it -> it[column]).average().orElseThrow();
    }

    @Test
    public void arraysMakeManyVariablesAndManyProblems() {
        double[] means = {1, 2, 7};
        var apart = Arrays.stream(means).mapToObj(mean -> Prior.poisson(mean).withHigh(9)).toList();
        var together = List.of(Prior.poisson(means).withHigh(new double[] {9, 9, 9}));
        assertArrayEquals(
                Dysc.sample(apart, 20, 5, 0).values(), Dysc.sample(together, 20, 5, 0).values());

        Prior tasks = Prior.uniform(new double[] {0}, new double[] {1, 2, 3, 4}).withProblems(2);
        try (var dysc = new Dysc(List.of(tasks))) {
            dysc.prepare(Prior.constant(new double[] {3, 7}), Dysc.Method.AUTO);
            List<Draws> both = dysc.drawBatch(1, 0, 1);
            assertArrayEquals(new double[] {1, 2}, both.get(0).values()[0], 0);
            assertArrayEquals(new double[] {3, 4}, both.get(1).values()[0], 0);
            assertThrows(StateException.class, () -> dysc.draw(1));
        }
    }

    @Test
    public void severalSumsAllHold() {
        double[][] sums = {{1, 1, 1, 1, 1}, {1, 1, 0, 0, 0}};
        try (var dysc = new Dysc(POISSONS)) {
            dysc.prepare(sums, List.of(Prior.constant(20), Prior.integerUniform(3, 4)));
            for (double[] row : dysc.draw(100, 0, 1).values()) {
                assertEquals(20, Arrays.stream(row).sum(), 0);
                assertEquals(3.5, row[0] + row[1], 0.5);
            }
            var contradiction = List.of(Prior.constant(2), Prior.constant(3));
            assertThrows(ImpossibleTotalException.class, () -> dysc.prepare(sums, contradiction));
            dysc.prepare(0, Dysc.Method.AUTO);
            assertArrayEquals(new double[5], dysc.draw(1).values()[0], 0);
        }
    }

    @Test
    public void normalsMayBeCorrelatedAndUnitsCalibrated() {
        Prior pair = Prior.multivariateNormal(new double[2], new double[][] {{1, 1.6}, {1.6, 4}});
        assertEquals(1.585, mean(Dysc.sample(List.of(pair), 5, 4000, 0), 0), 0.03);
        Prior units = Prior.calibrate(new double[] {0.1, 0.3, 0.7, 0.9});
        assertEquals(0.3, mean(Dysc.sample(List.of(units), 2, 4000, 0), 1), 0.03);
        assertThrows(ArgumentException.class, () -> Prior.calibrate(new double[] {0.5}));
    }
}
