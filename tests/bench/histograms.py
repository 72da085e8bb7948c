"""A histogram of a million bodies' speeds, beside a NumPy script that only counts them."""

import random
import sys
from pathlib import Path
from statistics import median

from context import Context
from harness import cost_of, print_line

BODIES = 1_000_000
NUMPY_SCRIPT = """
import sys, numpy
velocities = numpy.loadtxt(sys.argv[1], skiprows=9, usecols=(5, 6, 7))
numpy.histogram(numpy.linalg.norm(velocities, axis=1), "auto")
"""


def write_gas(path: Path) -> None:
    rng = random.Random(1)
    with path.open("w") as file:
        file.write(f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{BODIES}\n"
                   "ITEM: BOX BOUNDS pp pp pp\n0 100\n0 100\n0 100\n"
                   "ITEM: ATOMS id type x y z vx vy vz\n")
        for body in range(BODIES):
            numbers = [rng.uniform(0, 100) for _ in "xyz"] + [rng.gauss(0, 1) for _ in "xyz"]
            file.write(f"{body + 1} 1 " + " ".join(f"{number:g}" for number in numbers) + "\n")


def time_histogram(ctx: Context) -> None:
    print(f"\nThe histogram of {BODIES:,} speeds, on one thread")
    dump, keyframes, figure = (ctx.folder / f"gas.{ending}" for ending in ("dump", "tpk", "png"))
    write_gas(dump)
    cost_of(ctx.topple.program, "import", dump, "-o", keyframes, "--quiet", "--force")
    for source in (dump, keyframes):
        rounds = [(cost_of(ctx.topple.program, "figure", "histogram", source, "-o", figure,
                           "--quiet", "--threads", 1).cpu_seconds,
                   cost_of(sys.executable, "-c", NUMPY_SCRIPT, dump).cpu_seconds)
                  for _ in range(ctx.rounds)]
        ratio = median(ours / theirs for ours, theirs in rounds)
        print_line(f"from {source.name}", f"{median(ours for ours, _ in rounds):7.3f} s, "
                   f"{ratio:.2f} of NumPy's time on the dump",
                   "under 1" * (source == keyframes), ratio < 1)
