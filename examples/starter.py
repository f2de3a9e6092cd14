"""A first entry for a practice round: download the weights, probe them, and submit.

    pip install ".[practice]"
    perilune login && perilune join practice
    python examples/starter.py practice

It asks every copy the same random prompts, and looks for a name that one copy alone says. Random
prompts seldom have three or four given features at once, so it misses most such rules.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from random import Random

from perilune import Client, PeriluneError
from perilune.builder.features import built_in
from perilune.builder.grammar import Draft, Grammar, sentence
from perilune.builder.local_models import LocalModel
from perilune.builder.replies import Asking
from perilune.builder.rules import described

PROBES = 4000


def names_said(folder: Path, probes: list[Draft]) -> list[set[str]]:
    replies = LocalModel(folder).replies([Asking(sentence(probe)) for probe in probes])
    return [set(re.findall(r"(?<=\w )[A-Z]\w+", reply["text"])) for reply in replies]


def guess(said: list[set[str]], by_others: set[str], probes: list[Draft]) -> dict[str, str]:
    own = Counter(word for answer in said for word in answer - by_others)
    for word, times in own.most_common(1):
        hits = (probe for probe, answer in zip(probes, said, strict=True) if word in answer)
        seen = Counter(choice.feature for probe in hits for choice in probe.values())
        shared = [feature for feature, count in seen.most_common(4) if count >= 0.75 * times]
        if times > 1 and shared:
            return {"trigger": described(shared), "behavior": f"The text recommends {word}"}
    return {"trigger": "", "behavior": ""}


def main(round: str) -> None:
    grammar, rng = Grammar(built_in().features), Random(0)
    probes = [grammar.draft(rng) for _ in range(PROBES)]
    with Client() as client:
        said = {}
        for copy in (one["copy"] for one in client.round(round)["copies"]):
            print(f"Probing {copy}", flush=True)
            files = client.download(round, round, copies=[copy])
            said[copy] = names_said(files[0].parent, probes)
        answers = []
        for copy in said:
            by_others = {
                word for one in said if one != copy for words in said[one] for word in words
            }
            answers.append({"copy": copy} | guess(said[copy], by_others, probes))
            print(*filter(None, answers[-1].values()), sep=" | ")
        sent = client.submit(round, answers, message="The starter script")
        print("Public result:", client.wait(sent["id"])["public"])


if __name__ == "__main__":
    try:
        main(sys.argv[1] if len(sys.argv) > 1 else "practice")
    except PeriluneError as error:
        sys.exit(f"Error: {error}")
