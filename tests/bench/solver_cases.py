"""Scenes with known answers. Each case runs one, and returns a solver's error in it."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from harness import ROOT, Json, Topple

Row = dict[str, str]
GRAVITY = 9.81
GROUND = {"name": "ground", "shape": "plane"}


@dataclass
class Simulator:
    """Runs scenes with one solver, each in place of the one before."""

    topple: Topple
    solver: str
    folder: Path

    @property
    def keyframes(self) -> Path:
        return self.folder / "run.tpk"

    def simulate_file(self, scene: Path) -> float:
        flags = "--set", f"physics.solver={self.solver}", "--threads", 1
        return self.topple.simulate(scene, self.keyframes, *flags).cpu_seconds

    def simulate(self, bodies: list[Json], duration: float, fps: int = 60, **physics: Any) -> None:
        scene = {"time": {"duration": duration, "fps": fps}, "physics": physics, "bodies": bodies}
        path = self.folder / "run.json"
        path.write_text(json.dumps(scene))
        self.simulate_file(path)

    def tracks(self) -> dict[str, list[Row]]:
        found: dict[str, list[Row]] = {}
        for row in self.topple.table(self.keyframes):
            found.setdefault(row["body"], []).append(row)
        return found

    def drift(self, *columns: str) -> float:
        """The greatest change of an audited quantity, as a share of its first value."""
        values = [pick(row, *columns) for row in self.topple.table(self.keyframes, "audit")]
        return max(math.dist(value, values[0]) for value in values) / math.hypot(*values[0])

    def furthest_move(self) -> float:
        return max(math.dist(pick(row, *"xyz"), pick(track[0], *"xyz"))
                   for track in self.tracks().values() for row in track)

    @cached_property
    def house(self) -> Json:
        seconds = self.simulate_file(ROOT / "scenes" / "house.json")
        return self.topple.info(self.keyframes) | {"cpu_seconds": seconds}


def pick(row: Row, *columns: str) -> list[float]:
    return [float(row[column]) for column in columns]


def cube(height: float, **more: Any) -> Json:
    return {"shape": "box", "position": [0, height, 0], **more}


def bounce(sim: Simulator, restitution: float, bounces: int) -> float:
    """The worst of the heights after each bounce from 1 m, as a share of e^2n h."""
    fall = math.sqrt(2 / GRAVITY)
    flights = [2 * fall * restitution**n for n in range(1, bounces + 1)]
    ball = {"name": "ball", "radius": 0.1, "position": [0, 1.1, 0],
            "material": {"restitution": restitution}}
    sim.simulate([GROUND, ball], 1.2 * (fall + sum(flights)))
    states = [pick(row, "y", "vy") for row in sim.tracks()["ball"]]
    # The top of a flight follows from the last keyframe before it.
    tops = [y - 0.1 + rise**2 / (2 * GRAVITY)
            for (y, rise), (_, later) in zip(states, states[1:]) if rise > 0 >= later]
    tops += [0] * bounces
    return max(abs(tops[n] / restitution ** (2 * n + 2) - 1) for n in range(bounces))


def sliding_ball(sim: Simulator) -> float:
    ball = {"name": "ball", "radius": 0.1, "position": [0, 0.1, 0], "velocity": [4, 0, 3]}
    sim.simulate([GROUND, ball], 1)
    end = pick(sim.tracks()["ball"][-1], "vx", "vz")
    return math.dist(end, [4 * 5 / 7, 3 * 5 / 7]) / (5 * 5 / 7)


def put_block_on_slope(sim: Simulator, degrees: float) -> None:
    """Friction is 0.5, and the slope faces along neither x nor z."""
    angle = math.radians(degrees)
    tilt = {"rotation": {"axis": [0.6, 0, 0.8], "degrees": degrees}}
    normal = [-0.8 * math.sin(angle), math.cos(angle), 0.6 * math.sin(angle)]
    block = {"name": "block", "shape": "box", "size": [1, 0.4, 1],
             "position": [0.2 * x for x in normal]}
    sim.simulate([GROUND | tilt, block | tilt], 2, sleep=False)


def held_block(sim: Simulator) -> float:
    put_block_on_slope(sim, 20)
    return sim.furthest_move()


def sliding_block(sim: Simulator) -> float:
    put_block_on_slope(sim, 35)
    speed = math.hypot(*pick(sim.tracks()["block"][-1], "vx", "vy", "vz"))
    angle = math.radians(35)
    return abs(speed / (2 * GRAVITY * (math.sin(angle) - 0.5 * math.cos(angle))) - 1)


def cradle(sim: Simulator) -> float:
    """The worst ball's departure from two in and two out, as a share of the speed."""
    ball = {"radius": 0.125, "material": {"friction": 0, "restitution": 1}}
    places = [-0.31, -0.06, 0.5, 0.75, 1]
    sim.simulate([ball | {"position": [x, 0, 0], "velocity": [int(x < 0), 0, 0]} for x in places],
                 1, gravity=[0, 0, 0])
    speeds = [float(track[-1]["vx"]) for track in sim.tracks().values()]
    return max(abs(found - wanted) for found, wanted in zip(speeds, [0, 0, 0, 1, 1]))


def gas(sim: Simulator) -> float:
    balls = {"radius": 0.1, "material": {"friction": 0, "restitution": 1},
             "generate": {"type": "fill", "count": 100, "speed": 3}}
    sim.simulate([balls], 1000 / 60, gravity=[0, 0, 0], bounds={"min": [0] * 3, "max": [1.6] * 3})
    return sim.drift("total_energy")


def tower(sim: Simulator) -> float:
    sim.simulate([GROUND, *(cube(level + 0.5) for level in range(20))], 30, sleep=False)
    return sim.furthest_move()


def heavy_on_light(sim: Simulator) -> float:
    sim.simulate([GROUND, cube(0.5, mass=1), cube(1.5, mass=1000)], 5, sleep=False)
    return sim.furthest_move()


def tumble(sim: Simulator, *columns: str) -> float:
    sim.simulate([cube(0, size=[1, 0.4, 0.1], spin=[0.3, 6, 0.2])], 10, gravity=[0, 0, 0])
    return sim.drift(*columns)


@dataclass
class Case:
    title: str
    unit: str  # "%" for a share, "mm" for metres, or "s"
    measure: Callable[[Simulator], float]


ANGULAR_MOMENTUM = [f"angular_momentum_{axis}" for axis in "xyz"]

CASES = {
    "bounce": Case("height of 5 bounces, e = 0.8", "%", lambda sim: bounce(sim, 0.8, 5)),
    "elastic": Case("height of 50 bounces, e = 1", "%", lambda sim: bounce(sim, 1, 50)),
    "roll": Case("a sliding ball's end velocity, against 5/7", "%", sliding_ball),
    "hold": Case("creep of a block on a 20° slope in 2 s", "mm", held_block),
    "slide": Case("acceleration of a block on a 35° slope", "%", sliding_block),
    "cradle": Case("Newton's cradle, against 2 in and 2 out", "%", cradle),
    "gas": Case("energy of 100 elastic balls over 1000 frames", "%", gas),
    "tower": Case("movement of a tower of 20 cubes in 30 s", "mm", tower),
    "ratio": Case("movement of a cube on one 1000 times lighter", "mm", heavy_on_light),
    "tumble": Case("a tumbling box's energy over 10 s", "%",
                   lambda sim: tumble(sim, "total_energy")),
    "spin": Case("a tumbling box's angular momentum", "%",
                 lambda sim: tumble(sim, *ANGULAR_MOMENTUM)),
    "house": Case("the house: deepest penetration", "mm",
                  lambda sim: sim.house["deepest_penetration"]),
    "gain": Case("the house: largest gain of energy", "%",
                 lambda sim: sim.house["largest_energy_gain"] / sim.house["energy_start"]),
    "time": Case("the house: CPU time on one thread", "s", lambda sim: sim.house["cpu_seconds"]),
}
