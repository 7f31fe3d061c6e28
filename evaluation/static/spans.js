// Marking errors by mouse, touch or keys. The rows of the form are the only record, and the text is painted from them.
"use strict";

class Marking {
  constructor(box) {
    this.box = box;
    this.list = box.querySelector(".errors");
    this.none = box.querySelector("[type=checkbox]");
    this.text = document.getElementById(box.dataset.target);
    this.anchor = null; // The first word of a mark that is not yet finished.
    this.cursor = 0;
    for (const part of box.querySelectorAll("[data-typed]")) part.remove();
    for (const part of box.querySelectorAll("[data-scripted], .remove")) part.hidden = false;
    this.draw(JSON.parse(box.dataset.pieces));
    this.restoreDraft();
    this.listen();
    this.paint();
  }

  // The server cuts the text into gaps and words by turns. Offsets count code points, as its own do.
  draw(pieces) {
    let at = 0;
    this.pieces = pieces.map((piece, index) => {
      const node = document.createElement("span");
      node.textContent = piece;
      if (index % 2) node.dataset.word = (index - 1) / 2;
      return { node, start: at, end: (at += [...piece].length) };
    });
    this.words = this.pieces.filter((_, index) => index % 2);
    this.text.replaceChildren(...this.pieces.filter(({ start, end }) => start < end).map(({ node }) => node));
    this.text.classList.add("markable");
    const described = this.box.querySelector("[id$=-how]").id;
    const attributes = { tabindex: 0, role: "application", "aria-label": this.box.dataset.label, "aria-describedby": described };
    for (const [name, value] of Object.entries(attributes)) this.text.setAttribute(name, value);
    // A screen reader can no longer read an application line by line, so it gets a copy.
    const copy = Object.assign(document.createElement("p"), { className: "unseen", lang: this.text.lang, textContent: pieces.join("") });
    this.text.before(copy);
  }

  restoreDraft() {
    const form = this.box.closest("form[data-in-place]"), draft = form && stored(draftKey(form));
    if (!draft) return;
    const held = new URLSearchParams(draft).getAll(this.none.name);
    this.list.replaceChildren();
    for (let at = 0; at + 3 < held.length; at += 4) this.addRow(held.slice(at, at + 4));
    this.none.checked = held.length % 4 === 1;
  }

  get marks() {
    return [...this.list.children].map((row) => {
      const [where, quote, severity] = row.querySelectorAll("input, select");
      const [start, end] = where.value.includes(":") ? where.value.split(":").map(Number) : [];
      return { row, start, end, quote: quote.value, severity };
    });
  }

  addRow(values) {
    const row = this.box.querySelector("template").content.firstElementChild.cloneNode(true);
    row.querySelectorAll("input, select").forEach((control, index) => (control.value = values[index]));
    if (values[1]) row.querySelector("bdi").textContent = values[1];
    row.querySelector(".remove").hidden = false;
    const start = parseInt(values[0]), next = this.marks.find((mark) => start >= 0 && !(mark.start <= start));
    this.list.insertBefore(row, next?.row ?? null);
    return row;
  }

  // Returns the shortest mark that holds a word.
  markAt(word) {
    const { start, end } = this.words[word];
    return this.marks.filter((mark) => mark.start <= start && end <= mark.end).sort((a, b) => a.end - a.start - (b.end - b.start))[0];
  }

  get begun() {
    const ends = [this.anchor, this.cursor];
    return this.anchor === null ? {} : { start: this.words[Math.min(...ends)].start, end: this.words[Math.max(...ends)].end };
  }

  paint() {
    const { marks, begun } = this;
    for (const { node, start, end } of this.pieces) {
      const holds = (mark) => mark.start <= start && end <= mark.end;
      node.className = holds(begun) ? "begun" : marks.filter(holds).map((mark) => mark.severity.value).sort()[0] ?? "";
    }
    this.words[this.cursor]?.node.classList.add("cursor");
    marks.forEach(({ row }, index) => {
      const id = (row.querySelector(".quote").id = `${this.text.id}-error-${index}`);
      for (const control of row.querySelectorAll("select, button")) control.setAttribute("aria-describedby", id);
    });
  }

  say(message) {
    this.box.querySelector(".said").textContent = message;
  }

  changed(what) {
    if (this.none && this.list.children.length) this.none.checked = false;
    this.say(this.box.dataset[what]);
    this.paint();
    this.box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  finish() {
    if (this.anchor === null) return;
    const { start, end } = this.begun;
    const words = this.pieces.filter((piece) => start <= piece.start && piece.end <= end).map(({ node }) => node.textContent);
    this.anchor = null;
    const same = this.marks.find((mark) => mark.start === start && mark.end === end);
    if (!same) this.addRow([`${start}:${end}`, words.join("").replace(/\s+/g, " "), "minor", ""]);
    this.changed(same?.severity.value ?? "minor");
  }

  remove(row) {
    row.remove();
    this.changed("removed");
  }

  // A press on the cursor's word finishes a mark, changes one, or begins one.
  press() {
    const mark = this.markAt(this.cursor);
    if (this.anchor !== null) this.finish();
    else if (mark?.severity.value === "major") this.remove(mark.row);
    else if (mark) this.changed((mark.severity.value = "major"));
    else {
      this.anchor = this.cursor;
      this.say(this.box.dataset.begun);
      this.paint();
    }
  }

  // Returns the word under a pointer. A gap belongs to the word before it.
  wordAt({ target }) {
    const word = target.parentElement === this.text ? (target.dataset.word ?? target.previousElementSibling?.dataset.word) : undefined;
    return word === undefined ? null : +word;
  }

  key(event) {
    if (event.ctrlKey || event.altKey || event.metaKey || !this.words.length) return;
    const forward = this.text.matches(":dir(rtl)") ? -1 : 1, last = this.words.length - 1;
    const step = { ArrowRight: forward, ArrowLeft: -forward, ArrowDown: 10, ArrowUp: -10, Home: -last, End: last }[event.key];
    if (step !== undefined) {
      if (event.shiftKey) this.anchor ??= this.cursor;
      this.cursor = Math.min(Math.max(this.cursor + step, 0), last);
      const { node } = this.words[this.cursor];
      this.say(`${node.textContent} ${this.box.dataset[this.markAt(this.cursor)?.severity.value] ?? ""}`);
      node.scrollIntoView({ block: "nearest" });
    } else if (event.key === " " || event.key === "Enter") event.repeat || this.press();
    else if (event.key === "Escape") {
      this.anchor = null;
      this.say("");
    } else if (["Delete", "Backspace"].includes(event.key) && this.markAt(this.cursor)) this.remove(this.markAt(this.cursor).row);
    else return;
    event.preventDefault();
    this.paint();
  }

  listen() {
    const { text, box } = this;
    let down = null, dragged = false;
    // A finger that moves is scrolling, so only a mouse drags.
    text.addEventListener("pointerdown", (event) => {
      [down, dragged] = [event.pointerType === "mouse" && !event.button ? this.wordAt(event) : null, false];
      const release = () => {
        if (dragged) this.finish();
        down = null;
      };
      document.addEventListener("pointerup", release, { once: true });
    });
    text.addEventListener("pointermove", (event) => {
      const word = this.wordAt(event);
      if (down === null || word === null || (word === down && !dragged)) return;
      [this.anchor, this.cursor, dragged] = [down, word, true];
      this.paint();
    });
    text.addEventListener("click", (event) => {
      if (dragged || this.wordAt(event) === null) return;
      this.cursor = this.wordAt(event);
      this.press();
    });
    text.addEventListener("keydown", (event) => this.key(event));
    // A word that was pressed once looks marked, so it must not be lost. Its row would move whatever is being
    // pressed, so after a pointer it waits for the click.
    text.addEventListener("keydown", (event) => event.key === "Tab" && this.finish());
    text.closest("main").addEventListener("click", (event) => text.contains(event.target) || this.finish(), true);
    box.addEventListener("click", ({ target }) => {
      if (target.matches(".omission")) {
        this.addRow(["", "", "minor", ""]).querySelector("select").focus();
        this.changed("minor");
      } else if (target.matches(".remove")) {
        this.remove(target.closest("li"));
        text.focus({ preventScroll: true });
      }
    });
    box.addEventListener("change", () => this.paint());
  }
}

function checkExercise(exercise, marking) {
  const { wrong, severity } = exercise.dataset, [mark, ...others] = marking.marks;
  exercise.querySelector(".success").hidden = !(mark?.quote === wrong && mark.severity.value === severity && !others.length);
}

function prepareMarking() {
  for (const box of document.querySelectorAll(".marking[data-target]:not(.ready)")) {
    // After a page is replaced, scripts load in any order, and drafts are form.js's.
    if (box.closest("form") && typeof draftKey === "undefined") return document.addEventListener("load", () => setTimeout(prepareMarking), { once: true, capture: true });
    box.classList.add("ready");
    const marking = new Marking(box), exercise = box.closest(".exercise");
    exercise?.removeAttribute("hidden");
    exercise?.addEventListener("input", () => checkExercise(exercise, marking));
  }
}

document.addEventListener("regen:screen", prepareMarking);
prepareMarking();
