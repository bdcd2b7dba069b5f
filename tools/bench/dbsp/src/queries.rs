//! The queries of queries.py that DBSP can express, as circuits.
//!
//! Rows that only append arrive under the key that the query groups by, which spares it a sort.

use crate::columns::{Layout, NULL, POSITION, Row, UNUSED};
use crate::ticking::Listener;
use anyhow::{Result, bail};
use dbsp::algebra::F64;
use dbsp::operator::{Max, Min};
use dbsp::utils::{Tup2, Tup3};
use dbsp::{OrdIndexedZSet, RootCircuit, Stream};

pub type Table = Stream<RootCircuit, OrdIndexedZSet<i64, Row>>;

#[derive(Clone, Copy)]
pub struct Query {
    pub source: Layout,
    pub result: Layout,
    pub circuit: Circuit,
}

#[derive(Clone, Copy)]
pub enum Circuit {
    Plain(fn(&Table) -> Table),
    /// With the layout of the table that it joins.
    Join(Layout, fn(&Table, &Table, Listener)),
}

const ORDERS: Layout = ["OrderId", "Cap", UNUSED, UNUSED];
const QUOTES: Layout = ["Sym", "Timestamp", "Bid", UNUSED];

pub fn find(name: &str, keyed: bool) -> Result<Query> {
    let query = |source, result, circuit| Query {
        source,
        result,
        circuit,
    };
    let plain = |source, result, circuit| query(source, result, Circuit::Plain(circuit));
    let same = |layout, circuit| plain(layout, layout, circuit);
    let key = if keyed { "Key" } else { POSITION };
    Ok(match (name, keyed) {
        ("where", _) => same([key, "Sym", "Price", "Size"], |rows| {
            rows.filter(|(_, row)| double(row.1) > 750.0)
        }),
        ("update", _) => plain(
            [key, "Price", "Size", UNUSED],
            [key, "Price", "Size", "Value"],
            |rows| {
                map(rows, |Tup3(price, size, _)| {
                    Tup3(price, size, times(price, size))
                })
            },
        ),
        ("sum_by_100", false) => same(["Sym", UNUSED, "Price", "Size"], sums),
        ("sum_by_90900", false) => same(["Sym+Desk", UNUSED, "Price", "Size"], sums),
        ("sum_by_100", true) => plain(
            ["Key", "Sym", "Price", "Size"],
            ["Sym", "Key", "Price", "Size"],
            // Rounding can leave a price in a group that has emptied.
            |rows| sums(&by_first_cell(rows)).filter(|(_, row)| row.2 > 0),
        ),
        ("last_by", false) => same(["OrderId", "Timestamp", "Price", UNUSED], greatest_so_far),
        // The rows of the keyed table are in the order of their keys.
        ("last_by_10000", true) => plain(
            ["Key", "Account", "Timestamp", "Price"],
            ["Account", "Key", "Timestamp", "Price"],
            |rows| by_first_cell(rows).aggregate(Max),
        ),
        ("min_by", true) => plain(
            ["Key", "Account", "Price", "Size"],
            ["Account", "Key", "Price", "Size"],
            least_of_each,
        ),
        ("sort_head", true) => plain(
            ["Key", "Price", "Sym+Size", UNUSED],
            [UNUSED, "Price", "Sym+Size", "Key"],
            |rows| {
                rows.map_index(|(key, row)| (0_i64, Tup3(row.0, row.1, *key)))
                    .topk_asc(100)
            },
        ),
        ("natural_join", false) => query(
            ["OrderId", "Price", UNUSED, UNUSED],
            ["OrderId", "Price", UNUSED, "Cap"],
            Circuit::Join(ORDERS, with_caps),
        ),
        ("natural_join", true) => query(
            ["Key", "OrderId", "Price", UNUSED],
            ["OrderId", "Key", "Price", "Cap"],
            Circuit::Join(ORDERS, |rows, orders, listener| {
                with_caps(&by_first_cell(rows), orders, listener);
            }),
        ),
        ("aj", false) => query(
            ["Sym", "Timestamp", "Price", UNUSED],
            ["Sym", "Timestamp", "Price", "Bid"],
            Circuit::Join(QUOTES, with_bids),
        ),
        ("ten_tables", false) => plain(
            ["Sym", POSITION, "Price", "Size"],
            ["Sym", "Price", "Net", "Shares"],
            ten_tables,
        ),
        _ => bail!("there is no circuit for {name}"),
    })
}

fn double(cell: i64) -> f64 {
    f64::from_bits(cell.cast_unsigned())
}

fn bits(value: f64) -> i64 {
    value.to_bits().cast_signed()
}

fn times(price: i64, size: i64) -> i64 {
    bits(double(price) * size as f64)
}

fn map(rows: &Table, change: impl Fn(Row) -> Row + 'static) -> Table {
    rows.map_index(move |(key, row)| (*key, change(*row)))
}

/// The key and the first cell change places.
fn by_first_cell(rows: &Table) -> Table {
    rows.map_index(|(&key, &Tup3(group, a, b))| (group, Tup3(key, a, b)))
}

/// Of an integer, a double and an integer.
fn sums(rows: &Table) -> Table {
    rows.aggregate_linear_postprocess(
        |row| Tup3(row.0, F64::new(double(row.1)), row.2),
        |sums| Tup3(sums.0, bits(sums.1.into_inner()), sums.2),
    )
}

/// Keeps one row for each key, where `Max` would keep them all.
fn greatest_so_far(rows: &Table) -> Table {
    rows.chain_aggregate(|row, _| *row, |greatest: Row, row, _| greatest.max(*row))
}

/// An index for each column, which finds its least value without reading the group.
fn least_of_each(rows: &Table) -> Table {
    let least = |cell: fn(i64, &Row) -> i64| {
        rows.map_index(move |(key, row)| (row.0, cell(*key, row)))
            .aggregate(Min)
    };
    least(|key, _| key)
        .join_index(&least(|_, row| row.1), |group, key, price| {
            Some((*group, Tup3(*key, *price, 0_i64)))
        })
        .join_index(&least(|_, row| row.2), |group, row, size| {
            Some((*group, Tup3(row.0, row.1, *size)))
        })
}

/// Every row has an order, so the cheaper inner join will do.
fn with_caps(rows: &Table, orders: &Table, listener: Listener) {
    listener.follow_table(&rows.join_index(orders, |id, row, order| {
        Some((*id, Tup3(row.0, row.1, order.0)))
    }));
}

fn with_bids(rows: &Table, quotes: &Table, listener: Listener) {
    let joined = rows.asof_join(
        quotes,
        |sym, row, quote| {
            Tup2(
                *sym,
                Tup3(row.0, row.1, quote.map_or(NULL, |quote| quote.1)),
            )
        },
        |row| row.0,
        |quote| quote.0,
    );
    listener.follow(&joined, |Tup2(sym, row), ()| (sym, row));
}

/// The three steps that are views need no operator.
fn ten_tables(rows: &Table) -> Table {
    let large = rows.filter(|(_, row)| row.2 > 5);
    let valued = map(&large, |Tup3(position, price, size)| {
        Tup3(position, price, times(price, size))
    });
    let dear = valued.filter(|(_, row)| double(row.2) > 100.0);
    let net = map(&dear, |Tup3(position, price, value)| {
        Tup3(
            position,
            price,
            bits(double(value) - double(value) / 1024.0),
        )
    });
    let shares = map(&greatest_so_far(&net), |Tup3(_, price, net)| {
        Tup3(price, net, bits(double(net) / double(price)))
    });
    shares.filter(|(_, row)| double(row.2) > 0.0)
}
