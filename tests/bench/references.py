"""Converged pictures as two independent halves, so that their own noise drops out of an error.

If the halves a and b are unbiased, the mean of (x - a)(x - b) is x's squared error from the truth.
Values are sRGB, from 0 to 255.
"""

import math
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from context import Context, cached
from harness import Topple
from image_metrics import pixels

SEEDS = 101, 102
UNBIASED = "--set", "render.caustics=true", "--set", "render.denoise=false"
NO_DITHER = "--set", "render.dither=false"
MAX_PSNR = 60  # rounding to 8 bits costs as much
DOTS_PERCENTILE = 99.9


def decibels(square: float) -> float:
    return 10 * math.log10(255**2 / max(square, 255**2 / 10 ** (MAX_PSNR / 10)))


@dataclass
class Reference:
    a: Any
    b: Any

    def __sub__(self, other: "Reference") -> "Reference":
        return Reference(self.a - other.a, self.b - other.b)

    @property
    def mean(self) -> Any:
        return (self.a + self.b) / 2

    @property
    def own_psnr(self) -> float:
        return decibels(((self.a - self.b) ** 2).mean() / 4)

    def squared_error(self, image: Any) -> float:
        return max(float(((image - self.a) * (image - self.b)).mean()), 0)

    def worst_squared_error(self, image: Any, side: int) -> float:
        """The greatest in any square of a grid with this many pixels a side."""
        errors = ((image - self.a) * (image - self.b)).mean(2)
        rows, columns = (length // side for length in errors.shape)
        squares = errors[:rows * side, :columns * side].reshape(rows, side, columns, side)
        return max(float(squares.mean((1, 3)).max()), 0)

    def psnr(self, picture: Path) -> float:
        return decibels(self.squared_error(pixels(picture)))

    def psnr_of_halves(self, other: "Reference") -> float:
        """Between the two truths, with the noise of both removed."""
        return decibels(((self.a - other.a) * (self.b - other.b)).mean())

    def dots(self, picture: Path) -> float:
        """The error that one pixel in 1000 exceeds, from the range between the halves."""
        import numpy

        image = pixels(picture)
        nearest = image.clip(numpy.minimum(self.a, self.b), numpy.maximum(self.a, self.b))
        return float(numpy.percentile(abs(image - nearest).max(2), DOTS_PERCENTILE))


def deep_pixels(path: Path) -> Any:
    """Pillow would drop the low 8 of a PNG's 16 bits."""
    import numpy

    raw = subprocess.check_output(["ffmpeg", "-nostdin", "-v", "error", "-i", path,
                                   *"-f rawvideo -pix_fmt rgb48be -".split()])
    return numpy.frombuffer(raw, ">u2").reshape(pixels(path).shape) / 257


def half_flags(samples: int, seed: int) -> tuple[object, ...]:
    return ("--samples", samples, *UNBIASED, *NO_DITHER, "--set", "render.bits=16",
            "--set", f"render.seed={seed}")


def converged(ctx: Context, scene: Path, samples: int, *flags: object) -> Reference:
    """topple's unbiased picture, with `samples` in each half. It is kept between runs."""
    def half(seed: int) -> Any:
        settings = *flags, *half_flags(samples, seed)
        draw = partial(ctx.topple.draw, "render", scene)
        return deep_pixels(cached(scene, settings, ".png", lambda path: draw(path, *settings)))

    return Reference(*map(half, SEEDS))


def converged_frames(ctx: Context, topple: Topple, source: Path, frames: range, samples: int,
                     *flags: object) -> Iterator[Reference]:
    """The same for consecutive frames, by this build or by the baseline."""
    def half(seed: int) -> list[Path]:
        settings = *flags, "--frames", f"{frames[0]}:{frames[-1]}", *half_flags(samples, seed)
        folder = cached(source, (topple is ctx.topple, *settings), "",
                        lambda path: topple.draw("render", source, path, *settings))
        return sorted(folder.glob("frame_*.png"))

    return (Reference(deep_pixels(a), deep_pixels(b)) for a, b in zip(*map(half, SEEDS)))
