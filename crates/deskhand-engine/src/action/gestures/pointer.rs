use crate::action::driver::Driver;
use crate::locate::sighting;
use crate::protocol::values::{Coords, NumberList};
use deskhand_model::{Button, Code, ErrorKind, Gesture, InWindow, InputEvent, OnScreen, Point, Result};
use std::time::Duration;

/// How long an app takes to show what a hover does.
pub const HOVER_DELAY: Duration = Duration::from_millis(30);
/// How long the pointer takes to move while a button is down, unless the caller says otherwise.
pub const DRAG_TIME: Duration = Duration::from_millis(200);
const GLIDE_STEP: Duration = Duration::from_millis(20);

/// Converts a point that the caller gave. With `inside`, it must be in the window or one of its popups.
pub fn to_window_point(
    driver: &Driver,
    NumberList([x, y]): NumberList<2>,
    coords: Option<Coords>,
    inside: bool,
) -> Result<Point<InWindow>> {
    let window = driver.window();
    let point = match coords.unwrap_or_default() {
        Coords::Window => Point::new(x, y),
        Coords::Screen => Point::<OnScreen>::new(x, y).in_window(window.require_placed()?.bounds),
        Coords::Image => driver.cx.session.last_image()?.point(x, y, window)?,
    };
    if !window.placed && window.bounds.area() == 0 {
        return Err(
            Code::NotSupported.error("This desktop tells neither the window's position nor its size.", "Use keys.")
        );
    }
    if inside && !window.content().contains(point) && !window.popups.iter().any(|popup| popup.bounds.contains(point)) {
        let message = format!(
            "The point {point} is outside the window, which is {}x{}.",
            window.bounds.width, window.bounds.height
        );
        return Err(Code::InvalidArgs
            .error(message, "Points count from the top left of the window; for others pass --coords.")
            .kind(ErrorKind::OutsideWindow));
    }
    sighting::note_point(driver.cx, driver.view(), point);
    Ok(point)
}

/// Moves the pointer, and reads again so that what the hover changed is not taken for the effect of the action.
pub fn hover(driver: &mut Driver, point: Point<InWindow>, gesture: Gesture) -> Result<()> {
    driver.open_session(gesture)?;
    driver.aim_pixels(Some(point));
    // Something else may have come under the pointer, and GTK 4 learns of that only from a motion.
    if driver.pointer().0 == Some(point) {
        driver.send(InputEvent::Move(beside(point)))?;
    }
    driver.send(InputEvent::Move(point))?;
    driver.flush()?;
    driver.cx.deadline().sleep(HOVER_DELAY)?;
    driver.refresh()
}

pub fn tap(driver: &mut Driver, button: Button, hold: Duration) -> Result<()> {
    driver.send(InputEvent::Press(button))?;
    driver.cx.deadline().sleep(hold)?;
    driver.send(InputEvent::Release(button))
}

/// Makes a double click, a triple click and so on.
pub fn tap_repeatedly(driver: &mut Driver, button: Button, count: u32, hold: Duration) -> Result<()> {
    /// Chromium takes a press that has the timestamp of the last one for the same press.
    const GAP: Duration = Duration::from_millis(10);
    tap(driver, button, hold)?;
    for _ in 1..count {
        driver.cx.deadline().sleep(GAP)?;
        tap(driver, button, hold)?;
    }
    Ok(())
}

/// Moves in steps, since toolkits start a drag only after several motions.
pub fn glide(driver: &mut Driver, to: Point<InWindow>, duration: Duration) -> Result<()> {
    let Some(from) = driver.pointer().0 else { return driver.send(InputEvent::Move(to)) };
    let steps = (duration.as_millis() / GLIDE_STEP.as_millis()).clamp(1, 500) as i32;
    for step in 1..=steps {
        driver.send(InputEvent::Move(Point::new(
            from.x + (to.x - from.x) * step / steps,
            from.y + (to.y - from.y) * step / steps,
        )))?;
        driver.cx.deadline().sleep(duration / steps as u32)?;
    }
    Ok(())
}

/// Ends a drag. Drag-and-drop accepts a drop only after the app has answered the last motion.
pub fn drop_at(driver: &mut Driver, at: Point<InWindow>, button: Button) -> Result<()> {
    const OVER_TARGET: Duration = Duration::from_millis(120);
    driver.cx.deadline().sleep(OVER_TARGET)?;
    driver.send(InputEvent::Move(at))?;
    driver.cx.deadline().sleep(OVER_TARGET / 3)?;
    driver.send(InputEvent::Release(button))
}

/// The point one pixel to the side.
pub fn beside(point: Point<InWindow>) -> Point<InWindow> {
    Point::new(point.x + if point.x > 0 { -1 } else { 1 }, point.y)
}
