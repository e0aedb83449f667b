import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import * as rcc from "rcc-codec";

const { Decoder, decodeGaussian, Encoder, encodeGaussian } = rcc;
const qMean = Float64Array.from({ length: 600 }, (_, i) => i % 5);
const STEP = { qMean, qStd: 0.5, seed: 7 };
const dataOf = (changes) => encodeGaussian({ ...STEP, ...changes }).data;

test("nothing runs before init, which may be called again", async () => {
  assert.throws(() => dataOf(), { name: "StateError", message: /await init/ });
  await Promise.all([rcc.init(), rcc.init()]);
});

test("the receiver gets the sender's sample, for about the KL", () => {
  const sent = encodeGaussian(STEP);
  const padded = Uint8Array.of(1, ...sent.data, 1).subarray(1, -1);
  for (const data of [sent.data, sent.data.buffer, Buffer.from(sent.data), padded]) {
    assert.deepEqual(decodeGaussian(data, { seed: 7, count: 600 }), sent.sample);
  }
  const nats = 600 * (3 + Math.LN2 + 0.125 - 0.5);
  assert.ok(Math.abs((sent.klBits * Math.LN2) / nats - 1) < 1e-6);
  const error = sent.sample.reduce((sum, z, i) => sum + ((z - qMean[i]) / 0.5) ** 2, 0) / 600;
  assert.ok(Math.abs(error - 1) < 0.2);
  const { seed: _, ...step } = STEP;
  assert.ok(Math.abs(rcc.estimateBits(step) / (8 * sent.data.length) - 1) < 0.1);
});

test("a budget is kept", () => {
  const sent = encodeGaussian({ ...STEP, bits: 400 });
  assert.ok(sent.data.length <= 58 && sent.deliveredBits < sent.klBits);
});

test("every form of an array gives the same message", () => {
  const classes = [Array, Float32Array, Uint8Array, Int32Array, runInNewContext("Float32Array")];
  const view = Float32Array.of(9, ...qMean).subarray(1);
  for (const form of [...classes.map((it) => it.from(qMean)), view]) {
    assert.deepEqual(dataOf({ qMean: form }), dataOf());
  }
});

test("a seed is a number, a BigInt, or a tuple as in the specification", () => {
  assert.deepEqual(dataOf({ seed: 7n }), dataOf());
  assert.deepEqual(dataOf({ seed: [7] }), dataOf());
  assert.deepEqual(dataOf({ seed: [7n, 3] }), dataOf({ seed: 15690993917890518178n }));
});

test("an array that was transferred is refused, and the encoder keeps its steps", () => {
  const { seed, ...step } = STEP;
  const encoder = new Encoder({ seed });
  encoder.gaussian(step);
  const refusal = { name: "ArgumentError", message: /buffer of (qMean|data) is detached/ };
  for (const gone of [new Float64Array(3), new Uint8Array(3)]) {
    structuredClone(gone, { transfer: [gone.buffer] });
    assert.throws(() => encoder.gaussian({ qMean: gone, qStd: 0.5 }), refusal);
    assert.throws(() => new Decoder(gone, { seed }), refusal);
  }
  assert.deepEqual(encoder.finish(), dataOf());
});

test("a refusal names its cause", () => {
  for (const [changes, message] of [
    [{ qStd: qMean }, /^qStd\[0\] is 0/],
    [{ qMean: [1, "2"] }, /^qMean\[1\] is "2"/],
    [{ qMean: [[1], [2]] }, /^qMean\[0\] is of class Array/],
    [{ qMean: qMean.buffer }, /^qMean is of class ArrayBuffer/],
    [{ qMean: 1 }, /^count is undefined/],
    [{ qMean: undefined, count: 3 }, /needs qMean/],
    [{ pMean: null }, /^pMean is null/],
    [{ pStd: [1, 2] }, /^pStd has 2/],
    [{ pstd: 2 }, /has no "pstd"/],
    [{ bits: 1.5 }, /^bits must be an integer/],
    [{ method: "best" }, /choose from/],
    [{ effort: 2 ** 32 + 5 }, /^effort is/],
    [{ check: "no" }, /^check is "no"/],
    ...[undefined, -1, 0.5, 2 ** 53, 2n ** 64n, "7", []].map((seed) => [{ seed }, /^seed is/]),
    [{ seed: [1, [2]] }, /^seed\[1\] is/],
  ]) {
    assert.throws(() => dataOf(changes), { name: "ArgumentError", message });
  }
  assert.throws(() => dataOf({ pStd: qMean.map((_, i) => 5 - i) }), { array: "pStd", index: 6 });
  assert.throws(() => new Encoder({ seed: 7, efort: 2 }), /no option efort/);
  assert.throws(() => new Decoder("text", { seed: 7 }), rcc.ArgumentError);
  assert.throws(() => dataOf({ count: 2 ** 32 + 600 }), rcc.LimitError);
});

test("a message that does not match is refused by its class", () => {
  const decode = (data, changes) => () => decodeGaussian(data, { seed: 7, count: 600, ...changes });
  assert.throws(decode(dataOf(), { seed: 8 }), rcc.MessageError);
  assert.throws(decode(dataOf().subarray(0, -1)), rcc.MessageError);
  assert.throws(decode(dataOf({ check: false })), rcc.MessageError);
  assert.throws(decode(dataOf(), { pStd: 3 }), rcc.StepsError);
  assert.equal(decode(dataOf(), { pStd: 3, anyPrior: true })().length, 600);
});

test("a stream is read packet by packet, and its packets start the message", () => {
  const encoder = new Encoder({ seed: 7 });
  const decoder = new Decoder(new Uint8Array(), { seed: 7, partial: true });
  const [prior, packets] = [{ p: [1, 2, 3], symbols: 3 }, []];
  for (let step = 0; step < 5; step++) {
    const sent = encoder.categorical({ q: [9, 1, 1, 1, 1, 9], ...prior });
    assert.throws(() => decoder.categorical({ ...prior, count: 2 }), rcc.EndedError);
    packets.push(encoder.flush());
    decoder.feed(packets[step]);
    assert.deepEqual(decoder.categorical({ ...prior, count: 2 }), sent);
    decoder.flush();
  }
  const [start, data] = [Buffer.concat(packets), encoder.finish()];
  assert.ok(start.equals(data.subarray(0, start.length)));
  assert.throws(() => decoder.finish(), rcc.EndedError);
  decoder.feed(data.subarray(start.length));
  assert.equal(decoder.finish(), data.length);
});

test("a refused step and a copy's steps leave an encoder as it was, until it is finished", () => {
  const encoder = new Encoder({ seed: 7 });
  assert.throws(() => encoder.bernoulli({ q: [2], p: 0.5 }), rcc.ArgumentError);
  encoder.copy().index(5);
  encoder.step("gaussian", { qMean, qStd: 0.5, pMean: 0, pStd: 1 }, 600);
  assert.equal(encoder.bits, 8 * dataOf().length);
  assert.deepEqual(encoder.finish(), dataOf());
  assert.throws(() => encoder.index(1), rcc.StateError);
  encoder.free();
});

test("other bytes may follow a prefix", () => {
  const decoder = new Decoder(Uint8Array.of(...dataOf(), 1, 2), { seed: 7, prefix: true });
  assert.deepEqual(decoder.copy().gaussian({ count: 600 }), decoder.gaussian({ count: 600 }));
  assert.equal(decoder.finish(), dataOf().length);
});

test("a step's function may call rcc or throw, but not use its own encoder", () => {
  const encoder = new Encoder({ seed: 7 });
  const [prior, mine] = [{ pQuantile: (mass) => mass, count: 50 }, new RangeError("mine")];
  const send = (qCdf) => () => encoder.continuous({ qCdf, ...prior });
  const fail = () => {
    throw mine;
  };
  assert.throws(send(fail), (error) => error === mine);
  assert.throws(
    send(() => [0.5]),
    { name: "ArgumentError", message: /gave 1 values/ },
  );
  assert.throws(
    send(() => encoder.free()),
    { name: "StateError", message: /in use/ },
  );
  // This grows the module's memory, and so moves it, in the middle of the step.
  const large = [];
  const sent = send((x) => {
    if (!large.length) large.push(encodeGaussian({ qMean: 0, qStd: 1, count: 2e6, seed: 1 }));
    return x.map((it) => Math.max(0, Math.min(10 * it - 3, 1)));
  })();
  assert.ok(sent.every((z) => z >= 0.3 && z <= 0.4));
  const decoder = new Decoder(encoder.finish(), { seed: 7 });
  assert.deepEqual(decoder.continuous(prior), sent);
  decoder.finish();
});
