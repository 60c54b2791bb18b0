//! What /proc tells about a process.

use rustix::process::Signal;
use std::path::Path;

pub fn is_running(pid: u64) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat"))
        .is_ok_and(|stat| !stat.rsplit(") ").next().unwrap().starts_with('Z'))
}

pub fn signal(pid: u64, signal: Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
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

/// The processes whose file of this name under /proc holds a text.
pub fn processes_with(file: &str, text: &str) -> Vec<u64> {
    let pids = std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let holds = |pid: &u64| {
        std::fs::read(format!("/proc/{pid}/{file}")).is_ok_and(|all| String::from_utf8_lossy(&all).contains(text))
    };
    pids.filter(holds).collect()
}
