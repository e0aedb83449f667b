"""Runs the example codecs: examples.py FOLDER. Each is linked statically for one half of a round
trip, and dynamically for the other."""

import math
import random
import subprocess
import sys
from array import array


def run(program, *words, data):
    command = [f"{sys.argv[1]}/{program}", *words]
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def error(found, expected):
    return math.dist(found, expected) / math.sqrt(len(expected))


def image():
    header = b"P5\n128 32\n255\n"
    pixels = bytes(round(128 + 60 * math.sin(x / 9 + y / 7)) for y in range(32) for x in range(128))
    commented = header.replace(b"\n", b"\n# a comment\n", 1)
    message = run("image", "encode", "4", data=commented + pixels)
    decoded = run("image-static", "decode", data=message)
    assert decoded.startswith(header) and len(message) < len(pixels) / 3
    assert abs(error(decoded[len(header) :], pixels) - 4) < 0.25


def layers():
    random.seed(0)
    values = array("f", (random.gauss(0, 8) for _ in range(2000)))
    file = run("layers-static", "encode", "3", data=values.tobytes())
    assert len(file) < len(values)
    for data, noise in ((file, 8 / 64), (file[:-1], 8 / 16)):
        assert abs(error(array("f", run("layers", "decode", data=data)), values) / noise - 1) < 0.08


image()
layers()
