"""Quantiles of a distribution that has no formula for them."""

import numpy as np

from .forms import Doubles, Function

_EPSILON, _LARGEST = np.finfo(float).eps, np.finfo(float).max
_MAGNITUDE = np.int64(2**63 - 1)


def solve(rising: Function, goal: Doubles, low: Doubles, high: Doubles, shared: bool) -> Doubles:
    """Where `rising` reaches `goal`, between `low` and `high`, as finely as doubles tell.

    This is false position with Illinois' rule. Every fourth step halves the count of doubles
    between the ends, so it ends whatever the function. One that is `shared` by all elements is
    asked only for those that are left.
    """
    goal, low, high = np.broadcast_arrays(goal, low, high)
    shape, goal = goal.shape, goal.ravel()
    low, high = (end.ravel().clip(-_LARGEST, _LARGEST) for end in (low, high))
    roots, left = low.copy(), np.arange(goal.size)

    def excess(z: Doubles) -> Doubles:
        roots[left] = z
        values = np.ravel(rising(z)) if shared else np.ravel(rising(roots.reshape(shape)))[left]
        return np.asarray(values - goal[left])

    # The newer end is b.
    a, at_a, b, at_b = low, np.minimum(excess(low), 0), high, np.maximum(excess(high), 0)
    for step in range(1, 4 * 64 + 4):
        middle = _middle(a, b)
        z = b + (a - b) * (at_b / (at_b - at_a))
        z = np.where(((z < a) != (z < b)) & (z != a) & (z != b) & bool(step % 4), z, middle)
        at_z = excess(z)
        crossed = (at_z < 0) != (at_b < 0)
        go_on = (np.abs(at_z) > _EPSILON * np.abs(goal[left])) & (middle != a) & (middle != b)
        roots[left[np.isnan(at_z)]] = np.nan
        a, at_a = np.where(crossed, b, a), np.where(crossed, at_b, at_a / 2)
        a, at_a, b, at_b, left = (array[go_on] for array in (a, at_a, z, at_z, left))
        if not left.size:
            break
    return roots.reshape(shape)


def _middle(a: Doubles, b: Doubles) -> Doubles:
    """The double that has as many others on either side, up to `a` and `b`."""
    i, j = (bits ^ (bits >> 63 & _MAGNITUDE) for bits in (a.view(np.int64), b.view(np.int64)))
    middle = (i >> 1) + (j >> 1) + (i & j & 1)
    return np.asarray(middle ^ (middle >> 63 & _MAGNITUDE)).view(np.float64)
