//! Screens and pictures. A point is a pixel here, on every monitor.

use super::hwnd::{Hwnd, rect};
use super::{Win, listing, text};
use deskhand_model::*;
use windows::Win32::Foundation::{LPARAM, RECT};
use windows::Win32::Graphics::Gdi::*;
use windows::Win32::Storage::Xps::{PRINT_WINDOW_FLAGS, PrintWindow};
use windows::Win32::UI::WindowsAndMessaging::{
    GWL_EXSTYLE, MONITORINFOF_PRIMARY, PW_RENDERFULLCONTENT, WS_EX_TRANSPARENT,
};
use windows::core::BOOL;

/// Has `draw` fill a bitmap of the size of `canvas`, and gives the part of it that is `area`.
fn drawn(canvas: Rect<OnScreen>, area: Rect<OnScreen>, draw: impl FnOnce(HDC, HDC) -> bool) -> Option<Picture> {
    let area = area.intersect(canvas)?;
    let header = BITMAPINFOHEADER {
        biSize: size_of::<BITMAPINFOHEADER>() as u32,
        biWidth: canvas.width,
        biHeight: -canvas.height,
        biPlanes: 1,
        biBitCount: 32,
        ..Default::default()
    };
    let mut bits = std::ptr::null_mut();
    // SAFETY: the bitmap's memory has four bytes for each pixel, from the top down, and is read before the bitmap is
    // deleted. Each object is given back by the call that goes with the one that made it.
    unsafe {
        let bitmap = CreateDIBSection(
            None,
            &BITMAPINFO { bmiHeader: header, ..Default::default() },
            DIB_RGB_COLORS,
            &mut bits,
            None,
            0,
        )
        .ok()?;
        let screen = GetDC(None);
        let memory = CreateCompatibleDC(Some(screen));
        SelectObject(memory, bitmap.into());
        let picture = (draw(memory, screen) && GdiFlush().as_bool()).then(|| {
            let lines = std::slice::from_raw_parts(bits.cast::<[u8; 4]>(), canvas.area() as usize)
                .chunks(canvas.width as usize);
            let own = lines
                .skip((area.y - canvas.y) as usize)
                .take(area.height as usize)
                .flat_map(|line| &line[(area.x - canvas.x) as usize..][..area.width as usize]);
            let rgba = own.flat_map(|[blue, green, red, _]| [*red, *green, *blue, u8::MAX]).collect();
            Picture { area, width: area.width as u32, height: area.height as u32, rgba }
        });
        let _ = (DeleteDC(memory), DeleteObject(bitmap.into()), ReleaseDC(None, screen));
        picture
    }
}

fn copied(area: Rect<OnScreen>) -> Result<Picture> {
    let copy = |memory, screen| {
        // SAFETY: both contexts are valid for the length of the call.
        unsafe { BitBlt(memory, 0, 0, area.width, area.height, Some(screen), area.x, area.y, SRCCOPY | CAPTUREBLT) }
            .is_ok()
    };
    drawn(area, area, copy)
        .ok_or_else(|| Code::DesktopUnavailable.error("The screen cannot be read.", "Unlock it, or answer its prompt."))
}

/// A window that draws with the GPU may report success and leave the bitmap blank. The screen has its pixels too, but
/// only where nothing lies over it.
fn own_pixels(window: Hwnd, popups: &[Hwnd]) -> Result<Picture> {
    let area = window.frame();
    // SAFETY: the context is valid for the length of the call.
    let print =
        |memory, _| unsafe { PrintWindow(window.raw(), memory, PRINT_WINDOW_FLAGS(PW_RENDERFULLCONTENT)) }.as_bool();
    if let Some(printed) = drawn(window.outer(), area, print).filter(|printed| !printed.is_blank()) {
        return Ok(printed);
    }
    let is_clear = |other: &Hwnd| other.long(GWL_EXSTYLE) & WS_EX_TRANSPARENT.0 != 0 || popups.contains(other);
    if listing::shown()
        .into_iter()
        .take_while(|other| *other != window)
        .any(|other| !is_clear(&other) && other.frame().intersect(area).is_some())
    {
        let message = "The window cannot draw itself for a picture, and another lies over it.";
        return Err(Code::ForegroundRequired
            .error(message, "Run `deskhand window focus --foreground` first.")
            .kind("covered"));
    }
    copied(area)
}

impl Capture for Win {
    fn screens(&self, _: &Deadline) -> Result<Vec<Screen>> {
        extern "system" fn collect(monitor: HMONITOR, _: HDC, _: *mut RECT, list: LPARAM) -> BOOL {
            let mut info = MONITORINFOEXW::default();
            info.monitorInfo.cbSize = size_of::<MONITORINFOEXW>() as u32;
            // SAFETY: `info` tells its size. The list is the one below, which outlives the enumeration.
            unsafe {
                if GetMonitorInfoW(monitor, (&raw mut info).cast()).as_bool() {
                    let (bounds, primary) =
                        (rect(info.monitorInfo.rcMonitor), info.monitorInfo.dwFlags & MONITORINFOF_PRIMARY != 0);
                    (*(list.0 as *mut Vec<Screen>)).push(Screen {
                        name: text(&info.szDevice).replace(r"\\.\", ""),
                        bounds,
                        primary,
                        scale: 1.0,
                    });
                }
            }
            true.into()
        }
        let mut screens = Vec::<Screen>::new();
        // SAFETY: `collect` takes the parameter as what it is.
        let _ = unsafe { EnumDisplayMonitors(None, None, Some(collect), LPARAM(&raw mut screens as isize)) };
        screens.sort_by_key(|screen| !screen.primary);
        Ok(screens)
    }

    fn capture_window(&self, window: &Window, deadline: &Deadline) -> Result<Picture> {
        window.require_on_screen()?;
        let (own, popups) = (Hwnd::of(window), listing::popups(window));
        let work = move || {
            Ok(own_pixels(own, &popups)?
                .with_popups(&popups.iter().filter_map(|popup| own_pixels(*popup, &popups).ok()).collect::<Vec<_>>()))
        };
        self.workers.start(window.app.pid, work)?.finish(deadline)?
    }

    fn capture_screen(&self, area: Rect<OnScreen>, _: &Deadline) -> Result<Picture> {
        copied(area)
    }

    fn overlay(&self) -> Result<Box<dyn Overlay>> {
        Ok(Box::new(super::overlay::Overlay::new()?))
    }
}
