"""The statistics of a curve, against scipy, statsmodels and simulations."""

import numpy as np
import pytest
from curve_support import make_learning_curve
from scipy import stats
from scipy.signal import lfilter
from statsmodels.regression.linear_model import GLS

from realgain.stats import trend
from realgain.stats.student_t import compute_t_critical


@pytest.mark.parametrize("df", [1, 2, 3, 4, 17, 200])
@pytest.mark.parametrize("alpha", [0.05, 1e-4])
def test_the_critical_value_is_that_of_scipy(alpha, df):
    assert compute_t_critical(alpha, df) == pytest.approx(stats.t.isf(alpha / 2, df), rel=1e-7)


@pytest.mark.parametrize(("autocorrelation", "white_ratio"), trend.NOISE_MODELS)
def test_the_noise_fit_is_that_of_generalised_least_squares(autocorrelation, white_ratio):
    values, design = make_learning_curve(30), np.transpose(trend.build_trend_columns(30))
    lags = abs(np.subtract.outer(range(30), range(30)))
    covariance = autocorrelation**lags / (1 - autocorrelation**2) + white_ratio * np.eye(30)
    expected = GLS(values, design, sigma=covariance).fit()
    log_determinants = np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(expected.normalized_cov_params)[1]

    fit = trend.fit_noise(values, autocorrelation, white_ratio)
    assert (fit.innovation_variance, fit.df) == pytest.approx((expected.scale, expected.df_resid))
    assert fit.log_likelihood == pytest.approx(-(log_determinants + fit.df * np.log(expected.ssr)) / 2)


@pytest.mark.parametrize("point_count", [8, 20])
def test_strongly_autocorrelated_noise_is_rarely_a_gain(point_count):
    innovations = np.random.default_rng(0).standard_normal((300, point_count))
    innovations[:, 0] /= np.sqrt(1 - 0.9**2)
    series = lfilter([1], [1, -0.9], innovations).tolist()
    assert np.mean([trend.estimate_change(values).compute_interval()[0] > 0 for values in series]) <= 0.05


def test_the_change_is_between_the_windows():
    values = make_learning_curve(60)
    change = trend.estimate_change(values, window=10)
    assert change.value == pytest.approx(np.mean(values[-10:]) - np.mean(values[:10]))
    assert 0 < change.compute_interval(50)[0] < change.compute_interval()[0] < change.value


@pytest.mark.parametrize("values", [make_learning_curve(7), [0.5] * 20])
def test_too_few_or_equal_values_give_no_interval(values):
    assert trend.estimate_change(values) is None


def test_one_more_solved_item_is_no_gain_even_without_noise():
    assert not trend.estimate_change([3 / 30] + [4 / 30] * 19).is_significant


def test_the_selection_bias_removes_most_of_the_best_values_luck():
    series = np.random.default_rng(0).standard_normal((300, 40))
    biases = [trend.estimate_selection_bias(values.tolist(), int(values.argmax())) for values in series]
    assert np.mean(biases) == pytest.approx(series.max(axis=1).mean(), abs=0.3)


def test_a_lasting_fall_is_a_collapse_and_a_dip_is_not():
    values = make_learning_curve(24)
    collapse = trend.find_collapse([*values[:18], *[0.0] * 6])
    assert (collapse.start, collapse.end, collapse.after) == (17, 18, 0)
    assert trend.find_collapse([*values[:18], 0.0, 0.0, *values[20:]]) is None
    assert trend.find_collapse(values) is None
