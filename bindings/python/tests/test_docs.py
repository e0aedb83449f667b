"""The examples in the manual run."""

import re
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "bindings/python/README.md",
        "docs/python.md",
        "docs/correlated.md",
        "docs/diffusion.md",
        "docs/distributions.md",
        "docs/dysc.md",
        "docs/methods/exact.md",
        "docs/privacy.md",
        "docs/streams.md",
        "docs/tokens.md",
        "docs/tutorial.md",
    ],
)
def test_the_examples_run_in_order(name):
    page = (Path(__file__).parents[3] / name).read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
