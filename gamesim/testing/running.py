"""Running the checks on one plugin."""

import json
import warnings
from dataclasses import dataclass
from typing import Literal
from unittest import SkipTest

import cloudpickle

from gamesim import GamesimError, InputError, Plugin, Registry
from gamesim.errors import describe_exception
from gamesim.testing import forecasters, games, kernels, schedulers, sources
from gamesim.testing.offline import NeedsNetworkError, offline
from gamesim.testing.samples import examples_of, title_of
from gamesim.testing.suite import FailedError, InapplicableError, Requirement, Suite, require

_every_kind = Suite()


@_every_kind.check(
    "parameters",
    lambda plugin, registry: [("while saving its parameters", plugin, registry)],
    "Make each parameter plain data, and give it a default or a value in the class attribute `examples`, such as "
    '`examples = ({"size": 3},)`. Keep open files and the like out of the class.',
    basic=True,
)
def _parameters(plugin: Plugin, registry: Registry) -> None:
    """Its parameters survive a saved scenario, and it can be sent to a worker."""
    saved = json.loads(json.dumps(spec := plugin.spec()))
    try:
        again = plugin.parse({key: saved[key] for key in saved if key != "type"}, registry)
    except InputError as error:
        raise FailedError(f"It refuses its own saved parameters: {error}") from None
    require(again.spec() == spec, f"It was saved as {spec}, and came back as {again.spec()}.")
    cloudpickle.dumps(plugin)  # loading it here would overwrite the class, and lose its file for tracebacks


REQUIREMENTS = {
    "forecaster": _every_kind + forecasters.suite,
    "game": _every_kind + games.suite,
    "source": _every_kind + sources.suite,
    "scheduler": _every_kind + schedulers.suite,
    "kernel": _every_kind + kernels.suite,
}
_CRASH_FIX = "Put right the exception above first. The check itself did not get to run."


@dataclass(frozen=True)
class CheckResult:
    name: str
    status: Literal["passed", "failed", "skipped"]
    detail: str
    """What was checked, what went wrong, or why it was skipped."""
    fix: str = ""


@dataclass(frozen=True)
class Check:
    """One named check of one plugin. Call it in a test: it raises `AssertionError`, or `unittest.SkipTest`."""

    requirement: Requirement
    plugin: Plugin | type[Plugin]
    registry: Registry

    def __str__(self) -> str:
        return self.requirement.name

    def __call__(self) -> None:
        __tracebackhide__ = True  # pytest then shows the message, and not this function
        try:
            result = self.run()
        except NeedsNetworkError as error:
            raise SkipTest(str(error)) from None
        if result.status == "skipped":
            raise SkipTest(result.detail)
        if result.status == "failed":
            raise AssertionError(f"{self.requirement.promise}\n{result.detail}\nLikely fix: {result.fix}")

    def run(self) -> CheckResult:
        # Warnings are ignored so that the result does not depend on the caller's filters.
        with offline(f"the {self.plugin.kind} {self.plugin.type!r}"), warnings.catch_warnings(action="ignore"):
            try:
                reasons = [self._try(plugin) for plugin in self._instances()]
            except FailedError as error:
                fix = _CRASH_FIX if _crashed(error) else self.requirement.fix
                return CheckResult(str(self), "failed", str(error), fix)
        if all(reasons):
            return CheckResult(str(self), "skipped", str(reasons[0]))
        return CheckResult(str(self), "passed", self.requirement.promise)

    def _instances(self) -> list[Plugin]:
        try:
            return examples_of(self.plugin, self.registry) if isinstance(self.plugin, type) else [self.plugin]
        except Exception as error:
            raise FailedError(f"It cannot be built from its `examples`: {_in_words(error)}") from error

    def _try(self, plugin: Plugin) -> str | None:
        """Attempt every trial. If none of them could show anything, say why."""
        refusals, reasons, attempted = [], [], False
        where = "while its trials were made"
        try:
            for where, *arguments in self.requirement.trials(plugin, self.registry):
                try:
                    self.requirement.attempt(*arguments)
                    attempted = True
                except InapplicableError as error:
                    reasons.append(str(error))
                except InputError as error:
                    refusals.append(f"{where}: {error}")
        except InapplicableError as error:
            return str(error)
        except Exception as error:
            raise FailedError(f"{_in_words(error)}\nThat was {title_of(plugin)} {where}.") from error
        if attempted:
            return None
        if refusals and not reasons and self.requirement.basic:
            raise FailedError(f"Every case was refused, the first of them {refusals[0]}")
        return (reasons or [f"it was refused {refusal}" for refusal in refusals] or ["it refuses every game"])[0]


def _crashed(error: BaseException) -> bool:
    """Whether a slip in the code, and not the thing that the check is about, is at the root of a failure."""
    slip, cause = isinstance(error, TypeError | AttributeError | NameError), error.__cause__
    return slip or (cause is not None and cause is not error and _crashed(cause))


def _in_words(error: Exception) -> str:
    return str(error) if isinstance(error, FailedError | GamesimError) else describe_exception(error)


def checks_for(plugin: Plugin | type[Plugin], registry: Registry | None = None) -> list[Check]:
    """The checks of its kind. A class is tried with each of its `examples`, and an object as it is."""
    kind = plugin if isinstance(plugin, type) else type(plugin)
    registry = registry or Registry.installed()
    if kind not in registry.origins:
        registry = Registry([*registry.extras, kind])
    return [Check(requirement, plugin, registry) for requirement in REQUIREMENTS[kind.kind]]


def check_plugin(plugin: Plugin | type[Plugin], registry: Registry | None = None) -> list[CheckResult]:
    """Run all its checks. After a failure that would only repeat itself, the rest are skipped."""
    results, blocker = [], None
    for check in checks_for(plugin, registry):
        result = CheckResult(str(check), "skipped", f"{blocker} has to pass first") if blocker else check.run()
        if result.status == "failed" and check.requirement.basic:
            blocker = result.name
        results.append(result)
    return results
