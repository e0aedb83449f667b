"""Everything that rcc refuses."""


class Error(Exception):
    """The base of every refusal."""

    array: str | None = None
    """The name of the argument that holds the refused element or row, if there is one."""
    index: tuple[int, ...] | None = None
    """Its coordinates in that argument."""
    item: int | None = None
    """The refused item of a batch, if there is one."""


class ArgumentError(Error, ValueError):
    """An argument has the wrong type, shape or value."""


class ImpossibleTotalError(ArgumentError):
    """The variables cannot add up to the total."""


class MessageError(Error, ValueError):
    """The message is cut or damaged, or lacks a required check, or the seed is wrong."""


class VersionError(MessageError):
    """The bytes are no rcc message, or one of a newer format."""


class StepsError(MessageError):
    """The message is intact, but the steps, their sizes or their priors are not the encoder's."""


class EndedError(MessageError):
    """A message that was opened with `partial=True` has no more to give until it is fed."""


class LimitError(Error):
    """The request passes a limit on size, time or memory."""


class StateError(Error, RuntimeError):
    """The encoder or decoder is finished, was interrupted, or is in use by another call."""


class InternalError(Error, RuntimeError):
    """A bug in rcc."""


def element_error(
    array: str, index: tuple[int, ...], reason: str, kind: type[Error] = ArgumentError
) -> Error:
    """An error such as "q_std[2, 0] is -1.0, but must be positive"."""
    error = kind(f"{array}{list(index) or ''} {reason}")
    error.array, error.index = array, index
    return error
