// Says what is going on: the run's progress, the picture's quality, warnings and mistakes.

import { create, element, find, setText, whenChanged } from "./dom.js";
import { currentFrame, loadedStatus, session, subscribe } from "./state.js";

/** @import { Status } from "./protocol.js" */

/** @param {Status} status */
function describeRun({ progress, state, ready, frames, revision }) {
  if (progress) {
    const { stage, done, total } = progress;
    const amount = total ? `${Math.floor((100 * done) / total)}%` : Math.floor(done);
    return `${stage[0].toUpperCase()}${stage.slice(1)}: ${amount}`;
  }
  if (state === "simulating") return `Simulating ${Math.floor((100 * ready) / frames)}%`;
  if (state === "failed") return revision ? "The simulation stopped" : "";
  return state === "loading" ? "Loading" : "";
}

/** Gives a word for the style sheet, and one for people. */
function describePicture() {
  const status = loadedStatus();
  if (!status || !session.picture) return ["none", ""];
  if (status.state === "simulating" && currentFrame(status) >= status.ready)
    return ["waiting", "Waiting for the simulation"];
  const quality = session.isCurrent ? session.picture.info.quality : "quick";
  return [quality, { quick: "Preview", draft: "Refining", final: "Final" }[quality]];
}

/** @returns {{title: string, message: string, hint: string, line?: number, text?: string} | null} */
function describeProblem() {
  if (!session.isConnected) {
    const message = "topple view has stopped, or the connection to it is lost.";
    return { title: "No server", message, hint: "If you start it again, open its new address." };
  }
  const error = session.status?.error;
  if (error) {
    const place = [error.file, error.line && `line ${error.line}`].filter(Boolean).join(", ");
    const hint = session.picture ? "This is the last good picture. " : "";
    const message = error.message.replace(`${error.file}:${error.line}: `, "");
    return {
      ...error,
      message,
      title: place || "Error",
      hint: `${hint}Save a fix, and it reloads.`,
    };
  }
  return session.failure ? { title: "Cannot draw this", message: session.failure, hint: "" } : null;
}

function showProblem() {
  const problem = describeProblem();
  element("problem").hidden = !problem;
  element("problem-source").hidden = !problem?.text;
  setText("problem-title", problem?.title ?? "");
  setText("problem-message", problem?.message ?? "");
  setText("problem-line", `${problem?.line ?? ""}`);
  setText("problem-text", problem?.text?.trim() ?? "");
  setText("problem-hint", problem?.hint ?? "");
}

const showWarnings = whenChanged((/** @type {string[]} */ warnings) => {
  element("warnings").hidden = !warnings.length;
  setText("warning-count", `${warnings.length} warning${warnings.length === 1 ? "" : "s"}`);
  element("warning-list").replaceChildren(...warnings.map((text) => create("li", "", text)));
});

function update() {
  const { status, picture, isConnected } = session;
  const [quality, label] = describePicture();
  const activity = status && isConnected ? describeRun(status) : "";
  if (status) document.title = `${status.name} – topple`;
  setText("name", status?.name ?? "");
  setText("activity", activity);
  setText("placeholder", picture || describeProblem() ? "" : activity || "Drawing");
  element("activity").classList.toggle("busy", activity !== "" && status?.state !== "failed");
  element("quality").dataset.quality = isConnected ? quality : "none";
  setText("quality", label);
  element("frame").hidden = !picture;
  Object.assign(element("picture").dataset, {
    frame: picture?.info.frame ?? "",
    revision: picture?.info.revision ?? "",
  });
  for (const id of ["controls", "transport", "views"])
    find(id, HTMLFieldSetElement).disabled = !isConnected || !loadedStatus();
  showWarnings(status?.warnings ?? []);
  showProblem();
}

export function startNotices() {
  subscribe(update);
}
