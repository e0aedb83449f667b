// Every file of vectors, as vectors/README.md describes them.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import {
  Decoder,
  Encoder,
  EndedError,
  init,
  MessageError,
  StepsError,
  VersionError,
} from "rcc-codec";

await init();

const FOLDER = new URL("../../../vectors/", import.meta.url);
const read = (name) => readFileSync(new URL(name, FOLDER), "utf8");
const PINS = read("encoder.txt").split("\n");
const sha256 = (array = new Uint8Array()) => createHash("sha256").update(array).digest("hex");
const number = (text) => Number(text.replace("inf", "Infinity"));
const optional = (text, parse) => (text === undefined ? undefined : parse(text));

function parse(paragraph) {
  const lines = paragraph.split("\n").filter((line) => line && !/^(#|fields)/.test(line));
  const [head, ...steps] = lines.map((line) => {
    const [word, ...pairs] = line.split(" ");
    return { ...Object.fromEntries(pairs.map((pair) => pair.split("="))), word };
  });
  const data = Buffer.from(steps.pop().hex, "hex");
  const options = { seed: BigInt(head.seed), check: head.check === "on" };
  return { ...head, steps, data, options, anyPrior: head.any_prior === "on" };
}

function array(line, key, each = 1) {
  if (!(key in line)) return undefined;
  const items = line[key].split(",").flatMap((part) => {
    const [item, count = 1] = part.split("*");
    return Array(Number(count)).fill(item.split("~").map(number));
  });
  const length = each * (line.elements ?? line.rows * line.symbols);
  return (line.precision === "single" ? Float32Array : Float64Array).from({ length }, (_, i) => {
    const [low, high, k] = items[i % items.length];
    if (high === undefined) return low;
    return low + (high - low) * (((((i + k) % 65521) ** 2 * 40503) % 65521) / 65521);
  });
}

/** The logarithm of docs/format/message.md, whose bits are the same in every engine. */
function ln(x) {
  let [mantissa, exponent] = [x, 0];
  for (; mantissa < 1; exponent--) mantissa *= 2;
  for (; mantissa > Math.SQRT2; exponent++) mantissa /= 2;
  const t = (mantissa - 1) / (mantissa + 1);
  const series = [19, 17, 15, 13, 11, 9, 7, 5, 3, 1].reduce((sum, k) => sum * (t * t) + 2 / k, 0);
  return exponent * Math.LN2 + t * series;
}

const CDFS = {
  logistic: (x, middle, scale) => 1 / (1 + Math.exp(-(x - middle) / scale)),
  uniform(x, middle, half) {
    const [low, high] = [middle - half, middle + half];
    return Math.max(0, Math.min(((x - (low + high) / 2) / ((high - low) / 2) + 1) / 2, 1));
  },
};

function continuous(line) {
  const keys = ["q_location", "q_scale", "p_location", "p_scale"];
  const [qMean, qStd, pMean, pStd] = keys.map((key) => array(line, key));
  // The encoder that wrote the vectors takes no distributions at all for normal ones.
  if (!pMean.length) return { qMean, qStd, pMean, pStd };
  const qCdf = (x) => x.map((it, i) => CDFS[line.q](it, qMean[i], qStd[i]));
  const logistic = (sign) => (x) => x.map((m, i) => pMean[i] + sign * ln(m / (1 - m)) * pStd[i]);
  const quantiles = { pQuantile: logistic(1), pUpperQuantile: logistic(-1) };
  return {
    ...(line.q === "normal" ? { qMean, qStd } : { qCdf }),
    ...(line.p === "normal" ? { pMean, pStd } : quantiles),
  };
}

/** Runs a line through an encoder or a decoder, and gives the hash of its sample. */
function run(coder, line) {
  const { word, method } = line;
  const count = Number(line.elements ?? line.rows);
  if (word === "continuous") return sha256(coder.continuous({ ...continuous(line), count }));
  const [q, p, tolerance] = [array(line, "q"), array(line, "p"), optional(line.tolerance, number)];
  switch (word) {
    case "gaussian": {
      const keys = ["q_mean", "q_std", "p_mean", "p_std"];
      const [qMean, qStd, pMean, pStd] = keys.map((key) => array(line, key));
      const bits = optional(line.bits, Number);
      return sha256(coder.gaussian({ qMean, qStd, pMean, pStd, bits, count }));
    }
    case "correlated": {
      const size = Number(line.size);
      const [qMean, qScale, pMean] = ["q_mean", "q_scale", "p_mean"].map((key) => array(line, key));
      const [qBasis, pRoot] = ["q_basis", "p_root"].map((key) => array(line, key, size));
      return sha256(coder.step(word, { qMean, qBasis, qScale, pMean, pRoot, size }, count));
    }
    case "bernoulli":
      return sha256(coder.bernoulli({ q, p, tolerance, count }));
    case "categorical": {
      const [symbols, logits] = [Number(line.symbols), line.logits === "on"];
      return sha256(coder.categorical({ q, p, symbols, logits, method, tolerance, count }));
    }
    case "index":
    case "uniform": {
      const [index, count] = [line.value, line.count].map((text) => optional(text, BigInt));
      if (coder instanceof Decoder) return sha256(BigUint64Array.of(coder.index(count)));
      coder.index(index, count);
      return sha256(BigUint64Array.of(index));
    }
    default:
      assert.match(word, /^(checkpoint|flush)$/);
      coder[word]();
      return sha256();
  }
}

function decode({ steps, data, options, anyPrior }) {
  const decoder = new Decoder(data, { ...options, anyPrior });
  const hashes = steps.map((line) => run(decoder, line));
  assert.equal(decoder.finish(), data.length);
  return hashes;
}

const CLASSES = { version: VersionError, steps: StepsError, method: StepsError, ended: EndedError };
const errorName = ({ reason }) => reason && (CLASSES[reason] ?? MessageError).name;

/** Gives a decoder the next piece whenever it has ended. */
function checkFed(vector) {
  const { name, steps, data, options, anyPrior, piece = 1 } = vector;
  const decoder = new Decoder(new Uint8Array(), { ...options, anyPrior, partial: true });
  const [hashes, needs] = [[], []];
  let [fed, failure] = [0, undefined];
  while (!failure && needs.length <= steps.length) {
    try {
      if (hashes.length < steps.length) hashes.push(run(decoder, steps[hashes.length]));
      else decoder.finish();
    } catch (error) {
      failure = error;
    }
    if (failure instanceof EndedError && fed < data.length) {
      const bytes = data.subarray(fed, fed + Number(piece));
      [fed, failure] = [fed + bytes.length, undefined];
      try {
        decoder.feed(bytes);
        continue;
      } catch (error) {
        failure = error;
      }
    }
    needs.push(fed);
  }
  assert.deepEqual(hashes, steps.map((line) => line.sha256).filter(Boolean), name);
  assert.equal(failure?.name, errorName(vector), name);
  if (vector.needs) assert.equal(needs.join(), vector.needs, name);
}

function encode(vector) {
  const { name, method, effort, options, steps } = vector;
  const encoder = new Encoder({ ...options, method, effort: Number(effort) });
  const hashes = steps.map((line) => run(encoder, line));
  const data = encoder.finish();
  assert.ok(PINS.includes(`${name} ${sha256(data).slice(0, 16)}`), `${name} encodes differently`);
  assert.deepEqual(decode({ ...vector, data }), hashes, name);
}

let encoded = 0;

for (const version of readdirSync(FOLDER).filter((name) => /^v\d+$/.test(name))) {
  for (const file of readdirSync(new URL(version, FOLDER))) {
    test(`${version}/${file}`, () => {
      for (const vector of read(`${version}/${file}`).trim().split("\n\n").map(parse)) {
        if (file === "cuts.txt" || file === "streams.txt") checkFed(vector);
        if (file === "cuts.txt") continue;
        if (file === "refused.txt") {
          assert.throws(() => decode(vector), { name: errorName(vector) }, vector.name);
          continue;
        }
        const recorded = vector.steps.map((line) => line.sha256);
        assert.deepEqual(decode(vector), recorded, vector.name);
        if (version !== "v1" && file !== "decoded.txt") {
          encode(vector);
          encoded++;
        }
      }
    });
  }
}

test("every line of encoder.txt was met", () => {
  assert.equal(encoded, PINS.filter((line) => /^[^#]/.test(line)).length);
});
