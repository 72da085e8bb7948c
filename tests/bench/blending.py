"""What opacity costs: a hopper's walls, a solvent, and a crowd that is faded."""

import json
import math
import random
from functools import partial
from pathlib import Path
from typing import Any

from context import Context
from harness import print_ratio, run_interleaved

Scene = dict[str, Any]

SOLVENT_SIDE = 36


def hopper() -> Scene:
    wall = {"fixed": True, "material": "veil", "radius": 0.5}
    grains = {"type": "grid", "count": [16, 20, 16]}
    return {"camera": {"position": [1.2, 2.4, 3.6], "look_at": [0, 1.1, 0], "fov": 36},
            "materials": {"veil": {"color": "#9fb4c8", "specular": 0.5, "opacity": 0.25}},
            "bodies": [{"shape": "plane"},
                       wall | {"shape": "tube", "height": 1, "position": [0, 1.5, 0]},
                       wall | {"shape": "funnel", "height": 0.4, "position": [0, 0.8, 0]},
                       {"radius": 0.021, "position": [0, 1.45, 0], "material": "plastic",
                        "generate": grains}]}


def solution() -> Scene:
    """A helix in a jittered lattice."""
    rng = random.Random(1)
    side = SOLVENT_SIDE
    sites = ((i % side, i // side % side, i // side**2) for i in range(side**3))
    solvent = [{"radius": 0.35, "material": "veil",
                "position": [x - side / 2 + rng.uniform(-0.3, 0.3) for x in site]}
               for site in sites]
    solute = [{"radius": 0.8, "material": "rubber",
               "position": [6 * math.cos(k / 8), k / 12 - 12, 6 * math.sin(k / 8)]}
              for k in range(288)]
    return {"camera": {"position": [30, 25, 75], "look_at": [0, 0, 0]},
            "materials": {"veil": {"color": "#7fb0e8", "specular": 0.4, "opacity": 0.05}},
            "bodies": solute + solvent}


def compare(ctx: Context, label: str, scene: Path, these: list[str], those: list[str]) -> None:
    for mode in "phong", "path":
        draw = partial(ctx.topple.draw, "render", scene, ctx.picture, "--size", "1280x720",
                       "--mode", mode, "--threads", 1)
        costs = run_interleaved(ctx.rounds, {0: partial(draw, *these), 1: partial(draw, *those)})
        print_ratio(f"{label}, {mode}", *([cost.cpu_seconds for cost in costs[k]] for k in (0, 1)))


def stored(ctx: Context, name: str, scene: Scene) -> Path:
    path = ctx.folder / f"{name}.json"
    path.write_text(json.dumps(scene | {"time": {"duration": 0}}))
    return path


def time_opacity(ctx: Context) -> None:
    print(f"\nA walled hopper against no walls; {SOLVENT_SIDE**3:,} blended spheres against opaque")
    opaque = ["--set", "materials.veil.opacity=1"]
    compare(ctx, "hopper", stored(ctx, "hopper", hopper()), [],
            ["--set", "materials.veil.opacity=0"])
    scene = stored(ctx, "solution", solution())
    compare(ctx, "solvent", scene, [], opaque)
    compare(ctx, "faded", scene, [*opaque, "--highlight", "radius > 0.5"], opaque)
