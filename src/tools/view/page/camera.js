// Moves a camera. Every step is relative to what the picture spans, so any scale works.

import { add, clamp, cross, dot, length, normalize, reject, scale, subtract } from "./vector.js";

/** @import { Camera } from "./protocol.js" */
/** @import { Vector } from "./vector.js" */

// An orbit stops just short of the poles, where the direction to the right is not defined.
const MAX_ELEVATION = (89.9 * Math.PI) / 180;
// Within the limits of a scene's camera keys.
const MAX_COORDINATE = 1e17;
const MIN_VIEW_HEIGHT = 1e-16;
// The tracer's floats cannot resolve a smaller picture, as a fraction of its place.
const MIN_RELATIVE_HEIGHT = 1e-5;
// An orthographic camera sees nothing behind it, so it stays this many picture heights away.
const ORTHOGRAPHIC_CLEARANCE = 1.4;

/** @type {(camera: Camera) => number} */
const distanceOf = (camera) => length(subtract(camera.position, camera.look_at));

/** @type {(camera: Camera) => number} */
const heightPerDistance = (camera) => 2 * Math.tan((camera.fov * Math.PI) / 360);

/**
 * What the picture spans at the look-at point.
 * @type {(camera: Camera) => number}
 */
const heightOf = (camera) =>
  (camera.projection === "orthographic" && camera.view_height) ||
  distanceOf(camera) * heightPerDistance(camera);

/**
 * The world's x axis, or its z axis if x is up, made level. The renderer puts it to the right of a
 * camera that looks along `up`.
 * @type {(up: Vector) => Vector}
 */
const levelAxis = (up) => normalize(reject(Math.abs(up[0]) < 0.9 ? [1, 0, 0] : [0, 0, 1], up));

/** @param {Camera} camera */
function axesOf(camera) {
  const up = normalize(camera.up);
  const back = normalize(subtract(camera.position, camera.look_at));
  const side = cross(up, back);
  return { up, back, right: length(side) < 1e-9 ? levelAxis(up) : normalize(side) };
}

/** @type {(camera: Camera, back: Vector, distance?: number) => Camera} */
const seenFrom = (camera, back, distance = distanceOf(camera)) => ({
  ...camera,
  position: add(camera.look_at, scale(back, distance)),
});

/** @type {(camera: Camera, point: Vector) => Camera} */
export const centeredOn = (camera, point) => ({
  ...camera,
  position: add(point, subtract(camera.position, camera.look_at)),
  look_at: point,
});

/**
 * Turns the scene with the pointer, by half a turn for each picture height.
 * @param {Camera} camera
 * @param {number} dx
 * @param {number} dy
 */
export function orbited(camera, dx, dy) {
  const { up, back, right } = axesOf(camera);
  const azimuth = -dx * Math.PI;
  const level = add(scale(cross(right, up), Math.cos(azimuth)), scale(right, Math.sin(azimuth)));
  const wanted = Math.asin(clamp(dot(back, up), -1, 1)) + dy * Math.PI;
  const elevation = clamp(wanted, -MAX_ELEVATION, MAX_ELEVATION);
  return seenFrom(camera, add(scale(level, Math.cos(elevation)), scale(up, Math.sin(elevation))));
}

/**
 * Keeps what lies at the look-at point's depth under the pointer.
 * @param {Camera} camera
 * @param {number} dx
 * @param {number} dy
 */
export function panned(camera, dx, dy) {
  const { back, right } = axesOf(camera);
  const shift = add(scale(right, -dx), scale(cross(back, right), dy));
  return centeredOn(camera, add(camera.look_at, scale(shift, heightOf(camera))));
}

/**
 * @param {Camera} camera
 * @param {number} factor multiplies what the picture spans
 * @returns {Camera}
 */
export function zoomed(camera, factor) {
  const { back } = axesOf(camera);
  const height = heightOf(camera) * factor;
  if (factor < 1 && height < MIN_RELATIVE_HEIGHT * length(camera.look_at)) return camera;
  if (camera.projection === "perspective")
    return seenFrom(camera, back, distanceOf(camera) * factor);
  const distance = Math.max(distanceOf(camera), ORTHOGRAPHIC_CLEARANCE * height);
  return { ...seenFrom(camera, back, distance), view_height: height };
}

/**
 * Fits a sphere in the picture, from the same direction.
 * @param {Camera} camera
 * @param {Vector} center
 * @param {number} radius
 * @param {number} aspect the picture's width over its height
 */
export function fitted(camera, center, radius, aspect) {
  const centered = centeredOn(camera, center);
  if (!(radius > 0)) return centered;
  const narrowing = Math.min(aspect, 1);
  const slope =
    camera.projection === "perspective" ? (heightPerDistance(camera) / 2) * narrowing : 0;
  return zoomed(centered, (2 * radius * Math.hypot(1, slope)) / narrowing / heightOf(camera));
}

/**
 * @param {Camera} camera
 * @param {"front" | "side" | "top"} name
 */
export function standardView(camera, name) {
  const up = normalize(camera.up);
  const side = levelAxis(up);
  return seenFrom(camera, { front: cross(side, up), side, top: up }[name]);
}

/**
 * Changes the projection, and keeps the size of what is at the look-at point.
 * @param {Camera} camera
 * @param {Camera["projection"]} projection
 * @returns {Camera}
 */
export function withProjection(camera, projection) {
  if (projection === camera.projection) return camera;
  const height = heightOf(camera);
  if (projection === "orthographic") return { ...camera, projection, view_height: height };
  const moved = seenFrom(camera, axesOf(camera).back, height / heightPerDistance(camera));
  return { ...moved, projection, view_height: undefined };
}

/**
 * Whether a scene could hold it.
 * @type {(camera: Camera) => boolean}
 */
export const isInRange = (camera) =>
  [...camera.position, ...camera.look_at, heightOf(camera)].every(
    (x) => Math.abs(x) <= MAX_COORDINATE,
  ) && heightOf(camera) > MIN_VIEW_HEIGHT;

/**
 * Drops the digits that are worth less than a pixel, so that copied cameras are easy to read.
 * @param {Camera} camera
 * @returns {Camera}
 */
export function rounded(camera) {
  const { up, back } = axesOf(camera);
  // Near a pole, the camera's small distance from the axis decides its roll.
  const tilt = length(cross(up, back));
  const span = Math.min(heightOf(camera), distanceOf(camera) * (tilt < 1e-9 ? 1 : tilt));
  const decimals = clamp(Math.ceil(3.3 - Math.log10(span)), 0, 100);
  /** @type {(x: number) => number} */
  const round = (x) => Number(x.toFixed(decimals));
  const isOrthographic = camera.projection === "orthographic";
  return {
    projection: camera.projection,
    position: camera.position.map(round),
    look_at: camera.look_at.map(round),
    up: camera.up,
    fov: Number(camera.fov.toPrecision(6)),
    view_height: isOrthographic ? Number(heightOf(camera).toPrecision(5)) : undefined,
  };
}
