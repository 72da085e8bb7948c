// The controls for the mode, background, colouring, selection, cut and size.

import {
  element,
  find,
  input,
  onChoice,
  onClick,
  setChoice,
  setPressed,
  setText,
  whenChanged,
} from "./dom.js";
import { currentCamera } from "./navigation.js";
import { fetchExtent, MAX_PIXELS, MAX_SIDE, MIN_SIDE } from "./protocol.js";
import {
  changeSession,
  changeView,
  currentShot,
  isSame,
  loadedStatus,
  outputSize,
  session,
  subscribe,
  view,
} from "./state.js";

/** @import { Cut, Look, Status } from "./protocol.js" */

const EXPRESSIONS = /** @type {const} */ (["color_by", "select"]);
const SLIDER_STEPS = 200; // at least

const background = find("background", HTMLSelectElement);
const slider = input("cut-slider");

/**
 * @template {keyof Look} Field
 * @param {Field} field
 * @returns {Look[Field] | undefined}
 */
const shown = (field) => view.look[field] ?? loadedStatus()?.look[field];

/**
 * A choice that is the scene's own is left out, and so stays out of the commands.
 * @template {keyof Look} Field
 * @param {Field} field
 * @param {Look[Field]} value
 */
function setLook(field, value) {
  const isOwn = isSame(value || null, loadedStatus()?.look[field] || null);
  changeView({ look: { ...view.look, [field]: isOwn ? undefined : value } });
}

/** @param {Partial<Cut>} changes */
function changeCut(changes) {
  const cut = shown("cut");
  if (cut) setLook("cut", { ...cut, ...changes });
}

/** @type {(field: string, message: string) => void} */
const setRefusal = (field, message) =>
  changeSession({ refusals: { ...session.refusals, [field]: message } });

/**
 * Calls `apply` on Enter, on leaving the field, and on a choice from its list.
 * @param {string} field
 * @param {(text: string) => void} apply
 */
function onText(field, apply) {
  const box = input(field);
  const submit = () => {
    delete box.dataset.edited;
    setRefusal(field, "");
    apply(box.value.trim());
  };
  box.addEventListener("input", (event) => {
    const isTyped = event instanceof InputEvent && event.inputType !== "insertReplacementText";
    box.dataset.edited = "";
    if (!isTyped) submit();
  });
  box.addEventListener("blur", () => "edited" in box.dataset && submit());
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter") submit();
    if (event.key !== "Escape") return;
    delete box.dataset.edited;
    setRefusal(field, "");
    box.blur();
  });
}

/**
 * Text that is being typed, or that was refused, stays as it is.
 * @param {string} field
 * @param {string} text
 */
function showText(field, text) {
  const box = input(field);
  const refusal = session.refusals[field] ?? "";
  if (!refusal && !("edited" in box.dataset) && box.value !== text) box.value = text;
  box.setAttribute("aria-invalid", `${refusal !== ""}`);
  // The field itself says where the mistake is.
  setText(`${field}-error`, refusal.replace(/^.*?: in `.*?`: /, ""));
}

/** @param {string} text */
function setSize(text) {
  const size = /^(\d+)\s*[x×*, ]\s*(\d+)$/i.exec(text)?.slice(1).map(Number);
  if (text && !size) setRefusal("size", "Give a width and a height, such as 1280x720.");
  else if (size && (Math.min(...size) < MIN_SIDE || Math.max(...size) > MAX_SIDE))
    setRefusal("size", `Each side must be from ${MIN_SIDE} to ${MAX_SIDE} pixels.`);
  else if (size && size[0] * size[1] > MAX_PIXELS)
    setRefusal("size", "That is more than the viewer draws. Put it in the copied command.");
  else changeView({ size: !size || isSame(size, loadedStatus()?.size) ? null : size });
}

/** @param {string} text */
function setCutPlace(text) {
  const at = text ? Number(text.replace("−", "-")) : null;
  if (at === null || Number.isFinite(at)) changeCut({ at });
  else setRefusal("cut-at", "Give a number.");
}

/** Makes the slider span the bodies, in round steps. */
const measureSlider = whenChanged(async (/** @type {number[]} */ [axis]) => {
  const status = loadedStatus();
  if (!status || axis < 0) return;
  const { min, max } = await fetchExtent(currentShot(status));
  if (!min || !max) return;
  const step = 10 ** Math.floor(Math.log10((max[axis] - min[axis] || 1) / SLIDER_STEPS));
  /** @type {(x: number) => string} */
  const text = (x) => `${Number(x.toPrecision(12))}`;
  slider.step = text(step);
  slider.min = text(Math.floor(min[axis] / step) * step);
  slider.max = text(Math.ceil(max[axis] / step) * step);
  update();
});

/** @param {Status} status */
function showCut(status) {
  const cut = shown("cut") || null;
  const axis = ["x", "y", "z"].indexOf(cut?.axis ?? "");
  setChoice("cut", cut?.axis ?? "off");
  element("cut-place").hidden = !cut;
  slider.disabled = input("cut-at").disabled = axis < 0;
  measureSlider([axis, status.revision]);
  // With no place given, the plane passes through the look-at point.
  slider.value = `${cut?.at ?? currentCamera()?.look_at[axis] ?? 0}`;
  showText("cut-at", `${cut?.at ?? ""}`);
  setPressed("cut-flip", cut?.flip ?? false);
}

const listQuantities = whenChanged((/** @type {string[]} */ names) =>
  element("quantities").replaceChildren(...names.map((name) => new Option("", name))),
);

function update() {
  const status = loadedStatus();
  if (!status) return;
  setChoice("mode", shown("mode") ?? "");
  if (background.value !== shown("background")) background.value = shown("background") ?? "";
  for (const field of EXPRESSIONS) showText(field, shown(field) ?? "");
  showText("size", outputSize(status).join("x"));
  listQuantities(status.quantities);
  showCut(status);
}

export function startLook() {
  onChoice("mode", (value) => setLook("mode", value));
  background.addEventListener("change", () => setLook("background", background.value));
  for (const field of EXPRESSIONS) onText(field, (text) => setLook(field, text));
  onText("size", setSize);
  onChoice("cut", (axis) => setLook("cut", axis !== "off" && { axis, at: null, flip: false }));
  onText("cut-at", setCutPlace);
  onClick("cut-flip", () => changeCut({ flip: !(shown("cut") || null)?.flip }));
  slider.addEventListener("input", () => changeCut({ at: slider.valueAsNumber }));
  subscribe(update);
}
