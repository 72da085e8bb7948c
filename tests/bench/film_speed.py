"""Path-traced films against the first release: whole films, unchanged frames, lone stills, memory
by length, and two threads."""

import os
from functools import partial
from operator import attrgetter
from pathlib import Path
from statistics import median

from context import Context
from film_quality import compare_quality
from films import Film, baseline, chosen_films, load_film
from harness import Cost, cost_of, median_ratio, print_line, print_ratio, run_interleaved
from machine import MIN_GAIN_OF_TWO_THREADS, wall_seconds_on

ONE_THREAD = "--threads", 1
MIN_GAIN = {"still": 5, "orbiting": 3}
MAX_TIMES_PNG = 2
MIN_UNCHANGED_FRAMES = 16
LONE_STILLS, MAX_LONE_STILL_COST = 3, 2
MAX_MEMORY_GROWTH = 1.1


def encoding_seconds(ctx: Context, frames: Path) -> float:
    """The baseline's time to encode a folder, less that of decoding the PNGs, which `movie` does
    not have to do."""
    whole = cost_of(baseline(ctx).program, "encode", frames, "-o", ctx.folder / "encoded.mp4",
                    "--force", "--quiet", *ONE_THREAD)
    decode = partial(cost_of, *"ffmpeg -nostdin -v error -threads 1 -i".split(),
                     frames / "frame_%05d.png", "-f", "null")
    decoding = decode("-").cpu_seconds - decode("-frames:v", 1, "-").cpu_seconds
    return max(whole.cpu_seconds - decoding, 0)


def baseline_movie(ctx: Context, film: Film, folder: Path, whole_film: Path) -> Cost:
    """The baseline draws each frame from nothing, so some can stand for all. An encoder's cost
    depends on neighbouring frames, so it gets `whole_film`, this build's."""
    step = min(ctx.films.baseline_step, film.frames)
    if step == 1:
        return film.movie(baseline(ctx), folder, *ONE_THREAD)
    frames = range(step // 2, film.frames, step)
    cost = film.render(baseline(ctx), folder, frames, *ONE_THREAD)
    once = cost.stages.pop("other")
    cost.stages = {stage: s * film.frames / len(frames) for stage, s in cost.stages.items()}
    cost.stages |= {"encoding": encoding_seconds(ctx, whole_film), "other": once}
    cost.cpu_seconds = sum(cost.stages.values())
    return cost


def time_films(ctx: Context) -> None:
    step = ctx.films.baseline_step
    print("\nWhole films at default quality: the baseline against this build"
          + (f", with the baseline timed on one frame in {step}" if step > 1 else ""))
    old, new = ctx.folder / "old", ctx.folder / "new"
    for film in chosen_films(ctx):
        costs = run_interleaved(ctx.rounds, {
            "this build": partial(film.movie, ctx.topple, new, *ONE_THREAD),
            "baseline": partial(baseline_movie, ctx, film, old, new)})
        ours, theirs = ([cost.cpu_seconds for cost in runs] for runs in costs.values())
        print_ratio(str(film), theirs, ours, MIN_GAIN[film.camera])
        for build, runs in reversed(costs.items()):
            stages = min(runs, key=attrgetter("cpu_seconds")).stages
            print_line(f"  {build}, ms a frame", ", ".join(
                f"{stage} {1e3 * s / film.frames:.1f}" for stage, s in stages.items() if s))
        if ctx.films.sampled_frames:
            compare_quality(ctx, film, old, new)


def time_unchanged_frames_of(ctx: Context, film: Film) -> None:
    rest = film.info.get("rest_time")
    count = int((film.info["duration"] - rest) * film.info["fps"]) - 1 if rest else 0
    if count < MIN_UNCHANGED_FRAMES:
        print_line(str(film), "does not rest for long enough")
        return
    first, draw = film.frames - count, partial(film.render, ctx.topple, ctx.folder / "resting")
    costs = run_interleaved(ctx.rounds, {
        n: partial(draw, range(first, first + n), *ONE_THREAD) for n in (1, count)})
    each = [(many.cpu_seconds - one.cpu_seconds) / (count - 1)
            for one, many in zip(costs[1], costs[count])]
    png = [cost.stages["PNG"] for cost in costs[1]]
    ratio = median_ratio(each, png)
    print_line(str(film),
               f"{1e3 * median(each):7.2f} ms against {1e3 * median(png):7.2f} ms {ratio:6.2f}x",
               f"at most {MAX_TIMES_PNG}x", ratio <= MAX_TIMES_PNG)


def time_unchanged_frames(ctx: Context) -> None:
    print("\nEach further frame once everything rests, against writing the first one's PNG")
    for size in ctx.films.sizes:
        for name in ctx.films.examples:
            time_unchanged_frames_of(ctx, load_film(ctx, name, "still", size, None))


def time_lone_stills(ctx: Context) -> None:
    print(f"\nA lone still, the worst of {LONE_STILLS} frames: this build against the baseline")
    for film in chosen_films(ctx):
        found = []
        for frame in film.sampled_frames(LONE_STILLS):
            costs = run_interleaved(ctx.rounds, {
                build: partial(topple.draw, "render", film.keyframes, ctx.picture, *film.flags,
                               "--frame", frame, *ONE_THREAD)
                for build, topple in enumerate((ctx.topple, baseline(ctx)))})
            ours, theirs = ([cost.cpu_seconds for cost in runs] for runs in costs.values())
            found.append((median_ratio(ours, theirs), median(ours), median(theirs)))
        ratio, new, old = max(found)
        print_line(str(film), f"{new:7.3f} s against {old:7.3f} s {ratio:6.2f}x",
                   f"at most {MAX_LONE_STILL_COST}x", ratio <= MAX_LONE_STILL_COST)


def measure_film_memory(ctx: Context) -> None:
    print("\nPeak memory of a film, against one of the same run with a quarter of the frames")
    for film in chosen_films(ctx):
        whole, short = (film.movie(ctx.topple, ctx.folder / "new", "--fps", fps).peak_megabytes
                        for fps in (60, 15))
        print_line(str(film), f"{whole:7.0f} MB against {short:7.0f} MB {whole / short:6.2f}x",
                   f"at most {MAX_MEMORY_GROWTH}x", whole <= MAX_MEMORY_GROWTH * short)


def time_film_threads(ctx: Context) -> None:
    print("\nA film's wall time on one core against two")
    cores = sorted(os.sched_getaffinity(0))
    for film in chosen_films(ctx):
        movie = partial(film.movie, ctx.topple, ctx.folder / "new")
        walls = run_interleaved(ctx.rounds,
                                {n: partial(wall_seconds_on, cores[:n], movie) for n in (1, 2)})
        print_ratio(str(film), walls[1], walls[2], MIN_GAIN_OF_TWO_THREADS)
