"""Picture files to pixels and back."""

import io
import math
import warnings
from pathlib import Path

import numpy as np
from container import LONGEST_SIDE, Array, CodecError, Pixels
from PIL import Image, ImageCms, ImageOps


def read(path: Path, fit: int | None = None) -> Pixels:
    """The picture as a viewer shows it, shrunk if need be to `fit` pixels on its longer side."""
    try:
        with warnings.catch_warnings(), Image.open(path) as image:
            warnings.simplefilter("ignore")  # Of flaws in metadata that Pillow gets past.
            if fit is None and max(image.size) > LONGEST_SIDE:
                raise CodecError(f"{path} has a side over {LONGEST_SIDE} pixels: try --fit 64")
            # Cameras put previews and depth maps in a JPEG's further frames.
            if getattr(image, "is_animated", False) and image.format != "MPO":
                raise CodecError(f"{path} has several frames, and the codec takes one")
            plain = to_plain(ImageOps.exif_transpose(image))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise CodecError(f"cannot read {path} as a picture: {error}") from error
    if fit is not None:
        plain.thumbnail((fit, fit), Image.Resampling.LANCZOS)
    pixels = np.asarray(plain)
    return pixels[..., :1] if (pixels == pixels[..., :1]).all() else pixels


def to_plain(image: Image.Image) -> Image.Image:
    """Converts to 8-bit sRGB, or refuses where that would change what is seen."""
    if image.mode in ("I", "F"):
        raise CodecError("the picture's values have no set range: save it as a PNG")
    if image.has_transparency_data and np.asarray(image.convert("RGBA"))[..., 3].min() < 255:
        raise CodecError("the picture has transparent pixels: flatten it on a background first")
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I;16"):  # Pillow's own conversion clips at 255.
        image = Image.fromarray(np.rint(np.asarray(image) / 257).astype(np.uint8))
    if profile:
        if image.mode in ("1", "L", "LA") and profile[16:20] == b"GRAY":
            image = image.convert("L")
        elif image.mode != "CMYK":
            image = image.convert("RGB")
        try:
            srgb = ImageCms.createProfile("sRGB")
            transform = ImageCms.buildTransform(io.BytesIO(profile), srgb, image.mode, "RGB")
        except ImageCms.PyCMSError as error:
            raise CodecError(f"the picture's colour profile is unusable: {error}") from error
        return transform.apply(image)
    return image.convert("RGB")


def to_pixels(picture: Array, grey: bool) -> Pixels:
    """From RGB values of -1 to 1."""
    values = picture.mean(axis=2, keepdims=True) if grey else picture
    pixels: Pixels = np.rint((values + 1) * 127.5).astype(np.uint8)
    return pixels


def to_image(pixels: Pixels) -> Image.Image:
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def psnr(original: Pixels, decoded: Pixels) -> float:
    error = np.mean((original.astype(float) - decoded) ** 2)
    return 10 * math.log10(255**2 / error) if error else math.inf
