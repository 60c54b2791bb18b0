use super::prelude::*;
use crate::tree::locate::unproven;
use deskhand_model::Kind;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// List the notifications that are showing
#[derive(Args)]
pub struct List {}

/// Close a notification without acting on it
#[derive(Args)]
pub struct Dismiss {
    /// Its id, from `notification list`
    name: String,
}

/// Press a button of a notification
#[derive(Args)]
pub struct Perform {
    /// Its id, from `notification list`
    name: String,
    /// The button
    label: String,
}

struct Notification {
    /// Made from its element and all that it says, so that it can come to mean neither another one nor a new text.
    id: String,
    window: Window,
    texts: Vec<String>,
    buttons: Vec<Node>,
}

impl Notification {
    fn of(view: &View) -> Self {
        let nodes = || (1..view.len()).filter(|index| view.is_shown(*index)).map(|index| &view[index]);
        let texts: Vec<_> = nodes().filter(|node| node.role == Role::Text).map(|node| node.name.clone()).collect();
        let buttons: Vec<_> = nodes().filter(|node| node.role == Role::Button).cloned().collect();
        let labels: Vec<_> = buttons.iter().map(|button| &button.name).collect();
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((
            &view[0].element,
            view.window.id,
            view.window.app.pid,
            &texts,
            labels,
        ));
        Self { id: format!("n{:010x}", hash >> 24), window: view.window.clone(), texts, buttons }
    }

    /// Newest first.
    fn all(cx: &Cx) -> Result<Vec<Self>> {
        let mut windows = cx.windows()?;
        windows.retain(|window| window.kind == Kind::Notification);
        if windows.is_empty() {
            cx.backend.check_notifications(&cx.deadline)?;
        }
        windows.sort_by_key(|window| std::cmp::Reverse(window.id));
        let read = |window: &Window| match cx.look(window, &Read::default()) {
            Ok(view) if view.is_complete() => Some(Ok(Self::of(&view))),
            // It may have expired just now.
            _ if matches!(cx.window_now(window.id), Ok(None)) => None,
            unread => Some(unread.and_then(|view| Err(unproven(&view)))),
        };
        windows.iter().filter_map(read).collect()
    }

    fn act(cx: &mut Cx, id: &str, verb: &str, input: impl FnOnce(&mut Act, &Self) -> Result<()>) -> Result<Outcome> {
        let gone = || {
            Code::StaleRef
                .error(
                    format!("Notification {} has gone, or says something else now.", word(id)),
                    "Run `deskhand notification list`.",
                )
                .kind("gone")
        };
        let found = Self::all(cx)?.into_iter().find(|own| own.id == id).ok_or_else(gone)?;
        let acting = Acting::default();
        cx.aside(|cx| {
            let mut act = Act::begin(cx, &Target::of(&found.window), &acting, &Aim::default(), Need::Enabled)?;
            if Self::of(&act.view).id != id {
                return Err(gone());
            }
            input(&mut act, &found)?;
            act.flush()?;
            // Others come, go and move by themselves, so only this one's closing shows anything.
            let closed = act
                .cx
                .deadline
                .at_most(CLOSING)
                .until(crate::arranging::POLL, || Ok(act.cx.window_now(found.window.id)?.is_none()))?;
            let effect = if closed { Effect::Confirmed } else { Effect::Unverifiable };
            let data = json!({"id": id, "closed": closed, "evidence": closed.then_some("window_change").as_slice()});
            Ok(Outcome::new(data, format!("{effect}: {verb} {id} {}", brief(&found.texts.join(": "), 120)))
                .with_effect(effect, None))
        })
    }
}

/// It may fade out.
const CLOSING: Duration = Duration::from_millis(1500);

impl Op for List {
    const SPEC: Spec = Spec::read("notification list", &["notification list"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let row = |Notification { id, texts, buttons, .. }: Notification| {
            let (title, body) =
                texts.split_first().map_or(("", String::new()), |(title, rest)| (title, rest.join("\n")));
            let actions: Vec<_> =
                buttons.into_iter().map(|button| button.name).filter(|name| !name.is_empty()).collect();
            let offers = if actions.is_empty() {
                String::new()
            } else {
                format!(" actions={}", actions.iter().map(|name| word(name)).collect::<Vec<_>>().join(","))
            };
            (
                json!({"id": id, "title": title, "body": body, "actions": actions}),
                format!("{id} {} {}{offers}", brief(title, 120), brief(&body, 300)),
            )
        };
        let (all, lines): (Vec<_>, Vec<_>) = Notification::all(cx)?.into_iter().map(row).unzip();
        Ok(Outcome::new(json!({"notifications": all}), listed(lines, "No notification is showing.")))
    }
}

impl Op for Dismiss {
    const SPEC: Spec = Spec::action("notification dismiss", &["notification dismiss n04c1f2a9be"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let outcome = Notification::act(cx, &self.name, "dismiss", |act, _| {
            if act.perform(&act.view[0].element.clone(), Action::Dismiss)? {
                return Ok(());
            }
            // A left click would run its default action, and a button that says Close may be an action of the app's.
            let text = (1..act.view.len())
                .find(|index| act.view[*index].role == Role::Text)
                .and_then(|index| act.view[index].visible);
            act.hover(text.unwrap_or(act.window().content()).centre(), Gesture::Click)?;
            act.tap(Button::Right, Duration::ZERO)
        })?;
        Ok(if outcome.data["closed"] == true {
            outcome
        } else {
            Outcome::read_back("dismiss", true, Some("The notification is still showing."))
        })
    }
}

impl Op for Perform {
    const SPEC: Spec = Spec::action("notification action", &["notification action n04c1f2a9be Reply"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        Notification::act(cx, &self.name, &format!("click {} in", brief(&self.label, 60)), |act, found| {
            act.click(&super::dialog::button(&found.buttons, &self.label)?.element)
        })
    }
}
