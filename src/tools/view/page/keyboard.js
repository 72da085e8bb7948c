// The keyboard's shortcuts, which index.html lists for the user.

import { choose, pick } from "./body.js";
import { removeKey } from "./camera_path.js";
import { button, element, find } from "./dom.js";
import { orbit, pan, zoom } from "./navigation.js";
import { step, stopAt } from "./playback.js";

const ORBIT_STEP = 5 / 180; // five degrees
const PAN_STEP = 0.04; // picture heights
const ZOOM_STEP = 1.12;

/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {Record<string, string | undefined>} */
const BUTTONS = {
  " ": "play",
  "[": "previous-event",
  "]": "next-event",
  l: "loop",
  r: "reset",
  0: "reset",
  1: "view-front",
  2: "view-side",
  3: "view-top",
  a: "fit",
  f: "focus",
  g: "follow",
  k: "add-key",
  s: "save",
  c: "copy",
  "?": "help",
};

/** @type {Record<string, (() => void) | undefined>} */
const ACTIONS = {
  "+": () => zoom(1 / ZOOM_STEP),
  "=": () => zoom(1 / ZOOM_STEP),
  "-": () => zoom(ZOOM_STEP),
  ",": () => step(-1),
  ".": () => step(1),
  "<": () => step(-10),
  ">": () => step(10),
  Home: () => stopAt(0),
  End: () => stopAt(Infinity),
  Delete: removeKey,
  Backspace: removeKey,
  Escape: () => choose(null),
};

/**
 * Whether the control that has the focus uses the key itself.
 * @param {KeyboardEvent} event
 */
function isForControl({ target, key }) {
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("input[type=text], select")) return true;
  if (target.matches("input, pre") && (key in ARROWS || key === "Home" || key === "End"))
    return true;
  return key === " " && target.matches("button, summary");
}

/** @param {KeyboardEvent} event */
function press(event) {
  // On many layouts, brackets need AltGr, which also reports Ctrl and Alt, or Option on a Mac.
  const isBracket = event.altKey && "[]".includes(event.key);
  if ((event.ctrlKey || event.metaKey || event.altKey) && !isBracket) return;
  if (find("shortcuts", HTMLDialogElement).open || isForControl(event)) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const [arrow, id, action] = [ARROWS[key], BUTTONS[key], ACTIONS[key]];
  if (arrow && event.shiftKey) pan(arrow[0] * PAN_STEP, arrow[1] * PAN_STEP);
  else if (arrow) orbit(arrow[0] * ORBIT_STEP, arrow[1] * ORBIT_STEP);
  else if (id) event.repeat || button(id).click();
  else if (action) action();
  else if (key === "Enter" && event.target === element("viewport")) void pick(0.5, 0.5);
  else return;
  event.preventDefault();
}

export function startKeyboard() {
  addEventListener("keydown", press);
  // After a click with the mouse, Space should play, and not press that button again.
  addEventListener("click", ({ target, detail }) => {
    if (detail && target instanceof Element) target.closest("button")?.blur();
  });
}
