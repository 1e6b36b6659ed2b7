import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner.models import Model, Workspace, ask
from rubric_miner.models.completion import Completion
from rubric_miner.records.errors import InputError, RubricMinerError
from tests.models.echo import expected, requests, words


def test_reading_creates_nothing():
    assert Workspace().store.recall("cell", ["a"]) == {}
    assert not list(Path().iterdir())


def test_notes_come_back_as_written():
    store = Workspace().store

    @given(st.dictionaries(st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.text()))
    def round_trip(notes):
        store.remember("cell", notes)
        assert store.recall("cell", notes) == notes
        assert store.recall("other", notes) == {}

    round_trip()


def test_the_first_reply_to_a_try_stands():
    for text in ("first", "second"):
        Workspace().store.add([("key", 1, Completion(text))])
    assert Workspace().store.replies(["key"]) == {"key": {1: Completion("first")}}


@pytest.mark.parametrize("name", ["answers.jsonl", "answers.jsonl.gz"])
def test_a_recording_replays_offline_and_records_the_same_again(server, name):
    model = Model(server.spec)
    ask(requests(model, 5), "Echo")
    model.workspace.store.remember("vector", {"a": "1"})
    model.workspace.store.remember("cell", {"b": "2"})
    model.workspace.store.export(name, ["vector"])
    copy = Workspace("copy", offline=True)
    copy.store.load(name)
    assert words(ask(requests(Model(server.spec, workspace=copy), 5), "Echo")) == expected(5)
    assert (copy.store.recall("vector"), copy.store.recall("cell")) == ({"a": "1"}, {})
    copy.store.export(f"again-{name}", ["vector"])
    assert Path(f"again-{name}").read_bytes() == Path(name).read_bytes()


@pytest.mark.parametrize("rest", ["junk", '{"reply":[1]}', '{"note":["cell","b",null]}', "[]"])
def test_a_damaged_recording_loads_nothing(rest):
    Path("bad.jsonl").write_text('{"format":1}\n{"note":["cell","a","1"]}\n' + rest)
    with pytest.raises(InputError, match=r"bad\.jsonl"):
        Workspace().store.load("bad.jsonl")
    assert Workspace().store.recall("cell") == {}


def test_a_newer_or_damaged_store_is_named_and_left_alone():
    sqlite3.connect("answers.sqlite").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(InputError, match="newer"):
        Workspace(Path()).store.recall("cell")
    Path("answers.sqlite").write_text("not a database, but someone's file")
    with pytest.raises(RubricMinerError, match=r"answers\.sqlite"):
        Workspace(Path()).store.remember("cell", {"a": "1"})
    assert Path("answers.sqlite").read_text().startswith("not a database")


def test_processes_share_one_store():
    script = """
import sys
from rubric_miner.models import Workspace
store = Workspace().store
for number in range(200):
    store.remember("cell", {f"{sys.argv[1]}{number}": "x"})
    store.recall("cell", ["a0"])
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(Workspace().store.recall("cell")) == 600
