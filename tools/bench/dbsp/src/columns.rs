//! Between files of 64-bit cells and the one type of row that all queries share.

use anyhow::{Context, Result};
use dbsp::utils::Tup3;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// By the name of the column.
pub type Files = HashMap<String, PathBuf>;

/// Doubles lie here as their bits. All are positive, so the bits have the order of the values.
pub type Row = Tup3<i64, i64, i64>;

/// The column in a key, and those in the cells of its row. "A+B" is two that take 32 bits each.
pub type Layout = [&'static str; 4];
pub const UNUSED: &str = "";
pub const POSITION: &str = "#";

pub const NULL: i64 = i64::MIN;

fn read_column(files: &Files, name: &str, rows: usize) -> Result<Vec<i64>> {
    if let Some((high, low)) = name.split_once('+') {
        let (high, low) = (
            read_column(files, high, rows)?,
            read_column(files, low, rows)?,
        );
        return Ok(high
            .iter()
            .zip(low)
            .map(|(high, low)| high << 32 | low)
            .collect());
    }
    Ok(match name {
        UNUSED => vec![0; rows],
        POSITION => (0..).take(rows).collect(),
        _ => {
            let file = files
                .get(name)
                .with_context(|| format!("no column {name}"))?;
            let mut bytes = vec![0; rows * size_of::<i64>()];
            File::open(file)?.read_exact(&mut bytes)?;
            let cells = bytes.as_chunks().0.iter();
            cells.map(|cell| i64::from_ne_bytes(*cell)).collect()
        }
    })
}

/// The first `rows` rows.
pub fn read(files: &Files, layout: Layout, rows: usize) -> Result<Vec<(i64, Row)>> {
    let [keys, a, b, c] = layout.map(|name| read_column(files, name, rows));
    let (keys, a, b, c) = (keys?, a?, b?, c?);
    Ok((0..rows)
        .map(|n| (keys[n], Tup3(a[n], b[n], c[n])))
        .collect())
}

pub fn row_count(files: &Files) -> Result<usize> {
    let bytes = files
        .values()
        .next()
        .map_or(Ok(0), |file| fs::metadata(file).map(|m| m.len()))?;
    Ok(usize::try_from(bytes)? / size_of::<i64>())
}

/// Writes a file for each column, under its name.
pub fn write(folder: &Path, layout: Layout, rows: &[(i64, Row)]) -> Result<()> {
    for (place, name) in layout.into_iter().enumerate() {
        let write_part = |name: &str, part: fn(i64) -> i64| {
            let cells = rows
                .iter()
                .map(|&(key, Tup3(a, b, c))| part([key, a, b, c][place]));
            fs::write(
                folder.join(name),
                cells.flat_map(i64::to_ne_bytes).collect::<Vec<_>>(),
            )
        };
        if let Some((high, low)) = name.split_once('+') {
            write_part(high, |cell| cell >> 32)?;
            write_part(low, |cell| cell & i64::from(u32::MAX))?;
        } else if name != UNUSED && name != POSITION {
            write_part(name, |cell| cell)?;
        }
    }
    Ok(())
}
