//! Answers an open or save dialog with a path, and looks at the disk for the result.

mod answer;
mod captions;
mod chooser;
mod disk;
mod overwrite;

use super::contents::{buttons, message};
use super::front::{POLL, front_dialog};
use crate::action::{Conditions, Until, report_new_window};
use crate::ops::prelude::*;
use crate::protocol::changes::Changes;
use answer::{DIALOG_TIMEOUT, FileDialog};
use chooser::{ChooserKind, accept_button, needs_existing_file};
use disk::{check_path, stamp, written_instead};
use std::path::{Path, PathBuf};

/// Answer the app's open or save dialog with a path; a saved file is checked on the disk
#[derive(Args)]
pub struct File {
    /// The file or folder
    #[arg(long)]
    path: PathBuf,
    /// Replace a file that exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    action_args: ActionArgs,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize, JsonSchema)]
pub struct ChosenFile {
    path: String,
    /// The file was written
    saved: bool,
    /// In bytes, or null if there is no such file
    size: Option<u64>,
    /// Why a file that was to be saved is not.
    #[serde(skip)]
    why_unsaved: Option<String>,
}

impl Details for ChosenFile {
    fn print_suffix(&self, out: &mut Printer) {
        if let Some(why) = &self.why_unsaved {
            out.push(format_args!("; {why}"));
        }
    }
}

impl Op for File {
    const SPEC: Spec = Spec {
        timeout: Duration::from_secs(20),
        ..Spec::action("dialog file", &["dialog file --path report.txt", "dialog file --path /tmp/out.csv --overwrite"])
    };

    type Output = ActionReport<ChosenFile>;

    fn check(&self) -> Result<Duration> {
        if self.path.as_os_str().is_empty() || self.path.to_string_lossy().contains(char::is_control) {
            return Err(Code::InvalidArgs.error("The path is empty, or has a control character.", "Give a plain path."));
        }
        Ok(self.action_args.time())
    }

    fn run(self, cx: &CallContext) -> Result<ActionReport<ChosenFile>> {
        let path: PathBuf = cx.request.caller.resolve(&self.path).components().collect();
        // An app may take seconds to bring up its first file dialog.
        let (view, _) = front_dialog(cx, &self.target, self.action_args.wait_for.unwrap_or(DIALOG_TIMEOUT))?;
        let (window, kind) = (&view.window, self.kind_of(cx, &view, &path)?);
        check_path(&path, kind, self.overwrite)?;
        let (dialog, stamp_before) =
            (FileDialog { view: &view, kind, windows_before: cx.desktop.windows()? }, stamp(&path));
        let guard = (!self.action_args.foreground.0).then(|| cx.desktop.system().guard(window)).transpose()?;
        let conditions = Conditions::new(cx, &self.action_args, &cx.desktop.related_windows(window)?)?;
        let mut state = dialog.answer(cx, &self.action_args, &path, self.overwrite)?;

        let is_written = || stamp(&path).is_some_and(|now| Some(now) != stamp_before);
        let may_save = kind != ChooserKind::Open && !path.is_dir();
        if may_save && !state.is_open {
            cx.deadline().at_most(DIALOG_TIMEOUT).until(POLL, || {
                state = dialog.state(cx)?;
                Ok(is_written() || state.question.is_some())
            })?;
        }
        let until = if state.is_open { Until::NoEvidence } else { conditions.wait(cx, window)? };
        let failure = |why: String| Some(Code::ActionFailed.error(why, "Look with `deskhand see`."));
        let objection = state.question.as_ref().filter(|_| state.is_open).and_then(|question| objection(cx, question));
        let (effect, error) = match kind {
            _ if is_written() => (Effect::Confirmed, None),
            _ if until == Until::Reached => (Effect::Confirmed, None),
            _ if objection.is_some() => (Effect::SuspectedNoop, objection),
            _ if state.question.is_some() => (Effect::Unverifiable, None),
            _ if state.is_open => {
                (Effect::SuspectedNoop, failure("The dialog did not take the path, and is still open.".into()))
            }
            // An app may write later, as an archiver does once it has something to pack.
            ChooserKind::Save if self.action_args.strict => {
                let error = failure(format!("The dialog closed, but {}.", not_written(&path)));
                (Effect::Unverifiable, error.map(|error| error.kind(ErrorKind::Unverifiable)))
            }
            _ if may_save => (Effect::Unverifiable, None),
            // A dialog closes when it is cancelled too, and only a button that we could read rules that out.
            _ if accept_button(&view).is_some() || parent_shows_name(cx, window, &path)? => (Effect::Confirmed, None),
            _ => (Effect::Unverifiable, None),
        };

        let mut changes = Changes::default();
        if !state.is_open {
            changes.closed(window);
        }
        if let Some(question) = &state.question {
            report_new_window(cx, question, &mut changes)?;
        }
        cx.set_window(window);
        // The file dialog closes with the question, which may be a plug-in's, so the target then returns past both.
        let question = state.question.clone().map(|own| Window { parent: window.parent.or(own.parent), ..own });
        cx.session.set_target(question.as_ref().unwrap_or(window));
        let size = stamp(&path).map(|(_, size)| size);
        let mut file = ChosenFile { path: path.to_string_lossy().into(), saved: is_written(), size, why_unsaved: None };
        let verb = if file.saved { "saved" } else { "chose" };
        let description = format!("{verb} {}", quoted(&file.path));
        if state.question.is_some() && may_save && !file.saved {
            file.why_unsaved = Some("nothing is written until this is answered:".into());
        } else if kind == ChooserKind::Save && !state.is_open && !file.saved {
            file.why_unsaved = Some(format!("the dialog closed, but {}", not_written(&path)));
        }
        let evidence = [
            (!state.is_open).then_some(Evidence::WindowChange),
            file.saved.then_some(Evidence::Readback),
            (until == Until::Reached).then_some(Evidence::Until),
        ];
        let report = ActionReport {
            error: error.or(until.error()),
            window: Some(WindowRef::of(window)),
            changes: Some(changes),
            disturbed: guard.map(|guard| guard.disturbances()).unwrap_or_default(),
            ..ActionReport::new(effect, description, evidence.into_iter().flatten())
        };
        Ok(report.with_details(file))
    }
}

impl File {
    fn kind_of(&self, cx: &CallContext, view: &View, path: &Path) -> Result<ChooserKind> {
        let kind = ChooserKind::of(view)?;
        if kind != ChooserKind::Unknown || !path.is_file() {
            return Ok(kind);
        }
        let args = ActionArgs { until: None, until_gone: None, ..self.action_args.clone() };
        let opens = needs_existing_file(&mut PendingAction::begin_in(cx, &view.window, &args)?.driver, path)?;
        Ok(if opens { ChooserKind::Open } else { kind })
    }
}

/// A message over the file dialog that can only be acknowledged means that the path was not taken.
fn objection(cx: &CallContext, question: &Window) -> Option<Error> {
    let view = cx.desktop.trees().read_after_input(question, &Read::default()).ok()?;
    let message = format!("The dialog objects, in {}: {}", WindowRef::of(question), brief(&message(&view, 0), 300));
    let error = Code::ActionFailed.error(message, "Close that with `deskhand dialog dismiss`, and give another path.");
    (buttons(&view, 0).len() == 1).then(|| error.kind(ErrorKind::Objection))
}

fn not_written(path: &Path) -> String {
    let instead = written_instead(path).map(|other| format!(", and {} was", quoted(&other.to_string_lossy())));
    format!("the file is not written yet{}", instead.unwrap_or_default())
}

/// Whether the window that asked for a file now shows its name.
fn parent_shows_name(cx: &CallContext, dialog: &Window, path: &Path) -> Result<bool> {
    const SHOW_TIMEOUT: Duration = Duration::from_millis(1250);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let says =
        |node: &Node| node.name.contains(&*name) || node.value.as_ref().is_some_and(|value| value.contains(&*name));
    cx.deadline().at_most(SHOW_TIMEOUT).until(POLL, || {
        let Some(parent) = dialog.parent.map(|parent| cx.desktop.window(parent)).transpose()?.flatten() else {
            return Ok(false);
        };
        let view = cx.desktop.trees().read_after_input(&parent, &Read::default());
        Ok(view.is_ok_and(|view| (0..view.len()).any(|index| says(&view[index]))))
    })
}
