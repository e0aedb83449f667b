"""Multivariate normals of SciPy and of torch."""

import numpy as np
import pytest

import rcc

stats = pytest.importorskip("scipy.stats")

SIZE = 60
LAGS = np.abs(np.subtract.outer(*[np.arange(SIZE)] * 2))
RNG = np.random.default_rng(0)
MEAN, STD = RNG.normal(size=SIZE), RNG.uniform(0.1, 0.5, SIZE)
FACTOR = RNG.normal(size=(SIZE, 5)) / 2
NARROW, BROAD = 0.1 * (-0.6) ** LAGS, 0.8**LAGS + 0.3 * np.eye(SIZE)


def check(sent, mean, q_cov, p_cov):
    """Holds samples to N(mean, q_cov), and the message to its KL from N(0, p_cov)."""
    z = np.asarray(sent.sample, float).reshape(-1, SIZE)
    white = np.linalg.solve(np.linalg.cholesky(q_cov), (z - mean).T).T
    assert stats.kstest(white.ravel(), "norm").pvalue > 1e-3
    # Both are about standard normal: a sum of squared means, and of squared errors of covariances.
    terms, errors = SIZE * (SIZE + 1) / 2, white.T @ white / len(z) - np.eye(SIZE)
    assert abs(len(z) * (white.mean(0) ** 2).sum() - SIZE) < 4 * np.sqrt(2 * SIZE)
    assert abs(len(z) * (errors**2).sum() / 2 - terms) < 4.5 * np.sqrt(2 * terms)
    ratio = np.linalg.solve(p_cov, q_cov)
    nats = (
        np.trace(ratio) - SIZE - np.linalg.slogdet(ratio)[1] + mean @ np.linalg.solve(p_cov, mean)
    )
    assert sent.kl_bits == pytest.approx(len(z) * nats / 2 / np.log(2), rel=1e-4)
    assert 8 * len(sent.data) < 1.25 * sent.kl_bits


@pytest.mark.parametrize(("q_full", "p_full"), [(True, True), (True, False), (False, True)])
def test_scipy_with_a_full_covariance_on_either_side(q_full, p_full):
    q = stats.multivariate_normal(MEAN, NARROW) if q_full else stats.norm(MEAN, STD)
    p = stats.multivariate_normal(cov=BROAD) if p_full else stats.norm(0, 1.5)
    sent = rcc.encode(q, p, seed=7, shape=(500, SIZE))
    assert np.array_equal(rcc.decode(sent.data, p, seed=7, shape=(500, SIZE)), sent.sample)
    check(
        sent, MEAN, NARROW if q_full else np.diag(STD**2), BROAD if p_full else 2.25 * np.eye(SIZE)
    )


def test_diagonal_covariances_go_as_an_ordinary_step():
    q, p = stats.multivariate_normal(MEAN, STD**2), stats.multivariate_normal(cov=np.eye(SIZE))
    assert rcc.encode(q, p, seed=7).data == rcc.encode_gaussian(MEAN, STD, seed=7).data


def test_a_diagonal_prior_reads_whatever_an_ordinary_one_does():
    sent = rcc.encode(stats.laplace(MEAN, 0.1), stats.norm(0, 2), seed=7)
    p = stats.multivariate_normal(cov=4 * np.eye(SIZE))
    assert np.array_equal(rcc.decode(sent.data, p, seed=7), sent.sample)


def test_like_gives_the_decoder_its_shape():
    p = stats.multivariate_normal(cov=BROAD)
    sent = rcc.encode(stats.norm(MEAN, STD), p, seed=7, shape=(3, SIZE))
    assert np.array_equal(rcc.decode(sent.data, p, seed=7, like=sent.sample), sent.sample)


def test_torch_with_low_rank_and_a_batch_of_vectors():
    torch = pytest.importorskip("torch")
    kinds, single = torch.distributions, lambda array: torch.tensor(array, dtype=torch.float32)
    q = kinds.MultivariateNormal(single(MEAN), single(NARROW)).expand((2, 250))
    p = kinds.LowRankMultivariateNormal(torch.zeros(SIZE), single(FACTOR), torch.ones(SIZE))
    sent = rcc.encode(kinds.Independent(q, 1), p, seed=7)
    assert sent.sample.dtype == torch.float32 and sent.sample.shape == (2, 250, SIZE)
    assert torch.equal(rcc.decode(sent.data, p, seed=7, shape=(2, 250, SIZE)), sent.sample)
    check(sent, MEAN, NARROW, FACTOR @ FACTOR.T + np.eye(SIZE))


def test_each_vector_may_have_its_own_covariances_however_sharp():
    torch = pytest.importorskip("torch")
    angles = torch.linspace(0, 3, 400, dtype=torch.float64)
    ways = torch.stack([angles.cos(), angles.sin()], -1)
    q = torch.distributions.LowRankMultivariateNormal(ways, ways[..., None], 1e-10 + 0 * ways)
    p = torch.distributions.LowRankMultivariateNormal(
        0 * ways, ways.flip(0)[..., None], 1 + 0 * ways
    )
    sent = rcc.encode(q, p, seed=7)
    assert torch.equal(rcc.decode(sent.data, p, seed=7), sent.sample)
    noise = sent.sample - ways
    across = 1e5 * (noise[:, 0] * ways[:, 1] - noise[:, 1] * ways[:, 0])
    assert all(stats.kstest(x, "norm").pvalue > 1e-3 for x in ((noise * ways).sum(-1), across))


@pytest.mark.parametrize(
    ("q", "text"),
    [
        (stats.laplace(MEAN), "q must be normal"),
        (stats.norm(MEAN, -STD), "variances of q must be positive"),
        (stats.norm(np.where(np.arange(SIZE) == 9, np.nan, 0)), r"q_mean\[9\] is NaN"),
        (stats.multivariate_normal(cov=NARROW[1:, 1:]), "do not broadcast"),
        (stats.multivariate_normal(cov=np.ones((SIZE, SIZE)), allow_singular=True), "definite"),
    ],
)
def test_a_refusal_leaves_the_encoder_as_it_was(q, text):
    encoder = rcc.Encoder(7)
    with pytest.raises(rcc.ArgumentError, match=text):
        encoder.send(q, stats.multivariate_normal(cov=BROAD))
    assert encoder.finish() == rcc.Encoder(7).finish()


def test_the_rate_is_about_the_size_and_has_the_gradient_of_the_kl():
    torch = pytest.importorskip("torch")
    mean = torch.tensor(np.tile(MEAN, (20, 1)), requires_grad=True)
    q = torch.distributions.MultivariateNormal(mean, torch.tensor(NARROW))
    p = torch.distributions.MultivariateNormal(torch.zeros(SIZE).double(), torch.tensor(BROAD))
    (rate := rcc.rate(q, p)).backward()
    assert rate.item() == pytest.approx(8 * len(rcc.encode(q, p, seed=7).data), rel=0.05)
    slopes = mean.grad[0].numpy() / (np.linalg.solve(BROAD, MEAN) / np.log(2))
    assert 1 <= slopes.min() and slopes.max() < 1.25


def test_another_covariance_is_caught():
    sent = rcc.encode(stats.norm(MEAN, STD), stats.multivariate_normal(cov=BROAD), seed=7)
    with pytest.raises(rcc.StepsError):
        rcc.decode(sent.data, stats.multivariate_normal(cov=NARROW), seed=7)
