//! The errors for a selector that matches nothing or too much. They list candidates, to save the caller a read.

use super::gaps;
use crate::context::CallContext;
use crate::protocol::args::ScopeArgs;
use crate::text::{Excerpt, brief, plural};
use crate::tree::address::Selector;
use crate::tree::near;
use crate::tree::row::Row;
use crate::tree::view::View;
use deskhand_model::{Code, Error, Hint, Result, Role};
use serde::Serialize;
use std::sync::Arc;

const MAX_CANDIDATES: usize = 10;

#[derive(Serialize)]
struct Candidate {
    #[serde(flatten)]
    row: Row,
    #[serde(skip_serializing_if = "Option::is_none")]
    near: Option<Excerpt>,
}

pub fn not_found(
    cx: &CallContext,
    view: &Arc<View>,
    root: usize,
    selector: &Selector,
    scope: &ScopeArgs,
) -> Result<Error> {
    let masking = cx.desktop.masking();
    let (all, shown) = (selector.matches(view, root), masking.quote(&selector.to_string(), 120, "the selector"));
    let (near, unmatched) = (|text: &str| masking.quote(text, 80, "given"), all.is_empty());
    let lacks_near = scope.near.as_ref().is_some_and(|text| near::nearest(view, &all, text).is_none());
    let (message, listed) = match (&scope.near, scope.nth) {
        // A read that was filtered by the text may lack the selector's matches.
        _ if unmatched && !(lacks_near && view.is_filtered()) => {
            (format!("Nothing matches {shown}."), selector.near_misses(view, root))
        }
        (Some(text), _) if lacks_near => (format!("The text {} was not found in the window.", near(text)), all),
        (Some(text), None) => (
            format!(
                "No {} is in a row with {}.",
                masking.quote(&selector.to_string(), 120, "match"),
                masking.quote(text, 80, "that text")
            ),
            all,
        ),
        _ => (format!("There are not that many: {shown} has {}.", plural(all.len(), "result")), all),
    };
    let (lines, candidates) = candidates(cx, view, &listed)?;
    let mut message = if lines.is_empty() { message } else { format!("{message} Nearest:{lines}") };
    let gaps = if unmatched || lacks_near { gaps::all(cx, view, root)? } else { gaps::Gaps::default() };
    message.extend(gaps.notes.iter().map(|note| format!("\nnote: {note}")));
    let hint = match selector {
        Selector::Word(word) if unmatched && Role::parse(word).is_some() => {
            Hint::with("That is taken as a name. For any element of that role, write {}:", [word])
        }
        _ => "Run `deskhand see` or `deskhand find --text TEXT`.".into(),
    };
    let mut error = Code::ElementNotFound.error(message, hint).detail("candidates", candidates);
    if !gaps.is_empty() {
        error = error.detail("notes", &gaps.notes).detail("complete", false);
    }
    Ok(if gaps.opaque.is_empty() { error } else { error.detail("opaque", &gaps.opaque) })
}

pub fn ambiguous(cx: &CallContext, view: &View, selector: &Selector, matches: &[usize]) -> Result<Error> {
    let (lines, candidates) = candidates(cx, view, matches)?;
    let message = format!("{} matches {} elements:{lines}", brief(&selector.to_string(), 120), matches.len());
    Ok(Code::AmbiguousTarget
        .error(message, "Use one of these refs, or add --near TEXT or --nth N.")
        .detail("count", matches.len())
        .detail("candidates", candidates))
}

/// Returns them as lines of text too.
fn candidates(cx: &CallContext, view: &View, all: &[usize]) -> Result<(String, Vec<Candidate>)> {
    let (mut lines, mut list) = (String::new(), Vec::new());
    for index in all.iter().copied().take(MAX_CANDIDATES) {
        let row = cx.session.show(view, index)?;
        let shares_name = all.iter().any(|other| *other != index && view[*other].name == view[index].name);
        let context = shares_name.then(|| near::context(view, index, all));
        let near =
            context.filter(|text| !(text.is_empty() && view[index].is_ocr())).map(|text| Excerpt::new(&text, 80));
        lines.push_str(&format!("\n  {row}"));
        lines.extend(near.iter().map(|near| format!(" near {near}")));
        list.push(Candidate { row, near });
    }
    if all.len() > MAX_CANDIDATES {
        lines.push_str(&format!("\n  (+{} more)", all.len() - MAX_CANDIDATES));
    }
    Ok((lines, list))
}
