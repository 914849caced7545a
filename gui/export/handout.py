"""A whole lesson as a PDF, with a page for each scene or for each of its stops."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.common.errors import InputError
from engine.common.progress import Progress
from engine.common.runtime import collect_garbage
from engine.export.request import ExportRequest, Size
from engine.export.runs import worked_out
from engine.lessons.lesson import Lesson
from engine.lessons.stops import stops_of
from engine.scene.pipeline import Results
from gui.export.figures import pages
from gui.export.page import composed_page

A4_LANDSCAPE = Size(1123, 794)


def write_handout(request: ExportRequest, lesson: Lesson, draft: Path, progress: Progress) -> None:
    size, count, results = request.size or A4_LANDSCAPE, len(lesson.scenes), None

    def report(number: int, activity: str, share: float | None) -> None:
        progress(f"Scene {number} of {count}", (number - 1) / count)

    with pages(draft, size, lesson.title) as add_page:
        for number, scene in enumerate(lesson.scenes, 1):
            footnote = " · ".join(filter(None, [lesson.title, f"{number} of {count}"]))
            scene_progress = partial(report, number)
            try:
                results = worked_out(scene, scene_progress, results)
                for step in _steps(results, request.has_every_stop):
                    page_request = replace(request, scene=scene, step=step, footnote=footnote)
                    with composed_page(page_request, results, size, scene_progress) as page:
                        add_page(page)
            except InputError as error:
                raise InputError(f"Scene {number}: {error}") from error
            collect_garbage()  # the last page's table and runs


def _steps(results: Results, has_every_stop: bool) -> list[float]:
    """Return the steps that get a page. Stops beyond the runs' end are all one."""
    steps = sorted({min(stop, results.last) for stop in stops_of(results.scene)})
    return steps if has_every_stop else steps[-1:]
