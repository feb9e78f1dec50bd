"""Synthetic videos, made of real photos or clips, with Audacity's labels beside them."""

import av
import numpy as np
from PIL import Image, ImageFilter

IDLE_TIMES = ("empty", "frozen")
IDLE_SECONDS, HELD_SECONDS = 2, 3


def save_joined_videos(path, rows, idle):
    """Between the videos is the last frame, "frozen", or blurred until "empty"."""
    rate = 5

    def scene(source):
        frames = frames_of(source)
        pause = frames[-1] if idle == "frozen" else frames[-1].filter(ImageFilter.BoxBlur(80))
        return frames, [pause] * IDLE_SECONDS * rate

    return save_scenes(path, rows, scene, rate, (448, 256))


def save_held_photos(path, rows, background):
    """720p at 30 frames a second. Each photo drifts over the background, and then leaves it."""
    rate, size = 30, (1280, 720)
    background = Image.open(background).convert("RGB").resize(size)

    def scene(source):
        photo = Image.open(source).resize((400, 400))
        frames = [background.copy() for _ in range(HELD_SECONDS * rate)]
        for number, frame in enumerate(frames):
            frame.paste(photo, (300 + 2 * number, 200 + round(30 * np.sin(number / 10))))
        return frames, [background] * rate

    return save_scenes(path, rows, scene, rate, size)


def with_idle_hand(rows, folder):
    """Each video above an idle hand, which is mirrored in one and upside down in the next."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, (path, label) in enumerate(rows):
        if not (target := folder / path.name).exists():
            turn = Image.ROTATE_180 if number % 2 else Image.FLIP_LEFT_RIGHT
            idle = start_of_another_sign(path, rows[number:] + rows).transpose(turn)
            frames = [np.asarray(frame) for frame in above_swaying(idle, frames_of(path))]
            save_video(target, frames, rate=5)
        yield target, label


def save_joined_above_idle_hand(path, rows, others):
    """The signing hand rests between the videos, and the idle one sways on."""
    rate = 5

    def scene(source):
        idle, sign = start_of_another_sign(source, others).rotate(180), frames_of(source)
        frames = list(above_swaying(idle, sign + sign[-1:] * IDLE_SECONDS * rate))
        return frames[: len(sign)], frames[len(sign) :]

    return save_scenes(path, rows, scene, rate, (448, 448))


def start_of_another_sign(path, rows):
    """The first frame of the first of `rows` that has the same signer and another class."""
    others = (file for file, label in rows if label != path.parent.name)
    signer = path.stem.split("_")[1]
    return frames_of(next(file for file in others if file.stem.split("_")[1] == signer))[0]


def above_swaying(picture, frames):
    picture = picture.resize((364, 208))
    for time, frame in enumerate(frames):
        scene = Image.new("RGB", (448, 448), "dimgrey")
        scene.paste(picture, (80 + round(4 * np.sin(time)), 245 + round(3 * np.cos(time))))
        scene.paste(frame)
        yield scene


def save_video(path, frames, rate=10):
    with av.open(str(path), "w") as video:
        track = video.add_stream("libx264", rate)
        track.codec_context.height, track.codec_context.width = frames[0].shape[:2]
        for frame in frames:
            video.mux(track.encode(av.VideoFrame.from_ndarray(frame)))
        video.mux(track.encode())
    return path


def frames_of(path):
    with av.open(str(path)) as clip:
        return [frame.to_image() for frame in clip.decode(video=0)]


def save_scenes(path, rows, scene, rate, size):
    """The rows in a random order. `scene(path)` gives a sign's frames and the idle ones after."""
    if path.with_suffix(".txt").exists():
        return path
    lines, count = [], 0
    with av.open(str(path), "w") as video:
        track = video.add_stream("libx264", rate, {"preset": "veryfast"})
        track.codec_context.width, track.codec_context.height = size
        for number in np.random.default_rng(0).permutation(len(rows)):
            source, label = rows[number]
            sign, idle = scene(source)
            lines.append(f"{count / rate}\t{(count + len(sign)) / rate}\t{label}\n")
            for frame in sign + idle:
                video.mux(track.encode(av.VideoFrame.from_image(frame)))
            count += len(sign + idle)
        video.mux(track.encode())
    path.with_suffix(".txt").write_text("".join(lines))
    return path
