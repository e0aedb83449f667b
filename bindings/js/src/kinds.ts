/** The arguments of the common kinds of step, and their defaults. */

import { type Arguments, longest, type Values } from "./arguments.js";
import { ArgumentError } from "./errors.js";
import type { ElementFunction } from "./instance.js";

/** A kind, its arguments, and the elements of its sample. */
type Step = [kind: string, named: Arguments, count: number | undefined];

interface Counted {
  /** The elements of the sample. It is needed unless an array tells it. */
  count?: number;
}

export interface GaussianPrior extends Counted {
  /** 0 by default. */
  pMean?: Values;
  /** 1 by default. */
  pStd?: Values;
}

export interface GaussianStep extends GaussianPrior {
  qMean: Values;
  qStd: Values;
  /** A budget for the step. The sample is then **not a draw from the target**. */
  bits?: number;
  /** In place of the encoder's method. */
  method?: string;
}

export function gaussian({ count, pMean = 0, pStd = 1, ...rest }: Partial<GaussianStep>): Step {
  const length = longest(rest.qMean, rest.qStd, pMean, pStd);
  return ["gaussian", { pMean, pStd, ...rest }, count ?? length];
}

/** Either `pQuantile`, or the `pMean` and `pStd` of a normal. */
export interface ContinuousPrior extends Counted {
  /** The values that have these masses of the prior below them. */
  pQuantile?: ElementFunction;
  /** Likewise above them. It is optional, and keeps the upper tail precise. */
  pUpperQuantile?: ElementFunction;
  pMean?: Values;
  pStd?: Values;
}

/** Either `qCdf`, or the `qMean` and `qStd` of a normal. */
export interface ContinuousStep extends ContinuousPrior {
  /** The target's masses below these values. */
  qCdf?: ElementFunction;
  qMean?: Values;
  qStd?: Values;
  /** In place of the encoder's method. */
  method?: string;
}

export function continuous({ count, ...rest }: ContinuousStep): Step {
  return ["continuous", rest, count ?? longest(...Object.values(rest))];
}

export interface BernoulliPrior extends Counted {
  /** The prior's probability of a one. */
  p: Values;
}

export interface BernoulliStep extends BernoulliPrior {
  /** The target's probability of a one. */
  q: Values;
  /** The most that a receiver's `p` may differ. */
  tolerance?: number;
}

export function bernoulli({ count, ...rest }: Partial<BernoulliStep>): Step {
  return ["bernoulli", rest, count ?? longest(rest.q, rest.p)];
}

export interface CategoricalPrior extends Counted {
  /** The prior's probabilities, row after row, or one row for all. Rows need not sum to 1. */
  p: Values;
  /** The length of a row. */
  symbols: number;
  /** Whether the arrays hold logits. */
  logits?: boolean;
}

export interface CategoricalStep extends CategoricalPrior {
  /** The target's probabilities, laid out as `p` is. */
  q: Values;
  /** "auto", which is the default, "rs", "greedy", "pfr", "mrc", "orc" or "steered". */
  method?: string;
  candidates?: number;
  /** The most that a receiver's logits may differ, in nats. */
  tolerance?: number;
}

export function categorical({ count, ...rest }: Partial<CategoricalStep>): Step {
  const { symbols = 0 } = rest;
  const length = longest(rest.q, rest.p);
  if (!(symbols >= 1)) throw new ArgumentError("symbols must be the length of a row, at least 1");
  return ["categorical", rest, count ?? (length && Math.ceil(length / symbols))];
}
