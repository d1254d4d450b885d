// The timeline's section: the viewer with its tools, its legend and its notes.
import { control } from "./controls.js";
import { ACTIVITIES } from "./data.js";
import { button, el, fill, section, swatch, withAttributes } from "./dom.js";
import { onThemeChange } from "./theme.js";

/** @import { Report } from "./data.js" */
/** @import { Viewer } from "./viewer.js" */

const KEY_HELP = [
  ["+ −", "zoom"], ["A D", "pan"], ["← → ↑ ↓", "select"], ["Enter", "zoom to it"], ["0", "see all"],
  ["Esc", "leave"], ["Ctrl", "and wheel: zoom"], ["Shift", "and drag: a range"],
];

/** Pressing an activity dims the others, so that none has to be told by its colour. @param {Viewer} viewer */
function legend(viewer) {
  const present = new Set();
  for (const row of viewer.lanes.flatMap((lane) => lane.rows)) {
    for (const { call, block } of row.slices) {
      if (call) present.add(call.activity);
      block?.activityNs.forEach((ns, activity) => ns > 0 && present.add(activity));
    }
  }
  const toggles = ACTIVITIES.map(({ key, label }, activity) => {
    const toggle = button(label, () => {
      viewer.highlight = viewer.highlight === activity ? null : activity;
      toggles.forEach((each, i) => each.setAttribute("aria-pressed", String(i === viewer.highlight)));
      viewer.restyle();
    });
    toggle.prepend(swatch(key));
    toggle.hidden = !present.has(activity);
    return withAttributes(toggle, { "aria-pressed": "false", title: "Dim the others" });
  });
  return el("div", "legend", ...toggles,
    el("span", "", el("i", "swatch stalled"), "Host stalled"), el("span", "", el("i", "swatch idle"), "Queue idle"));
}

/** @param {Viewer} viewer @param {string} wholeName */
function tools(viewer, wholeName) {
  return el("div", "tools",
    viewer.detailed.length > 0 && button("Next detail", () => viewer.nextDetail()),
    button("−", () => viewer.zoom(0.5), "sign", "Zoom out"),
    button("+", () => viewer.zoom(2), "sign", "Zoom in"),
    viewer.commands && button("Commands", () => viewer.showCommands()),
    button(wholeName, () => viewer.showAll()));
}

/** @param {Viewer} viewer */
function stage(viewer) {
  const labels = viewer.lanes.map(({ name, owner, height }) => {
    const label = withAttributes(el("div", "", el("b", "", name), el("small", "", owner)), { title: owner });
    label.style.height = `${height}px`;
    return label;
  });
  viewer.stage.addEventListener("scroll", () => viewer.repaint("lanes"));
  fill(viewer.stage,
    el("div", "band top", el("div", "gutter", viewer.pins.length > 0 && el("small", "", "Examples")),
      el("div", "track", viewer.ruler,
        viewer.pins.length > 0 && el("div", "pins", ...viewer.pins.map((pin) => pin.element)))),
    el("div", "band", el("div", "labels", ...labels), el("div", "track", viewer.canvas, viewer.marks)));
  return viewer.stage;
}

/** @param {Report} report @param {Viewer} viewer */
export function timelineSection(report, viewer) {
  if (!viewer.lanes.length) return section("timeline", "Timeline", null, el("p", "card empty", "No call to show."));
  control(viewer);
  onThemeChange(() => viewer.restyle());
  new ResizeObserver(() => viewer.restyle()).observe(viewer.stage);
  const keys = el("p", "keys", ...KEY_HELP.map(([names, action]) =>
    el("span", "", ...names.split(" ").map((name) => el("kbd", "", name)), action)));
  withAttributes(viewer.marks, { "aria-describedby": (keys.id = "keys") });
  const wholeName = report.part ? "Whole part" : "Whole run";
  const notes = [
    ...report.timeline.merges,
    viewer.detailed.length > 0 && "Marks under the map show the intervals that are kept call by call.",
    report.lacks_names && "There are too many names to hold them all.",
  ];
  return section("timeline", "Timeline",
    "Host threads, then device queues. Where calls are too thin to draw, height is the share of time they take.",
    el("div", "card timeline",
      el("div", "toolbar", legend(viewer), tools(viewer, wholeName)),
      el("div", "band map-band", el("div", "gutter", el("small", "", wholeName)),
        el("div", "track", viewer.map, viewer.frame)),
      stage(viewer), viewer.detail, el("p", "in-view", viewer.readout, viewer.commandLine)),
    keys,
    notes.some(Boolean) && el("p", "note merges", notes.filter(Boolean).join(" ")));
}
