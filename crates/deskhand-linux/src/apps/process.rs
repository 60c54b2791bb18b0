//! What /proc tells about processes.

use super::environment::SANDBOX_MARK;
use super::spawn::find_program;
use deskhand_model::{App, Caller};
use rustix::process::{Pid, Signal};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

/// A process id with its start time, which together are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    started: u64,
}

struct Stat {
    state: char,
    parent: u32,
    started: u64,
}

fn stat(pid: u32) -> Option<Stat> {
    stat_in(Path::new(&format!("/proc/{pid}")))
}

fn stat_in(folder: &Path) -> Option<Stat> {
    let text = fs::read(folder.join("stat")).ok()?;
    let text = String::from_utf8_lossy(&text);
    // The command name comes before these fields, and may contain anything, including parentheses.
    let fields: Vec<_> = text.rsplit_once(')')?.1.split_whitespace().collect();
    Some(Stat {
        state: fields.first()?.chars().next()?,
        parent: fields.get(1)?.parse().ok()?,
        started: fields.get(19)?.parse().ok()?,
    })
}

impl Process {
    /// `None` if the process has exited, even if it is still a zombie.
    pub fn find(pid: u32) -> Option<Self> {
        stat(pid).filter(|stat| !matches!(stat.state, 'Z' | 'X')).map(|stat| Self { pid, started: stat.started })
    }

    pub fn all() -> Vec<Self> {
        pids().filter_map(Self::find).collect()
    }

    /// In hundredths of a second since the machine started.
    pub fn started(self) -> u64 {
        self.started
    }

    pub fn is_running(self) -> bool {
        Self::find(self.pid) == Some(self)
    }

    pub fn signal(self, signal: Signal) -> rustix::io::Result<()> {
        match Pid::from_raw(self.pid as i32) {
            Some(pid) if self.is_running() => rustix::process::kill_process(pid, signal),
            _ => Ok(()),
        }
    }
}

/// The X server remembers the process that connected, which may have forked into the background and ended, as xclip does.
/// Its child is then the first of the next few pids that is alive and has no parent among them.
pub fn or_forked_child(pid: u32) -> Option<u32> {
    const MAX_GAP: u32 = 32;
    let is_orphan = |next: &u32| *next == pid || stat(*next).is_some_and(|stat| !(pid..*next).contains(&stat.parent));
    let is_process = |next: &u32| {
        fs::read_to_string(format!("/proc/{next}/status"))
            .is_ok_and(|status| status.contains(&format!("\nTgid:\t{next}\n")))
    };
    (pid..=pid + MAX_GAP)
        .filter(|next| Process::find(*next).is_some())
        .filter(is_orphan)
        .filter(is_process)
        .find(|next| !names(*next).is_empty())
}

/// The state of the process or thread that has this folder in /proc.
pub fn state_in(folder: &Path) -> Option<char> {
    stat_in(folder).map(|stat| stat.state)
}

/// Every process, with its parent.
pub fn parents() -> Vec<(u32, u32)> {
    pids().filter_map(|pid| Some((pid, stat(pid)?.parent))).collect()
}

fn pids() -> impl Iterator<Item = u32> {
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

pub fn is_stopped(pid: u32) -> bool {
    stat(pid).is_some_and(|stat| stat.state == 'T')
}

/// The CPU time of a sleeping process in nanoseconds, or `None` if it is running or blocked on I/O.
pub fn cpu_time_if_idle(pid: u32) -> Option<u64> {
    let ran = || fs::read_to_string(format!("/proc/{pid}/schedstat")).ok()?.split(' ').next()?.parse().ok();
    stat(pid).is_none_or(|stat| !matches!(stat.state, 'R' | 'D')).then(|| ran().unwrap_or(0))
}

/// Asks for a short time slice, which needs no privilege. From Linux 6.12 this thread then runs as soon as it wakes,
/// instead of waiting a few milliseconds to be scheduled.
pub fn request_short_time_slice() {
    let attributes = libc::sched_attr {
        size: size_of::<libc::sched_attr>() as u32,
        sched_policy: libc::SCHED_OTHER as u32,
        sched_flags: 0,
        sched_nice: rustix::process::getpriority_process(None).unwrap_or(0),
        sched_priority: 0,
        sched_runtime: 100_000,
        sched_deadline: 0,
        sched_period: 0,
    };
    // SAFETY: sched_setattr only reads `attributes`, which is initialised, outlives the call and states its own size.
    unsafe { libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0) };
}

/// The process itself, then its parent, and so on.
pub fn ancestry(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |pid| stat(*pid).map(|stat| stat.parent).filter(|parent| *parent > 1))
}

pub fn environment(pid: u32) -> Vec<(String, String)> {
    let all = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
    let pairs = all.split(|byte| *byte == 0).filter_map(|pair| str::from_utf8(pair).ok()?.split_once('='));
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

pub fn has_variable(pid: u32, name: &str, value: &str) -> bool {
    environment(pid).iter().any(|own| own.0 == name && own.1 == value)
}

/// The environment variables of the desktop session that most of the user's processes run in. An ssh login lacks them.
pub fn login_environment() -> Vec<(String, String)> {
    use std::os::unix::fs::MetadataExt;
    const DESKTOP_VARIABLES: &str = "DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS SWAYSOCK XDG_RUNTIME_DIR \
                       XDG_CURRENT_DESKTOP XDG_SESSION_TYPE XDG_DATA_DIRS";
    let user = rustix::process::geteuid().as_raw();
    let mut counts = std::collections::BTreeMap::<_, usize>::new();
    for Process { pid, .. } in Process::all() {
        let is_ours = fs::metadata(format!("/proc/{pid}")).is_ok_and(|folder| folder.uid() == user);
        let mut own = if is_ours { environment(pid) } else { Vec::new() };
        let has = |wanted: &str| own.iter().any(|(name, value)| name == wanted && !value.is_empty());
        if (has("DISPLAY") || has("WAYLAND_DISPLAY")) && !has(SANDBOX_MARK) && !has("SSH_CONNECTION") {
            own.retain(|(name, _)| DESKTOP_VARIABLES.split_whitespace().any(|wanted| wanted == name));
            own.sort();
            *counts.entry(own).or_default() += 1;
        }
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(own, _)| own).unwrap_or_default()
}

pub fn is_interpreter(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    ["python", "perl", "ruby", "wish", "gjs", "node"].iter().any(|known| name.starts_with(known))
}

pub fn program(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/exe")).ok()
}

/// The file names of a process's executable and `argv[0]`, or of its script if it is an interpreter.
pub fn names(pid: u32) -> Vec<String> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let line = String::from_utf8_lossy(&line);
    // Chromium rewrites its arguments into one string.
    let mut words = line.split(['\0', ' ']).map(PathBuf::from);
    let started_as = words.next();
    // After these two flags comes code, not a script.
    let mut arguments = words.take_while(|word| word != "-c" && word != "-e");
    let script = arguments.find(|word| !word.to_string_lossy().starts_with('-'));
    let file_name = |path: &Path| path.file_name().map(|name| name.to_string_lossy().into_owned());
    let program = program(pid);
    let others = if program.as_deref().is_some_and(is_interpreter) { [script, None] } else { [started_as, program] };
    let names = others.iter().flatten().filter_map(|path| file_name(path)).filter(|name| !name.starts_with('-'));
    // The binary behind a wrapper script has the script's name and a suffix, as soffice.bin and firefox-bin do.
    let wrapper =
        |name: &str| [".bin", "-bin", ".real"].iter().find_map(|suffix| name.strip_suffix(suffix)).map(String::from);
    names.flat_map(|name| [Some(name.clone()), wrapper(&name)]).flatten().collect()
}

/// Describes a process as an app, without needing a window.
pub fn app(pid: u32) -> App {
    let aliases = names(pid);
    App { name: aliases.first().map_or_else(|| "unknown".into(), |name| name.to_lowercase()), pid, aliases }
}

/// A process's command line, with its working directory and what is left of its environment.
pub fn command(pid: u32, caller: &Caller) -> Option<(Vec<String>, Caller)> {
    let strings = |file: &str| {
        let all = String::from_utf8(fs::read(format!("/proc/{pid}/{file}")).ok()?).ok()?;
        Some(all.trim_end_matches('\0').split('\0').map(String::from).collect::<Vec<_>>())
    };
    let mut words = strings("cmdline")?;
    // Chromium rewrites its arguments into one string, and writes over its environment to do so.
    if let [line] = &words[..] {
        words = line
            .split(" --")
            .enumerate()
            .map(|(index, word)| if index == 0 { word.into() } else { format!("--{word}") })
            .collect();
        let last = words.pop()?;
        words.extend(if Path::new(&last).exists() { vec![last] } else { last.split(' ').map(String::from).collect() });
    }

    let mut own = Caller { folder: fs::read_link(format!("/proc/{pid}/cwd")).ok()?, environment: environment(pid) };
    if own.variable("DISPLAY").or(own.variable("WAYLAND_DISPLAY")).is_none() {
        own.environment.clone_from(&caller.environment);
    }
    if find_program(&words[0], &own).is_none() {
        words[0] = program(pid)?.to_str()?.into();
    }
    Some((words, own))
}

pub fn is_bus_proxy(pid: u32) -> bool {
    program(pid).is_some_and(|path| path.ends_with("xdg-dbus-proxy"))
}
