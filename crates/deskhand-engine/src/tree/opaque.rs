//! Finds what a window draws and does not describe.
//!
//! The tree alone cannot tell a ledger that paints itself from an empty panel, and most windows have empty panels. So
//! the tree only says where to look, and the window's pixels decide.

use super::region::Region;
use super::view::View;
use crate::picture::ink::{self, Mark};
use deskhand_model::{InWindow, Node, Picture, Point, Rect, Role, States};

/// Glyphs and focus rings reach this far beyond an element's bounds.
const OVERHANG: i32 = 3;
const SHEET_HEADERS: i32 = 60;
/// Marks this close make one region.
const NEAR: i32 = 40;
const MAX_REGIONS: usize = 4;

/// The elements of a view that may draw more than they describe.
#[derive(Default)]
pub struct Candidates {
    /// Elements that describe nothing of what is in them.
    silent: Vec<usize>,
    /// Documents and canvases that describe something, and may draw more.
    hosts: Vec<usize>,
    described: Vec<Rect<InWindow>>,
}

impl Candidates {
    pub fn of(view: &View, root: usize) -> Self {
        let mut candidates = Self::default();
        let mut has_content = vec![false; view.len()];
        for index in (1..view.len()).rev() {
            let node = &view[index];
            // A page's progress bar does not expose the text drawn on it.
            let hides_words = node.role == Role::Progress && view.is_in_page(index);
            let describes = describes_itself(node, has_content[index]) && !hides_words;
            let is_decoration = matches!(node.role, Role::ScrollBar | Role::Separator);
            has_content[view.parent(index)] |= has_content[index] || describes;
            if describes || is_decoration || is_icon(node) {
                // Words that have no place of their own lie somewhere in their parent.
                let unplaced = node.role == Role::Text && node.bounds.is_none() && !node.is(States::OFFSCREEN);
                let place = if unplaced { view[view.parent(index)].visible } else { node.visible };
                // Around a sheet lie its row numbers and column letters.
                let reach = if node.is(States::SHEET) { SHEET_HEADERS } else { OVERHANG };
                let with_headers = |place: Rect<InWindow>| place.grown(OVERHANG).union(place.moved(-reach, -reach / 2));
                candidates.described.extend(place.map(with_headers));
                if node.role.is_two_state() && view.is_in_page(index) {
                    candidates.described.extend(place.map(|place| with_label(place, &node.name)));
                }
            } else if view.subtree(root).contains(&index) && node.visible.is_some_and(fits_text) {
                match has_content[index] {
                    false if !view.is_within(index, |outer| outer.role.is_control() && outer.role != Role::Tab) => {
                        candidates.silent.push(index)
                    }
                    // A document viewer may misreport where its pages are, and draws nothing but them.
                    true if view.children(index).any(|child| view[child].role == Role::Page) => {}
                    true if matches!(node.role, Role::Document | Role::Canvas) || node.is(States::DRAWS) => {
                        candidates.hosts.push(index)
                    }
                    _ => {}
                }
            }
        }
        candidates.described.extend(view.window.popups.iter().map(|popup| popup.bounds));
        candidates
    }

    /// The parts of the window whose pixels are needed. A corner is detected from the pixels around it.
    pub fn parts_to_capture(&self, view: &View) -> Vec<Rect<InWindow>> {
        self.areas(view).into_iter().map(|area| area.grown(1)).collect()
    }

    pub fn is_silent(&self, index: usize) -> bool {
        self.silent.contains(&index)
    }

    pub fn may_draw_at(&self, view: &View, point: Point<InWindow>) -> bool {
        let holds = |index: &usize| view[*index].visible.is_some_and(|own| own.contains(point));
        self.silent.iter().chain(&self.hosts).any(holds) && !self.described.iter().any(|own| own.contains(point))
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

    /// The view with its opaque areas marked, if it has any.
    pub fn marked(&self, view: &View, picture: Option<&Picture>) -> Option<View> {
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
                            regions.push((*host, extent_of(&mark, &view[*host])))
                        }
                        _ => {}
                    }
                }
            }
            // Without pixels, assume that an element whose role is for drawing does draw.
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
            Region::new(view, host, bounds).add_to(&mut marked);
        }
        Some(marked)
    }

    fn covers_described(&self, node: &Node) -> bool {
        let Some(own) = node.visible else { return false };
        let is_inside =
            |mask: &&Rect<InWindow>| mask.intersect(own).is_some_and(|part| part.area() * 4 > mask.area() * 3);
        let covered = self.described.iter().filter(is_inside).filter(|mask| mask.width.min(mask.height) > 24);
        // A few buttons that float over a drawing do not count as covering it.
        covered.clone().count() > 1 && covered.map(|mask| mask.area()).sum::<i64>() * 20 > own.area()
    }
}

/// The view with an opaque area for each open popup that no element stands for, if there is one.
pub fn with_unread_popups(view: &View) -> Option<View> {
    let stands_for = |node: &Node, popup: Rect<InWindow>| {
        let floats = node.is(States::OVERLAY) || matches!(node.role, Role::Menu | Role::MenuItem);
        let fills = |own: Rect<InWindow>| {
            own.intersect(popup).is_some_and(|part| part.area() * 2 > own.area().max(popup.area()))
        };
        !node.is(States::OFFSCREEN)
            && ((floats && node.bounds.is_none_or(|own| popup.contains(own.centre())))
                || (node.role == Role::Combobox && node.is(States::EXPANDED))
                || node.bounds.is_some_and(fills))
    };
    let popups = view.window.popups.iter().filter(|popup| !popup.tooltip).map(|popup| popup.bounds);
    let is_unread = |popup: &Rect<InWindow>| (1..view.len()).all(|index| !stands_for(&view[index], *popup));
    let mut marked = None;
    for popup in popups.filter(|popup| fits_text(*popup)).filter(is_unread) {
        Region::new(view, 0, popup).add_to(marked.get_or_insert_with(|| view.clone()));
    }
    marked
}

fn fits_text(area: Rect<InWindow>) -> bool {
    area.width >= 24 && area.height >= 12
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

/// A widget that draws itself is most often a table, whose rows must not be cut into columns.
fn extent_of(mark: &Mark, host: &Node) -> Rect<InWindow> {
    let own = host.visible.filter(|_| host.is(States::DRAWS));
    own.map_or(mark.bounds, |own| Rect::new(own.x, mark.bounds.y, own.width, mark.bounds.height))
}

/// On a canvas, anything but its border counts.
fn counts_in(mark: &Mark, node: &Node) -> bool {
    let is_inside = |own: Rect<InWindow>| own.grown(-8).intersect(mark.bounds).is_some();
    mark.is_substantial() || (node.role == Role::Canvas && node.visible.is_some_and(is_inside))
}

/// Joins the marks of each host that lie close together, or all of them if they would make many rows.
fn merged(marks: Vec<(usize, Rect<InWindow>)>) -> Vec<(usize, Rect<InWindow>)> {
    let join_within = |marks: Vec<(usize, Rect<InWindow>)>, distance: i32| {
        let mut regions: Vec<(usize, Rect<InWindow>)> = Vec::new();
        for (host, mut bounds) in marks {
            while let Some(near) = regions
                .iter()
                .position(|(own, other)| *own == host && bounds.grown(distance).intersect(*other).is_some())
            {
                bounds = bounds.union(regions.remove(near).1);
            }
            regions.push((host, bounds));
        }
        regions
    };
    let regions = join_within(marks, NEAR);
    if regions.len() > MAX_REGIONS { join_within(regions, 1 << 16) } else { regions }
}
