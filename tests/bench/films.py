"""The films that the film benchmarks draw: the first release's examples, as it simulated them."""

import itertools
import json
import math
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from context import Context, cached
from harness import ROOT, Cost, Json, Topple, run

BASELINE_COMMIT = "8519168"
EXAMPLES = "house", "tower", "dominoes", "bird", "swarm", "pile"
SIZES = "640x360", "1920x1080"
CAMERAS = "still", "orbiting"
DEFAULT_ORBIT = 20  # degrees, for an example that has none


def baseline(ctx: Context) -> Topple:
    """The program that --baseline names, or else a build of BASELINE_COMMIT."""
    if ctx.baseline:
        return ctx.baseline
    folder = ROOT / "out" / "build" / BASELINE_COMMIT
    if not (folder / "topple").exists():
        print(f"  Building commit {BASELINE_COMMIT} in {folder}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        source = subprocess.check_output(["git", "-C", ROOT, "archive", BASELINE_COMMIT])
        subprocess.run(["tar", "-x", "-C", folder], input=source, check=True)
        # A calling make would pass its own BUILD and PROGRAM down.
        run("env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "make", "-C", folder, "BUILD=build",
            "PROGRAM=topple")
    return Topple(folder / "topple")


@dataclass
class Film:
    name: str
    camera: str
    size: str
    keyframes: Path
    orbit: float  # degrees
    info: Json

    def __str__(self) -> str:
        return f"{self.name}, {self.camera}, {self.size}"

    @property
    def frames(self) -> int:
        return int(self.info["frames"])

    @property
    def flags(self) -> tuple[object, ...]:
        return "--mode", "path", "--size", self.size, "--set", f"camera.orbit={self.orbit}"

    def movie(self, topple: Topple, folder: Path, *flags: object) -> Cost:
        """Leaves the frames in `folder`."""
        shutil.rmtree(folder, ignore_errors=True)
        return topple.draw("movie", self.keyframes, folder.with_suffix(".mp4"), *self.flags, *flags)

    def render(self, topple: Topple, folder: Path, frames: range, *flags: object) -> Cost:
        shutil.rmtree(folder, ignore_errors=True)
        return topple.draw("render", self.keyframes, folder, *self.flags, *flags,
                           "--frames", f"{frames[0]}:{frames[-1]}:{frames.step}")

    def sampled_frames(self, count: int) -> range:
        """About `count` frames that each have a next one. They are a prime apart, so they meet
        every phase of a cache whose period is a power of two, and one comes just before its
        renewal."""
        last = self.frames - 1
        step = next((n for n in range(last // count, 2, -1)
                     if all(n % k for k in range(2, math.isqrt(n) + 1))), 3)
        before_renewal = 2 ** (last.bit_length() - 1) - 1
        return range(before_renewal % step, last, step)[:count]


def frame_path(folder: Path, frame: int) -> Path:
    return folder / f"frame_{frame:05}.png"


def load_film(ctx: Context, name: str, camera: str, size: str, seconds: float | None) -> Film:
    """The keyframes are kept between runs. `seconds` cuts the simulation short."""
    old, scene = baseline(ctx), ctx.folder / "examples" / f"{name}.json"
    run(old.program, "new", name, "-o", scene, "--quiet", "--force")
    cut = ("--set", f"time.duration={seconds}") if seconds else ()
    keyframes = cached(scene, (run(old.program, "--version"), *cut), ".tpk",
                       lambda path: old.simulate(scene, path, *cut))
    orbit = json.loads(scene.read_text())["camera"].get("orbit", DEFAULT_ORBIT)
    return Film(name, camera, size, keyframes, orbit if camera == "orbiting" else 0,
                old.info(keyframes))


def chosen_films(ctx: Context) -> Iterator[Film]:
    options = ctx.films
    for size, camera, name in itertools.product(options.sizes, options.cameras, options.examples):
        yield load_film(ctx, name, camera, size, ctx.movie_seconds)
