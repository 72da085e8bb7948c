// Moving the camera: gestures on the picture, the toolbar's views, and the projection.

import * as moves from "./camera.js";
import { element, onChoice, onClick, button, setChoice, toast } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { fetchExtent } from "./protocol.js";
import {
  changeSession,
  changeView,
  loadedStatus,
  outputSize,
  session,
  subscribe,
  view,
} from "./state.js";
import { add, length, scale, subtract } from "./vector.js";

/** @import { Camera } from "./protocol.js" */
/** @import { Vector } from "./vector.js" */

const BODY_MARGIN = 2.5; // of its radius, so that what it touches shows too

/** The camera that is wanted, which may be ahead of the picture. */
export function currentCamera() {
  const shown = session.picture?.info.camera;
  const own = view.isOnPath ? null : view.camera;
  if (!own) return shown;
  return view.follow && shown ? moves.centeredOn(own, shown.look_at) : own;
}

/**
 * @param {(camera: Camera) => Camera} move
 * @param {string | null} follow
 */
export function moveCamera(move, follow = view.follow) {
  const from = currentCamera();
  const camera = from && move(from);
  if (camera && moves.isInRange(camera)) changeView({ camera, follow, isOnPath: false });
}

/** @type {(dx: number, dy: number) => void} */
export const orbit = (dx, dy) => moveCamera((camera) => moves.orbited(camera, dx, dy));

/**
 * A followed body is always in the middle, so panning lets it go.
 * @type {(dx: number, dy: number) => void}
 */
export const pan = (dx, dy) => moveCamera((camera) => moves.panned(camera, dx, dy), null);

/** @type {(factor: number) => void} */
export const zoom = (factor) => moveCamera((camera) => moves.zoomed(camera, factor));

/**
 * @param {Vector} center
 * @param {number} radius
 * @param {string | null} follow
 */
function fit(center, radius, follow) {
  const status = loadedStatus();
  if (!status) return;
  const [width, height] = outputSize(status);
  moveCamera((camera) => moves.fitted(camera, center, radius, width / height), follow);
}

export function focusOnBody() {
  const { body } = session;
  if (!body) return;
  const radius = body.shape === "plane" ? 0 : (body.radius ?? 0);
  fit(body.position, radius * BODY_MARGIN, view.follow === body.name ? view.follow : null);
}

async function fitAll() {
  if (!session.picture) return;
  const { min, max } = await fetchExtent(session.picture.shot);
  if (min && max) fit(scale(add(min, max), 0.5), length(subtract(max, min)) / 2, null);
  else toast("This frame shows no bodies");
}

/** @param {(x: number, y: number) => Promise<void>} pick */
export function startNavigation(pick) {
  let picking = Promise.resolve();
  listenForGestures(element("viewport"), element("frame"), {
    orbit,
    pan,
    zoom,
    click: (x, y) => (picking = pick(x, y)),
    doubleClick: () => picking.then(() => session.body?.shape !== "plane" && focusOnBody()),
    hold: (isHeld) => changeSession({ isHeld }),
  });
  onClick("reset", () => changeView({ camera: null, isOnPath: false, follow: null, focus: null }));
  onClick("fit", fitAll);
  for (const name of /** @type {const} */ (["front", "side", "top"]))
    onClick(`view-${name}`, () => moveCamera((camera) => moves.standardView(camera, name)));
  onChoice("projection", (value) => {
    const projection = /** @type {Camera["projection"]} */ (value);
    // A path has one projection throughout.
    const keys = view.keys.map((key) => ({
      ...moves.rounded(moves.withProjection(key, projection)),
      time: key.time,
    }));
    if (!view.isOnPath) moveCamera((camera) => moves.withProjection(camera, projection));
    changeView({ keys });
  });
  subscribe(() => {
    const camera = view.isOnPath ? view.keys[0] : currentCamera();
    setChoice("projection", camera?.projection ?? "perspective");
    button("reset").disabled = !(view.camera || view.isOnPath || view.follow || view.focus);
    element("viewport").classList.toggle("held", session.isHeld);
  });
}
