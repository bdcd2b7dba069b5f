//! The benchmark's worker for DBSP. See protocol.py for its messages, and plain_columns.py for the
//! files in which rows come and go.

mod columns;
mod queries;
mod ticking;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;

#[global_allocator]
static ALLOCATOR: dbsp::mimalloc::MiMalloc = dbsp::mimalloc::MiMalloc;

#[derive(Deserialize)]
struct Request {
    mode: String,
    query: String,
    form: String,
    checksum: bool,
    first_rows: usize,
    cycle_rows: usize,
    cycle_deletes: Vec<bool>,
    plain_source: columns::Files,
    plain_lookup: columns::Files,
    result_folder: PathBuf,
}

fn serve(line: &str) -> Result<Value> {
    ticking::run(serde_json::from_str(line)?)
}

fn main() -> Result<()> {
    let forms = [ticking::ONE_WORKER, ticking::TWO_WORKERS];
    let by_mode = json!({"append_only": forms, "keyed": forms, "blink": forms});
    let pin = include_str!("../Cargo.toml")
        .lines()
        .find_map(|line| line.strip_prefix("dbsp = "));
    let version = pin.context("no version of DBSP")?.trim_matches(['"', '=']);
    println!("{}", json!({"version": version, "forms": by_mode}));
    for line in std::io::stdin().lines() {
        let reply = serve(&line?).unwrap_or_else(|error| json!({"error": format!("{error:#}")}));
        println!("{reply}");
    }
    Ok(())
}
