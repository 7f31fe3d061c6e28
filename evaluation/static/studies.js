// Comforts for the admin's pages. Every page works without them.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Progress keeps itself up to date. A change of phase changes the rest of the page too, so that reloads.
function follow(region) {
  if (!region?.dataset.every) return;
  setTimeout(async () => {
    const fresh = document.hidden && !("unseenToo" in region.dataset) ? null : await fetchRegion(region.dataset.live);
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
    return (await fetchPage(url))[1].querySelector("[data-live]");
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
  const valueOf = (field) => (field.type === "checkbox" && !field.checked ? "" : field.value);
  const update = () => (element.hidden = !values.split(",").includes(valueOf(form.elements[name])));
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

// Leaving a step by one of its links saves it first. The review is reached that way even if nothing has
// changed, because only a POST imports the draft.
function saveOnLeaving(form) {
  for (const link of all("a[data-saves]")) {
    link.addEventListener("click", (event) => {
      if (!unsaved.has(form) && link.dataset.saves !== "always") return;
      event.preventDefault();
      const button = Object.assign(document.createElement("button"), { name: "go", value: link.pathname, hidden: true });
      form.append(button);
      form.requestSubmit(button);
    });
  }
}

// A form with data-keeps holds work that would be tedious to type again. A refused one is still unsaved.
const unsaved = new Set(all("form[data-keeps]:has(#refusal), form[data-unsaved]"));
const cleared = new Set();

async function fetchPage(url, options) {
  const response = await fetch(url, options);
  return [response, new DOMParser().parseFromString(await response.text(), "text/html")];
}

// Asks the server whether it would take the form, which is sent only then. Returns why not, or "".
async function obstacle(form) {
  const [response, page] = await fetchPage(form.dataset.keeps || "/studies/");
  const login = page.querySelector("main form:has([type=password])");
  if (login) return (await signIn(login)) ? obstacle(form) : "You are signed out.";
  if (response.status === 404) return "Another tab has deleted this study, or changed its short name.";
  if (!response.ok) return "The server cannot take it just now. Try again in a moment.";
  const state = page.querySelector("[data-live]")?.dataset.state;
  if (form.dataset.state === "draft" && state !== "draft") return "The study has been launched meanwhile, so its set-up is fixed.";
  // Signing in, here or in another tab, changes the token.
  const token = document.cookie.match(/\bcsrftoken=(\w+)/)?.[1];
  if (token) all("[name=csrfmiddlewaretoken]").forEach((input) => (input.value = token));
  return "";
}

// Shows the sign-in form over the page, so that what was typed and the files chosen stay where they are.
function signIn(login) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "sign-in", ariaLabel: "Sign in again" });
  const note = Object.assign(document.createElement("p"), { role: "alert", textContent: "Your sign-in has expired. Sign in again, and your work will be saved." });
  const cancel = Object.assign(document.createElement("button"), { className: "link", textContent: "Not now", onclick: () => dialog.close() });
  dialog.append(note, login, cancel);
  document.body.append(dialog);
  dialog.showModal();
  login.addEventListener("submit", async (event) => {
    event.preventDefault();
    event.stopPropagation();
    const [response, page] = await fetchPage(login.action, { method: "POST", body: new FormData(login) }).catch(() => []);
    if (response?.redirected) return dialog.close("signed in");
    note.className = "notice error";
    note.textContent = page?.querySelector(".notice.error")?.textContent ?? "That did not work. Try again.";
  });
  return new Promise((resolve) => dialog.addEventListener("close", () => (dialog.remove(), resolve(Boolean(dialog.returnValue)))));
}

async function sendIfTaken(form, submitter) {
  const edits = submitter?.name === "edit";
  const why = await obstacle(form)
    .then((why) => why || (edits ? editInPlace(form, submitter) : ""))
    .catch(() => "The server cannot be reached. Try again in a moment.");
  form.ariaBusy = null;
  all(".busy, .unsent", form).forEach((note) => note.remove());
  if (why) {
    const note = Object.assign(document.createElement("p"), { className: "notice error unsent", role: "alert", tabIndex: -1 });
    note.textContent = `Not saved. ${why} What you typed is still here.`;
    form.prepend(note);
    return note.focus();
  }
  if (edits) return;
  cleared.add(form);
  form.requestSubmit(submitter);
  cleared.delete(form);
}

// The server edits the questionnaire and draws its preview, as it does without scripts. This only swaps the parts.
let latestEdit = 0;

async function fetchEdit(form, edit) {
  const body = new FormData(form);
  latestEdit += 1;
  body.set("edit", edit);
  const [, page] = await fetchPage(form.action, { method: "POST", body });
  if (!page.querySelector("#live")) throw new Error("The server did not send the editor.");
  return page;
}

async function updatePreview(form) {
  const [sent, turn] = [fetchEdit(form, "show"), latestEdit];
  const page = await sent;
  if (turn !== latestEdit) return;
  for (const part of all("#fault, #preview:not(:empty)", page)) document.getElementById(part.id).replaceChildren(...part.childNodes);
  for (const part of all("[data-fits]", page)) document.getElementById(part.id).hidden = part.hidden;
  for (const label of all("#amount label[for]", page)) form.querySelector(`[for=${label.htmlFor}]`).textContent = label.textContent;
}

async function editInPlace(form, button) {
  const page = await fetchEdit(form, button.value);
  const [focused, opened] = [document.activeElement.id, all("details[id][open]", form).map((each) => each.id)];
  page.querySelector("#preview:empty")?.append(...form.querySelector("#preview").childNodes);
  form.replaceChildren(...page.querySelector("#step").childNodes);
  unsaved.add(form);
  all("details[id]", form).forEach((each) => (each.open ||= opened.includes(each.id)));
  adaptFields(form);
  (form.querySelector("[data-added] textarea") ?? document.getElementById(focused) ?? form.elements.preset).focus();
  pointAtRefusal();
  return "";
}

function previewAsTyped(form) {
  let timer;
  const stale = () => (document.querySelector("#fault").textContent = "The preview cannot be updated just now. What you typed is still here.");
  form.addEventListener("input", (event) => {
    clearTimeout(timer);
    if (event.target.name === "preset") form.requestSubmit(form.querySelector("#edit-show"));
    else if (event.target.closest("#questions")) timer = setTimeout(() => updatePreview(form).catch(stale), 300);
  });
  form.addEventListener("submit", () => clearTimeout(timer));
}

function adaptFields(root) {
  all("[data-when]", root).forEach(showWhen);
  all("[data-needless]", root).forEach((each) => (each.hidden = true));
}

// Opens whatever folds or hides a field.
function reveal(element) {
  for (let outer = element; outer; outer = outer.parentElement) {
    if (outer.nodeName === "DETAILS") outer.open = true;
    if (outer.matches("[data-when], [data-fits]")) outer.hidden = false;
  }
}

function pointAtRefusal() {
  all(".errorlist").forEach(reveal);
  const place = document.querySelector("[aria-invalid=true]") ?? document.querySelector("#refusal");
  place?.focus({ preventScroll: true });
  place?.scrollIntoView({ block: "center" });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  if (form.method !== "post") return;
  form.ariaBusy = "true";
  const note = Object.assign(document.createElement("p"), { className: "busy", role: "status", textContent: "Working on it…" });
  setTimeout(() => form.ariaBusy && form.append(note), 700);
  if ("keeps" in form.dataset && !cleared.has(form)) {
    event.preventDefault();
    sendIfTaken(form, event.submitter);
  }
});
document.addEventListener("input", (event) => event.target.form?.matches("[data-keeps][data-state]") && unsaved.add(event.target.form));
document.addEventListener("click", (event) => event.target.matches("[data-discards]") && unsaved.clear());
addEventListener("beforeunload", (event) => [...unsaved].some((form) => !form.ariaBusy) && event.preventDefault());
addEventListener("pageshow", () => {
  all("form[aria-busy]").forEach((form) => (form.ariaBusy = null));
  all(".busy").forEach((note) => note.remove());
});
// A field that the browser refuses must be in sight.
document.addEventListener("invalid", (event) => reveal(event.target), true);

follow(document.querySelector("[data-live]"));
all("[data-copy]").forEach(offerCopy);
adaptFields(document);
all("form.builder").forEach(previewAsTyped);
all(".drop input[multiple]").forEach(gatherFiles);
all("input[data-most]").forEach((input) => input.addEventListener("change", () => checkSize(input)));
all("[data-on-upload]").forEach(sendOnUpload);
all("form#step").forEach(saveOnLeaving);
pointAtRefusal();
