"""The CR2 standard error, against its matrix definition."""

import numpy as np
import pytest

from realgain.stats.cluster_robust import compute_cr2_error


@pytest.mark.parametrize("task_count", [1, 3])
def test_cr2_matches_its_matrix_definition(task_count):
    rng = np.random.default_rng(task_count)
    tasks, clusters = np.arange(60) % task_count, np.repeat(np.arange(6), [22, 14, 9, 6, 5, 4])
    values = rng.normal(size=60) + rng.normal(size=6)[clusters]
    design = np.eye(task_count)[tasks]
    contrast = np.full(task_count, 1 / task_count) @ np.linalg.pinv(design)
    annihilator = np.eye(60) - design @ np.linalg.pinv(design)
    loadings = []
    for rows in (clusters == cluster for cluster in range(6)):
        scales, vectors = np.linalg.eigh(annihilator[np.ix_(rows, rows)])
        loadings.append(contrast[rows] @ (vectors / np.sqrt(scales)) @ vectors.T @ annihilator[rows])
    loadings, residuals = np.array(loadings), annihilator @ values

    is_same_cell = (clusters[:, None] == clusters) & (tasks[:, None] == tasks) & ~np.eye(60, dtype=bool)
    correlation = np.outer(residuals, residuals)[is_same_cell].mean() / np.mean(residuals**2)
    eigenvalues = np.linalg.eigvalsh(loadings @ (np.eye(60) + correlation * is_same_cell) @ loadings.T)
    expected = (np.linalg.norm(loadings @ values), eigenvalues.sum() ** 2 / (eigenvalues**2).sum())
    assert compute_cr2_error(values, tasks, clusters) == pytest.approx(expected)
