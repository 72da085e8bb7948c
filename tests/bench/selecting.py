"""What an expression adds to a still of a million atoms."""

import random
import subprocess
from functools import partial
from pathlib import Path
from statistics import median

from context import Context
from harness import cost_of, print_line, run_interleaved

SIDE = 100
# Each keeps every atom, so that the same picture is drawn.
EXPRESSIONS = {
    "a label and a number": "type == 2 or z > -1",
    "a column and some maths": "sqrt(x^2 + y^2) + abs(c_pe[1]) >= 0",
    "a distance": "distance(1) >= 0",
}
MAX_SECONDS = 0.5


def write_alloy(path: Path) -> None:
    rng = random.Random(1)
    with path.open("w") as file:
        file.write(f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{SIDE**3}\n"
                   "ITEM: BOX BOUNDS pp pp pp\n" + f"0 {SIDE}\n" * 3
                   + "ITEM: ATOMS id type x y z c_pe[1]\n")
        for atom in range(SIDE**3):
            x, y, z = (site + 0.5 for site in (atom % SIDE, atom // SIDE % SIDE, atom // SIDE**2))
            file.write(f"{atom + 1} {1 + rng.getrandbits(1)} {x} {y} {z} {-rng.random():.4f}\n")


def time_selecting(ctx: Context) -> None:
    print(f"\nWhat --select adds to a still of {SIDE**3:,} atoms, which evaluates it several times")
    dump, keyframes = ctx.folder / "alloy.dump", ctx.folder / "alloy.tpk"
    write_alloy(dump)
    cost_of(ctx.topple.program, "import", dump, "-o", keyframes, "--quiet",
            stdout=subprocess.DEVNULL)
    dump.unlink()
    draw = partial(ctx.topple.draw, "render", keyframes, ctx.folder / "alloy.png", "--threads", 1,
                   "--size", "320x180", "--mode", "phong")
    costs = run_interleaved(ctx.rounds, {"": draw} | {
        label: partial(draw, "--select", text) for label, text in EXPRESSIONS.items()})
    for label in EXPRESSIONS:
        added = median(a.cpu_seconds - b.cpu_seconds for a, b in zip(costs[label], costs[""]))
        print_line(label, f"{added:7.2f} s", f"at most {MAX_SECONDS} s", added <= MAX_SECONDS)
    keyframes.unlink()
