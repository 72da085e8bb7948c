"""Reads a file through the program, as the tests of the converter's readers do."""

import numpy as np


class Table:
    """The exported arrays, with a row for each body that is present in each frame."""

    def __init__(self, run, *words):
        self.stderr = run("export", *words, "-o", "run.npz").stderr
        self.arrays = dict(np.load("run.npz"))
        self.shape = self.arrays["position"].shape[:2]
        self.present = self.arrays.get("present", np.ones(self.shape, bool))

    def __getitem__(self, name):
        array = self.arrays[name]
        if f"{name}_labels" in self.arrays:
            array = self.arrays[f"{name}_labels"][np.nan_to_num(array).astype(int)]
        if name in ("time", "step"):
            array = array[:, None]
        elif array.shape[:2] != self.shape:
            array = array[None]
        return np.broadcast_to(array, self.shape + array.shape[2:])[self.present]


def frames(reader, path, format):
    """A reader's frames, with no child process, whose start would take most of the time."""
    from topple.convert import InputFile

    return reader.read(InputFile(str(path), str(path), format))


def picture(run, *words):
    from PIL import Image

    run("render", *words, "-o", "picture.png", "--size", "160x120", "--samples", "1",
        "--mode", "phong")
    return np.array(Image.open("picture.png").convert("RGB"), int)
