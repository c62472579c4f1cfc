"""k-means, from a table to an outcome, and any model that is a set of centres on new rows."""

from hwml.core.iteration import Stopping
from hwml.core.types import Indices, Matrix
from hwml.data.table import Table
from hwml.methods.cluster.kmeans import ROUGH, search
from hwml.methods.cluster.kmeans import kmeans as best_partition
from hwml.methods.cluster.lloyd import assign, lloyd
from hwml.methods.cluster.metrics import Sample
from hwml.methods.cluster.options import KMeansOptions
from hwml.methods.cluster.silhouette import silhouette
from hwml.methods.cluster.tasks.choosing import (
    AUTO_ROWS,
    by_silhouette,
    require_distinct,
    telling_rows,
)
from hwml.methods.cluster.tasks.describing import described, labelled
from hwml.methods.cluster.tasks.space import Space, saved_space, space_of
from hwml.methods.outcome import Outcome, iterated

SMALL_TABLE, SMALL_TABLE_RESTARTS = 1_000, 4  # Few rows leave many optima of nearly equal inertia.


def kmeans(table: Table, options: KMeansOptions) -> Outcome:
    space, chosen = space_of(table, options.units), Outcome()
    rows, stopping = space.rows, Stopping(options.max_iter, options.tol)
    if options.init is not None:
        start = space.given_centres(options.init, options.k)
        require_distinct(rows, len(start), table.origin.name)
        fit = lloyd(rows, start, stopping)
    else:
        chosen = _automatic_k(space, options) if options.k == "auto" else Outcome({"k": options.k})
        k = chosen.metrics["k"]
        require_distinct(rows, k, table.origin.name)
        restarts = options.restarts or (
            SMALL_TABLE_RESTARTS if table.shape[0] <= SMALL_TABLE else 1
        )
        fit = best_partition(rows, k, stopping, restarts, options.seed)
    partition, inertia = fit.state, fit.objective
    model = Outcome({"inertia": inertia, "objective": inertia}, {"means": partition.centres})
    found = described(space, partition, options.seed)
    return space.outcome() | chosen | found | model | iterated(fit)


def _automatic_k(space: Space, options: KMeansOptions) -> Outcome:
    def judge(points: Matrix, k: int) -> tuple[float, float, Indices]:
        fit = search(points, k, Stopping(100, ROUGH), 1, options.seed)
        judged = telling_rows(points, options.seed)
        score = silhouette(Sample(points[judged], judged).between(), fit.state.labels[judged])
        return fit.objective * space.table.shape[0] / len(points), score, fit.state.labels

    return by_silhouette(space.sample(options.seed, AUTO_ROWS), judge, options.max_k, options.seed)


def apply_centres(fitted: Outcome, table: Table, options: object) -> Outcome:
    partition, inertia = assign(saved_space(fitted, table).lazy_rows, fitted.arrays["means"])
    return Outcome({"inertia": inertia}) | labelled(table, partition.labels, partition.sizes)
