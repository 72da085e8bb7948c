"""Benchmark scenes that collapse: heaps, a building, and pairs that show how cost grows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from harness import Json

GROUND: Json = {"name": "ground", "shape": "plane"}
SHAPES: dict[str, Json] = {
    "sphere": {"radius": 0.045},
    "box": {"size": [0.1, 0.06, 0.08]},
    "capsule": {"radius": 0.03, "height": 0.12},
    "cylinder": {"radius": 0.04, "height": 0.09},
}
MESH_FILE = "octahedron.obj"
OCTAHEDRON = ("v 1 0 0\nv -1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\n"
              "f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n")
BRICK: Json = {"shape": "box", "size": [0.4, 0.2, 0.2]}


def heap(shapes: Sequence[str], count: int) -> Json:
    """Bodies that fall into a square bin, where they end about five deep."""
    half = max(0.033 * math.sqrt(count), 0.15)
    walls = [{"name": f"bin_{axis}{sign:+}", "shape": "box", "fixed": True,
              "size": [0.5 if i == axis else 4 * half + 8 for i in range(3)],
              "position": [sign * (half + 0.25) * (i == axis) for i in range(3)]}
             for axis in (0, 2) for sign in (-1, 1)]
    fill: Json = {"type": "fill", "count": count // len(shapes), "min": [-half, 0.02, -half],
                  "max": [half, 2.4, half], "speed": 0.3}
    keys: dict[str, Json] = SHAPES | {"mesh": {"file": MESH_FILE, "scale": 0.06}}
    bodies = [{"name": shape, "shape": shape, **keys[shape], "generate": fill | {"seed": 1 + i}}
              for i, shape in enumerate(shapes)]
    return {"bodies": [GROUND, *walls, *bodies]}


def building(count: int) -> Json:
    """Four walls of loose bricks, and a heavy ball that goes through two of them."""
    bricks = round(math.sqrt(count / 4))
    length = 0.4 * bricks
    walls = [{**BRICK, "name": f"wall_{turn}{sign:+}", "rotation": {"degrees": turn},
              "position": ([sign * (length / 2 + 0.102), 0, 0] if turn
                           else [0, 0, sign * (length / 2 - 0.1)]),
              "generate": {"type": "wall", "length": length, "rows": bricks, "gap": 0.004}}
             for turn in (0, 90) for sign in (-1, 1)]
    radius = length / 6
    ball = {"name": "ball", "radius": radius, "material": {"density": 4000},
            "position": [0.1, radius, length / 2 + radius + 3], "velocity": [0, 0, -9]}
    return {"bodies": [GROUND, *walls, ball]}


def mortared_wall(count: int) -> Json:
    """A steel ball against a wall of bricks whose mortar can break."""
    rows = math.ceil(math.sqrt(0.75 * count))
    wall = {**BRICK, "name": "wall", "material": "brick",
            "generate": {"type": "wall", "length": 0.4 * round(count / rows), "rows": rows}}
    ball = {"radius": 0.3, "position": [0, 0.6, 1], "velocity": [0, 1, -5], "material": "steel"}
    mortar = {"type": "fixed", "bodies": ["wall", "ground"], "join": "touching",
              "break_force": 2000}
    return {"time": {"duration": 1}, "bodies": [GROUND, wall, ball], "joints": [mortar]}


def soft_balls(count: int) -> Json:
    """Soft balls that fall on each other, in up to four columns."""
    side = 1 if count < 8 else 2
    balls = [{"radius": 0.15, "soft": {},
              "position": [0.35 * (i % side), 0.35 + 0.35 * (i // side**2),
                           0.35 * (i // side % side)]} for i in range(count)]
    return {"time": {"duration": 1.5}, "bodies": [GROUND, *balls]}


def with_one_more(shape: str, body: Json, share: float) -> tuple[Json, Json]:
    world = heap([shape], math.ceil(3000 * share)) | {"time": {"duration": 2}}
    return world, world | {"bodies": [*world["bodies"], body | {"position": [0, 2.6, 0]}]}


def with_ten_times(build: Callable[[int], Json], count: int, share: float) -> tuple[Json, Json]:
    count, time = math.ceil(count * share), {"time": {"duration": 2}}
    return time | build(count), time | build(10 * count)


@dataclass
class Pair:
    """Two scenes, from a share of the bodies, and the most that the second may cost."""
    heading: str
    build: Callable[[float], tuple[Json, Json]]
    max_ratio: float


PAIRS = {
    "one-capsule": Pair("A heap of balls, without and with one capsule",
                        partial(with_one_more, "sphere", {"shape": "capsule", **SHAPES["capsule"]}),
                        1.25),
    "one-tiny-ball": Pair("A heap of boxes, without and with one 2 mm ball",
                          partial(with_one_more, "box", {"radius": 0.001}), 1.25),
    "more-bodies": Pair("Ten times the bodies in a mixed heap",
                        partial(with_ten_times, partial(heap, list(SHAPES)), 300), 15),
    "more-meshes": Pair("Ten times the meshes in a heap",
                        partial(with_ten_times, partial(heap, ["mesh"]), 100), 15),
    "more-mortar": Pair("Ten times the bricks in mortar",
                        partial(with_ten_times, mortared_wall, 30), 15),
    "more-soft": Pair("Ten times the soft bodies", partial(with_ten_times, soft_balls, 2), 15),
}
