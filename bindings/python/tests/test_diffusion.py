"""`rcc.diffusion` on a Gaussian source, whose denoiser and rate are known."""

import re

import numpy as np
import pytest

import rcc
from rcc import diffusion
from rcc.diffusion._steering import PLENTY, Budgets

X0 = np.random.default_rng(0).normal(size=(4, 16, 16))
SIGMAS = np.geomspace(20, 0.1, 40)
ALPHAS = np.cumprod(1 - np.linspace(1e-4, 0.02, 1000))


def denoise(x, sigma):
    return x / (1 + sigma**2)


def encode(x0=X0, denoise=denoise, sigmas=SIGMAS, **options):
    return diffusion.encode(x0, denoise, sigmas, seed=7, **options)


def decode(data, denoise=denoise, sigmas=SIGMAS, shape=X0.shape, seed=7, **options):
    return diffusion.decode(data, denoise, sigmas, seed=seed, shape=shape, **options)


def ideal_bytes(variances, error):
    """The rate-distortion function, by reverse water-filling."""
    levels = np.geomspace(1e-6, variances.max(), 2000)
    level = np.interp(error, np.minimum(variances, levels[:, None]).mean(axis=1), levels)
    return np.log2(np.maximum(variances / level, 1)).sum() / 16


@pytest.mark.parametrize("method", ["budget", "auto"])
@pytest.mark.parametrize("count", [1, 16, 256, 4096])
@pytest.mark.parametrize("ladder", [(10, 0.1, 20), (80, 0.1, 100), (80, 0.3, 1000), (2, 0.3, 20)])
def test_a_gaussian_source_takes_about_its_ideal_rate(method, count, ladder):
    x0, sigmas = np.random.default_rng(count).normal(size=count), np.geomspace(*ladder)
    sent = encode(x0, sigmas=sigmas, method=method)
    assert np.array_equal(decode(sent.data, sigmas=sigmas, shape=count), sent.estimate)
    assert sent.error == pytest.approx(np.mean((sent.estimate - x0) ** 2))
    assert sent.sigma == sigmas[-1] and sent.error < (1.1 + 9 / count**0.5) * sent.sigma**2
    assert len(sent.data) <= 1.3 * ideal_bytes(np.ones(count), sent.error) + 30


@pytest.mark.parametrize("prediction", ["epsilon", "v_prediction", "sample", "flow"])
def test_each_prediction_gives_the_true_denoiser_and_its_rate(prediction):
    variances = np.geomspace(0.25, 4, X0.size).reshape(X0.shape)

    def network(x_t, t):
        """The best prediction for x_t = a x0 + b noise."""
        alpha = 1 / (1 + np.exp(np.interp(t, np.arange(1000), np.log(1 / ALPHAS - 1))))
        a, b = (1 - t, t) if prediction == "flow" else (alpha**0.5, (1 - alpha) ** 0.5)
        x0, noise = np.array([a * variances, b + 0 * x_t]) * x_t / (a * a * variances + b * b)
        outputs = {"epsilon": noise, "v_prediction": a * noise - b * x0, "flow": noise - x0}
        return outputs.get(prediction, x0)

    model = diffusion.denoiser(network, prediction, None if prediction == "flow" else ALPHAS)
    for sigma in 0.02, 0.7, 100:
        assert model(X0, sigma) == pytest.approx(X0 * variances / (variances + sigma**2))
    assert np.abs(model(1000 * X0, 1000)).max() < 0.1
    sent = encode(X0 * variances**0.5, model)
    assert np.array_equal(decode(sent.data, model), sent.estimate)
    assert len(sent.data) <= 1.3 * ideal_bytes(variances.ravel(), sent.error) + 30


@pytest.mark.parametrize("ending", [1, 3])
def test_a_message_laid_out_as_the_manual_says_decodes(ending):
    encoder = rcc.Encoder(7)
    encoder.index(1, 4)
    encoder.index(0)
    sample = encoder.gaussian(X0, 8, 0, 8)
    estimate = denoise(sample.astype(np.float32), 8)
    encoder.index(2)
    encoder.checkpoint()
    for index in 4, 1, ending:
        encoder.index(index)
    if ending == 3:
        encoder.index(5, 32)
        sigma = (0.42 / 2**2 + 0.58 / 8**2) ** -0.5
        kept = sigma**2 / 8**2
        means = kept * sample + (1 - kept) * np.array([X0, estimate])
        std = sigma * (1 - kept) ** 0.5
        estimate = denoise(encoder.gaussian(means[0], std, means[1], std), sigma)
    x = decode(encoder.finish(), sigmas=[8, 4, 2, 1])
    assert x.dtype == np.float32 and x == pytest.approx(estimate, abs=1e-6)


def test_faithful_samples_follow_the_forward_process():
    x0 = np.random.default_rng(1).normal(size=10_000)
    for sent in diffusion.encode_steps(x0, denoise, SIGMAS[:30], 7, method="auto"):
        noise = (sent.sample - x0) / sent.sigma
        assert noise.std() == pytest.approx(1, abs=0.03) and abs(noise @ x0) < 400


@pytest.mark.parametrize("method", ["budget", "auto"])
def test_a_size_is_kept_and_used_whatever_the_steps(method):
    for sigmas in SIGMAS, SIGMAS[3::6]:
        errors = []
        for size in [*range(18, 50), *range(50, 450, 13)]:
            sent = encode(sigmas=sigmas, max_bytes=size, method=method, checkpoint_bytes=100)
            assert (0.93 if method == "budget" else 0.9) * size - 10 <= len(sent.data) <= size
            assert np.array_equal(decode(sent.data, sigmas=sigmas), sent.estimate)
            errors.append(sent.error)
        assert (errors < 1.12 * np.minimum.accumulate(errors)).all() and errors[-1] < 0.1


@pytest.mark.parametrize("method", ["auto", "dither"])
def test_a_size_too_small_for_the_first_step_tells_the_least(method):
    with pytest.raises(rcc.ArgumentError, match="first step needs") as refusal:
        encode(30 * X0, sigmas=[2], method=method, max_bytes=20)
    least = 20 + int(re.search(r"(\d+) more bytes", str(refusal.value))[1])
    for size in least, least + 9, 2 * least:
        assert least <= len(encode(30 * X0, sigmas=[2], method=method, max_bytes=size).data) <= size


def test_short_steps_keep_a_budget_and_long_ones_find_their_own():
    encoder, budgets, direction = rcc.Encoder(0, check=False), Budgets(), np.full(4096, 1 / 64)
    for kl_bits, each in ([26, 30, 40, 22], 32), ([60, 50, 80], 64), ([330], 360):
        shifts, before = np.sqrt(2 * np.log(2) * np.array(10 * kl_bits)), encoder.bits
        for shift in shifts:
            budgets.send(encoder, shift * direction, 0 * direction, 1.0, PLENTY, False)
        spent = (encoder.bits - before) / len(shifts)
        assert spent == pytest.approx(each, rel=0.03 if each < 100 else 0.15)


def test_a_size_is_kept_around_the_tags_of_a_long_message():
    x0, sigmas = np.random.default_rng(1).normal(size=1024), np.geomspace(2, 0.1, 90)
    sizes = [len(sent.data) for sent in diffusion.encode_steps(x0, denoise, sigmas, 7)]
    for size in range(sizes[62], sizes[66]):
        assert size - 10 <= len(encode(x0, sigmas=sigmas, max_bytes=size).data) <= size


def test_the_last_few_bytes_never_lose_a_large_array():
    x0, sigmas = np.random.default_rng(1).normal(size=1 << 18), [300, 299.9, 50]
    for size in range(11, 20):
        assert len(encode(x0, sigmas=sigmas, max_bytes=size).data) <= size


def test_a_target_error_stops_at_the_first_step_that_has_it():
    steps = list(diffusion.encode_steps(X0, denoise, SIGMAS, 7))
    sent = encode(max_error=0.1)
    assert sent.data == next(step for step in steps if step.error <= 0.1).data
    for step in steps[::6]:
        assert np.array_equal(decode(step.data), step.estimate)


def test_levels_that_carry_little_cost_no_pass():
    passes = []
    sent = encode(
        denoise=lambda x, sigma: passes.append(sigma) or denoise(x, sigma),
        sigmas=[*np.geomspace(150, 0.3, 1000), 0],
    )
    assert len(passes) == sent.steps < 70


@pytest.mark.parametrize("limit", [{"max_bytes": 150}, {"max_bytes": 400}, {"max_error": 0.03}])
def test_weights_move_bits_to_a_region(limit):
    weights = np.array([1, 0.02, 0.02, 0.02])[:, None, None]
    sigmas = np.geomspace(20, 0.02, 70)
    sent = encode(sigmas=sigmas, weights=5 * weights, **limit)
    plain = encode(sigmas=sigmas, max_bytes=len(sent.data))
    assert np.array_equal(decode(sent.data, sigmas=sigmas), sent.estimate)
    errors, plain_errors = (((each.estimate - X0) ** 2).mean(axis=(1, 2)) for each in (sent, plain))
    assert sent.error == pytest.approx(np.average(errors, weights=weights.ravel()))
    assert sent.error <= limit.get("max_error", 1)
    assert errors[0] < 0.4 * plain_errors[0] and sent.error < 0.7 * plain.error


def test_a_realistic_sample_has_the_variance_that_the_estimate_lacks():
    sent = encode(sigmas=SIGMAS[:23], method="auto")
    sample = decode(sent.data, realistic=True)
    assert sent.estimate.var() < 0.6
    # The probability flow of a Gaussian only scales.
    assert sample == pytest.approx(sent.sample / np.hypot(1, sent.sigma), rel=0.01)


def test_any_cut_gives_the_last_checkpoint():
    steps = list(diffusion.encode_steps(X0, denoise, SIGMAS[:28], 7, checkpoint_bytes=30))
    data, reached = steps[-1].data, []
    for cut in range(len(data) + 1):
        try:
            x = decode(data[:cut], partial=True)
        except rcc.EndedError:
            assert not reached and cut < len(steps[0].data)
            continue
        reached.append(next(s for s in steps if np.array_equal(s.estimate, x)))
        assert len(reached[-1].data) > cut - 60
    assert reached[-1] is steps[-1] and len(set(reached)) > 4
    with pytest.raises(rcc.MessageError):
        decode(data[:-1])


@pytest.mark.parametrize("packet", [1, 50])
def test_bytes_decode_as_they_arrive_with_one_pass_a_step(packet):
    sent, passes, seen = encode(checkpoint_bytes=60), [], set()
    decoder = diffusion.Decoder(
        lambda x, sigma: passes.append(sigma) or denoise(x, sigma), SIGMAS, 7, X0.shape
    )
    for start in range(0, len(sent.data), packet):
        assert not decoder.done
        seen.add(decoder.feed(sent.data[start : start + packet]))
    assert decoder.done and len(passes) == sent.steps and len(seen) > 5
    assert np.array_equal(decoder.state.estimate, sent.estimate)


def test_damage_leaves_the_last_good_state():
    steps = list(diffusion.encode_steps(X0, denoise, SIGMAS, 7, checkpoint_bytes=60))
    data = bytearray(steps[-1].data + bytes(1000))
    data[250] ^= 1
    decoder = diffusion.Decoder(denoise, SIGMAS, 7, X0.shape, data=data)
    with pytest.raises(rcc.MessageError):
        decoder.feed(b"")
    assert np.array_equal(decoder.state.estimate, steps[decoder.state.steps - 1].estimate)
    with pytest.raises(rcc.StateError):
        decoder.feed(b"")


@pytest.mark.parametrize(
    "other",
    [
        {"seed": 8},
        {"shape": 1000},
        {"sigmas": SIGMAS[:20]},
        {"sigmas": 2 * SIGMAS},
        {"denoise": lambda x, sigma: x / (1 + sigma)},
    ],
)
def test_another_model_is_refused(other):
    with pytest.raises(rcc.MessageError):
        decode(encode().data, **other)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_the_model_sees_the_dtype_of_x0_on_both_sides_and_may_work_in_place(dtype):
    def in_place(x, sigma):
        assert x.dtype == dtype
        x /= 1 + sigma**2
        return x

    sent = encode(X0.astype(dtype), in_place)
    x = decode(sent.data, in_place)
    assert x.dtype == dtype and np.array_equal(x, sent.estimate) and sent.error < 0.012


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"sigmas": SIGMAS[::-1]}, "each below"),
        ({"sigmas": []}, "row of positive"),
        ({"sigmas": [1, -1]}, "row of positive"),
        ({"x0": X0 * np.nan}, "x0 has values that are NaN"),
        ({"x0": np.arange(5)}, "must hold floats"),
        ({"denoise": lambda x, sigma: x[0]}, "gave the shape"),
        ({"denoise": lambda x, sigma: x * np.inf}, "denoise.*infinite"),
        ({"max_bytes": 7}, "no room"),
        ({"max_bytes": 1, "weights": 1}, "no room"),
        ({"max_error": -1}, "0 or more"),
        ({"weights": [1, 2, 3]}, "has shape"),
        ({"weights": 0}, "not all 0"),
        ({"weights": 1, "method": "auto"}, "off their law"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(rcc.ArgumentError, match=cause):
        encode(**options)


def test_the_schedule_is_even_in_the_root():
    assert diffusion.schedule(4, 1 / 4, 4) == pytest.approx([4, 1, 4 / 9, 1 / 4])
    with pytest.raises(rcc.ArgumentError, match="must fall"):
        diffusion.schedule(1, 2, 4)
