//! Names a window in a way that holds on another desktop: by its app, and if need be by a part of its title.

use super::inputs::Inputs;
use super::step::fields;
use crate::locate::matching::{matching, pick};
use crate::protocol::args::Target;
use crate::protocol::request::Params;
use crate::protocol::values::Name;
use deskhand_model::Window;
use serde_json::json;

pub struct Naming<'a> {
    pub window: &'a Window,
    /// All that were open with it.
    pub windows: &'a [Window],
}

impl<'a> Naming<'a> {
    fn target(&self, title: Option<&str>) -> Target {
        Target {
            app: Some(Name(self.window.app.name.clone())),
            window_title: title.map(Name::from),
            ..Target::default()
        }
    }

    /// The windows that its app's name fits.
    pub fn siblings(&self) -> Vec<&Window> {
        matching(&self.target(None), self.windows, false).unwrap_or_default()
    }

    /// The first part of its title that no other window of the app has. The parts of a title are such as the document and
    /// the app. A document's folder and the mark for unsaved changes are left out, since they differ from run to run.
    pub fn title(&self, inputs: &Inputs) -> Option<&'a str> {
        let whole = self.window.title.as_str();
        let parts = whole.split(" - ").flat_map(|part| part.split(" — ")).flat_map(|part| part.split(" – "));
        let bare = parts
            .filter_map(|part| part.rsplit(['/', '\\']).next())
            .map(|part| part.trim_matches(['*', '•', '●', ' ']));
        let fits_alone = |part: &&str| {
            let found = matching(&self.target(Some(part)), self.windows, false).unwrap_or_default();
            !part.is_empty() && found.iter().map(|own| own.id).eq([self.window.id])
        };
        let fitting: Vec<_> = bare.chain([whole]).filter(fits_alone).collect();
        fitting.iter().find(|part| inputs.spell("", part).is_some()).or(fitting.first()).copied()
    }

    pub fn params(&self, title: Option<&str>, inputs: &mut Inputs) -> Params {
        let title = title.map(|title| inputs.spell_or_hide("", title));
        fields(json!({"app": inputs.spell_or_hide("", &self.window.app.name), "window_title": title}))
    }

    /// A dialog is always named by its title, so that input that is meant for it never reaches the window behind it.
    pub fn shortest(&self, inputs: &mut Inputs) -> Params {
        let siblings = self.siblings();
        let is_alone = siblings.len() <= 1;
        let title = self.title(inputs).filter(|_| !is_alone || self.window.is_dialog());
        let mut params = self.params(title, inputs);
        let is_picked =
            self.window.modal && pick(&self.target(None), self.windows).is_ok_and(|own| own.id == self.window.id);
        if title.is_none() && !is_alone && !is_picked {
            let place = siblings.iter().position(|own| own.id == self.window.id);
            params.extend(fields(json!({"window_index": place})));
        }
        params
    }
}
