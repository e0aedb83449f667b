/** The sender's side. */

import {
  type Arguments,
  integer,
  type Seed,
  type Settings,
  seedNumber,
  settings,
  step,
} from "./arguments.js";
import packed from "./encoder-module.js";
import { Handle, type Sample } from "./handle.js";
import * as kinds from "./kinds.js";
import { Side } from "./side.js";

/** @internal */
export const side = new Side("encoder", packed);

export interface EncoderOptions extends Settings {
  /** The receiver's too. Messages that share one have correlated samples, so give each its own. */
  seed: Seed;
}

/**
 * Writes steps into one message. Each gives the sample that the decoder will get, and a refused one
 * leaves the encoder as it was. `finish` or `free` gives its memory back, or else the garbage collector.
 */
export class Encoder {
  readonly #handle: Handle;

  constructor(options: EncoderOptions);
  /** @internal */
  constructor(handle: Handle);
  constructor(options: EncoderOptions | Handle) {
    if (options instanceof Handle) {
      this.#handle = options;
      return;
    }
    const { seed, ...rest } = { ...options };
    const { inputs, numbers } = settings(rest);
    this.#handle = Handle.open(side, {
      inputs,
      numbers: [seedNumber(seed, side.instance), ...numbers],
    });
  }

  /** Adds a step of any kind, whose sample has `count` elements. */
  step(kind: string, named: Arguments, count: number): Sample {
    return this.#handle.step(kind, named, count);
  }

  gaussian(step: kinds.GaussianStep): Float64Array {
    return this.#handle.step(...kinds.gaussian(step)) as Float64Array;
  }

  /** Independent elements of any continuous distributions. */
  continuous(step: kinds.ContinuousStep): Float64Array {
    return this.#handle.step(...kinds.continuous(step)) as Float64Array;
  }

  /** Gives zeros and ones. */
  bernoulli(step: kinds.BernoulliStep): Uint8Array {
    return this.#handle.step(...kinds.bernoulli(step)) as Uint8Array;
  }

  /** Gives a symbol for each row. */
  categorical(step: kinds.CategoricalStep): Uint32Array {
    return this.#handle.step(...kinds.categorical(step)) as Uint32Array;
  }

  /** Adds an integer. One below `count` takes log2(`count`) bits. Without that, small ones cost least. */
  index(index: number | bigint, count?: number | bigint): void {
    this.#handle.step("index", { index: integer("index", index), count }, 1);
  }

  /** Adds at most three bytes that vouch for the steps so far. The decoder reads them at the same place. */
  checkpoint(): void {
    this.#handle.call("checkpoint");
  }

  /** Gives a packet that completes the steps so far. The packets, joined, are the start of the message. */
  flush(): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#handle.call("flush")[0]);
  }

  /** The whole message so far. More steps may follow. */
  message(): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#handle.call("message")[0]);
  }

  /** Gives the whole message, and frees the encoder. */
  finish(): Uint8Array<ArrayBuffer> {
    const message = this.message();
    this.free();
    return message;
  }

  /** The length of `message()`. */
  get bits(): number {
    return this.#total(0);
  }

  /** The sum of KL(q‖p) over the steps so far. */
  get klBits(): number {
    return this.#total(1);
  }

  /** How much of `klBits` the samples show. Without a budget it is all. */
  get deliveredBits(): number {
    return this.#total(2);
  }

  #total(place: number): number {
    return new DataView(this.#handle.call("totals")[0]).getFloat64(8 * place, true);
  }

  /** An independent encoder with the same steps. Keeping the shorter of two tries biases the sample. */
  copy(): Encoder {
    return new Encoder(this.#handle.copy());
  }

  free(): void {
    this.#handle.free();
  }
}

/** A message of one step. */
export interface Encoded {
  /** What to send. */
  data: Uint8Array<ArrayBuffer>;
  /** What the receiver will get. */
  sample: Float64Array;
  klBits: number;
  deliveredBits: number;
}

/** Writes a message of one Gaussian step. */
export function encodeGaussian(options: kinds.GaussianStep & EncoderOptions): Encoded {
  const { seed, method, effort, check, ...step } = { ...options };
  const encoder = new Encoder({ seed, method, effort, check });
  try {
    const sample = encoder.gaussian(step);
    const { klBits, deliveredBits } = encoder;
    return { data: encoder.message(), sample, klBits, deliveredBits };
  } finally {
    encoder.free();
  }
}

/** About how many bits `encodeGaussian` would give its message, without any search. */
export function estimateBits(options: kinds.GaussianStep & Settings): number {
  const { method, effort, check, ...rest } = { ...options };
  const [first, second] = [settings({ method, effort, check }), step(...kinds.gaussian(rest))];
  const [bits] = side.instance.call("estimate", {
    numbers: [...first.numbers, ...second.numbers],
    inputs: [...first.inputs, ...second.inputs],
  });
  return new DataView(bits).getFloat64(0, true);
}
