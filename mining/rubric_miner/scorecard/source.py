"""A scorecard as YAML, read with the line of each part so that faults can be pointed at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml
from pydantic import ValidationError

from rubric_miner.records.errors import InputError
from rubric_miner.records.files import read_text
from rubric_miner.scorecard.format import Card

MOST_CHARACTERS = 300_000
_MOST_PARTS = 20_000

Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Source:
    name: str
    card: Card
    nodes: dict[Place, yaml.Node]
    lines: Sequence[str]

    @classmethod
    def read(cls, path: str | Path) -> "Source":
        return cls.parse(read_text(path), str(path))

    @classmethod
    def parse(cls, text: str, name: str) -> "Source":
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"{name} has over {MOST_CHARACTERS:,} characters, the limit for a scorecard.")
        nodes: dict[Place, yaml.Node] = {}
        try:
            root = yaml.compose(text, yaml.SafeLoader)
            if not isinstance(root, yaml.MappingNode):
                raise InputError(f"{name} is not a scorecard: it needs `name:` and `criteria:`.")
            return cls(name, Card.model_validate(_plain(root, (), nodes)), nodes, text.split("\n"))
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InputError(f"{name}, line {line}: {error.problem}.") from error
        except (yaml.YAMLError, RecursionError) as error:
            raise InputError(f"{name} cannot be read as YAML: {str(error).splitlines()[0]}.") from error
        except ValidationError as error:
            # A misspelt field explains the other faults.
            fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
            field = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "scorecard")
            message = _PLAINER.get(fault["type"], fault["msg"].removeprefix("Value error, "))
            line = _nearest(nodes, fault["loc"]).start_mark.line + 1
            raise InputError(f"{name}, line {line}: {field}: {message}.") from error

    def line(self, place: Place, words: str = "") -> int:
        """The line of a part or, within a part of several lines, of the first that holds `words`."""
        node = _nearest(self.nodes, place)
        span = range(node.start_mark.line, min(node.end_mark.line + 1, len(self.lines)))
        for start in filter(None, (words, words.partition(" ")[0])):  # the words may wrap
            for number in span:
                if re.search(rf"(?<!\w){re.escape(start)}(?!\w)", self.lines[number]):
                    return number + 1
        return node.start_mark.line + 1


def to_yaml(card: Card) -> str:
    fields = card.model_dump(mode="json", exclude_defaults=True)
    if card.architecture:
        fields["architecture"]["depth"] = card.architecture.depth
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=100)


_PLAINER = {
    "extra_forbidden": "there is no such field",
    "tuple_type": "this should be a list",
    "model_type": "this should be fields, as `name: value`",
    "string_type": "this should be text; put it in quotes if it holds a colon",
    "string_pattern_mismatch": "a text's name is a letter, then letters, digits or _",
}


def _plain(node: yaml.Node, place: Place, nodes: dict[Place, yaml.Node]) -> object:
    """Scalars stay text, so that `no` and `1.10` mean what they say."""
    nodes[place] = node
    if len(nodes) > _MOST_PARTS:
        raise yaml.YAMLError(f"it has over {_MOST_PARTS:,} parts")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(child, (*place, number), nodes) for number, child in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    fields = {}
    for key, child in node.value:
        if not isinstance(key.value, str) or key.value in fields:
            problem = f"{key.value} is given twice" if isinstance(key.value, str) else "a key must be text"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        fields[key.value] = _plain(child, (*place, key.value), nodes)
    return fields


def _nearest(nodes: dict[Place, yaml.Node], place: Place) -> yaml.Node:
    return nodes.get(place) or _nearest(nodes, place[:-1])
