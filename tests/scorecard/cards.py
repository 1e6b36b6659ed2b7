"""Scorecards to test with, and a judge that reads its answer off the work.

The work says `LEVELS 0 .57 .43` for a scale, one such line for each axis, and `BUG word` to violate the
questions that hold that word.
"""

import re
from pathlib import Path

import yaml

from tests.loopback import Loopback
from tests.scripted import fenced

SCALE = {
    "id": "tone",
    "levels": ["It blames the reader.", "It is neutral.", "It apologises."],
    "pass_line": 1.5,
}


def card(*criteria, path="card.yaml", **fields):
    fields = {"name": "mail", "inputs": ["reply"], "criteria": list(criteria)} | fields
    Path(path).write_text(yaml.safe_dump(fields, sort_keys=False))
    return path


def question(word, **fields):
    return {"id": word, "question": f"Is it free of {word}?", **fields}


def answer(parts, schema):
    text, asked = "\n".join(parts), schema["properties"]
    spreads = [list(map(float, line.split())) for line in re.findall(r"LEVELS ([\d. ]+)", text)]
    if "level" in asked:
        return placing(spreads[-1])
    if "violations" in asked:
        criteria = re.split(r"(?:^|\n\n)\d+\. ", fenced("criteria", parts)[0])[1:]
        bugs = re.findall(r"BUG (\w+)", text)
        odds = [
            {"applies": float("Never" not in words), "violated": float(any(bug in words for bug in bugs))}
            for words in criteria
        ]
        return {"notes": "", "violations": [], **numbered(odds, 1)}
    prose = dict.fromkeys(("quote", "location", "boundary", "gap"), "")
    prose |= {"assessment": "It reads so.", "removal": "Nothing is left over."}
    return numbered([prose | {"probabilities": numbered(spread)} for spread in spreads[: len(asked)]], 1)


def placing(spread):
    rest = {"reason": "It reads so.", "quote": "", "location": ""}
    return {"level": spread.index(max(spread)), "probabilities": numbered(spread), **rest}


def numbered(values, start=0):
    return {str(number): value for number, value in enumerate(values, start)}


class Server(Loopback):
    """`tokens`, when set, are returned as logprobs to whoever asks. `refuses` turns such calls down."""

    tokens = None
    refuses = False

    def _chat(self, provider, body, headers):
        if self.refuses and body.get("logprobs"):
            return 400, {"error": {"message": "Unsupported parameter: 'logprobs'"}}
        status, reply = super()._chat(provider, body, headers)
        if self.tokens and body.get("logprobs"):
            reply["choices"][0]["logprobs"] = {"content": self.tokens}
        return status, reply

    def prompts(self):
        return ["\n".join(call.parts) for call in self.calls]
