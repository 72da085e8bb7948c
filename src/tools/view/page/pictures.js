// Keeps the picture up to date: quick ones while anything moves, then a draft, then the final one.

import { element, find, toast } from "./dom.js";
import { fetchPicture, MAX_PIXELS, MAX_SIDE, MIN_SIDE, Refusal } from "./protocol.js";
import {
  changeSession,
  changeView,
  currentFrame,
  currentShot,
  isSame,
  loadedStatus,
  outputSize,
  session,
  subscribe,
  view,
} from "./state.js";

/** @import { Quality, Shot, Status } from "./protocol.js" */
/** @import { Picture } from "./state.js" */

/**
 * @typedef {object} Request
 * @property {number} number counts up
 * @property {Shot} shot
 * @property {number} revision
 * @property {Quality} quality
 * @property {boolean} isAnswered
 */

const REFINE_DELAY = 150; // ms, longer than the gaps between a wheel's notches
const RETRY_DELAY = 250; // ms

const canvas = find("picture", HTMLCanvasElement);

/** @type {Request | null} */
let newest = null;
let shownNumber = 0;
let timer = 0;
let wasSimulating = false;

/** @type {(a: Shot, b: Shot) => boolean} */
const isSamePicture = (a, b) => isSame({ ...a, body: null }, { ...b, body: null });

/** @type {(a: Shot, b: Shot) => boolean} */
function differsOnlyByMotion(a, b) {
  const motion = { frame: 0, camera: null };
  /** @type {(shot: Shot) => Shot} */
  const still = (shot) => ({ ...shot, ...motion, cut: shot.cut && { ...shot.cut, at: null } });
  return isSamePicture(still(a), still(b));
}

/**
 * The output's size, or the largest of its shape that the server draws.
 * @param {Status} status
 */
function drawnSize(status) {
  const [width, height] = outputSize(status);
  const factor = Math.min(
    Math.sqrt(MAX_PIXELS / (width * height)),
    MAX_SIDE / Math.max(width, height),
  );
  if (factor >= 1) return view.size;
  return [width, height].map((side) => Math.max(Math.floor(side * factor + 1e-6), MIN_SIDE));
}

/**
 * Only the final picture needs more pixels than the screen shows.
 * @param {number[]} size
 * @param {Quality} quality
 */
function scaleFor([width, height], quality) {
  const stage = element("viewport");
  const fit = Math.min(stage.clientWidth / width, stage.clientHeight / height);
  const wanted = quality === "quick" ? fit : fit * devicePixelRatio;
  return Math.min(Math.max(wanted, MIN_SIDE / Math.min(width, height)), 1);
}

/**
 * @param {Request} request
 * @param {Picture} picture
 */
async function show(request, picture) {
  const bitmap = await createImageBitmap(picture.file);
  const status = loadedStatus();
  if (status && request.number > shownNumber) {
    shownNumber = request.number;
    const [width, height] = request.shot.size ?? status.size;
    element("stage").style.setProperty("--aspect", `${width / height}`);
    // Resizing clears the canvas, but the browser paints nothing until this task has ended.
    canvas.width = bitmap.width;
    canvas.height = bitmap.height;
    canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
    changeSession({ picture, failure: null });
    if (view.picked?.id === request.shot.body) changeSession({ body: picture.info.body });
  }
  bitmap.close();
}

/**
 * Takes back the choice that the server refused, so that the rest of the view still works.
 * @param {Shot} shot
 * @param {Refusal} refusal
 */
function takeBack(shot, { field, message }) {
  /** @type {Record<string, unknown>[]} */
  const [refused, good] = [shot, session.picture?.shot ?? {}];
  /** @type {(key: string) => boolean} */
  const isNew = (key) => !isSame(refused[key] ?? null, good[key] ?? null);
  const key = field ?? Object.keys(refused).find((key) => key !== "frame" && isNew(key));
  if (!key || key === "frame" || (refused[key] ?? null) === null) {
    changeSession({ failure: message, isPlaying: false });
    return;
  }
  // A choice that used to work has been broken by an edit of the scene.
  const value = isNew(key) ? good[key] : undefined;
  if (key === "body") changeView({ picked: null });
  else if (key === "path") changeView({ isOnPath: false });
  else if (key in view.look) changeView({ look: { ...view.look, [key]: value } });
  else changeView({ [key]: value ?? null });
  if (["select", "color_by", "size"].includes(key))
    changeSession({ refusals: { ...session.refusals, [key]: message } });
  else if (key !== "body") toast(message);
}

/**
 * @param {Status} status
 * @param {Quality} quality
 */
async function send(status, quality) {
  const shot = currentShot(status);
  const number = (newest?.number ?? 0) + 1;
  const request = { number, shot, revision: status.revision, quality, isAnswered: false };
  const size = drawnSize(status);
  const scale = scaleFor(size ?? status.size, quality);
  newest = request;
  clearTimeout(timer);
  timer = 0;
  try {
    const answer = await fetchPicture({ ...shot, size }, quality, scale);
    if (answer) {
      request.isAnswered = true;
      // The server draws the next picture while this one is decoded.
      update();
      await show(request, { ...answer, shot });
      return;
    }
  } catch (error) {
    if (error instanceof Refusal) {
      request.isAnswered = true;
      if (request === newest && isWanted(request)) takeBack(shot, error);
      else update();
      return;
    }
  }
  // It was cancelled by a reload, or the connection broke.
  request.isAnswered = true;
  if (request === newest && session.isConnected) sendLater(quality, RETRY_DELAY);
}

/**
 * @param {Quality} quality
 * @param {number} delay ms
 */
function sendLater(quality, delay) {
  timer ||= setTimeout(() => {
    timer = 0;
    const isMoving = session.isPlaying || session.isHeld;
    if (session.status) void send(session.status, isMoving ? "quick" : quality);
  }, delay);
}

/** @param {Request} request */
function isWanted(request) {
  const status = loadedStatus();
  return status?.revision === request.revision && isSamePicture(request.shot, currentShot(status));
}

/**
 * The view has come back to the final picture on the screen, so nothing on its way may replace that.
 * @param {Request} request the newest
 * @param {Picture} picture
 */
function keepShown(request, { shot, info }) {
  clearTimeout(timer);
  timer = 0;
  shownNumber = request.number + 1;
  newest = {
    number: shownNumber,
    shot,
    revision: info.revision,
    quality: "final",
    isAnswered: true,
  };
  changeSession({ failure: null });
}

/**
 * @param {Status} status
 * @param {Request} request the newest, which is out of date
 * @param {boolean} hasJustEnded whether the simulation has
 */
function replace(status, request, hasJustEnded) {
  const shot = currentShot(status);
  // If each step of a drag cancelled the one before, a slow scene would show none of them.
  const mayFinish =
    !request.isAnswered &&
    request.quality === "quick" &&
    request.revision === status.revision &&
    differsOnlyByMotion(request.shot, shot);
  // The simulation's end changes little, and a quick picture would only flash.
  const staysRefined = hasJustEnded && !session.isPlaying && isSamePicture(request.shot, shot);
  if (!mayFinish) void send(status, staysRefined ? request.quality : "quick");
}

/** @param {Status} status */
function refine(status) {
  const isWaiting = status.state === "simulating" && currentFrame(status) >= status.ready;
  if (session.isPlaying || session.isHeld || isWaiting) return;
  const quality = session.picture?.info.quality;
  if (quality === "quick") sendLater("draft", REFINE_DELAY);
  else if (quality === "draft" && newest?.quality !== "final") void send(status, "final");
}

function update() {
  const status = loadedStatus();
  if (!status) return;
  const { picture } = session;
  const isCurrent =
    picture?.info.revision === status.revision && isSamePicture(picture.shot, currentShot(status));
  if (isCurrent !== session.isCurrent) changeSession({ isCurrent });
  const hasJustEnded = wasSimulating && status.state === "ready";
  wasSimulating = status.state === "simulating";
  if (!session.isConnected) {
    // Whatever was asked for is lost, and is asked for again if the server comes back.
    if (newest) newest.revision = 0;
  } else if (!newest) {
    void send(status, "quick");
  } else if (isWanted(newest)) {
    if (newest.number === shownNumber) refine(status);
  } else if (isCurrent && picture.info.quality === "final") {
    keepShown(newest, picture);
  } else {
    replace(status, newest, hasJustEnded);
  }
}

export function startPictures() {
  subscribe(update);
}
