"""Runs a topple scene in Bullet, from the bodies that `topple export` lists at time 0."""

import csv
import itertools
import json
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness import HERE, ROOT, Json, Topple, run, succeeds

SOURCE = HERE / "bullet_step.cpp"
PROGRAM = ROOT / "out" / "build" / "bench" / "bullet_step"
STATE = "x y z qw qx qy qz vx vy vz wx wy wz".split()


@dataclass
class Result:
    cpu_seconds: float  # of the steps alone
    overlap: float  # the deepest at the end of any frame, m


@cache
def is_installed() -> bool:
    return bool(shutil.which("c++")) and succeeds("pkg-config --exists bullet")


def program() -> Path:
    if not PROGRAM.exists() or PROGRAM.stat().st_mtime < SOURCE.stat().st_mtime:
        PROGRAM.parent.mkdir(parents=True, exist_ok=True)
        flags = run("pkg-config", "--cflags", "--libs", "bullet").split()
        run("c++", "-O2", SOURCE, "-o", PROGRAM, *flags)
    return PROGRAM


def body_rows(topple: Topple, scene: Path, world: Json) -> Iterator[list[object]]:
    fixed = {body.get("name", str(i)) for i, body in enumerate(world["bodies"])
             if body.get("fixed") or body.get("shape") == "plane"}
    table = run(topple.program, "export", scene, "--set", "time.duration=0", "--quiet", "-o", "-")
    for body in csv.DictReader(table.splitlines()):
        size: list[object] = [0, 1, 0] if body["shape"] == "plane" else [
            float(body[key]) / 2 if body[key] else body["radius"] for key in ("sx", "sy", "sz")]
        mass = 0 if body["body"] in fixed else body["mass"]
        yield [body["shape"], *size, mass, *(body[key] for key in STATE)]


def bounds_rows(bounds: Json) -> Iterator[list[object]]:
    for axis, (corner, sign) in itertools.product(range(3), (("min", 1), ("max", -1))):
        normal = [sign * (axis == i) for i in range(3)]
        yield ["plane", *normal, 0, *bounds[corner], 1, *[0] * 9]


def translate(topple: Topple, scene: Path, substeps: int) -> str:
    """The input of bullet_step. Every contact takes the material `stuff`, or topple's default."""
    world = json.loads(scene.read_text())
    time, physics = world["time"], world.get("physics", {})
    stuff = world.get("materials", {}).get("stuff", {"friction": 0.5, "restitution": 0})
    rows = [[round(time["duration"] * time["fps"]), time["fps"], substeps,
             int(physics.get("sleep", True)), stuff["friction"], stuff["restitution"],
             *physics.get("gravity", [0, -9.81, 0])], *body_rows(topple, scene, world)]
    if "bounds" in physics:
        rows += bounds_rows(physics["bounds"])
    return "\n".join(" ".join(map(str, row)) for row in rows)


def simulate(translated: str) -> Result:
    printed = subprocess.check_output(program(), text=True, input=translated)
    return Result(*map(float, printed.split()))
