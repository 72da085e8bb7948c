"""Holds topple's JSON Schemas, as another program reads them, to what topple itself accepts."""

import copy
import json
import random
import subprocess
import sys
from pathlib import Path

from jsonschema import Draft7Validator

ROUNDS = 150
VALUES = (-1, 0, 0.5, 3, 1e50, True, None, "", "box", "#ff0000", "30000/1001", [0, 0, 0], [1, 1, 1],
          [1, 2], [], {})

SCENE = {
    "time": {"duration": 1, "fps": 30},
    "materials": {"m": {"color": [1, 0, 0], "pattern": {"type": "grid"}}},
    "bodies": [{"name": "a", "material": "m", "rotation": {"degrees": 5}},
               {"shape": "box", "position": [3, 0, 0],
                "generate": {"type": "grid", "count": [2, 1, 1], "colors": ["#00ff00"]}}],
    "joints": [{"type": "hinge", "bodies": ["a"], "anchor": [0, 2, 0], "axis": [0, 0, 1],
                "min": -10}],
    "rules": [{"on": "quiet", "radius": {"toward": 1}}],
    "lights": [{"angle": 1}, {"type": "point", "position": [0, 5, 0]}],
    "camera": {"follow": "a"},
    "render": {"samples": 1},
}
MISTAKES = ({"bodys": []}, {"bodies": [{"size": [1, 1, 1]}]}, {"bodies": [{"shape": "mesh"}]},
            {"bodies": [{"generate": {"type": "grid", "count": 4}}]},
            {"bodies": [{"generate": {"type": "fill", "count": [1, 1, 1]}}]},
            {"bodies": [{"material": {"restitution": 2}}]}, {"rules": [{}]},
            {"sky": {"color": "red"}}, {"render": {"width": 1.5}}, {"render": {"mode": "fast"}})


def topple(*words: str) -> subprocess.CompletedProcess:
    return subprocess.run([sys.argv[1], *words], capture_output=True, text=True)


def validator_of(kind: str) -> Draft7Validator:
    schema = json.loads(topple("schema", kind).stdout)
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def is_accepted(scene: dict) -> bool:
    Path("scene.json").write_text(json.dumps(scene))
    return topple("check", "scene.json").returncode == 0


def objects_in(node: object) -> list[dict]:
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    below = [found for child in children for found in objects_in(child)]
    return [node, *below] if isinstance(node, dict) else below


def main() -> None:
    scenes, batches = validator_of("scene"), validator_of("batch")
    for line in topple("new").stdout.splitlines():
        name = line.split()[0]
        topple("new", name)
        scenes.validate(json.loads(Path(f"{name}.json").read_text()))
    scenes.validate({"$schema": "scene.schema.json", **SCENE})
    assert is_accepted(SCENE)
    for mistake in MISTAKES:
        scene = {"bodies": [{}], **mistake}
        assert not scenes.is_valid(scene) and not is_accepted(scene), scene

    # The schema knows fewer rules, so it may pass what topple refuses, but never the reverse.
    chance, verdicts = random.Random(1), []
    for _ in range(ROUNDS):
        scene = copy.deepcopy(SCENE)
        owner = chance.choice(objects_in(scene))
        owner[chance.choice(sorted(owner))] = chance.choice(VALUES)
        verdicts.append(scenes.is_valid(scene))
        assert verdicts[-1] or not is_accepted(scene), scene
    assert any(verdicts) and not all(verdicts)

    batches.validate({"jobs": [{"input": "a.json", "format": "gif", "sweep": {"camera.fov": [9]}},
                               {"type": "figure", "kind": "plot", "format": "pdf"}]})
    for job in {"format": "pdf"}, {"type": "figure"}, {"frame": 1}:
        assert not batches.is_valid({"jobs": [job]}), job


main()
