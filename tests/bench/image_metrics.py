"""How far one picture is from another, in 8-bit sRGB values."""

import math
from pathlib import Path
from typing import Any


def pixels(path: Path) -> Any:
    # Imported late, since the simulation benchmarks work without them.
    import numpy
    from PIL import Image

    return numpy.asarray(Image.open(path).convert("RGB"), float)


def psnr(picture: Path, reference: Path) -> float:
    square = ((pixels(picture) - pixels(reference)) ** 2).mean()
    return 10 * math.log10(255**2 / square) if square else math.inf


def bias(picture: Path, reference: Path) -> float:
    return float((pixels(picture) - pixels(reference)).mean())


def ghosting(picture: Path, reference: Path, earlier_reference: Path) -> float:
    """The share of the earlier frame that, mixed into this one, best explains its error."""
    truth = pixels(reference)
    error, change = pixels(picture) - truth, pixels(earlier_reference) - truth
    change[abs(change) < 16] = 0  # the references' own noise is no motion
    return float((error * change).sum() / max((change**2).sum(), 1))
