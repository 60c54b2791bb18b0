//! Answers an open or save dialog with a path, and looks at the disk for the result.

use super::{POLL, button, buttons, front, inside, is_field, message, press};
use crate::act::{disturbed, introduce, is_related};
use crate::ops::prelude::*;
use crate::tree::diff::Report;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const SAVES: [&str; 3] = ["save", "export", "save as"];
const OPENS: [&str; 8] = ["open", "select", "choose", "upload", "import", "insert", "select folder", "add"];
const AGREES: [&str; 3] = ["replace", "overwrite", "yes"];
/// How long a dialog may take to close, and then an app to write its file or ask something.
const PATIENCE: Duration = Duration::from_secs(5);
/// A field completes names from a folder that it reads in the background.
const COMPLETING: Duration = Duration::from_millis(300);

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
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

/// How the app stands after the path was given.
struct Sequel {
    open: bool,
    question: Option<Window>,
}

impl Op for File {
    const SPEC: Spec = Spec {
        timeout: Duration::from_secs(20),
        ..Spec::action("dialog file", &["dialog file --path report.txt", "dialog file --path /tmp/out.csv --overwrite"])
    };

    fn check(&self) -> Result<Duration> {
        if self.path.as_os_str().is_empty() || self.path.to_string_lossy().contains(char::is_control) {
            return Err(invalid("The path is empty, or has a control character.", "Give a plain path."));
        }
        Ok(self.acting.time())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let path: PathBuf = cx.request.caller.folder.join(&self.path).components().collect();
        // An app may take seconds to bring up its first file dialog.
        let patient = Acting { wait_for: self.acting.wait_for.or(Some(PATIENCE)), ..self.acting.clone() };
        let (view, _) = front(cx, &self.target, &patient)?;
        let (dialog, shown) = (&view.window, quoted(&path.to_string_lossy()));
        let saves = saves(&view)?;
        self.check_path(&path, saves)?;
        let (before, stamp_before) = (cx.windows()?, stamp(&path));
        let guard = (!self.acting.foreground).then(|| cx.backend.guard(dialog, &cx.deadline)).transpose()?;
        let quiet = std::mem::replace(&mut cx.quiet, true);
        let sequel = self.answer(cx, dialog, &path, saves, &before);
        cx.quiet = quiet;
        let mut sequel = sequel?;

        let written = || stamp(&path).is_some_and(|now| Some(now) != stamp_before);
        if saves == Some(true) && !sequel.open {
            cx.deadline.at_most(PATIENCE).until(POLL, || {
                sequel = self::sequel(cx, dialog, &before)?;
                Ok(written() || sequel.question.is_some())
            })?;
        }
        let (effect, why) = match (&sequel, saves) {
            (Sequel { open: true, .. }, _) => {
                (Effect::SuspectedNoop, Some("The dialog did not take the path, and is still open.".into()))
            }
            _ if written() => (Effect::Confirmed, None),
            (Sequel { question: Some(_), .. }, _) => (Effect::Unverifiable, None),
            (_, Some(true)) => {
                (Effect::Partial, Some(format!("The dialog closed, but {shown} was not written.{}", namesakes(&path))))
            }
            // A dialog closes when it is cancelled too, and only a button that we could read rules that out.
            _ if accept_button(&view).is_some() || shows_name(cx, dialog, &path)? => (Effect::Confirmed, None),
            _ => (Effect::Unverifiable, None),
        };
        let mut report = Report::default();
        let mut text =
            format!("{effect}: {} {shown} in {}", if written() { "saved" } else { "chose" }, target::describe(dialog));
        if !sequel.open {
            report.window(dialog, false);
        }
        if let Some(question) = &sequel.question {
            text.push_str(if written() || saves != Some(true) {
                ""
            } else {
                "; nothing is written until this is answered:"
            });
            report.window(question, true);
            introduce(cx, question, &mut report)?;
        }
        let evidence = [(!sequel.open).then_some("window_change"), written().then_some("readback")];
        let size = stamp(&path).map(|(_, size)| size);
        let mut data = json!({"path": path.to_string_lossy(), "saved": written(), "size": size, "evidence": evidence.iter().flatten().collect::<Vec<_>>()});
        report.write(&mut data, &mut text);
        disturbed(guard.map(|guard| guard.disturbances()).unwrap_or_default(), &mut data, &mut text);
        cx.session().target = Some(cx.named.insert(dialog.clone()).clone());
        Ok(Outcome::new(data, text)
            .with_effect(effect, why.map(|why: String| Code::ActionFailed.error(why, "Look with `deskhand see`."))))
    }
}

impl File {
    fn check_path(&self, path: &Path, saves: Option<bool>) -> Result<()> {
        let shown = quoted(&path.to_string_lossy());
        if saves != Some(false) && path.is_file() && !self.overwrite {
            return Err(Code::NotActionable
                .error(format!("{shown} exists already."), "Choose another name, or pass --overwrite.")
                .kind("exists"));
        }
        match saves {
            Some(true) if path.is_dir() => Err(invalid(format!("{shown} is a folder."), "Add the file's name.")),
            Some(false) if !path.exists() => {
                Err(invalid(format!("There is no file {shown}."), "Name one that exists."))
            }
            _ if !path.parent().is_none_or(Path::is_dir) => {
                Err(invalid(format!("The folder of {shown} does not exist."), "Make it first."))
            }
            _ => Ok(()),
        }
    }

    /// Gives the path, and deals with what the dialog itself asks or complains of.
    fn answer(
        &self,
        cx: &mut Cx,
        dialog: &Window,
        path: &Path,
        saves: Option<bool>,
        before: &[Window],
    ) -> Result<Sequel> {
        let acting = Acting { until: None, until_gone: None, strict: false, ..self.acting.clone() };
        enter(
            Act::begin(cx, &Target::of(dialog), &acting, &Aim::default(), Need::Enabled)?,
            &path.to_string_lossy(),
            saves,
        )?;
        let settled = |cx: &Cx, patience, done: &dyn Fn(&Sequel) -> bool| {
            cx.deadline
                .at_most(patience)
                .poll(POLL, || Ok(Some(sequel(cx, dialog, before)?).filter(done)))?
                .map_or_else(|| sequel(cx, dialog, before), Ok)
        };
        let moved_on = |now: &Sequel| !now.open || now.question.is_some();
        let mut now = settled(cx, if path.is_dir() { PATIENCE / 5 } else { PATIENCE }, &moved_on)?;
        // The first click only goes into a folder.
        if !moved_on(&now)
            && path.is_dir()
            && let Some(accept) = accept_button(&*cx.read(dialog, &Read::default(), true)?)
        {
            press(cx, dialog, &acting, &accept)?;
            now = settled(cx, PATIENCE, &moved_on)?;
        }
        // The app's own next question may open just before the dialog has gone.
        if now.open && now.question.is_some() {
            now = settled(cx, COMPLETING, &|now| !now.open)?;
        }
        let (true, Some(question)) = (now.open, &now.question) else { return Ok(now) };
        let view = cx.read(question, &Read::default(), true)?;
        let buttons = buttons(&view, 0);
        match AGREES.iter().find_map(|label| button(&buttons, label).ok()) {
            Some(agree) if self.overwrite && path.is_file() => drop(press(cx, question, &acting, agree)?),
            // With no tree, this is GTK's question, whose button is "_Replace".
            None if self.overwrite && path.is_file() && view.len() == 1 => {
                let mut act = Act::begin(cx, &Target::of(question), &acting, &Aim::default(), Need::Enabled)?;
                act.attend(Gesture::Keys)?;
                act.keys(&[Key::Alt, Key::Char('r')])?;
            }
            _ => {
                cx.close(std::slice::from_ref(question), crate::arranging::Ending::Windows, || true)?;
                let message = format!("The dialog objected, and is still open: {}", brief(&message(&view, 0), 300));
                return Err(Code::ActionFailed
                    .error(message, "Give another path, or cancel with `deskhand dialog dismiss`.")
                    .kind("objection"));
            }
        }
        settled(cx, PATIENCE, &|now| !now.open)
    }
}

/// Puts the path into the dialog's field, and accepts.
fn enter(mut act: Act, path: &str, saves: Option<bool>) -> Result<()> {
    let field = |view: &View| {
        let fields: Vec<_> =
            inside(view, 0, is_field).filter(|index| view.row_of(*index).is_none()).map(|index| &view[index]).collect();
        let named = fields.iter().find(|field| label_key(&field.name).ends_with("name"));
        named
            .or(fields.iter().find(|field| field.is(States::FOCUSED)))
            .or(fields.first())
            .map(|field| field.element.clone())
    };
    if act.view[0].is(States::CHOOSER) {
        if !act.perform(&act.view[0].element.clone(), Action::GoTo(path))? {
            return Err(not_a_file_dialog());
        }
        // Accepting now could save to the folder that it happened to show.
        if act.is_unanswered() {
            return Err(Code::ActionFailed.error("The panel did not go to that path.", "Look with `deskhand see`."));
        }
        act.await_view(PATIENCE / 2, |act| {
            accept_button(&act.view).is_some_and(|accept| !accept.is(States::DISABLED))
        })?;
        return act.click(&accept_button(&act.view).ok_or_else(not_a_file_dialog)?.element);
    }
    // GTK's open dialogs show their field on request.
    if field(&act.view).is_none() {
        act.attend(Gesture::Keys)?;
        act.keys(&[Key::SHORTCUT, Key::Char('l')])?;
        act.flush()?;
        act.await_view(PATIENCE / 5, |act| act.view.len() == 1 || field(&act.view).is_some())?;
    }
    let field = field(&act.view);
    if field.is_none() && act.view.len() > 1 {
        return Err(not_a_file_dialog());
    }
    if !field.as_ref().map_or(Ok(false), |field| act.perform(field, Action::SetText(path)))? {
        field.as_ref().map(|field| act.focus(field, Gesture::Keys)).transpose()?;
        act.keys(&[Key::SHORTCUT, Key::Char('a')])?;
        act.stroke(Stroke::Text(path))?;
        act.flush()?;
        act.cx.deadline.sleep(COMPLETING)?;
        // A completion stands selected after the name, and the list of others closes at a sideways key.
        act.keys(&[Key::Delete])?;
        act.flush()?;
        act.cx.deadline.sleep(COMPLETING)?;
        act.keys(&[Key::Right])?;
        act.flush()?;
    }
    if let Some(field) = &field {
        let ready = |act: &Act| {
            // Qt leaves only the name of a file that is in the folder that it shows.
            let value = act.node(field).ok().and_then(|node| node.value.as_deref()).unwrap_or_default();
            let holds = !value.is_empty() && Path::new(path).ends_with(value);
            holds && accept_button(&act.view).is_none_or(|accept| !accept.is(States::DISABLED))
        };
        if !act.await_view(PATIENCE / 2, ready)? {
            return Err(Code::ActionFailed
                .error("The dialog does not accept that path.", "Check its file type filter with `deskhand see`."));
        }
    }
    match (accept_button(&act.view), &field) {
        (Some(accept), _) => act.click(&accept.element)?,
        (None, Some(field)) => act.focus(field, Gesture::Keys).and_then(|_| act.keys(&[Key::Return]))?,
        // In Chromium's dialog Return cancels, so that a page cannot have it pressed by a trick.
        (None, None) => act.keys(&[Key::Alt, Key::Char(if saves == Some(true) { 's' } else { 'o' })])?,
    }
    act.flush()
}

/// Whether the window that asked for a file has come to show its name.
fn shows_name(cx: &Cx, dialog: &Window, path: &Path) -> Result<bool> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let says =
        |node: &Node| node.name.contains(&*name) || node.value.as_ref().is_some_and(|value| value.contains(&*name));
    cx.deadline.at_most(PATIENCE / 4).until(POLL, || {
        let Some(parent) = dialog.parent.map(|parent| cx.window_now(parent)).transpose()?.flatten() else {
            return Ok(false);
        };
        Ok(cx.read(&parent, &Read::default(), true).is_ok_and(|view| (0..view.len()).any(|index| says(&view[index]))))
    })
}

fn accept_button(view: &View) -> Option<Node> {
    let buttons = buttons(view, 0);
    SAVES.iter().chain(&OPENS).chain(&["ok"]).find_map(|label| button(&buttons, label).ok()).cloned()
}

/// Whether the dialog saves, if that can be told. Where it cannot, a file that exists is treated as if it did.
fn saves(view: &View) -> Result<Option<bool>> {
    let has_files = view[0].is(States::CHOOSER) || (1..view.len()).any(|index| view[index].role.is_collection());
    if !view.window.is_dialog() || (view.len() > 1 && !has_files) {
        return Err(not_a_file_dialog());
    }
    let told = |label: String| {
        let has = |verbs: &[&str]| label.split(' ').any(|word| verbs.contains(&word));
        (has(&SAVES) || has(&OPENS)).then(|| has(&SAVES))
    };
    let said = accept_button(view)
        .and_then(|accept| told(label_key(&accept.name)))
        .or_else(|| told(label_key(&view.window.title)));
    // Keys into a dialog that is neither read nor named could mean anything.
    if said.is_none() && view.len() == 1 { Err(crate::tree::locate::unproven(view)) } else { Ok(said) }
}

fn not_a_file_dialog() -> Error {
    Code::NotActionable
        .error("The dialog in front does not ask for a file.", "Look with `deskhand dialog list`.")
        .kind("not_a_file_dialog")
}

fn sequel(cx: &Cx, dialog: &Window, before: &[Window]) -> Result<Sequel> {
    let windows = cx.windows()?;
    let is_new = |window: &&Window| {
        window.is_dialog() && is_related(window, dialog) && before.iter().all(|old| old.id != window.id)
    };
    Ok(Sequel {
        open: windows.iter().any(|window| window.id == dialog.id),
        question: windows.iter().find(is_new).cloned(),
    })
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().ok().filter(|file| file.is_file()).and_then(|file| Some((file.modified().ok()?, file.len())))
}

/// An app may add an extension of its own.
fn namesakes(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let fresh =
        |other: &PathBuf| stamp(other).is_some_and(|(time, _)| time.elapsed().is_ok_and(|age| age < 3 * PATIENCE));
    let others = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let similar = others
        .filter(|other| other.file_name().to_string_lossy().starts_with(&*stem))
        .map(|other| other.path())
        .find(fresh);
    similar.map(|other| format!(" {} was.", quoted(&other.to_string_lossy()))).unwrap_or_default()
}
