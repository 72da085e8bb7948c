#!/usr/bin/python3
"""Check compare's noise tolerance: re-seeded renders should pass, and one wrong ball should fail.

It prints the worst region of each kind of pair, by size, samples and denoising.
"""

import argparse
import copy
import itertools
import json
import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Json, Topple, run

COLORS = "#d9432f", "#2f6fe0", "#f5b82e", "#3aa860", "#9560c8", "#20b0b8"
SHIPPED = "house", "swarm", "pile", "cradle", "dominoes", "tower", "presets", "ball-lit"
SETTINGS = [
    *itertools.product(["160x90", "320x180"], [1, 4, 16, 64], [False, True]),
    *itertools.product(["640x360"], [1, 4, 16], [False, True]),
    *itertools.product(["1920x1080"], [4], [False, True]),
]
FAULTS = "deleted", "moved", "recoloured"
RADIUS = 0.16


def crowd(glossy: bool) -> Json:
    """600 balls on a floor, each in its own cell of a grid, so that all are in view."""
    draw = random.Random(int(glossy))
    look = {"specular": 0.6, "roughness": 0.2, "reflect": 0.15} if glossy else {}
    balls = [{"radius": RADIUS, "material": {"color": draw.choice(COLORS)} | look,
              "position": [0.6 * (i % 30 - 14.5) + draw.uniform(-0.1, 0.1), RADIUS,
                           0.6 * (i // 30 - 9.5) + draw.uniform(-0.1, 0.1)]} for i in range(600)]
    floor = {"shape": "plane", "material": {"color": "#b8b4ac"}}
    return {"time": {"duration": 0}, "bodies": [*balls, floor],
            "camera": {"position": [0, 15, 12], "look_at": [0, 0, 0.8]}}


def inject_fault(scene: Json, fault: str, index: int) -> Json:
    scene = copy.deepcopy(scene)
    ball = scene["bodies"][index]
    if fault == "deleted":
        del scene["bodies"][index]
    elif fault == "moved":
        ball["position"][0] += RADIUS
    else:
        ball["material"]["color"] = COLORS[COLORS.index(ball["material"]["color"]) - 1]
    return scene


def pairs(topple: Topple, folder: Path) -> Iterator[tuple[str, Path, Path, int]]:
    """The kind of change, the two inputs, and the frame to render."""
    def written(name: str, scene: Json) -> Path:
        (folder / name).write_text(json.dumps(scene))
        return folder / name

    for name in SHIPPED:
        keyframes = folder / f"{name}.tpk"
        if not keyframes.exists():
            topple.simulate(ROOT / "scenes" / f"{name}.json", keyframes, "--threads", 1)
        info = json.loads(run(topple.program, "info", keyframes, "--json", "--no-audit"))
        yield "re-seeded", keyframes, keyframes, info["frames"] // 3
    draw = random.Random(7)
    for name, scene in ("matte", crowd(False)), ("glossy", crowd(True)):
        whole = written(f"{name}.json", scene)
        yield "re-seeded", whole, whole, 0
        for fault, turn in itertools.product(FAULTS, range(2)):
            faulty = inject_fault(scene, fault, draw.randrange(600))
            yield fault, whole, written(f"{name}-{fault}{turn}.json", faulty), 0


def picture(topple: Topple, source: Path, frame: int, setting: tuple[str, int, bool],
            seed: int) -> Path:
    size, samples, denoise = setting
    path = source.with_name(f"{source.stem}_{size}_{samples}_{int(denoise)}_{seed}.png")
    if not path.exists():
        run(topple.program, "render", source, "-o", path, "--frame", frame, "--size", size,
            "--samples", samples, "--set", f"render.denoise={str(denoise).lower()}",
            "--set", f"render.seed={seed}", "--threads", 1, "--quiet")
    return path


def report(topple: Topple, folder: Path, seed: int) -> None:
    changes = list(pairs(topple, folder))
    print(f"{'size':10}{'samples':>8}{'denoise':>8}{'re-seeded: pass':>17}{'max':>6}"
          f"{'FLIP':>7}{'faults: fail':>14}{'min':>7}")
    for setting in SETTINGS:
        noise: list[Json] = []
        faults: list[Json] = []
        for kind, before, after, frame in changes:
            command = [topple.program, "compare", picture(topple, before, frame, setting, 0),
                       picture(topple, after, frame, setting, seed), "--tolerance", "noise",
                       "--json", "--threads", "1"]
            result = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
            (faults if kind in FAULTS else noise).append(result)
        passed = f"{sum(result['passed'] for result in noise)}/{len(noise)}"
        failed = f"{sum(not result['passed'] for result in faults)}/{len(faults)}"
        print(f"{setting[0]:10}{setting[1]:8}{'yes' if setting[2] else 'no':>8}{passed:>17}"
              f"{max(result['region_score'] for result in noise):6.1f}"
              f"{max(result['flip'] for result in noise):7.3f}{failed:>14}"
              f"{min(result['region_score'] for result in faults):7.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topple", type=Path, default=ROOT / "topple")
    parser.add_argument("--seed", type=int, default=1, help="of each pair's second picture")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep and reuse the pictures")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        report(Topple(arguments.topple.resolve()), folder, arguments.seed)


if __name__ == "__main__":
    main()
