"""The cluster-robust standard error of a mean of task means."""

import numpy as np

from realgain.utils.arrays import FloatArray, IntArray


def compute_cr2_error(values: FloatArray, tasks: IntArray, clusters: IntArray) -> tuple[float, float]:
    """Return the CR2 standard error of the mean of `values`, and its degrees of freedom.

    CR2 is from Bell and McCaffrey (2002), and the degrees of freedom allow for the correlation within
    clusters (Imbens and Kolesar 2016). All arrays have one element per item. The codes in `tasks` and
    `clusters` run from 0 without gaps, and a cluster may span several tasks.
    """
    weights = 1 / (np.bincount(tasks) * (tasks.max() + 1))[tasks]
    cluster_count = int(clusters.max()) + 1
    item_cells: IntArray
    cells, item_cells = np.unique(tasks * cluster_count + clusters, return_inverse=True)
    if np.bincount(cells // cluster_count).min() == 1:
        # The variance of a task with one cluster cannot be estimated, so compare clusters across tasks.
        tasks, cells, item_cells = np.zeros_like(tasks), np.arange(cluster_count), clusters
    cell_tasks, cell_clusters = np.divmod(cells, cluster_count)

    cell_weights = np.bincount(item_cells, weights)
    task_weights = np.bincount(cell_tasks, cell_weights)
    residuals = values - (np.bincount(tasks, weights * values) / task_weights)[tasks]
    leverage = cell_weights / task_weights[cell_tasks]
    cluster_totals = np.bincount(
        cell_clusters, np.bincount(item_cells, weights * residuals) / np.sqrt(1 - leverage)
    )

    within, between = _decompose_variance(residuals, item_cells)
    variances = within * np.bincount(item_cells, weights**2) + between * cell_weights**2
    return float(np.linalg.norm(cluster_totals)), _compute_satterthwaite_df(
        variances, leverage, cell_tasks, cell_clusters
    )


def _decompose_variance(residuals: FloatArray, item_cells: IntArray) -> tuple[float, float]:
    """Return the proportions of the variance within and between (task, cluster) cells."""
    sizes, sums, sum_of_squares = (
        np.bincount(item_cells),
        np.bincount(item_cells, residuals),
        float(residuals @ residuals),
    )
    pair_count = float(sizes @ (sizes - 1))
    between = (
        (sums @ sums - sum_of_squares) / pair_count / (sum_of_squares / len(item_cells))
        if pair_count and sum_of_squares
        else 0.0
    )
    between = float(np.clip(between, 0, 1))
    return 1 - between, between


def _compute_satterthwaite_df(
    variances: FloatArray, leverage: FloatArray, cell_tasks: IntArray, cell_clusters: IntArray
) -> float:
    """Return Satterthwaite's degrees of freedom. All arrays have one element per (task, cluster) cell.

    The cluster totals have covariance diag(independent_variances) + a @ b.T + b @ a.T, which is never formed.
    """
    variances = variances / variances.sum()
    independent_variances = np.bincount(cell_clusters, variances / (1 - leverage))
    a, b = np.zeros((2, len(independent_variances), cell_tasks.max() + 1))
    a[cell_clusters, cell_tasks] = leverage / np.sqrt(1 - leverage)
    b[cell_clusters, cell_tasks] = (
        np.bincount(cell_tasks, variances)[cell_tasks] * leverage / 2 - variances
    ) / np.sqrt(1 - leverage)
    diagonal, cross_product = 2 * (a * b).sum(axis=1), a.T @ b
    trace_of_square = (
        independent_variances @ independent_variances
        + 2 * independent_variances @ diagonal
        + 2 * (cross_product * cross_product.T).sum()
        + 2 * ((a.T @ a) * (b.T @ b)).sum()
    )
    return max(1.0, float((independent_variances + diagonal).sum() ** 2 / trace_of_square))
