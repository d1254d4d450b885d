// Where the time went: its parts, the lines that each goes to, and the slow moments.
import { copyable, narrowingCommand } from "./command.js";
import { button, cutNote, el, foldedRest, meter, section, swatch } from "./dom.js";
import { numberColumn, sortableTable, textColumn } from "./table.js";
import { placeColumns } from "./tables.js";
import { counted, showCount, showShare, showTime } from "./units.js";

/** @import { HotLine, Report, SlowMoment } from "./data.js" */
/** @import { Viewer } from "./viewer.js" */

const HOST_CODE = "host_code_ns";
const NEED_STAMPS = ["kernels_ns", "exposed_transfers_ns", "latency_ns"];
const LISTED_MOMENTS = 3;

/** @param {string} key of a part of the time */
function partColour(key) {
  /** @type {Record<string, string>} */
  const colours = {
    kernels_ns: "kernel", exposed_transfers_ns: "write", compilation_ns: "build", first_use_ns: "copy",
    latency_ns: "stall",
  };
  return colours[key] ?? "other";
}

/** For a program that mostly rests, such as a service, shares are of its busy time. @param {Report} report */
export function timeSplit(report) {
  const { time, sleep, time_parts: parts, processes, rest_ns: rest, estimated_commands: estimated } = report;
  const total = time.total_ns - rest;
  const rows = parts.map((part) => ({ ...part, ns: part.ns - (part.key === HOST_CODE ? rest : 0) }))
    .filter(({ ns }) => ns > total / 200).map(({ key, label, ns }) => el("li", "",
      el("span", "", label), meter(total, [ns, partColour(key)]),
      el("span", "right", estimated > 0 && NEED_STAMPS.includes(key) && "~", showTime(ns)),
      el("b", "right", showShare(ns, total))));
  const notes = [
    estimated > 0 && `~ is an estimate: sampled timing left ${counted(estimated, "command")} untimed.`,
    rest > 0 && `This leaves out ${showTime(rest)} asleep in ${counted(sleep.rests, "rest")} between jobs.`,
    sleep.total_ns - rest > total / 200 && `The host slept for ${showTime(sleep.total_ns - rest)} of its own code.`,
    time.hidden_transfers_ns > total / 200 && `Kernels hide ${showTime(time.hidden_transfers_ns)} of transfers.`,
  ].filter(Boolean);
  const whole = `${showTime(total)}${rest ? " of busy time" : ""}${processes.count > 1 ? " of all processes" : ""}`;
  return el("div", "card split", el("h3", "", `Where the ${whole} went`), el("ul", "bars", ...rows),
    notes.length > 0 && el("p", "note", notes.join(" ")));
}

/** @param {Report} report @param {Viewer} viewer */
export function hotLinesSection({ hot_lines: lines, time, time_parts: parts, rest_ns: rest }, viewer) {
  /** @param {HotLine} line */
  const isAsleep = (line) => line.part === HOST_CODE && line.asleep_ns > line.ns / 2;
  /** @param {HotLine} line */
  const label = (line) => (isAsleep(line) ? "Host asleep" : parts.find(({ key }) => key === line.part)?.short_label);
  const total = time.total_ns - rest;
  const [where] = placeColumns(viewer);
  return lines.count > 0 && section("lines", "Hot lines",
    "The lines that the time goes to. The host’s own code counts for the call that it follows.",
    sortableTable("Hot lines", lines, [
      textColumn("Part", (row) => label(row) ?? null,
        (row) => el("span", "whole", swatch(partColour(row.part)), label(row))),
      where,
      textColumn("Call", (row) => row.function,
        (row) => el("span", "whole", row.part === HOST_CODE && el("span", "faint", "after "), row.function)),
      numberColumn("Count", (row) => row.count, showCount),
      numberColumn("Time", (row) => row.ns, showTime),
      numberColumn("Share", (row) => (rest && isAsleep(row) && row.ns > total ? null : row.ns / total),
        (share, row) => el("span", "gauge", meter(1, [share, partColour(row.part)]), showShare(share, 1))),
    ]));
}

/** @param {SlowMoment} moment @param {Viewer} viewer */
function momentCard(moment, viewer) {
  const { start, end } = viewer.intervalAround(moment);
  return el("div", "card moment",
    el("h3", "", showTime(moment.duration_ns), el("small", "", `usually ${showTime(moment.usual_ns)}`)),
    el("p", "", moment.message, " ", el("span", "faint", moment.meanwhile)),
    el("p", "foot", button("Show it on the timeline ↑", () => viewer.showMoment(moment), "link jump"),
      copyable(el("code", "faint", narrowingCommand({ start, end })))));
}

/** @param {Report} report @param {Viewer} viewer */
export function momentsSection({ slowest }, viewer) {
  const cards = slowest.rows.map((moment) => momentCard(moment, viewer));
  const others = cards.splice(Math.min(slowest.rows.filter((moment) => moment.is_noticeable).length, LISTED_MOMENTS));
  const longest = showTime(slowest.rows[0]?.duration_ns ?? null);
  return slowest.count > 0 && section("moments", "Slow moments",
    "Calls and commands that took far longer than their like, first uses aside.", ...cards,
    !cards.length && el("p", "card empty", `None is long enough to matter much: the longest took ${longest}.`),
    foldedRest(others), cutNote(slowest));
}
