//! Boxes and text on a picture.

use deskhand_model::{OnScreen, Picture, Point, Rect};
use font8x8::{BASIC_FONTS, LATIN_FONTS, UnicodeFonts};

pub type Colour = [u8; 4];

pub const WHITE: Colour = [255; 4];
/// The side of a character, before it is enlarged.
pub const GLYPH: i32 = 8;

/// Pixels of the picture.
#[derive(Clone, Copy)]
pub struct InPicture;

/// A picture with a pixel for each point.
pub fn blank(area: Rect<OnScreen>, colour: Colour) -> Picture {
    Picture { area, width: area.width as u32, height: area.height as u32, rgba: colour.repeat(area.area() as usize) }
}

/// A character that the font lacks is a question mark.
pub fn write(picture: &mut Picture, at: Point<InPicture>, text: &str, size: i32) {
    let glyph = |character| BASIC_FONTS.get(character).or(LATIN_FONTS.get(character)).or(BASIC_FONTS.get('?'));
    for (glyph, left) in text.chars().filter_map(glyph).zip((at.x..).step_by((GLYPH * size) as usize)) {
        for (bits, row) in glyph.iter().zip(0..) {
            for column in (0..GLYPH).filter(|column| bits >> column & 1 == 1) {
                fill(picture, Rect::new(left + column * size, at.y + row * size, size, size), WHITE);
            }
        }
    }
}

pub fn outline(picture: &mut Picture, Rect { x, y, width, height, .. }: Rect<InPicture>, line: i32, colour: Colour) {
    fill(picture, Rect::new(x, y, width, line), colour);
    fill(picture, Rect::new(x, y + height - line, width, line), colour);
    fill(picture, Rect::new(x, y, line, height), colour);
    fill(picture, Rect::new(x + width - line, y, line, height), colour);
}

pub fn fill(picture: &mut Picture, area: Rect<InPicture>, colour: Colour) {
    let Some(area) = area.intersect(Rect::new(0, 0, picture.width as i32, picture.height as i32)) else { return };
    let lines = picture.rgba.as_chunks_mut().0.chunks_mut(picture.width as usize);
    for line in lines.skip(area.y as usize).take(area.height as usize) {
        line[area.x as usize..area.right() as usize].fill(colour);
    }
}

/// Paints over an area of the screen.
pub fn blot(picture: &mut Picture, area: Rect<OnScreen>) {
    let Some(part) = area.intersect(picture.area).map(|part| part.moved(-picture.area.x, -picture.area.y)) else {
        return;
    };
    let pixels = |points: i32| (i64::from(points) * i64::from(picture.width) / i64::from(picture.area.width)) as i32;
    let part = Rect::new(pixels(part.x), pixels(part.y), pixels(part.width) + 1, pixels(part.height) + 1);
    fill(picture, part, [128, 128, 128, 255]);
}
