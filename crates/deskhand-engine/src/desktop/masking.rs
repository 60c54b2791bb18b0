//! Masks secrets in all that comes from apps, before anything searches, compares, cuts or keeps it. So no selector or
//! predicate can tell what a secret is.

use super::handle::Desktop;
use crate::picture::draw::blot;
use crate::secrets::{Masks, Offsets, Search, Secret, has_mark};
use crate::text::{brief, cut};
use deskhand_model::{Clip, Element, InWindow, Node, OnScreen, Picture, Read, Rect, Role, Text, Window};
use std::time::Duration;

pub struct Masking<'a> {
    desktop: &'a Desktop<'a>,
    pub masks: Masks,
}

impl<'a> Masking<'a> {
    pub(super) fn new(desktop: &'a Desktop<'a>) -> Self {
        let typed = desktop.shared.typed_secrets.lock();
        let stored = desktop.settings.secrets.all().filter_map(|own| Some((own.name.as_str(), own.value.as_deref()?)));
        let masks = Masks::new(stored.chain(typed.values()));
        Self { desktop, masks }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.desktop.shared.typed_secrets.lock().values().any(|(own, _)| own == name)
    }

    pub fn add_value(self, name: &str, value: &str) {
        self.desktop.shared.typed_secrets.lock().add_value(name, value);
    }

    pub fn add_field(&self, field: &Element, name: &str) {
        self.desktop.shared.typed_secrets.lock().add_field(field, name);
    }

    /// A dialog may be of another class than its app, and goes with the app if it is of the same process.
    pub fn is_app_of(&self, secret: &Secret, window: &Window, all: &[Window]) -> bool {
        let Desktop { shared, caller, deadline, .. } = self.desktop;
        let owners = all.iter().filter(|owner| window.is_dialog() && owner.same_app(window));
        owners.chain([window]).any(|own| secret.is_for(own, || shared.installed_apps(caller, deadline.now())))
    }

    /// How a message quotes what the caller has searched for. Beside secrets it does not, since the quote would be masked
    /// if it were a right guess.
    pub fn quote(&self, searched: &str, max_chars: usize, instead: &str) -> String {
        if self.masks.is_empty() { brief(searched, max_chars) } else { instead.into() }
    }

    pub(super) fn window(&self, window: &mut Window) {
        if !self.masks.is_empty() {
            let mut title = window.title.clone();
            self.masks.mask(&mut title);
            window.unmasked_title = (title != window.title).then(|| std::mem::replace(&mut window.title, title));
        }
    }

    pub(super) fn tree(&self, node: &mut Node) {
        if self.masks.is_empty() {
            return;
        }
        // A page may style a part of a value, and the boxes of a code hold a character each.
        for same in node.children.chunk_by_mut(|one, next| one.role == next.role).filter(|same| same.len() > 1) {
            let texts = match same[0].role {
                Role::Text => same.iter_mut().map(|own| &mut own.name).collect(),
                Role::TextField => same.iter_mut().filter_map(|own| own.value.as_mut()).collect(),
                _ => Vec::new(),
            };
            self.masks.mask_across(texts, Search::Plain);
        }
        let others = [&mut node.name, &mut node.description, &mut node.placeholder, &mut node.identifier];
        others.into_iter().chain(&mut node.custom_actions).for_each(|text| self.masks.mask(text));
        self.drop_cut_end(&mut node.name, &mut node.name_unread);
        if let Some(value) = &mut node.value {
            self.content(&node.element, value);
            self.drop_cut_end(value, &mut node.value_unread);
        }
        node.children.iter_mut().for_each(|child| self.tree(child));
    }

    /// A text that was not read to its end may end in the start of a value, which cannot be recognised.
    fn drop_cut_end(&self, text: &mut String, unread: &mut usize) {
        if *unread > 0 {
            let (kept, dropped) = cut(text, text.chars().count().saturating_sub(self.masks.longest()));
            *unread += dropped;
            text.truncate(kept.len());
        }
    }

    /// For what an element holds.
    pub fn content(&self, element: &Element, content: &mut String) -> Offsets {
        let name = self.desktop.shared.typed_secrets.lock().typed_into(element).map(String::from);
        self.masks.mask_by(content, name.as_deref().map_or(Search::Plain, Search::Edited))
    }

    pub(super) fn text(&self, element: &Element, Text { mut content, selection }: Text) -> Text {
        let offsets = self.content(element, &mut content);
        Text { content, selection: selection.map(|real| offsets.shown(real)) }
    }

    pub(super) fn clip(&self, clip: Clip) -> Clip {
        let is_picture = clip.format.starts_with("image/") && !clip.format.ends_with("xml");
        if self.masks.is_empty() || is_picture {
            return clip;
        }
        let original = String::from_utf8_lossy(&clip.bytes);
        let mut text = original.to_string();
        self.masks.mask(&mut text);
        if text == original { clip } else { Clip::new(&clip.format, text.into_bytes()) }
    }

    /// Paints over the elements of a window that show a secret. That costs a read, so until one has been typed, and may
    /// have been copied, only a secret's own app is looked at.
    pub(super) fn picture(&self, picture: &mut Picture, window: &Window, origin: Rect<OnScreen>) {
        const READ_TIMEOUT: Duration = Duration::from_millis(1500);
        let Desktop { backend, deadline, settings, .. } = self.desktop;
        let deadline = deadline.detached(READ_TIMEOUT);
        let all = || if window.is_dialog() { backend.windows(&deadline).unwrap_or_default() } else { Vec::new() };
        let has_typed = self.desktop.shared.typed_secrets.lock().values().next().is_some();
        if !self.masks.is_empty()
            && (has_typed || settings.secrets.all().any(|secret| self.is_app_of(secret, window, &all())))
            && let Ok(mut reading) = backend.read(window, &Read::default(), &deadline)
        {
            self.tree(&mut reading.window);
            marked_areas(&reading.window).into_iter().for_each(|area| blot(picture, area.on_screen(origin)));
        }
    }
}

/// A container is not counted, since its name is a title and is not drawn all over it.
fn marked_areas(parent: &Node) -> Vec<Rect<InWindow>> {
    let areas = |node: &Node| {
        let is_drawn = node.role.is_control() || (node.children.is_empty() && node.role != Role::Document);
        let area =
            if node.bounds.is_some() { node.visible } else { parent.visible.filter(|_| node.role == Role::Text) };
        if is_drawn && node.texts().any(has_mark) { Vec::from_iter(area) } else { marked_areas(node) }
    };
    parent.children.iter().flat_map(areas).collect()
}
