"""The speed of the documentation tools."""

import functools
import statistics

from support.live import Agent
from support.relevance import JUDGED, read_queries

from bench.rows import timed, under


def query_times(client, count):
    texts = [query.text for query in read_queries(JUDGED / "tuning.tsv")]
    ask = functools.partial(client.request, "tools/call", name="yade_query_api")
    ask(arguments={"query": "warm up"})
    return [
        timed(functools.partial(ask, arguments={"query": texts[n % len(texts)]}))
        for n in range(count)
    ]


def query_time(directory):
    with Agent() as client:
        yield under(
            "Query, median", statistics.median(query_times(client, 1000)), 0.002
        )
