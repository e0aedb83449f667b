"""Stand-ins that behave as Paddle 3.3, MLX 0.32, JAX 0.10 and CuPy do."""

import io
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from test_inputs import VALUES, message

import rcc

BITS = (VALUES.astype("f4").view("u4") >> 16).astype("u2")


class Narrow:
    """Of a dtype that NumPy does not take from DLPack."""

    def __dlpack__(self, **_):
        raise RuntimeError("Unsupported dtype in DLTensor.")

    def __dlpack_device__(self):
        return 1, 0


class Paddle(Narrow):
    def __init__(self, dtype, exported):
        self.dtype, self.exported = dtype, exported

    def detach(self):
        return self

    cpu = detach

    def numpy(self):
        return self.exported

    def float(self):
        return Paddle("paddle.float32", VALUES.astype("f4"))


class Mlx(Narrow):
    def __init__(self, values, dtype):
        self.values, self.dtype, self.shape = values, dtype, values.shape

    def __array_namespace__(self):
        return SimpleNamespace(float32="mlx.core.float32", asarray=Mlx)

    def astype(self, dtype):
        assert dtype == "mlx.core.float32"
        return Mlx(self.values, dtype)

    def __array__(self, *_, **__):
        if self.dtype == "mlx.core.bfloat16":
            raise ValueError("'bfloat16' is not a valid PEP 3118 buffer format string")
        return self.values


class Tracer:
    dtype = np.dtype("f4")

    def __array__(self, *_, **__):
        raise TypeError("__array__() was called on traced array")

    __dlpack__ = __array__


class Device:
    current = None

    def use(self):
        Device.current = self

    __enter__ = use

    def __exit__(self, *_):
        Device.current = None


class Cupy:
    __module__ = "cupy"

    def __init__(self, values, dtype):
        self.values, self.dtype, self.device = values.astype(dtype), dtype, Device.current


def loaded_bfloat16():
    file = io.BytesIO()
    np.save(file, BITS.view("V2"))
    return np.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize(
    "array",
    [
        Paddle("paddle.bfloat16", BITS),
        Paddle("paddle.float8_e4m3fn", BITS.astype("i1")),
        Paddle("paddle.int32", VALUES.astype("i4")),
        Mlx(VALUES, "mlx.core.bfloat16"),
        loaded_bfloat16(),
    ],
)
def test_the_values_are_coded_and_not_their_bits(array):
    assert message(array) == message(VALUES)


@pytest.mark.parametrize(
    ("array", "cause"), [(Paddle("new type", BITS), "Unsupported dtype"), (Tracer(), "traced")]
)
def test_an_array_without_readable_values_is_refused(array, cause):
    with pytest.raises(rcc.ArgumentError, match=f"q_mean cannot be read.*{cause}"):
        message(array)


def test_like_serves_arrays_without_a_device():
    like = Mlx(VALUES, "mlx.core.bfloat16")
    sample = rcc.encode_gaussian(like, 1e-9, seed=7, like=like).sample
    assert sample.dtype == like.dtype and np.allclose(sample.values, VALUES, rtol=0, atol=1e-8)


def test_like_puts_a_cupy_array_on_its_device(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(asarray=Cupy))
    with Device():
        like = Cupy(VALUES, np.dtype("f4"))
    sample = rcc.encode_gaussian(VALUES, 0.5, seed=7, like=like).sample
    assert sample.device is like.device and Device.current is None
    assert np.array_equal(
        sample.values, rcc.encode_gaussian(VALUES, 0.5, seed=7).sample.astype("f4")
    )
