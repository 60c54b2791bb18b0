//! The flag groups that operations share, and the parsers of their values.

use crate::tree::address::Address;
use clap::{Args, ValueEnum, value_parser};
use deskhand_model::{Button, Code, Key, Result, Window, WindowId};
use serde::{Deserialize, Serialize};
use std::str::FromStr;
use std::time::Duration;

// A doc comment on a flattened group would replace the command's own, so these have plain comments.

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Target")]
pub struct Target {
    /// App name or id, or PID:n
    #[arg(long, conflicts_with = "pid")]
    pub app: Option<String>,
    /// Process id
    #[arg(long)]
    pub pid: Option<u32>,
    /// Window id, as in w-123
    #[arg(long, value_name = "ID", conflicts_with_all = ["window_title", "window_index"])]
    pub window_id: Option<WindowId>,
    /// Any part of the window's title
    #[arg(long, value_name = "TEXT")]
    pub window_title: Option<String>,
    /// The nth matching window, front to back, from 0
    #[arg(long, value_name = "N")]
    pub window_index: Option<u32>,
}

// The element that an operation is about.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Element")]
pub struct Aim {
    /// Element: a ref (e12), role:name (button:Save), or an exact name or identifier
    #[arg(long, value_name = "ADDRESS")]
    pub on: Option<Address>,
    /// The element in your own words, if JEV is on
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["on", "root", "nth", "near", "snapshot"])]
    pub describe: Option<String>,
    #[command(flatten)]
    pub within: Within,
}

// The same, where the address may also stand alone.
#[derive(Args, Clone, Debug, Default)]
pub struct Subject {
    /// Same as --on
    #[arg(conflicts_with_all = ["on", "describe"], help_heading = "Element")]
    address: Option<Address>,
    #[command(flatten)]
    aim: Aim,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Element")]
pub struct Within {
    /// Look only inside this ref
    #[arg(long, value_name = "REF", value_parser = Address::only_ref)]
    pub root: Option<Address>,
    /// Take the nth match, from 1
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub nth: Option<u32>,
    /// Take the match in the same row or group as this text
    #[arg(long, value_name = "TEXT")]
    pub near: Option<String>,
    /// Refuse a ref that this snapshot (an id, or latest) did not show
    #[arg(long, value_name = "ID")]
    pub snapshot: Option<String>,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Element")]
pub struct At {
    /// A point instead of an element, from the top left of the window
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, conflicts_with_all = ["on", "describe"])]
    pub at: Option<Numbers<2>>,
    /// What the coordinates are in: window (default), screen, or image (pixels of the last picture)
    #[arg(long, hide_possible_values = true)]
    pub coords: Option<Coords>,
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Action")]
pub struct Acting {
    /// How long the element may take to appear and be enabled [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub wait_for: Option<Duration>,
    /// Afterwards, wait until this element exists
    #[arg(long, value_name = "ADDRESS")]
    pub until: Option<Address>,
    /// Afterwards, wait until this element is gone
    #[arg(long, value_name = "ADDRESS")]
    pub until_gone: Option<Address>,
    /// Fail if the effect cannot be seen
    #[arg(long)]
    pub strict: bool,
    /// Use the person's own pointer and keyboard; focus and pointer are given back
    #[arg(long)]
    pub foreground: bool,
    /// With --foreground: refuse unless the window has the focus already
    #[arg(long, requires = "foreground")]
    pub no_auto_focus: bool,
    /// With --foreground: go to the window's workspace for the action, and come back
    #[arg(long, requires = "foreground", conflicts_with = "bring_to_current_space")]
    pub space_switch: bool,
    /// With --foreground: move the window to the current workspace first
    #[arg(long, requires = "foreground")]
    pub bring_to_current_space: bool,
    /// With --foreground: how long the window may take to get the focus [default: 5s]
    #[arg(long, value_name = "TIME", value_parser = duration, requires = "foreground")]
    pub focus_timeout: Option<Duration>,
}

// An app, which may also be named by itself.
#[derive(Args)]
pub struct Named {
    /// The app, as for --app
    #[arg(conflicts_with_all = ["app", "pid"])]
    name: Option<String>,
    #[command(flatten)]
    target: Target,
}

// For an operation whose purpose is to disturb.
#[derive(Args)]
pub struct Disturbing {
    /// Needed, since the person will notice
    #[arg(long)]
    foreground: bool,
}

impl Named {
    pub fn target(&self) -> Target {
        Target { app: self.name.clone().or(self.target.app.clone()), ..self.target.clone() }
    }
}

impl Disturbing {
    pub fn check(&self) -> Result<Duration> {
        let refused = || {
            Code::ForegroundRequired
                .error("This takes the person's focus or changes what they see.", "Pass --foreground.")
        };
        self.foreground.then_some(Duration::ZERO).ok_or_else(refused)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Coords {
    #[default]
    Window,
    Screen,
    Image,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    #[default]
    Auto,
    Accessibility,
    Events,
    Pointer,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum ButtonName {
    #[default]
    Left,
    Right,
    Middle,
}

/// Numbers between commas, as in `10,20`. Fractions are rounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numbers<const N: usize>(pub [i32; N]);

/// JSON, as text.
#[derive(Clone, Debug)]
pub struct Json(pub String);

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl Target {
    /// The names of its parameters.
    pub const FIELDS: [&str; 5] = ["app", "pid", "window_id", "window_title", "window_index"];

    pub fn of(window: &Window) -> Self {
        Self { window_id: Some(window.id), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.app.is_none()
            && self.pid.is_none()
            && self.window_id.is_none()
            && self.window_title.is_none()
            && self.window_index.is_none()
    }
}

impl Aim {
    pub fn is_given(&self) -> bool {
        self.on.is_some() || self.describe.is_some()
    }

    pub fn check(&self) -> Result<()> {
        let Within { root, nth, near, .. } = &self.within;
        if self.on.is_none() && (root.is_some() || nth.is_some() || near.is_some()) {
            return Err(Code::InvalidArgs.error(
                "--root, --nth and --near narrow an address, and there is none.",
                "Add one, such as --on button:Delete.",
            ));
        }
        Ok(())
    }
}

impl Subject {
    pub fn required(&self) -> Result<Aim> {
        Some(self.aim()).filter(Aim::is_given).ok_or_else(|| {
            Code::InvalidArgs.error("No element is named.", "Give an address such as e12 or textfield:Name.")
        })
    }

    pub fn aim(&self) -> Aim {
        Aim { on: self.address.clone().or(self.aim.on.clone()), ..self.aim.clone() }
    }
}

impl Acting {
    pub const WAIT: Duration = Duration::from_secs(2);
    /// After text outside the layout, a window manager may be busy with the keymap for seconds.
    pub const FOCUS: Duration = Duration::from_secs(5);

    pub fn time(&self) -> Duration {
        self.wait_for.unwrap_or_default() + self.focus_timeout.unwrap_or_default()
    }
}

impl From<ButtonName> for Button {
    fn from(name: ButtonName) -> Self {
        match name {
            ButtonName::Left => Self::Left,
            ButtonName::Right => Self::Right,
            ButtonName::Middle => Self::Middle,
        }
    }
}

impl<const N: usize> FromStr for Numbers<N> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |part: &str| {
            part.trim().parse::<f64>().ok().filter(|number| number.abs() <= 1e6).map(|number| number.round() as i32)
        };
        let numbers =
            text.split(',').map(number).collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok());
        numbers.map(Self).ok_or_else(|| {
            format!("give {N} numbers between commas, as in {}", ["10", "20", "300", "200", "2"][..N].join(","))
        })
    }
}

pub fn duration(text: &str) -> Result<Duration, String> {
    const LONGEST: Duration = Duration::from_secs(3600);
    let (number, seconds) = match (text.strip_suffix("ms"), text.strip_suffix('s')) {
        (Some(number), _) => (number, 0.001),
        (None, Some(number)) => (number, 1.0),
        (None, None) => (text, 0.001),
    };
    let number =
        number.parse::<f64>().ok().filter(|_| number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'));
    match number.map(|number| Duration::from_micros((number * seconds * 1e6).round() as u64)) {
        Some(duration) if duration <= LONGEST => Ok(duration),
        Some(_) => Err("the longest time is 3600s".into()),
        None => Err("a time looks like 500ms or 1.5s; a bare number is milliseconds".into()),
    }
}

pub fn modifier(text: &str) -> Result<Key, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|key: &Key| key.is_modifier())
        .ok_or("the modifiers are shift, ctrl, alt, super and cmd")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn what_is_no_time_is_refused() {
        for bad in ["", "s", "-1", "1e3", "inf", "5m", "1 s", "99999999999999999999999"] {
            assert!(duration(bad).is_err(), "{bad}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_time_reads_the_same_in_each_unit(millis in 0u64..3_600_000) {
            for text in [format!("{millis}"), format!("{millis}ms"), format!("{}.{:03}s", millis / 1000, millis % 1000)] {
                prop_assert_eq!(duration(&text), Ok(Duration::from_millis(millis)));
            }
        }

        #[test]
        fn points_keep_their_signs(x in -9999..9999, y in -9999..9999) {
            prop_assert_eq!(format!("{x}, {y}").parse(), Ok(Numbers([x, y])));
            let three = format!("{x},{y},0");
            prop_assert!(three.parse::<Numbers<2>>().is_err());
        }
    }
}
