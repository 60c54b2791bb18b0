mod file;

pub use file::File;

use super::prelude::*;
use crate::act::typing::{Manner, checked};
use crate::surface::{Part, dialog_in};
use crate::tree::locate::unproven;

const POLL: Duration = Duration::from_millis(40);

/// List an app's dialogs, or with no target all, with their text, fields and buttons
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    target: Target,
}

/// Click a button of the app's front dialog
#[derive(Args)]
pub struct Click {
    /// The button; case, mnemonics and a trailing ellipsis do not matter
    label: String,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

/// Put text in a field of the app's front dialog, in place of what is there
#[derive(Args)]
pub struct Input {
    /// The text
    #[arg(allow_negative_numbers = true)]
    text: String,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

/// Cancel the app's front dialog
#[derive(Args)]
pub struct Dismiss {
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

/// Waits for the dialog that a person would now be facing.
fn front(cx: &mut Cx, target: &Target, acting: &Acting) -> Result<Part> {
    let found = cx.deadline.at_most(acting.wait_for.unwrap_or(Acting::WAIT)).poll(POLL, || {
        let windows = cx.overlaid(target, Purpose::Act)?;
        // In a batch, and when a dialog is named, the choice has been made.
        let chosen = cx
            .named
            .as_ref()
            .filter(|named| named.is_dialog() && (target.is_empty() || target.app.is_none() && target.pid.is_none()));
        let dialogs: Vec<_> = windows.iter().filter(|window| window.is_dialog()).collect();
        let chosen = chosen.and_then(|named| dialogs.iter().find(|dialog| dialog.id == named.id).copied());
        if chosen.is_none() && dialogs.len() > 1 && (!dialogs[0].modal || dialogs[1].modal) {
            return Err(target::listing(
                Code::AmbiguousTarget,
                "The app has several dialogs:",
                "Name one by --window-id.",
                &dialogs,
            ));
        }
        for window in chosen.into_iter().chain(&windows) {
            let view = cx.look(window, &Read::default())?;
            if let Some(root) = dialog_in(&view) {
                return Ok(Some((view, root)));
            }
        }
        Ok(None)
    })?;
    found.ok_or_else(|| {
        Code::WindowNotFound.error("The app shows no dialog.", "Open one first, or raise --wait-for.").kind("no_dialog")
    })
}

fn inside(view: &View, root: usize, fits: impl Fn(&Node) -> bool) -> impl Iterator<Item = usize> {
    view.descendants(root).filter(move |index| view.is_shown(*index) && fits(&view[*index]))
}

fn buttons(view: &View, root: usize) -> Vec<Node> {
    inside(view, root, |node| node.role == Role::Button && !node.name.is_empty())
        .map(|index| view[index].clone())
        .collect()
}

fn is_field(node: &Node) -> bool {
    node.role == Role::TextField && !node.is(States::READONLY | States::DISABLED)
        || node.role == Role::SpinButton
        || node.is(States::EDITABLE)
}

/// What a dialog says, outside its lists.
fn message(view: &View, root: usize) -> String {
    let said = inside(view, root, |node| matches!(node.role, Role::Text | Role::Heading))
        .filter(|index| view.row_of(*index).is_none());
    said.map(|index| view[index].name.as_str()).collect::<Vec<_>>().join(" ")
}

/// Never by a part of its label: "Save" is a part of "Don't Save".
pub fn button<'a>(buttons: &'a [Node], label: &str) -> Result<&'a Node> {
    let mut same = buttons.iter().filter(|button| label_key(&button.name) == label_key(label));
    // Of two, the first is the title bar's or a toolbar's, and the last is the dialog's answer.
    same.next_back().ok_or_else(|| {
        let names: Vec<_> = buttons.iter().map(|button| button.name.clone()).collect();
        let shown = listed([names.iter().map(|name| brief(name, 60)).collect::<Vec<_>>().join(", ")], "none");
        Code::ElementNotFound
            .error(format!("There is no button {}. There are: {shown}.", brief(label, 80)), "Name one of those.")
            .detail("items", names)
    })
}

/// Clicks a button once it is enabled.
fn press(cx: &mut Cx, window: &Window, acting: &Acting, button: &Node) -> Result<Outcome> {
    let mut act = Act::begin(cx, &Target::of(window), acting, &Aim::default(), Need::Enabled)?;
    act.adopt(button.element.clone())?;
    let enabled = |act: &Act| act.node(&button.element).is_ok_and(|node| !node.is(States::DISABLED));
    if !enabled(&act) && !act.await_view(acting.wait_for.unwrap_or(Acting::WAIT), enabled)? {
        return Err(Code::NotActionable
            .error(format!("{} is disabled.", brief(&button.name, 80)), "Fill in the dialog first.")
            .kind("disabled"));
    }
    act.click(&button.element)?;
    act.conclude("click", None)
}

impl Op for List {
    const SPEC: Spec = Spec::read("dialog list", &["dialog list --app mousepad"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let anywhere = self.target.is_empty() && cx.session().target.is_none();
        let mut windows = if anywhere { cx.windows()? } else { cx.family(&self.target, Purpose::Read, false)? };
        // An app may not answer for the window behind its dialog.
        let any_window = anywhere || windows.iter().any(Window::is_dialog);
        windows.retain(|window| window.is_dialog() || !any_window);
        let (mut dialogs, mut lines) = (Vec::new(), Vec::new());
        for window in &windows {
            let view = cx.look(window, &Read::default())?;
            let Some(root) = dialog_in(&view) else {
                if view.is_complete() {
                    continue;
                }
                return Err(unproven(&view));
            };
            let rows = |fits: fn(&Node) -> bool| {
                inside(&view, root, fits).take(40).map(|index| cx.row(&view, index)).collect::<Result<Vec<_>>>()
            };
            let (fields, buttons) = (
                rows(|node| is_field(node) || node.role.is_two_state())?,
                rows(|node| node.role == Role::Button && !node.name.is_empty())?,
            );
            let (text, title) = (message(&view, root), &view[root].name);
            lines.push(format!(
                "dialog {} {} app={}{}",
                window.id,
                brief(title, 200),
                word(&window.app.name),
                if window.modal { " modal" } else { "" }
            ));
            lines.extend((!text.is_empty()).then(|| format!("  text {}", brief(&text, 500))));
            lines.extend(fields.iter().chain(&buttons).map(|row| format!("  {row}")));
            lines.extend(view.thin.iter().map(|thin| format!("  note: {} {}", thin.message, thin.hint)));
            let mut json = json!({"title": title, "window": target::listed_json(window), "text": text, "fields": fields, "buttons": buttons});
            json["complete"] = view.is_complete().into();
            dialogs.push(json);
        }
        Ok(Outcome::new(json!({"dialogs": dialogs}), listed(lines, "No dialog is open.")))
    }
}

impl Op for Click {
    const SPEC: Spec = Spec::action("dialog click", &["dialog click \"Don't Save\""]);

    fn check(&self) -> Result<Duration> {
        Ok(self.acting.time())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        // One dialog may be about to follow another.
        let waiting = cx.deadline.at_most(self.acting.wait_for.unwrap_or(Acting::WAIT));
        loop {
            let (view, root) = front(cx, &self.target, &self.acting)?;
            match button(&buttons(&view, root), &self.label) {
                Ok(button) => return press(cx, &view.window, &self.acting, button),
                Err(_) if waiting.sleep(POLL).is_ok() => {}
                Err(missing) => return Err(if view.is_complete() { missing } else { unproven(&view) }),
            }
        }
    }
}

impl Op for Input {
    const SPEC: Spec =
        Spec::action("dialog input", &["dialog input 'New name'", "dialog input 42 --on textfield:Line"]);

    fn check(&self) -> Result<Duration> {
        self.aim.check().and(Ok(self.acting.time() + checked(&self.text, Duration::ZERO)?.1))
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (view, root) = front(cx, &self.target, &self.acting)?;
        let mut act = Act::begin(cx, &Target::of(&view.window), &self.acting, &self.aim, Need::Enabled)?;
        if act.subject.is_none() {
            let fields: Vec<_> = inside(&view, root, is_field).collect();
            let rows = fields.iter().map(|index| act.cx.row(&view, *index)).collect::<Result<Vec<_>>>()?;
            let lines: String = rows.iter().map(|row| format!("\n  {row}")).collect();
            match fields[..] {
                [only] => act.adopt(view[only].element.clone())?,
                [] if !view.is_complete() => return Err(unproven(&view)),
                [] => {
                    return Err(
                        Code::ElementNotFound.error("The dialog has no field.", "Look with `deskhand dialog list`.")
                    );
                }
                _ => {
                    return Err(Code::AmbiguousTarget
                        .error(format!("The dialog has several fields:{lines}"), "Name one with --on.")
                        .detail("candidates", json!(rows)));
                }
            }
        }
        act.type_text("set", &checked(&self.text, Duration::ZERO)?.0, Manner::Set, Duration::ZERO)
    }
}

impl Op for Dismiss {
    const SPEC: Spec = Spec::action("dialog dismiss", &["dialog dismiss"]);

    fn check(&self) -> Result<Duration> {
        Ok(self.acting.time())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (view, root) = front(cx, &self.target, &self.acting)?;
        let (window, buttons) = (&view.window, buttons(&view, root));
        // "No" and "Don't Save" are answers, and may lose work.
        if let Some(cancel) = ["cancel", "dismiss"].iter().find_map(|label| button(&buttons, label).ok()) {
            return press(cx, window, &self.acting, cancel);
        }
        if root == 0 {
            cx.named = Some(window.clone());
            return Ok(cx.close(std::slice::from_ref(window), crate::arranging::Ending::Windows, || true)?.outcome(
                &format!("dismiss {}", target::describe(window)),
                1,
                None,
            ));
        }
        let mut act = Act::begin(cx, &Target::of(window), &self.acting, &Aim::default(), Need::Enabled)?;
        act.attend(Gesture::Keys)?;
        act.keys(&[Key::Escape])?;
        let dialog = view[root].element.clone();
        let gone: Check = Box::new(move |_, now| {
            Ok(if now.find(&dialog).is_none() && now.is_complete() {
                Verdict::Met
            } else {
                Verdict::Unmet(Effect::SuspectedNoop, "The dialog is still there.".into())
            })
        });
        act.conclude("dismiss the dialog", Some(gone))
    }
}
