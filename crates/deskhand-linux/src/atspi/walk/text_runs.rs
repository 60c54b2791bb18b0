//! Joins the pieces in which browsers expose a page's text into lines.

use super::Walk;
use super::item::{Item, Run};
use crate::atspi::object::{EMBEDDED, Handle, Object, Part, TEXT};
use crate::toolkits::{PageText, native};
use deskhand_model::{InWindow, Node, Rect, Result, Role, States, needs_space_between};
use std::ops::Range;

const TWO_LINES: i32 = 48;

impl Walk<'_> {
    /// Records the containers of each line of text that the request names. A line's name is made of all its pieces, so
    /// all are read, in view or not.
    pub fn trace_lines(&mut self, mut pieces: Vec<Object>) -> Result<()> {
        let runs = self.request.through.iter().filter_map(|element| element.native::<Handle>());
        self.named_lines.extend(runs.filter(|run| matches!(run.part, Part::Run(_))).map(|run| run.object.clone()));
        while !pieces.is_empty() {
            let mut roles = self.conn.ask_each(&pieces, |batch, piece| piece.role(batch))?.into_iter();
            pieces.retain(|_| roles.next().flatten().is_some_and(native::is_inline));
            pieces = self.conn.ask_each(&pieces, |batch, piece| piece.parent(batch))?.into_iter().flatten().collect();
            pieces.retain(|parent| self.named_lines.insert(parent.clone()));
        }
        Ok(())
    }

    pub fn in_named_line(&self, parent: usize) -> bool {
        let block = || self.ancestry(parent).find(|outer| !native::is_inline(self.items[*outer].native));
        !self.named_lines.is_empty()
            && block().is_some_and(|block| self.named_lines.contains(&self.items[block].object))
    }

    /// Divides the text of each container that has not been divided yet.
    pub fn find_runs(&mut self) {
        let mut child_lists = vec![Vec::new(); self.items.len()];
        for (index, child) in self.items.iter().enumerate().skip(1) {
            if child.scope.toolkit.tree.page_text == PageText::IncludingChildren {
                child_lists[child.parent].push((child.order, index));
            }
        }
        for (index, mut child_list) in child_lists.into_iter().enumerate() {
            let item = &self.items[index];
            if item.hypertext.is_empty() || !item.runs.is_empty() {
                continue;
            }
            child_list.sort_unstable();
            let own_text = |child: &Item| match child.node.role {
                Role::SpinButton => child.node.value.clone().unwrap_or_default(),
                _ => child.hypertext.clone(),
            };
            let children: Vec<_> =
                child_list.iter().map(|(order, child)| (*order, own_text(&self.items[*child]))).collect();
            let ranges = match item.scope.toolkit.tree.page_text {
                PageText::IncludingChildren => around_texts(&item.hypertext, &children),
                _ => around_placeholders(&item.hypertext),
            };
            self.items[index].runs =
                ranges.into_iter().map(|(order, range)| Run { order, range, bounds: None }).collect();
        }
    }

    /// Asks where each run lies, unless it is a line or two that fill their container.
    pub fn place_runs(&mut self) -> Result<()> {
        self.find_runs();
        let mut asked = Vec::new();
        for (index, item) in self.items.iter().enumerate().filter(|(_, item)| item.node.visible.is_some()) {
            let text = &item.hypertext;
            let count = |part: &str| match item.scope.toolkit.actions.counts_utf16 {
                true => part.encode_utf16().count() as i32,
                false => part.chars().count() as i32,
            };
            let is_tall = item.node.bounds.is_some_and(|own| own.height > TWO_LINES);
            let (mut done, mut offset) = (0, 0);
            for (number, Run { range, .. }) in item.runs.iter().enumerate() {
                let start = offset + count(&text[done..range.start]);
                (done, offset) = (range.end, start + count(&text[range.clone()]));
                if (range.len() < text.len() || is_tall) && !text[range.clone()].trim().is_empty() {
                    asked.push((index, number, (start, offset, item.scope.toolkit.windows.coordinates as u32)));
                }
            }
        }
        let places = self.conn.ask_each(&asked, |batch, (index, _, range)| {
            self.items[*index].object.call(batch, TEXT, "GetRangeExtents", range)
        })?;
        for ((index, number, _), place) in asked.into_iter().zip(places) {
            let item = &mut self.items[index];
            item.runs[number].bounds =
                place.and_then(|extents| item.scope.mapping.rect(extents)).filter(|bounds| !bounds.is_empty());
        }
        let named: Vec<_> = (0..self.items.len()).map(|index| self.in_named_line(index)).collect();
        for (item, _) in self.items.iter_mut().zip(named).filter(|(item, named)| !item.scope.whole && !named) {
            let (clip, before) = (item.scope.clip, item.runs.len());
            item.runs.retain(|run| run.bounds.is_none_or(|bounds| bounds.intersect(clip).is_some()));
            item.node.off_screen += before - item.runs.len();
            if item.runs.is_empty() {
                item.hypertext.clear();
            }
        }
        Ok(())
    }
}

fn around_placeholders(text: &str) -> Vec<(usize, Range<usize>)> {
    let mut start = 0;
    let ranges = text.split(EMBEDDED).map(|run| {
        let range = start..start + run.len();
        start = range.end + EMBEDDED.len_utf8();
        range
    });
    ranges.enumerate().filter(|(_, range)| !range.is_empty()).collect()
}

/// Each child is given as its index and its text. The text is empty if U+FFFC stands for the child.
fn around_texts(text: &str, children: &[(usize, String)]) -> Vec<(usize, Range<usize>)> {
    let (mut runs, mut done) = (Vec::new(), 0);
    for (order, own) in children {
        let find = |part: &str| text[done..].find(part).map(|at| done + at..done + at + part.len());
        let placeholder = find("\u{fffc}");
        // A match after the next placeholder is a coincidence: the child belongs to that placeholder.
        let inline = find(own)
            .filter(|found| !own.is_empty() && placeholder.as_ref().is_none_or(|next| found.start <= next.start));
        if let Some(found) = inline.or(placeholder) {
            runs.push((*order, done..found.start));
            done = found.end;
        }
    }
    runs.push((usize::MAX, done..text.len()));
    runs.retain(|(_, range)| !range.is_empty());
    runs
}

/// Puts the text that a container keeps itself between the children that it surrounds.
pub fn with_text_runs(item: &mut Item, child_list: Vec<(usize, Node)>) -> Vec<Node> {
    let mut all = Vec::new();
    for (number, Run { order, range, bounds }) in item.runs.iter().enumerate() {
        let mut run = Node::new(item.object.element(Part::Run(*order)), Role::Text);
        run.name = item.hypertext[range.clone()].into();
        run.bounds = bounds.or(item.node.bounds.filter(|_| range.len() == item.hypertext.len()));
        run.visible = run.bounds.zip(item.node.visible).and_then(|(own, outer)| own.intersect(outer));
        let is_beyond = bounds.is_some_and(|bounds| bounds.intersect(item.scope.clip).is_none());
        run.states.set(States::OFFSCREEN, item.node.is(States::OFFSCREEN) || is_beyond);
        all.push((*order, run));
        // Keeps the text on both sides of an unread child from being joined.
        if number + 1 < item.runs.len() && child_list.binary_search_by_key(order, |(own, _)| *own).is_err() {
            all.push((*order, Node::new(item.object.element(Part::Run(*order)), Role::Separator)));
        }
    }
    all.extend(child_list);
    all.sort_by_key(|(order, _)| *order);
    all.into_iter().map(|(_, node)| node).collect()
}

/// Styled text may have the role of a block. It is recognised by following a run of text on its line.
pub fn unwrap_styled_text(children: &mut [Node]) {
    for index in 1..children.len() {
        let (run, styled) = (&children[index - 1], &children[index]);
        let on_one_line = |(run, styled): (Rect<InWindow>, Rect<InWindow>)| {
            (run.y..run.bottom()).contains(&styled.centre().y) && styled.height <= run.height + 4
        };
        let is_text = matches!(&styled.children[..], [only] if only.role == Role::Text);
        if (run.role, styled.role) == (Role::Text, Role::Group)
            && is_text
            && run.bounds.zip(styled.bounds).is_some_and(on_one_line)
        {
            children[index].role = Role::Text;
        }
    }
}

/// Joins the pieces of a sentence, which has one for each change of style.
pub fn join_text(children: &mut Vec<Node>) {
    let is_text = |node: &Node| node.role == Role::Text && !node.is_interactive();
    let pieces = |node: Node| if is_text(&node) && !node.children.is_empty() { node.children } else { vec![node] };
    if children.iter().any(|child| is_text(child) && !child.children.is_empty()) {
        *children = std::mem::take(children).into_iter().flat_map(pieces).collect();
    }
    children.dedup_by(|next, kept| {
        let joins = is_text(kept) && is_text(next);
        if joins {
            // Whitespace has no bounds, so it does not decide whether the line is in view.
            match (kept.name.trim().is_empty(), next.name.trim().is_empty()) {
                (_, true) => {}
                (true, false) => kept.states = next.states,
                (false, false) => kept.states &= next.states,
            }
            if is_apart(kept, next) {
                kept.name.push(' ');
            }
            kept.name.push_str(&next.name);
            kept.name_unread += next.name_unread;
            kept.bounds = kept.bounds.into_iter().chain(next.bounds).reduce(Rect::union);
            kept.visible = kept.visible.into_iter().chain(next.visible).reduce(Rect::union);
        }
        joins
    });
}

/// Whether only the layout divides two words, as in a row of boxes that each hold one.
fn is_apart(first: &Node, second: &Node) -> bool {
    const GAP: i32 = 4;
    let has_gap = |(first, second): (Rect<InWindow>, Rect<InWindow>)| {
        (second.x - first.right()).max(first.x - second.right()) >= GAP || second.y >= first.bottom()
    };
    needs_space_between(&first.name, &second.name) && first.bounds.zip(second.bounds).is_some_and(has_gap)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn a_child_takes_its_own_words_or_the_next_placeholder() {
        let text = "Read \u{fffc} before the terms, H2O.";
        let runs = around_texts(text, &[(0, "terms".into()), (1, "2".into())]);
        let last_answers: Vec<_> = runs.into_iter().map(|(order, range)| (order, &text[range])).collect();
        assert_eq!(last_answers, [(0, "Read "), (1, " before the terms, H"), (usize::MAX, "O.")]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_character_is_lost(text in "[aé \u{fffc}]{0,12}", children in prop::collection::vec("[aé]{0,2}", 0..4)) {
            let letters = |text: &str| text.chars().filter(|character| *character != EMBEDDED).count();
            let kept = |runs: Vec<(usize, Range<usize>)>| runs.into_iter().map(|(_, range)| letters(&text[range])).sum::<usize>();
            prop_assert_eq!(kept(around_placeholders(&text)), letters(&text));
            let in_children: usize = children.iter().map(|own| letters(own)).sum();
            let children: Vec<_> = children.into_iter().enumerate().collect();
            prop_assert!(kept(around_texts(&text, &children)) + in_children >= letters(&text));
        }
    }
}
