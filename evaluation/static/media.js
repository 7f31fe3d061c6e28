// Plays one clip at a time, and takes no answer until each has been heard and each image has come.
"use strict";
{
  // A judge may stop at a clip's closing silence, but not skip through it.
  const SHARE_TO_HEAR = 0.9;
  const say = (media, name) => {
    for (const line of media.closest(".rich").querySelectorAll("[data-says]")) line.hidden = line.dataset.says !== name;
  };
  const heard = ({ played }) => Array.from(played, (_, at) => played.end(at) - played.start(at)).reduce((a, b) => a + b, 0);
  const isTakenIn = (media) => (media.played ? heard(media) >= SHARE_TO_HEAR * media.duration : media.naturalWidth > 0);
  // Media events do not bubble, so they are caught on their way down.
  const on = (name, act) => document.addEventListener(name, ({ target }) => target.matches?.(".rich :is(audio, img)") && act(target), true);

  on("play", (clip) => document.querySelectorAll("audio").forEach((other) => other === clip || other.pause()));
  on("timeupdate", (clip) => isTakenIn(clip) && say(clip, "played"));
  on("error", (media) => say(media, "failed"));
  on("load", (image) => say(image, ""));

  document.addEventListener("submit", (event) => {
    const left = [...document.querySelectorAll(".rich [data-needed]")].filter((media) => !isTakenIn(media));
    if (!left.length || !event.target.elements.turn) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    for (const media of left) say(media, media.error || media.complete ? "failed" : "wanted");
    left[0].scrollIntoView({ block: "center" });
    left[0].focus();
  }, true);
}
