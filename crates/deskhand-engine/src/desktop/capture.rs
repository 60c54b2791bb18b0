//! Pictures of windows and screens, and the overlays that show the person what is going on.

use super::handle::Desktop;
use crate::overlay::OverlayEvent;
use crate::picture::mask;
use crate::policy::denied;
use crate::text::plural;
use deskhand_model::{Code, ErrorKind, Kind, Layer, OnScreen, Picture, Point, Rect, Result, Screen, Window, WindowId};

pub struct Capture<'a>(pub(super) &'a Desktop<'a>);

impl Capture<'_> {
    pub fn screens(&self) -> Result<Vec<Screen>> {
        self.0.backend.screens(&self.0.deadline)
    }

    pub fn window(&self, window: &Window) -> Result<Picture> {
        self.0.check_pause()?;
        if window.kind == Kind::Panel && !self.0.denied_titles()?.is_empty() {
            return Err(denied(ErrorKind::Mask, "A panel may show the titles of windows that the policy denies."));
        }
        let mut picture = self.0.backend.capture_window(window, &self.0.deadline)?;
        let origin = picture.area;
        self.0.masking().picture(&mut picture, window, origin);
        Ok(picture)
    }

    /// A picture of a window, or else of the screen with this number.
    pub fn window_or_screen(&self, window: Option<&Window>, screen: u32) -> Result<Picture> {
        if let Some(window) = window {
            return self.window(window);
        }
        let screens = self.screens()?;
        let missing = || {
            let message = format!("There is no screen {screen}; the desktop has {}.", plural(screens.len(), "screen"));
            Code::InvalidArgs.error(message, "Count from 0; `deskhand screen list` shows them.")
        };
        let mut picture = self.screen_area(screens.get(screen as usize).ok_or_else(missing)?.bounds)?;
        let masking = self.0.masking();
        let windows = if masking.masks.is_empty() { Vec::new() } else { self.0.windows()? };
        for window in windows.iter().filter(|window| window.on_screen && window.placed) {
            masking.picture(&mut picture, window, window.bounds);
        }
        Ok(picture)
    }

    /// The apps that the policy denies are painted over.
    fn screen_area(&self, area: Rect<OnScreen>) -> Result<Picture> {
        self.0.check_pause()?;
        let Desktop { backend, deadline, access, shared, .. } = self.0;
        let capture = || shared.overlays.while_hidden(|| backend.capture_screen(area, deadline));
        if !access.restricts_apps() {
            return capture();
        }
        // A window may move or open meanwhile.
        let (before, mut picture, after) = (self.layout()?, capture()?, self.layout()?);
        for (windows, layers) in [before, after] {
            let (permitted, hidden) = access.partition(&windows);
            // A task list shows the titles of windows.
            let hides_panels = hidden.iter().any(|window| !window.is_shell());
            let is_denied = |layer: &Layer| match layer.window {
                Some(id) => {
                    permitted.iter().find(|own| own.id == id).is_none_or(|own| hides_panels && own.kind == Kind::Panel)
                }
                None => access.permit_process(&layer.app, &windows).is_err(),
            };
            mask(&mut picture, &layers, is_denied, access.has_allow_list());
        }
        Ok(picture)
    }

    fn layout(&self) -> Result<(Vec<Window>, Vec<Layer>)> {
        let windows = self.0.backend.windows(&self.0.deadline)?;
        let unknown = || {
            denied(
                ErrorKind::Mask,
                "This desktop does not tell where apps draw, so those that the policy denies cannot be painted over.",
            )
        };
        let layers = self.0.backend.layers(&windows, &self.0.deadline)?.ok_or_else(unknown)?;
        Ok((windows, layers))
    }

    /// The window that shows at a point of the screen. It may be one that the policy denies. A point on what surrounds a
    /// window is refused, since it is not that window's and hides any other's.
    pub fn window_at(&self, point: Point<OnScreen>) -> Result<Option<WindowId>> {
        let windows = self.0.backend.windows(&self.0.deadline)?;
        let in_popup =
            |window: &&Window| window.popups.iter().any(|popup| popup.bounds.contains(point.in_window(window.bounds)));
        let shown = || windows.iter().filter(|window| window.on_screen);
        if let Some(window) = shown().find(in_popup) {
            return Ok(Some(window.id));
        }
        match shown().find(|window| window.frame.contains(point) || window.bounds.contains(point)) {
            Some(window) if !window.bounds.contains(point) => Err(Code::NotActionable
                .error(
                    "That point is on the title bar, border or shadow of a window, which takes no input.",
                    "Use `deskhand window close`, `deskhand window move` and the like, or aim inside a window.",
                )
                .kind(ErrorKind::OutsideWindow)),
            window => Ok(window.map(|window| window.id)),
        }
    }

    /// Shows an overlay, if the config has that kind switched on. The person is told of a model's recording without the
    /// master switch, since nothing else would tell them.
    pub fn show_overlay(&self, event: OverlayEvent) {
        let settings = self.0.settings.visualizer;
        let wanted = match event {
            OverlayEvent::Move(_) | OverlayEvent::Button(_) => settings.cursor,
            OverlayEvent::Input { .. } => settings.input,
            OverlayEvent::Captured(_) | OverlayEvent::Recording(_) => settings.capture,
        };
        let is_sign = matches!(event, OverlayEvent::Recording(_)) && self.0.access.caller.is_agent();
        if (settings.enabled || is_sign) && wanted {
            self.preview_overlay(event);
        }
    }

    /// Shows an overlay whatever the config says.
    pub fn preview_overlay(&self, event: OverlayEvent) {
        self.0.shared.overlays.show(event, self.0.settings.visualizer);
    }

    /// Fails if this desktop has no overlays.
    pub fn check_overlays(&self) -> Result<()> {
        self.0.backend.overlay().map(drop)
    }
}
