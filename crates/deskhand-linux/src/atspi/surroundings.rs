//! Tells which web page or frame an element is in, by the address that the browser has for that document.

use super::frame::Frame;
use super::hit_test::ancestry;
use super::object::{DOCUMENT, Handle, offers};
use deskhand_model::{Deadline, Element, Result, Surroundings};

/// Chromium and WebKit have the first, and Firefox the second. A page can change neither beyond its own origin.
const ADDRESS_ATTRIBUTES: [&str; 2] = ["URI", "DocURL"];

impl Frame {
    pub fn surroundings(&self, element: &Element, deadline: &Deadline) -> Result<Surroundings> {
        let object = &Handle::of(element)?.object;
        if !self.toolkit_of(object).is_browser {
            return Ok(Surroundings::Elsewhere);
        }
        let conn = &mut self.app.connection(deadline)?;
        // A document is known by its interface, since a page can give it another role, and so pass for its parent's.
        for outer in ancestry(conn, object)? {
            let Some(interfaces) = conn.ask(|batch| outer.interfaces(batch))? else { break };
            if offers(&interfaces, DOCUMENT) {
                let addresses = conn.ask_each(ADDRESS_ATTRIBUTES, |batch, name| {
                    outer.call::<String>(batch, DOCUMENT, "GetAttributeValue", &name)
                })?;
                return Ok(Surroundings::Page(
                    addresses.into_iter().flatten().find(|own| !own.is_empty()).unwrap_or_default(),
                ));
            }
        }
        Ok(Surroundings::Browser)
    }
}
