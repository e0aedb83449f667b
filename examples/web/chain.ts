/**
 * A photograph x, sent as a chain of samples z = x + noise, each with less noise than the last.
 * This is a diffusion codec with a fixed Gaussian in the place of a trained model.
 */

import { Decoder, Encoder, type Seed } from "rcc-codec";
import { ELEMENTS, SIDE } from "./transform.js";

/** The noise's variance before the first step, and the share of it that each step leaves. */
const [START, KEPT] = [400, 0.66];
export const STEPS = 28;

/** The prior's variance of each wave. In photographs it falls about as the frequency squared. */
const POWERS = Float64Array.from({ length: ELEMENTS }, (_, i) => {
  const [across, down] = [i % SIDE, Math.floor(i / SIDE) % SIDE];
  const square = across * across + down * down + 2;
  return [6000, 300, 40][Math.floor(i / SIDE / SIDE)] / (square * (1 + Math.sqrt(square) / 60));
});

/** What both sides know between steps. */
class Chain {
  sample: Float64Array = new Float64Array(ELEMENTS);
  /** The variance of the sample's noise. Before the first step the sample tells nothing. */
  noise = Infinity;

  /** The mean of the photograph under the prior, given the sample. */
  denoised(): Float64Array {
    return this.sample.map((z, i) => (z * POWERS[i]) / (POWERS[i] + this.noise));
  }

  /** The next sample is N(kept * sample + (1 - kept) * x, variance). */
  protected next() {
    const noise = Math.min(START, KEPT * this.noise);
    const kept = noise / this.noise;
    const towards = (x: Float64Array) => x.map((it, i) => kept * this.sample[i] + (1 - kept) * it);
    const variance = noise * (1 - kept);
    // The receiver puts its estimate in the place of x, and allows for its doubt.
    const doubt = (power: number) => ((1 - kept) * (1 - kept)) / (1 / power + 1 / this.noise);
    const pStd = POWERS.map((power) => Math.sqrt(variance + doubt(power)));
    return { noise, towards, variance, prior: { pMean: towards(this.denoised()), pStd } };
  }
}

export class Sender extends Chain {
  readonly #encoder: Encoder;
  readonly #photograph: Float64Array;

  constructor(photograph: Float64Array, seed: Seed) {
    super();
    this.#encoder = new Encoder({ seed });
    this.#photograph = photograph;
  }

  get klBits(): number {
    return this.#encoder.klBits;
  }

  /** The packet of the next step. */
  send(): Uint8Array {
    const { noise, towards, variance, prior } = this.next();
    const target = { qMean: towards(this.#photograph), qStd: Math.sqrt(variance) };
    this.sample = this.#encoder.gaussian({ ...target, ...prior });
    this.noise = noise;
    this.#encoder.checkpoint();
    return this.#encoder.flush();
  }
}

export class Receiver extends Chain {
  readonly #decoder: Decoder;

  constructor(seed: Seed) {
    super();
    this.#decoder = new Decoder(new Uint8Array(), { seed, partial: true });
  }

  receive(packet: Uint8Array): void {
    const { noise, prior } = this.next();
    this.#decoder.feed(packet);
    this.sample = this.#decoder.gaussian(prior);
    this.noise = noise;
    this.#decoder.checkpoint();
    this.#decoder.flush();
  }
}
