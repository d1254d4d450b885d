// Light and dark: the system's choice until the reader makes one.
import { button } from "./dom.js";

const SYSTEM_IS_DARK = matchMedia("(prefers-color-scheme: dark)");

export function themeButton() {
  const { style } = document.documentElement;
  return button("◐", () => {
    const isDark = style.colorScheme ? style.colorScheme === "dark" : SYSTEM_IS_DARK.matches;
    style.colorScheme = isDark ? "light" : "dark";
    dispatchEvent(new Event("themechange"));
  }, "theme", "Switch between light and dark");
}

/** @param {() => void} action */
export function onThemeChange(action) {
  addEventListener("themechange", action);
  SYSTEM_IS_DARK.addEventListener("change", action);
  matchMedia("print").addEventListener("change", action);
}

/** A canvas cannot use variables of the style. @param {string[]} names @returns {Record<string, string>} */
export function resolveColours(names) {
  const probe = document.body.appendChild(document.createElement("i"));
  const colours = names.map((name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(colours);
}
