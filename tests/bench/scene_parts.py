"""Bodies, furniture and lights, in topple's scene format, for the benchmarks' scenes."""

import itertools
import math
import random
from collections.abc import Sequence
from typing import Any

Json = dict[str, Any]
Vector = Sequence[float]

PALETTE = "#d9432f #ef8a2b #f0c93d #6db347 #2fa8a0 #3273c9 #7d54bd #d65a9c".split()


def rounded(vector: Vector) -> list[float]:
    return [round(x, 4) for x in vector]


def sphere(position: Vector, radius: float, material: str) -> Json:
    shape = {"shape": "sphere", "radius": round(radius, 4)}
    return shape | {"position": rounded(position), "material": material}


def box(position: Vector, size: Vector, material: str, **rotation: Any) -> Json:
    body: Json = {"shape": "box", "size": rounded(size), "position": rounded(position)}
    return body | {"material": material} | ({"rotation": rotation} if rotation else {})


def fixed(bodies: list[Json]) -> list[Json]:
    return [body | {"fixed": True} for body in bodies]


def slab(x: Vector, y: Vector, z: Vector, material: str) -> Json:
    """A box, from its range along each axis."""
    return box([sum(span) / 2 for span in (x, y, z)],
               [abs(span[1] - span[0]) for span in (x, y, z)], material)


def cylinder(base: Vector, radius: float, height: float, material: str) -> Json:
    return {"shape": "cylinder", "radius": radius, "height": height, "material": material,
            "position": rounded([base[0], base[1] + height / 2, base[2]])}


def ground(material: str) -> Json:
    return {"shape": "plane", "position": [0, 0, 0], "material": material}


def sun(direction: Vector, color: str, intensity: float, angle: float = 0) -> Json:
    light = {"type": "sun", "direction": direction, "color": color}
    return light | {"intensity": intensity, "angle": angle}


def bulb(position: Vector, radius: float, color: str, intensity: float) -> Json:
    light = {"type": "point", "position": position, "radius": radius}
    return light | {"color": color, "intensity": intensity}


def panel(position: Vector, target: Vector, width: float, color: str, intensity: float) -> Json:
    light = {"type": "area", "position": position, "look_at": target, "width": width}
    return light | {"color": color, "intensity": intensity}


def camera(eye: Vector, target: Vector, fov: float) -> Json:
    return {"position": eye, "look_at": target, "up": [0, 1, 0], "fov": fov}


def walls(x: Vector, height: float, z: Vector, material: str = "wall") -> list[Json]:
    """A ceiling, and four walls with skirting boards, round this floor."""
    wide, deep = (x[0] - 0.2, x[1] + 0.2), (z[0] - 0.2, z[1] + 0.2)
    bodies = [slab(wide, (height, height + 0.2), deep, "white")]
    for side, out in enumerate((-1, 1)):
        bodies += [slab((x[side], wide[side]), (0, height), z, material),
                   slab(wide, (0, height), (z[side], deep[side]), material),
                   slab((x[side], x[side] - 0.02 * out), (0, 0.1), z, "white"),
                   slab(x, (0, 0.101), (z[side], z[side] - 0.02 * out), "white")]
    return bodies


def table(x: Vector, height: float, z: Vector, material: str) -> list[Json]:
    corners = itertools.product((x[0] + 0.05, x[1] - 0.05), (z[0] + 0.05, z[1] - 0.05))
    legs = [cylinder([a, 0, b], 0.022, height - 0.04, material) for a, b in corners]
    return [slab(x, (height - 0.04, height), z, material), *legs]


def sofa(x: Vector, back: float, seats: int) -> list[Json]:
    """It faces +z."""
    z, width = (back, back + 0.85), (x[1] - x[0] - 0.36) / seats
    bodies = [slab((x[0] + 0.18, x[1] - 0.18), (0.06, 0.28), z, "cloth")]
    bodies += [slab((a, a + 0.18), (0.06, 0.6), z, "cloth") for a in (x[0], x[1] - 0.18)]
    for seat in range(seats):
        span = x[0] + 0.185 + seat * width, x[0] + 0.175 + (seat + 1) * width
        bodies += [slab(span, (0.28, 0.44), (back + 0.22, back + 0.88), "cloth"),
                   slab(span, (0.28, 0.86), (back, back + 0.22), "cloth")]
    return bodies


def bookcase(x: Vector, back: float, shelves: int, seed: int) -> list[Json]:
    """It faces +z."""
    draw, z = random.Random(seed).random, (back, back + 0.3)
    inside = x[0] + 0.025, x[1] - 0.025
    bodies = [slab(span, (0, 0.085 + 0.36 * shelves), z, "oak") for span in zip(x, inside)]
    for shelf in range(shelves + 1):
        y, left = 0.085 + 0.36 * shelf, inside[0] + 0.3 * draw() ** 2
        bodies.append(slab(inside, (y - 0.025, y), z, "oak"))
        end = inside[1] - 0.06 - 0.4 * draw() ** 2
        while shelf < shelves and left < end:
            right = left + 0.025 + 0.03 * draw()
            bodies.append(slab((left, right - 0.002), (y, y + 0.19 + 0.1 * draw()),
                               (back + 0.03, back + 0.22 + 0.04 * draw()), f"c{int(8 * draw())}"))
            left = right
    return bodies


def picture(x: Vector, y: Vector, back: float, material: str) -> list[Json]:
    """In a frame, facing +z."""
    inner_x, inner_y = ((low + 0.05, high - 0.05) for low, high in (x, y))
    return [slab(x, y, (back, back + 0.03), "oak"),
            slab(inner_x, inner_y, (back + 0.03, back + 0.035), material)]


def shaded_lamp(base: Vector, height: float, half: float) -> list[Json]:
    """A stand and a square shade, open above and below. The bulb belongs `height` over `base`."""
    x, y, z = base
    tall = y + height - 0.8 * half, y + height + 0.8 * half
    bodies = [cylinder(base, 0.7 * half, 0.025, "brass"),
              cylinder(base, 0.012, height - 0.1, "brass")]
    for edge in -half, half - 0.004:
        bodies += [slab((x + edge, x + edge + 0.004), tall, (z - half, z + half), "shade"),
                   slab((x - half, x + half), tall, (z + edge, z + edge + 0.004), "shade")]
    return bodies


def lathe(profile: Sequence[Vector], sides: int = 64) -> str:
    """A closed OBJ mesh: (radius, height) pairs, from the axis and back to it, turned about y."""
    turns = [2 * math.pi * side / sides for side in range(sides)]
    lines = [f"v {r * math.cos(turn):.6f} {y} {r * math.sin(turn):.6f}"
             for r, y in profile for turn in turns]
    for ring, side in itertools.product(range(len(profile) - 1), range(sides)):
        a, b = ring * sides + side + 1, ring * sides + (side + 1) % sides + 1
        if profile[ring][0]:
            lines.append(f"f {a} {a + sides} {b}")
        if profile[ring + 1][0]:
            lines.append(f"f {b} {a + sides} {b + sides}")
    return "\n".join(lines) + "\n"
