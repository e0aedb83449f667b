"""The comparison is of like with like."""

import functools

import baselines
import numpy as np
import pytest
import race

import rcc

X0 = np.random.default_rng(0).integers(64, 192, 768) / 127.5 - 1


def denoise(x, sigma):
    return x / (1 + 12 * sigma**2)


@pytest.mark.parametrize(
    "coder, cost",
    [
        (baselines.diffc, 1.33),
        (functools.partial(baselines.turbo_ddcm, atoms=1), 1.23),
        (functools.partial(baselines.turbo_ddcm, atoms=100), 1.46),
    ],
)
def test_the_baselines_have_their_known_costs(coder, cost):
    rng, direction = np.random.default_rng(0), np.full(1024, 1 / 32)
    noises, bits = zip(*(coder(9 * direction, rng) for _ in range(60)), strict=True)
    along = np.array(noises) @ direction
    assert np.mean(bits) / (along.mean() ** 2 / 2 / np.log(2)) == pytest.approx(cost, rel=0.05)


def test_the_peers_run_in_the_packages_loop():
    sigmas = np.geomspace(0.7, 0.1, 8)
    steps = list(rcc.diffusion.encode_steps(X0, denoise, sigmas, 7, method="auto"))
    noises, sample, sigma = [], 0, np.inf
    for step in steps:
        kept = (step.sigma / sigma) ** 2
        noises.append((step.sample - kept * sample - (1 - kept) * X0) / (1 - kept) ** 0.5)
        sample, sigma = step.sample, step.sigma
    noises = iter(noises / sigmas[:, None])
    run = race.simulate(X0, denoise, sigmas, lambda shift: (shift + next(noises), 0))
    for step, (_, estimate) in zip(steps, run, strict=True):
        assert estimate == pytest.approx(step.estimate)


def test_a_curve_is_read_between_its_points():
    curve = np.array([[10, 20], [30, 24], [50, 23], [70, 27]])
    assert [race.reach(curve, goal) for goal in (19, 23, 26)] == [(10, 1), (25, 1.75), (65, 3.75)]
    assert race.reach(curve, 28) == (np.inf, np.inf)


def test_the_search_leaves_a_bad_pace(tmp_path):
    picture = race.Race(X0, denoise, tmp_path)
    start = picture.first_pace(21) + 8
    best = picture.best_pace(2, start, 21)
    assert picture.turbo_ddcm(2, best, 21)[0] < 0.9 * picture.turbo_ddcm(2, start, 21)[0]
