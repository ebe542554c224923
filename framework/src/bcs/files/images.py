"""Binary images: the darker of two grey levels is 0, and the lighter is 1."""

import warnings
from pathlib import Path

import numpy as np

from bcs.core.errors import InputError, require_range
from bcs.core.limits import MAX_SIDE
from bcs.files.output import atomic
from bcs.files.table import reading

LOSSLESS = (".png", ".bmp", ".gif", ".tif", ".tiff", ".pbm", ".pgm")
IMAGES = (*LOSSLESS, ".jpg", ".jpeg", ".webp")


def read_grey(path: Path) -> np.ndarray:
    """An image's brightness from 0 to 1, as a viewer shows it: upright, and on white where it is clear."""
    from PIL import Image, ImageOps

    too_large = InputError(f"the image is past the limit of {MAX_SIDE:,} pixels")
    try:
        with warnings.catch_warnings(action="ignore"):
            file = Image.open(path, formats=["PNG", "BMP", "GIF", "TIFF", "PPM", "JPEG", "WEBP"])
    except Image.DecompressionBombError:
        raise too_large from None
    with file:
        if file.width * file.height > MAX_SIDE:
            raise too_large
        if (frames := getattr(file, "n_frames", 1)) > 1:
            raise InputError(f"it holds {frames} images. Save the one that you want on its own")
        image = ImageOps.exif_transpose(file) or file
        if image.mode == "F" or image.mode.startswith("I"):
            return np.asarray(image) / (1 if image.mode == "F" else 65535)
        white = Image.new("RGBA", image.size, "white")
        return np.asarray(Image.alpha_composite(white, image.convert("RGBA")).convert("L")) / 255


def read_image(path: str | Path, size: int | None = None) -> np.ndarray:
    """A 2-D array of 0 and 1. With `size`, it is size x size, and each pixel is the majority of its area."""
    from PIL import Image

    if size is not None:
        require_range("size", size, 1, int(MAX_SIDE**0.5))
    with reading(Path(path)):
        grey = read_grey(Path(path))
        low, high = grey.min(), grey.max()
        share = (grey - low) / (high - low) if high != low else grey
        # Soft edges and JPEG's ripples are rounded away, but a picture that is really grey is not binary.
        if high != low and not np.mean(np.abs(share - 0.5) > 0.25) >= 0.9:
            raise InputError(
                f"the image has {np.unique(grey).size} grey levels, and a binary signal has two. "
                "Convert it to black and white"
            )
    bits = share > 0.5
    if size is not None:
        bits = np.asarray(Image.fromarray(bits.astype(np.float32)).resize((size, size), Image.Resampling.BOX))
    return (bits >= 0.5).astype(np.float64)


def write_image(path: str | Path, array: np.ndarray) -> None:
    """Write values from 0 (black) to 1 (white)."""
    from PIL import Image

    if Path(path).suffix.lower() not in LOSSLESS:
        raise InputError(f"cannot write the image {path}. Use one of: {', '.join(LOSSLESS)}")
    with atomic(path) as temporary:
        Image.fromarray(np.rint(255.0 * np.clip(array, 0, 1)).astype(np.uint8)).save(temporary)
