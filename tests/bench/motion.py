#!/usr/bin/python3
"""Write a simulation benchmark as a topple scene."""

import argparse
import itertools
import json
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import collapse
from harness import Json

FPS = 60


def ball(position: Sequence[float], **more: Any) -> Json:
    shape = {"shape": "sphere", "radius": 0.1, "mass": 1}
    return shape | {"position": position, "material": "stuff", **more}


def box(position: Sequence[float], size: Sequence[float], **more: Any) -> Json:
    return {"shape": "box", "size": size, "position": position, "material": "stuff", **more}


def scene(bodies: list[Json], friction: float, restitution: float, **physics: Any) -> Json:
    return {
        "version": 1,
        "physics": {"gravity": [0, -9.81, 0], "sleep": False, **physics},
        "materials": {"stuff": {"friction": friction, "restitution": restitution}},
        "bodies": bodies,
    }


GROUND = box([0, -0.5, 0], [100, 1, 100], fixed=True)


def pyramid(base: int) -> Json:
    """Unit cubes that touch sideways, `base` along the bottom edge."""
    cubes = [
        box([i - (side - 1) / 2, base - side + 0.5, k - (side - 1) / 2], [1, 1, 1], mass=1)
        for side in range(base, 0, -1)
        for i in range(side)
        for k in range(side)
    ]
    return scene([GROUND, *cubes], 0.5, 0)


def pit(count: int) -> Json:
    """Balls falling into a 4 m square pit."""
    walls = [
        box(position, size, fixed=True)
        for s in (-2.5, 2.5)
        for position, size in (([s, 8, 0], [1, 16, 6]), ([0, 8, s], [6, 16, 1]))
    ]
    sites = (
        [(i % 16 - 7.5) * 0.24, 0.2 + i // 256 * 0.24, (i // 16 % 16 - 7.5) * 0.24]
        for i in range(count)
    )
    balls = (ball([x + random.uniform(-0.015, 0.015) for x in site]) for site in sites)
    return scene([GROUND, *walls, *balls], 0.5, 0)


def gas_width(count: int) -> float:
    """The side of the cube that this many balls fill a tenth of, m."""
    return math.pow(count * 4 / 3 * math.pi * 0.1**3 / 0.1, 1 / 3)


def gas(count: int) -> Json:
    """Elastic balls at 3 m/s that fill a tenth of a closed box."""
    width = gas_width(count)
    side = math.ceil(count ** (1 / 3))
    balls = []
    for site in sorted(random.sample(list(itertools.product(range(side), repeat=3)), count)):
        heading = [random.gauss(0, 1) for _ in range(3)]
        position = [(i + 0.5) * width / side + random.uniform(-0.05, 0.05) for i in site]
        balls.append(ball(position, velocity=[3 * v / math.hypot(*heading) for v in heading]))
    return scene(balls, 0, 1, gravity=[0, 0, 0], bounds={"min": [0, 0, 0], "max": [width] * 3})


@dataclass
class Benchmark:
    build: Callable[[int], Json]
    counts: dict[str, int]  # by size: bodies, or cubes along a pyramid's base
    frames: int

    def world(self, count: int, frames: int | None = None) -> Json:
        random.seed(1)
        return self.build(count) | {"time": {"duration": (frames or self.frames) / FPS, "fps": FPS}}


COLLAPSE_COUNTS = {"small": 300, "medium": 1000, "large": 3000}
COLLAPSES = {
    **{shape: Benchmark(partial(collapse.heap, [shape]), COLLAPSE_COUNTS, 120)
       for shape in collapse.SHAPES},
    "mixed": Benchmark(partial(collapse.heap, list(collapse.SHAPES)), COLLAPSE_COUNTS, 120),
    "building": Benchmark(collapse.building, COLLAPSE_COUNTS, 120),
}
SCENES = COLLAPSES | {
    "pyramid": Benchmark(pyramid, {"small": 7, "large": 14}, 300),
    "pit": Benchmark(pit, {"small": 1000, "large": 10_000}, 300),
    "gas": Benchmark(gas, {"small": 3000, "large": 100_000}, 30),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=SCENES)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--count", type=int, help="bodies, or cubes along the pyramid's base")
    parser.add_argument("--frames", type=int)
    args = parser.parse_args()
    benchmark = SCENES[args.name]
    world = benchmark.world(args.count or benchmark.counts["large"], args.frames)
    args.output.write_text(json.dumps(world))


if __name__ == "__main__":
    main()
