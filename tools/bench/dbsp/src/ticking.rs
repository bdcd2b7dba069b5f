//! One run of a ticking workload, with a transaction for each cycle.

use crate::Request;
use crate::columns::{self, Row, UNUSED};
use crate::queries::{self, Circuit, Query, Table};
use anyhow::{Result, anyhow, bail};
use dbsp::operator::Update;
use dbsp::utils::Tup2;
use dbsp::{
    IndexedZSetHandle, IndexedZSetReader, MapHandle, RootCircuit, Runtime, Stream, ZWeight,
    trace::BatchReader,
};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::iter::repeat_n;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;

/// It feeds itself, so no cycle passes between threads.
pub const ONE_WORKER: &str = "1 worker";
pub const TWO_WORKERS: &str = "2 workers";

#[derive(Default)]
struct Heard {
    at: Option<Instant>,
    changes: Vec<((i64, Row), ZWeight)>,
}

/// Runs inside the circuit. A batch's cells already lie together, so it copies none, except for a
/// checksum.
#[derive(Clone)]
pub struct Listener {
    heard: Arc<Mutex<Heard>>,
    keeps_changes: bool,
}

impl Listener {
    pub fn follow<B: IndexedZSetReader + Clone>(
        self,
        stream: &Stream<RootCircuit, B>,
        to_row: fn(B::Key, B::Val) -> (i64, Row),
    ) {
        stream.inspect(move |batch| {
            if batch.inner().is_empty() {
                return;
            }
            let mut heard = self.heard.lock().unwrap();
            heard.at = Some(Instant::now());
            if self.keeps_changes {
                let changes = batch
                    .iter()
                    .map(|(key, value, weight)| (to_row(key, value), weight));
                heard.changes.extend(changes);
            }
        });
    }

    pub fn follow_table(self, table: &Table) {
        self.follow(table, |key, row| (key, row));
    }

    /// The rows that the changes add up to.
    fn rows(&self) -> Result<Vec<(i64, Row)>> {
        let mut weights = HashMap::<_, ZWeight>::new();
        for (row, weight) in &self.heard.lock().unwrap().changes {
            *weights.entry(*row).or_default() += weight;
        }
        let mut rows = Vec::new();
        for (row, weight) in weights {
            rows.extend(repeat_n(row, usize::try_from(weight)?));
        }
        Ok(rows)
    }
}

enum Input {
    Appending(IndexedZSetHandle<i64, Row>),
    Keyed(MapHandle<i64, Row, Row>),
}

impl Input {
    fn new(circuit: &RootCircuit, keyed: bool) -> (Table, Self) {
        if keyed {
            let (table, handle) = circuit.add_input_map(|row: &mut Row, new: &Row| *row = *new);
            (table, Self::Keyed(handle))
        } else {
            let (table, handle) = circuit.add_input_indexed_zset();
            (table, Self::Appending(handle))
        }
    }

    /// A write with its batch ready.
    fn write(&self, rows: &[(i64, Row)], deletes: bool) -> Box<dyn FnOnce()> {
        match self {
            Self::Appending(handle) => {
                let handle = handle.clone();
                let mut batch = rows
                    .iter()
                    .map(|&(key, row)| Tup2(key, Tup2(row, 1)))
                    .collect();
                Box::new(move || handle.append(&mut batch))
            }
            Self::Keyed(handle) => {
                let mut handle = handle.clone();
                let update = |row| {
                    if deletes {
                        Update::Delete
                    } else {
                        Update::Insert(row)
                    }
                };
                let mut batch = rows
                    .iter()
                    .map(|&(key, row)| Tup2(key, update(row)))
                    .collect();
                Box::new(move || handle.append(&mut batch))
            }
        }
    }
}

/// The source, and the table that it is joined to, if any.
type Inputs = (Input, Option<Input>);

struct Run {
    request: Request,
    query: Query,
    keyed: bool,
    listener: Listener,
}

impl Run {
    fn build(&self, circuit: &RootCircuit) -> Inputs {
        let (rows, source) = Input::new(circuit, self.keyed);
        let listener = self.listener.clone();
        match self.query.circuit {
            Circuit::Plain(apply) => {
                listener.follow_table(&apply(&rows));
                (source, None)
            }
            Circuit::Join(_, join) => {
                let (others, lookup) = Input::new(circuit, false);
                join(&rows, &others, listener);
                (source, Some(lookup))
            }
        }
    }

    /// Writes the first rows, and returns the write of each cycle.
    fn load(&self, (source, lookup): &Inputs) -> Result<Vec<Box<dyn FnOnce()>>> {
        let request = &self.request;
        if let (Some(lookup), Circuit::Join(layout, _)) = (lookup, self.query.circuit) {
            let count = columns::row_count(&request.plain_lookup)?;
            lookup.write(&columns::read(&request.plain_lookup, layout, count)?, false)();
        }
        let count = request.first_rows + request.cycle_rows * request.cycle_deletes.len();
        let read = |layout| columns::read(&request.plain_source, layout, count);
        let added = read(self.query.source)?;
        let deleted = if self.keyed {
            read(["DeletedKey", UNUSED, UNUSED, UNUSED])?
        } else {
            vec![]
        };
        source.write(&added[..request.first_rows], false)();

        let starts = (request.first_rows..).step_by(request.cycle_rows);
        let write = |(start, &deletes): (usize, &bool)| {
            let rows = if deletes { &deleted } else { &added };
            source.write(&rows[start..start + request.cycle_rows], deletes)
        };
        Ok(starts.zip(&request.cycle_deletes).map(write).collect())
    }

    fn time(
        &self,
        inputs: &Inputs,
        mut cycle: impl FnMut() -> Result<(), dbsp::Error>,
    ) -> Result<Value> {
        let writes = self.load(inputs)?;
        cycle()?;
        let mut latencies = Vec::with_capacity(writes.len());
        let start = Instant::now();
        for write in writes {
            let written_at = Instant::now();
            write();
            cycle()?;
            let heard_at = self.listener.heard.lock().unwrap().at;
            let latency = heard_at.and_then(|at| at.checked_duration_since(written_at));
            latencies.extend(latency.map(|latency| latency.as_secs_f64()));
        }
        let seconds = start.elapsed().as_secs_f64();
        Ok(json!({"seconds": seconds, "latencies": latencies}))
    }

    fn on_one_worker(self: Arc<Self>) -> Result<Value> {
        let (sender, receiver) = mpsc::channel();
        let work = move || {
            let (circuit, inputs) = RootCircuit::build(|circuit| Ok(self.build(circuit)))?;
            self.time(&inputs, || circuit.transaction())
        };
        let runtime = Runtime::run(1, move |_| sender.send(work()).unwrap())?;
        runtime.join().map_err(|_| anyhow!("the worker panicked"))?;
        receiver.recv()?
    }

    fn on_two_workers(self: Arc<Self>) -> Result<Value> {
        let run = self.clone();
        let (mut workers, inputs) =
            Runtime::init_circuit(2, move |circuit| Ok(run.build(circuit)))?;
        self.time(&inputs, || workers.transaction())
    }
}

pub fn run(request: Request) -> Result<Value> {
    let keyed = request.mode == "keyed";
    let run = Arc::new(Run {
        query: queries::find(&request.query, keyed)?,
        keyed,
        listener: Listener {
            heard: Arc::default(),
            keeps_changes: request.checksum,
        },
        request,
    });
    let reply = match run.request.form.as_str() {
        ONE_WORKER => run.clone().on_one_worker()?,
        TWO_WORKERS => run.clone().on_two_workers()?,
        form => bail!("there is no form {form}"),
    };
    if run.request.checksum {
        columns::write(
            &run.request.result_folder,
            run.query.result,
            &run.listener.rows()?,
        )?;
    }
    Ok(reply)
}
