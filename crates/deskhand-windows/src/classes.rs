//! What a window's class and styles tell: whether it is listed, which control it is, and what input it takes.

use deskhand_model::*;

constants! {
    windows::Win32::UI::WindowsAndMessaging, u32:
    TOOL_WINDOW = 0x80 is WS_EX_TOOLWINDOW,
    TOPMOST = 0x8 is WS_EX_TOPMOST,
    DIALOG_FRAME = 0x1 is WS_EX_DLGMODALFRAME,
    CAPTION = 0xc0_0000 is WS_CAPTION,
}

pub const MENU: &str = "#32768";
pub const CORE_WINDOW: &str = "Windows.UI.Core.CoreWindow";
pub const STORE_FRAME: &str = "ApplicationFrameWindow";

#[derive(Debug, PartialEq)]
pub enum Sort {
    Window(Kind),
    Popup { tooltip: bool },
    Nothing,
}

/// Of a top-level window that is visible and not cloaked. `program` is in lower case.
pub fn sort(class: &str, [style, extended]: [u32; 2], program: &str, in_front: bool) -> Sort {
    let is_bare_tool = extended & TOOL_WINDOW != 0 && style & CAPTION != CAPTION;
    match (class, program) {
        ("Shell_TrayWnd" | "Shell_SecondaryTrayWnd", _) => Sort::Window(Kind::Panel),
        ("Progman", _) => Sort::Window(Kind::Backdrop),
        (CORE_WINDOW, "startmenuexperiencehost") => Sort::Window(Kind::Flyout(Flyout::StartMenu)),
        // One process shows both, and a toast never has the keyboard.
        (CORE_WINDOW, "shellexperiencehost") if !in_front => Sort::Window(Kind::Notification),
        (CORE_WINDOW, "shellexperiencehost") | ("ControlCenterWindow", _) => {
            Sort::Window(Kind::Flyout(Flyout::ActionCenter))
        }
        (CORE_WINDOW, _) if !in_front => Sort::Nothing,
        ("tooltips_class32", _) => Sort::Popup { tooltip: true },
        (MENU | "ComboLBox" | "Xaml_WindowedPopupClass", _) => Sort::Popup { tooltip: false },
        // The glow around some apps' windows is such a tool window too, but is not on top.
        _ if is_bare_tool && extended & TOPMOST != 0 && has_own_menus(class) => Sort::Popup { tooltip: false },
        _ if is_bare_tool => Sort::Nothing,
        _ => Sort::Window(if class == "#32770" || extended & DIALOG_FRAME != 0 { Kind::Dialog } else { Kind::Normal }),
    }
}

fn has_own_menus(class: &str) -> bool {
    class.starts_with("Chrome_WidgetWin")
        || class.starts_with("HwndWrapper")
        || class.contains("Popup")
        || class == "MozillaDropShadowWindowClass"
}

/// Whether its tree is read a level at a time. Asked for all at once, LibreOffice hangs, and a page or a sheet may take
/// longer than a call has.
pub fn is_vast(class: &str) -> bool {
    ["SAL", "Chrome_WidgetWin", "Mozilla", "XLMAIN", "OpusApp"].iter().any(|start| class.starts_with(start))
}

/// `classes` are those of the window and of the windows in it.
pub fn routes(window: &Window, classes: &[String], gesture: Gesture) -> Result<Vec<Route>> {
    /// A class's beginning, its toolkit, and whether that ignores posted keys, and posted clicks.
    const DEAF: [(&str, &str, bool, bool); 10] = [
        ("Chrome_WidgetWin", "Chromium", true, true),
        (STORE_FRAME, "XAML", true, true),
        ("Windows.UI.", "XAML", true, true),
        ("Microsoft.UI.", "XAML", true, true),
        ("WinUIDesktop", "XAML", true, true),
        ("HwndWrapper", "WPF", true, true),
        ("Tk", "Tk", true, false),
        ("SAL", "LibreOffice", true, false),
        ("gdkWindow", "GTK", false, true),
        ("gdkSurface", "GTK", false, true),
    ];
    let refuse = |kind, why: String| Err(Code::ForegroundRequired.error(why, "Pass --foreground.").kind(kind));
    let is_keys = gesture == Gesture::Keys;
    let deaf = DEAF.iter().find(|(start, _, keys, clicks)| {
        *(if is_keys { keys } else { clicks }) && classes.iter().any(|class| class.starts_with(start))
    });
    match (gesture, deaf) {
        (_, Some((_, toolkit, ..))) => {
            refuse("toolkit", format!("{toolkit} ignores this input unless its window is in front."))
        }
        _ if window.is_shell() => refuse("shell", "This part of the desktop takes no posted input.".into()),
        _ if window.minimized && !is_keys => refuse("not_on_screen", "The window is minimised.".into()),
        (Gesture::Menu, _) => refuse("menu", "A menu follows the person's own pointer and keyboard.".into()),
        (Gesture::Hover, _) => refuse("hover", "An app learns of a hover from where the person's pointer is.".into()),
        _ => Ok(vec![Route::Events]),
    }
}

/// The role of a standard control, with the states that its style implies.
pub fn control(class: &str, style: u32) -> Option<(Role, States)> {
    let when = |bit: u32, state| if style & bit != 0 { state } else { States::empty() };
    Some(match (&*class.to_lowercase(), style & 0xf) {
        ("button", 2 | 3 | 5 | 6) => (Role::Checkbox, States::CHECKABLE),
        ("button", 4 | 9) => (Role::Radio, States::CHECKABLE),
        ("button", 7) => (Role::Group, States::empty()),
        ("button", _) => (Role::Button, States::empty()),
        (class, _) if class == "edit" || class.starts_with("richedit") => {
            (Role::TextField, when(0x4, States::MULTILINE) | when(0x20, States::SECURE) | when(0x800, States::READONLY))
        }
        ("static", _) if matches!(style & 0x1f, 0x3 | 0xe) => (Role::Image, States::empty()),
        ("static", _) => (Role::Text, States::empty()),
        ("combobox", kind) => {
            (Role::Combobox, if kind & 3 == 3 { States::POPUP } else { States::POPUP | States::EDITABLE })
        }
        ("listbox" | "combolbox", _) => (Role::List, States::SCROLLS | States::RECYCLES),
        ("msctls_trackbar32", _) => (Role::Slider, States::empty()),
        ("msctls_progress32", _) => (Role::Progress, States::empty()),
        ("msctls_statusbar32", _) => (Role::StatusBar, States::empty()),
        ("scrollbar", _) => (Role::ScrollBar, States::empty()),
        _ => return None,
    })
}

/// Without the mark of its mnemonic.
pub fn label(text: &str) -> String {
    text.split("&&").map(|part| part.replace('&', "")).collect::<Vec<_>>().join("&")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn takes(classes: &[&str], gesture: Gesture) -> bool {
        let window = Window::new(
            WindowId(1),
            String::new(),
            App { name: String::new(), pid: 1, aliases: Vec::new() },
            Rect::default(),
        );
        routes(&window, &classes.iter().map(|class| (*class).into()).collect::<Vec<_>>(), gesture).is_ok()
    }

    #[test]
    fn input_that_a_toolkit_would_drop_in_silence_is_refused() {
        let both = |classes| [Gesture::Keys, Gesture::Click].map(|gesture| takes(classes, gesture));
        assert_eq!(both(&["Notepad", "Edit"]), [true, true]);
        assert_eq!(both(&["Notepad", "Microsoft.UI.Content.DesktopChildSiteBridge"]), [false, false]);
        assert_eq!(both(&["Chrome_WidgetWin_1"]), [false, false]);
        assert_eq!(both(&["SALFRAME"]), [false, true]);
        assert_eq!(both(&["gdkWindowToplevel"]), [true, false]);
    }

    #[test]
    fn a_glow_is_no_menu_and_a_toast_is_no_action_centre() {
        assert_eq!(sort("HwndWrapper[a]", [0, TOOL_WINDOW], "a", false), Sort::Nothing);
        assert_eq!(sort("HwndWrapper[a]", [0, TOOL_WINDOW | TOPMOST], "a", false), Sort::Popup { tooltip: false });
        assert_eq!(sort(CORE_WINDOW, [0, 0], "shellexperiencehost", false), Sort::Window(Kind::Notification));
    }

    #[test]
    fn a_style_tells_a_control_and_two_ampersands_are_one() {
        assert_eq!(control("Edit", 0x5001_00a0), Some((Role::TextField, States::SECURE)));
        assert_eq!(control("Button", 0x5001_0009).unwrap().0, Role::Radio);
        assert_eq!(label("&Find && Replace"), "Find & Replace");
    }
}
