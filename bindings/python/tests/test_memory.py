"""Short of memory, a call succeeds or raises LimitError. It never ends the interpreter."""

import os
import signal
import subprocess
import sys
import traceback
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import rcc

resource = pytest.importorskip("resource")
MB = 1 << 20


def gaussian():
    means = np.random.default_rng(0).normal(0, 0.1, 2_000_000)
    yield lambda: rcc.encode_gaussian(means, 1.0, seed=7, effort=1)
    yield lambda: rcc.encode_gaussian(means, 0.01, seed=7, method="dither", threads=1)
    data = rcc.encode_gaussian(means, 1.0, seed=7, effort=1, threads=1).data
    yield lambda: rcc.decode_gaussian(data, seed=7, shape=means.size)


def batch():
    means = np.random.default_rng(0).normal(size=(50_000, 2))
    yield lambda: rcc.encode_batch(means, 0.5, seed=7, method="dither")
    data = [item.data for item in rcc.encode_batch(means, 0.5, seed=7, method="dither", threads=1)]
    yield lambda: rcc.decode_batch(data, seed=7, shape=means.shape)


def categorical():
    q, p = np.random.default_rng(0).uniform(size=(2, 4_000_000)).astype(np.float32)
    yield lambda: rcc.Encoder(7).categorical(q, p)
    yield lambda: rcc.Encoder(7).categorical(q, p, "greedy")
    encoder = rcc.Encoder(7, threads=1)
    encoder.categorical(q, p)
    data = encoder.finish()
    yield lambda: rcc.Decoder(data, 7).categorical(p)


def both_ways(send, receive, **options):
    yield lambda: send(rcc.Encoder(7, **options))
    encoder = rcc.Encoder(7, **options | {"threads": 1})
    send(encoder)
    data = encoder.finish()
    yield lambda: receive(rcc.Decoder(data, 7))


def small_items():
    means = np.random.default_rng(0).normal(size=(10_000, 2))
    yield lambda: rcc.encode_batch(means, 0.9, seed=7, effort=1)


def budget():
    means = np.random.default_rng(0).normal(size=100_000)
    yield lambda: rcc.encode_gaussian(means, 0.9, seed=7, bits=2000, effort=1)


def bernoulli():
    q = np.random.default_rng(0).uniform(0.3, 0.7, 300_000)
    yield from both_ways(lambda e: e.bernoulli(q, 0.5), lambda d: d.bernoulli(0.5, shape=q.shape))


def steered():
    q = np.random.default_rng(0).uniform(0.9, 1.1, (150_000, 3))
    yield from both_ways(
        lambda e: e.categorical(q, np.ones(3), "steered"),
        lambda d: d.categorical(np.ones(3), shape=len(q)),
        effort=1,
    )


def exact():
    means = np.random.default_rng(0).normal(0, 0.01, 200_000)
    yield from both_ways(
        lambda e: e.gaussian(means, 1.0),
        lambda d: d.gaussian(shape=means.shape),
        method="exact",
        effort=1,
    )


def continuous():
    q, p = stats.laplace(np.random.default_rng(0).normal(0, 0.1, 50_000)), stats.laplace()
    yield from both_ways(lambda e: e.send(q, p), lambda d: d.receive(p, shape=50_000), effort=1)


def correlated():
    # The factorisations come first, since BLAS itself may end a process that lacks memory.
    covariance = 0.5 * np.eye(200) + 0.001
    q, p = (stats.multivariate_normal(np.zeros(200), k * covariance) for k in (1, 1.2))
    step = rcc._send.step_of((200, 200), None, "auto", q=q, p=p)
    yield lambda: rcc.Encoder(7, effort=1)._step(step)


def outcome(call, spare):
    """Makes the call in a child with `spare` bytes of address space to spare."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return {0: "done", 3: "refused"}.get(status, f"status {status} at {spare / MB} MB")
    try:
        signal.alarm(60)
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + spare, used + spare))
        call()
        os._exit(0)
    except rcc.LimitError:
        os._exit(3)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    "calls",
    [
        gaussian,
        batch,
        categorical,
        small_items,
        budget,
        bernoulli,
        steered,
        exact,
        continuous,
        correlated,
    ],
)
def test_no_limit_on_memory_ends_the_interpreter(calls):
    # glibc then keeps no large reserves, so that what is spare is as stated.
    check(calls, {"MALLOC_MMAP_THRESHOLD_": "131072", "MALLOC_ARENA_MAX": "1"})


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("calls", [small_items, bernoulli, steered])
def test_nor_with_the_usual_reserves(calls):
    check(calls, {})


def check(calls, settings):
    command, environment = (sys.executable, __file__, calls.__name__), os.environ | settings
    sweep = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert set(sweep.stdout.splitlines()) == {"done", "refused"}, sweep.stderr


if __name__ == "__main__":
    calls = globals()[sys.argv[1]]
    # The large calls take long to be refused, so they get fewer limits.
    small = [2] if calls in (gaussian, batch, categorical) else np.arange(0.25, 10, 0.25)
    for call in calls():
        for spare in (*small, 10, *range(18, 51, 4), 66, 100, 1000):
            print(outcome(call, int(spare * MB)), flush=True)
