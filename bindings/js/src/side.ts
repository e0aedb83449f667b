/** The encoder and the decoder have a module each, so that a bundler can leave either out. */

import { StateError } from "./errors.js";
import { explain, Instance } from "./instance.js";

export type Role = "encoder" | "decoder";

const loaded: Side[] = [];

/**
 * Compiles the modules, once in each thread. They are part of the script, so nothing is fetched. A host
 * that compiles no code at run time passes its own imports of `rcc-codec/encoder.wasm` or `decoder.wasm`.
 */
export async function init(modules?: Partial<Record<Role, WebAssembly.Module>>): Promise<void> {
  const sides = loaded.filter((side) => !modules || modules[side.role]);
  await Promise.all(sides.map((side) => side.compile(modules?.[side.role])));
}

export class Side {
  readonly role: Role;
  readonly #packed: string;
  #compiling?: Promise<WebAssembly.Module>;
  #module?: WebAssembly.Module;
  #instance?: Instance;

  constructor(role: Role, packed: string) {
    this.role = role;
    this.#packed = packed;
    loaded.push(this);
  }

  async compile(given?: WebAssembly.Module): Promise<void> {
    this.#compiling ??= given ? Promise.resolve(given) : unpack(this.#packed);
    this.#module = await this.#compiling;
  }

  /** The one that new work goes to. */
  get instance(): Instance {
    if (!this.#module) throw new StateError(`the ${this.role} is not ready: await init() first`);
    try {
      if (!this.#instance || this.#instance.isRetired) this.#instance = new Instance(this.#module);
    } catch (error) {
      throw error instanceof RangeError ? explain(error) : error;
    }
    return this.#instance;
  }
}

async function unpack(packed: string): Promise<WebAssembly.Module> {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}
