//! The control that a walk of native widgets looks for.

use super::phrase::Phrase;
use crate::atspi::walk::item::Candidate;
use crate::toolkits::Toolkit;
use deskhand_model::{Filter, Read, Role};

pub struct Wanted {
    pub role: Role,
    pub phrase: Phrase,
}

pub struct Skim {
    pub wanted: Wanted,
    /// What the walk has passed over as out of view.
    pub skipped: Vec<Candidate>,
}

impl Skim {
    /// `None` unless a request looks only for a control, in a native toolkit.
    pub fn of(request: &Read, toolkit: &Toolkit) -> Option<Self> {
        let [Filter::Name { role: Some(role), name, .. }] = &request.filters[..] else { return None };
        // The name is sought as a part, since GTK 4 may say it twice.
        (role.is_control() && !toolkit.is_browser && !request.menus && request.root.is_none())
            .then(|| Self { wanted: Wanted { role: *role, phrase: Phrase::new(name, false) }, skipped: Vec::new() })
    }
}
