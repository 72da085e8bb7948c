"""Phong stills at 1080p: agreement with POV-Ray, and speed beside Embree, POV-Ray and Tachyon."""

from functools import partial

from harness import print_line, print_ratio, take_turns
from pictures import decibels
from rig import Rig, run_peer

LEAST_DECIBELS_FROM_POVRAY = {"house": 55, "swarm": 55, "pile": 50}
LEAST_DECIBELS_FROM_EMBREE = 50
LEAST_GAIN_ON_EMBREE = {"house": 2, "swarm": 2, "pile": 1.2}


def compare_with_povray(rig: Rig) -> bool:
    print("\nAgreement with POV-Ray, 1920x1080, 1 sample")
    theirs, enough = rig.folder / "povray.png", True
    for name in rig.stills:
        rig.still(rig.scene(name))
        run_peer("povray", rig.scene(name), theirs)
        found, least = decibels(rig.picture, theirs), LEAST_DECIBELS_FROM_POVRAY[name]
        print_line(name, f"{found:7.1f} dB", f"at least {least} dB", found >= least)
        enough &= found >= least
    return enough


def race(rig: Rig, name: str, peers: list[str], samples: int) -> dict[str, list]:
    scene, flags = rig.scene(name), ("--samples", samples)
    jobs = {peer: partial(run_peer, peer, scene, rig.folder / f"{peer}.png", *flags,
                          "--threads", 1) for peer in peers}
    return take_turns(rig.rounds, {"topple": partial(rig.still, scene, *flags), **jobs})


def time_whole_process(rig: Rig) -> None:
    print("\nPhong, 1920x1080, 16 samples: the whole process, the peer's against topple's")
    peers = [peer for peer in ("embree", "povray", "tachyon") if peer in rig.peers]
    for name in rig.stills:
        results = race(rig, name, peers, 16)
        ours = [cost.cpu_seconds for cost in results["topple"]]
        for peer in peers:
            print_ratio(f"{name}, {peer}", [times["cpu_s"] for times in results[peer]], ours,
                        LEAST_GAIN_ON_EMBREE[name] if peer == "embree" else 0)
        if "embree" in peers:
            found = decibels(rig.picture, rig.folder / "embree.png")
            print_line(f"{name}, from Embree's", f"{found:7.1f} dB",
                       f"at least {LEAST_DECIBELS_FROM_EMBREE} dB",
                       found >= LEAST_DECIBELS_FROM_EMBREE)
        stages = min(results["topple"], key=lambda cost: cost.cpu_seconds).stages
        print_line(f"{name}, topple's best",
                   ", ".join(f"{stage} {1e3 * s:.0f}" for stage, s in stages.items() if s) + " ms")


def time_tracing(rig: Rig) -> None:
    print("\nPhong, 1920x1080, 1 sample: tracing alone, Embree's against topple's")
    for name in rig.stills:
        results = race(rig, name, ["embree"], 1)
        print_ratio(name, [times["trace_cpu_s"] for times in results["embree"]],
                    [cost.stages["tracing"] for cost in results["topple"]], 1)
