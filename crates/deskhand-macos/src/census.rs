//! Makes one list of windows from two sources. The window server knows the order, and lists much that is no window.
//! Accessibility knows what is one, but not of other Spaces, and not while an app hangs.

use crate::ax::{Answer, Ax, frame};
use deskhand_model::*;
use serde_json::Value as Json;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

const MENU_LAYER: i64 = 101;
/// The window server's numbers have 32 bits, so those that we make up cannot collide with them.
const MADE_UP: u64 = 1 << 32;
const DOCK: &str = "com.apple.dock";
const NOTIFICATIONS: &str = "com.apple.notificationcenterui";
pub const CONTROL_CENTRE: &str = "com.apple.controlcenter";
const SPOTLIGHT: &str = "com.apple.Spotlight";

/// A line of the window server's list.
#[derive(Clone, Debug)]
pub struct Entry {
    pub id: u32,
    pub pid: u32,
    pub layer: i64,
    pub bounds: Rect<OnScreen>,
    pub on_screen: bool,
    pub title: String,
}

/// An app's windows as it told them, each with its element.
pub type Told<A> = Vec<(Window, A)>;

impl Entry {
    /// `None` for one that nobody can see or hit.
    pub fn parse(json: &Json) -> Option<Self> {
        let number = |name: &str| json[name].as_f64();
        let [x, y, width, height] = ["X", "Y", "Width", "Height"].map(|name| json["kCGWindowBounds"][name].as_f64());
        let entry = Self {
            id: number("kCGWindowNumber")? as u32,
            pid: number("kCGWindowOwnerPID")? as u32,
            layer: number("kCGWindowLayer")? as i64,
            bounds: Rect::new(x? as i32, y? as i32, width? as i32, height? as i32),
            on_screen: json["kCGWindowIsOnscreen"] == true,
            title: json["kCGWindowName"].as_str().unwrap_or_default().into(),
        };
        (number("kCGWindowAlpha") != Some(0.0) && entry.bounds.width.min(entry.bounds.height) > 1).then_some(entry)
    }

    pub fn is_menu(&self) -> bool {
        self.layer == MENU_LAYER && self.on_screen
    }
}

/// Whether an app's windows matter although it is not in the Dock.
pub fn is_shell(app: &App) -> bool {
    [DOCK, NOTIFICATIONS, CONTROL_CENTRE, SPOTLIGHT].iter().any(|bundle| has_bundle(app, bundle))
}

fn has_bundle(app: &App, bundle: &str) -> bool {
    app.aliases.iter().any(|alias| alias == bundle)
}

/// Asks one app. `entries` are its own.
pub fn ask<A: Ax>(ax: &A, app: &App, entries: &[Entry]) -> Answer<Told<A>> {
    let [windows, focused, hidden, front] = ax.read(["AXWindows", "AXFocusedWindow", "AXHidden", "AXFrontmost"])?;
    let windows = windows.list();
    let parts = |parts: Vec<A>, kind| {
        let made_up =
            |part: &A| MADE_UP | BuildHasherDefault::<DefaultHasher>::default().hash_one((part, app.pid)) >> 32;
        let window =
            |part: A| Some((Window { id: WindowId(made_up(&part)), kind, ..describe(&part, app).ok()?? }, part));
        Ok(parts.into_iter().filter_map(window).collect())
    };
    if has_bundle(app, DOCK) {
        return parts(ax.child("AXList").into_iter().collect(), Kind::Panel);
    } else if has_bundle(app, NOTIFICATIONS) {
        let is_banner = |part: &A| part.get("AXSubrole").text().starts_with("AXNotificationCenter");
        return parts(windows.iter().flat_map(Ax::below).filter(is_banner).collect(), Kind::Notification);
    }
    let mut told = Told::new();
    // An app in the background may leave its focused window out of the list.
    let mut queue: Vec<_> = focused.element().into_iter().chain(windows).rev().map(|ax| (ax, None)).collect();
    while let Some((ax, parent)) = queue.pop() {
        let Some(mut window) = describe(&ax, app)? else { continue };
        let Some(entry) = entry_of(&ax, &window, entries) else { continue };
        (window.id, window.parent) = (WindowId(entry.id.into()), parent);
        if let Some((twice, _)) = told.iter_mut().find(|(own, _)| own.id == window.id) {
            twice.parent = twice.parent.or(parent);
            continue;
        }
        window.minimized |= hidden.flag() == Some(true);
        window.focused = front.flag() == Some(true) && focused.element().as_ref() == Some(&ax);
        if has_bundle(app, SPOTLIGHT) || has_bundle(app, CONTROL_CENTRE) {
            window.kind =
                Kind::Flyout(if has_bundle(app, SPOTLIGHT) { Flyout::Spotlight } else { Flyout::ActionCenter });
        }
        // Looking for a sheet costs a call for each child, so there must be an entry that could be one.
        let over =
            |other: &Entry| other.id != entry.id && other.on_screen && other.bounds.intersect(entry.bounds).is_some();
        if entry.on_screen && entries.iter().take_while(|other| other.id != entry.id).any(over) {
            queue.extend(ax.child("AXSheet").map(|sheet| (sheet, Some(window.id))));
        }
        told.push((window, ax));
    }
    Ok(told)
}

fn describe<A: Ax>(ax: &A, app: &App) -> Answer<Option<Window>> {
    let names = [
        "AXRole",
        "AXSubrole",
        "AXIdentifier",
        "AXTitle",
        "AXPosition",
        "AXSize",
        "AXMinimized",
        "AXModal",
        "AXFullScreen",
    ];
    let [role, subrole, identifier, title, position, size, minimized, modal, full] = match ax.read(names) {
        Err(fault) if !fault.is_fatal() => return Ok(None),
        facts => facts?,
    };
    let modal = modal.flag() == Some(true) || role.text() == "AXSheet";
    // From macOS 26 an open or save panel has the subrole of an ordinary window.
    let is_dialog =
        modal || subrole.text().ends_with("Dialog") || matches!(identifier.text(), "open-panel" | "save-panel");
    Ok(frame(&position, &size).map(|bounds| Window {
        modal,
        minimized: minimized.flag() == Some(true),
        maximized: full.flag() == Some(true),
        kind: if is_dialog { Kind::Dialog } else { Kind::Normal },
        ..Window::new(WindowId(0), title.text().into(), app.clone(), bounds)
    }))
}

/// By the private call that tells a window's number, or else by its place if no other has the same.
fn entry_of<'a>(ax: &impl Ax, window: &Window, entries: &'a [Entry]) -> Option<&'a Entry> {
    let id = ax.window_id();
    let fits = |entry: &&Entry| match id {
        Some(id) => entry.id == id,
        None => entry.bounds == window.bounds && (entry.title.is_empty() || entry.title == window.title),
    };
    let mut fitting = entries.iter().filter(fits);
    fitting.next().filter(|_| fitting.next().is_none())
}

/// What is known of one app. `told` is missing if it has never answered.
pub struct Report<'a> {
    pub app: &'a App,
    pub told: Option<Vec<&'a Window>>,
}

/// Front to back, as `entries` are. `space_of` gives a window's Space, and whether that is one on show.
pub fn merge(entries: &[Entry], reports: &[Report], space_of: impl Fn(u32) -> Option<(u32, bool)>) -> Vec<Window> {
    let told = || reports.iter().flat_map(|report| report.told.iter().flatten());
    let mut windows: Vec<_> = told().filter(|window| window.id.0 >= MADE_UP).map(|window| (*window).clone()).collect();
    for entry in entries {
        let Some(Report { app, told }) = reports.iter().find(|report| report.app.pid == entry.pid) else { continue };
        let id = WindowId(entry.id.into());
        let known = told.iter().flatten().find(|window| window.id == id);
        if known.is_none() && entry.layer != 0 {
            continue;
        }
        let space = space_of(entry.id);
        let mut window = match known {
            Some(window) if window.is_shell() && !entry.on_screen => continue,
            Some(window) => (*window).clone(),
            None if (told.is_none() && entry.on_screen) || space.is_some_and(|(_, shown)| !shown) => {
                Window::new(id, entry.title.clone(), (*app).clone(), entry.bounds)
            }
            None => continue,
        };
        if entry.on_screen {
            (window.bounds, window.frame) = (entry.bounds, entry.bounds);
        }
        (window.on_screen, window.space) = (entry.on_screen, space.map(|(index, _)| index));
        let menus = entries.iter().rev().filter(|menu| menu.pid == entry.pid && menu.is_menu());
        window.popups = menus
            .map(|menu| Popup { bounds: menu.bounds.in_window(window.bounds), tooltip: false, pointer: None })
            .collect();
        windows.push(window);
    }
    windows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ax::Value;
    use crate::fake::{Fake, place, window};

    fn entry(id: u32, on_screen: bool) -> Entry {
        Entry { id, pid: 7, layer: 0, bounds: place().bounds, on_screen, title: String::new() }
    }

    fn list(windows: &[Fake], entries: &[Entry]) -> Vec<Window> {
        let (ax, app) = (Fake::app().with("AXWindows", Value::List(windows.into())), place().app);
        let told = ask(&ax, &app, entries).unwrap();
        let told = Some(told.iter().map(|(window, _)| window).collect());
        merge(entries, &[Report { app: &app, told }], |id| (id == 9).then_some((2, false)))
    }

    #[test]
    fn helper_surfaces_are_dropped_and_a_window_on_another_space_is_kept() {
        let windows =
            list(&[window().numbered(2)], &[entry(1, true), entry(2, true), entry(8, false), entry(9, false)]);
        let listed: Vec<_> = windows.iter().map(|window| (window.id.0, window.on_screen, window.space)).collect();
        assert_eq!(listed, [(2, true, None), (9, false, Some(2))]);
    }

    #[test]
    fn without_the_private_call_only_a_unique_place_names_a_window() {
        assert_eq!(list(&[window()], &[entry(1, true)]).len(), 1);
        assert_eq!(list(&[window(), window()], &[entry(1, true), entry(2, true)]).len(), 0);
    }

    #[test]
    fn a_sheet_is_a_modal_dialog_of_its_window() {
        let document = window().numbered(2);
        document.add("AXSheet").numbered(1);
        let sheet = list(&[document], &[entry(1, true), entry(2, true)]).remove(0);
        assert_eq!((sheet.modal, sheet.parent, sheet.kind), (true, Some(WindowId(2)), Kind::Dialog));
    }

    #[test]
    fn an_app_that_never_answered_still_has_its_windows_listed() {
        let json = serde_json::json!({"kCGWindowNumber": 4, "kCGWindowOwnerPID": 7, "kCGWindowLayer": 0, "kCGWindowIsOnscreen": true,
            "kCGWindowBounds": {"X": -9, "Y": 0, "Width": 50, "Height": 60}});
        let windows = merge(&[Entry::parse(&json).unwrap()], &[Report { app: &place().app, told: None }], |_| None);
        assert_eq!(windows[0].bounds, Rect::new(-9, 0, 50, 60));
    }
}
