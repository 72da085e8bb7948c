"""Matte stills in path mode beside Cycles: the converged picture, and time to equal error."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from context import DENOISE, SMALL, Context, cycles_picture, run_peer
from harness import Topple, median_ratio, print_line, print_ratio, run_interleaved
from image_metrics import bias, psnr
from references import Reference, converged

MIN_CONVERGED_PSNR = 45
MAX_BIAS = 0.1  # levels out of 255
EQUAL_PSNR = 40
MAX_SAMPLES = 1024
GAIN_OF_FIRST_RELEASE = {"house": 19, "swarm": 20, "pile": 3}
MIN_GAIN_ON_CYCLES = GAIN_OF_FIRST_RELEASE | {"pile": 6}
MIN_GAIN_INDOORS = 30
# What Cycles with its denoiser makes of the room at 64 samples, given only a clipped 8-bit picture.
CLIPPED_ROOM_PSNR = 39.9
MIN_DENOISED_PSNR = 38
MAX_DENOISER_SECONDS = 0.5

Score = Callable[[Path], float]  # a picture's PSNR


@dataclass
class Crossing:
    """Where a PSNR falls between a power of two of samples and the next."""

    fewer: int
    share: float  # of the way from one's PSNR to the other's

    def between(self, cost: Callable[[int], float]) -> float:
        """PSNR is close to linear in the logarithm of the cost."""
        low = cost(self.fewer)
        return float(low * (cost(2 * self.fewer) / low) ** self.share if self.share else low)


def find_crossing(draw: Callable[[int], Path], score: Score, level: float) -> Crossing:
    fewer, below = 1, score(draw(1))
    if below >= level:
        return Crossing(1, 0)
    while (above := score(draw(2 * fewer))) < level:
        fewer, below = 2 * fewer, above
        if fewer >= MAX_SAMPLES:
            raise SystemExit(f"{fewer} samples reach only {above:.1f} dB, not {level:.1f}")
    return Crossing(fewer, (level - below) / (above - below))


def cycles_crossing(scene: Path, score: Score, engine: str = "cycles") -> Crossing:
    return find_crossing(partial(cycles_picture, scene, seed=1, engine=engine), score, EQUAL_PSNR)


def cycles_seconds(ctx: Context, scene: Path, samples: int, engine: str = "cycles") -> float:
    """Tracing and any denoising. Its clock also runs while a busy machine keeps it waiting."""
    times = run_peer(engine, scene, ctx.folder / "cycles.png", *SMALL, "--samples", samples,
                     "--threads", 1)
    running = min(times["cpu_s"] / times["wall_s"], 1)
    return float(times["trace_wall_s"] * running + times.get("denoise_cpu_s", 0))


class TimeToPsnr:
    """A call times one build of topple to a PSNR: its tracing, and its whole process."""

    def __init__(self, ctx: Context, topple: Topple, name: str, level: float, *flags: object):
        self.picture = ctx.picture
        self.render = partial(topple.draw, "render", ctx.scene(name, matte=True), ctx.picture,
                              *SMALL, *flags)
        self.crossing = find_crossing(self.draw, matte_reference(ctx, name).psnr, level)
        self.samples = self.crossing.between(float)

    def draw(self, samples: int) -> Path:
        self.render("--samples", samples)
        return self.picture

    def __call__(self) -> tuple[float, float]:
        costs = {samples: self.render("--samples", samples, "--threads", 1)
                 for samples in (self.crossing.fewer, 2 * self.crossing.fewer)}
        return (self.crossing.between(lambda samples: costs[samples].stages["tracing"]),
                self.crossing.between(lambda samples: costs[samples].cpu_seconds))


def matte_reference(ctx: Context, name: str) -> Reference:
    return converged(ctx, ctx.scene(name, matte=True), 8192 if name == "room" else 1024, *SMALL)


def draw_small(ctx: Context, scene: Path, samples: int, *flags: object) -> Path:
    return ctx.draw(scene, *SMALL, "--samples", samples, *flags)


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
    scene = ctx.scene(name, matte=True)
    theirs = cycles_crossing(scene, matte_reference(ctx, name).psnr)
    ours = TimeToPsnr(ctx, ctx.topple, name, EQUAL_PSNR)
    jobs = {"cycles": partial(theirs.between, partial(cycles_seconds, ctx, scene)), "topple": ours}
    if ctx.baseline:
        jobs["baseline"] = TimeToPsnr(ctx, ctx.baseline, name, EQUAL_PSNR)
    results = run_interleaved(ctx.rounds, jobs)
    tracing, whole = zip(*results["topple"])
    print_line(f"{name}, samples", f"{theirs.between(float):7.1f}   against {ours.samples:7.1f}")
    print_ratio(f"{name}, tracing", results["cycles"], tracing, MIN_GAIN_ON_CYCLES[name])
    print_ratio(f"{name}, all of topple", results["cycles"], whole)
    print_line(f"{name}, version 0.1.0", f"tracing was {GAIN_OF_FIRST_RELEASE[name]}x")
    if ctx.baseline:
        old = [median_ratio(results["cycles"], times) for times in zip(*results["baseline"])]
        print_line(f"{name}, baseline", f"tracing is {old[0]:.2f}x, all of it {old[1]:.2f}x")


def time_equal_error(ctx: Context) -> None:
    print(f"\nPath mode, 320x180, no denoiser: to {EQUAL_PSNR} dB, Cycles against topple")
    for name in ctx.stills:
        time_still_to_equal_error(ctx, name)


def time_to_denoised_cycles(ctx: Context, name: str, samples: int, minimum: float = 0,
                            *other_levels: float) -> None:
    scene = ctx.scene(name, matte=True)
    reached = matte_reference(ctx, name).psnr(cycles_picture(scene, samples, 1, "oidn"))
    ours = {level: TimeToPsnr(ctx, ctx.topple, name, level, *DENOISE)
            for level in (reached, *other_levels)}
    results = run_interleaved(
        ctx.rounds, {"cycles": partial(cycles_seconds, ctx, scene, samples, "oidn"), **ours})
    print_line(f"{name}, Cycles", f"{reached:7.1f} dB with {samples} samples")
    for level, timer in ours.items():
        print_ratio(f"{level:.1f} dB, {timer.samples:.1f} samples", results["cycles"],
                    [whole for _, whole in results[level]], minimum)


def time_with_denoisers(ctx: Context) -> None:
    print("\nBoth denoised, 320x180: Cycles' tracing and Open Image Denoise against all of topple")
    time_to_denoised_cycles(ctx, "room", 64, MIN_GAIN_INDOORS, CLIPPED_ROOM_PSNR)
    for name in ctx.stills:
        time_to_denoised_cycles(ctx, name, 16)


def measure_denoiser(ctx: Context) -> None:
    print("\nThe denoiser, on the matte swarm with 4 samples")
    scene, reference = ctx.scene("swarm", matte=True), matte_reference(ctx, "swarm")
    print_line("320x180, without", f"{reference.psnr(draw_small(ctx, scene, 4)):7.1f} dB")
    found = reference.psnr(draw_small(ctx, scene, 4, *DENOISE))
    print_line("320x180, with", f"{found:7.1f} dB", f"at least {MIN_DENOISED_PSNR} dB",
               found >= MIN_DENOISED_PSNR)
    plain = partial(ctx.still, scene, "--samples", 4)
    results = run_interleaved(ctx.rounds, {"without": plain, "with": partial(plain, *DENOISE)})
    extra = median(denoised.stages["tracing"] - noisy.stages["tracing"]
                   for noisy, denoised in zip(results["without"], results["with"]))
    print_line("1920x1080, extra time", f"{extra:7.3f} s", f"under {MAX_DENOISER_SECONDS} s",
               extra < MAX_DENOISER_SECONDS)
