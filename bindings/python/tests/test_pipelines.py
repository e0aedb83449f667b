"""Tiny pipelines of diffusers with random weights, against their own loops and schedulers."""

import math

import numpy as np
import pytest

import rcc
from rcc import diffusion

torch = pytest.importorskip("torch")
diffusers = pytest.importorskip("diffusers")
transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.filterwarnings("ignore")

HEIGHT, WIDTH = 16, 24
PICTURES = np.random.default_rng(0).uniform(-1, 1, (2, 3, HEIGHT, WIDTH))
BLOCKS = {"block_out_channels": (8, 8), "norm_num_groups": 4, "layers_per_block": 1}
UNET = {"down_block_types": ["DownBlock2D"] * 2, "up_block_types": ["UpBlock2D"] * 2, **BLOCKS}
VAE = {
    "down_block_types": ["DownEncoderBlock2D"] * 2,
    "up_block_types": ["UpDecoderBlock2D"] * 2,
    "latent_channels": 4,
    "scaling_factor": 0.7,
    **BLOCKS,
}
TRANSFORMER = {"num_layers": 1, "num_attention_heads": 2, "attention_head_dim": 8}


def ddim(prediction="epsilon", **more):
    return diffusers.DDIMScheduler(
        prediction_type=prediction, clip_sample=False, timestep_spacing="trailing", **more
    )


def text(suffix="", encoder="CLIPTextModelWithProjection"):
    vocabulary = {"<|startoftext|>": 0, "a": 1, "<|endoftext|>": 2}
    sizes = {"vocab_size": 3, "num_attention_heads": 1, "num_hidden_layers": 2}
    if encoder == "T5EncoderModel":
        config = transformers.T5Config(d_model=16, d_ff=8, d_kv=8, **sizes)
    else:
        widths = dict.fromkeys(["hidden_size", "intermediate_size", "projection_dim"], 8)
        config = transformers.CLIPTextConfig(bos_token_id=0, eos_token_id=2, **sizes, **widths)
    return {
        f"text_encoder{suffix}": getattr(transformers, encoder)(config).eval(),
        f"tokenizer{suffix}": transformers.CLIPTokenizer(vocabulary, [], model_max_length=77),
    }


def ddpm(prediction="epsilon", scheduler=None, **more):
    unet = diffusers.UNet2DModel((HEIGHT, WIDTH), **UNET, **more)
    return diffusers.DDPMPipeline(unet, scheduler or ddim(prediction))


def ldm():
    unet = diffusers.UNet2DModel(8, in_channels=4, out_channels=4, **UNET)
    return diffusers.LDMPipeline(diffusers.VQModel(**VAE), unet, ddim())


def stable_diffusion(prediction="epsilon", **more):
    return diffusers.StableDiffusionPipeline(
        vae=diffusers.AutoencoderKL(**VAE),
        unet=diffusers.UNet2DConditionModel(8, cross_attention_dim=8, **UNET, **more),
        scheduler=ddim(prediction, steps_offset=1),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
        **text("", "CLIPTextModel"),
    )


def stable_diffusion_xl():
    unet = diffusers.UNet2DConditionModel(
        8,
        cross_attention_dim=16,
        addition_embed_type="text_time",
        addition_time_embed_dim=8,
        projection_class_embeddings_input_dim=6 * 8 + 8,
        **UNET,
    )
    parts = text("", "CLIPTextModel") | text("_2") | {"vae": diffusers.AutoencoderKL(**VAE)}
    return diffusers.StableDiffusionXLPipeline(unet=unet, scheduler=ddim(), **parts)


def flow(kind, transformer, parts):
    vae = diffusers.AutoencoderKL(shift_factor=0.3, **VAE)
    scheduler = diffusers.FlowMatchEulerDiscreteScheduler(shift=3)
    return kind(transformer=transformer, vae=vae, scheduler=scheduler, **parts)


def stable_diffusion_3():
    widths = ["joint_attention_dim", "caption_projection_dim", "pooled_projection_dim"]
    transformer = diffusers.SD3Transformer2DModel(
        8, in_channels=4, out_channels=4, **dict.fromkeys(widths, 16), **TRANSFORMER
    )
    parts = text() | text("_2") | text("_3", "T5EncoderModel")
    return flow(diffusers.StableDiffusion3Pipeline, transformer, parts)


def flux(guidance=True):
    transformer = diffusers.FluxTransformer2DModel(
        in_channels=16,
        num_single_layers=1,
        joint_attention_dim=16,
        pooled_projection_dim=8,
        axes_dims_rope=(2, 2, 4),
        guidance_embeds=guidance,
        **TRANSFORMER,
    )
    parts = text("", "CLIPTextModel") | text("_2", "T5EncoderModel")
    return flow(diffusers.FluxPipeline, transformer, parts)


PIXEL = {
    "noise": ddpm,
    "v": lambda: ddpm("v_prediction"),
    "x0": lambda: ddpm("sample"),
    "DDIM": lambda: diffusers.DDIMPipeline(**ddpm().components),
}
PROMPTED = {
    "SD": stable_diffusion,
    "SD, v": lambda: stable_diffusion("v_prediction"),
    "SDXL": stable_diffusion_xl,
    "SD3": stable_diffusion_3,
    "Flux": flux,
    "Flux without guidance": lambda: flux(False),
}
KINDS = PIXEL | PROMPTED | {"LDM": ldm}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(
    "kind, dtype",
    [(kind, "float32") for kind in KINDS] + [("SDXL", "float16"), ("Flux", "bfloat16")],
)
def test_each_kind_round_trips(kind, dtype):
    model = diffusion.Pipeline(KINDS[kind]().to(getattr(torch, dtype)))
    x0, sigmas = model.to_latents(PICTURES), diffusion.schedule(10, 0.02, 8)
    sent = diffusion.encode(x0, model.denoise, sigmas, seed=7)
    x = diffusion.decode(sent.data, model.denoise, sigmas, 7, like=model.like(HEIGHT, WIDTH, 2))
    assert x.dtype == torch.float32 and torch.equal(x, sent.estimate)
    assert (sent.sample - x0).std() < 0.03
    assert model.to_pictures(x).shape == PICTURES.shape


@pytest.mark.parametrize("kind", PROMPTED)
def test_euler_steps_of_the_denoiser_give_the_pipelines_own_picture(kind):
    pipeline = PROMPTED[kind]()
    model, scheduler = diffusion.Pipeline(pipeline), pipeline.scheduler
    start = torch.randn_like(model.like(HEIGHT, WIDTH))
    latents = pipeline._pack_latents(start, *start.shape) if "Flux" in kind else start
    flows = not hasattr(scheduler, "alphas_cumprod")
    steps = {"sigmas": [0.75, 0.5, 0.25]} if flows else {"num_inference_steps": 4}
    size = {"height": HEIGHT, "width": WIDTH}
    theirs = pipeline("", guidance_scale=1, latents=latents, output_type="pt", **size, **steps)

    if flows:
        sigmas = (scheduler.sigmas / (1 - scheduler.sigmas)).tolist()
        x = start * (1 + sigmas[0])
    else:
        sigmas = [*(1 / scheduler.alphas_cumprod[scheduler.timesteps] - 1).sqrt().tolist(), 0]
        x = start * math.hypot(1, sigmas[0])
    for sigma, lower in zip(sigmas, sigmas[1:], strict=False):
        x = torch.lerp(model.denoise(x, sigma), x, lower / sigma)
    assert (model.to_pictures(x) - (2 * theirs.images - 1)).abs().max() < 2e-4


@pytest.mark.parametrize("kind", [*PIXEL, "LDM"])
@pytest.mark.parametrize("timestep", [0, 300, 700])
def test_the_estimate_is_the_schedulers(kind, timestep):
    pipeline = KINDS[kind]()
    model, scheduler = diffusion.Pipeline(pipeline), pipeline.scheduler
    x0, sigma = model.to_latents(PICTURES), (1 / scheduler.alphas_cumprod[timestep] - 1) ** 0.5
    noise = torch.randn_like(x0)
    x_t = scheduler.add_noise(x0, noise, torch.tensor(timestep))
    scheduler.set_timesteps(10)
    theirs = scheduler.step(pipeline.unet(x_t, timestep).sample, timestep, x_t).pred_original_sample
    theirs = theirs if kind == "LDM" else theirs.clip(-1, 1)
    assert (model.denoise(x0 + sigma * noise, float(sigma)) - theirs).abs().max() < 2e-4


@pytest.mark.parametrize("kind", ["SD", "SD3", "Flux"])
def test_latents_are_those_of_the_pipeline_for_pictures(kind):
    pipeline, pictures = KINDS[kind](), torch.tensor(PICTURES).float()
    # The posterior has no spread, so that the pipeline's draw from it is its mode.
    pipeline.vae.quant_conv.bias.data[4:] = -100
    other = diffusers.AutoPipelineForImage2Image.from_pipe(pipeline)
    other.scheduler.add_noise = other.scheduler.scale_noise = lambda latents, *_: latents
    ours, now = diffusion.Pipeline(pipeline).to_latents(pictures), torch.zeros(2)
    if kind == "Flux":
        theirs = other._encode_vae_image(pictures, None)
    else:
        theirs = other.prepare_latents(pictures, now, 2, 1, torch.float32, "cpu")
    assert (ours - theirs).abs().max() < 1e-4


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda: diffusers.ConsistencyModelPipeline(**ddpm().components), "ConsistencyModelPip"),
        (lambda: ddpm(num_class_embeds=10), "num_class_embeds"),
        (lambda: ddpm(out_channels=6), "gives 6"),
        (lambda: ddpm(time_embedding_type="fourier"), "fourier"),
        (lambda: ddpm(scheduler=diffusers.EDMEulerScheduler()), "EDMEulerScheduler"),
        (lambda: ddpm(scheduler=diffusers.FlowMatchEulerDiscreteScheduler()), "FlowMatch"),
        (lambda: ddpm("flow_prediction"), "flow_prediction"),
        (lambda: stable_diffusion(in_channels=9), "takes 9"),
        (lambda: stable_diffusion(time_cond_proj_dim=8), "time_cond_proj_dim"),
    ],
)
def test_others_are_refused_by_name(make, cause):
    with pytest.raises(rcc.ArgumentError, match=cause):
        diffusion.Pipeline(make())


@pytest.mark.parametrize(
    "pictures, cause",
    [(PICTURES[0], "has shape"), (PICTURES[..., :22], "multiples of 4"), (255 * PICTURES, "-1 to")],
)
def test_pictures_that_do_not_fit_are_refused(pictures, cause):
    with pytest.raises(rcc.ArgumentError, match=cause):
        diffusion.Pipeline(flux()).to_latents(pictures)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64])
def test_any_denoiser_gets_and_gives_tensors(dtype):
    def denoise(x, sigma):
        assert x.dtype == dtype
        return x * torch.ones((), requires_grad=True) / (1 + sigma**2)

    x0, sigmas = torch.randn(500, dtype=dtype), torch.logspace(1, -1, 30)
    sent = diffusion.encode(x0, denoise, sigmas, seed=7, max_bytes=200)
    assert torch.equal(diffusion.decode(sent.data, denoise, sigmas, 7, x0.shape), sent.estimate)
    assert diffusion.decode(sent.data, denoise, sigmas, 7, like=x0, realistic=True).dtype == dtype
