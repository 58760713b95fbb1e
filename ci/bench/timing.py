"""What the benchmarks of campaigns and of the reducer share: running a program for its CPU time."""

import os
import pathlib
import resource
import subprocess
import sys
from collections.abc import Collection, Mapping
from typing import NamedTuple

ROOT = pathlib.Path(__file__).resolve().parents[2]
IRVET = os.environ.get("IRVET", str(ROOT / "build/irvet"))
TICKS = os.sysconf("SC_CLK_TCK")


class Ran(NamedTuple):
    output: str
    seconds: float  # of CPU time, its children's included


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def tree_seconds(pid: int) -> float:
    """The CPU time of a running process and its descendants, dead or alive."""
    try:
        fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        children = pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    own = sum(map(int, fields[11:15])) / TICKS
    return own + sum(tree_seconds(int(child)) for child in children)


def run(
    *command: object, statuses: Collection[int] = (0,), settings: Mapping[str, str] | None = None
) -> Ran:
    """Runs a command, with more environment variables, and stops if its status is unexpected."""
    words = [str(word) for word in command]
    before = child_seconds()
    ran = subprocess.run(
        words, capture_output=True, text=True, env={**os.environ, **(settings or {})}, check=False
    )
    if ran.returncode not in statuses:
        sys.exit(f"{' '.join(words)} ended with status {ran.returncode}:\n{ran.stderr[-2000:]}")
    return Ran(ran.stdout, child_seconds() - before)


def alive_tv() -> str:
    """The peer's path."""
    return os.environ.get("ALIVE_TV") or sys.exit("set ALIVE_TV to the path of alive-tv")
