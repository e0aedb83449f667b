/** Sends one photograph, and reports each step as the receiver sees it. */

import { init } from "rcc-codec";
import { Receiver, Sender, STEPS } from "./chain.js";
import { toPixels, toWaves } from "./transform.js";

export interface Job {
  pixels: Uint8ClampedArray;
  seed: number;
}

/** The receiver's state after a step. Sizes are sums over the steps so far. */
export interface Frame {
  steps: number;
  sample: Uint8ClampedArray<ArrayBuffer>;
  denoised: Uint8ClampedArray<ArrayBuffer>;
  bytes: number;
  klBytes: number;
  /** Whether the sample is the sender's, bit for bit. */
  isSame: boolean;
}

async function send({ pixels, seed }: Job): Promise<void> {
  await init();
  const [sender, receiver] = [new Sender(toWaves(pixels), seed), new Receiver(seed)];
  for (let step = 0, bytes = 0; step < STEPS; step++) {
    const packet = sender.send();
    receiver.receive(packet);
    bytes += packet.length;
    // Loud noise is turned down to fit the screen's range.
    const contrast = 1 / Math.sqrt(1 + 3 * receiver.noise);
    const frame: Frame = {
      steps: STEPS,
      sample: toPixels(receiver.sample.map((z) => contrast * z)),
      denoised: toPixels(receiver.denoised()),
      bytes,
      klBytes: sender.klBits / 8,
      isSame: receiver.sample.every((z, i) => z === sender.sample[i]),
    };
    postMessage(frame, { transfer: [frame.sample.buffer, frame.denoised.buffer] });
  }
}

self.onmessage = (event) => send(event.data).catch((error) => postMessage(`${error}`));
