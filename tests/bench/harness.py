"""Running topple and other programs, and reading what they cost and what they found."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

Json = dict[str, Any]
HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


@dataclass
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float
    # CPU seconds by the stages of topple's --timings.
    stages: dict[str, float] = field(default_factory=dict)
    serial: dict[str, float] = field(default_factory=dict)


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def script(name: str, *arguments: object) -> str:
    return run(sys.executable, HERE / name, *arguments)


def succeeds(command: str, text: str = "") -> bool:
    words = command.split()
    return bool(shutil.which(words[0])) and not (
        subprocess.run(words, input=text, text=True, capture_output=True).returncode
    )


def cost_of(*command: object, **options: Any) -> Cost:
    start = time.monotonic()
    process = subprocess.Popen([str(word) for word in command], **options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    seconds = time.monotonic() - start
    return Cost(usage.ru_utime + usage.ru_stime, seconds, usage.ru_maxrss * 1024 / 1e6)


def run_interleaved(rounds: int, jobs: dict[Any, Callable[[], Any]]) -> dict[Any, list[Any]]:
    """Each job's results, one for each round."""
    results = [{name: job() for name, job in jobs.items()} for _ in range(rounds)]
    return {name: [result[name] for result in results] for name in jobs}


def median_ratio(these: Sequence[float], those: Sequence[float]) -> float:
    return median(a / b for a, b in zip(these, those))


def print_line(label: str, text: str, goal: str = "", met: bool = True) -> None:
    verdict = f"   ({goal}: {'met' if met else 'MISSED'})" if goal else ""
    print(f"  {label:30} {text}{verdict}", flush=True)


def print_ratio(label: str, theirs: Sequence[float], ours: Sequence[float],
                minimum: float = 0) -> None:
    ratio = median_ratio(theirs, ours)
    print_line(label, f"{median(theirs):7.3f} s against {median(ours):7.3f} s {ratio:6.2f}x",
               f"at least {minimum}x" if minimum else "", ratio >= minimum)


@dataclass
class Topple:
    program: Path

    def simulate(self, scene: Path, keyframes: Path, *flags: object) -> Cost:
        return cost_of(self.program, "simulate", scene, "-o", keyframes, "--quiet", "--force",
                       *flags)

    def draw(self, command: str, source: Path, output: Path, *flags: object, isa: str = "") -> Cost:
        """Runs `render` or `movie`, and has it redo all its work."""
        environment = os.environ | ({"TOPPLE_ISA": isa} if isa else {})
        with tempfile.TemporaryFile("w+") as log:
            try:
                cost = cost_of(self.program, command, source, "-o", output, "--quiet", "--timings",
                               "--force", *flags, stderr=log, env=environment)
            except subprocess.CalledProcessError:
                log.seek(0)
                sys.exit(log.read())
            log.seek(0)
            for stage, seconds, serial in map(str.split, log.readlines()[1:]):
                cost.stages[stage], cost.serial[stage] = float(seconds), float(serial)
        return cost

    def info(self, keyframes: Path) -> Json:
        info: Json = json.loads(run(self.program, "info", keyframes, "--json", "--quiet"))
        return info

    def table(self, keyframes: Path, name: str = "bodies") -> Iterator[dict[str, str]]:
        path = keyframes.with_suffix(".csv")
        run(self.program, "export", keyframes, "--table", name, "-o", path, "--quiet")
        with path.open(newline="") as file:
            yield from csv.DictReader(file)
