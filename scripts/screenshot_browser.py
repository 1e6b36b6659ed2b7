"""Takes docs/browser.png: a library's lessons in Chromium. That view shows no task, patch or task id.

python scripts/screenshot_browser.py [LIBRARY] [-o FILE] [--dark]
"""

import argparse
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

from rubric_miner.browser import write_page

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@contextmanager
def chromium() -> Iterator[Browser]:
    executable = shutil.which("chromium")
    if not executable:
        raise FileNotFoundError("There is no chromium on PATH. On Debian: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=OFFLINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", nargs="?", default="starter")
    parser.add_argument("-o", "--output", default=Path(__file__).parents[1] / "docs" / "browser.png")
    parser.add_argument("--dark", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, chromium() as browser:
        written = write_page(options.library, Path(scratch, "rubrics.html"))
        page = browser.new_page(
            viewport={"width": 1200, "height": 800},
            device_scale_factor=1.5,
            color_scheme="dark" if options.dark else "light",
        )
        page.goto(written.path.as_uri())
        page.screenshot(path=options.output)


if __name__ == "__main__":
    main()
