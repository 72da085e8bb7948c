"""Windows of every size, both themes, and the keyboard."""

import io

from PIL import Image
from pytest import approx
from scene import write_scene
from selenium.webdriver.common.keys import Keys

# The controls that stick out of the window's sides, or that something else covers.
UNREACHABLE = """
  const controls = document.querySelectorAll("button:not(#track *), input:not(.unseen), select");
  return [...controls].filter((x) => x.checkVisibility({visibilityProperty: true})).filter((x) => {
    x.scrollIntoView({block: "center"});
    const box = x.getBoundingClientRect();
    const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return box.left < 0 || box.right > innerWidth || !x.contains(top);
  }).map((x) => x.id || x.value);
"""


def test_it_fits_any_window(view):
    page = view(write_scene(name="a_long_name_" * 5))
    page.wait_until_final()
    page.press("k")
    page.click("[name=cut][value=y]")
    for is_picked in False, True:
        for width, height, touch in (320, 568, True), (667, 375, True), (1400, 800, False):
            page.set_window(width, height, touch=touch)
            page.wait(lambda: page.run("return innerWidth") == width)
            assert page.run(UNREACHABLE) == []
            assert page.run("return document.documentElement.scrollWidth") == width
            frame = page.box("#frame")
            assert frame["width"] / frame["height"] == approx(16 / 9, rel=0.01)
            assert frame["width"] > 0.4 * width
        if not is_picked:
            page.pick(0.5, 0.51)


def test_it_follows_the_systems_theme(page):
    for theme, is_expected in ("light", lambda x: x > 220), ("dark", lambda x: x < 50):
        page.set_window(600, 400, theme)
        screen = Image.open(io.BytesIO(page.driver.get_screenshot_as_png())).convert("L")
        assert is_expected(screen.getpixel((300, 3)))


def test_the_keyboard_reaches_named_controls(page):
    reached = set()
    for _ in range(60):
        page.press(Keys.TAB)
        control = page.driver.switch_to.active_element
        assert control.accessible_name, control.get_attribute("outerHTML")
        reached.add(control.get_attribute("id"))
        if "copy" in reached:
            break
    assert {"save", "viewport", "play", "scrubber", "select", "add-key", "copy"} <= reached

    page.find("#viewport").send_keys(Keys.ENTER)
    page.wait(lambda: page.text("#body-name") == "ball")
    page.press("?")
    assert "Orbit" in page.text("#shortcuts")
    page.press(Keys.ESCAPE)
    page.wait_for("#shortcuts:not([open])")


def test_it_asks_only_its_own_server(page):
    addresses = page.run("return performance.getEntriesByType('resource').map((x) => x.name)")
    assert addresses and all(x.startswith(page.address) for x in addresses)
