// Each part of the page does its job, at a desktop's width.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { CTRL, SHIFT } from "./browser.mjs";
import { QUEUE, THREAD, browser, demo, near, pixelsOf, shows, view, writeSite } from "./reading.mjs";

async function tabTo(selector) {
  for (let tabs = 0; !await browser.evaluate((one) => document.activeElement.matches(one), selector); tabs++) {
    assert(tabs < 40, `Tab does not reach ${selector}`);
    await browser.press("Tab");
  }
}

export const basics = {
  async content() {
    await browser.open("demo.html");
    assert.equal(await browser.evaluate(() => document.querySelector("h1").textContent), demo.verdict);
    await shows("#findings", demo.findings[0].message, demo.findings[0].rule, writeSite);
    await shows(".figures", demo.totals.commands.toLocaleString("en-US"));
    await shows(".labels", /Thread \d+/, "Queue 1");
    await shows("#kernels", demo.kernels[0].name);
    await shows("#buffers tbody tr:first-child", "READ_ONLY", "20 KiB");
    await shows("#environment", "Simulated GPU", "demo slow", "OCL_ICD_VENDORS=");
    assert.deepEqual(await browser.texts(".merges, .cut, #plain"), []);
    for (const colour of ["write", "kernel", "stall", "idle"]) assert(await pixelsOf(colour) > 100, colour);
  },

  async zoom() {
    await browser.open("demo.html");
    const whole = await view();
    const point = await browser.pointIn(".marks", 0.25, THREAD);
    await browser.mouse("mouseWheel", point, { deltaX: 0, deltaY: -150, modifiers: CTRL });
    const half = await view();
    near(half.length, whole.length / 2);
    near(half.start + half.length / 4, whole.start + whole.length / 4);
    await browser.drag(await browser.pointIn(".marks", 0.75, THREAD), point);
    near((await view()).start, half.start + half.length / 2);
    await browser.drag(point, await browser.pointIn(".marks", 0.5, THREAD), SHIFT);
    near((await view()).length, half.length / 4);
    await browser.drag(await browser.pointIn(".map", 0.8), await browser.pointIn(".map", 0.9));
    near((await view()).start, whole.start + 0.8 * whole.length);
    await browser.click('[aria-label="Zoom in"]');
    near((await view()).length, whole.length / 20);
    await browser.click(".tools button:last-child");
    assert.deepEqual(await view(), whole);
  },

  async jump() {
    await browser.open("demo.html");
    await browser.click(".jump");
    const { start, end, length } = await view();
    assert(start < demo.findings[0].example_ns && demo.findings[0].example_ns < end && length < 1e6);
    await shows(".detail", "clEnqueueWriteBuffer", writeSite);
    assert(await browser.evaluate(() => document.activeElement.matches(".marks") &&
      document.activeElement.getBoundingClientRect().bottom < innerHeight));
    await browser.click("#kernels td button");
    await shows(".detail", "clEnqueueNDRangeKernel", demo.kernels[0].name, "work-items");
  },

  async hover() {
    await browser.open("demo.html");
    await browser.click(".jump");
    await browser.mouse("mouseMoved", await browser.pointIn(".marks", 0.5, THREAD));
    await shows("#tooltip", "clEnqueueWriteBuffer", writeSite, /Size\s+4 B/, /Flags\s+blocking/,
      /Host stalled\s+15\.\d us/, /On the device\s+7\d\d ns/);
    await browser.mouse("mouseMoved", await browser.pointIn(".marks", 0.49, QUEUE));
    await shows("#tooltip", "Queue idle", /Interval\s+1\d\.\d us/, "Nothing enqueued", writeSite);
    await browser.mouse("mouseMoved", await browser.pointIn("#timeline h2"));
    assert.equal(await browser.text("#tooltip"), "");
  },

  async keyboard() {
    await browser.open("demo.html");
    const whole = await view();
    await tabTo(".jump");
    await browser.press("Enter");
    const [example, first] = [await view(), await browser.text(".detail")];
    await browser.press("ArrowRight");
    assert.notEqual(await browser.text(".detail"), first);
    await browser.press("ArrowLeft");
    assert.equal(await browser.text(".detail"), first);
    await browser.press("ArrowDown");
    await shows(".detail", /Lane\s+Queue 1/, "Idle before");
    await browser.press("d");
    near((await view()).start - example.start, example.length / 4);
    await browser.press("+", "+", "-");
    near((await view()).length, example.length / 2);
    await browser.press("Enter");
    assert((await view()).length < 2000);
    await browser.press("0");
    await browser.press("Escape");
    await tabTo(".plot svg");
    assert.deepEqual(await view(), whole);
    await browser.press("ArrowRight");
    await shows("#tooltip", "Ready to done", writeSite);
    await browser.press("Enter");
    await shows(".detail", writeSite);
  },

  async sort() {
    await browser.open("demo.html");
    const calls = async () => (await browser.texts("#sites td:nth-child(3)")).map((text) => +text.replace(",", ""));
    const sorted = demo.sites.map((site) => site.calls).sort((a, b) => b - a);
    await browser.click("#sites .table-tools button");
    await browser.click("#sites th:nth-child(3) button");
    assert.deepEqual(await calls(), sorted);
    await browser.press("Enter");
    assert.deepEqual(await calls(), sorted.reverse());
    assert.equal(await browser.text('#sites th[aria-sort="ascending"]'), "Calls");
    await browser.click("#sites th:last-child button");
    await browser.press("Enter");
    const times = await browser.texts("#sites td:last-child");
    assert(times[0].endsWith("ns") && times.at(-1) === "–", "what was not measured must come last");
    await browser.click("#sites input");
    await browser.press(..."finish");
    assert.deepEqual(new Set(await browser.texts("#sites td:nth-child(2)")), new Set(["clFinish"]));
  },

  async themes() {
    await browser.prefer("dark");
    await browser.open("demo.html");
    const isDark = () => browser.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 64);
    assert(await isDark() && await pixelsOf("write") > 100);
    await browser.click(".theme");
    assert(!await isDark() && await pixelsOf("write") > 100);
    await browser.click(".legend button");
    assert(await pixelsOf("write") > 100 && await pixelsOf("kernel") === 0);
  },

  async assumed() {
    await browser.open("demo.html");
    await shows(".plot:first-child", /Latency\s+15\.\d us fitted/, /Bandwidth\s+10.0 GB\/s assumed/, "break-even about");
    assert.equal((await browser.texts(".plot:first-child .cost.assumed")).length, 1);
  },

  async million() {
    await browser.open("million.html");
    await shows(".figures", "1,000,002");
    await shows(".merges", /Aggregated: .* under [\d.]+ .s.* [\d,]+ blocks/);
    await shows("#sites .cut", /first [\d,]+ of [\d,]+/);
    await shows(".plot:first-child", /Bandwidth\s+1[12]\.\d GB\/s fitted/, /break-even 1\d\d KiB/);
    await shows(".gap:first-child", "Large writes", /Achieved\s+[\d.]+ GB\/s/, /best seen\s+1[12]\.\d GB\/s/);
    const point = await browser.pointIn(".marks", 0.51, THREAD);
    await browser.drag(point, point);
    await shows("#tooltip, .detail", /\d+ calls, merged/, /--from \d+ns --to \d+ns/);
    writeFileSync("block.txt", await browser.text(".detail"));
    await browser.click(".tools button");
    await browser.press("Escape");
    await browser.mouse("mouseMoved", await browser.pointIn(".marks", 0.5, THREAD));
    await shows("#tooltip", /^clEnqueue/);
    await browser.click("#sites td button");
    await shows(".detail", /^clEnqueue/);
  },

  async markup() {
    const odd = process.env.MARKUP;
    await browser.open("odd.html");
    await shows("#kernels", odd);
    await shows("#environment", `device${odd}`, `argument${odd}`);
    await shows(".labels", `device${odd}`);
    assert((await browser.evaluate(() => document.title)).includes(odd));
    await browser.click("#kernels td button");
    await shows(".detail", odd);
    assert.equal(await browser.evaluate(() => document.querySelectorAll("u, script").length), 1);
  },

  async setup() {
    await browser.open("odd.html");
    const opening = await view();
    await browser.click(".tools button:last-child");
    assert(opening.start > 9e6 && (await view()).start < 1e6, "the view must open after the build");
  },

  async lanes() {
    await browser.open("queues.html");
    await shows(".merges", /The 77 least busy of 100 queues share one lane/);
    await browser.evaluate(() => document.querySelector(".marks").focus());
    await browser.press(...Array(30).fill("ArrowDown"), "Enter");
    await shows(".detail", /Lane\s+Queue \d+/);
    assert(await browser.evaluate(() => document.querySelector(".stage").scrollTop > 500));
    let painted = 0;
    for (const colour of ["write", "read", "copy", "kernel"]) painted += await pixelsOf(colour);
    assert(painted > 10000, "the lane that was scrolled to is blank");
  },

  async untimed() {
    await browser.open("untimed.html");
    await shows(".merges", "With no device times");
    assert(!(await browser.text(".labels")).includes("Queue"));
    await browser.click("#kernels td button");
    await shows(".detail", /On the device\s+not measured/);
  },

  async empty() {
    await browser.open("empty.html");
    await shows("main", "No call to show", "No write, read or copy was timed");
  },

  async scriptless() {
    await browser.open("odd.html", { scripts: false });
    await shows("#plain", "small-transfers", "Fix:", `device${process.env.MARKUP}`);
    assert.deepEqual(await browser.texts("u"), []);
  },
};
