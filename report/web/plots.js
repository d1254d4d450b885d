// Time against size on log axes, with the cost line and the size at which its two terms are equal.
import { deviceName, hasSeveralDevices } from "./data.js";
import { el, factList, fill, section, shape, swatch, tinted, withAttributes } from "./dom.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { clamp, counted, showBytes, showInstant, showRate, showTime } from "./units.js";

/** @import { Cost, Plot, Point, Report } from "./data.js" */
/** @import { Viewer } from "./viewer.js" */
/** @typedef {{low: number, high: number, ticks: number[], end: number, at: (value: number) => number}} Axis */

// A plot is drawn at the width that it has, so that its text keeps its size.
const PLOT = { height: 290, left: 52, rightMargin: 24, top: 12, bottom: 262 };
const TICK_ROOM = { across: 60, down: 30 };
const BREAK_EVEN_ROOM = 160;
const DOT_REACH = 24;

/** @type {Record<string, {title: string, colour: string}>} */
const TRANSFER_TYPES = {
  write_pageable: { title: "Writes", colour: "write" },
  write_pinned: { title: "Writes from pinned memory", colour: "write" },
  read_pageable: { title: "Reads", colour: "read" },
  read_pinned: { title: "Reads into pinned memory", colour: "read" },
  copy: { title: "Copies on the device", colour: "copy" },
};

/** @param {Cost} cost @param {number} bytes */
function costAt(cost, bytes) {
  return cost.latency_ns + bytes / cost.gb_per_s;
}

/**
 * @param {number[]} values @param {number} base @param {number} from @param {number} to @param {number} tickRoom
 * @returns {Axis}
 */
function logAxis(values, base, from, to, tickRoom) {
  /** @param {number} value */
  const log = (value) => Math.log(Math.max(value, 1)) / Math.log(base);
  const first = Math.max(Math.floor(log(Math.min(...values)) - 0.05), 0);
  const last = Math.ceil(log(Math.max(...values)) + 0.05);
  const stride = Math.ceil(((last - first) * tickRoom) / Math.max(Math.abs(to - from), 1));
  const powers = Array.from({ length: last - first + 1 }, (_, i) => first + i).filter((power) => power % stride === 0);
  return {
    low: base ** first, high: base ** last, ticks: powers.map((power) => base ** power), end: to,
    at: (value) => from + ((to - from) * (log(value) - first)) / (last - first),
  };
}

/** The plots share their axes, so that they can be compared by eye. @param {Plot[]} plots @param {number} width */
function sharedAxes(plots, width) {
  const points = plots.flatMap((plot) => plot.points);
  const breakEvens = plots.flatMap(({ cost }) => [cost.break_even_bytes / 4, cost.break_even_bytes * 4]);
  const sizes = [...points.map(([bytes]) => bytes), ...breakEvens];
  const x = logAxis(sizes, 4, PLOT.left, width - PLOT.rightMargin, TICK_ROOM.across);
  const lineEnds = plots.flatMap(({ cost }) => [costAt(cost, x.low), costAt(cost, x.high)]);
  return { x, y: logAxis([...points.map(([, ns]) => ns), ...lineEnds], 10, PLOT.bottom, PLOT.top, TICK_ROOM.down) };
}

/** @param {Axis} x @param {Axis} y */
function gridShapes(x, y) {
  return [
    ...x.ticks.flatMap((bytes) => [
      shape("path", { class: "grid", d: `M${x.at(bytes)} ${PLOT.top} V${PLOT.bottom}` }),
      shape("text", { x: x.at(bytes), y: PLOT.bottom + 18, "text-anchor": "middle" }, showBytes(bytes))]),
    ...y.ticks.flatMap((ns) => [
      shape("path", { class: "grid", d: `M${PLOT.left} ${y.at(ns)} H${x.end}` }),
      shape("text", { x: PLOT.left - 8, y: y.at(ns) + 4, "text-anchor": "end" }, showInstant(ns, ns))]),
  ];
}

/** @param {Cost} cost */
function isAssumed(cost) {
  return cost.latency_source === "assumed" || cost.bandwidth_source === "assumed";
}

/** @param {Cost} cost @param {Axis} x @param {Axis} y */
function costShapes(cost, x, y) {
  const sizes = Array.from({ length: 65 }, (_, i) => x.low * (x.high / x.low) ** (i / 64));
  const even = x.at(cost.break_even_bytes);
  const isRoomOnLeft = even > (PLOT.left + x.end) / 2;
  return [
    shape("path", { class: "small", d: `M${PLOT.left} ${PLOT.top} H${even} V${PLOT.bottom} H${PLOT.left} z` }),
    shape("path", { class: "even", d: `M${even} ${PLOT.top} V${PLOT.bottom}` }),
    shape("text", { x: PLOT.left + 8, y: PLOT.top + 32 }, even > PLOT.left + 90 ? "mostly latency" : ""),
    shape("text", { class: "strong", x: isRoomOnLeft ? even - 7 : Math.min(even + 7, x.end - BREAK_EVEN_ROOM),
      y: PLOT.top + 16, "text-anchor": isRoomOnLeft ? "end" : "start" },
    `break-even ${isAssumed(cost) ? "about " : ""}${showBytes(cost.break_even_bytes)}`),
    shape("polyline", { class: isAssumed(cost) ? "cost assumed" : "cost",
      points: sizes.map((bytes) => `${x.at(bytes)},${y.at(costAt(cost, bytes))}`).join(" ") }),
  ];
}

/** @param {Report} report @param {Plot} plot @param {Point} point @returns {import("./tooltip.js").Description} */
function describePoint({ calls, names, stacks }, plot, [bytes, ns, count, isFirstUse, example]) {
  return {
    title: counted(count, isFirstUse ? "first use" : "transfer"),
    colour: TRANSFER_TYPES[plot.transfer_type].colour,
    facts: [
      ["Size", showBytes(bytes)],
      ["Ready to done", showTime(ns)],
      ["Rate", showRate(bytes / ns)],
      ["By the line", showTime(costAt(plot.cost, bytes))],
      [count > 1 ? "First at" : "Call site", el("code", "", names[stacks[calls[example][2]][0]])],
    ],
  };
}

/**
 * The pointer or the arrow keys choose a dot, and a click or Enter shows it on the timeline.
 * @param {SVGElement} chart @param {SVGCircleElement[]} dots
 * @param {(index: number) => import("./tooltip.js").Description} describe
 * @param {(index: number) => void} open
 */
function controlDots(chart, dots, describe, open) {
  let chosen = -1;
  /** @param {number} index */
  const choose = (index) => {
    dots[chosen]?.classList.remove("chosen");
    chosen = index;
    if (index < 0) return hideTooltip();
    dots[index].classList.add("chosen");
    const { right, bottom } = dots[index].getBoundingClientRect();
    showTooltip(describe(index), right, bottom);
  };
  /** @param {MouseEvent} event */
  const nearest = (event) => {
    const { left, top } = chart.getBoundingClientRect();
    const distances = dots.map((dot) =>
      Math.hypot(left + dot.cx.baseVal.value - event.clientX, top + dot.cy.baseVal.value - event.clientY));
    return distances.indexOf(Math.min(...distances, DOT_REACH));
  };
  chart.addEventListener("pointermove", (event) => choose(nearest(event)));
  for (const type of ["pointerleave", "blur"]) chart.addEventListener(type, () => choose(-1));
  // A finger has not hovered, so a click finds its dot anew.
  chart.addEventListener("click", (event) => nearest(event) >= 0 && open(nearest(event)));
  chart.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) choose(clamp(chosen + step, 0, dots.length - 1));
    if (event.key === "Enter" && chosen >= 0) open(chosen);
  });
}

/** @param {Report} report @param {Plot} plot @param {Viewer} viewer */
function plotCard(report, plot, viewer) {
  const { cost } = plot;
  const { title, colour } = TRANSFER_TYPES[plot.transfer_type];
  const points = [...plot.points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const dots = points.map(([, , count, isFirstUse]) => shape("circle", {
    class: isFirstUse ? "dot first" : "dot",
    r: (points.length > 50 ? 3 : 4.5) + Math.log10(count) * (points.length > 50 ? 0.5 : 1),
  }));
  const chart = shape("svg", { height: PLOT.height, tabindex: 0, role: "application",
    "aria-label": `${title}: time against size. The left and right arrow keys go through the dots.` });
  const frame = el("div", "", chart);
  new ResizeObserver(() => {
    const { x, y } = sharedAxes(report.plots, frame.clientWidth);
    const [shade, ...line] = costShapes(cost, x, y);
    points.forEach(([bytes, ns], i) => withAttributes(dots[i], { cx: x.at(bytes), cy: y.at(ns) }));
    fill(chart, shade, ...gridShapes(x, y), ...dots, ...line);
  }).observe(frame);
  controlDots(chart, dots, (i) => describePoint(report, plot, points[i]), (i) => viewer.jump(points[i][4]));
  /** @param {string} value @param {string} source */
  const sourced = (value, source) => el("span", "", el("b", "", value), " ", el("span", "faint", source));
  const device = hasSeveralDevices(report.plots) ? `, ${deviceName(report, plot.device)}` : "";
  return tinted(el("figure", "card plot",
    el("h3", "", swatch(colour), title, el("small", "", counted(plot.transfers, "transfer") + device)),
    frame,
    factList([
      ["Latency", sourced(showTime(cost.latency_ns), cost.latency_source)],
      ["Bandwidth", sourced(showRate(cost.gb_per_s), cost.bandwidth_source)],
      ["Break-even", sourced(showBytes(cost.break_even_bytes), isAssumed(cost) ? "assumed" : "")],
    ], "terms")), colour);
}

/** @param {Report} report @param {Viewer} viewer */
export function plotsSection(report, viewer) {
  const { plots, binning } = report;
  if (!plots.length) {
    return section("sizes", "Time against size", null, el("p", "card empty", "No write, read or copy was timed."));
  }
  const notes = [
    "A larger dot is more transfers, and a ring is a buffer’s first use.",
    binning,
    plots.some(({ cost }) => isAssumed(cost)) &&
      "A dashed line rests on an assumed figure, which this run’s transfers cannot give; cltap calibrate measures it.",
  ];
  return section("sizes", "Time against size",
    "The line is latency + size ÷ bandwidth, on an idle queue. Below the break-even size, latency costs the more.",
    el("div", "pair", ...plots.map((plot) => plotCard(report, plot, viewer))),
    el("p", "note", notes.filter(Boolean).join(" ")));
}
