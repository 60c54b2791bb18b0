//! A window's handle. The system checks a handle at every call, so a stale one fails and harms nothing.

use super::{failed, text};
use deskhand_model::{Error, OnScreen, Point, Rect, Result, Window, WindowId};
use windows::Win32::Foundation::{ERROR_ACCESS_DENIED, GetLastError, HWND, LPARAM, POINT, RECT, WPARAM};
use windows::Win32::Graphics::Dwm::{
    DWMWA_CLOAKED, DWMWA_EXTENDED_FRAME_BOUNDS, DWMWINDOWATTRIBUTE, DwmGetWindowAttribute,
};
use windows::Win32::Graphics::Gdi::ScreenToClient;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::BOOL;

/// How long a message may take. A window that Windows knows to be hung fails at once.
const TIMEOUT_MS: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hwnd(pub usize);

pub fn rect(RECT { left, top, right, bottom }: RECT) -> Rect<OnScreen> {
    Rect::new(left, top, right.saturating_sub(left), bottom.saturating_sub(top))
}

impl Hwnd {
    pub fn of(window: &Window) -> Self {
        Self(window.id.0 as usize)
    }

    pub fn new(raw: HWND) -> Option<Self> {
        (!raw.is_invalid()).then_some(Self(raw.0 as usize))
    }

    pub fn raw(self) -> HWND {
        HWND(self.0 as _)
    }

    pub fn id(self) -> WindowId {
        WindowId(self.0 as u64)
    }

    pub fn foreground() -> Option<Self> {
        // SAFETY: it takes no argument.
        Self::new(unsafe { GetForegroundWindow() })
    }

    /// The windows inside one, or with `None` the top-level ones, front to back.
    pub fn all_in(parent: Option<Self>) -> Vec<Self> {
        extern "system" fn collect(raw: HWND, list: LPARAM) -> BOOL {
            // SAFETY: it is the pointer below, which outlives the enumeration and is used by nothing else.
            unsafe { &mut *(list.0 as *mut Vec<Hwnd>) }.extend(Hwnd::new(raw));
            true.into()
        }
        let mut all = Vec::<Self>::new();
        let list = LPARAM(&raw mut all as isize);
        // SAFETY: `collect` takes the parameter as what it is.
        unsafe {
            match parent {
                Some(parent) => drop(EnumChildWindows(Some(parent.raw()), Some(collect), list)),
                None => drop(EnumWindows(Some(collect), list)),
            }
        }
        all
    }

    pub fn related(self, how: GET_WINDOW_CMD) -> Option<Self> {
        // SAFETY: it takes only a handle.
        Self::new(unsafe { GetWindow(self.raw(), how) }.ok()?)
    }

    pub fn ancestor(self, which: GET_ANCESTOR_FLAGS) -> Option<Self> {
        // SAFETY: it takes only a handle.
        Self::new(unsafe { GetAncestor(self.raw(), which) })
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        // The order may change meanwhile, so this could go round for ever.
        std::iter::successors(self.related(GW_CHILD), |child| child.related(GW_HWNDNEXT)).take(10_000)
    }

    /// Its thread and its process, or zeros if it has gone.
    pub fn owner_ids(self) -> (u32, u32) {
        let mut pid = 0;
        // SAFETY: `pid` is valid.
        (unsafe { GetWindowThreadProcessId(self.raw(), Some(&mut pid)) }, pid)
    }

    pub fn exists(self) -> bool {
        self.owner_ids().0 != 0
    }

    pub fn class(self) -> String {
        let mut name = [0; 257];
        // SAFETY: the slice carries its length.
        unsafe { GetClassNameW(self.raw(), &mut name) };
        text(&name)
    }

    /// As the system has it, without asking the app.
    pub fn title(self) -> String {
        let mut title = [0; 1024];
        // SAFETY: the slice carries its length.
        unsafe { InternalGetWindowText(self.raw(), &mut title) };
        text(&title)
    }

    pub fn long(self, index: WINDOW_LONG_PTR_INDEX) -> u32 {
        // SAFETY: it takes only a handle.
        unsafe { GetWindowLongW(self.raw(), index) as u32 }
    }

    pub fn has(self, style: WINDOW_STYLE) -> bool {
        self.long(GWL_STYLE) & style.0 != 0
    }

    /// With the borders that cannot be seen.
    pub fn outer(self) -> Rect<OnScreen> {
        let mut outer = RECT::default();
        // SAFETY: `outer` is valid.
        let _ = unsafe { GetWindowRect(self.raw(), &mut outer) };
        rect(outer)
    }

    /// # Safety
    /// `T` is the attribute's type.
    unsafe fn attribute<T: Default>(self, name: DWMWINDOWATTRIBUTE) -> Option<T> {
        let mut value = T::default();
        // SAFETY: the buffer has the size that is named.
        unsafe { DwmGetWindowAttribute(self.raw(), name, (&raw mut value).cast(), size_of::<T>() as u32) }
            .ok()
            .map(|()| value)
    }

    /// What can be seen of a top-level window.
    pub fn frame(self) -> Rect<OnScreen> {
        // SAFETY: this attribute is a `RECT`.
        unsafe { self.attribute(DWMWA_EXTENDED_FRAME_BOUNDS) }
            .map(rect)
            .filter(|frame| !frame.is_empty())
            .unwrap_or_else(|| self.outer())
    }

    /// A window on another virtual desktop, and a suspended Store app, are visible by their style but cloaked.
    pub fn is_shown(self) -> bool {
        // SAFETY: this attribute is a `u32`.
        self.has(WS_VISIBLE) && unsafe { self.attribute::<u32>(DWMWA_CLOAKED) }.unwrap_or(0) == 0
    }

    /// A point of the screen in its client area, and whether it is inside that.
    pub fn locate(self, point: Point<OnScreen>) -> (POINT, bool) {
        let (mut point, mut client) = (POINT { x: point.x, y: point.y }, RECT::default());
        // SAFETY: both are valid.
        let _ = unsafe { (ScreenToClient(self.raw(), &mut point), GetClientRect(self.raw(), &mut client)) };
        (point, rect(client).contains(Point::new(point.x, point.y)))
    }

    /// The window in it that its thread sends keys to.
    pub fn focus(self) -> Option<Self> {
        let root = self.ancestor(GA_ROOT)?;
        let of_thread = |window: Self| {
            let mut info = GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..Default::default() };
            // SAFETY: `info` is valid, and tells its size.
            unsafe { GetGUIThreadInfo(window.owner_ids().0, &mut info) }.ok()?;
            Self::new(info.hwndFocus).filter(|focus| focus.ancestor(GA_ROOT) == Some(root))
        };
        of_thread(self).or_else(|| root.children().find_map(of_thread))
    }

    /// For a message whose parameters are numbers.
    pub fn ask(self, message: u32, first: usize, second: isize) -> Result<isize> {
        let mut answer = 0;
        // SAFETY: `answer` is valid. The window is another process's, which cannot reach our memory through a number.
        // Callers that pass a pointer say why the system's copy of it is sound.
        let (sent, why) = unsafe {
            let sent = SendMessageTimeoutW(
                self.raw(),
                message,
                WPARAM(first),
                LPARAM(second),
                SMTO_ABORTIFHUNG,
                TIMEOUT_MS,
                Some(&mut answer),
            );
            (sent.0 != 0, GetLastError())
        };
        match why {
            _ if sent => Ok(answer as isize),
            _ if !self.exists() => Err(Window::closed()),
            // So ends a message to a thread that is ending, too.
            ERROR_ACCESS_DENIED if super::process::outranks_us(self.owner_ids().1) => Err(crate::uia::elevated()),
            ERROR_ACCESS_DENIED => Err(Window::closed()),
            _ => Err(Error::unresponsive()),
        }
    }

    pub fn post(self, message: u32, first: usize, second: isize) -> Result<()> {
        // SAFETY: a posted message carries numbers alone.
        let posted = unsafe { PostMessageW(Some(self.raw()), message, WPARAM(first), LPARAM(second)) };
        posted.map_err(|error| if self.exists() { failed(error) } else { Window::closed() })
    }

    /// A control's text, as far as `most` UTF-16 units, and how many more it has.
    pub fn content(self, most: usize) -> Result<(String, usize)> {
        let length = self.ask(WM_GETTEXTLENGTH, 0, 0)?.max(0) as usize;
        let mut units = vec![0u16; length.min(most) + 1];
        // The system copies no more than the length that is named.
        self.ask(WM_GETTEXT, units.len(), units.as_mut_ptr() as isize)?;
        Ok((text(&units), length.saturating_sub(most)))
    }
}
