//! A contact sheet: some of the frames side by side, each with its number, its time and a box around what changed.

use super::frame::Frame;
use crate::picture::draw::{self, Colour, GLYPH};
use crate::picture::{decode_png, scaled};
use deskhand_model::{Error, Picture, Point, Rect, Result};
use std::path::Path;

const MAX_TILES: usize = 24;
/// No side of the sheet is much longer, so that a model gets it unscaled.
const SIDE: u32 = 1560;
const GAP: i32 = 8;
const CAPTION: i32 = 2 * GLYPH + GAP;
const BACKGROUND: Colour = [32, 34, 38, 255];
const MARK: Colour = [240, 50, 70, 255];

/// `frames` is not empty, and none is larger than `size`.
pub fn of(folder: &Path, frames: &[Frame], (width, height): (u32, u32)) -> Result<Picture> {
    let count = frames.len().min(MAX_TILES);
    let scale_for = |columns: usize| {
        let longest = (columns as u32 * width).max(count.div_ceil(columns) as u32 * height);
        (f64::from(SIDE) / f64::from(longest)).min(1.0)
    };
    let columns = (1..=count).max_by(|a, b| scale_for(*a).total_cmp(&scale_for(*b))).unwrap_or(1);
    let shrunk = |pixels: i32| (f64::from(pixels) * scale_for(columns)).round() as i32;
    let (across, down) = ((shrunk(width as i32) + 2).max(26 * GLYPH) + GAP, shrunk(height as i32) + 2 + GAP + CAPTION);
    let whole = Rect::new(0, 0, GAP + across * columns as i32, GAP + down * count.div_ceil(columns) as i32);
    let mut sheet = draw::blank(whole, BACKGROUND);
    for tile in 0..count {
        // Evenly spread, with the first and the last.
        let index = tile * (frames.len() - 1) / (count - 1).max(1);
        let (frame, x, y) =
            (&frames[index], GAP + across * (tile % columns) as i32, GAP + down * (tile / columns) as i32);
        let picture = decode_png(&std::fs::read(folder.join(&frame.file)).map_err(Error::internal)?)?;
        let side = shrunk(frame.width.max(frame.height) as i32).max(1) as u32;
        draw::write(&mut sheet, Point::new(x, y), &format!("#{} {:.1}s", index + 1, frame.time_ms as f64 / 1000.0), 2);
        sheet.paste(&scaled(picture, side)?, x.into(), (y + CAPTION).into());
        if index > 0 {
            let Rect { x: left, y: top, width, height, .. } = frame.changed;
            let around = Rect::new(shrunk(left) - 3, shrunk(top) - 3, shrunk(width) + 6, shrunk(height) + 6);
            draw::outline(&mut sheet, around.moved(x, y + CAPTION), 2, MARK);
        }
    }
    Ok(sheet)
}
