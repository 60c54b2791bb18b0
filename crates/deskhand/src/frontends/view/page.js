// The page holds no state of its own: the server says whether the desktop is paused, and the VNC server whether it
// takes input. Text from apps is only ever set as `textContent`.

import RFB from "./novnc/core/rfb.js";

const POLL_MS = 400;
const RETRY_MS = 500;
const MAX_FAILURES = 3;

const MODES = {
  connecting: ["Connecting", ""],
  watching: ["The agent has control", "You are watching. Your keys and clicks are not sent."],
  pausing: ["The agent is paused", "Connecting your keyboard and mouse."],
  controlling: ["You have control", "The agent stays paused until you hand back, even if you close this tab."],
  failing: ["No picture", "The VNC server, x11vnc, does not start."],
  broken: ["The sandbox is broken", "Run “deskhand sandbox reset” with its name to mend it."],
  ended: ["Disconnected", "The sandbox has stopped, or cannot be reached."],
};

const element = (id) => document.getElementById(id);

/** The server's last answer. It is undefined before the first, and null when there was none. */
let state;
/** "watch" or "control", while the desktop is shown live. */
let access = null;
/** How many connections in a row have shown nothing. */
let failures = 0;
let isChanging = false;
let latestRequest = 0;
let shownActions = "";

function mode() {
  if (state === undefined) return "connecting";
  if (state === null) return "ended";
  if (!state.size) return "broken";
  if (failures > MAX_FAILURES) return "failing";
  if (state.paused) return access === "control" ? "controlling" : "pausing";
  return access === "watch" ? "watching" : "connecting";
}

/** A screen reader would announce a text that is set again. */
function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function render() {
  const [status, advice] = MODES[mode()];
  document.body.dataset.mode = mode();
  setText("status", status);
  setText("advice", advice);
  element("control").disabled = !state;
  document.title = `${status} · ${state?.name ?? "deskhand"}`;
  if (!state) return;
  setText("name", state.name);
  setText("control", state.paused ? "Hand back" : "Take over");
  element("control").classList.toggle("paused", state.paused);
  if (state.size) {
    element("screen").style.setProperty("--width", `${state.size[0]}px`);
    element("screen").style.setProperty("--ratio", state.size[0] / state.size[1]);
  }
  // Left alone while it is the same, so that its text can be selected.
  if (shownActions !== JSON.stringify(state.actions)) {
    shownActions = JSON.stringify(state.actions);
    element("actions").replaceChildren(...state.actions.map(row));
    element("none").hidden = state.actions.length > 0;
  }
}

function make(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function row(action) {
  const item = document.createElement("li");
  item.className = action.success ? action.effect : "failed";
  item.append(make("b", action.effect.replace("_", " ")), make("time", new Date(action.time).toLocaleTimeString()));
  item.append(make("code", action.call), make("p", action.detail));
  if (action.changes.length > 0) item.append(make("pre", action.changes.join("\n")));
  return item;
}

/** Resolves to the server's objection, if it has one. */
async function request(path, method) {
  const number = ++latestRequest;
  let answer = null;
  try {
    const response = await fetch(path, { method, signal: AbortSignal.timeout(15000) });
    if (response.status === 409) return await response.text();
    if (response.ok) answer = await response.json();
  } catch {
    // Shown as "Disconnected".
  }
  if (number === latestRequest) state = answer;
  render();
}

async function poll() {
  if (!isChanging) await request("state", "GET");
  setTimeout(poll, state ? POLL_MS : 5 * POLL_MS);
}

/** Keeps the last frame, dimmed, in place of the live one. */
function freeze(canvas) {
  const still = Object.assign(document.createElement("canvas"), { width: canvas.width, height: canvas.height });
  still.getContext("2d").drawImage(canvas, 0, 0);
  element("screen").replaceChildren(still);
}

/** The server closes the connection whenever control changes hands, and at a reset. */
function connect() {
  if (!state?.size) return void setTimeout(connect, state === undefined ? 20 : RETRY_MS);
  const holder = element("screen").appendChild(document.createElement("div"));
  const rfb = new RFB(holder, new URL("vnc", location.href).href.replace(/^http/, "ws"));
  const canvas = holder.querySelector("canvas");
  Object.assign(rfb, { scaleViewport: true, showDotCursor: true, qualityLevel: 8, background: "none" });
  rfb.addEventListener("desktopname", ({ detail }) => {
    access = detail.name;
  });
  rfb.addEventListener("connect", () => {
    failures = 0;
    rfb.viewOnly = access !== "control";
    if (!rfb.viewOnly) rfb.focus();
    render();
  });
  rfb.addEventListener("disconnect", () => {
    if (access && canvas.width > 0) freeze(canvas);
    if (!access) failures++;
    holder.remove();
    setTimeout(connect, access ? 0 : RETRY_MS);
    access = null;
    render();
  });
}

element("control").addEventListener("click", async (event) => {
  // The second half of a double click would undo the first.
  if (isChanging || event.detail > 1) return;
  isChanging = true;
  // So would a space or Enter that is meant for the desktop.
  if (!state.paused) element("control").blur();
  const problem = await request(state.paused ? "hand-back" : "take-over", "POST");
  Object.assign(element("problem"), { hidden: !problem, textContent: problem ?? "" });
  isChanging = false;
});

poll();
connect();
