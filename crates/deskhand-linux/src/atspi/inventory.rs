//! What an app says of all its objects in one call, which saves five calls for each that a walk visits.
//!
//! It is asked anew for every read. It is no reliable tree, so the walk still asks for children, and asks an object
//! that is not listed for everything.

use super::app::Link;
use super::object::{ACCESSIBLE, Object};
use super::toolkit::Toolkit;
use crate::dbus::{Batch, Pending, Target};
use deskhand_model::{Reach, Read, Result};
use std::collections::HashMap;
use std::sync::atomic::Ordering;

/// Listing an object costs the app about a fifth of what asking it does.
const WORTH: u32 = 4;

/// An object, its app, its parent, its index and number of children, interfaces, name, role, description and state.
type Listed = (Object, Object, Object, i32, i32, Vec<String>, String, u32, String, Vec<u32>);

#[derive(Default)]
pub struct Inventory(HashMap<Object, Listed>);

impl Inventory {
    /// Its cost follows the whole app, so it is taken only where the last read visited a fair share of that.
    pub fn take(link: &mut Link, request: &Read) -> Result<Self> {
        let app = link.app;
        let (listed, visited) = (app.listed.load(Ordering::Relaxed), app.visited.load(Ordering::Relaxed));
        let pays = match app.toolkit {
            Toolkit::Gtk3 | Toolkit::Gtk4 => visited > 0 && listed <= visited.saturating_mul(WORTH),
            Toolkit::Chromium => request.reach != Reach::InView && request.root.is_none(),
            _ => false,
        };
        if !pays {
            return Ok(Self::default());
        }
        let cache = Target { name: &app.root.bus, path: "/org/a11y/atspi/cache" };
        let items = link.ask(|batch| batch.call::<Vec<Listed>>(cache, "org.a11y.atspi.Cache", "GetItems", &()))?;
        app.listed.store(items.as_ref().map_or(u32::MAX, |items| items.len() as u32), Ordering::Relaxed);
        Ok(Self(items.into_iter().flatten().map(|item| (item.0.clone(), item)).collect()))
    }

    fn of<T>(&self, object: &Object, part: impl FnOnce(&Listed) -> Option<T>) -> Option<Pending<T>> {
        self.0.get(object).and_then(part).map(Pending::known)
    }

    pub fn child_count(&self, object: &Object, batch: &mut Batch) -> Pending<i32> {
        // An object that makes its children on demand lists -1.
        self.of(object, |item| Some(item.4).filter(|count| *count >= 0)).unwrap_or_else(|| object.child_count(batch))
    }

    pub fn children(&self, object: &Object, batch: &mut Batch) -> Pending<Vec<Object>> {
        self.of(object, |item| (item.4 == 0).then(Vec::new)).unwrap_or_else(|| object.children(batch))
    }

    pub fn interfaces(&self, object: &Object, batch: &mut Batch) -> Pending<Vec<String>> {
        self.of(object, |item| Some(item.5.clone())).unwrap_or_else(|| object.interfaces(batch))
    }

    pub fn name(&self, object: &Object, batch: &mut Batch) -> Pending<String> {
        self.of(object, |item| Some(item.6.clone())).unwrap_or_else(|| object.name(batch))
    }

    pub fn role(&self, object: &Object, batch: &mut Batch) -> Pending<u32> {
        self.of(object, |item| Some(item.7)).unwrap_or_else(|| object.role(batch))
    }

    pub fn description(&self, object: &Object, batch: &mut Batch) -> Pending<String> {
        self.of(object, |item| Some(item.8.clone())).unwrap_or_else(|| object.get(batch, ACCESSIBLE, "Description"))
    }

    pub fn state(&self, object: &Object, batch: &mut Batch) -> Pending<Vec<u32>> {
        self.of(object, |item| Some(item.9.clone())).unwrap_or_else(|| object.state(batch))
    }
}
