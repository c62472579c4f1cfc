"""Running an experiment's trials, and picking the winner."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hwml.core.progress import progress
from hwml.core.workers import Here, Shared, workers
from hwml.errors import ComputationError, InputError, suggestion
from hwml.methods.outcome import Outcome
from hwml.methods.registry import Family
from hwml.runs.experiment import Experiment, Trial
from hwml.runs.fitting import run_trial
from hwml.runs.inputs import Inputs, preparation
from hwml.runs.journal import Journal
from hwml.runs.metrics import Entry, reported, scalars


@dataclass(frozen=True)
class Failure:
    message: str
    bad_input: bool


def run_sweep(
    experiment: Experiment, inputs: Inputs, journal: Journal | None
) -> tuple[Trial, Outcome]:
    """The winner and its outcome, whose metrics also list every trial.

    Only the best outcome so far is held, so memory does not grow with the number of trials.
    """
    trials = experiment.trials
    entries = journal.entries() if journal else {}
    pending = [index for index in range(len(trials)) if index not in entries]
    ranking = _Ranking(experiment)
    leader = min(entries, key=lambda index: ranking.key(entries[index], index), default=None)
    best: Outcome | None = None
    with progress("Trials", len(pending)) as advance:
        for index, result in _results(experiment, pending, inputs):
            entries[index] = entry = _entry(trials[index], result)
            if isinstance(result, Outcome):
                key = ranking.key(entry, index)
                leads = leader is None or key < ranking.key(entries[leader], leader)
                if journal:
                    journal.add(index, entry, result if leads else None)
                if leads:
                    leader, best = index, result
                if "method" not in experiment.axes and len(entries) == 1:
                    ranking.require_metric([entry])
            advance(1)
    ordered = [entries[index] for index in range(len(trials))]
    if leader is None:
        raise (InputError if ordered[0]["bad_input"] else ComputationError)(ordered[0]["error"])
    ranking.require_metric(ordered)
    trial = trials[leader]
    best = best or (journal and journal.outcome(leader)) or None
    if best is None or inputs.origin is None:
        data = inputs.prepared(experiment.method(trial), trial.options)
        best = best or run_trial(experiment.family, trial, data)
    return trial, ranking.concluded(best, ordered, leader)


def _results(
    experiment: Experiment, pending: list[int], inputs: Inputs
) -> Iterator[tuple[int, Outcome | Failure]]:
    """Each pending trial's result as it comes. Trials that share an input are run together."""

    def sharing(index: int) -> str:
        trial = experiment.trials[index]
        return preparation(experiment.method(trial), trial.options)

    def calls() -> Iterator[tuple[int, Family, Trial, Any]]:
        for index in sorted(pending, key=sharing):
            trial = experiment.trials[index]
            try:
                data: Any = inputs.prepared(experiment.method(trial), trial.options)
            except InputError as error:
                data = Failure(str(error), bad_input=True)
            yield index, experiment.family, trial, Shared(data)

    return (workers() if len(pending) > 1 else Here()).call(attempt, calls(), ordered=False)


def attempt(index: int, family: Family, trial: Trial, data: Any) -> tuple[int, Outcome | Failure]:
    """A trial's outcome or, so that the others go on, why there is none."""
    try:
        return index, data if isinstance(data, Failure) else run_trial(family, trial, data)
    except Exception as error:
        return index, Failure(str(error) or type(error).__name__, isinstance(error, InputError))


def _entry(trial: Trial, result: Outcome | Failure) -> Entry:
    if isinstance(result, Outcome):
        return {"options": trial.label(), "metrics": reported(result)}
    failure = {"error": result.message, "bad_input": result.bad_input}
    return {"options": trial.label(), "metrics": {}} | failure


class _Ranking:
    """Orders trials by `--select` or, without it, by what their methods have in common."""

    def __init__(self, experiment: Experiment) -> None:
        defaults = {experiment.method(trial).select for trial in experiment.trials}
        self.family, self.asked = experiment.family, experiment.settings.select
        rule = self.asked or (defaults.pop() if len(defaults) == 1 else None) or "min:"
        self.direction, _, self.metric = rule.partition(":")

    def _name(self, values: dict[str, Any]) -> str:
        heldout = f"heldout_{self.metric}"
        return heldout if not self.asked and heldout in values else self.metric

    def key(self, entry: Entry, index: int) -> tuple[bool, float, int]:
        """Lower is better. A trial without the metric comes last; ties go to the earlier."""
        values = scalars(entry["metrics"])
        value = values.get(self._name(values))
        if not isinstance(value, int | float):
            return True, 0.0, index
        return False, value if self.direction == "min" else -value, index

    def require_metric(self, entries: Sequence[Entry]) -> None:
        finished = [entry["metrics"] for entry in entries if "error" not in entry]
        known = {
            name
            for metrics in finished
            for name, value in scalars(metrics).items()
            if not isinstance(value, str)
        }
        if self.asked and self.metric not in known:
            hint = suggestion(self.metric, sorted(known))
            raise InputError(f"--select: the trials have no metric '{self.metric}'. {hint}")
        if self.family.check_ranking:
            self.family.function(self.family.check_ranking)(finished, self.metric)

    def concluded(self, best: Outcome, entries: list[Entry], leader: int) -> Outcome:
        winner = entries[leader]
        metric = self._name(scalars(winner["metrics"]))
        ranked = not self.key(winner, leader)[0]
        extreme = "lowest" if self.direction == "min" else "highest"
        reason = f"has the {extreme} {metric}" if ranked else "is shown, as no --select was given"
        failures = tuple(
            f"The trial with {described(entry['options'])} failed: {entry['error']}"
            for entry in entries
            if "error" in entry
        )
        select = f"{self.direction}:{metric}" if ranked else None
        return replace(
            best,
            metrics=best.metrics | {"select": select, "best": winner, "trials": entries},
            choices=(f"Of the trials, {described(winner['options'])} {reason}.", *best.choices),
            warnings=best.warnings + failures,
        )


def described(options: dict[str, Any]) -> str:
    return ", ".join(f"{key} {value}" for key, value in options.items())
