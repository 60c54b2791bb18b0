//! The table of operations. Nothing else lists them.

mod action;
mod app;
mod batch;
mod browser;
mod capture;
mod clean;
mod click;
mod clipboard;
mod dialog;
mod dock;
mod drag;
mod find;
mod get;
mod hover;
mod is;
mod launch;
mod menu;
mod menubar;
mod notification;
mod paste;
mod permissions;
mod pointer;
mod press;
mod screen;
mod scroll;
mod see;
mod session;
mod set_value;
mod sleep;
mod space;
mod status;
mod surface;
mod trace;
mod typing;
mod verify;
mod visualizer;
mod window;

use crate::op::Entry;

pub static TABLE: &[Entry] = &[
    Entry::of::<see::See>(),
    Entry::of::<find::Find>(),
    Entry::of::<get::Get>(),
    Entry::of::<is::Is>(),
    Entry::of::<verify::Verify>(),
    Entry::of::<click::Click>(),
    Entry::of::<typing::Type>(),
    Entry::of::<press::Press>(),
    Entry::of::<paste::Paste>(),
    Entry::of::<set_value::SetValue>(),
    Entry::of::<action::Perform>(),
    Entry::of::<scroll::Scroll>(),
    Entry::of::<hover::Move>(),
    Entry::of::<drag::Drag>(),
    Entry::of::<pointer::Down>(),
    Entry::of::<pointer::Up>(),
    Entry::of::<pointer::Position>(),
    Entry::of::<batch::Batch>(),
    Entry::of::<sleep::Sleep>(),
    Entry::of::<app::List>(),
    Entry::of::<launch::Launch>(),
    Entry::of::<app::Quit>(),
    Entry::of::<launch::Relaunch>(),
    Entry::of::<app::Focus>(),
    Entry::of::<app::Hide>(),
    Entry::of::<app::Unhide>(),
    Entry::of::<window::List>(),
    Entry::of::<window::Focus>(),
    Entry::of::<window::Move>(),
    Entry::of::<window::Resize>(),
    Entry::of::<window::SetBounds>(),
    Entry::of::<window::Minimize>(),
    Entry::of::<window::Maximize>(),
    Entry::of::<window::Restore>(),
    Entry::of::<window::Close>(),
    Entry::of::<menu::List>(),
    Entry::of::<menu::Click>(),
    Entry::of::<dialog::List>(),
    Entry::of::<dialog::Click>(),
    Entry::of::<dialog::Input>(),
    Entry::of::<dialog::File>(),
    Entry::of::<dialog::Dismiss>(),
    Entry::of::<clipboard::Get>(),
    Entry::of::<clipboard::Set>(),
    Entry::of::<clipboard::Clear>(),
    Entry::of::<clipboard::Save>(),
    Entry::of::<clipboard::Restore>(),
    Entry::of::<screen::List>(),
    Entry::of::<space::List>(),
    Entry::of::<space::Switch>(),
    Entry::of::<space::MoveWindow>(),
    Entry::of::<surface::List>(),
    Entry::of::<surface::Open>(),
    Entry::of::<menubar::List>(),
    Entry::of::<menubar::Click>(),
    Entry::of::<dock::List>(),
    Entry::of::<dock::Click>(),
    Entry::of::<dock::Show>(),
    Entry::of::<dock::Hide>(),
    Entry::of::<notification::List>(),
    Entry::of::<notification::Dismiss>(),
    Entry::of::<notification::Perform>(),
    Entry::of::<browser::List>(),
    Entry::of::<browser::Navigate>(),
    Entry::of::<browser::Text>(),
    Entry::of::<browser::Eval>(),
    Entry::of::<browser::Upload>(),
    Entry::of::<browser::Dialog>(),
    Entry::of::<browser::Console>(),
    Entry::of::<capture::Live>(),
    Entry::of::<capture::During>(),
    Entry::of::<capture::Video>(),
    Entry::of::<permissions::Status>(),
    Entry::of::<permissions::Request>(),
    Entry::of::<status::Status>(),
    Entry::of::<session::Start>(),
    Entry::of::<session::List>(),
    Entry::of::<session::End>(),
    Entry::of::<trace::Show>(),
    Entry::of::<trace::Export>(),
    Entry::of::<clean::Clean>(),
    Entry::of::<visualizer::Visualizer>(),
];

/// What an operation's file needs.
mod prelude {
    pub(super) use crate::act::{Act, Check, Need, Verdict, state_check};
    pub(super) use crate::args::*;
    pub(super) use crate::cx::Cx;
    pub(super) use crate::op::*;
    pub(super) use crate::reply::{Effect, Outcome};
    pub(super) use crate::target::{self, Purpose};
    pub(super) use crate::text::{brief, label_key, plural, quoted, word};
    pub(super) use crate::tree::address::Address;
    pub(super) use crate::tree::view::View;
    pub(super) use clap::{Args, ValueEnum, value_parser};
    pub(super) use deskhand_model::{
        Action, Arrange, Button, Code, Element, Error, Gesture, Key, Node, Reach, Read, Result, Role, States, Stroke,
        Window,
    };
    pub(super) use serde_json::{Value, json};
    pub(super) use std::time::Duration;

    pub(super) fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Error {
        Code::InvalidArgs.error(message, hint)
    }

    pub(super) fn listed(lines: impl IntoIterator<Item = String>, none: &str) -> String {
        Some(lines.into_iter().collect::<Vec<_>>().join("\n"))
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| none.into())
    }

    /// The one that has a label, or failing that has it as a part. The error lists what there is.
    pub(super) fn one_of<'a, T>(
        all: &'a [T],
        wanted: &str,
        what: &str,
        labels: impl Fn(&T) -> Vec<&String>,
    ) -> Result<&'a T> {
        let key = label_key(wanted);
        let having = |fits: &dyn Fn(String) -> bool| -> Vec<_> {
            all.iter().filter(|one| labels(one).iter().any(|label| fits(label_key(label)))).collect()
        };
        let found = Some(having(&|own| own == key))
            .filter(|exact| !exact.is_empty())
            .unwrap_or_else(|| having(&|own| !key.is_empty() && own.contains(&key)));
        let (code, problem) = match found[..] {
            [only] => return Ok(only),
            [] => (Code::ElementNotFound, "No"),
            _ => (Code::AmbiguousTarget, "More than one"),
        };
        let names: Vec<_> = all.iter().filter_map(|one| labels(one).first().map(|label| label.to_string())).collect();
        let shown = listed([names.iter().map(|name| brief(name, 60)).collect::<Vec<_>>().join(", ")], "none");
        Err(code
            .error(
                format!("{problem} {what} is called {}. There are: {shown}.", brief(wanted, 80)),
                "Name one of those.",
            )
            .detail("items", names))
    }

    /// What cannot be undone never takes the session's window for granted.
    pub(super) fn require_target(target: &Target) -> Result<Duration> {
        (!target.is_empty())
            .then_some(Duration::ZERO)
            .ok_or_else(|| invalid("This needs a target.", "Pass --app, --pid or --window-id."))
    }

    /// Refuses a call that names neither an element nor a point.
    pub(super) fn require_place(aim: &Aim, at: &At) -> Result<()> {
        match (aim.is_given(), at.at) {
            (false, None) => Err(invalid(
                "No element or point is named.",
                "Give an address such as e12 or button:Save, or --at x,y.",
            )),

            _ => aim.check(),
        }
    }
}
