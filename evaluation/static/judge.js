// The judge's forms work without this file. It adds keys, one round trip a pair, and retries.
"use strict";

const UNSENT = "regen-unsent:" + location.pathname;
const KEYS_OFF = "regen-keys-off";
let sending = false;
let shownAt = 0;
let poll = 0;

// Storage can be forbidden, and judging must go on without it.
function stored(key, value) {
  try {
    if (value === undefined) return localStorage.getItem(key);
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
  } catch {}
  return null;
}

function prepare() {
  shownAt = performance.now();
  const keys = document.getElementById("keys");
  if (keys) {
    keys.checked = !stored(KEYS_OFF);
    keys.parentElement.hidden = false;
    document.body.classList.toggle("keyed", keys.checked);
  }
}

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const next = page.querySelector("main"), current = document.querySelector("main");
  if (!next) return location.reload();
  if (!next.dataset.refresh || next.innerHTML !== current.innerHTML) {
    current.replaceWith(next);
    document.title = page.title;
    next.querySelector("[data-focus]")?.focus({ preventScroll: true });
    scrollTo(0, 0);
    prepare();
  }
  if (next.dataset.refresh) poll = setTimeout(() => sending || send(""), next.dataset.refresh * 1000);
}

// The server stores an answer once however often it arrives, so sending again is always safe.
async function send(body) {
  const notice = document.getElementById("connection");
  sending = true;
  clearTimeout(poll);
  stored(UNSENT, body || null);
  for (let pause = 500; ; pause = Math.min(2 * pause, 4000)) {
    try {
      const response = await fetch(location.pathname, {
        method: "POST",
        headers: { "X-Regen-In-Place": "1" },
        body: new URLSearchParams(body),
        signal: AbortSignal.timeout?.(20000),
      });
      if (response.status < 500 && response.status !== 429) {
        const html = await response.text();
        stored(UNSENT, null);
        notice.textContent = "";
        sending = false;
        return show(html);
      }
    } catch {}
    notice.textContent ||= "The connection dropped. Your answer is kept, and we are trying again…";
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

document.addEventListener("submit", (event) => {
  if (!("inPlace" in event.target.dataset)) return;
  event.preventDefault();
  if (sending) return;
  const fields = new URLSearchParams(new FormData(event.target)), button = event.submitter;
  if (button?.name) fields.set(button.name, button.value);
  fields.set("seconds", ((performance.now() - shownAt) / 1000).toFixed(3));
  button?.classList.add("chosen");
  send(fields.toString());
});

// The next pair can arrive between the two halves of a double click, and must not be answered by the second.
document.addEventListener("click", (event) => {
  const hasty = event.detail > 1 && performance.now() - shownAt < 500;
  if (hasty && event.target.closest("[data-in-place] button")) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
  if (!document.getElementById("keys")?.checked) return;
  // On some keyboards the digits need Shift, so the key's place counts as well as its character.
  const digit = /^\d$/.test(event.key) ? event.key : /^Digit(\d)$/.exec(event.code)?.[1];
  if (digit) document.querySelector(`button[data-key="${digit}"]`)?.click();
});

document.addEventListener("change", (event) => {
  if (event.target.id !== "keys") return;
  stored(KEYS_OFF, event.target.checked ? null : "1");
  document.body.classList.toggle("keyed", event.target.checked);
});

prepare();
if (stored(UNSENT)) send(stored(UNSENT));
