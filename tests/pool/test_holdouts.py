from dataclasses import replace

import pytest

from rubric_miner.pool import benchmarks_of, hold_out
from rubric_miner.records.errors import InputError
from tests.pool.rows import attempt, row, save

VERIFIED, LITE = "django__django-10999", "astropy__astropy-6938"
OWN = [attempt(1), attempt(2), attempt(1, repo="zeta/maps")]


def test_both_benchmarks_stay_out_unless_others_are_named():
    verified, lite = attempt(8, instance_id=VERIFIED.upper() + "_3"), attempt(9, instance_id=LITE)
    renamed = replace(verified, instance_id="mine-1")
    assert hold_out([verified, renamed, lite, *OWN]) == OWN
    assert hold_out([verified, lite], ["swe-bench-verified"]) == [lite]
    assert hold_out([verified, lite], ["none"]) == [verified, lite]
    with pytest.raises(InputError, match="All 2 attempts are at held-out tasks"):
        hold_out([verified, lite])
    assert [benchmarks_of(name) for name in (VERIFIED, LITE, "a")] == [
        ["swe-bench-verified"],
        ["swe-bench-lite"],
        [],
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ids.txt", "\ufeff# ours\r\nacme__shop-1\r\n\r\nacme__shop-2\r\n"),
        ("repositories.txt", "Acme/Shop\nabsent/garden\n"),
        ("ids.json", ["acme__shop-1", "acme__shop-2"]),
        ("ids.csv", "instance_id;note\nacme__shop-1;a\nacme__shop-2;b\n"),
        ("pool.jsonl", [row(1, instance_id="x", model_patch=""), row(2, instance_id="y", resolved=None)]),
        ("report.json", {"resolved_ids": ["acme__shop-1"], "unresolved_ids": ["acme__shop-2"]}),
    ],
)
def test_files(name, content):
    assert hold_out(OWN, [save(name, content)]) == OWN[2:]


def test_a_hold_out_with_an_unreadable_row_is_refused():
    with pytest.raises(InputError, match=r"A hold-out is a list of ids.*line 2") as refusal:
        hold_out(OWN, [str(save("ids.csv", "id\nacme__shop-1\n"))])
    assert "--skip-bad" not in str(refusal.value)


def test_none_in_any_letter_case():
    assert hold_out(OWN, ["None"]) == OWN


def test_repositories():
    assert hold_out(OWN, ["Acme/Shop"]) == hold_out(OWN, ["repo:acme/shop", "absent/garden"]) == OWN[2:]


@pytest.mark.parametrize(
    "names",
    [
        ["swe-bench-verifed"],
        ["ids.txt"],
        ["acme/shpo"],
        ["org/SWE-bench"],
        ["empty"],
        ["none", "acme/shop"],
        [""],
    ],
)
def test_a_hold_out_that_would_hold_nothing_by_mistake_is_refused(names):
    save("empty", "\n")
    with pytest.raises(InputError, match="hold-out"):
        hold_out(OWN, names)
