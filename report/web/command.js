// Commands for the reader to copy.
import { button, el } from "./dom.js";
import { showInstant } from "./units.js";

/**
 * Makes a page of just this interval, rounded outwards to a few digits.
 * @param {import("./data.js").Interval} interval
 */
export function narrowingCommand({ start, end }) {
  const step = 10 ** Math.max(Math.floor(Math.log10(end - start)) - 2, 0);
  const [from, to] = [Math.floor(Math.max(start, 0) / step), Math.ceil(end / step)]
    .map((steps) => showInstant(steps * step, step, end).replace(" ", ""));
  return `cltap report TRACE --from ${from} --to ${to} -o part.html`;
}

/** The text is selected too, for a viewer that may not use the clipboard. @param {HTMLElement} code */
export function copyable(code) {
  return el("span", "command", code, button("Copy", () => {
    getSelection()?.selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent ?? "").catch(() => {});
  }));
}
