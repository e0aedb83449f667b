"""Bernoulli steps."""

import numpy as np
import pytest

import rcc


def test_a_mask_arrives_near_its_kl_with_the_whole_shift():
    rng = np.random.default_rng(0)
    p = rng.uniform(0.2, 0.8, 300).astype(np.float32)
    q = p + rng.uniform(-0.1, 0.1, (200, 300))
    encoder = rcc.Encoder(seed=(3, 1))
    mask = encoder.bernoulli(q, p)
    assert (mask.dtype, mask.shape) == (np.bool_, q.shape)
    assert encoder.bits < 1.18 * encoder.kl_bits + 250
    assert np.sum((mask - p) * (q - p)) / np.sum((q - p) ** 2) == pytest.approx(1, abs=0.12)

    decoder = rcc.Decoder(encoder.finish(), seed=(3, 1))
    assert np.array_equal(decoder.bernoulli(p, shape=q.shape), mask)
    decoder.finish()


def test_numbers_bools_and_empty_arrays_serve():
    encoder = rcc.Encoder(seed=1)
    assert encoder.bernoulli(1, 0).item() is True
    assert encoder.bernoulli(np.array([True, False]), 0.5).tolist() == [True, False]
    assert encoder.bernoulli(np.empty((0, 3)), 0.5).shape == (0, 3)
    decoder = rcc.Decoder(encoder.finish(), seed=1)
    assert decoder.bernoulli(0).item() is True
    assert decoder.bernoulli([0.5, 0.5]).tolist() == [True, False]
    assert decoder.bernoulli(0.5, (0, 3)).size == 0
    decoder.finish()


def test_a_refusal_names_the_element_in_the_callers_array():
    with pytest.raises(rcc.ArgumentError, match=r"p\[1, 0\] is 1.5, but must be from 0 to 1"):
        rcc.Encoder(seed=1).bernoulli(np.zeros((2, 3)), [[0.5], [1.5]])


@pytest.mark.parametrize("steered", [False, True])
def test_a_tolerance_covers_a_prior_in_half_precision(steered):
    p = np.random.default_rng(0).uniform(0.1, 0.9, 400_000)

    def arrives(tolerance):
        encoder = rcc.Encoder(seed=7)
        if steered:
            rows = np.stack([1 - p, p], -1)
            sent = encoder.categorical(rows, rows, "steered", tolerance=tolerance)
            got = rcc.Decoder(encoder.finish(), seed=7).categorical(rows.astype(np.float16))
        else:
            sent = encoder.bernoulli(p, p, tolerance=tolerance)
            got = rcc.Decoder(encoder.finish(), seed=7).bernoulli(p.astype(np.float16))
        return np.array_equal(got, sent)

    assert arrives(1e-3 if steered else 2.5e-4) and not arrives(None)
