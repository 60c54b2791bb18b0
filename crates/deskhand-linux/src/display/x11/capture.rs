//! Captures the screen, or a window's own pixels even if it is covered.

use super::client::{Id, pixels};
use super::error::X11Result;
use super::{Display, overlay};
use deskhand_model::{Deadline, InWindow, OnScreen, Picture, Rect, Window};
use x11rb::connection::Connection;
use x11rb::protocol::composite::ConnectionExt as _;
use x11rb::protocol::shape::{ConnectionExt as _, SK};
use x11rb::protocol::xproto::{ConnectionExt, Rectangle};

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
        for part in parts.iter().filter_map(|part| part.on_screen(content).intersect(content)) {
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
        let x = self.buffers.of(&self.x, window, overlay::are_windows_redirected(), deadline)?;
        let buffer = x.generate_id()?;
        x.composite_name_window_pixmap(window, buffer)?.check()?;
        let border = i32::from(x.get_geometry(window)?.reply()?.border_width);
        let own = pixels(&x, buffer, inside.moved(border, border));
        x.free_pixmap(buffer)?;
        own
    }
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
