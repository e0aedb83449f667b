// Panics, leaks and a lack of memory. Each file of tests has a process, and this one has 8 MiB.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Decoder, decodeGaussian, Encoder, encodeGaussian, init, LimitError } from "rcc-codec";
import { side as decoding } from "../dist/decoder.js";
import { side as encoding } from "../dist/encoder.js";
import { Handle } from "../dist/handle.js";

setFlagsFromString("--wasm-max-mem-pages=128");
setFlagsFromString("--expose-gc");
await init();

const STEP = { qMean: [1, 2, 3], qStd: 0.5, seed: 7 };
const { data } = encodeGaussian(STEP);

test("a panic breaks its own encoder, and no other", () => {
  const { seed, ...step } = STEP;
  const bystander = new Encoder({ seed });
  const open = () => Handle.open(encoding, { numbers: [7n, 5, true], inputs: ["auto"] });
  // Enough to exhaust the stack, if their frames stayed on it.
  for (const handle of Array.from({ length: 3000 }, open)) {
    const request = { numbers: [1, 1], inputs: ["gaussian", "q_mean", "nonsense"] };
    assert.throws(() => handle.call("step", request), { name: "InternalError" });
    assert.throws(() => handle.call("message"), { name: "StateError", message: /broken/ });
  }
  bystander.gaussian(step);
  assert.deepEqual(bystander.finish(), data);
  assert.deepEqual(encodeGaussian(STEP).data, data);
});

test("a lack of memory is a LimitError at any size, and later calls work", () => {
  const outcomes = new Set();
  for (let count = 1e5; count < 2 ** 30; count = Math.round(1.4 * count)) {
    const encoder = new Encoder({ seed: 7, effort: 1 });
    for (const step of [
      () => encoder.gaussian({ qMean: 0.01, qStd: 1, count }),
      () => encoder.bernoulli({ q: 0.505, p: 0.5, count }),
    ]) {
      try {
        outcomes.add(step().length === count);
      } catch (error) {
        assert.ok(error instanceof LimitError, error);
        outcomes.add("refused");
      }
    }
    encoder.free();
    assert.deepEqual(encodeGaussian(STEP).data, data);
  }
  assert.deepEqual([...outcomes], [true, "refused"]);
});

test("an allocation that cannot report its failure is a LimitError too", () => {
  const encoders = [];
  assert.throws(() => {
    for (;;) encoders.push(new Encoder({ seed: 7 }));
  }, LimitError);
  assert.deepEqual(encodeGaussian(STEP).data, data);
});

test("the calls of one step leak nothing, whether they succeed or not", () => {
  const long = new Float64Array(1000);
  const sizes = () => [encoding, decoding].map((side) => side.instance.memory.byteLength);
  const round = () => {
    decodeGaussian(encodeGaussian(STEP).data, { seed: 7, count: 3 });
    assert.throws(() => encodeGaussian({ ...STEP, qMean: long, qStd: long }), /qStd\[0\]/);
    assert.throws(() => decodeGaussian(data, { seed: 7, pMean: long }), { name: "StepsError" });
  };
  round();
  const before = sizes();
  for (let i = 0; i < 1000; i++) round();
  assert.deepEqual(sizes(), before);
});

test("the garbage collector frees a forgotten decoder", async () => {
  const large = new Uint8Array(1 << 20);
  large.set(data);
  for (let i = 0; i < 20; i++) {
    new Decoder(large, { seed: 7, prefix: true });
    runInNewContext("gc")();
    await setTimeout();
  }
  assert.ok(decoding.instance.memory.byteLength < 6 << 20);
});
