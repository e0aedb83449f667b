"""Seeds are required, and tuples name independent ones."""

import hashlib
import struct

import numpy as np
import pytest

import rcc


@pytest.mark.parametrize(
    "call",
    [
        rcc.Encoder,
        rcc.Key,
        lambda: rcc.Decoder(rcc.Encoder(0).finish()),
        lambda: rcc.encode_gaussian(0, 1),
        lambda: rcc.decode_gaussian(rcc.encode_gaussian(0, 1, seed=0).data),
        lambda: rcc.select(lambda first, count: np.zeros(count)),
    ],
)
def test_a_missing_seed_is_refused_with_the_reason(call):
    with pytest.raises(rcc.ArgumentError, match="seed is required.*correlated"):
        call()


def derived(seed, part):
    return int.from_bytes(hashlib.sha256(struct.pack("<QQ", seed, part)).digest()[:8], "little")


def test_a_tuple_is_the_seed_of_the_specification_everywhere():
    parts, number = (7, np.int64(3), 2**64 - 1), derived(derived(7, 3), 2**64 - 1)
    assert rcc.Key(parts) == rcc.Encoder(parts).key() == rcc.Key(number) == rcc.Key((number,))
    sent = rcc.encode_gaussian(1.0, 0.5, seed=parts)
    assert sent.data == rcc.encode_gaussian(1.0, 0.5, seed=number).data
    assert rcc.decode_gaussian(sent.data, seed=parts) == sent.sample
    choices = {rcc.select(lambda _, n: np.zeros(n), "mrc", seed, 1024) for seed in (parts, number)}
    assert len(choices) == 1


def test_the_noise_of_many_clients_averages_out():
    means = np.random.default_rng(0).normal(0, 0.01, (200, 4096))
    samples = [
        rcc.encode_gaussian(m, 1.0, seed=(5, client)).sample for client, m in enumerate(means)
    ]
    assert np.mean(samples - means, axis=0).std() == pytest.approx(200**-0.5, rel=0.05)
