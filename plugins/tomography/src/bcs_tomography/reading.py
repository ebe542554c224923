"""Files to arrays: sinograms, angles, and the geometry in the Helsinki challenge's files."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import bcs
from bcs.app import files

SINOGRAMS = ("sinogram", "sino", "projections", "data", "y")
ANGLES = ("angles", "theta", "angle")
LENGTHS = {
    "distanceSourceOrigin": "source_distance",
    "distanceSourceDetector": "detector_distance",
    "pixelSizePost": "bin_width",
}
CHALLENGE_SIZE = 512  # the side of the challenge's answers, in pixels of effectivePixelSizePost


@dataclass
class Recording:
    """What one file holds."""

    values: np.ndarray  # two axes, or three for a stack, in the file's order
    angles: np.ndarray | None = None
    lengths: dict[str, float] = field(default_factory=dict)  # by the names of the command's options
    width: float | None = None  # of the slice


def read_recording(path: Path, var: str | None = None, decimal: str | None = None) -> Recording:
    if path.suffix.lower() in files.IMAGES:
        with files.reading(path):
            return Recording(_pages(path))
    file = files.ArrayFile(path, files.Layout(decimal=decimal))
    name = _choose(file, SINOGRAMS, "Say which is the sinogram with --var NAME", var)
    with files.reading(path):
        table = file.variables[name]()
        values = _real(table.values)
        if values.ndim not in (2, 3) or not values.size:
            raise bcs.InputError(
                f"a sinogram has two axes and a stack three, but its shape is {values.shape}"
            )
        facts = _facts(file, name.rpartition(".")[0])
        angles = next((_real(facts[key]).ravel() for key in ANGLES if key in facts), None)
        lengths = {ours: float(facts[key].item()) for key, ours in LENGTHS.items() if key in facts}
        pixel = facts.get("effectivePixelSizePost")
        return Recording(values, angles, lengths, None if pixel is None else CHALLENGE_SIZE * pixel.item())


def read_angles(words: str, decimal: str | None = None) -> np.ndarray:
    """From a file, from FIRST:LAST:COUNT, or from a list with commas."""
    if Path(words).is_file() or (Path(words).suffix[1:2].isalpha() and ":" not in words):
        file = files.ArrayFile(words, files.Layout(decimal=decimal), is_vector=True)
        values = file.load(_choose(file, ANGLES, "Name the angles 'angles'")).values
        with files.reading(Path(words)):
            if values.size != max(values.shape, default=1):
                raise bcs.InputError(
                    f"the angles must be one row or one column, not a table of {values.shape}"
                )
            return _real(values).ravel()
    try:
        if ":" not in words:
            return np.array([float(word) for word in words.split(",")])
        first, last, count = words.split(":")
        if 0 < int(count) <= 1_000_000:
            with np.errstate(all="ignore"):
                return np.linspace(float(first), float(last), int(count))
    except ValueError:
        pass
    raise bcs.InputError(
        f"cannot read the angles '{words}'. Give FIRST:LAST:COUNT such as 0:165:12, a list such as 0,45,90, "
        "or a file"
    )


def _pages(path: Path) -> np.ndarray:
    """An image's values as they are stored, with a third axis if it has several pages."""
    from PIL import Image, ImageSequence

    pages = []
    with Image.open(path, formats=["PNG", "BMP", "GIF", "TIFF", "PPM", "JPEG", "WEBP"]) as image:
        for page in ImageSequence.Iterator(image):
            if page.mode == "F" or page.mode.startswith("I"):
                pages.append(np.array(page))
                continue
            colours = np.array(page.convert("RGB"))
            if np.ptp(colours, axis=2).max() > 8:
                raise bcs.InputError("it is in colour, as a plot is. Save the sinogram's own values in grey")
            pages.append(colours[..., 1])
    if len({page.shape for page in pages}) > 1:
        raise bcs.InputError("its pages differ in size")
    return _real(pages[0] if len(pages) == 1 else np.stack(pages))


def _real(values: np.ndarray) -> np.ndarray:
    values = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    if values.dtype.kind not in "biuf":
        raise bcs.InputError(f"it must hold real numbers, not {values.dtype}")
    return values.astype(float)


def _choose(file: files.ArrayFile, usual: tuple[str, ...], advice: str, name: str | None = None) -> str:
    """The variable that is named, or else the only one, or the one with the most usual name."""
    names = list(file.variables)
    if name is not None or len(names) == 1:
        return file.choose("", name)
    for wanted in usual:
        if len(found := [each for each in names if each.rpartition(".")[2].lower() == wanted]) == 1:
            return found[0]
    raise bcs.InputError(f"{file.path} holds {files.listed(names)}. {advice}")


def _facts(file: files.ArrayFile, group: str) -> dict[str, np.ndarray]:
    """The angles and lengths that lie beside the sinogram, or in a struct `parameters` beside it."""
    facts, wanted = {}, {*ANGLES, *LENGTHS, "effectivePixelSizePost"}
    for name, load in file.variables.items():
        parent, _, leaf = name.rpartition(".")
        if parent not in (group, f"{group}.parameters".lstrip(".")):
            continue
        if leaf in wanted:
            facts[leaf] = load().values
        elif leaf == "parameters":
            struct = load().values
            facts |= {key: struct[key].item() for key in wanted.intersection(struct.dtype.names or ())}
    return facts
