#!/usr/bin/python3
"""Run topple beside the peers that are installed, and print picture agreement and speed ratios.

Times are the CPU seconds of whole processes on one thread. Programs take turns, and each ratio is
the median over the rounds, since a shared machine's speed drifts from minute to minute.
"""

import argparse
import importlib.util
import json
import math
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
LEAST_DECIBELS = {"house": 55, "swarm": 55, "pile": 50}  # against POV-Ray, with 1 sample
MOTIONS = "pyramid", "pit", "gas"


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def script(name: str, *arguments: object) -> str:
    return run(sys.executable, HERE / name, *arguments)


def cpu_seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime - before.ru_utime + after.ru_stime - before.ru_stime


def succeeds(command: str, text: str = "") -> bool:
    words = command.split()
    return bool(shutil.which(words[0])) and not (
        subprocess.run(words, input=text, text=True, capture_output=True).returncode
    )


def installed_peers() -> list[str]:
    can_convert = all(importlib.util.find_spec(name) for name in ("numpy", "PIL"))
    found = {
        "povray": can_convert and shutil.which("povray"),
        "tachyon": can_convert and shutil.which("tachyon"),
        "embree": can_convert and succeeds("cc -E -", "#include <embree3/rtcore.h>"),
        "bullet": shutil.which("c++") and succeeds("pkg-config --exists bullet"),
    }
    if missing := [name for name in found if not found[name]]:
        print(f"Not installed: {', '.join(missing)}. `make deps-bench` installs them.")
    return [name for name in found if found[name]]


def decibels(first: Path, second: Path) -> float:
    from PIL import Image, ImageChops, ImageStat

    difference = ImageChops.difference(*(Image.open(p).convert("RGB") for p in (first, second)))
    square = statistics.mean(rms**2 for rms in ImageStat.Stat(difference).rms)
    return 10 * math.log10(255**2 / square) if square else math.inf


def compare_pictures(topple: Path, folder: Path) -> bool:
    print("\nAgreement with POV-Ray, 1920x1080, 1 sample")
    ours, theirs, enough = folder / "ours.png", folder / "theirs.png", True
    for name, least in LEAST_DECIBELS.items():
        run(topple, "render", folder / f"{name}.json", "-o", ours, "--quiet")
        script("peer.py", "povray", folder / f"{name}.json", "-o", theirs)
        found = decibels(ours, theirs)
        print(f"  {name:8}{found:6.1f} dB (at least {least}){'' if found >= least else '  FAILED'}")
        enough &= found >= least
    return enough


def print_row(name: str, seconds: dict[str, list[float]]) -> None:
    ours = seconds.pop("topple")
    cells = [f"  {name:8}topple {statistics.median(ours):6.2f} s"]
    for peer, theirs in seconds.items():
        ratio = statistics.median(a / b for a, b in zip(theirs, ours))
        cells.append(f"{peer} {statistics.median(theirs):6.2f} s {ratio:5.1f}x")
    print("   ".join(cells), flush=True)


def time_stills(topple: Path, folder: Path, peers: list[str], rounds: int) -> None:
    print("\nPhong stills, 1920x1080, 4 samples; 2x means that topple takes half the time")
    for name in LEAST_DECIBELS:
        job = folder / f"{name}.json", "-o", folder / "timed.png", "--samples", 4, "--threads", 1
        seconds: dict[str, list[float]] = {engine: [] for engine in ("topple", *peers)}
        for _ in range(rounds):
            seconds["topple"].append(cpu_seconds(topple, "render", *job, "--quiet"))
            for peer in peers:
                seconds[peer].append(json.loads(script("peer.py", peer, *job))["cpu_s"])
        print_row(name, seconds)


def time_motions(topple: Path, folder: Path, with_bullet: bool, rounds: int) -> None:
    print("\nSimulation; topple's time includes its files, and Bullet's is its steps alone")
    scene, keyframes = folder / "motion.json", folder / "motion.tpk"
    for name in MOTIONS:
        seconds: dict[str, list[float]] = {"topple": []}
        for _ in range(rounds):
            printed = script("motion.py", name, "-o", scene, *["--bullet"] * with_bullet)
            if with_bullet:
                seconds.setdefault("bullet", []).append(float(printed))
            job = scene, "-o", keyframes, "--threads", 1, "--quiet"
            seconds["topple"].append(cpu_seconds(topple, "simulate", *job))
        print_row(name, seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topple", type=Path, default=HERE.parents[1] / "topple")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--motion", action="store_true", help="time simulation too; it is slow")
    parser.add_argument("--pictures-only", action="store_true", help="only compare with POV-Ray")
    args = parser.parse_args()
    topple, peers = args.topple.resolve(), installed_peers()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in LEAST_DECIBELS:
            script("scenes.py", name, "-o", folder / f"{name}.json")
        agrees = compare_pictures(topple, folder) if "povray" in peers else not args.pictures_only
        if not args.pictures_only:
            time_stills(topple, folder, [peer for peer in peers if peer != "bullet"], args.rounds)
        if args.motion:
            time_motions(topple, folder, "bullet" in peers, args.rounds)
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
