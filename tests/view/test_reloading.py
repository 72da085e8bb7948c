"""Edits of the scene, mistakes, and a server that stops."""

from pathlib import Path

from PIL import Image
from pytest import approx
from scene import CAMERA, write_scene
from selenium.webdriver.common.keys import Keys


def strongest_channel(page):
    """0, 1 or 2, at the picture's middle."""
    color = page.run("""const canvas = document.querySelector("#picture");
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy.drawImage(canvas, -(canvas.width >> 1), -(canvas.height >> 1));
      return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)]""")
    return color.index(max(color))


def simulations(page):
    return page.run("return fetch('status').then((x) => x.json()).then((x) => x.simulations)")


def test_saving_the_scene_reloads_it_and_keeps_the_view(page):
    page.press(Keys.LEFT + "+.")
    camera = page.camera()
    assert strongest_channel(page) == 0
    write_scene(color="#20d020")
    page.wait(lambda: strongest_channel(page) == 1)
    assert (page.camera(), page.frame(), simulations(page)) == (camera, 1, 1)

    page.pick()
    write_scene(height=1.25)
    page.wait(lambda: page.text("#body-position") == "0.1, 1.25, 0 m")
    assert (page.camera(), simulations(page)) == (camera, 2)

    write_scene(height=1.25, camera={**CAMERA, "position": [3, 4, 5]})
    page.wait(lambda: page.camera()["position"] == approx([3, 4, 5]))


def test_saving_a_mesh_or_its_texture_reloads_it(view):
    def write_card(left):
        Path("card.obj").write_text(
            f"mtllib card.mtl\nusemtl paper\nv {left} -2 0\nv 2 -2 0\nv 2 2 0\nv {left} 2 0\n"
            "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n")

    write_card(-2)
    Path("card.mtl").write_text("newmtl paper\nKd 1 1 1\nmap_Kd card.png\n")
    Image.new("RGB", (4, 4), "red").save("card.png")
    card = {"shape": "mesh", "file": "card.obj", "fixed": True, "position": [0, 1, 0]}
    page = view(write_scene(bodies=[card], sky={"type": "uniform", "color": "#8080ff"}))
    page.wait_until_final()
    assert strongest_channel(page) == 0
    Image.new("RGB", (4, 4), "lime").save("card.png")
    page.wait(lambda: strongest_channel(page) == 1)
    write_card(1)
    page.wait(lambda: strongest_channel(page) == 2)


def test_a_scene_that_is_broken_from_the_start_shows_once_it_is_mended(view):
    page = view(write_scene(camera={"fov": -1}))
    page.wait(lambda: "fov" in page.text("#problem-message"))
    assert "last good picture" not in page.text("#problem-hint")
    write_scene()
    page.wait_until_final()
    assert strongest_channel(page) == 0


def test_saving_a_script_reloads_it(view):
    script = "function update() if get_time() > %g then error('too late') end end"
    Path("rule.lua").write_text(script % 1)
    page = view(write_scene(script="rule.lua"))
    page.wait(lambda: "too late" in page.text("#problem-message"))
    Path("rule.lua").write_text(script % 9)
    page.wait_for("#problem[hidden]")
    page.press(Keys.END)
    page.wait(lambda: page.frame() == 40)


def test_reloading_the_page_keeps_the_view(page):
    page.press(Keys.LEFT + "k>" + Keys.DOWN + "k,")
    page.click("[value=phong]")
    page.enter("#color_by", "speed")
    before = page.output("movie")
    page.driver.refresh()
    assert page.output("movie") == before
    assert (page.frame(), page.count(".key")) == (9, 2)
    assert page.find("#color_by").get_property("value") == "speed"


def test_a_mistake_shows_over_the_last_good_picture(page):
    text = Path("scene.json").read_text()
    line = text[:text.index('"radius"')].count("\n") + 1
    Path("scene.json").write_text(text.replace('"radius"', '"radios"'))
    page.wait(lambda: "radios" in page.text("#problem-message"))
    assert page.text("#problem-title") == f"scene.json, line {line}"
    assert page.text("#problem-text") == '"radios": 0.5,'
    assert strongest_channel(page) == 0
    page.press(".")
    page.wait(lambda: page.frame() == 1)

    write_scene(color="#2020d0")
    page.wait_for("#problem[hidden]")
    page.wait(lambda: strongest_channel(page) == 2)


def test_a_bad_expression_shows_by_its_field_and_the_rest_works(page):
    page.enter("#select", "sped > 1")
    assert "sped" in page.wait(lambda: page.text("#select-error"))
    assert page.find("#select").get_property("value") == "sped > 1"
    page.click("#step-forward")
    page.wait(lambda: page.frame() == 1)
    assert "--select" not in page.output("render")
    page.enter("#select", "speed > 1")
    assert "speed > 1" in page.output("render")
    assert page.text("#select-error") == page.text("#problem") == ""

    for size in "wide", "99999x99999":
        page.enter("#size", size)
        page.wait(lambda: page.text("#size-error"))
        assert "--size" not in page.output("render")


def test_following_a_body_that_is_edited_away_ends(page):
    page.pick()
    page.click("#follow")
    page.wait_until_final()
    write_scene(name="marble", color="#20d020")
    page.wait_for("#following[hidden]")
    page.wait(lambda: strongest_channel(page) == 1)


def test_a_stopped_server_is_said_plainly(page):
    assert page.stop() == 0
    page.wait(lambda: "has stopped" in page.text("#problem-message"))
    assert not page.find("#play").is_enabled()
    assert strongest_channel(page) == 0
