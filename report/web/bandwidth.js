// The rates achieved, against what the device can do.
import { deviceName, hasSeveralDevices } from "./data.js";
import { cutNote, el, meter, section, swatch } from "./dom.js";
import { numberColumn, sortableTable, textColumn } from "./table.js";
import { counted, showBytes, showCount, showRate, showShare, showTime } from "./units.js";

/** @import { BandwidthGap, Report, TransferGroup } from "./data.js" */

/** @param {string} kind */
function kindColour(kind) {
  return /^(write|read)/.exec(kind)?.[0] ?? "copy";
}

/** @param {Report} report @param {BandwidthGap} gap */
function gapCard(report, gap) {
  const colour = kindColour(gap.kind);
  const isCompared = gap.best_gb_per_s !== null;
  const fastest = Math.max(gap.achieved_gb_per_s ?? 0, gap.best_gb_per_s ?? 0, gap.link_gb_per_s ?? 0);
  /** @param {string} label @param {number | null} rate @param {string} tint */
  const rateRow = (label, rate, tint) => rate !== null &&
    el("li", "", el("span", "", label), meter(fastest, [rate, tint]), el("b", "right wide", showRate(rate)));
  /** @param {string} label @param {number | null} ns */
  const timeRow = (label, ns, tint = "stall") => ns !== 0 && el("li", "", el("span", "", label),
    ...(ns === null ? [el("span", "faint widest", "unknown until calibrated")] : [meter(gap.total_ns, [ns, tint]),
      el("span", "right", showTime(ns)), el("b", "right", showShare(ns, gap.total_ns))]));
  const device = hasSeveralDevices(report.bandwidth.rows) ? `, ${deviceName(report, gap.device)}` : "";
  return el("div", "card gap",
    el("h3", "", swatch(colour), `Large ${gap.kind}s`,
      el("small", "", `${counted(gap.count, "transfer")}, ${showBytes(gap.bytes)}${device}`)),
    el("ul", "bars",
      rateRow("Achieved", gap.achieved_gb_per_s, colour),
      rateRow(`The device, ${gap.best_source === "calibrated" ? "calibrated" : "best seen"}`,
        gap.best_gb_per_s, "other"),
      rateRow("Its PCIe link", gap.link_gb_per_s, "other"),
      el("li", "divider", el("span", "", `Where their ${showTime(gap.total_ns)} went`)),
      timeRow(isCompared ? "Data, at the device’s rate" : "Data", gap.at_best_ns, colour),
      timeRow("First use (inferred)", gap.first_use_ns),
      timeRow("Pageable memory", gap.pageable_ns),
      timeRow("Latency", gap.latency_ns),
      timeRow("Stalls behind earlier work", gap.stalls_ns),
      timeRow("Unexplained", gap.unexplained_ns, "other")),
    !isCompared && el("p", "note", "They are too few to show what the device can do; cltap calibrate measures it."));
}

/** @param {TransferGroup} group */
function shareOfBest({ gb_per_s: rate, best_gb_per_s: best }) {
  return rate === null || best === null ? null : rate / best;
}

/** @param {Report} report */
function transferTable(report) {
  const { transfers } = report;
  return sortableTable("Transfers by size", transfers, [
    textColumn("Transfer", (row) => row.kind, (row) => el("span", "whole", swatch(kindColour(row.kind)), row.kind)),
    hasSeveralDevices(transfers.rows) && textColumn("Device", (row) => deviceName(report, row.device)),
    numberColumn("Up to", (row) => row.up_to_bytes, showBytes),
    numberColumn("Count", (row) => row.count, showCount),
    numberColumn("Blocking", (row) => row.blocking, showCount),
    numberColumn("Bytes", (row) => row.bytes, showBytes),
    numberColumn("Median", (row) => row.service.median_ns, showTime),
    numberColumn("p95", (row) => row.service.p95_ns, showTime),
    numberColumn("Max", (row) => row.service.max_ns, showTime),
    numberColumn("Rate", (row) => row.gb_per_s, showRate),
    numberColumn("Device can do", (row) => row.best_gb_per_s,
      (best, row) => el("span", "", `${showRate(best)} `, el("small", "", row.best_basis))),
    numberColumn("Reached", shareOfBest,
      (share, row) => el("span", "gauge", meter(1, [share, kindColour(row.kind)]), showShare(share, 1))),
  ]);
}

/** @param {Report} report */
export function bandwidthSection(report) {
  const { bandwidth, transfers } = report;
  if (!transfers.count) return section("bandwidth", "Bandwidth", null, el("p", "card empty", "No data was moved."));
  const isUncalibrated = report.devices.rows.some((device) => device.commands && !device.calibrated);
  return section("bandwidth", "Bandwidth",
    "From when a transfer could start until it was done, against what the device can do. A GB is 10⁹ bytes.",
    bandwidth.count > 0 && el("div", "pair", ...bandwidth.rows.map((gap) => gapCard(report, gap))), cutNote(bandwidth),
    transferTable(report),
    isUncalibrated && el("p", "note", "With no calibration, the device’s rate is the best that this run shows, " +
      "latency aside; small transfers show none. cltap calibrate, on the machine that made the trace, measures it."));
}
