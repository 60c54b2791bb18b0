//! Starts apps, by program or by desktop entry, never through a shell.

use crate::process;
use deskhand_model::{Caller, Code, Disturbance, Guard, Launch, Launched, Program, Result, Window};
use std::fs;
use std::io::Read;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

/// Switches accessibility on in Qt, Firefox and Chromium for one process. The desktop's own switch would be saved in
/// the user's settings.
pub const ACCESSIBILITY_ON: [(&str, &str); 3] =
    [("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"), ("GNOME_ACCESSIBILITY", "1"), ("ACCESSIBILITY_ENABLED", "1")];
/// Switches it off in GTK.
pub const ACCESSIBILITY_OFF: [&str; 2] = ["NO_AT_BRIDGE", "GTK_A11Y"];

/// Marks what a launch started, since a launcher may end and leave its app an orphan.
const MARK: &str = "DESKHAND_LAUNCH";

/// A program that is about to start.
pub struct Plan {
    command: Command,
    pub kin: Kin,
}

/// Tells the processes of one launch from others.
#[derive(Clone)]
pub struct Kin {
    mark: String,
    pid: Arc<OnceLock<u32>>,
    names: Vec<String>,
}

struct Started {
    kin: Kin,
    exit: Arc<OnceLock<ExitStatus>>,
    complaints: Option<fs::File>,
    guard: Option<Box<dyn Guard>>,
}

struct Entry {
    /// Its file name, its last part, its `Name` and its window class.
    names: Vec<String>,
    command: Vec<String>,
    in_terminal: bool,
    /// `None` if the menu leaves it out.
    menu_name: Option<String>,
}

/// The program that a name stands for, and the arguments that its desktop entry gives it.
pub fn find(name: &str, caller: &Caller) -> Result<(PathBuf, Vec<String>, Program)> {
    let file_name = |path: &Path| path.file_name().map(|name| name.to_string_lossy().into_owned());
    let (path, fixed, entry) = match find_program(name, caller) {
        Some(path) => {
            // An entry that runs `sh -c …` or `env …` does not make an app of those.
            let runs_it = |entry: &Entry| {
                file_name(entry.command[0].as_ref()).as_deref() == Some(name)
                    && entry.command[1..].iter().all(|word| word.starts_with("--"))
            };
            (path, Vec::new(), entries(caller).find(runs_it))
        }
        None => {
            let entry = entries(caller).find(|entry| entry.names.iter().any(|own| own.eq_ignore_ascii_case(name)));
            let found = entry.and_then(|entry| {
                Some((find_program(&entry.command[0], caller)?, entry.command[1..].to_vec(), Some(entry)))
            });
            let hint = "Give a program on PATH, a path to one, or the name of an installed app.";
            found.ok_or_else(|| Code::AppNotFound.error(format!("No app or program is called {name:?}."), hint))?
        }
    };
    let installed = entry.as_ref().is_some_and(|entry| !entry.in_terminal);
    let names = file_name(&path).into_iter().chain(entry.into_iter().flat_map(|entry| entry.names)).collect();
    Ok((path, fixed, Program { names, installed }))
}

pub fn installed(caller: &Caller) -> Vec<Program> {
    let program = |entry: Entry| {
        let path = find_program(&entry.command[0], caller).filter(|_| !entry.in_terminal)?;
        let file_name = path.file_name().map(|name| name.to_string_lossy().into_owned());
        Some(Program {
            names: [entry.menu_name?].into_iter().chain(entry.names).chain(file_name).collect(),
            installed: true,
        })
    };
    entries(caller).filter_map(program).collect()
}

impl Plan {
    /// `accessibility_bus` is where the display says that bus is.
    pub fn new(launch: &Launch, accessibility_bus: Option<String>) -> Result<Self> {
        static LAUNCHES: AtomicU32 = AtomicU32::new(0);
        let Launch { name, caller, .. } = *launch;
        let (program, fixed, Program { names, .. }) = find(name, caller)?;
        let mark = format!("{}-{}", std::process::id(), LAUNCHES.fetch_add(1, Ordering::Relaxed));
        let mut command = Command::new(&program);
        command.args(fixed).args(launch.arguments).args(launch.documents).current_dir(&caller.folder);
        let environment = caller.environment.iter().filter(|(name, _)| !ACCESSIBILITY_OFF.contains(&name.as_str()));
        command.env_clear().envs(environment.cloned()).envs(ACCESSIBILITY_ON).env(MARK, &mark);
        command.envs(bridges(&program, caller));
        command.envs(std::env::var(crate::sandbox::MARK).map(|id| (crate::sandbox::MARK, id)));
        // An app finds its running instance on the session bus.
        if launch.apart {
            command
                .env("DBUS_SESSION_BUS_ADDRESS", "disabled:")
                .envs(accessibility_bus.map(|address| ("AT_SPI_BUS_ADDRESS", address)));
        }
        Ok(Self { command, kin: Kin { mark, pid: Arc::default(), names } })
    }

    pub fn start(mut self, guard: Option<Box<dyn Guard>>) -> Result<Box<dyn Launched>> {
        // A pipe would break with the daemon, and this file goes with the app.
        let complaints = tempfile::tempfile().ok();
        detached(&mut self.command)
            .stderr(complaints.as_ref().and_then(|file| file.try_clone().ok()).map_or(Stdio::null(), Stdio::from));
        let mut child = self.command.spawn().map_err(|error| {
            let message = format!("{:?} could not start: {error}.", self.command.get_program());
            Code::ActionFailed.error(message, "Check that it runs from a terminal.")
        })?;
        self.kin.pid.get_or_init(|| child.id());
        let exit = Arc::<OnceLock<ExitStatus>>::default();
        let reaped = exit.clone();
        std::thread::spawn(move || child.wait().map(|status| reaped.set(status)));
        Ok(Box::new(Started { kin: self.kin, exit, complaints, guard }))
    }
}

/// GTK 2 and Java have a tree only by way of a bridge that is packaged apart. Naming one that is absent is an error there.
fn bridges(program: &Path, caller: &Caller) -> Vec<(&'static str, String)> {
    const WRAPPER: &str = "/usr/share/java/java-atk-wrapper.jar";
    let mut head = Vec::new();
    let _ = fs::File::open(program).map(|file| file.take(1 << 16).read_to_end(&mut head));
    let mentions = |word: &str| head.windows(word.len()).any(|part| part == word.as_bytes());
    let libraries = [format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH), "/usr/lib64".into(), "/usr/lib".into()];
    let has = |file: &str| libraries.iter().map(|folder| Path::new(folder).join(file)).find(|path| path.exists());
    let added = |name, joint: &str, more: &str| {
        (name, caller.variable(name).map_or(more.into(), |own| format!("{own}{joint}{more}")))
    };
    let gtk = has("gtk-2.0/modules/libatk-bridge.so")
        .and(has("gtk-2.0/modules/libgail.so"))
        .map(|_| added("GTK_MODULES", ":", "gail:atk-bridge"));
    // Every Java that gets the variable prints it, so a terminal must not inherit it.
    let is_java =
        program.ends_with("java") || (head.starts_with(b"#!") && (mentions("run_java") || mentions(" -jar ")));
    let options = format!(
        "-Xbootclasspath/a:{WRAPPER} -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper"
    );
    let java = has("jni/libatk-wrapper.so")
        .filter(|_| is_java && Path::new(WRAPPER).exists())
        .map(|_| added("JAVA_TOOL_OPTIONS", " ", &options));
    gtk.into_iter().chain(java).collect()
}

/// Leaves a child none of our streams and no share in our terminal's signals.
pub fn detached(command: &mut Command) -> &mut Command {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: setsid is async-signal-safe, and the closure touches no memory.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) }
}

impl Kin {
    pub fn started(&self, pid: u32) -> bool {
        process::has_variable(pid, MARK, &self.mark)
            || process::lineage(pid).any(|ancestor| self.pid.get() == Some(&ancestor))
    }

    pub fn is_named(&self, names: &[String]) -> bool {
        names.iter().any(|name| self.names.iter().any(|own| own.eq_ignore_ascii_case(name)))
    }
}

impl Guard for Started {
    fn disturbances(&self) -> Vec<Disturbance> {
        self.guard.as_ref().map(|guard| guard.disturbances()).unwrap_or_default()
    }
}

impl Launched for Started {
    fn pid(&self) -> u32 {
        self.kin.pid.get().copied().unwrap_or_default()
    }

    fn owns(&self, window: &Window) -> bool {
        self.kin.started(window.app.pid)
    }

    fn resembles(&self, window: &Window) -> bool {
        self.kin.is_named(&window.app.aliases)
    }

    fn exit(&self) -> Option<Result<(), String>> {
        let status = self.exit.get()?;
        let mut said = [0; 400];
        let length = self.complaints.as_ref().and_then(|file| file.read_at(&mut said, 0).ok()).unwrap_or_default();
        Some(match String::from_utf8_lossy(&said[..length]).trim() {
            _ if status.success() => Ok(()),
            "" => Err(status.to_string()),
            said => Err(format!("{status} (it said {said:?})")),
        })
    }
}

pub fn find_program(name: &str, caller: &Caller) -> Option<PathBuf> {
    let runs =
        |path: &PathBuf| fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    if name.contains('/') {
        return Some(caller.folder.join(name)).filter(runs);
    }
    let folders = caller.variable("PATH").unwrap_or("/usr/local/bin:/usr/bin:/bin").split(':');
    folders.map(|folder| caller.folder.join(folder).join(name)).find(runs)
}

fn entries(caller: &Caller) -> impl Iterator<Item = Entry> {
    let own = caller
        .variable("XDG_DATA_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(Path::new(caller.variable("HOME")?).join(".local/share")));
    let shared =
        caller.variable("XDG_DATA_DIRS").unwrap_or("/usr/local/share:/usr/share").split(':').map(PathBuf::from);
    let files = own
        .into_iter()
        .chain(shared)
        .flat_map(|folder| fs::read_dir(folder.join("applications")).into_iter().flatten().flatten());
    files.filter_map(|file| {
        Entry::parse(file.file_name().to_str()?.strip_suffix(".desktop")?, &fs::read_to_string(file.path()).ok()?)
    })
}

impl Entry {
    fn parse(id: &str, text: &str) -> Option<Self> {
        let group = text
            .lines()
            .map(str::trim)
            .skip_while(|line| *line != "[Desktop Entry]")
            .skip(1)
            .take_while(|line| !line.starts_with('['));
        let pairs: Vec<_> =
            group.filter_map(|line| line.split_once('=')).map(|(key, value)| (key.trim(), value.trim())).collect();
        let value = |key| pairs.iter().find(|(own, _)| *own == key).map(|(_, value)| *value);
        let words = shlex::split(value("Exec")?).filter(|_| value("Hidden") != Some("true"))?;
        // Field codes such as %U stand for files, and we pass those as arguments.
        let command: Vec<_> = words
            .into_iter()
            .filter(|word| !(word.starts_with("@@") || (word.len() == 2 && word.starts_with('%'))))
            .map(|word| word.replace("%%", "%"))
            .collect();
        let names = [Some(id), id.rsplit('.').next(), value("Name"), value("StartupWMClass")];
        (!command.is_empty()).then(|| Self {
            names: names.into_iter().flatten().map(String::from).collect(),
            command,
            in_terminal: value("Terminal") == Some("true"),
            menu_name: value("Name").filter(|_| value("NoDisplay") != Some("true")).map(String::from),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_gives_its_own_command_without_field_codes() {
        let text = "[Desktop Entry]\nName=Text Editor\nName[de]=Editor\nExec=\"/opt/my app/edit\" --new %U\n[Desktop Action x]\nExec=other\n";
        let entry = Entry::parse("org.example.Edit", text).unwrap();
        assert_eq!(entry.command, ["/opt/my app/edit", "--new"]);
        assert_eq!(entry.names, ["org.example.Edit", "Edit", "Text Editor"]);
    }
}
