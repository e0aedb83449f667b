"""`send` and `receive` for SciPy's distributions and the caller's own."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from laws import COUNT, FAMILIES, LOC, RATIOS, SCALE, Mixture, check
from scipy import special, stats

import rcc


def round_trip(q, p, seed=7):
    sent = rcc.encode(q, p, seed=seed)
    assert np.array_equal(rcc.decode(sent.data, p, seed=seed, shape=sent.sample.shape), sent.sample)
    return sent.sample, 8 * len(sent.data)


@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_has_its_law_and_size(name):
    q, p = FAMILIES[name]
    sample, bits = round_trip(q, p)
    check(sample, bits, q, p, RATIOS.get(name, 1.27))
    assert abs(rcc.rate(q, p) - bits) < 0.05 * bits + 60


def test_the_new_style():
    q, p = stats.Normal(mu=LOC, sigma=SCALE), stats.Normal()
    assert rcc.encode(q, p, seed=7).data == rcc.encode_gaussian(LOC, SCALE, seed=7).data
    laplace = stats.make_distribution(stats.laplace)()
    check(*round_trip(laplace * SCALE + LOC, laplace), *FAMILIES["Laplace"])
    p = stats.Mixture([stats.Normal(mu=mu, sigma=0.5) for mu in (-2, 2)], weights=[0.5, 0.5])
    loc = 2 * np.sign(LOC[:200]) + 0.45 * LOC[200:400]
    sample, bits = round_trip(stats.Normal(mu=loc, sigma=0.1), p)
    assert abs(np.std(sample - loc) - 0.1) < 0.02 and bits < 6 * len(loc)


def test_a_normal_goes_by_digits_where_no_stand_in_fits():
    p = Mixture([0.5, 0.5], [-3, 3], 0.3)
    grid = np.linspace(-5.2, 5.2, 100_001)
    masses = p.cdf(grid)
    own = SimpleNamespace(icdf=lambda u: np.interp(u, masses, grid))
    q = stats.norm(3 * np.sign(LOC) + 0.25 * LOC[::-1], 0.1)
    check(*round_trip(q, own), q, p)


def test_a_stand_in_rests_on_the_prior_and_not_on_how_it_is_given():
    def bumps(weight):
        parts = stats.Normal(mu=-3, sigma=0.1), stats.Normal(sigma=0.3)
        return stats.Mixture(parts, weights=[weight, 1 - weight])

    for priors, error in [
        ((stats.norm(0, 2), 2 * stats.Normal()), 1e-12),
        ((bumps(0.05), bumps(float(np.float32(0.05)))), 1e-5),
    ]:
        for ours, theirs in priors, priors[::-1]:
            sent = rcc.encode(stats.norm(LOC[:50], 1e-5), ours, seed=7, method="dither")
            assert rcc.decode(sent.data, theirs, 7, 50) == pytest.approx(sent.sample, abs=error)


def test_normals_and_bits_go_by_their_own_steps():
    encoder, q = rcc.Encoder(7), special.expit(LOC)
    z, mask = encoder.gaussian(LOC, SCALE, 0.5, 2.0), encoder.bernoulli(q, 0.4)
    twin, priors = rcc.Encoder(7), (stats.norm(0.5, scale=2), stats.bernoulli(0.4))
    assert np.array_equal(twin.send(stats.norm(LOC, SCALE), priors[0]), z)
    assert np.array_equal(twin.send(stats.bernoulli(p=q), priors[1]), mask)
    assert twin.finish() == encoder.message()
    decoder = rcc.Decoder(encoder.finish(), 7)
    assert np.array_equal([decoder.receive(p, COUNT) for p in priors], [z, mask])
    decoder.finish()


@pytest.mark.parametrize(
    "q, p",
    [
        (stats.gamma(np.full(500, 0.05)), stats.expon()),
        (stats.beta(np.full(500, 0.3), 0.5), stats.uniform()),
        (stats.laplace(np.full(500, 0.0), 8), stats.laplace()),
        (stats.logistic(np.full(500, 30.0), 0.01), stats.t(200)),
        (stats.laplace(1e6 + LOC[:500], 0.1), stats.logistic(1e6)),
    ],
)
def test_poles_and_tails(q, p):
    sample, bits = round_trip(q, p)
    assert stats.kstest(q.cdf(sample), "uniform").pvalue > 1e-3
    assert bits < 2 * np.sum(q.logpdf(sample) - p.logpdf(sample)) / np.log(2) + 400


def test_a_pole_that_doubles_cannot_resolve():
    q = stats.beta(np.full(2000, 0.1), 0.1)
    sample, _ = round_trip(q, stats.uniform())
    assert 0 < sample.min() and sample.max() <= 1
    assert abs(np.mean(sample > 1 - 1e-14) - q.sf(1 - 1e-14)[0]) < 0.012


def test_shapes():
    q, p = stats.laplace(np.ones((3, 1)), 0.5), stats.logistic(np.zeros(4))
    assert round_trip(q, p)[0].shape == (3, 4)
    assert round_trip(stats.laplace(1), stats.laplace)[0].shape == ()
    assert round_trip(stats.laplace(np.ones(0)), stats.laplace())[0].shape == (0,)
    sample = rcc.Encoder(7).send(q, p, shape=(2, 3, 4), like=np.float32(0))
    assert (sample.shape, sample.dtype) == ((2, 3, 4), np.float32)
    with pytest.raises(rcc.StepsError, match="pass shape="):
        rcc.decode(rcc.encode(q, p, seed=7).data, p, seed=7)


def test_only_two_normals_take_a_budget():
    q, p = stats.norm(LOC, SCALE), stats.norm()
    sent = rcc.encode(q, p, seed=7, bits=800)
    assert sent.data == rcc.encode_gaussian(LOC, SCALE, seed=7, bits=800).data
    assert np.array_equal(rcc.decode(sent.data, p, 7, COUNT), sent.sample)
    with pytest.raises(rcc.ArgumentError, match="only for two normals"):
        rcc.encode(q, stats.laplace(), seed=7, bits=800)


def test_an_object_that_holds_a_normal_keeps_its_own_law():
    q = stats.norm(LOC, SCALE)
    sample, _ = round_trip(SimpleNamespace(dist=stats.norm, cdf=q.cdf), stats.laplace())
    assert stats.kstest(q.cdf(sample), "uniform").pvalue > 1e-3


def throws(z):
    if np.any(abs(z - 1) < 1e-2):
        raise ZeroDivisionError
    return special.expit(z)


@pytest.mark.parametrize(
    "q, error, words",
    [
        (SimpleNamespace(cdf=throws), ZeroDivisionError, None),
        (SimpleNamespace(cdf=lambda z: special.expit(z + np.sin(9 * z))), None, "must rise"),
        (SimpleNamespace(cdf=lambda z: special.expit(z, dtype="f4")), None, "double precision"),
        (SimpleNamespace(cdf=lambda z: special.expit(z).mean()), None, "gives the shape"),
        (stats.laplace(0, -1), None, "NaN"),
        (stats.cauchy(), None, "heavier tail"),
        (stats.laplace(np.zeros(3)), None, r"q has shape \(3,\), p has shape"),
        (stats.poisson(3), None, "discrete"),
        (stats.bernoulli(0.5, loc=1), None, "discrete"),
        (stats.gamma, None, "call it with its parameters"),
        (stats.Normal, None, "call it with its parameters"),
        (stats.bernoulli(0.5), None, "q is a Bernoulli, but p is continuous"),
        (stats.dirichlet([1, 2]), None, "depend on each other"),
        (LOC, None, "must be a distribution"),
    ],
)
def test_a_refusal_leaves_the_encoder_as_it_was(q, error, words):
    encoder, (good, p) = rcc.Encoder(7), (stats.laplace(1), stats.laplace(np.zeros(COUNT)))
    with pytest.raises(error or rcc.ArgumentError, match=words):
        encoder.send(q, p)
    encoder.send(good, p)
    assert encoder.finish() == rcc.encode(good, p, seed=7).data


def test_encode_gaussian_points_here():
    with pytest.raises(rcc.ArgumentError, match="rcc.encode"):
        rcc.encode_gaussian(stats.norm(), stats.norm(), seed=7)


@pytest.mark.parametrize("name", ["bayes-net", "patch-vae"])
def test_the_rate_of_real_posteriors(name):
    arrays = np.load(Path(__file__).parents[3] / f"examples/data/{name}.npz")
    for family, unit in (stats.norm, 1), (stats.laplace, 0.5**0.5):
        q, p = (family(arrays[f"{x}_mean"], unit * arrays[f"{x}_std"]) for x in "qp")
        bits = 8 * len(rcc.encode(q, p, seed=7).data)
        assert abs(rcc.rate(q, p) - bits) < 0.05 * bits + 60


def test_neither_library_is_needed():
    program = """if True:
        import sys, types, numpy as np, rcc
        flat = types.SimpleNamespace(cdf=lambda z: z.clip(0, 1) ** 2, ppf=lambda u: u)
        rcc.encode(flat, flat, seed=7)
        assert not {"scipy", "torch"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_normal_prior_reads_a_message_of_version_1():
    data = bytes.fromhex("359cfad395c7921a")
    assert rcc.decode(data, stats.norm(), seed=4) == 0.81139589633871
