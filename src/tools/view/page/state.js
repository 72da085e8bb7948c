// What the user has chosen, and what the server last said. Each part of the page subscribes, and
// brings itself up to date after any change.

import { rounded } from "./camera.js";
import { frameOfTime, timeOfFrame } from "./clock.js";
import { clamp } from "./vector.js";

/** @import { Body, Camera, CameraKey, Look, PictureInfo, Shot, Status } from "./protocol.js" */

/**
 * The choices that outlast a reload of the scene or the page. Null is as the scene has it.
 * @typedef {object} View
 * @property {number} time
 * @property {number} frame that had this time when it was chosen
 * @property {Camera | null} camera
 * @property {CameraKey[]} keys in order of time
 * @property {boolean} isOnPath whether the keys take the camera's place
 * @property {string | null} follow
 * @property {string | null} focus
 * @property {number[] | null} size
 * @property {Partial<Look>} look
 * @property {Pick<Body, "id" | "name"> | null} picked
 * @property {boolean} loops
 * @property {Pick<Status, "camera_hash" | "look" | "size"> | null} scene when they were made
 */

/**
 * @typedef {object} Picture
 * @property {PictureInfo} info
 * @property {Shot} shot what it shows
 * @property {Blob} file
 */

/**
 * @typedef {object} Session
 * @property {Status | null} status
 * @property {boolean} isConnected
 * @property {Picture | null} picture the one on the screen
 * @property {boolean} isCurrent whether that shows the view as it is now
 * @property {Body | null} body the picked one, if it is in that picture's frame
 * @property {boolean} isPlaying
 * @property {boolean} isHeld whether the picture or a slider is being dragged
 * @property {string | null} failure why the view cannot be drawn
 * @property {Record<string, string>} refusals why a field's text was not taken
 */

// The path holds the token, so a later run on the same port starts afresh.
const STORAGE_KEY = `topple${location.pathname}`;

/** @type {View} */
export const view = {
  time: 0,
  frame: 0,
  camera: null,
  keys: [],
  isOnPath: false,
  follow: null,
  focus: null,
  size: null,
  look: {},
  picked: null,
  loops: true,
  scene: null,
};

/** @type {Session} */
export const session = {
  status: null,
  isConnected: true,
  picture: null,
  isCurrent: false,
  body: null,
  isPlaying: false,
  isHeld: false,
  failure: null,
  refusals: {},
};

/** @type {(() => void)[]} */
const subscribers = [];
let isPending = false;

/** @param {() => void} subscriber */
export function subscribe(subscriber) {
  subscribers.push(subscriber);
}

function notify() {
  if (isPending) return;
  isPending = true;
  queueMicrotask(() => {
    isPending = false;
    for (const subscriber of subscribers) subscriber();
  });
}

/** @param {Partial<View>} changes */
export function changeView(changes) {
  Object.assign(view, changes);
  notify();
}

/** @param {Partial<Session>} changes */
export function changeSession(changes) {
  Object.assign(session, changes);
  notify();
}

/** The status, once there is a run to draw. */
export const loadedStatus = () => (session.status?.revision ? session.status : null);

/**
 * A replay or a freeze shows a time more than once, so the frame is kept while it has that time.
 * @type {(status: Status) => number}
 */
export const currentFrame = (status) =>
  view.frame < status.frames && timeOfFrame(status, view.frame) === view.time
    ? view.frame
    : frameOfTime(status, view.time);

/** @param {number} frame */
export function goToFrame(frame) {
  const status = loadedStatus();
  if (!status) return;
  const nearest = clamp(Math.round(frame), 0, status.frames - 1);
  changeView({ time: timeOfFrame(status, nearest), frame: nearest });
}

/** @type {(status: Status) => number[]} */
export const outputSize = (status) => view.size ?? status.size;

/**
 * The times of the camera's keys: those made here, or else the scene's.
 * @type {(status: Status) => number[]}
 */
export const keyTimes = (status) =>
  (view.keys.length ? view.keys : status.keys).map((key) => key.time);

/** @type {(a: unknown, b: unknown) => boolean} */
export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/**
 * @param {Status} status
 * @returns {Shot}
 */
export function currentShot(status) {
  return {
    frame: Math.max(Math.min(currentFrame(status), status.ready - 1), 0),
    size: view.size,
    camera: view.camera && !view.isOnPath ? rounded(view.camera) : null,
    path: view.isOnPath ? view.keys : null,
    follow: view.follow,
    focus: view.focus,
    body: view.picked?.id ?? null,
    ...view.look,
  };
}

/**
 * What the user has just edited in the scene must show, so it wins over a choice made here.
 * @param {Status} status
 */
function yieldToEdits({ camera_hash, look, size }) {
  const before = view.scene;
  view.scene = { camera_hash, look, size };
  if (!before) return;
  if (before.camera_hash !== camera_hash)
    changeView({ camera: null, isOnPath: false, follow: null, focus: null });
  if (!isSame(before.size, size)) changeView({ size: null });
  for (const field of /** @type {(keyof Look)[]} */ (Object.keys(view.look)))
    if (!isSame(before.look[field], look[field]))
      changeView({ look: { ...view.look, [field]: undefined } });
}

/** @param {Status | null} status null if the server does not answer */
export function acceptStatus(status) {
  if (status?.revision) yieldToEdits(status);
  changeSession(status ? { status, isConnected: true } : { isConnected: false, isPlaying: false });
}

export function keepViewAcrossReloads() {
  try {
    Object.assign(view, JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}"));
  } catch {
    return; // The browser's settings forbid storage.
  }
  addEventListener("pagehide", () => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(view)));
}
