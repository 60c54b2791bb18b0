//! Finds a phrase that runs across a link. A page gives such a sentence as several elements, and none has all of it.

use super::view::View;
use crate::text::{beside, tidy};
use deskhand_model::{Role, needs_space_between};

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Exact,
    Any,
}

/// One occurrence of a phrase.
pub struct Phrase {
    /// The elements that it is made of: a link, and at least one more.
    pub pieces: Vec<usize>,
    /// The characters before and after it in its line.
    pub beside: (Option<char>, Option<char>),
}

pub fn phrases(view: &View, root: usize, phrase: &str, case: Case) -> Vec<Phrase> {
    search(view, root, phrase, case, append)
}

/// Whether a phrase would be there if a link began or ended inside one of its words. Nothing tells whether one does.
pub fn may_be_split(view: &View, root: usize, phrase: &str, case: Case) -> bool {
    let append_unspaced = |line: &mut String, text: &str| {
        line.extend(text.split_whitespace());
        line.len()
    };
    let has_text = |found: &Phrase| found.pieces.iter().any(|piece| view[*piece].role == Role::Text);
    search(view, root, phrase, case, append_unspaced).iter().any(has_text)
}

fn search(view: &View, root: usize, phrase: &str, case: Case, append: fn(&mut String, &str) -> usize) -> Vec<Phrase> {
    let prepare = |text: &str| if case == Case::Any { text.to_lowercase() } else { text.to_owned() };
    let is_link = |index: &usize| view[*index].role == Role::Link;
    let is_inline = |index: &usize| is_link(index) || view[*index].role == Role::Text;
    let is_drawn = |index: &usize| view.subtree(*index).any(|own| view.is_shown(own));
    let has_link = |parent: &usize| view.children(*parent).any(|child| is_link(&child));
    let (mut wanted, mut found) = (String::new(), Vec::new());
    if append(&mut wanted, &prepare(&tidy(phrase))) == 0 {
        return found;
    }
    for parent in view.subtree(root).filter(has_link) {
        let children: Vec<_> = view.children(parent).filter(is_drawn).collect();
        for pieces in children.split(|child| !is_inline(child)) {
            let mut line = String::new();
            let ends: Vec<_> = pieces.iter().map(|piece| append(&mut line, &prepare(&view[*piece].name))).collect();
            let piece_at = |byte: usize| ends.partition_point(|end| *end <= byte);
            for (start, _) in line.match_indices(&wanted) {
                let end = start + wanted.len();
                let pieces = &pieces[piece_at(start)..=piece_at(end - 1)];
                if pieces.len() > 1 && pieces.iter().any(is_link) {
                    found.push(Phrase { pieces: pieces.into(), beside: beside(&line, start..end) });
                }
            }
        }
    }
    found
}

/// Adds words to a line, and returns its new length. Names are trimmed, so nothing tells whether a space stood beside a
/// link. A line therefore has spaces only where two words would otherwise run together.
fn append(line: &mut String, text: &str) -> usize {
    for word in text.split_whitespace() {
        if needs_space_between(line, word) {
            line.push(' ');
        }
        line.push_str(word);
    }
    line.len()
}

#[cfg(test)]
mod tests {
    use super::super::fixture;
    use super::*;

    fn found(phrase: &str, case: Case) -> Vec<String> {
        let view = fixture::view(
            "
            group
              text Read the
              link Terms
              text , then sign
              button Here
              link 1
              link 2
            group
              text 请阅读
              link 条款
            group
              text Total
              text 5",
        );
        let names =
            |pieces: Vec<usize>| pieces.iter().map(|own| view[*own].name.as_str()).collect::<Vec<_>>().join("|");
        phrases(&view, 0, phrase, case).into_iter().map(|own| names(own.pieces)).collect()
    }

    #[test]
    fn a_phrase_runs_across_links() {
        assert_eq!(found("the Terms, then", Case::Exact), ["Read the|Terms|, then sign"]);
        assert_eq!(found("HE  TERM", Case::Any), ["Read the|Terms"]);
        assert_eq!(found("读条", Case::Exact), ["请阅读|条款"]);
    }

    #[test]
    fn no_other_elements_are_joined() {
        for phrase in ["the terms", "Terms", "sign Here", "sign 1", "12", "2 请", "Total 5", ""] {
            assert!(found(phrase, Case::Exact).is_empty(), "{phrase}");
        }
    }
}
