// What leaves the page: the commands, the camera's JSON, and the saved picture.

import { rounded } from "./camera.js";
import {
  button,
  create,
  element,
  find,
  onChoice,
  onClick,
  setChoice,
  setText,
  toast,
  whenChanged,
} from "./dom.js";
import { fetchCommands } from "./protocol.js";
import {
  changeSession,
  currentShot,
  isSame,
  loadedStatus,
  outputSize,
  session,
  subscribe,
  view,
} from "./state.js";

/** @import { Commands, Shot, Status } from "./protocol.js" */
/** @import { Picture } from "./state.js" */

const REFRESH_DELAY = 120; // ms
const DOWNLOAD_TIME = 10000; // ms, for the browser to take the file

/** @type {keyof Commands} */
let kind = "render";
/** @type {Commands | null} */
let commands = null;
let requests = 0;
let timer = 0;
/** @type {object | null} */
let shotToSave = null;

const showText = whenChanged((/** @type {string} */ text) => {
  const parts = text.split(/(\s+)/).map((part, i) => (i % 2 ? part : create("span", "", part)));
  element("command").replaceChildren(...parts);
});

function showCommand() {
  setChoice("output", kind);
  showText(commands?.[kind] ?? "");
  setText("copy-label", kind === "camera" ? "Copy JSON" : "Copy command");
}

/**
 * The scene's camera may be automatic or moving, so its JSON is that of the view on the screen.
 * @param {Shot} shot
 */
async function commandsFor(shot) {
  const answer = await fetchCommands(shot);
  if (shot.camera || shot.path || shot.follow || !session.picture) return answer;
  const { camera } = await fetchCommands({ ...shot, camera: rounded(session.picture.info.camera) });
  return { ...answer, camera };
}

/** @param {Shot} shot */
async function refresh(shot) {
  const number = ++requests;
  clearTimeout(timer);
  // A refusal or a lost server is reported with the picture.
  const answer = await commandsFor(shot).catch(() => null);
  if (number !== requests || !answer) return;
  commands = answer;
  element("command").ariaBusy = "false";
  showCommand();
}

const refreshSoon = whenChanged((/** @type {[Shot, ...unknown[]]} */ [shot]) => {
  element("command").ariaBusy = "true";
  requests++;
  clearTimeout(timer);
  timer = setTimeout(() => refresh(shot), REFRESH_DELAY);
});

/**
 * @param {string} text
 * @param {string} what
 */
async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${what}`);
  } catch {
    showText(text);
    getSelection()?.selectAllChildren(element("command"));
    toast("The browser would not copy. The text is selected, for you to copy.");
  }
}

async function copyCommand() {
  const status = loadedStatus();
  if (!status) return;
  const isStale = element("command").ariaBusy === "true";
  const fresh = isStale || !commands ? await commandsFor(currentShot(status)) : commands;
  await copy(fresh[kind], kind === "camera" ? "the camera" : `the ${kind} command`);
}

async function copyPath() {
  const status = loadedStatus();
  if (!status) return;
  const { camera } = await fetchCommands({ ...currentShot(status), camera: null, path: view.keys });
  await copy(camera, "the camera path");
}

/**
 * @param {Picture} picture
 * @param {Status} status
 */
function download(picture, status) {
  const link = create("a", "");
  link.download = `${status.name.replace(/^.*\/|\.[^.]*$/g, "") || "topple"}-${picture.info.frame}.png`;
  link.href = URL.createObjectURL(picture.file);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_TIME);
  const { width, height } = find("picture", HTMLCanvasElement);
  const isReduced = width < outputSize(status)[0];
  const note = isReduced ? ` at ${width}x${height}. The command gives the full size.` : "";
  toast(`Saved ${link.download}${note}`);
}

/**
 * It goes by time, since frames may be numbered anew when the simulation ends.
 * @type {(status: Status) => object}
 */
const timedShot = (status) => ({
  ...currentShot(status),
  body: null,
  frame: null,
  time: view.time,
});

function toggleSaving() {
  const status = loadedStatus();
  shotToSave = status && !shotToSave ? timedShot(status) : null;
  changeSession({ isPlaying: false });
}

function update() {
  const status = loadedStatus();
  if (!status) return;
  const { picture } = session;
  const shot = { ...currentShot(status), body: null };
  if (session.isConnected) refreshSoon([shot, status.revision, picture?.info.camera]);
  if (shotToSave && !isSame(timedShot(status), shotToSave)) {
    shotToSave = null;
    toast("Not saved, since the view changed");
  }
  // Only the final picture of the finished run has the command's pixels.
  const mayChange = picture?.info.provisional && status.state === "simulating";
  if (shotToSave && session.isCurrent && picture?.info.quality === "final" && !mayChange) {
    shotToSave = null;
    download(picture, status);
  }
  if (shotToSave && (session.failure || !session.isConnected)) {
    shotToSave = null;
    toast("Not saved, since the final picture cannot be drawn");
  }
  button("save").ariaBusy = `${shotToSave !== null}`;
  setText("save-label", shotToSave ? "Saving when refined…" : "Save picture");
  const isOdd = outputSize(status).some((side) => side % 2);
  element("odd-size").hidden = !(isOdd && kind === "movie");
}

export function startOutput() {
  onChoice("output", (value) => {
    kind = /** @type {keyof Commands} */ (value);
    showCommand();
    update();
  });
  onClick("copy", copyCommand);
  onClick("copy-path", copyPath);
  onClick("save", toggleSaving);
  subscribe(update);
}
