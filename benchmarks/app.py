"""The app in real Chromium: how soon it is usable, and how quickly it answers."""

import statistics
import subprocess
import time
from collections.abc import Callable

from playwright.sync_api import Page

from benchmarks.harness import SCRATCH, print_goal, program, scaled_project
from tests.app.running import chromium, serving

# From an input event to the frame after the page shows its result.
_STOPWATCH = """([event, selector, before]) => {
  window.elapsed = null;
  const resolve = (ms) => { window.elapsed = ms; };
  addEventListener(event, ({ timeStamp }) => {
    const look = () => document.querySelectorAll(selector).length > before
      ? requestAnimationFrame(() => resolve(performance.now() - timeStamp))
      : requestAnimationFrame(look);
    look();
  }, { once: true, capture: true });
}"""


def main() -> None:
    lintage = program("lintage-all", "lintage")
    for models in (2_500, 25_000):
        project = scaled_project(models)
        with chromium() as browser, serving(project, program=[lintage]) as url:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            start = time.perf_counter()
            page.goto(url)
            page.locator("tbody a").first.wait_for()
            usable = time.perf_counter() - start
            rounds = [_explore(page, copy) for copy in range(0, 45, 5)]
        answers = {name: statistics.median(it[name] for it in rounds) for name in rounds[0]}
        report = SCRATCH / "report.html"
        subprocess.run([lintage, "report", project, "-o", report], check=True, capture_output=True)
        size = report.stat().st_size / 1e6

        print(f"\napp, {models:,} models\n  first page {usable:.2f} s, report {size:.1f} MB")
        print("  " + ", ".join(f"{name} {ms:.0f} ms" for name, ms in answers.items()))
        if models == 2_500:
            print_goal("seconds to the first page", usable, at_most=2)
            print_goal("ms for the slowest answer", max(answers.values()), at_most=200)
            print_goal("MB of report", size, at_most=10)


def _explore(page: Page, copy: int) -> dict[str, float]:
    def timed(event: str, selector: str, act: Callable[[], None]) -> float:
        page.evaluate(_STOPWATCH, [event, selector, page.locator(selector).count()])
        act()
        return float(page.wait_for_function("() => window.elapsed", timeout=10_000).json_value())

    name = f"zendesk__ticket_enriched_c{copy}"
    search = timed("input", "[role=option]", lambda: page.get_by_role("combobox").first.fill(name))
    page.keyboard.press("Enter")
    focus = page.locator(".box.focused").filter(has=page.get_by_text(name, exact=True))
    focus.wait_for()
    other = ".box:not(.focused)"
    selection = timed(
        "click", f".selected {other}", lambda: page.locator(other).first.dispatch_event("click")
    )
    expansion = timed(
        "click", ".box", lambda: page.locator(".expand").first.dispatch_event("click")
    )
    return {"search": search, "selection": selection, "expansion": expansion}
