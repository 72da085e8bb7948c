"""The timeline, and the order in which pictures come."""

from pathlib import Path

from pytest import approx
from scene import FPS, write_scene
from selenium.webdriver.common.keys import Keys

IMPACT, LAST = 0.9 * FPS, 2 * FPS

# Lets a test say when each animation frame comes, and what the time is then.
MANUAL_CLOCK = """
  let now = 0, waiting = null;
  performance.now = () => now;
  window.requestAnimationFrame = (callback) => ((waiting = callback), 1);
  window.advance = (ms) => { now += ms; const callback = waiting; waiting = null; callback?.(); };
"""

# Lists the pictures that are asked for. While `holds` names a quality, its answer is held back.
WATCH_REQUESTS = """
  const original = fetch;
  window.asked = [];
  window.fetch = async (address, options) => {
    const quality = address === "picture" && JSON.parse(options.body).quality;
    if (quality) asked.push(quality);
    const response = await original(address, options);
    if (quality === window.holds && response.status === 200) {
      window.holds = null;
      await new Promise((resolve) => (window.release = resolve));
    }
    return response;
  };
  const close = ImageBitmap.prototype.close;
  window.closedBitmaps = 0;
  ImageBitmap.prototype.close = function () { closedBitmaps++; close.call(this); };
"""


def test_stepping_scrubbing_and_events(page):
    page.wait_for(".event")
    rail = page.box("#rail")
    for mark in ".event", ".impact":
        place = (page.point(mark)[0] - rail["x"]) / rail["width"]
        assert place == approx(IMPACT / LAST, abs=1.1 / LAST)
    assert "impact" in page.find(".event").accessible_name

    page.press("...,")
    page.wait_until_final()
    assert (page.frame(), page.text("#time")) == (2, "0.10 s")
    page.click("#next-event")
    page.wait_until_final()
    assert page.frame() == approx(IMPACT, abs=1)
    page.press("[")
    page.wait(lambda: page.frame() == 0)
    page.drag(page.point("#rail", 0.1), page.point("#rail", 0.75))
    page.wait(lambda: page.frame() == 30)
    page.find("#scrubber").send_keys(Keys.RIGHT)
    page.wait(lambda: page.frame() == 31)
    page.press(Keys.END)
    page.wait(lambda: page.frame() == LAST)


def test_playing_keeps_to_the_clock_and_loops(page):
    page.run(MANUAL_CLOCK)
    page.press(" ")
    for milliseconds, frame in (510, 10), (1000, 30), (800, 5):
        page.run("advance(arguments[0])", milliseconds)
        page.wait(lambda: page.frame() == frame)
        assert page.text("#quality") == "Preview"
    page.click("#loop")
    page.run("advance(5000)")
    page.wait_until_final()
    assert page.frame() == LAST
    assert page.find("#play").accessible_name == "Play"


def test_pictures_are_quick_in_a_drag_and_then_refined(page):
    page.run(WATCH_REQUESTS)
    points = [page.point("#frame", x / 10) for x in range(3, 8)]
    page.drag(*points, release=False)
    page.wait(lambda: page.run("return closedBitmaps > 0 && closedBitmaps === asked.length"))
    assert set(page.run("return asked")) == {"quick"}
    assert page.text("#quality") == "Preview"
    page.mouse("mouseReleased", points[-1], button="left")
    page.wait_until_final()
    assert "draft" in page.run("return asked")
    assert page.run("return document.querySelector('#picture').width") == 192


def test_a_stale_picture_neither_holds_up_nor_covers_a_new_one(page):
    page.run(WATCH_REQUESTS + "window.holds = 'draft';")
    page.press(".")
    page.wait(lambda: page.run("return Boolean(window.release)"))
    page.press(">")
    page.wait_until_final()
    assert page.frame() == 11
    decoded = page.run("release(); return closedBitmaps")
    page.wait(lambda: page.run("return closedBitmaps") > decoded)
    assert (page.frame(), page.text("#quality")) == (11, "Final")


def test_a_run_shows_while_it_is_being_simulated(view):
    # After half a second of the run, each step takes so long that the end is hours away.
    Path("slow.lua").write_text(
        "function update() if get_time() > 0.5 then for _ = 1, 1e6 do end end end")
    page = view(write_scene(time={"duration": 5000, "fps": FPS}, script="slow.lua"))
    page.wait_for("#frame:not([hidden])")
    page.press(".....")
    page.wait(lambda: page.frame() == 5)
    assert page.text("#activity").startswith("Simulating")
    ready = page.run("return document.querySelector('#track').style.getPropertyValue('--ready')")
    assert 0 < float(ready.rstrip("%")) < 100
    page.press(Keys.END)
    page.wait(lambda: page.text("#quality") == "Waiting for the simulation")


def test_a_film_of_shots_steps_through_freezes_and_replays(view):
    shots = [{"to": 1}, {"hold": 0.25}, {"from": 0.8, "to": 1, "speed": 0.25}]
    page = view(write_scene(shots=shots))
    page.wait_until_final()
    page.wait_for(".cut")
    rail = page.box("#rail")
    assert (page.point(".cut")[0] - rail["x"]) / rail["width"] == approx(19.5 / 40, abs=0.01)
    for keys, frame, time in ("]]", 20, 1), ("..", 22, 1), ("]", 25, 0.8), ("]", 33, 0.9):
        page.press(keys)
        page.wait_until_final()
        assert (page.frame(), float(page.text("#time").split()[0])) == (frame, time)
