#!/usr/bin/python3
"""Run topple beside the peers that are installed, and mark each target as met or MISSED.

Times are CPU seconds on one thread unless a heading says otherwise. Programs take turns, and each
ratio is the median over the rounds, since a shared machine's speed drifts from minute to minute.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

import agreement
import atoms
import arrays
import batches
import blending
import bonds
import cleanliness
import compare
import exporting
import falling
import film_speed
import films
import first_picture
import fracture
import histograms
import importing
import loading
import machine
import meshes
import modifiers
import movies
import path_mode
import phong
import selecting
import simulation
import view
from context import STILLS, Context, FilmOptions, is_installed
from harness import ROOT, Topple

PEERS = "embree", "povray", "tachyon", "cycles", "oidn", "ffmpeg"


def simulate(ctx: Context) -> bool:
    return simulation.report(simulation.Bench(ctx.topple, ctx.folder, ctx.rounds))


# Each with the peer that it cannot do without. Only a result of False fails the run, since speeds
# vary with the machine.
CASES: dict[str, tuple[Callable[[Context], bool | None], str]] = {
    # First, since a child's peak memory is never under this process's, which pictures raise.
    "film-memory": (film_speed.measure_film_memory, ""),
    "pictures": (phong.compare_with_povray, "povray"),
    "phong": (phong.time_whole_process, ""),
    "tracing": (phong.time_tracing, "embree"),
    "converged": (path_mode.compare_converged, "cycles"),
    "path": (path_mode.time_equal_error, "cycles"),
    "denoised": (path_mode.time_with_denoisers, "oidn"),
    "materials": (agreement.compare_materials, "cycles"),
    "room": (cleanliness.measure_room, "ffmpeg"),
    "samples": (cleanliness.measure_convergence, "ffmpeg"),
    "flicker": (cleanliness.measure_flicker, "ffmpeg"),
    "denoiser": (path_mode.measure_denoiser, "ffmpeg"),
    "falling": (falling.time_falling_swarm, "cycles"),
    "falling-room": (falling.time_falling_room, "oidn"),
    "film": (film_speed.time_films, "ffmpeg"),
    "unchanged": (film_speed.time_unchanged_frames, ""),
    "lone-still": (film_speed.time_lone_stills, ""),
    "film-threads": (film_speed.time_film_threads, ""),
    "movie": (movies.time_house_movie, "ffmpeg"),
    "threads": (machine.time_threads, ""),
    "kernels": (machine.time_kernel_sets, ""),
    "memory": (machine.measure_memory, ""),
    "compare": (compare.time_compare, ""),
    "confirm": (batches.time_up_to_date_check, ""),
    "length": (batches.measure_memory_by_length, ""),
    "budget": (batches.time_budgets, ""),
    "importing": (importing.time_importing, ""),
    "arrays": (arrays.time_arrays, ""),
    "exporting": (exporting.time_exporting, ""),
    "first-picture": (first_picture.time_first_picture, ""),
    "histogram": (histograms.time_histogram, ""),
    "atoms": (atoms.time_ten_million, ""),
    "selecting": (selecting.time_selecting, ""),
    "opacity": (blending.time_opacity, ""),
    "bonds": (bonds.time_bonds, ""),
    "fracture": (fracture.time_fracture, ""),
    "modifiers": (modifiers.time_modifiers, ""),
    "loading": (loading.time_loading, ""),
    "mesh": (meshes.time_mesh, ""),
    "view": (view.time_view, ""),
    "view-memory": (view.measure_view_memory, ""),
    "simulation": (simulate, ""),
}


def add_film_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("film, unchanged, lone-still, film-memory and film-threads")
    group.add_argument("--examples", nargs="+", choices=films.EXAMPLES, default=films.EXAMPLES)
    group.add_argument("--sizes", nargs="+", default=films.SIZES, metavar="WxH")
    group.add_argument("--cameras", nargs="+", choices=films.CAMERAS, default=films.CAMERAS)
    group.add_argument("--baseline-step", type=int, default=1, metavar="N",
                       help="time the baseline on every Nth frame alone; it still encodes them all")
    group.add_argument("--sampled-frames", type=int, default=8, metavar="N",
                       help="of each film, whose error and flicker are measured; 0 for none")
    group.add_argument("--reference-samples", type=int, default=32, metavar="N",
                       help="in each half of those frames' references")


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topple", type=Path, default=ROOT / "topple")
    parser.add_argument("--baseline", type=Path, metavar="PROGRAM",
                        help="an older topple, which the path case times too; the film cases "
                        f"otherwise build commit {films.BASELINE_COMMIT}")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--scenes", nargs="+", choices=STILLS, default=STILLS)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--converged-samples", type=int, default=1024, metavar="N",
                        help="of Cycles' references, which are kept in out/references; each half "
                        "of the falling room's has a quarter as many")
    parser.add_argument("--movie-seconds", type=float, metavar="S",
                        help="cut the movies' runs short; the targets are for all of them")
    parser.add_argument("--motion", action=argparse.BooleanOptionalAction, default=True,
                        help="time simulation too, as simulation.py does")
    parser.add_argument("--need-peers", action="store_true",
                        help="fail, rather than skip a case, if its peer is missing")
    add_film_options(parser)
    arguments = parser.parse_args()
    for name in "rounds", "converged_samples", "baseline_step", "reference_samples":
        if getattr(arguments, name) < 1:
            parser.error(f"--{name.replace('_', '-')} must be above 0")
    if arguments.sampled_frames < 0:
        parser.error("--sampled-frames must not be negative")
    return arguments


def main() -> int:
    arguments = read_arguments()
    peers = [peer for peer in arguments.peers if is_installed(peer)]
    if missing := [peer for peer in arguments.peers if peer not in (*peers, "oidn")]:
        print(f"Not installed: {', '.join(missing)}. `make deps deps-bench` installs them.")
    if "oidn" in arguments.peers and "oidn" not in peers:
        print("Not found: oidn. It needs Blender, and OIDN_PREFIX set to the folder where Open "
              "Image Denoise 2 is installed.")
    passed = True
    film_options = FilmOptions(*(getattr(arguments, field.name) for field in fields(FilmOptions)))
    with tempfile.TemporaryDirectory() as scratch:
        ctx = Context(Topple(arguments.topple.resolve()), Path(scratch), arguments.rounds,
                      arguments.scenes, peers, arguments.converged_samples,
                      arguments.movie_seconds,
                      arguments.baseline and Topple(arguments.baseline.resolve()), film_options)
        for name in arguments.cases:
            case, peer = CASES[name]
            if peer and peer not in peers:
                print(f"\nSkipped {name}, which needs {peer}.")
                passed &= not arguments.need_peers
            elif name != "simulation" or arguments.motion:
                passed &= case(ctx) is not False
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
