"""Reads a one-panel SVG plot as a person would, by its ticks and their numbers.

    read_plot.py FILE text      each line of lettering
    read_plot.py FILE R,G,B     x and y of each point of the curves drawn in that colour (0 to 255)
"""
import re
import sys
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


def numbers(text):
    return [float(word) for word in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text)]


def strokes(root):
    """Each stroked path's colour and points. cairo 1.16 writes a style, and 1.18 attributes."""
    for path in root.iter(SVG + "path"):
        style = path.get("style", "") + ";stroke:" + path.get("stroke", "")
        color = re.search(r"stroke:(rgb\([^)]*\))", style)
        if color and "C" not in path.get("d"):
            values = numbers(path.get("d"))
            yield ([round(share * 2.55) for share in numbers(color.group(1))],
                   list(zip(values[::2], values[1::2])))


def scale(ticks, labels, axis):
    """From a place on the page to a value, given the ticks of one axis."""
    def value_at(tick):
        return min(labels, key=lambda label: abs(complex(*label[0]) - complex(*tick)))[1]
    first, last = ticks[0], ticks[-1]
    slope = (value_at(last) - value_at(first)) / (last[axis] - first[axis])
    return lambda place: value_at(first) + slope * (place - first[axis])


def main():
    root = ElementTree.parse(sys.argv[1]).getroot()
    texts = list(root.iter(SVG + "text"))
    if sys.argv[2] == "text":
        sys.stdout.buffer.write("".join(text.text + "\n" for text in texts).encode())
        return
    labels = [(numbers(text.get("transform"))[4:], float(text.text.replace("\u2212", "-")))
              for text in texts if re.fullmatch(r"\u2212?[\d.]+", text.text)]
    lines = list(strokes(root))
    short = [points for _, points in lines
             if len(points) == 2 and abs(complex(*points[0]) - complex(*points[1])) < 4]
    x_ticks = [end for start, end in short if end[1] > start[1]]
    y_ticks = [end for start, end in short if end[0] < start[0]]
    x = scale(x_ticks, [label for label in labels if label[0][1] > x_ticks[0][1] + 4], 0)
    y = scale(y_ticks, [label for label in labels if label[0][0] < y_ticks[0][0]
                        and label[0][1] < x_ticks[0][1] + 4], 1)
    wanted = [int(part) for part in sys.argv[2].split(",")]
    frame = next(points for _, points in reversed(lines) if len(points) == 5
                 and min(points)[0] < x_ticks[0][0] + 1 and max(points)[0] > x_ticks[-1][0] - 1)
    top, bottom = (extreme(point[1] for point in frame) for extreme in (min, max))
    for color, points in lines:
        inside = [point for point in points
                  if min(frame)[0] <= point[0] <= max(frame)[0] and top <= point[1] <= bottom]
        is_curve = points is not frame and points not in short
        if is_curve and all(abs(a - b) <= 1 for a, b in zip(color, wanted)):
            for point in inside:
                print(x(point[0]), y(point[1]))


main()
