//! Reads all of a GTK app's objects with one `Cache.GetItems` call, which saves five calls for each object that a walk
//! visits.
//!
//! The call is repeated for every read. An object that it does not list is queried directly. Browsers list nothing of a
//! page that loaded after we first connected, and Qt lists nothing at all.

use crate::atspi::app::AppConnection;
use crate::atspi::object::{ACCESSIBLE, ACTION, Object, SELECTION, TEXT, VALUE};
use crate::dbus::{Batch, Pending, Target};
use crate::toolkits::CacheTrust;
use deskhand_model::Result;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use zbus::{Message, ObjectPath};

/// Listing an object costs the app about a fifth of what querying it does.
const MAX_LISTED_PER_VISITED: u32 = 4;
/// The interfaces that a walk asks about.
const WANTED_INTERFACES: [&str; 4] = [ACTION, SELECTION, TEXT, VALUE];

struct Listed {
    parent: Arc<str>,
    index: i32,
    /// -1 if it creates its children on demand.
    child_count: i32,
    interfaces: [bool; WANTED_INTERFACES.len()],
    name: String,
    role: u32,
    description: String,
    state: Vec<u32>,
}

#[derive(Default)]
pub struct Cache {
    bus: Option<Arc<str>>,
    by_path: HashMap<Arc<str>, Listed>,
    /// The children that name each object as their parent, with their indices.
    child_lists: HashMap<Arc<str>, Vec<(i32, Arc<str>)>>,
}

fn decode(reply: &Message) -> Option<HashMap<Arc<str>, Listed>> {
    type Reference<'a> = (&'a str, ObjectPath<'a>);
    type Item<'a> =
        (Reference<'a>, Reference<'a>, Reference<'a>, i32, i32, Vec<&'a str>, &'a str, u32, &'a str, Vec<u32>);
    let listed = |((_, path), _, (_, parent), index, child_count, offered, name, role, description, state): Item| {
        let (parent, name, description) = (parent.as_str().into(), name.into(), description.into());
        let interfaces = WANTED_INTERFACES.map(|interface| offered.contains(&interface));
        (path.as_str().into(), Listed { parent, index, child_count, interfaces, name, role, description, state })
    };
    Some(reply.body().deserialize::<Vec<Item>>().ok()?.into_iter().map(listed).collect())
}

impl Cache {
    /// The cost grows with the whole app, so the call is made only if the last read visited a fair share of its
    /// objects, counting the `extra` ones that this read will visit.
    pub fn take(conn: &mut AppConnection, extra: u32) -> Result<Self> {
        let app = conn.app;
        let (listed, visited) = (app.listed.load(Ordering::Relaxed), app.visited.load(Ordering::Relaxed));
        if app.toolkit.tree.cache == CacheTrust::Nothing
            || visited == 0
            || listed > visited.saturating_add(extra).saturating_mul(MAX_LISTED_PER_VISITED)
        {
            return Ok(Self::default());
        }
        let cache = Target { name: &app.root.bus, path: "/org/a11y/atspi/cache" };
        let items =
            conn.ask(|batch| batch.call_void(cache, "org.a11y.atspi.Cache", "GetItems", &()).decode_with(decode))?;
        app.listed.store(items.as_ref().map_or(u32::MAX, |items| items.len() as u32), Ordering::Relaxed);
        let mut taken = Self { bus: Some(app.root.bus.clone()), by_path: items.unwrap_or_default(), ..Self::default() };
        for (path, item) in taken.by_path.iter().filter(|_| app.toolkit.tree.cache == CacheTrust::ObjectsAndChildren) {
            taken.child_lists.entry(item.parent.clone()).or_default().push((item.index, path.clone()));
        }
        taken.child_lists.values_mut().for_each(|children| children.sort_unstable());
        Ok(taken)
    }

    pub fn is_taken(&self) -> bool {
        self.bus.is_some()
    }

    fn of<T>(&self, object: &Object, part: impl FnOnce(&Listed) -> Option<T>) -> Option<Pending<T>> {
        let listed = self.by_path.get(object.target().path).filter(|_| self.bus.as_ref() == Some(&object.bus));
        listed.and_then(part).map(Pending::known)
    }

    pub fn child_count(&self, object: &Object, batch: &mut Batch) -> Pending<i32> {
        self.of(object, |item| Some(item.child_count).filter(|count| *count >= 0))
            .unwrap_or_else(|| object.child_count(batch))
    }

    /// The list has extra and missing items, so its children are trusted only if their indices are exactly those
    /// expected.
    pub fn children(&self, object: &Object, batch: &mut Batch) -> Pending<Vec<Object>> {
        let children = self.child_lists.get(object.target().path).map_or(&[][..], Vec::as_slice);
        let whole =
            |item: &Listed| item.child_count >= 0 && children.iter().map(|(index, _)| *index).eq(0..item.child_count);
        self.of(object, |item| whole(item).then(|| children.iter().map(|(_, path)| object.sibling(path)).collect()))
            .unwrap_or_else(|| object.children(batch))
    }

    pub fn interfaces(&self, object: &Object, batch: &mut Batch) -> Pending<Vec<String>> {
        let names = |item: &Listed| {
            WANTED_INTERFACES.into_iter().zip(item.interfaces).filter(|own| own.1).map(|own| own.0.into()).collect()
        };
        self.of(object, |item| Some(names(item))).unwrap_or_else(|| object.interfaces(batch))
    }

    pub fn name(&self, object: &Object, batch: &mut Batch) -> Pending<String> {
        self.of(object, |item| Some(item.name.clone())).unwrap_or_else(|| object.name(batch))
    }

    pub fn role(&self, object: &Object, batch: &mut Batch) -> Pending<u32> {
        self.of(object, |item| Some(item.role)).unwrap_or_else(|| object.role(batch))
    }

    pub fn description(&self, object: &Object, batch: &mut Batch) -> Pending<String> {
        self.of(object, |item| Some(item.description.clone()))
            .unwrap_or_else(|| object.get(batch, ACCESSIBLE, "Description"))
    }

    pub fn state(&self, object: &Object, batch: &mut Batch) -> Pending<Vec<u32>> {
        self.of(object, |item| Some(item.state.clone())).unwrap_or_else(|| object.state(batch))
    }
}
