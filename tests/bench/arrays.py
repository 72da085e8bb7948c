"""How fast NumPy's files are imported, and how memory follows their length."""

import os
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

from context import Context
from harness import cost_of, print_line
from importing import MAX_MEMORY_GROWTH, cost_of_importing

MIN_MEGABYTES_A_SECOND = 500
MEGABYTES = 240


def write_walk(path: Path, bodies: int, kind: str, order: str = "C",
               megabytes: int = MEGABYTES) -> None:
    import numpy as np

    random = np.random.default_rng(1)
    frames = int(megabytes * 1e6 / (3 * bodies * np.dtype(kind).itemsize))
    walk = random.standard_normal((frames, bodies, 3), kind)
    walk[0] *= 100
    walk = np.asarray(walk.cumsum(axis=0), order=order)
    if path.suffix == ".npz":
        np.savez(path, position=walk, time=np.arange(frames) / 30, radius=random.random(bodies))
    else:
        np.save(path, walk)


def disk_rate(folder: Path) -> float:
    """In MB/s. Keyframes are on the disk before an import ends, so this bounds it."""
    path, block = folder / "written", os.urandom(1_000_000)
    began = time.monotonic()
    with path.open("wb") as file:
        file.writelines([block] * MEGABYTES)
        os.fsync(file.fileno())
    seconds = time.monotonic() - began
    path.unlink()
    return MEGABYTES / seconds


def print_rate(label: str, seconds: float, remark: str = "") -> None:
    rate = MEGABYTES / seconds
    print_line(label, f"{rate:7.0f} MB/s{remark}", f"at least {MIN_MEGABYTES_A_SECOND} MB/s",
               rate >= MIN_MEGABYTES_A_SECOND)


def time_arrays(ctx: Context) -> None:
    print(f"\nImporting {MEGABYTES} MB of positions to keyframes, by the clock on all cores")
    if not shutil.which("time"):
        print("  Skipped, as it needs GNU time.")
        return
    limit = median(disk_rate(ctx.folder) for _ in range(3))
    print(f"  This folder is written at {limit:.0f} MB/s.")
    peaks = []
    for name, bodies, kind, order in (("a.npy", 50_000, "f8", "C"), ("a.npy", 50_000, "f4", "C"),
                                      ("a.npy", 100, "f8", "C"), ("a.npy", 100, "f4", "C"),
                                      ("a.npy", 50_000, "f8", "F"), ("a.npz", 50_000, "f8", "C")):
        path = ctx.folder / name
        write_walk(path, bodies, kind, order)
        reading = median(cost_of(ctx.topple.program, "check", path, stdout=subprocess.DEVNULL)
                         .wall_seconds for _ in range(ctx.rounds))
        cost = cost_of_importing(ctx, path)
        path.unlink()
        peaks.append(cost.peak_megabytes)
        print(f"  {path.suffix}, {bodies} bodies, {kind}, order {order}")
        print_rate("  reading and checking", reading)
        print_rate("  to keyframes", cost.wall_seconds, f" in {cost.peak_megabytes:.1f} MB")
    path = ctx.folder / "short.npy"
    write_walk(path, 50_000, "f8", megabytes=MEGABYTES // 10)
    growth = peaks[0] / cost_of_importing(ctx, path).peak_megabytes
    print_line("10x as long: memory", f"{growth:7.2f}x", f"at most {MAX_MEMORY_GROWTH}x",
               growth <= MAX_MEMORY_GROWTH)
