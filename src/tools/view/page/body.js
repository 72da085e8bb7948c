// Picking a body, its facts, and following it.

import { button, element, formatNumber, onClick, setPressed, setText } from "./dom.js";
import { currentCamera, focusOnBody, moveCamera } from "./navigation.js";
import { centeredOn } from "./camera.js";
import { fetchPick } from "./protocol.js";
import { changeSession, changeView, session, subscribe, view } from "./state.js";

/** @import { Body } from "./protocol.js" */

let picks = 0;

/** @param {Body | null} body */
export function choose(body) {
  picks++;
  changeView({ picked: body && { id: body.id, name: body.name } });
  changeSession({ body });
}

/**
 * @param {number} x from 0 to 1 across the picture
 * @param {number} y and down it
 */
export async function pick(x, y) {
  const { picture } = session;
  if (!picture || Math.min(x, y) < 0 || Math.max(x, y) > 1) {
    choose(null);
    return;
  }
  const number = ++picks;
  const { body } = await fetchPick({ ...picture.shot, frame: picture.info.frame }, [x, y]);
  if (number === picks) choose(body);
}

function stopFollowing() {
  changeView(view.isOnPath ? { follow: null } : { camera: currentCamera() ?? null, follow: null });
}

function toggleFollowing() {
  const { body } = session;
  if (view.follow === view.picked?.name) stopFollowing();
  else if (body) moveCamera((camera) => centeredOn(camera, body.position), body.name);
}

/**
 * Every coordinate stops at the same decimal place: the largest one's fourth figure.
 * @param {Body} body
 */
function formatPosition({ position, units }) {
  const unit = 10 ** (Math.floor(Math.log10(Math.max(...position.map(Math.abs)) || 1)) - 3);
  const text = position.map((x) => formatNumber(Math.round(x / unit) * unit)).join(", ");
  return units.length ? `${text} ${units.length}` : text;
}

/** @param {Body | null} body */
function showFacts(body) {
  /** @type {(x: number | null | undefined, unit?: string | null) => string} */
  const known = (x, unit) => (typeof x === "number" ? formatNumber(x, unit) : "–");
  setText("body-position", body ? formatPosition(body) : "Not in this frame");
  setText("body-speed", known(body?.speed, body?.units.velocity));
  setText("body-mass", body?.fixed ? "Fixed" : known(body?.mass, body?.units.mass));
}

/** @param {Body | null} body */
function showMarker(body) {
  const marker = element("marker");
  const screen = body?.shape === "plane" ? null : body?.screen;
  marker.hidden = !screen?.radius;
  if (!screen) return;
  marker.style.left = `${100 * screen.x}%`;
  marker.style.top = `${100 * screen.y}%`;
  marker.style.height = `${200 * screen.radius}%`;
}

function update() {
  const { picked } = view;
  const body = picked && session.body;
  // After an edit of the scene, the same id may be another body's.
  if (body && body.name !== picked.name) choose(null);
  element("body").hidden = !picked;
  element("following").hidden = !view.follow;
  setText("followed", view.follow ?? "");
  showMarker(body);
  if (!picked) return;
  setText("body-name", picked.name ?? `Body ${picked.id}`);
  showFacts(body);
  const hasMiddle = body !== null && body.shape !== "plane";
  const [isFollowed, isSharp] = [view.follow, view.focus].map(
    (x) => x !== null && x === picked.name,
  );
  button("focus").disabled = !hasMiddle;
  button("follow").disabled = !isFollowed && !(hasMiddle && picked.name);
  button("sharpen").disabled = !isSharp && !(hasMiddle && picked.name);
  setPressed("follow", isFollowed);
  setPressed("sharpen", isSharp);
}

export function startBody() {
  onClick("body-close", () => choose(null));
  onClick("focus", focusOnBody);
  onClick("follow", toggleFollowing);
  onClick("unfollow", stopFollowing);
  onClick("sharpen", () => {
    const name = view.picked?.name ?? null;
    changeView({ focus: view.focus === name ? null : name });
  });
  subscribe(update);
}
