"""What resuming costs, how memory follows a movie's length, and how well a budget is met."""

import json
import shutil
from statistics import median

from context import Context
from harness import ROOT, Cost, cost_of, print_line

MAX_CONFIRMING_SECONDS = 3
MAX_MEMORY_GROWTH = 1.1
MAX_BUDGET_ERROR = 0.15
HOUSE = ROOT / "scenes/house.json"


def topple(ctx: Context, *words: object) -> Cost:
    return cost_of(ctx.topple.program, *words, "--quiet")


def time_up_to_date_check(ctx: Context) -> None:
    print("\nConfirming that the house's 1000 finished 1080p frames are up to date, by the clock")
    folder = ctx.folder / "confirm"
    # Undenoised path tracing makes the largest files, and every byte of them is checked.
    flags = ("--set", "time.duration=3.33", "--fps", 300, "--samples", 1, "--preset", "ultrafast",
             "--set", "render.ramps=null", "--set", "time.fps=100", "--set", "render.shutter=0")
    look = "--set", "render.denoise=false", "--set", "render.depth=0"
    command = "movie", HOUSE, "-o", folder / "a.mp4", *flags, *look
    topple(ctx, *command)
    sizes = [path.stat().st_size for path in (folder / "a").iterdir()]
    costs = [topple(ctx, *command) for _ in range(ctx.rounds)]
    seconds = median(cost.wall_seconds for cost in costs)
    print_line(f"{len(sizes)} frames, {sum(sizes) / 1e6:.0f} MB",
               f"{seconds:7.2f} s; {median(cost.cpu_seconds for cost in costs):.2f} CPU s",
               f"under {MAX_CONFIRMING_SECONDS} s", seconds < MAX_CONFIRMING_SECONDS)
    shutil.rmtree(folder)


def measure_memory_by_length(ctx: Context) -> None:
    print("\nPeak memory of a 160x90 Phong movie of the swarm: 20,000 frames against 2,000")
    peaks = []
    for frames in 2_000, 20_000:
        folder = ctx.folder / "long"
        command = ("movie", ROOT / "scenes/swarm.json", "-o", folder / "a.mp4", "--size", "160x90",
                   "--mode", "phong", "--samples", 1, "--set", "render.shutter=0",
                   "--set", "time.fps=50", "--set", f"time.duration={(frames - 1) / 50}")
        fresh = topple(ctx, *command)
        (folder / "a.mp4").unlink()
        peaks.append((fresh.peak_megabytes, topple(ctx, *command).peak_megabytes))
        shutil.rmtree(folder)
    for label, short, long in zip(("fresh", "resumed"), *peaks):
        print_line(label, f"{long:7.1f} MB against {short:.1f} MB {long / short:6.2f}x",
                   f"at most {MAX_MEMORY_GROWTH}x", long <= MAX_MEMORY_GROWTH * short)


def time_budgets(ctx: Context) -> None:
    print("\nBudgets, by the clock")
    short = {"time.duration": 2, "render.ramps": None}
    batches = {
        "one movie": (30, [{"size": "320x180", "fps": 30}]),
        "a sweep and a still": (40, [
            {"size": "256x144", "fps": 15, "sweep": {"bodies.ball.mass": [2000, 9000],
                                                     "camera.fov": [30, 45]}},
            {"type": "still", "frame": 60, "size": "640x360"}]),
        "a Phong movie": (60, [{"size": "640x360", "fps": 30, "mode": "phong"}]),
    }
    for label, (budget, jobs) in batches.items():
        path, folder = ctx.folder / "jobs.json", ctx.folder / "budget"
        path.write_text(json.dumps({"defaults": {"input": str(HOUSE), "set": short}, "jobs": jobs}))
        seconds = topple(ctx, "batch", path, "-o", folder, "--budget", budget).wall_seconds
        result = json.loads((folder / "result.json").read_text())
        samples = [job["samples"] for job in result["jobs"]]
        print_line(label, f"{seconds:7.1f} s of {budget} s, with {samples} samples",
                   f"within {MAX_BUDGET_ERROR:.0%}",
                   abs(seconds / budget - 1) <= MAX_BUDGET_ERROR)
        shutil.rmtree(folder)
