// Drives the page in $PAGE, from the disk, in the Chromium that $CHROMIUM names.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
page.setDefaultTimeout(180_000);
const [requests, errors, workers] = [[], [], []];
page.on("request", (request) => requests.push(request.url()));
page.on("pageerror", (error) => errors.push(error));
page.on("worker", (worker) => workers.push(worker));
await page.goto(pathToFileURL(`${process.env.PAGE}/index.html`).href);

const ended = () => page.getByText(/^Step (\d+) of \1$/).waitFor();
const size = async (id) => Number((await page.textContent(id)).replaceAll(",", ""));

/** The root mean square difference of a canvas from the photograph, in levels of 255. */
const distance = (id) =>
  page.evaluate((id) => {
    const [a, b] = [id, "photograph"].map(
      (it) => document.getElementById(it).getContext("2d").getImageData(0, 0, 256, 256).data,
    );
    return Math.sqrt(a.reduce((sum, it, i) => sum + (it - b[i]) ** 2, 0) / (0.75 * a.length));
  }, id);

test("the sample sharpens as bytes arrive, for about the KL", async () => {
  await ended();
  const [bytes, kl, near] = [
    await size("#bytes"),
    await size("#klBytes"),
    await distance("sample"),
  ];
  assert.ok(bytes > kl && bytes < 1.3 * kl, `${bytes} bytes for a KL of ${kl}`);
  assert.ok(near < 12, `${near}`);
  assert.match(await page.textContent("#same"), /bit for bit/);
  await page.fill("#step", "14");
  assert.ok((await size("#bytes")) < bytes / 10);
  assert.ok((await distance("sample")) > 4 * near);
  assert.ok((await distance("denoised")) < (await distance("sample")) / 2);
});

test("a file that is no picture is named", async () => {
  await page.setInputFiles("#file", { name: "<b>.png", mimeType: "", buffer: Buffer.from("text") });
  await page.getByRole("alert").getByText("cannot read <b>.png").waitFor();
});

test("the visitor's own picture is sent, whatever its shape", async () => {
  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 360, height: 90 } });
  await page.setInputFiles("#file", { name: "wide.png", mimeType: "image/png", buffer });
  await page.getByText(/^Step [1-9] of/).waitFor();
  await ended();
  assert.ok((await distance("sample")) < 12);
  assert.equal(await page.textContent("#problem"), "");
});

test("it works in workers, fits a phone, and keeps off the network", async () => {
  assert.equal(workers.length, 2);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const remote = requests.filter((url) => !/^(file|data|blob):/.test(url));
  assert.deepEqual([remote, errors], [[], []]);
});
