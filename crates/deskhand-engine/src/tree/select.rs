//! Which elements of a view a selector means.

use super::address::Selector;
use super::ocr::element::is_drawn_field;
use super::ocr::lookalike;
use super::view::View;
use crate::text::{likeness, tidy, without_mnemonic};
use deskhand_model::{Filter, Node, Reach, Read, Role, parse_cell};

/// A label's colon is not part of the name that a person would give.
fn is_name(text: &str, name: &str) -> bool {
    text == name || text.strip_suffix(':').is_some_and(|bare| bare.trim_end() == name)
}

impl Selector {
    /// The read that would find every match.
    pub fn read(&self) -> Read {
        let in_tables = matches!(self, Self::Role(role, _) if role.is_item() || matches!(role, Role::Cell | Role::Text | Role::Checkbox));
        let may_be_cell = matches!(self, Self::Role(Role::Cell, _) | Self::Name(_) | Self::Word(_));
        Read {
            reach: if in_tables { Reach::Everything } else { Reach::Widgets },
            cell: parse_cell(self.words()).filter(|_| may_be_cell),
            details: matches!(self, Self::Identifier(_) | Self::Word(_)),
            ..Read::default()
        }
    }

    /// What a backend may narrow that read by.
    pub fn filters(&self) -> Vec<Filter> {
        let name = |role| Filter::Name { role, name: self.words().into(), exact: true };
        match self {
            Self::Role(role, _) => vec![name(Some(*role))],
            Self::Name(_) => vec![name(None)],
            Self::Identifier(identifier) => vec![Filter::Identifier(identifier.clone())],
            Self::Word(word) => vec![name(None), Filter::Identifier(word.clone())],
        }
    }

    /// Whether it can match what OCR has read. That has no role, so a role will do if a click on its label is a click on it.
    pub fn may_be_drawn(&self) -> bool {
        use Role::*;
        match self {
            Self::Role(Text, _) | Self::Name(_) | Self::Word(_) => true,
            Self::Role(role, name) => {
                let is_label = matches!(role, Button | Link | MenuItem | Tab | Cell | ColumnHeader | Heading);
                *role == TextField || (!name.is_empty() && (is_label || role.is_item() || role.is_two_state()))
            }
            Self::Identifier(_) => false,
        }
    }

    /// Whether a text is the name as it was written.
    pub fn is_spelled_as(&self, text: &str) -> bool {
        let name = tidy(self.words());
        name.is_empty() || is_name(text, &name)
    }

    /// What accessibility describes comes first.
    pub fn matches(&self, view: &View, root: usize) -> Vec<usize> {
        let is_alike = |text: &str| lookalike::equals(text, self.words());
        // An exact reading is no better than a lookalike one, since either may be the misreading.
        let is_drawn = |index: &usize| {
            let text = &view[*index].name;
            view[*index].is_ocr()
                && view.is_shown(*index)
                && is_drawn_field(&view[*index]) == matches!(self, Self::Role(Role::TextField, _))
                && (self.words().is_empty() || is_alike(text) || text.strip_suffix([':', '：']).is_some_and(is_alike))
        };
        let mut found = self.described_matches(view, root);
        found.extend(view.descendants(root).filter(|_| self.may_be_drawn()).filter(is_drawn));
        found
    }

    fn described_matches(&self, view: &View, root: usize) -> Vec<usize> {
        let described = || view.descendants(root).filter(|index| !view[*index].is_ocr());
        let name = tidy(self.words());
        let named = |node: &Node| is_name(&node.name, &name);
        let fits = |node: &Node| match self {
            Self::Role(role, _) => node.role == *role && (name.is_empty() || named(node)),
            Self::Identifier(identifier) => node.identifier == *identifier,
            Self::Name(_) => named(node),
            Self::Word(word) => node.identifier == *word || named(node),
        };
        let mut found: Vec<_> = described().filter(|index| fits(&view[*index])).collect();
        if found.is_empty() && !matches!(self, Self::Identifier(_)) {
            let has_role = |node: &Node| !matches!(self, Self::Role(role, _) if *role != node.role);
            let is_label = |node: &Node| {
                without_mnemonic(&node.name)
                    .is_some_and(|bare| bare == name || bare.trim_end_matches([':', '：']) == name)
            };
            found = described().filter(|index| has_role(&view[*index]) && is_label(&view[*index])).collect();
        }
        if found.iter().any(|index| view.is_shown(*index)) {
            found.retain(|index| view.is_shown(*index));
        }
        found
    }

    /// What the caller may have meant, best first.
    pub fn near_misses(&self, view: &View, root: usize) -> Vec<usize> {
        let score = |node: &Node| {
            let words = likeness(self.words(), &node.name).max(likeness(self.words(), &node.identifier));
            let same_role = matches!(self, Self::Role(role, _) if *role == node.role);
            // Any element of the right role is worth a mention, if there is nothing better.
            if words >= 0.5 && !self.words().is_empty() {
                1.0 + words + f64::from(same_role) * 0.2
            } else {
                f64::from(same_role) * (0.1 + words)
            }
        };
        let mut scored: Vec<_> = view
            .descendants(root)
            .filter(|index| view.is_shown(*index))
            .map(|index| (score(&view[index]), index))
            .filter(|(score, _)| *score > 0.0)
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let good = scored.first().is_some_and(|(score, _)| *score > 1.0);
        scored.into_iter().filter(|(score, _)| !good || *score > 1.0).take(5).map(|(_, index)| index).collect()
    }
}
