// Moves the timeline by pointer, wheel and keyboard.
import { describeSpot } from "./describe.js";
import { allRows, nearestSpot, neighbour, intervalOf, spotAt } from "./lanes.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { clamp } from "./units.js";

/** @import { Interval } from "./lanes.js" */
/** @import { Viewer } from "./viewer.js" */

const REACH_PIXELS = 2;
const LEAST_GAP_PIXELS = 4;
const LEAST_DRAG_PIXELS = 4;

/** @param {MouseEvent} event @param {HTMLElement} element @param {Interval} interval that the element shows */
function timeAt(event, element, { start, end }) {
  const { left, width } = element.getBoundingClientRect();
  return start + ((end - start) * (event.clientX - left)) / width;
}

/** @param {Viewer} viewer @param {MouseEvent} event */
function spotUnder(viewer, event) {
  const { top, width } = viewer.marks.getBoundingClientRect();
  const time = timeAt(event, viewer.marks, viewer.view);
  return spotAt(viewer.lanes, event.clientY - top, time, (REACH_PIXELS * viewer.length) / width);
}

/**
 * @typedef {{move: (event: PointerEvent) => void, drop?: () => void, click?: (event: PointerEvent) => void}} Gesture
 * @param {HTMLElement} element @param {(press: PointerEvent) => Gesture} begin
 */
function onGesture(element, begin) {
  element.addEventListener("pointerdown", (press) => {
    if (press.button !== 0) return;
    const gesture = begin(press);
    const ended = new AbortController();
    let isDrag = false;
    element.setPointerCapture(press.pointerId);
    element.addEventListener("pointermove", (event) => {
      isDrag ||= Math.abs(event.clientX - press.clientX) >= LEAST_DRAG_PIXELS;
      if (isDrag) gesture.move(event);
    }, { signal: ended.signal });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      element.addEventListener(type, (event) => {
        ended.abort();
        if (isDrag) gesture.drop?.();
        else if (type === "pointerup") gesture.click?.(event);
      }, { signal: ended.signal });
    }
  });
}

/** @param {Viewer} viewer @param {PointerEvent} press @returns {Gesture} */
function rangeGesture(viewer, press) {
  const from = timeAt(press, viewer.marks, viewer.view);
  return {
    move(event) {
      const to = timeAt(event, viewer.marks, viewer.view);
      viewer.range = { start: Math.min(from, to), end: Math.max(from, to) };
      viewer.repaint();
    },
    drop() {
      if (viewer.range) viewer.showInterval(viewer.range);
      viewer.range = null;
    },
  };
}

/** @param {Viewer} viewer @param {PointerEvent} press @returns {Gesture} */
function panGesture(viewer, press) {
  const { view, length, marks } = viewer;
  return {
    move: (event) => viewer.show(view.start + timeAt(press, marks, view) - timeAt(event, marks, view), length),
    click: (event) => viewer.select(spotUnder(viewer, event)),
  };
}

/** Dragging the frame moves it, and dragging elsewhere draws a new one. @param {Viewer} viewer */
function controlMap(viewer) {
  /** @param {PointerEvent} event */
  const at = (event) => clamp(timeAt(event, viewer.map, viewer.whole), viewer.whole.start, viewer.whole.end);
  onGesture(viewer.map, (press) => {
    const { view, length, whole } = viewer;
    const holdsFrame = at(press) >= view.start && at(press) <= view.end && length < whole.end - whole.start;
    return {
      move: (event) => holdsFrame ? viewer.show(view.start + at(event) - at(press), length)
        : viewer.show(Math.min(at(press), at(event)), Math.abs(at(event) - at(press))),
      click: (event) => viewer.show(at(event) - length / 2, length),
    };
  });
}

/** @param {Viewer} viewer */
function controlByPointer(viewer) {
  const { marks } = viewer;
  /** @param {MouseEvent | null} event */
  const hover = (event) => {
    viewer.hovered = event && spotUnder(viewer, event);
    if (event && viewer.hovered) showTooltip(describeSpot(viewer.hovered), event.clientX, event.clientY);
    else hideTooltip();
    viewer.repaint();
  };
  marks.addEventListener("pointermove", (event) => hover(event.buttons ? null : event));
  marks.addEventListener("pointerleave", () => hover(null));
  marks.addEventListener("dblclick", (event) => {
    const spot = spotUnder(viewer, event);
    if (spot) viewer.centre(intervalOf(spot));
  });
  // Until the timeline has the focus, a plain wheel scrolls the page past it.
  marks.addEventListener("wheel", (event) => {
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!isSideways && !event.ctrlKey && !event.metaKey && document.activeElement !== marks) return;
    event.preventDefault();
    if (isSideways) viewer.pan((event.deltaX * pixels) / marks.clientWidth);
    else viewer.zoom(2 ** clamp((-event.deltaY * pixels) / 150, -1, 1), timeAt(event, marks, viewer.view));
  }, { passive: false });
  onGesture(marks, (press) => (press.shiftKey ? rangeGesture : panGesture)(viewer, press));
  onGesture(viewer.ruler, (press) => rangeGesture(viewer, press));
}

/** The first step selects what is in the middle. @param {Viewer} viewer @param {number} along @param {number} down */
function stepSelection(viewer, along, down) {
  const rows = viewer.lanes.flatMap(allRows);
  const { selected } = viewer;
  if (!selected) return viewer.reveal(nearestSpot(rows[0], viewer.focusTime()));
  const leastGapNs = (LEAST_GAP_PIXELS * viewer.length) / viewer.marks.clientWidth;
  if (along) return viewer.reveal(neighbour(selected, along, leastGapNs));
  viewer.reveal(nearestSpot(rows[clamp(rows.indexOf(selected.row) + down, 0, rows.length - 1)], viewer.focusTime()));
}

/** @param {Viewer} viewer */
function controlByKeyboard(viewer) {
  /** @type {[keys: string[], action: (event: KeyboardEvent) => void][]} */
  const bindings = [
    [["+", "=", "w"], () => viewer.zoom(2)],
    [["-", "s"], () => viewer.zoom(0.5)],
    [["a"], () => viewer.pan(-0.25)],
    [["d"], () => viewer.pan(0.25)],
    [["0", "home"], () => viewer.showAll()],
    [["arrowleft"], (event) => (event.shiftKey ? viewer.pan(-0.25) : stepSelection(viewer, -1, 0))],
    [["arrowright"], (event) => (event.shiftKey ? viewer.pan(0.25) : stepSelection(viewer, 1, 0))],
    [["arrowup"], () => stepSelection(viewer, 0, -1)],
    [["arrowdown"], () => stepSelection(viewer, 0, 1)],
    [["enter"], () => viewer.selected && viewer.centre(intervalOf(viewer.selected))],
    [["escape"], () => viewer.leave()],
  ];
  viewer.marks.addEventListener("keydown", (event) => {
    const binding = bindings.find(([keys]) => keys.includes(event.key.toLowerCase()));
    if (!binding || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    binding[1](event);
  });
}

/** @param {Viewer} viewer */
export function control(viewer) {
  controlMap(viewer);
  controlByPointer(viewer);
  controlByKeyboard(viewer);
  for (const canvas of [viewer.map, viewer.ruler]) {
    canvas.addEventListener("pointerup", () => viewer.marks.focus({ preventScroll: true }));
  }
  addEventListener("popstate", ({ state }) => viewer.recall(state));
}
