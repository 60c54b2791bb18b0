//! Menus that exist only while they are open: those of pop-up buttons, and context menus. An open menu takes the person's
//! keyboard, even in an app that is in the background.

use crate::ax::{Ax, Value, performed};
use deskhand_model::*;
use std::time::Duration;

/// Whether pressing it opens one. A page's button opens a part of the page.
pub fn is_native_button(ax: &impl Ax, node: &Node) -> bool {
    node.is(States::POPUP) && node.role != Role::MenuItem && !ax.is_in_page()
}

pub fn would_stay_open() -> Error {
    let hint =
        "Choose in one step with `deskhand menu click --on ADDRESS` or `deskhand set-value`, or pass --foreground.";
    Code::ForegroundRequired
        .error("Its menu would stay open, and keep the person's keyboard.", hint)
        .kind(ErrorKind::Menu)
}

pub fn choose<A: Ax>(button: &A, label: &str, deadline: &Deadline) -> Result<Sent> {
    const OPEN_TIMEOUT: Duration = Duration::from_secs(1);
    const MAX_NAMED: usize = 40;
    if button.child("AXMenu").is_none() {
        if !button.offers("AXPress") {
            return Ok(Sent::No);
        }
        performed(button.perform("AXPress"))?;
    }
    let Ok(Some(menu)) = deadline.at_most(OPEN_TIMEOUT).poll(OPEN_TIMEOUT / 50, || Ok(button.child("AXMenu"))) else {
        return Ok(Sent::Maybe);
    };
    let items = menu.get("AXChildren").list();
    let title = |item: &A| item.get("AXTitle").text().to_owned();
    let fits = |item: &&A| title(item) == label && item.get("AXEnabled").flag() != Some(false);
    let refusal = match items.iter().filter(fits).collect::<Vec<_>>()[..] {
        [only] => return performed(only.perform("AXPress")),
        [] => Error::no_such_option(label, &Vec::from_iter(items.iter().take(MAX_NAMED).map(title))),
        ref several => Error::ambiguous_option(label, several.len()),
    };
    if menu.perform("AXCancel").is_ok() { Err(refusal) } else { Ok(Sent::Maybe) }
}

/// The commands of a list's menu act on its selection or on the place of the click, as the app pleases. So an item's menu
/// is shown only where both are the same: the item is selected alone, and it or a part of it is asked.
pub fn show_context_menu<A: Ax>(ax: &A) -> Result<Sent> {
    let is_list = |outer: &A| matches!(outer.get("AXRole").text(), "AXTable" | "AXOutline" | "AXList" | "AXBrowser");
    let outward: Vec<_> = if ax.is_in_page() { vec![ax.clone()] } else { ax.ancestors().collect() };
    let lists: Vec<_> = outward.iter().skip(1).filter(|outer| is_list(outer)).collect();
    let mut parts = vec![ax.clone()];
    if !lists.is_empty() {
        let is_selected_alone = |item: &&A| lists.iter().any(|list| selection(*list) == [(*item).clone()]);
        let item = outward.iter().find(is_selected_alone).ok_or_else(|| {
            let why = "In the background, the menu of a list acts on its selection, and that is not this item alone.";
            Code::ForegroundRequired
                .error(why, "Select it with `deskhand click`, or pass --foreground.")
                .kind(ErrorKind::Menu)
        })?;
        parts.extend(std::iter::once(item.clone()).chain(item.descendants()));
    }
    let Some(owner) = parts.iter().find(|part| part.offers("AXShowMenu")) else { return Ok(Sent::No) };
    // Commands such as Cut go to the element that has the focus.
    if let Some(focusable) = lists.into_iter().chain([ax]).find(|own| own.is_settable("AXFocused")) {
        let _ = focusable.set("AXFocused", Value::Flag(true));
    }
    performed(owner.perform("AXShowMenu"))
}

fn selection<A: Ax>(list: &A) -> Vec<A> {
    let mut lists = list.read(["AXSelectedRows", "AXSelectedChildren"]).into_iter().flatten().map(Value::list);
    lists.find(|selected| !selected.is_empty()).unwrap_or_default()
}
