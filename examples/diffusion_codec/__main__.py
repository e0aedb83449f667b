"""Compresses pictures with a diffusion model and reverse channel coding."""

import argparse
import io
import math
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import codec
import old_files
import pictures
from container import LONGEST_SIDE, MAGIC, CodecError, File, digest, drift

import rcc

HARMLESS_DRIFT = 1.0
"""In levels out of 255, root mean square."""


def compress(options: argparse.Namespace) -> tuple[bytes, str]:
    pixels = pictures.read(options.input, options.fit)
    quality = options.quality or (100 if options.bytes or options.psnr else 30)
    settings = options.bytes, options.psnr, options.method, options.effort
    file, decoded = codec.compress(pixels, load(options), quality, *settings)
    data, psnr = file.to_bytes(), pictures.psnr(pixels, decoded)
    report = (
        f"{file.width}x{file.height} in {len(data)} bytes, "
        f"{8 * len(data) / (file.width * file.height):.2f} bits a pixel, PSNR {psnr:.1f} dB"
    )
    if options.psnr and psnr < options.psnr:
        report += (
            f", short of {options.psnr:g} dB: the size, the quality or the model allows no more"
        )
    return data, report


def decompress(options: argparse.Namespace) -> tuple[bytes, str]:
    if options.output.suffix.lower() != ".png":
        raise CodecError("the output is a PNG, so its name must end in .png")
    file = File.from_bytes(options.input.read_bytes())
    if file.magic == MAGIC:
        result = codec.decompress(file, load(options), options.force, options.realistic)
    elif options.realistic:
        raise CodecError("--realistic needs a file of this release")
    else:
        from network import OldNetwork

        result = old_files.decompress(file, OldNetwork(options.model), options.force)
    report = verdict(file, result, options.force)
    png = io.BytesIO()
    pictures.to_image(pictures.to_pixels(result.shown, file.grey)).save(png, "PNG")
    return png.getvalue(), report


def verdict(file: File, result: codec.Decompressed, force: bool) -> str:
    """Says how near the picture is to the compressor's, or refuses it."""
    if not file.whole:
        return f"the file is cut or damaged, so this is step {result.steps} of {file.steps}"
    levels = drift(file, result.estimate)
    if levels == math.inf and not force:
        raise CodecError(f"{codec.ASTRAY}; --force writes it anyway")
    if levels > HARMLESS_DRIFT:
        how_far = "far" if levels == math.inf else f"about {levels:.0f} levels in 255"
        return f"the model computes differently here, so this is {how_far} from the compressor's"
    if digest(result.sample) == file.digest:
        return "the final sample is the compressor's, bit for bit"
    return "not bit for bit, as the model rounds differently here, but within about 1 level in 255"


def load(options: argparse.Namespace) -> codec.Model:
    # Importing torch takes seconds, which a refusal should not wait for.
    from network import Network

    return Network(options.model, options.device, options.dtype, options.threads)


def write(path: Path, data: bytes | None) -> None:
    """Replaces the file at once. Without data it only tries, so as to fail before a long run."""
    path = path.resolve()
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise CodecError(f"cannot write {path}: it must be a file in a folder that exists")
    with TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
        if data is not None:
            (draft := Path(folder, "output")).write_bytes(data)
            draft.replace(path)


def decibels(text: str) -> float:
    if not 0 < float(text) <= 100:
        raise argparse.ArgumentTypeError("must be above 0, and at most 100")
    return float(text)


def up_to(most: int, least: int = 1) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most}")
        return int(text)

    return integer


def parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("input", type=Path)
    shared.add_argument("-o", "--output", type=Path, required=True)
    shared.add_argument("--model", default=codec.DEFAULT_MODEL, help="a hub name or a folder")
    shared.add_argument("--device", default="cpu", help="torch's name for it, such as cuda (cpu)")
    shared.add_argument("--dtype", choices=["float32", "float16", "bfloat16"], default="float32")
    shared.add_argument("--threads", type=up_to(1024), default=1, help="for the model on a CPU (1)")

    top = argparse.ArgumentParser(prog="diffusion_codec", description=__doc__)
    commands = top.add_subparsers(dest="command", required=True)
    command = commands.add_parser("compress", parents=[shared], help="a picture to a file")
    command.add_argument(
        "-q", "--quality", type=up_to(100), help="1 to 100 (30, or 100 with --bytes or --psnr)"
    )
    command.add_argument(
        "--bytes", type=up_to(1 << 40, codec.LEAST_BYTES), help="the most that the file may take"
    )
    command.add_argument("--psnr", type=decibels, help="stop once the picture has so many dB")
    command.add_argument("--fit", type=up_to(LONGEST_SIDE), help="shrink the longer side to this")
    command.add_argument(
        "--method", choices=["budget", "auto", "trellis", "dither", "orc"], default="budget"
    )
    command.add_argument("--effort", type=up_to(9), default=5, help="1 to 9 (5)")
    command.set_defaults(run=compress)
    command = commands.add_parser("decompress", parents=[shared], help="a file to a PNG")
    command.add_argument("--realistic", action="store_true", help="make up the missing detail")
    command.add_argument("--force", action="store_true", help="write it however far it drifted")
    command.set_defaults(run=decompress)
    return top


def main() -> None:
    options = parser().parse_args()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        if options.output.exists() and options.output.samefile(options.input):
            raise CodecError("the output would replace the input")
        write(options.output, None)
        data, report = options.run(options)
        write(options.output, data)
    except (CodecError, rcc.Error, OSError) as error:
        sys.exit("error: " + " ".join(str(error).split()))
    except KeyboardInterrupt:
        sys.exit(130)
    print(f"{options.output}: {report}")


if __name__ == "__main__":
    main()
