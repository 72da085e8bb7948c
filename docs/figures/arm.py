#!/usr/bin/env python3
"""Writes a six-axis arm's STL files, in millimetres, and a log of it stacking blocks, in metres.

    python3 arm.py FOLDER
"""
import math
import struct
import sys
from pathlib import Path

Point = tuple[float, float, float]
Triangles = list[tuple[Point, Point, Point]]
Pose = tuple[Point, tuple[Point, Point, Point]]  # an origin, and the axes

SIDES = 48
UPPER_ARM, FOREARM, SHOULDER_HEIGHT, TOOL = 425, 392, 162, 190
SIDEWAYS, FORWARD = 115, 98  # from the wrist's centre to the tool's axis
BLOCK = 70
GREY, ORANGE, DARK = "#c9ced6", "#f07818", "#34383f"
WORLD: Pose = ((0, 0, 0), ((1, 0, 0), (0, 1, 0), (0, 0, 1)))


def place(pose: Pose, point: Point) -> Point:
    x, y, z = (pose[0][k] + sum(point[i] * pose[1][i][k] for i in range(3)) for k in range(3))
    return x, y, z


def child(pose: Pose, offset: Point, axis: int = 2, angle: float = 0) -> Pose:
    """Moves along the pose's own axes, then turns about one."""
    turned = [[float(i == k) for k in range(3)] for i in range(3)]
    a, b = (axis + 1) % 3, (axis + 2) % 3
    turned[a][a] = turned[b][b] = math.cos(angle)
    turned[a][b], turned[b][a] = math.sin(angle), -math.sin(angle)
    x, y, z = (place(((0, 0, 0), pose[1]), (v[0], v[1], v[2])) for v in turned)
    return place(pose, offset), (x, y, z)


def along(axis: str, origin: Point = (0, 0, 0), pose: Pose = WORLD) -> Pose:
    """A pose whose z lies along this axis, such as "y" or "-x"."""
    about, quarters = {"x": (1, 1), "-x": (1, -1), "y": (0, -1), "-y": (0, 1), "z": (0, 0),
                       "-z": (0, 2)}[axis]
    return child(pose, origin, about, quarters * math.pi / 2)


def skin(rings: list[list[Point]]) -> Triangles:
    count = len(rings[0])
    triangles = [(low[k - 1], low[k], high[k]) for low, high in zip(rings, rings[1:])
                 for k in range(count)]
    triangles += [(low[k - 1], high[k], high[k - 1]) for low, high in zip(rings, rings[1:])
                  for k in range(count)]
    for ring in rings[0][::-1], rings[-1]:
        triangles += [(ring[0], ring[k - 1], ring[k]) for k in range(2, count)]
    return triangles


def lathe(pose: Pose, profile: list[tuple[float, float]]) -> Triangles:
    angles = [2 * math.pi * k / SIDES for k in range(SIDES)]
    return skin([[place(pose, (r * math.cos(a), r * math.sin(a), z)) for a in angles]
                 for r, z in profile])


def fillets(radius: float, low: float, high: float, fillet: float) -> list[tuple[float, float]]:
    arc = [(radius - fillet * (1 - math.sin(k * math.pi / 10)),
            fillet * (1 - math.cos(k * math.pi / 10)))
           for k in range(6)]
    return [(r, low + z) for r, z in arc] + [(r, high - z) for r, z in reversed(arc)]


def drum(pose: Pose, radius: float, low: float, high: float, fillet: float = 4) -> Triangles:
    return lathe(pose, fillets(radius, low, high, fillet))


def spar(y: float, length: float, end: float, waist: float) -> Triangles:
    """A tube that flares toward both ends."""
    return lathe(along("z", (0, y, 0)), [(waist + (end - waist) * (k / 12 - 1) ** 4,
                                          length * k / 24) for k in range(25)])


def slab(centre: Point, half: Point, fillet: float) -> Triangles:
    """A box with rounded edges."""
    signs = [(1, 1), (-1, 1), (-1, -1), (1, -1)]
    corners = [(sx * (half[0] - fillet), sy * (half[1] - fillet), (quarter + k / 5) * math.pi / 2)
               for quarter, (sx, sy) in enumerate(signs) for k in range(6)]
    pose = child(WORLD, centre)
    return skin([[place(pose, (x + r * math.cos(a), y + r * math.sin(a), z)) for x, y, a in corners]
                 for r, z in fillets(fillet, -half[2], half[2], 0.99 * fillet)])


def parts() -> dict[str, Triangles]:
    z, y, x = along("z"), along("y"), along("x")
    base = drum(z, 120, 0, 16)
    base += lathe(z, [(62 + 26 * (1 - k / 10) ** 3, 15 + 7.3 * k) for k in range(11)])
    for bolt in range(8):
        base += drum(child(child(z, (0, 0, 0), 2, bolt * math.pi / 4), (104, 0, 0)), 7, 10, 23, 2)
    elbow = drum(along("y", (0, 0, UPPER_ARM)), 60, 0, 132)
    wrist = drum(along("y", (0, 0, FOREARM)), 44, -99, -5)
    return {
        "base": base,
        "shoulder": drum(z, 64, 0, 140) + drum(along("y", (0, 0, 72)), 61, 0, 68),
        "upper_arm": drum(y, 64, 0, 135) + spar(68, UPPER_ARM, 58, 40) + elbow,
        "forearm": drum(y, 56, -104, -2) + spar(-52, FOREARM, 42, 31) + wrist,
        "wrist1": drum(y, 41, 0, 48) + drum(along("z", (0, 48, 0)), 43, -46, 48),
        "wrist2": drum(z, 41, 0, 48) + drum(along("x", (0, 0, 48)), 43, -46, 48),
        "gripper": drum(x, 36, 0, 22) + drum(x, 28, 10, 60) + slab((84, 0, 0), (32, 68, 30), 10),
        "finger": slab((158, 7, 0), (50, 7, 15), 4),
        "cap": drum(z, 60, -20, 20, 17),
        "block": slab((0, 0, 0), (BLOCK / 2, BLOCK / 2, BLOCK / 2), 4),
    }


def arm(azimuth: float, reach: float, height: float,
        opening: float) -> list[tuple[str, str, str, float, Pose]]:
    """Each body's name, mesh, colour, size and pose, with the tool pointing down at that place."""
    out, up = reach - FORWARD, height + TOOL + 50 - SHOULDER_HEIGHT
    elbow = math.acos((out**2 + up**2 - UPPER_ARM**2 - FOREARM**2) / (2 * UPPER_ARM * FOREARM))
    lift = math.atan2(out, up) - math.atan2(FOREARM * math.sin(elbow),
                                            UPPER_ARM + FOREARM * math.cos(elbow))
    shoulder = child(WORLD, (0, 0, 90), 2, azimuth)
    upper = child(shoulder, (0, 70, 72), 1, lift)
    fore = child(upper, (0, 0, UPPER_ARM), 1, elbow)
    wrist1 = child(fore, (0, -3, FOREARM), 1, math.pi / 2 - lift - elbow)
    wrist2 = child(wrist1, (0, 48, 50))
    gripper = child(wrist2, (50, 0, 48), 0, azimuth)
    links = [("base", DARK, WORLD), ("shoulder", GREY, shoulder), ("upper_arm", GREY, upper),
             ("forearm", GREY, fore), ("wrist1", GREY, wrist1), ("wrist2", GREY, wrist2),
             ("gripper", DARK, gripper)]
    caps = [(62, along("z", (0, 0, 140), shoulder)), (62, along("y", (0, 135, 0), upper)),
            (58, along("y", (0, 132, UPPER_ARM), upper)), (54, along("-y", (0, -104, 0), fore)),
            (42, along("-y", (0, -99, FOREARM), fore)), (41, along("-z", (0, 48, -46), wrist1)),
            (41, along("-x", (-46, 0, 48), wrist2))]
    fingers = [child(child(gripper, (0, 0, 0), 0, side * math.pi), (0, opening / 2, 0))
               for side in (0, 1)]
    return ([(name, name, color, 1.0, pose) for name, color, pose in links] +
            [(f"cap{k}", "cap", ORANGE, radius / 60, pose)
             for k, (radius, pose) in enumerate(caps)] +
            [(f"finger{k}", "finger", "#9aa1ab", 1.0, pose) for k, pose in enumerate(fingers)])


def tool_point(azimuth: float, reach: float, height: float) -> Point:
    return place(child(WORLD, (0, 0, 0), 2, azimuth), (reach, SIDEWAYS, height))


def log() -> list[str]:
    picks = [(-1.5, 560.0), (-1.3, 470.0), (-1.1, 560.0)]
    stack, wide, clear = (0.2, 640.0), BLOCK + 40.0, 330.0
    blocks = [tool_point(*pick, BLOCK / 2) for pick in picks]
    moves = []  # frames, where to, and the block that is carried
    for k, pick in enumerate(picks):
        low, top = BLOCK / 2, BLOCK * (k + 0.5)
        moves += [(20, (*pick, clear, wide), -1), (14, (*pick, low, wide), -1),
                  (5, (*pick, low, BLOCK), -1), (14, (*pick, clear, BLOCK), k),
                  (22, (*stack, clear, BLOCK), k), (12, (*stack, top, BLOCK), k),
                  (5, (*stack, top, wide), -1), (12, (*stack, clear, wide), -1)]
    rows = ["time,name,x,y,z,roll,pitch,yaw,color,mesh,mesh_scale"]
    start, frame = moves[-1][1], 0
    for frames, end, carried in moves:
        for step in range(1, frames + 1):
            s = step / frames
            azimuth, reach, height, opening = (a + (b - a) * s**3 * (10 - 15 * s + 6 * s * s)
                                               for a, b in zip(start, end))
            if carried >= 0:
                blocks[carried] = tool_point(azimuth, reach, height)
            bodies = arm(azimuth, reach, height, opening) + [
                (f"block{k}", "block", color, 1.0, child(WORLD, blocks[k]))
                for k, color in enumerate(["#2f7fc8", "#49a86b", "#cf3f45"])]
            for name, mesh, color, size, (origin, (ax, ay, az)) in bodies:
                yaw = math.atan2(ax[1], ax[0])
                sin, cos = math.sin(yaw), math.cos(yaw)
                roll = math.atan2(sin * az[0] - cos * az[1], cos * ay[1] - sin * ay[0])
                pitch = math.atan2(-ax[2], math.hypot(ax[0], ax[1]))
                numbers = ",".join(f"{n:.6f}"
                                   for n in [c / 1000 for c in origin] + [roll, pitch, yaw])
                files = "," if frame else f"{mesh}.stl,{size / 1000:.6g}"
                rows.append(f"{frame / 30:.6f},{name},{numbers},{color},{files}")
            frame += 1
        start = end
    return rows


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, triangles in parts().items():
        facets = b"".join(struct.pack("<12fH", 0, 0, 0, *a, *b, *c, 0) for a, b, c in triangles)
        (folder / f"{name}.stl").write_bytes(bytes(80) + struct.pack("<I", len(triangles)) + facets)
    (folder / "arm.csv").write_text("\n".join(log()) + "\n")


if __name__ == "__main__":
    main()
