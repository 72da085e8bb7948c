"""How long a large model takes to load and draw, in each format and as a changing surface."""

import base64
import json
import struct
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image

from context import Context
from harness import print_line

MAX_SECONDS = 4
ROUND_THE_RING, ROUND_THE_TUBE = 1000, 500
SURFACE_FRAMES = 4


class Ring(NamedTuple):
    points: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    triangles: np.ndarray


def make_ring() -> Ring:
    """A knobbly torus of a million triangles."""
    i, j = (index.ravel() for index in np.indices((ROUND_THE_RING + 1, ROUND_THE_TUBE + 1)))
    u = 2 * np.pi * (i % ROUND_THE_RING) / ROUND_THE_RING
    v = 2 * np.pi * (j % ROUND_THE_TUBE) / ROUND_THE_TUBE
    normals = np.stack([np.cos(v) * np.cos(u), np.sin(v), np.cos(v) * np.sin(u)], axis=1)
    tube = 0.15 + 0.012 * np.sin(40 * u) * np.sin(14 * v)
    points = 0.35 * np.stack([np.cos(u), 0 * u, np.sin(u)], axis=1) + tube[:, None] * normals
    corners = np.flatnonzero((i < ROUND_THE_RING) & (j < ROUND_THE_TUBE))
    row = ROUND_THE_TUBE + 1
    triangles = (corners[:, None] + [0, 1, row + 1, 0, row + 1, row]).reshape(-1, 3)
    uvs = np.stack([i / ROUND_THE_RING, j / ROUND_THE_TUBE], axis=1)
    return Ring(points, normals, uvs, triangles)


def lines(pattern: str, rows: np.ndarray) -> str:
    return (pattern + "\n") * len(rows) % tuple(rows.ravel().tolist())


def write_obj(ring: Ring, path: Path) -> None:
    path.with_suffix(".mtl").write_text("newmtl ring\nmap_Kd ring-map.png\n")
    path.write_text("mtllib ring.mtl\nusemtl ring\n" + lines("v %.6f %.6f %.6f", ring.points)
                    + lines("vt %.6f %.6f", ring.uvs) + lines("vn %.4f %.4f %.4f", ring.normals)
                    + lines("f" + " %d/%d/%d" * 3, np.repeat(ring.triangles + 1, 3, axis=1)))


def write_ply(ring: Ring, path: Path) -> None:
    properties = "".join(f"property float {name}\n" for name in "x y z nx ny nz s t".split())
    faces = np.zeros(len(ring.triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, ring.triangles
    header = ("ply\nformat binary_little_endian 1.0\ncomment TextureFile ring-map.png\n"
              f"element vertex {len(ring.points)}\n{properties}element face {len(faces)}\n"
              "property list uchar int vertex_indices\nend_header\n")
    path.write_bytes(header.encode() + np.hstack(ring[:3]).astype("<f4").tobytes()
                     + faces.tobytes())


def write_stl(ring: Ring, path: Path) -> None:
    facets = np.zeros(len(ring.triangles),
                      [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])
    facets["corners"] = ring.points[ring.triangles]
    path.write_bytes(struct.pack("<80xI", len(facets)) + facets.tobytes())


def write_gltf(ring: Ring, path: Path) -> None:
    """A .glb, or a .gltf with its buffer in a data URI."""
    arrays = [array.astype("<f4") for array in ring[:3]] + [ring.triangles.astype("<u4").ravel()]
    data = b"".join(array.tobytes() for array in arrays)
    starts = np.cumsum([0] + [array.nbytes for array in arrays]).tolist()
    buffer: dict[str, object] = {"byteLength": len(data)}
    if path.suffix == ".gltf":
        buffer["uri"] = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    text = json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2},
                                    "indices": 3, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0},
                                                "metallicFactor": 0}}],
        "textures": [{"source": 0}], "images": [{"uri": "ring-map.png"}], "buffers": [buffer],
        "bufferViews": [{"buffer": 0, "byteOffset": start, "byteLength": array.nbytes}
                        for start, array in zip(starts, arrays)],
        "accessors": [{"bufferView": view, "count": len(arrays[view]), "type": kind,
                       "componentType": 5125 if kind == "SCALAR" else 5126}
                      for view, kind in enumerate(["VEC3", "VEC3", "VEC2", "SCALAR"])]}).encode()
    if path.suffix == ".glb":
        text += b" " * (-len(text) % 4)
        text = (struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
                + text + struct.pack("<I4s", len(data), b"BIN") + data)
    path.write_bytes(text)


WRITERS = {"glb": write_gltf, "gltf": write_gltf, "obj": write_obj, "ply": write_ply,
           "stl": write_stl}


def write_surface(ring: Ring, path: Path) -> None:
    """It swells, and its faces come in another order in each snapshot, as if it were remeshed."""
    steps = np.arange(SURFACE_FRAMES)
    np.savez(path, position=np.float32(ring.points + 0.004 * steps[:, None, None] * ring.normals),
             faces=np.int32([np.roll(ring.triangles, step, axis=0) for step in steps]), up="y")


def write_files(folder: Path) -> None:
    y, x = np.indices((2048, 2048))
    tiles = np.stack([x // 8, y // 8, (x // 64 + y // 64) % 2 * 255], axis=2)
    Image.fromarray(tiles.astype(np.uint8)).save(folder / "ring-map.png")
    ring = make_ring()
    for extension, write in WRITERS.items():
        write(ring, folder / f"ring.{extension}")
    write_surface(ring, folder / "ring.npz")


def time_surface(ctx: Context) -> None:
    """Against the model, in the same view."""
    flags = "--mode", "phong", "--threads", 1
    floor = {"shape": "plane", "position": [0, -0.19, 0]}
    camera = {"position": [0.5, 0.5, 1.2], "look_at": [0, 0, 0]}
    scene, surface_scene = ctx.folder / "ring.json", ctx.folder / "surface.json"
    scene.write_text(json.dumps({"time": {"duration": 0}, "camera": camera,
                                 "bodies": [floor, {"shape": "mesh", "file": "ring.glb"}]}))
    surface_scene.write_text(json.dumps({"trajectory": {"file": "ring.npz"}, "camera": camera,
                                         "bodies": [floor]}))
    rounds = [(ctx.topple.draw("render", surface_scene, ctx.folder / "surface", *flags),
               ctx.topple.draw("render", scene, ctx.folder / "ring.png", "--frame", 0, *flags))
              for _ in range(ctx.rounds)]
    seconds = median(surface.cpu_seconds for surface, _ in rounds) / SURFACE_FRAMES
    ratio = median(surface.cpu_seconds / model.cpu_seconds for surface, model in rounds)
    ratio /= SURFACE_FRAMES
    print_line("remeshed surface, phong", f"{seconds:7.3f} s a frame, {ratio:.2f}x the GLB, "
               f"in {rounds[0][0].peak_megabytes:.0f} MB", "under 1.3x", ratio < 1.3)


def time_mesh(ctx: Context) -> None:
    print("\nA million textured triangles, from their file to a 1080p PNG, on one thread")
    # A child's peak memory starts from this process's, so another one writes the files.
    with ProcessPoolExecutor(1) as writer:
        writer.submit(write_files, ctx.folder).result()
    scene = ctx.folder / "ring.json"
    for extension, mode in [(extension, "phong") for extension in WRITERS] + [("glb", "path")]:
        scene.write_text(json.dumps({"time": {"duration": 0}, "bodies": [
            {"shape": "plane"},
            {"shape": "mesh", "file": f"ring.{extension}", "position": [0, 0.17, 0]}]}))
        costs = [ctx.topple.draw("render", scene, ctx.folder / "ring.png", "--frame", 0,
                                 "--mode", mode, "--threads", 1) for _ in range(ctx.rounds)]
        seconds = median(cost.cpu_seconds for cost in costs)
        tracing = median(cost.stages["tracing"] for cost in costs)
        print_line(f"{extension}, {mode}", f"{seconds:7.3f} s, {tracing:.3f} s of it tracing, "
                   f"in {costs[0].peak_megabytes:.0f} MB",
                   f"under {MAX_SECONDS} s" if mode == "phong" else "", seconds < MAX_SECONDS)
    time_surface(ctx)
