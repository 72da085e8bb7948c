"""How long a large mesh takes to load and draw."""

import json
import math
from pathlib import Path
from statistics import median

from context import Context
from harness import print_line

MAX_SECONDS = 5
ROUND_THE_RING, ROUND_THE_TUBE = 1000, 500


def write_ring(path: Path) -> None:
    """A knobbly torus of a million triangles, with no normals."""
    with path.open("w") as file:
        for i in range(ROUND_THE_RING):
            for j in range(ROUND_THE_TUBE):
                u, v = math.tau * i / ROUND_THE_RING, math.tau * j / ROUND_THE_TUBE
                tube = 0.15 + 0.012 * math.sin(40 * u) * math.sin(14 * v)
                out = 0.35 + tube * math.cos(v)
                file.write(f"v {out * math.cos(u):.6f} {tube * math.sin(v):.6f} "
                           f"{out * math.sin(u):.6f}\n")
        for i in range(ROUND_THE_RING):
            for j in range(ROUND_THE_TUBE):
                a, b, c, d = ((i + di) % ROUND_THE_RING * ROUND_THE_TUBE
                              + (j + dj) % ROUND_THE_TUBE + 1
                              for di, dj in ((0, 0), (0, 1), (1, 1), (1, 0)))
                file.write(f"f {a} {b} {c}\nf {a} {c} {d}\n")


def time_mesh(ctx: Context) -> None:
    print("\nA mesh of a million triangles, from its OBJ file to a 1080p PNG, on one thread")
    write_ring(ctx.folder / "ring.obj")
    scene = ctx.folder / "ring.json"
    scene.write_text(json.dumps({"time": {"duration": 0}, "bodies": [
        {"shape": "plane"}, {"shape": "mesh", "file": "ring.obj", "position": [0, 0.17, 0]}]}))
    for mode in "phong", "path":
        costs = [ctx.topple.draw("render", scene, ctx.folder / "ring.png", "--frame", 0,
                                 "--mode", mode, "--threads", 1) for _ in range(ctx.rounds)]
        seconds = median(cost.cpu_seconds for cost in costs)
        tracing = median(cost.stages["tracing"] for cost in costs)
        print_line(mode, f"{seconds:7.3f} s, {tracing:.3f} s of it tracing, "
                   f"in {costs[0].peak_megabytes:.0f} MB",
                   f"under {MAX_SECONDS} s" if mode == "phong" else "", seconds < MAX_SECONDS)
