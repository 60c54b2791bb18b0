//! Decides which of the elements that a walk finds are drawn, and where.

use super::Walk;
use super::item::{Candidate, Item, Scope};
use crate::atspi::object::Part;
use crate::dbus::Batch;
use crate::toolkits::native::{self, State};
use crate::toolkits::{self, Coordinates, Extents, Native, Observation, Toolkit, Visibility};
use deskhand_model::{InWindow, Node, Reach, Rect, Result, Role, States};

const EVERYWHERE: Rect<InWindow> = Rect::new(-(1 << 20), -(1 << 20), 1 << 21, 1 << 21);

/// A candidate, with what it has answered so far.
struct Probe {
    candidate: Candidate,
    toolkit: &'static Toolkit,
    role: Option<u32>,
    state: Option<State>,
    extents: Option<Extents>,
    bounds: Option<Rect<InWindow>>,
}

impl Walk<'_> {
    /// Keeps the candidates that are to be read, as items. The first call to each is the one that rules out the most
    /// candidates.
    pub fn admit(&mut self, chunk: Vec<Candidate>) -> Result<()> {
        let mut probes: Vec<_> = chunk.into_iter().map(|candidate| self.probe(candidate)).collect();
        let mut batch = Batch::default();
        let mut first_call = |Probe { candidate, toolkit, .. }: &Probe| match toolkit.tree.reports_showing {
            true => (Some(self.cache.state(&candidate.object, &mut batch)), None),
            false => (None, Some(candidate.object.extents(&mut batch, toolkit.windows.coordinates))),
        };
        let pending: Vec<_> = probes.iter().map(&mut first_call).collect();
        let replies = self.conn.run(&batch)?;
        for (probe, (state, extents)) in probes.iter_mut().zip(pending) {
            (probe.state, probe.extents) = (replies.get(state).map(State::from), replies.get(extents));
        }
        for siblings in probes.chunk_by(|a, b| a.candidate.parent == b.candidate.parent) {
            self.offset_children(siblings);
        }
        probes.retain_mut(|probe| {
            let mapping = self.items[probe.candidate.parent].scope.mapping;
            probe.bounds = probe.extents.and_then(|extents| mapping.rect(extents));
            (probe.state.is_some() || !probe.toolkit.tree.reports_showing) && self.keeps(probe).is_some()
        });

        let mut batch = Batch::default();
        let mut second_call = |probe: &Probe| {
            let (object, coordinates) = (&probe.candidate.object, self.coordinates(probe));
            let by_state = probe.toolkit.tree.reports_showing;
            let to_check = probe.extents.filter(|extents| self.may_be_hidden_page(probe, *extents, &probes));
            (
                self.cache.role(object, &mut batch),
                (!by_state).then(|| self.cache.state(object, &mut batch)),
                by_state.then(|| object.extents(&mut batch, coordinates)),
                to_check.map(|extents| object.contains_centre(&mut batch, extents, coordinates)),
            )
        };
        let pending: Vec<_> = probes.iter().map(&mut second_call).collect();
        let replies = self.conn.run(&batch)?;
        for (mut probe, (role, state, extents, drawn)) in probes.into_iter().zip(pending) {
            probe.role = replies.get(role);
            probe.state = probe.state.or(replies.get(state).map(State::from));
            probe.extents = probe.extents.or(replies.get(extents));
            if replies.get(drawn) == Some(false) {
                probe.extents = probe.extents.map(|(x, y, ..)| (x, y, 0, 0));
            }
            self.add(probe);
        }
        Ok(())
    }

    fn probe(&self, candidate: Candidate) -> Probe {
        let (object, parent) = (&candidate.object, &self.items[candidate.parent]);
        let is_embedded = object.bus != parent.object.bus && !parent.object.is_plug();
        let toolkit = if is_embedded { toolkits::of_embedded(object.target().path) } else { parent.scope.toolkit };
        if object.bus != parent.object.bus {
            self.conn.app.embedded.lock().insert(object.bus.clone(), toolkit);
        }
        Probe { candidate, toolkit, role: None, state: None, extents: None, bounds: None }
    }

    /// The root of an embedded process uses its host's coordinate type.
    fn coordinates(&self, probe: &Probe) -> Coordinates {
        let host = self.items[probe.candidate.parent].scope.toolkit;
        if probe.candidate.object.is_plug() { host } else { probe.toolkit }.windows.coordinates
    }

    /// Corrects the mapping that these siblings inherit. It takes effect only once for each parent.
    fn offset_children(&mut self, siblings: &[Probe]) {
        let parent = &mut self.items[siblings[0].candidate.parent];
        if let Some(offset) = siblings[0].toolkit.tree.child_offset
            && let Some(extents) = parent.extents.take()
        {
            let children: Vec<_> = siblings.iter().filter_map(|probe| probe.extents).collect();
            let (dx, dy) = offset(extents, parent.as_native(), &children);
            parent.scope.mapping = parent.scope.mapping.moved_by_units(dx, dy);
        }
    }

    /// A stack lays its pages over each other, and a revealer has one child. Children side by side are all drawn.
    fn may_be_hidden_page(&self, probe: &Probe, (x, y, width, height): Extents, probes: &[Probe]) -> bool {
        let parent = &self.items[probe.candidate.parent];
        if !probe.toolkit.tree.contains_only_if_drawn || parent.scope.unpruned {
            return false;
        }
        let own = Rect::<InWindow>::new(x, y, width, height);
        let siblings = probes.iter().filter(|other| other.candidate.parent == probe.candidate.parent);
        let (apart, overlapping): (Vec<_>, Vec<_>) = siblings
            .filter_map(|other| other.extents)
            .partition(|(x, y, width, height)| Rect::new(*x, *y, *width, *height).intersect(own).is_none());
        parent.node.role != Role::Group || apart.len() < 2 || overlapping.len() > 1
    }

    /// If nothing is left of a window or a document that is on screen, its toolkit's states are wrong in some way that
    /// we do not know. What they ruled out is then judged again, by its extents alone.
    pub fn reconsider_hidden(&mut self) {
        let mut has_content = vec![false; self.items.len()];
        for (index, Item { node, parent, .. }) in self.items.iter().enumerate().skip(1).rev() {
            has_content[index] |= node.off_screen > 0;
            has_content[*parent] |= has_content[index] || node.role.is_control() || !node.name.is_empty();
        }
        for candidate in std::mem::take(&mut self.hidden) {
            let is_bare = |outer: usize| {
                let Item { node, scope, .. } = &self.items[outer];
                !has_content[outer]
                    && scope.wanted
                    && node.visible.is_some()
                    && (outer == 0 || node.role == Role::Document)
            };
            if self.window.on_screen && self.ancestry(candidate.parent).any(is_bare) {
                self.items[candidate.parent].scope.unpruned = true;
                self.queue.push_back(candidate);
            }
        }
    }

    /// Whether to keep a candidate, given what is known so far. Those that are dropped as off screen are counted.
    fn keeps(&mut self, probe: &Probe) -> Option<Visibility> {
        let Candidate { object, parent: at, order, .. } = &probe.candidate;
        let parent = &self.items[*at];
        let mut visibility = self.visibility(probe);
        // Until its role is known, what lies outside the window may be a popup.
        let may_be_popup = |bounds: Rect<InWindow>| match probe.role {
            _ if self.popup_at(bounds).is_some() => true,
            _ if bounds.is_empty() => false,
            Some(role) => self.is_unlisted_popover(native::role(role, probe.state.unwrap_or_default()), *at, *order),
            None => self.has_unlisted_popovers(),
        };
        if visibility == Visibility::OffScreen && probe.bounds.is_some_and(may_be_popup) {
            visibility = Visibility::Shown;
        }
        let is_chosen = self.path.contains(object) || self.opened.contains(object);
        let named = is_chosen || parent.node.is(States::SHEET) || self.in_named_line(*at);
        if parent.scope.web && visibility != Visibility::Shown && !parent.scope.whole && !named {
            self.pruned.out_of_view.push((object.clone(), *at));
        }
        match visibility {
            Visibility::OffScreen if !parent.scope.whole && !named => {
                self.items[*at].node.off_screen += 1;
                self.note_skipped(&probe.candidate);
                None
            }
            Visibility::Hidden => {
                self.hidden.push(probe.candidate.clone());
                None
            }
            _ => Some(visibility),
        }
    }

    fn observation<'a>(&'a self, probe: &Probe) -> Observation<'a> {
        let parent = &self.items[probe.candidate.parent];
        Observation {
            role: probe.role,
            state: probe.state.unwrap_or(State::VISIBLE),
            extents: probe.extents,
            bounds: probe.bounds,
            parent: &parent.node,
            parent_native: parent.as_native(),
            is_listed: !self.linked.contains(&probe.candidate.object),
            in_wanted_menu: parent.scope.in_bar && (self.request.menus || self.path.contains(&probe.candidate.object)),
            scrolled: parent.scope.scrolled,
            minimized: self.window.minimized,
        }
    }

    fn visibility(&self, probe: &Probe) -> Visibility {
        let (seen, scope) = (self.observation(probe), &self.items[probe.candidate.parent].scope);
        if scope.unpruned {
            let is_drawn = |bounds: Rect<InWindow>| bounds.intersect(scope.clip).is_some_and(|part| part.area() > 1);
            let kept = seen.role.is_none() || seen.bounds.is_some_and(is_drawn);
            return if kept { Visibility::Shown } else { Visibility::Hidden };
        }
        (probe.toolkit.tree.visibility)(&seen).unwrap_or_else(|| by_general_rules(&seen, probe.toolkit, scope.clip))
    }

    fn add(&mut self, mut probe: Probe) {
        let Some(native) = probe.role else { return };
        let scope = self.place(&mut probe, native);
        let Some(visibility) = self.keeps(&probe) else { return };
        let parent = &self.items[probe.candidate.parent];
        let Candidate { object, order, handle, parent: at } = probe.candidate;
        let mut state = probe.state.unwrap_or_default();
        if visibility == Visibility::Shown {
            state = (state | State::SHOWING) - State::DEFUNCT;
        }
        // A browser may show the list of a closed <select> as if it were open.
        let in_closed_box = parent.native == native::COMBO_BOX && !parent.state.contains(State::EXPANDED);
        if scope.toolkit.is_browser && in_closed_box && native == native::MENU {
            return;
        }

        let role = if parent.native == native::SCROLL_BAR { Role::ScrollBar } else { native::role(native, state) };
        let element = handle.map_or_else(|| object.element(Part::Whole), |cell| cell.object.element(cell.part));
        let mut node = Node::new(element, role);
        node.states = native::states(native, role, state);
        node.states.set(States::OFFSCREEN, visibility == Visibility::OffScreen);
        node.states.set(States::UNCLIPPED, node.is(States::PAGE) && scope.toolkit.tree.hides_scroll_areas);
        node.bounds = probe.bounds.filter(|bounds| !bounds.is_empty());
        (scope.toolkit.tree.correct)(
            &mut node,
            Native { role: native, state: probe.state.unwrap_or_default(), in_page: scope.web },
        );
        let mut item = Item { native, state, extents: probe.extents, ..Item::new(object, at, order, node, scope) };
        self.narrow_scope(&mut item);
        if native == native::DOCUMENT_WEB && !item.scope.whole && item.scope.wanted && !parent.scope.web {
            self.pruned.pages.push(self.items.len());
        }
        self.items.push(item);
    }

    /// Finds a probe's bounds, and gives the scope in which they hold.
    fn place(&self, probe: &mut Probe, native: u32) -> Scope {
        let parent = &self.items[probe.candidate.parent];
        probe.toolkit = toolkits::of_child(probe.toolkit, native);
        let mut scope = Scope { depth: parent.scope.depth + 1, toolkit: probe.toolkit, ..parent.scope };
        if native == native::DOCUMENT_WEB {
            (scope.mapping, scope.web) =
                (scope.mapping.in_page(probe.toolkit, probe.extents.zip(parent.extents)), true);
        }
        probe.bounds = probe.extents.and_then(|extents| scope.mapping.rect(extents));
        if probe.candidate.object.is_plug() && probe.toolkit.windows.coordinates == Coordinates::Window {
            // ATK gives a socket the extents of its parent, so they serve only where there are no screen coordinates.
            let on_screen = probe.bounds.filter(|_| self.coordinates(probe) == Coordinates::Screen);
            probe.bounds = on_screen.or(parent.node.bounds);
            if let Some(host) = probe.bounds {
                scope.mapping = scope.mapping.inside(host);
                self.conn.app.plugs.lock().insert(probe.candidate.object.target().path.into(), host);
            }
            return scope;
        }
        if let Some(real) = (probe.toolkit.tree.true_bounds)(&self.observation(probe)) {
            let reported = probe.bounds.replace(real).unwrap_or(real);
            scope.mapping = scope.mapping.moved(real.x - reported.x, real.y - reported.y);
        }
        scope
    }

    /// Works out what of an item is visible, and what its children inherit.
    fn narrow_scope(&self, Item { node, scope, native, state, object, parent, order, .. }: &mut Item) {
        let role = node.role;
        // A panel that lies under a popup may have its size, but reaches out from under it.
        let is_inside = |popup: &Rect<InWindow>| {
            let shared =
                |own: Rect<InWindow>| own.intersect(*popup).is_some_and(|part| part.area() * 10 >= own.area() * 9);
            role != Role::Group || node.bounds.is_some_and(shared)
        };
        let popup = node.bounds.filter(|_| !role.is_control()).and_then(|bounds| self.popup_at(bounds));
        if let Some(popup) = popup.filter(is_inside) {
            scope.clip = popup;
            node.states |= States::OVERLAY;
        } else if role == Role::Menu
            && (scope.toolkit.is_browser || ((scope.in_bar || self.local) && self.window.has_menu_open()))
        {
            // Its items lie in a popup, whatever clips the menu bar.
            scope.clip = EVERYWHERE;
        } else if self.is_unlisted_popover(role, *parent, *order) {
            scope.clip = EVERYWHERE;
        }
        node.visible = node.bounds.filter(|_| !node.is(States::OFFSCREEN)).and_then(|own| own.intersect(scope.clip));

        scope.in_bar |= role == Role::MenuBar && !scope.web;
        scope.whole |= scope.in_bar && self.request.menus;
        // What a page shows cannot be told from roles and names alone.
        scope.whole |= self.opened.contains(object) || (scope.web && self.skim.is_some());
        // Pages and paragraphs are not widgets, and there may be thousands.
        if role == Role::Document && !scope.web {
            scope.whole = self.request.reach == Reach::Everything;
        }
        let scrolls = node.is(States::SCROLLS) || *native == native::VIEWPORT || (role.is_collection() && !scope.web);
        // The items of such a menu are chosen without a pointer, so those that are scrolled away are in reach too.
        let is_menu = |outer: usize| self.items[outer].node.role == Role::Menu;
        let is_in_menu = || self.has_unlisted_popovers() && !scope.web && self.ancestry(*parent).any(is_menu);
        if (scrolls || (scope.toolkit.tree.clips)(node)) && !is_in_menu() {
            scope.clip = node.visible.unwrap_or(scope.clip);
            scope.scrolled |= scrolls;
        }
        // Children of these that are not showing are closed or hidden, never merely scrolled away.
        if matches!(role, Role::Menu | Role::Combobox) || (role == Role::Tab && !state.contains(State::SELECTED)) {
            scope.scrolled = false;
        }
        scope.wanted |= self.request.root.as_ref() == Some(&node.element);
        // A named element is checked against the text of its row, so the row is read whole.
        scope.whole |= self.path.contains(object)
            && (role.is_item() || (self.request.through.contains(&node.element) && node.is(States::OFFSCREEN)));
    }
}

fn by_general_rules(seen: &Observation, toolkit: &Toolkit, clip: Rect<InWindow>) -> Visibility {
    // Something may be SHOWING without being VISIBLE, and is then not drawn.
    if seen.state.contains(State::DEFUNCT) || !seen.state.contains(State::VISIBLE) {
        return Visibility::Hidden;
    }
    if toolkit.tree.reports_showing && !seen.state.contains(State::SHOWING) {
        return match seen.parent_native.role {
            _ if seen.in_wanted_menu => Visibility::OffScreen,
            // A scroll pane's own children are its scroll bars.
            native::SCROLL_PANE => Visibility::Hidden,
            _ => seen.out_of_view(),
        };
    }
    match seen.bounds {
        // In a browser, children may overflow a parent that has no size, and SHOWING is to be trusted.
        _ if toolkit.is_browser => Visibility::Shown,
        Some(bounds)
            if bounds.is_empty() && (seen.parent.role.is_collection() || seen.parent.is(States::OFFSCREEN)) =>
        {
            seen.out_of_view()
        }
        Some(bounds) if bounds.is_empty() => Visibility::Hidden,
        Some(bounds) if bounds.intersect(clip).is_none() => Visibility::OffScreen,
        // A table may say SHOWING of every cell, and have no place for those out of view.
        None if seen.extents.is_some() && seen.scrolled => Visibility::OffScreen,
        _ => Visibility::Shown,
    }
}
