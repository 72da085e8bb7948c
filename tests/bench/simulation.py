#!/usr/bin/python3
"""Time the default solver against Bullet, on two threads, and on ever more bodies.

topple's time is that of its whole process, files included. Bullet's is its steps alone.
"""

import argparse
import filecmp
import json
import math
import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import bullet
import collapse
from harness import ROOT, Cost, Json, Topple, median_ratio, print_line, run_interleaved
from motion import COLLAPSE_COUNTS, COLLAPSES, FPS, SCENES, gas_width

GAS_COUNTS = 10_000, 100_000, 1_000_000
MAX_COST_OF_TEN_TIMES_THE_GAS = 13
MAX_MEGABYTES = 1000
DRAFT_SPEED_UP = 10
TWO_THREAD_SPEED_UP = 1.7


def sag(topple: Topple, keyframes: Path) -> float:
    """The furthest that any body ever is below where it started, m."""
    start: dict[str, float] = {}
    heights = ((row["body"], float(row["y"])) for row in topple.table(keyframes))
    return max(start.setdefault(body, y) - y for body, y in heights)


def overlap(topple: Topple, keyframes: Path) -> float:
    """The deepest in any keyframe, m."""
    return float(topple.info(keyframes)["deepest_penetration"])


@dataclass
class Target:
    speed_up: float
    substeps: int  # Bullet's, in a frame; Blender takes ten
    flaw: Callable[[Topple, Path], float]
    millimetres: float


TARGETS = {
    **{name: Target(4, 10, overlap, 5 if name == "building" else 2) for name in COLLAPSES},
    "pyramid": Target(4, 1, sag, 2),
    "pit": Target(4, 1, overlap, 5),
    "gas": Target(30, 1, overlap, 0.1),
}
JOINTED_SCENES = "bird", "cradle-strings", "bowls", "wrecking-ball", "house-mortar"
CASES = *TARGETS, *collapse.PAIRS, "joints", "scaling", "memory"
SIZES = tuple(COLLAPSE_COUNTS)
COMPARISONS = "bullet", "draft", "threads"


@dataclass
class Bench:
    topple: Topple
    folder: Path
    rounds: int
    share: float = 1  # of each scene's bodies
    sizes: Sequence[str] = SIZES
    comparisons: Sequence[str] = COMPARISONS

    def write(self, name: str, world: Json) -> Path:
        scene = self.folder / f"{name}.json"
        scene.write_text(json.dumps(world))
        return scene

    def keyframes(self, name: str) -> Path:
        return self.folder / f"{name}.tpk"

    def simulate(self, scene: Path, name: str, *flags: object, threads: int = 1) -> Cost:
        return self.topple.simulate(scene, self.keyframes(name), "--threads", threads, *flags)


def cpu_seconds(results: Sequence[Cost | bullet.Result]) -> list[float]:
    return [result.cpu_seconds for result in results]


def print_speed(label: str, ours: list[Cost], theirs: list[bullet.Result], wanted: float) -> None:
    text = f"{median(cpu_seconds(ours)):7.2f} CPU s"
    if theirs:
        ratio = median_ratio(cpu_seconds(theirs), cpu_seconds(ours))
        print_line(label, f"{text} {ratio:5.1f}x", f"at least {wanted}x", ratio >= wanted)
    else:
        print_line(label, text)


def print_flaw(label: str, metres: float, limit: float | None) -> None:
    print_line(f"  {label}", f"{1e3 * metres:7.3f} mm",
               f"under {1e3 * limit:.3g} mm" if limit else "", metres < (limit or 0))


def print_two_threads(alone: list[Cost], shared: list[Cost], same: bool, wanted: float) -> None:
    one, two = ([cost.wall_seconds for cost in costs] for costs in (alone, shared))
    ratio = median_ratio(one, two)
    print_line("two threads, wall time", f"{median(one):7.2f} s to {median(two):.2f} s "
               f"{ratio:5.2f}x", f"at least {wanted}x" if wanted else "", ratio >= wanted)
    print_line("  keyframes", "the same" if same else "differ", "the same bytes", same)


def have_same_bytes(a: Path, b: Path) -> bool:
    filecmp.clear_cache()
    return filecmp.cmp(a, b, shallow=False)


def run_comparisons(bench: Bench, name: str, scene: Path) -> dict[str, list[Any]]:
    jobs: dict[str, Callable[[], Any]] = {"one": partial(bench.simulate, scene, "one")}
    if "bullet" in bench.comparisons and bullet.is_installed():
        jobs["bullet"] = partial(bullet.simulate,
                                 bullet.translate(bench.topple, scene, TARGETS[name].substeps))
    if "draft" in bench.comparisons and name in COLLAPSES:
        jobs["draft"] = partial(bench.simulate, scene, "draft", "--set", "physics.quality=draft")
    if "threads" in bench.comparisons:
        jobs["two"] = partial(bench.simulate, scene, "two", threads=2)
        jobs["same"] = partial(have_same_bytes, bench.keyframes("one"), bench.keyframes("two"))
    return run_interleaved(bench.rounds, jobs)


def time_against_bullet(bench: Bench, name: str, size: str) -> bool:
    """Returns whether two threads gave the bytes of one, in every round."""
    benchmark, target = SCENES[name], TARGETS[name]
    is_pyramid = name == "pyramid"
    count = math.ceil(benchmark.counts[size] * bench.share ** (1 / 3 if is_pyramid else 1))
    print(f"\nSimulation: {name}, {count:,} {'cubes wide' if is_pyramid else 'bodies'},"
          f" {benchmark.frames} frames; 2x is half the time", flush=True)
    results = run_comparisons(bench, name, bench.write("run", benchmark.world(count)))
    theirs, same = results.get("bullet", []), all(results.get("same", []))
    if theirs:
        print_line(f"Bullet at {FPS * target.substeps} Hz",
                   f"{median(cpu_seconds(theirs)):7.2f} CPU s")
        print_flaw("overlap", theirs[0].overlap, None)
    elif "bullet" in bench.comparisons:
        print_line("Bullet", "is not installed. `make deps-bench` installs it.")
    print_speed("one thread", results["one"], theirs, target.speed_up)
    print_flaw(target.flaw.__name__, target.flaw(bench.topple, bench.keyframes("one")),
               target.millimetres / 1e3)
    if "draft" in results:
        print_speed("draft", results["draft"], theirs, DRAFT_SPEED_UP)
        print_flaw("overlap", overlap(bench.topple, bench.keyframes("draft")),
                   theirs[0].overlap if theirs else None)
    if "two" in results:
        print_two_threads(results["one"], results["two"], same,
                          TWO_THREAD_SPEED_UP if name in COLLAPSES else 0)
    return same


def time_pair(bench: Bench, name: str) -> None:
    pair = collapse.PAIRS[name]
    print(f"\n{pair.heading}, on one thread", flush=True)
    (bench.folder / collapse.MESH_FILE).write_text(collapse.OCTAHEDRON)
    scenes = [bench.write(f"pair{i}", world) for i, world in enumerate(pair.build(bench.share))]
    results = run_interleaved(bench.rounds,
                              {scene: partial(bench.simulate, scene, "run") for scene in scenes})
    before, after = map(cpu_seconds, results.values())
    ratio = median_ratio(after, before)
    print_line(name, f"{median(before):7.2f} CPU s to {median(after):.2f} s {ratio:5.2f}x",
               f"at most {pair.max_ratio}x", ratio <= pair.max_ratio)


def time_jointed_scenes(bench: Bench) -> None:
    print("\nShipped scenes with joints, soft bodies and meshes, on one thread", flush=True)
    for name in JOINTED_SCENES:
        scene = ROOT / "scenes" / f"{name}.json"
        keyframes = bench.folder / "run.tpk"
        seconds = median(bench.topple.simulate(scene, keyframes, "--threads", 1).cpu_seconds
                         for _ in range(bench.rounds))
        duration = bench.topple.info(keyframes)["duration"]
        print_line(name, f"{seconds:7.2f} CPU s for {duration} s",
                   "faster than real time" if name == "bird" else "", seconds < duration)


def run_filled_gas(bench: Bench, count: int, *flags: object) -> Cost:
    """The gas of motion.py, but made by the `fill` generator."""
    balls = {"radius": 0.1, "mass": 1, "material": {"friction": 0, "restitution": 1},
             "generate": {"type": "fill", "count": count, "speed": 3}}
    bounds = {"min": [0, 0, 0], "max": [gas_width(count)] * 3}
    scene = bench.folder / "filled.json"
    scene.write_text(json.dumps({"time": {"duration": SCENES["gas"].frames / FPS, "fps": FPS},
                                 "physics": {"gravity": [0, 0, 0], "bounds": bounds},
                                 "bodies": [balls]}))
    # The keyframes are thrown away, since a million balls' would take gigabytes.
    return bench.topple.simulate(scene, Path(os.devnull), *flags)


def gas_counts(bench: Bench) -> list[int]:
    return [math.ceil(count * bench.share) for count in GAS_COUNTS]


def time_gas_scaling(bench: Bench) -> None:
    print("\nTen times the balls: a gas from the fill generator, on one thread", flush=True)
    seconds: dict[int, list[float]] = {count: [] for count in gas_counts(bench)}
    for _ in range(bench.rounds):
        for count, times in seconds.items():
            times.append(run_filled_gas(bench, count, "--threads", 1).cpu_seconds)
    fewer: list[float] = []
    for count, times in seconds.items():
        label, text = f"{count:,} balls", f"{median(times):7.2f} CPU s"
        if fewer:
            ratio = median_ratio(times, fewer)
            print_line(label, f"{text} {ratio:5.1f}x",
                       f"at most about {MAX_COST_OF_TEN_TIMES_THE_GAS}x",
                       round(ratio) <= MAX_COST_OF_TEN_TIMES_THE_GAS)
        else:
            print_line(label, text)
        fewer = times


def measure_gas_memory(bench: Bench) -> None:
    print("\nPeak memory: a gas from the fill generator, on all cores", flush=True)
    count = gas_counts(bench)[-1]
    peak = run_filled_gas(bench, count).peak_megabytes
    print_line(f"{count:,} balls", f"{peak:7.0f} MB", f"under {MAX_MEGABYTES} MB",
               peak < MAX_MEGABYTES)


def report(bench: Bench, cases: Sequence[str] = CASES) -> bool:
    """Returns whether threads left the bytes alone. A missed speed is no failure: machines vary."""
    same = [time_against_bullet(bench, name, size) for name in TARGETS if name in cases
            for size in SCENES[name].counts if size in bench.sizes]
    for name in collapse.PAIRS:
        if name in cases:
            time_pair(bench, name)
    if "joints" in cases:
        time_jointed_scenes(bench)
    if "scaling" in cases:
        time_gas_scaling(bench)
    if "memory" in cases:
        measure_gas_memory(bench)
    return all(same)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topple", type=Path, default=ROOT / "topple")
    parser.add_argument("--cases", nargs="+", choices=[*CASES, "collapses"], default=CASES,
                        help=f"collapses stands for {', '.join(COLLAPSES)}")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES,
                        help="a collapse has 300, 1000 or 3000 bodies; the pyramid, pit and gas"
                        " are small or large")
    parser.add_argument("--compare", nargs="*", choices=COMPARISONS, default=COMPARISONS,
                        help="what to run beside one thread at the default quality")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--share", type=float, default=1,
                        help="use this share of the bodies; the targets are for all of them")
    args = parser.parse_args()
    if args.rounds < 1 or args.share <= 0:
        parser.error("--rounds and --share must be above 0")
    cases = [*args.cases, *(COLLAPSES if "collapses" in args.cases else ())]
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Topple(args.topple.resolve()), Path(scratch), args.rounds, args.share,
                      args.sizes, args.compare)
        return 0 if report(bench, cases) else 1


if __name__ == "__main__":
    sys.exit(main())
