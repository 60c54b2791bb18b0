//! What the person sees of long work, on standard error, and their Ctrl-C.

use deskhand_engine::Advance;
use deskhand_model::Cancelled;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// The first Ctrl-C asks the work to stop, and a second ends the process.
    pub fn listen() -> Self {
        const INTERRUPTED: i32 = 130;
        let own = Self::default();
        let raised = own.0.clone();
        let _ = ctrlc::set_handler(move || {
            if raised.swap(true, SeqCst) {
                std::process::exit(INTERRUPTED)
            }
        });
        own
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(SeqCst)
    }

    pub fn lower(&self) {
        self.0.store(false, SeqCst)
    }

    pub fn cancelled(&self) -> Cancelled {
        let own = self.clone();
        Arc::new(move || own.is_raised())
    }
}

pub fn say(text: &str) {
    if !text.is_empty() {
        let _ = writeln!(std::io::stderr(), "{}", text.trim_end());
    }
}

/// Like the bar, it shows only on a terminal, and goes when it is dropped.
pub fn spinner(label: String) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(label).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

pub fn bar() -> impl Fn(Advance) + Send + Sync {
    let style = ProgressStyle::with_template("{wide_bar} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    move |Advance { done, total, note }| {
        bar.set_length(total);
        bar.set_message(format!("{}s of {}s, {}", done / 1000, total / 1000, deskhand_engine::escaped(&note, false)));
        bar.set_position(done);
    }
}
