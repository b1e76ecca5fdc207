"""A progress bar, for a terminal or a notebook."""

import sys
import threading
from importlib.util import find_spec
from typing import Any


def _is_in_notebook() -> bool:
    return "ipykernel" in sys.modules


def _is_interactive() -> bool:
    """False in workers of a parallel search, whose bars would overwrite each other."""
    from multiprocessing import parent_process

    if parent_process() is not None or threading.current_thread() is not threading.main_thread():
        return False
    return _is_in_notebook() or (sys.stderr is not None and sys.stderr.isatty())


def _create_bar(task: str, step_count: int) -> Any:
    bar: Any
    if _is_in_notebook() and find_spec("ipywidgets"):
        from tqdm.auto import tqdm as bar
    else:
        from tqdm.std import tqdm as bar
    layout = (
        "{desc} {percentage:3.0f}%|{bar}| {remaining} left" if step_count else "{desc} {elapsed}"
    )
    return bar(desc=task, total=step_count or None, leave=False, miniters=0, bar_format=layout)


class ProgressBar:
    """If `enabled` is None, the bar is shown only in a terminal or a notebook."""

    def __init__(self, enabled: bool | None) -> None:
        self._enabled = enabled
        self._bar: Any = None
        self._last_state: tuple[str, int, float] = ("", 0, 0)

    def show(self, task: str, step_count: int, completed_steps: float) -> None:
        if self._enabled is None:
            self._enabled = _is_interactive()
        if not self._enabled or not task:
            return
        if (task, step_count) != self._last_state[:2] or completed_steps < self._last_state[2]:
            self.hide()
        self._last_state = (task, step_count, completed_steps)
        if self._bar is None:
            self._bar = _create_bar(task, step_count)
        self._bar.update(min(completed_steps, step_count) - self._bar.n)

    def hide(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
