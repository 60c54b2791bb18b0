//! Finds a selector that means one element of a view, and no other.

use super::inputs::Inputs;
use crate::protocol::params::word_of;
use crate::protocol::request::Params;
use crate::tree::address::{Address, Selector};
use crate::tree::near::nearest;
use crate::tree::view::View;
use deskhand_model::{Element, ElementSource};
use serde_json::{Value, json};

const MAX_NAME_BYTES: usize = 200;
/// Each text that is tried with `near` costs a pass over the view, and one over each pair of twins.
const MAX_NEAR_TEXTS: usize = 8;
const MAX_NEAR_TWINS: usize = 2000;

/// The values of `on`, `near` and `nth`.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub selector: Selector,
    pub near: Option<String>,
    pub nth: Option<usize>,
}

impl Query {
    pub fn plain(selector: Selector) -> Self {
        Self { selector, near: None, nth: None }
    }

    /// What a call gave, unless it has a ref.
    pub fn given(params: &Params, field: &str) -> Option<Self> {
        let word = |field: &str| params.get(field).filter(|value| !value.is_null()).map(word_of);
        let (Address::Selector(selector), None) = (word(field)?.parse().ok()?, word("root")) else { return None };
        Some(Self { selector, near: word("near"), nth: word("nth").and_then(|nth| nth.parse().ok()) })
    }

    /// The best one for an element: by its name or identifier, then by a text near it, and at worst by its place.
    pub fn find(view: &View, index: usize, inputs: &Inputs) -> Option<Self> {
        let node = Some(&view[index]).filter(|node| index > 0 && node.element.source() != ElementSource::Pixels)?;
        let is_usable = |text: &str| (1..=MAX_NAME_BYTES).contains(&text.len()) && inputs.spell("", text).is_some();
        let name = if node.name_unread == 0 && is_usable(&node.name) { node.name.as_str() } else { "" };
        let by_role = Self::plain(Selector::Role(node.role, name.into()));
        let twins = by_role.matches(view);
        let place = twins.iter().position(|twin| *twin == index)?;
        // An identifier with a digit in it is often made up anew for each run.
        let identifier = Some(&node.identifier)
            .filter(|own| is_usable(own) && inputs.may_add(own) && !own.contains(|own: char| own.is_ascii_digit()));
        let by_identifier = identifier.map(|own| Self::plain(Selector::Identifier(own.clone())));
        let by_text = texts_around(view, index)
            .filter(|text| is_usable(text) && inputs.may_add(text))
            .take(if twins.len() > MAX_NEAR_TWINS { 0 } else { MAX_NEAR_TEXTS })
            .map(|text| Self { near: Some(text.into()), ..by_role.clone() });
        let mut candidates = [by_role.clone()].into_iter().chain(by_identifier).chain(by_text);
        Some(
            candidates
                .find(|own| own.matches(view) == [index])
                .unwrap_or(Self { nth: Some(place + 1), ..by_role.clone() }),
        )
    }

    pub fn is_plain(&self) -> bool {
        self.near.is_none() && self.nth.is_none()
    }

    /// Those that `nth` counts among.
    fn matches(&self, view: &View) -> Vec<usize> {
        let all = self.selector.matches(view, 0);
        self.near.as_ref().map(|text| nearest(view, &all, text).unwrap_or_default()).unwrap_or(all)
    }

    /// Whether it means an element after an action as it did before.
    pub fn still_means(&self, element: &Element, before: &View, after: &View) -> bool {
        let elements =
            |view: &View| Vec::from_iter(self.matches(view).into_iter().map(|own| view[own].element.clone()));
        let now = elements(after);
        now.contains(element) && now == elements(before)
    }

    /// Whether it can be written with no new input.
    pub fn can_be_spelt(&self, inputs: &Inputs) -> bool {
        self.near.as_deref().into_iter().chain([self.selector.words()]).all(|text| inputs.spell("", text).is_some())
    }

    pub fn address(&self, inputs: &mut Inputs) -> Value {
        let (whole, words) = (self.selector.to_string(), self.selector.words());
        inputs.spell_or_hide(&whole[..whole.len() - words.len()], words)
    }

    /// With the address under the name `field`.
    pub fn to_params(&self, field: &str, inputs: &mut Inputs) -> Params {
        let near = self.near.as_ref().map(|text| inputs.spell_or_hide("", text));
        super::step::fields(json!({field: self.address(inputs), "near": near, "nth": self.nth}))
    }
}

/// The names that may tell an element from its twins, the likeliest first: those that its row is known by, and then
/// those of each container around it, going back from the element as to its label.
fn texts_around(view: &View, index: usize) -> impl Iterator<Item = &str> {
    let inner = std::iter::once(index).chain(view.ancestors(index));
    let rings = inner.zip(view.ancestors(index)).flat_map(move |(inner, outer)| {
        (outer.max(1)..inner).rev().chain(view.subtree(inner).end..view.subtree(outer).end)
    });
    let names = view.descendants(index).chain(rings).filter(|own| view.is_shown(*own)).map(|own| &view[own].name);
    view.anchor(index).iter().chain(names).map(String::as_str).filter(move |text| *text != view[index].name)
}
