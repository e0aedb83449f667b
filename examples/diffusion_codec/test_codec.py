"""The codec around a toy denoiser, so these need neither torch nor a download."""

import runpy
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import codec
import numpy as np
import pictures
import pytest
from container import CodecError, File
from PIL import Image, ImageCms

PIXELS = np.random.default_rng(0).integers(0, 256, (12, 20, 3), np.uint8)
GREY = PIXELS[..., :1]


class Toy:
    """Shrinks towards grey. `error` stands for another machine's arithmetic."""

    side, sigmas = 8, np.geomspace(0.01, 150, 300)

    def __init__(self, name="toy", error=0.0):
        self.fingerprint, self.error = len(name), error

    def denoise(self, tile, timestep):
        assert tile.shape == (8, 8, 3)
        return tile / (1 + 3 * self.sigmas[timestep] ** 2) + self.error


@pytest.fixture(scope="module")
def sent():
    return list(codec.compress(PIXELS, Toy(), 40))[-1]


@pytest.fixture
def run(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "network", SimpleNamespace(Network=Toy))

    def run(line):
        monkeypatch.setattr(sys, "argv", ["diffusion_codec", *line.split()])
        runpy.run_path(str(Path(__file__).with_name("__main__.py")), run_name="__main__")

    return run


@pytest.mark.parametrize("pixels", [PIXELS, GREY, PIXELS[:1, :1], PIXELS[:3], PIXELS[:8, :16]])
def test_every_step_gives_a_file_that_decodes_exactly(pixels):
    for step in codec.compress(pixels, Toy(), 12):
        decoded, exact = codec.decompress(File.from_bytes(step.file.to_bytes()), Toy())
        assert exact and decoded.shape == pixels.shape and (decoded == step.pixels).all()


def test_samples_follow_the_forward_process():
    x_0, rng, visits = PIXELS / 127.5 - 1, np.random.default_rng(1), codec.timesteps(Toy(), 60)
    process = codec.reverse_process(
        Toy(), 12, 20, visits, lambda base, weight, _, std: rng.normal(base + weight * x_0, std)
    )
    for timestep, (sample, _) in zip(visits, process, strict=True):
        assert np.sqrt(np.mean((sample - x_0) ** 2)) == pytest.approx(Toy.sigmas[timestep], 0.1)


def test_harmless_drift_is_reported_and_harmful_drift_refused(sent):
    decoded, exact = codec.decompress(sent.file, Toy(error=1e-5))
    assert not exact and np.abs(decoded.astype(int) - sent.pixels).max() <= 1
    with pytest.raises(CodecError, match="differently"):
        codec.decompress(sent.file, Toy(error=0.02))


def test_any_cut_or_flipped_bit_is_refused(sent):
    data = sent.file.to_bytes()
    for at in range(len(data)):
        for damaged in data[:at], data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]:
            with pytest.raises(CodecError):
                File.from_bytes(damaged)


@pytest.mark.parametrize("change", [{"width": 60000}, {"height": 0}, {"steps": 0}])
def test_a_header_out_of_range_is_refused(sent, change):
    with pytest.raises(CodecError, match="range"):
        File.from_bytes(replace(sent.file, **change).to_bytes())


def test_pictures_read_as_they_are_shown(tmp_path):
    def read(image, name="in.png", **options):
        image.save(tmp_path / name, **options)
        return pictures.read(tmp_path / name)

    image, exif = Image.fromarray(PIXELS), Image.Exif()
    exif[274] = 6
    assert np.array_equal(read(image, exif=exif), np.rot90(PIXELS, -1))
    assert np.array_equal(read(image.convert("RGBA")), PIXELS)
    assert np.array_equal(read(image.quantize(), "in.gif"), PIXELS)
    assert np.array_equal(read(image.convert("CMYK"), "in.tif"), PIXELS)
    assert np.array_equal(read(pictures.to_image(GREY)), GREY)
    for order, name in ("<u2", "in.png"), (">u2", "in.tif"):
        deep = (GREY[..., 0].astype(int) * 257).astype(order)
        assert np.array_equal(read(Image.fromarray(deep), name), GREY)

    # A profile whose red and blue primaries have changed places.
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    assert pictures.psnr(read(image, icc_profile=swapped), PIXELS[..., ::-1]) > 45
    grey = pictures.to_image(GREY)
    assert pictures.psnr(read(grey, icc_profile=srgb), GREY) > 45


@pytest.mark.parametrize(
    "image, name, options, cause",
    [
        (Image.new("RGBA", (4, 4)), "in.png", {}, "transparent"),
        (Image.new("P", (4, 4)), "in.gif", {"transparency": 0}, "transparent"),
        (Image.new("F", (4, 4)), "in.tif", {}, "range"),
        (Image.new("L", (1025, 4)), "in.png", {}, "--fit"),
        (Image.new("RGB", (4, 4)), "in.png", {"icc_profile": b"junk"}, "profile"),
        (Image.new("L", (4, 4)), "in.tif", {"append_images": [Image.new("L", (4, 4))]}, "frames"),
    ],
)
def test_pictures_that_would_change_are_refused(tmp_path, image, name, options, cause):
    image.save(tmp_path / name, **options)
    with pytest.raises(CodecError, match=cause):
        pictures.read(tmp_path / name)


def test_the_command_line_round_trips(run, capsys):
    Image.fromarray(PIXELS).save("in.png")
    run("compress in.png -o a.rcd -q 80")
    run("decompress a.rcd -o out.png")
    assert "the compressor's, bit for bit" in capsys.readouterr().out
    assert pictures.psnr(PIXELS, pictures.read(Path("out.png"))) > 40


@pytest.mark.parametrize(
    "line, cause",
    [
        ("decompress a.rcd -o old.png", "another model"),
        ("decompress old.png -o new.png", "not a file of this codec"),
        ("decompress a.rcd -o new.jpg", "PNG"),
        ("decompress none.rcd -o new.png", "No such file"),
        ("compress a.rcd -o new.rcd", "cannot read"),
        ("compress old.png -o old.png", "replace the input"),
        ("compress old.png -o none/new.rcd", "folder"),
    ],
)
def test_a_refusal_is_one_line_and_changes_no_file(run, sent, line, cause):
    Image.fromarray(PIXELS).save("old.png")
    Path("a.rcd").write_bytes(sent.file.to_bytes())
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(SystemExit, match=f"^error: .*{cause}.*$"):
        run(line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
