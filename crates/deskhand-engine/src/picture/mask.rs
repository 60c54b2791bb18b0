//! Paints over the windows that the policy denies, in a picture of the screen.

use deskhand_model::{OnScreen, Picture, Rect, Window};

const BLANK: [u8; 4] = [96, 96, 96, 255];

/// `windows` are front to back. With `everything`, only the permitted ones are left.
pub fn mask(picture: &mut Picture, windows: &[Window], denied: &[Window], everything: bool) {
    if denied.is_empty() && !everything {
        return;
    }
    let (area, width, height) = (picture.area, picture.width as usize, picture.height as usize);
    let mut hidden = vec![everything; width * height];
    let mut set = |part: Rect<OnScreen>, hide: bool| {
        let Some(part) = part.intersect(area) else { return };
        let pixels = |points: i32| points as usize * width / area.width as usize;
        let (left, right) = (pixels(part.x - area.x), pixels(part.right() - area.x).min(width));
        for line in hidden.chunks_mut(width).take(pixels(part.bottom() - area.y)).skip(pixels(part.y - area.y)) {
            line[left..right].fill(hide);
        }
    };
    let is_denied = |window: &Window| denied.iter().any(|own| own.id == window.id);
    let popups =
        |window: &Window| window.popups.iter().map(|popup| popup.bounds.on_screen(window.bounds)).collect::<Vec<_>>();
    // A title bar tells as much as the content, and a shadow lets through what is behind it.
    for window in windows.iter().rev().filter(|window| window.on_screen) {
        set(if is_denied(window) { window.frame } else { window.bounds }, is_denied(window));
    }
    // We keep a background app's popups under other windows, so a permitted one is not known to be on top.
    for popup in windows.iter().filter(|window| is_denied(window)).flat_map(popups) {
        set(popup, true);
    }
    for (pixel, _) in picture.rgba.as_chunks_mut().0.iter_mut().zip(hidden).filter(|(_, hide)| *hide) {
        *pixel = BLANK;
    }
}
