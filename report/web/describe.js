// What the timeline says of a call, a block or a gap.
import { ACTIVITIES } from "./data.js";
import { el } from "./dom.js";
import { stackList } from "./findings.js";
import { callOf } from "./lanes.js";
import { counted, showBytes, showCount, showInstant, showShare, showTime } from "./units.js";

/** @import { Block, Call, Slice, Interval, Spot } from "./lanes.js" */
/** @import { Fact } from "./dom.js" */
/** @import { Description } from "./tooltip.js" */

/** @param {Interval} interval @param {number} step what its start is rounded to */
function intervalText({ start, end }, step = (end - start) / 10) {
  return `${showTime(end - start)}, from ${showInstant(start, Math.max(step, 100))}`;
}

/** @param {Call} call @returns {Description} */
function describeCall(call) {
  const { host, device } = call;
  // Both starts are rounded alike, or a long kernel would seem to start before its call.
  const step = Math.min(host.end - host.start, ...(device ? [device.start - host.start] : [])) / 10;
  return {
    title: call.name,
    colour: ACTIVITIES[call.activity].key,
    facts: [
      ["Call site", el("code", "", call.place)],
      [call.workSize ? "Kernel" : "Object", call.subject],
      ["Size", call.workSize ? `${call.workSize} work-items` : call.bytes > 0 && showBytes(call.bytes)],
      ["Flags", call.flags],
      [call.waits ? "Host stalled" : "In the call", intervalText(host, step)],
      ["Until it started", device && showTime(Math.max(device.start - host.start, 0))],
      ["On the device", device ? intervalText(device, step) : call.isUntimed && "not measured"],
    ],
  };
}

/** @param {Slice} slice @param {Block} block @param {boolean} onQueue @returns {Description} */
function describeBlock(slice, block, onQueue) {
  const { activityNs } = block;
  /** @type {Fact[]} */
  const activities = ACTIVITIES.map(({ label }, i) => [label, activityNs[i] > 0 && showTime(activityNs[i])]);
  return {
    title: `${counted(block.count, onQueue ? "command" : "call")}, merged`,
    colour: ACTIVITIES[activityNs.indexOf(Math.max(...activityNs))].key,
    facts: [
      ["Interval", intervalText(slice)],
      ...activities,
      [onQueue ? "Idle" : "Stalled",
        slice.lostNs > 0 && `${showTime(slice.lostNs)} (${showShare(slice.lostNs, slice.end - slice.start)})`],
      ["Size", block.bytes > 0 && `${showBytes(block.bytes)} in all`],
      ["Flags", `${showCount(block.blocking)} blocking`],
      ["Longest", el("code", "", block.longest)],
    ],
  };
}

/** @param {Slice | undefined} slice */
function sliceName(slice) {
  if (slice?.block) return `${counted(slice.block.count, "call")}, merged`;
  return slice?.call && el("code", "", `${slice.call.name} in ${slice.call.place}`);
}

/** @param {Slice} next @returns {Description} */
function describeHostGap(next) {
  return {
    title: next.leftOut ? "Not in this report" : "Between OpenCL calls",
    colour: "line",
    facts: [
      ["Interval", intervalText({ start: next.start - next.idleBefore, end: next.start })],
      ["After", sliceName(next.previous)],
      ["Before", sliceName(next)],
      ["Left out", next.leftOut > 0 && `${showTime(next.leftOut)}, not recorded or outside the chosen scopes`],
      ["Holds", !next.leftOut && "the program’s own work or sleep, and calls too cheap to draw"],
    ],
  };
}

/** @param {Slice} next @returns {Description} */
function describeIdleQueue(next) {
  return {
    title: "Queue idle",
    colour: "idle",
    facts: [
      ["Interval", intervalText({ start: next.start - next.idleBefore, end: next.start })],
      ["Nothing enqueued", next.unsent > 0 && showTime(next.unsent)],
      ["Enqueued, not started", next.idleBefore > next.unsent && showTime(next.idleBefore - next.unsent)],
      ["Ended by", next.call && sliceName(next)],
    ],
  };
}

/** @param {import("./data.js").Placed} site @returns {Description} */
export function describeUndrawnSite(site) {
  return {
    title: site.function,
    colour: "other",
    facts: [
      ["Call site", el("code", "", site.place)],
      ["First called", `at ${showInstant(site.first_ns ?? 0, 100)}`],
      ["Not drawn", "as its calls are only counted: they are quick, or were refused"],
    ],
  };
}

/** @param {Spot} spot @returns {Description} */
export function describeSpot(spot) {
  const slice = spot.row.slices[spot.index];
  const call = callOf(spot);
  if (call) return describeCall(call);
  if (slice.scope) {
    const { name, count } = slice.scope;
    const title = count > 1 ? `${showCount(count)} × ${name}, merged` : name;
    return { title, colour: "scope", facts: [["Interval", intervalText(slice)]] };
  }
  if (slice.block && !spot.isGap) return describeBlock(slice, slice.block, spot.row.lane.isQueue);
  return spot.row.lane.isQueue ? describeIdleQueue(slice) : describeHostGap(slice);
}

/** What a selection adds to a hover. @param {Spot} spot @param {string[]} names @returns {Fact[]} */
export function furtherFacts(spot, names) {
  const [named, ...frames] = callOf(spot)?.stack ?? [];
  const slice = spot.row.slices[spot.index];
  const options = `--from ${slice.start}ns --to ${slice.end}ns`;
  return [
    ["Lane", spot.row.lane.name],
    [spot.row.lane.isQueue ? "Idle before" : "Gap before",
      !spot.isGap && !(spot.call && slice.block) && slice.idleBefore > 0 && showTime(slice.idleBefore)],
    ["Stack", stackList({ frames: frames.map((frame) => names[frame]), named: frames.indexOf(named) })],
    ["To see each", slice.block && !spot.isGap && !spot.row.lane.isQueue && el("code", "", options)],
  ];
}
