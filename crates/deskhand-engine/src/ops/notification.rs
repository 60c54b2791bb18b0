use super::prelude::*;
use crate::action::arrange::POLL;
use crate::locate::label::button;
use crate::tree::view::incomplete_read;
use deskhand_model::Kind;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// List the notifications that are showing
#[derive(Args)]
pub struct List {}

/// Close a notification without acting on it
#[derive(Args)]
pub struct Dismiss {
    /// Its id, from `notification list`
    name: Name,
}

/// Press a button of a notification
#[derive(Args)]
pub struct Perform {
    /// Its id, from `notification list`
    name: Name,
    /// The button
    label: Name,
}

#[derive(Serialize, JsonSchema)]
pub struct NotificationList {
    /// Newest first
    notifications: Vec<NotificationInfo>,
}

#[derive(Serialize, JsonSchema)]
struct NotificationInfo {
    id: String,
    title: String,
    body: String,
    /// The labels of its buttons
    actions: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct NotificationOutcome {
    id: String,
    closed: bool,
}

impl Details for NotificationOutcome {}

struct Notification {
    /// A hash of its element and content, so that it matches neither another notification nor a changed one.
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
    fn all(cx: &CallContext) -> Result<Vec<Self>> {
        let mut windows = cx.desktop.windows()?;
        windows.retain(|window| window.kind == Kind::Notification);
        if windows.is_empty() {
            cx.desktop.system().check_notifications()?;
        }
        windows.sort_by_key(|window| std::cmp::Reverse(window.id));
        let read = |window: &Window| match cx.desktop.trees().read_passive(window, &Read::default()) {
            Ok(view) if view.is_complete() => Some(Ok(Self::of(&view))),
            // It may have expired just now.
            _ if matches!(cx.desktop.refreshed(window), Ok(None)) => None,
            unread => Some(unread.and_then(|view| Err(incomplete_read(&view)))),
        };
        windows.iter().filter_map(read).collect()
    }

    fn into_info(self) -> NotificationInfo {
        let (title, body) =
            self.texts.split_first().map(|(title, rest)| (title.clone(), rest.join("\n"))).unwrap_or_default();
        let actions = self.buttons.into_iter().map(|button| button.name).filter(|name| !name.is_empty()).collect();
        NotificationInfo { id: self.id, title, body, actions }
    }
}

/// Sends input to a notification, and waits for it to close.
fn act_on(
    cx: &CallContext,
    id: &str,
    verb: &str,
    send_input: impl FnOnce(&mut Driver, &Notification) -> Result<()>,
) -> Result<ActionReport<NotificationOutcome>> {
    /// It may fade out.
    const CLOSE_TIMEOUT: Duration = Duration::from_millis(1500);
    let gone = || {
        let message = format!("Notification {} has gone, or says something else now.", word(id));
        Code::StaleRef.error(message, "Run `deskhand notification list`.").kind(ErrorKind::Gone)
    };
    let found = Notification::all(cx)?.into_iter().find(|own| own.id == id).ok_or_else(gone)?;
    let action_args = ActionArgs::default();
    cx.without_retargeting(|| {
        let mut action = PendingAction::begin_in(cx, &found.window, &action_args)?;
        if Notification::of(action.driver.view()).id != id {
            return Err(gone());
        }
        send_input(&mut action.driver, &found)?;
        action.driver.flush()?;
        // Other notifications come, go and move by themselves, so the only evidence is that this one closes.
        let is_closed = || Ok(cx.desktop.refreshed(&found.window)?.is_none());
        let closed = cx.deadline().at_most(CLOSE_TIMEOUT).until(POLL, is_closed)?;
        let description = format!("{verb} {id} {}", brief(&found.texts.join(": "), 120));
        let report = ActionReport::by_evidence(description, closed.then_some(Evidence::WindowChange));
        Ok(report.with_details(NotificationOutcome { id: id.into(), closed }))
    })
}

impl Output for NotificationList {
    fn print(&self, out: &mut Printer) {
        for NotificationInfo { id, title, body, actions } in &self.notifications {
            let labels: Vec<_> = actions.iter().map(|label| word(label)).collect();
            out.line(format_args!("{id} {} {}", brief(title, 120), brief(body, 300)));
            out.push_if(!labels.is_empty(), format_args!(" actions={}", labels.join(",")));
        }
        out.or("No notification is showing.");
    }
}

impl Op for List {
    const SPEC: Spec = Spec::read("notification list", &["notification list"]);

    type Output = NotificationList;

    fn run(self, cx: &CallContext) -> Result<NotificationList> {
        Ok(NotificationList {
            notifications: Notification::all(cx)?.into_iter().map(Notification::into_info).collect(),
        })
    }
}

impl Op for Dismiss {
    const SPEC: Spec = Spec::action("notification dismiss", &["notification dismiss n04c1f2a9be"]);

    type Output = ActionReport<Option<NotificationOutcome>>;

    fn run(self, cx: &CallContext) -> Result<ActionReport<Option<NotificationOutcome>>> {
        let report = act_on(cx, &self.name, "dismiss", |driver, _| {
            let root = driver.view()[0].element.clone();
            if driver.perform(&root, Action::Dismiss)? {
                return Ok(());
            }
            // A left click would run its default action, and a button that says Close may be an action of the app's.
            let view = driver.view();
            let text = (1..view.len()).map(|index| &view[index]).find(|node| node.role == Role::Text);
            let area = text.and_then(|text| text.visible).unwrap_or(driver.window().content());
            gestures::hover(driver, area.centre(), Gesture::Click)?;
            gestures::tap(driver, Button::Right, Duration::ZERO)
        })?;
        if report.details.closed {
            return Ok(report.map_details(Some));
        }
        Ok(ActionReport::by_readback("dismiss", true, Some("The notification is still showing.")).with_details(None))
    }
}

impl Op for Perform {
    const SPEC: Spec = Spec::action("notification action", &["notification action n04c1f2a9be Reply"]);

    type Output = ActionReport<NotificationOutcome>;

    fn run(self, cx: &CallContext) -> Result<ActionReport<NotificationOutcome>> {
        act_on(cx, &self.name, &format!("click {} in", brief(&self.label, 60)), |driver, found| {
            gestures::click(driver, &button(&found.buttons, &self.label)?.element)
        })
    }
}
