import { el, factList, fill, swatch, withAttributes } from "./dom.js";
import { clamp } from "./units.js";

/** @typedef {{title: string, colour: string, facts: import("./dom.js").Fact[]}} Description */

const TOOLTIP_GAP = 14;

/** @param {Description} description */
export function descriptionParts({ title, colour, facts }) {
  return [el("strong", "", swatch(colour), title), factList(facts)];
}

/** @param {Description} description @param {number} x @param {number} y in the window */
export function showTooltip(description, x, y) {
  const tip = document.getElementById("tooltip") ??
    document.body.appendChild(withAttributes(el("div"), { id: "tooltip", role: "status" }));
  fill(tip, ...descriptionParts(description));
  tip.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsBelow = y + TOOLTIP_GAP + tip.offsetHeight < clientHeight;
  tip.style.left = `${clamp(x + TOOLTIP_GAP, 0, clientWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${Math.max(0, fitsBelow ? y + TOOLTIP_GAP : y - TOOLTIP_GAP - tip.offsetHeight)}px`;
}

export function hideTooltip() {
  document.getElementById("tooltip")?.setAttribute("hidden", "");
}
