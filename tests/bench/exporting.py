"""How long glTF export takes, and how large its files are."""

import random
from pathlib import Path
from statistics import median

from context import Context
from harness import ROOT, cost_of, print_line

MAX_HOUSE_SECONDS, MAX_HOUSE_MEGABYTES = 2, 10
PARTICLES, SNAPSHOTS = 100_000, 30


def write_random_walks(path: Path) -> None:
    draw = random.Random(1).uniform
    points = [[draw(0, 100) for _ in range(3)] for _ in range(PARTICLES)]
    with path.open("w") as file:
        for _ in range(SNAPSHOTS):
            points = [[x + draw(-0.3, 0.3) for x in point] for point in points]
            file.write(f"{PARTICLES}\n\n")
            file.writelines(f"Ar {x:.3f} {y:.3f} {z:.3f}\n" for x, y, z in points)


def time_exporting(ctx: Context) -> None:
    print("\nFrom keyframes to glTF, on one thread")
    walks, keyframes, output = (ctx.folder / name for name in ("walks.xyz", "run.tpk", "run.glb"))
    write_random_walks(walks)
    sources = {name: ROOT / "scenes" / f"{name}.json" for name in ("house", "bird", "pile")}
    for name, source in (sources | {f"{PARTICLES:,} random walks": walks}).items():
        cost_of(ctx.topple.program, "import" if source == walks else "simulate", source,
                "-o", keyframes, "--quiet", "--force")
        costs = [cost_of(ctx.topple.program, "export", keyframes, "-o", output, "--quiet",
                         "--threads", 1) for _ in range(ctx.rounds)]
        seconds = median(cost.cpu_seconds for cost in costs)
        megabytes = output.stat().st_size / 1e6
        print_line(name, f"{seconds:7.3f} s, {megabytes:6.1f} MB, "
                   f"in {costs[0].peak_megabytes:.0f} MB of memory",
                   f"under {MAX_HOUSE_SECONDS} s and {MAX_HOUSE_MEGABYTES} MB" * (name == "house"),
                   seconds < MAX_HOUSE_SECONDS and megabytes < MAX_HOUSE_MEGABYTES)
