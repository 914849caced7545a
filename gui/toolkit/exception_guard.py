"""A base class that keeps an exception in a method that Qt calls from reaching Qt.

PySide would crash on it under Python 3.11, or lose it, or raise it in an unrelated caller.
"""

import sys
from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt

FALLBACKS = {
    **dict.fromkeys(("data", "headerData", "paint", "accept", "reject")),
    **dict.fromkeys(("event", "eventFilter", "hasHeightForWidth", "focusNextPrevChild"), False),
    **dict.fromkeys(("rowCount", "columnCount", "heightForWidth"), 0),
    **dict.fromkeys(("sizeHint", "minimumSizeHint"), QSize()),
    "boundingRect": QRectF(),
    "setData": False,
    "flags": Qt.ItemFlag.NoItemFlags,
}
"""What each method returns to Qt when it fails. Event handlers, named `...Event`, return None."""


class Guarded:
    """A Guarded class reports exceptions in its overrides of Qt's methods to `sys.excepthook`.

    Every class that overrides such a method inherits from it, ahead of the Qt class.

    Examples
    --------
    >>> class Dial(Guarded, QWidget):
    ...     def paintEvent(self, event): ...
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name, method in [*vars(cls).items()]:
            if (name in FALLBACKS or name.endswith("Event")) and isinstance(method, FunctionType):
                setattr(cls, name, _guard(method, FALLBACKS.get(name)))


def _guard(method: Callable[..., Any], fallback: object) -> Callable[..., Any]:
    @wraps(method)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except Exception:
            sys.excepthook(*sys.exc_info())
            return fallback

    return call
