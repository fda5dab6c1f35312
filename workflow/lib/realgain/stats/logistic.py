"""Logistic regression on proportions, with the influence of each row."""

import numpy as np
from scipy.special import expit

from realgain.utils.arrays import FloatArray

# Keeps the coefficients finite where the outcomes are separated, and is negligible in any other fit.
RIDGE_PENALTY = 1e-9
MAX_ITERATIONS = 200


def fit_logistic_regression(
    design: FloatArray, proportions: FloatArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Regress `proportions` on the matrix `design`, with row `weights` that sum to 1.

    Return the coefficients, and each row's influence on them (rows by coefficients). To first order the
    coefficients' error is `weights @ influence`. Residuals are inflated by their leverage, as in HC3
    (MacKinnon and White 1985). The proportions need not be binomial.
    """

    def compute_loss(coefficients: FloatArray) -> float:
        log_odds = design @ coefficients
        return float(
            weights @ (np.logaddexp(0, log_odds) - proportions * log_odds)
            + RIDGE_PENALTY / 2 * coefficients @ coefficients
        )

    coefficients = np.zeros(design.shape[1])
    for _ in range(MAX_ITERATIONS):
        fitted = expit(design @ coefficients)
        curvature = weights * fitted * (1 - fitted)
        inverse_hessian = np.linalg.inv(
            design.T * curvature @ design + RIDGE_PENALTY * np.eye(len(coefficients))
        )
        step = inverse_hessian @ (
            design.T @ (weights * (proportions - fitted)) - RIDGE_PENALTY * coefficients
        )
        while compute_loss(coefficients + step) > compute_loss(coefficients):
            step /= 2
        if np.abs(step).max() < 1e-9:
            break
        coefficients += step
    sensitivities = design @ inverse_hessian
    leverage = curvature * (sensitivities * design).sum(axis=1)
    return coefficients, sensitivities * ((proportions - fitted) / np.maximum(1 - leverage, 1e-3))[:, None]
