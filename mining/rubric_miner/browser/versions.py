"""Library versions as a page's data. Texts and intervals stand once, however many versions share them."""

from collections.abc import Sequence
from itertools import combinations, compress

from rubric_miner.browser.reports import Data, as_data
from rubric_miner.library import Library, diff_libraries
from rubric_miner.measure import Costs, cost_tables
from rubric_miner.measure.costs import mining_cost
from rubric_miner.records.funnel import Funnel
from rubric_miner.records.lessons import APPLIES, UNKNOWN, Lesson
from rubric_miner.stats import Rate, rate

# Up to so many versions, any two can be compared. The pairs of more would swell the page.
ALL_PAIRS = 8


def describe_versions(libraries: Sequence[Library], named: Sequence[Library]) -> Data:
    shared = _Shared()
    versions = [_version(library, shared) for library in libraries]
    differences = [diff_libraries(old, new) for old, new in _pairs(libraries, named)]
    return {
        "versions": versions,
        "texts": shared.texts,
        "rates": shared.rates,
        "differences": [
            {"old": each.old, "new": each.new}
            | {
                kind: [_without_title(vars(change)) for change in getattr(each, kind)]
                for kind in ("added", "dropped", "merged", "edited", "remeasured")
            }
            for each in differences
        ],
    }


class _Shared:
    def __init__(self) -> None:
        self.texts: dict[str, Data] = {}
        self.rates: dict[str, Rate] = {}

    def text(self, lesson: Lesson) -> str:
        self.texts[lesson.id] = {
            "title": lesson.title,
            "category": lesson.category,
            "applies_when": lesson.applies_when,
            "prompt": lesson.as_prompt(),
        }
        return lesson.id

    def rate(self, results: str) -> str:
        count, n = results.count(APPLIES), len(results) - results.count(UNKNOWN)
        if (key := f"{count}/{n}") not in self.rates:
            self.rates[key] = rate(count, n)
        return key


def _version(library: Library, shared: _Shared) -> Data:
    manifest, funnel = library.manifest, library.manifest.funnel
    groups = {
        "all": [True] * len(library.probes),
        "wrong": [probe.resolved is False for probe in library.probes],
        "right": [probe.resolved is True for probe in library.probes],
    }

    def measured(lesson: Lesson) -> Data:
        # A lesson that went may have been measured on other probes than this version's.
        results = lesson.probe_results if len(lesson.probe_results) == len(library.probes) else ""
        return {
            "id": shared.text(lesson),
            "applicability": lesson.applicability,
            "results": results,
            "rates": {name: shared.rate("".join(compress(results, group))) for name, group in groups.items()},
            "sources": [_without_hashes(vars(source)) for source in lesson.sources],
            "replaces": lesson.replaces,
        }

    shown = {"version", "parent", "reason", "note", "model_written", "models", "settings", "checksum"}
    return manifest.model_dump(include=shown) | {
        "ancestors": list(manifest.ancestors),
        "probes": [_without_hashes(vars(probe)) for probe in library.probes],
        "lessons": [measured(lesson) for lesson in library.lessons],
        "dropped": [
            vars(entry)
            | {
                "lesson": entry.lesson and measured(entry.lesson),
                "source": entry.source and _without_hashes(vars(entry.source)),
            }
            for entry in library.dropped
        ],
        "mining": funnel and _mining(library, funnel),
    }


def _mining(library: Library, funnel: Funnel) -> Data:
    costs = mining_cost(library, funnel)
    return {
        "funnel": funnel,
        "covered": None if funnel.covered is None else rate(funnel.covered, funnel.failures),
        "costs": costs,
        "report": as_data(cost_tables(Costs(runs=(costs,)))),
    }


def _pairs(libraries: Sequence[Library], named: Sequence[Library]) -> list[tuple[Library, Library]]:
    """An ancestor is always the older of two."""
    wanted = {each.version for each in (libraries if len(libraries) <= ALL_PAIRS else named)}
    by_age = sorted(libraries, key=lambda each: len(each.manifest.ancestors))
    return [
        (old, new)
        for old, new in combinations(by_age, 2)
        if new.manifest.parent == old.version or {old.version, new.version} <= wanted
    ]


def _without_title(change: Data) -> Data:
    return {name: value for name, value in change.items() if name != "title" and value != ""}


def _without_hashes(case: Data) -> Data:
    return {name: value for name, value in case.items() if not name.endswith("_hash")}
