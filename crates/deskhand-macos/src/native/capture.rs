//! Screens, and pictures by way of `screencapture`, which works alike on every version and cannot take us down.

use super::{Mac, listing, shell};
use deskhand_model::*;
use objc2_app_kit::NSScreen;
use objc2_core_foundation::CGRect;

use std::process::{Command, Stdio};
use std::time::Duration;

/// Each screen with the part that the menu bar and the Dock leave free.
fn screens() -> Vec<(Screen, Rect<OnScreen>)> {
    dispatch2::run_on_main(|main| {
        let all = NSScreen::screens(main);
        // AppKit counts upwards from the bottom of the primary screen.
        let top = all.iter().next().map_or(0.0, |primary| primary.frame().size.height);
        let flipped = |CGRect { origin, size }| {
            Rect::new(origin.x as i32, (top - origin.y - size.height) as i32, size.width as i32, size.height as i32)
        };
        let describe = |(index, screen): (usize, objc2::rc::Retained<NSScreen>)| {
            let (name, bounds) = (screen.localizedName().to_string(), flipped(screen.frame()));
            (
                Screen { name, bounds, primary: index == 0, scale: screen.backingScaleFactor() },
                flipped(screen.visibleFrame()),
            )
        };
        all.iter().enumerate().map(describe).collect()
    })
}

pub fn work_area(around: Point<OnScreen>) -> Option<Rect<OnScreen>> {
    let screens = screens();
    screens.iter().find(|(screen, _)| screen.bounds.contains(around)).or(screens.first()).map(|(_, free)| *free)
}

fn capture(what: String, area: Rect<OnScreen>, deadline: &Deadline) -> Result<Picture> {
    // Without the grant it succeeds, with a picture of the wallpaper.
    shell::may_capture()?;
    let folder = tempfile::tempdir().map_err(Error::internal)?;
    let path = folder.path().join("picture.png");
    let mut command = Command::new("/usr/sbin/screencapture");
    let mut child = command
        .args(["-x", "-o", "-tpng", &what])
        .arg(&path)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .spawn()
        .map_err(Error::internal)?;
    let ended = deadline.until(Duration::from_millis(5), || Ok(!matches!(child.try_wait(), Ok(None))));
    let _ = (child.kill(), child.wait());
    ended?.then_some(()).ok_or_else(Deadline::timeout)?;
    let none = |_| {
        Code::ActionFailed.error("macOS made no picture.", "Check that the window is open and the screen unlocked.")
    };
    Picture::from_png(&std::fs::read(&path).map_err(none)?, area)
}

impl Capture for Mac {
    fn screens(&self, _: &Deadline) -> Result<Vec<Screen>> {
        Ok(screens().into_iter().map(|(screen, _)| screen).collect())
    }

    fn capture_window(&self, window: &Window, deadline: &Deadline) -> Result<Picture> {
        window.require_on_screen()?;
        // The Dock and a notification are no windows to the window server, and lie over all that are.
        let Ok(id) = u32::try_from(window.id.0) else { return self.capture_screen(window.bounds, deadline) };
        let own = capture(format!("-l{id}"), window.bounds, deadline)?;
        // A sheet and its window are pictured as one, and such a picture would map to the wrong points.
        let (across, down) =
            (f64::from(own.width) / f64::from(own.area.width), f64::from(own.height) / f64::from(own.area.height));
        if (across - down).abs() > 0.05 || (across - across.round()).abs() > 0.05 {
            return Err(
                Code::NotSupported.error("macOS pictures this window only together with another.", "Use --screen.")
            );
        }
        let menus =
            listing::on_screen().into_iter().rev().filter(|entry| entry.pid == window.app.pid && entry.is_menu());
        Ok(own.with_popups(
            &menus.filter_map(|menu| capture(format!("-l{}", menu.id), menu.bounds, deadline).ok()).collect::<Vec<_>>(),
        ))
    }

    fn capture_screen(&self, area: Rect<OnScreen>, deadline: &Deadline) -> Result<Picture> {
        capture(format!("-R{area}"), area, deadline)
    }

    fn overlay(&self) -> Result<Box<dyn Overlay>> {
        Ok(Box::new(super::overlay::Overlay::new()))
    }
}
