// The timeline's data unpacked and placed, and what lies at a given spot.
import { clamp } from "./units.js";

/** @import { BlockRow, CallRow, LaneData, Report, ScopeRow, SingleRow } from "./data.js" */

/**
 * @typedef {import("./data.js").Interval} Interval
 * @typedef {{activity: number, name: string, place: string, stack: number[], subject: string, flags: string,
 *   bytes: number, workSize: string, waits: boolean, isUntimed: boolean, host: Interval & {lane: number},
 *   device: (Interval & {lane: number}) | null}} Call
 * @typedef {{count: number, blocking: number, bytes: number, longest: string, activityNs: number[]}} Block
 * @typedef {Interval & {idleBefore: number, unsent: number, leftOut: number, lostNs: number, call: Call | null,
 *   block: Block | null, scope?: {name: string, count: number}, previous?: Slice}} Slice a call, a block of them, or
 *   a range. Of the gap before it, `unsent` is how long a queue had nothing enqueued, and `leftOut` how much of a
 *   thread's time the report leaves out
 * @typedef {{name: string, owner: string, isQueue: boolean, top: number, height: number, scopeRows: Row[],
 *   rows: Row[]}} Lane a thread's ranges lie above its calls
 * @typedef {{lane: Lane, top: number, slices: Slice[]}} Row
 * @typedef {{row: Row, index: number, isGap?: boolean, call?: Call}} Spot a slice, the gap before it, or a call in it
 */

export const BAR_HEIGHT = 26;
export const ROW_HEIGHT = BAR_HEIGHT + 2;
export const STRIP_HEIGHT = 6;
const LANE_PADDING = 10;
const KERNEL_ACTIVITY = 3;

/** @param {CallRow} row @param {Report} report @returns {Call} */
function unpackCall(row, { names, stacks }) {
  const [activity, name, stack, subject, flags, size, waits, lane, start, hostNs, queue, delay = 0, deviceNs = 0] = row;
  const isKernel = activity === KERNEL_ACTIVITY;
  return {
    activity, waits,
    name: names[name], place: names[stacks[stack][0]], stack: stacks[stack],
    subject: names[subject], flags: names[flags],
    bytes: isKernel ? 0 : size, workSize: isKernel ? names[size] : "",
    isUntimed: queue === null,
    host: { lane, start, end: start + hostNs },
    device: typeof queue === "number" ? { lane: queue, start: start + delay, end: start + delay + deviceNs } : null,
  };
}

/** @param {SingleRow | BlockRow} row @param {LaneData} lane @param {Call[]} calls @param {string[]} names */
function unpackSlice(row, lane, calls, names) {
  const gap = { idleBefore: row[0], unsent: lane.is_queue ? row[1] : 0, leftOut: lane.is_queue ? 0 : row[1] };
  if (row.length === 3) {
    const call = calls[row[2]];
    const { start, end } = (lane.is_queue && call.device) || call.host;
    const lostNs = call.waits && !lane.is_queue ? end - start : 0;
    return { start, end, ...gap, lostNs, call, block: null };
  }
  const [, , start, ns, count, blocking, bytes, lostNs, name, place, activityNs] = row;
  const block = { count, blocking, bytes, longest: `${names[name]} in ${names[place]}`, activityNs };
  return { start, end: start + ns, ...gap, lostNs, call: null, block };
}

/** @param {ScopeRow} row @param {string[]} names @returns {Slice} */
function unpackScope([start, ns, count, name], names) {
  const scope = { name: names[name], count };
  return { start, end: start + ns, idleBefore: 0, unsent: 0, leftOut: 0, lostNs: 0, call: null, block: null, scope };
}

/** The time in which a thread is in no call that the timeline shows. @param {Lane} lane */
function findHostGaps(lane) {
  const slices = lane.rows.flatMap((row) => row.slices).sort((a, b) => a.start - b.start);
  let last = slices[0];
  for (const slice of slices) {
    slice.idleBefore = Math.max(slice.start - last.end, 0);
    if (slice.idleBefore > 0) slice.previous = last;
    if (slice.end >= last.end) last = slice;
  }
}

/** @param {Report} report */
export function unpackTimeline(report) {
  const { timeline, names } = report;
  const calls = report.calls.map((row) => unpackCall(row, report));
  let height = 0;
  const lanes = timeline.lanes.map((data) => {
    /** @type {Lane} */
    const lane = {
      name: data.name, owner: names[data.owner], isQueue: data.is_queue, rows: [],
      scopeRows: [], top: height,
      height: (data.scopes.length + data.rows.length) * ROW_HEIGHT + STRIP_HEIGHT + 2 * LANE_PADDING,
    };
    lane.rows = [
      ...data.scopes.map((bars) => bars.map((bar) => unpackScope(bar, names))),
      ...data.rows.map((slices) => slices.map((slice) => unpackSlice(slice, data, calls, names))),
    ].map((slices, depth) => ({ lane, top: lane.top + LANE_PADDING + depth * ROW_HEIGHT, slices }));
    lane.scopeRows = lane.rows.splice(0, data.scopes.length);
    if (!lane.isQueue) findHostGaps(lane);
    height += lane.height;
    return lane;
  });
  return { calls, lanes, height };
}

/** From the top. @param {Lane} lane */
export function allRows(lane) {
  return [...lane.scopeRows, ...lane.rows];
}

/** @param {Lane} lane */
export function stripTop(lane) {
  return lane.top + lane.height - LANE_PADDING - STRIP_HEIGHT;
}

/** The first slice that ends at or after `time`, or the number of slices. @param {Row} row @param {number} time */
export function firstFrom({ slices }, time) {
  let low = 0;
  for (let high = slices.length; low < high;) {
    const middle = (low + high) >> 1;
    if (slices[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Row} row @param {number} time @returns {Spot} */
export function nearestSpot(row, time) {
  const index = Math.min(firstFrom(row, time), row.slices.length - 1);
  const isEarlierNearer = index > 0 && time - row.slices[index - 1].end < row.slices[index].start - time;
  return { row, index: isEarlierNearer ? index - 1 : index };
}

/**
 * The longest slice within `reach` of a time, or else the gap there.
 * @param {Lane[]} lanes @param {number} y @param {number} time @param {number} reach @returns {Spot | null}
 */
export function spotAt(lanes, y, time, reach) {
  const lane = lanes.find(({ top, height }) => y >= top && y < top + height);
  if (!lane) return null;
  const row = allRows(lane).find(({ top }) => y < top + ROW_HEIGHT) ?? lane.rows[0];
  /** A wide slice right under the pointer wins; else the longest does. @param {Slice} slice */
  const weight = ({ start, end }) => (start <= time && time <= end && end - start > reach ? Infinity : end - start);
  let best = -1;
  for (let i = firstFrom(row, time - reach); row.slices[i]?.start <= time + reach; i++) {
    if (best < 0 || weight(row.slices[i]) > weight(row.slices[best])) best = i;
  }
  if (best >= 0) return { row, index: best };
  return lane.rows.map((other) => ({ row: other, index: firstFrom(other, time), isGap: true })).find((gap) => {
    const next = gap.row.slices[gap.index];
    return next && time < next.start && time >= next.start - next.idleBefore;
  }) ?? null;
}

/**
 * The spot to the left or right. A gap shorter than `leastGapNs` is passed over.
 * @param {Spot} spot @param {number} direction -1 or 1 @param {number} leastGapNs @returns {Spot}
 */
export function neighbour({ row, index, isGap }, direction, leastGapNs) {
  if (isGap) return { row, index: direction > 0 ? index : Math.max(index - 1, 0) };
  const afterGap = direction > 0 ? index + 1 : index;
  if (row.slices[afterGap]?.idleBefore >= leastGapNs) return { row, index: afterGap, isGap: true };
  return { row, index: clamp(index + direction, 0, row.slices.length - 1) };
}

/** The slice that is a call, or the block that holds it. @param {Lane[]} lanes @param {Call} call @returns {Spot} */
export function spotOfCall(lanes, call, side = call.host) {
  const spots = lanes[side.lane].rows.map((row) => nearestSpot(row, (side.start + side.end) / 2));
  const holder = spots.find(({ row, index }) => row.slices[index].call === call) ?? spots.find(({ row, index }) =>
    row.slices[index].block && row.slices[index].start <= side.start && side.end <= row.slices[index].end);
  return { ...(holder ?? spots[0]), call };
}

/** @param {Spot} spot */
export function callOf(spot) {
  return spot.isGap ? null : spot.call ?? spot.row.slices[spot.index].call;
}

/** @param {Spot} spot @returns {Interval} */
export function intervalOf(spot) {
  const slice = spot.row.slices[spot.index];
  if (spot.isGap) return { start: slice.start - slice.idleBefore, end: slice.start };
  return spot.call ? (spot.row.lane.isQueue && spot.call.device) || spot.call.host : slice;
}
