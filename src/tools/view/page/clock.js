// Converts between the film's frames, the run's times, and the times that people read.

import { formatNumber } from "./dom.js";
import { clamp } from "./vector.js";

/** @import { Status } from "./protocol.js" */

/**
 * @param {number[][]} knots
 * @param {0 | 1} from the column that `x` is in
 * @param {number} x
 */
function interpolate(knots, from, x) {
  const next = knots.findIndex((knot) => knot[from] > x);
  if (next <= 0) return knots[next ? knots.length - 1 : 0][1 - from];
  const [a, b] = [knots[next - 1], knots[next]];
  return a[1 - from] + ((b[1 - from] - a[1 - from]) * (x - a[from])) / (b[from] - a[from]);
}

/** @type {(status: Status, frame: number) => number} */
export const timeOfFrame = (status, frame) => interpolate(status.times, 0, frame);

/**
 * The knots of each shot. A film with no shots is one.
 * @param {Status} status
 */
const knotsByShot = ({ times, shots }) =>
  (shots.length ? shots : [0])
    .map((first, i) => times.filter(([frame]) => frame >= first && !(frame >= shots[i + 1])))
    .filter((knots) => knots.length);

/**
 * In the first shot that comes nearest to that time.
 * @type {(status: Status, time: number) => number}
 */
export function frameOfTime(status, time) {
  /** @param {number[][]} knots */
  const miss = (knots) => Math.max(knots[0][1] - time, time - knots[knots.length - 1][1], 0);
  const knots = knotsByShot(status).reduce((a, b) => (miss(b) < miss(a) ? b : a));
  return clamp(Math.round(interpolate(knots, 1, time)), 0, status.frames - 1);
}

/** @type {(status: Status, frame: number) => number} */
const reading = (status, frame) =>
  status.clock.start + status.clock.rate * timeOfFrame(status, frame);

/**
 * A frame's time, with enough digits to tell it from the next.
 * @param {Status} status
 * @param {number} frame
 */
export function formatTime(status, frame) {
  const { unit } = status.clock;
  const value = reading(status, frame);
  if (unit === "step" || unit === "frame") return `${unit} ${Number(value.toFixed(1))}`;
  const step = shortestStep(status);
  const decimals = Math.ceil(-Math.log10(step) - 1e-6);
  if (Math.abs(decimals) <= 6)
    return value.toFixed(Math.max(decimals, 0)) + (unit ? ` ${unit}` : "");
  return formatNumber(value, unit, figuresFor(value, step));
}

/** @param {Status} status */
function shortestStep({ times, clock, shots }) {
  const steps = times
    .slice(1)
    .map(([frame, time], i) =>
      shots.includes(frame) ? 0 : (time - times[i][1]) / (frame - times[i][0]),
    );
  return Math.abs(clock.rate) * Math.min(...steps.filter((step) => step > 0));
}

/**
 * How many figures tell a number from one that is a step away.
 * @type {(x: number, step: number) => number}
 */
const figuresFor = (x, step) => clamp(Math.ceil(Math.log10(Math.abs(x) / step)) + 1 || 0, 4, 15);

/**
 * Round times for the timeline's scale, or the time at which each shot starts.
 * @param {Status} status
 * @param {number} count the most that fit
 */
export function ticks(status, count) {
  if (status.shots.length)
    return status.shots.map((frame) => ({
      frame,
      label: formatNumber(reading(status, frame), null, 3),
    }));
  const [first, last] = [reading(status, 0), reading(status, status.frames - 1)];
  if (!(last > first)) return [];
  const least = (last - first) / count;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  const start = Math.ceil(first / step - 1e-9);
  return Array.from({ length: Math.floor(last / step + 1e-9) - start + 1 }, (_, i) => {
    const value = Number(((start + i) * step).toPrecision(12));
    const time = (value - status.clock.start) / status.clock.rate;
    const label = formatNumber(value, null, figuresFor(value, step));
    return { frame: interpolate(status.times, 1, time), label };
  });
}
