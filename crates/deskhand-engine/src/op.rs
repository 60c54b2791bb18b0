//! What an operation is. One struct of flags and one spec give its command, help, schema, batch step and reference.

use crate::cx::Cx;
use crate::params::{self, Params};
use crate::reply::Outcome;
use crate::text::{nearest, quoted};
use crate::{TABLE, args};
use clap::{Arg, ArgMatches, Args, Command};
use deskhand_model::{Code, Result};
use std::time::Duration;

pub struct Spec {
    /// As typed on the command line: `click`, `app launch`.
    pub command: &'static str,
    pub touches: Touches,
    pub offered: Offered,
    /// The default for `--timeout`, before the time that the call's own flags ask for.
    pub timeout: Duration,
    pub examples: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touches {
    Nothing,
    /// Reads, and keeps exit status 1 for "no", so that any failure is 2.
    NothingAndJudges,
    /// Its result has an effect.
    App,
    /// Whatever its steps do.
    Steps,
    /// Only the files that deskhand keeps, so it needs neither a desktop nor the daemon.
    OwnFiles,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Offered {
    /// As a command, a tool and a batch step.
    Everywhere,
    NotAsStep,
    OnlyAsStep,
    /// It manages deskhand itself, which is no agent's business.
    OnlyAsCommand,
}

pub const READ_TIME: Duration = Duration::from_secs(3);
pub const SEARCH_TIME: Duration = Duration::from_secs(5);
pub const ACTION_TIME: Duration = Duration::from_secs(10);

pub trait Op: Args + 'static {
    const SPEC: Spec;

    /// Rewrites the parameters before the flags parse them.
    fn expand(params: Params) -> Result<Params> {
        Ok(params)
    }

    /// Refuses what the flags' own rules cannot express. Gives the time that the flags ask for.
    fn check(&self) -> Result<Duration> {
        Ok(Duration::ZERO)
    }

    /// Refuses what this caller may not do with these arguments. In a batch it is asked before any step runs.
    fn permit(&self, _: &Cx) -> Result<()> {
        Ok(())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome>;
}

/// A line of the table.
pub struct Entry {
    pub spec: Spec,
    flags: fn(Command) -> Command,
    expand: fn(Params) -> Result<Params>,
    build: fn(&ArgMatches) -> Result<Built>,
}

/// An operation, and the time that its flags ask for.
type Built = (Box<dyn Runnable>, Duration);

/// An operation with valid arguments.
pub struct Call {
    pub timeout: Duration,
    spec: &'static Spec,
    foreground: bool,
    op: Box<dyn Runnable>,
}

trait Runnable {
    fn permit(&self, cx: &Cx) -> Result<()>;
    fn run(self: Box<Self>, cx: &mut Cx) -> Result<Outcome>;
}

impl<T: Op> Runnable for T {
    fn permit(&self, cx: &Cx) -> Result<()> {
        Op::permit(self, cx)
    }

    fn run(self: Box<Self>, cx: &mut Cx) -> Result<Outcome> {
        Op::run(*self, cx)
    }
}

impl Spec {
    /// An action that anyone may call.
    pub(crate) const fn action(command: &'static str, examples: &'static [&'static str]) -> Self {
        Self { command, touches: Touches::App, offered: Offered::Everywhere, timeout: ACTION_TIME, examples }
    }

    /// A read that anyone may call.
    pub(crate) const fn read(command: &'static str, examples: &'static [&'static str]) -> Self {
        Self { command, touches: Touches::Nothing, offered: Offered::Everywhere, timeout: SEARCH_TIME, examples }
    }

    /// One that manages deskhand itself.
    pub(crate) const fn managing(command: &'static str, touches: Touches, examples: &'static [&'static str]) -> Self {
        Self { command, touches, offered: Offered::OnlyAsCommand, timeout: READ_TIME, examples }
    }

    /// As a tool or a batch step: `set_value`, `app_launch`.
    pub fn name(&self) -> String {
        self.command.replace([' ', '-'], "_")
    }

    pub fn acts(&self) -> bool {
        matches!(self.touches, Touches::App | Touches::Steps)
    }

    /// Whether it reports its progress, and makes a folder of frames.
    pub fn records(&self) -> bool {
        self.command.starts_with("capture ")
    }

    /// Few conversations need it, so the three tools give only its name.
    pub fn is_specialised(&self) -> bool {
        self.records() || self.command.starts_with("browser ")
    }

    pub fn is_command(&self) -> bool {
        self.offered != Offered::OnlyAsStep
    }

    pub fn is_tool(&self) -> bool {
        matches!(self.offered, Offered::Everywhere | Offered::NotAsStep)
    }

    pub fn is_step(&self) -> bool {
        matches!(self.offered, Offered::Everywhere | Offered::OnlyAsStep)
    }
}

impl Entry {
    pub(crate) const fn of<T: Op>() -> Self {
        let build = |matches: &ArgMatches| -> Result<Built> {
            let op = T::from_arg_matches(matches).map_err(|error| params::usage(&error))?;
            let asked = op.check()?;
            Ok((Box::new(op), asked))
        };
        Self { spec: T::SPEC, flags: T::augment_args, expand: T::expand, build }
    }

    /// The operation of this name among those that `offered` takes.
    pub fn named(name: &str, offered: fn(&Spec) -> bool) -> Result<&'static Self> {
        let entries = || TABLE.iter().filter(move |entry| offered(&entry.spec));
        entries().find(|entry| entry.spec.name() == name).ok_or_else(|| {
            let names: Vec<_> = entries().map(|entry| entry.spec.name()).collect();
            let guess = nearest(name, &names).map(|near| format!("Did you mean {near}? ")).unwrap_or_default();
            let hint = format!("{guess}There are: {}.", names.join(", "));
            Code::InvalidArgs.error(format!("There is no operation {} here.", quoted(name)), hint)
        })
    }

    pub fn command(&self) -> Command {
        let help = match (self.spec.touches, self.spec.timeout.as_secs()) {
            (Touches::Steps, _) => "Bound on the whole call [default: that of each step, added up]".into(),
            (Touches::App, seconds) => {
                format!("Bound on the whole call [default: {seconds}s more than its other flags ask for]")
            }
            (_, seconds) => format!("Bound on the whole call [default: {seconds}s]"),
        };
        let timeout = Arg::new("timeout").long("timeout").value_name("TIME").value_parser(args::duration).help(help);
        let word = self.spec.command.rsplit(' ').next().unwrap_or_default();
        (self.flags)(Command::new(word)).next_help_heading(None).arg(timeout)
    }

    pub fn takes(&self, param: &str) -> bool {
        params::of(&self.command()).any(|arg| params::name(arg) == param)
    }

    /// The parameters that a command line gave.
    pub fn params(&self, matches: &ArgMatches) -> Params {
        params::from_matches(&self.command(), matches)
    }

    pub fn parse(&'static self, params: &Params) -> Result<Call> {
        let params = (self.expand)(params.clone())?;
        let matches = params::to_matches(self.command(), &params)?;
        let (op, asked) = (self.build)(&matches)?;
        let timeout = matches.get_one("timeout").copied().unwrap_or(self.spec.timeout.saturating_add(asked));
        Ok(Call { timeout, spec: &self.spec, foreground: params.get("foreground") == Some(&true.into()), op })
    }
}

impl Call {
    pub(crate) fn permit(&self, cx: &Cx) -> Result<()> {
        cx.permit(self.spec, self.foreground)?;
        let longest = cx.settings.config.verify.max_timeout;
        if self.spec.touches == Touches::NothingAndJudges && self.timeout > longest.max(self.spec.timeout) {
            let message = format!("{} waits for at most {}s.", self.spec.command, longest.as_secs());
            return Err(Code::InvalidArgs.error(message, "Lower --timeout, or raise verify.max_timeout in the config."));
        }
        self.op.permit(cx)
    }

    /// Runs it, if it is permitted, within its own timeout and that of the call around it.
    pub(crate) fn run(self, cx: &mut Cx) -> Result<Outcome> {
        self.permit(cx)?;
        let whole_time = cx.deadline.clone();
        cx.deadline = whole_time.at_most(self.timeout);
        let result = self.op.run(cx);
        cx.deadline = whole_time;
        result
    }
}
