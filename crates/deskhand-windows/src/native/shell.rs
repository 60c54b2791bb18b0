//! The task bar's tray, and the shell's flyouts.

use super::hwnd::Hwnd;
use super::{Win, foreground};
use crate::keys::{LOGO, Virtual};
use deskhand_model::*;
use windows::Win32::Foundation::LPARAM;
use windows::Win32::UI::Shell::{ABM_SETSTATE, ABS_AUTOHIDE, APPBARDATA, SHAppBarMessage};

impl Win {
    fn task_bar(&self, deadline: &Deadline) -> Result<Window> {
        let found = self.windows(deadline)?.into_iter().find(|window| Hwnd::of(window).class() == "Shell_TrayWnd");
        found.ok_or_else(|| Code::NotSupported.error("This desktop has no task bar.", "Use `deskhand window list`."))
    }

    fn tray(&self, deadline: &Deadline) -> Result<(Window, Vec<Node>)> {
        /// Windows 11 marks each icon, and Windows 10 the tool bar that holds them.
        fn icons(node: Node) -> Vec<Node> {
            match node.identifier.as_str() {
                "NotifyItemIcon" | "SystemTrayIcon" => vec![node],
                "1504" if node.role == Role::Toolbar => node.children,
                _ => node.children.into_iter().flat_map(icons).collect(),
            }
        }
        self.automation.as_ref().map_err(Error::clone)?;
        let bar = self.task_bar(deadline)?;
        let reading = self.read(&bar, &Read::default(), deadline)?;
        reading.thin.map_or(Ok((bar, icons(reading.window))), Err)
    }
}

impl Shell for Win {
    /// Windows does not tell whose an icon is, so all are the shell's.
    fn status_items(&self, deadline: &Deadline) -> Result<Vec<StatusItem>> {
        let (bar, icons) = self.tray(deadline)?;
        let item = |icon: Node| {
            let (title, rest) = icon.name.trim().split_once('\n').unwrap_or((icon.name.trim(), ""));
            StatusItem {
                id: title.trim().into(),
                title: title.trim().into(),
                tooltip: rest.trim().into(),
                app: bar.app.clone(),
                element: icon.element.clone(),
            }
        };
        Ok(icons.into_iter().map(item).collect())
    }

    fn status_menu(&self, _: &StatusItem, _: &Deadline) -> Result<Vec<Node>> {
        let hint = "Find the icon with `deskhand see --surface dock`, and right-click it with --foreground.";
        Err(Code::NotSupported.error("A tray icon has no menu until it is right-clicked.", hint))
    }

    fn click_status_item(&self, item: &StatusItem, _: Option<&Element>, deadline: &Deadline) -> Result<()> {
        match self.perform(
            &self.task_bar(deadline)?,
            &Node::new(item.element.clone(), Role::Button),
            Action::Press,
            deadline,
        )? {
            Sent::No => Err(crate::uia::error(0)),
            _ => Ok(()),
        }
    }

    fn check_notifications(&self, _: &Deadline) -> Result<()> {
        self.automation.as_ref().map(drop).map_err(Error::clone)
    }

    fn flyouts(&self) -> &'static [Flyout] {
        &[Flyout::StartMenu, Flyout::ActionCenter]
    }

    fn open_flyout(&self, flyout: Flyout, deadline: &Deadline) -> Result<()> {
        let (_turn, letter) = (self.turns.take(0, deadline)?, Virtual { code: b'A'.into(), extended: false });
        foreground::system_chord(&[LOGO, letter][..if flyout == Flyout::StartMenu { 1 } else { 2 }])
    }

    fn hide_panel(&self, panel: &Window, hidden: bool, _: &Deadline) -> Result<()> {
        let state = LPARAM(if hidden { ABS_AUTOHIDE as isize } else { 0 });
        let mut data = APPBARDATA {
            cbSize: size_of::<APPBARDATA>() as u32,
            hWnd: Hwnd::of(panel).raw(),
            lParam: state,
            ..Default::default()
        };
        // SAFETY: `data` is valid, and tells its size.
        unsafe { SHAppBarMessage(ABM_SETSTATE, &mut data) };
        Ok(())
    }

    /// Windows asks for no consent. What it withholds, an app with more rights, no consent would give.
    fn permissions(&self, deadline: &Deadline) -> Vec<Capability> {
        self.capabilities(deadline).into_iter().filter(|capability| capability.name == "display").collect()
    }

    fn request_permissions(&self, _: &Deadline) -> Result<String> {
        Err(Code::NotSupported.error("Windows has no permission to ask for.", "See `deskhand status`."))
    }
}
