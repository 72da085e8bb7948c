"""What results show, what they leave behind, and the assertion on images."""

import base64
import gc
import os
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import SCENE, SMALL, pixels, walk

import topple
from topple.testing import assert_images_match


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def test_with_no_output_nothing_is_left(temporary):
    movie, picture = topple.movie(SCENE, fps=10, **SMALL), topple.render(walk(), **SMALL)
    assert movie._repr_html_().startswith("<video") and movie.info["frames"] == 3
    assert picture._repr_png_().startswith(b"\x89PNG") and picture._repr_svg_() is None
    assert picture.info["width"] == 48 and not os.listdir()
    assert sorted(path.name for path in temporary.glob("*/*")) == ["movie.mp4", "picture.png"]
    assert picture.save("kept.png").read_bytes() == picture._repr_png_()
    del movie, picture
    gc.collect()
    assert not os.listdir(temporary)


def test_a_temporary_path_outlives_its_result():
    path = os.fspath(topple.render(walk(), **SMALL))
    gc.collect()
    assert pixels(path).shape[:2] == (32, 48)


@pytest.mark.parametrize("suffix, start", [(".mp4", "<video controls"), (".gif", "<img")])
def test_a_movie_is_embedded_and_its_name_stays_text(suffix, start, monkeypatch):
    name = '"><b onclick=a#' + suffix
    movie = topple.movie(walk(), name, **SMALL)
    page = movie._repr_html_()
    assert page.startswith(start) and "<b " not in page
    assert base64.b64decode(re.search('base64,([^"]*)', page)[1]) == Path(name).read_bytes()
    monkeypatch.setattr(topple.results, "MAX_EMBEDDED_BYTES", 0)
    assert 'src="%22%3E%3Cb%20onclick%3Da%23' in movie._repr_html_()


def test_a_cell_can_be_run_again_with_other_data():
    sources = walk(), walk(seed=1), SCENE, {**SCENE, "physics": {"gravity": [0, -1, 0]}}
    marks = {topple.movie(source, "a.mp4", **SMALL).info["fingerprint"] for source in sources}
    assert len(marks) == 4


def test_figures_folders_and_keyframes():
    keyframes = topple.simulate(SCENE)
    assert keyframes.info["bodies"] == 2
    assert "<svg" in topple.figure("plot", keyframes, "a.svg")._repr_svg_()
    folder = topple.render(keyframes, frames=(1, 2), **SMALL)
    assert sorted(os.listdir(folder)) == ["frame_00001.png", "frame_00002.png"]
    assert folder._repr_png_() == (folder.path / "frame_00001.png").read_bytes()
    with pytest.raises(ValueError, match="is a .tpk"):
        keyframes.save("a.csv")


def test_any_form_of_the_same_picture_matches():
    picture = topple.render(SCENE, "a.png", **SMALL)
    array = pixels(picture)
    for same in "a.png", picture, array, array / 255, array * np.uint16(257), Image.open("a.png"):
        assert_images_match(same, picture)
    grey = array[..., 0]
    assert_images_match(grey, np.dstack([grey] * 3 + [grey * 0 + 255]))
    assert topple.compare(array, "a.png").info["status"] == "identical"
    assert "<b>" not in topple.compare(picture.save("<b>.png"), array // 2)._repr_html_()


def test_a_mismatch_says_where_and_keeps_the_evidence():
    expected = np.full((32, 48, 3), 100, np.uint8)
    actual = expected.copy()
    actual[5, 7] += 3
    with pytest.raises(AssertionError, match="(?s)FAIL.*report") as caught:
        assert_images_match(actual, expected)
    kept = dict(re.findall(r"^  (actual|report): (.*)", str(caught.value), re.M))
    assert np.array_equal(pixels(kept["actual"]), actual) and os.path.getsize(kept["report"])
    for flags in {"max_error": 3}, {"tolerance": "noise"}, {"ignore": (7, 5, 1, 1)}:
        assert_images_match(actual, expected, **flags)
    for other, flags in (expected, {"max_error": 2}), (expected[1:], {"tolerance": "noise"}):
        with pytest.raises(AssertionError):
            assert_images_match(actual, other, **flags)


def test_a_reference_is_written_only_on_request():
    actual = np.eye(16)
    with pytest.raises(topple.Error, match="a.png"):
        assert_images_match(actual, "a.png")
    assert_images_match(actual, "a.png", update=True)
    assert_images_match(actual, "a.png")
    for wrong in actual * 255, actual * np.nan, actual[0]:
        with pytest.raises(ValueError, match="a picture"):
            assert_images_match(wrong, "a.png")


def test_a_still_of_a_trajectory_is_traced_and_not_interpolated():
    drift = walk()[0] + np.linspace(0, 0.2, 40)[:, None, None]
    look = {"frame": 13, "size": (96, 64)}
    assert_images_match(topple.render(drift, **look),
                        topple.render(drift, set={"render.reuse": False}, **look))


def test_with_no_output_the_size_is_a_cells_unless_one_is_given(monkeypatch):
    def size(source, *output, make=topple.render, **flags):
        info = make(source, *output, mode="phong", samples=1, **flags).info
        return info["width"], info["height"]

    monkeypatch.setattr(topple.commands, "CELL_SIZE", "64x36")
    wide = {**SCENE, "render": {"width": 1920, "height": 8}}
    for source in walk(), SCENE, topple.simulate(SCENE):
        assert size(source) == (64, 36)
    assert size(walk(), make=topple.movie, quality="draft") == (64, 36)
    assert size(walk(), size=(20, 10)) == (20, 10)
    assert size(wide) == size(topple.simulate(wide)) == (1920, 8)
    assert size(walk(), set={"render.height": 8}) == (1920, 8)
    assert size(walk(), "a.png") == size(walk(), quality="good") == (1920, 1080)
    monkeypatch.setenv("TOPPLE_DEFAULT_SIZE", "wide")
    with pytest.raises(topple.Error, match="TOPPLE_DEFAULT_SIZE must be"):
        size(walk())
