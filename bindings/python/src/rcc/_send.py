"""Chooses the step for a target and a prior, whatever library they come from."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _distributions
from ._convert import FLOAT64, Index, reals
from ._correlated import correlated
from ._distributions.forms import Bits, Continuous, Correlated, Form, Function, Normal, Symbols
from ._like import converter
from ._steps import BOOL, Step, by_element, by_row
from .errors import ArgumentError, LimitError

_NOUNS = {Bits: "a Bernoulli", Symbols: "a categorical"}
# Longer rows are seldom near their prior, and steering them is slow.
_MOST_STEERED = 256


def exchange(
    coder: Any, shape: Any, like: Any, method: str | None = None, bits: Any = None, **given: Any
) -> Any:
    """Runs a decoder's step for the prior `p`, or an encoder's for that and the target `q`."""
    step = step_of(shape, None if "q" in given else like, method, **given)
    convert = _converter(step, like, given)
    if bits is not None:
        if step.arguments.keys() != {"q_mean", "q_std", "p_mean", "p_std"}:
            raise ArgumentError("bits is only for two normals whose elements are independent")
        step.kind = "gaussian"
        sample = coder._gaussian(step, bits)
    elif step.kind == "categorical":
        sample = coder._symbols(step, _MOST_STEERED)
    else:
        sample = coder._step(step, any(map(callable, step.arguments.values())) or None)
    return coder._deliver(convert, sample)


def step_of(shape: Any, like: Any, method: str | None, **given: Any) -> Step:
    """The shortest step of the prior `p`, and of the target `q` if that is given with the encoder's
    `method`."""
    try:
        return _choose(shape, like, method, given)
    except MemoryError as error:
        raise LimitError("there is no memory to read the distributions") from error


def _choose(shape: Any, like: Any, method: str | None, given: dict[str, Any]) -> Step:
    forms = {name: _distributions.read(value, name) for name, value in given.items()}
    q_noun, p_noun = (_NOUNS.get(type(forms.get(name, forms["p"])), "continuous") for name in "qp")
    if q_noun != p_noun:
        raise ArgumentError(f"q is {q_noun}, but p is {p_noun}")
    if any(isinstance(form, Correlated) for form in forms.values()):
        return correlated(forms, shape, like)
    tables = {name: form.p for name, form in forms.items() if isinstance(form, (Bits, Symbols))}
    if isinstance(forms["p"], Bits):
        return by_element("bernoulli", BOOL, shape, None, **tables)
    if isinstance(forms["p"], Symbols):
        step = by_row("categorical", shape, **tables)
        if method in ("auto", "trellis") and _steering_pays(
            tables["q"], tables["p"], step.sample.size
        ):
            step.arguments["method"] = "steered"
        return step
    return _continuous(forms, shape, like)


def _continuous(forms: dict[str, Form], shape: Any, like: Any) -> Step:
    arrays: dict[str, Any] = {}
    for name, form in forms.items():
        if isinstance(form, Normal):
            arrays |= {f"{name}_mean": form.mean, f"{name}_std": form.std}
        elif isinstance(form, Continuous):
            # It stands in for the form's shape.
            arrays[name] = np.broadcast_to(0.0, form.shape)
    step = by_element("continuous", FLOAT64, shape, like, **arrays)
    for name, form in forms.items():
        if isinstance(form, Continuous):
            del step.arguments[name]
            functions = (
                {"cdf": form.cdf}
                if name == "q"
                else {"quantile": form.ppf, "upper_quantile": form.isf}
            )
            for key, function in functions.items():
                flat = functools.partial(_flat, function, f"{name}'s {key}", step.sample.shape)
                step.arguments[f"{name}_{key}"] = flat
    return step


def _flat(function: Function, name: str, shape: Index, first: int, x: Any) -> Any:
    """`function`, for the flattened step."""
    with np.errstate(all="ignore"):
        values = reals(function(x.reshape(shape)), name)
    if values.shape != shape:
        raise ArgumentError(f"{name} gives the shape {values.shape} for an array of shape {shape}")
    if values.dtype != FLOAT64:
        raise ArgumentError(f"{name} must compute in double precision")
    return values.ravel()


def _steering_pays(q: NDArray[Any], p: NDArray[Any], rows: int) -> bool:
    """Whether steering takes under half the bits that it takes to name the rows where a draw from
    the target is not a shared draw from the prior."""
    if not rows or not 1 < p.shape[-1] <= _MOST_STEERED:
        return False
    with np.errstate(all="ignore"):
        kl_bits = rows * np.where(q > 0, q * np.log2(q / p), 0).sum(-1).mean()
        changed = np.abs(q - p).sum(-1).mean() / 2
        naming = -rows * (changed * np.log2(changed) + (1 - changed) * np.log2(1 - changed))
    return bool(1.4 * kl_bits + 100 * math.log2(p.shape[-1]) < naming / 2)


def _converter(step: Step, like: Any, given: dict[str, Any]) -> Callable[[Any], Any]:
    """What gives the sample its type. Both sides must round alike, so the prior sets the dtype."""
    if like is not None and step.sample.dtype != FLOAT64:
        raise ArgumentError("like is only for continuous distributions")
    tensors = [value for value in given.values() if _distributions.is_torch(value)]
    if like is not None or not tensors:
        return converter(like)
    import torch

    from ._distributions.of_torch import dtype_and_device

    dtype = (
        dtype_and_device(given["p"])[0] if _distributions.is_torch(given["p"]) else torch.float64
    )
    device = dtype_and_device(tensors[0])[1]
    if step.sample.dtype == FLOAT64:
        return converter(torch.empty(0, dtype=dtype, device=device))
    dtype = torch.int64 if step.kind == "categorical" else dtype
    return lambda sample: torch.as_tensor(sample).to(device, dtype)
