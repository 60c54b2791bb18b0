//! Finds the element that a call names, and the window that it is in.

use super::describe::describe;
use super::locator::Locator;
use super::target::{Purpose, window};
use crate::context::CallContext;
use crate::protocol::args::{ElementArgs, Target};
use crate::session::refs::{Referent, stale};
use crate::tree::view::View;
use crate::tree::windows::shown_dialogs;
use deskhand_model::{Error, ErrorKind, Result, Window};
use std::sync::Arc;

/// With `cautious`, a description may not lead to a control that looks destructive.
pub fn locator(
    cx: &CallContext,
    target: &Target,
    args: &ElementArgs,
    purpose: Purpose,
    cautious: bool,
) -> Result<Option<Locator>> {
    let described = args.describe.as_ref().map(|words| describe(cx, target, words, purpose, cautious)).transpose()?;
    described.as_ref().or(args.on.as_ref()).map(|address| Locator::new(cx, address, &args.scope)).transpose()
}

/// Resolves the target of a call whose ref may imply it. If the ref's window has closed, the ref is stale.
pub fn window_of_ref(
    cx: &CallContext,
    target: &Target,
    referent: Option<&Referent>,
    purpose: Purpose,
) -> Result<Window> {
    window(cx, target, referent.map(|referent| referent.window), purpose).map_err(|error| match referent {
        Some(referent) if error.is_kind(ErrorKind::Gone) => {
            stale(referent.number, ErrorKind::Gone, "was in a window that has closed")
        }
        _ => error,
    })
}

/// The window to look for an element in. A selector that matches nothing in the target goes on to its open dialogs.
pub fn window_for(cx: &CallContext, target: &Target, locator: Option<&Locator>, purpose: Purpose) -> Result<Window> {
    let referent = locator.and_then(Locator::referent);
    let window = window_of_ref(cx, target, referent, purpose)?;
    let Some(locator) = locator.filter(|_| referent.is_none() && !target.names_a_window()) else { return Ok(window) };
    let windows = cx.desktop.windows()?;
    let mut others: Vec<_> = shown_dialogs(&window, &windows).collect();
    // The dialog that took over from a target with no tree may be a palette, which leaves the target in use.
    let named = cx.session.state().target.as_ref().map(|named| named.id).filter(|id| *id != window.id);
    let is_left = |own: &&Window| Some(own.id) == named && cx.desktop.trees().is_treeless(own);
    others.extend(windows.iter().find(is_left).filter(|_| !window.modal && cx.default_window.is_none()));
    let has_it = |window: &Window| locator.search(cx, window, false).map(|found| !found.matches.is_empty());
    if others.is_empty() || has_it(&window)? {
        return Ok(window);
    }
    let Some(found) = others.into_iter().find(|other| has_it(other).unwrap_or(false)) else { return Ok(window) };
    // With no tree, a field is filled by a click and then keys, which must follow it.
    match purpose == Purpose::Act && cx.desktop.trees().is_treeless(found) {
        true => cx.retarget(found),
        false => cx.set_window(found),
    }
    Ok(found.clone())
}

/// Finds the one element that a read is about.
pub fn element(cx: &CallContext, target: &Target, args: &ElementArgs) -> Result<(Arc<View>, usize)> {
    let locator =
        locator(cx, target, args, Purpose::Read, false)?.ok_or_else(|| Error::internal("No element is named."))?;
    let window = window_for(cx, target, Some(&locator), Purpose::Read)?;
    locator.find_one(cx, &window)
}
