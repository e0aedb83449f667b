"""Sampling given a sum."""

import copy
import math
import pickle
import re
import signal
import subprocess
import sys

import numpy as np
import pytest

import rcc
from rcc import dysc


def test_poissons_given_their_sum_are_multinomial():
    result = dysc.sample([dysc.Poisson(5)] * 4 + [dysc.Poisson(20)], 80, draws=4000, seed=0)
    assert (result.values.shape, result.values.dtype, result.exact) == ((4000, 5), np.int64, True)
    assert (result.values.sum(axis=1) == 80).all() and not result.log_weights.any()
    assert result.values.mean(axis=0) == pytest.approx([10, 10, 10, 10, 40], abs=0.3)
    assert result.ess == pytest.approx(4000)
    assert result.log_evidence == pytest.approx(80 * math.log(40) - 40 - math.lgamma(81))


# The evidence of one variable is its density, which shows the order of the parameters.
@pytest.mark.parametrize(
    ("prior", "total", "density"),
    [
        (dysc.Normal(mean=1, std=2), 1, 1 / math.sqrt(8 * math.pi)),
        (dysc.Exponential(rate=2), 1, 2 * math.exp(-2)),
        (dysc.Gamma(shape=2, scale=3), 3, math.exp(-1) / 3),
        (dysc.LogNormal(mu=0, sigma=2), 1, 1 / math.sqrt(8 * math.pi)),
        (dysc.Beta(a=2, b=1), 0.25, 0.5),
        (dysc.Uniform(1, 5), 2, 0.25),
        (dysc.IntegerUniform(-1, 3), 3, 0.2),
        (dysc.Poisson(mean=2), 1, 2 * math.exp(-2)),
        (dysc.Binomial(n=3, p=0.25), 3, 1 / 64),
        (dysc.NegativeBinomial(r=2, p=0.25), 0, 1 / 16),
        (dysc.Bernoulli(p=0.25), 1, 0.25),
        (dysc.Categorical(np.array([1, 2, 5])), 2, 5 / 8),
        (dysc.Categorical([1, 2, 5, 2], low=1, high=2), 2, 5 / 7),
        (dysc.Normal(0, 1, low=0), 1, 2 * math.exp(-0.5) / math.sqrt(2 * math.pi)),
    ],
)
def test_each_prior_has_its_density(prior, total, density):
    assert math.exp(dysc.sample([prior], total).log_evidence) == pytest.approx(density)


def test_weighted_draws():
    result = dysc.sample([dysc.Poisson(5)] * 5, total=3, draws=4000, seed=1, method="dysc")
    weights = np.exp(result.log_weights)
    assert not result.exact and np.ptp(weights) > 0
    assert weights @ result.values / weights.sum() == pytest.approx([0.6] * 5, abs=0.08)


def test_a_weighted_sum():
    result = dysc.sample([dysc.Normal(0, 1)] * 3, total=4, draws=10, weights=[1, 2, -1])
    assert result.values @ [1, 2, -1] == pytest.approx([4] * 10)


def test_the_draws_depend_on_the_seed_and_not_the_threads():
    def values(seed, threads):
        priors = (dysc.Exponential(rate) for rate in (1, 2, 3))
        return dysc.sample(priors, 2.0, 1000, seed, threads=threads).values.tobytes()

    assert values(1, 1) == values(1, 3) != values(2, 1)


def test_a_missing_seed_is_fresh_and_reported():
    priors = [dysc.Normal(0, 1)] * 3
    first, second = dysc.sample(priors, 1), dysc.sample(priors, 1)
    assert (first.values != second.values).all()
    assert (dysc.sample(priors, 1, seed=first.seed).values == first.values).all()


def test_a_generator_serves_as_a_seed():
    def values(rng):
        return dysc.sample([dysc.Normal(0, 1)] * 3, 1, seed=rng).values.tobytes()

    rng = np.random.default_rng(1)
    assert values(np.random.default_rng(1)) == values(rng) != values(rng)


def test_each_problem_of_a_batch_has_its_own_law():
    rng = np.random.default_rng(0)
    shapes, totals = rng.uniform(1, 5, (3, 4000)).T, rng.uniform(1, 9, 4000)
    result = dysc.sample(dysc.Gamma(shapes, 2), total=totals, draws=2, seed=0)
    assert (result.values.shape, result.log_weights.shape) == ((4000, 2, 3), (4000, 2))
    assert result.exact and (result.ess == 2).all()
    assert result.values[:, 1].sum(axis=1) == pytest.approx(totals)
    # The shares are Dirichlet, and the sum is a gamma.
    shape = shapes.sum(axis=1, keepdims=True)
    means = shapes / shape
    scores = (
        (result.values[:, 0] / totals[:, None] - means) ** 2 * (shape + 1) / means / (1 - means)
    )
    assert scores.mean(axis=0) == pytest.approx([1] * 3, abs=0.08)
    densities = [
        (a - 1) * math.log(t / 2) - t / 2 - math.lgamma(a) - math.log(2)
        for a, t in zip(shape.flat, totals, strict=True)
    ]
    assert result.log_evidence == pytest.approx(densities)


@pytest.mark.parametrize(
    ("means", "total", "shape"),
    [([1, 2], 3, (5, 2)), ([1, 2], [3], (1, 5, 2)), ([[1], [2]], 3, (2, 5, 1)), (1, [], (0, 5, 1))],
)
def test_shapes(means, total, shape):
    result = dysc.sample(dysc.Poisson(means), total, draws=5)
    assert (result.values.shape, np.shape(result.log_evidence)) == (shape, shape[:-2])


def test_arrays_and_lists_are_the_same_priors():
    tables, highs = [[1, 2, 3], [3, 0, 1]], [4, 5, 6]
    arrays = [dysc.Poisson(2, high=highs), dysc.Categorical(tables)] * 2
    lists = [*(dysc.Poisson(2, high=high) for high in highs), *map(dysc.Categorical, tables)] * 2
    first, second = (dysc.sample(it, 9, 50, 0, weights=[1, -1] * 5) for it in (arrays, lists))
    assert (first.values == second.values).all() and (first.values @ ([1, -1] * 5) == 9).all()


def test_priors_are_values():
    means = np.array([0.0, 2.0])
    prior = dysc.Normal(means, 1)
    means[1] = 3
    assert {prior} == {dysc.Normal([-0.0, 2], 1.0)} and prior != dysc.Normal(means, 1)
    assert dysc.Normal(1, 2) != dysc.Gamma(1, 2) != dysc.Gamma(1, 2, low=1)


def test_an_uncertain_total():
    # Normals add their precisions.
    result = dysc.sample(dysc.Normal([0, 0], 1), dysc.Normal([3, -6], 1), draws=4000, seed=0)
    assert result.values.sum(axis=2).mean(axis=1) == pytest.approx([2, -4], abs=0.06)
    assert result.values.sum(axis=2).var(axis=1) == pytest.approx([2 / 3] * 2, abs=0.06)
    assert dysc.sample([dysc.Poisson(3)] * 2, dysc.Normal(5, 1)).values.dtype == np.int64


def test_the_evidence_is_that_of_the_call_however_late_it_is_read():
    totals, weights = np.array([0.5, 1.0]), np.ones(2)
    result = dysc.sample([dysc.Uniform(0, 1)] * 2, totals, weights=weights)
    totals[:], weights[:] = 0.1, 3
    assert pickle.loads(pickle.dumps(result)).log_evidence == pytest.approx(np.log([0.5, 1]))


@pytest.mark.parametrize("draws", [1, 2000])
def test_a_sampler_draws_as_sample_does(draws):
    problem = dysc.LogNormal([0, 1, 2], 1), [5, 50]
    sampler, once = dysc.Sampler(*problem), dysc.sample(*problem, draws, seed=(3, 17))
    assert (sampler.draw(draws).values != once.values).all()
    for each in sampler, copy.copy(sampler), pickle.loads(pickle.dumps(sampler)):
        result = each.draw(draws, seed=(3, 17))
        assert (result.values == once.values).all()
        assert (result.log_evidence == once.log_evidence).all()


@pytest.mark.skipif(sys.platform == "win32", reason="needs an alarm")
def test_a_sampler_outlives_an_interrupt():
    sampler = dysc.Sampler([dysc.LogNormal(0, 1)] * 100, 100)
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        sampler.draw(1_000_000)
    signal.signal(signal.SIGALRM, handler)
    assert sampler.draw().values.sum() == pytest.approx(100)


def test_copies_of_a_long_table_are_stored_once():
    prior = dysc.Categorical(0.5 ** np.arange(50_000))
    assert dysc.sample([prior] * 50_000, 50_000).values.sum() == 50_000


STARVED = """
import resource, sys
import rcc
from rcc import dysc

priors = [dysc.LogNormal(0, 0.5 + i / 20_000) for i in range(10_000)]
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + int(sys.argv[1]), resource.RLIM_INFINITY))
try:
    dysc.sample(priors, 12_000, method="dysc")
except rcc.LimitError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and RLIMIT_AS")
@pytest.mark.parametrize("megabytes", [4, 20, 50])
def test_a_lack_of_memory_is_an_error(megabytes):
    command = [sys.executable, "-c", STARVED, str(megabytes << 20)]
    assert "memory" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


ONE = [dysc.Poisson(5)]


@pytest.mark.parametrize(
    ("attempt", "kind", "text"),
    [
        (lambda: dysc.sample(ONE, -1), rcc.ImpossibleTotalError, "impossible total"),
        (lambda: dysc.sample(ONE, 1, draws=2**40), rcc.LimitError, "over the limit"),
        (lambda: dysc.sample(ONE, 1, draws=0), rcc.ArgumentError, "draws is 0"),
        (lambda: dysc.sample(ONE, "1"), rcc.ArgumentError, "total is '1'"),
        (lambda: dysc.sample(ONE, [[1, 2]]), rcc.ArgumentError, "total has shape (1, 2)"),
        (lambda: dysc.sample(ONE, [1, -2]), rcc.ImpossibleTotalError, "problem 1: "),
        (lambda: dysc.Sampler(dysc.Poisson([[1, 1], [1, -1]]), 1), rcc.Error, "problem 1: prior 1"),
        (lambda: dysc.sample(ONE, dysc.Poisson(-1)), rcc.ArgumentError, "total: mean"),
        (lambda: dysc.sample(ONE, 1, weights=[0.5]), rcc.ArgumentError, "whole number"),
        (lambda: dysc.sample(ONE, 1, method="x"), rcc.ArgumentError, 'unknown method "x"'),
        (lambda: dysc.sample(ONE, 1, weights=[1, 1]), rcc.ArgumentError, "weights has shape"),
        (lambda: dysc.sample([], 1), rcc.ArgumentError, "priors is empty"),
        (lambda: dysc.sample(5, 1), rcc.ArgumentError, "must be a prior or a list"),
        (lambda: dysc.sample([*ONE, dysc.Poisson], 1), rcc.ArgumentError, "priors[1] is"),
        (lambda: dysc.sample([*ONE, dysc.Normal(0, -1)], 1), rcc.ArgumentError, "std"),
        (lambda: dysc.sample([dysc.Binomial(2.5, 0.5)], 1), rcc.ArgumentError, "whole number"),
        (lambda: dysc.Normal(0, None), rcc.ArgumentError, "Normal's std is None"),
        (lambda: dysc.Poisson(1, high="3"), rcc.ArgumentError, "Poisson's high is '3'"),
        (lambda: dysc.sample(dysc.Categorical(1), 1), rcc.ArgumentError, "must have an axis"),
        (lambda: dysc.sample(dysc.Poisson([[[[1]]]]), 1), rcc.ArgumentError, "has 4 axes"),
        (lambda: dysc.sample(dysc.Beta([1, 2], [1] * 3), 1), rcc.ArgumentError, "b has shape (3,)"),
        (lambda: dysc.Poisson(np.broadcast_to(1, 1 << 31)), rcc.LimitError, "over the limit"),
    ],
)
def test_refusals(attempt, kind, text):
    with pytest.raises(kind, match=re.escape(text)):
        attempt()


NARROW = np.float32([0.7, 0.2, 0.1])


@pytest.mark.parametrize(
    ("priors", "total", "weights"),
    [
        (dysc.Uniform(0, NARROW), 1, None),
        ([dysc.Uniform(0, high) for high in NARROW], 1, None),
        (dysc.Gamma(2, 1, high=list(NARROW)), 1, None),
        (dysc.Normal(NARROW, 0), 1, None),
        (dysc.Uniform(0, np.float16([0.1, 0.2])), 0.3, None),
        (dysc.Uniform(0, [0.1, 0.2]), np.float32(0.3), None),
        (dysc.Uniform(0, [1, 1, 1]), 1, NARROW),
    ],
)
def test_the_rounding_of_the_inputs_own_type_is_allowed_for(priors, total, weights):
    values = dysc.sample(priors, total, weights=weights).values[0]
    assert np.sum(values * (1 if weights is None else weights)) == pytest.approx(total, abs=1e-4)
    with pytest.raises(rcc.ImpossibleTotalError):
        dysc.sample(priors, total * 1.01, weights=weights)


def test_only_what_bounds_the_sum_counts_for_the_rounding():
    for priors in [dysc.Uniform(0, NARROW.astype(float)), dysc.Normal(NARROW, 1, high=0.3333333)]:
        with pytest.raises(rcc.ImpossibleTotalError):
            dysc.sample(priors, 1)


SUMS = [[1, 1, 1, 1], [1, 1, 0, 0]]


def test_a_total_within_another_may_be_uncertain():
    result = dysc.sample(dysc.Poisson([2, 3, 4, 5]), [20, dysc.Poisson(12)], 4000, 0, sums=SUMS)
    assert result.values.dtype == np.int64 and (result.values.sum(axis=1) == 20).all()
    law = [
        60**n * 9 ** (20 - n) / math.factorial(n) ** 2 / math.factorial(20 - n) for n in range(21)
    ]
    mean = np.average(range(21), weights=law)
    assert result.values[:, :2].mean(axis=0) == pytest.approx([0.4 * mean, 0.6 * mean], abs=0.1)
    assert result.exact and result.log_evidence == pytest.approx(math.log(sum(law)) - 26)


def test_the_totals_of_sums_come_in_a_list_an_array_or_one_prior():
    def drawn(total, sums=SUMS):
        return dysc.Sampler(dysc.Poisson([2, 3, 4, 5]), total, sums=sums).draw(5, 0).values

    assert np.array_equal(drawn([9, 4]), drawn(np.array([9, 4])))
    assert np.array_equal(drawn([dysc.Poisson(9), dysc.Poisson(4)]), drawn(dysc.Poisson([9, 4])))
    assert drawn([9], SUMS[:1]).shape == drawn(dysc.Poisson([9]), SUMS[:1]).shape == (5, 4)
    for sums in [SUMS, [SUMS, SUMS, [[1, 1, 1, 1], [0, 0, 1, 1]]]]:
        values = drawn([[9, 8, 7], 4], sums)
        found = values @ np.swapaxes(sums, -1, -2)
        assert (found == np.array([[[9, 4]], [[8, 4]], [[7, 4]]])).all()
    for total, sums, words in [
        ([9, 4, 1], SUMS, "3 totals for 2 sums"),
        (dysc.Poisson([9, 4, 1]), SUMS, "3 totals for 2 sums"),
        ([9], [1, 1, 1, 1], "must be (m, k)"),
        ([9], [[1, 1]], "2 weights, but there are 4 variables"),
        ([9, dysc.Poisson(-1)], SUMS, "sum 1: total: mean is -1.0"),
        ([9, dysc.Poisson(4)], None, "needs `sums`"),
    ]:
        with pytest.raises(rcc.ArgumentError, match=re.escape(words)):
            drawn(total, sums)


def test_correlated_normals_share_a_total_by_their_covariance():
    priors = dysc.MultivariateNormal([0, 0], [[1, 1.6], [1.6, 4]])
    result = dysc.sample(priors, total=5, draws=20_000, seed=0)
    assert result.values.mean(axis=0) == pytest.approx([1.585, 3.415], abs=0.01)
    with pytest.raises(rcc.ArgumentError, match="takes no bounds"):
        dysc.sample(dysc.MultivariateNormal([0], [[1]], low=0), 1)


def test_calibrated_units_are_drawn_as_often_as_asked():
    wanted = np.array([[0.1, 0.3, 0.7, 0.9], [0, 1, 0.25, 0.75]])
    result = dysc.sample(dysc.calibrate(wanted), total=2, draws=20_000, seed=0)
    assert result.values.mean(axis=1) == pytest.approx(wanted, abs=0.012)
    assert dysc.calibrate(NARROW).p.shape == (3,)
    with pytest.raises(rcc.ArgumentError, match="whole number"):
        dysc.calibrate([0.5, 0.7])
