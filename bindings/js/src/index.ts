/** Reverse channel coding: about KL(q‖p) bits give the receiver a sample of q. */

export type { Arguments, Bytes, Seed, Settings, Values } from "./arguments.js";
export * from "./decoder.js";
export * from "./encoder.js";
export * from "./errors.js";
export type { Sample } from "./handle.js";
export { type ElementFunction, init } from "./instance.js";
export type {
  BernoulliPrior,
  BernoulliStep,
  CategoricalPrior,
  CategoricalStep,
  GaussianPrior,
  GaussianStep,
} from "./kinds.js";
