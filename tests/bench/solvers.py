#!/usr/bin/python3
"""Run the solvers on the same scenes, and print their measured errors as a Markdown table."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, Topple
from solver_cases import CASES, Case, Simulator

SOLVERS = "sequential", "simultaneous", "repulsion", "shock"
SCALES = {"%": 100, "mm": 1000, "s": 1}

# Smaller errors than this, in a cell's unit, say more about rounding than about a solver.
MIN_SHOWN = 0.0001


def cell(case: Case, sim: Simulator) -> str:
    try:
        value = case.measure(sim) * SCALES[case.unit]
    except subprocess.CalledProcessError:
        return "fails"  # topple has said why
    unit = case.unit if case.unit == "%" else f" {case.unit}"
    rounded = float(f"{value:.2g}")
    return f"< {MIN_SHOWN}{unit}" if value < MIN_SHOWN else f"{rounded:g}{unit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topple", type=Path, default=ROOT / "topple")
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=SOLVERS)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    print(f"| case | {' | '.join(f'`{solver}`' for solver in args.solvers)} |")
    print("|---" * (len(args.solvers) + 1) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        topple = Topple(args.topple.resolve())
        sims = [Simulator(topple, name, Path(scratch)) for name in args.solvers]
        for case in (CASES[name] for name in args.cases):
            print(f"| {case.title} | {' | '.join(cell(case, sim) for sim in sims)} |", flush=True)


if __name__ == "__main__":
    main()
