"""Whole films: the denoised swarm beside Cycles, and the house beside the ffmpeg program."""

import json
import shutil
from functools import partial
from pathlib import Path
from statistics import mean, median

from harness import ROOT, Cost, cost_of, median_ratio, print_line, print_ratio, take_turns
from path_mode import DENOISE, EQUAL_DECIBELS, cycles_crossing, cycles_seconds
from pictures import decibels, ghost
from rig import SMALL, Rig, cached

SAMPLES_TO_TRY = 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64
CYCLES_FRAMES = 10, 30, 50  # the middles of the film's thirds
LEAST_GAIN_ON_CYCLES = 15
MOST_GHOST = 0.05
MOST_TIMES_FFMPEG = 2


def frames_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("frame_*.png"))


def frozen(rig: Rig, scene: Path, keyframes: Path, frame: int) -> Path:
    """The scene as a still of that frame, for a peer."""
    still = json.loads(scene.read_text())
    rows = [row for row in rig.topple.table(keyframes) if int(row["frame"]) == frame]
    for body, row in zip(still["bodies"], rows):
        body["position"] = [float(row[axis]) for axis in "xyz"]
    path = rig.folder / f"{scene.stem}-{frame}.json"
    path.write_text(json.dumps(still))
    return path


def time_falling_swarm(rig: Rig) -> None:
    print("\nThe matte swarm falling for a second, 320x180: Cycles against topple's whole process")
    scene, falling = rig.scene("swarm", matte=True), ("--set", "time.duration=1")
    keyframes, folder = rig.folder / "falling.tpk", rig.folder / "falling"
    rig.topple.simulate(scene, keyframes, *falling)
    flags = *SMALL, "--samples", rig.converged_samples, "--set", "render.seed=1"
    truths = frames_in(cached(keyframes, flags, "",
                              lambda path: rig.topple.draw("render", keyframes, path, *flags)))

    def film(samples: int) -> float:
        return rig.topple.draw("render", scene, folder, *falling, *SMALL, *DENOISE,
                               "--samples", samples, "--threads", 1).cpu_seconds

    for samples in SAMPLES_TO_TRY:
        film(samples)
        worst = min(map(decibels, frames_in(folder), truths))
        if worst >= EQUAL_DECIBELS:
            break
    print_line(f"worst frame, {samples} samples", f"{worst:7.1f} dB",
               f"at least {EQUAL_DECIBELS} dB", worst >= EQUAL_DECIBELS)
    # Three frames back is far enough that a soft edge does not pass for a trail.
    trail = max(map(ghost, frames_in(folder)[3:], truths[3:], truths))
    print_line("worst ghost", f"{trail:7.1%}", f"under {MOST_GHOST:.0%}", trail < MOST_GHOST)
    stills = {frozen(rig, scene, keyframes, frame): truths[frame] for frame in CYCLES_FRAMES}
    crossings = {still: cycles_crossing(still, truth) for still, truth in stills.items()}

    def cycles_film() -> float:
        return len(truths) * mean(crossing.between(partial(cycles_seconds, rig, still))
                                  for still, crossing in crossings.items())

    results = take_turns(rig.rounds, {"cycles": cycles_film, "topple": partial(film, samples)})
    print_ratio(f"{len(truths)} frames", results["cycles"], results["topple"], LEAST_GAIN_ON_CYCLES)


def house_movie(rig: Rig, seconds: float | None, *flags: object) -> Cost:
    shutil.rmtree(rig.folder / "house", ignore_errors=True)
    length = ("--set", f"time.duration={seconds}") if seconds else ()
    return rig.topple.draw("movie", ROOT / "scenes/house.json", rig.folder / "house.mp4",
                           "--mode", "phong", "--samples", 4, "--size", "1920x1080", *length,
                           *flags)


def race_ffmpeg(rig: Rig, label: str, goal: str, *flags: object) -> None:
    results = take_turns(rig.rounds, {
        "topple": partial(house_movie, rig, rig.movie_seconds, *flags),
        "ffmpeg": partial(cost_of, *"ffmpeg -nostdin -v error -y -framerate 60".split(),
                          "-i", rig.folder / "house/frame_%05d.png",
                          *"-c:v libx264 -preset veryfast -crf 18 -pix_fmt yuv420p".split(),
                          rig.folder / "ffmpeg.mp4")})
    ours, theirs = ([cost.cpu_seconds for cost in results[name]] for name in ("topple", "ffmpeg"))
    ratio, count = median_ratio(ours, theirs), len(frames_in(rig.folder / "house"))
    print_line(f"{count} frames, {label}",
               f"{median(ours):7.2f} s against {median(theirs):7.2f} s {ratio:6.2f}x",
               goal, ratio <= MOST_TIMES_FFMPEG)
    stages = min(results["topple"], key=lambda cost: cost.cpu_seconds).stages
    print_line("topple's best, a frame",
               ", ".join(f"{stage} {1e3 * s / count:.1f}" for stage, s in stages.items()) + " ms")


def time_house_movie(rig: Rig) -> None:
    print("\nThe house movie, Phong, 1920x1080, 4 samples, against ffmpeg encoding its frames")
    race_ffmpeg(rig, "as shipped", f"at most {MOST_TIMES_FFMPEG}x")
    race_ffmpeg(rig, "orbiting", "", "--set", "camera.orbit=24")
