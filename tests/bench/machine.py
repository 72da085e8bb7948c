"""How rendering uses the machine: threads, kernel sets and memory."""

import json
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from context import Context
from harness import Cost, median_ratio, print_line, print_ratio, run_interleaved
from motion import gas_width
from movies import house_movie

MIN_GAIN_OF_TWO_THREADS = 1.85
MANY_THREADS = 64
MIN_AVX2_SHARE = 0.55
MAX_STILL_MEGABYTES = 1000
MAX_MOVIE_MEGABYTES = 500
SHORT_MOVIE_SECONDS = 1
MAX_MOVIE_ROUNDS = 2


def still_jobs(ctx: Context, *flags: object) -> Iterator[tuple[str, Callable[..., Cost]]]:
    for name in ctx.stills:
        yield f"{name}, Phong", partial(ctx.still, ctx.scene(name), "--samples", 16, *flags)
        yield f"{name}, path", partial(ctx.still, ctx.scene(name, matte=True),
                                       "--samples", 4, "--set", "render.denoise=true", *flags)


def wall_seconds_on(cores: list[int], movie: Callable[[], Cost]) -> float:
    """The encoder has threads of its own, so only the count of cores can hold it to one."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        return movie().wall_seconds
    finally:
        os.sched_setaffinity(0, allowed)


def side_by_side(job: Callable[..., Cost]) -> float:
    """Wall time for each of two lone jobs at once, which shows what the machine itself allows."""
    with ThreadPoolExecutor(2) as pool:
        return max(cost.wall_seconds for cost in pool.map(lambda _: job(), range(2))) / 2


def time_threads(ctx: Context) -> None:
    print("\nThreads, 3840x2160: the whole process's wall time on one against two; and on "
          f"{MANY_THREADS},\nthe serial share of tracing and PNG writing, and their CPU time")
    # A new thread can wait 10 ms for a core of its own, which would swamp a job of 100.
    for label, job in still_jobs(ctx, "--size", "3840x2160"):
        jobs = {n: partial(job, threads=n) for n in (1, 2, MANY_THREADS)}
        costs = run_interleaved(ctx.rounds, {**jobs, "apart": partial(side_by_side, job)})
        one, two = ([cost.wall_seconds for cost in costs[n]] for n in (1, 2))
        print_ratio(label, one, two, MIN_GAIN_OF_TWO_THREADS)
        print_ratio("  two processes", one, costs["apart"])
        alone, crowded = ([cost.stages["tracing"] + cost.stages["PNG"] for cost in costs[n]]
                          for n in (1, MANY_THREADS))
        serial = [cost.serial["tracing"] + cost.serial["PNG"] for cost in costs[MANY_THREADS]]
        share = median_ratio(serial, crowded)
        print_line(f"  on {MANY_THREADS}",
                   f"{share:7.2%} serial, {median_ratio(crowded, alone):.2f}x the CPU time",
                   f"under 1/{MANY_THREADS}", share < 1 / MANY_THREADS)
    cores, movie = sorted(os.sched_getaffinity(0)), partial(house_movie, ctx, ctx.movie_seconds)
    walls = run_interleaved(min(ctx.rounds, MAX_MOVIE_ROUNDS),
                            {n: partial(wall_seconds_on, cores[:n], movie) for n in (1, 2)})
    print_ratio("house movie, 1080p", walls[1], walls[2], MIN_GAIN_OF_TWO_THREADS)


def time_kernel_sets(ctx: Context) -> None:
    print("\nKernel sets, 1920x1080: tracing with AVX-512 against AVX2")
    if "avx512vl" not in Path("/proc/cpuinfo").read_text():
        print("  This processor has no AVX-512.")
        return
    for label, job in still_jobs(ctx):
        costs = run_interleaved(ctx.rounds,
                                {isa: partial(job, isa=isa) for isa in ("avx512", "avx2")})
        wide, narrow = ([cost.stages["tracing"] for cost in runs] for runs in costs.values())
        share = median_ratio(wide, narrow)
        print_line(label, f"{median(wide):7.3f} s against {median(narrow):7.3f} s {share:6.0%}",
                   f"at least {MIN_AVX2_SHARE:.0%}", share >= MIN_AVX2_SHARE)


def million_spheres(ctx: Context) -> Path:
    """Three keyframes of a gas."""
    count, scene = 1_000_000, ctx.folder / "million.json"
    balls = {"radius": 0.1, "material": {"color": "#3273c9", "friction": 0, "restitution": 1},
             "generate": {"type": "fill", "count": count, "speed": 3}}
    bounds = {"min": [0, 0, 0], "max": [gas_width(count)] * 3}
    scene.write_text(json.dumps({"time": {"duration": 2 / 60, "fps": 60}, "bodies": [balls],
                                 "physics": {"gravity": [0, 0, 0], "bounds": bounds}}))
    ctx.topple.simulate(scene, scene.with_suffix(".tpk"))
    return scene.with_suffix(".tpk")


def print_peak(label: str, cost: Cost, limit: int) -> None:
    print_line(label, f"{cost.peak_megabytes:7.0f} MB in {cost.cpu_seconds:5.1f} CPU s",
               f"under {limit} MB", cost.peak_megabytes < limit)


def measure_memory(ctx: Context) -> None:
    print(f"\nPeak memory on {MANY_THREADS} threads: a million spheres at 1920x1080, on a keyframe,"
          "\nand three blurred frames between keyframes; the house at 7680x4320; a 1080p movie")
    keyframes, many = million_spheres(ctx), ("--threads", MANY_THREADS)
    blurred = "--fps", 150, "--frames", "1:3", "--set", "render.shutter=1"
    for mode in ("phong", "path"):
        draw = partial(ctx.topple.draw, "render")
        flags = "--mode", mode, "--samples", 1, *many
        print_peak(f"million, {mode}", draw(keyframes, ctx.picture, *flags),
                   MAX_STILL_MEGABYTES)
        print_peak(f"million, {mode}, blurred",
                   draw(keyframes, ctx.folder / "blurred", *flags, *blurred),
                   MAX_STILL_MEGABYTES)
        print_peak(f"8K, {mode}", draw(ctx.scene("house"), ctx.picture, *flags, "--size",
                                       "7680x4320", "--set", "render.denoise=true"),
                   MAX_STILL_MEGABYTES)
    print_peak("movie", house_movie(ctx, SHORT_MOVIE_SECONDS, *many), MAX_MOVIE_MEGABYTES)
