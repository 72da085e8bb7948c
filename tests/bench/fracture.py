"""A wall that breaks into pieces, against as many loose boxes."""

import json
import subprocess
from functools import partial
from statistics import median

from context import Context
from harness import cost_of, median_ratio, print_line, run_interleaved

MAX_RATIO = 2


def struck_wall(size: list[float], rows: int, **more: object) -> dict[str, object]:
    return {"time": {"duration": 2}, "bodies": [
        {"shape": "plane"},
        {"shape": "box", "material": "brick", "size": size, **more,
         "generate": {"type": "wall", "length": 10, "rows": rows}},
        {"radius": 1.5, "mass": 20000, "position": [0, 1.5, 3], "velocity": [0, 0, -15]}]}


# The bricks are so weak that all of them break, into about six pieces each.
SCENES = {
    "loose": struck_wall([0.4 / 3, 0.1, 0.2], 40),
    "breaking": struck_wall([0.4, 0.2, 0.2], 20, fracture={"pieces": 10, "strength": 3e5}),
}


def time_fracture(ctx: Context) -> None:
    print("\nSimulating a wall of 500 bricks that break, against one of 3000 loose boxes")
    runs = {}
    for name, scene in SCENES.items():
        path = ctx.folder / f"{name}.json"
        path.write_text(json.dumps(scene))
        runs[name] = partial(cost_of, ctx.topple.program, "simulate", path, "-o",
                             path.with_suffix(".tpk"), "--force", "--quiet",
                             stdout=subprocess.DEVNULL)
    seconds = {name: [cost.cpu_seconds for cost in costs]
               for name, costs in run_interleaved(ctx.rounds, runs).items()}
    for name, each in seconds.items():
        ratio = median_ratio(each, seconds["loose"])
        print_line(name, f"{median(each):7.2f} s {ratio:6.2f}x",
                   "" if name == "loose" else f"at most {MAX_RATIO}x", ratio <= MAX_RATIO)
