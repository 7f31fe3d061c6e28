// Tabs for long texts on a narrow screen. Without this file the texts stand one above the other.
"use strict";
{
  let tabs = [], current;
  const paneOf = (tab) => document.querySelector(`[data-pane="${tab.value}"]`);

  // Shows one text, at the place where it was left. The tab for the answers has no text.
  const open = (tab) => {
    const top = scrollY + document.querySelector(".panes").getBoundingClientRect().top;
    if (current) current.left = scrollY;
    document.querySelector(".tabs .notice").hidden = true;
    for (const each of tabs) {
      each.setAttribute("aria-pressed", each === tab);
      paneOf(each)?.classList.toggle("away", each !== tab);
    }
    if (current) scrollTo(0, Math.max(tab.left ?? 0, Math.min(current.left, top)));
    delete tab.dataset.unread;
    current = tab;
  };

  const start = () => {
    [tabs, current] = [[...document.querySelectorAll(".tabs button")], null];
    if (!tabs.length) return;
    const panes = document.querySelector(".panes");
    panes.classList.add("tabbed");
    // In its own scrolling box, a source opens at what the outputs answer: the last turn, or the item itself.
    const source = panes.querySelector(".source"), latest = source?.querySelector(".turn:last-child, .judged");
    if (latest && latest.offsetTop > source.clientHeight * 0.7) source.scrollTop = latest.offsetTop - source.clientHeight / 4;
    const first = panes.querySelector("[data-pane]:has([data-focus])") ?? panes.querySelector(".long-source > .source, .texts > *");
    open(tabs.find((tab) => paneOf(tab) === first));
  };

  document.addEventListener("click", ({ target }) => tabs.includes(target) && open(target));

  // An answer given before a text was opened would favour the text that was.
  document.addEventListener("submit", (event) => {
    const unread = tabs.find((tab) => "unread" in tab.dataset && tab.offsetParent);
    if (!unread || !event.target.elements.turn) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    open(unread);
    document.querySelector(".tabs .notice").hidden = false;
  }, true);

  // What a judge has had before them in a wide window needs no opening once it is narrow.
  matchMedia("(width < 56rem)").addEventListener("change", () => tabs.forEach((tab) => delete tab.dataset.unread));
  document.addEventListener("regen:screen", start);
  start();
}
