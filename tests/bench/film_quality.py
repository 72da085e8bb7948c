"""A film's error and flicker at sampled frames, against its own build's converged pictures."""

import math
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from context import Context
from films import Film, baseline, frame_path
from harness import Topple, print_line
from image_metrics import pixels
from references import converged_frames, decibels

REGION = 16  # pixels a side
# The estimates are noisy, so this much worse counts as equal.
PSNR_TOLERANCE, RMS_TOLERANCE = 0.1, 1.02


@dataclass
class Errors:
    """Of one frame. All but the PSNR are RMS errors, in levels of 255."""

    psnr: float
    worst_region: float  # where a ghost or a lagging shadow would show
    flicker: float  # of the change to the next frame


def measure(ctx: Context, film: Film, topple: Topple, folder: Path, frame: int) -> Errors:
    """`folder` holds the build's film. Frames that were left out of it are drawn here."""
    pair = range(frame, frame + 2)
    if not all(frame_path(folder, k).exists() for k in pair):
        folder = ctx.folder / "pair"
        film.render(topple, folder, pair)
    before, after = (pixels(frame_path(folder, k)) for k in pair)
    truth, next_truth = converged_frames(ctx, topple, film.keyframes, pair,
                                         ctx.films.reference_samples, *film.flags)
    return Errors(decibels(truth.squared_error(before)),
                  math.sqrt(truth.worst_squared_error(before, REGION)),
                  math.sqrt((next_truth - truth).squared_error(after - before)))


def print_rms(label: str, old: list[float], new: list[float]) -> None:
    print_line(label, f"mean {mean(old):5.2f} to {mean(new):5.2f}, "
               f"worst {max(old):5.2f} to {max(new):5.2f}", "no more",
               mean(new) <= RMS_TOLERANCE * mean(old) and max(new) <= RMS_TOLERANCE * max(old))


def compare_quality(ctx: Context, film: Film, old_folder: Path, new_folder: Path) -> None:
    frames = film.sampled_frames(ctx.films.sampled_frames)
    old = [measure(ctx, film, baseline(ctx), old_folder, frame) for frame in frames]
    new = [measure(ctx, film, ctx.topple, new_folder, frame) for frame in frames]
    gain, frame = min((b.psnr - a.psnr, frame) for a, b, frame in zip(old, new, frames))
    print_line(f"  dB, {len(frames)} frames",
               f"mean {mean(e.psnr for e in old):5.1f} to {mean(e.psnr for e in new):5.1f}, "
               f"least gain {gain:+.1f} at frame {frame}", "none worse", gain >= -PSNR_TOLERANCE)
    print_rms(f"  worst {REGION}x{REGION} region", [e.worst_region for e in old],
              [e.worst_region for e in new])
    print_rms("  flicker", [e.flicker for e in old], [e.flicker for e in new])
