//! An app made of attributes, on a display left of the primary one.

use crate::ax::{Answer, Ax, Fault, Value};
use crate::tree::Reader;
use deskhand_model::*;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

#[derive(Clone)]
pub struct Fake(Arc<Mutex<Inner>>);

#[derive(Default)]
struct Inner {
    attributes: HashMap<String, Value<Fake>>,
    settable: Vec<String>,
    actions: Vec<(String, Answer<()>)>,
    fault: Option<Fault>,
    number: Option<u32>,
    log: Vec<String>,
    calls: usize,
}

pub fn place() -> Window {
    Window::new(
        WindowId(1),
        "Form".into(),
        App { name: "form".into(), pid: 7, aliases: Vec::new() },
        Rect::new(-500, 100, 400, 300),
    )
}

pub fn window() -> Fake {
    Fake::app().add("AXWindow").placed(-500.0, 100.0).with("AXSize", Value::Size(400.0, 300.0))
}

pub fn patience() -> Deadline {
    Deadline::after(std::time::Duration::from_secs(20))
}

pub fn read(root: &Fake, request: &Read) -> Result<Node> {
    Reader { window: &place(), root: root.clone(), reach: request.reach }.read(request, &patience())
}

pub fn flat(mut node: Node) -> Vec<Node> {
    let children = std::mem::take(&mut node.children);
    std::iter::once(node).chain(children.into_iter().flat_map(flat)).collect()
}

impl Fake {
    pub fn app() -> Self {
        Self(Arc::default()).text("AXRole", "AXApplication")
    }

    fn inner(&self) -> MutexGuard<'_, Inner> {
        self.0.lock().unwrap()
    }

    fn call(&self) -> Answer<MutexGuard<'_, Inner>> {
        let mut inner = self.inner();
        inner.calls += 1;
        inner.fault.map_or(Ok(inner), Err)
    }

    pub fn add(&self, role: &str) -> Self {
        let child = Self::app().text("AXRole", role).with("AXParent", Value::Element(self.clone()));
        if let Value::List(list) = self.inner().attributes.entry("AXChildren".into()).or_insert(Value::List(Vec::new()))
        {
            list.push(child.clone());
        }
        child.placed(-490.0, 110.0).with("AXSize", Value::Size(20.0, 20.0))
    }

    pub fn with(self, name: &str, value: Value<Self>) -> Self {
        self.inner().attributes.insert(name.into(), value);
        self
    }

    pub fn text(self, name: &str, text: &str) -> Self {
        self.with(name, Value::Text(text.into()))
    }

    pub fn placed(self, x: f64, y: f64) -> Self {
        self.with("AXPosition", Value::Point(x, y))
    }

    pub fn settable(self, name: &str) -> Self {
        self.inner().settable.push(name.into());
        self
    }

    pub fn action(self, name: &str, answer: Answer<()>) -> Self {
        self.inner().actions.push((name.into(), answer));
        self
    }

    pub fn fails(self, fault: Fault) -> Self {
        self.inner().fault = Some(fault);
        self
    }

    pub fn numbered(self, number: u32) -> Self {
        self.inner().number = Some(number);
        self
    }

    /// The actions and writes that reached it.
    pub fn log(&self) -> Vec<String> {
        self.inner().log.clone()
    }

    pub fn calls(&self) -> usize {
        self.inner().calls
    }
}

impl Ax for Fake {
    fn attributes(&self, names: &[&str]) -> Answer<Vec<Value<Self>>> {
        let inner = self.call()?;
        Ok(names.iter().map(|name| inner.attributes.get(*name).cloned().unwrap_or(Value::None)).collect())
    }

    fn count(&self, name: &str) -> Answer<usize> {
        self.slice(name, 0..usize::MAX).map(|all| all.len())
    }

    fn slice(&self, name: &str, range: Range<usize>) -> Answer<Vec<Self>> {
        let all = self.call()?.attributes.get(name).cloned().ok_or(Fault::NO_ATTRIBUTE)?.list();
        Ok(all.into_iter().take(range.end).skip(range.start).collect())
    }

    fn actions(&self) -> Answer<Vec<String>> {
        Ok(self.call()?.actions.iter().map(|(name, _)| name.clone()).collect())
    }

    fn perform(&self, action: &str) -> Answer<()> {
        let mut inner = self.call()?;
        inner.log.push(action.into());
        inner.actions.iter().find(|(name, _)| name == action).map_or(Err(Fault::NO_ACTION), |(_, answer)| *answer)
    }

    fn is_settable(&self, name: &str) -> bool {
        self.inner().settable.iter().any(|own| own == name)
    }

    fn set(&self, name: &str, value: Value<Self>) -> Answer<()> {
        self.call()?.log.push(format!("set {name}"));
        self.is_settable(name).then(|| drop(self.clone().with(name, value))).ok_or(Fault::NO_ATTRIBUTE)
    }

    fn application(&self) -> Self {
        let parent = self.inner().attributes.get("AXParent").and_then(Value::element);
        parent.map_or(self.clone(), |parent| parent.application())
    }

    fn window_id(&self) -> Option<u32> {
        self.inner().number
    }

    fn at(&self, _: Point<OnScreen>) -> Option<Self> {
        None
    }
}

impl PartialEq for Fake {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Fake {}

impl Hash for Fake {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl std::fmt::Debug for Fake {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        Arc::as_ptr(&self.0).fmt(f)
    }
}
