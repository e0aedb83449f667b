"""Messages: round trips, sizes, and what a decoder refuses."""

import copy

import numpy as np
import pytest

import rcc

RNG = np.random.default_rng(0)
MEANS = RNG.normal(size=(4, 500))


@pytest.mark.parametrize("method", ["auto", "trellis", "dither", "orc", "exact"])
def test_the_decoder_gets_the_encoders_sample(method):
    sent = rcc.encode_gaussian(MEANS, 0.5, seed=7, method=method, effort=1)
    got = rcc.decode_gaussian(sent.data, seed=7, shape=MEANS.shape)
    assert (got.dtype, got.shape, got.tobytes()) == (np.float64, (4, 500), sent.sample.tobytes())
    assert sent.kl_bits == pytest.approx(np.sum((MEANS**2 - 0.75) / 2 + np.log(2)) / np.log(2))
    if method != "orc":
        assert np.std((got - MEANS) / 0.5) == pytest.approx(1, abs=0.07)


@pytest.mark.parametrize("size", [1, 64, 65])
def test_one_call_writes_what_an_encoder_does(size):
    sent, encoder = rcc.encode_gaussian(MEANS[0, :size], 0.5, seed=7), rcc.Encoder(seed=7)
    assert np.array_equal(encoder.gaussian(MEANS[0, :size], 0.5), sent.sample)
    assert (encoder.kl_bits, encoder.finish()) == (sent.kl_bits, sent.data)


def test_each_option_reaches_the_library():
    def data(**options):
        return rcc.encode_gaussian(MEANS[0], 0.5, **{"seed": 0, "effort": 1, **options}).data

    trellis = data(method="trellis")
    assert len(trellis) < len(data(method="dither"))
    assert len({trellis, data(method="orc"), data(effort=2), data(seed=2**64 - 1)}) == 4
    assert len(data(check=False)) == len(data()) - 5


def test_threads_change_nothing():
    means = RNG.normal(size=140_000) * 0.1
    one, three = (rcc.encode_gaussian(means, 1.0, effort=1, threads=n, seed=0) for n in (1, 3))
    assert one.data == three.data
    assert np.array_equal(rcc.decode_gaussian(one.data, shape=means.size, seed=0), three.sample)


@pytest.mark.parametrize("shape", [(), (1,), (0,), (3, 0), (2, 1, 3)])
def test_the_sample_keeps_its_shape(shape):
    sent = rcc.encode_gaussian(np.ones(shape), 0.5, seed=0)
    assert sent.sample.shape == shape
    assert np.array_equal(rcc.decode_gaussian(sent.data, np.zeros(shape), seed=0), sent.sample)


@pytest.mark.parametrize("method", ["auto", "rs", "greedy", "mrc", "pfr", "orc", "steered"])
def test_symbols_follow_the_target(method):
    q, p = np.broadcast_to([0.15, 0.69, 0.0, 0.15], (40, 50, 4)), [0.3, 0.3, 0.1, 0.3]
    encoder = rcc.Encoder(seed=3)
    sent = encoder.categorical(q, p, method, candidates=200)
    decoder = rcc.Decoder(encoder.finish(), seed=3)
    assert np.array_equal(decoder.categorical(p, shape=(40, 50)), sent)
    decoder.finish()
    assert sent.dtype == np.int64
    assert np.bincount(sent.ravel()) / 2000 == pytest.approx(q[0, 0] / 0.99, abs=0.04)


def test_categorical_rows_broadcast():
    q, p = np.eye(3)[:, None, :], RNG.uniform(0.1, 1, (2, 3))
    assert rcc.Encoder(0).categorical(q, p).tolist() == [[0, 0], [1, 1], [2, 2]]
    assert rcc.Encoder(0).categorical([0, 1], [1, 1]).shape == ()


def test_a_chain_of_every_kind_of_step():
    encoder = rcc.Encoder(seed=7)
    coarse = encoder.gaussian(q_mean=MEANS, q_std=0.5)
    with pytest.raises(rcc.ArgumentError):
        encoder.gaussian(MEANS, -1)
    early = encoder.message()
    fine = encoder.gaussian(q_mean=MEANS, q_std=0.1, p_mean=coarse, p_std=0.5)
    tokens = encoder.categorical(np.exp(MEANS), np.exp(fine))
    key = encoder.key()
    encoder.index(2**64 - 1)
    encoder.index(5, count=6)

    decoder = rcc.Decoder(data := encoder.finish(), seed=7)
    assert np.array_equal(decoder.gaussian(0, 1, shape=MEANS.shape), coarse)
    with pytest.raises(rcc.ArgumentError):
        decoder.gaussian(coarse, -1)
    assert np.array_equal(decoder.gaussian(coarse, 0.5), fine)
    assert np.array_equal(decoder.categorical(np.exp(fine)), tokens)
    assert decoder.key() == key == rcc.Key(7, step=3)
    assert (decoder.index(), decoder.index(6), decoder.finish()) == (2**64 - 1, 5, len(data))
    assert early == rcc.encode_gaussian(MEANS, 0.5, seed=7).data


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
@pytest.mark.parametrize("prefix", [False, True])
def test_copies_are_independent(duplicate, prefix):
    encoder = rcc.Encoder(seed=7)
    first = encoder.gaussian(MEANS[0], 0.5)
    trial, before = duplicate(encoder), (encoder.kl_bits, encoder.message())
    second = trial.gaussian(MEANS[1], 0.5)
    assert trial.kl_bits > encoder.kl_bits == before[0] and encoder.finish() == before[1]

    data = bytearray(trial.finish())
    decoder = rcc.Decoder(data, seed=7, prefix=prefix)
    assert np.array_equal(decoder.gaussian(shape=500), first)
    ahead = duplicate(decoder)
    assert np.array_equal(decoder.gaussian(shape=500), second)
    decoder.finish()
    if prefix:
        with pytest.raises(BufferError):
            data.clear()
    assert np.array_equal(ahead.gaussian(shape=500), second)
    ahead.finish()
    data.clear()


def test_kl_bits_counts_every_step_and_outlasts_finish():
    encoder = rcc.Encoder(seed=7)
    encoder.gaussian(2.0, 1.0)
    encoder.categorical(np.eye(4)[:3], np.ones(4))
    assert encoder.kl_bits == pytest.approx(2 / np.log(2) + 6)
    encoder.finish()
    assert encoder.kl_bits == pytest.approx(2 / np.log(2) + 6)


def test_messages_back_to_back():
    messages = [rcc.encode_gaussian(row, 0.5, seed=seed) for seed, row in enumerate(MEANS)]
    rest = memoryview(bytearray(b"".join(sent.data for sent in messages)))
    for seed, sent in enumerate(messages):
        decoder = rcc.Decoder(rest, seed, prefix=True)
        assert np.array_equal(decoder.gaussian(shape=500), sent.sample)
        rest = rest[decoder.finish() :]
    assert not rest


def test_data_in_any_container_of_bytes():
    sent = rcc.encode_gaussian(MEANS[0], 0.5, seed=0)
    array = np.frombuffer(sent.data, np.uint8)
    for data in (bytearray(sent.data), memoryview(sent.data), array, array.repeat(2)[::2]):
        assert np.array_equal(rcc.decode_gaussian(data, shape=500, seed=0), sent.sample)
    for data in ("text", None, 5, sent, sent.sample):
        with pytest.raises(rcc.ArgumentError, match="must be bytes"):
            rcc.decode_gaussian(data, shape=500, seed=0)


def test_a_message_that_is_not_as_sent_is_refused():
    data = rcc.encode_gaussian(MEANS[0], 0.5, seed=7).data
    for bad, seed in ((data, 8), (data[:-1], 7), (data + b"\0", 7), (b"", 7), (bytearray(), 7)):
        with pytest.raises(rcc.MessageError):
            rcc.decode_gaussian(bad, seed=seed, shape=500)
    with pytest.raises(rcc.VersionError):
        rcc.decode_gaussian(b"\xff" + data[1:], seed=7, shape=500)
    with pytest.raises(rcc.StepsError, match="pass shape="):
        rcc.decode_gaussian(data, seed=7)


def test_a_message_without_a_check_needs_the_decoders_consent():
    sent = rcc.encode_gaussian(MEANS[0], 0.5, check=False, seed=0)
    with pytest.raises(rcc.MessageError, match="no check"):
        rcc.decode_gaussian(sent.data, shape=500, seed=0)
    assert np.array_equal(
        rcc.decode_gaussian(sent.data, shape=500, check=False, seed=0), sent.sample
    )


def test_use_after_finish_is_refused():
    encoder = rcc.Encoder(0)
    decoder = rcc.Decoder(encoder.finish(), 0)
    decoder.finish()
    for coder, step in ((encoder, (0, 1)), (decoder, ())):
        with pytest.raises(rcc.StateError, match="is finished"):
            coder.gaussian(*step)
        with pytest.raises(rcc.StateError, match="is finished"):
            coder.finish()
