"""A film's frames: which step each shows, and how they become an MP4 or a GIF."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.viewmodels.pace import Pace

Pixels = NDArray[np.uint8]
"""Rows of pixels, each of blue, green, red and a spare byte."""
Shots = Iterable[tuple[Pixels, int]]
"""Pictures, each with the number of frames that it stays for."""

FRAMES_A_SECOND = {".mp4": 30, ".gif": 20}
REST_SECONDS = 1.0
"""The last step stays this long, or for a fifth of a short film."""
MOST_WAITING = 2
MAX_HELD = {".mp4": 10, ".gif": 1_200}
"""The most frames of one shot. A longer one is split, so that it can be interrupted."""
CLEAR = 255
"""The place in a GIF's palette that lets the frame before show through."""
EXACT_COLOURS = 64


class Cue(NamedTuple):
    step: int
    rate: float
    """Steps a second."""
    frames: int


def cues(pace: Pace, end: int, seconds: float | None, frames_a_second: int) -> list[Cue]:
    """Playback from step 0 to `end`, sped up or slowed down to last `seconds`."""
    played = pace.seconds_to(end)
    rest = min(REST_SECONDS, seconds / 5) if seconds else REST_SECONDS
    total = round((seconds or played + rest) * frames_a_second)
    moving = total - round(rest * frames_a_second) if end else 0
    speed = played * frames_a_second / max(moving, 1)
    steps = [int(pace.step_after(played * frame / moving) + 1e-9) for frame in range(moving)]
    listed = [Cue(step, speed * pace.rate_at(step), len([*same])) for step, same in groupby(steps)]
    return [*listed, Cue(end, 0.0, total - moving)]


def write_mp4(shots: Shots, path: Path, width: int, height: int) -> None:
    """Write H.264 in 4:2:0, which every player takes. Its sides must be even."""
    import av
    from av.video.reformatter import Colorspace, VideoReformatter

    with (
        av.open(f"file:{path}", "w", format="mp4") as film,
        ThreadPoolExecutor(1, "talweg-encoding") as encoder,
    ):
        options = {"preset": "superfast", "crf": "19", "x264-params": "mbtree=0:bframes=0"}
        stream = film.add_stream("libx264", FRAMES_A_SECOND[".mp4"], options=options)
        context, converter = stream.codec_context, VideoReformatter()
        context.width, context.height, context.pix_fmt = width, height, "yuv420p"
        # BT.709, and stated, or players guess by the size and shift the colours.
        context.colorspace = context.color_primaries = context.color_trc = context.color_range = 1

        def encode(pixels: Pixels, numbers: range) -> None:
            frame = av.VideoFrame.from_numpy_buffer(pixels, format="bgra")
            frame = converter.reformat(frame, format="yuv420p", dst_colorspace=Colorspace.ITU709)
            for number in numbers:
                frame.pts = number
                try:
                    packets = stream.encode(frame)
                except av.error.ExternalError:  # it is all that x264 says when memory runs out
                    raise MemoryError from None
                film.mux(packets)

        waiting: deque[Future[None]] = deque()
        count = 0
        for pixels, frames in shots:
            waiting.append(encoder.submit(encode, pixels, range(count, count := count + frames)))
            if len(waiting) > MOST_WAITING:
                waiting.popleft().result()
        for each in waiting:
            each.result()
        film.mux(stream.encode(None))


def write_gif(shots: Shots, path: Path, width: int, height: int) -> None:
    """Write a GIF a frame at a time, since Pillow's `save` would hold them all in memory."""
    from PIL import GifImagePlugin, Image

    with path.open("wb") as file:
        header, _ = GifImagePlugin.getheader(Image.new("P", (width, height)), info={"loop": 0})
        file.writelines(header)
        for pixels, changed, frames in _changes(shots):
            _write_change(file, pixels, changed, frames * 1000 // FRAMES_A_SECOND[".gif"])
        file.write(b";")


def _changes(shots: Shots) -> Iterator[tuple[Pixels, NDArray[np.bool_], int]]:
    before = None
    for pixels, frames in shots:
        packed = pixels.view(np.uint32)[..., 0]
        changed = np.ones(packed.shape, dtype=bool) if before is None else packed != before
        changed[0, 0] |= not changed.any()
        before = packed
        yield pixels, changed, frames


def _write_change(file: BinaryIO, pixels: Pixels, changed: NDArray[np.bool_], ms: int) -> None:
    """Write only the changed pixels, with their own palette, so that the rest can't flicker."""
    from PIL import GifImagePlugin, Image

    rows, columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    places = np.full(changed[box].shape, CLEAR, dtype=np.uint8)
    palette, places[changed[box]] = _quantized(pixels.view(np.uint32)[..., 0][changed])
    patch = Image.fromarray(places)
    patch.putpalette(palette.tobytes().ljust(3 * 256, b"\0"))
    corner = int(columns[0]), int(rows[0])
    details = {"duration": ms, "transparency": CLEAR, "disposal": 1, "include_color_table": True}
    data = GifImagePlugin.getdata(patch, corner, **details)
    file.writelines(data)
    data.clear()  # some versions of Pillow keep adding to one list


def _quantized(packed: NDArray[np.uint32]) -> tuple[Pixels, NDArray[np.uint8]]:
    """Return a palette and each pixel's index in it. The commonest colours stay exact."""
    from PIL import Image

    colours, which, counts = np.unique(packed, return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    ranked = colours[order].view(np.uint8).reshape(-1, 4)[:, 2::-1]
    palette, places = ranked[:CLEAR], np.arange(len(ranked))
    if len(ranked) > CLEAR:
        rare = Image.fromarray(ranked[None, EXACT_COLOURS:])
        rest = rare.quantize(CLEAR - EXACT_COLOURS, Image.Quantize.MEDIANCUT)
        blends = np.array(rest.getpalette(), dtype=np.uint8).reshape(-1, 3)
        palette = np.vstack([ranked[:EXACT_COLOURS], blends])[:CLEAR]
        places[EXACT_COLOURS:] = EXACT_COLOURS + np.asarray(rest)[0]
    return palette, places[order.argsort()].astype(np.uint8)[which]
