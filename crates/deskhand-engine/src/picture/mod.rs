//! Pictures for the caller: cropped, scaled, annotated and encoded, with a record of how to map their pixels back.

mod annotate;
pub mod draw;
mod encode;
pub mod ink;
mod mask;

pub use annotate::annotate;
pub use encode::{Format, Image};

use crate::args::{Coords, Numbers, Target};
use crate::cx::Cx;
use deskhand_model::{Code, Error, InWindow, OnScreen, Picture, Point, Rect, Result, Window, WindowId};
use fast_image_resize::images::{Image as Buffer, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};

/// What a picture showed.
#[derive(Clone, Debug)]
pub struct Framing {
    area: Rect<OnScreen>,
    pixels: (u32, u32),
    /// The window and where it was, unless the picture is of a screen.
    window: Option<(WindowId, Rect<OnScreen>)>,
}

impl Framing {
    pub fn of(picture: &Picture, window: Option<&Window>) -> Self {
        Self {
            area: picture.area,
            pixels: (picture.width, picture.height),
            window: window.map(|window| (window.id, window.bounds)),
        }
    }

    pub fn is_of_screen(&self) -> bool {
        self.window.is_none()
    }

    /// Where a pixel's centre was on the screen when the picture was taken.
    fn on_screen(&self, x: f64, y: f64) -> Point<OnScreen> {
        let along =
            |pixel: f64, points: i32, pixels: u32| (pixel * f64::from(points) / f64::from(pixels)).floor() as i32;
        Point::new(
            self.area.x + along(x, self.area.width, self.pixels.0),
            self.area.y + along(y, self.area.height, self.pixels.1),
        )
    }

    pub fn screen_point(&self, x: i32, y: i32) -> Result<Point<OnScreen>> {
        if !(0..self.pixels.0 as i32).contains(&x) || !(0..self.pixels.1 as i32).contains(&y) {
            let message =
                format!("The point {x},{y} is outside the last picture, which is {}x{}.", self.pixels.0, self.pixels.1);
            return Err(Code::InvalidArgs.error(message, "Give a pixel of that picture.").kind("outside_image"));
        }
        Ok(self.on_screen(f64::from(x) + 0.5, f64::from(y) + 0.5))
    }

    pub fn point(&self, x: i32, y: i32, window: &Window) -> Result<Point<InWindow>> {
        Ok(self.screen_point(x, y)?.in_window(self.place_of(window)?))
    }

    /// An area of the picture, as it lies on the screen now.
    pub fn area(&self, [x, y, width, height]: [i32; 4], window: Option<&Window>) -> Result<Rect<OnScreen>> {
        let (from, to) = (self.on_screen(x.into(), y.into()), self.on_screen((x + width).into(), (y + height).into()));
        let area = Rect::new(from.x, from.y, to.x - from.x, to.y - from.y);
        window.map_or(Ok(area), |window| Ok(area.in_window(self.place_of(window)?).on_screen(window.bounds)))
    }

    /// Where the window was when the picture was taken.
    fn place_of(&self, window: &Window) -> Result<Rect<OnScreen>> {
        match self.window {
            None => Ok(window.bounds),
            Some((id, _)) if id != window.id => Err(outdated("The last picture was of another window.")),
            Some((_, then)) if (then.width, then.height) != (window.bounds.width, window.bounds.height) => {
                Err(outdated("The window has changed size since the last picture."))
            }
            Some((_, then)) => Ok(then),
        }
    }
}

fn outdated(why: &str) -> Error {
    Code::NotActionable
        .error(why, "Take a new one with `deskhand see --image` or `--screenshot FILE`.")
        .kind("stale_image")
}

impl Cx<'_> {
    /// A picture of the screen without the apps that the policy denies.
    pub fn capture_screen(&self, area: Rect<OnScreen>) -> Result<Picture> {
        let before = self.backend.windows(&self.deadline)?;
        let mut picture = self.engine.visualizer.unseen(|| self.backend.capture_screen(area, &self.deadline))?;
        // A window may have moved or opened meanwhile.
        for windows in [before, self.backend.windows(&self.deadline)?] {
            mask::mask(&mut picture, &windows, &self.sift(&windows).1, self.hides_the_unknown());
        }
        Ok(picture)
    }

    /// A picture of a window, or else of the screen of this number.
    pub fn capture(&self, window: Option<&Window>, screen: Option<u32>) -> Result<Picture> {
        if let Some(window) = window {
            return self.backend.capture_window(window, &self.deadline);
        }
        let screens = self.backend.screens(&self.deadline)?;
        let missing = || {
            let message = format!("There is only {}.", crate::text::plural(screens.len(), "screen"));
            Code::InvalidArgs.error(message, "Count from 0; `deskhand screen list` shows them.")
        };
        self.capture_screen(screens.get(screen.unwrap_or(0) as usize).ok_or_else(missing)?.bounds)
    }

    /// A pixel of a picture of the screen means the window that shows there, unless the caller names another.
    pub fn aimed(&self, target: &Target, at: Option<Numbers<2>>, coords: Option<Coords>) -> Result<Target> {
        let framing =
            self.session().last_image.clone().filter(|framing| framing.is_of_screen() && coords == Some(Coords::Image));
        let (Some(framing), Some(Numbers([x, y])), true) = (framing, at, target.is_empty()) else {
            return Ok(target.clone());
        };
        let point = framing.screen_point(x, y)?;
        let windows = self.backend.windows(&self.deadline)?;
        let in_popup =
            |window: &&Window| window.popups.iter().any(|popup| popup.bounds.contains(point.in_window(window.bounds)));
        let shown = || windows.iter().filter(|window| window.on_screen);
        let window = shown().find(in_popup).or_else(|| shown().find(|window| window.bounds.contains(point)));
        let nothing = || {
            Code::WindowNotFound.error("No window's content is at that point.", "Take a new picture, or name a window.")
        };
        Ok(Target::of(window.ok_or_else(nothing)?))
    }

    pub fn last_image(&self) -> Result<Framing> {
        self.session()
            .last_image
            .clone()
            .ok_or_else(|| outdated("This session has taken no picture, so its pixels mean nothing yet."))
    }
}

pub fn cropped(picture: Picture, area: Rect<OnScreen>) -> Result<Picture> {
    let Some(area) = area.intersect(picture.area) else {
        let message =
            format!("The region is outside the picture, which is {}x{}.", picture.area.width, picture.area.height);
        return Err(Code::InvalidArgs.error(message, "Give x,y,width,height from its top left."));
    };
    let pixels = |points: i32| (i64::from(points) * i64::from(picture.width) / i64::from(picture.area.width)) as usize;
    let (left, top, width, height) =
        (pixels(area.x - picture.area.x), pixels(area.y - picture.area.y), pixels(area.width), pixels(area.height));
    let lines = picture.rgba.chunks(picture.width as usize * 4).skip(top).take(height);
    let rgba = lines.flat_map(|line| &line[left * 4..(left + width) * 4]).copied().collect();
    Ok(Picture { area, width: width as u32, height: height as u32, rgba })
}

/// No side longer than `most`.
pub fn scaled(picture: Picture, most: u32) -> Result<Picture> {
    let longest = picture.width.max(picture.height);
    if longest <= most {
        return Ok(picture);
    }
    let side = |pixels: u32| ((f64::from(pixels) * f64::from(most) / f64::from(longest)).round() as u32).max(1);
    let (width, height) = (side(picture.width), side(picture.height));
    let source =
        ImageRef::new(picture.width, picture.height, &picture.rgba, PixelType::U8x4).map_err(Error::internal)?;
    let mut target = Buffer::new(width, height, PixelType::U8x4);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom)).use_alpha(false);
    Resizer::new().resize(&source, &mut target, &options).map_err(Error::internal)?;
    Ok(Picture { width, height, rgba: target.into_vec(), area: picture.area })
}
