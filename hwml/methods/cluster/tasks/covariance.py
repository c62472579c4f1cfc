"""The form of a Gaussian mixture's covariances: full, unless the rows are too few for that.

A simpler form would tile a cluster with ever more components, so it counts only those apart.
"""

from dataclasses import dataclass

from hwml.core.distributions.base import Distribution
from hwml.core.distributions.normal import normal_start
from hwml.data.table import Table
from hwml.methods.cluster.options import GmmOptions
from hwml.methods.cluster.tasks.choosing import AUTO_ROWS
from hwml.methods.cluster.tasks.mixture_choosing import Search, by_bic

ROWS_PER_PARAMETER = 3  # With fewer, BIC may refuse a full covariance to a cluster that is there.
MOST_FULL = 100  # Columns. With more, one covariance has more parameters than AUTO_ROWS.
APART_STARTS = 1  # From the others, such components chase the rare values of single columns.


@dataclass(frozen=True)
class Form:
    options: GmmOptions  # With the form settled.
    pooled: Distribution
    search: Search | None
    choices: tuple[str, ...]


def covariance_form(table: Table, options: GmmOptions) -> Form:
    def form(name: str, *choices: str, only_apart: bool = False) -> Form:
        restarts = options.restarts or (APART_STARTS if only_apart else None)
        settled = options.model_copy(update={"covariance": name, "restarts": restarts})
        pooled = normal_start(table.values, 1, name, options.ridge)
        return Form(settled, pooled, by_bic(table, pooled, settled, only_apart=only_apart), choices)

    n, width = table.shape
    if options.covariance != "auto":
        return form(options.covariance)
    if width <= 2:
        return form("full")
    if n < (2 if options.k == "auto" else max(options.k, 2)) * (width + 1):
        return form("diagonal", f"Diagonal covariances, as {n:,} rows are too few for full ones.")
    if options.k == "auto" and options.init is None and width > MOST_FULL:
        reason = (
            f"Diagonal covariances, as {width:,} columns are too many to choose k by full ones."
        )
        return form("diagonal", reason, only_apart=True)
    full = form("full")
    if full.search is None:
        return full
    one_more = full.search.models[0].free_parameters * (full.search.k + 1)
    short = min(n, AUTO_ROWS) < ROWS_PER_PARAMETER * one_more
    if not short and not full.search.close:
        return full
    reason = "One covariance for all components, as that has a lower BIC than one for each."
    tied = form("tied", reason, only_apart=True)
    better = tied.search and tied.search.k > 1 and tied.search.score > full.search.score
    return tied if better else full
