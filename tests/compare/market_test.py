"""On recorded quotes and trades, the market example fills as a plain event loop does."""

import heapq
import itertools
import json
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

from both_engines import SECOND, STREAMS, needs_streams, run_tickgraph

pytestmark = needs_streams

MARKET = Path(__file__).resolve().parents[2] / "examples/simulation/market.json"
FILES = {"quotes": STREAMS / "binance_quotes.parquet", "trades": STREAMS / "binance_trades.csv"}
MILLI = SECOND // 1000
EXCHANGE, STRATEGY, RISK = MILLI, 100 * MILLI, 5 * SECOND
ORDER_DELAY = 2 * MILLI


def rows_of(table, *names):
    """As tuples, with instants as nanoseconds."""
    columns = [table[name] for name in names]
    columns = [c.cast(pa.int64()) if pa.types.is_timestamp(c.type) else c for c in columns]
    return list(zip(*(column.to_pylist() for column in columns), strict=True))


def after(time, cycle):
    return (time // cycle + 1) * cycle


class Market:
    """Three parties that know of each other only through messages on one queue."""

    def __init__(self, usual_limit, reduced_limit, stop_loss):
        self.usual_limit, self.reduced_limit, self.stop_loss = usual_limit, reduced_limit, stop_loss
        self.queue, self.serial = [], itertools.count()
        self.book, self.accounts, self.fills = {}, {}, []
        self.strategy_knows, self.risk_knows, self.last_look = {}, {}, {}
        self.refused_at_limits, self.missed = set(), 0

    def at(self, time, action, *arguments):
        """At any one time, a party learns all its news before it acts."""
        is_news = action in (self.quote, self.learn)
        heapq.heappush(self.queue, (time, not is_news, next(self.serial), action, arguments))

    def run(self, quotes, trades):
        for time, *quote in quotes:
            self.at(after(time - 1, EXCHANGE), self.quote, *quote)
        for time, *trade in trades:
            self.at(after(after(time - 1, EXCHANGE), STRATEGY), self.decide, *trade)
        while self.queue:
            now, _, _, action, arguments = heapq.heappop(self.queue)
            action(now, *arguments)

    def learn(self, now, knowledge, topic, value):
        knowledge[topic] = value

    def publish(self, now, sym, what, value):
        self.at(after(now, STRATEGY), self.learn, self.strategy_knows, (sym, what), value)
        self.at(after(now, RISK), self.learn, self.risk_knows, (sym, what), value)
        self.at(after(now, RISK), self.review, sym)

    def quote(self, now, sym, bid, ask):
        self.book[sym] = bid, ask
        self.publish(now, sym, "quote", (bid, ask))

    def decide(self, now, sym, price):
        is_first, self.last_look[sym] = self.last_look.get(sym) != now, now
        if not is_first or (sym, "quote") not in self.strategy_knows:
            return
        bid, ask = self.strategy_knows[sym, "quote"]
        held, _ = self.strategy_knows.get((sym, "account"), (0, 0))
        most = self.strategy_knows.get((sym, "limit"), self.usual_limit)
        lots, limit = (1, ask) if price > (bid + ask) / 2 else (-1, bid)
        if lots * held >= most:
            self.refused_at_limits.add(most)
        else:
            self.at(after(now + ORDER_DELAY, EXCHANGE), self.execute, now, sym, lots, limit)

    def execute(self, now, sent, sym, lots, limit):
        bid, ask = self.book[sym]
        price = ask if lots > 0 else bid
        if lots * price > lots * limit:
            self.missed += 1
            return
        self.fills.append((sent, now, sym, lots, price))
        held, cents = self.accounts.get(sym, (0, 0))
        self.accounts[sym] = held + lots, cents - lots * round(price * 100)
        self.publish(now, sym, "account", self.accounts[sym])

    def review(self, now, sym):
        if (sym, "account") not in self.risk_knows:
            return
        held, cents = self.risk_knows[sym, "account"]
        mid = sum(self.risk_knows[sym, "quote"]) / 2
        is_losing = (cents + held * mid * 100) / 100 < -self.stop_loss * mid
        most = self.reduced_limit if is_losing else self.usual_limit
        self.at(after(now, STRATEGY), self.learn, self.strategy_knows, (sym, "limit"), most)


@pytest.mark.parametrize("threads", [1, 8])
def test_fills_equal_an_event_loops(threads, tmp_path):
    query = json.loads(re.sub(r"(?m)^\s*//.*", "", MARKET.read_text()))
    for name, file in FILES.items():
        replay = {"file": str(file), "time": "Timestamp", "blink": True}
        query["tables"][name] = {"replay": replay, "graph": "exchange"}
    path = tmp_path / "market.json"
    path.write_text(json.dumps(query))
    ours = run_tickgraph(path, ["fills"], f"--threads={threads}")["fills"]

    market = Market(**query["params"])
    market.run(
        rows_of(pyarrow.parquet.read_table(FILES["quotes"]), "Timestamp", "Sym", "Bid", "Ask"),
        rows_of(pyarrow.csv.read_csv(FILES["trades"]), "Timestamp", "Sym", "Price"),
    )
    print(f"{len(market.fills)} fills, and {market.missed} orders missed their price")
    # Each part of the loop must have had a say.
    assert len(market.fills) > 500
    assert market.missed > 0
    assert market.refused_at_limits == {market.usual_limit, market.reduced_limit}
    assert rows_of(ours, "Sent", "Filled", "Sym", "Lots", "Price") == market.fills
