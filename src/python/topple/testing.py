"""Assertions for pytest and unittest."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path
from typing import Any

from .call import path_of
from .commands import compare_as
from .images import save_png
from .sources import is_path


def _keep_evidence(actual: Any, expected: Any, flags: dict[str, Any]) -> str:
    """The files outlast the test, and are left to whatever cleans the temporary folder."""
    folder = Path(tempfile.mkdtemp(prefix="topple-mismatch-"))
    report = flags.get("html") or folder / "report.html"
    compare_as(True, expected, actual, **{**flags, "html": report, "update": False, "prune": False})
    picture = folder / "actual.png"
    if not is_path(actual):
        save_png(actual, picture)
    elif Path(path_of(actual)).is_file():
        shutil.copyfile(path_of(actual), picture)
    else:
        picture = Path(path_of(actual))
    return f"  actual: {picture}\n  report: {report}"


def assert_images_match(actual: Any, expected: Any, **flags: Any) -> None:
    """Each is a PNG, a folder of them, a result, a Pillow image, or an array of pixels.

    Only identical pixels pass, unless `compare`'s flags say otherwise, as in tolerance="noise" or
    min_psnr=40. With update=True, `expected` is written where it is missing or differs.
    """
    __tracebackhide__ = True
    comparison = compare_as(True, expected, actual, **flags)
    if not comparison:
        evidence = _keep_evidence(actual, expected, flags)
        raise AssertionError(f"the images differ\n{comparison.verdict}\n{evidence}")
