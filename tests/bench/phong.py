"""Phong stills at 1080p: agreement with POV-Ray, and speed beside Embree, POV-Ray and Tachyon."""

from functools import partial
from operator import attrgetter
from typing import Any

from context import Context, run_peer
from harness import print_line, print_ratio, run_interleaved
from image_metrics import psnr

MIN_PSNR_FROM_POVRAY = {"house": 55, "swarm": 55, "pile": 50}
MIN_PSNR_FROM_EMBREE = 50
MIN_GAIN_ON_EMBREE = {"house": 2, "swarm": 2, "pile": 1.2}


def compare_with_povray(ctx: Context) -> bool:
    print("\nAgreement with POV-Ray, 1920x1080, 1 sample")
    theirs, enough = ctx.folder / "povray.png", True
    for name in ctx.stills:
        ctx.still(ctx.scene(name))
        run_peer("povray", ctx.scene(name), theirs)
        found, minimum = psnr(ctx.picture, theirs), MIN_PSNR_FROM_POVRAY[name]
        print_line(name, f"{found:7.1f} dB", f"at least {minimum} dB", found >= minimum)
        enough &= found >= minimum
    return enough


def time_against_peers(ctx: Context, name: str, peers: list[str],
                       samples: int) -> dict[str, list[Any]]:
    scene, flags = ctx.scene(name), ("--samples", samples)
    jobs = {peer: partial(run_peer, peer, scene, ctx.folder / f"{peer}.png", *flags,
                          "--threads", 1) for peer in peers}
    return run_interleaved(ctx.rounds, {"topple": partial(ctx.still, scene, *flags), **jobs})


def time_whole_process(ctx: Context) -> None:
    print("\nPhong, 1920x1080, 16 samples: the whole process, the peer's against topple's")
    peers = [peer for peer in ("embree", "povray", "tachyon") if peer in ctx.peers]
    for name in ctx.stills:
        results = time_against_peers(ctx, name, peers, 16)
        ours = [cost.cpu_seconds for cost in results["topple"]]
        for peer in peers:
            print_ratio(f"{name}, {peer}", [times["cpu_s"] for times in results[peer]], ours,
                        MIN_GAIN_ON_EMBREE[name] if peer == "embree" else 0)
        if "embree" in peers:
            found = psnr(ctx.picture, ctx.folder / "embree.png")
            print_line(f"{name}, from Embree's", f"{found:7.1f} dB",
                       f"at least {MIN_PSNR_FROM_EMBREE} dB",
                       found >= MIN_PSNR_FROM_EMBREE)
        stages = min(results["topple"], key=attrgetter("cpu_seconds")).stages
        print_line(f"{name}, topple's best",
                   ", ".join(f"{stage} {1e3 * s:.0f}" for stage, s in stages.items() if s) + " ms")


def time_tracing(ctx: Context) -> None:
    print("\nPhong, 1920x1080, 1 sample: tracing alone, Embree's against topple's")
    for name in ctx.stills:
        results = time_against_peers(ctx, name, ["embree"], 1)
        print_ratio(name, [times["trace_cpu_s"] for times in results["embree"]],
                    [cost.stages["tracing"] for cost in results["topple"]], 1)
