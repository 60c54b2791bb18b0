//! What an operation is. One struct of flags and one spec give its command, help, parameters and reference entry.

use crate::cx::Cx;
use crate::params::{self, Params};
use crate::reply::Outcome;
use crate::{TABLE, args};
use clap::{Arg, ArgMatches, Args, Command};
use deskhand_model::{Code, Result};
use std::time::Duration;

pub struct Spec {
    /// As typed on the command line: `click`, `app launch`.
    pub command: &'static str,
    pub touches: Touches,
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
}

pub const READ_TIME: Duration = Duration::from_secs(3);
pub const SEARCH_TIME: Duration = Duration::from_secs(5);
pub const ACTION_TIME: Duration = Duration::from_secs(10);

pub trait Op: Args + 'static {
    const SPEC: Spec;

    /// Refuses what the flags' own rules cannot express. Gives the time that the flags ask for.
    fn check(&self) -> Result<Duration> {
        Ok(Duration::ZERO)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome>;
}

/// A line of the table.
pub struct Entry {
    pub spec: Spec,
    flags: fn(Command) -> Command,
    build: fn(&ArgMatches) -> Result<Call>,
}

/// An operation with valid arguments.
pub struct Call {
    pub timeout: Duration,
    run: Box<dyn FnOnce(&mut Cx) -> Result<Outcome>>,
}

impl Spec {
    /// As a tool or a batch step: `set_value`, `app_launch`.
    pub fn name(&self) -> String {
        self.command.replace([' ', '-'], "_")
    }
}

impl Entry {
    pub(crate) const fn of<T: Op>() -> Self {
        let build = |matches: &ArgMatches| {
            let op = T::from_arg_matches(matches).map_err(|error| params::usage(&error))?;
            let asked = op.check()?;
            let timeout = matches.get_one("timeout").copied().unwrap_or(T::SPEC.timeout.saturating_add(asked));
            Ok(Call { timeout, run: Box::new(|cx| op.run(cx)) })
        };
        Self { spec: T::SPEC, flags: T::augment_args, build }
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        TABLE.iter().find(|entry| entry.spec.name() == name).ok_or_else(|| {
            let names: Vec<_> = TABLE.iter().map(|entry| entry.spec.name()).collect();
            Code::InvalidArgs.error(
                format!("There is no operation {}.", crate::quoted(name)),
                format!("Use one of: {}.", names.join(", ")),
            )
        })
    }

    pub fn command(&self) -> Command {
        let beyond = if self.spec.touches == Touches::App { " more than its other flags ask for" } else { "" };
        let help = format!("Bound on the whole call [default: {}s{beyond}]", self.spec.timeout.as_secs());
        let timeout = Arg::new("timeout").long("timeout").value_name("TIME").value_parser(args::duration).help(help);
        let word = self.spec.command.rsplit(' ').next().unwrap_or_default();
        (self.flags)(Command::new(word)).next_help_heading(None).arg(timeout)
    }

    /// The parameters that a command line gave.
    pub fn params(&self, matches: &ArgMatches) -> Params {
        params::from_matches(&self.command(), matches)
    }

    pub fn parse(&self, params: &Params) -> Result<Call> {
        (self.build)(&params::to_matches(self.command(), params)?)
    }
}

impl Call {
    pub(crate) fn run(self, cx: &mut Cx) -> Result<Outcome> {
        (self.run)(cx)
    }
}
