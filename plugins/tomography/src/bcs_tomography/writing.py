"""Writes a slice or a stack, in the format that the suffix names."""

from pathlib import Path

import numpy as np

import bcs
from bcs.app import files

TIFF = (".tif", ".tiff")
STACKS = (".npy", ".npz", ".mat", *TIFF)


def check_format(path: Path, slices: int) -> None:
    files.check_writable(path, images=True)
    if slices > 1 and path.suffix.lower() not in STACKS:
        raise bcs.InputError(f"{path} cannot hold {slices} slices. Use one of: {', '.join(STACKS)}")


def write(path: Path, name: str, pictures: list[np.ndarray]) -> None:
    """The values run from 0 to 1, which an image shows as black and white."""
    from PIL import Image

    if path.suffix.lower() not in files.LOSSLESS:
        files.write_array(path, name, pictures[0] if len(pictures) == 1 else np.stack(pictures))
    elif len(pictures) == 1:
        files.write_image(path, pictures[0])
    else:
        first, *others = (Image.fromarray(np.rint(255.0 * each).astype(np.uint8)) for each in pictures)
        with files.atomic(path) as temporary:
            first.save(temporary, save_all=True, append_images=others)
