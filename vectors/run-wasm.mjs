// Runs the checker's WebAssembly build: node run-wasm.mjs rcc-vectors.wasm. A failed check traps.
import { readFileSync } from "node:fs";

const print = (start, length) =>
  console.log(Buffer.from(instance.exports.memory.buffer, start, length).toString());
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), {
  host: { print },
});
process.exitCode = instance.exports.main(0, 0);
