"""Real torch tensors. .ci/python runs these in an environment of their own."""

import gc

import numpy as np
import pytest
from test_inputs import VALUES, Exported, message
from test_like import MEANS, TIES, exactly

import rcc

torch = pytest.importorskip("torch")
no_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
devices = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=no_gpu)])


@devices
def test_every_kind_of_tensor_gives_the_same_message(device):
    tensor = torch.tensor(VALUES, requires_grad=True, device=device)
    for form in (tensor, tensor.bfloat16(), tensor.half(), tensor.long(), tensor.T.contiguous().T):
        assert message(form) == message(VALUES)
    assert message(Exported(tensor.detach())) == message(VALUES)
    assert message((tensor * -1j).conj().imag) == message(VALUES)
    with pytest.raises(rcc.ArgumentError, match="real number"):
        message(tensor * 1j)


def test_logits_of_half_precision_may_rule_symbols_out():
    q, p = torch.tensor([[-torch.inf, -3e4, -torch.inf], [3e4, -torch.inf, 0]])
    for form in (torch.Tensor.bfloat16, torch.Tensor.half):
        assert rcc.Encoder(0).categorical(form(q), form(p), logits=True) == 1


@devices
@pytest.mark.parametrize("dtype", TIES)
def test_like_rounds_once(device, dtype):
    (values, rounded), like = (
        TIES[dtype],
        torch.zeros(1, dtype=getattr(torch, dtype), device=device),
    )
    assert np.array_equal(exactly(values, like).double().cpu().numpy(), rounded)
    assert exactly(-1e300, like).item() == -np.inf


@devices
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_a_chain_stays_in_the_models_own_tensors(device, dtype):
    x = torch.tensor(MEANS, dtype=getattr(torch, dtype), device=device, requires_grad=True)
    encoder = rcc.Encoder(seed=7)
    fine = encoder.gaussian(x, 0.1, encoder.gaussian(x, 0.5, like=x), 0.5, like=x)
    decoder = rcc.Decoder(encoder.finish(), seed=7)
    got = decoder.gaussian(decoder.gaussian(like=x), 0.5, like=x)
    decoder.finish()
    assert torch.equal(got, fine) and (got - x).abs().max() < 0.5
    assert (got.dtype, got.device, got.requires_grad) == (x.dtype, x.device, False)


def round_trip(x):
    encoder = rcc.Encoder(seed=(7, 1))
    encoder.gaussian(2 * x, 0.5)
    encoder.categorical(x.exp(), np.ones(4))
    decoder = rcc.Decoder(encoder.finish(), seed=(7, 1))
    z, symbols = decoder.gaussian(shape=(3, 4)), decoder.categorical(np.ones(4), shape=3)
    decoder.finish()
    sent = rcc.encode_gaussian(x.T.contiguous().T, np.full(4, 0.5), z[::-1], [[2]], seed=7)
    return torch.from_numpy(z + symbols[:, None] + sent.sample) + 1


# An exception in a finaliser is a warning to pytest, and warnings are errors here.
@pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore:Dynamo does not know how to trace"
)
def test_torch_compile_changes_nothing():
    compiled = torch.compile(round_trip, backend="eager")
    for x in torch.tensor(VALUES), torch.tensor(-VALUES):
        assert torch.equal(compiled(x), round_trip(x))
    values, rounded = TIES["float16"]
    half = torch.compile(exactly, backend="eager")(values, torch.zeros(1).half())
    assert np.array_equal(half.numpy(), rounded)
    torch.compiler.reset()
    gc.collect()
