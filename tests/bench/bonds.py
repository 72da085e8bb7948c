"""A million atoms with bonds, against the same atoms alone."""

import random
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median

from context import Context
from harness import median_ratio, print_line, run, run_interleaved

SIDE, WATER_SIDE, SILICON_SIDE, CHAIN = 100, 70, 50, 100
MAX_RATIO = 2


def write_crystal(path: Path) -> None:
    rng = random.Random(1)
    with path.open("w") as file:
        file.write(f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{SIDE**3}\n"
                   "ITEM: BOX BOUNDS pp pp pp\n" + f"0 {SIDE}\n" * 3
                   + "ITEM: ATOMS id type x y z\n")
        for atom in range(SIDE**3):
            x, y, z = (site + 0.45 + 0.1 * rng.random()
                       for site in (atom % SIDE, atom // SIDE % SIDE, atom // SIDE**2))
            file.write(f"{atom + 1} {1 + rng.getrandbits(1)} {x:g} {y:g} {z:g}\n")


def write_chains(path: Path) -> None:
    firsts = [atom for atom in range(1, SIDE**3) if atom % CHAIN]
    with path.open("w") as file:
        file.write(f"Chains along x\n\n{SIDE**3} atoms\n{len(firsts)} bonds\n\nBonds\n\n")
        file.writelines(f"{bond} 1 {atom} {atom + 1}\n" for bond, atom in enumerate(firsts, 1))


def write_water(path: Path) -> None:
    """Molecules on a lattice, at the liquid's density, each facing along some axis."""
    rng, spacing = random.Random(1), 3.104
    side = WATER_SIDE * spacing
    with path.open("w") as file:
        file.write(f'{3 * WATER_SIDE**3}\nLattice="{side} 0 0 0 {side} 0 0 0 {side}"\n')
        for molecule in range(WATER_SIDE**3):
            centre = [spacing * (molecule // WATER_SIDE**axis % WATER_SIDE + 0.5)
                      for axis in range(3)]
            along, across = rng.sample(range(3), 2)
            for symbol, forward, aside in ("O", 0, 0), ("H", 0.586, 0.757), ("H", 0.586, -0.757):
                x, y, z = (centre[axis] + forward * (axis == along) + aside * (axis == across)
                           for axis in range(3))
                file.write(f"{symbol} {x:.3f} {y:.3f} {z:.3f}\n")


def write_silicon(path: Path) -> None:
    """The diamond lattice, whose open channels let rays go deep."""
    rng, quarter = random.Random(1), 5.431 / 4
    side = 4 * quarter * SILICON_SIDE
    corners = (0, 0, 0), (0, 2, 2), (2, 0, 2), (2, 2, 0)
    with path.open("w") as file:
        file.write(f'{8 * SILICON_SIDE**3}\nLattice="{side} 0 0 0 {side} 0 0 0 {side}"\n')
        for cell, corner, shift in product(product(range(SILICON_SIDE), repeat=3), corners, (0, 1)):
            x, y, z = (quarter * (4 * whole + part + shift + 0.45 + 0.1 * rng.random())
                       for whole, part in zip(cell, corner))
            file.write(f"Si {x:.3f} {y:.3f} {z:.3f}\n")


def compare(ctx: Context, label: str, source: Path, bonds: object) -> None:
    keyframes = source.with_suffix(".tpk")
    run(ctx.topple.program, "import", source, "-o", keyframes, "--quiet")
    for mode in "phong", "path":
        costs = run_interleaved(ctx.rounds, {
            how: partial(ctx.still, keyframes, "--mode", mode, "--bonds", how)
            for how in (bonds, "none")})
        bonded, alone = ([cost.cpu_seconds for cost in costs[how]] for how in (bonds, "none"))
        ratio = median_ratio(bonded, alone)
        print_line(f"{label}, {mode}",
                   f"{median(bonded):7.3f} s against {median(alone):7.3f} s {ratio:6.2f}x",
                   f"at most {MAX_RATIO}x", ratio <= MAX_RATIO)


def time_bonds(ctx: Context) -> None:
    print("\nA million atoms with bonds and without, whole command")
    crystal, chains, water = (ctx.folder / name
                              for name in ("lattice.dump", "chains.data", "water.xyz"))
    write_crystal(crystal)
    write_chains(chains)
    write_water(water)
    compare(ctx, "a cut-off", crystal, 1.2)
    compare(ctx, "a data file", crystal, chains)
    compare(ctx, "water, by radii", water, "auto")
    write_silicon(silicon := ctx.folder / "silicon.xyz")
    compare(ctx, "silicon, by radii", silicon, "auto")
