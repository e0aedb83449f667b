/** Reverse channel coding: about KL(q‖p) bits give the receiver a sample of q. */

export type { Arguments, Bytes, Seed, Settings, Values } from "./arguments.js";
export { type DecodeOptions, Decoder, type DecoderOptions, decodeGaussian } from "./decoder.js";
export {
  type Encoded,
  Encoder,
  type EncoderOptions,
  encodeGaussian,
  estimateBits,
} from "./encoder.js";
export * from "./errors.js";
export type { Sample } from "./handle.js";
export type { ElementFunction } from "./instance.js";
export type {
  BernoulliPrior,
  BernoulliStep,
  CategoricalPrior,
  CategoricalStep,
  ContinuousPrior,
  ContinuousStep,
  GaussianPrior,
  GaussianStep,
} from "./kinds.js";
export { init } from "./side.js";
