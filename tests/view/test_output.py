"""What is copied and saved, checked by running it."""

import json
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from pytest import approx
from scene import write_scene
from selenium.webdriver.common.keys import Keys

HOSTILE_NAME = """<img src=x onerror=alert(1)>'"$(touch${IFS}x)&amp;"""


def pixels(path):
    with Image.open(path) as image:
        return image.size, image.convert("RGBA").tobytes()


def mean_difference(first, second):
    return sum(abs(a - b) for a, b in zip(first, second, strict=True)) / len(first)


def saved_pixels(page):
    page.click("#save")
    path = page.wait(lambda: next(Path("downloads").glob("*.png"), None))
    saved = pixels(path)
    path.unlink()
    return saved


def run_copied(page, kind):
    """Runs it in a shell, and gives the files that it makes."""
    shown = page.output(kind)
    command = page.copy()
    assert command == shown
    before = set(Path().rglob("*"))
    subprocess.run(["sh", "-c", command], check=True)
    return set(Path().rglob("*")) - before


def rendered_pixels(page):
    [path] = [x for x in run_copied(page, "render") if x.suffix == ".png"]
    rendered = pixels(path)
    path.unlink()
    return rendered


def test_each_control_changes_the_picture_and_the_command_gives_its_pixels(page):
    scene = Path("scene.json").read_bytes()
    changes = [
        lambda: page.press(Keys.LEFT * 3 + Keys.DOWN + ">"),
        lambda: page.click("#background [value=transparent]"),
        lambda: page.enter("#color_by", "x"),
        lambda: page.click("[name=cut][value=z]"),
        lambda: page.enter("#cut-at", "0.3"),
        lambda: page.click("#cut-flip"),
        lambda: page.click("[value=phong]"),
        lambda: page.enter("#select", 'name ~= "wall"'),
        lambda: page.enter("#size", "120x160"),
    ]
    seen = []
    for index, change in enumerate(changes):
        change()
        page.wait_until_final()
        seen.append(page.run("return document.querySelector('#picture').toDataURL()"))
        if index in (0, 5, 8):
            assert saved_pixels(page) == rendered_pixels(page)
    assert len(set(seen)) == len(changes)
    frame = page.box("#frame")
    assert frame["width"] / frame["height"] == approx(120 / 160, rel=0.01)
    assert Path("scene.json").read_bytes() == scene


def test_the_saved_picture_has_the_outputs_size_in_a_smaller_window(view):
    page = view(write_scene(), "--size", "640x360", "--mode", "phong", window=(320, 600))
    page.wait_for("#frame:not([hidden])")
    saved = saved_pixels(page)
    assert saved[0] == (640, 360) and saved == rendered_pixels(page)


@pytest.mark.parametrize("moves", ["", Keys.LEFT + "+"], ids=["automatic", "moved"])
def test_the_copied_camera_gives_the_view(view, moves):
    page = view(write_scene(camera={}), "--mode", "phong")
    page.wait_until_final()
    page.press(moves + ">")
    saved = saved_pixels(page)
    page.output("camera")
    camera = json.loads(page.copy())
    assert "position" in camera
    write_scene(camera=camera)
    subprocess.run("topple render scene.json -o pasted.png --frame 10 --mode phong".split(),
                   check=True)
    assert mean_difference(pixels("pasted.png")[1], saved[1]) < 0.2


def test_a_camera_path_is_made_played_copied_and_filmed(view):
    page = view(write_scene(), "--mode", "phong", "--samples", "1")
    page.wait_until_final()
    page.press(">>2k" + Keys.HOME + "1k>3k")
    assert page.count(".key") == 3
    page.click("#keys li:nth-child(2) .icon")
    keys = json.loads(page.copy("#copy-path"))["path"]
    assert [key["time"] for key in keys] == [0, 1]
    assert [key["position"] for key in keys] == [[0, 1, 8], [8, 1, 0]]
    assert page.point(".key:last-child")[0] == approx(page.point("#rail")[0], abs=1)

    page.press("r")
    assert "path" not in page.output("movie")
    page.click("#play-path")
    page.wait(lambda: page.frame() not in (0, 10))
    page.press(Keys.HOME + ">")
    saved = saved_pixels(page)
    assert saved == rendered_pixels(page)

    [movie] = [x for x in run_copied(page, "movie") if x.suffix == ".mp4"]
    decoded = subprocess.run(
        ["ffmpeg", "-v", "error", "-i", movie, "-vf", "select=eq(n\\,10)", "-frames:v", "1",
         "-f", "rawvideo", "-pix_fmt", "rgba", "-"], check=True, capture_output=True).stdout
    assert mean_difference(decoded, saved[1]) < 2


def test_the_scenes_own_path_is_marked_and_carried_on(view):
    path = [{"time": 0, "position": [0, 1, 8]}, {"time": 1.5, "position": [0, 4, 6], "fov": 50}]
    flags = "--mode", "phong", "--samples", "1"
    page = view(write_scene(camera={"look_at": [0, 1, 0], "path": path}), *flags)
    page.wait_until_final()
    assert page.count(".key") == 2
    page.click(".key:last-child")
    page.wait(lambda: page.frame() == 30)
    page.press(Keys.END + "2k")
    keys = page.camera()["path"]
    assert [key["time"] for key in keys] == [0, 1.5, 2]
    assert [key["position"] for key in keys[:2]] == [[0, 1, 8], [0, 4, 6]]
    assert keys[1]["fov"] == 50


def test_a_hostile_name_stays_text(view):
    page = view(write_scene(name=HOSTILE_NAME))
    page.wait_until_final()
    assert page.pick() == HOSTILE_NAME
    page.click("#follow")
    assert page.text("#followed") == HOSTILE_NAME
    page.wait_for(".impact")
    page.mouse("mouseMoved", page.point(".impact"))
    page.wait(lambda: HOSTILE_NAME in page.text("#hover"))
    assert saved_pixels(page) == rendered_pixels(page)
    assert not Path("x").exists()

    write_scene(name=HOSTILE_NAME, camera={"follow": "<img src=y>"})
    page.wait(lambda: "<img src=y>" in page.text("#problem-message"))
    assert page.count("img:not([src='icon.svg'])") == 0
