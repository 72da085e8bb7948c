"""Moving the camera. Where a body then appears is the renderer's answer, not the page's."""

import math
from pathlib import Path

import pytest
from pytest import approx
from scene import CAMERA, write_scene
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys


def distance(camera):
    return math.dist(camera["position"], camera["look_at"])


def offset(camera):
    return [a - b for a, b in zip(camera["position"], camera["look_at"])]


def shifted(point, dx, dy):
    return point[0] + dx, point[1] + dy


def test_the_mouse_orbits_zooms_and_resets(page):
    start, height = page.point("#frame"), page.box("#frame")["height"]
    page.drag(start, shifted(start, -20, 0), shifted(start, -height / 2, 0))
    camera = page.camera()
    assert camera["position"] == approx([8, 1, 0], abs=0.05)
    assert camera["look_at"] == approx(CAMERA["look_at"])
    assert page.text("#body-name") == ""

    page.mouse("mouseWheel", start, deltaX=0, deltaY=-200)
    page.wait(lambda: distance(page.camera()) < 7)
    closer = distance(page.camera())
    page.mouse("mouseWheel", start, deltaX=0, deltaY=20, modifiers=2)  # a trackpad's pinch
    page.wait(lambda: distance(page.camera()) > 1.1 * closer)

    page.click("#reset")
    assert page.camera()["position"] == approx(CAMERA["position"])
    assert "camera" not in page.output("render")


@pytest.mark.parametrize("size, up, projection", [
    (1e-10, "y", "perspective"), (1e-10, "z", "orthographic"), (1e12, "z", "perspective"),
    (3e16, "x", "perspective")])
def test_a_panned_body_stays_under_the_pointer(view, size, up, projection):
    rows = [(0, 0, 0), (3, 3, 3), (-3, -3, -3)]
    Path("run.csv").write_text("time,id,x,y,z,radius\n" + "".join(
        f"{time},{i},{x * size},{y * size},{z * size},{size}\n"
        for time in (0, 1) for i, (x, y, z) in enumerate(rows)))
    page = view("run.csv", "--up", up, "--size", "160x120", "--mode", "phong")
    page.wait_until_final()
    page.click(f"[value={projection}]")
    page.press("1a")
    page.wait(lambda: page.camera()["look_at"] == approx([0, 0, 0], abs=size / 100))
    page.pick()
    page.press(Keys.LEFT + Keys.DOWN + "+")
    start = page.point("#frame")
    page.drag(start, shifted(start, 90, -50), button="right")
    page.wait_until_final()
    assert page.point("#marker") == approx(shifted(start, 90, -50), abs=1.5)
    assert page.camera().get("projection", "perspective") == projection


def test_keys_move_the_camera_and_it_never_flips_at_a_pole(page):
    page.press(Keys.LEFT * 6)
    assert offset(page.camera()) == approx([4, 0, 8 * math.cos(math.pi / 6)], abs=0.01)
    page.press(Keys.DOWN * 25)
    x, y, z = offset(page.camera())
    assert y == approx(8, abs=0.01)
    assert math.degrees(math.atan2(x, z)) == approx(30, abs=0.1)

    for key, expected in ("2", [8, 0, 0]), ("3", [0, 8, 0]), ("1", [0, 0, 8]):
        page.press(key)
        assert offset(page.camera()) == approx(expected, abs=0.01)
    page.find("#viewport").send_keys(Keys.SHIFT, Keys.RIGHT, Keys.NULL, "--")
    camera = page.camera()
    assert camera["look_at"][0] < 0 and distance(camera) > 9


def test_fingers_tap_orbit_pan_pinch_and_scrub(view):
    page = view(write_scene(), window=(360, 700), touch=True)
    page.wait_until_final()
    middle = page.point("#frame")
    page.touch([middle])
    assert page.wait(lambda: page.text("#body-name")) == "ball"

    def fingers(spread, dx=0):
        return [shifted(middle, dx - spread, 0), shifted(middle, dx + spread, 0)]

    page.touch(fingers(30), fingers(45), fingers(60))
    page.wait(lambda: distance(page.camera()) == approx(4, rel=0.02))
    page.touch(fingers(60), fingers(60, 10), fingers(60, 20), fingers(60, 30))
    page.wait(lambda: page.point("#marker") == approx(shifted(middle, 30, 0), abs=4))
    assert distance(page.camera()) == approx(4, rel=0.02)
    page.touch([middle], [shifted(middle, 0, 20)], [shifted(middle, 0, 40)])
    page.wait(lambda: offset(page.camera())[1] > 2)
    page.touch([page.point("#rail", 0.1)], [page.point("#rail", 0.5)], [page.point("#rail", 0.75)])
    page.wait(lambda: page.frame() == 30)
    assert page.run("return visualViewport.scale") == 1


def test_any_moves_leave_a_sound_camera(page):
    faults = page.run("""return import("./camera.js").then((moves) => {
      let seed = 1;
      const random = () => (seed = (seed * 48271) % 2147483647) / 2 ** 30 - 1;
      const vector = (size) => [random(), random(), random()].map((x) => x * size);
      const span = (c) => Math.hypot(...c.position.map((x, i) => x - c.look_at[i]));
      const faults = [];
      for (let trial = 0; trial < 300; trial++) {
        const size = 10 ** (12 * random() - 5);
        let camera = {projection: trial % 2 ? "perspective" : "orthographic", fov: 40,
          position: vector(size), look_at: vector(size), up: vector(1)};
        for (let step = 0; step < 20; step++) {
          const turned = moves.orbited(camera, random(), random());
          const [dx, dy] = vector(1);
          const back = moves.panned(moves.panned(turned, dx, dy), -dx, -dy);
          const short = moves.rounded(back);
          const errors = [span(turned) - span(camera),
            ...short.position.map((x, i) => x - turned.position[i])];
          if (!errors.every((x) => Math.abs(x) < 1e-3 * span(camera))) faults.push([trial, step]);
          camera = moves.zoomed(short, 2 ** random());
        }
      }
      return faults;
    })""")
    assert faults == []


def test_a_body_can_be_read_focused_on_and_followed(page):
    page.press(">")
    page.wait_until_final()
    # At 0.5 s the ball is 1 m to the right, and the picture is 16 tan(20 degrees) m high.
    assert page.pick(0.5 + 1 / (16 * math.tan(math.radians(20))) * 9 / 16) == "ball"
    facts = [page.text(f"#body-{fact}") for fact in ("position", "speed", "mass")]
    assert facts == ["1, 1, 0 m", "2 m/s", "3 kg"]

    page.click("#focus")
    camera = page.camera()
    assert camera["look_at"] == approx([1, 1, 0], abs=0.01) and distance(camera) < 5

    page.click("#follow")
    page.press(Keys.HOME + "..")
    page.wait_until_final()
    assert page.text("#body-position") == "0.2, 1, 0 m"
    assert page.camera()["follow"] == "ball"
    page.click("#sharpen")
    assert page.camera()["focus"] == "ball"
    before = page.point("#marker")
    assert before == approx(page.point("#frame"), abs=0.15 * page.box("#frame")["width"])

    page.click("#unfollow")
    assert "follow" not in page.camera()
    assert page.point("#marker") == approx(before, abs=1)
    page.drag(page.point("#frame", 0.03, 0.05))
    page.wait_for("#body[hidden]")


def test_a_double_click_focuses(page):
    ActionChains(page.driver).double_click(page.find("#frame")).perform()
    page.wait(lambda: distance(page.camera()) < 5)
    assert page.text("#body-name") == "ball"
