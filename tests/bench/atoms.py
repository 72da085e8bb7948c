"""Importing, storing and drawing one snapshot of ten million atoms."""

import random
import shutil
import subprocess
from pathlib import Path

from context import Context
from harness import Cost, cost_of, print_line
from importing import cost_of_importing

SIDE, LAYERS = 200, 250
ATOMS = SIDE * SIDE * LAYERS
# CPU seconds and megabytes.
IMPORT_LIMITS = 11, 2300
DRAW_LIMITS = 10.5, 2500
MAX_BYTES_AN_ATOM = 30


def write_crystal(path: Path) -> None:
    """A warm alloy as LAMMPS dumps it: six digits a number, and the rows in no order."""
    rng = random.Random(1)
    with path.open("w") as file:
        file.write(f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{ATOMS}\nITEM: BOX BOUNDS pp pp pp\n"
                   f"0 {SIDE}\n0 {SIDE}\n0 {LAYERS}\nITEM: ATOMS id type x y z\n")
        for row in range(ATOMS):
            atom = row * 6_180_339 % ATOMS  # the factor shares no prime with the count
            x, y, z = (site + 0.35 + 0.3 * rng.random()
                       for site in (atom % SIDE, atom // SIDE % SIDE, atom // SIDE**2))
            file.write(f"{atom + 1} {1 + rng.getrandbits(1)} {x:g} {y:g} {z:g}\n")


def print_cost(label: str, cost: Cost, limits: tuple[float, float]) -> None:
    print_line(label, f"{cost.cpu_seconds:7.1f} s in {cost.peak_megabytes:.0f} MB",
               f"at most {limits[0]} s and {limits[1]} MB",
               cost.cpu_seconds <= limits[0] and cost.peak_megabytes <= limits[1])


def time_ten_million(ctx: Context) -> None:
    print(f"\nOne snapshot of {ATOMS:,} atoms")
    if not shutil.which("time"):
        print("  Skipped, as it needs GNU time.")
        return
    dump, keyframes = ctx.folder / "crystal.dump", ctx.folder / "crystal.tpk"
    write_crystal(dump)
    print_cost("import", cost_of_importing(ctx, dump, "--threads", 1), IMPORT_LIMITS)
    cost_of(ctx.topple.program, "import", dump, "-o", keyframes, "--quiet",
            stdout=subprocess.DEVNULL)
    dump.unlink()
    size = keyframes.stat().st_size
    print_line("keyframes", f"{size / 1e6:7.0f} MB, {size / ATOMS:.1f} bytes an atom",
               f"at most {MAX_BYTES_AN_ATOM}", size <= MAX_BYTES_AN_ATOM * ATOMS)
    costs = [ctx.topple.draw("render", keyframes, ctx.folder / "crystal.png", "--threads", 1)
             for _ in range(ctx.rounds)]
    print_cost("a default still", sorted(costs, key=lambda cost: cost.cpu_seconds)[ctx.rounds // 2],
               DRAW_LIMITS)
    keyframes.unlink()
