// Playing in real time, stepping, and jumping between events.

import { frameOfTime } from "./clock.js";
import { button, onClick, setPressed } from "./dom.js";
import {
  changeSession,
  changeView,
  currentFrame,
  goToFrame,
  keyTimes,
  loadedStatus,
  session,
  subscribe,
  view,
} from "./state.js";
import { clamp } from "./vector.js";

/** @import { Status } from "./protocol.js" */

// An impact is an event if none is harder within this fraction of the film.
const IMPACT_NEIGHBORHOOD = 0.02;

let animation = 0;

/** The clock decides the frame, so frames that cannot be drawn in time are dropped. */
export function play() {
  const first = loadedStatus();
  if (!first) return;
  if (currentFrame(first) >= first.frames - 1) goToFrame(0);
  let position = currentFrame(first);
  let before = performance.now();
  const advance = () => {
    const status = loadedStatus();
    if (!status || !session.isPlaying) return;
    const now = performance.now();
    if (Math.floor(position) !== currentFrame(status)) position = currentFrame(status);
    const end = status.state === "failed" ? status.ready : status.frames;
    let next = position + ((now - before) / 1000) * status.fps;
    if (status.ready < end) next = Math.min(next, Math.max(status.ready - 1, position));
    else if (next >= end && view.loops) next %= Math.max(end, 1);
    else if (next >= end) changeSession({ isPlaying: false });
    position = clamp(next, 0, end - 0.001);
    before = now;
    if (Math.floor(position) !== currentFrame(status)) goToFrame(Math.floor(position));
    animation = requestAnimationFrame(advance);
  };
  changeSession({ isPlaying: true });
  cancelAnimationFrame(animation);
  animation = requestAnimationFrame(advance);
}

/** @param {number} frame */
export function stopAt(frame) {
  changeSession({ isPlaying: false });
  goToFrame(frame);
}

/** @param {number} count of frames, which is negative to go back */
export function step(count) {
  const status = loadedStatus();
  if (status) stopAt(currentFrame(status) + count);
}

/** @param {Status} status */
function eventFrames(status) {
  const reach = IMPACT_NEIGHBORHOOD * status.frames;
  const peaks = status.impacts.filter((impact) =>
    status.impacts.every(
      (other) => Math.abs(other.frame - impact.frame) > reach || other.strength <= impact.strength,
    ),
  );
  return [
    ...[...status.events, ...peaks].map((event) => Math.round(event.frame)),
    ...status.shots,
    ...keyTimes(status).map((time) => frameOfTime(status, time)),
  ];
}

/** @param {1 | -1} direction */
function jump(direction) {
  const status = loadedStatus();
  if (!status) return;
  const frame = currentFrame(status);
  const ahead = eventFrames(status).filter((other) => (other - frame) * direction > 0);
  stopAt(direction > 0 ? Math.min(...ahead, status.frames - 1) : Math.max(...ahead, 0));
}

export function startPlayback() {
  onClick("play", () => (session.isPlaying ? changeSession({ isPlaying: false }) : play()));
  onClick("step-back", () => step(-1));
  onClick("step-forward", () => step(1));
  onClick("previous-event", () => jump(-1));
  onClick("next-event", () => jump(1));
  onClick("loop", () => changeView({ loops: !view.loops }));
  subscribe(() => {
    button("play").classList.toggle("playing", session.isPlaying);
    button("play").setAttribute("aria-label", session.isPlaying ? "Pause" : "Play");
    setPressed("loop", view.loops);
  });
}
