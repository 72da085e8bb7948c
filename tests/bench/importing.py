"""How fast trajectories are imported, and how time and memory follow their length."""

import gzip
import random
import shutil
import subprocess
from pathlib import Path
from statistics import median

from context import Context
from harness import Cost, cost_of, print_line

MIN_MEGABYTES_A_SECOND = 100
MAX_TIME_GROWTH = 12
MAX_MEMORY_GROWTH = 1.1
MAX_WIDE_RATIO = 1.3
BODIES = 20_000
SNAPSHOTS = 250


def write_run(path: Path, snapshots: int) -> None:
    """Six digits a number, as LAMMPS writes them, and each snapshot's rows in a new order."""
    rng = random.Random(1)
    places = [[rng.uniform(0, 50) for _ in "xyz"] for _ in range(BODIES)]
    moments = [[f"{body} {body % 3 + 1} "
                + " ".join(f"{(x + rng.gauss(0, 0.2)) % 50:g}" for x in place)
                + f" {0.3 + body / BODIES / 7:g}\n" for body, place in enumerate(places)]
               for _ in range(5)]
    with path.open("w") as file:
        if path.suffix == ".csv":
            file.write("time,id,type,x,y,z,radius\n")
        for step in range(snapshots):
            rows = moments[step % len(moments)]
            rng.shuffle(rows)
            if path.suffix == ".csv":
                start = f"{step / 30:g},"
                file.write((start + start.join(rows)).replace(" ", ","))
            elif path.suffix == ".xyz":
                file.write(f"{BODIES}\nProperties=id:I:1:species:S:1:pos:R:3:radius:R:1\n")
                file.writelines(rows)
            else:
                file.write(f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{BODIES}\n"
                           "ITEM: BOX BOUNDS pp pp pp\n0 50\n0 50\n0 50\n"
                           "ITEM: ATOMS id type x y z radius\n")
                file.writelines(rows)


def compress(path: Path) -> Path:
    packed = path.with_suffix(".gz")
    with path.open("rb") as source, gzip.open(packed, "wb", compresslevel=1) as target:
        shutil.copyfileobj(source, target)
    path.unlink()
    return packed


def cost_of_importing(ctx: Context, path: Path, *flags: object) -> Cost:
    """GNU time gives the peak, since a child's own would count this larger process's."""
    keyframes, peak = ctx.folder / "imported.tpk", ctx.folder / "peak"
    costs = []
    for _ in range(ctx.rounds):
        costs.append(cost_of("time", "-f", "%M", "-o", peak, ctx.topple.program, "import", path,
                             "-o", keyframes, "--quiet", *flags, stdout=subprocess.DEVNULL))
        keyframes.unlink()
    return Cost(median(cost.cpu_seconds for cost in costs),
                median(cost.wall_seconds for cost in costs), int(peak.read_text()) * 1024 / 1e6)


def time_wide_tables(ctx: Context) -> None:
    """The same poses, with a row for each time and with a row for each body."""
    rng = random.Random(1)
    names = [f"link{k}" for k in range(20)]
    fields = "x", "y", "z", "roll", "pitch", "yaw"
    poses = [[",".join(f"{rng.uniform(-3, 3):g}" for _ in fields) for _ in names]
             for _ in range(20_000)]
    wide, long = ctx.folder / "wide.csv", ctx.folder / "long.csv"
    header = ",".join(f"{name}_{field}" for name in names for field in fields)
    wide.write_text(f"step,{header}\n"
                    + "".join(f"{step},{','.join(row)}\n" for step, row in enumerate(poses)))
    long.write_text(f"step,id,{','.join(fields)}\n"
                    + "".join(f"{step},{name},{pose}\n" for step, row in enumerate(poses)
                              for name, pose in zip(names, row)))
    ratio = median(cost_of_importing(ctx, wide).cpu_seconds
                   / cost_of_importing(ctx, long).cpu_seconds
                   for _ in range(2))
    print_line("a wide table, against a long one", f"{ratio:7.2f}x", f"at most {MAX_WIDE_RATIO}x",
               ratio <= MAX_WIDE_RATIO)


def time_importing(ctx: Context) -> None:
    print(f"\nImporting {SNAPSHOTS} snapshots of {BODIES} bodies to keyframes, by the text's size")
    if not shutil.which("time"):
        print("  Skipped, as it needs GNU time.")
        return
    costs = {}
    for name in "dump", "xyz", "csv", "gzipped.dump":
        path = ctx.folder / f"run.{name}"
        write_run(path, SNAPSHOTS)
        megabytes = path.stat().st_size / 1e6
        path = compress(path) if "gzip" in name else path
        cost = costs[name] = cost_of_importing(ctx, path, "--threads", 1)
        rate = megabytes / cost.cpu_seconds
        by_clock = megabytes / cost_of_importing(ctx, path).wall_seconds
        path.unlink()
        print_line(f"{name}, {megabytes:.0f} MB",
                   f"{rate:7.0f} MB/s in {cost.peak_megabytes:.1f} MB; "
                   f"{by_clock:.0f} MB/s by the clock on all cores",
                   f"at least {MIN_MEGABYTES_A_SECOND} MB/s", rate >= MIN_MEGABYTES_A_SECOND)
    path = ctx.folder / "short.dump"
    write_run(path, SNAPSHOTS // 10)
    short, long = cost_of_importing(ctx, path, "--threads", 1), costs["dump"]
    for label, growth, limit in (
            ("time", long.cpu_seconds / short.cpu_seconds, MAX_TIME_GROWTH),
            ("memory", long.peak_megabytes / short.peak_megabytes, MAX_MEMORY_GROWTH)):
        print_line(f"10x as long: {label}", f"{growth:7.2f}x", f"at most {limit}x", growth <= limit)
    time_wide_tables(ctx)
