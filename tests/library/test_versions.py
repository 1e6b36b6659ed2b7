import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rubric_miner.embedding import encoders
from rubric_miner.library import (
    Library,
    check_name,
    dedup_library,
    diff_libraries,
    drop_lessons,
    folders,
    lesson_story,
    merge_libraries,
    publish,
)
from rubric_miner.records.errors import InputError
from tests.library.samples import (
    CALLERS,
    CLOCKS,
    LESSONS,
    LOCKS,
    NARROW,
    PROBES,
    THEATRE,
    lesson,
    mined,
    probe,
    published,
    source,
)

FORMAT_1 = Path(__file__).parent / "fixtures" / "base-v1"
REWORDED = lesson("Update all the callers", results="0111", sources=[source("f")])


def test_a_format_1_library_loads_retrieves_and_has_children():
    library = Library.load(FORMAT_1)
    assert (library.manifest.format, library.lessons) == (1, tuple(LESSONS))
    assert library.lessons[0].id == json.loads((FORMAT_1 / "rubrics.jsonl").read_text().split("\n")[0])["id"]
    hits = library.retrieve(PROBES[3].problem_statement, PROBES[3].model_patch, k=2)
    assert {hit.lesson.id for hit in hits} == {CALLERS.id, LOCKS.id}
    assert drop_lessons(library, ids=[LOCKS.id]).version == "base-v2"


def test_queries_are_still_embedded_as_the_probes_of_format_1_were():
    for file in (folders.TASK_VECTORS, folders.PATCH_VECTORS, folders.LESSON_VECTORS):
        assert published().vectors(file) == pytest.approx(Library.load(FORMAT_1).vectors(file), abs=2)


def test_a_path_a_version_and_a_name_all_load():
    first = mined()
    for number in range(10):
        publish("base", [CLOCKS], reason="again", parent=first, note=str(number))
    assert Library.load("base").version == "base-v11"
    assert Library.load("base-v1").checksum == Library.load("libraries/base-v1").checksum == first.checksum
    with pytest.raises(InputError, match=r"No library 'bsae'.*base-v1"):
        Library.load("bsae")


def test_new_versions_are_numbered_after_shipped_ones(tmp_path, monkeypatch):
    shutil.copytree(FORMAT_1, tmp_path / "wheel" / "base-v1")
    monkeypatch.setattr(folders, "shipped", lambda _: tmp_path / "wheel")
    assert published(lessons=[CLOCKS]).path == tmp_path / "libraries" / "base-v2"


def test_children_remember_every_source_and_probe_but_no_probe_text():
    fresh = probe("p9", "Fresh task", "x = 1", True)
    child = publish("base", [LOCKS.probed("1")], reason="validated", parent=mined(), probes=[fresh])
    assert {"task-a", "hash-a", "task-e", "hash-e"} <= child.source_tasks
    assert {"task-p1", PROBES[0].task_hash, fresh.task_hash} <= child.probe_tasks
    assert [each.id for each in child.probes] == ["p9"]
    assert child.manifest.note == "Made up for the tests."
    assert child.manifest.model_written == ("lessons", "probe results")
    assert not any(b"Fresh task" in file.read_bytes() for file in child.path.iterdir())


def test_a_manifest_holds_no_absolute_path(tmp_path):
    library = published(settings={"pool": tmp_path / "pool.jsonl", "holdouts": [str(tmp_path / "ids.txt")]})
    assert library.manifest.settings == {"pool": "pool.jsonl", "holdouts": ["ids.txt"]}
    assert str(tmp_path) not in (library.path / "manifest.json").read_text()


def test_rerunning_piles_up_no_versions():
    first = mined()
    assert (
        mined().version == publish("base", LESSONS, reason="nothing new", parent=first).version == "base-v1"
    )
    assert [drop_lessons(first, ids=[LOCKS.id]).version for _ in range(2)] == ["base-v2", "base-v2"]


def test_writers_at_once_get_different_numbers():
    parent = mined()
    with ThreadPoolExecutor(8) as writers:
        made = list(
            writers.map(lambda n: publish("base", [], reason="", parent=parent, note=str(n)), range(8))
        )
    assert sorted(each.path.name for each in made) == [f"base-v{n}" for n in range(2, 10)]
    assert all(Library.load(each.path).version == each.path.name for each in made)


def test_a_crash_leaves_no_half_version(monkeypatch):
    def crash(*_):
        raise OSError("disk full")

    monkeypatch.setattr(Path, "rename", crash)
    with pytest.raises(OSError, match="disk full"):
        mined()
    assert list(Path("libraries").iterdir()) == []


@pytest.mark.parametrize("name", ["", "../up", "a/b", ".hidden", "base-v2", "two words", "x" * 101])
def test_a_bad_name_is_refused(name):
    with pytest.raises(InputError):
        check_name(name)


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("rubrics.jsonl", lambda text: text.replace(b"zones", b"zone"), "rubrics.jsonl does not match"),
        ("rubrics.jsonl", lambda text: text.replace(b"\n", b"\r\n"), "line endings"),
        ("lesson-vectors.npy", lambda text: text[:-2], "lesson-vectors.npy does not match"),
        ("probes.jsonl", None, "probes.jsonl is missing"),
        ("manifest.json", None, "no manifest.json"),
        ("manifest.json", lambda text: text[:50], "manifest.json cannot be read"),
        ("manifest.json", lambda text: text.replace(b"mined", b"mine"), "manifest.json does not match"),
        ("manifest.json", lambda text: text.replace(b'"format": 1', b'"format": 2'), "format 2.*newer"),
    ],
)
def test_damage_is_named(file, damage, cause):
    path = shutil.copytree(FORMAT_1, Path("libraries/base-v1")) / file
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(InputError, match=cause):
        Library.load("base")


def test_drop_takes_any_match_embeds_nothing_and_leaves_its_parent(monkeypatch):
    parent = mined()
    monkeypatch.setattr(encoders, "_encoder", None)
    child = drop_lessons(parent, categories=["Missed_Edge-Cases"], ids=[CLOCKS.id[-8:]], below=0.3)
    assert (child.lessons, child.manifest.parent, len(child.meanings)) == ((CALLERS,), "base-v1", 1)
    reasons = ["named by id", "category 'missed edge cases'", "applicability 0.25, below 0.3"]
    assert [entry.reason for entry in child.dropped] == reasons
    assert Library.load("base-v1").checksum == parent.checksum


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"categories": ["partial fix", "reproducer ignored"]}, "'reproducer ignored'.*'missed edge cases'"),
        ({"ids": ["nope"]}, "No lesson has the id 'nope'"),
        ({"below": 30}, "0 to 1"),
        ({}, "Say what to drop"),
    ],
)
def test_a_wrong_drop_writes_nothing(options, cause):
    with pytest.raises(InputError, match=cause):
        drop_lessons(mined(), **options)
    assert Library.load("base").version == "base-v1"


def test_unknown_applicability_is_below_nothing():
    library = published(lessons=[lesson("Unmeasured")])
    assert drop_lessons(library, below=1) is library


def test_dedup_then_diff():
    old = published(lessons=[*LESSONS, REWORDED])
    new = dedup_library(old)
    (merged,) = diff_libraries(old, new).merged
    assert (merged.id, merged.into) == (REWORDED.id, CALLERS.id)
    assert dedup_library(new) is new


def test_merge_lines_results_up_on_the_probes_of_both():
    theirs = [LOCKS.probed("10"), lesson("Escape user input", results="01", sources=[source("g")])]
    other = published("other", theirs, probes=[probe("p5", "Page is blank", "escape(x)", True), PROBES[0]])
    merged = merge_libraries([mined(), other])
    assert [each.id for each in merged.probes] == ["p1", "p2", "p3", "p4", "p5"]
    assert [each.probe_results for each in merged.lessons] == ["1100?", "00111", "1111?", "1000?", "1???0"]
    assert list(merged.manifest.ancestors) == ["base-v1", "other-v1"]
    assert {"task-e", "task-g"} <= merged.source_tasks
    assert len(merged.retrieve("Page is blank")) == 5
    difference = diff_libraries(Library.load("base-v1"), merged)
    assert [change.id for change in difference.added] == [theirs[1].id]
    assert [(each.id, each.before, each.after) for each in difference.remeasured] == [(LOCKS.id, 0.5, 0.6)]


def test_a_story_runs_from_sources_to_fate():
    second = publish("base", [CLOCKS.probed("1110"), THEATRE], reason="validated", parent=mined())
    drop_lessons(second, categories=["partial fix"], reason="too noisy")
    story = lesson_story(CLOCKS.id)
    assert [(event.version, event.what.split()[0]) for event in story.events] == [
        ("base-v1", "took"),
        ("base-v1", "added;"),
        ("base-v2", "re-measured;"),
        ("base-v3", "dropped"),
    ]
    assert "too noisy" in story.events[-1].what
    assert (story.lesson.sources, story.fate) == (CLOCKS.sources, "dropped in base-v3")
    assert lesson_story(CLOCKS.id, second).fate == "kept in base-v2"
    assert lesson_story(NARROW.id).fate == f"went into {CLOCKS.id} in base-v1"
