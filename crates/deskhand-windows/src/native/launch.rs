//! Finds, starts and ends apps.

use super::foreground::Keyboard;
use super::process::{self, Process};
use super::{Win, failed};
use crate::command_line;
use deskhand_model::*;
use std::path::Path;
use windows::Win32::Foundation::CloseHandle;
use windows::Win32::Storage::EnhancedStorage::PKEY_Link_TargetParsingPath;
use windows::Win32::System::Com::{CLSCTX_LOCAL_SERVER, CoCreateInstance, CoTaskMemFree};
use windows::Win32::System::Threading::*;
use windows::Win32::UI::Shell::*;
use windows::Win32::UI::WindowsAndMessaging::{SW_SHOWNOACTIVATE, SW_SHOWNORMAL};
use windows::core::{HSTRING, Interface, PWSTR};

enum Found {
    Program(String),
    /// By its application user model id.
    Store(String),
}

/// The Start menu's apps, each with the name that it shows.
fn installed() -> windows::core::Result<Vec<(String, Found)>> {
    let mut apps = Vec::new();
    // SAFETY: these take interfaces and constants alone. Each string that they give is ours to free.
    unsafe {
        let taken = |string: windows::core::Result<PWSTR>| {
            let string = string.ok()?;
            let text = string.to_string().ok();
            CoTaskMemFree(Some(string.0.cast()));
            text
        };
        let folder: IShellItem = SHGetKnownFolderItem(&FOLDERID_AppsFolder, KF_FLAG_DEFAULT, None)?;
        let (items, mut next): (IEnumShellItems, _) = (folder.BindToHandler(None, &BHID_EnumItems)?, [None]);
        while items.Next(&mut next, None).is_ok()
            && let Some(item) = next[0].take()
        {
            let program = taken(item.cast::<IShellItem2>()?.GetString(&PKEY_Link_TargetParsingPath))
                .filter(|path| is_program(Path::new(path)));
            let id = taken(item.GetDisplayName(SIGDN_PARENTRELATIVEPARSING)).filter(|id| id.contains('!'));
            apps.extend(
                taken(item.GetDisplayName(SIGDN_NORMALDISPLAY))
                    .zip(id.map(Found::Store).or(program.map(Found::Program))),
            );
        }
    }
    Ok(apps)
}

/// A batch file is none: its arguments would pass through a shell.
fn is_program(path: &Path) -> bool {
    // The alias of a Store app is a link that cannot be followed.
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe")) && path.symlink_metadata().is_ok()
}

fn names_of(found: &Found) -> Vec<String> {
    match found {
        Found::Program(path) => process::names(path),
        // As in Microsoft.WindowsCalculator_8wekyb3d8bbwe!App.
        Found::Store(id) => vec![id.clone()],
    }
}

fn find(name: &str, caller: &Caller) -> Result<(Found, Program)> {
    let is_path = name.contains(std::path::is_separator);
    let in_menu = if is_path { Vec::new() } else { installed().unwrap_or_default() };
    let is_it = |(shown, found): &(String, Found)| {
        names_of(found).iter().chain([shown]).any(|own| own.eq_ignore_ascii_case(name))
    };
    if let Some((shown, found)) = in_menu.into_iter().find(is_it) {
        let names = names_of(&found).into_iter().chain([shown]).collect();
        return Ok((found, Program { names, installed: true }));
    }
    let folders = if is_path {
        vec![caller.folder.clone()]
    } else {
        std::env::split_paths(caller.variable("PATH").unwrap_or_default()).collect()
    };
    let mut paths = folders.iter().flat_map(|folder| [folder.join(name), folder.join(format!("{name}.exe"))]);
    let none = || {
        Code::AppNotFound.error(
            format!("There is no app {name:?}."),
            "Give its name in the Start menu, or the path of an .exe file.",
        )
    };
    let found = Found::Program(paths.find(|path| is_program(path)).ok_or_else(none)?.to_string_lossy().into());
    let names = names_of(&found);
    Ok((found, Program { names, installed: false }))
}

/// Gives the process, held open so that how it ends can be read.
fn start(found: &Found, launch: &Launch) -> windows::core::Result<(u32, Option<Process>)> {
    let words = launch.arguments.iter().chain(launch.documents).map(String::as_str);
    let wide = |text: String| text.encode_utf16().chain([0]).collect::<Vec<_>>();
    match found {
        // Its program would start a stub, which ends at once.
        // SAFETY: these take constants, and strings that end in a zero.
        Found::Store(id) => unsafe {
            let manager: IApplicationActivationManager =
                CoCreateInstance(&ApplicationActivationManager, None, CLSCTX_LOCAL_SERVER)?;
            let pid = manager.ActivateApplication(
                &HSTRING::from(id),
                &HSTRING::from(command_line::join(words)),
                AO_NOERRORUI,
            )?;
            Ok((pid, Process::find(pid)))
        },
        Found::Program(path) => {
            let mut line = wide(command_line::join(std::iter::once(path.as_str()).chain(words)));
            let environment = wide(
                launch.caller.environment.iter().map(|(name, value)| format!("{name}={value}\0")).collect::<String>()
                    + "\0",
            );
            let show = if launch.foreground { SW_SHOWNORMAL } else { SW_SHOWNOACTIVATE };
            let startup = STARTUPINFOW {
                cb: size_of::<STARTUPINFOW>() as u32,
                dwFlags: STARTF_USESHOWWINDOW,
                wShowWindow: show.0 as u16,
                ..Default::default()
            };
            let (flags, mut started) =
                (CREATE_UNICODE_ENVIRONMENT | CREATE_NEW_PROCESS_GROUP, PROCESS_INFORMATION::default());
            let (path, folder) = (HSTRING::from(path), HSTRING::from(&*launch.caller.folder));
            // SAFETY: the line may be written to, and it and the environment end in zeros. Both handles are ours to close.
            unsafe {
                CreateProcessW(
                    &path,
                    Some(PWSTR(line.as_mut_ptr())),
                    None,
                    None,
                    false,
                    flags,
                    Some(environment.as_ptr().cast()),
                    &folder,
                    &startup,
                    &mut started,
                )?;
                let process = Process::find(started.dwProcessId);
                let _ = (CloseHandle(started.hThread), CloseHandle(started.hProcess));
                Ok((started.dwProcessId, process))
            }
        }
    }
}

struct Started {
    pid: u32,
    process: Option<Process>,
    names: Vec<String>,
    lookout: Option<Lookout>,
}

impl Launched for Started {
    fn pid(&self) -> u32 {
        self.pid
    }

    fn owns(&self, window: &Window) -> bool {
        process::descends(window.app.pid, self.pid)
    }

    /// A Store app that was running already gives its old process.
    fn resembles(&self, window: &Window) -> bool {
        window.app.pid == self.pid
            || window.app.aliases.iter().any(|alias| self.names.iter().any(|name| name.eq_ignore_ascii_case(alias)))
    }

    fn exit(&self) -> Option<Result<(), String>> {
        self.process.as_ref()?.exit_code().map(|code| if code == 0 { Ok(()) } else { Err(format!("status {code}")) })
    }
}

impl Guard for Started {
    fn disturbances(&self) -> Vec<Disturbance> {
        self.lookout.iter().flat_map(Guard::disturbances).collect()
    }
}

impl Host for Win {
    fn capabilities(&self, _: &Deadline) -> Vec<Capability> {
        let desktop = match process::session() {
            0 => Err(Code::DesktopUnavailable
                .error("Services and ssh logins have no desktop.", "Run deskhand in a person's login.")),
            session => Ok(format!("session {session}")),
        };
        let missing = |error: &Error| {
            Code::NotSupported.error(
                format!("UI Automation cannot be started. {}", error.message),
                "Only standard controls can be read without it.",
            )
        };
        let automation = self.automation.as_ref().map(|_| "connected".into()).map_err(missing);
        let by_desktop =
            ["display", "screenshots", "foreground_input"].map(|name| Capability::checked(name, desktop.clone()));
        by_desktop.into_iter().chain([Capability::checked("ui_automation", automation)]).collect()
    }

    fn find_app(&self, name: &str, caller: &Caller) -> Result<Program> {
        find(name, caller).map(|(_, program)| program)
    }

    fn installed_apps(&self, _: &Caller) -> Result<Vec<Program>> {
        let apps = installed().map_err(|error| {
            Code::NotSupported.error(format!("The Start menu cannot be read: {error}"), "Launch an app by its path.")
        })?;
        let program = |(shown, found)| Program { names: [vec![shown], names_of(&found)].concat(), installed: true };
        Ok(apps.into_iter().map(program).collect())
    }

    fn launch(&self, launch: &Launch, _: &Deadline) -> Result<Box<dyn Launched>> {
        let (found, Program { names, .. }) = find(launch.name, launch.caller)?;
        // The lookout must know where the person is before the app can take their place.
        let child = std::sync::Arc::new(std::sync::OnceLock::new());
        let ward = child.clone();
        let lookout = (!launch.foreground).then(|| {
            Lookout::start(Keyboard::default(), move |other| {
                ward.get().is_some_and(|pid| process::descends(other, *pid))
            })
        });
        let (pid, process) =
            start(&found, launch).map_err(|error| failed(error).prefixed("The app could not start. "))?;
        let _ = child.set(pid);
        Ok(Box::new(Started { pid, process, names, lookout }))
    }

    fn command_of(&self, pid: u32, caller: &Caller) -> Result<(Vec<String>, Caller)> {
        let read = || {
            let process = Process::find(pid)?;
            let arguments = command_line::split(&process.command_line()?).into_iter().skip(1);
            Some((std::iter::once(process.program()?).chain(arguments).collect(), caller.clone()))
        };
        read().ok_or_else(|| {
            Code::NotSupported.error("How the app was started cannot be read.", "Use `app quit` and `app launch`.")
        })
    }

    fn is_running(&self, pid: u32) -> bool {
        process::is_running(pid)
    }

    fn quit(&self, _: u32) -> Result<bool> {
        Ok(false)
    }

    fn kill(&self, pid: u32) -> Result<()> {
        let ended =
            Process::open(pid, PROCESS_TERMINATE).is_some_and(|process| process.kill()) || !self.is_running(pid);
        ended.then_some(()).ok_or_else(crate::uia::elevated)
    }

    /// Only a hand changes the desktop, and each undoes its changes when it is dropped.
    fn shut_down(&self) {}
}
