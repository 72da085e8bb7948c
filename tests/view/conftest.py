"""One browser serves every test. Each test has its own folder, server and page."""

import os
from pathlib import Path

import pytest
from browser import Viewer, start_chromium
from scene import write_scene

PROGRAM = Path(os.environ.get("TOPPLE", Path(__file__).parents[2] / "topple")).resolve()


@pytest.fixture(scope="session")
def driver():
    with start_chromium() as chromium:
        permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"]
        chromium.execute_cdp_cmd("Browser.grantPermissions", {"permissions": permissions})
        yield chromium


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """It is the current folder, and copied commands find the program there."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/topple").symlink_to(PROGRAM)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)


@pytest.fixture
def view(driver, tmp_path):
    """view("scene.json", FLAGS...) opens a page. A script's error or a breach of the content
    security policy fails the test."""
    pages = []

    def open_page(*words, window=(900, 760), **options):
        page = Viewer(driver, PROGRAM, *words)
        pages.append(page)
        page.set_window(*window, **options)
        page.devtools("Browser.setDownloadBehavior", behavior="allow",
                      downloadPath=str(tmp_path / "downloads"))
        page.open()
        return page

    yield open_page
    statuses = [page.stop() for page in pages if page.server.returncode is None]
    assert not any(statuses)
    assert [x["message"] for x in driver.get_log("browser") if x["source"] != "network"] == []


@pytest.fixture
def page(view):
    """The usual scene, simulated and drawn."""
    opened = view(write_scene())
    opened.wait_until_final()
    return opened
