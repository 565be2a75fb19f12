"""A request is a frozen dataclass of a page's settings. A run is a request, what it read, and its result."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.progress import Progress, silent
from utility_core.tables.original import Original
from utility_core.tables.pairing import Pairing
from utility_core.tables.release import Release
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.reader import Reader

Result = TypeVar("Result")
Stored = Mapping[str, Any]
"""What a study holds of a result: JSON's types, and at any depth a `Table`, `Pairing`, frame or array."""


def view(default: Any = None, *, factory: Callable[[], Any] | None = None) -> Any:
    """A request's field that only judges or presents the result: changing it outdates nothing."""
    return field(default_factory=factory, compare=False) if factory else field(default=default, compare=False)


@dataclass(frozen=True, eq=False)
class Context:
    """What a request computes with."""

    inputs: Inputs
    reader: Reader
    runner: Runner
    progress: Progress = silent
    show: Callable[[Any], None] | None = None
    """Takes something provisional for a page to draw. It stays with the job, and ends with it."""
    secret: str | None = None
    """Makes a random method repeatable. No run and no study holds it."""
    current: Mapping[str, Any] = field(default_factory=dict)
    """The results that were current at the start, by slot, for a request that builds on one."""

    @cached_property
    def original(self) -> Original:
        return self.reader.original(self.inputs)

    @cached_property
    def releases(self) -> list[Release]:
        return [self.reader.release(self.inputs, table) for table in self.inputs.releases]

    @property
    def config(self) -> ClassificationConfig:
        assert self.inputs.config is not None
        return self.inputs.config


SLOTS: dict[str, type["Request[Any]"]] = {}


@dataclass(frozen=True, kw_only=True)
class Request(Generic[Result]):
    """Every field has a default and a type that pydantic can read from JSON: a study holds them by name.

    `__post_init__` raises `InputError` for a value that no table could make right.
    """

    slot: ClassVar[str]
    """Its name in a workspace and in a study. A workspace has one request, job and run for each."""
    title: ClassVar[str]
    """The work as a noun, such as "The sweep"."""
    page: ClassVar[str]
    """The file under pages/, without its suffix, that shows it."""
    release_field: ClassVar[str | None] = None
    """The field that names the release on its page. Choosing one there chooses it on every such page."""
    repeatable: ClassVar[bool] = False
    """Whether the result follows from the inputs and the fields that are no `view`, with no secret, draw or
    earlier result. On a built-in example, visitors then share it."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "slot" in vars(cls):
            SLOTS[cls.slot] = cls

    def reads(self, inputs: Inputs, result: Result | None = None) -> Inputs:
        """Only those inputs on which the result depends. A change to any of them outdates it."""
        raise NotImplementedError

    def compute(self, context: Context) -> Result:
        """Call the public function. This runs in a job, which can stop it whenever it reports progress."""
        raise NotImplementedError

    def salvage(self, context: Context) -> Result | None:
        """What is worth showing after a cancelled `compute`."""
        return None

    def viewed(self, result: Result, inputs: Inputs) -> Result:
        """The result under this request's `view` fields and the current tolerance. It fits nothing."""
        return result

    def without(self, result: Result, releases: Collection[str]) -> Result | None:
        """The result with no trace of these loaded releases, which it read; None to drop it."""
        return None

    def store(self, result: Result) -> Stored:
        raise NotImplementedError

    def restore(self, stored: Stored, context: Context) -> Result:
        """The inverse of `store`. It fits, pairs and draws nothing; a ValueError means a damaged study."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Run(Generic[Result]):
    request: Request[Result]
    inputs: Inputs
    """As `request.reads` narrowed them."""
    result: Result
    pairings: Mapping[str, Pairing] = field(default_factory=dict)
    """By release. A study holds them, so that a later version's pairing cannot change the result."""
    outdated: bool = False
    """Set for a migrated result that is of earlier settings, where nothing says which."""

    @classmethod
    def of(
        cls, request: Request[Result], context: Context, result: Result, outdated: bool = False
    ) -> "Run[Result]":
        read = request.reads(context.inputs, result)
        paired = {
            table.name: context.reader.release(context.inputs, table).pairing for table in read.releases
        }
        return cls(request, read, result, paired, outdated)

    def is_current(self, request: Request[Result], inputs: Inputs) -> bool:
        """The one comparison that tells whether a result answers what is asked now."""
        same = not self.outdated and request == self.request
        return same and request.reads(inputs, self.result).digest == self.inputs.digest
