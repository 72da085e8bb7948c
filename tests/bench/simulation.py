#!/usr/bin/python3
"""Time the default solver against Bullet, on all cores, and on ever more balls.

topple's time is that of its whole process, files included. Bullet's is its steps alone.
"""

import argparse
import filecmp
import json
import math
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import ROOT, Cost, Topple, median_ratio, print_line, script, succeeds
from motion import FPS, SCENES, gas_width

GAS_COUNTS = 10_000, 100_000, 1_000_000
MAX_COST_OF_TEN_TIMES = 13
MAX_MEGABYTES = 1000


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
    flaw: Callable[[Topple, Path], float]
    millimetres: float


TARGETS = {
    "pyramid": Target(2.5, sag, 2),
    "pit": Target(3, overlap, 5),
    "gas": Target(20, overlap, 0.1),
}
JOINTED_SCENES = "bird", "cradle-strings", "bowls", "wrecking-ball", "house-mortar"
CASES = *TARGETS, "joints", "scaling", "memory"


@dataclass
class Bench:
    topple: Topple
    folder: Path
    rounds: int
    share: float  # of each scene's bodies


def print_against_bullet(ours: list[float], theirs: list[float], wanted: float) -> None:
    print_line("one thread", f"{median(ours):7.2f} CPU s")
    if theirs:
        ratio = median_ratio(theirs, ours)
        print_line("Bullet", f"{median(theirs):7.2f} CPU s {ratio:5.1f}x",
                   f"at least {wanted}x", ratio >= wanted)
    else:
        print_line("Bullet", "is not installed. `make deps-bench` installs it.")


def print_all_cores(alone: list[Cost], shared: list[Cost], same: bool) -> None:
    one, every = ([cost.wall_seconds for cost in costs] for costs in (alone, shared))
    print_line(f"wall time, 1 to {len(os.sched_getaffinity(0))} cores",
               f"{median(one):7.2f} s to {median(every):.2f} s {median_ratio(one, every):5.2f}x",
               "the same bytes", same)


def time_against_bullet(bench: Bench, name: str) -> bool:
    """Returns whether all cores gave the bytes of one thread, in every round."""
    topple, target = bench.topple, TARGETS[name]
    scene, one, every = (bench.folder / file for file in ("run.json", "one.tpk", "every.tpk"))
    # A pyramid's count is the cubes along its base.
    count = math.ceil(SCENES[name][1] * bench.share ** (1 / 3 if name == "pyramid" else 1))
    has_bullet = bool(shutil.which("c++")) and succeeds("pkg-config --exists bullet")
    print(f"\nSimulation: {name}, {SCENES[name][2]} frames; 2x is half the time", flush=True)
    bullet, alone, shared, same = [], [], [], True
    for _ in range(bench.rounds):
        printed = script("motion.py", name, "-o", scene, "--count", count,
                         *["--bullet"] * has_bullet)
        bullet += [float(printed)] if has_bullet else []
        alone.append(topple.simulate(scene, one, "--threads", 1))
        shared.append(topple.simulate(scene, every))
        filecmp.clear_cache()
        same &= filecmp.cmp(one, every, shallow=False)
    print_against_bullet([cost.cpu_seconds for cost in alone], bullet, target.speed_up)
    flaw = 1e3 * target.flaw(topple, one)
    print_line(target.flaw.__name__, f"{flaw:7.4f} mm",
               f"under {target.millimetres} mm", flaw < target.millimetres)
    print_all_cores(alone, shared, same)
    return same


def time_jointed_scenes(bench: Bench) -> None:
    print("\nShipped scenes with joints, soft bodies and meshes, on one thread", flush=True)
    for name in JOINTED_SCENES:
        scene = ROOT / "scenes" / f"{name}.json"
        keyframes = bench.folder / "ctx.tpk"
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
    scene.write_text(json.dumps({"time": {"duration": SCENES["gas"][2] / FPS, "fps": FPS},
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
            print_line(label, f"{text} {ratio:5.1f}x", f"at most about {MAX_COST_OF_TEN_TIMES}x",
                       round(ratio) <= MAX_COST_OF_TEN_TIMES)
        else:
            print_line(label, text)
        fewer = times


def measure_gas_memory(bench: Bench) -> None:
    print("\nPeak memory: a gas from the fill generator, on all cores", flush=True)
    count = gas_counts(bench)[-1]
    peak = run_filled_gas(bench, count).peak_megabytes
    print_line(f"{count:,} balls", f"{peak:7.0f} MB", f"under {MAX_MEGABYTES} MB",
               peak < MAX_MEGABYTES)


def report(topple: Topple, cases: Sequence[str], rounds: int, share: float = 1) -> bool:
    """Returns whether threads left the bytes alone. A missed speed is no failure: machines vary."""
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(topple, Path(scratch), rounds, share)
        same = [time_against_bullet(bench, name) for name in TARGETS if name in cases]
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
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--share", type=float, default=1,
                        help="use this share of the bodies; the targets are for all of them")
    args = parser.parse_args()
    if args.rounds < 1 or args.share <= 0:
        parser.error("--rounds and --share must be above 0")
    return 0 if report(Topple(args.topple.resolve()), args.cases, args.rounds, args.share) else 1


if __name__ == "__main__":
    sys.exit(main())
