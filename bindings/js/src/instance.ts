/** Calls into a WebAssembly module. `crates/rcc-wasm` is the other side. */

import * as errors from "./errors.js";

export type Input = Uint8Array | Uint32Array | BigUint64Array | Float32Array | Float64Array;

/** The values of a function at `x`, of which `x[i]` belongs to element `first + i`. */
export type ElementFunction = (x: Float64Array, first: number) => ArrayLike<number>;

/** What a call gives to an export. */
export interface Request {
  numbers?: (number | bigint | boolean)[];
  inputs?: (Input | string)[];
  functions?: ElementFunction[];
}

interface Call {
  inputs: Input[];
  functions: ElementFunction[];
  outputs: ArrayBuffer[];
  /** Why the call fails, if that is known before it returns. */
  failure?: { error: unknown };
}

/** A module's memory never shrinks. Past this size it is left to the garbage collector. */
const MOST_IDLE_BYTES = 1 << 28;

const [textEncoder, textDecoder] = [new TextEncoder(), new TextDecoder()];

export const text = (bytes?: ArrayBuffer): string => textDecoder.decode(bytes);

/** The module's memory, with the encoders and decoders that live in it. */
export class Instance {
  readonly #exports: WebAssembly.Exports;
  #call: Call = { inputs: [], functions: [], outputs: [] };
  /** Whether new work should go to a new instance. */
  isRetired = false;

  constructor(module: WebAssembly.Module) {
    // Addresses and sizes arrive as signed numbers.
    const bytes = (at: number, size: number) => new Uint8Array(this.memory, at >>> 0, size >>> 0);
    const doubles = (at: number, count: number) => new Float64Array(this.memory, at >>> 0, count);
    const host = {
      next_length: () => Math.min(this.#call.inputs[0]?.length ?? 0, 2 ** 31),
      take_bytes: (at: number, size: number) => {
        const input = this.#call.inputs.shift() as Input;
        bytes(at, size).set(new Uint8Array(input.buffer, input.byteOffset, input.byteLength));
      },
      give_bytes: (at: number, size: number) => {
        this.#call.outputs.push(bytes(at, size).slice().buffer);
      },
      run_function: (number: number, first: number, x: number, out: number, count: number) => {
        try {
          const run = this.#call.functions[number] as ElementFunction;
          // The function may call rcc and so move the memory: `out` is looked up after it.
          const values = run(doubles(x, count).slice(), first);
          doubles(out, count).set(values);
          return true;
        } catch (error) {
          this.#call.failure = { error };
          return false;
        }
      },
      panicked: () => {
        const error = new errors.InternalError(`a bug in rcc: ${text(this.#call.outputs.pop())}`);
        this.#call.failure = { error };
      },
    };
    this.#exports = new WebAssembly.Instance(module, { host }).exports;
    (this.#exports.start as () => void)();
  }

  get memory(): ArrayBuffer {
    return (this.#exports.memory as WebAssembly.Memory).buffer;
  }

  /**
   * Runs an export and gives its outputs. If it stops halfway, as a panic or a failed allocation makes
   * it, `onTrap` runs. What it held is then lost, so new work goes to a new instance.
   */
  call(name: string, request: Request, onTrap?: () => void): [ArrayBuffer, ...ArrayBuffer[]] {
    const { numbers = [], functions = [] } = request;
    const inputs = (request.inputs ?? []).map((it) =>
      typeof it === "string" ? textEncoder.encode(it) : it,
    );
    const stack = this.#exports.__stack_pointer as WebAssembly.Global;
    const [outer, depth] = [this.#call, stack.value];
    const call: Call = { inputs, functions, outputs: [] };
    this.#call = call;
    let succeeded: unknown;
    try {
      succeeded = (this.#exports[name] as (...numbers: unknown[]) => number)(...numbers);
    } catch (trap) {
      stack.value = depth;
      this.isRetired = true;
      onTrap?.();
      throw call.failure ? call.failure.error : explain(trap);
    } finally {
      this.#call = outer;
      if (this.memory.byteLength > MOST_IDLE_BYTES) this.isRetired = true;
    }
    if (!succeeded) throw call.failure ? call.failure.error : refusal(call.outputs);
    return call.outputs as [ArrayBuffer];
  }
}

/** Rust traps without a panic only when an allocation fails. */
export function explain(cause: unknown): errors.RccError {
  return cause instanceof RangeError || /unreachable/i.test(`${cause}`)
    ? new errors.LimitError("out of memory", { cause })
    : new errors.InternalError(`a bug in rcc: ${cause}`, { cause });
}

const CLASSES = { ...errors };

function refusal(outputs: ArrayBuffer[]): errors.RccError {
  const [name, message = "", array, index] = outputs.slice(-4).map(text);
  const error = new CLASSES[name as keyof typeof errors](camelCase(message));
  return array ? Object.assign(error, { array: camelCase(array), index: Number(index) }) : error;
}

const camelCase = (words: string): string =>
  words.replace(/(?<=[a-z])_([a-z])/g, (_, letter: string) => letter.toUpperCase());
