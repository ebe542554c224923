"""An image beside its reconstruction."""

from pathlib import Path

import numpy as np

from bcs.core.problem import Instance
from bcs.files import atomic

SIDE = 320  # pixels to which a small image is enlarged
MARGIN = 24


def draw_recovery(path: Path, instance: Instance, estimate: np.ndarray) -> None:
    """The original, the estimate, and the wrong bits, with no pixel lost at any size."""
    from PIL import Image, ImageDraw

    assert instance.shape and instance.signal is not None
    wrong = (estimate > 0.5) != instance.signal
    views = {
        "original": instance.signal,
        f"from {instance.problem.m:,} measurements": estimate,
        f"{np.count_nonzero(wrong):,} wrong bits": wrong,
    }
    zoom = max(SIDE // max(instance.shape), 1)
    height, width = (side * zoom for side in instance.shape)
    stride = max(width, SIDE * 2 // 3) + MARGIN
    sheet = Image.new("L", (3 * stride + MARGIN, height + 5 * MARGIN // 2), 225)
    for k, (title, values) in enumerate(views.items()):
        pixels = (255 * values.reshape(instance.shape)).round().astype(np.uint8)
        sheet.paste(
            Image.fromarray(pixels.repeat(zoom, 0).repeat(zoom, 1)), (MARGIN + k * stride, 3 * MARGIN // 2)
        )
        ImageDraw.Draw(sheet).text((MARGIN + k * stride, MARGIN // 2), title, 0, font_size=15)
    with atomic(path) as temporary:
        sheet.save(temporary, compress_level=1)
