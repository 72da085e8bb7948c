// The timeline: its scale, its marks, how far the simulation has got, and scrubbing.

import { formatTime, frameOfTime, ticks } from "./clock.js";
import { create, element, input, setText, whenChanged } from "./dom.js";
import { stopAt } from "./playback.js";
import {
  changeSession,
  currentFrame,
  goToFrame,
  keyTimes,
  loadedStatus,
  subscribe,
} from "./state.js";
import { clamp } from "./vector.js";

/** @import { Status } from "./protocol.js" */

const TICK_SPACING = 64; // CSS pixels, at least
const LABEL_ROOM = 6; // CSS pixels for each letter
const HOVER_REACH = 5; // CSS pixels

const track = element("track");
const scrubber = input("scrubber");

/** @type {(status: Status, frame: number) => string} */
const percent = (status, frame) => `${(100 * frame) / Math.max(status.frames - 1, 1)}%`;

/** @type {(name: string) => string} */
const eventTitle = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("-", " ");

/**
 * @template {HTMLElement} T
 * @param {T} mark
 * @param {Status} status
 * @param {number} frame
 */
function placed(mark, status, frame) {
  mark.style.left = percent(status, frame);
  return mark;
}

/**
 * @param {Status} status
 * @param {string} className
 * @param {number} frame
 * @param {string} title
 */
function jumpButton(status, className, frame, title) {
  const mark = placed(create("button", className), status, frame);
  mark.type = "button";
  mark.title = `${title}, ${formatTime(status, frame)}`;
  mark.setAttribute("aria-label", mark.title);
  mark.addEventListener("click", () => stopAt(frame));
  return mark;
}

/** @param {Status} status */
function drawScale(status) {
  const count = Math.max(track.clientWidth / TICK_SPACING, 2);
  // Where a ramp speeds the film up, they would crowd.
  let before = -Infinity;
  const marks = ticks(status, count).filter(({ frame }) => {
    const hasRoom = frame - before >= (0.6 * status.frames) / count;
    if (hasRoom) before = frame;
    return hasRoom;
  });
  // The track must not change its width under the pointer as the readout's digits change.
  const last = status.frames - 1;
  const letters = Math.max(1.15 * formatTime(status, last).length, 1.7 * `${last}`.length + 2);
  element("readout").style.setProperty("--letters", `${letters}`);
  element("ticks").replaceChildren(
    ...marks.map(({ frame, label }) => placed(create("span", "tick", label), status, frame)),
  );
}

/** @param {Status} status */
function drawCuts(status) {
  element("cuts").replaceChildren(
    ...status.shots.slice(1).map((frame) => placed(create("span", "cut"), status, frame - 0.5)),
  );
}

/** @param {Status} status */
function drawImpacts(status) {
  const marks = status.impacts.map(({ frame, strength }) => {
    const mark = placed(create("span", "impact"), status, frame);
    mark.style.height = `${15 + 75 * Math.sqrt(strength)}%`;
    return mark;
  });
  element("impacts").replaceChildren(...marks);
}

/**
 * Events in one frame share a mark.
 * @param {Status} status
 */
function drawEvents(status) {
  /** @type {Map<number, string[]>} */
  const names = new Map();
  for (const event of status.events) {
    const frame = Math.round(event.frame);
    names.set(frame, [...(names.get(frame) ?? []), event.name]);
  }
  const events = [...names].sort(([a], [b]) => a - b);
  element("events").replaceChildren(
    ...events.map(([frame, all], i) => {
      const mark = jumpButton(status, "event", frame, eventTitle(all.join(", ")));
      const room = ((events[i + 1]?.[0] ?? status.frames) - frame) / status.frames;
      if (room * track.clientWidth > LABEL_ROOM * (all[0].length + 3))
        mark.append(create("span", "", eventTitle(all[0])));
      return mark;
    }),
  );
}

/** @param {Status} status */
function drawKeys(status) {
  element("key-marks").replaceChildren(
    ...keyTimes(status).map((time) =>
      jumpButton(status, "key", frameOfTime(status, time), "Camera key"),
    ),
  );
}

/** @type {(status: Status, event: PointerEvent) => number} */
function frameUnder(status, event) {
  const box = track.getBoundingClientRect();
  return Math.round(clamp((event.clientX - box.left) / box.width, 0, 1) * (status.frames - 1));
}

/** @param {PointerEvent} event */
function describe(event) {
  const status = loadedStatus();
  if (!status || event.pointerType === "touch") return;
  const frame = frameUnder(status, event);
  const reach = (HOVER_REACH * status.frames) / track.clientWidth;
  const [impact] = status.impacts
    .filter((other) => Math.abs(other.frame - frame) <= reach)
    .sort((a, b) => b.strength - a.strength);
  const names = impact ? [impact.a, impact.b].filter(Boolean).join(" hits ") : "";
  const shot = status.shots.filter((first) => first <= frame).length - 1;
  const where = shot < 0 ? "" : `Shot ${shot}`;
  setText("hover", [where, formatTime(status, frame), names].filter(Boolean).join(" · "));
  element("hover").style.setProperty("--place", percent(status, frame));
}

/**
 * The pointer is followed here, since on some phones a slider moves only by its thumb. The slider
 * serves the keyboard and screen readers.
 */
function listenForScrubbing() {
  const lane = element("lane");
  /** @param {PointerEvent} event */
  const scrub = (event) => {
    const status = loadedStatus();
    if (status && lane.hasPointerCapture(event.pointerId)) goToFrame(frameUnder(status, event));
    describe(event);
  };
  lane.addEventListener("pointerdown", (event) => {
    lane.setPointerCapture(event.pointerId);
    changeSession({ isHeld: true, isPlaying: false });
    scrub(event);
  });
  lane.addEventListener("pointermove", scrub);
  for (const type of ["pointerup", "pointercancel"])
    lane.addEventListener(type, () => changeSession({ isHeld: false }));
  scrubber.addEventListener("input", () => stopAt(scrubber.valueAsNumber));
}

const drawMarks = whenChanged(() => {
  const status = loadedStatus();
  if (status) for (const draw of [drawScale, drawCuts, drawImpacts, drawEvents]) draw(status);
});

// Buttons are made again only when they must be, as that loses the focus or a click.
const drawKeyMarks = whenChanged(() => {
  const status = loadedStatus();
  if (status) drawKeys(status);
});

let trackWidth = 0;

function update() {
  const status = loadedStatus();
  if (!status) return;
  const frame = currentFrame(status);
  drawMarks([status.serial, trackWidth]);
  drawKeyMarks([status.revision, keyTimes(status)]);
  track.style.setProperty("--now", percent(status, frame));
  const isWhole = status.ready >= status.frames;
  track.style.setProperty(
    "--ready",
    isWhole ? "100%" : percent(status, Math.max(status.ready - 1, 0)),
  );
  scrubber.max = `${status.frames - 1}`;
  scrubber.value = `${frame}`;
  scrubber.setAttribute("aria-valuetext", `${formatTime(status, frame)}, frame ${frame}`);
  setText("time", formatTime(status, frame));
  setText("frame-number", `${frame} / ${status.frames - 1}`);
}

export function startTimeline() {
  listenForScrubbing();
  new ResizeObserver(() => {
    trackWidth = track.clientWidth;
    update();
  }).observe(track);
  subscribe(update);
}
