"""The run as a video, paced as playback is."""

from collections.abc import Iterator
from dataclasses import replace as replace_field
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PySide6.QtGui import QImage, QPainter

from engine.common.progress import Progress
from engine.common.runtime import collect_garbage
from engine.export.request import USUAL_SIZE, ExportRequest, Size
from engine.export.video import FRAMES_A_SECOND, MAX_HELD, Pixels, cues, write_gif, write_mp4
from engine.scene.pipeline import Results
from gui.export.page import ExportPage, composed_page


def write_video(request: ExportRequest, results: Results, draft: Path, progress: Progress) -> None:
    """Write an MP4 or a GIF. Steps are shown whole, whatever the fine and predict modes say."""
    views = results.scene.views.changed(predict=False, fine=False)
    results = replace_field(results, scene=replace(results.scene, views=views))
    size, write = request.size or USUAL_SIZE, write_gif
    if request.format == ".mp4":
        size, write = Size(*(side + side % 2 for side in size)), write_mp4
    with composed_page(request, results, size, progress) as page:
        write(_frames(page, request), draft, *size)


def _frames(page: ExportPage, request: ExportRequest) -> Iterator[tuple[Pixels, int]]:
    playback = page.workspace.playback
    keyframes = cues(playback.pace, playback.step, request.seconds, FRAMES_A_SECOND[request.format])
    total, done, most = sum(keyframe.frames for keyframe in keyframes), 0, MAX_HELD[request.format]
    for step, rate, frames in keyframes:
        playback.show_frame(step, rate)
        page.workspace.settle("Filming", done / total)
        pixels = _pixels(page)
        for first in range(0, frames, most):
            page.workspace.progress("Filming", (done + first) / total)
            yield pixels, min(most, frames - first)
        done += frames
        collect_garbage(full=False)


def _pixels(page: ExportPage) -> Pixels:
    width, height = page.extent
    pixels = np.empty((height, width, 4), dtype=np.uint8)
    image = QImage(pixels.data, width, height, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        page.draw(painter)
    return pixels
