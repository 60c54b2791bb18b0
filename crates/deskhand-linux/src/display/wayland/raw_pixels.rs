//! Makes a picture of a compositor's buffer.

use deskhand_model::{OnScreen, Picture, Rect};

/// Four bytes for each pixel, of which the last is not a colour.
pub struct RawPixels {
    pub bytes: Vec<u8>,
    pub width: u32,
    pub height: u32,
    /// The bytes from one line to the next.
    pub stride: u32,
    pub is_blue_first: bool,
    pub is_upside_down: bool,
}

impl RawPixels {
    /// `None` if the bytes are too few.
    pub fn into_picture(self, area: Rect<OnScreen>) -> Option<Picture> {
        let Self { bytes, width, height, .. } = self;
        let (length, stride) = (4 * width as usize, self.stride as usize);
        let used = bytes.get(..stride * height as usize).filter(|_| (1..=stride).contains(&length))?;
        let mut lines: Vec<_> = used.chunks(stride).map(|line| &line[..length]).collect();
        if self.is_upside_down {
            lines.reverse();
        }
        let mut rgba = lines.concat();
        for pixel in rgba.as_chunks_mut::<4>().0 {
            let [first, green, third, _] = *pixel;
            *pixel = if self.is_blue_first { [third, green, first, u8::MAX] } else { [first, green, third, u8::MAX] };
        }
        Some(Picture { area, width, height, rgba })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_is_dropped_and_a_short_buffer_is_refused() {
        let picture = |bytes: &[u8]| {
            let bytes = bytes.to_vec();
            let raw = RawPixels { bytes, width: 1, height: 2, stride: 6, is_blue_first: true, is_upside_down: true };
            raw.into_picture(Rect::new(0, 0, 1, 2)).map(|picture| picture.rgba)
        };
        assert_eq!(picture(&[1, 2, 3, 0, 9, 9, 4, 5, 6, 0, 9, 9]), Some(vec![6, 5, 4, 255, 3, 2, 1, 255]));
        assert_eq!(picture(&[1, 2, 3, 0, 9, 9]), None);
    }
}
