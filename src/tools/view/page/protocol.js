// The requests that the server answers, and the shapes of what it sends. Addresses are relative,
// since the page's own path holds the token.

/** @import { Vector } from "./vector.js" */

/**
 * @typedef {object} Camera
 * @property {"perspective" | "orthographic"} projection
 * @property {Vector} position
 * @property {Vector} look_at
 * @property {Vector} up
 * @property {number} fov degrees
 * @property {number} [view_height]
 */

/** @typedef {Camera & {time: number}} CameraKey */
/** @typedef {{axis: string, at: number | null, flip: boolean}} Cut */

/**
 * @typedef {object} Look
 * @property {string} mode
 * @property {string} background
 * @property {string} color_by
 * @property {string} select
 * @property {Cut | false | null} cut
 */

/**
 * What a request asks for. A field that is null or absent is as the scene has it.
 * @typedef {object} ShotFields
 * @property {number} frame
 * @property {number[] | null} size
 * @property {Camera | null} camera
 * @property {CameraKey[] | null} path
 * @property {string | null} follow
 * @property {string | null} focus
 * @property {number | null} body
 * @typedef {ShotFields & Partial<Look>} Shot
 */

/**
 * @typedef {object} Body
 * @property {number} id
 * @property {string | null} name
 * @property {string} shape
 * @property {boolean} fixed
 * @property {Vector} position
 * @property {number | null} speed
 * @property {number | null} mass
 * @property {number | null} radius of a sphere that holds it
 * @property {Record<"length" | "velocity" | "mass", string | null>} units
 * @property {{x: number, y: number, radius: number} | null} screen
 */

/** @typedef {"quick" | "draft" | "final"} Quality */

/**
 * @typedef {object} PictureInfo
 * @property {Quality} quality
 * @property {boolean} provisional it may change as the simulation goes on
 * @property {number} revision
 * @property {number} frame
 * @property {number} time
 * @property {Camera} camera
 * @property {Body | null} body
 */

/**
 * @typedef {object} Impact
 * @property {number} frame
 * @property {number} strength from 0 to 1
 * @property {string} a
 * @property {string} b
 */

/**
 * While `revision` is 0, the fields from `simulations` on are absent.
 * @typedef {object} Status
 * @property {number} serial
 * @property {number} revision changes whenever pictures may
 * @property {string} name
 * @property {"loading" | "simulating" | "ready" | "failed"} state
 * @property {{stage: string, done: number, total: number} | null} progress
 * @property {{message: string, file?: string, line?: number, text?: string} | null} error
 * @property {string[]} warnings
 * @property {number} simulations
 * @property {number[]} size
 * @property {number} fps
 * @property {number} frames
 * @property {number} ready how many frames can be drawn so far
 * @property {number[][]} times pairs of a frame and its time, with straight lines between
 * @property {number[]} shots the first frame of each, if the scene has any
 * @property {{unit: string | null, start: number, rate: number}} clock
 * @property {{name: string, frame: number}[]} events
 * @property {Impact[]} impacts
 * @property {string[]} quantities
 * @property {Look} look
 * @property {string} camera_hash
 * @property {CameraKey[]} keys of the scene's own camera path
 * @property {boolean} keys_are_editable otherwise only their times are sure to be known
 */

/** @typedef {{min: Vector | null, max: Vector | null}} Extent */
/** @typedef {{render: string, movie: string, camera: string}} Commands */

// The sizes that the server draws.
export const MIN_SIDE = 16;
export const MAX_SIDE = 8192;
export const MAX_PIXELS = 3840 * 2160;

// The server cancels a tab's older pictures, and leaves those of other tabs alone.
const TAB = Math.floor(Math.random() * 2 ** 31);
const RETRY_DELAY = 1000; // ms

/** The connection broke before the answer had come. */
export class NoAnswer extends Error {}

/** @returns {never} */
function throwNoAnswer() {
  throw new NoAnswer("The server did not answer");
}

/** The server is there, but will not do what was asked. */
export class Refusal extends Error {
  /** @param {{error?: string, field?: string}} answer */
  constructor(answer) {
    super(answer.error);
    this.field = answer.field ?? null;
  }
}

/**
 * @param {string} address
 * @param {object} fields
 */
async function post(address, fields) {
  const response = await fetch(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ tab: TAB, ...fields }),
  }).catch(throwNoAnswer);
  if (response.ok) return response;
  throw new Refusal(await response.json().catch(() => ({ error: response.statusText })));
}

/** @type {(address: string, fields: object) => Promise<any>} */
const postForJson = async (address, fields) =>
  (await post(address, fields)).json().catch(throwNoAnswer);

/**
 * Gives null if a newer request took its place.
 * @param {Shot} shot
 * @param {Quality} quality
 * @param {number} scale of the shot's size, at which it is shown; the final picture ignores it
 * @returns {Promise<{file: Blob, info: PictureInfo} | null>}
 */
export async function fetchPicture(shot, quality, scale) {
  const response = await post("picture", { ...shot, quality, scale });
  const header = response.headers.get("Topple-Picture");
  return header
    ? { info: JSON.parse(header), file: await response.blob().catch(throwNoAnswer) }
    : null;
}

/** @type {(shot: Shot, point: number[]) => Promise<{body: Body | null}>} */
export const fetchPick = (shot, point) => postForJson("pick", { ...shot, point });

/** @type {(shot: Shot) => Promise<Extent>} */
export const fetchExtent = (shot) => postForJson("extent", shot);

/** @type {(shot: Shot) => Promise<Commands>} */
export const fetchCommands = (shot) => postForJson("commands", shot);

/**
 * Reports each new status, and null while the server does not answer. A hidden tab does not ask,
 * since a browser allows only six connections to a server from all its tabs.
 * @param {(status: Status | null) => void} report
 */
export async function watchStatus(report) {
  let poll = new AbortController();
  document.addEventListener("visibilitychange", () => poll.abort());
  /** @type {Status | null} */
  let status = null;
  for (;;) {
    while (document.hidden && status)
      await new Promise((wake) => addEventListener("visibilitychange", wake, { once: true }));
    poll = new AbortController();
    try {
      /** @type {Response} */
      const response = await fetch(status ? `status?after=${status.serial}` : "status", {
        signal: poll.signal,
      });
      status = response.ok ? await response.json() : null;
    } catch {
      if (poll.signal.aborted) continue;
      status = null;
    }
    report(status);
    if (!status) await new Promise((wake) => setTimeout(wake, RETRY_DELAY));
  }
}
