//! Standard input and output, and progress indicators on standard error.

use crate::os::encoding;
use crate::transport::MAX_REQUEST_BYTES;
use deskhand_engine::Progress;
use deskhand_model::{Code, Error, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{IsTerminal, Read, Write};
use std::time::Duration;

pub fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_REQUEST_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::internal)?;
    if bytes.len() > MAX_REQUEST_BYTES {
        return Err(Code::LimitExceeded.error("Standard input is larger than 16 MiB.", "Send less at a time."));
    }
    encoding::decode(&bytes).ok_or_else(|| {
        Code::InvalidArgs.error("Standard input is neither UTF-8 nor UTF-16.", "Convert it first, as with iconv.")
    })
}

/// Standard input, or at a terminal one line that is not echoed.
pub fn read_hidden(prompt: &str) -> Result<String> {
    if !std::io::stdin().is_terminal() {
        return read_stdin();
    }
    eprint!("{prompt}: ");
    console::Term::stderr().read_secure_line().map_err(Error::internal)
}

/// Prints a line to standard output.
pub fn print(text: &str) -> Result<()> {
    if text.is_empty() { Ok(()) } else { flush_after(std::io::stdout().write_all(format!("{text}\n").as_bytes())) }
}

/// Completes a write to standard output. A closed pipe is not an error: the reader chose to stop.
pub fn flush_after(written: std::io::Result<()>) -> Result<()> {
    match written.and_then(|()| std::io::stdout().flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(Code::LimitExceeded.error(
            format!("The command ran, but standard output cannot be written: {error}."),
            "Free some space, or send the output elsewhere.",
        )),
        _ => Ok(()),
    }
}

/// Prints a line to standard error.
pub fn print_status(text: &str) {
    if !text.is_empty() {
        let _ = writeln!(std::io::stderr(), "{}", text.trim_end());
    }
}

/// Like the progress bar, it shows only on a terminal, and is cleared when dropped.
pub fn spinner(label: String) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(label).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

pub fn bytes_bar(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear)
}

pub fn progress_bar() -> impl Fn(Progress) + Send + Sync {
    let style = ProgressStyle::with_template("{wide_bar} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    move |Progress { done, total, note }| {
        bar.set_length(total);
        bar.set_message(format!("{}s of {}s, {}", done / 1000, total / 1000, deskhand_engine::escaped(&note, false)));
        bar.set_position(done);
    }
}
