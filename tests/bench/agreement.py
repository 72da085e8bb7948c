"""Glass, metal, mirrors, emitters and lights in path mode, against Cycles' converged pictures."""

from pathlib import Path
from typing import Any

from agreement_scenes import STILLS
from context import DENOISE, Context, cycles_picture
from harness import print_line
from image_metrics import pixels
from references import SEEDS, UNBIASED, Reference

HALF_SAMPLES = 512
MIN_UNBIASED_PSNR, MIN_DENOISED_PSNR = 45, 40
MIN_ROUGH_PSNR = 38  # the two model multiple scattering differently
MAX_LIGHT_ERROR = 0.02
DENOISED_SAMPLES = 256
# Cycles 3.4 is no standard here: its rough glass passes more of a lamp's light if that cannot be
# sampled directly, and up to a fifth less than a random walk on the microfacets (Heitz, 2016).
WITHOUT_TARGET = "rough-glass-lit"


def total_light(image: Any) -> float:
    value = image / 255
    dark = value <= 0.04045
    return float((value[dark] / 12.92).sum() + (((value[~dark] + 0.055) / 1.055) ** 2.4).sum())


def halves(ctx: Context, scene: Path, *flags: object) -> Reference:
    """Drawn afresh, since these are under test."""
    return Reference(*(pixels(ctx.draw(scene, *flags, "--set", f"render.seed={seed}"))
                       for seed in SEEDS))


def compare_still(ctx: Context, name: str) -> None:
    scene = ctx.scene(name)
    theirs = Reference(*(pixels(cycles_picture(scene, HALF_SAMPLES, seed, size=()))
                         for seed in SEEDS))
    for mode, minimum, flags in [
        ("unbiased", MIN_UNBIASED_PSNR, (*UNBIASED, "--samples", HALF_SAMPLES)),
        ("default", MIN_DENOISED_PSNR, (*DENOISE, "--samples", DENOISED_SAMPLES)),
    ]:
        ours = halves(ctx, scene, *flags)
        found = ours.psnr_of_halves(theirs)
        excess = total_light(ours.mean) / total_light(theirs.mean) - 1
        minimum = MIN_ROUGH_PSNR if name.startswith("rough") else minimum
        goal = f"at least {minimum} dB, within {MAX_LIGHT_ERROR:.0%}"
        print_line(f"{name}, {mode}", f"{found:7.1f} dB, light {excess:+6.2%}",
                   "" if name == WITHOUT_TARGET else goal,
                   found >= minimum and abs(excess) <= MAX_LIGHT_ERROR)


def compare_materials(ctx: Context) -> None:
    print("\nMaterials and lights against Cycles, 128x72, with the noise of both removed")
    for name in STILLS:
        compare_still(ctx, name)
