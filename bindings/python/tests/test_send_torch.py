"""`send`, `receive` and gradients for the distributions of torch."""

import functools
import importlib.util
import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from laws import COUNT, FAMILIES, LOC, RATIOS, SCALE, SHAPE, UNIT, Mixture, check
from scipy import stats

import rcc
from rcc._distributions import read

torch = pytest.importorskip("torch")
D = torch.distributions
EXAMPLES = Path(__file__).parents[3] / "examples"
loc, scale, shape, unit = (torch.tensor(x, dtype=torch.float32) for x in (LOC, SCALE, SHAPE, UNIT))


def logistic(loc, scale):
    steps = [D.SigmoidTransform().inv, D.AffineTransform(loc, scale)]
    return D.TransformedDistribution(D.Uniform(0 * torch.as_tensor(loc), 1.0), steps)


def mixture(weights, loc, scale):
    weights, loc = torch.tensor(weights), torch.as_tensor(loc).float()
    return D.MixtureSameFamily(D.Categorical(weights.expand(loc.shape)), D.Normal(loc, scale))


PAIRS = {
    "Laplace": (D.Independent(D.Laplace(loc, scale), 1), D.Laplace(0.0, 1.0)),
    "logistic": (logistic(loc, scale), logistic(0.0, 1.0)),
    "Cauchy": (D.Cauchy(loc, scale), D.Cauchy(0.0, 1.0)),
    "Student": (D.StudentT(5.0, loc, scale), D.StudentT(3.0)),
    "uniform": (D.Uniform(unit - 0.05, unit + 0.05), D.Uniform(0.0, 1.0)),
    "exponential": (D.Exponential(2 / scale), D.Exponential(1.0)),
    "gamma": (D.Gamma(shape, shape / 4 / unit), D.Gamma(2.0, 1.0)),
    "beta": (D.Beta(shape * unit, shape * (1 - unit)), D.Beta(2.0, 2.0)),
    "log-normal": (D.LogNormal(loc, scale), D.LogNormal(0.0, 1.0)),
    "Gumbel": (D.Gumbel(loc, scale), D.Gumbel(0.0, 1.0)),
    "Laplace under a normal": (D.Laplace(loc, scale), D.Normal(0.0, 1.0)),
    "normal under a Laplace": (D.Normal(loc, scale), D.Laplace(0.0, 1.0)),
}


def round_trip(q, p, dtype=torch.float32):
    sent = rcc.encode(q, p, seed=7)
    assert sent.sample.dtype == dtype
    assert torch.equal(rcc.decode(sent.data, p, seed=7, shape=sent.sample.shape), sent.sample)
    return sent.sample.double().numpy(), 8 * len(sent.data)


@pytest.mark.parametrize("name", PAIRS)
def test_each_family_has_its_law_and_size(name):
    check(*round_trip(*PAIRS[name]), *FAMILIES[name], RATIOS.get(name, 1.27))


@pytest.mark.parametrize("name", PAIRS)
def test_without_scipy(name, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    if name in ("Student", "beta"):
        with pytest.raises(rcc.ArgumentError, match="install SciPy"):
            round_trip(*PAIRS[name])
    else:
        check(*round_trip(*PAIRS[name]), *FAMILIES[name], RATIOS.get(name, 1.27))


@pytest.mark.parametrize(
    "p, twin",
    [
        (D.Cauchy(1.0, 2.0), stats.cauchy(1, 2)),
        (D.Exponential(2.0), stats.expon(0, 0.5)),
        (D.Gamma(3.0, 2.0), stats.gamma(3, 0, 0.5)),
        (D.Gamma(torch.tensor([0.5, 90]), 2.0), stats.gamma([0.5, 90], 0, 0.5)),
        (D.Gumbel(1.0, 2.0), stats.gumbel_r(1, 2)),
        (D.HalfCauchy(2.0), stats.halfcauchy(0, 2)),
        (D.HalfNormal(2.0), stats.halfnorm(0, 2)),
        (D.Laplace(1.0, 2.0), stats.laplace(1, 2)),
        (D.LogNormal(0.0, 2.0), stats.lognorm(2)),
        (D.Uniform(0.0, 2.0), stats.uniform(0, 2)),
        (D.Weibull(2.0, 4.0), stats.weibull_min(4, 0, 2)),
        (logistic(1.0, 2.0), stats.logistic(1, 2)),
    ],
)
def test_a_receiver_without_scipy_has_the_same_far_tails(p, twin, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    form, masses = read(p, "p"), np.array([[1e-100], [1e-20], [1e-5], [0.3], [0.6], [0.99]])
    # SciPy loses the lower tail of a half normal.
    near = functools.partial(pytest.approx, rel=1e-8, abs=1e-15 * isinstance(p, D.HalfNormal))
    for name in "ppf", "isf":
        values = getattr(twin, name)(masses)
        assert getattr(form, name)(masses) == near(values)
        for z in values, -values:
            assert form.cdf(z) == near(twin.cdf(z)) and form.sf(z) == near(twin.sf(z))


def test_a_mixture_gives_the_same_sample_whatever_it_has_cached():
    logits, parts = loc[:400].view(-1, 2).bfloat16(), D.Normal(torch.tensor([-1.0, 1.0]), 0.5)
    used, fresh = (D.MixtureSameFamily(D.Categorical(logits=logits), parts) for _ in "ab")
    used.mixture_distribution.sample()
    sent = rcc.encode(D.Laplace(loc[:200], 0.01), used, seed=7)
    assert torch.equal(rcc.decode(sent.data, fresh, seed=7), sent.sample)


class Clamped(D.Normal):
    def sample(self, sample_shape=()):
        return super().sample(sample_shape).clamp(-1, 1)


class Summed(D.Normal):
    def log_prob(self, value):
        return super().log_prob(value).sum()


def test_a_subclass_with_the_same_draws_is_the_same_prior():
    q = D.Normal(loc, scale)
    assert round_trip(q, Summed(0.0, 1.0))[0].tolist() == round_trip(q, D.Normal(0, 1))[0].tolist()


def test_mixtures():
    bumps = 2 * np.sign(LOC) + 0.45 * LOC[::-1]
    q, p = ([0.7, 0.3], np.stack([bumps, bumps + 0.2], -1), 0.1), ([0.5, 0.5], [-2.0, 2.0], 0.5)
    check(*round_trip(mixture(*q), mixture(*p)), Mixture(*q), Mixture(*p))
    # A prior for each element.
    p = [0.5, 0.5], np.stack([bumps, -bumps], -1)[:1000] + 0.3 * LOC[:1000, None], 0.3
    q = D.Normal(torch.tensor(bumps[:1000]), 0.05)
    check(*round_trip(q, mixture(*p)), stats.norm(bumps[:1000], 0.05), Mixture(*p), 1.32)


def test_transforms_that_fall():
    signs = np.sign(LOC)
    flip = D.AffineTransform(0.0, torch.tensor(signs, dtype=torch.float32))
    q, p = (D.TransformedDistribution(d.expand([COUNT]), [flip]) for d in PAIRS["gamma"])
    sample, bits = round_trip(q, p)
    check(sample * signs, bits, *FAMILIES["gamma"])
    sample, bits = round_trip(D.InverseGamma(shape, shape / 4 / unit), D.InverseGamma(2.0, 1.0))
    check(1 / sample, bits, *FAMILIES["gamma"])


def test_a_squashed_normal_under_a_prior_of_wider_support():
    q = D.TransformedDistribution(D.Normal(loc / 2, scale), [D.TanhTransform()])
    sample, _ = round_trip(q, D.Laplace(0.0, 0.5))
    assert stats.kstest((np.arctanh(sample) - LOC / 2) / SCALE, "norm").pvalue > 1e-3


def test_normals_bits_and_symbols_go_by_their_own_steps():
    moved = D.TransformedDistribution(D.Normal(0 * loc, 1.0), [D.AffineTransform(loc, -scale)])
    for q in D.Independent(D.Normal(loc, scale), 1), moved:
        sent = rcc.encode(q, D.Normal(0.0, 1.0), seed=7)
        assert sent.data == rcc.encode_gaussian(loc, scale, seed=7).data
    mask, _ = round_trip(D.Bernoulli(unit), D.Bernoulli(logits=0.0))
    assert np.array_equal(mask, rcc.Encoder(7).bernoulli(unit, 0.5))
    q, p = D.Categorical(logits=3 * loc.view(-1, 100)), D.Categorical(torch.ones(100))
    symbols, _ = round_trip(q, p, torch.int64)
    assert np.array_equal(symbols, rcc.Encoder(7).categorical(q.probs, p.probs))


def test_rows_near_their_prior_are_steered_unless_the_method_is_exact():
    q, p = D.Categorical(logits=0.1 * loc.repeat(9).view(-1, 3)), D.Categorical(torch.ones(3))
    exact = rcc.encode(q, p, seed=7, method="dither")
    assert round_trip(q, p, torch.int64)[1] < 8 * len(exact.data) / 4


def test_the_prior_sets_the_dtype():
    q, p = D.Laplace(loc[:9].double(), 1.0), D.Laplace(0.0, 1.0)
    round_trip(q, p)
    round_trip(D.Laplace(loc[:9], 1.0), D.Laplace(torch.zeros(9).double(), 1.0), torch.float64)
    round_trip(D.Laplace(loc[:9], 1.0), D.Laplace(torch.zeros(9).bfloat16(), 1.0), torch.bfloat16)
    assert rcc.encode(q, p, seed=7, like=q.loc).sample.dtype == torch.float64
    sent = rcc.encode(q, stats.laplace(), seed=7)
    assert np.array_equal(rcc.decode(sent.data, stats.laplace(), 7, 9), sent.sample.numpy())


@pytest.mark.parametrize(
    "q, words",
    [
        (D.Poisson(3.0), "discrete"),
        (D.Dirichlet(torch.ones(3)), "depend on each other"),
        (Clamped(0.0, 1.0), "no `cdf` for its own draws"),
        (D.TransformedDistribution(D.Uniform(-1.0, 2.0), [D.PowerTransform(2.0)]), "its domain"),
        (D.VonMises(0.0, 1.0), "no `cdf`"),
        (D.TransformedDistribution(D.Normal(0.0, 1.0), [D.AbsTransform()]), "not monotone"),
    ],
)
def test_refusals(q, words):
    with pytest.raises(rcc.ArgumentError, match=words):
        rcc.encode(q, D.Laplace(0.0, 1.0), seed=7)


def test_kl_bits_keeps_the_gradient():
    std = torch.tensor([0.5, 2.0, 0.0], requires_grad=True)
    bits = rcc.kl_bits(np.array([1.0, 0.0, 0.0]), std, 0.0, [1.0, 1.0, 0.0])
    assert np.allclose(
        bits.detach(), rcc.kl_bits([1.0, 0.0, 0.0], std.detach(), 0.0, [1.0, 1.0, 0.0])
    )
    bits.sum().backward()
    assert np.allclose(std.grad * math.log(2), [-1.5, 1.5, 0.0])


class Logistic(D.TransformedDistribution):
    """Torch cannot `expand` it."""

    def __init__(self):
        super().__init__(D.Uniform(0.0, 1.0), [D.SigmoidTransform().inv])


@pytest.mark.parametrize(
    "make",
    [
        lambda x: (D.Normal(loc, scale * x), D.Normal(0.0, 1.0)),
        lambda x: (D.Laplace(loc, scale * x), D.Laplace(0.0, 1.0)),
        lambda x: (D.Normal(loc, scale * x), D.StudentT(3.0)),
        lambda x: (mixture([0.5, 0.5], torch.stack([loc, -loc], -1), 0.1 * x), D.Normal(0.0, 1.0)),
        lambda x: (D.Normal(loc, scale * x), Logistic()),
        lambda x: (D.Normal(loc, scale * x), D.Uniform(-9.0, 9.0)),
        lambda x: (D.Bernoulli(logits=loc * x), D.Bernoulli(0.5)),
    ],
)
def test_the_rate_and_its_gradient_follow_the_message(make):
    torch.manual_seed(0)
    x = torch.tensor(1.0, requires_grad=True)
    (rate := rcc.rate(*make(x))).backward()
    less, bits, more = (8 * len(rcc.encode(*make(x), seed=7).data) for x in (0.7, 1.0, 1.3))
    assert abs(rate.item() - bits) < 0.05 * bits + 60
    assert x.grad.item() == pytest.approx((more - less) / 0.6, rel=0.25)


def test_a_rate_is_never_nan():
    q = D.Normal(loc.repeat(6).half(), 0.01)
    assert rcc.rate(q, D.Normal(torch.tensor(0.0).half(), 1.0)) > 70_000
    for validates in True, False:
        with pytest.raises(rcc.ArgumentError, match="outside p's support"):
            rcc.rate(D.Normal(loc, scale), D.Uniform(0.0, 1.0, validates))


@pytest.mark.parametrize("name", ["bayes-net", "patch-vae"])
def test_the_rate_of_real_posteriors(name):
    arrays = {key: torch.tensor(it) for key, it in np.load(EXAMPLES / f"data/{name}.npz").items()}
    for q_family, p_family in (D.Normal, D.Normal), (D.Normal, logistic), (D.Laplace, D.Laplace):
        q = q_family(arrays["q_mean"].float(), arrays["q_std"].float())
        p = p_family(arrays["p_mean"].float(), arrays["p_std"].float())
        bits = 8 * len(rcc.encode(q, p, seed=7).data)
        assert rcc.rate(q, p).item() == pytest.approx(bits, rel=0.05)


def test_the_example_of_weights_compares_only_where_rounding_reached():
    comparison = runpy.run_path(str(EXAMPLES / "weights/__main__.py"))["comparison"]
    rounded = [(32, 300), (30, 100)]
    assert comparison(31, 250, rounded).endswith("250 bits by rcc, and 200 by rounding")
    assert comparison(33, 250, rounded).endswith("Rounding gave only 30.00 to 32.00 dB")
