"""Matte stills in path mode beside Cycles: the converged picture, speed, and the denoiser."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from harness import print_line, print_ratio, take_turns
from pictures import bias, decibels
from rig import SMALL, Rig, cycles_picture, run_peer

LEAST_CONVERGED_DECIBELS = 45
MOST_BIAS = 0.1  # levels out of 255
EQUAL_DECIBELS = 40
LEAST_GAIN_ON_CYCLES = {"house": 5, "swarm": 5, "pile": 2}
LEAST_DENOISED_DECIBELS = 38
MOST_DENOISER_SECONDS = 0.5
DENOISE = "--set", "render.denoise=true"


@dataclass
class Crossing:
    """Where EQUAL_DECIBELS falls between a power of two of samples and the next."""

    fewer: int
    share: float  # of the way from one's decibels to the other's

    def between(self, cost: Callable[[int], float]) -> float:
        """Decibels are close to linear in the logarithm of the cost."""
        return float(cost(self.fewer) ** (1 - self.share) * cost(2 * self.fewer) ** self.share)


def find_crossing(draw: Callable[[int], Path], reference: Path) -> Crossing:
    fewer, below = 2, decibels(draw(2), reference)
    while (above := decibels(draw(2 * fewer), reference)) < EQUAL_DECIBELS:
        fewer, below = 2 * fewer, above
        if fewer > 512:
            raise SystemExit(f"{fewer} samples come only within {above:.1f} dB of {reference}")
    return Crossing(fewer, (EQUAL_DECIBELS - below) / (above - below))


def cycles_crossing(scene: Path, reference: Path) -> Crossing:
    return find_crossing(partial(cycles_picture, scene, seed=1), reference)


def cycles_seconds(rig: Rig, scene: Path, samples: int) -> float:
    """Its own clock for tracing, which on one thread stands for CPU time."""
    flags = *SMALL, "--samples", samples, "--threads", 1
    return float(run_peer("cycles", scene, rig.folder / "cycles.png", *flags)["trace_wall_s"])


def draw_small(rig: Rig, scene: Path, samples: int, *flags: object) -> Path:
    rig.topple.draw("render", scene, rig.picture, *SMALL, "--samples", samples, *flags)
    return rig.picture


def compare_converged(rig: Rig) -> None:
    print(f"\nPath mode against Cycles, 320x180, {rig.converged_samples} samples each")
    for name in rig.stills:
        theirs = rig.reference(name)
        ours = draw_small(rig, rig.scene(name, matte=True), rig.converged_samples)
        found, offset = decibels(ours, theirs), bias(ours, theirs)
        print_line(name, f"{found:7.1f} dB", f"at least {LEAST_CONVERGED_DECIBELS} dB",
                   found >= LEAST_CONVERGED_DECIBELS)
        print_line(f"{name}, bias", f"{offset:+7.3f} of 255", f"within {MOST_BIAS}",
                   abs(offset) <= MOST_BIAS)


def race_to_equal_error(rig: Rig, name: str) -> None:
    scene, reference = rig.scene(name, matte=True), rig.reference(name)
    theirs = cycles_crossing(scene, reference)
    ours = find_crossing(partial(draw_small, rig, scene), reference)

    def topple_seconds() -> tuple[float, float]:
        costs = {samples: rig.still(scene, *SMALL, "--samples", samples)
                 for samples in (ours.fewer, 2 * ours.fewer)}
        return (ours.between(lambda samples: costs[samples].stages["tracing"]),
                ours.between(lambda samples: costs[samples].cpu_seconds))

    results = take_turns(rig.rounds, {
        "cycles": partial(theirs.between, partial(cycles_seconds, rig, scene)),
        "topple": topple_seconds})
    tracing, whole = zip(*results["topple"])
    print_line(f"{name}, samples",
               f"{theirs.between(float):7.1f}   against {ours.between(float):7.1f}")
    print_ratio(f"{name}, tracing", results["cycles"], tracing, LEAST_GAIN_ON_CYCLES[name])
    print_ratio(f"{name}, all of topple", results["cycles"], whole)


def time_equal_error(rig: Rig) -> None:
    print(f"\nPath mode, 320x180, no denoiser: to {EQUAL_DECIBELS} dB, Cycles against topple")
    for name in rig.stills:
        race_to_equal_error(rig, name)


def judge_denoiser(rig: Rig) -> None:
    print("\nThe denoiser, on the matte swarm with 4 samples")
    scene, reference = rig.scene("swarm", matte=True), rig.reference("swarm")
    print_line("320x180, without", f"{decibels(draw_small(rig, scene, 4), reference):7.1f} dB")
    found = decibels(draw_small(rig, scene, 4, *DENOISE), reference)
    print_line("320x180, with", f"{found:7.1f} dB", f"at least {LEAST_DENOISED_DECIBELS} dB",
               found >= LEAST_DENOISED_DECIBELS)
    plain = partial(rig.still, scene, "--samples", 4)
    results = take_turns(rig.rounds, {"without": plain, "with": partial(plain, *DENOISE)})
    extra = median(denoised.stages["tracing"] - noisy.stages["tracing"]
                   for noisy, denoised in zip(results["without"], results["with"]))
    print_line("1920x1080, extra time", f"{extra:7.3f} s", f"under {MOST_DENOISER_SECONDS} s",
               extra < MOST_DENOISER_SECONDS)
