// The timeline's state: the interval in view and what is selected, and the elements that show them.
import { copyable, narrowingCommand } from "./command.js";
import { describeSpot, describeUndrawnSite, furtherFacts } from "./describe.js";
import { button, el, fill, withAttributes } from "./dom.js";
import { nearestSpot, intervalOf, spotOfCall, unpackTimeline } from "./lanes.js";
import { PAINT_COLOURS, paintLanes, paintMap, paintMark, paintRange, paintRuler, takeBrush } from "./paint.js";
import { resolveColours } from "./theme.js";
import { descriptionParts, hideTooltip } from "./tooltip.js";
import { clamp, showInstant, showTime } from "./units.js";

/** @import { Placed, Report, SlowMoment } from "./data.js" */
/** @import { Interval, Spot } from "./lanes.js" */

const SHORTEST_VIEW_NS = 100;
const NEIGHBOURS = 6;
const PIN_WIDTH = 20;

export class Viewer {
  /** @param {Report} report */
  constructor(report) {
    const { calls, lanes, height } = unpackTimeline(report);
    const { whole, commands, detailed } = report.timeline;
    this.calls = calls;
    this.names = report.names;
    this.lanes = lanes;
    this.detailed = detailed;
    /** @type {Interval} */
    this.whole = { start: whole.start, end: Math.max(whole.end, whole.start + SHORTEST_VIEW_NS) };
    const commandsShare = (commands.end - commands.start) / (whole.end - whole.start);
    /** Where set-up takes most of a run, the view opens on its commands. */
    this.commands = commandsShare > 0 && commandsShare < 0.5 ? commands : null;
    this.view = this.whole;
    /** @type {Spot | null} */
    this.selected = null;
    /** @type {Spot | null} */
    this.hovered = null;
    /** @type {Interval | null} being dragged out */
    this.range = null;
    /** @type {number | null} */
    this.highlight = null;
    /** @type {{view: Interval, selected: Spot | null, focus: Element | null}[]} for Back and Forward */
    this.earlierViews = [];
    this.colours = resolveColours(PAINT_COLOURS);
    this.stale = { map: true, lanes: true, isScheduled: false };

    this.stage = el("div", "stage");
    this.map = el("canvas", "map");
    this.frame = el("div", "frame");
    this.ruler = el("canvas", "ruler");
    this.canvas = el("canvas");
    this.marks = withAttributes(el("canvas", "marks"), { tabindex: 0, role: "application", "aria-label": "Timeline" });
    this.canvas.style.height = this.marks.style.height = `${height}px`;
    this.readout = el("output", "readout");
    this.command = el("code");
    this.commandLine = copyable(this.command);
    this.detail = withAttributes(el("div", "detail"), { "aria-live": "polite" });
    this.pins = report.findings.rows.flatMap(({ example, rule, remedy, severity }, index) => example === null ? [] : {
      time: calls[example].host.start,
      element: button(String(index + 1), () => this.jump(example), `pin is-${severity}`, remedy ?? rule),
    });
    this.pins.push(...report.slowest.rows.filter((moment) => moment.is_noticeable).map((moment) => ({
      time: moment.start_ns,
      element: button("!", () => this.showMoment(moment), "pin is-slow", `Slow: ${showTime(moment.duration_ns)}`),
    })));
    this.select(null);
    this.showCommands();
  }

  get length() {
    return this.view.end - this.view.start;
  }

  /** @param {number} start @param {number} length */
  show(start, length) {
    const { whole } = this;
    const fitted = clamp(length, SHORTEST_VIEW_NS, whole.end - whole.start);
    const from = clamp(start + (length - fitted) / 2, whole.start, whole.end - fitted);
    this.view = { start: from, end: from + fitted };
    this.hovered = null;
    hideTooltip();
    this.repaint("lanes");
  }

  /** @param {Interval} interval */
  showInterval({ start, end }) {
    this.show(start, end - start);
  }

  showAll() {
    this.showInterval(this.whole);
  }

  showCommands() {
    if (this.commands) this.centre(this.commands, 1.04 * (this.commands.end - this.commands.start));
  }

  /** By default about the selection, if that is in view. @param {number} factor @param {number} [about] */
  zoom(factor, about = this.focusTime()) {
    const length = Math.max(this.length / factor, SHORTEST_VIEW_NS);
    this.show(about - ((about - this.view.start) * length) / this.length, length);
  }

  focusTime() {
    const { start, end } = this.selected ? intervalOf(this.selected) : this.view;
    const middle = (start + end) / 2;
    return middle >= this.view.start && middle <= this.view.end ? middle : this.view.start + this.length / 2;
  }

  /** @param {number} views */
  pan(views) {
    this.show(this.view.start + views * this.length, this.length);
  }

  /** @param {Interval} interval @param {number} [length] */
  centre({ start, end }, length = 1.5 * (end - start)) {
    this.show((start + end - length) / 2, length);
  }

  /** @param {Spot | null} spot */
  select(spot) {
    this.selected = spot;
    this.repaint();
    if (!spot) return fill(this.detail, el("p", "faint", "Hover over a call or a gap, or select it, for its details."));
    const description = describeSpot(spot);
    description.facts.push(...furtherFacts(spot, this.names));
    fill(this.detail, ...descriptionParts(description));
  }

  /** Selects a spot, and moves only as far as is needed to see it. @param {Spot} spot */
  reveal(spot) {
    const interval = intervalOf(spot);
    this.select(spot);
    if (interval.end < this.view.start || interval.start > this.view.end) this.centre(interval, this.length);
    this.stage.scrollTop = spot.row.top - this.stage.clientHeight / 3;
  }

  /** Shows a call among enough of its neighbours to see the pattern. @param {number} number */
  jump(number) {
    const call = this.calls[number];
    const spot = spotOfCall(this.lanes, call);
    const { slices } = spot.row;
    const interval = { start: call.host.start, end: Math.max(call.host.end, call.device?.end ?? 0) };
    const around = slices[Math.min(spot.index + NEIGHBOURS, slices.length - 1)].end -
      slices[Math.max(spot.index - NEIGHBOURS, 0)].start;
    const length = interval.end - interval.start;
    this.bringHere(interval, clamp(around, 2 * length, 2 * NEIGHBOURS * length), spot);
  }

  /** Its longest call, or if none is drawn, the time of its first. @param {Placed} site */
  showSite(site) {
    if (site.example !== null) return this.jump(site.example);
    const time = site.first_ns ?? 0;
    const { row, index } = nearestSpot(this.lanes[0].rows[0], time);
    const near = row.slices[index];
    this.bringHere({ start: time, end: time }, 3 * Math.max(time - near.start, near.end - time));
    fill(this.detail, ...descriptionParts(describeUndrawnSite(site)));
  }

  /** Selects the range too, if it is drawn on its own. @param {Interval} interval of one visit */
  showScope(interval) {
    const spots = this.lanes.flatMap((lane) => lane.scopeRows).map((row) => nearestSpot(row, interval.end));
    this.bringHere(interval, undefined,
      spots.find((spot) => intervalOf(spot).start === interval.start && intervalOf(spot).end === interval.end));
  }

  /** A command's call may be long before it runs, and must be in the interval too. @param {SlowMoment} moment */
  intervalAround({ start_ns: start, duration_ns: duration, example }) {
    const called = example === null ? start : this.calls[example].host.start;
    return { start: Math.min(called, start - duration / 4), end: start + 1.25 * duration };
  }

  /** @param {SlowMoment} moment */
  showMoment(moment) {
    const interval = this.intervalAround(moment);
    const spot = moment.example === null ? undefined : spotOfCall(this.lanes, this.calls[moment.example]);
    this.bringHere(interval, 1.1 * (interval.end - interval.start), spot);
  }

  /**
   * Brings the reader here from elsewhere on the page. The browser's Back undoes it.
   * @param {Interval} interval @param {number} [length] @param {Spot} [spot]
   */
  bringHere(interval, length, spot) {
    history.replaceState(this.remember(document.activeElement), "");
    history.pushState(null, ""); // before anything moves, as this is when the browser notes the scroll
    this.centre(interval, length);
    if (spot) this.reveal(spot);
    else this.select(null);
    history.replaceState(this.remember(this.marks), "");
    this.paint();
    this.marks.closest(".card")?.scrollIntoView({ block: "nearest" });
    this.detail.scrollIntoView({ block: "nearest" });
    this.marks.focus({ preventScroll: true });
  }

  /** Gives the state for an entry in the browser's history. @param {Element | null} focus */
  remember(focus) {
    return { entry: this.earlierViews.push({ view: this.view, selected: this.selected, focus }) - 1 };
  }

  /** The browser itself scrolls back. @param {{entry: number} | null} state */
  recall(state) {
    const entry = state && this.earlierViews[state.entry];
    if (!entry) return;
    this.showInterval(entry.view);
    this.select(entry.selected);
    this.paint();
    if (entry.focus instanceof HTMLElement) entry.focus.focus({ preventScroll: true });
  }

  /** Gives the keys and the wheel back to the page. */
  leave() {
    this.select(null);
    this.marks.blur();
  }

  /** The next interval that is kept call by call. */
  nextDetail() {
    this.showInterval(this.detailed.find((interval) => interval.start > this.view.start + 1) ?? this.detailed[0]);
  }

  restyle() {
    this.colours = resolveColours(PAINT_COLOURS);
    this.stale.map = this.stale.lanes = true;
    this.paint();
  }

  /** Marks are on a canvas of their own, so that a hover costs the same in any run. @param {"lanes"} [part] */
  repaint(part) {
    if (part) this.stale[part] = true;
    if (!this.stale.isScheduled) requestAnimationFrame(() => this.paint());
    this.stale.isScheduled = true;
  }

  paint() {
    const { view, colours, highlight, lanes, stale } = this;
    stale.isScheduled = false;
    if (!this.canvas.clientWidth) return;
    if (stale.map) paintMap(takeBrush(this.map, this.whole, colours, highlight), lanes, this.detailed);
    if (stale.lanes) {
      const { scrollTop, clientHeight } = this.stage;
      paintLanes(takeBrush(this.canvas, view, colours, highlight),
        lanes.filter(({ top, height }) => top + height > scrollTop && top < scrollTop + clientHeight));
      paintRuler(takeBrush(this.ruler, view, colours, highlight));
      this.placeElements();
    }
    stale.map = stale.lanes = false;
    const brush = takeBrush(this.marks, view, colours, highlight);
    if (this.hovered) paintMark(brush, lanes, this.hovered);
    if (this.selected) paintMark(brush, lanes, this.selected, 2);
    if (this.range) paintRange(brush, this.range);
  }

  placeElements() {
    const { view, whole, length } = this;
    this.frame.style.left = `${(100 * (view.start - whole.start)) / (whole.end - whole.start)}%`;
    this.frame.style.width = `${(100 * length) / (whole.end - whole.start)}%`;
    this.readout.value = `${showTime(length)} from ${showInstant(view.start, length / 100, view.end)}`;
    withAttributes(this.readout, { "data-start": view.start, "data-end": view.end });
    // Writing the same text again would drop the reader's selection of it.
    const command = narrowingCommand(view);
    if (this.command.textContent !== command) this.command.textContent = command;
    this.commandLine.hidden = length >= whole.end - whole.start;
    this.placePins();
  }

  /** Pins that would cover each other stand side by side, and the first findings have the first choice. */
  placePins() {
    const width = this.canvas.clientWidth - PIN_WIDTH;
    /** @type {number[]} */
    const taken = [];
    for (const { time, element } of this.pins) {
      const share = (time - this.view.start) / this.length;
      const place = [0, 1, 2, -1, -2].map((step) => Math.min(share * (width + PIN_WIDTH), width) + step * PIN_WIDTH)
        .find((x) => x >= 0 && x <= width && taken.every((other) => Math.abs(other - x) > PIN_WIDTH - 1));
      element.hidden = share < 0 || share > 1 || place === undefined;
      if (element.hidden || place === undefined) continue;
      element.style.left = `${place}px`;
      taken.push(place);
    }
  }
}
