//! What /proc tells about a process.

use rustix::process::Signal;
use std::path::Path;
use std::process::{Child, Output};

pub fn is_running(pid: u64) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat"))
        .is_ok_and(|stat| !stat.rsplit(") ").next().unwrap().starts_with('Z'))
}

#[track_caller]
pub fn signal(pid: u64, signal: Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

/// Keeps a process stopped until it is dropped, even by a test that fails.
pub struct Stopped(u64);

impl Stopped {
    pub fn new(pid: u64) -> Self {
        signal(pid, Signal::STOP);
        Self(pid)
    }
}

impl Drop for Stopped {
    fn drop(&mut self) {
        signal(self.0, Signal::CONT);
    }
}

/// Fails the test if a command hangs. Its output must fit in a pipe.
#[track_caller]
pub fn output_in_time(mut child: Child) -> Output {
    let ended = crate::within(crate::WAIT_TIMEOUT, || child.try_wait().unwrap().is_some());
    let _ = child.kill();
    let output = child.wait_with_output().unwrap();
    assert!(ended, "the command hangs");
    output
}

#[derive(Debug)]
pub struct Usage {
    pub resident_kb: u64,
    pub peak_kb: u64,
    pub descriptors: usize,
    pub threads: usize,
    /// How often its threads have been given a processor.
    pub wakes: u64,
}

pub fn usage(pid: u64) -> Usage {
    let field = |status: &Path, name: &str| -> u64 {
        let status = std::fs::read_to_string(status.join("status")).unwrap_or_default();
        let lines = status.lines().filter(|line| line.contains(name));
        lines.map(|line| line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()).sum()
    };
    let own = &Path::new("/proc").join(pid.to_string());
    let list = |folder: &str| std::fs::read_dir(own.join(folder)).unwrap().flatten();
    Usage {
        resident_kb: field(own, "VmRSS:"),
        peak_kb: field(own, "VmHWM:"),
        descriptors: list("fd").count(),
        threads: list("task").count(),
        wakes: list("task").map(|task| field(&task.path(), "ctxt_switches:")).sum(),
    }
}

/// The processor time that it has used, in hundredths of a second.
pub fn cpu_ticks(pid: u64) -> u64 {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

/// The processes whose file of this name under /proc holds a text.
pub fn processes_with(file: &str, text: &str) -> Vec<u64> {
    let pids = std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let holds = |pid: &u64| {
        std::fs::read(format!("/proc/{pid}/{file}")).is_ok_and(|all| String::from_utf8_lossy(&all).contains(text))
    };
    pids.filter(holds).collect()
}
