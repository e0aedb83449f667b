/** The life of an encoder or a decoder in the module's memory. */

import { type Arguments, step } from "./arguments.js";
import { StateError } from "./errors.js";
import { type Instance, type Request, text } from "./instance.js";
import type { Role, Side } from "./side.js";

const SAMPLES = { Float64Array, Uint8Array, Uint32Array, BigUint64Array };

/** Real numbers, bits, symbols or indices, as the kind of step has it. */
export type Sample = Float64Array | Uint8Array | Uint32Array | BigUint64Array;

type Place = { instance: Instance; role: Role; address: number };

const release = ({ instance, role, address }: Place) =>
  instance.call(`${role}_free`, { numbers: [address] });

const forgotten = new FinalizationRegistry(release);

export class Handle {
  readonly #place: Place;
  #state: "ready" | "in use" | "finished" | "broken by an earlier failure" = "ready";

  static open({ role, instance }: Side, request: Request): Handle {
    return new Handle(instance, role, instance.call(`${role}_new`, request)[0]);
  }

  private constructor(instance: Instance, role: Role, address: ArrayBuffer) {
    this.#place = { instance, role, address: new DataView(address).getUint32(0, true) };
    forgotten.register(this, this.#place, this);
  }

  call(verb: string, request: Request = {}): [ArrayBuffer, ...ArrayBuffer[]] {
    const { instance, role, address } = this.#place;
    if (this.#state !== "ready") throw new StateError(`the ${role} is ${this.#state}`);
    const numbers = [address, ...(request.numbers ?? [])];
    this.#state = "in use";
    try {
      return instance.call(`${role}_${verb}`, { ...request, numbers }, () => {
        // It may be half changed, and so is not even freed. It goes with its instance.
        this.#state = "broken by an earlier failure";
        forgotten.unregister(this);
      });
    } finally {
      if (this.#state === "in use") this.#state = "ready";
    }
  }

  step(kind: string, named: Arguments, count: unknown): Sample {
    const [type, sample] = this.call("step", step(kind, named, count));
    return new SAMPLES[text(type) as keyof typeof SAMPLES](sample as ArrayBuffer);
  }

  copy(): Handle {
    return new Handle(this.#place.instance, this.#place.role, this.call("copy")[0]);
  }

  free(): void {
    if (this.#state === "in use") throw new StateError(`the ${this.#place.role} is in use`);
    if (this.#state !== "ready") return;
    this.#state = "finished";
    forgotten.unregister(this);
    release(this.#place);
  }
}
