//! Reads the computer-use actions of model vendors as steps. Their coordinates are pixels of the last picture.

use super::items;
use super::step::{Kind, Step, blame, fields};
use crate::cx::Cx;
use crate::op::{Entry, Spec};
use crate::params::Params;
use crate::reply::Outcome;
use crate::text::brief;
use clap::ValueEnum;
use deskhand_model::{Code, Error, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// OpenAI scrolls by pixels, and a browser moves about this many for a notch.
const NOTCH: f64 = 100.0;
/// OpenAI's `wait` names no time.
const WAIT_MS: u32 = 1000;

#[derive(Clone, Copy, ValueEnum)]
pub enum Dialect {
    Anthropic,
    Openai,
}

/// The fields of one action. Each is taken once, so what is left over is unknown.
struct Action<'a> {
    fields: Params,
    cursor: &'a mut Option<[i32; 2]>,
}

impl Dialect {
    pub fn steps(self, given: Value, mut cursor: Option<[i32; 2]>) -> Result<Vec<Step>> {
        let step = |(item, number): (Value, usize)| {
            let translated = fields(item).and_then(|fields| {
                let mut action = Action { fields, cursor: &mut cursor };
                let (op, params) = match self {
                    Self::Anthropic => action.anthropic()?,
                    Self::Openai => action.openai()?,
                };
                match action.fields.iter().find(|(_, value)| !value.is_null()) {
                    Some((field, _)) => Err(invalid(field, format!("There is no field {}.", brief(field, 40)))),
                    None => Ok((Entry::named(op, Spec::is_step)?, super::step::fields(params)?)),
                }
            });
            let (entry, params) = translated.map_err(|error| blame(&format!("Step {number}"), number, &error))?;
            Ok(Step { number, entry, params, kind: Kind::Vendor(cursor) })
        };
        let actions = items(given, "steps")?.into_iter().flat_map(unwrapped).collect();
        items(Value::Array(actions), "steps")?.into_iter().zip(1..).map(step).collect()
    }
}

/// The actions inside a `tool_use` block or a `computer_call`, or the item itself.
fn unwrapped(mut item: Value) -> Vec<Value> {
    if item["input"].is_object() {
        let mut input = item["input"].take();
        if input.get("action").is_none() {
            input["action"] = item["name"].take();
        }
        return vec![input];
    }
    match (item["actions"].as_array(), &item["action"]) {
        (Some(actions), _) => actions.clone(),
        (_, action @ Value::Object(_)) => vec![action.clone()],
        _ => vec![item],
    }
}

impl Action<'_> {
    fn maybe<T: DeserializeOwned>(&mut self, field: &str) -> Result<Option<T>> {
        let value = self.fields.remove(field).unwrap_or_default();
        serde_json::from_value(value).map_err(|error| invalid(field, format!("The field {field} is wrong: {error}.")))
    }

    fn take<T: DeserializeOwned>(&mut self, field: &str) -> Result<T> {
        self.maybe(field)?.ok_or_else(|| invalid(field, format!("The field {field} is missing.")))
    }

    /// Moves the pointer there, if a place is given, and tells where it is.
    fn go(&mut self, to: Option<[f64; 2]>) -> Result<[i32; 2]> {
        *self.cursor = to.map(|to| to.map(|pixel| pixel.round() as i32)).or(*self.cursor);
        self.cursor.ok_or_else(|| invalid("coordinate", "It names no coordinate, and no earlier action has.".into()))
    }

    fn coordinate(&mut self, field: &str) -> Result<[i32; 2]> {
        let to = self.maybe(field)?;
        self.go(to)
    }

    fn xy(&mut self) -> Result<[i32; 2]> {
        let to = [self.take("x")?, self.take("y")?];
        self.go(Some(to))
    }

    fn seconds(&mut self) -> Result<u64> {
        Ok((self.take::<f64>("duration")? * 1000.0).round() as u64)
    }

    /// Older versions of the tool put a click's modifiers in `key`.
    fn held(&mut self) -> Result<Vec<String>> {
        let chord = self.maybe::<String>("text")?.or(self.maybe("key")?).unwrap_or_default();
        Ok(chord.split('+').filter(|key| !key.is_empty()).map(String::from).collect())
    }

    fn anthropic(&mut self) -> Result<(&'static str, Value)> {
        let name: String = self.take("action")?;
        let mut click = |button, count| {
            Ok((
                "click",
                json!({"at": self.coordinate("coordinate")?, "button": button, "count": count, "modifiers": self.held()?}),
            ))
        };
        Ok(match name.as_str() {
            "left_click" => return click("left", 1),
            "right_click" => return click("right", 1),
            "middle_click" => return click("middle", 1),
            "double_click" => return click("left", 2),
            "triple_click" => return click("left", 3),
            "left_mouse_down" => ("pointer_down", json!({"at": self.coordinate("coordinate")?})),
            "left_mouse_up" => ("pointer_up", json!({"at": self.coordinate("coordinate")?})),
            "left_click_drag" => {
                let (from, to) = (self.coordinate("start_coordinate")?, self.take("coordinate")?);
                ("drag", json!({"from": from, "to": self.go(Some(to))?, "modifiers": self.held()?}))
            }
            "mouse_move" => {
                let to = self.take("coordinate")?;
                ("move", json!({"at": self.go(Some(to))?}))
            }
            "scroll" => {
                let at = self.maybe("coordinate")?;
                let (direction, amount) =
                    (self.take::<String>("scroll_direction")?, self.take::<u32>("scroll_amount")?);
                (
                    "scroll",
                    json!({"at": self.go(at).ok(), "direction": direction, "amount": amount, "modifiers": self.held()?}),
                )
            }
            "type" => ("type", json!({"text": self.take::<String>("text")?})),
            "key" => {
                let keys: Vec<_> = self.take::<String>("text")?.split_whitespace().map(String::from).collect();
                ("press", json!({"keys": keys, "count": self.maybe::<u32>("repeat")?}))
            }
            "hold_key" => ("press", json!({"keys": [self.take::<String>("text")?], "hold_ms": self.seconds()?})),
            "wait" => ("sleep", json!({"duration_ms": self.seconds()?})),
            "screenshot" => ("see", json!({"image": true, "no_elements": true})),
            "zoom" => {
                let [left, top, right, bottom] = self.take::<[i32; 4]>("region")?;
                let region = [left, top, right.saturating_sub(left), bottom.saturating_sub(top)];
                ("see", json!({"image": true, "no_elements": true, "region": region}))
            }
            "cursor_position" => ("pointer_position", json!({})),
            _ => {
                return Err(invalid(
                    "action",
                    format!("Anthropic's computer tool has no action {}.", brief(&name, 40)),
                ));
            }
        })
    }

    fn openai(&mut self) -> Result<(&'static str, Value)> {
        let name: String = self.take("type")?;
        let keys: Vec<_> =
            self.maybe::<Vec<String>>("keys")?.unwrap_or_default().iter().map(|key| key.to_lowercase()).collect();
        Ok(match name.as_str() {
            "click" => match (self.xy()?, self.maybe::<String>("button")?.as_deref()) {
                // Every app that knows these buttons knows these keys for them.
                (_, Some("back")) => ("press", json!({"keys": ["alt+Left"]})),
                (_, Some("forward")) => ("press", json!({"keys": ["alt+Right"]})),
                (at, button) => {
                    let button = button.map(|button| if button == "wheel" { "middle" } else { button });
                    ("click", json!({"at": at, "button": button, "modifiers": keys}))
                }
            },
            "double_click" => ("click", json!({"at": self.xy()?, "count": 2, "modifiers": keys})),
            "move" => ("move", json!({"at": self.xy()?})),
            "drag" => {
                let path = self
                    .take::<Vec<Params>>("path")?
                    .into_iter()
                    .map(|fields| Action { fields, cursor: self.cursor }.xy());
                let path: Vec<_> = path.map(|point| point.map(|[x, y]| format!("{x},{y}"))).collect::<Result<_>>()?;
                let [from, via @ .., to] = &path[..] else {
                    return Err(invalid("path", "A path has at least two points.".into()));
                };
                ("drag", json!({"from": from, "via": via, "to": to, "modifiers": keys}))
            }
            "scroll" => {
                let notches = |pixels: f64| {
                    if pixels == 0.0 { 0 } else { ((pixels.abs() / NOTCH).round().max(1.0) * pixels.signum()) as i32 }
                };
                let (dx, dy) = (self.maybe("scroll_x")?.map_or(0, notches), self.maybe("scroll_y")?.map_or(0, notches));
                ("scroll", json!({"at": self.xy()?, "dx": dx, "dy": dy, "modifiers": keys}))
            }
            "keypress" => ("press", json!({"keys": [keys.join("+")]})),
            "type" => ("type", json!({"text": self.take::<String>("text")?})),
            "wait" => ("sleep", json!({"duration_ms": self.maybe("ms")?.unwrap_or(WAIT_MS)})),
            "screenshot" => ("see", json!({"image": true, "no_elements": true})),
            _ => return Err(invalid("type", format!("OpenAI's computer tool has no action {}.", brief(&name, 40)))),
        })
    }
}

fn invalid(field: &str, message: String) -> Error {
    Code::InvalidArgs.error(message, "Send the action as the vendor's model gave it.").detail("field", field)
}

/// Runs a translated action, with what only the session knows filled in.
pub fn run(cx: &mut Cx, entry: &'static Entry, mut params: Params, cursor: Option<[i32; 2]>) -> Result<Outcome> {
    let (framing, has_target) = {
        let mut session = cx.session();
        session.cursor = cursor;
        (session.last_image.clone(), session.target.is_some())
    };
    if entry.spec.command == "pointer position" {
        let position = cursor.map(|[x, y]| json!({"x": x, "y": y}));
        let text = cursor.map_or("The pointer has not been moved yet.".into(), |[x, y]| format!("X={x},Y={y}"));
        return Ok(Outcome::new(json!({"position": position}), text));
    }
    // With no picture yet, pixels can only be those of the window at its own size.
    if framing.is_some()
        && ["at", "from", "region"].iter().any(|field| params.get(*field).is_some_and(|place| !place.is_null()))
    {
        params.insert("coords".into(), "image".into());
    }
    let targeted = crate::args::Target::FIELDS.iter().any(|field| params.contains_key(*field))
        || cx.batch.as_ref().is_some_and(super::Progress::has_target);
    if params.contains_key("image")
        && !targeted
        && framing.as_ref().map_or(!has_target, |framing| framing.is_of_screen())
    {
        params.insert("screen".into(), 0.into());
    }
    let outcome = entry.parse(&params)?.run(cx);
    // After a zoom, a vendor's coordinates are still those of the whole picture.
    if params.contains_key("region") {
        cx.session().last_image = framing;
    }
    outcome
}
