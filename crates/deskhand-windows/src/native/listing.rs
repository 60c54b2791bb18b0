//! Top-level windows. Nothing here asks an app, so a hung one cannot delay it.

use super::hwnd::{Hwnd, rect};
use super::{Win, failed, foreground, process};
use crate::classes::{self, CORE_WINDOW, STORE_FRAME, Sort};
use deskhand_model::*;
use std::collections::HashMap;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::HSTRING;

/// Front to back. The shell's own windows lie above all others, where only a search by class finds them.
pub fn shown() -> Vec<Hwnd> {
    let mut all = Hwnd::all_in(None);
    for class in [CORE_WINDOW, "ControlCenterWindow", "Shell_TrayWnd"].map(HSTRING::from) {
        let after = |last: Option<&Hwnd>| {
            // SAFETY: the name ends in a zero.
            Hwnd::new(unsafe { FindWindowExW(None, last.map(|last| last.raw()), &class, None) }.ok()?)
        };
        let missed: Vec<_> = std::iter::successors(after(None), |last| after(Some(last)))
            .take(100)
            .filter(|found| !all.contains(found))
            .collect();
        all.splice(0..0, missed);
    }
    all.retain(|window| window.is_shown() && !window.outer().is_empty());
    all
}

/// The windows of an app's open menus and lists, lowest first.
pub fn popups(window: &Window) -> Vec<Hwnd> {
    let is_listed =
        |bounds: Rect<OnScreen>| window.popups.iter().any(|popup| popup.bounds == bounds.in_window(window.bounds));
    let all = if window.popups.is_empty() { Vec::new() } else { shown() };
    all.into_iter()
        .rev()
        .filter(|popup| *popup != Hwnd::of(window) && pid_of(*popup) == window.app.pid && is_listed(popup.frame()))
        .collect()
}

/// A Store app's frame belongs to a host that all of them share.
pub fn pid_of(window: Hwnd) -> u32 {
    let core = (window.class() == STORE_FRAME).then(|| window.children().find(|child| child.class() == CORE_WINDOW));
    core.flatten().unwrap_or(window).owner_ids().1
}

/// A minimised window is parked far off the screen.
fn bounds_of(window: Hwnd) -> Rect<OnScreen> {
    let mut placement = WINDOWPLACEMENT { length: size_of::<WINDOWPLACEMENT>() as u32, ..Default::default() };
    // SAFETY: `placement` is valid, and tells its size.
    let parked = window.has(WS_MINIMIZE) && unsafe { GetWindowPlacement(window.raw(), &mut placement) }.is_ok();
    if parked { rect(placement.rcNormalPosition) } else { window.frame() }
}

fn no_spaces() -> Error {
    Code::NotSupported.error("Windows has no interface that lists or switches virtual desktops.", "Use Task View.")
}

impl Windows for Win {
    fn windows(&self, _: &Deadline) -> Result<Vec<Window>> {
        let (all, front) = (shown(), Hwnd::foreground());
        let (mut apps, mut windows, mut popups) = (HashMap::new(), Vec::new(), Vec::new());
        for own in all.iter().copied() {
            let app: &App = apps.entry(pid_of(own)).or_insert_with_key(|pid| process::app(*pid));
            // Some toolkits own all their windows by one that is never shown.
            let owner = own.related(GW_OWNER).filter(|owner| all.contains(owner));
            match classes::sort(
                &own.class(),
                [GWL_STYLE, GWL_EXSTYLE].map(|index| own.long(index)),
                &app.name,
                front == Some(own),
            ) {
                Sort::Nothing => {}
                Sort::Popup { tooltip } => popups.push((app.pid, own.frame(), tooltip)),
                Sort::Window(kind) => windows.push(Window {
                    kind,
                    focused: front == Some(own),
                    minimized: own.has(WS_MINIMIZE),
                    on_screen: !own.has(WS_MINIMIZE),
                    maximized: own.has(WS_MAXIMIZE),
                    modal: owner.is_some_and(|owner| owner.has(WS_DISABLED)),
                    parent: owner.map(Hwnd::id),
                    ..Window::new(own.id(), own.title(), app.clone(), bounds_of(own))
                }),
            }
        }
        for window in &mut windows {
            let own = popups.iter().rev().filter(|(pid, ..)| *pid == window.app.pid);
            window.popups = own
                .map(|(_, bounds, tooltip)| Popup {
                    bounds: bounds.in_window(window.bounds),
                    tooltip: *tooltip,
                    pointer: None,
                })
                .collect();
        }
        Ok(windows)
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()> {
        let own = Hwnd::of(window);
        if process::outranks_us(window.app.pid) {
            return Err(crate::uia::elevated());
        }
        // SAFETY: it takes only a handle. Unlike `ShowWindow`, it does not wait for the app.
        let show = |how| _ = unsafe { ShowWindowAsync(own.raw(), how) };
        match change {
            Arrange::Focus => foreground::activate(own),
            Arrange::Minimize | Arrange::Hide => show(if window.focused { SW_MINIMIZE } else { SW_SHOWMINNOACTIVE }),
            // There is no way to maximise without activating, so the guard gives the keyboard back.
            Arrange::Maximize => show(SW_MAXIMIZE),
            Arrange::Restore => show(SW_SHOWNOACTIVATE),
            Arrange::Close => own.post(WM_CLOSE, 0, 0)?,
            Arrange::MoveToSpace(_) => return Err(no_spaces()),
            Arrange::Place(wanted) => {
                if window.maximized || window.minimized {
                    show(SW_SHOWNOACTIVATE);
                    let pace = std::time::Duration::from_millis(10);
                    deadline.at_most(100 * pace).until(pace, || Ok(!own.has(WS_MAXIMIZE | WS_MINIMIZE)))?;
                }
                // The borders that cannot be seen are no part of what is asked for.
                let sides = |Rect { x, y, width, height, .. }: Rect<OnScreen>| [x, y, width, height];
                let (seen, outer) = (sides(own.frame()), sides(own.outer()));
                let [x, y, width, height] = std::array::from_fn(|side| {
                    wanted[side].map_or(outer[side], |to| to.saturating_add(outer[side] - seen[side]))
                });
                // SAFETY: it takes only a handle and numbers.
                unsafe {
                    SetWindowPos(
                        own.raw(),
                        None,
                        x,
                        y,
                        width,
                        height,
                        SWP_NOACTIVATE | SWP_NOZORDER | SWP_ASYNCWINDOWPOS,
                    )
                }
                .map_err(failed)?;
            }
        }
        Ok(())
    }

    fn spaces(&self, _: &Deadline) -> Result<Spaces> {
        Err(no_spaces())
    }

    fn switch_space(&self, _: u32, _: &Deadline) -> Result<()> {
        Err(no_spaces())
    }
}
