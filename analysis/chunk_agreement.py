"""Does packing lessons into one call change the answers? Compares it with one lesson a call.

Usage: python analysis/chunk_agreement.py LIBRARY PROBES JUDGE

Prints one JSON object. With a `files:` judge it exits with 3 until every request is answered.
"""

import json
import random
from collections import Counter
from dataclasses import asdict
from functools import partial

from study import run

from rubric_miner import Library, Model
from rubric_miner.judge import DEFAULT_CHUNK, all_of, check
from rubric_miner.mine.probing import probe_questions
from rubric_miner.pool import load_pool
from rubric_miner.stats import rate

CELLS_A_PROBE = 4


def main(library: str, probes: str, judge: str) -> None:
    everything = probe_questions(Library.load(library).lessons, load_pool(probes))
    chance = random.Random(0)
    sample = [(case, chance.sample(criteria, CELLS_A_PROBE)) for case, criteria in everything]
    model = Model(judge)
    packed, alone = all_of([partial(check, everything, model), partial(check, sample, model, chunk=1)])

    in_company = {(finding.case, finding.criterion): finding.applies for row in packed for finding in row}
    pairs = Counter((in_company[each.case, each.criterion], each.applies) for row in alone for each in row)
    both, neither, only_packed, only_alone = pairs[1, 1], pairs[0, 0], pairs[1, 0], pairs[0, 1]
    agreement = rate(both + neither, both + neither + only_packed + only_alone)
    counts = {"both": both, "neither": neither, "only_packed": only_packed, "only_alone": only_alone}
    print(json.dumps({"chunk": DEFAULT_CHUNK, "agreement": asdict(agreement), "applies": counts}))


if __name__ == "__main__":
    run(main, __doc__)
