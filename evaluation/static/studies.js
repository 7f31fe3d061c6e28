// Comforts for the admin's pages. Every page works without them.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Progress keeps itself up to date. A change of phase changes the rest of the page too, so that reloads.
function follow(region) {
  if (!region?.dataset.every) return;
  setTimeout(async () => {
    const fresh = document.hidden ? null : await fetchRegion(region.dataset.live);
    if (fresh && fresh.dataset.phase !== region.dataset.phase) {
      location.replace(document.querySelector("[data-home]").dataset.home);
      return;
    }
    if (fresh) morph(region, fresh);
    follow(region);
  }, 1000 * region.dataset.every);
}

async function fetchRegion(url) {
  try {
    const page = await (await fetch(url)).text();
    return new DOMParser().parseFromString(page, "text/html").querySelector("[data-live]");
  } catch {
    return null; // The server may be restarting, and the next turn tries again.
  }
}

// Changes only what differs, so that focus, scrolling and a click in progress survive.
function morph(old, fresh) {
  if (old.isEqualNode(fresh) || (old.nodeName === "FORM" && old.action === fresh.action)) return;
  const alike = old.childNodes.length === fresh.childNodes.length && old.hasChildNodes();
  if (!alike || !old.cloneNode().isEqualNode(fresh.cloneNode())) {
    if (old.dataset?.live) old.replaceChildren(...fresh.childNodes);
    else old.replaceWith(fresh);
    return;
  }
  const children = [...fresh.childNodes];
  [...old.childNodes].forEach((child, index) => morph(child, children[index]));
}

function offerCopy(button) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const field = document.getElementById(button.dataset.copy);
    field.select();
    if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
    else document.execCommand("copy"); // The clipboard API needs HTTPS.
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

// data-when="name=a,b" shows an element only while that field has one of those values.
function showWhen(element) {
  const [name, values] = element.dataset.when.split("=");
  const form = element.closest("form");
  const update = () => (element.hidden = !values.split(",").includes(form.elements[name].value));
  form.addEventListener("change", update);
  update();
}

// Choosing or dropping again adds to the files, since they often live in different folders.
function gatherFiles(input) {
  const list = Object.assign(document.createElement("ul"), { className: "chosen-files" });
  let files = [];
  const show = () => {
    const transfer = new DataTransfer();
    files.forEach((file) => transfer.items.add(file));
    input.files = transfer.files;
    list.replaceChildren(...files.map(row));
    checkSize(input);
  };
  const row = (file) => {
    const item = Object.assign(document.createElement("li"), { textContent: `${file.name} ` });
    const remove = Object.assign(document.createElement("button"), { type: "button", className: "link", textContent: "remove" });
    remove.addEventListener("click", () => ((files = files.filter((other) => other !== file)), show()));
    item.append(remove);
    return item;
  };
  const same = (a, b) => a.name === b.name && a.size === b.size && a.lastModified === b.lastModified;
  input.after(list);
  input.addEventListener("change", () => {
    files = [...files, ...[...input.files].filter((file) => !files.some((other) => same(file, other)))];
    show();
  });
  for (const type of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(type, () => input.classList.toggle("dragged", type === "dragenter"));
  }
}

function checkSize(input) {
  const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
  input.setCustomValidity(size > input.dataset.most ? input.dataset.tooLarge : "");
  if (!input.validity.valid && input.files.length) input.reportValidity();
}

// A step's files are read as soon as they are chosen, which makes a button that does only that needless.
function sendOnUpload(button) {
  button.parentElement.hidden = button.dataset.onUpload === "only";
  for (const input of all("input[type=file]", button.form)) {
    input.addEventListener("change", () => input.files.length && button.form.requestSubmit(button));
  }
}

// Leaving a step by one of its links saves it first.
function saveOnLeaving(form) {
  let changed = false;
  form.addEventListener("input", () => (changed = true));
  for (const link of all("a[data-saves]")) {
    link.addEventListener("click", (event) => {
      if (!changed) return;
      event.preventDefault();
      const button = Object.assign(document.createElement("button"), { name: "go", value: link.pathname, hidden: true });
      form.append(button);
      form.requestSubmit(button);
    });
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  if (form.method !== "post") return;
  form.ariaBusy = "true";
  const note = Object.assign(document.createElement("p"), { className: "busy", role: "status", textContent: "Working on it…" });
  setTimeout(() => form.ariaBusy && form.append(note), 700);
});
addEventListener("pageshow", () => {
  all("form[aria-busy]").forEach((form) => (form.ariaBusy = null));
  all(".busy").forEach((note) => note.remove());
});
// A field that the browser refuses must be in sight.
document.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);

follow(document.querySelector("[data-live]"));
all("[data-copy]").forEach(offerCopy);
all("[data-when]").forEach(showWhen);
all(".drop input[multiple]").forEach(gatherFiles);
all("input[data-most]").forEach((input) => input.addEventListener("change", () => checkSize(input)));
all("[data-on-upload]").forEach(sendOnUpload);
all("form#step").forEach(saveOnLeaving);
all("details:has(.errorlist)").forEach((details) => (details.open = true));
