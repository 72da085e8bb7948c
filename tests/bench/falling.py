"""A second of bodies falling, with every frame at the same PSNR: topple's film beside Cycles."""

import json
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean

from context import DENOISE, SMALL, Context, cached
from harness import print_line, print_ratio, run_interleaved
from image_metrics import ghosting, psnr
from movies import frames_in
from path_mode import EQUAL_PSNR, Score, cycles_crossing, cycles_seconds
from references import converged_frames

FALLING = "--set", "time.duration=1"
SAMPLES_TO_TRY = 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64
CYCLES_FRAMES = 10, 30, 50  # the middles of the movie's thirds
MIN_GAIN_ON_CYCLES, MIN_GAIN_ON_DENOISED_CYCLES = 15, 100
MAX_GHOSTING = 0.05


class Fall:
    def __init__(self, ctx: Context, name: str):
        self.ctx, self.scene = ctx, ctx.scene(name, matte=True)
        self.keyframes, self.folder = ctx.folder / "falling.tpk", ctx.folder / f"falling-{name}"
        ctx.topple.simulate(self.scene, self.keyframes, *FALLING)

    def movie(self, samples: int) -> float:
        """The CPU seconds of simulating it and drawing its frames."""
        return self.ctx.topple.draw("render", self.scene, self.folder, *FALLING, *SMALL, *DENOISE,
                                    "--samples", samples, "--threads", 1).cpu_seconds

    def frame_as_scene(self, frame: int) -> Path:
        """A still of that frame, for a peer."""
        still = json.loads(self.scene.read_text())
        rows = [row for row in self.ctx.topple.table(self.keyframes) if int(row["frame"]) == frame]
        for body, row in zip(still["bodies"], rows):
            body["position"] = [float(row[axis]) for axis in "xyz"]
            axis = [float(row[f"q{axis}"]) for axis in "xyz"]
            if body["shape"] == "box" and any(axis):
                half_angle = math.atan2(math.hypot(*axis), float(row["qw"]))
                body["rotation"] = {"axis": axis, "degrees": math.degrees(2 * half_angle)}
        path = self.scene.with_stem(f"{self.scene.stem}-{frame}")
        path.write_text(json.dumps(still))
        return path

    def time_against(self, engine: str, scores: Sequence[Score], minimum: float) -> None:
        """`scores` has one for each frame."""
        for samples in SAMPLES_TO_TRY:
            self.movie(samples)
            worst = min(score(frame) for score, frame in zip(scores, frames_in(self.folder)))
            if worst >= EQUAL_PSNR:
                break
        print_line(f"worst frame, {samples} samples", f"{worst:7.1f} dB",
                   f"at least {EQUAL_PSNR} dB", worst >= EQUAL_PSNR)
        stills = {self.frame_as_scene(frame): scores[frame] for frame in CYCLES_FRAMES}
        crossings = {still: cycles_crossing(still, score, engine)
                     for still, score in stills.items()}
        print_line("Cycles' samples", f"{mean(c.between(float) for c in crossings.values()):7.1f}")

        def cycles_movie() -> float:
            return len(scores) * mean(
                crossing.between(partial(cycles_seconds, self.ctx, still, engine=engine))
                for still, crossing in crossings.items())

        results = run_interleaved(self.ctx.rounds,
                                  {"cycles": cycles_movie, "topple": partial(self.movie, samples)})
        print_ratio(f"{len(scores)} frames", results["cycles"], results["topple"], minimum)


def time_falling_swarm(ctx: Context) -> None:
    print("\nThe matte swarm falling for a second, 320x180: Cycles against topple's whole process")
    fall = Fall(ctx, "swarm")
    flags = *SMALL, "--samples", ctx.converged_samples, "--set", "render.seed=1"
    truths = frames_in(cached(fall.keyframes, flags, "",
                              lambda path: ctx.topple.draw("render", fall.keyframes, path, *flags)))
    fall.time_against("cycles", [partial(psnr, reference=truth) for truth in truths],
                      MIN_GAIN_ON_CYCLES)
    # Three frames back is far enough that a soft edge does not pass for a trail.
    trail = max(map(ghosting, frames_in(fall.folder)[3:], truths[3:], truths))
    print_line("worst ghosting", f"{trail:7.1%}", f"under {MAX_GHOSTING:.0%}", trail < MAX_GHOSTING)


def time_falling_room(ctx: Context) -> None:
    print("\nThe matte room falling for a second, 320x180: Cycles' tracing and Open Image Denoise "
          "against all of topple")
    fall = Fall(ctx, "room")
    frames = range(ctx.topple.info(fall.keyframes)["frames"])
    truths = converged_frames(ctx, ctx.topple, fall.scene, frames,
                              max(ctx.converged_samples // 4, 1), *FALLING, *SMALL)
    fall.time_against("oidn", [truth.psnr for truth in truths], MIN_GAIN_ON_DENOISED_CYCLES)
