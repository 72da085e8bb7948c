// Arithmetic on vectors of three numbers.

/** @typedef {number[]} Vector */

/** @type {(a: Vector, b: Vector) => Vector} */
export const add = (a, b) => a.map((x, i) => x + b[i]);

/** @type {(a: Vector, b: Vector) => Vector} */
export const subtract = (a, b) => a.map((x, i) => x - b[i]);

/** @type {(a: Vector, factor: number) => Vector} */
export const scale = (a, factor) => a.map((x) => x * factor);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** @type {(a: Vector) => number} */
export const length = (a) => Math.hypot(...a);

/** @type {(a: Vector) => Vector} */
export const normalize = (a) => scale(a, 1 / length(a));

/**
 * The part of `a` at right angles to a unit vector.
 * @type {(a: Vector, unit: Vector) => Vector}
 */
export const reject = (a, unit) => subtract(a, scale(unit, dot(a, unit)));

/** @type {(x: number, low: number, high: number) => number} */
export const clamp = (x, low, high) => Math.max(low, Math.min(x, high));
