import os
from pathlib import Path

import numpy as np
import pandas as pd
import pingouin
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.stats import henze_zirkler, mardia, normality, royston
from kbnlp.stats.pairs import log_pair_sum, smoothing
from kbnlp.stats.samples import whiten
from kbnlp.stats.shape import skewness

REFERENCE = Path(os.environ.get("KBNLP_DATA", ".")).resolve().parent / "reference/normality"


def normal(n, p, seed=0):
    return np.random.default_rng(seed).standard_normal((n, p))


@pytest.mark.skipif(not REFERENCE.exists(), reason="the values from R's MVN are absent")
def test_classic_values_match_mvn():
    iris = pd.read_csv(REFERENCE / "iris.csv")
    sets = {name: pd.read_csv(REFERENCE / f"{name}.csv") for name in ("iris", "trees", "USArrests")}
    sets |= {name: iris[50 * place :][:50] for place, name in enumerate(["setosa", "versicolor", "virginica"])}
    for row in (
        pd.read_csv(REFERENCE / "mvn_reference.csv").query("cov == 'n'").set_index("set").loc[list(sets)].itertuples()
    ):
        data = sets[row.Index].select_dtypes("number")
        table = normality(data, classic=True)
        assert table["statistic"].tolist() == pytest.approx([row.skew, row.z, row.HZ, row.H], abs=1e-6)
        assert table["pvalue"].tolist() == pytest.approx([row.p_skew, row.p_kurt, row.p_hz, row.p_H], abs=1e-6)
        assert table["small_sample"]["mardia_skew"] == pytest.approx(row.small, abs=1e-6)


@pytest.mark.parametrize(("n", "p"), [(257, 2), (1500, 3), (1100, 20)])
def test_henze_zirkler_matches_pingouin(n, p):
    ours, theirs = henze_zirkler(normal(n, p), classic=True), pingouin.multivariate_normality(normal(n, p))
    assert ours.statistic == pytest.approx(theirs.hz, abs=1e-6) and ours.pvalue == pytest.approx(theirs.pval, abs=1e-4)


@given(st.sampled_from([30, 256, 257, 1030]), st.integers(1, 25))
def test_kernels_follow_their_formulas(n, p):
    white = whiten(normal(n, p) ** 3)
    products = white @ white.T
    distances = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    assert skewness(white) == pytest.approx((products * products * products).mean())
    assert log_pair_sum(white) == pytest.approx(
        np.log(np.triu(np.exp(-smoothing(n, p) / 2 * distances), 1).sum()), abs=1e-4
    )


@pytest.mark.parametrize(("n", "p"), [(12, 3), (240, 2), (240, 15), (240, 60), (400, 100)])
def test_normal_samples_are_rejected_one_time_in_twenty(n, p):
    samples = (normal(n, p, seed) for seed in range(600))
    pvalues = np.array([[result.pvalue for result in (*mardia(x), henze_zirkler(x))] for x in samples])
    assert (abs((pvalues < 0.05).mean(axis=0) - 0.05) < 0.025).all()


def test_henze_zirkler_rejects_heavy_tails_in_many_dimensions():
    random = np.random.default_rng(0)
    samples = [random.normal(size=(500, 100)) / np.sqrt(random.chisquare(40, (500, 1))) for _ in range(10)]
    assert sum(henze_zirkler(x).pvalue < 0.05 for x in samples) >= 8


def test_royston_ignores_a_columns_sign():
    rows = normal(100, 3) + 3 * normal(100, 1, seed=1)
    assert royston(rows).pvalue == pytest.approx(royston(rows * [1, -1, 1]).pvalue)


def test_repeats_are_counted_and_left_out():
    rows = normal(300, 40)
    table = normality(np.vstack([rows, rows[:3]]))
    assert set(table["repeats"]) == {3} and table["pvalue"].equals(normality(rows)["pvalue"])


def test_float32_far_from_zero():
    rows = (normal(2500, 30) + 1000).astype(np.float32)
    table = normality(rows)
    assert np.allclose(table["pvalue"][:3], normality(rows.astype(float) - 1000)["pvalue"][:3], atol=1e-4)
    assert "2,000 rows" in table["note"]["royston"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (normal(5, 5), "at least 7 distinct rows"),
        (pd.DataFrame(normal(20, 2)).assign(flat=0.1), "Column flat is constant"),
        (np.vstack([normal(20, 2), [1, np.nan]]), "Row 20, column 1 is NaN"),
        (normal(20, 2) @ [[1, 0, 1], [0, 1, 1]], "linearly dependent"),
        ([["a", 1]], "matrix of numbers"),
        ([1, 2, 3], "rows and columns"),
    ],
)
def test_unfit_data_names_the_cause(rows, message):
    with pytest.raises(ValueError, match=message):
        normality(rows)


def test_nullable_columns():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["height", "mass"])
    assert normality(table.convert_dtypes()).equals(normality(table))
    with pytest.raises(ValueError, match="column town is not"):
        normality(table.assign(town="Oslo"))
    table = table.convert_dtypes()
    table.loc[7, "mass"] = pd.NA
    with pytest.raises(ValueError, match="Row 7, column mass"):
        normality(table)
