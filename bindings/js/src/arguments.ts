/** Turns the caller's values into what the module takes, or says what is wrong. */

import { ArgumentError, LimitError } from "./errors.js";
import type { ElementFunction, Input, Instance, Request } from "./instance.js";

/** A number for each element, in a flat array or a typed one, or one number for all. */
export type Values = number | ArrayLike<number>;

/** An integer from 0 to 2^64 - 1, or a tuple of them, such as `[round, client]`. */
export type Seed = number | bigint | readonly (number | bigint)[];

export type Bytes = ArrayBuffer | ArrayBufferView;

/** The arguments of a step, by name. Those that are `undefined` are not given. */
export type Arguments = Record<
  string,
  Values | bigint | boolean | string | ElementFunction | undefined
>;

const MOST_ELEMENTS = 2 ** 30;

/** The class of a value. Unlike `instanceof`, this serves those of other frames. */
const classOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

function wrong(name: string, value: unknown, rule: string): ArgumentError {
  const isPlain = value === null || !["object", "function"].includes(typeof value);
  const plain = () => (typeof value === "string" ? `"${value}"` : String(value)).slice(0, 40);
  const found = isPlain ? plain() : `of class ${classOf(value)}`;
  return new ArgumentError(`${name} is ${found}, but must be ${rule}`);
}

export function integer(name: string, value: unknown): bigint {
  const whole = Number.isSafeInteger(value) ? BigInt(value as number) : value;
  if (typeof whole === "bigint" && whole === BigInt.asUintN(64, whole)) return whole;
  throw wrong(name, value, "an integer from 0 to 2^64 - 1, and a BigInt from 2^53 on");
}

export function flag(name: string, value: unknown): boolean {
  if (typeof value !== "boolean") throw wrong(name, value, "true or false");
  return value;
}

export function seedNumber(seed: Seed, instance: Instance): bigint {
  if (!Array.isArray(seed) || !seed.length) return integer("seed", seed);
  const parts = Array.from(seed, (part, place) => integer(`seed[${place}]`, part));
  return parts.reduce((whole, part) => {
    const [derived] = instance.call("derive_seed", { numbers: [whole, part] });
    return new DataView(derived).getBigUint64(0, true);
  });
}

/** The bytes of a view or a buffer. One that was transferred would otherwise pass for empty. */
export function bytes(data: Bytes, name = "data"): Uint8Array {
  try {
    if (ArrayBuffer.isView(data))
      return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    if (classOf(data) === "ArrayBuffer") return new Uint8Array(data);
  } catch (cause) {
    throw new ArgumentError(`the buffer of ${name} is detached, as after a transfer`, { cause });
  }
  throw wrong(name, data, "a Uint8Array or an ArrayBuffer");
}

/** Refuses options that are left over, since a misspelt one would be ignored. */
export function refuseUnknown(rest: object): void {
  const [name] = Object.keys(rest);
  if (name) throw new ArgumentError(`there is no option ${name}`);
}

/** The settings of an encoder. */
export interface Settings {
  /** How Gaussian steps are sent: "auto", which is the default, "exact", "trellis", "dither" or "orc". */
  method?: string;
  /** From 1 to 9, and 5 by default. Each level doubles the search, for a shorter message. */
  effort?: number;
  /** Whether to add a check of five bytes. Without it, a wrong seed or prior may pass in silence. */
  check?: boolean;
}

export function settings({ method = "auto", effort = 5, check = true, ...rest }: Settings) {
  refuseUnknown(rest);
  if (typeof method !== "string") throw wrong("method", method, "a name");
  if (!Number.isInteger(effort) || effort < 1 || effort > 9) {
    throw wrong("effort", effort, "an integer from 1 to 9");
  }
  return { inputs: [method], numbers: [effort, flag("check", check)] };
}

const isArray = (value: unknown): value is ArrayLike<unknown> =>
  typeof value === "object" && typeof (value as ArrayLike<unknown> | null)?.length === "number";

/** The length of the longest of `values` that is an array. */
export function longest(...values: unknown[]): number | undefined {
  const lengths = values.filter(isArray).map((array) => array.length);
  return lengths.length ? Math.max(...lengths) : undefined;
}

function reals(name: string, values: unknown): Float32Array | Float64Array {
  if (!isArray(values)) throw wrong(name, values, "a number, or a flat array of them");
  if (ArrayBuffer.isView(values)) bytes(values, name);
  if (["Float32Array", "Float64Array"].includes(classOf(values))) return values as Float64Array;
  let doubles: Float64Array;
  try {
    doubles = new Float64Array(values.length);
  } catch (cause) {
    throw new LimitError(`there is no memory to convert ${name}`, { cause });
  }
  for (let index = 0; index < doubles.length; index++) {
    const value = values[index];
    if (typeof value !== "number") {
      throw Object.assign(wrong(`${name}[${index}]`, value, "a number"), { array: name, index });
    }
    doubles[index] = value;
  }
  return doubles;
}

/** The type and the value of an argument. A function is given by its place in `functions`. */
function argument(name: string, value: unknown, functions: ElementFunction[]): (Input | string)[] {
  switch (typeof value) {
    case "number":
      return ["number", Float64Array.of(value)];
    case "boolean":
      return ["integer", BigUint64Array.of(BigInt(value))];
    case "bigint":
      return ["integer", BigUint64Array.of(integer(name, value))];
    case "string":
      return ["text", value];
    case "function":
      functions.push((x, first) => {
        const values = reals(`${name}(x)`, value(x, first));
        if (values.length === x.length) return values;
        throw new ArgumentError(`${name} gave ${values.length} values for ${x.length}`);
      });
      return ["function", Uint32Array.of(functions.length - 1)];
    default: {
      const array = reals(name, value);
      return [array.BYTES_PER_ELEMENT === 4 ? "floats" : "doubles", array];
    }
  }
}

/** A step whose sample has `count` elements, as the module takes it. */
export function step(kind: string, named: Arguments, count: unknown): Required<Request> {
  if (typeof kind !== "string") throw wrong("kind", kind, "a name");
  const given = Object.entries(named).filter(([, value]) => value !== undefined);
  const functions: ElementFunction[] = [];
  const inputs = given.flatMap(([name, value]) => [
    name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
    ...argument(name, value, functions),
  ]);
  if (!Number.isInteger(count) || (count as number) < 0) {
    throw wrong("count", count, "the number of elements, unless an array tells it");
  }
  if ((count as number) > MOST_ELEMENTS) {
    throw new LimitError(`count is ${count}, past the limit of ${MOST_ELEMENTS}`);
  }
  return { numbers: [given.length, count as number], inputs: [kind, ...inputs], functions };
}
