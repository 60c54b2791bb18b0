//! What an operation is: a struct of flags, a spec and a result type. Its command, help, schemas, batch step and
//! reference all come from those.

use crate::context::CallContext;
use crate::protocol::args::STDIN;
use crate::protocol::coerce::coerce;
use crate::protocol::output::{Outcome, Output};
use crate::protocol::params::{self, Given};
use crate::protocol::printer::Printer;
use crate::protocol::request::Params;
use crate::protocol::role::{Discloses, ParamRole};
use crate::protocol::spec::{OpKind, Spec};
use crate::protocol::values::duration;
use clap::{Arg, ArgMatches, Args, Command, ValueHint};
use deskhand_model::{Code, Result};
use schemars::{Schema, SchemaGenerator};
use std::time::Duration;

pub const TIMEOUT: &str = "timeout";

pub trait Op: Args + 'static {
    const SPEC: Spec;
    type Output: Output;

    /// Rewrites the parameters before the flags parse them.
    fn expand(params: Params) -> Result<Params> {
        Ok(params)
    }

    /// Checks what the flags' own rules cannot express. Returns the time that the flags add to the timeout.
    fn check(&self) -> Result<Duration> {
        Ok(Duration::ZERO)
    }

    /// Refuses what this caller may not do, beyond what the roles of the parameters say. A batch asks this of every step
    /// before it runs any.
    fn permit(&self, _: &CallContext) -> Result<()> {
        Ok(())
    }

    fn run(self, cx: &CallContext) -> Result<Self::Output>;
}

/// An operation in the table.
pub struct Entry {
    pub spec: Spec,
    flags: fn(Command) -> Command,
    pub(crate) expand: fn(Params) -> Result<Params>,
    build: fn(&ArgMatches) -> Result<Built>,
    pub(crate) output_schema: fn(SchemaGenerator) -> Schema,
}

/// An operation, and the time that its flags add to the timeout.
type Built = (Box<dyn Runnable>, Duration);

/// An operation with valid arguments.
pub struct Call {
    pub timeout: Duration,
    spec: &'static Spec,
    /// The values that the policy has a say in.
    restricted: Vec<(ParamRole, String)>,
    op: Box<dyn Runnable>,
}

trait Runnable {
    fn permit(&self, cx: &CallContext) -> Result<()>;
    fn run(self: Box<Self>, cx: &CallContext, printer: Printer) -> Result<Outcome>;
}

impl<T: Op> Runnable for T {
    fn permit(&self, cx: &CallContext) -> Result<()> {
        Op::permit(self, cx)
    }

    fn run(self: Box<Self>, cx: &CallContext, printer: Printer) -> Result<Outcome> {
        Ok(Outcome::of(&Op::run(*self, cx)?, printer))
    }
}

impl Entry {
    pub(crate) const fn of<T: Op>() -> Self {
        let build = |matches: &ArgMatches| -> Result<Built> {
            let op = T::from_arg_matches(matches).map_err(|error| params::usage(&error))?;
            let extra_time = op.check()?;
            Ok((Box::new(op), extra_time))
        };
        let output_schema = SchemaGenerator::into_root_schema_for::<T::Output>;
        Self { spec: T::SPEC, flags: T::augment_args, expand: T::expand, build, output_schema }
    }

    pub fn command(&self) -> Command {
        let help = match (self.spec.kind, self.spec.timeout.as_secs()) {
            (OpKind::Batch, _) => "Bound on the whole call [default: the sum of the steps']".into(),
            (OpKind::Action, seconds) => {
                format!("Bound on the whole call [default: {seconds}s more than its other flags ask for]")
            }
            (_, seconds) => format!("Bound on the whole call [default: {seconds}s]"),
        };
        let timeout = Arg::new(TIMEOUT).long(TIMEOUT).value_name("TIME").value_parser(duration).help(help);
        let word = self.spec.command.rsplit(' ').next().unwrap_or_default();
        let complete_paths =
            |arg: Arg| if ParamRole::of(&arg).is_file() { arg.value_hint(ValueHint::AnyPath) } else { arg };
        let any_case = |arg: Arg| if arg.get_action().takes_values() { arg.ignore_case(true) } else { arg };
        (self.flags)(Command::new(word))
            .mut_args(complete_paths)
            .mut_args(any_case)
            .next_help_heading(None)
            .arg(timeout)
    }

    /// The parameters that a command line gave.
    pub fn params(&self, matches: &ArgMatches) -> Params {
        params::from_matches(&self.command(), matches)
    }

    /// The name of its first parameter with a role.
    pub fn param_with(&self, role: ParamRole) -> Option<String> {
        params::with_role(&self.command(), role)
    }

    /// The parameters that make it write a file, or send the screen to another party.
    pub fn params_with_side_effects(&self) -> Vec<String> {
        let has_effect = |arg: &&Arg| {
            matches!(ParamRole::of(arg), ParamRole::OutputFile | ParamRole::PictureFile)
                || arg.get::<Discloses>().is_some()
        };
        params::of(&self.command()).filter(has_effect).map(params::name).collect()
    }

    /// Whether no call of it can change an app or have another side effect.
    pub fn is_read_only(&self) -> bool {
        !self.spec.acts() && !self.spec.opens_menus && self.params_with_side_effects().is_empty()
    }

    /// The parameters as a model wrote them, in the form that the schema gives. The policy, redaction and file transfer go
    /// by that form, so this comes before all of them.
    pub fn coerce(&self, params: Params) -> Params {
        coerce(&self.command(), params, self.spec.kind == OpKind::Assertion)
    }

    pub fn parse(&'static self, params: &Params) -> Result<Call> {
        let (params, command) = ((self.expand)(params.clone())?, self.command());
        let given = params::given(&command, &params).into_iter();
        let restricted = given.filter(|own| own.role.is_file() || own.role == ParamRole::Foreground);
        let restricted =
            restricted.flat_map(|own| Given::words_of(own.value).map(move |word| (own.role, word))).collect();
        let matches = params::to_matches(command, &params)?;
        // The command line has put its input in that flag's place by now.
        if matches!(matches.try_get_one(STDIN), Ok(Some(true))) {
            return Err(Code::InvalidArgs.error("Only the command line has a standard input.", "Give the text itself."));
        }
        let (op, extra_time) = (self.build)(&matches)?;
        let timeout = matches.get_one(TIMEOUT).copied().unwrap_or(self.spec.timeout.saturating_add(extra_time));
        Ok(Call { timeout, spec: &self.spec, restricted, op })
    }
}

impl Call {
    pub(crate) fn permit(&self, cx: &CallContext) -> Result<()> {
        cx.access.permit_operation(self.spec)?;
        self.restricted
            .iter()
            .try_for_each(|(role, value)| cx.access.permit_param(*role, value, &cx.request.caller))?;
        let longest = cx.settings.verify.max_timeout;
        if self.spec.kind == OpKind::Assertion && self.timeout > longest.max(self.spec.timeout) {
            let message = format!("{} waits for at most {}s.", self.spec.command, longest.as_secs());
            return Err(Code::InvalidArgs.error(message, "Lower --timeout, or raise verify.max_timeout in the config."));
        }
        self.op.permit(cx)
    }

    /// Runs it, if it is permitted, within its own timeout and that of the call around it.
    pub(crate) fn run(self, cx: &CallContext, printer: Printer) -> Result<Outcome> {
        self.permit(cx)?;
        self.op.run(&cx.within(self.timeout), printer)
    }
}
