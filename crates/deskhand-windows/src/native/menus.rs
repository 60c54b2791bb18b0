//! Classic menus, which can be read and run without being shown.

use super::hwnd::{Hwnd, rect};
use super::text;
use crate::classes::{MENU, label};
use deskhand_model::*;
use windows::Win32::Foundation::RECT;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::PWSTR;

/// A place in a window's menu bar, or in an open menu. It is looked up afresh each time, since apps rebuild menus.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    window: Hwnd,
    /// Each position with its command. Empty for the bar itself.
    path: Vec<(u32, u32)>,
}

fn item(menu: HMENU, position: u32) -> Option<(MENUITEMINFOW, String)> {
    let mut units = [0; 512];
    let mut info = MENUITEMINFOW {
        cbSize: size_of::<MENUITEMINFOW>() as u32,
        fMask: MIIM_STRING | MIIM_STATE | MIIM_ID | MIIM_SUBMENU | MIIM_FTYPE,
        dwTypeData: PWSTR(units.as_mut_ptr()),
        cch: units.len() as u32,
        ..Default::default()
    };
    // SAFETY: `info` tells its size, and that of the buffer that it points to.
    unsafe { GetMenuItemInfoW(menu, position, true, &mut info) }.ok()?;
    Some((info, text(&units)))
}

impl Entry {
    /// `None` too where another process's menus cannot be read, as under Wine.
    pub fn top(window: Hwnd) -> Option<Self> {
        Some(Self { window, path: Vec::new() }).filter(|top| top.menu(0).and_then(|menu| item(menu, 0)).is_some())
    }

    fn is_shown(&self) -> bool {
        self.window.class() == MENU
    }

    /// The menu that the first steps of the path lead to.
    fn menu(&self, steps: usize) -> Option<HMENU> {
        let top = if self.is_shown() {
            HMENU(self.window.ask(MN_GETHMENU, 0, 0).ok()? as _)
        } else {
            // SAFETY: it takes only a handle.
            unsafe { GetMenu(self.window.raw()) }
        };
        self.path[..steps]
            .iter()
            .try_fold(top, |menu, (position, _)| Some(item(menu, *position)?.0.hSubMenu))
            .filter(|menu| !menu.is_invalid())
    }

    fn own(&self) -> Option<(HMENU, MENUITEMINFOW, String)> {
        let (position, command) = *self.path.last()?;
        let menu = self.menu(self.path.len() - 1)?;
        item(menu, position).filter(|(info, _)| info.wID == command).map(|(info, text)| (menu, info, text))
    }

    pub fn parent(&self) -> Option<Self> {
        Some(Self { window: self.window, path: self.path.split_last()?.1.into() })
    }

    pub fn describe(&self, element: Element, window: &Window, wanted: bool) -> Option<Node> {
        let Some((position, _)) = self.path.last() else {
            let (role, states) =
                if self.is_shown() { (Role::Menu, States::OVERLAY) } else { (Role::MenuBar, States::empty()) };
            return Some(Node {
                states,
                bounds: Some(self.window.outer().in_window(window.bounds)),
                ..Node::new(element, role)
            });
        };
        let closed = self.path.len() > 1;
        let (menu, info, text) =
            (wanted || !closed).then(|| self.own())?.filter(|(_, info, _)| !info.fType.contains(MFT_SEPARATOR))?;
        let (name, shortcut) = text.split_once('\t').unwrap_or((&text, ""));
        let mut node =
            Node { name: label(name), shortcut: shortcut.to_lowercase(), ..Node::new(element, Role::MenuItem) };
        node.states.set(States::DISABLED, info.fState.0 & MFS_DISABLED.0 != 0);
        node.states.set(States::CHECKED, info.fState.contains(MFS_CHECKED));
        node.states.set(States::POPUP, !info.hSubMenu.is_invalid());
        node.states.set(States::OFFSCREEN, closed);
        let mut place = RECT::default();
        if !closed
        // SAFETY: `place` is valid.
            && unsafe { GetMenuItemRect((!self.is_shown()).then(|| self.window.raw()), menu, *position, &mut place) }
                .is_ok()
        {
            node.bounds = Some(rect(place).in_window(window.bounds));
        }
        Some(node)
    }

    /// With `fresh`, the app first brings a submenu up to date, as it does before it shows one.
    pub fn children(&self, fresh: bool) -> Result<Vec<Self>> {
        let Some(menu) = self.menu(self.path.len()).filter(|_| self.path.is_empty() || !self.is_shown()) else {
            return Ok(Vec::new());
        };
        if let Some((position, _)) = self.path.last().filter(|_| fresh) {
            self.window.ask(WM_INITMENUPOPUP, menu.0 as usize, *position as isize)?;
        }
        let child = |position| {
            Some(Self {
                window: self.window,
                path: [&self.path[..], &[(position, item(menu, position)?.0.wID)]].concat(),
            })
        };
        Ok((0..1000).map_while(child).collect())
    }

    pub fn press(&self) -> Result<Sent> {
        match self.own().filter(|(_, info, _)| {
            info.hSubMenu.is_invalid() && info.fState.0 & MFS_DISABLED.0 == 0 && !self.is_shown()
        }) {
            Some((_, info, _)) => self.window.post(WM_COMMAND, (info.wID & 0xffff) as usize, 0).map(|()| Sent::Yes),
            None => Ok(Sent::No),
        }
    }
}
