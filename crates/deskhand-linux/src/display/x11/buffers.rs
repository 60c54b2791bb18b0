//! Has a covered window draw into a buffer of its own, from which its pixels can be read.
//!
//! A new buffer takes a repaint to fill, which is 60 ms at best and 300 ms for an app that animates. So one is kept for a
//! moment, and the frames that follow an action come as quickly as those of a window in view.

use super::client::{Client, Id};
use super::error::X11Result;
use crate::apps::process;
use deskhand_model::{Code, Deadline, Error};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::xproto::EventMask;

/// An app that has drawn nothing for this long has finished.
const PAINT_QUIET_TIME: Duration = Duration::from_millis(60);
/// A window that draws nothing for this long, and still answers, has only a background.
const FIRST_PAINT_TIMEOUT: Duration = Duration::from_millis(1500);
/// An animated window never finishes; by then it has drawn all of itself.
const MAX_PAINT_TIME: Duration = Duration::from_millis(300);
/// How long a buffer outlasts its last use.
const KEEP_TIME: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Buffers(Arc<Mutex<HashMap<Id, Buffer>>>);

struct Buffer {
    /// The redirection ends with this connection.
    x: Arc<Client>,
    used: Instant,
}

impl Buffers {
    /// A connection that has redirected the window, whose buffer holds what the app has drawn. `has_buffer` means that it
    /// has been redirected already, and so will not be asked to repaint.
    pub fn of(&self, x: &Client, window: Id, has_buffer: bool, deadline: &Deadline) -> X11Result<Arc<Client>> {
        if let Some(kept) = self.kept(window)? {
            return Ok(kept);
        }
        let x = Arc::new(x.new_connection()?);
        redirect(&x, window, has_buffer, deadline)?;
        self.keep(window, x.clone());
        Ok(x)
    }

    fn kept(&self, window: Id) -> X11Result<Option<Arc<Client>>> {
        let renewed = |buffer: &mut Buffer| {
            buffer.used = Instant::now();
            buffer.x.clone()
        };
        let Some(x) = self.0.lock().get_mut(&window).map(renewed) else { return Ok(None) };
        // The round trip also brings the events. A window that was resized or hidden has a new buffer, which is not yet filled.
        let is_intact = x.bounds(window).is_ok() && x.poll_for_event()?.is_none();
        if is_intact && !x.pid(window).is_some_and(process::is_stopped) {
            return Ok(Some(x));
        }
        self.0.lock().remove(&window);
        // The next redirection brings a repaint only if this one has ended.
        let _ = x.composite_unredirect_window(window, Redirect::AUTOMATIC)?.check();
        Ok(None)
    }

    fn keep(&self, window: Id, x: Arc<Client>) {
        let (buffers, own) = (self.0.clone(), Arc::downgrade(&x));
        self.0.lock().insert(window, Buffer { x, used: Instant::now() });
        std::thread::spawn(move || {
            loop {
                let mut buffers = buffers.lock();
                let Some(buffer) = buffers.get(&window).filter(|kept| Arc::as_ptr(&kept.x) == own.as_ptr()) else {
                    return;
                };
                let Some(left) = KEEP_TIME.checked_sub(buffer.used.elapsed()) else {
                    return drop(buffers.remove(&window));
                };
                drop(buffers);
                std::thread::sleep(left);
            }
        });
    }
}

/// Afterwards `x` gets an event only if the buffer may have been lost.
fn redirect(x: &Client, window: Id, has_buffer: bool, deadline: &Deadline) -> X11Result<()> {
    x.composite_query_version(0, 4)?.reply()?;
    x.damage_query_version(1, 1)?.reply()?;
    let (composited, damage) = (x.is_composited()?, x.generate_id()?);
    let grab = x.server_grab()?;
    x.composite_redirect_window(window, Redirect::AUTOMATIC)?;
    x.damage_create(damage, window, ReportLevel::RAW_RECTANGLES)?.check()?;
    // What is reported up to here is not the app's drawing.
    while x.poll_for_event()?.is_some() {}
    drop(grab);
    // The buffer starts as a copy of the screen, with whatever covers the window, until the app repaints.
    if !composited {
        await_repaint(x, window, has_buffer, deadline)?;
    }
    x.damage_destroy(damage)?;
    x.listen(x.root, EventMask::NO_EVENT)?;
    x.listen(window, EventMask::STRUCTURE_NOTIFY | EventMask::VISIBILITY_CHANGE | EventMask::EXPOSURE)?;
    x.bounds(window)?;
    while x.poll_for_event()?.is_some() {}
    Ok(())
}

fn stalled() -> Error {
    Code::AppUnresponsive
        .error("The covered window did not repaint, so its pixels are unknown.", "Try again once the app answers.")
}

fn await_repaint(x: &Client, window: Id, has_buffer: bool, deadline: &Deadline) -> X11Result<()> {
    if x.pid(window).is_some_and(process::is_stopped) {
        return Err(stalled().into());
    }
    x.simulate_visibility(window)?;
    let draws = |within: &Deadline| {
        X11Result::Ok(x.await_event(within, |event| matches!(event, Event::DamageNotify(_)).then_some(()))?.is_some())
    };
    if !has_buffer {
        draws(&deadline.at_most(FIRST_PAINT_TIMEOUT))?;
    }
    if !x.await_app(window, deadline)? {
        return Err(stalled().into());
    }
    let painting = deadline.at_most(MAX_PAINT_TIME);
    while !painting.passed() && draws(&painting.at_most(PAINT_QUIET_TIME))? {}
    Ok(())
}
