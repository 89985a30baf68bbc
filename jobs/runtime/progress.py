"""Progress on standard error: bars in a terminal, plain lines in a log."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
Update = Callable[[float, float], None]
_LINE_SECONDS = 30


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.1f} min"


@contextmanager
def bar(label: str, unit: str = "", total: float | None = None) -> Iterator[Update]:
    """Yields a function that takes the work done and its total."""
    columns = [TextColumn("  {task.description}"), BarColumn(), TextColumn("{task.fields[count]}")]
    display = Progress(
        *columns,
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    task = display.add_task(label, total=total, count="")
    line_at = time.monotonic() + _LINE_SECONDS

    def update(done: float, total: float) -> None:
        nonlocal line_at
        state = display.tasks[0]
        rate = f", {state.speed:,.3g}/s" if state.speed else ""
        count = f"{done:,.0f} of {total:,.0f} {unit}{rate}" if total else "preparing"
        display.update(task, completed=done, total=total or None, count=count)
        if not console.is_terminal and time.monotonic() >= line_at:
            left = f", {duration(state.time_remaining)} left" if state.time_remaining else ""
            console.print(f"  {label}: {count}{left}")
            line_at = time.monotonic() + _LINE_SECONDS

    with display:
        yield update


def watch(
    label: str, unit: str, jobs: Sequence[Callable[[], None]], measure: Callable[[], tuple[float, float]]
) -> None:
    """Runs blocking jobs side by side, and shows what `measure` says is done, and of how much."""
    outcomes: queue.Queue[BaseException | None] = queue.Queue()

    def run(job: Callable[[], None]) -> None:
        try:
            job()
            outcomes.put(None)
        except BaseException as error:
            outcomes.put(error)

    for job in jobs:
        # Daemons, so that Ctrl-C or one failure ends the run without waiting for the other jobs.
        threading.Thread(target=run, args=(job,), daemon=True).start()
    with bar(label, unit) as update:
        for _ in jobs:
            while outcomes.empty():
                update(*measure())
                time.sleep(0.5)
            if error := outcomes.get():
                raise error
