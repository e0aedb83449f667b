"""Life in a Python process: signals, threads, forks and pickles."""

import importlib.metadata
import multiprocessing
import os
import pickle
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import rcc
from rcc import _native, dysc

MEANS = np.random.default_rng(0).normal(size=140_000)
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or fork")
forks = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")


def interrupt(work, delay=0.1):
    """Presses Ctrl-C during `work`, which must then stop and leave no thread behind."""
    start = time.process_time()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            work()
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGINT, previous)
    assert threading.active_count() == 1
    assert time.process_time() - start < 10, "the work ran on"


def endless_step(encoder):
    encoder.categorical([0.9, 0.1], [0.5, 0.5], "mrc", candidates=2**60)


# Each of these would run for half a minute or longer.
@posix
@pytest.mark.parametrize(
    "work",
    [
        lambda: rcc.encode_gaussian(np.tile(MEANS, 8), 0.01, method="orc", effort=9, seed=0),
        lambda: rcc.encode_gaussian(np.tile(MEANS, 32), 0.01, effort=9, threads=1, seed=0),
        lambda: rcc.encode_batch(np.tile(MEANS, (32, 1)), 0.01, effort=9, seed=0),
        lambda: endless_step(rcc.Encoder(0)),
        lambda: dysc.sample([dysc.LogNormal(0, 1)] * 1000, 500, draws=200_000),
    ],
)
def test_ctrl_c_stops_long_work(work):
    interrupt(work)


@posix
def test_ctrl_c_stops_a_search_wherever_it_falls():
    zeros = np.zeros(4096)
    for _ in range(10):
        interrupt(
            lambda: rcc.select(lambda first, count: zeros, candidates=2**60, seed=0), delay=0.01
        )


@posix
def test_ctrl_c_stops_a_decoder():
    p, encoder = np.ones(1 << 16, np.float32), rcc.Encoder(0)
    encoder.categorical(np.broadcast_to(p, (1000, p.size)), p)
    data, decoders = encoder.finish(), []

    def work():
        while True:
            decoders.append(rcc.Decoder(data, 0))
            decoders[-1].categorical(p, shape=1000)

    interrupt(work, delay=0.01)
    with pytest.raises(rcc.StateError, match="interrupted"):
        decoders[-1].finish()


@posix
def test_a_busy_encoder_refuses_other_calls_and_an_interrupted_one_all():
    encoder, refusals = rcc.Encoder(0), []

    def handler(*_):
        with pytest.raises(rcc.StateError, match="in use") as refusal:
            encoder.finish()
        refusals.append(refusal)
        raise TimeoutError

    previous = signal.signal(signal.SIGALRM, handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(TimeoutError):
            endless_step(encoder)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert refusals
    with pytest.raises(rcc.StateError, match="interrupted"):
        encoder.finish()


def test_threads_that_share_an_encoder_write_just_the_steps_that_succeed():
    encoder = rcc.Encoder(0)

    def step(_):
        try:
            return encoder.gaussian(MEANS[:300], 0.5).tobytes()
        except rcc.StateError:
            time.sleep(0.0005)

    with ThreadPoolExecutor(4) as pool:
        sent = set(pool.map(step, range(200))) - {None}
    decoder = rcc.Decoder(encoder.finish(), 0)
    assert sent and sent == {decoder.gaussian(shape=300).tobytes() for _ in sent}
    decoder.finish()


def encode(seed):
    return rcc.encode_gaussian(MEANS * 0.1, 1.0, seed=seed, effort=1, threads=2)


@posix
@forks
def test_multiprocessing_by_fork_after_use():
    here = encode(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        there = pool.apply_async(encode, (1,)).get(60)
        with pytest.raises(rcc.ArgumentError, match="seed is -1"):
            pool.apply_async(encode, (-1,)).get(60)
    assert there.data == here.data and np.array_equal(there.sample, here.sample)


@posix
@forks
def test_a_child_goes_on_with_an_encoder_whose_threads_had_started():
    context, encoder = multiprocessing.get_context("fork"), rcc.Encoder(0, effort=1, threads=2)
    encoder.gaussian(MEANS * 0.1, 1.0)

    def go_on():
        encoder.gaussian(MEANS * 0.1, 1.0)
        return encoder.finish()

    results = context.Queue()
    child = context.Process(target=lambda: results.put(go_on()), daemon=True)
    child.start()
    assert results.get(timeout=60) == go_on()
    child.join()


def test_results_and_errors_pickle():
    priors = [dysc.Categorical([1, 2], high=1), dysc.Uniform(0, 1)]
    with pytest.raises(rcc.Error) as refusal:
        rcc.encode_gaussian([[0, np.nan]], 1, seed=0)
    results = (
        rcc.encode_gaussian(0, 1, seed=0),
        rcc.select(lambda _, n: [0] * n, seed=0, candidates=9),
        dysc.sample(priors, 1.5),
    )
    for value in (*results, *priors, rcc.Key(1, 2), refusal.value):
        restored = pickle.loads(pickle.dumps(value))
        assert (type(restored), repr(restored)) == (type(value), repr(value))
    assert (restored.array, restored.index) == ("q_mean", (0, 1))


def test_an_encoder_cannot_be_pickled():
    with pytest.raises(rcc.StateError, match="cannot be pickled"):
        pickle.dumps(rcc.Encoder(0))


def test_every_function_of_the_header_is_declared():
    header = (Path(__file__).parents[3] / "include" / "rcc.h").read_text(encoding="utf-8")
    for name, parameters in re.findall(r"\b(rcc_\w+)\(([^)]*)\);", header):
        count = 0 if parameters == "void" else parameters.count(",") + 1
        assert len(getattr(_native.library, name).argtypes) == count, name


def test_the_package_has_the_librarys_version():
    assert rcc.__version__ == importlib.metadata.version("rcc-codec")
