// Starts each part of the page. They share the state of state.js.

import { pick, startBody } from "./body.js";
import { startCameraPath } from "./camera_path.js";
import { element, find, onClick, setPressed, toast } from "./dom.js";
import { startKeyboard } from "./keyboard.js";
import { startLook } from "./look.js";
import { startNavigation } from "./navigation.js";
import { startNotices } from "./notices.js";
import { startOutput } from "./output.js";
import { startPictures } from "./pictures.js";
import { startPlayback } from "./playback.js";
import { NoAnswer, Refusal, watchStatus } from "./protocol.js";
import { acceptStatus, keepViewAcrossReloads } from "./state.js";
import { startTimeline } from "./timeline.js";

function startWindow() {
  const shortcuts = find("shortcuts", HTMLDialogElement);
  onClick("help", () => shortcuts.showModal());
  onClick("help-close", () => shortcuts.close());
  shortcuts.addEventListener("click", ({ target }) => target === shortcuts && shortcuts.close());
  onClick("toggle-panel", () => {
    const panel = element("panel");
    panel.hidden = !panel.hidden;
    setPressed("toggle-panel", !panel.hidden);
  });
  // Whatever button made the request, its failure is told in the same way.
  addEventListener("unhandledrejection", (event) => {
    if (!(event.reason instanceof Refusal || event.reason instanceof NoAnswer)) return;
    event.preventDefault();
    toast(event.reason.message);
  });
}

keepViewAcrossReloads();
startPictures();
startNotices();
startNavigation(pick);
startBody();
startPlayback();
startTimeline();
startCameraPath();
startLook();
startOutput();
startKeyboard();
startWindow();
void watchStatus(acceptStatus);
