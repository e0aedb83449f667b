"""The examples in the manual run."""

import re
from pathlib import Path


def test_the_examples_run_in_order():
    page = (Path(__file__).parents[3] / "docs" / "python.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
