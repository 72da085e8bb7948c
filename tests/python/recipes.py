"""The manual's MuJoCo and PyBullet recipes. `make test-conda` installs those, and runs this."""

from pathlib import Path

import numpy as np
import pytest
from snippets import shrink_pictures, snippets_of

import topple

MODEL = """<mujoco><worldbody>
<geom type="plane" size="5 5 .1" rgba=".8 .8 .8 1"/>
<body pos="0 0 1" euler="20 30 0"><freejoint/>
  <geom type="box" size=".3 .2 .1" rgba=".8 .2 .2 1"/></body>
<body pos="1 0 1" euler="70 0 0"><freejoint/>
  <geom type="capsule" size=".1 .3" rgba=".2 .6 .2 1"/></body>
<body pos="-1 0 1"><freejoint/><geom type="cylinder" size=".25 .1" rgba=".2 .3 .8 1"/></body>
<body pos="0 1 1" euler="9 9 0"><freejoint/><geom type="ellipsoid" size=".3 .2 .1"/></body>
<body pos="0 -1 1"><freejoint/><geom size=".2" rgba=".9 .7 .1 1"/></body>
</worldbody></mujoco>"""


@pytest.fixture
def film(root, monkeypatch):
    """Runs a recipe, and returns the run that it filmed."""

    def run_recipe(title):
        movie, runs = topple.movie, []

        def spy(frames, output, **flags):
            frames = [{name: np.array(array) for name, array in frame.items()} for frame in frames]
            runs.append(topple.load(frames, **flags))
            assert movie(frames, output, **flags).info["frames"] >= 60

        shrink_pictures(monkeypatch)
        monkeypatch.setattr(topple, "movie", spy)
        exec(snippets_of(root)[title][0], {})
        return runs[0]

    return run_recipe


def upward_parts(orientation):
    """The world's z in each body's axes."""
    w, x, y, z = orientation.T
    return np.c_[2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)]


def test_mujocos_shapes_end_up_touching_the_floor(film):
    Path("model.xml").write_text(MODEL)
    run = film("MuJoCo")
    up, half = np.abs(upward_parts(run.orientation[-1])), run.size / 2
    assert run.shape.tolist() == ["plane", "box", "capsule", "cylinder", "ellipsoid", "sphere"]
    reach = [0, up[1] @ half[1], half[2, 0] + up[2, 1] * (half[2, 1] - half[2, 0]),
             up[3] @ half[3], np.linalg.norm(up[4] * half[4]), run.radius[5]]
    np.testing.assert_allclose(run.position[-1, :, 2], reach, atol=0.01)
    np.testing.assert_allclose(up[0], [0, 1, 0], atol=1e-12)


def test_pybullets_boxes_fall_onto_the_floor(film):
    run = film("PyBullet")
    lowest = run.position[-1, :, 2] - np.abs(upward_parts(run.orientation[-1])) @ (0.3, 0.2, 0.1)
    assert lowest.min() > -0.01 and np.sum(lowest < 0.01) >= 3
    np.testing.assert_allclose(run.orientation[0], [[1, 0, 0, 0]] * 8)
