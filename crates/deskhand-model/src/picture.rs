use crate::{OnScreen, Rect};

/// RGBA pixels of an area of the screen: opaque, unless they are for an overlay.
#[derive(Clone)]
pub struct Picture {
    pub area: Rect<OnScreen>,
    pub width: u32,
    pub height: u32,
    pub rgba: Vec<u8>,
}

impl Picture {
    pub fn black(area: Rect<OnScreen>, width: u32, height: u32) -> Self {
        Self { area, width, height, rgba: vec![0; 4 * width as usize * height as usize] }
    }

    /// Lays `part` over it, with its corner at this pixel. What does not fit is left out.
    pub fn paste(&mut self, part: &Self, left: i64, top: i64) {
        let columns = left.max(0)..(left + i64::from(part.width)).min(self.width.into());
        let length = 4 * (columns.end - columns.start).max(0) as usize;
        for y in (top.max(0)..(top + i64::from(part.height)).min(self.height.into())).filter(|_| length > 0) {
            let from = 4 * ((y - top) * i64::from(part.width) + columns.start - left) as usize;
            let to = 4 * (y * i64::from(self.width) + columns.start) as usize;
            self.rgba[to..][..length].copy_from_slice(&part.rgba[from..][..length]);
        }
    }

    /// The part of it that lies in `area`, at the same scale. `None` if no pixel does.
    pub fn cropped(&self, area: Rect<OnScreen>) -> Option<Self> {
        let (whole, area) = (self.area, area.intersect(self.area)?);
        let column = |x: i32| (x - whole.x) as usize * self.width as usize / whole.width as usize;
        let row = |y: i32| (y - whole.y) as usize * self.height as usize / whole.height as usize;
        let (columns, rows) = (column(area.x)..column(area.right()), row(area.y)..row(area.bottom()));
        if columns.is_empty() || rows.is_empty() {
            return None;
        }
        let lines = self.rgba.chunks(4 * self.width as usize).take(rows.end).skip(rows.start);
        let rgba = lines.map(|line| &line[4 * columns.start..4 * columns.end]).collect::<Vec<_>>().concat();
        Some(Self { area, width: columns.len() as u32, height: rows.len() as u32, rgba })
    }

    /// A window with its popups over it. The origin stays, so they widen it only to the right and below.
    pub fn with_popups(self, popups: &[Self]) -> Self {
        if popups.is_empty() {
            return self;
        }
        let whole = popups.iter().fold(self.area, |whole, popup| whole.union(popup.area));
        let area = Rect::new(self.area.x, self.area.y, whole.right() - self.area.x, whole.bottom() - self.area.y);
        let pixels = |points: i32| i64::from(points) * i64::from(self.width) / i64::from(self.area.width.max(1));
        let (width, height) = (pixels(area.width), pixels(area.height));
        let rgba = [0x80, 0x80, 0x80, 0xff].repeat((width * height) as usize);
        let mut whole = Self { area, width: width as u32, height: height as u32, rgba };
        for part in std::iter::once(&self).chain(popups) {
            whole.paste(part, pixels(part.area.x - area.x), pixels(part.area.y - area.y));
        }
        whole
    }

    /// All of one colour, as a failed capture is.
    pub fn is_blank(&self) -> bool {
        let pixels = self.rgba.as_chunks::<4>().0;
        pixels.iter().all(|pixel| *pixel == pixels[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crop_keeps_the_scale_and_ends_at_the_edge() {
        let rgba = (0..24).flat_map(|index| [index; 4]).collect();
        let doubled = Picture { area: Rect::new(-2, 7, 3, 2), width: 6, height: 4, rgba };

        let corner = doubled.cropped(Rect::new(0, 8, 9, 9)).unwrap();

        assert_eq!((corner.area, corner.width, corner.height), (Rect::new(0, 8, 1, 1), 2, 2));
        assert_eq!(corner.rgba.into_iter().step_by(4).collect::<Vec<_>>(), [16, 17, 22, 23]);
        assert!(doubled.cropped(Rect::new(1, 7, 5, 5)).is_none());
    }

    #[test]
    fn a_popup_widens_a_doubled_picture_without_moving_its_origin() {
        let plain = |area: Rect<OnScreen>, shade| {
            let (width, height) = (2 * area.width as u32, 2 * area.height as u32);
            Picture { area, width, height, rgba: vec![shade; (4 * width * height) as usize] }
        };
        let popups = [plain(Rect::new(-4, 5, 2, 1), 2), plain(Rect::new(-7, 4, 3, 1), 3)];

        let whole = plain(Rect::new(-5, 5, 2, 1), 1).with_popups(&popups);

        assert_eq!((whole.area, whole.width, whole.height), (Rect::new(-5, 5, 3, 1), 6, 2));
        assert_eq!(whole.rgba.iter().step_by(4).take(6).collect::<Vec<_>>(), [&1, &1, &2, &2, &2, &2]);
    }
}
