"""Carrying out a planned experiment into its folder, unless the folder already holds it."""

from pathlib import Path
from typing import TYPE_CHECKING

from hwml.data.locate import PIPED
from hwml.errors import InputError
from hwml.runs.folder import claimed
from hwml.runs.identity import content_digest, default_folder, fingerprint, is_current
from hwml.runs.steps import Step, write_outline

if TYPE_CHECKING:
    from hwml.runs.run import Run


def carry_out(step: Step, *, skip_current: bool, resume: bool = True) -> tuple[Path, "Run | None"]:
    """The run's folder and the run; None if it was up to date, which imports nothing numerical."""
    experiment = step.experiment
    out = experiment.settings.out
    folder = step.folder or (Path(out).expanduser() if out else default_folder(experiment))
    expected = fingerprint(experiment)
    if step.outline:
        write_outline(folder.parent, step.outline)
    if skip_current and is_current(folder, expected):
        return folder, None
    from hwml.runs.journal import Journal
    from hwml.runs.run import execute
    from hwml.runs.saving import save

    for path in experiment.paths():
        if path.is_relative_to(folder.resolve()) and path.name != PIPED:
            raise InputError(f"This run reads {path}, and would replace it. Choose another --out.")
    sha256 = content_digest(experiment.input) if isinstance(experiment.input, Path) else None
    with claimed(folder) as claim:
        if skip_current and is_current(folder, expected):  # Done by the run that was waited for.
            return folder, None
        journal = Journal(claim.scratch("sweep"), experiment)
        if not resume:
            journal.discard()
        run = execute(experiment, journal)
        if run.source is not None:
            run.source["sha256"] = sha256
        save(run, claim, experiment.settings, expected)
        journal.discard()
    return folder, run
