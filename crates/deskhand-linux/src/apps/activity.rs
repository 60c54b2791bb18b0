//! Tells whether an app is at work, from the states of its threads.

use super::process;
use std::fs;
use std::time::Duration;

/// Whether a thread of a process is running, waiting for a core or blocked on I/O.
pub fn is_working(pid: u32) -> bool {
    let mut threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    threads.any(|thread| process::state_in(&thread.path()).is_some_and(|state| matches!(state, 'R' | 'D')))
}

/// For how long a process's main thread has run. `None` if it has ended, or the kernel does not count that.
pub fn main_thread_time(pid: u32) -> Option<Duration> {
    let counts = fs::read_to_string(format!("/proc/{pid}/schedstat")).ok()?;
    counts.split(' ').next()?.parse().ok().filter(|time| *time > 0).map(Duration::from_nanos)
}

pub fn with_descendants(pid: u32) -> Vec<u32> {
    let parents = process::parents();
    let (mut family, mut next) = (vec![pid], 0);
    while let Some(parent) = family.get(next).copied() {
        family.extend(parents.iter().filter(|(child, own)| *own == parent && *child != pid).map(|(child, _)| child));
        next += 1;
    }
    family
}
