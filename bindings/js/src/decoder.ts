/** The receiver's side. */

import {
  type Arguments,
  type Bytes,
  bytes,
  flag,
  refuseUnknown,
  type Seed,
  seedNumber,
} from "./arguments.js";
import packed from "./decoder-module.js";
import { Handle, type Sample } from "./handle.js";
import * as kinds from "./kinds.js";
import { Side } from "./side.js";

/** @internal */
export const side = new Side("decoder", packed);

export interface DecodeOptions {
  /** The sender's. */
  seed: Seed;
  /** Whether the message must have a check. It must by default. */
  check?: boolean;
  /** Whether to take whatever sample the priors give, though it is not the encoder's. */
  anyPrior?: boolean;
}

export interface DecoderOptions extends DecodeOptions {
  /** Whether the message may be cut, or is still arriving. Reading past its end is an `EndedError`. */
  partial?: boolean;
  /** Whether other bytes may follow the message. */
  prefix?: boolean;
}

/**
 * Reads an encoder's steps, in their order. Only `finish` and `checkpoint` can tell that the steps and
 * priors were the encoder's. `finish` or `free` gives its memory back, or else the garbage collector.
 */
export class Decoder {
  readonly #handle: Handle;

  constructor(data: Bytes, options: DecoderOptions);
  /** @internal */
  constructor(handle: Handle);
  constructor(data: Bytes | Handle, options?: DecoderOptions) {
    if (data instanceof Handle) {
      this.#handle = data;
      return;
    }
    const {
      seed,
      check = true,
      anyPrior = false,
      partial = false,
      prefix = false,
      ...rest
    } = {
      ...(options as DecoderOptions),
    };
    refuseUnknown(rest);
    const flags = Object.entries({ check, anyPrior, partial, prefix }).map((it) => flag(...it));
    const numbers = [seedNumber(seed, side.instance), ...flags];
    this.#handle = Handle.open(side, { numbers, inputs: [bytes(data)] });
  }

  /** Reads a step of any kind, whose sample has `count` elements. */
  step(kind: string, named: Arguments, count: number): Sample {
    return this.#handle.step(kind, named, count);
  }

  gaussian(prior: kinds.GaussianPrior): Float64Array {
    return this.#handle.step(...kinds.gaussian(prior)) as Float64Array;
  }

  continuous(prior: kinds.ContinuousPrior): Float64Array {
    return this.#handle.step(...kinds.continuous(prior)) as Float64Array;
  }

  bernoulli(prior: kinds.BernoulliPrior): Uint8Array {
    return this.#handle.step(...kinds.bernoulli(prior)) as Uint8Array;
  }

  categorical(prior: kinds.CategoricalPrior): Uint32Array {
    return this.#handle.step(...kinds.categorical(prior)) as Uint32Array;
  }

  /** Reads an integer, with the `count` that the encoder had. */
  index(count?: number | bigint): bigint {
    return this.#handle.step("index", { count }, 1)[0] as bigint;
  }

  /** Reads the encoder's checkpoint. It throws unless every step before it gave the encoder's sample. */
  checkpoint(): void {
    this.#handle.call("checkpoint");
  }

  /** Adds the next bytes of a partial message, however many. */
  feed(data: Bytes): void {
    this.#handle.call("feed", { inputs: [bytes(data)] });
  }

  /** Moves on to the next packet, where the encoder called `flush`. */
  flush(): void {
    this.#handle.call("flush");
  }

  /** Checks the whole message. If it passes, this gives its length in bytes and frees the decoder. */
  finish(): number {
    const [length] = this.#handle.call("finish");
    this.free();
    return new DataView(length).getUint32(0, true);
  }

  /** An independent decoder at the same place. */
  copy(): Decoder {
    return new Decoder(this.#handle.copy());
  }

  free(): void {
    this.#handle.free();
  }
}

/** Reads and checks a message of one Gaussian step. */
export function decodeGaussian(
  data: Bytes,
  options: kinds.GaussianPrior & DecodeOptions,
): Float64Array {
  const { seed, check, anyPrior, ...prior } = { ...options };
  const decoder = new Decoder(data, { seed, check, anyPrior });
  try {
    const sample = decoder.gaussian(prior);
    decoder.finish();
    return sample;
  } finally {
    decoder.free();
  }
}
