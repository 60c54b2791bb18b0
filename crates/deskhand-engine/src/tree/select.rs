//! Which elements of a view a selector means.

use super::address::Selector;
use super::inline::{self, Case};
use super::ocr::element::is_drawn_field;
use super::ocr::lookalike::{self, Extent, may_say};
use super::view::View;
use crate::text::{contains_ignoring_case, likeness, tidy, without_mnemonic};
use deskhand_model::{Filter, Node, Reach, Read, Role, parse_cell};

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

    /// Whether a text is the name as it was written. A label's colon is not part of the name that a person would give.
    pub fn is_spelled_as(&self, text: &str) -> bool {
        let name = tidy(self.words());
        name.is_empty() || text == name || text.strip_suffix(':').is_some_and(|bare| bare.trim_end() == name)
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
        let named =
            |node: &Node| node.name == name || node.name.strip_suffix(':').is_some_and(|bare| bare.trim_end() == name);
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

/// The elements that have a text, in reading order.
fn places(view: &View, text: &str) -> Option<Vec<usize>> {
    let wanted = tidy(text).to_lowercase();
    let saying = |(fits, extent): (&dyn Fn(&str) -> bool, Extent)| -> Vec<_> {
        (1..view.len())
            .filter(|index| {
                view.is_shown(*index)
                    && (may_say(&view[*index], text, extent)
                        || [Some(&view[*index].name), view[*index].value.as_ref()]
                            .into_iter()
                            .flatten()
                            .any(|own| fits(own)))
            })
            .collect()
    };
    // "Item 1" must not mean "Item 12" while there is an "Item 1".
    let whole_words = |own: &str| {
        let own = own.to_lowercase();
        own.match_indices(&wanted).any(|(start, _)| {
            !own[..start].ends_with(char::is_alphanumeric)
                && !own[start + wanted.len()..].starts_with(char::is_alphanumeric)
        })
    };
    let readings: [&dyn Fn(&str) -> bool; 3] =
        [&|own| own.to_lowercase() == wanted, &whole_words, &|own| contains_ignoring_case(own, &wanted)];
    let across_links = || {
        let mut starts: Vec<_> = inline::phrases(view, 0, text, Case::Any).iter().map(|pieces| pieces[0]).collect();
        starts.sort_unstable();
        starts
    };
    let in_one = readings.into_iter().zip([Extent::Whole, Extent::Words, Extent::Part]).map(saying);
    in_one.chain(std::iter::once_with(across_links)).find(|places| !places.is_empty())
}

/// Whether each place of a text has a match in a container that was read whole, so that no unread match is as near.
pub fn is_nearest_known(view: &View, matches: &[usize], text: &str) -> bool {
    let has_match = |outer: usize| matches.iter().any(|own| view.subtree(outer).contains(own));
    let container = |place: usize| std::iter::once(place).chain(view.ancestors(place)).find(|own| has_match(*own));
    places(view, text).into_iter().flatten().all(|place| container(place).is_some_and(|own| !view.lacks_content(own)))
}

/// The matches that share the smallest container with a text. `None` if the text is nowhere.
pub fn nearest(view: &View, matches: &[usize], text: &str) -> Option<Vec<usize>> {
    let places = places(view, text)?;
    let holds_text = |container: &usize| {
        places
            .get(places.partition_point(|place| place < container))
            .is_some_and(|place| view.subtree(*container).contains(place))
    };
    let container = |index: usize| std::iter::once(index).chain(view.ancestors(index)).find(holds_text).unwrap_or(0);
    let containers: Vec<_> = matches.iter().map(|index| container(*index)).collect();
    // Two rows that each have the text are equally near, whatever their sizes.
    let innermost = |own: usize| !containers.iter().any(|other| view.descendants(own).contains(other));
    let mut found: Vec<_> =
        matches.iter().copied().zip(containers.iter().copied()).filter(|(_, own)| innermost(*own)).collect();
    // The text's own row has no match, so any match is another row's.
    found.retain(|(index, own)| {
        view.row_of(*index).is_none_or(|row| {
            view.subtree(row).contains(own)
                || places
                    .iter()
                    .filter(|place| view.subtree(*own).contains(place))
                    .any(|place| view.row_of(*place).is_none_or(|other| view.parent(other) != view.parent(row)))
        })
    });
    Some(in_line(view, found, &places))
}

/// A grid has no container for each row, so what is level with the text is nearest.
fn in_line(view: &View, found: Vec<(usize, usize)>, places: &[usize]) -> Vec<usize> {
    let level = |(index, container): &(usize, usize)| {
        let mut texts = places
            .iter()
            .filter(|place| view.subtree(*container).contains(place))
            .filter_map(|place| view[*place].bounds);
        view[*index].bounds.is_some_and(|own| texts.any(|text| (own.y..own.bottom()).contains(&text.centre().y)))
    };
    let shared = found.iter().all(|(_, container)| *container == found[0].1);
    let keep_level = shared && found.iter().any(level);
    found.iter().filter(|one| !keep_level || level(one)).map(|(index, _)| *index).collect()
}

/// The text around a match that tells it from the others.
pub fn context(view: &View, index: usize, matches: &[usize]) -> String {
    let alone =
        |container: &usize| matches.iter().all(|other| *other == index || !view.subtree(*container).contains(other));
    let container = view.ancestors(index).take_while(alone).last();
    let said = |other: &usize| view.is_shown(*other) && !view[*other].name.is_empty() && !matches.contains(other);
    let inside: Vec<_> = view.subtree(container.unwrap_or(index)).filter(said).take(3).collect();
    let texts = if inside.is_empty() { (1..index).rev().filter(said).take(1).collect() } else { inside };
    texts.iter().map(|other| view[*other].name.as_str()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::super::fixture;
    use super::*;

    fn near(text: &str) -> Option<Vec<String>> {
        let view = fixture::view(
            "
            table
              row
                cell Item 1
                button Delete
              row
                cell Item 12
                cell Carol
                button Delete
              row
                cell Carol
                button Delete
              row
                cell Locked",
        );
        let matches = Selector::Role(Role::Button, "Delete".into()).matches(&view, 0);
        Some(nearest(&view, &matches, text)?.into_iter().map(|index| context(&view, index, &matches)).collect())
    }

    #[test]
    fn near_takes_the_row_that_has_the_text() {
        assert_eq!(near("item 1").unwrap(), ["Item 1"]);
        assert_eq!(near("12").unwrap(), ["Item 12 Carol"]);
    }

    #[test]
    fn near_never_guesses() {
        assert_eq!(near("Carol").unwrap().len(), 2);
        assert_eq!(near("Locked").unwrap().len(), 0);
        assert_eq!(near("Zed"), None);
    }
}
