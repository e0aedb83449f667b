"""A pair of each family in SciPy's words, and the test of a sample's law and a message's size."""

import numpy as np
from scipy import special, stats

COUNT = 4000
_random = np.random.default_rng(0)
LOC, SCALE = _random.normal(size=COUNT), _random.uniform(0.05, 0.2, COUNT)
SHAPE, UNIT = _random.uniform(50, 200, COUNT), _random.uniform(0.05, 0.95, COUNT)

FAMILIES = {
    "Laplace": (stats.laplace(LOC, SCALE), stats.laplace()),
    "logistic": (stats.logistic(LOC, SCALE), stats.logistic()),
    "Cauchy": (stats.cauchy(LOC, SCALE), stats.cauchy()),
    "Student": (stats.t(5, LOC, SCALE), stats.t(3)),
    "uniform": (stats.uniform(UNIT - 0.05, 0.1), stats.uniform()),
    "exponential": (stats.expon(scale=SCALE / 2), stats.expon()),
    "gamma": (stats.gamma(SHAPE, scale=4 * UNIT / SHAPE), stats.gamma(2)),
    "beta": (stats.beta(SHAPE * UNIT, SHAPE * (1 - UNIT)), stats.beta(2, 2)),
    "log-normal": (stats.lognorm(SCALE, scale=np.exp(LOC)), stats.lognorm(1)),
    "Gumbel": (stats.gumbel_r(LOC, SCALE), stats.gumbel_r()),
    "Laplace under a normal": (stats.laplace(LOC, SCALE), stats.norm()),
    "normal under a Laplace": (stats.norm(LOC, SCALE), stats.laplace()),
}
# The most bits for a bit of KL, where that is not 1.27. A Gumbel's thin tail takes many levels.
RATIOS = {"Gumbel": 1.32, "normal under a Laplace": 1.1}


def departure(z, q, shift):
    """The largest of some statistics that are standard normal if `z` is a draw from `q`."""
    u = q.cdf(z)
    x = special.ndtri(u.clip(1e-12, 1 - 1e-12))
    along = shift * q.pdf(q.median())
    shape = stats.norm.isf(stats.kstest(u, "uniform").pvalue / 2 + 1e-300)
    moments = np.array([x.sum(), (x * x - 1).sum() / 2**0.5]) / x.size**0.5
    return max(abs(x @ along) / np.linalg.norm(along), *abs(moments), shape)


def check(z, bits, q, p, ratio=1.27):
    """`z` is a draw from `q`, which one that lost 3% of its shift is not, and `bits` is near KL."""
    shift = q.median() - p.median()
    assert departure(z, q, shift) < 4 < departure(z - 0.03 * shift, q, shift)
    draws = q.rvs((20, len(z)), random_state=1)
    kl_bits = np.sum(np.log2(q.pdf(draws) / p.pdf(draws))) / len(draws)
    print(f"KL {kl_bits:.0f}, bits {bits}, ratio {bits / kl_bits:.3f}")
    assert bits < ratio * kl_bits + 100
    return kl_bits


class Mixture:
    """Normals, with their parameters along the last axis."""

    def __init__(self, weights, loc, scale):
        self.weights, self.parts = np.array(weights), stats.norm(loc, scale)

    def cdf(self, z):
        return self.parts.cdf(np.asarray(z)[..., None]) @ self.weights

    def pdf(self, z):
        return self.parts.pdf(np.asarray(z)[..., None]) @ self.weights

    def median(self):
        low, high = self.parts.mean().min(-1), self.parts.mean().max(-1)
        for _ in range(30):
            is_low = self.cdf(middle := (low + high) / 2) < 0.5
            low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
        return low

    def rvs(self, size, random_state):
        random = np.random.default_rng(random_state)
        draws = self.parts.rvs((*size, len(self.weights)), random_state=random)
        chosen = random.choice(len(self.weights), (*size, 1), p=self.weights)
        return np.take_along_axis(draws, chosen, -1)[..., 0]
