/** Everything that rcc refuses. The names are spelt out, since minifiers rename classes. */

/** The base of every refusal. */
export class RccError extends Error {
  override name = "RccError";
  /** The argument that holds the refused element or row, if there is one. */
  array?: string;
  /** The number of that element or row. */
  index?: number;
}

/** An argument has the wrong type, length or value. */
export class ArgumentError extends RccError {
  override name = "ArgumentError";
}

/** The message is cut or damaged, or lacks a required check, or the seed is wrong. */
export class MessageError extends RccError {
  override name = "MessageError";
}

/** The bytes are no rcc message, or one of a newer format. */
export class VersionError extends MessageError {
  override name = "VersionError";
}

/** The message is intact, but the steps, their sizes or their priors are not the encoder's. */
export class StepsError extends MessageError {
  override name = "StepsError";
}

/** A partial message has no more to give. Feed it more, and make the same call again. */
export class EndedError extends MessageError {
  override name = "EndedError";
}

/** The request passes a limit on size, time or memory. */
export class LimitError extends RccError {
  override name = "LimitError";
}

/** `init` has not finished, or the encoder or decoder is finished, broken or in use. */
export class StateError extends RccError {
  override name = "StateError";
}

/** A bug in rcc. */
export class InternalError extends RccError {
  override name = "InternalError";
}
