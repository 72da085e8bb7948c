// The keys of a camera path: adding the view as one, removing them, and playing them.

import { rounded, withProjection } from "./camera.js";
import { formatTime, frameOfTime, timeOfFrame } from "./clock.js";
import { button, create, element, find, onClick, setText, whenChanged } from "./dom.js";
import { currentCamera } from "./navigation.js";
import { play, stopAt } from "./playback.js";
import {
  changeView,
  currentFrame,
  goToFrame,
  loadedStatus,
  session,
  subscribe,
  view,
} from "./state.js";

/** @import { CameraKey, Status } from "./protocol.js" */

const MAX_KEYS = 200; // the server's limit

/**
 * The first key that is added or removed carries on the scene's path, where that is possible.
 * @type {(status: Status) => CameraKey[]}
 */
const editedKeys = (status) =>
  view.keys.length || !status.keys_are_editable ? view.keys : status.keys;

/**
 * Keys are at times in the run, which a replay or a freeze shows again.
 * @type {(status: Status, frame: number) => number}
 */
const firstShowing = (status, frame) => frameOfTime(status, timeOfFrame(status, frame));

/** @type {(status: Status, frame: number) => CameraKey[]} */
const keysBesides = (status, frame) =>
  editedKeys(status).filter((key) => frameOfTime(status, key.time) !== firstShowing(status, frame));

function addKey() {
  const status = loadedStatus();
  const camera = currentCamera();
  if (!status || !camera) return;
  const frame = currentFrame(status);
  // A hundredth of a frame is near enough, and keeps the JSON short.
  const time = timeOfFrame(status, frame);
  const steps = [-1, 1].map((side) => Math.abs(timeOfFrame(status, frame + side) - time));
  const interval = 2 * (Math.min(...steps) || Math.max(...steps)) || 1;
  const decimals = Math.min(Math.max(Math.ceil(2.3 - Math.log10(interval)), 0), 100);
  const keys = [...keysBesides(status, frame), { ...camera, time: Number(time.toFixed(decimals)) }]
    .sort((a, b) => a.time - b.time)
    .map((key) => ({ ...rounded(withProjection(key, camera.projection)), time: key.time }));
  changeView({ keys, isOnPath: true });
}

/** @param {CameraKey[]} keys the ones that remain */
function keep(keys) {
  if (keys.length || !view.isOnPath) changeView({ keys });
  else changeView({ keys, isOnPath: false, camera: currentCamera() ?? null });
}

/** Removes the key at the current frame, if there is one. */
export function removeKey() {
  const status = loadedStatus();
  if (!status) return;
  const keys = keysBesides(status, currentFrame(status));
  if (keys.length === editedKeys(status).length) return;
  if (!view.keys.length) changeView({ isOnPath: true });
  keep(keys);
}

function playPath() {
  const status = loadedStatus();
  if (!status) return;
  changeView({ isOnPath: true });
  goToFrame(frameOfTime(status, view.keys[0].time));
  play();
}

/** @type {(status: Status, key: CameraKey) => HTMLElement} */
function keyChip(status, key) {
  const frame = frameOfTime(status, key.time);
  const time = formatTime(status, frame);
  const chip = create("li", "chip");
  chip.append(find("key-template", HTMLTemplateElement).content.cloneNode(true));
  const [show, remove] = chip.querySelectorAll("button");
  show.textContent = time;
  show.addEventListener("click", () => {
    changeView({ isOnPath: true });
    stopAt(frame);
  });
  remove.setAttribute("aria-label", `Remove the key at ${time}`);
  remove.addEventListener("click", () => {
    keep(view.keys.filter((other) => other.time !== key.time));
    button("add-key").focus();
  });
  return chip;
}

const drawChips = whenChanged(() => {
  const status = loadedStatus();
  if (status) element("keys").replaceChildren(...view.keys.map((key) => keyChip(status, key)));
});

function update() {
  const status = loadedStatus();
  if (!status) return;
  const others = keysBesides(status, currentFrame(status)).length;
  drawChips([status.revision, view.keys.map((key) => key.time)]);
  element("path").hidden = !view.keys.length;
  element("path-hint").hidden = view.keys.length !== 1;
  const isUsed = view.keys.length ? view.isOnPath : !view.camera && !view.follow;
  element("key-marks").classList.toggle("unused", !isUsed);
  setText("add-key-label", others < editedKeys(status).length ? "Replace key" : "Add key");
  setText("camera-source", view.isOnPath ? "On the path" : view.camera ? "Moved" : "The scene’s");
  button("add-key").disabled = !session.picture || others >= MAX_KEYS;
  button("play-path").disabled = view.keys.length < 2;
}

export function startCameraPath() {
  onClick("add-key", addKey);
  onClick("play-path", playPath);
  onClick("clear-path", () => keep([]));
  subscribe(update);
}
