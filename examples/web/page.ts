/** The page: it hands a photograph to a worker, and plays the frames that come back. */

import builtIn from "./astronaut.jpg";
import { SIDE } from "./transform.js";
import type { Frame, Job } from "./worker.js";

/** The worker's script. `build.sh` puts it here, so that the page also runs from a file. */
declare const WORKER: string;

const FRAME_MILLISECONDS = 280;

const element = <T = HTMLElement>(id: string) => document.getElementById(id) as T;
const context = (id: string) =>
  element<HTMLCanvasElement>(id).getContext("2d") as CanvasRenderingContext2D;
const [slider, picker] = [element<HTMLInputElement>("step"), element<HTMLInputElement>("file")];
const script = URL.createObjectURL(new Blob([WORKER], { type: "text/javascript" }));

let worker: Worker | undefined;
let frames: Frame[] = [];
/** The steps that the page shows, and whether it moves on by itself. */
let [shown, isPlaying] = [0, true];

function write(id: string, text: string): void {
  element(id).textContent = text;
}

function show(steps: number): void {
  const frame = frames[steps - 1];
  shown = steps;
  context("sample").putImageData(new ImageData(frame.sample, SIDE), 0, 0);
  context("denoised").putImageData(new ImageData(frame.denoised, SIDE), 0, 0);
  slider.max = `${frame.steps}`;
  slider.value = `${steps}`;
  write("place", `Step ${steps} of ${frame.steps}`);
  write("ratio", (frame.bytes / frame.klBytes).toFixed(2));
  write("same", frame.isSame ? "Both sides have this sample, bit for bit." : "The sides DIFFER.");
  const longest = Math.max(frame.bytes, frame.klBytes);
  for (const size of ["bytes", "klBytes"] as const) {
    write(size, Math.round(frame[size]).toLocaleString("en"));
    element(`${size}-bar`).style.width = `${(100 * frame[size]) / longest}%`;
  }
}

/** Starts afresh with the photograph that the page shows, and a new seed. */
function send(): void {
  worker?.terminate();
  [frames, shown, isPlaying] = [[], 0, true];
  write("problem", "");
  worker = new Worker(script);
  worker.onerror = ({ message }) => write("problem", message);
  worker.onmessage = ({ data }: MessageEvent<Frame | string>) => {
    if (typeof data === "string") write("problem", data);
    else frames.push(data);
  };
  const job: Job = {
    pixels: context("photograph").getImageData(0, 0, SIDE, SIDE).data,
    seed: crypto.getRandomValues(new Uint32Array(1))[0],
  };
  worker.postMessage(job);
}

/** Sends the middle square of a picture. */
async function open(address: string, name?: string): Promise<void> {
  const image = Object.assign(new Image(), { src: address });
  try {
    await image.decode();
  } catch {
    return write("problem", `This browser cannot read ${name} as a picture. Try a JPEG or a PNG.`);
  }
  const canvas = context("photograph");
  const scale = SIDE / Math.min(image.width, image.height);
  const [width, height] = [scale * image.width, scale * image.height];
  Object.assign(canvas, { fillStyle: "white", imageSmoothingQuality: "high" });
  canvas.fillRect(0, 0, SIDE, SIDE);
  canvas.drawImage(image, (SIDE - width) / 2, (SIDE - height) / 2, width, height);
  send();
}

picker.onchange = async () => {
  const file = picker.files?.[0];
  if (!file) return;
  const address = URL.createObjectURL(file);
  await open(address, file.name);
  URL.revokeObjectURL(address);
  picker.value = "";
};
element("pick").onclick = () => picker.click();
element("again").onclick = send;
slider.oninput = () => {
  // A drag past the frames that have come goes on playing from the last.
  isPlaying = slider.valueAsNumber > frames.length;
  if (frames.length) show(Math.min(slider.valueAsNumber, frames.length));
};
setInterval(() => {
  if (isPlaying && shown < frames.length) show(shown + 1);
}, FRAME_MILLISECONDS);

open(builtIn);
