import csv
import gzip
import io
import json
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner.pool import import_pool, load_attempts, load_pool, write_pool
from rubric_miner.pool.reading import sources
from rubric_miner.pool.reading.hub import is_hub_name
from rubric_miner.records.errors import InputError
from tests.pool.rows import diff, row, save, without

ROWS = [
    row(1, 'total = "a;b", c\r', instance_id="007", problem_statement="On 2024-01-02:\r\n\r\ncafé\u2028"),
    row(2, resolved=True, instance_id="1.10"),
]


def table(rows=ROWS, header=None, **dialect):
    text = io.StringIO()
    cells = ([fields[name] for name in rows[0]] for fields in rows)
    csv.writer(text, **dialect).writerows([header or rows[0], *cells])
    return text.getvalue()


def lines(rows=ROWS, ending="\n"):
    return "".join(json.dumps(fields, ensure_ascii=False) + ending for fields in rows)


FORMS = {
    "lines": lines(),
    "lines with a mark, CRLF and blanks": "\ufeff\r\n" + lines(ending="\r\n\r\n"),
    "list": json.dumps(ROWS),
    "indented list": json.dumps(ROWS, indent=1),
    "indented objects": "\n".join(json.dumps(fields, indent=1) for fields in ROWS),
    "by id": json.dumps({fields["instance_id"]: without(fields, "instance_id") for fields in ROWS}, indent=1),
    "gzip": gzip.compress(lines().encode()),
    "csv": table(),
    "gzipped csv": gzip.compress(table().encode()),
    "spaces after commas": table(delimiter="\t", quoting=csv.QUOTE_ALL).replace("\t", ", "),
    "tabs": table(delimiter="\t"),
    "spreadsheet": "\ufeffTask;;\r\nMarch, week 2\r\n\r\n"
    + table(header=["Instance ID", "PROBLEM_STATEMENT", " Model Patch", "Resolved", "Repo"], delimiter=";")
    + ";;;;\r\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_values(form):
    attempts = load_pool(save("pool.data", FORMS[form]))
    assert [{name: getattr(attempt, name) for name in ROWS[0]} for attempt in attempts] == ROWS


def test_parquet_and_stdin(monkeypatch):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), "table")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(table().encode()))))
    assert load_pool("table") == load_pool("-") == load_pool(ROWS)


def test_data_sets_are_streamed_by_split(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    save("hub/train.jsonl", [row(1), row(2)])
    save("hub/test.jsonl", [row(3)])
    assert load_pool(f"hf:{tmp_path}/hub:test") == load_pool([row(3)])
    assert load_pool(datasets.Dataset.from_list(ROWS)) == load_pool(ROWS)
    with pytest.raises(InputError, match="has the splits train, test"):
        load_pool(f"hf:{tmp_path}/hub")


def test_a_mistyped_path_is_not_a_hub_name():
    save("data/pool.jsonl", ROWS)
    assert is_hub_name("SWE-Gym/OpenHands-Sampled-Trajectories:train.raw")
    assert not any(map(is_hub_name, ["data/pol", "dta/pool.jsonl", "pool", "./a/b", "/a/b"]))
    with pytest.raises(InputError, match="no such file"):
        load_pool("pol.jsonl")


texts = st.text(st.characters(exclude_categories=["Cs"]), max_size=40)
any_rows = st.lists(
    st.fixed_dictionaries(
        {
            "instance_id": texts.filter(str.strip),
            "problem_statement": texts.filter(str.strip),
            "model_patch": texts,
            "resolved": st.none() | st.booleans(),
            "repo": st.just("acme/shop"),
        }
    ),
    min_size=1,
    max_size=4,
)


@given(any_rows, st.sampled_from([lines, table, json.dumps, lambda rows: table(rows, delimiter=";")]))
def test_any_text_comes_through_any_form(rows, form):
    attempts = load_attempts(save("pool", form(rows)))
    assert [{name: getattr(attempt, name) for name in rows[0]} for attempt in attempts] == rows
    write_pool(attempts, "again")
    assert load_attempts("again") == attempts


@given(st.sampled_from(sorted(FORMS)), st.integers(0, 600), st.integers(0, 600), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_clearly(form, start, length, noise):
    whole = FORMS[form] if isinstance(FORMS[form], bytes) else FORMS[form].encode()
    try:
        assert all(
            attempt.model_patch
            for attempt in load_pool(save("p", whole[:start] + noise + whole[start + length :]))
        )
    except InputError as error:
        assert str(error).endswith(".")


names = st.sampled_from(
    [
        *row(),
        "patch",
        "messages",
        "info",
        "report",
        "test_result",
        "instance",
        "resolved_ids",
        "role",
        "content",
    ]
)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "user", diff("x")]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=5),
    max_leaves=10,
)


@given(st.dictionaries(names, any_json, max_size=4), any_json)
def test_rows_of_any_shape_never_stop_an_import_that_skips_bad_ones(changes, other):
    save("pool.jsonl", [row(1), row(2) | changes, other])
    assert import_pool(["pool.jsonl"], "out", skip_bad=True).kept >= 1


@pytest.mark.parametrize(
    ("label", "meaning"),
    [*((no, False) for no in ["false", 0, "FALSE", False, " False ", "0", 0.0]), ("TRUE", True), (1, True)]
    + [(blank, None) for blank in (None, "", float("nan"))],
)
def test_labels(label, meaning):
    assert load_attempts([row(resolved=label)])[0].resolved is meaning


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (json.dumps(row(resolved="maybe")), "\"resolved\" is 'maybe'. Write true"),
        (json.dumps(row(resolved=2)), '"resolved" is 2'),
        (json.dumps(without(row(), "model_patch")), 'no "model_patch" among the fields .* --map'),
        (json.dumps(row(model_patch=["+a"])), '"model_patch" must be text'),
        (json.dumps(row(problem_statement="é" * 500_001)), '"problem_statement" is larger .* 1 MB'),
        (json.dumps(row(model_patch="+" * 20_000_001)), '"model_patch" is larger .* 20 MB'),
        (json.dumps(row())[:-1] + ', "resolved": true}', '.*"resolved" is given twice'),
        (json.dumps(row())[:50], "not valid JSON"),
        ('{"a":' * 70 + "1" + "}" * 70, "the row is nested more than 64"),
        ('{"a":' + "[" * 100_000, "the row is nested more than 64"),
        ("42", "a row must be an object"),
        ('{"task": "caf\udce9"}', "the text is not UTF-8"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_names_its_place_and_leaves_no_output(bad, message):
    save(
        "in.jsonl", f"{json.dumps(row(1))}\n\n{bad}\n{json.dumps(row(2))}\n".encode(errors="surrogateescape")
    )
    earlier = save("out.jsonl", "earlier")
    with pytest.raises(InputError, match=f"in.jsonl, line 3: {message}"):
        import_pool(["in.jsonl"], earlier)
    assert earlier.read_text() == "earlier"
    imported = import_pool(["in.jsonl"], earlier, skip_bad=True)
    assert (imported.kept, len(imported.bad_rows)) == (2, 1)


def test_lines_are_counted_through_lists_and_quoted_cells():
    rows = [row(1), row(2, resolved="maybe")]
    with pytest.raises(InputError, match="line 9:"):
        load_pool(save("pool.json", rows))
    with pytest.raises(InputError, match="line 10:"):
        load_pool(save("pool.csv", "Title\n" + table(rows)))


@pytest.mark.parametrize("form", ["indented list", "list", "gzip", "csv"])
def test_a_file_cut_short_is_refused(form):
    with pytest.raises(InputError, match=r"not valid|damaged"):
        load_pool(save("pool", FORMS[form][:-30]))


def test_an_overlong_line_is_refused(monkeypatch):
    monkeypatch.setattr(sources, "ROW_LIMIT", 1_000_000)
    with pytest.raises(InputError, match="line 1 is longer than the limit of 1 MB"):
        load_pool(save("pool", gzip.compress(b"{" * 3_000_000)))


@pytest.mark.slow
def test_a_list_on_one_line_may_be_larger_than_a_row():
    rows = [row(task, unread="x" * 34_000_000) for task in range(3)]
    assert len(load_pool(save("pool.json", json.dumps(rows)))) == 3


def test_a_column_under_another_name_is_told_of_map():
    with pytest.raises(InputError, match="--map resolved=COLUMN"):
        load_pool([without(row(passed=True), "resolved")])
    with pytest.raises(InputError, match="--map problem_statement=COLUMN"):
        load_pool([without(row(issue="Fix it."), "problem_statement")])


def test_map_names_columns_and_nested_fields():
    save(
        "in.jsonl",
        [{"Ticket": 7, "body": "Fix it.", "patch": diff("gold"), "out": {"diff": diff("x")}, "ok": 0}],
    )
    columns = {
        "instance_id": "Ticket",
        "problem_statement": "body",
        "model_patch": "out.diff",
        "resolved": "ok",
    }
    import_pool(["in.jsonl"], "out", columns=columns)
    (attempt,) = load_pool("out")
    assert (attempt.instance_id, attempt.model_patch, attempt.gold_patch) == ("7", diff("x"), diff("gold"))
    with pytest.raises(InputError, match=r'No row has the column "typo".*ticket, body, patch'):
        import_pool(["in.jsonl"], "out", columns=columns | {"repo": "typo"})
    with pytest.raises(InputError, match='Cannot map "diff"'):
        import_pool(["in.jsonl"], "out", columns={"diff": "model_patch"})


def test_attempts_keep_every_row_and_their_own_ids():
    rows = [row(), row(), row(id="a"), row(id="a"), row(id="a#2"), {"task": "Fix it.", "patch": ""}]
    attempts = load_attempts(rows)
    stem = attempts[0].id
    assert [attempt.id for attempt in attempts[:5]] == [stem, f"{stem}#2", "a", "a#3", "a#2"]
    assert (attempts[5].model_patch, attempts[5].resolved) == ("", None)
    assert replace(attempts[1], id=stem) == attempts[0]
    with pytest.raises(InputError, match='no "problem_statement"'):
        load_attempts([without(row(), "problem_statement")])
