//! Acts on an element. Success means only that the app took the call; the engine looks for the effect.

use crate::ax::{Ax, Value, sent};
use crate::tree::{Handle, custom_label};
use deskhand_model::*;
use std::time::Duration;

pub fn perform<A: Ax>(node: &Node, action: Action, deadline: &Deadline) -> Result<Sent> {
    let Handle::<A> { ax, action: own } = Handle::of(&node.element)?;
    let set = |name: &str, value| if ax.is_settable(name) { sent(ax.set(name, value)) } else { Ok(Sent::No) };
    let takes_text = node.role != Role::Terminal && !node.is(States::WANTS_INPUT);
    if let Some(own) = own {
        return if action == Action::Press { sent(ax.perform(own)) } else { Ok(Sent::No) };
    }
    // A disabled control answers an action with success.
    if node.role.is_control() && action != Action::ScrollIntoView && ax.read(["AXEnabled"])?[0].flag() == Some(false) {
        return Err(Code::NotActionable
            .error("It has just been disabled.", "Do what enables it first.")
            .kind("disabled"));
    }
    deadline.check()?;
    match action {
        Action::Press if node.role == Role::TextField => Ok(Sent::No),
        Action::Press | Action::Select if node.role.is_item() => set("AXSelected", Value::Flag(true)),
        Action::Press | Action::Select => match named(ax, &["AXPress", "AXPick"])? {
            Sent::No => set("AXSelected", Value::Flag(true)),
            pressed => Ok(pressed),
        },
        Action::Focus => set("AXFocused", Value::Flag(true)),
        Action::Expand(open) => set(if node.role.is_item() { "AXDisclosing" } else { "AXExpanded" }, Value::Flag(open)),
        Action::ShowMenu => named(ax, &["AXShowMenu"]),
        Action::ScrollIntoView => named(ax, &["AXScrollToVisible"]),
        Action::Scroll { dx, dy } => scroll(ax, dx, dy),
        Action::SetNumber(number) => set("AXValue", Value::Number(number)),
        Action::SetText(text) if takes_text => set("AXValue", Value::Text(text.into())),
        Action::InsertText(text) if takes_text && node.keeps_caret() => set("AXSelectedText", Value::Text(text.into())),
        // A field that is not being edited has no selection to write to, and a secure one tells no text to add to.
        Action::InsertText(text) if takes_text && !node.is(States::SECURE) => {
            set("AXValue", Value::Text(format!("{}{text}", ax.read(["AXValue"])?[0].text())))
        }
        Action::Submit => named(ax, &["AXConfirm"]),
        Action::Choose(label) if node.is(States::POPUP) => choose(ax, label, deadline),
        // Nothing but its English label tells it from the actions of the app that posted it.
        Action::Dismiss => named(ax, &["Close", "Clear All"]),
        Action::Native(name) => named(ax, &[name]),
        _ => Ok(Sent::No),
    }
}

/// Runs the first of `wanted` that the element has.
pub fn named(ax: &impl Ax, wanted: &[&str]) -> Result<Sent> {
    let actions = ax.actions()?;
    let find = |wanted: &&str| actions.iter().find(|own| custom_label(own).unwrap_or(own).eq_ignore_ascii_case(wanted));
    wanted.iter().find_map(find).map_or(Ok(Sent::No), |action| sent(ax.perform(action)))
}

/// A scroll bar's value runs from 0 to 1, over the part of the content that is out of view.
fn scroll<A: Ax>(area: &A, dx: i32, dy: i32) -> Result<Sent> {
    const NOTCH: f64 = 48.0;
    let [vertical, horizontal, size, contents] =
        area.read(["AXVerticalScrollBar", "AXHorizontalScrollBar", "AXSize", "AXContents"])?;
    let whole = contents.list().first().map(|content| content.get("AXSize"));
    let (Value::Size(width, height), Some(Value::Size(all_width, all_height))) = (size, whole) else {
        return Ok(Sent::No);
    };
    let mut result = Sent::No;
    for (bar, notches, hidden) in [(vertical, dy, all_height - height), (horizontal, dx, all_width - width)] {
        if let Some(bar) = bar.element().filter(|_| notches != 0 && hidden > 0.0)
            && let Some(now) = bar.get("AXValue").number()
            && let moved @ (Sent::Yes | Sent::Maybe) =
                sent(bar.set("AXValue", Value::Number((now + f64::from(notches) * NOTCH / hidden).clamp(0.0, 1.0))))?
        {
            result = moved;
        }
    }
    Ok(result)
}

/// A pop-up button has its items only while its menu is open.
fn choose<A: Ax>(button: &A, label: &str, deadline: &Deadline) -> Result<Sent> {
    const OPENING: Duration = Duration::from_secs(1);
    if button.child("AXMenu").is_none() && named(button, &["AXPress"])? == Sent::No {
        return Ok(Sent::No);
    }
    let Ok(Some(menu)) = deadline.at_most(OPENING).poll(OPENING / 50, || Ok(button.child("AXMenu"))) else {
        return Ok(Sent::Maybe);
    };
    let items = menu.get("AXChildren").list();
    match items.iter().find(|item| item.get("AXTitle").text() == label && item.get("AXEnabled").flag() != Some(false)) {
        Some(item) => Ok(if item.perform("AXPress").is_ok() { Sent::Yes } else { Sent::Maybe }),
        None if menu.perform("AXCancel").is_err() => Ok(Sent::Maybe),
        None => {
            let titles: Vec<_> = items.iter().take(40).map(|item| item.get("AXTitle").text().to_owned()).collect();
            let message = format!("There is no option {label:?} to choose. There are: {titles:?}.");
            Err(Code::ElementNotFound.error(message, "Give one of those."))
        }
    }
}

/// Moves and sizes a window. With AXEnhancedUserInterface on, it would animate and land elsewhere.
pub fn place<A: Ax>(window: &A, to: Rect<OnScreen>) -> Result<()> {
    const ENHANCED: &str = "AXEnhancedUserInterface";
    let app = window.application();
    let enhanced = app.get(ENHANCED).flag() == Some(true);
    if enhanced {
        let _ = app.set(ENHANCED, Value::Flag(false));
    }
    let size = || ("AXSize", Value::Size(to.width.into(), to.height.into()));
    // The size is clamped to the screen that the window is on, so it is set on both.
    let steps = [size(), ("AXPosition", Value::Point(to.x.into(), to.y.into())), size()];
    let placed = steps.into_iter().try_for_each(|(name, value)| sent(window.set(name, value)).map(drop));
    if enhanced {
        let _ = app.set(ENHANCED, Value::Flag(true));
    }
    placed
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ax::Fault;
    use crate::fake::{Fake, patience, read, window};

    fn act(fake: &Fake, action: Action) -> Result<Sent> {
        let node = read(&fake.get("AXParent").element().unwrap(), &Read::default()).unwrap().children.remove(0);
        perform::<Fake>(&node, action, &patience())
    }

    #[test]
    fn a_press_that_blocks_in_a_modal_dialog_may_have_run() {
        let button = window().add("AXButton").action("AXPress", Err(Fault::NO_ANSWER));
        assert_eq!(act(&button, Action::Press).unwrap(), Sent::Maybe);
        assert_eq!(button.log(), ["AXPress"]);
    }

    #[test]
    fn nothing_is_sent_to_what_would_only_pretend() {
        let disabled = window().add("AXButton").action("AXPress", Ok(())).with("AXEnabled", Value::Flag(false));
        assert_eq!(act(&disabled, Action::Press).unwrap_err().code, Code::NotActionable);
        let web = window().add("AXTextField").text("AXDOMIdentifier", "").settable("AXValue");
        let terminal = window().add("AXTextArea").text("AXDescription", "shell").settable("AXSelectedText");
        assert_eq!(act(&web, Action::SetText("x")).unwrap(), Sent::No);
        assert_eq!(act(&terminal, Action::InsertText("x")).unwrap(), Sent::No);
        assert!([disabled, web, terminal].iter().all(|fake| fake.log().is_empty()));
    }

    #[test]
    fn a_row_is_selected_and_an_idle_field_is_added_to() {
        let row = window().add("AXRow").settable("AXSelected").action("AXPress", Ok(()));
        let field = window().add("AXTextField").text("AXValue", "Ad").settable("AXValue");
        act(&row, Action::Press).unwrap();
        act(&field, Action::InsertText("a")).unwrap();
        assert_eq!((row.log(), field.get("AXValue").text()), (vec!["set AXSelected".into()], "Ada"));
    }

    #[test]
    fn a_menu_without_the_option_is_closed_again() {
        let button = window().add("AXPopUpButton");
        let menu = button.add("AXMenu").action("AXCancel", Ok(()));
        let red = menu.add("AXMenuItem").text("AXTitle", "Red").action("AXPress", Ok(()));
        assert_eq!(act(&button, Action::Choose("Mauve")).unwrap_err().code, Code::ElementNotFound);
        assert_eq!(act(&button, Action::Choose("Red")).unwrap(), Sent::Yes);
        assert_eq!([menu.log(), red.log()], [["AXCancel"], ["AXPress"]]);
    }

    #[test]
    fn a_window_moves_with_the_animating_switch_off_and_gets_it_back() {
        let root = window().settable("AXPosition");
        let app =
            root.application().settable("AXEnhancedUserInterface").with("AXEnhancedUserInterface", Value::Flag(true));
        place(&root, Rect::new(-5, 6, 70, 80)).unwrap();
        assert_eq!(root.get("AXPosition"), Value::Point(-5.0, 6.0));
        assert_eq!((app.log().len(), app.get("AXEnhancedUserInterface")), (2, Value::Flag(true)));
    }
}
