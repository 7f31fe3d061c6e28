// Builds a sentence from tiles, by press, drag or key. It follows form.js, and fills the box that is typed in without it.
"use strict";

const DRAG_PIXELS = 8, TYPING_MS = 1200;

class Tiles {
  constructor(root) {
    this.root = root;
    [this.built, this.bag, this.box, this.status] = [".built", ".bag", "textarea", "[role=status]"].map((part) => root.querySelector(part));
    this.gaps = [...this.bag.children];
    this.tiles = this.gaps.map((gap) => {
      const tile = Object.assign(document.createElement("button"), { type: "button", className: "word", dir: "auto", translate: false, textContent: gap.textContent });
      gap.classList.add("gap");
      return tile;
    });
    this.history = [];
    this.typed = "";
    for (const part of root.querySelectorAll("[data-scripted], [data-typed]")) part.hidden = !("scripted" in part.dataset);
    this.draw((this.order = this.readBox()));
    root.addEventListener("click", (event) => this.onClick(event));
    root.addEventListener("pointerdown", (event) => this.onPointerDown(event));
  }

  // The box holds a draft, or an answer that has come back.
  readBox() {
    const order = [];
    for (const word of this.box.value.split(" ")) {
      const tile = this.tiles.find((each) => each.textContent === word && !order.includes(each));
      if (tile) order.push(tile);
    }
    return order;
  }

  get loose() {
    return this.tiles.filter((tile) => !this.order.includes(tile));
  }

  draw(order) {
    this.bag.replaceChildren(...this.tiles.map((tile, at) => (order.includes(tile) ? this.gaps[at] : tile)));
    this.built.replaceChildren(...order);
    this.root.querySelector("[value=undo]").ariaDisabled = !this.history.length;
    this.root.querySelector("[value=clear]").ariaDisabled = !order.length;
  }

  // Makes this the sentence, and says what became of `tile`.
  change(order, tile, undoing) {
    const isNew = order.length !== this.order.length || order.some((each, at) => each !== this.order[at]);
    if (isNew && !undoing) this.history.push({ order: this.order, tile });
    this.draw((this.order = order));
    this.typed = "";
    this.box.value = order.map((each) => each.textContent).join(" ");
    this.box.dispatchEvent(new Event("input", { bubbles: true }));
    const values = { word: tile?.textContent, number: order.indexOf(tile) + 1, total: this.tiles.length };
    const said = tile ? this.root.dataset[values.number ? "placed" : "returned"] : "";
    this.status.textContent = said.replace(/{(\w+)}/g, (_, name) => values[name]);
  }

  // Returns the sentence with the tile in that place, or with no place, without it.
  moved(tile, place) {
    const order = this.order.filter((each) => each !== tile);
    if (place !== undefined) order.splice(place, 0, tile);
    return order;
  }

  undo() {
    const last = this.history.pop();
    if (last) this.change(last.order, last.tile, true);
    return last?.tile;
  }

  onClick(event) {
    const button = event.target.closest("button");
    // The second half of a double click would land on the next screen's tile, or on the one that has moved up.
    if (!button || sending || (event.detail > 1 && (event.timeStamp < readyAt || this.built.contains(button)))) return;
    if (button.value === "undo") return this.undo();
    if (button.value === "clear") return this.change([]);
    const isPlaced = this.order.includes(button), from = this.tiles.indexOf(button);
    this.change(this.moved(button, isPlaced ? undefined : Infinity), button);
    const next = isPlaced ? button : (this.loose.find((tile) => this.tiles.indexOf(tile) > from) ?? this.loose[0]);
    // Not the button that sends: one Space too many would press it.
    (next ?? button).focus({ preventScroll: event.detail > 0 });
  }

  onKey(event) {
    const { key, target } = event, isCommand = event.ctrlKey || event.metaKey;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key] * (this.built.dir === "rtl" ? -1 : 1);
    const row = this.order.includes(target) ? this.order : this.loose, at = row.indexOf(target);
    if (key === "Backspace" || (isCommand && key.toLowerCase() === "z")) {
      (this.undo() ?? this.loose[0] ?? target).focus();
    } else if (key === "Enter" && at >= 0 && !this.loose.length) {
      document.querySelector(".ask + .ask textarea, .send button").focus();
    } else if (isCommand && !event.altKey) {
      return;
    } else if (step && at >= 0 && !event.altKey) {
      if (!event.shiftKey || row !== this.order) row.at((at + step) % row.length).focus();
      else this.change(this.moved(target, Math.max(at + step, 0)), target), target.focus();
    } else if (at >= 0 && (key === "ArrowUp" || key === "ArrowDown")) {
      (key === "ArrowUp" ? this.order.at(-1) : this.loose[0])?.focus();
    } else if ([...key].length === 1 && key !== " " && document.getElementById("keys")?.checked) {
      this.seek(key, event.timeStamp);
    } else {
      return;
    }
    event.preventDefault();
  }

  // Goes to the shortest loose word that begins with what is being typed.
  seek(key, time) {
    const plain = (text) => text.normalize("NFD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(/[“”„«»]/g, '"').replace(/[‘’]/g, "'");
    const find = (typed) => this.loose.filter((tile) => plain(tile.textContent).startsWith(plain(typed))).sort((a, b) => a.textContent.length - b.textContent.length)[0];
    this.typed = time - this.typedAt < TYPING_MS || find(this.typed + key) ? this.typed + key : key;
    this.typedAt = time;
    find(this.typed)?.focus();
  }

  onPointerDown(down) {
    const tile = down.target.closest("button.word");
    if (!tile || down.button || !down.isPrimary || sending) return;
    const drag = new AbortController(), options = { signal: drag.signal };
    let ghost, order = this.order;
    const follow = ({ clientX: x, clientY: y, pointerId }) => {
      if (pointerId !== down.pointerId || (!ghost && Math.hypot(x - down.clientX, y - down.clientY) < DRAG_PIXELS)) return;
      if (!ghost) {
        this.root.setPointerCapture(pointerId); // The tile itself would lose the pointer on being moved.
        ghost = this.root.appendChild(tile.cloneNode(true));
        ghost.classList.add("ghost");
        tile.classList.add("lifted");
      }
      Object.assign(ghost.style, { left: `${x}px`, top: `${y}px` });
      const wanted = this.moved(tile, this.placeAt(tile, x, y));
      if (wanted.indexOf(tile) !== order.indexOf(tile)) this.draw((order = wanted));
    };
    const drop = ({ type, pointerId }) => {
      if (pointerId !== down.pointerId) return;
      drag.abort();
      if (!ghost) return;
      ghost.remove();
      tile.classList.remove("lifted");
      this.change(type === "pointerup" ? order : this.order, tile);
      tile.focus({ preventScroll: true });
    };
    addEventListener("pointermove", follow, options);
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, drop, options);
  }

  // Returns the place in the sentence that a point stands for, or none if it is down among the loose words.
  placeAt(tile, x, y) {
    if (y > this.built.getBoundingClientRect().bottom) return undefined;
    const sign = this.built.dir === "rtl" ? -1 : 1;
    return this.order.filter((each) => {
      const { top, bottom, left, right } = each.getBoundingClientRect();
      return each !== tile && (y > bottom + 4 || (y > top - 4 && sign * (x - (left + right) / 2) > 0));
    }).length;
  }
}

let tiles;

function prepareTiles() {
  const root = document.querySelector("form .ordering");
  if (root !== tiles?.root) tiles = root && new Tiles(root);
}

document.addEventListener("keydown", (event) => {
  if (tiles && !sending && !event.isComposing && !event.target.matches("textarea, input")) tiles.onKey(event);
});
document.addEventListener("regen:screen", prepareTiles);
prepareTiles();
