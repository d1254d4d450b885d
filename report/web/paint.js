// Paints the timeline: its lanes, its ruler, and the map of the whole run.
import { ACTIVITIES } from "./data.js";
import { BAR_HEIGHT, STRIP_HEIGHT, callOf, firstFrom, intervalOf, spotOfCall, stripTop } from "./lanes.js";
import { clamp, showBytes, showCount, showInstant, showTime } from "./units.js";

/** @import { Call, Lane, Row, Slice, Interval, Spot } from "./lanes.js" */

/**
 * @typedef {object} Brush a canvas that shows an interval of time
 * @property {CanvasRenderingContext2D} pen
 * @property {number} width
 * @property {number} height
 * @property {Interval} view
 * @property {(time: number) => number} x kept near the canvas, where drawing is precise
 * @property {Record<string, string>} colours
 * @property {number | null} highlight the one activity that is not dimmed
 */

export const PAINT_COLOURS = [
  ...ACTIVITIES.flatMap(({ key }) => [key, `on-${key}`]),
  "stall", "idle", "scope", "ink", "faint", "line", "card", "well", "accent",
];

const COLUMN = 2;
const LEAST_BAR = 3;
const LEAST_LABELLED = 34;
const TICK_SPACING = 120;

/**
 * Clears a canvas, and sizes it to its element.
 * @param {HTMLCanvasElement} canvas @param {Interval} view @param {Record<string, string>} colours
 * @param {number | null} highlight @returns {Brush}
 */
export function takeBrush(canvas, view, colours, highlight) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  pen.textBaseline = "middle";
  const scale = width / (view.end - view.start);
  /** @param {number} time */
  const x = (time) => clamp((time - view.start) * scale, -8, width + 8);
  return { pen, width, height, view, x, colours, highlight };
}

/**
 * @param {Brush} brush @param {string} colour @param {number} alpha
 * @param {[x: number, y: number, width: number, height: number]} box
 */
function paintBox({ pen, colours }, colour, alpha, ...box) {
  pen.globalAlpha = alpha;
  pen.fillStyle = colours[colour];
  pen.fillRect(...box);
  pen.globalAlpha = 1;
}

/** @param {Brush} brush @param {number} activity */
function emphasis({ highlight }, activity) {
  return highlight === null || highlight === activity ? 1 : 0.12;
}

/**
 * The first of the texts that fits, centred.
 * @param {Brush} brush @param {string[]} texts @param {string} colour @param {Interval} interval @param {number} y
 */
function paintLabel({ pen, colours, x, width }, texts, colour, interval, y) {
  const left = Math.max(x(interval.start), 0);
  const room = Math.min(x(interval.end), width) - left;
  const text = room >= LEAST_LABELLED && texts.find((each) => pen.measureText(each).width + 8 <= room);
  if (!text) return;
  pen.fillStyle = colours[colour];
  pen.textAlign = "center";
  pen.fillText(text, left + room / 2, y + 0.5);
}

/** What is too thin to draw on its own adds to the share of each column of pixels that it covers. */
class Coverage {
  /** @param {Brush} brush */
  constructor(brush) {
    this.brush = brush;
    this.shares = new Float32Array(Math.ceil(brush.width / COLUMN));
  }

  /** @param {number} start @param {number} end @param {number} share of that interval */
  add(start, end, share) {
    const left = this.brush.x(start) / COLUMN;
    const right = Math.max(this.brush.x(end) / COLUMN, left + 1e-6);
    for (let column = Math.max(Math.floor(left), 0); column < right && column < this.shares.length; column++) {
      this.shares[column] += share * (Math.min(right, column + 1) - Math.max(left, column));
    }
  }
}

/** @param {Coverage[]} coverages by activity @param {Slice} slice */
function cover(coverages, { start, end, call, block }) {
  if (call) coverages[call.activity].add(start, end, 1);
  block?.activityNs.forEach((ns, activity) => ns > 0 && coverages[activity].add(start, end, ns / (end - start)));
}

/**
 * A column's height is the share of its time that was busy; a pale one shows that anything ran at all.
 * @param {Brush} brush @param {Coverage[]} coverages @param {number} top @param {number} height
 */
function paintColumns(brush, coverages, top, height) {
  for (let column = 0; column < coverages[0].shares.length; column++) {
    const shares = coverages.map((coverage) => coverage.shares[column]);
    const busy = shares.reduce((sum, share) => sum + share);
    if (busy === 0) continue;
    const main = brush.highlight !== null && shares[brush.highlight] ? brush.highlight : shares.indexOf(busy);
    paintBox(brush, ACTIVITIES[main]?.key ?? "other", 0.25 * emphasis(brush, main), column * COLUMN, top, COLUMN,
      height);
    const scale = clamp(busy * height, 2, height) / busy;
    let bottom = top + height;
    shares.forEach((share, activity) => {
      if (share === 0) return;
      bottom -= share * scale;
      paintBox(brush, ACTIVITIES[activity].key, emphasis(brush, activity), column * COLUMN, bottom, COLUMN,
        share * scale);
    });
  }
}

/** @param {Call} call */
function callLabels(call) {
  const name = call.name.replace(/^cl(Enqueue)?/, "");
  if (call.workSize) return [call.subject, "Kernel"];
  const kind = name.replace(/(?<=^(Read|Write|Copy|Fill|Map|Unmap))[A-Z].*/, "");
  return call.bytes ? [`${kind} ${showBytes(call.bytes)}`, kind] : [kind];
}

/** @param {Brush} brush @param {Interval} interval @param {Call} call @param {number} top */
function paintCall(brush, interval, call, top) {
  const { key } = ACTIVITIES[call.activity];
  const left = Math.round(brush.x(interval.start));
  const width = Math.round(brush.x(interval.end)) - left;
  paintBox(brush, key, emphasis(brush, call.activity), left, top, Math.max(width - 1, 2), BAR_HEIGHT);
  if (width < LEAST_LABELLED) return;
  const colour = emphasis(brush, call.activity) === 1 ? `on-${key}` : "faint";
  paintLabel(brush, callLabels(call), colour, interval, top + BAR_HEIGHT / 2);
}

/** @param {Brush} brush @param {Slice} slice @param {number} count @param {number} top */
function outlineBlock(brush, slice, count, top) {
  const { pen, x, colours } = brush;
  const left = Math.max(x(slice.start), 0);
  const width = Math.min(x(slice.end), brush.width) - left;
  pen.strokeStyle = colours.faint;
  pen.setLineDash([2, 2]);
  pen.strokeRect(Math.round(left) + 0.5, top + 0.5, Math.round(width) - 1, BAR_HEIGHT - 1);
  pen.setLineDash([]);
  const text = `${showCount(count)} merged`;
  const room = pen.measureText(text).width + 10;
  if (room + 4 > width) return;
  paintBox(brush, "card", 0.9, left + (width - room) / 2, top + 5, room, BAR_HEIGHT - 10);
  paintLabel(brush, [text], "ink", slice, top + BAR_HEIGHT / 2);
}

/** @param {Brush} brush @param {Row} row @param {Coverage} lost gets the stalls or the idle time */
function paintRow(brush, row, lost) {
  const coverages = ACTIVITIES.map(() => new Coverage(brush));
  const { isQueue } = row.lane;
  const wide = [];
  for (let i = firstFrom(row, brush.view.start); i < row.slices.length; i++) {
    const slice = row.slices[i];
    const { start, end, idleBefore, lostNs } = slice;
    if (idleBefore && isQueue) lost.add(start - idleBefore, start, 1);
    if (brush.x(start) - brush.x(start - idleBefore) >= LEAST_LABELLED) {
      const labels = isQueue ? [`idle ${showTime(idleBefore)}`, "idle"]
        : [`${slice.leftOut ? "left out" : "host code"} ${showTime(idleBefore)}`];
      paintLabel(brush, labels, "faint", { start: start - idleBefore, end: start },
        row.lane.rows[0].top + BAR_HEIGHT / 2);
    }
    if (start > brush.view.end) break;
    if (lostNs) lost.add(start, end, lostNs / (end - start));
    const width = brush.x(end) - brush.x(start);
    const isAlone = brush.x(row.slices[i + 1]?.start ?? Infinity) - brush.x(row.slices[i - 1]?.end ?? -Infinity) >
      4 * LEAST_BAR;
    const standsOut = slice.call ? width >= LEAST_BAR || isAlone : width >= LEAST_LABELLED / 2;
    if (standsOut) wide.push(slice);
    if (!standsOut || slice.block) cover(coverages, slice);
  }
  paintColumns(brush, coverages, row.top, BAR_HEIGHT);
  for (const slice of wide) {
    if (slice.call) paintCall(brush, slice, slice.call, row.top);
    if (slice.block) outlineBlock(brush, slice, slice.block.count, row.top);
  }
}

/** @param {Brush} brush @param {Row} row of ranges or tests */
function paintScopes(brush, row) {
  let painted = -Infinity;
  for (let i = firstFrom(row, brush.view.start); row.slices[i]?.start <= brush.view.end; i++) {
    const slice = row.slices[i];
    const [left, right] = [slice.start, slice.end].map((time) => Math.round(brush.x(time)));
    if (right <= painted || !slice.scope) continue;
    painted = right;
    paintBox(brush, "scope", 1, left, row.top + 3, Math.max(right - left - 1, 1), BAR_HEIGHT - 6);
    const { name, count } = slice.scope;
    const labels = count > 1 ? [`${showCount(count)} × ${name}`] : [name, name.replace(/.*::/, "")];
    paintLabel(brush, labels, "ink", slice, row.top + BAR_HEIGHT / 2);
  }
}

/** Solid for stalls and hatched for idle time. @param {Brush} brush @param {Lane} lane @param {Coverage} lost */
function paintStrip(brush, lane, lost) {
  const { pen, colours, width } = brush;
  const top = stripTop(lane);
  lost.shares.forEach((share, column) => share > 0 &&
    paintBox(brush, lane.isQueue ? "idle" : "stall", Math.min(share, 1), column * COLUMN, top, COLUMN, STRIP_HEIGHT));
  if (!lane.isQueue) return;
  pen.beginPath();
  for (let x = -STRIP_HEIGHT; x < width; x += 6) {
    pen.moveTo(x, top + STRIP_HEIGHT);
    pen.lineTo(x + STRIP_HEIGHT, top);
  }
  pen.strokeStyle = colours.card;
  pen.lineWidth = 2;
  pen.stroke();
  pen.lineWidth = 1;
}

/** @param {Brush} brush */
function ticksOf({ view, width }) {
  // A step is rounded up by as much as 2.5 times, and even a phone's ruler needs two labels.
  const least = Math.max((view.end - view.start) * Math.min(TICK_SPACING / width, 1 / 7), 1);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((multiple) => decade * multiple >= least) ?? 10);
  const first = Math.ceil(view.start / step);
  const count = clamp(Math.floor(view.end / step) - first + 1, 0, width);
  return { step, times: Array.from({ length: count }, (_, i) => (first + i) * step) };
}

/** @param {Brush} brush @param {Lane[]} lanes */
export function paintLanes(brush, lanes) {
  for (const time of ticksOf(brush).times) paintBox(brush, "line", 0.55, Math.round(brush.x(time)), 0, 1, brush.height);
  for (const lane of lanes) {
    const lost = new Coverage(brush);
    if (lane.top) paintBox(brush, "line", 1, 0, lane.top, brush.width, 1);
    for (const row of lane.scopeRows) paintScopes(brush, row);
    for (const row of lane.rows) paintRow(brush, row, lost);
    paintStrip(brush, lane, lost);
  }
}

/** @param {Brush} brush @param {Spot} spot */
function outlineSpot(brush, spot) {
  const { pen, x, colours } = brush;
  const interval = intervalOf(spot);
  const call = callOf(spot);
  if (call && spot.row.slices[spot.index].block) paintCall(brush, interval, call, spot.row.top);
  pen.strokeStyle = colours.ink;
  pen.beginPath();
  const left = x(interval.start);
  pen.roundRect(left - 1.5, spot.row.top - 1.5, x(interval.end) - left + 3, BAR_HEIGHT + 3, 3);
  pen.stroke();
}

/** Outlines a spot, and joins a call to its command. @param {Brush} brush @param {Lane[]} lanes @param {Spot} spot */
export function paintMark(brush, lanes, spot, weight = 1) {
  const { pen, x, colours } = brush;
  const call = callOf(spot);
  pen.lineWidth = weight;
  if (!call?.device) return outlineSpot(brush, spot);
  const [host, device] = [call.host, call.device].map((side) => spotOfCall(lanes, call, side));
  outlineSpot(brush, host);
  outlineSpot(brush, device);
  const [fromX, fromY] = [x(call.host.start), host.row.top + BAR_HEIGHT + 1];
  const [toX, toY] = [x(call.device.start), device.row.top - 3];
  pen.lineWidth = 1.25;
  pen.beginPath();
  pen.moveTo(fromX, fromY);
  pen.bezierCurveTo(fromX, toY - 6, toX, fromY + 2, toX, toY - 4);
  pen.stroke();
  pen.fillStyle = colours.ink;
  pen.fill(new Path2D(`M${toX} ${toY + 1} l-3.5 -6 h7 z`));
}

/** @param {Brush} brush @param {Interval} interval */
export function paintRange(brush, interval) {
  const left = brush.x(interval.start);
  paintBox(brush, "accent", 0.18, left, 0, brush.x(interval.end) - left, brush.height);
}

/** @param {Brush} brush */
export function paintRuler(brush) {
  const { pen, x, colours, view, height } = brush;
  const { step, times } = ticksOf(brush);
  let taken = -Infinity;
  for (const time of times) {
    if (x(time) < taken) continue;
    const text = showInstant(time, step, view.end);
    taken = x(time) + 10 + pen.measureText(text).width;
    paintBox(brush, "line", 1, Math.round(x(time)), 4, 1, height);
    pen.fillStyle = colours.faint;
    if (taken - 5 < brush.width) pen.fillText(text, x(time) + 5, height / 2 + 1);
  }
}

/** Threads above, queues below. @param {Brush} brush @param {Lane[]} lanes @param {Interval[]} detailed */
export function paintMap(brush, lanes, detailed) {
  const band = (brush.height - 11) / 2;
  [false, true].forEach((isQueue, i) => {
    const coverages = ACTIVITIES.map(() => new Coverage(brush));
    const chosen = lanes.filter((lane) => lane.isQueue === isQueue);
    for (const row of chosen.flatMap((lane) => lane.rows)) row.slices.forEach((slice) => cover(coverages, slice));
    paintColumns(brush, coverages, 3 + i * (band + 2), band);
  });
  for (const { start, end } of detailed) {
    const width = Math.max(brush.x(end) - brush.x(start), 3);
    paintBox(brush, "ink", 0.8, Math.min(brush.x(start), brush.width - 3), brush.height - 4, width, 3);
  }
}
