"""Running an experiment's trials, and picking the winner."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hwml.core.progress import progress
from hwml.core.workers import Here, Shared, workers
from hwml.errors import ComputationError, InputError
from hwml.methods.outcome import Outcome
from hwml.methods.registry import Family
from hwml.runs.experiment import Experiment, Trial
from hwml.runs.fitting import run_trial
from hwml.runs.inputs import Inputs, preparation
from hwml.runs.journal import Journal
from hwml.runs.metrics import Entry, reported
from hwml.runs.ranking import Ranking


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
    ranking = Ranking(experiment)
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
