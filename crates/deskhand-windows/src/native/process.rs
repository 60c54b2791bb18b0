//! Processes, and the tokens that say whose they are.

use super::text;
use deskhand_model::App;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use windows::Wdk::System::Threading::{NtQueryInformationProcess, ProcessCommandLineInformation};
use windows::Win32::Foundation::*;
use windows::Win32::Security::Authorization::ConvertSidToStringSidW;
use windows::Win32::Security::*;
use windows::Win32::System::Diagnostics::ToolHelp::*;
use windows::Win32::System::RemoteDesktop::ProcessIdToSessionId;
use windows::Win32::System::Threading::*;
use windows::core::{Owned, PWSTR};

/// An open handle, which keeps a process's id from being given to another.
pub struct Process(Owned<HANDLE>);

// SAFETY: a handle of the kernel's is valid on every thread.
unsafe impl Send for Process {}

impl Process {
    pub fn open(pid: u32, rights: PROCESS_ACCESS_RIGHTS) -> Option<Self> {
        // SAFETY: the handle is new, and so ours to close.
        unsafe {
            OpenProcess(rights | PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
                .ok()
                .map(|handle| Self(Owned::new(handle)))
        }
    }

    pub fn find(pid: u32) -> Option<Self> {
        Self::open(pid, PROCESS_QUERY_LIMITED_INFORMATION)
    }

    /// `None` while it runs.
    pub fn exit_code(&self) -> Option<u32> {
        let mut code = 0;
        // SAFETY: `code` is valid.
        unsafe { GetExitCodeProcess(*self.0, &mut code) }.ok()?;
        (code != STILL_ACTIVE.0 as u32).then_some(code)
    }

    pub fn kill(&self) -> bool {
        // SAFETY: it takes only a handle.
        unsafe { TerminateProcess(*self.0, 1) }.is_ok()
    }

    pub fn program(&self) -> Option<String> {
        let (mut path, mut length) = ([0; 1024], 1024);
        // SAFETY: the buffer has the length that is named.
        unsafe { QueryFullProcessImageNameW(*self.0, PROCESS_NAME_WIN32, PWSTR(path.as_mut_ptr()), &mut length) }
            .ok()?;
        Some(text(&path))
    }

    pub fn command_line(&self) -> Option<String> {
        // A line has at most 32,767 units, and follows its header.
        let mut buffer = vec![0u64; 8200];
        // SAFETY: the buffer has the size that is named, and is aligned. After success it begins with a
        // `UNICODE_STRING` that points into it.
        unsafe {
            NtQueryInformationProcess(
                *self.0,
                ProcessCommandLineInformation,
                buffer.as_mut_ptr().cast(),
                8 * 8200,
                std::ptr::null_mut(),
            )
            .ok()
            .ok()?;
            let line = buffer.as_ptr().cast::<UNICODE_STRING>().read();
            (!line.Buffer.is_null())
                .then(|| text(std::slice::from_raw_parts(line.Buffer.0, usize::from(line.Length) / 2)))
        }
    }

    /// As text, such as S-1-5-18.
    fn identifier(&self, class: TOKEN_INFORMATION_CLASS) -> Option<String> {
        let (mut token, mut buffer, mut size, mut name) = (Owned::default(), [0u64; 32], 0, PWSTR::null());
        // SAFETY: the buffer has the size that is named, and is aligned. Both classes that we ask for begin with a
        // `SID_AND_ATTRIBUTES` that points into it. The text is ours to free.
        unsafe {
            OpenProcessToken(*self.0, TOKEN_QUERY, &mut *token).ok()?;
            GetTokenInformation(
                *token,
                class,
                Some(buffer.as_mut_ptr().cast()),
                size_of_val(&buffer) as u32,
                &mut size,
            )
            .ok()?;
            ConvertSidToStringSidW(buffer.as_ptr().cast::<SID_AND_ATTRIBUTES>().read().Sid, &mut name).ok()?;
            let _freed = Owned::new(HLOCAL(name.0.cast()));
            name.to_string().ok()
        }
    }
}

pub fn is_running(pid: u32) -> bool {
    Process::find(pid).is_some_and(|process| process.exit_code().is_none())
}

pub fn user(pid: u32) -> Option<String> {
    Process::find(pid)?.identifier(TokenUser)
}

/// Whether Windows would drop our input to it. A token that we may not even read is above ours, unless it has ended.
pub fn outranks_us(pid: u32) -> bool {
    let level = |pid| Process::find(pid)?.identifier(TokenIntegrityLevel)?.rsplit('-').next()?.parse::<u32>().ok();
    is_running(pid) && level(std::process::id()).is_some_and(|ours| level(pid).is_none_or(|theirs| theirs > ours))
}

pub fn names(program: &str) -> Vec<String> {
    [Path::new(program).file_stem(), Path::new(program).file_name()]
        .into_iter()
        .flatten()
        .map(|name| name.to_string_lossy().into())
        .collect()
}

pub fn app(pid: u32) -> App {
    let aliases =
        Process::find(pid).and_then(|process| process.program()).map(|program| names(&program)).unwrap_or_default();
    App { name: aliases.first().map_or("unknown".into(), |name| name.to_lowercase()), pid, aliases }
}

pub fn descends(pid: u32, from: u32) -> bool {
    let (mut parents, mut entry) = (
        std::collections::HashMap::new(),
        PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() },
    );
    // SAFETY: the snapshot is ours to close, and `entry` tells its size.
    unsafe {
        let Ok(snapshot) = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0).map(|handle| Owned::new(handle)) else {
            return pid == from;
        };
        let mut found = Process32FirstW(*snapshot, &mut entry);
        while found.is_ok() {
            parents.insert(entry.th32ProcessID, entry.th32ParentProcessID);
            found = Process32NextW(*snapshot, &mut entry);
        }
    }
    // The id of a parent that has ended may be a descendant's by now.
    std::iter::successors(Some(pid), |pid| parents.get(pid).copied()).take(32).any(|own| own == from)
}

/// The login that this process belongs to. Services and ssh are in session 0, which has no desktop.
pub fn session() -> u32 {
    let mut session = 0;
    // SAFETY: `session` is valid.
    let _ = unsafe { ProcessIdToSessionId(std::process::id(), &mut session) };
    session
}

/// Makes a command outlive this process and its console.
pub fn detached(command: &mut Command) -> &mut Command {
    // A child inherits every handle that can be, and whoever reads our output would then wait for the child to end.
    for handle in
        [std::io::stdin().as_raw_handle(), std::io::stdout().as_raw_handle(), std::io::stderr().as_raw_handle()]
    {
        // SAFETY: it takes only a handle.
        let _ = unsafe { SetHandleInformation(HANDLE(handle), HANDLE_FLAG_INHERIT.0, HANDLE_FLAGS(0)) };
    }
    command
        .creation_flags((DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP).0)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
}
