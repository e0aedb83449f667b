"""GPT-2 writes, and a receiver that has only DistilGPT2 gets the same text, token by token."""

import argparse
import math
import sys
from collections.abc import Callable, Iterator

import torch
from torch import Tensor
from tqdm import trange
from transformers import AutoModelForCausalLM, AutoTokenizer, Conv1D, PreTrainedModel

import rcc

WRITER, PRIOR = "openai-community/gpt2", "distilbert/distilgpt2"
TOLERANCES = {"float32": 0.001, "float16": 0.5, "bfloat16": 3.0}


def load(name: str, precision: str) -> PreTrainedModel:
    model = AutoModelForCausalLM.from_pretrained(name, dtype=precision)
    # In half precision, a CPU multiplies ten times as fast by matrices that lie column by column.
    for layer in model.modules():
        if isinstance(layer, Conv1D):
            layer.weight.data = layer.weight.T.contiguous().T
    return model


def generate(
    model: PreTrainedModel, length: int, choose: Callable[[Tensor], int]
) -> tuple[list[int], Tensor]:
    """Runs a model token by token, with its cache. Gives the tokens, and the logits of each."""
    tokens, logits, cache = [model.config.bos_token_id], [], None
    for _ in trange(length, leave=False, disable=None):
        output = model(torch.tensor([tokens[-1:]]), cache=cache)
        cache = output.cache
        logits.append(output.logits[0, 0])
        tokens.append(choose(logits[-1]))
    return tokens[1:], torch.stack(logits)


def write(writer: PreTrainedModel, length: int, seed: int) -> tuple[list[int], Tensor]:
    """A token depends on its target, the seed and the step's number, so the prior can wait."""
    draft = rcc.Encoder(seed)
    return generate(writer, length, lambda q: int(draft.categorical(q, q, logits=True)))


def score(prior: PreTrainedModel, tokens: list[int]) -> Tensor:
    """The logits of each token, from one pass and without a cache."""
    inputs = torch.tensor([[prior.config.bos_token_id, *tokens[:-1]]])
    return prior(inputs, use_cache=False).logits[0]


def send(targets: Tensor, priors: Tensor, seed: int, tolerance: float) -> bytes:
    encoder = rcc.Encoder(seed)
    for q, p in zip(targets, priors, strict=True):
        encoder.categorical(q, p, logits=True, tolerance=tolerance)
    return encoder.finish()


def stream(targets: Tensor, priors: Tensor, seed: int, tolerance: float) -> Iterator[bytes]:
    """A packet for each token, as soon as it is chosen, and then the check."""
    encoder, sent = rcc.Encoder(seed), 0
    for q, p in zip(targets, priors, strict=True):
        encoder.categorical(q, p, logits=True, tolerance=tolerance)
        yield (packet := encoder.flush())
        sent += len(packet)
    yield encoder.finish()[sent:]


def receive(
    prior: PreTrainedModel, packets: Iterator[bytes], length: int, seed: int
) -> tuple[list[int], Tensor, int]:
    """Gives the tokens, their logits, and the length of the stream."""
    decoder = rcc.Decoder(b"", seed, partial=True)

    def choose(p: Tensor) -> int:
        while True:
            try:
                token = int(decoder.categorical(p, logits=True))
            except rcc.EndedError:
                decoder.feed(next(packets))  # the network need not run again
            else:
                decoder.flush()
                return token

    tokens, logits = generate(prior, length, choose)
    decoder.feed(b"".join(packets))
    return tokens, logits, decoder.finish()


def run(length: int, seeds: int, precisions: list[str], tolerance: float | None) -> None:
    tokenizer = AutoTokenizer.from_pretrained(PRIOR)
    writer = load(WRITER, "float32")
    priors = {name: load(PRIOR, name) for name in precisions}
    for seed in range(seeds):
        tokens, targets = write(writer, length, seed)
        for name, prior in priors.items():
            scored = score(prior, tokens)
            job = targets, scored, seed, TOLERANCES[name] if tolerance is None else tolerance
            received, theirs, streamed = receive(prior, stream(*job), length, seed)
            assert received == tokens

            change = theirs.float() - scored.float()
            drift = (change.amax(1) - change.amin(1)).max()
            nats = torch.nn.functional.cross_entropy(scored.float(), torch.tensor(tokens))
            print(
                f"seed {seed}, {name}: {length} tokens arrived one by one, at "
                f"{8 * streamed / length:.2f} bits each. One message takes "
                f"{8 * len(send(*job)) / length:.2f}, and arithmetic coding "
                f"{nats / math.log(2):.2f}. Drift: {drift:.2g} nats",
                flush=True,
            )
        print(tokenizer.decode(received), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tokens", description=__doc__)
    parser.add_argument("--length", type=int, default=256, help="tokens in a text, to 1024 (256)")
    parser.add_argument("--seeds", type=int, default=1, help="how many texts (1)")
    parser.add_argument("--precision", nargs="+", choices=TOLERANCES, default=["float32"])
    parser.add_argument("--tolerance", type=float, help="in nats (what the precision needs)")
    options = parser.parse_args()
    if not 1 <= options.length <= 1024:
        parser.error("--length must be from 1 to 1024")
    try:
        with torch.inference_mode():
            run(options.length, options.seeds, options.precision, options.tolerance)
    except (rcc.Error, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
