"""Scoring a search against judged queries.

Run as a module from tests/ to see the figures and each miss:
python3 -m support.relevance relevance/tuning.tsv
"""

import csv
import sys
from collections import defaultdict
from typing import NamedTuple

from support.mcp import Client
from support.programs import ROOT, SERVER

JUDGED = ROOT / "tests/relevance"


class Query(NamedTuple):
    kind: str
    text: str
    relevant: list


class Figures(NamedTuple):
    count: int
    hit1: float
    hit5: float
    mrr: float


def read_queries(path):
    with open(path, encoding="utf-8", newline="") as file:
        return [
            Query(row["kind"], row["query"], row["relevant"].split(","))
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]


def hit_ids(client, text, **arguments):
    reply = client.call("yade_query_api", query=text, **arguments)
    return [entry["id"] for entry in reply["data"]["entries"]]


def first_rank(ids, relevant):
    """The place of the first right answer among ten, from 1; 0 if none."""
    return next((i for i, id in enumerate(ids[:10], 1) if id in relevant), 0)


def figures_by_kind(queries, ranks):
    groups = defaultdict(list)
    for query, rank in zip(queries, ranks):
        groups[query.kind].append(rank)
    groups["all"] = list(ranks)
    return {
        kind: Figures(
            len(group),
            sum(rank == 1 for rank in group) / len(group),
            sum(1 <= rank <= 5 for rank in group) / len(group),
            sum(1 / rank for rank in group if rank) / len(group),
        )
        for kind, group in groups.items()
    }


def table(figures):
    lines = [f"{'kind':<10} {'queries':>7} {'hit@1':>6} {'hit@5':>6} {'MRR@10':>6}"]
    for kind, (count, hit1, hit5, mrr) in figures.items():
        lines.append(f"{kind:<10} {count:>7} {hit1:>6.3f} {hit5:>6.3f} {mrr:>6.3f}")
    return "\n".join(lines)


def main(paths):
    queries = [query for path in paths for query in read_queries(path)]
    with Client([SERVER]) as client:
        answers = [hit_ids(client, query.text) for query in queries]
    ranks = [first_rank(ids, q.relevant) for ids, q in zip(answers, queries)]
    for query, ids, rank in zip(queries, answers, ranks):
        if rank != 1:
            print(f"{rank or '-':>2} {query.text} [{query.relevant[0]}]:", *ids[:3])
    print(table(figures_by_kind(queries, ranks)))


if __name__ == "__main__":
    main(sys.argv[1:])
