"""Scenes that are hard for a path tracer: lamps, light from round a corner, glass, many emitters.

Each kind comes twice, with other layouts and lights. Tune the renderer on FOR_TUNING only: the
benchmarks report on HELD_OUT. Something moves in each, so that flicker can be measured.
"""

import math
import random

from scene_parts import (PALETTE, Json, bookcase, box, bulb, camera, cylinder, fixed, ground, lathe,
                         panel, picture, shaded_lamp, slab, sofa, sphere, sun, table, walls)

NIGHT = {"color": "#8090c0", "intensity": 0.02}
WARM, COOL = "#ffe2bd", "#e6efff"
MATERIALS: Json = {
    "wall": {"color": "#dcd6c8"},
    "green": {"color": "#9db3a4"},
    "white": {"color": "#ecebe6"},
    "boards": {"preset": "wood", "color": "#a87a4c", "pattern": {"type": "wood", "size": 0.02}},
    "oak": {"preset": "wood", "color": "#8a5f38", "bevel": 0.004},
    "bench": {"preset": "wood", "color": "#c29a6c", "pattern": {"type": "wood", "size": 0.008}},
    "cloth": {"color": "#4f7191", "bevel": 0.05},
    "linen": {"color": "#e4e0d8", "bevel": 0.06},
    "rug": {"color": "#9c4638", "pattern": {"type": "stripes", "color": "#c9a57c", "size": 0.15}},
    "brass": {"preset": "gold", "roughness": 0.35},
    "shade": {"color": "#f4d9ac", "emission": 0.9},
    "globe": {"color": "#fff0d8", "emission": 30},
    "mirror": {"color": "#000000", "reflect": 0.92},
    "tiles": {"color": "#d8d4ca", "specular": 0.7, "roughness": 0.12,
              "pattern": {"type": "checker", "color": "#33363c", "size": 0.5}},
    "lacquer": {"preset": "wood", "color": "#6e4226", "specular": 0.8, "roughness": 0.2,
                "pattern": {"type": "wood", "size": 0.02}},
    "slate": {"color": "#70747c", "specular": 0.5, "roughness": 0.35},
}
for i, color in enumerate(PALETTE):
    MATERIALS |= {f"c{i}": {"color": color, "specular": 0.4, "roughness": 0.4},
                  f"marble{i}": {"preset": "glass", "color": color},
                  f"glow{i}": {"color": color, "emission": 4 + 3 * i}}

# In metres. Each has a floor 8 mm thick.
MESHES = {
    "jar.obj": lathe([(0, 0), (0.044, 0), (0.048, 0.002), (0.05, 0.006), (0.05, 0.09),
                      (0.049, 0.097), (0.045, 0.104), (0.041, 0.109), (0.04, 0.113), (0.04, 0.125),
                      (0.037, 0.125), (0.037, 0.112), (0.038, 0.107), (0.043, 0.101),
                      (0.046, 0.096), (0.047, 0.09), (0.047, 0.008), (0, 0.008)]),
    "dish.obj": lathe([(0, 0), (0.066, 0), (0.069, 0.001), (0.07, 0.004), (0.07, 0.055),
                       (0.066, 0.055), (0.066, 0.008), (0, 0.008)]),
}


def film(view: Json, lights: list[Json], scenery: list[Json], moving: list[Json],
         sky: Json = NIGHT) -> Json:
    bodies = fixed(scenery) + moving
    used = {body["material"] for body in bodies}
    return {"version": 1, "time": {"duration": 1, "fps": 30}, "camera": view, "sky": sky,
            "lights": lights, "bodies": bodies,
            "materials": {name: look for name, look in MATERIALS.items() if name in used}}


def thrown(body: Json, *velocity: float) -> Json:
    return body | {"velocity": velocity}


def lounge() -> Json:
    """Two shaded lamps, whose light reaches most of the room by way of the ceiling."""
    scenery = [ground("boards"), *walls((-2.6, 2.6), 2.6, (-2, 3)), *sofa((-1.3, 0.8), -1.9, 3),
               *bookcase((1.45, 2.5), -1.97, 5, seed=1), slab((-1.4, 1), (0, 0.01), (-0.8, 0.9),
                                                              "rug"),
               *table((-0.8, 0.3), 0.42, (-0.4, 0.2), "oak"),
               *picture((-0.9, -0.3), (1.2, 1.95), -2, "c4"),
               *picture((-0.15, 0.45), (1.3, 1.8), -2, "c1"),
               *shaded_lamp([-1.85, 0, -1.5], 1.5, 0.2),
               *table((0.88, 1.36), 0.55, (-1.7, -1.2), "oak"),
               *shaded_lamp([1.12, 0.55, -1.45], 0.4, 0.13),
               sphere([-0.5, 0.5, -0.1], 0.08, "copper")]
    lights = [bulb([-1.85, 1.5, -1.5], 0.04, WARM, 1.6), bulb([1.12, 0.95, -1.45], 0.03, WARM, 0.6)]
    ball = thrown(sphere([0.9, 0.5, 0.3], 0.14, "c2"), -0.8, 0, 0.3)
    return film(camera([1.1, 1.35, 2.7], [-0.1, 0.95, -1.5], 45), lights, scenery, [ball])


def bedroom() -> Json:
    """A hanging globe, and a shaded lamp in a corner."""
    scenery = [ground("boards"), *walls((-2, 2.2), 2.5, (-1.8, 2.6), "green"),
               slab((-0.3, 1.3), (0, 1), (-1.78, -1.72), "oak"),
               slab((-0.3, 1.3), (0.12, 0.3), (-1.72, 0.3), "oak"),
               slab((-0.26, 1.26), (0.3, 0.5), (-1.72, 0.26), "linen"),
               slab((-0.32, 1.32), (0.32, 0.55), (-1, 0.31), "cloth"),
               *(slab((x, x + 0.62), (0.5, 0.63), (-1.68, -1.25), "linen") for x in (-0.18, 0.56)),
               *bookcase((-1.8, -0.6), -1.77, 3, seed=7),
               *picture((0, 1), (1.3, 1.9), -1.8, "c5"),
               *table((1.5, 2.05), 0.5, (-1.7, -1.2), "oak"),
               *shaded_lamp([1.78, 0.5, -1.45], 0.42, 0.14),
               sphere([-0.7, 1.9, -0.5], 0.11, "globe"),
               cylinder([-0.7, 2.01, -0.5], 0.006, 0.49, "brass")]
    blocks = [thrown(box([-1 + 0.03 * i, 0.3 + 0.25 * i, -0.4], [0.18] * 3, f"c{i}",
                         axis=[1, i, 0], degrees=25), 0, -1, 0) for i in range(3)]
    return film(camera([-1.3, 1.4, 2.4], [0.3, 1, -1.4], 48),
                [bulb([1.78, 0.92, -1.45], 0.035, WARM, 1)], scenery, blocks)


def corridor() -> Json:
    """The only light is in a passage that leads off to the right at the far end."""
    scenery = [ground("boards"), *walls((-0.9, 4), 2.5, (-6, 2)),
               slab((0.9, 4), (0, 2.5), (-4.4, 2), "wall"),
               slab((0.88, 0.9), (0, 0.1), (-4.4, 2), "white"),
               slab((-0.4, 0.4), (0, 0.01), (-5, 1), "rug"),
               *picture((-0.4, 0.4), (1.2, 1.9), -6, "c5"),
               *table((-0.86, -0.5), 0.8, (-3.4, -2.4), "oak"),
               sphere([-0.68, 0.92, -2.8], 0.12, "c4")]
    for x, z in (0.9, -2.2), (-0.9, -1.4), (0.9, -3.9):
        scenery += [box([x, 1.04, z], [0.05, 2.08, 0.96], "white"),
                    box([x, 1, z], [0.07, 2, 0.8], "oak"),
                    sphere([0.93 * x, 1, z + 0.3], 0.03, "brass")]
    ball = thrown(sphere([0.3, 0.6, -2.8], 0.16, "c0"), -0.3, 0, 1.5)
    return film(camera([0.2, 1.4, 1], [0, 1.1, -6], 45),
                [panel([2.8, 2.45, -5.2], [2.8, 0, -5.2], 0.5, WARM, 36)], scenery, [ball])


def cloister() -> Json:
    """Sunlight falls through a skylight, round a corner to the left."""
    shell = walls((-4.5, 1.2), 3, (-7, 1.5))[1:]
    roof = [slab(x, (3, 3.2), z, "white") for x, z in [
        ((-2, 1.4), (-7.2, 1.7)), ((-4.7, -3.8), (-7.2, 1.7)),
        ((-3.8, -2), (-7.2, -6.6)), ((-3.8, -2), (-5, 1.7))]]
    scenery = [ground("wall"), *shell, *roof, slab((-4.5, -1.2), (0, 3), (-4.6, 1.5), "wall"),
               *table((0.6, 1), 0.45, (-3.6, -2.2), "oak")]
    for z in -0.4, -1.8, -4, -5.6:
        scenery += [cylinder([0.95, 0, z], 0.14, 2.75, "white"),
                    slab((-1.2, 1.2), (2.75, 3), (z - 0.15, z + 0.15), "oak")]
    crate = thrown(box([-0.4, 0.7, -2.6], [0.45] * 3, "c1", axis=[1, 1, 0], degrees=30), 1, 0, 1)
    return film(camera([-0.5, 1.5, 1.2], [0.1, 1.3, -7], 50),
                [sun([0.25, -1, -0.1], "#fff3df", 30, angle=2)], scenery, [crate],
                {"color": "#cfe2ff", "intensity": 4})


def marbles_in(mesh: str, inner_radius: float, count: int, radius: float, seed: int) -> list[Json]:
    """Each marble goes to the lowest of many spots where it could be dropped."""
    draw, centres = random.Random(seed).random, []

    def dropped() -> tuple[float, float, float]:
        reach = (inner_radius - 1.02 * radius) * min(1, 1.15 * math.sqrt(draw()))
        turn = 2 * math.pi * draw()
        x, z = reach * math.cos(turn), reach * math.sin(turn)
        gaps = ((y, (2.03 * radius) ** 2 - (x - a) ** 2 - (z - b) ** 2) for y, a, b in centres)
        return max([0.0084 + radius, *(y + math.sqrt(gap) for y, gap in gaps if gap > 0)]), x, z

    for _ in range(count):
        centres.append(min(dropped() for _ in range(300)))
    vessel = {"shape": "mesh", "file": mesh, "position": [0, 0.0002, 0], "material": "glass"}
    return [vessel, *(sphere([x, y, z], radius, f"marble{i % 8}" if i % 3 else f"c{i % 8}")
                      for i, (y, x, z) in enumerate(centres))]


def jar() -> Json:
    """Glass and opaque marbles in a glass jar, lit from behind."""
    scenery = [ground("bench"), *marbles_in("jar.obj", 0.047, 70, 0.009, seed=1),
               sphere([0.09, 0.009, 0.04], 0.009, "marble5"),
               sphere([0.125, 0.016, -0.01], 0.016, "glass"),
               sphere([-0.085, 0.009, 0.02], 0.009, "marble0")]
    lights = [panel([-0.4, 0.45, -0.3], [0, 0, 0], 0.18, WARM, 0.55),
              panel([0.5, 0.4, 0.4], [0, 0, 0], 0.5, COOL, 0.2)]
    rolling = thrown(sphere([-0.06, 0.009, 0.075], 0.009, "marble3"), 0.12, 0, 0)
    return film(camera([0.03, 0.17, 0.38], [0, 0.055, 0], 26), lights, scenery, [rolling],
                {"horizon": "#50545c", "zenith": "#888c98"})


def dish() -> Json:
    """Larger marbles in a glass dish, under a low, hazy sun."""
    scenery = [ground("wall"), *marbles_in("dish.obj", 0.066, 36, 0.0125, seed=2),
               sphere([-0.115, 0.022, 0.02], 0.022, "marble4"),
               sphere([0.11, 0.0125, -0.05], 0.0125, "steel")]
    rolling = thrown(sphere([0.11, 0.0125, 0.06], 0.0125, "marble1"), -0.1, 0, 0.06)
    return film(camera([-0.08, 0.22, 0.33], [0, 0.02, 0.01], 27),
                [sun([-0.7, -0.75, 0.5], "#fff3df", 1, angle=16)], scenery, [rolling],
                {"color": "#cfe2ff", "intensity": 0.25})


def hall() -> Json:
    """A wall mirror over polished tiles, under two ceiling panels."""
    scenery = [ground("tiles"), *walls((-2.5, 2.5), 2.8, (-2, 3)),
               *picture((-1.9, 0.7), (0.25, 2.3), -2, "mirror"),
               *bookcase((1.1, 2.3), -1.97, 5, seed=3),
               slab((-2.5, -2.47), (1, 2), (-0.6, 1.2), "c4"),
               *table((-2.4, -1.8), 0.75, (-0.5, 1), "oak"),
               sphere([-2.1, 0.9, 0.2], 0.15, "gold"), sphere([-0.9, 0.35, -0.7], 0.35, "chrome"),
               box([0.5, 0.25, -0.9], [0.5] * 3, "c0", axis=[0, 1, 0], degrees=30)]
    lights = [panel([x, 2.78, z], [x, 0, z], 0.7, color, 3.5)
              for x, z, color in ((-1, 0.8, WARM), (1.2, -0.3, COOL))]
    ball = thrown(sphere([0.1, 0.7, 0.1], 0.18, "c5"), -1, 0, 0)
    return film(camera([1.5, 1.4, 2.7], [-0.4, 0.95, -2], 48), lights, scenery, [ball])


def studio() -> Json:
    """Mirrors on two walls that meet, a lacquered floor, and light from one side."""
    scenery = [ground("lacquer"), *walls((-3, 2.4), 3, (-2.2, 3), "green"),
               *picture((-0.6, 2.3), (0.15, 2.4), -2.2, "mirror"),
               slab((2.37, 2.4), (0.2, 2.35), (-2.1, 0.4), "mirror"),
               *sofa((-2.6, -0.9), -2.1, 2), *picture((-2.2, -1.3), (1.3, 2), -2.2, "c1"),
               cylinder([1.3, 0, -1], 0.22, 0.8, "white"), sphere([1.3, 1.02, -1], 0.22, "copper"),
               *(box([0.1, 0.15 + 0.3 * i, -0.9], [0.3] * 3, f"c{2 * i}", axis=[0, 1, 0],
                     degrees=25 * i) for i in range(3))]
    lights = [panel([-2.95, 1.8, 0.8], [0, 1.8, 0.8], 1.3, COOL, 7),
              bulb([0.8, 2.5, 0.6], 0.15, WARM, 1.2)]
    ball = thrown(sphere([0.7, 0.5, 0.2], 0.2, "c7"), 0.6, 0, -1)
    return film(camera([-1.2, 1.5, 2.7], [0.5, 0.95, -2], 50), lights, scenery, [ball])


def scattered_balls(side: int, pitch: float, glowing_share: float, seed: int) -> list[Json]:
    """One on the ground in each cell of a square grid."""
    draw, balls = random.Random(seed).random, []
    for cell in range(side * side):
        glows = draw() < glowing_share
        radius = pitch * (0.08 + 0.1 * draw() if glows else 0.15 + 0.25 * draw())
        x, z = (pitch * (c - side / 2) + (pitch - 2 * radius) * (draw() - 0.5)
                for c in divmod(cell, side))
        material = f"glow{int(8 * draw())}" if glows else "white" if draw() < 0.85 else "steel"
        balls.append(sphere([x, radius, z], radius, material))
    return balls


def field() -> Json:
    """About 450 glowing balls among as many others, at night."""
    ball = thrown(sphere([0.5, 1, 3], 0.12, "glow1"), -2, 0, 0)
    return film(camera([0.4, 2, 7.2], [0, 0, 2], 38), [],
                [ground("slate"), *scattered_balls(30, 0.5, 0.5, seed=1)], [ball])


def lanterns() -> Json:
    """About 300 glowing balls, on the ground and hung between pillars."""
    draw = random.Random(5).random
    scenery = [ground("concrete"), *scattered_balls(16, 0.9, 0.4, seed=2)]
    scenery += [cylinder([x + 0.45, 0, z + 0.45], 0.12, 2.6, "white")
                for x in (-2.7, 0, 2.7) for z in (-5.4, -2.7, 0, 2.7)]
    scenery += [sphere([9 * draw() - 4.5, 1.5 + draw(), 10 * draw() - 6], 0.035,
                       f"glow{int(3 * draw())}" if i % 4 else "globe") for i in range(200)]
    ball = thrown(sphere([1.8, 1, 4], 0.2, "white"), -2, 0, 0)
    return film(camera([3.6, 1.3, 7], [0, 0.8, 0], 42), [], scenery, [ball])


FOR_TUNING = {scene.__name__: scene for scene in (lounge, corridor, jar, hall, field)}
HELD_OUT = {scene.__name__: scene for scene in (bedroom, cloister, dish, studio, lanterns)}
