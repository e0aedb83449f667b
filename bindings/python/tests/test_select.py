"""Selectors with a Python callback."""

import re

import numpy as np
import pytest

import rcc


def towards_the_left(key):
    """From U(0, 1) to the density 2 (1 - x), whose mean is 1/3."""
    return lambda first, count: np.log(2 * (1 - key.uniforms(first, count)))


@pytest.mark.parametrize("method", ["rs", "mrc", "pfr", "orc"])
def test_the_chosen_candidate_follows_the_target(method):
    keys = [rcc.Key(7, step) for step in range(400)]
    choices = [rcc.select(towards_the_left(k), method, k, 64, -np.log(2)) for k in keys]
    samples = [key.uniforms(choice.index, 1) for key, choice in zip(keys, choices, strict=True)]
    assert np.mean(samples) == pytest.approx(1 / 3, abs=0.05)
    assert {choice.exact for choice in choices} == {method in ("rs", "pfr")}
    assert (np.mean([choice.index for choice in choices]) > 20) == (method == "mrc")


@pytest.mark.parametrize("method", ["rs", "pfr"])
def test_without_candidates_an_exact_method_runs_until_it_may_stop(method):
    """From N(0, 1) to N(3.5, 0.5²), which 1,024 candidates leave at about 3.1."""
    samples = []
    for key in (rcc.Key(7, step) for step in range(60)):

        def log_ratios(first, count, key=key):
            z = key.normals(first, count)
            return np.log(2) + z**2 / 2 - 2 * (z - 3.5) ** 2

        choice = rcc.select(log_ratios, method, key, log_w_min=-np.log(2) - 3.5**2 / 1.5)
        assert choice.exact
        samples.append(key.normals(choice.index, 1))
    assert np.mean(samples) == pytest.approx(3.5, abs=0.2)


def test_ppr_refuses_a_search_that_cannot_end_at_once():
    def log_ratios(first, count):
        assert first == 1
        return np.zeros(count)

    with pytest.raises(rcc.LimitError, match="raise alpha or log_w_min"):
        rcc.select(log_ratios, "ppr", 0, log_w_min=-40)


def test_ppr_follows_the_target_and_no_seed_repeats_it():
    keys = [rcc.Key(7, step) for step in range(1000)]
    first, second = (
        [rcc.select(towards_the_left(k), "ppr", k, log_w_min=-np.log(2)).index for k in keys]
        for _ in range(2)
    )
    assert first != second
    # The search cannot be seeded, so this allows 8 standard errors.
    samples = [key.uniforms(index, 1) for key, index in zip(keys, first, strict=True)]
    assert np.mean(samples) == pytest.approx(1 / 3, abs=0.06)


def test_ppr_gives_no_answer_at_its_limit():
    with pytest.raises(rcc.LimitError, match="more than 5000 candidates"):
        rcc.select(lambda _, count: np.zeros(count), "ppr", 0, 5000, log_w_min=-100, alpha=3)


def test_batches_cover_the_candidates_in_order():
    seen = []

    def log_ratios(first, count):
        seen.extend(range(first, first + count))
        return [0.0 if index == 4500 else -np.inf for index in seen[-count:]]

    assert rcc.select(log_ratios, seed=0, candidates=5000) == rcc.Choice(4500, 5000, False, True)
    assert seen == list(range(1, 5001))


@pytest.mark.parametrize("method", ["rs", "mrc", "pfr", "orc", "ppr"])
@pytest.mark.parametrize("kind", [ValueError, StopIteration, SystemExit, KeyboardInterrupt])
def test_an_exception_in_the_callback_comes_back_as_itself(method, kind):
    error = kind("mine")

    def log_ratios(first, count):
        if first > 1:
            raise error
        return np.zeros(count)

    with pytest.raises(kind) as raised:
        rcc.select(log_ratios, method, 0, candidates=2**60, log_w_min=-15)
    assert raised.value is error


def test_a_callback_may_use_the_library():
    def log_ratios(first, count):
        inner = rcc.select(lambda _, n: np.where(np.arange(n) == 2, 0, -np.inf), "orc", 0, 5)
        return np.where(np.arange(first, first + count) == 10 * inner.index, 0, -np.inf)

    assert rcc.select(log_ratios, seed=0, candidates=99).index == 30


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ({"log_ratios": None}, "must be a function"),
        ({"log_ratios": lambda first, count: None}, "log_ratios(1, 1024) is None"),
        ({"log_ratios": lambda first, count: np.zeros(count + 1)}, "has shape (1025,)"),
        ({"log_ratios": lambda first, count: 0.0, "candidates": 1}, "has shape ()"),
        ({"log_ratios": lambda first, count: np.full(count, np.nan)}, "candidate 1 is NaN"),
        ({"method": "rs"}, "needs a finite log_w_min"),
        ({"method": "greedy"}, "rs, mrc, pfr, orc, ppr"),
        ({"method": "ppr"}, "needs a finite log_w_min"),
        ({"method": "ppr", "log_w_min": 0, "alpha": 1}, "alpha is 1"),
        ({"method": "pfr", "alpha": 2}, "'pfr' is not private"),
        ({"log_w_min": 1.0}, "disproves"),
        ({"log_w_min": np.nan}, "log_w_min is NaN"),
        ({"candidates": 0}, "candidates is 0"),
        ({"candidates": None}, "needs a number of candidates"),
        ({"candidates": None, "method": "mrc", "log_w_min": 0}, "needs a number of candidates"),
        ({"candidates": None, "method": "pfr"}, "needs a finite log_w_min"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_refusals(arguments, text):
    with pytest.raises(rcc.ArgumentError, match=re.escape(text)):
        usual = {"log_ratios": lambda first, count: np.zeros(count), "seed": 0, "candidates": 1024}
        rcc.select(**{**usual, **arguments})
