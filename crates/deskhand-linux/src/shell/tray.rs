//! StatusNotifier items and their menus, which are read over D-Bus and so never open on the screen.

use super::{Session, bus_error};
use crate::apps::process;
use crate::dbus::{BUS, Batch, Target};
use deskhand_model::{Code, Element, Error, Node, Result, Role, States, StatusItem};
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::time::Duration;
use zbus::{OwnedObjectPath, OwnedVariant, Variant, as_variant};

const WATCHER: Target = Target { name: "org.kde.StatusNotifierWatcher", path: "/StatusNotifierWatcher" };
const ITEM: &str = "org.kde.StatusNotifierItem";
const MENU: &str = "com.canonical.dbusmenu";
/// For each item, so that one hung app does not hide the others.
const ITEM_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_MENU_DEPTH: i32 = 8;

type Layout = (i32, HashMap<String, OwnedVariant>, Vec<OwnedVariant>);
type ToolTip = (String, Vec<(i32, i32, Vec<u8>)>, String, String);

#[derive(Debug, Eq)]
struct Address {
    name: String,
    path: String,
    menu: Option<String>,
}

// The menu is unknown while the app does not answer, and the item is the same for all that.
impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.path) == (&other.name, &other.path)
    }
}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.path).hash(state);
    }
}

impl Address {
    fn of(item: &StatusItem) -> Result<&Self> {
        item.element.native().ok_or_else(|| Error::internal("The element is not a status item."))
    }

    fn menu(&self) -> Option<Target<'_>> {
        Some(Target { name: &self.name, path: self.menu.as_ref()? })
    }
}

impl Session<'_> {
    pub fn status_items(&mut self) -> Result<Vec<StatusItem>> {
        if !self.has(WATCHER.name)? {
            return Err(Code::NotSupported
                .error("No panel on this desktop shows status items.", "Reach the app through its own window."));
        }
        let listed =
            self.ask(|batch| batch.get::<Vec<String>>(WATCHER, WATCHER.name, "RegisteredStatusNotifierItems"))?;
        listed.unwrap_or_default().iter().filter_map(|listed| self.status_item(listed).transpose()).collect()
    }

    fn status_item(&mut self, listed: &str) -> Result<Option<StatusItem>> {
        let (name, path) = listed.find('/').map_or((listed, "/StatusNotifierItem"), |slash| listed.split_at(slash));
        let Some(pid) = self.ask(|batch| batch.call::<u32>(BUS, BUS.name, "GetConnectionUnixProcessID", &name))? else {
            return Ok(None);
        };
        let (target, app, mut batch) = (Target { name, path }, process::app(pid), Batch::default());
        let texts = ["Id", "Title"].map(|property| batch.get::<String>(target, ITEM, property));
        let (tooltip, menu) =
            (batch.get::<ToolTip>(target, ITEM, "ToolTip"), batch.get::<OwnedObjectPath>(target, ITEM, "Menu"));
        let address = |menu| Element::new(Address { name: name.into(), path: path.into(), menu });
        let Ok(replies) = Session::open(self.deadline)?.bus.run(&batch, &self.deadline.at_most(ITEM_TIMEOUT)) else {
            let tooltip = "(the app does not answer)".into();
            return Ok(Some(StatusItem {
                element: address(None),
                id: app.name.clone(),
                title: String::new(),
                tooltip,
                app,
            }));
        };
        let [id, title] = texts.map(|text| replies.get(text).unwrap_or_default());
        let tooltip =
            replies.get(tooltip).map(|(.., title, body)| format!("{title} {body}").trim().into()).unwrap_or_default();
        let menu = replies.get(menu).map(|path| path.to_string()).filter(|path| path != "/" && path != "/NO_DBUSMENU");
        Ok(Some(StatusItem { element: address(menu), id, title, tooltip, app }))
    }

    pub fn status_menu(&mut self, item: &StatusItem) -> Result<Vec<Node>> {
        let Some(menu) = Address::of(item)?.menu() else { return Ok(Vec::new()) };
        let read = |session: &mut Self| {
            let layout = session.ask(|batch| {
                batch.call::<(u32, Layout)>(menu, MENU, "GetLayout", &(0, MAX_MENU_DEPTH, Vec::<&str>::new()))
            })?;
            Ok(layout.and_then(|(_, root)| node(root)).map(|root| root.children).unwrap_or_default())
        };
        // Apps fill a menu when they are told that it is about to show.
        self.ask(|batch| batch.call_void(menu, MENU, "AboutToShow", &0))?;
        let entries: Vec<Node> = read(self)?;
        let mut batch = Batch::default();
        let unfilled = entries.iter().filter(|entry| entry.is(States::POPUP) && entry.children.is_empty());
        if unfilled
            .filter_map(|entry| entry.element.native::<i32>())
            .map(|id| batch.call_void(menu, MENU, "AboutToShow", id))
            .count()
            == 0
        {
            return Ok(entries);
        }
        self.bus.run(&batch, self.deadline).map_err(bus_error)?;
        read(self)
    }

    pub fn click(&mut self, item: &StatusItem, entry: Option<&Element>) -> Result<()> {
        let address = Address::of(item)?;
        self.deadline.check()?;
        let answer = self.ask(|batch| match (entry.and_then(Element::native::<i32>), address.menu()) {
            (Some(id), Some(menu)) => {
                batch.call_void(menu, MENU, "Event", &(id, "clicked", as_variant::Serialize(&0), 0u32))
            }
            _ => batch.call_void(Target { name: &address.name, path: &address.path }, ITEM, "Activate", &(0, 0)),
        });
        match answer {
            Ok(None) => Err(Code::NotSupported
                .error("The item does not support that click.", "Name an entry of its menu with --path.")),
            // No reply is needed: the click may have made the app quit or run a modal dialog.
            _ => Ok(()),
        }
    }
}

fn node((id, properties, children): Layout) -> Option<Node> {
    let get = |name: &str| properties.get(name).map(|value| &**value);
    let text = |name| if let Some(Variant::Str(text)) = get(name) { text.as_str() } else { "" };
    if text("type") == "separator" || get("visible") == Some(&false.into()) {
        return None;
    }
    let mut node = Node::new(Element::new(id), Role::MenuItem);
    node.name = text("label").split("__").map(|part| part.replace('_', "")).collect::<Vec<_>>().join("_");
    node.states.set(States::DISABLED, get("enabled") == Some(&false.into()));
    node.states.set(States::CHECKABLE, !text("toggle-type").is_empty());
    node.states.set(States::CHECKED, node.is(States::CHECKABLE) && get("toggle-state") == Some(&1.into()));
    node.states.set(States::POPUP, text("children-display") == "submenu");
    node.children = children.into_iter().filter_map(|child| self::node(Layout::try_from(child).ok()?)).collect();
    Some(node)
}
