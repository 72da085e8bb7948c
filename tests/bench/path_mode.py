"""Matte stills in path mode beside Cycles: the converged picture, speed, and the denoiser."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from context import SMALL, Context, cycles_picture, run_peer
from harness import print_line, print_ratio, run_interleaved
from image_metrics import bias, psnr

MIN_CONVERGED_PSNR = 45
MAX_BIAS = 0.1  # levels out of 255
EQUAL_PSNR = 40
MIN_GAIN_ON_CYCLES = {"house": 5, "swarm": 5, "pile": 2}
MIN_DENOISED_PSNR = 38
MAX_DENOISER_SECONDS = 0.5
DENOISE = "--set", "render.denoise=true"


@dataclass
class Crossing:
    """Where EQUAL_PSNR falls between a power of two of samples and the next."""

    fewer: int
    share: float  # of the way from one's PSNR to the other's

    def between(self, cost: Callable[[int], float]) -> float:
        """PSNR is close to linear in the logarithm of the cost."""
        return float(cost(self.fewer) ** (1 - self.share) * cost(2 * self.fewer) ** self.share)


def find_crossing(draw: Callable[[int], Path], reference: Path) -> Crossing:
    fewer, below = 2, psnr(draw(2), reference)
    while (above := psnr(draw(2 * fewer), reference)) < EQUAL_PSNR:
        fewer, below = 2 * fewer, above
        if fewer > 512:
            raise SystemExit(f"{fewer} samples come only within {above:.1f} dB of {reference}")
    return Crossing(fewer, (EQUAL_PSNR - below) / (above - below))


def cycles_crossing(scene: Path, reference: Path) -> Crossing:
    return find_crossing(partial(cycles_picture, scene, seed=1), reference)


def cycles_seconds(ctx: Context, scene: Path, samples: int) -> float:
    """Its own clock for tracing, which on one thread stands for CPU time."""
    flags = *SMALL, "--samples", samples, "--threads", 1
    return float(run_peer("cycles", scene, ctx.folder / "cycles.png", *flags)["trace_wall_s"])


def draw_small(ctx: Context, scene: Path, samples: int, *flags: object) -> Path:
    ctx.topple.draw("render", scene, ctx.picture, *SMALL, "--samples", samples, *flags)
    return ctx.picture


def compare_converged(ctx: Context) -> None:
    print(f"\nPath mode against Cycles, 320x180, {ctx.converged_samples} samples each")
    for name in ctx.stills:
        theirs = ctx.reference(name)
        ours = draw_small(ctx, ctx.scene(name, matte=True), ctx.converged_samples)
        found, offset = psnr(ours, theirs), bias(ours, theirs)
        print_line(name, f"{found:7.1f} dB", f"at least {MIN_CONVERGED_PSNR} dB",
                   found >= MIN_CONVERGED_PSNR)
        print_line(f"{name}, bias", f"{offset:+7.3f} of 255", f"within {MAX_BIAS}",
                   abs(offset) <= MAX_BIAS)


def time_still_to_equal_error(ctx: Context, name: str) -> None:
    scene, reference = ctx.scene(name, matte=True), ctx.reference(name)
    theirs = cycles_crossing(scene, reference)
    ours = find_crossing(partial(draw_small, ctx, scene), reference)

    def topple_seconds() -> tuple[float, float]:
        costs = {samples: ctx.still(scene, *SMALL, "--samples", samples)
                 for samples in (ours.fewer, 2 * ours.fewer)}
        return (ours.between(lambda samples: costs[samples].stages["tracing"]),
                ours.between(lambda samples: costs[samples].cpu_seconds))

    results = run_interleaved(ctx.rounds, {
        "cycles": partial(theirs.between, partial(cycles_seconds, ctx, scene)),
        "topple": topple_seconds})
    tracing, whole = zip(*results["topple"])
    print_line(f"{name}, samples",
               f"{theirs.between(float):7.1f}   against {ours.between(float):7.1f}")
    print_ratio(f"{name}, tracing", results["cycles"], tracing, MIN_GAIN_ON_CYCLES[name])
    print_ratio(f"{name}, all of topple", results["cycles"], whole)


def time_equal_error(ctx: Context) -> None:
    print(f"\nPath mode, 320x180, no denoiser: to {EQUAL_PSNR} dB, Cycles against topple")
    for name in ctx.stills:
        time_still_to_equal_error(ctx, name)


def measure_denoiser(ctx: Context) -> None:
    print("\nThe denoiser, on the matte swarm with 4 samples")
    scene, reference = ctx.scene("swarm", matte=True), ctx.reference("swarm")
    print_line("320x180, without", f"{psnr(draw_small(ctx, scene, 4), reference):7.1f} dB")
    found = psnr(draw_small(ctx, scene, 4, *DENOISE), reference)
    print_line("320x180, with", f"{found:7.1f} dB", f"at least {MIN_DENOISED_PSNR} dB",
               found >= MIN_DENOISED_PSNR)
    plain = partial(ctx.still, scene, "--samples", 4)
    results = run_interleaved(ctx.rounds, {"without": plain, "with": partial(plain, *DENOISE)})
    extra = median(denoised.stages["tracing"] - noisy.stages["tracing"]
                   for noisy, denoised in zip(results["without"], results["with"]))
    print_line("1920x1080, extra time", f"{extra:7.3f} s", f"under {MAX_DENOISER_SECONDS} s",
               extra < MAX_DENOISER_SECONDS)
