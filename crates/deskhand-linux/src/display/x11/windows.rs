//! Lists windows and screens. Only the server is asked, never an app.

use super::Display;
use super::client::{Id, Property, pid_in, rect};
use super::error::X11Result;
use crate::apps::process::{self, Process};
use crate::atspi::{Placement, Protocol};
use deskhand_model::{App, InWindow, Kind, Layer, OnScreen, Point, Popup, Rect, Screen, Window, WindowId};
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt, MapState};

impl Display {
    /// The windows that bypass the window manager, such as launchers and prompts. Their app may have no other.
    pub fn unmanaged_layers(&self) -> X11Result<Vec<Layer>> {
        let drawn = self.x.stack()?.into_iter().filter(|stacked| stacked.unmanaged && stacked.drawn);
        let owned = drawn.filter_map(|stacked| {
            Some((self.x.pid(stacked.id).filter(|pid| *pid != std::process::id())?, stacked.bounds))
        });
        Ok(owned.map(|(pid, frame)| Layer { app: process::app(pid), window: None, frame, opaque: None }).collect())
    }

    pub fn windows(&self) -> X11Result<Vec<Window>> {
        let (x, atoms) = (&self.x, &self.x.atoms);
        let stack = x.stack()?;
        let unframed =
            || stack.iter().filter(|stacked| !stacked.unmanaged && stacked.drawn).map(|stacked| stacked.id).collect();
        let mut ids: Vec<Id> = x.managed()?.unwrap_or_else(unframed);
        // Notifications bypass the window manager, as popups do, but belong to no window.
        let screen = x.whole_screen()?;
        let mut popups = Vec::new();
        for stacked in stack.iter().filter(|stacked| {
            stacked.unmanaged && stacked.drawn && stacked.bounds.intersect(screen).is_some_and(|part| part.area() > 4)
        }) {
            let kinds = x.property(stacked.id, atoms._NET_WM_WINDOW_TYPE).unwrap_or_default().words();
            if kinds.contains(&atoms._NET_WM_WINDOW_TYPE_NOTIFICATION) {
                ids.push(stacked.id);
            } else if !kinds.contains(&atoms._NET_WM_WINDOW_TYPE_DND) {
                popups.push((stacked, kinds.contains(&atoms._NET_WM_WINDOW_TYPE_TOOLTIP)));
            }
        }
        let active = x.active()?;
        let names: [Atom; 13] = [
            atoms._NET_WM_NAME,
            AtomEnum::WM_NAME.into(),
            AtomEnum::WM_CLASS.into(),
            atoms._GTK_APPLICATION_ID,
            atoms._NET_WM_PID,
            atoms._NET_WM_STATE,
            atoms._NET_WM_WINDOW_TYPE,
            AtomEnum::WM_TRANSIENT_FOR.into(),
            atoms._GTK_FRAME_EXTENTS,
            atoms._NET_FRAME_EXTENTS,
            atoms._NET_WM_DESKTOP,
            atoms.WM_STATE,
            atoms.WM_PROTOCOLS,
        ];
        let mut asked = Vec::new();
        for id in ids.iter().rev().copied() {
            let properties = names.iter().map(|name| x.ask_property(id, *name)).collect::<X11Result<Vec<_>>>()?;
            asked.push((
                id,
                properties,
                x.get_geometry(id)?,
                x.translate_coordinates(id, x.root, 0, 0)?,
                x.get_window_attributes(id)?,
                x.ask_pid(id),
            ));
        }
        // A window may close between any two of these answers; it is then left out.
        let read = asked.into_iter().filter_map(|(id, properties, size, place, attributes, pid)| {
            let properties: Vec<Property> =
                properties.into_iter().map(|asked| asked.reply().ok().map(Property::from)).collect::<Option<_>>()?;
            let [
                title,
                old_title,
                class,
                application,
                claimed_pid,
                state,
                kind,
                parent,
                shadow,
                decoration,
                space,
                managed,
                protocols,
            ] = properties.try_into().ok()?;
            // A dialog that we keep in the background has had these two properties changed, so the originals are used.
            let original = |name: Atom| self.undo_log.original(id, name);
            let modal =
                original(atoms._NET_WM_STATE).unwrap_or(state.clone()).words().contains(&atoms._NET_WM_STATE_MODAL);
            let parent = original(AtomEnum::WM_TRANSIENT_FOR.into())
                .unwrap_or(parent)
                .word()
                .filter(|parent| ids.contains(parent));
            // For an app in a container, the server knows the real pid, while `_NET_WM_PID` is from another namespace.
            let pid = pid_in(pid).into_iter().chain(claimed_pid.word()).find(|pid| Process::find(*pid).is_some());
            let minimized = state.words().contains(&atoms._NET_WM_STATE_HIDDEN);
            let viewable = attributes.reply().ok()?.map_state == MapState::VIEWABLE;
            // A busy window manager's list may name a closed window whose id a new window has reused.
            if !viewable && managed.kind == 0 {
                return None;
            }
            let client = rect(&size.reply().ok()?, &place.reply().ok()?);
            // Java's splash screens have no type, but can be neither closed nor found in a task bar.
            let is_splash = parent.is_none()
                && protocols.words().is_empty()
                && state.words().contains(&atoms._NET_WM_STATE_SKIP_TASKBAR);
            Some(Window {
                document: None,
                unmasked_title: None,
                id: WindowId(id.into()),
                title: title.text().or(old_title.text()).unwrap_or_default(),
                app: app(&class, &application, pid.unwrap_or(0)),
                bounds: grown(client, &shadow, -1),
                frame: grown(client, &decoration, 1),
                placed: true,
                focused: active == Some(id),
                minimized,
                on_screen: viewable && !minimized,
                modal,
                parent: parent.map(|parent| WindowId(parent.into())),
                kind: match self.kind(&original(atoms._NET_WM_WINDOW_TYPE).unwrap_or(kind)) {
                    Kind::Normal if is_splash => Kind::Backdrop,
                    kind => kind,
                },
                maximized: [atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT]
                    .iter()
                    .all(|way| state.words().contains(way)),
                space: space.word().filter(|space| *space != u32::MAX),
                popups: Vec::new(),
            })
        });
        let mut windows: Vec<_> = read.collect();
        for (stacked, tooltip) in popups {
            self.attach_popup(stacked.id, stacked.bounds, tooltip, &mut windows);
        }
        Ok(windows)
    }

    fn kind(&self, types: &Property) -> Kind {
        let atoms = &self.x.atoms;
        let known = [
            (atoms._NET_WM_WINDOW_TYPE_DOCK, Kind::Panel),
            (atoms._NET_WM_WINDOW_TYPE_NOTIFICATION, Kind::Notification),
            (atoms._NET_WM_WINDOW_TYPE_DESKTOP, Kind::Backdrop),
            (atoms._NET_WM_WINDOW_TYPE_SPLASH, Kind::Backdrop),
            (atoms._NET_WM_WINDOW_TYPE_DIALOG, Kind::Dialog),
        ];
        known.into_iter().find(|(atom, _)| types.words().contains(atom)).map_or(Kind::Normal, |(_, kind)| kind)
    }

    fn attach_popup(&self, id: Id, bounds: Rect<OnScreen>, tooltip: bool, windows: &mut [Window]) {
        let x = &self.x;
        let Ok(owner) = x.property(id, AtomEnum::WM_TRANSIENT_FOR) else { return };
        let owner = owner.word().map(|owner| WindowId(owner.into()));
        let owned = windows.iter().any(|window| Some(window.id) == owner);
        for window in windows
            .iter_mut()
            .filter(|window| if owned { Some(window.id) == owner } else { x.same_client(id, window.id.0 as Id) })
        {
            let pointer = if tooltip { self.pointer_in(window) } else { None };
            window.popups.push(Popup { bounds: bounds.in_window(window.bounds), tooltip, pointer, placed: true });
        }
    }

    /// The position of our pointer if it is in this window, and otherwise of the person's.
    fn pointer_in(&self, window: &Window) -> Option<Point<InWindow>> {
        let ours = self.aimed.lock().filter(|(id, _)| u64::from(*id) == window.id.0).map(|(_, point)| point);
        Some(ours.or_else(|| Some(self.x.pointer().ok()?.0))?.in_window(window.bounds))
    }

    pub fn placement<'a>(&self, window: &'a Window) -> X11Result<Placement<'a>> {
        let (x, id) = (&self.x, window.id.0 as Id);
        let client = grown(window.bounds, &x.property(id, x.atoms._GTK_FRAME_EXTENTS)?, 1);
        Ok(Placement { window, client, protocol: Protocol::X11 })
    }

    /// Where a window's content is now.
    pub(super) fn content(&self, id: Id) -> X11Result<Rect<OnScreen>> {
        Ok(grown(self.x.bounds(id)?, &self.x.property(id, self.x.atoms._GTK_FRAME_EXTENTS)?, -1))
    }

    pub fn screens(&self) -> X11Result<Vec<Screen>> {
        let x = &self.x;
        let monitors =
            x.randr_get_monitors(x.root, true).ok().and_then(|asked| asked.reply().ok()).map(|reply| reply.monitors);
        let mut screens = Vec::new();
        for monitor in monitors.unwrap_or_default() {
            let name = String::from_utf8_lossy(&x.get_atom_name(monitor.name)?.reply()?.name).into_owned();
            let bounds = Rect::new(monitor.x.into(), monitor.y.into(), monitor.width.into(), monitor.height.into());
            screens.push(Screen { name, bounds, primary: monitor.primary, scale: 1.0 });
        }
        if screens.is_empty() {
            screens.push(Screen { name: self.name().into(), bounds: x.whole_screen()?, primary: true, scale: 1.0 });
        }
        screens.sort_by_key(|screen| !screen.primary);
        screens[0].primary = true;
        Ok(screens)
    }
}

fn app(class: &Property, application: &Property, pid: u32) -> App {
    let class = class.text().unwrap_or_default();
    // WM_CLASS is the instance, then the class. The class is the more stable name.
    let mut aliases: Vec<_> =
        class.split('\0').rev().map(String::from).chain(application.text()).chain(process::names(pid)).collect();
    // Tk gives every app the same class, and Java that of its code, as in org-gjt-sp-jedit-jEdit.
    let is_java = aliases.iter().any(|alias| alias == "java");
    aliases.retain(|alias| !alias.is_empty());
    aliases.sort_by_key(|alias| {
        ["tk", "toplevel"].contains(&alias.to_lowercase().as_str())
            || alias.starts_with('!')
            || alias.parse::<u64>().is_ok()
    });
    if let Some((_, own)) = aliases.first().and_then(|class| class.rsplit_once('-')).filter(|_| is_java) {
        aliases.insert(0, own.into());
    }
    App { name: aliases.first().map_or_else(|| "unknown".into(), |name| name.to_lowercase()), pid, aliases }
}

/// Adds `sign` times the left, right, top and bottom widths in `extents`.
pub(super) fn grown(rect: Rect<OnScreen>, extents: &Property, sign: i32) -> Rect<OnScreen> {
    match extents.words().iter().map(|width| i32::from(*width as u16) * sign).collect::<Vec<_>>()[..] {
        [left, right, top, bottom] => {
            Rect::new(rect.x - left, rect.y - top, rect.width + left + right, rect.height + top + bottom)
        }
        _ => rect,
    }
}
