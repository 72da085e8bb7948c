// Small helpers for the document. Text from a scene enters it only through `textContent`.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`The page has no ${type.name} called ${id}`);
}

/** @type {(id: string) => HTMLElement} */
export const element = (id) => find(id, HTMLElement);

/** @type {(id: string) => HTMLButtonElement} */
export const button = (id) => find(id, HTMLButtonElement);

/** @type {(id: string) => HTMLInputElement} */
export const input = (id) => find(id, HTMLInputElement);

/** @type {(id: string, action: () => void) => void} */
export const onClick = (id, action) => button(id).addEventListener("click", () => action());

/**
 * Leaves the same text alone, so that it stays selected and is not read aloud again.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @type {(id: string, isPressed: boolean) => void} */
export const setPressed = (id, isPressed) =>
  button(id).setAttribute("aria-pressed", `${isPressed}`);

/**
 * @param {string} name of a group of radio buttons
 * @param {(value: string) => void} action
 */
export function onChoice(name, action) {
  for (const radio of radios(name)) radio.addEventListener("change", () => action(radio.value));
}

/**
 * @param {string} name of a group of radio buttons
 * @param {string} value
 */
export function setChoice(name, value) {
  for (const radio of radios(name)) radio.checked = radio.value === value;
}

/** @type {(name: string) => HTMLInputElement[]} */
const radios = (name) => [...document.querySelectorAll("input")].filter((x) => x.name === name);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 */
export function create(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/**
 * Gives a function that calls `action` only if its argument differs from the last one.
 * @template T
 * @param {(value: T) => void} action
 * @returns {(value: T) => void}
 */
export function whenChanged(action) {
  let last = "";
  return (value) => {
    const text = JSON.stringify(value);
    if (text === last) return;
    last = text;
    action(value);
  };
}

const TOAST_DURATION = 3500; // ms
let toastTimer = 0;

/** @param {string} message is shown for a moment */
export function toast(message) {
  setText("toast", message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText("toast", ""), TOAST_DURATION);
}

/**
 * A number, with its unit if it has one.
 * @param {number} x
 * @param {string | null} [unit]
 */
export function formatNumber(x, unit, figures = 4) {
  const size = Math.abs(x);
  const short = Number(x.toPrecision(figures));
  const text = size >= 1e6 || (size > 0 && size < 1e-3) ? short.toExponential() : `${short}`;
  return text.replace("e+", "e").replaceAll("-", "−") + (unit ? ` ${unit}` : "");
}
