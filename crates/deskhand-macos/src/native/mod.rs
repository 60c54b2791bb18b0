//! The calls to macOS, behind the backend's traits.

mod apps;
mod capture;
mod cf;
mod element;
mod hand;
mod layout;
mod listing;
mod overlay;
mod pasteboard;
mod private;
mod shell;
mod trees;

pub use apps::detached;

use deskhand_model::{OnScreen, Rect, Turns, WindowId};
use dispatch2::DispatchQueue;
use objc2_core_foundation::CFRunLoop;
use parking_lot::Mutex;
use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

pub struct Mac {
    census: listing::Census,
    /// The processes that have been asked to build their trees.
    switched_on: Mutex<HashSet<u32>>,
    /// The windows that we have maximised: where each was, and where it went.
    zoomed: Mutex<HashMap<WindowId, [Rect<OnScreen>; 2]>>,
    /// One user of the person's pointer and keyboard at a time.
    turns: Turns,
}

impl Default for Mac {
    fn default() -> Self {
        element::set_default_timeout();
        Self {
            census: Default::default(),
            switched_on: Mutex::default(),
            zoomed: Mutex::default(),
            turns: Turns::default(),
        }
    }
}

/// Does the work on another thread while this one, the main one, runs its loop. Without that, the list of apps goes
/// stale and the keyboard layout cannot be read.
pub fn beside_run_loop<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let worker = scope.spawn(|| {
            let result = catch_unwind(AssertUnwindSafe(work));
            done.store(true, SeqCst);
            // From the loop's own queue, so that a stop cannot come just before the loop starts.
            DispatchQueue::main().exec_async(|| CFRunLoop::main().iter().for_each(|main| main.stop()));
            result
        });
        while !done.load(SeqCst) {
            CFRunLoop::run();
        }
        worker.join().flatten().unwrap_or_else(|panic| resume_unwind(panic))
    })
}
