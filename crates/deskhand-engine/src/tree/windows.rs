//! How windows belong together.

use deskhand_model::Window;

/// The words of an app's name, in lower case.
pub fn words(name: &str) -> Vec<String> {
    name.to_lowercase().split(|character: char| !character.is_alphanumeric()).map(String::from).collect()
}

/// Whether `part` is a name, or some whole words of it: "calculator" for gnome-calculator, "firefox" for firefox-esr.
pub fn has_name(name: &str, part: &str) -> bool {
    let wanted = words(part);
    words(name.rsplit('/').next().unwrap_or(name)).windows(wanted.len()).any(|own| own == wanted)
}

/// An app's dialogs may be of another class than its main window.
pub fn is_dialog_of(window: &Window, owner: &Window) -> bool {
    window.parent == Some(owner.id) || (owner.same_app(window) && (window.is_dialog()))
}

/// Whether a window is of the same app, or is a dialog that another process shows for it.
pub fn is_related(other: &Window, window: &Window) -> bool {
    other.same_app(window) || other.parent == Some(window.id) || window.parent == Some(other.id)
}

/// The modal dialog that keeps a window from taking input.
pub fn blocking_dialog<'a>(window: &Window, windows: &'a [Window]) -> Option<&'a Window> {
    let blocks = |dialog: &&Window| match dialog.parent {
        Some(parent) => parent == window.id,
        None => dialog.same_app(window) && !window.modal && window.parent != Some(dialog.id),
    };
    windows.iter().filter(|dialog| dialog.modal && dialog.id != window.id).find(blocks)
}

/// The window itself, or the last of the modal dialogs that block it.
pub fn topmost<'a>(window: &'a Window, windows: &'a [Window]) -> &'a Window {
    // Bounded, since two dialogs may each name the other as their parent.
    std::iter::successors(Some(window), |window| blocking_dialog(window, windows))
        .take(windows.len())
        .last()
        .unwrap_or(window)
}

/// The dialogs that are shown for a window, front to back.
pub fn shown_dialogs<'a>(window: &Window, windows: &'a [Window]) -> impl Iterator<Item = &'a Window> + use<'a> {
    let window = window.clone();
    // The dialogs of tkinter.simpledialog name no parent unless they are given one (Python 3.11).
    let is_own = move |dialog: &Window| match dialog.parent {
        Some(parent) => parent == window.id,
        None => !window.is_dialog() && is_dialog_of(dialog, &window),
    };
    windows.iter().filter(move |dialog| dialog.on_screen && is_own(dialog))
}

/// Orders an app's windows by how likely each is to be its main one.
pub fn main_first(window: &Window) -> impl Ord + use<> {
    (window.is_dialog(), !window.modal, std::cmp::Reverse(window.bounds.area()))
}

/// The key by which actions on one app are run one at a time.
pub fn app_key(window: &Window) -> u64 {
    if window.app.pid == 0 { window.id.0 | 1 << 63 } else { window.app.pid.into() }
}

pub fn contains(windows: &[Window], window: &Window) -> bool {
    windows.iter().any(|other| other.id == window.id)
}
