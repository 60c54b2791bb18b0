//! Captures the screen, or a window's own pixels even if it is covered.

use super::client::{Client, Id, pixels};
use super::error::X11Result;
use super::{Display, overlay};
use crate::apps::process;
use deskhand_model::{Code, Deadline, InWindow, OnScreen, Picture, Rect, Window};
use std::time::Duration;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::shape::{ConnectionExt as _, SK};
use x11rb::protocol::xproto::{ConnectionExt, Rectangle};

/// An app that has drawn nothing for this long has finished.
const PAINT_QUIET_TIME: Duration = Duration::from_millis(60);
/// A window that draws nothing for this long, and still answers, has only a background.
const FIRST_PAINT_TIMEOUT: Duration = Duration::from_millis(1500);
/// An animated window never finishes; by then it has drawn all of itself.
const MAX_PAINT_TIME: Duration = Duration::from_millis(300);

impl Display {
    pub fn capture_screen(&self, area: Rect<OnScreen>) -> X11Result<Picture> {
        Ok(picture(area, pixels(&self.x, self.x.root, area)?))
    }

    pub fn capture_window(&self, window: &Window, deadline: &Deadline) -> X11Result<Picture> {
        window.require_on_screen()?;
        let id = window.id.0 as Id;
        let content = self.content(id)?;
        let is_popup =
            |bounds: Rect<OnScreen>| window.popups.iter().any(|popup| popup.bounds == bounds.in_window(window.bounds));
        let popups: Vec<_> =
            self.x.stack()?.into_iter().filter(|stacked| stacked.unmanaged && is_popup(stacked.bounds)).collect();
        // The origin stays that of the content, so a popup widens the picture only to the right and below.
        let whole = popups.iter().fold(content, |whole, popup| whole.union(popup.bounds));
        let area = Rect::new(content.x, content.y, whole.right() - content.x, whole.bottom() - content.y);
        let own = self.own_pixels(id, content, deadline)?;
        if popups.is_empty() && self.outline(id)?.iter().any(|part| part.intersect(content) == Some(content)) {
            return Ok(picture(area, own));
        }
        let mut canvas = vec![0x80; area.area() as usize * 4];
        paste(&mut canvas, area, &own, content, &self.outline(id)?, false);
        for popup in popups {
            // A tooltip may go at any moment.
            let Ok(inside) = self.x.bounds(popup.id) else { continue };
            let translucent = self.x.get_geometry(popup.id)?.reply().is_ok_and(|geometry| geometry.depth == 32);
            if let Some(part) = inside.intersect(area)
                && let Ok(own) = self.own_pixels(popup.id, part, deadline)
                && let Ok(outline) = self.outline(popup.id)
            {
                paste(&mut canvas, area, &own, part, &outline, translucent);
            }
        }
        Ok(picture(area, canvas))
    }

    /// Moving pixels is most of the cost of a picture, so a few small parts are fetched one by one.
    pub fn capture_parts(&self, window: &Window, parts: &[Rect<InWindow>], deadline: &Deadline) -> X11Result<Picture> {
        window.require_on_screen()?;
        let id = window.id.0 as Id;
        let (content, bounds) = (self.content(id)?, self.x.bounds(id)?);
        let is_most = parts.iter().map(|part| part.area()).sum::<i64>() * 2 > content.area();
        if is_most || !window.popups.is_empty() || !self.is_in_view(id, content)? {
            return self.capture_window(window, deadline);
        }
        let mut whole = Picture::black(content, content.width as u32, content.height as u32);
        let on_screen =
            |part: &Rect<InWindow>| Rect::new(part.x, part.y, part.width, part.height).moved(content.x, content.y);
        for part in parts.iter().filter_map(|part| on_screen(part).intersect(content)) {
            let own = picture(part, pixels(&self.x, id, part.moved(-bounds.x, -bounds.y))?);
            whole.paste(&own, (part.x - content.x).into(), (part.y - content.y).into());
        }
        Ok(whole)
    }

    fn is_in_view(&self, window: Id, area: Rect<OnScreen>) -> X11Result<bool> {
        Ok(area.intersect(self.x.whole_screen()?) == Some(area)
            && self.x.covers(self.x.top_level(window)?, area)?.is_empty())
    }

    /// The parts that a window draws. Around a shaped one, its buffer holds what was on the screen.
    fn outline(&self, window: Id) -> X11Result<Vec<Rect<OnScreen>>> {
        let (bounds, parts) = (self.x.bounds(window)?, self.x.shape_get_rectangles(window, SK::BOUNDING)?.reply()?);
        let on_screen = |part: &Rectangle| {
            Rect::new(part.x.into(), part.y.into(), part.width.into(), part.height.into()).moved(bounds.x, bounds.y)
        };
        Ok(parts.rectangles.iter().map(on_screen).collect())
    }

    fn own_pixels(&self, window: Id, area: Rect<OnScreen>, deadline: &Deadline) -> X11Result<Vec<u8>> {
        let bounds = self.x.bounds(window)?;
        let inside = area.moved(-bounds.x, -bounds.y);
        if self.is_in_view(window, area)? {
            return pixels(&self.x, window, inside);
        }
        // Redirected, the window draws into a buffer of its own. That ends with this connection.
        let x = self.x.new_connection()?;
        x.composite_query_version(0, 4)?.reply()?;
        x.damage_query_version(1, 1)?.reply()?;
        let composited = x.is_composited()?;
        let grab = x.server_grab()?;
        x.composite_redirect_window(window, Redirect::AUTOMATIC)?;
        x.damage_create(x.generate_id()?, window, ReportLevel::RAW_RECTANGLES)?.check()?;
        // What is reported up to here is not the app's drawing.
        while x.poll_for_event()?.is_some() {}
        drop(grab);
        // The buffer starts as a copy of the screen, with whatever covers the window, until the app repaints.
        if !composited {
            await_repaint(&x, window, deadline)?;
        }
        let buffer = x.generate_id()?;
        x.composite_name_window_pixmap(window, buffer)?.check()?;
        let border = i32::from(x.get_geometry(window)?.reply()?.border_width);
        pixels(&x, buffer, inside.moved(border, border))
    }
}

fn await_repaint(x: &Client, window: Id, deadline: &Deadline) -> X11Result<()> {
    let stalled = || {
        Code::AppUnresponsive
            .error("The covered window did not repaint, so its pixels are unknown.", "Try again once the app answers.")
    };
    if x.pid(window).is_some_and(process::is_stopped) {
        return Err(stalled().into());
    }
    x.simulate_visibility(window)?;
    let draws = |within: &Deadline| {
        X11Result::Ok(x.await_event(within, |event| matches!(event, Event::DamageNotify(_)).then_some(()))?.is_some())
    };
    if !overlay::are_windows_redirected() {
        draws(&deadline.at_most(FIRST_PAINT_TIMEOUT))?;
    }
    if !x.await_app(window, deadline)? {
        return Err(stalled().into());
    }
    let painting = deadline.at_most(MAX_PAINT_TIME);
    while !painting.passed() && draws(&painting.at_most(PAINT_QUIET_TIME))? {}
    Ok(())
}

/// Where a point's bytes are among the pixels of an area.
fn offset(area: Rect<OnScreen>, x: i32, y: i32) -> usize {
    ((y - area.y) * area.width + x - area.x) as usize * 4
}

fn paste(
    canvas: &mut [u8],
    area: Rect<OnScreen>,
    pixels: &[u8],
    place: Rect<OnScreen>,
    outline: &[Rect<OnScreen>],
    translucent: bool,
) {
    let parts = outline.iter().filter_map(|part| part.intersect(place));
    for (part, y) in parts.flat_map(|part| (part.y..part.bottom()).map(move |y| (part, y))) {
        let line = &pixels[offset(place, part.x, y)..offset(place, part.right(), y)];
        for (below, above) in canvas[offset(area, part.x, y)..].chunks_mut(4).zip(line.chunks(4)) {
            // Colours are premultiplied.
            let through = if translucent { u16::from(255 - above[3]) } else { 0 };
            for channel in 0..3 {
                below[channel] = above[channel].saturating_add((u16::from(below[channel]) * through / 255) as u8);
            }
        }
    }
}

fn picture(area: Rect<OnScreen>, mut bytes: Vec<u8>) -> Picture {
    for pixel in bytes.as_chunks_mut::<4>().0 {
        *pixel = [pixel[2], pixel[1], pixel[0], 255];
    }
    Picture { area, width: area.width as u32, height: area.height as u32, rgba: bytes }
}
