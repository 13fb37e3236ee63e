import warnings
from dataclasses import replace

import pytest
from matplotlib.figure import Figure

import negprobe
from negprobe.drawing import save_figure
from negprobe.reporting.figures import make_figure
from negprobe.reporting.html import report_html
from negprobe.reporting.series import View


def renamed(run, **settings):
    return replace(run, settings=run.settings | settings)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_curve_shows_the_rates_the_band_the_row_counts_and_the_model(real_run, ax):
    assert real_run.plot("polarity_changed", ax=ax) is ax
    rates = real_run.rates.query("metric == 'polarity_changed'").dropna(subset="distance")
    assert ax.lines[0].get_xydata().tolist() == rates[["distance", "rate"]].to_numpy().tolist()
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert set(band) == {*rates.low, *rates.high}
    assert [text.get_text() for text in ax.texts] == ["rows", *map(str, rates.n)]
    assert legend(ax) == ["builtin-en-ja"]


def test_removal_is_drawn_as_a_bar(real_run, ax):
    real_run.plot("no_cue", ax=ax, perturbation="remove")
    (rate,) = real_run.rates.query("metric == 'no_cue' and perturbation == 'remove'").rate
    assert [bar.get_height() for bar in ax.patches] == [rate]


def test_a_saved_figure_holds_every_perturbation(real_run):
    curves, bars, _ = make_figure([real_run], View("affected")).axes
    assert len(curves.lines) == 1
    assert [label.get_text() for label in bars.get_xticklabels()] == ["remove", "npi"]


def test_runs_on_one_plot_are_told_apart(real_run, ax):
    negprobe.plot([real_run, renamed(real_run, detector="trinh2021")], ax=ax)
    assert legend(ax) == [
        "builtin-en-ja, detector default",
        "builtin-en-ja, detector trinh2021",
    ]


def test_a_label_names_only_what_tells_its_run_from_a_like_one(real_run, ax):
    other = renamed(real_run, model="other", weights="0" * 12)
    negprobe.plot([real_run, renamed(real_run, limit=3), other], ax=ax)
    assert legend(ax) == ["builtin-en-ja", "builtin-en-ja, limit 3", "other"]


def test_any_model_name_is_drawn_with_no_missing_glyph(real_run, tmp_path):
    figure = make_figure([renamed(real_run, model="日本語 $\\frac$ \U000e0041")], View("affected"))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for suffix in ["png", "pdf"]:
            save_figure(figure, tmp_path / f"figure.{suffix}")
    assert "$\\frac$" in figure.legends[0].get_texts()[0].get_text()


def test_a_run_with_no_judged_row_still_saves(table_translator, tmp_path):
    with pytest.warns(negprobe.NegprobeWarning):
        run = negprobe.run(
            ["I do not go."],
            perturb=["shuffle", "remove"],
            pair="en-zh",
            model=table_translator({}, ""),
        )
    assert "4 empty" in (run.save(tmp_path) / "report.html").read_text(encoding="utf-8")


def test_users_text_stays_text_in_html(table_translator):
    model = table_translator({}, default="<script>不</script>", name="<script>")
    run = negprobe.run(["I do not <script> it."], perturb="remove", pair="en-zh", model=model)
    for page in [report_html(run, {}), run._repr_html_()]:
        assert "<script>不" not in page
        assert "not <script>" not in page
        assert "&lt;script&gt;" in page


@pytest.fixture(scope="module")
def controlled():
    sentences = ["He is not here today.", "We do not like the tea that they sell in town."]
    names = ["shuffle", "shuffle-control", "remove", "remove-control"]
    return negprobe.run(sentences, perturb=names, pair="en-ja", model="builtin")


def test_controls_stand_beside_the_cue_with_the_difference_beneath(controlled):
    curves, bars, gap, bar_gap = make_figure([controlled], View("affected")).axes
    assert [line.get_linestyle() for line in curves.lines] == ["-", "--"]
    expected = controlled.differences.query("metric == 'affected'").dropna(subset="distance")
    assert gap.lines[-1].get_ydata().tolist() == list(expected.difference)
    assert set(gap.collections[0].get_paths()[0].vertices[:, 1]) == {*expected.low, *expected.high}
    assert len(bars.patches) == 2
    assert bar_gap.get_xticklabels()[0].get_text() == "remove\n− remove-control"


def test_a_signed_curve_has_the_left_below_zero(controlled, ax):
    controlled.plot("affected", ax=ax, by="direction", perturbation="shuffle", max_distance=2)
    rates = controlled.rows.query("perturbation == 'shuffle'").groupby("distance").affected.mean()
    drawn = {x: y for x, y in ax.lines[0].get_xydata() if x == x}
    assert drawn == {distance: rates[distance] for distance in [-2, -1, 1, 2]}


def test_curves_are_split_by_sentence_length(controlled, ax):
    controlled.plot("affected", ax=ax, by="length")
    assert [label.partition(", ")[2] for label in legend(ax)[:2]] == [
        "shuffle, 1–7 words",
        "shuffle, 8–12 words",
    ]
    with pytest.raises(negprobe.NegprobeError, match="no row has affected by npi"):
        controlled.plot(by="npi")


def test_a_curve_ends_at_the_last_distance_with_30_rows_and_says_how_many_lie_beyond(ax):
    sentences = [f"Tom{n} is not in" for n in range(30)] + ["Ann is not in the old red car"]
    run = negprobe.run(
        sentences, perturb="shuffle", pair="en-zh", model=lambda texts: ["我不去"] * len(texts)
    )
    run.plot(ax=ax)
    assert list(ax.lines[0].get_xdata()) == [1, 2]
    assert "+3 rows beyond" in [text.get_text() for text in ax.texts]
    whole = run.plot(ax=Figure().subplots(), max_distance=9)
    assert list(whole.lines[0].get_xdata()) == [1, 2, 3, 4, 5]
