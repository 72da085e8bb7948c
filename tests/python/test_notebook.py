"""The manual's snippets, and a real notebook kernel."""

import base64
import os
import sys

import numpy as np
from jupyter_client.manager import KernelManager
from samples import SCENE, SMALL
from snippets import shrink_pictures, snippets_of


def test_the_manuals_snippets_run(root, monkeypatch):
    shrink_pictures(monkeypatch)
    sections, names = snippets_of(root), {}
    assert len(sections.pop("MuJoCo")) == len(sections.pop("PyBullet")) == 1  # see recipes.py
    for code in sum(sections.values(), []):
        exec(code, names)
    assert os.path.getsize("toss.mp4") and os.path.getsize("tests/ball.png")
    assert names["height"][0] == 2 and np.ptp(names["height"]) > 1


def test_a_kernel_shows_progress_and_results_and_can_be_interrupted(root):
    manager = KernelManager(transport="ipc", ip=os.path.abspath("k"))
    manager.kernel_spec.argv = [sys.executable, "-m", "ipykernel_launcher", "-f",
                                "{connection_file}"]
    manager.start_kernel(env={**os.environ, "PYTHONPATH": str(root / "src/python"),
                              "IPYTHONDIR": os.path.abspath("ipython")})
    client = manager.client()

    def outputs(code, interrupts=False):
        messages = {}

        def keep(message):
            if interrupts and message["msg_type"] == "display_data":
                manager.interrupt_kernel()
            messages[message["msg_type"]] = message["content"]

        client.execute_interactive(code, output_hook=keep, timeout=120, stop_on_error=False)
        return messages

    try:
        client.start_channels()
        client.wait_for_ready(120)
        outputs(f"import os, topple; scene, small = {SCENE}, {SMALL}")
        shown = outputs("topple.movie(scene, **small)")["execute_result"]["data"]
        assert shown["text/html"].startswith("<video") and "data:video/mp4" in shown["text/html"]
        shown = outputs("topple.render(scene, **small)")["execute_result"]["data"]
        assert base64.b64decode(shown["image/png"]).startswith(b"\x89PNG")
        messages = outputs("topple.movie(scene, set={'time.duration': 3000})", interrupts=True)
        assert "<progress" in messages["display_data"]["data"]["text/html"]
        assert messages["error"]["ename"] == "KeyboardInterrupt"
        assert outputs("os.waitpid(-1, os.WNOHANG)")["error"]["ename"] == "ChildProcessError"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
