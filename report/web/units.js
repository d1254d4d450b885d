// Quantities as the text report writes them.

export const NOT_MEASURED = "–";

/** @param {number} value */
function threeDigits(value) {
  return value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

/** @param {number} ns @returns {[number, string]} */
function timeUnit(ns) {
  return ns < 999.5 ? [1, "ns"] : ns < 999500 ? [1e3, "us"] : ns < 999500000 ? [1e6, "ms"] : [1e9, "s"];
}

/** @param {number | null} ns */
export function showTime(ns) {
  if (ns === null) return NOT_MEASURED;
  const [size, unit] = timeUnit(ns);
  return `${size === 1 ? Math.round(ns) : threeDigits(ns / size)} ${unit}`;
}

/** A point in time, with enough digits to tell it from one `step` away. @param {number} ns @param {number} step */
export function showInstant(ns, step, largest = ns) {
  const [size, unit] = timeUnit(largest);
  const decimals = Math.max(0, Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9));
  return `${(ns / size).toFixed(decimals)} ${unit}`;
}

/** @param {number} bytes */
export function showBytes(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 6);
  const value = bytes / 1024 ** power;
  const unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power];
  return `${Number.isInteger(value) ? value : threeDigits(value)} ${unit}`;
}

/** @param {number | null} gigabytes a second */
export function showRate(gigabytes) {
  if (gigabytes === null) return NOT_MEASURED;
  const step = gigabytes >= 1e-2 ? 0 : gigabytes >= 1e-5 ? 1 : gigabytes >= 1e-8 ? 2 : 3;
  return `${threeDigits(gigabytes * 1000 ** step)} ${["GB/s", "MB/s", "kB/s", "B/s"][step]}`;
}

const GROUPED = new Intl.NumberFormat("en-US");

/** @param {number} count */
export function showCount(count) {
  return GROUPED.format(count);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${showCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} part @param {number} whole */
export function showShare(part, whole) {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.95 ? "<1%" : `${percent.toFixed(0)}%`;
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}
