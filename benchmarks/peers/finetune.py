"""The usual fine-tune: all of timm's ResNet-18, for 250 steps of 32 in PyTorch."""

import numpy as np
import soundfile
import soxr
import timm
import torch
from command import run
from PIL import Image
from torch.nn import functional

SIDE, STEPS, BATCH = 128, 250, 32
MEAN, DEVIATION = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]


def photos(paths):
    pixels = [np.asarray(Image.open(path).convert("RGB").resize((SIDE, SIDE))) for path in paths]
    return torch.tensor(np.stack(pixels)).permute(0, 3, 1, 2)


def spectrograms(paths, rate, seconds):
    size, length = 2 ** round(np.log2(0.032 * rate)), round(rate * seconds)
    edges = np.geomspace(700, 700 + rate / 2, 66) - 700  # Evenly spaced in mels.
    hertz = np.fft.rfftfreq(size, 1 / rate)
    bands = np.stack([np.interp(hertz, edges[i : i + 3], (0, 1, 0)) for i in range(64)])
    pictures = []
    for path in paths:
        samples = soxr.resample(*soundfile.read(path, dtype="float32"), rate)[:length]
        samples = torch.tensor(np.pad(samples / abs(samples).max(), (0, length - len(samples))))
        waves = torch.stft(
            samples, size, rate // 100, window=torch.hann_window(size), return_complex=True
        )
        level = (torch.tensor(bands).float() @ waves.abs() ** 2 + 1e-6).log()
        pictures.append(functional.interpolate(level[None, None], (SIDE, SIDE), mode="bilinear"))
    return (torch.cat(pictures) + 6) / 5


def vary_photos(x):
    def spread(limit, *shape):
        return limit * (2 * torch.rand(len(x), *shape) - 1)

    angle, zoom, flip = spread(0.3), 1 + spread(0.15), spread(1).sign()
    cos, sin = zoom * angle.cos(), zoom * angle.sin()
    theta = torch.stack([cos * flip, -sin, spread(0.15), sin * flip, cos, spread(0.15)], 1)
    grid = functional.affine_grid(theta.view(-1, 2, 3), x.shape, align_corners=False)
    x = functional.grid_sample(x, grid, padding_mode="border", align_corners=False)
    mean = x.mean((1, 2, 3), keepdim=True)
    return (x - mean) * (1 + spread(0.25, 1, 1, 1)) + mean + spread(0.6, 1, 1, 1)


def vary_spectrograms(x):
    x = torch.stack([picture.roll(np.random.randint(-24, 25), 2) for picture in x])
    for picture in x:
        for axis in (1, 2):
            picture.narrow(axis, np.random.randint(SIDE - 16), np.random.randint(17)).zero_()
    return x


def prepare(x):
    return (x / 255 - MEAN) / DEVIATION if x.dtype == torch.uint8 else x


def forward(network, x):
    return network(x.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last))


def train(model_path, paths, labels, seed):
    torch.manual_seed(seed)
    np.random.seed(seed)
    names, targets = np.unique(labels, return_inverse=True)
    sound = None
    if not paths[0].lower().endswith(".jpg"):
        infos = [soundfile.info(path) for path in paths]
        seconds = float(np.quantile([info.duration for info in infos], 0.97))
        sound = min(32000, *(info.samplerate for info in infos)), seconds
    inputs = spectrograms(paths, *sound) if sound else photos(paths)
    vary = vary_spectrograms if sound else vary_photos
    network = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=len(names))
    network = network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.002, total_steps=STEPS)
    for _ in range(STEPS):
        batch = torch.randperm(len(inputs))[:BATCH]
        logits = forward(network, vary(prepare(inputs[batch])))
        optimizer.zero_grad()
        functional.cross_entropy(
            logits, torch.tensor(targets)[batch], label_smoothing=0.1
        ).backward()
        optimizer.step()
        schedule.step()
    torch.save((network.state_dict(), names.tolist(), sound), model_path)


@torch.no_grad()
def predict(model_path, paths):
    weights, names, sound = torch.load(model_path)
    network = timm.create_model("resnet18", num_classes=len(names)).eval()
    network.load_state_dict(weights)
    inputs = spectrograms(paths, *sound) if sound else photos(paths)
    logits = torch.cat([forward(network, prepare(batch)) for batch in inputs.split(BATCH)])
    return [names[number] for number in logits.argmax(1)]


if __name__ == "__main__":
    run(train, predict)
