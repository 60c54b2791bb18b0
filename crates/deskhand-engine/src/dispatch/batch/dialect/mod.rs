//! Reads the computer-use actions of model vendors as steps. Their coordinates are those of the last picture.

mod action;
mod anthropic;
mod call;
mod gemini;
mod openai;

use super::json::{MAX_STEPS, fields, items, limit};
use super::step::{Kind, Step, Vendor, blame};
use crate::context::CallContext;
use crate::dispatch::lookup;
use crate::locate::{self, Purpose};
use crate::op::Entry;
use crate::picture::Framing;
use crate::protocol::args::Target;
use crate::protocol::output::{Outcome, Output};
use crate::protocol::params;
use crate::protocol::printer::Printer;
use crate::protocol::request::Params;
use crate::protocol::values::NumberList;
use action::{Action, Devices};
use clap::{Args, Command, FromArgMatches, ValueEnum};
use deskhand_model::{Error, Platform, Result};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Dialect {
    Anthropic,
    Openai,
    Gemini,
}

impl Dialect {
    /// The steps have the numbers of their actions. Most actions are one step.
    pub fn steps(self, given: Value, cursor: Option<[i32; 2]>, platform: Platform) -> Result<Vec<Step>> {
        let blamed = |number: usize, error: Error| blame(&format!("Step {number}"), number, &error);
        let mut actions = Vec::new();
        for item in items(given, "steps", MAX_STEPS)? {
            actions.extend(call::actions(item).map_err(|error| blamed(actions.len() + 1, error))?);
        }
        let (count, mut devices, mut steps) = (actions.len(), Devices { cursor, ..Devices::default() }, Vec::new());
        limit(count, "steps", MAX_STEPS)?;
        for (fields, number) in actions.into_iter().zip(1..) {
            let action = Action { fields, devices: &mut devices, platform };
            steps.extend(self.translate(action, number).map_err(|error| blamed(number, error))?);
        }
        if devices.held.is_empty() { Ok(steps) } else { Err(blamed(count, gemini::still_held())) }
    }

    fn translate(self, mut action: Action, number: usize) -> Result<Vec<Step>> {
        let translations = match self {
            Self::Anthropic => anthropic::translate(&mut action)?,
            Self::Openai => openai::translate(&mut action)?,
            Self::Gemini => gemini::translate(&mut action)?,
        };
        let kind = Kind::Vendor(Vendor { cursor: action.devices.cursor, on_grid: self == Self::Gemini });
        action.finish()?;
        let step = |(op, params)| Ok(Step::new(number, lookup::by_name(lookup::steps(), op)?, fields(params)?, kind));
        translations.into_iter().map(step).collect()
    }
}

/// The answer to `cursor_position`, which is in the pixels that the vendor's actions named.
#[derive(Serialize, JsonSchema)]
struct CursorPosition {
    position: Option<Pixel>,
}

#[derive(Serialize, JsonSchema)]
struct Pixel {
    x: i32,
    y: i32,
}

impl Output for CursorPosition {
    fn print(&self, out: &mut Printer) {
        out.lines(self.position.iter().map(|Pixel { x, y }| format!("X={x},Y={y}")))
            .or("The pointer has not been moved yet.");
    }
}

/// Runs a translated action, with what only the session knows filled in.
pub fn run(
    cx: &CallContext,
    entry: &'static Entry,
    mut params: Params,
    Vendor { cursor, on_grid }: Vendor,
    batch_has_target: bool,
    printer: Printer,
) -> Result<Outcome> {
    let (framing, has_target) = {
        let mut session = cx.session.state();
        session.cursor = cursor;
        (session.last_image.clone(), session.target.is_some())
    };
    if entry.spec.command == "pointer position" {
        return Ok(Outcome::of(&CursorPosition { position: cursor.map(|[x, y]| Pixel { x, y }) }, printer));
    }
    if on_grid {
        grid_to_pixels(cx, &mut params, framing.as_ref())?;
    }
    // With no picture yet, pixels can only be those of the window at its own size.
    if framing.is_some()
        && ["at", "from", "region"].iter().any(|field| params.get(*field).is_some_and(|place| !place.is_null()))
    {
        params.insert("coords".into(), "image".into());
    }
    let targeted = batch_has_target || Target::is_in(&params);
    if params.contains_key("image")
        && !targeted
        && framing.as_ref().map_or(!has_target, |framing| framing.is_of_screen())
    {
        params.insert("screen".into(), 0.into());
    }
    let outcome = entry.parse(&params)?.run(cx, printer);
    // After a zoom, a vendor's coordinates are still those of the whole picture.
    if params.contains_key("region") {
        cx.session.state().last_image = framing;
    }
    outcome
}

/// The grid lies over the last picture, or with none over the window.
fn grid_to_pixels(cx: &CallContext, params: &mut Params, framing: Option<&Framing>) -> Result<()> {
    for field in ["at", "from", "to"] {
        let Some(NumberList([x, y])) = params.get(field).and_then(|place| place.as_str()?.parse().ok()) else {
            continue;
        };
        let (width, height) = framing.map_or_else(|| window_size(cx, params), |framing| Ok(framing.size()))?;
        let pixel = |part: i32, side: i32| (part * side / gemini::GRID).min(side - 1);
        params.insert(field.into(), format!("{},{}", pixel(x, width), pixel(y, height)).into());
    }
    Ok(())
}

fn window_size(cx: &CallContext, params: &Params) -> Result<(i32, i32)> {
    let mut named = params.clone();
    named.retain(|field, _| Target::FIELDS.contains(&field.as_str()));
    let matches = params::to_matches(Target::augment_args(Command::new("target")), &named)?;
    let target = Target::from_arg_matches(&matches).map_err(Error::internal)?;
    let bounds = locate::window(cx, &target, None, Purpose::Act)?.bounds;
    Ok((bounds.width, bounds.height))
}
