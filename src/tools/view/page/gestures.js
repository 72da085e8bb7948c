// Turns a mouse, a trackpad or fingers into orbits, pans, zooms and clicks.

import { clamp } from "./vector.js";

/**
 * Distances are in picture heights, rightward and downward.
 * @typedef {object} GestureHandlers
 * @property {(dx: number, dy: number) => void} orbit
 * @property {(dx: number, dy: number) => void} pan
 * @property {(factor: number) => void} zoom above 1 moves away
 * @property {(x: number, y: number) => void} click from 0 to 1 across and down the picture
 * @property {() => void} doubleClick
 * @property {(isHeld: boolean) => void} hold a drag began or ended
 */

/** @typedef {{x: number, y: number}} Point */

const CLICK_TOLERANCE = { mouse: 3, other: 8 }; // CSS pixels
const PIXELS_PER_WHEEL_UNIT = [1, 32, 400]; // by WheelEvent.deltaMode
const WHEEL_ZOOM = 0.0012; // for each pixel
const PINCH_ZOOM = 0.01; // a trackpad's pinch comes as a wheel with Ctrl, in small steps
const MAX_ZOOM_EXPONENT = 0.3; // for one event

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(event: MouseEvent) => Point} */
const pointOf = (event) => ({ x: event.clientX, y: event.clientY });

/**
 * @param {HTMLElement} surface takes the input
 * @param {HTMLElement} picture lies within it
 * @param {GestureHandlers} handlers
 */
export function listenForGestures(surface, picture, handlers) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let isDragging = false;

  surface.addEventListener("pointerdown", (event) => {
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    if (pointers.size > 1) startDragging();
  });

  function startDragging() {
    if (!isDragging) handlers.hold(true);
    isDragging = true;
  }

  surface.addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    const to = pointOf(event);
    const tolerance = CLICK_TOLERANCE[event.pointerType === "mouse" ? "mouse" : "other"];
    if (!from || distance(from, to) <= (isDragging ? 0 : tolerance)) return;
    startDragging();
    pointers.set(event.pointerId, to);
    const dx = (to.x - from.x) / picture.clientHeight;
    const dy = (to.y - from.y) / picture.clientHeight;
    const other = [...pointers.values()].find((point) => point !== to);
    if (other) {
      handlers.pan(dx / pointers.size, dy / pointers.size);
      if (pointers.size === 2)
        handlers.zoom(Math.max(distance(from, other), 1) / Math.max(distance(to, other), 1));
    } else if (event.shiftKey || event.buttons > 1) {
      handlers.pan(dx, dy);
    } else {
      handlers.orbit(dx, dy);
    }
  });

  /** @param {PointerEvent} event */
  function release(event) {
    if (!pointers.delete(event.pointerId) || pointers.size) return;
    if (isDragging) {
      handlers.hold(false);
    } else if (event.type === "pointerup" && event.button === 0) {
      const box = picture.getBoundingClientRect();
      handlers.click(
        (event.clientX - box.left) / box.width,
        (event.clientY - box.top) / box.height,
      );
    }
    isDragging = false;
  }
  surface.addEventListener("pointerup", release);
  surface.addEventListener("pointercancel", release);
  surface.addEventListener("dblclick", handlers.doubleClick);
  surface.addEventListener("contextmenu", (event) => event.preventDefault());

  /** @param {WheelEvent} event */
  function scroll(event) {
    event.preventDefault();
    const unit = PIXELS_PER_WHEEL_UNIT[event.deltaMode];
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    if (event.shiftKey) {
      handlers.pan(-dx / picture.clientHeight, -dy / picture.clientHeight);
    } else if (dy) {
      const exponent = dy * (event.ctrlKey ? PINCH_ZOOM : WHEEL_ZOOM);
      handlers.zoom(Math.exp(clamp(exponent, -MAX_ZOOM_EXPONENT, MAX_ZOOM_EXPONENT)));
    }
  }
  surface.addEventListener("wheel", scroll, { passive: false });
}
