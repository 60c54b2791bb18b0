//! Messages as lines of JSON, for the bridge and the driver.

use serde::Serialize;
use std::io::{self, BufRead, Read, Write};

pub const MAX_LINE_BYTES: usize = 512 << 20;

pub fn write(mut output: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    output.write_all(&line).and_then(|()| output.flush())
}

/// It ends at a line that is cut short or too long.
pub fn read(mut input: impl BufRead) -> impl Iterator<Item = Vec<u8>> {
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        (&mut input).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line).ok()?;
        line.ends_with(b"\n").then_some(line)
    })
}
