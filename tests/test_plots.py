import io
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import fairband as fb
from fairband import plots
from fairband._chances import as_text

NAMES = ["<b>", "$5-$10", r"Ñandú $\nosuch$"]


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_decision_is_drawn_with_its_names_as_typed(ax):
    decision = fb.Lottery().decide(fb.Evidence(3, 1), [[1]] * 3, t=1)
    decision.plot(names=NAMES, quality=[1, 2, 3], ax=ax)
    ax.figure.draw_without_rendering()  # would raise if a name were read as maths
    assert [label.get_text() for label in ax.get_yticklabels()] == NAMES
    assert not any(label.get_parse_math() for label in ax.get_yticklabels())
    assert np.isfinite(ax.get_xlim()).all()


def test_bars_span_their_intervals_and_only_the_chain_is_coloured(ax):
    plots.intervals([4, 2, 0], [6, 5, 1], [0.5, 0.5, 0], ax=ax)
    bars = [line for line in ax.lines if len(line.get_xdata()) == 2]
    assert [bar.get_xdata().tolist() for bar in bars] == [[4, 6], [2, 5], [0, 1]]
    chained = [bar.get_color() == plots.COLOURS["IntervalChaining"] for bar in bars]
    assert chained == [True, True, False]


def test_a_curve_has_its_policys_colour_and_a_band_of_two_standard_errors(ax):
    run = fb.simulate(fb.Greedy(), fb.UniformInstance(2, 2), 20, 30)
    plots.curves([run], ax=ax)
    assert ax.lines[0].get_color() == plots.COLOURS["Greedy"]
    assert_allclose(ax.lines[0].get_ydata(), run.cumulative_regret)
    top = ax.collections[0].get_paths()[0].vertices[:, 1].max()
    assert top == pytest.approx(
        (run.cumulative_regret + 2 * run.cumulative_regret_se).max()
    )
    with pytest.raises(ValueError, match="measure.*'profit'"):
        plots.curves([run], "profit", ax)


def test_a_legend_shows_its_labels_as_typed(ax):
    for name in NAMES:
        plots.band([0, 1], [0, 1], [0, 0], name, ax)
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == NAMES


def test_no_other_line_gets_a_policys_colour():
    with plt.rc_context():
        plots.style()
        others = plt.rcParams["axes.prop_cycle"].by_key()["color"]
    colours = [*others, *plots.COLOURS.values()]
    assert len(set(colours)) == len(colours)


def test_the_curves_of_a_sweep_differ_in_label_and_colour(ax):
    world = fb.UniformInstance(2, 1)
    plots.curves(
        [fb.simulate(fb.AnytimeChaining(d), world, 5, 2) for d in (0.01, 0.1)], ax=ax
    )
    assert [line.get_label()[-4:] for line in ax.lines] == ["0.01", "=0.1"]
    assert len({line.get_color() for line in ax.lines}) == 2


def test_every_curve_is_named_and_can_be_told_apart_in_grey(ax):
    run = fb.simulate(fb.Lottery(), fb.UniformInstance(2, 1), 5, 2)
    names = ["_mine", *"abcdefghijk"]
    plots.curves(dict.fromkeys(names, run), ax=ax)
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == names
    assert len({(line.get_linestyle(), line.get_marker()) for line in ax.lines}) == len(
        names
    )


@pytest.mark.parametrize("layout", [None, "constrained"])
@pytest.mark.parametrize(
    ("count", "name"), [(7, "a"), (12, "Greedy"), (12, "A long name " * 4)]
)
def test_a_long_legend_lies_under_the_curves_and_takes_none_of_their_room(
    count, name, layout
):
    figure = Figure((6, 3.4), layout=layout)
    run = fb.simulate(fb.Lottery(), fb.UniformInstance(2, 1), 5, 2)
    ax = plots.curves({f"{name}{i}": run for i in range(count)}, ax=figure.subplots())
    figure.draw_without_rendering()
    legend = ax.get_legend().get_window_extent()
    assert 0 <= legend.y0 < legend.y1 < ax.xaxis.label.get_window_extent().y0
    assert 0 <= legend.x0 < legend.x1 <= figure.bbox.x1
    assert 2.5 < ax.bbox.height / figure.dpi < 4


def test_a_short_legend_stays_inside_and_the_figure_keeps_its_size(ax):
    before = ax.figure.get_size_inches().tolist()
    for name in "abcdef":
        plots.band([0, 1], [0, 1], [0, 0], name, ax)
    assert ax.get_legend().get_window_extent().y0 > ax.bbox.y0
    assert ax.figure.get_size_inches().tolist() == before


def test_a_legend_states_the_conditions_that_differ(ax):
    runs = [fb.simulate(fb.Greedy(), fb.UniformInstance(2, 1, c), 5, 2) for c in (1, 5)]
    plots.curves({"mine": runs[0], "theirs": runs[1]}, ax=ax)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [
        "mine\ninstance=UniformInstance(k=2, d=1, c=1.0, sigma=1.0)",
        "theirs\ninstance=UniformInstance(k=2, d=1, c=5.0, sigma=1.0)",
    ]


def test_a_legend_states_a_condition_once(ax):
    world = fb.UniformInstance(2, 1)
    plots.curves(
        [fb.simulate(fb.Greedy(), world, 5, 2, pool=n) for n in (3, 30)], ax=ax
    )
    assert [line.get_label() for line in ax.lines] == [
        "Greedy, pool=3",
        "Greedy, pool=30",
    ]


def test_a_plot_keeps_small_and_large_chances_apart_from_none_and_all(ax):
    plots.intervals([0] * 4, [1] * 4, [0, 0.004, 0.9996, 1], ax=ax)
    written = [label.get_text() for label in ax.child_axes[0].get_yticklabels()]
    assert written == ["0.00", "0.004", "0.9996", "1.00"]


@pytest.mark.parametrize("layout", [None, "constrained"])
@pytest.mark.parametrize(
    ("rows", "name"), [(3, "W" * 300), (20, "Al"), (60, "Ann Lee " * 6)]
)
def test_names_neither_overlap_nor_leave_the_figure(rows, name, layout):
    figure = Figure((6, 3.4), layout=layout)
    names = [f"{name}{row}" for row in range(rows)]
    ax = plots.intervals(
        [0] * rows, [1] * rows, [0.5] * rows, names=names, ax=figure.subplots()
    )
    figure.draw_without_rendering()
    labels = ax.get_yticklabels()
    boxes = [label.get_window_extent() for label in labels]
    assert len({label.get_text() for label in labels}) == rows
    assert all(above.y0 > below.y1 for above, below in pairwise(boxes))
    assert min(box.x0 for box in boxes) >= 0
    assert labels[0].get_fontsize() >= 8
    assert ax.get_window_extent().width > 2.5 * figure.dpi


def test_a_figure_with_room_keeps_its_size(ax):
    before = ax.figure.get_size_inches().tolist()
    plots.intervals([0] * 7, [1] * 7, [0.5] * 7, ax=ax)
    assert ax.figure.get_size_inches().tolist() == before


def test_what_cannot_be_drawn_is_refused_before_any_drawing(ax):
    with pytest.raises(ValueError, match="room for 200 applicants; got 201"):
        plots.intervals([0] * 201, [1] * 201, [0] * 201, ax=ax)
    with pytest.raises(ValueError, match="one entry for each applicant.*'names': 1"):
        plots.intervals([0, 0], [1, 1], [0, 1], names=["Al"], ax=ax)
    assert not ax.lines


def test_no_chance_is_written_as_none_or_all():
    chances = [0, 1e-16, 0.004, 0.01, 1 / 60, 0.25, 0.99, 0.999, 0.9996, 1 - 1e-16, 1]
    expected = "0.00 0.00 0.004 0.01 0.02 0.25 0.99 0.999 0.9996 1.00 1.00"
    assert [as_text(chance) for chance in chances] == expected.split()
    for small in np.geomspace(2e-12, 0.5, 500):
        assert 0.5 < float(as_text(small)) / small < 2
        assert 0.5 < (1 - float(as_text(1 - small))) / small < 2


DRAWINGS = {
    "band": lambda: plots.band([1, 2], [3, 4], [1, 1], "a line"),
    "curves": lambda: plots.curves(
        [fb.simulate(fb.Greedy(), fb.UniformInstance(2, 2), 5, 3)]
    ),
    "intervals": lambda: plots.intervals([0, 1], [2, 3], [0.5, 0.5], names=NAMES[:2]),
}


@pytest.mark.parametrize("draw", DRAWINGS.values(), ids=DRAWINGS)
@pytest.mark.parametrize(
    ("kind", "truetype", "type3"),
    [
        ("pdf", b"/CIDFontType2", b"/Type3"),
        pytest.param("ps", b"/FontType 42", b"/FontType 3", marks=pytest.mark.slow),
        pytest.param("eps", b"/FontType 42", b"/FontType 3", marks=pytest.mark.slow),
    ],
)
def test_the_style_saves_truetype_fonts(draw, kind, truetype, type3):
    plt.rcParams.update({"pdf.fonttype": 3, "ps.fonttype": 3})
    plots.style()
    ax = draw()
    ax.set_title(r"$\sigma \sqrt{T}$")
    file = io.BytesIO()
    ax.figure.savefig(file, format=kind)
    assert truetype in file.getvalue()
    assert type3 not in file.getvalue()


@pytest.mark.parametrize("draw", DRAWINGS.values(), ids=DRAWINGS)
def test_drawing_leaves_a_users_settings_alone(draw):
    plt.figure()  # which settles the backend
    plt.rcParams["pdf.fonttype"] = 3
    before = dict(plt.rcParams)
    draw()
    assert dict(plt.rcParams) == before
