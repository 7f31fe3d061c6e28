// Keys, sliders and drafts for a screen that is a form. It follows judge.js, and the form works without either.
"use strict";

const asks = () => [...document.querySelectorAll(".ask")];
const isBlank = (ask) => !ask.querySelector("input:checked, .errors li, textarea, [type=number]:not(:placeholder-shown)");

// Moves to a question, or after the last, to the button.
function visit(ask) {
  const control = ask?.querySelector("input:checked") ?? ask?.querySelector(":is(input, select, textarea, button):not([type=range], [type=hidden])");
  (control ?? document.querySelector(".send button")).focus({ preventScroll: true });
  (ask ?? document.activeElement).scrollIntoView({ block: "nearest" });
}

const after = (ask) => asks().slice(asks().indexOf(ask) + 1);

function answerByDigit(event, digit) {
  const ask = event.target.closest(".ask") ?? asks().find(isBlank) ?? (event.target.closest(".send") ? null : asks()[0]);
  const box = ask?.querySelector("[type=number]"), input = ask?.querySelector(`[data-key="${digit}"] input`);
  if (box) {
    box.focus();
    box.select(); // The digit is then typed into it.
  }
  if (!input) return;
  event.preventDefault(); // Or it would be typed into a text box that comes next.
  input.click();
  if (input.type === "radio") visit(after(ask)[0]);
  else input.focus();
}

document.addEventListener("keydown", (event) => {
  if (sending || !asks().length) return;
  const ask = event.target.closest(".ask"), digit = digitOf(event);
  if (digit) return answerByDigit(event, digit);
  if (event.key !== "Enter" || !ask || event.isComposing) return;
  if (!event.target.matches("input") && !event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  if (event.repeat) return;
  if (after(ask).length) visit(after(ask)[0]);
  else document.querySelector(".send button").click();
});

function showSlider(slider) {
  const [range, box] = slider.querySelectorAll("input");
  range.hidden = false;
  range.value = box.value;
  range.classList.toggle("unset", !box.value);
}

document.addEventListener("input", ({ target }) => {
  const slider = target.closest(".slider"), distinct = target.closest("[data-distinct]");
  if (slider) {
    if (target.type === "range") slider.querySelector("[type=number]").value = target.value;
    showSlider(slider);
  }
  // An answer takes the place of those that it rules out: the same rank elsewhere, or "None of these".
  let rivals = [];
  if (distinct) rivals = document.querySelectorAll(`[data-distinct="${distinct.dataset.distinct}"] [value="${target.value}"]`);
  else if (target.matches(".options :checked")) {
    rivals = target.closest(".options").querySelectorAll(target.value === "-" ? "input" : '[value="-"]');
  }
  for (const rival of rivals) rival.checked = rival === target;
  const ask = target.closest(".ask");
  ask?.querySelector(".errorlist")?.classList.toggle("mended", !isBlank(ask));
});

document.addEventListener("click", (event) => {
  const { target } = event;
  // The second half of a double click on the last screen's button.
  if (event.detail > 1 && event.timeStamp < readyAt && target.closest(".tile")) event.preventDefault();
  // A press where the hidden thumb lies moves nothing, and nor does any press on the track in iOS.
  if (!target.matches(".slider .unset")) return;
  const along = event.offsetX / target.offsetWidth;
  target.value = +target.min + (target.max - target.min) * (target.matches(":dir(rtl)") ? 1 - along : along);
  target.dispatchEvent(new Event("input", { bubbles: true }));
});

// What is entered outlasts a reload, a closed tab or a look at earlier answers, until it is sent.
const draftKey = (form) => `regen-draft:${location.pathname}:${form.querySelector("[name=turn]").value}`;
const draftForm = () => document.querySelector("form.form[data-in-place]");

function keepDraft(form) {
  if (form && !sending) stored(draftKey(form), new URLSearchParams(new FormData(form)).toString());
}

function restoreDraft(form) {
  const draft = form && stored(draftKey(form));
  if (!draft) return;
  const fields = new URLSearchParams(draft);
  for (const control of form.querySelectorAll(".ask [name]:not(.marking *)")) {
    const held = fields.getAll(control.name);
    if (control.matches("[type=radio], [type=checkbox]")) control.checked = held.includes(control.value);
    else control.value = held[0] ?? "";
  }
}

function prepareForm() {
  restoreDraft(draftForm());
  document.querySelectorAll(".slider").forEach(showSlider);
}

document.addEventListener("input", () => keepDraft(draftForm()));
document.addEventListener("submit", ({ target }) => target === draftForm() && stored(draftKey(target), null));
document.addEventListener("regen:screen", prepareForm);
prepareForm();
