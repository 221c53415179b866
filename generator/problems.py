"""Faults in what a user gave us, each with its place, cause and remedy."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace

Key = tuple[str | int, ...]
Lines = dict[Key, int]  # where each key stands in its file


@dataclass(frozen=True)
class Problem:
    """Code that does not know the file gives the definition's `key`; the document adds the rest."""

    cause: str
    remedy: str
    key: Key = ()
    file: str | None = None
    line: int | None = None

    @classmethod
    def of_system(cls, error: OSError) -> "Problem":
        remedy = "Check that the disk has room and that you may read and write there."
        file = str(error.filename) if error.filename else None
        return cls(f"{error.strerror or error}.", remedy, file=file)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        place = place or ".".join(map(str, self.key))
        return f"{place}{': ' if place else ''}{self.cause}\n  {self.remedy}"


class ProblemError(Exception):
    """One or more problems that stop the work."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows. The fault is in the input, so our own frames would only hide it."""
        return [f"{type(self).__name__}: {self}"]


class Problems:
    """Gathers problems, so that one run reports them all."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(self, *problems: Problem) -> None:
        self.found.extend(problems)

    @contextmanager
    def gathering(self) -> Iterator[None]:
        try:
            yield
        except ProblemError as error:
            self.add(*error.problems)

    def raise_any(self) -> None:
        raise_any(self.found)


def raise_any(problems: Iterable[Problem]) -> None:
    if distinct := dict.fromkeys(problems):
        raise ProblemError(*distinct)


@contextmanager
def amending(change: Callable[[Problem], Problem]) -> Iterator[None]:
    """Passes each problem raised within through `change`."""
    try:
        yield
    except ProblemError as error:
        raise ProblemError(*map(change, error.problems)) from None


def located(file: str, lines: Lines) -> AbstractContextManager[None]:
    """Gives the file, and their key's line, to problems raised without a place."""
    return amending(lambda problem: locate(problem, file, lines))


def locate(problem: Problem, file: str, lines: Lines) -> Problem:
    if problem.file or not file:
        return problem
    key = problem.key
    while key and key not in lines:
        key = key[:-1]
    return replace(problem, file=file, line=problem.line or lines.get(key, 1))
