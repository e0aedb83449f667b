"""Messages that are flushed and fed."""

import copy

import numpy as np
import pytest

import rcc

RNG = np.random.default_rng(0)
P = RNG.normal(0, 3, (200, 500))
Q = P + RNG.normal(0, 1, P.shape)


def test_each_token_arrives_with_its_packet():
    encoder, decoder = rcc.Encoder(seed=7), rcc.Decoder(b"", seed=7, partial=True)
    stream = b""
    for q, p in zip(Q, P, strict=True):
        sent = encoder.categorical(q, p, logits=True)
        with pytest.raises(rcc.EndedError):
            decoder.categorical(p, logits=True)
        stream += (packet := encoder.flush())
        decoder.feed(packet)
        assert decoder.categorical(p, logits=True) == sent
        decoder.flush()
    assert encoder.flush() == b""
    data = encoder.finish()
    assert data.startswith(stream) and 8 * len(data) <= 10 * len(P)
    with pytest.raises(rcc.EndedError):
        decoder.finish()
    decoder.feed(np.frombuffer(data, np.uint8)[len(stream) :])
    assert decoder.finish() == len(data)


def test_a_large_packet_may_come_in_parts_and_a_copy_is_fed_apart():
    encoder = rcc.Encoder(seed=7, method="dither")
    sent = encoder.gaussian(P, 1e-3)
    packet = encoder.flush()
    decoder = rcc.Decoder(b"", seed=7, partial=True, prefix=True)
    for start in range(0, len(packet), 1400):
        twin = copy.copy(decoder)
        with pytest.raises(rcc.EndedError):
            decoder.gaussian(shape=P.shape)
        decoder.feed(memoryview(packet)[start : start + 1400])
    assert np.array_equal(decoder.gaussian(shape=P.shape), sent)
    with pytest.raises(rcc.EndedError):
        twin.gaussian(shape=P.shape)


def test_feed_refuses_text_and_a_whole_message():
    with pytest.raises(rcc.ArgumentError, match="must be bytes"):
        rcc.Decoder(b"", seed=7, partial=True).feed("text")
    with pytest.raises(rcc.ArgumentError, match="partial"):
        rcc.Decoder(rcc.Encoder(seed=7).finish(), seed=7).feed(b"")
