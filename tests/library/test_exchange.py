import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner.library import diff_libraries, export_library, import_library, to_markdown
from rubric_miner.library.markdown import from_markdown
from rubric_miner.records.errors import InputError
from rubric_miner.records.lessons import Lesson
from tests.library.samples import CLOCKS, LESSONS, mined, source

BY_HAND = """\
# Our lessons
Some prose.

### Close what you open (files (and sockets) too) (missed edge cases)
- **Applies when**: A fix opens
  a resource.
- **Failure it prevents:** A leak.
- **Check (from the task and the diff alone, no execution)**: 1. Find opens, as of 3. 0. 2. Find closes.
- **Not a violation when**: The caller owns it.
applies to 22% of pool probes · mined from o/r · curator c
### Keep defaults (partial fix)
- **Applies when**: A signature changes.
- **Failure it prevents**: Broken callers.
- **Check**:
1. List the
callers.
2. Compare.
- **Not a violation when**: It is private.
"""
ROW = {"title": "T", "category": "c", "applies_when": "a", "prevents": "p", "check": ["s"], "exemption": "e"}
BOTH_FORMS = pytest.mark.parametrize("file", ["out.jsonl", "out.md"])


def written(name, text):
    Path(name).write_bytes(text.encode())
    return name


@BOTH_FORMS
def test_a_round_trip_loses_nothing_even_under_a_new_name(file):
    original = mined()
    export_library(original, file)
    assert import_library(file, "base").version == "base-v1"
    copy = import_library(file, "copy")
    assert (copy.lessons, copy.probes) == (original.lessons, original.probes)
    assert copy.source_tasks == original.source_tasks


@BOTH_FORMS
def test_elsewhere_a_round_trip_keeps_text_ids_and_applicability(file):
    export_library(mined(), file)
    copy = import_library(file, "copy", root=Path("elsewhere"))
    assert [(each.id, each.applicability) for each in copy.lessons] == [
        (each.id, each.applicability) for each in LESSONS
    ]
    assert export_library(copy, form="markdown") == export_library(mined(), form="markdown")


@BOTH_FORMS
@pytest.mark.parametrize("root", ["libraries", "elsewhere"])
def test_an_edited_lesson_is_unmeasured(file, root):
    original = mined()
    written(file, export_library(original, file).replace("Convert time zones", "Mind time zones"))
    new = import_library(file, "base", root=Path(root))
    edited, *others = new.lessons
    assert (edited.applicability, edited.probe_results, edited.replaces) == (None, "", (CLOCKS.id,))
    assert [each.applicability for each in others] == [0.5, 1, 0.25]
    if root == "libraries":
        difference = diff_libraries(original, new)
        assert edited.sources == (source("a"),)
        assert [change.into for change in difference.edited] == [edited.id]
        assert not difference.added


def test_markdown_as_people_write_and_save_it():
    first, second = import_library(written("a.md", "\ufeff" + BY_HAND.replace("\n", "\r\n")), "ours").lessons
    assert (first.title, first.category) == (
        "Close what you open (files (and sockets) too)",
        "missed edge cases",
    )
    assert (first.applies_when, first.prevents) == ("A fix opens a resource.", "A leak.")
    assert first.check == ("Find opens, as of 3. 0.", "Find closes.")
    assert (first.applicability, first.sources[0].repo, first.sources[0].curator) == (0.22, "o/r", "c")
    assert (second.check, second.applicability) == (("List the callers.", "Compare."), None)


def test_a_file_from_elsewhere_keeps_its_figures_and_answers_to_its_ids():
    row = json.dumps(ROW | {"id": "r1", "applicability": 0.4})
    library = import_library(written("a.jsonl", f"{row}\n\n{row}\n"), "ours")
    assert (len(library.lessons), library.lesson("r1").applicability) == (1, 0.4)


awkward = (
    st.lists(
        st.sampled_from(
            ["### ", "\n", "\r", "1. ", " 2. ", "(", ")", "&#10;", "- **Check**: ", "·", "#", "---"]
        )
        | st.text(max_size=3),
        min_size=1,
        max_size=5,
    )
    .map("".join)
    .filter(str.strip)
)


@given(awkward, awkward, awkward, st.lists(awkward, min_size=1, max_size=3))
def test_markdown_round_trips_any_text(title, category, text, check):
    lesson = Lesson(
        title=title, category=category, applies_when=text, prevents=text, check=check, exemption=text
    )
    ((_, row),) = from_markdown(to_markdown(lesson), "a.md")
    assert Lesson.model_validate(row) == lesson


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("a.jsonl", "", "holds no lessons"),
        ("a.jsonl", json.dumps(ROW) + "\n{", "line 2 is not JSON"),
        ("a.jsonl", "[1]", "line 1 is not a JSON object"),
        ("a.jsonl", json.dumps(ROW | {"title": " "}), "line 1: title"),
        ("a.jsonl", json.dumps(ROW | {"applicability": 40}), "line 1: applicability"),
        ("a.md", BY_HAND.replace("Keep defaults (partial fix)", "Keep"), "line 11: a lesson begins"),
        ("a.md", BY_HAND.replace("### Keep defaults (partial fix)\n", ""), "line 11: a second"),
        ("a.md", BY_HAND.replace("**Check**", "**Chek**"), "line 14: .* is no part"),
        (
            "a.md",
            BY_HAND.replace("- **Failure it prevents**: Broken callers.\n", ""),
            "line 11: .*it prevents",
        ),
    ],
)
def test_a_bad_file_names_its_line_and_publishes_nothing(file, text, cause):
    with pytest.raises(InputError, match=cause):
        import_library(written(file, text), "ours")
    assert not Path("libraries").exists()


def test_export_never_writes_into_a_version():
    library = mined()
    with pytest.raises(InputError, match="never changes"):
        export_library(library, library.path / "rubrics.jsonl")
