"""The trace report's page, in Chromium."""

import json
import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

NAME = "</script><script>alert(1)</script><img><!--"
FORMULA = "X = `<b>bold</b>`"
QUERY = {
    "graphs": {"<i>fast</i>": {"cycle": "10ms"}, "slow": {"cycle": "1s"}},
    "tables": {
        NAME: {"time_table": "10ms", "graph": "<i>fast</i>", "steps": [{"update": FORMULA}]},
        "counted": {"from": NAME, "steps": [{"count_by": "N"}]},
        "seconds": {"time_table": "1s", "graph": "slow"},
    },
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "q.json").write_text(json.dumps(QUERY))
    for arguments in (
        "run q.json --until 1970-01-01T00:00:08Z --trace t.jsonl",
        "trace t.jsonl --html page.html",
    ):
        subprocess.run([os.environ["TICKGRAPH"], *arguments.split()], cwd=folder, check=True)
    return folder / "page.html"


@pytest.fixture
def page(report):
    """Fails the test if the page raises, alerts or loads anything."""
    troubles = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.on("pageerror", lambda error: troubles.append(error.message))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: troubles.append(request.url))
        page.goto(report.as_uri())
        page.locator("#graphs tr", has_text="fast").click()
        yield page
        browser.close()
    assert troubles == [report.as_uri()]


def test_markup_in_names_and_formulas_stays_text(page):
    expect(page.locator("#cycles-title")).to_have_text("Cycles of <i>fast</i>")
    expect(page.locator("#tables")).to_contain_text(NAME)
    assert any(FORMULA in text for text in page.locator("#flow title").all_text_contents())
    assert page.locator("img, b, i").count() == 0


def test_a_click_on_a_cycle_shows_its_threads(page):
    point = page.evaluate(
        "() => { const {x, y} = Chart.getChart('cycles').getDatasetMeta(0).data[400];"
        " return {x, y}; }"
    )
    page.locator("#cycles").click(position=point)
    page.wait_for_function(
        "() => Math.abs(document.getElementById('cycle-title').textContent.match(/\\d+/) - 401) < 4"
    )
    names = page.evaluate("Chart.getChart('threads').data.datasets[0].data.map(bar => bar.name)")
    assert {NAME, "counted"} <= set(names)


def test_each_graph_has_its_own_tables_and_the_recyclers_are_drawn(page):
    expect(page.locator("#flow rect")).to_have_count(3)
    expect(page.locator("#flow path")).to_have_count(2)
    page.locator("#graphs tr", has_text="slow").click()
    expect(page.locator("#flow rect")).to_have_count(1)
    assert page.evaluate("Chart.getChart('pools').data.datasets[0].data.length") >= 4
