"""screenshot.py PROGRAM OUTPUT.png: the manual's picture of the viewer."""

import sys

from browser import Viewer, start_chromium
from PIL import Image


def main(program, output):
    with start_chromium() as driver:
        page = Viewer(driver, program, "scenes/house.json", "--size", "960x540", "--samples", "8")
        try:
            page.set_window(1120, 640, "dark")
            page.open()
            page.wait_for(".event")
            page.press("]" + ">" * 8)
            page.wait_until_final()
            page.pick(0.41, 0.56)
            page.output("render")
            driver.save_screenshot(output)
        finally:
            page.stop()
    # A palette keeps the repository small.
    Image.open(output).convert("RGB").quantize(256, Image.Quantize.LIBIMAGEQUANT).save(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
