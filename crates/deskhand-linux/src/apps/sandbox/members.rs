//! Finds and ends the processes of a sandbox.

use crate::apps::environment::SANDBOX_MARK;
use crate::apps::process::{self, Process};
use deskhand_model::Deadline;
use rustix::process::Signal;
use std::time::Duration;

/// How long a process may take to end before it is killed.
const EXIT_TIMEOUT: Duration = Duration::from_millis(1500);
const POLL: Duration = Duration::from_millis(5);

/// Ends the `known` processes, those that have one of the marks, and the descendants of both. Returns one that is left.
pub fn end_all(mut known: Vec<Process>, marks: &[String], spared: &[u32]) -> Option<Process> {
    let is_marked =
        |pid| process::environment(pid).iter().any(|(name, value)| name == SANDBOX_MARK && marks.contains(value));
    let mut members = || {
        let mut all = Process::all();
        let roots = all.iter().filter(|found| known.contains(found) || is_marked(found.pid));
        let roots: Vec<_> = roots.map(|found| found.pid).collect();
        // Chromium overwrites its environment, so descendants count too, even once their parent has ended.
        all.retain(|found| {
            !spared.contains(&found.pid) && process::ancestry(found.pid).any(|pid| roots.contains(&pid))
        });
        known.extend(&all);
        all
    };
    // A process may start another as it ends.
    for _ in 0..5 {
        let members = members();
        if members.is_empty() {
            return None;
        }
        terminate(&members);
    }
    members().pop()
}

pub fn terminate(processes: &[Process]) {
    for signals in [&[Signal::TERM, Signal::CONT][..], &[Signal::KILL]] {
        for (process, signal) in
            processes.iter().flat_map(|process| signals.iter().map(move |signal| (process, signal)))
        {
            let _ = process.signal(*signal);
        }
        let _ = Deadline::after(EXIT_TIMEOUT).until(POLL, || Ok(!processes.iter().any(|process| process.is_running())));
    }
}
