// The list of slides, and the way from one to the next.
import { showSlide } from "./slide.js";

const links = [...document.querySelectorAll("#slides a")];
const message = document.querySelector("#message");
let leaving = new AbortController();

function open() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const link = links.find((each) => each.hash === location.hash) ?? links[0];
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "page");
  link.scrollIntoView({ block: "nearest" });
  document.querySelector("#panel").replaceChildren();

  const { name, error } = link.dataset;
  const say = (text) => {
    if (!signal.aborted) message.textContent = text ?? "";
  };
  say(error || `Opening ${name}…`);
  if (!error) showSlide(name, signal, say).catch((failure) => say(failure.message));
}

document.querySelector("#search").addEventListener("input", ({ target }) => {
  const wanted = target.value.toLowerCase();
  for (const link of links) link.hidden = !link.textContent.toLowerCase().includes(wanted);
});

for (const type of ["keydown", "keyup", "blur"]) {
  addEventListener(type, ({ key, target }) => {
    const held = type === "keydown" && key?.toLowerCase() === "h" && target.id !== "search";
    document.body.classList.toggle("bare", held);
  });
}

addEventListener("hashchange", open);
open();
