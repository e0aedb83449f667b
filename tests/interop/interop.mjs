// The JavaScript side of the test that `run` describes.

import { readFileSync, writeFileSync } from "node:fs";
import { Decoder, Encoder, init } from "../../bindings/js/dist/index.js";

const SEED = 0xfedcba9876543210n;
const [ELEMENTS, ROWS] = [500, 20];
const PRIOR = { p: [5, 4, 3, 2, 1], symbols: 5 };
const CATEGORICAL_METHODS = ["auto", "rs", "greedy", "mrc", "pfr", "orc", "steered"];

function show(values) {
  for (const value of values instanceof Float64Array ? new BigUint64Array(values.buffer) : values) {
    console.log(value.toString(16));
  }
}

function write(method) {
  const qMean = Float32Array.from({ length: ELEMENTS }, (_, i) => ((i * 37) % 101) / 32 - 1.5);
  const qStd = Float64Array.from(qMean, (_, i) => (1 + (i % 7)) / 10);
  const q = Float32Array.from({ length: ROWS * PRIOR.symbols }, (_, i) => (i * 7) % 11);

  const encoder = new Encoder({ seed: SEED, method, effort: 2 });
  const coarse = encoder.gaussian({ qMean, qStd });
  show(coarse);
  show(encoder.gaussian({ qMean, qStd: 0.01, pMean: coarse, pStd: 0.5 }));
  for (const method of CATEGORICAL_METHODS) show(encoder.categorical({ q, ...PRIOR, method }));
  show(encoder.bernoulli({ q: qStd.map((it) => it + 0.125), p: 0.5 }));
  encoder.index(SEED);
  encoder.index(617, 1000);
  show([SEED, 617]);
  return encoder.finish();
}

function read(data) {
  const decoder = new Decoder(data, { seed: SEED });
  const coarse = decoder.gaussian({ count: ELEMENTS });
  show(coarse);
  show(decoder.gaussian({ pMean: coarse, pStd: 0.5 }));
  for (const _ of CATEGORICAL_METHODS) show(decoder.categorical({ ...PRIOR, count: ROWS }));
  show(decoder.bernoulli({ p: 0.5, count: ELEMENTS }));
  show([decoder.index(), decoder.index(1000)]);
  decoder.finish();
}

await init();
for (const method of ["auto", "trellis", "dither", "orc", "exact"]) {
  if (process.argv[2] === "write") writeFileSync(`${method}.rcc`, write(method));
  else read(readFileSync(`${method}.rcc`));
}
