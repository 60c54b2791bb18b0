use super::prelude::*;
use crate::files;
use crate::trace::record::Record;
use crate::trace::replay::script::{Input, Script};
use crate::trace::replay::{batch, python};
use crate::trace::{Trace, page};
use serde_json::Value;

/// Print what a named session has done: each operation with its effect, route and time
#[derive(Args)]
pub struct Show {
    /// The session [default: that of --session]
    name: Option<Name>,
    /// Only the last so many operations
    #[arg(long, value_name = "N", default_value_t = 200)]
    limit: u32,
}

/// Write a named session's trace as one HTML page with its pictures inside, or as steps that replay it
#[derive(Args)]
pub struct Export {
    /// The session [default: that of --session]
    name: Option<Name>,
    /// The file to write
    #[arg(long, value_name = "PATH")]
    out: OutputFile,
    /// A page, JSON for `batch`, or a test for the Python SDK [default: html]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Html,
    Batch,
    Python,
}

impl Format {
    /// What its files are called, and their extensions.
    fn file(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Html => ("an HTML", &["html", "htm"]),
            Self::Batch => ("a JSON", &["json"]),
            Self::Python => ("a Python", &["py"]),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct TraceListing {
    session: String,
    // They are passed on as stored, since another version may have written them.
    #[schemars(with = "Vec<Record>")]
    operations: Vec<Value>,
    /// Earlier operations that `limit` left out
    omitted: usize,
    /// Lines of the trace that could not be read
    damaged: usize,
    /// The heading and the times in the lines depend on the omitted operations too.
    #[serde(skip)]
    heading: String,
    #[serde(skip)]
    lines: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ExportedTrace {
    session: String,
    path: String,
    /// The number of operations
    count: usize,
    /// Lines of the trace that could not be read
    damaged: usize,
    /// Absent for a page
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<ExportedReplay>,
    #[serde(skip)]
    heading: String,
    #[serde(skip)]
    format: Format,
}

#[derive(Serialize, JsonSchema)]
struct ExportedReplay {
    /// With its waits and checks
    steps: usize,
    /// The steps that could not be exported. The replay fails until they are written or removed
    todo: usize,
    inputs: Vec<Input>,
    /// Each place where the replay may differ from what happened
    notes: Vec<String>,
}

impl Op for Show {
    const SPEC: Spec = Spec::managing("trace show", OpKind::LocalFiles, &["trace show invoices"]);

    type Output = TraceListing;

    fn run(self, cx: &CallContext) -> Result<TraceListing> {
        let session = self.name.as_deref().unwrap_or(&cx.request.session);
        let (mut records, damaged) = Trace::read(&cx.settings.state, session)?;
        records.iter_mut().filter_map(Value::as_object_mut).for_each(|record| drop(record.shift_remove("replay")));
        let omitted = records.len().saturating_sub(self.limit as usize);
        let (heading, lines) = (page::heading(&records, damaged), page::lines(&records).skip(omitted).collect());
        Ok(TraceListing {
            session: session.into(),
            operations: records.split_off(omitted),
            omitted,
            damaged,
            heading,
            lines,
        })
    }
}

impl Output for TraceListing {
    fn print(&self, out: &mut Printer) {
        out.line(format_args!("trace {}: {}", word(&self.session), self.heading));
        out.lines((self.omitted > 0).then(|| format!("({} earlier; raise --limit)", self.omitted))).lines(&self.lines);
    }
}

impl Op for Export {
    const SPEC: Spec = Spec::managing(
        "trace export",
        OpKind::LocalFiles,
        &["trace export invoices --out invoices.html", "trace export invoices --format python --out test_invoices.py"],
    );

    type Output = ExportedTrace;

    fn run(self, cx: &CallContext) -> Result<ExportedTrace> {
        let (session, state) = (self.name.as_deref().unwrap_or(&cx.request.session), &cx.settings.state);
        let (records, damaged) = Trace::read(state, session)?;
        let path = self.out.resolve(&cx.request.caller);
        let format = self.format.unwrap_or_default();
        let (kind, extensions) = format.file();
        if path.is_file() && path.extension().is_none_or(|own| extensions.iter().all(|known| own != *known)) {
            let message = format!("{} exists, and is not {kind} file.", files::shown(&path));
            return Err(Code::InvalidArgs.error(message, format!("Give --out a name that ends in .{}.", extensions[0])));
        }
        let script = (format != Format::Html).then(|| Script::of(&records, damaged, cx.find_operation));
        let text = match &script {
            None => page::html(&Trace::of(state, session), session, &records, damaged),
            Some(script) if script.steps().next().is_none() => return Err(nothing_to_replay(session, script)),
            Some(script) if format == Format::Batch => batch::write(script),
            Some(script) => python::write(script, session),
        };
        files::write(&path, text.as_bytes())?;
        let replay = script.map(|own| ExportedReplay {
            steps: own.steps().count(),
            todo: own.todos(),
            inputs: own.inputs,
            notes: own.notes,
        });
        let (path, heading) = (path.to_string_lossy().into(), page::heading(&records, damaged));
        Ok(ExportedTrace { session: session.into(), path, count: records.len(), damaged, replay, heading, format })
    }
}

fn nothing_to_replay(session: &str, script: &Script) -> Error {
    let notes: String = script.notes.iter().map(|note| format!("\n  {note}")).collect();
    let message =
        format!("The trace of {} has no action or check that succeeded and can be replayed.{notes}", word(session));
    Code::InvalidArgs.error(message, "`deskhand trace show` lists what it has. Record the session again.")
}

impl Output for ExportedTrace {
    fn print(&self, out: &mut Printer) {
        let steps = self.replay.as_ref().map(|replay| format!("{} from ", plural(replay.steps, "step")));
        out.line(format_args!("wrote {}: {}{}", quoted(&self.path), steps.unwrap_or_default(), self.heading));
        let Some(replay) = &self.replay else { return };
        for Input { name, description, .. } in &replay.inputs {
            let how = if self.format == Format::Python { python::variable_of(name) } else { format!("--input {name}") };
            out.line(format_args!("needs {how}=TEXT: {description}"));
        }
        out.notes(&replay.notes);
    }

    fn summary(&self) -> Summary {
        let todo = self.replay.as_ref().map(|replay| replay.todo).filter(|todo| *todo > 0);
        let warning = todo.map(|todo| {
            format!("The replay lacks {}, and fails until you write or remove each.", plural(todo, "step"))
        });
        Summary { warnings: warning.into_iter().collect(), ..Summary::default() }
    }
}
