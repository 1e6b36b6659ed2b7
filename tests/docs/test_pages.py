import os
import re
import runpy

import pytest

from tests.docs.manual import PAGES, ROOT, block, blocks, prose

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_relative_links_resolve(page):
    broken = []
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@each_page
def test_every_example_names_its_language(page):
    """Or it would never be run."""
    assert page.name == "figures.md" or all(each.language for each in blocks(page))


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= set(links(ROOT / "README.md"))


def test_the_command_reference_is_current():
    script = runpy.run_path(ROOT / "scripts/write_cli_reference.py")
    assert script["PAGE"].read_text() == script["reference"](), "Run scripts/write_cli_reference.py."


def test_the_readme_has_the_real_demo_output(cli):
    printed, readme = cli("demo").out, ROOT / "README.md"
    assert printed.startswith("Published demo")
    if os.getenv("REFRESH_README"):
        readme.write_text(readme.read_text().replace(block(readme, "text", "Published demo"), printed))

    assert block(readme, "text", "Published demo") == printed, "Run this test with REFRESH_README=1."
