// What the page says to change, and where the time went, agree with the JSON report.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { browser, demo, pixelsOf, shows } from "./reading.mjs";
import { fitsEveryWidth } from "./widths.mjs";

const SAFETIES = { safe: "safe", check: "check first", redesign: "a redesign" };

function unfoldAll() {
  return browser.evaluate(() => document.querySelectorAll("details").forEach((each) => (each.open = true)));
}

export const advice = {
  async plan() {
    await browser.open("demo.html");
    const listed = demo.findings.filter((finding) => !finding.outdone && !finding.minor);
    assert.equal((await browser.texts(".plan > .finding")).length, listed.filter(({ plan }) => plan !== null).length);
    await unfoldAll();
    const cards = await browser.texts(".finding");
    assert(demo.findings.some(({ edits }) => edits.length));
    listed.forEach((finding, index) => {
      const card = cards.find((text) => text.startsWith(`${index + 1}\n`));
      const edits = finding.edits.filter(({ inherited }) => !inherited);
      for (const wanted of [SAFETIES[finding.safety], finding.assumes, finding.assumes && finding.settled_by,
        ...edits.flatMap(({ action, text, site, source }) => [action, text, `demo.c:${site.line}`, source])]) {
        assert(!wanted || card.includes(wanted), `finding ${index + 1} lacks ${wanted}: ${card}`);
      }
    });
    await shows(".figures", /Safe fixes save\s+10\d ms/);
    await browser.click(".edits button");
    await shows(".detail", `demo.c:${listed[0].edits[0].site.line}`);
    await browser.open("unsure.html");
    await shows(".figures", "All fixes save up to");
    await shows(".finding", "check first", "Assumes");
  },

  async stacks() {
    await browser.open("demo.html");
    const { stack, site } = demo.findings[0];
    assert(stack.length > 1);
    await browser.click(".finding .stack summary");
    const frames = await browser.texts(".finding .stack li");
    assert.equal(frames.length, stack.length);
    stack.forEach(({ line }, depth) => assert(!line || frames[depth].includes(`:${line}`)));
    await shows(".finding .stack .strong", `demo.c:${site.line}`);
    await browser.click(".jump");
    await browser.click(".detail .stack summary");
    assert.deepEqual(await browser.texts(".detail .stack li"), frames);
  },

  async ranges() {
    await browser.open("service.html");
    await shows(".split", "of busy time", /asleep in \d+ rests/);
    await shows("#findings", /Saves\s+.* for each request/);
    await shows("#ranges tbody", /request\s+200\s/, /request › upload\s+200\s/);
    await browser.click("#ranges tbody tr:last-child button");
    await shows(".detail", /^upload\s+Interval\s+\d+ us/);
    assert(await pixelsOf("scope") > 5000);
    await browser.press("ArrowUp");
    await shows(".detail", /^request/);
    await browser.press("ArrowDown", "ArrowDown");
    await shows(".detail", /^clEnqueueWriteBuffer/);
    await fitsEveryWidth("service.html");
  },

  async moments() {
    await browser.open("stall.html");
    await shows(".moment", /^1\.02 s\s*usually 2\d\.\d us/, /At \d\d:\d\d:\d\d.* kernel step/);
    writeFileSync("moment.txt", `${await browser.text(".moment code")}\n`);
    for (const link of [".moment .jump", ".pin.is-slow"]) {
      await browser.click(link);
      await shows(".detail", "clEnqueueNDRangeKernel", /On the device\s+1\.02 s/);
      await browser.press("Escape");
    }
    await fitsEveryWidth("stall.html");
  },

  async crowded() {
    await browser.open("crowded.html");
    await shows("#summary", /crowded machine[^]*The machine (was|seems to have been) crowded[^]*Where the/);
    assert.doesNotMatch(await browser.text("h1"), /crowded/);
    await shows(".machine", /Load\s+\d/, /Cores\s+\d/);
  },

  async narrowed() {
    await browser.open("narrowed.html");
    await shows("main", /^Part of the run: 0\.012\d* s to 0\.014\d* s/);
    assert.doesNotMatch(await browser.text("main"), /healthy|Whole run|first use \(inferred\)/);
    const { names } = JSON.parse(/id="data".*?>(.*)<\/script>/.exec(readFileSync("narrowed.html", "utf8"))[1]);
    assert(names.includes("non-blocking") && !names.some((name) => /first (launch|use)/.test(name)));
  },

  async hot_lines() {
    await browser.open("demo.html");
    const [top] = demo.hot_lines;
    await shows("#lines tbody tr:first-child", "Latency", top.function, `demo.c:${top.site.line}`,
      `${Math.round((100 * top.ns) / demo.time.total_ns)}%`);
    await browser.click("#lines td button");
    await shows(".detail", top.function);
  },
};
