"""Each test starts in an empty folder, with the program under test first on the path."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TOPPLE", ROOT / "topple")).resolve()
sys.path.insert(0, str(ROOT / "src/python"))
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored


@pytest.fixture(scope="session", autouse=True)
def program(tmp_path_factory):
    """The program's path. Converters run in the Python that runs the tests."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / "topple").symlink_to(PROGRAM)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folder), prepend=os.pathsep)
        patch.setenv("TOPPLE_PYTHON", sys.executable)
        leaks = ROOT / "tests/support/library_leaks.txt"
        patch.setenv("LSAN_OPTIONS", f"print_suppressions=0:suppressions='{leaks}'")
        patch.delenv("TOPPLE_PROGRAM", raising=False)
        yield PROGRAM


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def run(program):
    """run("info", path, status=0) runs the program, checks its status, and returns the process."""

    def run_program(*words, status=0, **options):
        options = {"capture_output": True, "text": True, "timeout": 300, **options}
        done = subprocess.run([program, *map(str, words)], **options)
        assert done.returncode == status, done.stderr
        return done

    return run_program


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """A missing library must not pass for success."""
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
