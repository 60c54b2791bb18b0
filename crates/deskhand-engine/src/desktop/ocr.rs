//! Fills the opaque areas of a view with the text that their pixels show.

use super::handle::Desktop;
use crate::picture::boxes;
use crate::picture::change::Frame;
use crate::picture::draw::blot;
use crate::secrets::{Search, has_mark};
use crate::tree::ocr::element::{Drawn, add_lines};
use crate::tree::ocr::layout::{self, Run};
use crate::tree::ocr::told::Told;
use crate::tree::opaque::with_unread_popups;
use crate::tree::view::{OcrState, View};
use deskhand_model::{
    Code, Element, ElementSource, ErrorKind, InWindow, Node, Picture, Point, Rect, Result, Role, States, TextReader,
};
use std::sync::Arc;

/// The bounds of a region are those of its ink, and a reader needs some ground around that.
const MARGIN: i32 = 6;

pub struct Ocr<'a>(pub(super) &'a Desktop<'a>);

/// A part of the window to read.
struct Area {
    /// The element that gets its rows.
    parent: Element,
    bounds: Rect<InWindow>,
    is_outside_opaque: bool,
}

impl Ocr<'_> {
    /// The view with its opaque areas at or below `root` marked and read. Without a reader it is unchanged. A failure is
    /// recorded in the view, and takes nothing else away.
    pub fn fill(&self, view: &Arc<View>, root: usize) -> Arc<View> {
        self.read(view, root, None)
    }

    /// As `fill`, and also with whatever else is drawn at or below `root` that no element tells.
    pub fn fill_all(&self, view: &Arc<View>, root: usize) -> Arc<View> {
        self.read(view, root, Some(view[root].element.clone()))
    }

    /// As `fill`, but only where that is likely to find something, so that an ordinary window costs no picture.
    pub fn fill_if_likely(&self, view: &Arc<View>, root: usize) -> Arc<View> {
        const MIN_CANVAS_WIDTH: i32 = 100;
        let is_canvas = |index: usize| {
            view[index].role == Role::Canvas && view[index].visible.is_some_and(|own| own.width >= MIN_CANVAS_WIDTH)
        };
        let is_likely = view.is_treeless()
            || view.subtree(root).any(is_canvas)
            || self.0.memory.lock().readings.has_opaque(view.window.id);
        if is_likely { self.fill(view, root) } else { view.clone() }
    }

    /// Reads as much of a view as was read of an earlier one, so that the two can be compared.
    pub fn fill_like(&self, view: &Arc<View>, earlier: &View) -> Arc<View> {
        match &earlier.ocr {
            OcrState::Read { all_of } => self.read(view, 0, all_of.clone()),
            _ => view.clone(),
        }
    }

    /// Reads what must be read to find these elements again. `root` is the one that the view was limited to.
    pub(super) fn fill_for(&self, view: Arc<View>, named: &[&Element], root: Option<&Element>) -> Arc<View> {
        let drawn: Vec<&Drawn> = named.iter().filter_map(|element| element.native()).collect();
        let outside = drawn.iter().find(|drawn| drawn.is_outside_opaque);
        let all_of = outside.map(|drawn| drawn.owner.as_ref().unwrap_or(&view[0].element).clone());
        let root = root.and_then(|root| view.find(root)).unwrap_or(0);
        if drawn.is_empty() { view } else { self.read(&view, root, all_of) }
    }

    fn read(&self, view: &Arc<View>, root: usize, all_of: Option<Element>) -> Arc<View> {
        // The part of a tree that was not read may have a secure field.
        let is_due = matches!(view.ocr, OcrState::Unread) && (view.is_complete() || view.is_treeless());
        let Some(reader) = is_due.then(|| self.0.text_reader()).flatten() else { return view.clone() };
        let (marked, picture) = self.0.trees().check_pixels(view, root);
        let popups = (root == 0 && view.is_treeless()).then(|| with_unread_popups(&marked)).flatten();
        let mut filled = popups.unwrap_or_else(|| Arc::unwrap_or_clone(marked));
        let areas = areas(&filled, filled.find(&view[root].element).unwrap_or(root), all_of.as_ref());
        // That picture may have only the parts in which opaque areas were looked for.
        let is_enough =
            all_of.is_none() && !view.window.is_shell() && (0..view.len()).all(|index| !view[index].is(States::OPAQUE));
        let runs = match picture {
            Some(Err(late)) if areas.is_empty() && matches!(late.code, Code::Timeout | Code::AppUnresponsive) => {
                Err(late)
            }
            _ if areas.is_empty() => Ok(Vec::new()),
            picture => self.runs(reader, &filled, &areas, picture.and_then(Result::ok).filter(|_| is_enough)),
        };
        filled.ocr = match runs {
            Ok(runs) => {
                self.add(&mut filled, &areas, runs);
                OcrState::Read { all_of }
            }
            Err(error) if error.code == Code::Timeout && !error.is_kind(ErrorKind::Cancelled) => OcrState::Failed(
                Code::Timeout
                    .error("OCR did not finish in time.", "Read again, which goes on from there, or raise --timeout.")
                    .kind(ErrorKind::Incomplete),
            ),
            Err(error) => OcrState::Failed(error.prefixed("OCR failed. ")),
        };
        Arc::new(filled)
    }

    /// The runs of each area.
    fn runs(
        &self,
        reader: &dyn TextReader,
        view: &View,
        areas: &[Area],
        picture: Option<Picture>,
    ) -> Result<Vec<Vec<Run>>> {
        // The call has more to do afterwards.
        let desktop = self.0.within(self.0.deadline.left() * 7 / 8);
        let mut picture = picture.map_or_else(|| desktop.capture().window(&view.window), Ok)?;
        let origin = picture.area;
        // A field may show too little of a secret for it to be recognised.
        let holds_secret = |node: &Node| node.value.as_deref().is_some_and(has_mark);
        let secure = (1..view.len()).filter(|index| view[*index].is(States::SECURE) || holds_secret(&view[*index]));
        for field in secure.filter_map(|index| view[index].visible.or(view[view.parent(index)].visible)) {
            blot(&mut picture, field.on_screen(origin));
        }
        let read = |(index, area): (usize, &Area)| {
            let Some(part) = picture.cropped(area.bounds.on_screen(origin)) else { return Ok(Vec::new()) };
            let told = Told::within(view, area.bounds);
            let popups = view.window.popups.iter().filter(|popup| popup.tooltip || !area.is_outside_opaque);
            let is_cover =
                |popup: &Rect<InWindow>| popup.intersect(area.bounds).is_some_and(|part| part != area.bounds);
            let covers: Vec<_> = popups.map(|popup| popup.bounds).filter(is_cover).collect();
            let is_own = |run: &Run| {
                // What begins or ends at the edge of a popup may go on under it.
                let reach = run.bounds.moved(-MARGIN, 0).union(run.bounds.moved(MARGIN, 0));
                let is_taken = |earlier: &Area| earlier.bounds.contains(run.bounds.centre());
                !areas[..index].iter().any(is_taken)
                    && covers.iter().all(|cover| cover.intersect(reach).is_none())
                    && !told.has(run)
            };
            let runs = reader.read(&part, &desktop.deadline)?;
            let mut runs: Vec<_> = runs.iter().filter_map(|run| Run::new(run, origin)).collect();
            let masks = self.0.masking().masks;
            if !masks.is_empty() {
                runs = layout::lines(runs).concat();
                masks.mask_across(runs.iter_mut().map(|run| &mut run.text).collect(), Search::Drawn);
            }
            runs.retain(is_own);
            if let Some(frame) = Frame::of(&picture, area.bounds).filter(|_| !area.is_outside_opaque) {
                let texts: Vec<_> = runs.iter().map(|run| run.bounds).collect();
                let is_described = |inside: Rect<InWindow>| {
                    view.control_at(inside.centre()).is_some_and(|own| view[own].role.is_control())
                };
                for (label, inside) in boxes::fields(&frame, &texts).into_iter().filter(|(_, own)| !is_described(*own))
                {
                    runs[label].field = Some(inside);
                }
            }
            Ok(runs)
        };
        areas.iter().enumerate().map(read).collect()
    }

    /// The regions of one element come and go with what is drawn, so their runs are identified together.
    fn add(&self, view: &mut View, areas: &[Area], runs: Vec<Vec<Run>>) {
        let holder = |area: &Area| {
            let index = view.find(&area.parent).unwrap_or(0);
            let is_region = area.parent.source() == ElementSource::Pixels && !is_popup(view, index);
            let holder = &view[if is_region { view.parent(index) } else { index }];
            let corner = holder.bounds.unwrap_or_default();
            ((view.window.id, holder.element.clone(), area.is_outside_opaque), Point::new(corner.x, corner.y))
        };
        let mut pending: Vec<_> =
            areas.iter().zip(runs).map(|(area, runs)| (holder(area), area, layout::lines(runs))).collect();
        while let Some((holder, ..)) = pending.first() {
            let (key, corner) = holder.clone();
            let mut together: Vec<_> = pending.extract_if(.., |((own, _), ..)| *own == key).collect();
            let readings = &mut self.0.memory.lock().readings;
            together.iter_mut().flat_map(|(.., lines)| lines).for_each(|line| readings.rejoin(&key, corner, line));
            let lines: Vec<_> = together.iter().flat_map(|(.., lines)| lines.clone()).collect();
            let mut numbers = readings.identify(key, corner, &lines).into_iter();
            for (_, area, lines) in together {
                let own = numbers.by_ref().take(lines.iter().map(Vec::len).sum()).collect();
                add_lines(view, view.find(&area.parent).unwrap_or(0), lines, own, area.is_outside_opaque);
            }
        }
    }
}

fn is_popup(view: &View, index: usize) -> bool {
    view.window.popups.iter().any(|popup| Some(popup.bounds) == view[index].bounds)
}

/// Where areas overlap, a run belongs to the first.
fn areas(view: &View, root: usize, all_of: Option<&Element>) -> Vec<Area> {
    let is_secure = |index: usize| view.is_within(index, |outer| outer.is(States::SECURE));
    let visible = |index: usize| if index == 0 { Some(view.window.content()) } else { view[index].visible };
    let mut opaque: Vec<_> = view.subtree(root).filter(|index| view[*index].is(States::OPAQUE)).collect();
    opaque.sort_by_key(|index| !is_popup(view, *index));
    let rest = all_of.and_then(|element| view.find(element));
    let rest = rest.filter(|rest| !view.is_treeless() && !view[*rest].is(States::OPAQUE));
    let all = opaque.into_iter().map(|index| (index, false)).chain(rest.map(|index| (index, true)));
    let area = |(index, is_outside_opaque): (usize, bool)| {
        let bounds = match view[index].element.source() {
            ElementSource::Pixels if !is_popup(view, index) => {
                visible(index)?.grown(MARGIN).intersect(visible(view.parent(index))?)
            }
            _ => visible(index),
        };
        Some(Area { parent: view[index].element.clone(), bounds: bounds?, is_outside_opaque })
    };
    all.filter(|(index, _)| !is_secure(*index)).filter_map(area).collect()
}
