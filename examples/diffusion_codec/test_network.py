"""The codec on pipelines that were saved to a folder. They are tiny, with random weights."""

import runpy
from pathlib import Path

import codec
import numpy as np
import pytest
from container import CodecError, digest, drift

import rcc

diffusers = pytest.importorskip("diffusers")
torch = pytest.importorskip("torch")
network = pytest.importorskip("network")

TINY = runpy.run_path(str(Path(__file__).parents[2] / "bindings/python/tests/test_pipelines.py"))
PIXELS = np.random.default_rng(0).integers(0, 256, (13, 70, 3), np.uint8)


@pytest.mark.parametrize("kind", ["noise", "LDM", "SD, v", "Flux"])
def test_a_picture_of_any_size_round_trips(kind, tmp_path):
    torch.manual_seed(0)
    TINY["KINDS"][kind]().save_pretrained(tmp_path)
    file, pixels = codec.compress(PIXELS, network.Network(str(tmp_path)), 7)
    result = codec.decompress(file, model := network.Network(str(tmp_path)))
    assert pixels.shape == result.shown.shape == PIXELS.shape
    assert digest(result.sample) == file.digest and drift(file, result.estimate) == 0
    assert network.Network(str(tmp_path), dtype="float16").fingerprint == model.fingerprint
    TINY["KINDS"][kind]().save_pretrained(tmp_path / "other")
    assert network.Network(str(tmp_path / "other")).fingerprint != model.fingerprint


def test_what_cannot_run_is_named(tmp_path):
    TINY["ddpm"](in_channels=1, out_channels=1).save_pretrained(tmp_path)
    with pytest.raises(CodecError, match="not a model of RGB"):
        network.Network(str(tmp_path))
    with pytest.raises(CodecError, match="cannot use the device abacus"):
        network.Network(str(tmp_path), "abacus")
    diffusers.ConsistencyModelPipeline(**TINY["ddpm"]().components).save_pretrained(tmp_path)
    with pytest.raises(rcc.ArgumentError, match="ConsistencyModelPipeline"):
        network.Network(str(tmp_path))
