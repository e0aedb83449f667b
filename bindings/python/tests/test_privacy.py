"""What docs/privacy.md claims of its own example."""

import collections
import math
import re
from pathlib import Path

import rcc

PAGE = (Path(__file__).parents[3] / "docs/privacy.md").read_text(encoding="utf-8")


def example():
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    return names


def test_the_example_draws_secret_seeds():
    assert set(example()["seeds"]).isdisjoint(example()["seeds"])


def test_a_known_seed_leaks_more_than_epsilon_and_less_than_the_bound():
    page = example()

    def samples(x, seed):
        data = collections.Counter(page["send"](x, seed) for _ in range(2000))
        return {page["receive"](message, seed)[0]: count for message, count in data.items()}

    # The first candidate favours 1, and the next three favour -1.
    def is_telling(seed):
        first, *rest = page["candidates"](rcc.Encoder(seed).key(), 1, 4)
        return first > 1 and max(rest) < -1

    seed = next(filter(is_telling, range(10_000)))
    high, low = samples(1, seed), samples(-1, seed)
    ratios = [abs(math.log(high[z] / low[z])) for z in high if min(high[z], low.get(z, 0)) >= 40]
    assert 1.4 * page["epsilon"] < max(ratios) < 2 * page["alpha"] * page["epsilon"]
