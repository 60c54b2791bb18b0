//! Values that a caller may have typed by name, and may never see: where each may go, and how it is found in a text.

mod find;
mod masks;
mod origin;
mod typed;

pub use masks::{Masks, Offsets, Search, WHOLE_MARK, has_mark};
pub use origin::Origin;
pub use typed::TypedSecrets;

use crate::text::{name_list, word};
use deskhand_model::{Code, Error, ErrorKind, Program, Result, Surroundings, Window};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;

const MAX_CHARS: usize = 4096;

/// As it is stored. It has no `Debug`, so that no log can show it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Secret {
    pub name: String,
    pub app: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// In place of `value`: a program and its arguments that print it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Secrets {
    /// The caller's.
    pub own: Vec<Secret>,
    /// The daemon's, if it has another config. They are masked, and cannot be typed.
    pub others: Vec<Secret>,
    /// A folder with an empty file for each secret from a command that has been typed on this desktop. From those, the
    /// next daemon knows which values it must fetch in order to mask them.
    pub typed: Option<PathBuf>,
}

impl Secrets {
    pub fn all(&self) -> impl Iterator<Item = &Secret> {
        self.own.iter().chain(&self.others)
    }

    pub fn named(&self, name: &str) -> Result<&Secret> {
        self.own.iter().find(|secret| secret.name == name).ok_or_else(|| {
            let names = name_list(self.own.iter().map(|secret| &secret.name));
            let hint = "Name one of those. Only the person can add one, with `deskhand config secret set`.";
            Code::InvalidArgs
                .error(format!("There is no such secret. There are: {names}."), hint)
                .kind(ErrorKind::Secret)
        })
    }
}

impl Secret {
    pub const NAME_RULE: &str = "up to 64 letters, digits and -_.@, with a letter or digit first";

    /// A name is also that of a file, and a part of what stands for the value.
    pub fn is_name(name: &str) -> bool {
        name.len() <= 64
            && name.starts_with(char::is_alphanumeric)
            && name.chars().all(|own| own.is_alphanumeric() || "-_.@".contains(own))
    }

    /// Why a value cannot be a secret, if it cannot. A tab or a line break would be typed as a key that leaves the field.
    pub fn fault_of(value: &str) -> Option<&'static str> {
        match value {
            _ if value.trim().is_empty() => Some("is empty"),
            _ if value.contains(char::is_control) => Some("has several lines, a tab or another control character"),
            _ if value.chars().count() > MAX_CHARS => Some("is longer than 4,096 characters"),
            _ => None,
        }
    }

    /// What is wrong with one that was stored, in words that quote none of it.
    pub fn fault(&self) -> Option<String> {
        if !Self::is_name(&self.name) {
            return Some(format!("the field `name` must have {}", Self::NAME_RULE));
        }
        if self.value.is_none() == self.command.is_empty() {
            return Some("there must be either `value` or `command`".into());
        }
        Self::fault_of(self.value.as_ref()?).map(|fault| format!("the field `value` {fault}"))
    }

    /// Whether its app has one of these names.
    pub fn is_for_any(&self, names: &[String]) -> bool {
        names.iter().any(|name| name.to_lowercase() == self.app.to_lowercase())
    }

    /// Whether a window is its app's. Unlike `--app`, it takes no part of a name, since a browser names the window of a
    /// web app after the site.
    pub(crate) fn is_for(&self, window: &Window, installed: impl FnOnce() -> Arc<[Program]>) -> bool {
        self.is_for_any(&window.app.aliases)
            || installed().iter().any(|program| self.is_for_any(&program.names) && program.has_window(window))
    }

    pub(crate) fn permit_surroundings(&self, surroundings: &Surroundings) -> Result<()> {
        let page = match surroundings {
            Surroundings::Page(address) if !is_browsers_own(address) => Origin::of(address),
            Surroundings::Elsewhere => None,
            _ => return Err(self.refusal("the keys would go to the browser itself, and not to a page")),
        };
        match (&self.origin, page) {
            (Some(own), Some(page)) if *own != page => Err(self.refusal(&format!("the field belongs to {page}"))),
            (Some(_), None) => Err(self.refusal("the field is in no page whose origin can be told")),
            _ => Ok(()),
        }
    }

    pub(crate) fn refusal(&self, why: &str) -> Error {
        let origin = self.origin.as_ref().map(|origin| format!("{origin} in ")).unwrap_or_default();
        let message = format!("The secret {} is only for {origin}{}, and {why}.", self.name, word(&self.app));
        let hint = "Type it into a field there. Only the person can store it for another place.";
        Code::PolicyDenied.error(message, hint).kind(ErrorKind::Secret)
    }
}

/// Browsers draw parts of themselves as pages, such as the search box of a new tab.
fn is_browsers_own(address: &str) -> bool {
    let is_frame = ["about:blank", "about:srcdoc"].iter().any(|own| address.starts_with(own));
    ["chrome:", "chrome-untrusted:", "devtools:", "about:"].iter().any(|scheme| address.starts_with(scheme))
        && !is_frame
}
