"""The explorables, in a real browser, agree with fairband and answer every input."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

import fairband as fb
from fairband.book import blockwise
from fairband.book.diagonal import DiagonalInstance

NAMES = ["chain", "width", "run", "diagonal"]
PHONE = {
    "viewport": {"width": 390, "height": 844},
    "has_touch": True,
    "is_mobile": True,
}
RULES = {
    "chaining": "Interval chaining",
    "direct": "Direct overlap",
    "top": "TopInterval",
}
POLICY = {"delta": 0.05, "horizon": 200, "explore": False}


def pages_with(pages, name):
    found = [
        path for path, html in pages.items() if f'data-explorable="{name}"' in html
    ]
    assert found, f"no page of the book holds the {name} explorable"
    return found


@pytest.fixture(scope="module")
def alone(pages, scratch):
    """Each widget's page, less the rest of the article and the theme's slow scripts."""
    paths = {}
    for name in NAMES:
        source = pages_with(pages, name)[0]
        html = pages[source]
        place = html.index(f'data-explorable="{name}"')
        figure = html[html.rindex("<figure", 0, place) : html.index("</figure>", place)]
        before = html[: html.index(">", html.index("<article")) + 1]
        before = before.replace("<head>", f'<head><base href="{source.as_uri()}">')
        before = re.sub(
            r"<script(?![^>]*/explorables/).*?</script>", "", before, flags=re.S
        )
        before = re.sub(r'<link rel="preload"[^>]*>', "", before)
        room = '<div style="height: 100vh"></div>'
        paths[name] = scratch / f"{name}.html"
        paths[name].write_text(
            f"{before}{room}{figure}</figure>{room}", encoding="utf-8"
        )
    return paths


@pytest.fixture(scope="module")
def tabs(browser):
    """One tab for each kind of device, and the errors of its scripts."""
    opened, errors = {}, []

    def tab(**options):
        if str(options) not in opened:
            page = browser.new_page(
                **{"viewport": {"width": 1280, "height": 1000}} | options
            )
            page.on("pageerror", lambda error: errors.append(error.stack))
            opened[str(options)] = page
        return opened[str(options)]

    return tab, errors


@pytest.fixture
def visit(tabs, alone):
    """Open a widget alone, or on the given page. Its scripts must not throw."""
    tab, errors = tabs
    errors.clear()

    def visit(name, path=None, **options):
        page = tab(**options)
        page.goto(
            "about:blank"
        )  # or the browser would keep the last test's place on the page
        page.goto((path or alone[name]).as_uri())
        return page.locator(f'[data-explorable="{name}"]').first

    yield visit
    assert errors == []


def handle(widget, name):
    return widget.get_by_role("slider", name=name, exact=True)


def value(widget, name):
    return int(handle(widget, name).get_attribute("aria-valuenow"))


def point(locator, across=0.5):
    """Bring an element to the middle of the screen, and return a point on it."""
    locator.evaluate(
        "element => element.scrollIntoView({block: 'center', behavior: 'instant'})"
    )
    box = locator.bounding_box()
    return box["x"] + across * box["width"], box["y"] + box["height"] / 2


def mouse_drag(page, start, right, down=0):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + right, start[1] + down, steps=5)
    page.mouse.up()


def touch_drag(page, start, right, down=0):
    session = page.context.new_cdp_session(page)
    for step in range(9):
        finger = {"x": start[0] + right * step / 8, "y": start[1] + down * step / 8}
        kind = "touchMove" if step else "touchStart"
        session.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


pointers = pytest.mark.parametrize(
    ("drag", "device"), [(mouse_drag, {}), (touch_drag, PHONE)], ids=["mouse", "touch"]
)


# Every widget


def test_the_front_page_has_the_chain(book, pages):
    assert book / "index.html" in pages_with(pages, "chain")


def test_only_pages_with_a_widget_load_its_files(book):
    for path in book.rglob("*.html"):
        text = path.read_text("utf-8")
        held = [name for name in NAMES if f'data-explorable="{name}"' in text]
        linked = re.findall(r"_static/explorables/([\w.]+)[?\"]", text)
        assert bool(linked) == bool(held), path
        assert [name for name in NAMES if f"{name}.js" in linked] == held, path
        assert len(linked) == len(set(linked)), path


@pytest.mark.parametrize("name", NAMES)
def test_without_scripts_there_is_a_figure_with_alt_text_and_a_caption(visit, name):
    widget = visit(name, java_script_enabled=False)
    image = widget.locator("img")
    expect(image).to_be_visible()
    assert image.evaluate("image => image.naturalWidth") > 0
    assert len(image.get_attribute("alt").split()) > 10
    expect(widget.get_by_role("slider")).to_have_count(0)
    expect(widget.locator("xpath=../figcaption")).not_to_be_empty()


@pytest.mark.parametrize("name", NAMES)
def test_arrow_keys_move_a_slider_and_do_not_turn_the_page(visit, name):
    widget = visit(name)
    widget.page.evaluate(
        "document.addEventListener('keydown', () => window.leaked = true)"
    )
    slider = widget.get_by_role("slider").first
    read = "slider => Number(slider.value ?? slider.ariaValueNow)"
    before = slider.evaluate(read)
    slider.press("ArrowRight")
    assert slider.evaluate(read) > before
    slider.press("ArrowLeft")
    assert slider.evaluate(read) == before
    assert not widget.page.evaluate("window.leaked")


@pytest.mark.parametrize("name", NAMES)
def test_controls_and_results_agree_after_back_and_reload(visit, name):
    widget = visit(name)
    page, fresh = widget.page, widget.aria_snapshot()
    for go_and_return in [
        lambda: (page.goto("about:blank"), page.go_back()),
        page.reload,
    ]:
        widget.locator("input").first.press("ArrowRight")
        changed = widget.aria_snapshot()
        assert changed != fresh
        go_and_return()
        expect(widget.get_by_role("status")).not_to_be_empty()
        # A browser may keep the whole page or start it afresh, but must not mix the
        # two.
        assert widget.aria_snapshot() in (fresh, changed)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("chain", ".ex-quality .ex-grip"),
        ("width", "input"),
        ("diagonal", "input"),
        ("run", "input"),
        ("run", ".ex-canvas"),
    ],
)
def test_an_upright_swipe_scrolls_the_page_and_moves_nothing(visit, name, target):
    widget = visit(name, **PHONE)
    start = point(widget.locator(target).first)
    before, top = widget.aria_snapshot(), widget.page.evaluate("scrollY")
    touch_drag(widget.page, start, right=8, down=-160)
    widget.page.wait_for_function("top => scrollY > top + 50", arg=top)
    assert widget.aria_snapshot() == before


# The chain

# Sets each round through the widget's own sliders, and reads back what it shows under
# each rule.
PLAY_ROUNDS = """(widget, rounds) => {
  const all = (selector) => [...widget.querySelectorAll(selector)];
  const press = (slider, key) => slider.dispatchEvent(new KeyboardEvent("keydown", { key }));
  function move(slider, target) {
    for (let n = 0; n < 50 && slider.ariaValueNow != target; n++) {
      const gap = target - slider.ariaValueNow;
      const [down, up] = Math.abs(gap) >= 10 ? ["PageDown", "PageUp"] : ["ArrowLeft", "ArrowRight"];
      press(slider, gap > 0 ? up : down);
    }
  }
  const shown = JSON.parse(rounds).map(([lower, upper, quality]) => {
    all("[aria-label$='lower end']").forEach((slider) => press(slider, "Home"));
    all("[aria-label$='upper end']").forEach((slider, i) => move(slider, upper[i]));
    all("[aria-label$='lower end']").forEach((slider, i) => move(slider, lower[i]));
    all("[aria-label$='true quality']").forEach((slider, i) => move(slider, quality[i]));
    return Object.fromEntries(all("input[type=radio]").map((radio) => {
      radio.click();
      return [radio.value, {
        chances: all(".ex-figure").map((figure) => figure.textContent),
        wronged: all(".ex-flag").map((flag) => flag.textContent === "wronged"),
        missed: all(".ex-quality").map((mark) => mark.parentNode.matches(".ex-missed")),
        badge: radio.parentNode.querySelector(".ex-badge").textContent,
        verdict: widget.querySelector("[role=status]").textContent,
      }];
    }));
  });
  return JSON.stringify(shown);
}"""


def generated_rounds(count):
    """Rounds on a coarse grid, so ends often tie. In half, every interval holds."""
    rng = np.random.default_rng(0)
    lower = rng.integers(0, 8, (count, 5))
    upper = lower + rng.integers(1, 4, (count, 5))
    quality = rng.integers(lower, upper + 1)
    quality[::2] = np.clip(
        quality[::2] + rng.integers(-2, 3, quality[::2].shape), 0, 10
    )
    return 10 * np.stack([lower, upper, quality], axis=1)


def probabilities(rule, lower, upper):
    if (
        rule == "direct"
    ):  # not a policy of fairband: those that chain with a top interval alone
        tops = np.flatnonzero(upper == upper.max())
        pairs = [[[i, top] for top in tops] for i in range(len(lower))]
        near = np.array(
            [any(fb.chain(lower[p], upper[p]).all() for p in own) for own in pairs]
        )
        return near / near.sum()
    policy = {"chaining": fb.IntervalChaining, "top": fb.TopInterval}[rule](**POLICY)
    return policy.select(lower[:, None], upper[:, None], 1)[:, 0]


def percentages(chances):
    return [f"{chance:.0%}" for chance in chances]


def test_chances_and_verdicts_agree_with_fairband(visit):
    rounds = generated_rounds(200)
    shown = json.loads(
        visit("chain").evaluate(PLAY_ROUNDS, json.dumps(rounds.tolist()))
    )
    seen = set()
    for (lower, upper, quality), by_rule in zip(rounds, shown, strict=True):
        missed = (quality < lower) | (quality > upper)
        for rule, name in RULES.items():
            got, chances = by_rule[rule], probabilities(rule, lower, upper)
            unfair = bool(fb.is_unfair(quality, chances))
            wronged = (
                (quality[:, None] >= quality) & (chances[:, None] < chances)
            ).any(axis=1)
            assert got["chances"] == percentages(chances)
            assert got["wronged"] == wronged.tolist()
            assert got["missed"] == missed.tolist()
            assert got["badge"] == ("unfair" if unfair else "fair")
            headline = got["verdict"].split(".")[0]
            assert headline.startswith(f"{name} is {got['badge']}")
            assert re.findall(r"\b[A-E]\b", headline) == [
                *np.array([*"ABCDE"])[wronged]
            ]
            assert ("Every interval holds" in got["verdict"]) == (not missed.any())
            seen.add((rule, unfair, bool(missed.any())))
        if (fb.chain(lower, upper) != fb.chain(lower, upper - 0.5)).any():
            seen.add("touching ends decide")
        if (upper == upper.max()).sum() > 1:
            seen.add("tie at the top")
    # Every kind of round came up, except the one that would win the dare.
    kinds = {
        (rule, u, m) for rule in RULES for u in (False, True) for m in (False, True)
    }
    assert seen == kinds - {("chaining", True, False)} | {
        "touching ends decide",
        "tie at the top",
    }


@pytest.mark.parametrize(
    ("preset", "chained", "badges"),
    [
        ("Reset", "ABCD", ["fair", "unfair", "unfair"]),
        ("Long chain", "ABCDE", ["fair", "unfair", "fair"]),
        ("Clear winner", "A", ["fair", "fair", "fair"]),
        ("Touching ends", "ABC", ["fair", "unfair", "fair"]),
        ("A tie", "ABC", ["fair", "fair", "unfair"]),
        ("A miss", "AB", ["unfair", "unfair", "fair"]),
    ],
)
def test_each_preset_makes_its_point(visit, preset, chained, badges):
    widget = visit("chain")
    handle(widget, "E: upper end").press("End")
    widget.get_by_role("button", name=preset).click()
    chances = [(name in chained) / len(chained) for name in "ABCDE"]
    expect(widget.locator(".ex-figure")).to_have_text(percentages(chances))
    expect(widget.locator(".ex-badge")).to_have_text(badges)


@pointers
def test_dragging_moves_ends_intervals_and_qualities(visit, drag, device):
    widget = visit("chain", **device)
    unit = widget.locator(".ex-track").evaluate("track => track.clientWidth") / 100
    parts = ["D: lower end", "D: upper end", "D: true quality"]
    for name, distance, moves in [
        ("D: lower end", -14, [-14, 0, 0]),
        ("D: upper end", 12, [0, 12, 0]),
        ("D: whole interval", 20, [20, 20, 0]),
        ("D: true quality", -30, [0, 0, -30]),
    ]:
        before = np.array([value(widget, part) for part in parts])
        drag(
            widget.page,
            point(handle(widget, name).locator(".ex-grip")),
            distance * unit,
        )
        assert [value(widget, part) for part in parts] == (before + moves).tolist()
    expect(widget.get_by_role("status")).to_contain_text("The interval of D misses")


def test_the_keyboard_reaches_rules_and_handles_and_keeps_them_in_range(visit):
    widget = visit("chain")
    keyboard = widget.page.keyboard
    widget.get_by_role("radio").first.press("ArrowRight")
    expect(widget.get_by_role("status")).to_contain_text(
        "Direct overlap is unfair to D."
    )
    length = value(widget, "A: upper end") - value(widget, "A: lower end")
    for name, key, expected in [
        ("A: whole interval", "End", 100 - length),
        ("A: lower end", "End", 98),
        ("A: upper end", "Home", 100),
        ("A: true quality", "Home", 0),
    ]:
        keyboard.press("Tab")
        expect(handle(widget, name)).to_be_focused()
        expect(handle(widget, name).locator(".ex-grip")).not_to_have_css(
            "stroke", "none"
        )
        keyboard.press(key)
        assert value(widget, name) == expected


def test_two_widgets_on_a_page_keep_apart(alone, visit, scratch):
    frame = re.compile(
        r'<div class="ex-frame" data-explorable="chain".*?</script></div>', re.S
    )
    doubled = frame.sub(
        lambda found: 2 * found[0], alone["chain"].read_text("utf-8"), count=1
    )
    path = scratch / "two.html"
    path.write_text(doubled, "utf-8")
    first = visit("chain", path)
    second = first.page.locator('[data-explorable="chain"]').nth(1)
    before = second.aria_snapshot()
    first.get_by_role("radio").last.check()
    handle(first, "E: upper end").press("End")
    expect(first.get_by_role("status")).to_contain_text("TopInterval is unfair")
    assert "Interval chaining is fair" in before
    assert second.aria_snapshot() == before


# The width


def test_the_quantile_is_accurate_far_into_the_tail(visit):
    tails = np.concatenate([np.linspace(0.01, 0.5, 50), np.logspace(-300, -2, 300)])
    page = visit("width").page
    z = page.evaluate("tails => tails.map(Explorables.normal.quantile)", tails.tolist())
    np.testing.assert_allclose(z, stats.norm.isf(tails), rtol=1e-12, atol=1e-14)


SET_SLIDERS = """(widget, settings) => settings.map((shares) => {
  const sliders = [...widget.querySelectorAll("input")];
  sliders.forEach((slider, i) => {
    slider.value = Math.round(shares[i] * slider.max);
    slider.dispatchEvent(new Event("input"));
  });
  const rows = [...widget.querySelectorAll("[data-field]")].map((row) => [
    row.dataset.field,
    [...row.querySelectorAll("td")].map((cell) => [Number(cell.dataset.value), cell.textContent]),
  ]);
  return [sliders.map((slider) => slider.ariaValueText), Object.fromEntries(rows)];
})"""


def test_widths_and_chances_of_a_miss_agree_with_fairband(visit):
    corners = [[0, 1, 1, 0], [1, 0, 0, 1]]
    settings = corners + np.random.default_rng(0).random((60, 4)).tolist()
    for texts, table in visit("width").evaluate(SET_SLIDERS, settings):
        delta, (k, horizon, n) = (
            float(texts[0]),
            (int(text.replace(",", "")) for text in texts[1:]),
        )
        for column, (groups, rounds) in enumerate([(k, horizon), (1, 1)]):
            evidence = fb.Evidence(k=groups, d=1)
            evidence.add(0, x=np.ones((n, 1)), reward=np.zeros(n))
            policy = fb.IntervalChaining(delta=delta, horizon=rounds, sigma=1)
            z = policy.quantile(groups)
            each = 2 * stats.norm.sf(z)
            expected = {
                "each": each,
                "z": z,
                "width": policy.decide(evidence, np.ones((groups, 1)), t=1).upper[0],
                "bound": min(1, k * horizon * each),
                "independent": stats.binom.sf(0, k * horizon, each),
            }
            shown = {field: cells[column][0] for field, cells in table.items()}
            assert shown == pytest.approx(expected, rel=1e-8, abs=0)
            for field in "z", "width":
                assert table[field][column][1] == f"{expected[field]:.3f}"


@pointers
def test_dragging_the_sample_size_narrows_the_interval(visit, drag, device):
    widget = visit("width", **device)
    cell = widget.locator("[data-field=width] td").first
    bar = widget.locator(".ex-canvas rect").first
    before, drawn = float(cell.inner_text()), float(bar.get_attribute("width"))
    drag(widget.page, point(handle(widget, "n, loans"), across=0.25), 60)
    after = float(cell.inner_text())
    assert after < before
    assert float(bar.get_attribute("width")) / drawn == pytest.approx(
        after / before, rel=0.01
    )
    widget.get_by_role("button", name="Reset").click()
    assert float(cell.inner_text()) == before


# The run

SCRUB = """(widget) => {
  const scrubber = widget.querySelector("input");
  const shown = Array.from({ length: scrubber.max }, (_, t) => {
    scrubber.value = t + 1;
    scrubber.dispatchEvent(new Event("input"));
    return [...widget.querySelectorAll(".ex-policy")].map((panel) => {
      const all = (selector, read) => [...panel.querySelectorAll(selector)].map(read);
      const place = (mark) => parseFloat(mark.getAttribute("x")) / 100;
      return {
        ends: all(".ex-end", place),
        quality: all(".ex-quality", place),
        chances: all(".ex-figure", (figure) => figure.textContent),
        totals: all(".ex-totals strong", (total) => Number(total.textContent)),
        badge: panel.querySelector(".ex-badge").textContent,
      };
    });
  });
  return JSON.stringify(shown);  // Playwright is slow to pass a large object.
}"""


def test_every_round_shown_is_fairbands(visit):
    shown = json.loads(visit("run").evaluate(SCRUB))
    instance = fb.LinearInstance(
        beta=[[5.5], [1], [7], [3.5]],
        features=lambda rng, groups: np.ones((*groups.shape, 1)),
    )

    def place(values):
        return np.interp(values, [-3, 11], [0, 1])

    for column, kind in enumerate([fb.IntervalChaining, fb.TopInterval]):
        run = fb.simulate(
            kind(**POLICY), instance, rounds=200, trials=1, seed=0, trace=True
        )
        trace = run.trace
        got = {key: [panels[column][key] for panels in shown] for key in shown[0][0]}
        ends = np.stack([trace.lower[0], trace.upper[0]], axis=-1).reshape(200, -1)
        unfair = fb.is_unfair(trace.quality[0], trace.probabilities[0])
        regret, unfair_rounds = np.transpose(got["totals"])
        np.testing.assert_allclose(got["ends"], place(ends), atol=1e-4)
        np.testing.assert_allclose(got["quality"], place(trace.quality[0]), atol=1e-4)
        np.testing.assert_allclose(regret, run.cumulative_regret, atol=0.051)
        assert got["chances"] == [percentages(row) for row in trace.probabilities[0]]
        assert got["badge"] == [
            "unfair round" if flag else "fair round" for flag in unfair
        ]
        assert unfair_rounds.tolist() == unfair.cumsum().tolist()

    # It also shows what the book says it does.
    sizes = [4 - chaining["chances"].count("0%") for chaining, _ in shown]
    assert (sizes[0], sizes[-1]) == (4, 1)
    (regret, unfair), (rival_regret, rival_unfair) = (
        panel["totals"] for panel in shown[-1]
    )
    assert regret > rival_regret
    assert unfair == 0 < rival_unfair


@pointers
@pytest.mark.parametrize(("target", "across"), [("input", 0.03), (".ex-canvas", 0.3)])
def test_dragging_the_slider_or_a_chart_scrubs(visit, drag, device, target, across):
    widget = visit("run", **device)
    element = widget.locator(target).first
    start = point(element, across)
    drag(widget.page, start, element.bounding_box()["width"] * (0.99 - across))
    assert int(handle(widget, "Round").input_value()) > 190


def test_play_pauses_and_runs_to_the_end(visit):
    widget = visit(
        "run", locale="en-GB"
    )  # a tab of its own, since the clock stays installed
    clock, scrubber = widget.page.clock, handle(widget, "Round")
    clock.install()
    widget.get_by_role("button", name="Play").press("Enter")
    clock.run_for(2000)
    widget.get_by_role("button", name="Pause").press("Space")
    paused = scrubber.input_value()
    assert 1 < int(paused) < 200
    clock.run_for(2000)
    expect(scrubber).to_have_value(paused)
    scrubber.fill("197")
    widget.get_by_role("button", name="Play").click()
    clock.run_for(2000)
    expect(scrubber).to_have_value("200")
    widget.get_by_role("button", name="Replay").click()
    assert int(scrubber.input_value()) < 200


# The diagonal

# Reads each setting back from the drawing, in units of quality, by the axis's first two
# ticks.
RAISE_FEATURES = """(widget) => {
  const slider = widget.querySelector("input");
  const number = (element, name) => Number(element.getAttribute(name));
  function intervals(canvas) {
    const [first, second] = canvas.querySelectorAll("text");
    const unit = number(second, "x") - number(first, "x");
    const start = Number(first.textContent.replace("−", "-"));
    const quality = (x) => start + (x - number(first, "x")) / unit;
    const dots = canvas.querySelectorAll("circle");
    return [...canvas.querySelectorAll("rect")].map((bar, i) => {
      const left = number(bar, "x");
      return [left, number(dots[i], "cx"), left + number(bar, "width")].map(quality);
    });
  }
  const shown = Array.from({ length: Number(slider.max) + 1 }, (_, index) => {
    slider.value = index;
    slider.dispatchEvent(new Event("input"));
    return {
      d: Number(slider.ariaValueText),
      intervals: [...widget.querySelectorAll(".ex-canvas")].flatMap(intervals),
      sum: [...widget.querySelectorAll("td")].map((cell) => cell.textContent),
      verdict: widget.querySelector("[role=status]").textContent,
    };
  });
  return JSON.stringify(shown);
}"""


def final_intervals(d):
    """The intervals after a run: the specialists' by falling estimate, then hers.

    Each row is (lower, estimate, upper). Chapter 6's tests hold the run's loans to the
    package.
    """
    policy = fb.IntervalChaining(delta=0.05, horizon=200 * d, explore=False, sigma=1)
    instance = DiagonalInstance(d, rare=0, weak=0)
    draws = blockwise.draw(instance, 200 * d, seed=0)
    won = blockwise.play(policy, draws).won
    # One row √n x with reward total/√n gives the same fit as n loans at x.
    root = np.sqrt(np.bincount(draws.kind[won]))
    totals = np.bincount(draws.kind[won], draws.noise[won])
    X = np.diag(root)
    y = totals / root
    b = np.linalg.lstsq(X, y, rcond=None)[0]
    menu = instance.menu()
    scales = np.sqrt((menu @ np.linalg.inv(X.T @ X) * menu).sum(axis=1))
    rows = (menu @ b)[:, None] + np.outer(policy.quantile(2) * scales, [-1, 0, 1])

    evidence = fb.Evidence(k=2, d=d)
    evidence.add(0, X, y)
    for kind in 0, d:  # one specialist, and the all-rounder
        decision = policy.decide(evidence, menu[[kind, 0]], t=200 * d)
        np.testing.assert_allclose(
            [decision.lower[0], decision.upper[0]], rows[kind, [0, 2]]
        )
    return rows[[*np.argsort(-b), d]]


def test_every_interval_on_the_diagonal_is_fairbands(visit):
    missed = {}
    for shown in json.loads(visit("diagonal").evaluate(RAISE_FEATURES)):
        d = shown["d"]
        expected = final_intervals(d)
        on_the_axis = np.maximum(expected, -4)
        np.testing.assert_allclose(shown["intervals"], on_the_axis, atol=2e-4)
        lower, estimate, upper = expected.T
        printed = [
            float(text.replace("−", "-").removeprefix("× ")) for text in shown["sum"]
        ]
        assert printed[0] == pytest.approx(estimate[:d].mean(), abs=6e-4)
        assert printed[1:] == pytest.approx(
            [d**0.5, estimate[d], upper[d] - estimate[d]], abs=6e-3
        )

        holds = (lower <= 0) & (upper >= 0)
        missed[d] = not holds[d]
        assert f"interval {'misses' if missed[d] else 'holds'}." in shown["verdict"]
        assert f"{holds[:d].sum()} of {d}." in shown["verdict"]
        assert holds[:d].all(), (
            "the caption says that every specialist's interval holds"
        )
    assert not missed[min(missed)]
    assert missed[max(missed)]


@pointers
def test_dragging_up_the_features_makes_the_all_rounder_miss(visit, drag, device):
    widget = visit("diagonal", **device)
    slider = handle(widget, "d, features")
    expect(widget.get_by_role("status")).to_contain_text("interval holds")
    drag(widget.page, point(slider, across=0.13), 0.86 * slider.bounding_box()["width"])
    expect(widget.get_by_role("status")).to_contain_text("interval misses")
