"""What a selection or a periodic cell's operations add to a picture of a million atoms."""

import random
import subprocess
from functools import partial
from pathlib import Path
from statistics import median

from context import Context
from harness import cost_of, median_ratio, print_line, run_interleaved

SIDE = 100
CHAIN_ATOMS = 50
SNAPSHOTS = 3
MAX_RATIO = 2
CASES = {
    "plain": (),
    "select": ("--select", "type == 2 and z < 80"),
    "wrap": ("--wrap",),
    "unwrap": ("--unwrap",),
    "whole molecules": ("--whole-molecules",),
    "centre": ("--center", "mol == 7"),
}


def write_chains(path: Path) -> None:
    """Straight chains on a lattice, which drift through the cell's sides."""
    rng = random.Random(1)
    with path.open("w") as file:
        for step in range(SNAPSHOTS):
            file.write(f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{SIDE**3}\n"
                       "ITEM: BOX BOUNDS pp pp pp\n" + f"0 {SIDE}\n" * 3
                       + "ITEM: ATOMS id mol type x y z\n")
            for atom in range(SIDE**3):
                x, y, z = ((site + 0.4 * step + 0.3 * rng.random()) % SIDE
                           for site in (atom % SIDE, atom // SIDE % SIDE, atom // SIDE**2))
                file.write(f"{atom + 1} {atom // CHAIN_ATOMS + 1} {atom % 2 + 1} "
                           f"{x:g} {y:g} {z:g}\n")


def time_modifiers(ctx: Context) -> None:
    print(f"\nA Phong still of {SIDE**3:,} atoms, against the plain one")
    dump, keyframes = ctx.folder / "chains.dump", ctx.folder / "chains.tpk"
    write_chains(dump)
    cost_of(ctx.topple.program, "import", dump, "-o", keyframes, "--quiet",
            stdout=subprocess.DEVNULL)
    dump.unlink()
    still = partial(ctx.still, keyframes, "--frame", SNAPSHOTS - 1, "--mode", "phong")
    costs = run_interleaved(ctx.rounds,
                            {name: partial(still, *flags) for name, flags in CASES.items()})
    seconds = {name: [cost.cpu_seconds for cost in each] for name, each in costs.items()}
    for name, each in seconds.items():
        ratio = median_ratio(each, seconds["plain"])
        print_line(name, f"{median(each):7.2f} s {ratio:6.2f}x",
                   f"at most {MAX_RATIO}x" if CASES[name] else "", ratio <= MAX_RATIO)
    keyframes.unlink()
