"""Whole movies: the denoised swarm beside Cycles, and the house beside the ffmpeg program."""

import json
import shutil
from functools import partial
from operator import attrgetter
from pathlib import Path
from statistics import mean, median

from context import DENOISE, SMALL, Context, cached
from harness import ROOT, Cost, cost_of, median_ratio, print_line, print_ratio, run_interleaved
from image_metrics import psnr, ghosting
from path_mode import EQUAL_PSNR, cycles_crossing, cycles_seconds

SAMPLES_TO_TRY = 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64
CYCLES_FRAMES = 10, 30, 50  # the middles of the movie's thirds
MIN_GAIN_ON_CYCLES = 15
MAX_GHOSTING = 0.05
MAX_TIMES_FFMPEG = 2


def frames_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("frame_*.png"))


def frame_as_scene(ctx: Context, scene: Path, keyframes: Path, frame: int) -> Path:
    """The scene as a still of that frame, for a peer."""
    still = json.loads(scene.read_text())
    rows = [row for row in ctx.topple.table(keyframes) if int(row["frame"]) == frame]
    for body, row in zip(still["bodies"], rows):
        body["position"] = [float(row[axis]) for axis in "xyz"]
    path = ctx.folder / f"{scene.stem}-{frame}.json"
    path.write_text(json.dumps(still))
    return path


def time_falling_swarm(ctx: Context) -> None:
    print("\nThe matte swarm falling for a second, 320x180: Cycles against topple's whole process")
    scene, falling = ctx.scene("swarm", matte=True), ("--set", "time.duration=1")
    keyframes, folder = ctx.folder / "falling.tpk", ctx.folder / "falling"
    ctx.topple.simulate(scene, keyframes, *falling)
    flags = *SMALL, "--samples", ctx.converged_samples, "--set", "render.seed=1"
    truths = frames_in(cached(keyframes, flags, "",
                              lambda path: ctx.topple.draw("render", keyframes, path, *flags)))

    def movie(samples: int) -> float:
        return ctx.topple.draw("render", scene, folder, *falling, *SMALL, *DENOISE,
                               "--samples", samples, "--threads", 1).cpu_seconds

    for samples in SAMPLES_TO_TRY:
        movie(samples)
        worst = min(map(psnr, frames_in(folder), truths))
        if worst >= EQUAL_PSNR:
            break
    print_line(f"worst frame, {samples} samples", f"{worst:7.1f} dB",
               f"at least {EQUAL_PSNR} dB", worst >= EQUAL_PSNR)
    # Three frames back is far enough that a soft edge does not pass for a trail.
    trail = max(map(ghosting, frames_in(folder)[3:], truths[3:], truths))
    print_line("worst ghosting", f"{trail:7.1%}", f"under {MAX_GHOSTING:.0%}", trail < MAX_GHOSTING)
    stills = {frame_as_scene(ctx, scene, keyframes, frame): truths[frame]
              for frame in CYCLES_FRAMES}
    crossings = {still: cycles_crossing(still, partial(psnr, reference=truth))
                 for still, truth in stills.items()}

    def cycles_movie() -> float:
        return len(truths) * mean(crossing.between(partial(cycles_seconds, ctx, still))
                                  for still, crossing in crossings.items())

    results = run_interleaved(ctx.rounds,
                              {"cycles": cycles_movie, "topple": partial(movie, samples)})
    print_ratio(f"{len(truths)} frames", results["cycles"], results["topple"], MIN_GAIN_ON_CYCLES)


def house_movie(ctx: Context, seconds: float | None, *flags: object) -> Cost:
    shutil.rmtree(ctx.folder / "house", ignore_errors=True)
    length = ("--set", f"time.duration={seconds}") if seconds else ()
    return ctx.topple.draw("movie", ROOT / "scenes/house.json", ctx.folder / "house.mp4",
                           "--mode", "phong", "--samples", 4, "--size", "1920x1080", *length,
                           *flags)


def time_against_ffmpeg(ctx: Context, label: str, goal: str, *flags: object) -> None:
    results = run_interleaved(ctx.rounds, {
        "topple": partial(house_movie, ctx, ctx.movie_seconds, *flags),
        "ffmpeg": partial(cost_of, *"ffmpeg -nostdin -v error -y -framerate 60".split(),
                          "-i", ctx.folder / "house/frame_%05d.png",
                          *"-c:v libx264 -preset veryfast -crf 18 -pix_fmt yuv420p".split(),
                          ctx.folder / "ffmpeg.mp4")})
    ours, theirs = ([cost.cpu_seconds for cost in results[name]] for name in ("topple", "ffmpeg"))
    ratio, count = median_ratio(ours, theirs), len(frames_in(ctx.folder / "house"))
    print_line(f"{count} frames, {label}",
               f"{median(ours):7.2f} s against {median(theirs):7.2f} s {ratio:6.2f}x",
               goal, ratio <= MAX_TIMES_FFMPEG)
    stages = min(results["topple"], key=attrgetter("cpu_seconds")).stages
    print_line("topple's best, a frame",
               ", ".join(f"{stage} {1e3 * s / count:.1f}" for stage, s in stages.items()) + " ms")


def time_house_movie(ctx: Context) -> None:
    print("\nThe house movie, Phong, 1920x1080, 4 samples, against ffmpeg encoding its frames")
    time_against_ffmpeg(ctx, "as shipped", f"at most {MAX_TIMES_FFMPEG}x")
    time_against_ffmpeg(ctx, "orbiting", "", "--set", "camera.orbit=24")
