"""How clean denoised pictures are: the room's targets, PSNR as samples grow, dots and flicker."""

import itertools
import math
from pathlib import Path

from context import DENOISE, SMALL, Context
from hard_scenes import HELD_OUT
from harness import print_line
from image_metrics import pixels
from path_mode import matte_reference
from references import NO_DITHER, Reference, converged

DEFAULT_QUALITY = *DENOISE, "--samples", 4
MIN_DEFAULT_PSNR, MIN_FINAL_PSNR = 38, 43
FINAL_DEPTH = "--set", "render.depth=8"  # what --quality final raises the room's 4 to
SAMPLE_COUNTS = 1, 4, 16, 64, 256
HALF_SAMPLES = 1024
FLICKER_SIZE, FLICKER_HALF_SAMPLES = ("--size", "160x90"), 256
# At 160x90, a turn of 0.2 degrees a frame moves the picture by up to a pixel or so.
CAMERAS = {"still": (), "orbiting": ("--set", "camera.orbit_speed=6")}


def measure_room(ctx: Context) -> None:
    print("\nThe matte room, 320x180, against the unbiased picture of the same depth")
    scene, shallow = ctx.scene("room", matte=True), matte_reference(ctx, "room")
    final = "--quality", "final"
    for label, reference, minimum, flags in [
        ("default, depth 4", shallow, MIN_DEFAULT_PSNR, DEFAULT_QUALITY),
        ("final, held to depth 4", shallow, MIN_FINAL_PSNR, (*final, "--set", "render.depth=4")),
        ("final, its own depth 8", converged(ctx, scene, HALF_SAMPLES, *SMALL, *FINAL_DEPTH),
         MIN_FINAL_PSNR, final),
    ]:
        picture = ctx.draw(scene, *SMALL, *flags)
        found = reference.psnr(picture)
        print_line(label, f"{found:7.1f} dB, dots {reference.dots(picture):3.0f}",
                   f"at least {minimum} dB", found >= minimum)


def measure_rise(ctx: Context, name: str, scene: Path, reference: Reference) -> None:
    found, dots = [], []
    for samples in SAMPLE_COUNTS:
        picture = ctx.draw(scene, *SMALL, *DENOISE, *NO_DITHER, "--samples", samples)
        found.append(reference.psnr(picture))
        dots.append(reference.dots(picture))
    print_line(f"{name} ({reference.own_psnr:.0f} dB)",
               " ".join(f"{db:5.1f} /{level:3.0f}" for db, level in zip(found, dots)),
               "PSNR rises", all(a < b for a, b in itertools.pairwise(found)))


def measure_convergence(ctx: Context) -> None:
    print("\nDenoised, 320x180: dB / dots, the error of 255 that one pixel in 1000 exceeds")
    print_line("(the reference's PSNR)", " ".join(f"{count:10}" for count in SAMPLE_COUNTS))
    for name in *ctx.stills, "room":
        measure_rise(ctx, name, ctx.scene(name, matte=True), matte_reference(ctx, name))
    for name in HELD_OUT:
        scene = ctx.scene(name)
        measure_rise(ctx, name, scene, converged(ctx, scene, HALF_SAMPLES, *SMALL))


def flicker(ctx: Context, scene: Path, camera: tuple[str, ...], samples: int) -> float:
    """The RMS error of the change from frame 0 to frame 1. A camera has not moved in frame 0."""
    frames = [(*FLICKER_SIZE, "--frame", 0), (*FLICKER_SIZE, "--frame", 1, *camera)]
    before, after = (pixels(ctx.draw(scene, *frame, *DENOISE, *NO_DITHER, "--samples", samples))
                     for frame in frames)
    truths = [converged(ctx, scene, FLICKER_HALF_SAMPLES, *frame) for frame in frames]
    return math.sqrt((truths[1] - truths[0]).squared_error(after - before))


def measure_flicker(ctx: Context) -> None:
    print("\nFlicker, 160x90: RMS error of the change between two frames, of 255; 4 and 64 samples")
    for name in HELD_OUT:
        print_line(name, ";  ".join(
            f"{label} camera " + " ".join(f"{flicker(ctx, ctx.scene(name), camera, samples):5.2f}"
                                          for samples in (4, 64))
            for label, camera in CAMERAS.items()))
