"""From an array of 1000 bodies to a first picture through the Python package, with no flags."""

import os
import sys
import time
from statistics import median
from typing import Any

from context import Context
from harness import ROOT, print_line


def time_first_picture(ctx: Context) -> None:
    import numpy as np

    sys.path.insert(0, str(ROOT / "src/python"))
    os.environ["TOPPLE_PROGRAM"] = str(ctx.topple.program.absolute())
    import topple

    print("\nFrom an array of 1000 bodies to a picture in Python, in wall seconds on every core")
    random = np.random.default_rng(1)
    start, velocity = random.uniform(0, 10, (1000, 3)), random.normal(0, 1, (1000, 3))
    seconds = np.linspace(0, 1, 100)[:, None, None]
    gas = start + velocity * seconds
    falling = gas + (0, 0, -4.9) * seconds**2
    named = {"frame": 50, "output": ctx.folder / "first.png", "force": True}
    cases: dict[str, tuple[Any, dict[str, Any]]] = {
        "one frame": (start, {}),
        "frame 50 of 100": (gas, {"frame": 50}),
        "the same, falling to a floor": (falling, {"frame": 50}),
        "that to a named file, at 1080p": (falling, named),
    }
    times: dict[str, list[float]] = {label: [] for label in cases}
    for _ in range(ctx.rounds):
        for label, (array, flags) in cases.items():
            began = time.monotonic()
            topple.render(array, **flags)
            times[label].append(time.monotonic() - began)
    for label, rounds in times.items():
        print_line(label, f"{median(rounds):7.3f} s", "under 0.5", median(rounds) < 0.5)
