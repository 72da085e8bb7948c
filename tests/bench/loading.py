"""How long a large scene takes to load, written out body by body."""

import json
import random
from pathlib import Path
from statistics import median

from context import Context
from harness import Json, cost_of, print_line

MAX_SECONDS = 1
BODIES = 100_000


def body(index: int, rng: random.Random) -> Json:
    """On a jittered lattice, with every digit that Python prints."""
    place = index % 50, index // 50 % 50, index // 2500
    shape: Json = ({"shape": "box", "size": [0.4, 0.3, 0.2],
                    "rotation": {"axis": [0, 1, 0], "degrees": rng.uniform(0, 360)}}
                   if index % 2 else {"radius": rng.uniform(0.1, 0.3)})
    return {"name": f"grain {rng.getrandbits(48):x}", **shape,
            "position": [x + rng.uniform(0, 0.2) for x in place],
            "velocity": [rng.gauss(0, 1) for _ in place],
            "material": {"color": f"#{rng.getrandbits(24):06x}", "restitution": 0.5}}


def write_scene(path: Path, count: int) -> None:
    """One body at a time, since a child's peak memory counts this process's."""
    rng = random.Random(1)
    with path.open("w") as file:
        for i in range(count):
            file.write(",\n    " if i else '{\n  "bodies": [\n    ')
            file.write(json.dumps(body(i, rng), indent=2).replace("\n", "\n    "))
        file.write("\n  ]\n}\n")


def time_loading(ctx: Context) -> None:
    print("\nLoading a scene of named bodies, each written out, on one thread")
    path = ctx.folder / "bodies.json"
    for count, flags in (BODIES // 10, ()), (BODIES, ()), (BODIES, ("--set", "bodies.0.mass=1")):
        write_scene(path, count)
        costs = [cost_of(ctx.topple.program, "check", path, "--threads", 1, "--quiet", *flags)
                 for _ in range(ctx.rounds)]
        seconds = median(cost.cpu_seconds for cost in costs)
        print_line(f"{count:,}{' with --set' if flags else ''}",
                   f"{seconds:7.3f} s for {path.stat().st_size / 1e6:.0f} MB of text, "
                   f"in {costs[0].peak_megabytes:.0f} MB",
                   f"under {MAX_SECONDS} s", seconds < MAX_SECONDS)
