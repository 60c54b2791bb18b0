use std::time::Duration;

/// The facts about an operation that are not in its flags.
pub struct Spec {
    /// As typed on the command line: `click`, `app launch`.
    pub command: &'static str,
    pub kind: OpKind,
    pub exposure: Exposure,
    /// The default for `--timeout`, to which the time that the call's flags ask for is added.
    pub timeout: Duration,
    pub examples: &'static [&'static str],
    /// The controls that `--describe` chooses among.
    pub subject: SubjectKind,
    /// It starts an app, which the later steps of a batch then go to.
    pub launches: bool,
    /// It reports its progress, and makes a folder of frames.
    pub records: bool,
    /// It is a read that may open menus and close them again.
    pub opens_menus: bool,
    /// Few conversations need it, so the default MCP tools give its name and not its parameters.
    pub specialised: bool,
    /// Where there are sandboxes, it runs in a temporary one unless the caller names another. At Ctrl-C, the
    /// command waits until it has removed what it made.
    pub wants_sandbox: bool,
    pub pause: PauseRule,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OpKind {
    Read,
    /// A read that keeps exit status 1 for "no", so that any failure is 2.
    Assertion,
    /// Its result has an effect.
    Action,
    /// It does whatever its steps do.
    Batch,
    /// It uses only the files that deskhand keeps, and so needs neither a desktop nor the daemon.
    LocalFiles,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exposure {
    /// As a command, a tool and a batch step.
    Everywhere,
    NotAsStep,
    /// A shell has its own way to do it.
    NotAsCommand,
    OnlyAsTool,
    /// It manages deskhand itself, which agents may not do.
    OnlyAsCommand,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PauseRule {
    /// It is refused while the desktop is paused.
    Obeys,
    /// It neither shows nor changes an app.
    Ignores,
    /// It begins or ends a pause, and so must not wait for a daemon that is hung or being replaced.
    Controls,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SubjectKind {
    Any,
    HoldsText,
    HoldsValue,
    Scrolls,
}

pub const READ_TIMEOUT: Duration = Duration::from_secs(3);
pub const SEARCH_TIMEOUT: Duration = Duration::from_secs(5);
pub const ACTION_TIMEOUT: Duration = Duration::from_secs(10);

impl Spec {
    /// A read that anyone may call.
    pub(crate) const fn read(command: &'static str, examples: &'static [&'static str]) -> Self {
        let (kind, exposure, timeout) = (OpKind::Read, Exposure::Everywhere, SEARCH_TIMEOUT);
        Self {
            command,
            kind,
            exposure,
            timeout,
            examples,
            subject: SubjectKind::Any,
            launches: false,
            records: false,
            opens_menus: false,
            specialised: false,
            wants_sandbox: false,
            pause: PauseRule::Obeys,
        }
    }

    /// An action that anyone may call.
    pub(crate) const fn action(command: &'static str, examples: &'static [&'static str]) -> Self {
        Self { kind: OpKind::Action, timeout: ACTION_TIMEOUT, ..Self::read(command, examples) }
    }

    /// An operation that manages deskhand itself.
    pub(crate) const fn managing(command: &'static str, kind: OpKind, examples: &'static [&'static str]) -> Self {
        let pause = if matches!(kind, OpKind::LocalFiles) { PauseRule::Ignores } else { PauseRule::Obeys };
        Self { kind, exposure: Exposure::OnlyAsCommand, timeout: READ_TIMEOUT, pause, ..Self::read(command, examples) }
    }

    pub(crate) const fn specialised(self) -> Self {
        Self { specialised: true, ..self }
    }

    pub(crate) const fn on(self, subject: SubjectKind) -> Self {
        Self { subject, ..self }
    }

    pub(crate) const fn recording(self) -> Self {
        Self { records: true, ..self.specialised() }
    }

    /// As a tool or a batch step: `set_value`, `app_launch`.
    pub fn name(&self) -> String {
        self.command.replace([' ', '-'], "_")
    }

    pub fn acts(&self) -> bool {
        matches!(self.kind, OpKind::Action | OpKind::Batch)
    }

    pub fn is_command(&self) -> bool {
        !matches!(self.exposure, Exposure::NotAsCommand | Exposure::OnlyAsTool)
    }

    pub fn is_tool(&self) -> bool {
        self.exposure != Exposure::OnlyAsCommand
    }

    pub fn is_step(&self) -> bool {
        matches!(self.exposure, Exposure::Everywhere | Exposure::NotAsCommand)
    }
}
