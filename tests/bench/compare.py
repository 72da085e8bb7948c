"""What `topple compare` costs: a pair, equal files, and folders."""

import importlib.util
import os
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

from context import Context
from harness import Cost, cost_of, print_line, run_interleaved

MAX_PAIR_SECONDS = 0.4
MAX_EQUAL_SHARE = 1.2  # of the time that reading both takes
MIN_GAIN_OF_TWO_THREADS = 1.7
MAX_MEMORY_GROWTH = 1.1
SHORT_FOLDER, LONG_FOLDER = 4, 24


def compare(ctx: Context, reference: Path, new: Path, threads: int = 1) -> Cost:
    """Every measure is taken, whatever the thresholds. This one lets any pair pass."""
    return cost_of(ctx.topple.program, "compare", reference, new, "--max-error", 255, "--quiet",
                   "--threads", threads, stdout=subprocess.DEVNULL)


def decoding_seconds(pictures: list[Path]) -> float:
    """Pillow's, as an outside yardstick for reading."""
    from PIL import Image

    start = time.process_time()
    for picture in pictures:
        with Image.open(picture) as image:
            image.load()
    return time.process_time() - start


def noisy_pair(ctx: Context) -> list[Path]:
    """Two seeds with no denoiser: slow to decode, and no part of them agrees."""
    pair = []
    for seed in 0, 1:
        ctx.still(ctx.scene("house", matte=True), "--size", "1920x1080", "--samples", 4,
                  "--set", "render.denoise=false", "--set", f"render.seed={seed}")
        pair.append(Path(shutil.copy(ctx.picture, ctx.folder / f"seed{seed}.png")))
    return pair


def folder_of(picture: Path, frames: int) -> Path:
    folder = picture.with_name(f"{picture.stem}x{frames}")
    folder.mkdir()
    for frame in range(frames):
        os.link(picture, folder / f"frame_{frame:05}.png")
    return folder


def time_pairs(ctx: Context, pair: list[Path]) -> None:
    copy = Path(shutil.copy(pair[0], ctx.folder / "copy.png"))
    seconds = run_interleaved(ctx.rounds, {
        "different": lambda: compare(ctx, pair[0], pair[1]).cpu_seconds,
        "equal": lambda: compare(ctx, pair[0], copy).cpu_seconds})
    different, equal = median(seconds["different"]), median(seconds["equal"])
    print_line("all measures", f"{different:7.3f} s", f"under {MAX_PAIR_SECONDS} s",
               different < MAX_PAIR_SECONDS)
    if not importlib.util.find_spec("PIL"):
        print_line("identical files", f"{equal:7.3f} s")
        return
    reading = median(decoding_seconds([pair[0], copy]) for _ in range(ctx.rounds))
    print_line("identical files", f"{equal:7.3f} s; Pillow reads them in {reading:.3f} s",
               f"at most {MAX_EQUAL_SHARE}x that", equal <= MAX_EQUAL_SHARE * reading)


def time_folders(ctx: Context, pair: list[Path]) -> None:
    short, long = ([folder_of(picture, frames) for picture in pair]
                   for frames in (SHORT_FOLDER, LONG_FOLDER))
    few, many = compare(ctx, short[0], short[1]), compare(ctx, long[0], long[1])
    print_line("memory", f"{few.peak_megabytes:.0f} MB for {SHORT_FOLDER} frames, "
               f"{many.peak_megabytes:.0f} MB for {LONG_FOLDER}", "no growth",
               many.peak_megabytes <= MAX_MEMORY_GROWTH * few.peak_megabytes)
    if len(os.sched_getaffinity(0)) > 1:
        gain = many.wall_seconds / compare(ctx, long[0], long[1], threads=2).wall_seconds
        print_line("two threads", f"{gain:7.2f}x by the clock",
                   f"at least {MIN_GAIN_OF_TWO_THREADS}x", gain >= MIN_GAIN_OF_TWO_THREADS)


def time_compare(ctx: Context) -> None:
    print("\nComparing noisy 1080p pictures")
    pair = noisy_pair(ctx)
    time_pairs(ctx, pair)
    time_folders(ctx, pair)
