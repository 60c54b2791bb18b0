//! Reads what the elements of a walk say: values, labels, identifiers and actions.

use super::app::App;
use super::native::{self, State, is_standard_action};
use super::object::{ACCESSIBLE, ACTION, Handle, Object, Part, TEXT, VALUE, offers};
use super::toolkit::{Toolkit, is_class_name, shortcut, undoubled};
use super::walk::{Item, Walk};
use crate::dbus::{Batch, Pending};
use deskhand_model::{Result, Role, States, number_text};
use std::sync::atomic::Ordering;

/// Characters of a value that a walk reads; `Tree::text` gives the rest.
const MAX_VALUE: i32 = 1 << 16;
const MAX_ACTIONS: i32 = 12;
const LABELLED_BY: u32 = 2;

/// What the first round has shown to be worth asking in the second.
#[derive(Default)]
struct Leads {
    interfaces: Vec<String>,
    label: Option<Object>,
    actions: i32,
}

impl Walk<'_> {
    pub fn describe(&mut self) -> Result<()> {
        let fresh = self.described..self.items.len();
        let leads = self.read_labels(fresh.start)?;
        self.read_values(fresh.start, leads)?;
        self.read_shortcuts(fresh.start)?;
        self.described = fresh.end;
        Ok(())
    }

    fn read_labels(&mut self, first: usize) -> Result<Vec<Leads>> {
        let (toolkit, doubles) = (self.toolkit, self.link.app.doubles_names.load(Ordering::Relaxed));
        let mut batch = Batch::default();
        let has_ids = self.link.app.has_ids;
        let mut pending = Vec::new();
        for item in &self.items[first..] {
            let Item { object, node, scope, .. } = item;
            let role = node.role;
            let own = Handle::of(&node.element)?.part == Part::Whole;
            let control = role.is_control() && own;
            let detailed = control || (self.request.details && own && item.native != native::STATIC);
            let unnamed = node.name.is_empty() || (toolkit == Toolkit::Gtk4 && is_class_name(&node.name));
            let labelled = !toolkit.is_browser()
                && match role {
                    // GTK 3 and Qt name a combobox after its value.
                    Role::Combobox => true,
                    Role::Canvas | Role::Progress | Role::List | Role::Table | Role::Tree => unnamed,
                    _ => {
                        control
                            && (unnamed || (toolkit == Toolkit::Gtk4 && !doubles && undoubled(&node.name).is_some()))
                    }
                };
            // The Action interface is certain only on these; elsewhere GTK 3 would log an error for the question.
            let acts = match role {
                // A GTK 4 button has a click and nothing else.
                Role::Button | Role::Link => own && !toolkit.is_browser() && toolkit != Toolkit::Gtk4,
                Role::Group | Role::Image | Role::List => scope.web && toolkit == Toolkit::Chromium,
                _ => false,
            };
            let clickable = scope.web
                && matches!(role, Role::Group | Role::Image | Role::Canvas | Role::Cell | Role::Row | Role::ListItem);
            pending.push((
                self.has_value(item).then(|| self.inventory.interfaces(object, &mut batch)),
                labelled.then(|| object.relations(&mut batch)),
                (self.request.details && own || (unnamed && (control || role == Role::Image)))
                    .then(|| self.inventory.description(object, &mut batch)),
                (detailed && has_ids).then(|| object.get::<String>(&mut batch, ACCESSIBLE, "AccessibleId")),
                ((detailed && scope.web) || (unnamed && role == Role::TextField))
                    .then(|| object.attributes(&mut batch)),
                acts.then(|| object.action_count(&mut batch)),
                clickable.then(|| object.action_name(&mut batch, 0)),
            ));
        }
        let replies = self.link.run(&batch)?;
        let mut leads = Vec::new();
        for (item, (interfaces, relations, description, id, attributes, actions, first_action)) in
            self.items[first..].iter_mut().zip(pending)
        {
            let node = &mut item.node;
            let mut attributes = replies.get(attributes).unwrap_or_default();
            let placeholder = attributes.remove("placeholder-text").or(attributes.remove("placeholder"));
            node.identifier = replies.get(id).or(attributes.remove("id")).unwrap_or_default();
            node.description =
                replies.get(description).filter(|text: &String| !text.is_empty()).or(placeholder).unwrap_or_default();
            if toolkit == Toolkit::Qt && node.description.starts_with('<') {
                node.description = without_tags(&node.description);
            }
            // Firefox opens a file dialog only for a real click.
            if toolkit == Toolkit::Firefox
                && node.role == Role::Button
                && attributes.get("tag").is_some_and(|tag| tag == "input")
            {
                node.states |= States::WANTS_INPUT;
            }
            if attributes.get("xml-roles").is_some_and(|role| role == "switch") {
                node.role = Role::Switch;
            }
            if replies.get(first_action).is_some_and(|name: String| name == "click") {
                node.states |= States::CLICKABLE;
            }
            let relations = replies.get(relations).unwrap_or_default();
            let label = relations
                .into_iter()
                .find(|(kind, _)| *kind == LABELLED_BY)
                .and_then(|(_, labels)| labels.into_iter().next());
            leads.push(Leads {
                interfaces: replies.get(interfaces).unwrap_or_default(),
                label,
                actions: replies.get(actions).unwrap_or(0),
            });
        }
        Ok(leads)
    }

    fn has_value(&self, item: &Item) -> bool {
        match item.node.role {
            // GTK 4 would answer with the password.
            _ if item.node.is(States::SECURE) => false,
            Role::Slider | Role::Progress | Role::ScrollBar => true,
            Role::Cell => !item.scope.web,
            Role::Group => item.native == native::PARAGRAPH && !item.scope.web,
            Role::StatusBar | Role::Text | Role::Heading => item.scope.office,
            role => role.holds_text(),
        }
    }

    fn read_values(&mut self, first: usize, leads: Vec<Leads>) -> Result<()> {
        let mut batch = Batch::default();
        let mut pending = Vec::new();
        for (item, leads) in self.items[first..].iter().zip(&leads) {
            let Item { object, node, .. } = item;
            let ranged = matches!(node.role, Role::Slider | Role::Progress | Role::SpinButton | Role::ScrollBar)
                && offers(&leads.interfaces, VALUE);
            let textual = offers(&leads.interfaces, TEXT)
                && !matches!(node.role, Role::Slider | Role::Progress | Role::ScrollBar);
            // Firefox has no objects for plain text.
            let hypertext = self.toolkit == Toolkit::Firefox
                && item.scope.web
                && !node.role.is_control()
                && node.role != Role::Image
                && !node.role.is_collection();
            // A cell of GTK 3 that is a checkbox differs from any other only in its first action.
            let toggle = node.role == Role::Cell
                && self.toolkit == Toolkit::Gtk3
                && !textual
                && offers(&leads.interfaces, ACTION);
            let named_actions = if toggle {
                1
            } else if leads.actions > 1 && !item.scope.web {
                leads.actions.min(MAX_ACTIONS)
            } else {
                0
            };
            let actions: Vec<Pending<String>> =
                (0..named_actions).map(|index| object.action_name(&mut batch, index)).collect();
            pending.push((
                ranged.then(|| object.value(&mut batch, "CurrentValue")),
                textual.then(|| object.text_length(&mut batch)),
                hypertext.then(|| object.text(&mut batch, -1)),
                leads.label.as_ref().map(|label| self.inventory.name(label, &mut batch)),
                actions,
            ));
        }
        let replies = self.link.run(&batch)?;
        let mut lengths = Vec::new();
        for ((index, leads), (number, length, hypertext, label, actions)) in (first..).zip(leads).zip(pending) {
            let item = &mut self.items[index];
            item.hypertext = replies.get(hypertext).unwrap_or_default();
            item.node.value = replies.get(number).map(number_text);
            name_by_label(item, self.link.app, replies.get(label));
            let actions: Vec<_> = actions.into_iter().filter_map(|name| replies.get(name)).collect();
            note_actions(item, self.toolkit, leads.actions, actions);
            match replies.get(length) {
                Some(length @ 1..) => lengths.push((index, length)),
                Some(_) if item.node.role.holds_text() => drop(item.node.value.get_or_insert_default()),
                _ => {}
            }
        }
        let texts = self.link.ask_each(&lengths, |batch, (index, length)| {
            self.items[*index].object.text(batch, MAX_VALUE.min(*length))
        })?;
        for ((index, length), text) in lengths.into_iter().zip(texts) {
            let node = &mut self.items[index].node;
            self.text_bytes += text.as_ref().map_or(0, String::len);
            node.value = text;
            node.value_unread = (length - MAX_VALUE).max(0) as usize;
        }
        self.place_runs(first)?;
        self.read_embedded(first)
    }

    fn read_shortcuts(&mut self, first: usize) -> Result<()> {
        // GTK 4 has the shortcut in a label, and answers this with the space bar.
        let wanted = self.request.menus && self.toolkit != Toolkit::Gtk4;
        let items: Vec<_> = (first..self.items.len())
            .filter(|index| {
                wanted
                    && self.items[*index].node.role == Role::MenuItem
                    && !self.items[*index].node.is(States::DISABLED)
            })
            .collect();
        let bindings = self.link.ask_each(&items, |batch, index| {
            self.items[*index].object.call::<String>(batch, ACTION, "GetKeyBinding", &0)
        })?;
        for (index, binding) in items.into_iter().zip(bindings) {
            let node = &mut self.items[index].node;
            node.shortcut = shortcut(&binding.unwrap_or_default(), self.toolkit, &node.name);
        }
        Ok(())
    }

    /// Asks where each stretch of Firefox's text between a container's children lies.
    fn place_runs(&mut self, first: usize) -> Result<()> {
        let mut runs = Vec::new();
        let in_view = |item: &Item| item.node.visible.is_some() && item.hypertext.contains('\u{fffc}');
        for index in (first..self.items.len()).filter(|index| in_view(&self.items[*index])) {
            let mut start = 0;
            for (order, text) in self.items[index].hypertext.split('\u{fffc}').enumerate() {
                let end = start + text.encode_utf16().count() as i32;
                runs.extend((!text.trim().is_empty()).then_some((index, order, (start, end, 0u32))));
                start = end + 1;
            }
        }
        let places = self.link.ask_each(&runs, |batch, (index, _, range)| {
            self.items[*index].object.call(batch, TEXT, "GetRangeExtents", range)
        })?;
        for ((index, order, _), place) in runs.into_iter().zip(places) {
            let item = &mut self.items[index];
            item.runs.extend(place.and_then(|extents| item.scope.mapping.rect(extents)).map(|bounds| (order, bounds)));
        }
        Ok(())
    }

    /// In a browser, the value of a <select> or of rich text lies in its children.
    fn read_embedded(&mut self, first: usize) -> Result<()> {
        for item in self.items[first..].iter_mut().filter(|item| item.scope.web) {
            let embeds = item.node.value.as_ref().is_some_and(|value| value.contains('\u{fffc}'));
            if item.node.role == Role::Combobox && !item.state.contains(State::EDITABLE) {
                item.node.value = super::text::chosen_option(&mut self.link, &item.object)?.or(item.node.value.take());
            } else if embeds {
                item.node.value = Some(super::text::flattened(&mut self.link, &item.object)?);
            }
        }
        Ok(())
    }
}

/// Qt's tooltips may be rich text.
fn without_tags(markup: &str) -> String {
    let text = markup.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    text.collect::<Vec<_>>().join(" ").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

fn name_by_label(item: &mut Item, app: &App, label: Option<String>) {
    let (node, toolkit) = (&mut item.node, app.toolkit);
    if toolkit == Toolkit::Gtk4 && node.role != Role::Text && is_class_name(&node.name) {
        node.name.clear();
    }
    if node.role == Role::Combobox && matches!(toolkit, Toolkit::Gtk3 | Toolkit::Qt) {
        node.value = Some(std::mem::take(&mut node.name));
    }
    // GTK 3 describes a slider by its value.
    if node.role == Role::Slider && node.description.trim().parse::<f64>().is_ok() {
        node.description.clear();
    }
    let label = label.filter(|label| !(toolkit == Toolkit::Gtk4 && label.starts_with("Gtk") && is_class_name(label)));
    match undoubled(&node.name) {
        Some(half)
            if toolkit == Toolkit::Gtk4
                && node.role.is_control()
                && (label.is_some() || app.doubles_names.load(Ordering::Relaxed)) =>
        {
            app.doubles_names.fetch_or(label.as_deref() == Some(half), Ordering::Relaxed);
            node.name = half.into();
        }
        _ if toolkit == Toolkit::Gtk4 && !node.name.is_empty() => {}
        _ => node.name = label.unwrap_or(std::mem::take(&mut node.name)),
    }
}

fn note_actions(item: &mut Item, toolkit: Toolkit, count: i32, names: Vec<String>) {
    /// Chromium gives every element a default action and a context menu; any more are for scrolling.
    const ON_EVERY_ELEMENT: i32 = 2;
    let node = &mut item.node;
    let has = |wanted: &str| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
    if node.role == Role::Cell && has("toggle") {
        node.role = Role::Checkbox;
        node.states = (node.states - States::SELECTABLE) | States::CHECKABLE;
    }
    // Qt's Toggle sends no `clicked` signal, and its InsertText skips a line edit's validator and `textEdited`.
    let line_edit = node.role.holds_text() && !node.is(States::MULTILINE);
    if toolkit == Toolkit::Qt && (node.is(States::CHECKABLE) || line_edit) {
        node.states |= States::WANTS_INPUT;
    }
    if has("showmenu") {
        node.states |= States::POPUP;
    }
    if item.scope.web
        && toolkit == Toolkit::Chromium
        && count > ON_EVERY_ELEMENT
        && matches!(node.role, Role::Group | Role::List)
    {
        node.states |= States::SCROLLS;
    }
    node.custom_actions = names.into_iter().filter(|name| !is_standard_action(name)).collect();
    node.custom_actions.sort();
}
