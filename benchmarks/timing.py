"""Time rivals in turn, so that a busy moment on the machine slows them all."""

import statistics
import time
import tracemalloc
from collections.abc import Callable

Task = Callable[[], object]


def seconds(tasks: dict[str, Task], budget: float = 4.0) -> dict[str, float]:
    """The median time of each task, over at least three rounds."""
    times: dict[str, list[float]] = {name: [] for name in tasks}
    deadline, rounds = time.perf_counter() + budget, 0
    while rounds < 3 or time.perf_counter() < deadline:
        rounds += 1
        for name, task in tasks.items():
            start = time.perf_counter()
            task()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(values) for name, values in times.items()}


def megabytes(task: Task) -> float:
    """The most memory that Python and numpy hold at once for the task, beyond its inputs."""
    tracemalloc.start()
    task()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*titles: str) -> None:
    row(*(titles or ("Work", "Ours, ms", "Fastest peer", "Speed-up", "Target", "Peak MB, ours / peer")))
    print("|---" * (len(titles) or 6) + "|")


def against(ratio: float, target: float) -> str:
    return f"{ratio:.1f}x" if ratio >= target else f"**{ratio:.2f}x, short**"


def race(work: str, ours: Task, peers: dict[str, Task], target: float, *, loop: bool = False) -> None:
    """Print one row. A peer that is a Python ``loop`` holds next to no memory, and tracing it takes minutes."""
    times = seconds({"ours": ours} | peers)
    best = min(peers, key=times.__getitem__)
    memory = f"{megabytes(ours):.3g} / {'–' if loop else format(megabytes(peers[best]), '.4g')}"
    row(
        work,
        f"{1000 * times['ours']:.4g}",
        best,
        against(times[best] / times["ours"], target),
        f"{target:g}x",
        memory,
    )
