//! Which of a selector's matches `--near` means.

use super::inline::{self, Case};
use super::ocr::lookalike::{Extent, may_say};
use super::view::View;
use crate::text::{beside, tidy};
use deskhand_model::Role;

/// How much of an element's text a part of it is, given the characters beside it. `None` if it cuts a number short:
/// "Item 1" never means "Item 12".
fn extent_of(part: &str, (before, after): (Option<char>, Option<char>)) -> Option<Extent> {
    let cuts_number = (part.starts_with(char::is_numeric) && before.is_some_and(char::is_numeric))
        || (part.ends_with(char::is_numeric) && after.is_some_and(char::is_numeric));
    match before.into_iter().chain(after).map(char::is_alphanumeric).max() {
        _ if cuts_number => None,
        None => Some(Extent::Whole),
        Some(false) => Some(Extent::Words),
        Some(true) => Some(Extent::Part),
    }
}

/// The elements that have a text, in reading order. Only those that it fits best count.
fn places(view: &View, text: &str) -> Option<Vec<usize>> {
    let wanted = tidy(text).to_lowercase();
    let in_text = |own: &String| {
        let own = tidy(own).to_lowercase();
        own.match_indices(&wanted).filter_map(|(at, _)| extent_of(&wanted, beside(&own, at..at + wanted.len()))).min()
    };
    // OCR may read a digit as a letter, so the end of a number cannot be told from that of a word.
    let is_numbered = wanted.starts_with(char::is_numeric) || wanted.ends_with(char::is_numeric);
    let drawn = [Extent::Whole, Extent::Words].into_iter().chain((!is_numbered).then_some(Extent::Part));
    let in_element = |index: usize| {
        let node = &view[index];
        let described = std::iter::once(&node.name).chain(&node.value).filter_map(in_text);
        Some((described.chain(drawn.clone().find(|extent| may_say(node, text, *extent))).min()?, index))
    };
    let across_links = inline::phrases(view, 0, text, Case::Any);
    let across_links = across_links.iter().filter_map(|own| Some((extent_of(&wanted, own.beside)?, own.pieces[0])));
    let mut all: Vec<_> = (1..view.len()).filter(|index| view.is_shown(*index)).filter_map(in_element).collect();
    all.extend(across_links);
    all.sort_unstable();
    let best = all.first()?.0;
    Some(all.into_iter().filter(|(extent, _)| *extent == best).map(|(_, index)| index).collect())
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
        let mut inside = places.iter().filter(|place| view.subtree(*own).contains(place));
        inside.any(|place| !are_in_other_rows(view, *own, *index, *place))
    });
    Some(in_line(view, found, &places))
}

/// Whether two elements of a container lie in different rows of one table.
fn are_in_other_rows(view: &View, container: usize, first: usize, second: usize) -> bool {
    if let Some((one, other)) = view.row_of(first).zip(view.row_of(second)) {
        return !view.subtree(one).contains(&container) && view.parent(one) == view.parent(other);
    }
    // A page may lay rows out as plain boxes. Chromium also gives a table as such if it has no headers.
    let row = |index: usize| view.children(container).find(|child| view.descendants(*child).contains(&index));
    let columns = |row: usize| {
        let mut cells = view.children(row).map(|cell| view[cell].bounds.filter(|_| view[cell].role == Role::Group));
        let (one, two) = (cells.next()??, cells.next()??);
        (one.y == two.y && one.x != two.x && view.is_in_page(row)).then_some((one.x, two.x))
    };
    row(first)
        .zip(row(second))
        .is_some_and(|(one, other)| one != other && columns(one).is_some() && columns(one) == columns(other))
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
    use super::super::address::Selector;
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
                cell Joann Leeds
                cell Order 30
                button Delete
              row
                cell
                  link Ann
                  text Lee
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
        assert_eq!(near("Ann Lee").unwrap(), ["Ann Lee"]);
        assert_eq!(near("Joan").unwrap(), ["Joann Leeds Order 30"]);
    }

    #[test]
    fn near_never_guesses() {
        assert_eq!(near("Carol").unwrap().len(), 2);
        assert_eq!(near("Locked").unwrap().len(), 0);
        assert_eq!(near("Zed"), None);
        assert_eq!(near("Order 3"), None);
    }
}
