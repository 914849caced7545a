"""Carrying out an Order in a child process, which has a Qt, a GIL and a memory of its own."""

import gc
import multiprocessing
import os
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from engine.errors import InputError
from engine.export.iterates import write_iterates
from engine.export.order import Order
from engine.files import drafting
from engine.progress import Cancelled, Progress
from gui.worker import in_plain_words

POLL_SECONDS = 0.03


def export_in_child(order: Order, progress: Progress) -> None:
    """The draft is this process's to keep or remove, so the child can be ended at any moment."""
    context = multiprocessing.get_context("spawn")
    listening, telling = context.Pipe(duplex=False)
    with drafting(order.path) as draft, listening:
        child = context.Process(target=_work, args=(order, draft, telling), daemon=True)
        with telling:
            child.start()
        try:
            _follow(listening, progress)
        finally:
            child.kill()
            child.join()


def _follow(child: Connection, progress: Progress) -> None:
    """The child sends its progress, then None if all is well and else an error."""
    news: tuple[str, float | None] | Exception | None = "Starting", None
    while isinstance(news, tuple):
        progress(*news)
        try:
            news = child.recv() if child.poll(POLL_SECONDS) else news
        except (EOFError, BrokenPipeError):
            raise InputError(
                "The export ended early, perhaps for lack of memory. Try a smaller size."
            ) from None
    if news:
        raise news


def _work(order: Order, draft: Path, parent: Connection) -> None:
    from gui.export.writing import draw

    gc.disable()  # a Qt object must not be destroyed on a worker's thread
    with suppress(AttributeError, OSError):  # Windows has no `nice`
        os.nice(5)
    told = 0.0

    def tell(news: object) -> None:
        try:
            parent.send(news)
        except OSError:
            raise Cancelled from None

    def progress(activity: str, share: float | None) -> None:
        nonlocal told
        if time.monotonic() - told > POLL_SECONDS:
            told = time.monotonic()
            tell((activity, share))

    try:
        (write_iterates if order.format == ".csv" else draw)(order, draft, progress)
        tell(None)
    except Cancelled:  # the window has been killed
        if draft != order.path:
            draft.unlink(missing_ok=True)
    except OSError as error:
        tell(OSError(error.errno, error.strerror))
    except Exception as error:
        tell(InputError(str(in_plain_words(error))))
