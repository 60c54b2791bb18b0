//! Finds which elements a window has, breadth first, with each question asked of a whole level at once.
//!
//! An app spends 20 to 130 µs on a call, so the cost of a read is the number of calls. Each round therefore asks
//! only what the round before has shown to be needed.

use super::app::{Link, gone};
use super::frame::{Frame, Mapping, Placement};
use super::inventory::Inventory;
use super::native::{self, State};
use super::object::{Extents, Handle, Object, Part};
use super::page::{LONG, Pruned};
use super::toolkit::{Toolkit, is_class_name};
use crate::dbus::Batch;
use deskhand_model::{Code, Deadline, InWindow, Node, Reach, Read, Reading, Rect, Result, Role, States, Window};
use std::collections::{HashSet, VecDeque};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// Elements per round, so that a walk that runs out of time keeps most of its work.
const CHUNK: usize = 512;
/// What is found is of no use until it is described, so that does not wait long, nor behind a flood of new finds.
const SLOW: Duration = Duration::from_millis(50);
const MAX_ELEMENTS: usize = 60_000;
const MAX_DEPTH: usize = 200;
const MAX_TEXT_BYTES: usize = 16 << 20;
/// More children than this are never asked for in one call.
const MAX_CHILDREN: i32 = 20_000;
const EVERYWHERE: Rect<InWindow> = Rect::new(-(1 << 20), -(1 << 20), 1 << 21, 1 << 21);

pub struct Walk<'a> {
    pub link: Link<'a>,
    pub inventory: Inventory,
    pub toolkit: Toolkit,
    pub request: &'a Read,
    pub window: &'a Window,
    /// As in `Placement`.
    pub local: bool,
    pub items: Vec<Item>,
    pub queue: VecDeque<Candidate>,
    /// The elements that the request names, and their ancestors.
    pub path: HashSet<Object>,
    pub seen: HashSet<Object>,
    pub pruned: Pruned,
    /// Items before this one have their content.
    pub described: usize,
    /// Of all the names and values so far.
    pub text_bytes: usize,
}

pub struct Item {
    pub object: Object,
    pub parent: usize,
    /// Its place among its siblings.
    pub order: usize,
    pub native: u32,
    pub state: State,
    pub node: Node,
    /// What its children inherit.
    pub scope: Scope,
    /// Firefox's text of a container, with U+FFFC for each child.
    pub hypertext: String,
    /// Where the stretches of that text lie.
    pub runs: Vec<(usize, Rect<InWindow>)>,
}

pub struct Candidate {
    pub object: Object,
    pub parent: usize,
    pub order: usize,
    /// The sheet and the place in it, for a cell.
    pub handle: Option<Handle>,
}

#[derive(Clone, Copy)]
pub struct Scope {
    pub mapping: Mapping,
    pub clip: Rect<InWindow>,
    pub depth: usize,
    /// Inside something that scrolls, where not showing means out of view rather than hidden.
    pub scrolled: bool,
    /// Read what is out of view too.
    pub whole: bool,
    /// At or below the root that was asked for.
    pub wanted: bool,
    pub web: bool,
    /// Inside a menu bar, whose closed menus can be read and used.
    pub in_bar: bool,
    /// Inside LibreOffice's own widgets.
    pub office: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Shown,
    OffScreen,
    Hidden,
}

struct Probe {
    candidate: Candidate,
    state: Option<State>,
    extents: Option<Extents>,
}

impl Frame {
    pub fn read(&self, place: &Placement, request: &Read, deadline: &Deadline) -> Result<Reading> {
        let mut link = self.app.link(deadline)?;
        let (mapping, mut window) = (self.mapping(&mut link, place)?, place.window.clone());
        for popup in window.popups.iter_mut().filter(|_| place.local) {
            let Rect { x, y, width, height, .. } = popup.bounds;
            popup.bounds = mapping.rect((x, y, width, height)).unwrap_or_default();
        }
        let scope = Scope {
            mapping,
            clip: place.window.content(),
            depth: 0,
            scrolled: false,
            whole: request.reach != Reach::InView,
            wanted: request.root.is_none(),
            web: false,
            in_bar: false,
            office: false,
        };
        let mut node = Node::new(self.object.element(Part::Whole), Role::Window);
        (node.bounds, node.visible) = (Some(scope.clip), Some(scope.clip));
        node.states.set(States::WANTS_ATTENTION, self.toolkit() == Toolkit::Chromium);
        let root = Item::new(self.object.clone(), 0, 0, node, scope);
        let mut walk = Walk {
            inventory: Inventory::take(&mut link)?,
            link,
            toolkit: self.toolkit(),
            request,
            window: &window,
            local: place.local,
            items: vec![root],
            queue: VecDeque::new(),
            path: HashSet::new(),
            seen: HashSet::from([self.object.clone()]),
            pruned: Pruned::default(),
            described: 1,
            text_bytes: 0,
        };
        walk.trace_paths()?;
        walk.expand(0)?;
        match walk.run() {
            Err(error) if error.code == Code::Timeout && !error.is_kind("cancelled") => walk.items[0].node.unread += 1,
            other => other?,
        }
        // LibreOffice would list thousands of objects.
        let visited = if walk.items.iter().any(|item| item.scope.office) { 0 } else { walk.seen.len() };
        self.app.visited.store(visited as u32, Ordering::Relaxed);
        let mut reading = walk.assemble();
        if place.local {
            reading.window.children.iter_mut().for_each(|child| unplace(child, !mapping.certain, &window));
        }
        Ok(reading)
    }
}

/// A Wayland compositor may put a popup elsewhere than its app asked, and tells us nothing.
fn unplace(node: &mut Node, unknown: bool, window: &Window) {
    let fills = |popup: &deskhand_model::Popup| node.bounds == Some(popup.bounds);
    let unknown = unknown || node.is(States::OVERLAY) || node.role == Role::Menu || window.popups.iter().any(fills);
    if unknown {
        (node.bounds, node.visible) = (None, None);
    }
    let is_opener = node.role == Role::MenuItem;
    node.children.iter_mut().for_each(|child| unplace(child, unknown || is_opener, window));
}

impl Item {
    pub fn new(object: Object, parent: usize, order: usize, node: Node, scope: Scope) -> Self {
        Self {
            object,
            parent,
            order,
            native: 0,
            state: State::empty(),
            node,
            scope,
            hypertext: String::new(),
            runs: Vec::new(),
        }
    }
}

impl Walk<'_> {
    fn run(&mut self) -> Result<()> {
        self.drain()?;
        self.adopt_popups()?;
        self.adopt_strays()?;
        self.drain()?;
        self.adopt_loose_menus()?;
        self.drain()?;
        self.make_tooltip()?;
        self.describe()?;
        self.check_window()
    }

    /// A window that closes during the walk would seem to have lost its content.
    fn check_window(&mut self) -> Result<()> {
        let state = State::from(self.link.ask(|batch| self.items[0].object.state(batch))?.ok_or_else(gone)?);
        let hiding = self.window.on_screen && self.toolkit.reports_showing() && !state.contains(State::SHOWING);
        self.items[0].node.unread += usize::from(hiding);
        Ok(())
    }

    fn drain(&mut self) -> Result<()> {
        let mut last_described = Instant::now();
        while !self.queue.is_empty() && self.items.len() < MAX_ELEMENTS && self.text_bytes < MAX_TEXT_BYTES {
            let chunk: Vec<_> = self.queue.drain(..self.queue.len().min(CHUNK)).collect();
            let first = self.items.len();
            self.admit(chunk)?;
            self.expand(first)?;
            let waiting = self.items.len() - self.described;
            let flood = self.queue.len() > 16 * waiting.max(4);
            if waiting >= CHUNK || flood || last_described.elapsed() > SLOW {
                self.describe()?;
                last_described = Instant::now();
            }
        }
        Ok(())
    }

    /// Climbs from each element that the request names, so that the walk prunes none of their ancestors.
    fn trace_paths(&mut self) -> Result<()> {
        let named = self.request.through.iter().chain(&self.request.root);
        let mut level = named.map(|element| Ok(Handle::of(element)?.object.clone())).collect::<Result<Vec<_>>>()?;
        for _ in 0..MAX_DEPTH {
            level.retain(|object| {
                object.exists() && object.bus == self.items[0].object.bus && self.path.insert(object.clone())
            });
            if level.is_empty() {
                break;
            }
            level = self.link.ask_each(&level, |batch, object| object.parent(batch))?.into_iter().flatten().collect();
        }
        Ok(())
    }

    /// Keeps the candidates that are to be read, as items.
    fn admit(&mut self, chunk: Vec<Candidate>) -> Result<()> {
        let (by_state, coordinates) = (self.toolkit.reports_showing(), self.toolkit.coordinates());
        let mut batch = Batch::default();
        let mut first_question = |object: &Object| match by_state {
            true => (Some(self.inventory.state(object, &mut batch)), None),
            false => (None, Some(object.extents(&mut batch, coordinates))),
        };
        let pending: Vec<_> = chunk.iter().map(|candidate| first_question(&candidate.object)).collect();
        let replies = self.link.run(&batch)?;
        let mut probes = Vec::new();
        for (candidate, (state, extents)) in chunk.into_iter().zip(pending) {
            let probe = Probe { candidate, state: replies.get(state).map(State::from), extents: replies.get(extents) };
            let may_be_viewport = self.items[probe.candidate.parent].native == native::SCROLL_PANE;
            if (probe.state.is_some() || !by_state) && (may_be_viewport || self.keeps(&probe).is_some()) {
                probes.push(probe);
            }
        }

        let mut batch = Batch::default();
        let mut second_question =
            |Probe { candidate: Candidate { object, parent, .. }, extents, .. }: &Probe| match by_state {
                true => {
                    (self.inventory.role(object, &mut batch), None, Some(object.extents(&mut batch, coordinates)), None)
                }
                false => {
                    let drawn = extents
                        .filter(|extents| self.may_be_put_away(*parent, *extents, &probes))
                        .map(|extents| object.contains_centre(&mut batch, extents, coordinates));
                    (
                        self.inventory.role(object, &mut batch),
                        Some(self.inventory.state(object, &mut batch)),
                        None,
                        drawn,
                    )
                }
            };
        let pending: Vec<_> = probes.iter().map(&mut second_question).collect();
        let replies = self.link.run(&batch)?;
        for (mut probe, (role, state, extents, drawn)) in probes.into_iter().zip(pending) {
            probe.state = probe.state.or(replies.get(state).map(State::from));
            probe.extents = probe.extents.or(replies.get(extents));
            // A row or page that GTK 4 has put away keeps its last extents, and contains no point of them.
            if replies.get(drawn) == Some(false) {
                probe.extents = probe.extents.map(|(x, y, ..)| (x, y, 0, 0));
            }
            if let Some(native) = replies.get(role) {
                self.add(probe, native);
            }
        }
        Ok(())
    }

    /// A stack lays its pages over each other, and a revealer has one child. Children side by side are all drawn.
    fn may_be_put_away(&self, parent: usize, (x, y, width, height): Extents, probes: &[Probe]) -> bool {
        let own = Rect::<InWindow>::new(x, y, width, height);
        let family = probes.iter().filter(|probe| probe.candidate.parent == parent).filter_map(|probe| probe.extents);
        let (apart, overlapping): (Vec<_>, Vec<_>) =
            family.partition(|(x, y, width, height)| Rect::new(*x, *y, *width, *height).intersect(own).is_none());
        self.items[parent].node.role != Role::Group || apart.len() < 2 || overlapping.len() > 1
    }

    /// Whether to read on, by what is known so far. What is passed over for being out of view is counted.
    fn keeps(&mut self, probe: &Probe) -> Option<Sight> {
        let parent = &self.items[probe.candidate.parent];
        let bounds = probe.extents.and_then(|extents| parent.scope.mapping.rect(extents));
        let mut sight = self.sight(probe, parent, bounds);
        // Until its role is known, what lies outside the window may be a popup.
        if sight == Sight::OffScreen && bounds.is_some_and(|bounds| self.popup_at(bounds).is_some()) {
            sight = Sight::Shown;
        }
        let named = self.path.contains(&probe.candidate.object) || parent.node.is(States::SHEET);
        if parent.scope.web && sight != Sight::Shown && !parent.scope.whole && !named {
            self.pruned.out_of_view.push((probe.candidate.object.clone(), probe.candidate.parent));
        }
        match sight {
            Sight::OffScreen if !parent.scope.whole && !named => {
                // LibreOffice keeps unused scroll bars in its panes.
                let counts = !(parent.scope.office && parent.native == native::SCROLL_PANE);
                self.items[probe.candidate.parent].node.off_screen += usize::from(counts);
                None
            }
            Sight::Hidden => None,
            _ => Some(sight),
        }
    }

    fn sight(&self, probe: &Probe, parent: &Item, bounds: Option<Rect<InWindow>>) -> Sight {
        let state = probe.state.unwrap_or(State::VISIBLE);
        let closed = self.toolkit.reports_showing() && !state.intersects(State::SHOWING | State::DEFUNCT);
        if closed && parent.scope.in_bar && (self.request.menus || self.path.contains(&probe.candidate.object)) {
            // Qt calls every item of a closed menu invisible, and gives no size to those that the app has hidden.
            let hidden = match self.toolkit {
                Toolkit::Qt => parent.native != native::MENU_ITEM && bounds.is_some_and(Rect::is_empty),
                _ => !state.contains(State::VISIBLE),
            };
            return if hidden { Sight::Hidden } else { Sight::OffScreen };
        }
        // Qt calls the cells that are scrolled away invisible, and gives no size to those that are filtered out.
        let in_table = parent.node.role == Role::Row || parent.node.role.is_collection();
        if self.toolkit == Toolkit::Qt
            && in_table
            && state.contains(State::SELECTABLE)
            && !state.contains(State::VISIBLE)
        {
            return if bounds.is_some_and(Rect::is_empty) { Sight::Hidden } else { Sight::OffScreen };
        }
        // Firefox's own buttons may be SHOWING without being VISIBLE; they are not drawn.
        if state.contains(State::DEFUNCT) || !state.contains(State::VISIBLE) {
            return Sight::Hidden;
        }
        // A tab that the strip has no room for can still be selected.
        if self.toolkit == Toolkit::Gtk3
            && parent.node.role == Role::TabList
            && !parent.scope.office
            && parent.state.contains(State::SHOWING)
        {
            return Sight::Shown;
        }
        let out_of_view = if parent.scope.scrolled { Sight::OffScreen } else { Sight::Hidden };
        // A minimised window shows nothing, and some toolkits say so of every widget.
        if self.toolkit.reports_showing() && !state.contains(State::SHOWING) && !self.is_unmapped_qt() {
            // A scroll pane's own children are its scroll bars, and GTK 3 gives what it never laid out one pixel.
            let never_laid_out = probe.extents.is_some_and(|(_, _, width, height)| (width, height) == (1, 1));
            let bar = parent.native == native::SCROLL_PANE && !parent.scope.office;
            return if bar || (never_laid_out && !parent.scope.web) { Sight::Hidden } else { out_of_view };
        }
        match bounds {
            // In a browser, children may overflow a parent that has no size, and SHOWING is to be trusted.
            _ if self.toolkit.is_browser() => Sight::Shown,
            // GTK 4 gives no size to the rows that it keeps ready beyond the edge of a list.
            Some(bounds)
                if bounds.is_empty() && (parent.node.role.is_collection() || parent.node.is(States::OFFSCREEN)) =>
            {
                out_of_view
            }
            Some(bounds) if bounds.is_empty() => Sight::Hidden,
            Some(bounds) if bounds.intersect(parent.scope.clip).is_none() => Sight::OffScreen,
            // GTK 3 says SHOWING of every cell, and has no place for those out of view.
            None if probe.extents.is_some() && parent.scope.scrolled => Sight::OffScreen,
            _ => Sight::Shown,
        }
    }

    fn is_unmapped_qt(&self) -> bool {
        self.toolkit == Toolkit::Qt && self.window.minimized
    }

    fn add(&mut self, mut probe: Probe, native: u32) {
        let parent = &self.items[probe.candidate.parent];
        let mut scope = Scope { depth: parent.scope.depth + 1, ..parent.scope };
        scope.office |= native == native::ROOT_PANE && self.toolkit == Toolkit::Gtk3;
        if native == native::DOCUMENT_WEB {
            scope.mapping = scope.mapping.in_page(self.toolkit);
        }
        let mut bounds = probe.extents.and_then(|extents| scope.mapping.rect(extents));
        // LibreOffice's own widgets leave out the height of the menu bar, and the GTK widgets inside them do not.
        // Each change-over is a child that has its parent's size in another place.
        if let (true, Some(own), Some(outer)) = (scope.office, bounds, parent.node.bounds)
            && (own.x, own.width, own.height) == (outer.x, outer.width, outer.height)
            && own.y != outer.y
            && matches!(native, native::ROOT_PANE | native::PANEL)
            && parent.native == native::PANEL
        {
            scope.mapping = scope.mapping.moved(0, outer.y - own.y);
            (bounds, probe.extents) = (Some(outer), None);
        }
        // GTK 3 takes a viewport that has scrolled further than its own height to be out of view itself.
        if native == native::VIEWPORT && parent.native == native::SCROLL_PANE && parent.state.contains(State::SHOWING) {
            probe.state = probe.state.map(|state| state | State::SHOWING);
            (bounds, probe.extents) = (bounds.or(parent.node.bounds), None);
        }

        let Some(sight) = self.keeps(&probe) else { return };
        let parent = &self.items[probe.candidate.parent];
        let Candidate { object, order, handle, .. } = probe.candidate;
        let state = probe.state.unwrap_or_default();
        // Firefox shows the list of a closed <select> as if it were open.
        if self.toolkit.is_browser()
            && parent.native == native::COMBO_BOX
            && native == native::MENU
            && !parent.state.contains(State::EXPANDED)
        {
            return;
        }

        // In GTK 4 a scroll bar's position is on a range inside it.
        let role = if parent.native == native::SCROLL_BAR { Role::ScrollBar } else { native::role(native, state) };
        let mut node =
            Node::new(handle.map_or_else(|| object.element(Part::Whole), |cell| cell.object.element(cell.part)), role);
        node.states = native::states(native, role, state);
        node.states.set(States::OFFSCREEN, sight == Sight::OffScreen);
        node.bounds = bounds.filter(|bounds| !bounds.is_empty());
        if let Some(popup) = node.bounds.filter(|_| !role.is_control()).and_then(|bounds| self.popup_at(bounds)) {
            scope.clip = popup;
            node.states |= States::OVERLAY;
        } else if role == Role::Menu && self.toolkit.is_browser() {
            scope.clip = EVERYWHERE;
        }
        node.visible = node.bounds.filter(|_| sight == Sight::Shown).and_then(|bounds| bounds.intersect(scope.clip));

        scope.web |= native == native::DOCUMENT_WEB;
        scope.in_bar |= role == Role::MenuBar && !scope.web;
        scope.whole |= scope.in_bar && self.request.menus;
        // Qt has no role for a scroll area, and clips each widget to its parent.
        let clips = match self.toolkit {
            Toolkit::Qt => role == Role::Group || role.is_collection(),
            _ => node.is(States::SCROLLS) || native == native::VIEWPORT || (role.is_collection() && !scope.web),
        };
        if clips {
            scope.clip = node.visible.unwrap_or(scope.clip);
            scope.scrolled |= self.toolkit != Toolkit::Qt || role.is_collection();
        }
        // What these keep out of sight is closed or put away, wherever they stand.
        if matches!(role, Role::Menu | Role::Combobox)
            || (native == native::PAGE_TAB && !state.contains(State::SELECTED))
        {
            scope.scrolled = false;
        }
        scope.wanted |= self.request.root.as_ref() == Some(&node.element);
        // A named element is checked against the text of its row, so the row is read whole.
        scope.whole |= self.path.contains(&object)
            && (role.is_item() || (self.request.through.contains(&node.element) && node.is(States::OFFSCREEN)));
        if native == native::DOCUMENT_WEB && !scope.whole && scope.wanted && !parent.scope.web {
            self.pruned.pages.push(self.items.len());
        }
        self.items.push(Item { native, state, ..Item::new(object, probe.candidate.parent, order, node, scope) });
    }

    /// Reads the names of the items from `first` on, and queues their children.
    fn expand(&mut self, first: usize) -> Result<()> {
        let mut batch = Batch::default();
        let mut pending = Vec::new();
        for item in &self.items[first..] {
            // These have few children, so that counting them first would be a wasted call.
            let plain = match item.scope.web {
                true => matches!(item.node.role, Role::Cell | Role::Row | Role::Heading),
                false => matches!(item.native, native::FILLER | native::PANEL),
            } && !item.state.contains(State::MANAGES_DESCENDANTS)
                && item.scope.depth < MAX_DEPTH;
            let nameless =
                matches!(item.native, native::SCROLL_BAR | native::VIEWPORT) || item.node.role == Role::Separator;
            let name = (!nameless).then(|| self.inventory.name(&item.object, &mut batch));
            let counted = !plain && self.may_have_content(item);
            pending.push((
                name,
                plain.then(|| self.inventory.children(&item.object, &mut batch)),
                counted.then(|| self.inventory.child_count(&item.object, &mut batch)),
            ));
        }
        let replies = self.link.run(&batch)?;
        let (mut families, mut counted, mut long) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (name, children, count)) in (first..).zip(pending) {
            self.items[index].node.name_unread = name.as_ref().map_or(0, |name| replies.cut_from(name));
            // What has gone since its role was asked would pass for a nameless control.
            match name.map(|name| replies.get(name)) {
                Some(None) => self.items[index].state |= State::DEFUNCT,
                name => self.items[index].node.name = name.flatten().unwrap_or_default(),
            }
            self.text_bytes += self.items[index].node.name.len();
            if self.toolkit == Toolkit::Gtk4 && self.items[index].node.name == "GtkPopoverContent" {
                self.place_popover(index);
            }
            families.extend(replies.get(children).map(|children| (index, children)));
            let count = replies.get::<i32>(count);
            // Qt's only sign of a submenu is that its item has a child.
            if self.toolkit == Toolkit::Qt && self.items[index].node.role == Role::MenuItem && count > Some(0) {
                self.items[index].node.states |= States::POPUP;
            }
            let item = &self.items[index];
            match count {
                _ if item.scope.depth >= MAX_DEPTH => self.items[index].node.unread += 1,
                Some(1..) if self.is_named_leaf(item) => {}
                Some(count @ 1..)
                    if item.node.role.is_collection()
                        && !self.toolkit.is_browser()
                        && self.toolkit != Toolkit::Gtk4 =>
                {
                    long.push((index, count))
                }
                Some(count @ LONG..) if item.scope.web && !item.scope.whole => long.push((index, count)),
                Some(count @ 1..) => counted.push((index, count)),
                _ => {}
            }
        }
        for (index, count) in long {
            let web = self.items[index].scope.web;
            if !(if web { self.expand_long_list(index, count)? } else { self.expand_grid(index)? }) {
                counted.push((index, count));
            }
        }
        for (index, count) in counted.extract_if(.., |(_, count)| *count > MAX_CHILDREN) {
            self.items[index].node.unread += count as usize;
        }
        let children = self.link.ask_each(&counted, |batch, (index, _)| self.items[*index].object.children(batch))?;
        families
            .extend(counted.iter().zip(children).map(|((index, _), children)| (*index, children.unwrap_or_default())));
        for (index, children) in families {
            self.enqueue(index, children.into_iter().enumerate());
        }
        Ok(())
    }

    fn may_have_content(&self, item: &Item) -> bool {
        match item.node.role {
            Role::ScrollBar => self.toolkit == Toolkit::Gtk4 && item.native == native::SCROLL_BAR,
            Role::Separator | Role::Slider | Role::Progress => false,
            Role::Text => item.native != native::STATIC && self.toolkit.is_browser(),
            Role::TextField => !item.scope.web && self.toolkit != Toolkit::Qt,
            Role::Image => item.scope.web,
            Role::Cell => !item.node.element.native::<Handle>().is_some_and(|handle| handle.part != Part::Whole),
            _ => true,
        }
    }

    /// What is inside a named button only repeats the name, unless it is an open popup or the real button.
    fn is_named_leaf(&self, item: &Item) -> bool {
        let Node { role, name, .. } = &item.node;
        let named = !(name.is_empty() || (self.toolkit == Toolkit::Gtk4 && is_class_name(name)));
        let wraps = self.toolkit == Toolkit::Gtk4 && !item.state.contains(State::FOCUSABLE);
        (*role == Role::Button || role.is_two_state())
            && named
            && !wraps
            && self.window.popups.is_empty()
            && !item.state.contains(State::EXPANDED)
    }

    /// Each child comes with its place among its siblings.
    pub fn enqueue(&mut self, parent: usize, children: impl IntoIterator<Item = (usize, Object)>) {
        let wanted = self.items[parent].scope.wanted || self.in_row(parent);
        for (order, object) in children {
            if object.exists() && (wanted || self.path.contains(&object)) {
                self.offer(Candidate { object, parent, order, handle: None });
            }
        }
    }

    fn in_row(&self, mut index: usize) -> bool {
        while index != 0 && !self.items[index].node.role.is_item() {
            index = self.items[index].parent;
        }
        index != 0
    }

    /// Trees have cycles, and list some objects twice.
    pub fn offer(&mut self, candidate: Candidate) {
        if self.seen.insert(candidate.object.clone()) {
            self.queue.push_back(candidate);
        }
    }
}
