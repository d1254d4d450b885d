// Getting about a run, and out of the page with a command for a part of it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { THREAD, browser, demo, near, shows, view, writeSite } from "./reading.mjs";

function boxOf(selector) {
  return browser.evaluate((one) => document.querySelector(one).getBoundingClientRect().toJSON(), selector);
}

/** Whether the page keeps a plain turn of the wheel over the timeline to itself. */
function takesWheel() {
  return browser.evaluate(() => !document.querySelector(".marks")
    .dispatchEvent(new WheelEvent("wheel", { deltaY: 1, cancelable: true })));
}

function nanoseconds(text) {
  const [number, unit] = text.split(" ");
  return number * { ns: 1, us: 1e3, ms: 1e6, s: 1e9 }[unit];
}

export const navigation = {
  async range() {
    await browser.open("demo.html");
    assert.equal(await browser.text(".in-view .command"), "");
    await browser.drag(await browser.pointIn(".ruler", 0.5), await browser.pointIn(".ruler", 0.6));
    const range = await view();
    await shows(".in-view .command", /^cltap report TRACE --from [\d.]+ms --to [\d.]+ms/);
    writeFileSync("range.txt", `${await browser.text(".in-view .command code")}\n${range.start} ${range.end}\n`);
    await browser.press("+");
    near((await view()).length, range.length / 2);
    await browser.click(".in-view .command button");
    assert.equal(await browser.evaluate(() => String(getSelection())), await browser.text(".in-view .command code"));
  },

  async gaps() {
    await browser.open("habits.html");
    await browser.click("#waits td button");
    await browser.press("-", "-", "-", "-", "-");
    const seen = [];
    for (let step = 0; step < 8; step++) {
      await browser.press("ArrowRight");
      seen.push(await browser.text(".detail"));
    }
    const gap = seen.findIndex((text) => /^Between OpenCL calls\s+Interval\s+(9\d\d us|1\.\d\d ms)/.test(text));
    assert(gap >= 0, `the keys met no gap: ${seen}`);
    assert.match(seen[gap], /After\s+cl\w+ in .*vendor_habits\.c:\d+\)\s+Before\s+clEnqueueMarkerWithWaitList/);
    await browser.press(...Array(7 - gap).fill("ArrowLeft"), "Enter");
    assert.equal(await browser.text(".detail"), seen[gap]);
    await browser.mouse("mouseMoved", await browser.pointIn(".marks", 0.5, THREAD));
    await shows("#tooltip", "Between OpenCL calls");
  },

  async left_out() {
    await browser.open("scoped.html");
    await browser.click("#waits td button");
    const seen = [];
    for (const keys of [["ArrowRight"], ["ArrowDown"]]) {
      await browser.press(...keys);
      for (let step = 0; step < 18; step++) {
        await browser.press("ArrowRight");
        seen.push(await browser.text(".detail"));
      }
    }
    assert(seen.some((text) => /^Not in this report[^]*Left out\s+50\.\d ms/.test(text)), `${seen}`);
    assert(!seen.some((text) => /^(Between OpenCL calls|Queue idle)\s+Interval\s+5\d\.\d ms/.test(text)), `${seen}`);
  },

  async site_links() {
    await browser.open("demo.html");
    await browser.click("#sites .table-tools button");
    assert.equal((await browser.texts("#sites td button")).length, demo.sites.length);
    await browser.click("#sites input");
    await browser.press(..."setkernelarg");
    const [place] = await browser.texts("#sites td button");
    await browser.click("#sites td button");
    await shows(".detail", "clSetKernelArg", place, /First called\s+at 10\.\d+ ms/);
    const { start, end } = await view();
    assert(start > 1e6 && end < 2e7, "the view must be near the first call");
  },

  async back() {
    await browser.open("demo.html");
    const whole = await view();
    await browser.pointIn("#kernels td button");
    const { top } = await boxOf("#kernels");
    await browser.click("#kernels td button");
    assert((await view()).length < whole.length / 2);
    await browser.back();
    assert.deepEqual(await view(), whole);
    assert(Math.abs((await boxOf("#kernels")).top - top) < 2, "Back must return to the table");
  },

  async steady_buttons() {
    for (const width of [400, 800, 1366]) {
      await browser.resize(width, 800);
      await browser.open("demo.html");
      const whole = await view();
      const point = await browser.pointIn('[aria-label="Zoom in"]');
      const box = await boxOf('[aria-label="Zoom in"]');
      for (let click = 0; click < 4; click++) await browser.drag(point, point);
      assert.deepEqual(await boxOf('[aria-label="Zoom in"]'), box);
      near((await view()).length, whole.length / 16);
    }
  },

  async short_window() {
    await browser.resize(1366, 650);
    await browser.open("queues.html");
    await browser.click("#kernels td button");
    const [detail, stage, header] = [await boxOf(".detail"), await boxOf(".stage"), await boxOf("header")];
    assert(detail.bottom <= 650 && stage.top >= header.bottom && stage.height > 200, "the values must be on screen");
    assert(await takesWheel());
    await browser.press("Escape");
    assert(!await takesWheel());
  },

  async tap() {
    await browser.resize(400, 800);
    await browser.open("demo.html");
    await browser.tap(await browser.pointIn(".plot .dot:not(.first)"));
    await browser.evaluate(async () => {
      for (let frames = 0; frames < 300 && !document.querySelector(".detail strong"); frames++) {
        await new Promise(requestAnimationFrame);
      }
    });
    await shows(".detail", writeSite);
  },

  async figures() {
    await browser.open("habits.html");
    await browser.click("#kernels td button");
    const [, called, started] = /In the call\s.*from (.*)[^]*On the device\s.*from (.*)/
      .exec(await browser.text(".detail"));
    assert(nanoseconds(called) < nanoseconds(started), `called at ${called}, but started at ${started}`);
    assert.doesNotMatch(await browser.text("main"), /\b0\.00 \w?B\/s/);
  },
};
