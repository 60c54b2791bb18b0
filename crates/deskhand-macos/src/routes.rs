//! An event is posted to a process, which hands a key to whichever window it has focused.

use crate::ax::Ax;
use deskhand_model::*;

pub fn routes(window: &Window, gesture: Gesture, takes_keys: impl FnOnce() -> bool) -> Result<Vec<Route>> {
    let refuse = |kind, why: &str| Err(Code::ForegroundRequired.error(why, "Pass --foreground.").kind(kind));
    match gesture {
        _ if !window.on_screen => refuse("not_on_screen", "The window is minimised, hidden or on another Space."),
        _ if window.is_shell() => refuse("shell", "This part of the desktop takes no posted input."),
        Gesture::Menu => refuse("menu", "A menu follows the person's own pointer and keyboard."),
        Gesture::Drag => refuse("drag", "A drag follows the person's own pointer."),
        Gesture::Hover => refuse("hover", "An app learns of a hover from where the person's pointer is."),
        Gesture::Keys if !takes_keys() => {
            refuse("other_window", "The app would hand the keys to another of its windows.")
        }
        Gesture::Keys | Gesture::Click | Gesture::Wheel => Ok(vec![Route::Events]),
    }
}

/// Whether keys that the app gets go to this window, or to a sheet on it.
pub fn takes_keys<A: Ax>(window: &A) -> bool {
    let outward =
        |ax: A| std::iter::successors(Some(ax), |ax| ax.get("AXParent").element().filter(|_| ax.is("AXSheet"))).take(4);
    window.application().get("AXFocusedWindow").element().is_some_and(|focused| {
        outward(focused.clone()).any(|own| own == *window) || outward(window.clone()).any(|own| own == focused)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ax::Value;
    use crate::fake::{place, window};

    #[test]
    fn keys_are_refused_unless_the_app_has_that_window_focused() {
        let first = window();
        let (second, sheet) = (first.application().add("AXWindow"), first.add("AXSheet"));
        first.application().with("AXFocusedWindow", Value::Element(first.clone()));
        let keys = |ax| routes(&place(), Gesture::Keys, || takes_keys(ax)).map_err(|error| error.code);
        assert_eq!([keys(&first), keys(&sheet)], [Ok(vec![Route::Events]), Ok(vec![Route::Events])]);
        assert_eq!(keys(&second), Err(Code::ForegroundRequired));
        assert!(routes(&Window { on_screen: false, ..place() }, Gesture::Keys, || true).is_err());
    }
}
