"""The codec around a toy denoiser, so these need neither torch nor a download."""

import contextlib
import os
import runpy
import signal
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import codec
import numpy as np
import pictures
import pytest
import tiles
from container import CodecError, File, digest
from PIL import Image, ImageCms

import rcc

PIXELS = np.random.default_rng(0).integers(0, 256, (12, 20, 3), np.uint8)
GREY = PIXELS[..., :1]


class Toy:
    """Shrinks towards grey. `error` stands for another machine's arithmetic."""

    first_quality, error = 5, 0.0

    def __init__(self, name="toy", *settings):
        self.fingerprint = len(name)

    def shape(self, height, width):
        return height, width, 3

    def to_latents(self, picture):
        return picture

    to_picture = to_latents

    def denoise(self, x, sigma):
        return (x / (1 + 3 * sigma**2) + self.error).clip(-1, 1)


@pytest.fixture(scope="module")
def sent():
    return codec.compress(PIXELS, Toy(), 30)[0]


@pytest.fixture
def run(monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "network", SimpleNamespace(Network=Toy))
    Image.fromarray(PIXELS).save("in.png")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["diffusion_codec", *line.split()])
        runpy.run_path(str(Path(__file__).with_name("__main__.py")), run_name="__main__")
        return capsys.readouterr().out

    handler = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, handler)


def decoded(data):
    return codec.decompress(File.from_bytes(data), Toy())


def psnr_of(name):
    return pictures.psnr(PIXELS, pictures.read(Path(name)))


@pytest.mark.parametrize("method", ["budget", "auto", "dither"])
@pytest.mark.parametrize("pixels", [PIXELS, GREY, PIXELS[:1, :1], PIXELS[:3], PIXELS[:8, :16]])
def test_a_file_decodes_exactly(pixels, method):
    for quality in 1, 14, 100:
        file, promised = codec.compress(pixels, Toy(), quality, method=method)
        result = decoded(file.to_bytes())
        assert digest(result.sample) == file.digest and promised.shape == pixels.shape
        assert np.array_equal(pictures.to_pixels(result.shown, file.grey), promised)
    assert pictures.psnr(pixels, promised) > 40


def test_a_size_is_kept_and_used():
    psnrs = []
    for size in [*range(codec.LEAST_BYTES, 80), *range(80, 400, 17)]:
        file, pixels = codec.compress(PIXELS, Toy(), 100, most_bytes=size)
        assert 0.97 * size - 8 <= len(file.to_bytes()) <= size
        assert np.array_equal(pictures.to_pixels(decoded(file.to_bytes()).shown, False), pixels)
        psnrs.append(pictures.psnr(PIXELS, pixels))
    assert psnrs[0] + 1 < psnrs[50] < psnrs[-1] - 5


def test_a_size_also_stops_faithful_steps():
    assert 170 < len(codec.compress(PIXELS, Toy(), 100, 200, method="auto")[0].to_bytes()) <= 200
    # A first step may go part of the way, so only a large picture finds no room.
    file, _ = codec.compress(np.tile(PIXELS, (4, 4, 1)), Toy(), 9, 32, method="auto")
    assert len(file.to_bytes()) <= 32 and decoded(file.to_bytes()).steps == 1
    with pytest.raises(rcc.ArgumentError, match=r"first step needs \d+ more bytes"):
        codec.compress(np.zeros((400, 400, 3), np.uint8), Toy(), 9, 32, method="auto")


def test_harmless_drift_moves_a_pixel_by_at_most_1(monkeypatch):
    file, promised = codec.compress(PIXELS, Toy(), 40)
    monkeypatch.setattr(Toy, "error", 1e-5)
    result = decoded(file.to_bytes())
    assert digest(result.sample) != file.digest
    assert np.abs(pictures.to_pixels(result.shown, False).astype(int) - promised).max() <= 1


def test_a_cut_file_is_refused_if_the_model_is_far_off(sent, monkeypatch):
    monkeypatch.setattr(Toy, "error", 0.5)
    with pytest.raises(CodecError, match="differently"):
        decoded(sent.to_bytes()[:-9])


def test_a_cut_or_damaged_file_gives_the_picture_of_a_checkpoint(sent):
    data, estimates, reached = sent.to_bytes(), [], []
    spy = Toy()
    spy.denoise = lambda *inputs: estimates.append(Toy().denoise(*inputs)) or estimates[-1]
    codec.decompress(sent, spy)
    for at in range(len(data)):
        for flawed in data[:at], data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]:
            with contextlib.suppress(CodecError, rcc.MessageError):
                result = decoded(flawed)
                assert np.array_equal(result.shown, estimates[result.steps - 1])
                reached.append(result.steps)
        assert at < 40 or decoded(data[:at]).steps
    assert len(set(reached)) >= len(data) // 100 + 2


@pytest.mark.parametrize("height, width", [(1, 1), (20, 70), (64, 64), (65, 121), (300, 333)])
def test_tiles_cover_any_picture_in_batches(height, width):
    x, batches = np.random.default_rng(0).normal(size=(1, 3, height, width)), []
    result = tiles.denoise(lambda batch: batches.append(batch.shape) or batch / 2, x, 32, 8)
    assert result == pytest.approx(x / 2)
    assert all(side % 8 == 0 and 32 <= side <= 64 for shape in batches for side in shape[2:])
    assert len(batches) <= 3


def test_tiles_leave_no_seams():
    # Each tile is off by an amount of its own, which would show as steps of 0.1 at its borders.
    rng = np.random.default_rng(0)
    x = rng.normal(0, 0.03, (1, 3, 232, 232))
    result = tiles.denoise(lambda b: b + rng.normal(0, 0.1, (len(b), 3, 1, 1)), x, 32, 8)
    steps = np.abs(np.diff(result)).mean(axis=(0, 1, 2))
    # The overlaps are the columns 56 to 64, 112 to 120 and 168 to 176.
    border = np.isin(np.arange(231), np.add.outer([55, 111, 167], range(9)))
    assert steps[border].mean() < 1.15 * steps[~border].mean()


@pytest.mark.parametrize("change", [{"width": 60000}, {"height": 0}, {"steps": 0}])
def test_a_header_out_of_range_is_refused(sent, change):
    with pytest.raises(CodecError, match="range"):
        File.from_bytes(replace(sent, **change).to_bytes())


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


def test_the_command_line_round_trips(run):
    run("compress in.png -o a.rcd -q 80")
    assert "the compressor's, bit for bit" in run("decompress a.rcd -o out.png")
    assert psnr_of("out.png") > 40
    run("compress in.png -o b.rcd --bytes 300")
    assert 280 < len(data := Path("b.rcd").read_bytes()) <= 300
    Path("b.rcd").write_bytes(data[:200])
    assert "cut or damaged, so this is step" in run("decompress b.rcd -o out.png")


def test_a_psnr_is_reached_or_the_miss_is_told(run):
    assert "short of 20 dB" in run("compress in.png -o a.rcd --psnr 20 --bytes 100")
    assert "short" not in run("compress in.png -o a.rcd --psnr 20")
    run("decompress a.rcd -o out.png")
    run("decompress a.rcd -o real.png --realistic")
    assert 17 < psnr_of("real.png") < 20.5 and 20 <= psnr_of("out.png") < 21
    assert pictures.read(Path("real.png")).std() > pictures.read(Path("out.png")).std()


def test_drift_is_told_and_only_a_wrong_picture_refused(run, monkeypatch):
    run("compress in.png -o a.rcd")
    for error, notice in (1e-5, "within about 1 level"), (0.005, "levels in 255 from"):
        monkeypatch.setattr(Toy, "error", error)
        assert notice in run("decompress a.rcd -o out.png") and psnr_of("out.png") > 22
    monkeypatch.setattr(Toy, "error", 0.2)
    with pytest.raises(SystemExit, match="would be wrong; --force"):
        run("decompress a.rcd -o out.png")
    assert "far from" in run("decompress a.rcd -o out.png --force")


@pytest.mark.parametrize("owner, name", [(Toy, "denoise"), (Path, "replace")])
def test_sigterm_leaves_nothing_behind(run, monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, lambda *_: os.kill(os.getpid(), signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"):
        run("compress in.png -o a.rcd")
    assert os.listdir() == ["in.png"]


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
    Path("a.rcd").write_bytes(sent.to_bytes())
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(SystemExit, match=f"^error: .*{cause}.*$"):
        run(line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
