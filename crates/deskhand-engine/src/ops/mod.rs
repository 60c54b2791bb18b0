//! The table of operations. Nothing else lists them.

mod action;
mod app;
mod batch;
mod click;
mod drag;
mod find;
mod get;
mod hover;
mod is;
mod pointer;
mod press;
mod screen;
mod scroll;
mod see;
mod session;
mod set_value;
mod sleep;
mod status;
mod typing;
mod verify;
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
    Entry::of::<app::Launch>(),
    Entry::of::<app::Quit>(),
    Entry::of::<window::List>(),
    Entry::of::<screen::List>(),
    Entry::of::<status::Status>(),
    Entry::of::<session::Start>(),
    Entry::of::<session::List>(),
    Entry::of::<session::End>(),
];

/// What an operation's file needs.
mod prelude {
    pub(super) use crate::act::{Act, Check, Need, Verdict, state_check};
    pub(super) use crate::args::*;
    pub(super) use crate::cx::Cx;
    pub(super) use crate::op::*;
    pub(super) use crate::reply::{Effect, Outcome};
    pub(super) use crate::target::{self, Purpose};
    pub(super) use crate::text::{brief, plural, quoted, word};
    pub(super) use crate::tree::address::Address;
    pub(super) use crate::tree::view::View;
    pub(super) use clap::{Args, ValueEnum, value_parser};
    pub(super) use deskhand_model::{
        Action, Button, Code, Element, Error, Gesture, Key, Node, Reach, Read, Result, Role, States, Stroke, Window,
    };
    pub(super) use serde_json::{Value, json};
    pub(super) use std::time::Duration;

    pub(super) fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Error {
        Code::InvalidArgs.error(message, hint)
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
