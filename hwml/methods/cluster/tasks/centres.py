"""k-means and mean shift, whose model is a set of centres, from a table to an outcome."""

from hwml.core.iteration import Stopping
from hwml.core.types import Indices, Matrix
from hwml.data.table import Table
from hwml.errors import InputError, counted
from hwml.methods.cluster import meanshift as shifting
from hwml.methods.cluster.kmeans import ROUGH, search
from hwml.methods.cluster.kmeans import kmeans as best_partition
from hwml.methods.cluster.lloyd import assign, lloyd
from hwml.methods.cluster.metrics import Sample
from hwml.methods.cluster.options import MOST_CLUSTERS, KMeansOptions, MeanShiftOptions
from hwml.methods.cluster.silhouette import silhouette
from hwml.methods.cluster.tasks.choosing import (
    AUTO_ROWS,
    by_silhouette,
    require_distinct,
    telling_rows,
)
from hwml.methods.cluster.tasks.describing import canonical_order, described, labelled
from hwml.methods.cluster.tasks.space import Space, saved_space, space_of
from hwml.methods.outcome import Outcome, iterated

SMALL_TABLE, SMALL_TABLE_RESTARTS = 1_000, 4  # Few rows leave many optima of nearly equal inertia.
DENSITY_ROWS, LADDER_ROWS = 50_000, 1_000  # Mean shift's samples of a larger input.


def kmeans(table: Table, options: KMeansOptions) -> Outcome:
    space, chosen = space_of(table, options.units), Outcome()
    rows, stopping = space.rows, Stopping(options.max_iter, options.tol)
    if options.init is not None:
        start = space.given_centres(options.init, options.k)
        require_distinct(rows, len(start), table.origin.name)
        fit = lloyd(rows, start, stopping)
        partition, inertia = fit.state, fit.objective
    else:
        chosen = _automatic_k(space, options) if options.k == "auto" else Outcome({"k": options.k})
        k = chosen.metrics["k"]
        require_distinct(rows, k, table.origin.name)
        restarts = options.restarts or (
            SMALL_TABLE_RESTARTS if table.shape[0] <= SMALL_TABLE else 1
        )
        fit = best_partition(rows, k, stopping, restarts, options.seed)
        partition, inertia = assign(rows, fit.state.centres[canonical_order(fit.state.centres)])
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


def meanshift(table: Table, options: MeanShiftOptions) -> Outcome:
    given = options.bandwidth != "auto"
    space = space_of(table, "same" if given and options.units == "auto" else options.units)
    chosen = Outcome({"bandwidth": options.bandwidth}) if given else _bandwidth(space, options)
    bandwidth, points = chosen.metrics["bandwidth"], space.sample(options.seed, DENSITY_ROWS)
    starts = shifting.cover(points, bandwidth, MOST_CLUSTERS)
    if len(starts) > MOST_CLUSTERS:
        raise InputError(
            f"More than {MOST_CLUSTERS:,} rows are over {bandwidth:g} from one another, so that "
            "bandwidth gives no clusters. Raise --bandwidth, or reduce the columns with --pca."
        )
    fit = shifting.mean_shift(shifting.Windows(points), points[starts], bandwidth, options.max_iter)
    partition, inertia = assign(space.rows, fit.state[canonical_order(fit.state)])
    model = Outcome({"inertia": inertia}, {"means": partition.centres})
    found = described(space, partition, options.seed)
    return space.outcome() | chosen | found | model | iterated(fit)


def _bandwidth(space: Space, options: MeanShiftOptions) -> Outcome:
    ladder = shifting.bandwidth_ladder(space.sample(options.seed, LADDER_ROWS))
    run = ladder.steadiest()
    bandwidth, modes = ladder.bandwidths[run[len(run) // 2]], int(ladder.counts[run[0]])
    narrowest, widest = ladder.bandwidths[run[[-1, 0]]]
    reason = f"the density has {counted(modes, 'peak')} from {narrowest:.3g} to {widest:.3g}"
    reason += ", the best separated of the lasting counts" if modes > 1 else ", and no others last"
    return Outcome(
        {"bandwidth": bandwidth},
        {"candidate_bandwidths": ladder.bandwidths, "candidate_modes": ladder.counts},
        choices=(f"Bandwidth {bandwidth:.4g}: {reason}.",),
    )


def apply_centres(fitted: Outcome, table: Table, options: object) -> Outcome:
    partition, inertia = assign(saved_space(fitted, table).lazy_rows, fitted.arrays["means"])
    return Outcome({"inertia": inertia}) | labelled(table, partition.labels, partition.sizes)
