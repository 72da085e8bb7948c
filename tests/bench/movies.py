"""The Phong house movie beside the ffmpeg program."""

import shutil
from functools import partial
from operator import attrgetter
from pathlib import Path
from statistics import median

from context import Context
from harness import ROOT, Cost, cost_of, median_ratio, print_line, run_interleaved

MAX_TIMES_FFMPEG = 2


def frames_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("frame_*.png"))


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
