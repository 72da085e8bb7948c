"""Keywords against the flags that they stand for."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import FLAGS, SCENE, SMALL, same_pixels, walk

import topple
from topple.flags import flags_of, spell

SPELLINGS = [
    ({"outlines": True, "wrap": np.True_, "force": False, "title": None}, "--outlines --wrap"),
    ({"studio": True, "force_chains": False}, "--studio --force-chains=off"),
    ({"bonds": False, "cut": True}, "--bonds=none --cut=auto"),
    ({"size": np.array([64, 36]), "replicate": [2, 1, 3]}, "--size=64x36 --replicate=2x1x3"),
    ({"color_range": (-1, np.float32(0.5)), "title": "-x"}, "--color-range=-1:0.5 --title=-x"),
    ({"frames": range(0, 60, 10), "frame": np.int8(0)}, "--frames=0:50:10 --frame=0"),
    ({"fps": Fraction(30000, 1001), "pass_": "id"}, "--fps=30000/1001 --pass=id"),
    ({"show": ["time", "axes"], "at": [0.5, "rest"]}, "--show=time,axes --at=0.5,rest"),
    ({"label": ["a", 2], "body": [0, 1], "hide": []}, "--label=a --label=2 --body=0 --body=1"),
    ({"set": {"a": np.arange(2.0)[:1], "b": None}}, "--set=a=[0.0] --set=b=null"),
    ({"set": {"a": "1", "b": Path("c")}, "set_new": ["a=1", "b=2"]},
     '--set=a="1" --set=b="c" --set-new=a=1 --set-new=b=2'),
    ({"vary": {"a": ["x", 1], "b": np.array([[1], [2]])}}, "--vary=a=x,1 --vary=b=[1],[2]"),
    ({"radius": {1: 0.5, 2: 1}, "type": {"O": ("box", "red"), 1: "gold"}},
     "--radius=1=0.5,2=1 --type=O=box,red --type=1=gold"),
    ({"ignore": (1, 2, 3, 4), "slice": ("z", 1)}, "--ignore=1,2,3,4 --slice=z=1"),
    ({"ignore": [(1, 2, 3, 4), (5, 6, 7, 8)]}, "--ignore=1,2,3,4 --ignore=5,6,7,8"),
    ({"mesh_offset": {"a": (0, 0, -1), "b": (1, 0, 0)}, "mesh_rotation": (90, 0, 0)},
     "--mesh-offset=a=0,0,-1 --mesh-offset=b=1,0,0 --mesh-rotation=90,0,0"),
    ({"runs": Path("r"), "shard": (0, 4), "inset": ("speed", "ball")},
     "--runs=r --shard=0/4 --inset=speed:ball"),
]


@pytest.mark.parametrize("keywords, words", SPELLINGS)
def test_values_are_spelt_as_the_help_shows(keywords, words):
    flags = {**flags_of("compare"), **flags_of("figure"), **flags_of("render")}
    assert list(spell(flags, keywords)) == words.split()


@pytest.mark.parametrize("command", ["movie", "render", "figure", "simulate", "compare", "export"])
def test_every_flag_is_known(command, run):
    lines = [line.split() for line in run(command, "--help").stdout.splitlines()]
    names = {words[words[0][-1] == ","] for words in lines if words and words[0][0] == "-"}
    known = {"--" + name.replace("_", "-") for name in flags_of(command)}
    assert known == names and len(known) > 40


def test_keywords_give_the_commands_pixels(run):
    np.save("a.npy", walk())
    run("render", "a.npy", "-o", "a.png", *FLAGS, "--color-by", "x", "--color-range=-2:2",
        "--outlines", "--set", "camera.fov=60", "--frame", 2, "--radius", 0.7)
    made = topple.render(walk(), "-b.png", **SMALL, color_by="x", color_range=(-2, 2),
                         outlines=True, set={"camera.fov": np.float32(60)}, frame=2, radius=0.7)
    assert same_pixels("a.png", "-b.png") and made.path == Path("-b.png").absolute()


@pytest.mark.parametrize("keywords, nearest", [
    ({"raduis": 1}, "--radius"), ({"outlnes": False}, "--outlines"), ({"sise": (8, 8)}, "--size"),
    ({"colour_by": np.ones(5)}, "--color-by"), ({"raduis": [1] * 5}, "--radius"),
])
def test_a_misspelt_keyword_gets_the_programs_suggestion(keywords, nearest):
    with pytest.raises(topple.Error, match=f"the nearest is {nearest}") as caught:
        topple.render(walk(), **keywords)
    assert caught.value.status == 2


@pytest.mark.parametrize("frames, bodies", [(4, 5), (3, 3), (1, 2)])
@pytest.mark.parametrize("form", [np.asarray, iter])
def test_arrays_as_keywords_join_the_source(frames, bodies, form):
    random = np.random.default_rng(2)
    arrays = {
        "radius": random.uniform(0.1, 1, bodies), "color": random.random((bodies, 3)),
        "type": ["a", "b", "c", "d", "e"][:bodies], "mass": pd.Series(np.arange(1.0, bodies + 1)),
        "time": np.arange(frames) / 4, "heat": random.random((frames, bodies)).tolist(),
    }
    if form is iter and frames == bodies:
        del arrays["heat"]  # in a frame, that is a vector for each body
    run = topple.load(form(walk(frames, bodies)), **arrays)
    for name, array in arrays.items():
        assert np.array_equal(run[name], array), name


def test_an_array_stands_for_an_expression():
    position, heat = walk(), np.arange(5.0)
    named = {"position": position, "value": heat}
    assert same_pixels(topple.render(position, color_by=heat, select=heat > 1, **SMALL),
                       topple.render(named, color_by="value", select="value > 1", **SMALL))
    assert np.array_equal(topple.load(position, select=heat > 2).position, position[:, 3:])


def test_arrays_that_cannot_join_are_refused():
    with pytest.raises(TypeError, match="radius.*topple.load"):
        topple.render(SCENE, radius=[1, 2])
    with pytest.raises(topple.Error, match="radius"):
        topple.render(walk(), radius=np.ones(7))
    with pytest.raises(ValueError, match=r"color_by has the shape \(7,\)"):
        topple.render(walk(), color_by=np.ones(7))
    for indices in [0, 2], np.argsort(walk()[0, :, 0]):
        with pytest.raises(TypeError, match="select takes True or False"):
            topple.load(walk(), select=indices)
    for count in 3, 6:
        with pytest.raises(ValueError, match=f"time has {count} frames"):
            topple.load(iter(walk()), time=np.arange(count))


@pytest.mark.parametrize("form", [np.asarray, iter])
def test_one_value_serves_all_bodies(form):
    run = topple.load(form(walk()), color="red", shape="box", size=(1, 2, 3), mass=2, cell=None)
    assert np.allclose(run.color, np.array([0xD6, 0x38, 0x3A]) / 255) and (run.shape == "box").all()
    assert (run.size == (1, 2, 3)).all() and (run.mass == 2).all() and "cell" not in run
