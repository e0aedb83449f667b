"""Files that the examples of earlier releases wrote, with their own libraries, around `Toy`."""

import zlib

import numpy as np
import old_files
import pytest
from container import CodecError, File, drift
from pictures import to_pixels

# Each with the CRC-32 of the pixels that its release gave. They are never edited.
FILES = {
    "RCD1, colour": (
        "524344310c001400000c03004bd00a2ee775d7102515fef274df41a9a3c32757eed1c92fb9e65d29b36632d9"
        "100138db403e83b537ddcd23112054c7ceda9e83f02a2c2dfa6c861481ae2f93e62d2e",
        2393896946,
    ),
    "RCD1, grey": (
        "5243443105000b00010c03004f395daa728e95c72508a3647fae3576c2e9fb80dfb3b2856eac73ec4b9c",
        3151037296,
    ),
    "RCD2, colour": (
        "524344320c001400000b030f86ae7c5f74577b0b4bd926aad9f388976c03aaaa67cab74fd8faad848e776eca"
        "0a807c5106fe955e572a3100e313288f5148",
        2289606674,
    ),
    "RCD2, grey": (
        "5243443205000b00010b030fd108c23cfcb707be4bcecbeb02c9b681cb6cfb3d4787b092f4835055e776ad83"
        "fa5a82748e7029ed",
        1639482326,
    ),
    "RCD2, faithful": (
        "524344320c001400000b030f2e75d152de09af68442ae2134255112cfce4dc9c5ab9d019a04e17ee6df618d4"
        "7934f51ec49b851ae5af314ae8af6a5857654ad9eb2484a0f41d46767c58bd",
        4209426055,
    ),
}


class Toy:
    side, sigmas = 8, np.geomspace(0.01, 150, 300)
    weights_crc, scheduler = 3, {"beta_end": 0.02}

    def denoise(self, tile, timestep):
        # The mean makes the result depend on where the tiles lie.
        return (tile + tile.mean(axis=(0, 1)) / 4) / (1 + 3 * self.sigmas[timestep] ** 2)


def opened(name, cut=None):
    file = File.from_bytes(bytes.fromhex(FILES[name][0])[:cut])
    result = old_files.decompress(file, Toy())
    return file, result, zlib.crc32(to_pixels(result.shown, file.grey).tobytes())


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_the_picture_that_it_always_did(name):
    file, result, crc = opened(name)
    assert crc == FILES[name][1] and drift(file, result.estimate) == 0


def test_only_the_second_kind_may_be_cut():
    for cut, steps, crc in (30, 1, 1954956463), (58, 9, 2420076702):
        _, result, found = opened("RCD2, colour", cut)
        assert (result.steps, found) == (steps, crc)
    with pytest.raises(CodecError, match="first checkpoint"):
        opened("RCD2, colour", 22)
    with pytest.raises(CodecError, match="cut short"):
        opened("RCD1, colour", -1)


def test_a_cut_file_is_refused_if_the_model_is_far_off(monkeypatch):
    monkeypatch.setattr(Toy, "denoise", lambda self, tile, timestep: 0 * tile + 1)
    with pytest.raises(CodecError, match="differently"):
        opened("RCD2, colour", 58)


def test_the_fingerprint_covers_the_scheduler(monkeypatch):
    same = {"trained_betas": None, "rescale_betas_zero_snr": False, "prediction_type": "epsilon"}
    monkeypatch.setattr(Toy, "scheduler", Toy.scheduler | same)
    opened("RCD2, grey")
    Toy.scheduler["beta_end"] = 0.021
    with pytest.raises(CodecError, match="another model"):
        opened("RCD2, grey")
