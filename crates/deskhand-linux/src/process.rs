//! What /proc tells about processes.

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
    let text = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let text = String::from_utf8_lossy(&text);
    // The name before these fields may hold anything, parentheses too.
    let fields: Vec<_> = text.rsplit_once(')')?.1.split_whitespace().collect();
    Some(Stat {
        state: fields.first()?.chars().next()?,
        parent: fields.get(1)?.parse().ok()?,
        started: fields.get(19)?.parse().ok()?,
    })
}

impl Process {
    /// `None` for one that has ended, even if nobody has reaped it.
    pub fn find(pid: u32) -> Option<Self> {
        stat(pid).filter(|stat| !matches!(stat.state, 'Z' | 'X')).map(|stat| Self { pid, started: stat.started })
    }

    pub fn all() -> Vec<Self> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| Self::find(entry.file_name().to_str()?.parse().ok()?)).collect()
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

pub fn is_stopped(pid: u32) -> bool {
    stat(pid).is_some_and(|stat| stat.state == 'T')
}

/// How long a process has run, in nanoseconds, or `None` if it is running now.
pub fn asleep_after(pid: u32) -> Option<u64> {
    let ran = || fs::read_to_string(format!("/proc/{pid}/schedstat")).ok()?.split(' ').next()?.parse().ok();
    stat(pid).is_none_or(|stat| !matches!(stat.state, 'R' | 'D')).then(|| ran().unwrap_or(0))
}

/// Asks for a short time slice, which needs no privilege. From Linux 6.12 this thread then runs as soon as it wakes,
/// and does not wait some milliseconds for its turn.
pub fn wake_promptly() {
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
    // SAFETY: the call only reads `attributes`, whose size it is told.
    unsafe { libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0) };
}

/// The process itself, then its parent, and so on.
pub fn lineage(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |pid| stat(*pid).map(|stat| stat.parent).filter(|parent| *parent > 1))
}

fn environment(pid: u32) -> Vec<(String, String)> {
    let all = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
    let pairs = all.split(|byte| *byte == 0).filter_map(|pair| str::from_utf8(pair).ok()?.split_once('='));
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

pub fn has_variable(pid: u32, name: &str, value: &str) -> bool {
    environment(pid).iter().any(|own| own.0 == name && own.1 == value)
}

/// The variables that lead to the desktop where most of the user's programs run, which a login by ssh lacks.
pub fn login_environment() -> Vec<(String, String)> {
    use std::os::unix::fs::MetadataExt;
    const WAY: &str = "DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS SWAYSOCK XDG_RUNTIME_DIR \
                       XDG_CURRENT_DESKTOP XDG_SESSION_TYPE XDG_DATA_DIRS";
    let user = rustix::process::geteuid().as_raw();
    let mut counts = std::collections::BTreeMap::<_, usize>::new();
    for Process { pid, .. } in Process::all() {
        let is_ours = fs::metadata(format!("/proc/{pid}")).is_ok_and(|folder| folder.uid() == user);
        let mut own = if is_ours { environment(pid) } else { Vec::new() };
        let has = |wanted: &str| own.iter().any(|(name, value)| name == wanted && !value.is_empty());
        if (has("DISPLAY") || has("WAYLAND_DISPLAY")) && !has(crate::sandbox::MARK) && !has("SSH_CONNECTION") {
            own.retain(|(name, _)| WAY.split_whitespace().any(|wanted| wanted == name));
            own.sort();
            *counts.entry(own).or_default() += 1;
        }
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(own, _)| own).unwrap_or_default()
}

fn program(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/exe")).ok()
}

/// The file names of its program, of what it was started as, and of its script if it runs one.
pub fn names(pid: u32) -> Vec<String> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let line = String::from_utf8_lossy(&line);
    // Chromium rewrites its arguments into one string.
    let mut words = line.split(['\0', ' ']).map(PathBuf::from);
    let (started_as, script) = (words.next(), words.next());
    let file_name = |path: &Path| path.file_name().map(|name| name.to_string_lossy().into_owned());
    let program = program(pid).as_deref().and_then(file_name);
    let interpreter = program.as_ref().is_some_and(|name| {
        ["python", "perl", "ruby", "wish", "gjs", "node"].iter().any(|known| name.starts_with(known))
    });
    let others = if interpreter { [script, None] } else { [started_as, program.map(PathBuf::from)] };
    others.iter().flatten().filter_map(|path| file_name(path)).filter(|name| !name.starts_with('-')).collect()
}

/// A process as an app, for one that may have no window.
pub fn app(pid: u32) -> App {
    let aliases = names(pid);
    App { name: aliases.first().map_or_else(|| "unknown".into(), |name| name.to_lowercase()), pid, aliases }
}

/// Its command line, and its folder and environment as far as it has kept them.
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
    if own.variable("DISPLAY").is_none() {
        own.environment.clone_from(&caller.environment);
    }
    if crate::launch::find_program(&words[0], &own).is_none() {
        words[0] = program(pid)?.to_str()?.into();
    }
    Some((words, own))
}

pub fn is_bus_proxy(pid: u32) -> bool {
    program(pid).is_some_and(|path| path.ends_with("xdg-dbus-proxy"))
}
