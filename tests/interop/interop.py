"""The Python side of the test that `run` describes."""

import sys
from pathlib import Path

import numpy as np

import rcc

SEED = 0xFEDCBA9876543210
ELEMENTS, ROWS = 500, 20
PRIOR = [5, 4, 3, 2, 1]
CATEGORICAL_METHODS = ("auto", "rs", "greedy", "mrc", "pfr", "orc", "steered")


def show(values):
    for value in values:
        print(f"{value:x}")


def write(method):
    i = np.arange(ELEMENTS)
    mean, std = (i * 37 % 101 / 32 - 1.5).astype(np.float32), (1 + i % 7) / 10
    q = (np.arange(ROWS * len(PRIOR)) * 7 % 11).astype(np.float32).reshape(ROWS, -1)

    encoder = rcc.Encoder(SEED, method, effort=2)
    coarse = encoder.gaussian(mean, std)
    fine = encoder.gaussian(mean, 0.01, coarse, 0.5)
    show(np.concatenate([coarse, fine]).view(np.uint64))
    for each in CATEGORICAL_METHODS:
        show(encoder.categorical(q, PRIOR, each))
    show(map(int, encoder.bernoulli(std + 0.125, 0.5)))
    encoder.index(SEED)
    encoder.index(617, 1000)
    show([SEED, 617])
    return encoder.finish()


def read(message):
    decoder = rcc.Decoder(message, SEED)
    coarse = decoder.gaussian(shape=ELEMENTS)
    fine = decoder.gaussian(coarse, 0.5)
    show(np.concatenate([coarse, fine]).view(np.uint64))
    for _ in CATEGORICAL_METHODS:
        show(decoder.categorical(PRIOR, ROWS))
    show(map(int, decoder.bernoulli(0.5, ELEMENTS)))
    show([decoder.index(), decoder.index(1000)])
    decoder.finish()


for method in ("auto", "trellis", "dither", "orc", "exact"):
    file = Path(f"{method}.rcc")
    if sys.argv[1] == "write":
        file.write_bytes(write(method))
    else:
        read(file.read_bytes())
