//! Processes and apps: finding, starting and ending them.

use super::element::Ui;
use super::{Mac, shell};
use crate::ax::{Ax, Value};
use deskhand_model::*;
use objc2::rc::{Retained, autoreleasepool};
use objc2_app_kit::{NSApplicationActivationPolicy, NSRunningApplication, NSWorkspace};
use objc2_core_graphics::{CGEventSource, CGEventSourceStateID, CGEventType};
use objc2_foundation::{NSBundle, NSString, NSURL};
use parking_lot::Mutex;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

const FOLDERS: [&str; 5] = [
    "/Applications",
    "/Applications/Utilities",
    "/System/Applications",
    "/System/Applications/Utilities",
    "/System/Library/CoreServices",
];

fn application(pid: u32) -> Option<Retained<NSRunningApplication>> {
    NSRunningApplication::runningApplicationWithProcessIdentifier(pid as i32)
}

fn path_of(url: Option<Retained<NSURL>>) -> Option<PathBuf> {
    Some(url?.path()?.to_string().into())
}

fn bundle_of(pid: u32) -> Option<PathBuf> {
    autoreleasepool(|_| path_of(application(pid)?.bundleURL()))
}

fn stem(path: &Path) -> Option<String> {
    Some(path.file_stem()?.to_string_lossy().into())
}

/// The app, and whether it is one of those that the Dock shows.
pub fn running(pid: u32) -> Option<(App, bool)> {
    autoreleasepool(|_| {
        let app = application(pid)?;
        let named = [app.localizedName(), app.bundleIdentifier()].map(|name| name.map(|name| name.to_string()));
        let filed = [app.bundleURL(), app.executableURL()].map(|url| stem(&path_of(url)?));
        let aliases: Vec<_> = named.into_iter().chain(filed).flatten().collect();
        let in_dock = app.activationPolicy() == NSApplicationActivationPolicy::Regular;
        Some((App { name: aliases.first()?.to_lowercase(), pid, aliases }, in_dock))
    })
}

/// Those that can have a status item.
pub fn all() -> Vec<App> {
    autoreleasepool(|_| {
        let all = NSWorkspace::sharedWorkspace().runningApplications();
        let with_interface =
            all.iter().filter(|app| app.activationPolicy() != NSApplicationActivationPolicy::Prohibited);
        with_interface.filter_map(|app| Some(running(app.processIdentifier() as u32)?.0)).collect()
    })
}

pub fn frontmost() -> Option<u32> {
    autoreleasepool(|_| Some(NSWorkspace::sharedWorkspace().frontmostApplication()?.processIdentifier() as u32))
}

/// Chromium's resources are in a framework of the bundle, whatever the app calls it.
pub fn is_chromium(pid: u32) -> bool {
    let frameworks = bundle_of(pid).and_then(|bundle| bundle.join("Contents/Frameworks").read_dir().ok());
    frameworks
        .into_iter()
        .flatten()
        .flatten()
        .any(|framework| framework.path().join("Resources/resources.pak").exists())
}

/// `None` for a process that has ended, even if nobody has reaped it.
fn parent_of(pid: u32) -> Option<u32> {
    let (mut info, size) =
        (std::mem::MaybeUninit::<libc::proc_bsdinfo>::zeroed(), size_of::<libc::proc_bsdinfo>() as i32);
    // SAFETY: the buffer has the size that is named, and all zeros are a valid value of it.
    let (written, info) = unsafe {
        (libc::proc_pidinfo(pid as i32, libc::PROC_PIDTBSDINFO, 0, info.as_mut_ptr().cast(), size), info.assume_init())
    };
    (written == size && info.pbi_status != libc::SZOMB).then_some(info.pbi_ppid)
}

fn descends(pid: u32, from: u32) -> bool {
    std::iter::successors(Some(pid), |pid| parent_of(*pid).filter(|parent| *parent > 1)).any(|own| own == from)
}

/// The program's path, then its arguments.
fn command_line(pid: u32) -> Option<Vec<String>> {
    let (mut name, mut bytes) = ([libc::CTL_KERN, libc::KERN_PROCARGS2, pid as i32], vec![0u8; 1 << 20]);
    let mut length = bytes.len();
    // SAFETY: the buffer has the length that is named, and nothing is written to the kernel.
    let status =
        unsafe { libc::sysctl(name.as_mut_ptr(), 3, bytes.as_mut_ptr().cast(), &mut length, std::ptr::null_mut(), 0) };
    // The count of arguments, the path, padding, and the arguments from the program's own name on.
    let (count, rest) = bytes[..length].split_first_chunk().filter(|_| status == 0)?;
    let mut words = rest.split(|byte| *byte == 0).map(|word| String::from_utf8_lossy(word).into_owned());
    let path = words.next()?;
    let arguments = words.skip_while(String::is_empty).take(u32::from_ne_bytes(*count) as usize).skip(1);
    Some(std::iter::once(path).chain(arguments).collect())
}

/// Makes a command outlive this process, and a Ctrl-C in its terminal.
pub fn detached(command: &mut Command) -> &mut Command {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0)
}

pub struct Keyboard;

impl Front for Keyboard {
    type Place = u32;

    fn now(&self) -> Option<(u32, u32)> {
        frontmost().map(|pid| (pid, pid))
    }

    /// Command-Tab switches when Command comes up.
    fn is_deliberate(&self) -> bool {
        let since = |kind| CGEventSource::seconds_since_last_event_type(CGEventSourceStateID::HIDSystemState, kind);
        since(CGEventType::LeftMouseDown) < 0.7 || since(CGEventType::FlagsChanged) < 0.2
    }

    fn give_back(&self, pid: &u32) -> bool {
        Ui::app(*pid).set("AXFrontmost", Value::Flag(true)).is_ok()
    }
}

fn app_folders(caller: &Caller) -> impl Iterator<Item = PathBuf> {
    FOLDERS
        .into_iter()
        .map(PathBuf::from)
        .chain(caller.variable("HOME").map(|home| Path::new(home).join("Applications")))
}

/// A bundle or a plain program.
fn find(name: &str, caller: &Caller) -> Result<(PathBuf, Program)> {
    let installed = || {
        let by_name = app_folders(caller)
            .map(|folder| folder.join(format!("{}.app", name.trim_end_matches(".app"))))
            .find(|path| path.is_dir());
        let by_id =
            || path_of(NSWorkspace::sharedWorkspace().URLForApplicationWithBundleIdentifier(&NSString::from_str(name)));
        by_name.or_else(|| autoreleasepool(|_| by_id()))
    };
    let on_path =
        || std::env::split_paths(caller.variable("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file());
    let found = match name.contains('/') {
        true => Some((caller.folder.join(name), false)).filter(|(path, _)| path.exists()),
        false => installed().map(|path| (path, true)).or_else(|| Some((on_path()?, false))),
    };
    let (path, installed) = found.ok_or_else(|| {
        Code::AppNotFound
            .error(format!("There is no app {name:?}."), "Give its name in Applications, its bundle id, or a path.")
    })?;
    let id = autoreleasepool(|_| {
        Some(NSBundle::bundleWithPath(&NSString::from_str(path.to_str()?))?.bundleIdentifier()?.to_string())
    });
    let names = stem(&path).into_iter().chain(id).collect();
    Ok((path, Program { names, installed }))
}

struct Started {
    child: Mutex<Option<Child>>,
    pid: u32,
    /// The child is `open`, and the app is no offspring of it.
    by_proxy: bool,
    names: Vec<String>,
    lookout: Option<Lookout>,
}

fn has_name(app: &App, names: &[String]) -> bool {
    app.aliases.iter().any(|alias| names.iter().any(|name| name.eq_ignore_ascii_case(alias)))
}

impl Launched for Started {
    fn pid(&self) -> u32 {
        self.pid
    }

    fn owns(&self, window: &Window) -> bool {
        if self.by_proxy { self.resembles(window) } else { descends(window.app.pid, self.pid) }
    }

    fn resembles(&self, window: &Window) -> bool {
        has_name(&window.app, &self.names)
    }

    fn exit(&self) -> Option<Result<(), String>> {
        let status = self.child.lock().as_mut()?.try_wait().ok()??;
        Some(if status.success() { Ok(()) } else { Err(status.to_string()) })
    }
}

impl Guard for Started {
    fn disturbances(&self) -> Vec<Disturbance> {
        self.lookout.iter().flat_map(Guard::disturbances).collect()
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.lock().take() {
            std::thread::spawn(move || child.wait());
        }
    }
}

impl Host for Mac {
    fn capabilities(&self, _: &Deadline) -> Vec<Capability> {
        shell::grants()
    }

    fn find_app(&self, name: &str, caller: &Caller) -> Result<Program> {
        find(name, caller).map(|(_, program)| program)
    }

    fn installed_apps(&self, caller: &Caller) -> Result<Vec<Program>> {
        let files = app_folders(caller).flat_map(|folder| std::fs::read_dir(folder).into_iter().flatten().flatten());
        let bundles = files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|own| own == "app"));
        Ok(bundles.filter_map(|path| Some(find(&stem(&path)?, caller).ok()?.1)).collect())
    }

    fn launch(&self, launch: &Launch, _: &Deadline) -> Result<Box<dyn Launched>> {
        let (path, Program { names, .. }) = find(launch.name, launch.caller)?;
        let by_proxy = path.is_dir();
        let mut command = Command::new(if by_proxy { Path::new("/usr/bin/open") } else { &path });
        // Through Launch Services an app has its own grants, and not those of the app that started us.
        if by_proxy {
            command.args((!launch.foreground).then_some("-g")).args(launch.apart.then_some("-n")).arg("-a").arg(&path);
            command.args(launch.documents).arg("--args").args(launch.arguments);
        } else {
            command.args(launch.arguments).args(launch.documents);
        }
        command.env_clear().envs(launch.caller.environment.iter().cloned()).current_dir(&launch.caller.folder);
        let child = detached(&mut command).spawn();
        let child = child.map_err(|error| {
            Code::AppNotFound.error(format!("{path:?} could not start: {error}."), "Name an app or a program.")
        })?;
        let (pid, own_names) = (child.id(), names.clone());
        // An app may activate itself although it was told not to.
        let is_ward =
            move |other| descends(other, pid) || running(other).is_some_and(|(app, _)| has_name(&app, &own_names));
        let lookout = (!launch.foreground).then(|| Lookout::start(Keyboard, is_ward));
        Ok(Box::new(Started { child: Some(child).into(), pid, by_proxy, names, lookout }))
    }

    fn command_of(&self, pid: u32, caller: &Caller) -> Result<(Vec<String>, Caller)> {
        let unknown =
            || Code::NotSupported.error("How the app was started cannot be read.", "Use `app quit` and `app launch`.");
        let mut words = command_line(pid).ok_or_else(unknown)?;
        if let Some(bundle) = bundle_of(pid).filter(|bundle| bundle.is_dir()) {
            words[0] = bundle.to_string_lossy().into();
        }
        Ok((words, caller.clone()))
    }

    fn is_running(&self, pid: u32) -> bool {
        parent_of(pid).is_some()
    }

    fn quit(&self, pid: u32) -> Result<bool> {
        Ok(autoreleasepool(|_| application(pid).is_some_and(|app| app.terminate())))
    }

    fn kill(&self, pid: u32) -> Result<()> {
        // SAFETY: a signal touches no memory of ours. The id is positive, so it names one process.
        let killed = pid > 0 && unsafe { libc::kill(pid as i32, libc::SIGKILL) } == 0;
        let denied =
            || Code::PermDenied.error(format!("Process {pid} cannot be ended."), "End it as the user who owns it.");
        (killed || !self.is_running(pid)).then_some(()).ok_or_else(denied)
    }

    /// Only a hand changes the desktop, and each undoes its changes when it is dropped.
    fn shut_down(&self) {}
}
