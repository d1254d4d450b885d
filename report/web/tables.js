// Sites, kernels, buffers, waits, implicit transfers and commands.
import { deviceName, hasSeveralDevices } from "./data.js";
import { button, el, meter, section, withAttributes } from "./dom.js";
import { numberColumn, sortableTable, textColumn } from "./table.js";
import { showBytes, showCount, showRate, showShare, showTime } from "./units.js";

/** @import { Placed, Report, Wait } from "./data.js" */
/** @import { Viewer } from "./viewer.js" */

/** @param {string} text @param {number | null} example @param {Viewer} viewer */
function exampleLink(text, example, viewer) {
  return el("code", "name", example === null ? text : button(text, () => viewer.jump(example), "link"));
}

/** @param {Placed} site @param {Viewer} viewer */
export function siteLink(site, viewer) {
  if (!viewer.lanes.length) return site.place;
  return withAttributes(button(site.place, () => viewer.showSite(site), "link"), { title: site.site.file ?? "" });
}

/** @template {Placed} Row @param {Viewer} viewer @returns {import("./table.js").Column<Row>[]} */
export function placeColumns(viewer) {
  return [
    textColumn("Where", (row) => row.place, (row) => el("code", "name", siteLink(row, viewer))),
    textColumn("Call", (row) => row.function, (row) => el("span", "whole", row.function)),
  ];
}

/** @template Row @param {string} title @param {Row[]} rows @param {(row: Row) => number | null} value */
function timeBarColumn(title, rows, value, colour = "accent") {
  const longest = Math.max(...rows.map((row) => value(row) ?? 0));
  return numberColumn(title, value, (ns) => el("span", "gauge", meter(longest, [ns, colour]), showTime(ns)));
}

/** A zero is faint, so that the rest stands out. @param {(value: number) => string} format */
function quietZero(format) {
  return (/** @type {number} */ value) => (value ? format(value) : el("span", "faint", "0"));
}

/** @param {Report} report @param {Viewer} viewer */
function sitesSection({ sites }, viewer) {
  return section("sites", "Call sites", "Each place that calls OpenCL. A name leads to its longest call, or its first.",
    sortableTable("Call sites", sites, [
      ...placeColumns(viewer),
      numberColumn("Calls", (row) => row.calls, showCount),
      numberColumn("Blocking", (row) => row.blocking, quietZero(showCount)),
      sites.rows.some((row) => row.failed) && numberColumn("Failed", (row) => row.failed, quietZero(showCount)),
      numberColumn("Bytes", (row) => row.bytes, quietZero(showBytes)),
      timeBarColumn("In the call", sites.rows, (row) => row.host_ns),
      timeBarColumn("On the device", sites.rows, (row) => row.device_ns),
    ]));
}

/** @param {number} rate @param {{rate_is_estimate: boolean}} kernel */
function showKernelRate(rate, kernel) {
  return (kernel.rate_is_estimate ? "~" : "") + showRate(rate);
}

/** @param {Report} report */
function launchGroups({ kernels }) {
  const rows = kernels.rows.flatMap((kernel) => kernel.groups.map((group) => ({ ...group, kernel })));
  return rows.length === 0 ? [] : [
    el("h3", "", "Launches, by what best explains their times"),
    sortableTable("Launch groups", { rows, count: rows.length }, [
      textColumn("Kernel", (row) => row.kernel.name, (row) => el("code", "name", row.kernel.name)),
      textColumn("Group", (row) => row.label),
      numberColumn("Launches", (row) => row.device.count, showCount),
      numberColumn("Total", (row) => row.device.total_ns, showTime),
      timeBarColumn("Median", rows, (row) => row.device.median_ns, "kernel"),
      numberColumn("p95", (row) => row.device.p95_ns, showTime),
      numberColumn("Rate", (row) => row.gb_per_s, (rate, row) => showKernelRate(rate, row.kernel)),
    ]),
  ];
}

/** @param {Report} report @param {Viewer} viewer */
function kernelsSection(report, viewer) {
  const { kernels } = report;
  return section("kernels", "Kernels",
    "Times are on the device, but for the enqueue. A name leads to its slowest launch.",
    sortableTable("Kernels", kernels, [
      textColumn("Kernel", (row) => row.name, (row) => exampleLink(row.name, row.example, viewer)),
      numberColumn("Launches", (row) => row.launches, showCount),
      timeBarColumn("Total", kernels.rows, (row) => row.device_ns, "kernel"),
      kernels.rows.some((row) => row.estimated_ns) &&
        numberColumn("Estimated, of that", (row) => row.estimated_ns, quietZero(showTime)),
      numberColumn("Enqueue", (row) => row.enqueue.median_ns, showTime),
      numberColumn("First", (row) => row.first_ns, showTime),
      numberColumn("Median", (row) => row.steady.median_ns, showTime),
      numberColumn("p95", (row) => row.steady.p95_ns, showTime),
      numberColumn("Max", (row) => row.steady.max_ns, showTime),
      numberColumn("Warm-up", (row) => row.warm_up_ns, showTime),
      numberColumn("Rate", (row) => row.gb_per_s, (rate, row) => showKernelRate(rate, row)),
    ]),
    el("p", "note", "The median leaves out the warm-up, which is inferred. ~ is an estimate from the sizes of the " +
      "kernel’s buffers; see --bytes-per-item."),
    ...launchGroups(report));
}

/** @param {Report} report @param {Viewer} viewer */
function buffersSection({ buffers }, viewer) {
  return section("buffers", "Buffers", "Most bytes moved first. A name leads to its first use.",
    sortableTable("Buffers", buffers, [
      textColumn("Buffer", (row) => row.name, (row) => el("span", "whole", exampleLink(row.name, row.example, viewer))),
      textColumn("Made at", (row) => row.place, (row) => el("code", "name", row.place ?? "not recorded")),
      textColumn("Flags", (row) => row.flags, (row) => el("small", "flags", row.flags)),
      numberColumn("Size", (row) => row.bytes, showBytes),
      numberColumn("Transfers", (row) => row.transfers, quietZero(showCount)),
      numberColumn("Written", (row) => row.written_bytes, quietZero(showBytes)),
      numberColumn("Read", (row) => row.read_bytes, quietZero(showBytes)),
      numberColumn("Copy, fill, map", (row) => row.other_bytes, quietZero(showBytes)),
      numberColumn("Device time", (row) => row.transfer_ns, showTime),
      numberColumn("Launches", (row) => row.launches, quietZero(showCount)),
    ]));
}

/** @param {Report} report @param {Viewer} viewer */
function waitsSection({ waits }, viewer) {
  /** @param {string} title @param {(row: Wait) => number | null} part */
  const shareColumn = (title, part) => numberColumn(title, (/** @type {Wait} */ row) => {
    const ns = part(row);
    return ns === null || !row.total_ns ? null : ns / row.total_ns;
  }, (share) => showShare(share, 1));
  return section("waits", "Waits",
    "What the host waited for. Waiting for a busy device is no fault; latency can be won back.",
    sortableTable("Waits", waits, [
      ...placeColumns(viewer),
      numberColumn("Count", (row) => row.count, showCount),
      timeBarColumn("Total", waits.rows, (row) => row.total_ns, "stall"),
      numberColumn("Max", (row) => row.max_ns, showTime),
      shareColumn("Earlier kernels", (row) => row.earlier_kernels_ns),
      shareColumn("Earlier transfers", (row) => row.earlier_transfers_ns),
      shareColumn("The command", (row) => row.command_ns),
      shareColumn("Latency", (row) => row.latency_ns),
      waits.rows.some((row) => row.untimed_ns) && shareColumn("Untimed", (row) => row.untimed_ns),
    ]));
}

/** @param {Report} report @param {Viewer} viewer */
function implicitSection({ implicit_transfers: implicit }, viewer) {
  return section("implicit", "Implicit transfers",
    "Data that moves with no write or read. Traffic inside a kernel cannot be seen.",
    sortableTable("Implicit transfers", implicit, [
      ...placeColumns(viewer),
      textColumn("By", (row) => row.kind),
      numberColumn("Count", (row) => row.count, showCount),
      numberColumn("Bytes", (row) => row.bytes, showBytes),
      numberColumn("In the call", (row) => row.call_ns, showTime),
      numberColumn("First use (inferred)", (row) => row.first_use_ns, showTime),
    ]));
}

/** @param {Report} report */
function commandsSection(report) {
  const { commands } = report;
  return section("commands", "Commands", "The first against the later ones, and the driver’s own phases, as medians.",
    sortableTable("Commands", commands, [
      textColumn("Command", (row) => row.kind),
      hasSeveralDevices(commands.rows) && textColumn("Device", (row) => deviceName(report, row.device)),
      numberColumn("Count", (row) => row.count, showCount),
      numberColumn("First", (row) => row.first_ns, showTime),
      numberColumn("Later", (row) => row.steady.median_ns, showTime),
      numberColumn("Later, p95", (row) => row.steady.p95_ns, showTime),
      numberColumn("Later, max", (row) => row.steady.max_ns, showTime),
      numberColumn("Queued", (row) => row.queued.median_ns, showTime),
      numberColumn("Submitted", (row) => row.submitted.median_ns, showTime),
      numberColumn("Running", (row) => row.running.median_ns, showTime),
    ]));
}

/** Those that have rows. @param {Report} report @param {Viewer} viewer */
export function tableSections(report, viewer) {
  return [
    report.sites.count > 0 && sitesSection(report, viewer),
    report.kernels.count > 0 && kernelsSection(report, viewer),
    report.buffers.count > 0 && buffersSection(report, viewer),
    report.waits.count > 0 && waitsSection(report, viewer),
    report.implicit_transfers.count > 0 && implicitSection(report, viewer),
    report.commands.count > 0 && commandsSection(report),
  ];
}
