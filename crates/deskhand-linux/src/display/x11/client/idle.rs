//! How long the person's devices have been idle.

use super::Client;
use crate::apps::sandbox;
use crate::display::x11::error::X11Result;
use std::time::Duration;
use x11rb::protocol::sync::ConnectionExt as _;

/// Xvfb's own keyboard, which has nothing behind it and so never has an event.
const XVFB_KEYBOARD: u16 = 7;

impl Client {
    /// The time since an XInput device's last event, or `Duration::MAX` if it is known to have had none. `None` if the
    /// server does not count it.
    pub fn idle_time(&self, device: u16) -> X11Result<Option<Duration>> {
        self.sync_initialize(3, 1)?.reply()?;
        let counters = self.sync_list_system_counters()?.reply()?.counters;
        let query = |device: u16| -> X11Result<_> {
            let name = format!("DEVICEIDLETIME {device}");
            let Some(counter) = counters.iter().find(|counter| counter.name == name.as_bytes()) else {
                return Ok(None);
            };
            Ok(Some(Duration::from_millis(self.sync_query_counter(counter.counter)?.reply()?.counter_value.lo.into())))
        };
        // The counters begin at the server's start, which in a sandbox may be a moment ago.
        let since_start = if sandbox::is_current() { query(XVFB_KEYBOARD)? } else { None };
        Ok(query(device)?.map(|idle| if since_start.is_some_and(|age| idle >= age) { Duration::MAX } else { idle }))
    }
}
