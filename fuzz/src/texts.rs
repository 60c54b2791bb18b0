//! What apps, pages and models say.

use crate::binary::services::llm::{anthropic, chat, ollama, responses};
use crate::engine::action::date_format;
use crate::engine::action::moment::Moment;
use crate::engine::secrets::masks::{Masks, Search, has_mark};
use crate::engine::text;
use crate::engine::tree::ocr::lookalike::{self, Extent};
use deskhand_engine::{Origin, Secret};

pub fn date(iso: &str, shown: &str) {
    date_format::same_date(iso, shown);
    let Some(moment) = Moment::parse(iso) else { return };
    for format in date_format::formats(shown) {
        if let Ok(written) = date_format::write(shown, &format, &moment) {
            assert_eq!(date_format::read(&written).len(), format.len(), "{written:?}");
        }
    }
}

pub fn label(label: &str, part: &str) {
    let _ = (text::label_key(label), text::without_mnemonic(label), text::from_match(label, &part.to_lowercase()));
    assert!(!text::brief(label, part.len()).contains(char::is_control));
}

pub fn lookalike(read: &str, wanted: &str) {
    assert!(lookalike::equals(read, read));
    lookalike::equals(read, wanted);
    let [whole, words, part] =
        [Extent::Whole, Extent::Words, Extent::Part].map(|own| lookalike::has(read, wanted, own));
    assert!(whole <= words && words <= part);
}

/// The value is put in place of each `$` of the text.
pub fn mask(value: &str, around: &str) {
    const MARKS: [&str; 2] = ["[secret:n]", "[part of secret:n]"];
    if Secret::fault_of(value).is_some() {
        return;
    }
    let (masks, original) = (Masks::new([("n", value)].into_iter()), around.replacen('$', value, 3));
    for search in [Search::Plain, Search::Edited("n"), Search::Drawn] {
        let mut shown = original.clone();
        let offsets = masks.mask_by(&mut shown, search);
        let lengths = [&original, &shown].map(|own| own.chars().count());
        assert_eq!([offsets.real(0..lengths[1]), offsets.shown(0..lengths[0])], lengths.map(|length| 0..length));
        let mut unmasked = shown.split(MARKS[0]).flat_map(|part| part.split(MARKS[1]));
        // The text may have marks already, and what is left of one says nothing of the value.
        let is_like_mark = has_mark(value) || MARKS.iter().any(|mark| mark.contains(value));
        assert!(is_like_mark || !unmasked.any(|part| part.contains(value)), "it shows: {shown:?}");

        let mut parts: Vec<_> = original.split('\t').map(String::from).collect();
        masks.mask_across(parts.iter_mut().collect(), search);
    }
}

pub fn origin(address: &str) {
    if let Some(origin) = Origin::of(address) {
        assert_eq!(Origin::of(&origin.to_string()), Some(origin));
    }
}

pub fn model_reply(json: &str) {
    if let Ok(reply) = serde_json::from_str(json) {
        let _ = [anthropic::parse, chat::parse, ollama::parse, responses::parse].map(|parse| parse(&reply));
    }
}
