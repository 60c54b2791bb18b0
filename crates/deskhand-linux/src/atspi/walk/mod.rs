//! Walks a window's tree breadth first, making each kind of call for a whole level in one batch.
//!
//! An app spends 20 to 130 µs on a call, so the cost of a read is the number of calls. Each round therefore asks
//! only what the round before has shown to be needed.

mod assemble;
mod cache;
mod content;
mod document;
mod drop_down;
mod grid;
mod item;
mod page;
mod popups;
mod pruned;
mod search;
mod sheet;
mod terminal;
mod text_runs;
mod visibility;

use crate::atspi::app::{AppConnection, gone};
use crate::atspi::frame::Frame;
use crate::atspi::mapping::Placement;
use crate::atspi::object::{EMBEDDED, Handle, Object, Part};
use crate::dbus::Batch;
use crate::toolkits::native::{self, State};
use crate::toolkits::{Native, PageText, Toolkit};
use cache::Cache;
use deskhand_model::{
    Code, Deadline, ErrorKind, InWindow, Node, Reach, Read, Reading, Rect, Result, Role, States, Window,
};
use item::{Candidate, Item, Scope};
use pruned::Pruned;
use search::Skim;
use search::survey::{self, HUGE_LIST, LONG_LIST};
use std::collections::{HashSet, VecDeque};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// Elements per round, so that a walk that runs out of time keeps most of its work.
const CHUNK: usize = 512;
/// Elements are useless until their content is read, so that happens at least this often, and sooner if the queue
/// floods.
const DESCRIBE_INTERVAL: Duration = Duration::from_millis(50);
const MAX_ELEMENTS: usize = 60_000;
const MAX_DEPTH: usize = 200;
const MAX_TEXT_BYTES: usize = 16 << 20;
/// More children than this are never asked for in one call.
const MAX_CHILDREN: i32 = 20_000;

pub struct Walk<'a> {
    pub conn: AppConnection<'a>,
    pub cache: Cache,
    pub frame: &'a Frame,
    pub request: &'a Read,
    pub window: &'a Window,
    /// As in `Placement`.
    pub local: bool,
    pub items: Vec<Item>,
    pub queue: VecDeque<Candidate>,
    /// The elements that the request names, and their ancestors.
    pub path: HashSet<Object>,
    /// Above the root that the request names, only that path is followed.
    pub by_path: bool,
    /// The containers of each line of text that the request names a part of.
    pub named_lines: HashSet<Object>,
    /// What a search has chosen to be read whole, in view or not.
    pub opened: HashSet<Object>,
    /// Set until the native widgets that are out of view have been searched.
    pub skim: Option<Skim>,
    /// The paragraphs that were found through their neighbours.
    pub linked: HashSet<Object>,
    /// What was passed over as hidden.
    pub hidden: Vec<Candidate>,
    pub seen: HashSet<Object>,
    pub pruned: Pruned,
    /// Items before this one have their content.
    pub described: usize,
    /// Of all the names and values so far.
    pub text_bytes: usize,
}

impl Frame {
    pub fn read(&self, place: &Placement, request: &Read, deadline: &Deadline) -> Result<Reading> {
        let reading = self.walk(place, request, true, deadline)?;
        match &request.root {
            // An object's parent need not list it as a child, so following the path of its ancestors may miss it.
            Some(root) if !reading.window.any(|node| node.element == *root) && !deadline.passed() => {
                self.walk(place, request, false, deadline)
            }
            _ => Ok(reading),
        }
    }

    fn walk(&self, place: &Placement, request: &Read, by_path: bool, deadline: &Deadline) -> Result<Reading> {
        let mut conn = self.app.connection(deadline)?;
        let (mapping, mut window) = (self.mapping(&mut conn, place)?, place.window.clone());
        // A popup that only its app has told of is in the toolkit's units.
        for popup in window.popups.iter_mut().filter(|popup| place.is_local() && !popup.placed) {
            let Rect { x, y, width, height, .. } = popup.bounds;
            popup.bounds = mapping.rect((x, y, width, height)).unwrap_or_default();
        }
        let skim = Skim::of(request, self.toolkit).filter(|_| window.popups.is_empty());
        let scope = Scope {
            toolkit: self.toolkit,
            mapping,
            clip: place.window.content(),
            depth: 0,
            scrolled: false,
            whole: request.reach != Reach::InView && skim.is_none(),
            chosen_only: false,
            wanted: request.root.is_none(),
            web: false,
            in_bar: false,
            unpruned: false,
        };
        let mut node = Node::new(self.object.element(Part::Whole), Role::Window);
        (node.bounds, node.visible) = (Some(scope.clip), Some(scope.clip));
        (self.toolkit.tree.correct)(&mut node, Native::default());
        let root = Item { extents: Some(mapping.window), ..Item::new(self.object.clone(), 0, 0, node, scope) };
        let mut walk = Walk {
            cache: Cache::take(&mut conn, 0)?,
            conn,
            frame: self,
            request,
            window: &window,
            local: place.is_local(),
            items: vec![root],
            queue: VecDeque::new(),
            path: HashSet::new(),
            by_path,
            named_lines: HashSet::new(),
            opened: HashSet::new(),
            skim,
            linked: HashSet::new(),
            hidden: Vec::new(),
            seen: HashSet::from([self.object.clone()]),
            pruned: Pruned::default(),
            described: 1,
            text_bytes: 0,
        };
        walk.trace_paths()?;
        walk.expand(0)?;
        match walk.run() {
            Err(error) if error.code == Code::Timeout && !error.is_kind(ErrorKind::Cancelled) => {
                walk.items[0].node.unread += 1
            }
            other => other?,
        }
        self.app.visited.store(walk.seen.len() as u32, Ordering::Relaxed);
        let mut reading = walk.assemble();
        if place.is_local() {
            reading
                .window
                .children
                .iter_mut()
                .for_each(|child| clear_unknown_bounds(child, !mapping.certain, mapping.certain, &window));
        }
        Ok(reading)
    }
}

/// Clears the bounds that cannot be trusted. A Wayland compositor may put a popup elsewhere than its app asked, without
/// saying so. `is_mapped` tells whether the window's own bounds are known.
fn clear_unknown_bounds(node: &mut Node, unknown: bool, is_mapped: bool, window: &Window) {
    /// More than a popup's border, and less than half a row.
    const TOLERANCE: i32 = 8;
    let agrees = |popup: &deskhand_model::Popup| {
        let is_near = |own: Rect<InWindow>| {
            own.grown(TOLERANCE).encloses(popup.bounds) && popup.bounds.grown(TOLERANCE).encloses(own)
        };
        is_mapped && popup.placed && node.bounds.is_some_and(is_near)
    };
    let fills = |popup: &deskhand_model::Popup| node.bounds == Some(popup.bounds);
    let floats = node.is(States::OVERLAY) || node.role == Role::Menu || window.popups.iter().any(fills);
    let unknown = if floats { !window.popups.iter().any(agrees) } else { unknown };
    if unknown {
        (node.bounds, node.visible) = (None, None);
    }
    let is_opener = node.role == Role::MenuItem;
    node.children.iter_mut().for_each(|child| clear_unknown_bounds(child, unknown || is_opener, is_mapped, window));
}

/// Plain or styled text that is an object of its own. The name of styled text is empty, or is its tooltip.
fn is_text_object(item: &Item) -> bool {
    item.scope.web && item.native == native::STATIC && item.scope.toolkit.tree.page_text == PageText::Objects
}

impl Walk<'_> {
    fn run(&mut self) -> Result<()> {
        self.drain()?;
        self.skim()?;
        self.drain()?;
        self.reconsider_hidden();
        self.drain()?;
        self.follow_documents()?;
        self.add_popups()?;
        self.add_floating_elements()?;
        self.drain()?;
        self.add_parentless_menus()?;
        self.add_cell_editor()?;
        self.drain()?;
        self.make_tooltip()?;
        self.describe()?;
        self.read_drop_downs()?;
        self.place_runs()?;
        self.check_window()?;
        self.read_scrollback()
    }

    /// A window that closes during the walk would seem to have lost its content.
    fn check_window(&mut self) -> Result<()> {
        let state = State::from(self.conn.ask(|batch| self.items[0].object.state(batch))?.ok_or_else(gone)?);
        let hiding =
            self.window.on_screen && self.frame.toolkit.tree.reports_showing && !state.contains(State::SHOWING);
        self.items[0].node.unread += usize::from(hiding);
        Ok(())
    }

    fn drain(&mut self) -> Result<()> {
        let mut last_described = Instant::now();
        while !self.queue.is_empty() && self.items.len() < MAX_ELEMENTS && self.text_bytes < MAX_TEXT_BYTES {
            let chunk: Vec<_> = self.queue.drain(..self.queue.len().min(CHUNK)).collect();
            let first = self.items.len();
            self.admit(chunk)?;
            self.search_pages(first)?;
            self.expand(first)?;
            let waiting = self.items.len() - self.described;
            let flood = self.queue.len() > 16 * waiting.max(4);
            if waiting >= CHUNK || flood || last_described.elapsed() > DESCRIBE_INTERVAL {
                self.describe()?;
                last_described = Instant::now();
            }
        }
        Ok(())
    }

    /// Follows the parents of each element that the request names, so that the walk prunes none of their ancestors.
    fn trace_paths(&mut self) -> Result<()> {
        let named = self.request.through.iter().chain(&self.request.root);
        let mut level = named.map(|element| Ok(Handle::of(element)?.object.clone())).collect::<Result<Vec<_>>>()?;
        self.trace_lines(level.clone())?;
        for _ in 0..MAX_DEPTH {
            level.retain(|object| object.exists() && !object.is_root() && self.path.insert(object.clone()));
            if level.is_empty() {
                break;
            }
            level = self.conn.ask_each(&level, |batch, object| object.parent(batch))?.into_iter().flatten().collect();
        }
        Ok(())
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
            } && item.state & (State::VISIBLE | State::MANAGES_DESCENDANTS) == State::VISIBLE
                && item.scope.depth < MAX_DEPTH;
            let nameless =
                matches!(item.native, native::SCROLL_BAR | native::VIEWPORT) || item.node.role == Role::Separator;
            let name = (!nameless).then(|| match is_text_object(item) {
                true => item.object.text(&mut batch, -1),
                false => self.cache.name(&item.object, &mut batch),
            });
            let counted = !plain && self.may_have_content(item);
            pending.push((
                name,
                plain.then(|| self.cache.children(&item.object, &mut batch)),
                counted.then(|| self.cache.child_count(&item.object, &mut batch)),
            ));
        }
        let replies = self.conn.run(&batch)?;
        let (mut child_lists, mut counted, mut long) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (name, children, count)) in (first..).zip(pending) {
            self.items[index].node.name_unread = name.as_ref().map_or(0, |name| replies.truncated_chars(name));
            // An element that was destroyed since its role was read would look like an unnamed control.
            match name.map(|name| replies.get(name)) {
                Some(None) => self.items[index].state |= State::DEFUNCT,
                name => self.items[index].node.name = name.flatten().unwrap_or_default(),
            }
            self.text_bytes += self.items[index].node.name.len();
            let toolkit = self.items[index].scope.toolkit;
            if (toolkit.tree.is_misplaced_popover)(&self.items[index].node.name) {
                self.place_popover(index);
            }
            let (children, count) = (replies.get::<Vec<Object>>(children), replies.get::<i32>(count));
            self.items[index].details.child_count =
                count.unwrap_or(children.as_ref().map_or(0, |all| all.len() as i32));
            child_lists.extend(children.map(|children| (index, children)));
            let item = &self.items[index];
            match count {
                _ if item.scope.depth >= MAX_DEPTH => self.items[index].node.unread += 1,
                Some(1..) if self.is_named_leaf(item) => {}
                None if is_text_object(item) && item.node.name.contains(EMBEDDED) => counted.push((index, 1)),
                Some(count @ 1..) if item.node.role.is_collection() && toolkit.tree.cells_on_demand => {
                    long.push((index, count))
                }
                Some(count @ LONG_LIST..) if item.scope.web && self.needs_few_children(index) => {
                    long.push((index, count))
                }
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
        let is_huge = |(index, count): &mut (usize, i32)| *count > HUGE_LIST && self.items[*index].scope.web;
        for (index, count) in counted.extract_if(.., is_huge) {
            let rows = survey::rows(&mut self.conn, &self.items[index].object, count, 0..count)?;
            child_lists.push((index, rows.into_iter().flatten().collect()));
        }
        let children = self.conn.ask_each(&counted, |batch, (index, _)| self.items[*index].object.children(batch))?;
        for ((index, count), children) in counted.into_iter().zip(children) {
            let mut children = children.unwrap_or_default();
            // A socket returns its embedded child only from `GetChildAtIndex`.
            if children.is_empty() && count == 1 {
                children.extend(self.conn.ask(|batch| self.items[index].object.child(batch, 0))?);
            }
            child_lists.push((index, children));
        }
        for (index, children) in child_lists {
            self.enqueue(index, children.into_iter().enumerate());
        }
        Ok(())
    }

    /// Whether the children of an item that are in view, and those that the request names, are enough.
    fn needs_few_children(&self, index: usize) -> bool {
        let Item { scope, object, .. } = &self.items[index];
        // A name that a search may have found is joined from all the text in a container.
        let has_line = !self.request.filters.is_empty() && self.named_lines.contains(object);
        self.is_passed_through(index) || !(scope.whole || has_line)
    }

    /// Whether an item is read only as part of the path to the request's root.
    fn is_passed_through(&self, index: usize) -> bool {
        !self.items[index].scope.wanted && self.by_path && !self.in_row(index)
    }

    fn reads_chosen_only(&self, index: usize) -> bool {
        let scope = &self.items[index].scope;
        scope.chosen_only && !scope.whole && !self.in_named_line(index)
    }

    fn may_have_content(&self, item: &Item) -> bool {
        let Toolkit { tree, is_browser, .. } = item.scope.toolkit;
        match item.node.role {
            role if let Some(has) = (tree.has_content)(role, item.as_native()) => has,
            Role::ScrollBar => tree.range_inside_scroll_bar && item.native == native::SCROLL_BAR,
            Role::Separator | Role::Slider | Role::Progress => false,
            Role::Text => *is_browser && (item.native != native::STATIC || tree.page_text != PageText::Objects),
            Role::TextField => !item.scope.web,
            Role::Image => item.scope.web,
            Role::Cell => !item.node.element.native::<Handle>().is_some_and(|handle| handle.part != Part::Whole),
            _ => true,
        }
    }

    /// What is inside a named button only repeats the name, unless it is an open popup, the real button or a form.
    fn is_named_leaf(&self, item: &Item) -> bool {
        let Node { role, name, .. } = &item.node;
        let named = !(name.is_empty() || (item.scope.toolkit.content.is_placeholder_name)(name));
        let tree = &item.scope.toolkit.tree;
        let wraps = (tree.wraps_button)(item.as_native()) || (tree.has_content)(*role, item.as_native()) == Some(true);
        (*role == Role::Button || role.is_two_state())
            && named
            && !wraps
            && self.items[item.parent].node.role != Role::Combobox
            && self.window.popups.is_empty()
            && !item.state.contains(State::EXPANDED)
    }

    /// Each child comes with its place among its siblings.
    pub fn enqueue(&mut self, parent: usize, children: impl IntoIterator<Item = (usize, Object)>) {
        let wanted = !self.is_passed_through(parent);
        let is_narrowed = self.reads_chosen_only(parent);
        for (order, object) in children {
            if is_narrowed && !self.path.contains(&object) {
                self.items[parent].node.off_screen += 1;
            } else if object.exists() && (wanted || object.is_plug() || self.path.contains(&object)) {
                self.offer(Candidate::new(object, parent, order));
            }
        }
    }

    /// An item, then its parent, and so on up to the window.
    pub fn ancestry(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| (*index != 0).then(|| self.items[*index].parent))
    }

    fn in_row(&self, index: usize) -> bool {
        self.ancestry(index).any(|outer| self.items[outer].node.role.is_item())
    }

    /// Trees have cycles, and list some objects twice.
    pub fn offer(&mut self, candidate: Candidate) {
        if self.seen.insert(candidate.object.clone()) {
            self.queue.push_back(candidate);
        }
    }
}
