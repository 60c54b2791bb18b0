//! Finds what a window draws and does not describe.
//!
//! The tree alone cannot tell a ledger that paints itself from an empty panel, and most windows have empty panels. So
//! the tree only says where to look, and the window's pixels decide.

use super::view::View;
use crate::cx::Cx;
use crate::picture::ink::{self, Mark};
use deskhand_model::{Code, Deadline, Element, InWindow, Node, Picture, Read, Rect, Role, States};
use std::sync::Arc;
use std::time::Duration;

/// Pixels that take longer than this to get are done without.
const CAPTURE_TIMEOUT: Duration = Duration::from_millis(1200);
/// Glyphs and focus rings reach this far beyond an element's bounds.
const OVERHANG: i32 = 3;
const SHEET_HEADERS: i32 = 60;
/// Marks this close make one region.
const NEAR: i32 = 40;
const MOST_REGIONS: usize = 4;

/// An opaque part of an element that describes its other parts, such as a canvas that a browser leaves out of a page.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// `None` for the window.
    owner: Option<Element>,
    /// From the owner's corner: x, y, width and height.
    place: [i32; 4],
}

/// Where to look in a view.
#[derive(Default)]
struct Suspects {
    /// Elements that describe nothing of what is in them.
    silent: Vec<usize>,
    /// Documents and canvases that describe something, and may draw more.
    hosts: Vec<usize>,
    described: Vec<Rect<InWindow>>,
}

impl Cx<'_> {
    /// The view with its opaque areas at or below `root` marked. Gives the same view if it has none.
    pub fn with_opaque(&self, view: &Arc<View>, root: usize) -> Arc<View> {
        self.check_opaque(view, root).0
    }

    /// Also gives a note if the pixels could have been had, and did not come in time.
    pub fn check_opaque(&self, view: &Arc<View>, root: usize) -> (Arc<View>, Option<&'static str>) {
        const UNCHECKED: &str =
            "The window's pixels did not come in time, so it may draw text that has no row. Read again.";
        let suspects = Suspects::of(view, root);
        let areas = suspects.areas(view);
        // What was not read would pass for something that is not described.
        if view.len() > 1 && (!view.is_complete() || areas.is_empty()) {
            return (view.clone(), None);
        }
        // A corner is told from the pixels around it.
        let parts: Vec<_> = areas.iter().map(|area| grown(*area, 1)).collect();
        let capture = || self.backend.capture_parts(&view.window, &parts, &Deadline::after(CAPTURE_TIMEOUT));
        let picture = (view.len() > 1).then(capture);
        let is_late =
            matches!(&picture, Some(Err(error)) if matches!(error.code, Code::Timeout | Code::AppUnresponsive));
        let marked = suspects.marked(view, picture.and_then(Result::ok).as_ref());
        (marked.map_or_else(|| view.clone(), Arc::new), is_late.then_some(UNCHECKED))
    }
}

impl Suspects {
    fn of(view: &View, root: usize) -> Self {
        let mut suspects = Self::default();
        let mut has_content = vec![false; view.len()];
        for index in (1..view.len()).rev() {
            let node = &view[index];
            // A page's progress bar keeps the words on it to itself.
            let hides_words = node.role == Role::Progress && view.is_within(index, |outer| outer.is(States::PAGE));
            let describes = describes_itself(node, has_content[index]) && !hides_words;
            let is_furniture = matches!(node.role, Role::ScrollBar | Role::Separator);
            has_content[view.parent(index)] |= has_content[index] || describes;
            if describes || is_furniture || is_icon(node) {
                // Words that have no place of their own lie somewhere in their parent.
                let unplaced = node.role == Role::Text && node.bounds.is_none() && !node.is(States::OFFSCREEN);
                let place = if unplaced { view[view.parent(index)].visible } else { node.visible };
                // Around a sheet lie its row numbers and column letters.
                let reach = if node.is(States::SHEET) { SHEET_HEADERS } else { OVERHANG };
                let with_headers =
                    |place: Rect<InWindow>| grown(place, OVERHANG).union(place.moved(-reach, -reach / 2));
                suspects.described.extend(place.map(with_headers));
                if node.role.is_two_state() && view.is_within(index, |outer| outer.is(States::PAGE)) {
                    suspects.described.extend(place.map(|place| with_label(place, &node.name)));
                }
            } else if view.subtree(root).contains(&index)
                && node.visible.is_some_and(|own| own.width >= 24 && own.height >= 12)
            {
                match has_content[index] {
                    false if !view.is_within(index, |outer| outer.role.is_control() && outer.role != Role::Tab) => {
                        suspects.silent.push(index)
                    }
                    // A viewer may not tell where its pages really are, and has nothing else.
                    true if view.children(index).any(|child| view[child].role == Role::Page) => {}
                    true if matches!(node.role, Role::Document | Role::Canvas) || node.is(States::DRAWS) => {
                        suspects.hosts.push(index)
                    }
                    _ => {}
                }
            }
        }
        suspects.described.extend(view.window.popups.iter().map(|popup| popup.bounds));
        suspects
    }

    fn areas(&self, view: &View) -> Vec<Rect<InWindow>> {
        let areas = self.silent.iter().chain(&self.hosts).filter_map(|index| view[*index].visible);
        let mut open: Vec<Rect<InWindow>> = Vec::new();
        for area in areas {
            let holds = |outer: &Rect<InWindow>| outer.intersect(area) == Some(area);
            if !self.described.iter().chain(&open).any(holds) {
                open.retain(|inner| area.intersect(*inner) != Some(*inner));
                open.push(area);
            }
        }
        open
    }

    fn marked(&self, view: &View, picture: Option<&Picture>) -> Option<View> {
        let (mut opaque, mut regions) = (Vec::new(), Vec::new());
        match picture {
            _ if view.len() == 1 => regions.push((0, view.window.content())),
            Some(picture) => {
                for mark in ink::marks(picture, &self.areas(view), &self.described) {
                    let holds =
                        |index: &&usize| view[**index].visible.is_some_and(|own| own.contains(mark.bounds.centre()));
                    // An empty layer over other elements is not what draws between them.
                    let silent = self.silent.iter().filter(holds).find(|index| !self.covers_described(&view[**index]));
                    match (silent, self.hosts.iter().find(holds)) {
                        (Some(index), _) if counts_in(&mark, &view[*index]) => opaque.push(*index),
                        (None, Some(host)) if mark.is_substantial() && !is_under_dialog(view, *host, &mark) => {
                            regions.push((*host, mark.bounds))
                        }
                        _ => {}
                    }
                }
            }
            // Without pixels, that is taken to be drawn which is made for drawing.
            None => {
                let is_for_drawing = |role| matches!(role, Role::Canvas | Role::Document | Role::Page | Role::Terminal);
                opaque.extend(self.silent.iter().filter(|index| is_for_drawing(view[**index].role)));
            }
        }
        if opaque.is_empty() && regions.is_empty() {
            return None;
        }
        let mut marked = view.clone();
        let is_outermost = |index: &&usize| view.ancestors(**index).all(|outer| !opaque.contains(&outer));
        opaque.iter().filter(is_outermost).for_each(|index| marked.mark_opaque(*index));
        for (host, bounds) in merged(regions) {
            let corner = view[host].bounds.unwrap_or_default();
            let place = [bounds.x - corner.x, bounds.y - corner.y, bounds.width, bounds.height];
            Region { owner: (host != 0).then(|| view[host].element.clone()), place }.add_to(&mut marked);
        }
        Some(marked)
    }

    fn covers_described(&self, node: &Node) -> bool {
        let Some(own) = node.visible else { return false };
        let is_inside =
            |mask: &&Rect<InWindow>| mask.intersect(own).is_some_and(|part| part.area() * 4 > mask.area() * 3);
        let covered = self.described.iter().filter(is_inside).filter(|mask| mask.width.min(mask.height) > 24);
        // A few buttons that float over a drawing are not much.
        covered.clone().count() > 1 && covered.map(|mask| mask.area()).sum::<i64>() * 20 > own.area()
    }
}

/// Whether its own row says what shows in its bounds. A name says what a container is for, and not what is in it.
fn describes_itself(node: &Node, has_content: bool) -> bool {
    match node.role {
        Role::Terminal | Role::Page => node.value.as_ref().is_some_and(|text| !text.trim().is_empty()),
        Role::Tab => !has_content || !node.name.is_empty(),
        Role::Progress | Role::Cell | Role::ColumnHeader | Role::RowHeader => true,
        Role::Group | Role::Canvas | Role::Document | Role::ScrollArea | Role::Toolbar | Role::Dialog => {
            node.is(States::CLICKABLE) && !has_content && !node.name.is_empty() && node.role == Role::Group
        }
        role if role.is_collection() => node.is(States::SHEET),
        role => role.is_control() || (!has_content && !node.name.is_empty()),
    }
}

/// Chromium leaves out the label that names a checkbox or a radio button. It lies on either side, and may wrap.
fn with_label(place: Rect<InWindow>, name: &str) -> Rect<InWindow> {
    const CHARACTER: (i32, i32) = (12, 24);
    const PER_LINE: i32 = 30;
    let length = name.chars().take(300).count() as i32;
    let (reach, lines) = ((length + 2) * CHARACTER.0, 1 + length / PER_LINE);
    let top = place.centre().y - CHARACTER.1 / 2;
    Rect::new(place.x.saturating_sub(reach), top, place.width.saturating_add(2 * reach), lines * CHARACTER.1)
}

fn is_icon(node: &Node) -> bool {
    node.role == Role::Image
        && node.bounds.is_some_and(|own| own.width.max(own.height) <= 64 || own.width == own.height && own.width <= 160)
}

/// Whether a dialog of the app's own lies over a host there.
fn is_under_dialog(view: &View, host: usize, mark: &Mark) -> bool {
    let covers = |node: &Node| {
        matches!(node.role, Role::Dialog | Role::Alert)
            && node.visible.is_some_and(|own| own.contains(mark.bounds.centre()))
    };
    (view.subtree(host).end..view.len()).any(|index| covers(&view[index]))
}

/// On a canvas, anything but its border counts.
fn counts_in(mark: &Mark, node: &Node) -> bool {
    let is_inside = |own| grown(own, -8).intersect(mark.bounds).is_some();
    mark.is_substantial() || (node.role == Role::Canvas && node.visible.is_some_and(is_inside))
}

fn grown(rect: Rect<InWindow>, by: i32) -> Rect<InWindow> {
    Rect::new(rect.x, rect.y, rect.width.saturating_add(2 * by), rect.height.saturating_add(2 * by)).moved(-by, -by)
}

/// Joins the marks of each host that lie close together, or all of them if they would make many rows.
fn merged(marks: Vec<(usize, Rect<InWindow>)>) -> Vec<(usize, Rect<InWindow>)> {
    let join_within = |marks: Vec<(usize, Rect<InWindow>)>, distance: i32| {
        let mut regions: Vec<(usize, Rect<InWindow>)> = Vec::new();
        for (host, mut bounds) in marks {
            while let Some(near) = regions
                .iter()
                .position(|(own, other)| *own == host && grown(bounds, distance).intersect(*other).is_some())
            {
                bounds = bounds.union(regions.remove(near).1);
            }
            regions.push((host, bounds));
        }
        regions
    };
    let regions = join_within(marks, NEAR);
    if regions.len() > MOST_REGIONS { join_within(regions, 1 << 16) } else { regions }
}

impl Region {
    pub fn of(element: &Element) -> Option<&Self> {
        element.native()
    }

    /// The regions that a request names, and the same request as a backend can take it.
    pub fn split_from(request: &Read) -> (Vec<Self>, Read) {
        let regions = request.through.iter().chain(&request.root).filter_map(Self::of).cloned().collect();
        let native = |element: &Element| Self::of(element).map_or(Some(element.clone()), |region| region.owner.clone());
        let (through, root) =
            (request.through.iter().filter_map(native).collect(), request.root.as_ref().and_then(native));
        (regions, Read { through, root, ..request.clone() })
    }

    pub fn add_to(self, view: &mut View) {
        let Some(owner) = self.owner.as_ref().map_or(Some(0), |owner| view.find(owner)) else { return };
        let ([x, y, width, height], corner) = (self.place, view[owner].bounds.unwrap_or_default());
        let bounds = Rect::new(x, y, width, height).moved(corner.x, corner.y);
        let mut node = Node::new(Element::new(self), Role::Canvas);
        let around = if owner == 0 { Some(view.window.content()) } else { view[owner].visible };
        (node.bounds, node.visible) = (Some(bounds), around.and_then(|around| around.intersect(bounds)));
        node.states = States::OPAQUE;
        if view.find(&node.element).is_none() {
            view.insert(owner, node);
        }
    }
}
