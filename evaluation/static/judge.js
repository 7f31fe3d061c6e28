// The judge's forms work without this file. It adds keys, one round trip a screen, and retries.
"use strict";

const UNSENT = "regen-unsent:" + location.pathname;
const KEYS_OFF = "regen-keys-off";
// A press this soon after the last is the second half of a double click, which systems allow 500 ms.
const DOUBLE_PRESS_MS = 550;
// A press this soon after a page appears was begun before anyone could take the page in.
const REACTION_MS = 350;
const SLOW_MS = 3000, TIMEOUT_MS = 20000, TOLD_MS = 2500;
const banner = document.getElementById("connection");
const words = banner.dataset;
let sending = false;
let shownAt = 0;
let turn, begunAt = 0; // A form that comes back for a missing answer keeps its clock.
let readyAt = DOUBLE_PRESS_MS; // The press that loaded this page came at time 0.
let pressedAt = 0;
let trouble = "";
let poll = 0, told = 0;

// Storage can be forbidden, and judging must go on without it.
function stored(key, value) {
  try {
    if (value === undefined) return localStorage.getItem(key);
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
  } catch {}
  return null;
}

// Says something for a moment, then goes back to any lasting trouble with the connection.
function tell(message) {
  banner.textContent = trouble || message;
  clearTimeout(told);
  told = setTimeout(() => (banner.textContent = trouble), TOLD_MS);
}

function setTrouble(message) {
  if (message !== trouble) banner.textContent = trouble = message;
}

// Lets no button be pressed for that long. The stylesheet's wait is kept in step, so that a pointer shows it.
function holdButtons(milliseconds) {
  const main = document.querySelector("main");
  readyAt = Math.max(readyAt, performance.now() + milliseconds);
  main.style.setProperty("--unseen", `${readyAt - shownAt}ms`);
  for (const wait of main.getAnimations({ subtree: true })) wait.startTime = shownAt;
}

// Returns whether a press begun at that time was meant for the page on screen, and says so if it was not.
function isMeant(time) {
  if (!sending && time >= readyAt) return true;
  holdButtons(REACTION_MS); // Nor does drumming on a key ever get through.
  tell(words.soon);
  return false;
}

function prepare() {
  shownAt = performance.now();
  const now = document.querySelector("[name=turn]")?.value;
  if (now !== turn) [turn, begunAt] = [now, shownAt];
  holdButtons(REACTION_MS);
  const keys = document.getElementById("keys");
  if (keys) {
    keys.checked = !stored(KEYS_OFF);
    keys.parentElement.hidden = false;
    document.body.classList.toggle("keyed", keys.checked);
  }
}

function withoutNotice(main) {
  const copy = main.cloneNode(true);
  copy.querySelector("#notice")?.remove();
  return copy.textContent.trim();
}

function show(page, polled) {
  const next = page.querySelector("main"), current = document.querySelector("main");
  if (!polled || withoutNotice(next) !== withoutNotice(current)) {
    current.replaceWith(next);
    document.title = page.title;
    for (const { outerHTML: tag } of page.head.querySelectorAll("script, [rel=stylesheet]")) {
      if (!document.head.innerHTML.includes(tag)) document.head.append(new Range().createContextualFragment(tag));
    }
    scrollTo(0, 0);
    prepare();
    document.dispatchEvent(new Event("regen:screen"));
    next.querySelector("[data-focus]")?.focus();
  }
  if (next.dataset.refresh) poll = setTimeout(() => sending || send(""), next.dataset.refresh * 1000);
}

// Returns the next page, or what went wrong. Only a page of Regen's own shows that the form arrived.
async function post(body) {
  try {
    const response = await fetch(location.pathname, {
      method: "POST",
      headers: { "X-Regen-In-Place": "1" },
      body: new URLSearchParams(body),
      signal: AbortSignal.timeout?.(TIMEOUT_MS),
    });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (page.querySelector("main.judge")) return { page };
    return { fault: response.ok ? words.foreign : words.error.replace("#", response.status) };
  } catch (error) {
    return { fault: error.name === "TimeoutError" ? words.silent : words.dropped };
  }
}

// The server stores an answer once however often it arrives, so sending again is always safe.
async function send(body) {
  const kept = body ? words.kept : "";
  const slow = setTimeout(() => trouble || setTrouble(`${words.slow} ${kept} ${words.wait}`), SLOW_MS);
  sending = true;
  clearTimeout(poll);
  if (body) stored(UNSENT, body);
  let reply;
  for (let pause = 500; !(reply = await post(body)).page; pause = Math.min(2 * pause, 4000)) {
    setTrouble(`${reply.fault} ${kept} ${words.again}`);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  if (stored(UNSENT) === body) stored(UNSENT, null);
  clearTimeout(slow);
  setTrouble("");
  sending = false;
  show(reply.page, !body);
}

document.addEventListener("submit", (event) => {
  if (!("inPlace" in event.target.dataset)) return;
  event.preventDefault();
  if (sending) return;
  const fields = new URLSearchParams(new FormData(event.target)), button = event.submitter;
  if (button?.name) fields.set(button.name, button.value);
  if (fields.has("turn")) fields.set("seconds", ((performance.now() - begunAt) / 1000).toFixed(3));
  button?.classList.add("chosen");
  holdButtons(DOUBLE_PRESS_MS);
  send(fields.toString());
});

// While the stylesheet holds the buttons back, a press on one lands on its form.
document.addEventListener("pointerdown", (event) => {
  pressedAt = event.timeStamp;
  if (event.target.matches("form.choices, form.choices > div") && pressedAt < readyAt) isMeant(pressedAt);
});

// Every way of pressing a button ends in a click, which counts from when the finger or key went down.
document.addEventListener("click", (event) => {
  if (!event.target.closest("button:not([type=button])")) return;
  if (!isMeant(event.detail ? pressedAt : event.timeStamp)) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.repeat && event.target.matches("button") && event.key === "Enter") event.preventDefault();
  const digit = digitOf(event), button = digit && document.querySelector(`button[data-key="${digit}"]`);
  if (button && isMeant(event.timeStamp)) button.click();
});

// Returns the digit of a key that is meant as an answer.
function digitOf(event) {
  if (event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=range]), :read-write");
  if (typing || event.isComposing || !document.getElementById("keys")?.checked) return;
  // On some keyboards the digits need Shift, so the key's place counts as well as its character.
  return /^\d$/.test(event.key) ? event.key : /^Digit(\d)$/.exec(event.code)?.[1];
}

document.addEventListener("change", (event) => {
  if (event.target.id !== "keys") return;
  stored(KEYS_OFF, event.target.checked ? null : "1");
  document.body.classList.toggle("keyed", event.target.checked);
});

// A page that changed in a hidden tab is first seen now.
document.addEventListener("visibilitychange", () => holdButtons(REACTION_MS));

// A notice is for one showing, not for a reload or a bookmark.
if (document.getElementById("notice")) history.replaceState(null, "", location.pathname);
prepare();
if (stored(UNSENT)) send(stored(UNSENT));
