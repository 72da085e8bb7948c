"""Runs `topple view`, and uses its page in Chromium as a person would."""

import json
import os
import shutil
import signal
import subprocess

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 120  # s; only a failing test waits so long

CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --no-proxy-server
    --disable-dev-shm-usage --force-prefers-reduced-motion --force-color-profile=srgb""".split()


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in CHROMIUM_FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    driver.set_script_timeout(PATIENCE)
    return driver


class Viewer:
    """A server, and the page that shows it. Elements are named by CSS selectors."""

    def __init__(self, driver, program, *words):
        self.driver = driver
        command = [program, "view", *words, "--no-open"]
        # A background job inherits a Ctrl-C that is ignored.
        self.server = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.address = self.server.stdout.readline().strip()

    def open(self):
        self.driver.get(self.address)

    def stop(self):
        self.server.send_signal(signal.SIGINT)
        self.server.communicate(timeout=PATIENCE)
        return self.server.returncode

    def devtools(self, method, **parameters):
        return self.driver.execute_cdp_cmd(method, parameters)

    def set_window(self, width, height, theme="light", touch=False):
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=height,
                      deviceScaleFactor=1, mobile=touch)
        self.devtools("Emulation.setTouchEmulationEnabled", enabled=touch, maxTouchPoints=2)
        self.devtools("Emulation.setEmulatedMedia",
                      features=[{"name": "prefers-color-scheme", "value": theme}])

    # Reading the page

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def count(self, selector):
        return self.run("return document.querySelectorAll(arguments[0]).length", selector)

    def text(self, selector):
        """Empty if it is hidden."""
        return self.run("const x = document.querySelector(arguments[0]);"
                        "return x.checkVisibility() ? x.textContent : ''", selector)

    def box(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect()"
                        ".toJSON()", selector)

    def point(self, selector, x=0.5, y=0.5):
        box = self.box(selector)
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def wait(self, condition):
        return WebDriverWait(self.driver, PATIENCE, 0.05).until(lambda _: condition())

    def wait_for(self, selector):
        self.wait(lambda: self.count(selector))

    def wait_until_final(self):
        self.wait_for("body:has(#activity:empty) #quality[data-quality=final]")

    def frame(self):
        """That of the picture on the screen."""
        return int(self.run("return document.querySelector('#picture').dataset.frame"))

    def output(self, kind):
        """The text of the render or movie command, or of the camera."""
        self.run("document.querySelector(arguments[0]).click()", f"[name=output][value={kind}]")
        self.wait_for("body:has(#quality[data-quality=final]) #command[aria-busy=false]")
        return self.text("#command")

    def camera(self):
        return json.loads(self.output("camera"))

    # Using it

    def click(self, selector):
        self.find(selector).click()

    def press(self, keys):
        ActionChains(self.driver).send_keys(keys).perform()

    def enter(self, selector, text):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text, Keys.ENTER)

    def mouse(self, kind, point, **details):
        self.devtools("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **details)

    def drag(self, *points, button="left", release=True):
        """With one point, it is a click."""
        held = {"button": button, "buttons": {"left": 1, "right": 2}[button]}
        self.mouse("mousePressed", points[0], clickCount=1, **held)
        for point in points[1:]:
            self.mouse("mouseMoved", point, **held)
        if release:
            self.mouse("mouseReleased", points[-1], button=button, clickCount=1)

    def touch(self, *steps):
        """Each step lists where the fingers are."""
        for index, fingers in enumerate(steps):
            points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(fingers)]
            self.devtools("Input.dispatchTouchEvent", touchPoints=points,
                          type="touchMove" if index else "touchStart")
        self.devtools("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def pick(self, x=0.5, y=0.5):
        self.drag(self.point("#frame", x, y))
        return self.wait(lambda: self.text("#body-name"))

    def copy(self, selector="#copy"):
        self.run("document.querySelector('#toast').textContent = ''")
        self.click(selector)
        self.wait(lambda: self.text("#toast").startswith("Copied"))
        return self.run("return navigator.clipboard.readText()")
