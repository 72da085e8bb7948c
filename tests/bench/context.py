"""What the rendering benchmarks share: scenes, peers, and pictures that are kept between runs."""

import hashlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness import HERE, ROOT, Cost, Json, Topple, script, succeeds

STILLS = "house", "swarm", "pile"
CACHE = ROOT / "out" / "references"
SMALL = "--size", "320x180"
DENOISE = "--set", "render.denoise=true"


@cache
def is_installed(peer: str) -> bool:
    if not all(importlib.util.find_spec(name) for name in ("numpy", "PIL")):
        return False
    if peer == "embree":
        return succeeds("cc -E -", "#include <embree3/rtcore.h>")
    if peer == "oidn":
        library = Path(os.environ.get("OIDN_PREFIX", "/nonexistent"), "lib/libOpenImageDenoise.so")
        return library.exists() and is_installed("cycles")
    return bool(shutil.which("blender" if peer == "cycles" else peer))


def run_peer(engine: str, scene: Path, output: Path, *flags: object, seed: int = 0) -> Json:
    command = [sys.executable, HERE / "peer.py", engine, scene, "-o", output, *flags]
    environment = os.environ | {"CYCLES_SEED": str(seed)}
    times: Json = json.loads(subprocess.check_output(list(map(str, command)), env=environment))
    return times


def cached(source: Path, settings: Sequence[object], suffix: str,
           make: Callable[[Path], object]) -> Path:
    """A file or folder that `make` writes only if none was kept for this source and settings."""
    key = hashlib.sha256(source.read_bytes() + " ".join(map(str, settings)).encode()).hexdigest()
    path = CACHE / f"{source.stem}-{key[:16]}{suffix}"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"partial-{os.getpid()}-{path.name}")
        make(partial)
        partial.rename(path)
    return path


def cycles_picture(scene: Path, samples: int, seed: int, engine: str = "cycles",
                   size: Sequence[str] = SMALL) -> Path:
    flags = *size, "--samples", samples
    return cached(scene, (engine, *flags, seed), ".png",
                  lambda path: run_peer(engine, scene, path, *flags, seed=seed))


@dataclass
class FilmOptions:
    examples: Sequence[str]
    sizes: Sequence[str]
    cameras: Sequence[str]
    baseline_step: int  # the baseline is timed on one frame in this many
    sampled_frames: int  # whose error is measured
    reference_samples: int  # in each half of their references


@dataclass
class Context:
    topple: Topple
    folder: Path
    rounds: int
    stills: Sequence[str]
    peers: Sequence[str]  # those wanted, and installed
    converged_samples: int
    movie_seconds: float | None  # of a movie's run; None for all of it
    baseline: Topple | None  # an older build, to time beside this one
    films: FilmOptions

    @property
    def picture(self) -> Path:
        """The last that `still` or `draw` drew."""
        return self.folder / "ours.png"

    def scene(self, name: str, matte: bool = False) -> Path:
        path = self.folder / f"{name}{'-matte' * matte}.json"
        if not path.exists():
            script("scenes.py", name, *["--matte"] * matte, "-o", path)
        return path

    def still(self, source: Path, *flags: object, threads: int = 1, isa: str = "") -> Cost:
        return self.topple.draw("render", source, self.picture, "--threads", threads, *flags,
                                isa=isa)

    def draw(self, source: Path, *flags: object) -> Path:
        """On every core, for a picture that is not timed."""
        self.topple.draw("render", source, self.picture, *flags)
        return self.picture

    def reference(self, name: str) -> Path:
        """Cycles' converged picture of a matte still. Timed runs take another seed."""
        return cycles_picture(self.scene(name, matte=True), self.converged_samples, seed=0)
