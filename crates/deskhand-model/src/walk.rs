//! A walk for platforms that are asked about one element at a time.
//!
//! It goes breadth first, so that when time runs out the outer levels are whole. It clips, counts what is scrolled away,
//! and survives cycles and endless trees.

use crate::{Code, Deadline, Element, InWindow, Node, Reach, Read, Rect, Result, Role, States};
use std::any::Any;
use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::hash::Hash;
use std::time::Duration;

const MOST_NODES: usize = 20_000;
const MOST_DEPTH: usize = 200;
/// Characters of a name or a value.
const MOST_TEXT: usize = 4096;
/// Left for the caller to answer with what was read.
const RESERVE: Duration = Duration::from_millis(100);

pub trait Source {
    type Handle: Any + Clone + Debug + Eq + Hash + Send + Sync;

    /// The element without its children. `None` if it is hidden or gone, or a closed menu that is not `wanted`.
    fn describe(&self, handle: &Self::Handle, wanted: bool) -> Result<Option<Node>>;
    /// Its children. Those that it passes over, it counts in `node`.
    fn children(&self, handle: &Self::Handle, node: &mut Node) -> Result<Vec<Self::Handle>>;
    fn parent(&self, handle: &Self::Handle) -> Option<Self::Handle>;
}

struct Item<H> {
    handle: H,
    node: Node,
    parent: usize,
    depth: usize,
    /// What its children can be seen through.
    port: Option<Rect<InWindow>>,
    /// It is on the way to the root that was asked for, and its other children are not wanted.
    above_root: bool,
}

struct Walk<'a, S: Source> {
    source: &'a S,
    request: &'a Read,
    /// For each element on the way to one that the request names, its children on that way.
    ways: HashMap<S::Handle, Vec<S::Handle>>,
    seen: HashSet<S::Handle>,
    items: Vec<Item<S::Handle>>,
    queue: VecDeque<usize>,
}

pub fn walk<S: Source>(
    source: &S,
    window: S::Handle,
    content: Rect<InWindow>,
    request: &Read,
    deadline: &Deadline,
) -> Result<Node> {
    let mut node = source.describe(&window, true)?.ok_or_else(crate::Window::closed)?;
    (node.role, node.bounds, node.visible) = (Role::Window, Some(content), Some(content));
    let above_root = request.root.as_ref().is_some_and(|root| *root != node.element);
    let mut walk = Walk {
        source,
        request,
        ways: ways(source, request.root.iter().chain(&request.through)),
        seen: [window.clone()].into(),
        items: vec![Item { handle: window, node, parent: 0, depth: 0, port: Some(content), above_root }],
        queue: [0].into(),
    };
    let deadline = deadline.at_most(deadline.left() - RESERVE.min(deadline.left() / 4));
    while let Some(index) = walk.queue.pop_front() {
        deadline.check_cancel()?;
        match walk.enter(index, &deadline) {
            Err(error) if error.code == Code::Timeout || (error.code == Code::AppUnresponsive && index > 0) => {
                walk.queue.drain(..).chain([index]).for_each(|index| walk.items[index].node.unread += 1);
            }
            entered => entered?,
        }
    }
    let mut items = walk.items;
    while let Some(Item { mut node, parent, .. }) = items.pop() {
        node.children.reverse();
        match items.get_mut(parent) {
            Some(parent) => parent.node.children.push(node),
            None => return Ok(node),
        }
    }
    Err(crate::Window::closed())
}

fn ways<'a, S: Source>(source: &S, ends: impl Iterator<Item = &'a Element>) -> HashMap<S::Handle, Vec<S::Handle>> {
    let mut ways = HashMap::<_, Vec<_>>::new();
    for end in ends.filter_map(Element::native::<S::Handle>) {
        let way: Vec<_> =
            std::iter::successors(Some(end.clone()), |handle| source.parent(handle)).take(MOST_DEPTH).collect();
        ways.entry(end.clone()).or_default();
        for pair in way.windows(2) {
            ways.entry(pair[1].clone()).or_default().push(pair[0].clone());
        }
    }
    ways
}

impl<S: Source> Walk<'_, S> {
    fn enter(&mut self, index: usize, deadline: &Deadline) -> Result<()> {
        deadline.check()?;
        let Item { handle, node, depth, .. } = &mut self.items[index];
        let mut children = self.source.children(handle, node)?;
        // A long list gives only the rows in view. Elsewhere, what is no child any more has gone.
        for wanted in self.ways.get(handle).into_iter().flatten() {
            if node.off_screen > 0 && !children.contains(wanted) {
                node.off_screen -= 1;
                children.push(wanted.clone());
            }
        }
        let too_deep = *depth >= MOST_DEPTH;
        for child in children {
            if too_deep || self.items.len() >= MOST_NODES || deadline.passed() {
                self.items[index].node.unread += 1;
            } else if (!self.items[index].above_root || self.ways.contains_key(&child))
                && self.seen.insert(child.clone())
                && let Some(node) =
                    self.source.describe(&child, self.request.menus || self.ways.contains_key(&child))?
            {
                self.admit(index, child, node);
            }
        }
        Ok(())
    }

    fn admit(&mut self, parent: usize, handle: S::Handle, mut node: Node) {
        let outer = &self.items[parent];
        let is_root = self.request.root.as_ref() == Some(&node.element);
        node.bounds = node.bounds.filter(|bounds| !bounds.is_empty());
        // A menu may hang out of its window, and a Mac's menu bar is not in it at all.
        let floats = node.is(States::OVERLAY) || matches!(node.role, Role::Menu | Role::MenuBar | Role::MenuItem);
        let port = if floats { node.bounds } else { outer.port };
        node.visible = node.bounds.zip(port).and_then(|(bounds, port)| bounds.intersect(port));
        let scrolled_away = node.bounds.is_some() && node.visible.is_none();
        if node.is(States::OFFSCREEN) || scrolled_away {
            (node.states, node.visible) = (node.states | States::OFFSCREEN, None);
        }
        let wanted =
            self.request.reach != Reach::InView || self.ways.contains_key(&handle) || outer.node.is(States::OFFSCREEN);
        if scrolled_away && !wanted {
            self.items[parent].node.off_screen += 1;
            return;
        }
        node.name_unread += cut(&mut node.name);
        node.value_unread += node.value.as_mut().map_or(0, cut);
        let port = if node.is(States::SCROLLS) && node.bounds.is_some() { node.visible } else { port };
        let (depth, above_root) = (outer.depth + 1, outer.above_root && !is_root);
        self.queue.push_back(self.items.len());
        self.items.push(Item { handle, node, parent, depth, port, above_root });
    }
}

/// Tells how many characters it took off.
fn cut(text: &mut String) -> usize {
    text.char_indices().nth(MOST_TEXT).map_or(0, |(end, _)| text.split_off(end).chars().count())
}
