use crate::secrets::Masks;
use deskhand_model::{Browser, CdpEndpoint, Deadline, Evaluated, Logged, Result, Tab};
use std::sync::Arc;

/// A browser's remote control, for reading. What changes a page goes through the sender.
pub struct BrowserLink {
    pub(super) browser: Arc<dyn Browser>,
    pub(super) deadline: Deadline,
    pub(super) masks: Masks,
}

impl BrowserLink {
    pub fn endpoint(&self) -> CdpEndpoint {
        self.browser.endpoint()
    }

    pub fn tabs(&self) -> Result<Vec<Tab>> {
        let mut tabs = self.browser.tabs(&self.deadline)?;
        for Tab { title, url, dialog, .. } in &mut tabs {
            let message = dialog.as_mut().map(|dialog| &mut dialog.message);
            [title, url].into_iter().chain(message).for_each(|text| self.masks.mask(text));
        }
        Ok(tabs)
    }

    /// Runs a script of ours, which must change nothing.
    pub fn query(&self, tab: &Tab, script: &str) -> Result<Evaluated> {
        self.evaluate(tab, script, false)
    }

    pub(super) fn evaluate(&self, tab: &Tab, script: &str, harmless: bool) -> Result<Evaluated> {
        let mut result = self.browser.evaluate(&tab.id, script, harmless, &self.deadline)?;
        match &mut result {
            Evaluated::Gave(value) => self.masks.mask_json(value),
            Evaluated::Threw(why) => self.masks.mask(why),
            Evaluated::NotHarmless => {}
        }
        Ok(result)
    }

    pub fn has_secrets(&self) -> bool {
        !self.masks.is_empty()
    }

    pub fn console(&self, tab: &Tab) -> Result<Vec<Logged>> {
        let mut all = self.browser.console(&tab.id, &self.deadline)?;
        all.iter_mut().for_each(|logged| self.masks.mask(&mut logged.text));
        Ok(all)
    }
}
