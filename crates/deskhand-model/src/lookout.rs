//! A guard for platforms where an app cannot be kept from taking the keyboard: it gives the keyboard back.

use crate::{Disturbance, Guard};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(15);
/// A dialog may open this long after the action that asked for it has settled.
const LINGER: Duration = Duration::from_secs(1);

pub trait Front: Send + 'static {
    type Place: PartialEq + Send;

    /// Where the person's keys go, and its process.
    fn now(&self) -> Option<(Self::Place, u32)>;
    /// Whether the person has just clicked, or used the keys that switch apps.
    fn is_deliberate(&self) -> bool;
    /// False if that place has gone, so that the keyboard had to go somewhere.
    fn give_back(&self, to: &Self::Place) -> bool;
}

pub struct Lookout(Arc<AtomicBool>);

impl Lookout {
    /// Watches the processes that `is_ward` takes.
    pub fn start(front: impl Front, is_ward: impl Fn(u32) -> bool + Send + 'static) -> Self {
        let disturbed = Arc::new(AtomicBool::new(false));
        let (report, mut person) = (disturbed.clone(), front.now());
        std::thread::spawn(move || {
            let mut wanted = Instant::now();
            while wanted.elapsed() < LINGER {
                std::thread::sleep(POLL);
                report.fetch_or(look(&front, &is_ward, &mut person), Relaxed);
                if Arc::strong_count(&report) > 1 {
                    wanted = Instant::now();
                }
            }
        });
        Self(disturbed)
    }
}

/// Tells whether the keyboard had to be given back.
fn look<F: Front>(front: &F, is_ward: impl Fn(u32) -> bool, person: &mut Option<(F::Place, u32)>) -> bool {
    let Some(now) = front.now().filter(|now| Some(now) != person.as_ref()) else { return false };
    match person {
        Some((place, pid)) if is_ward(now.1) && !is_ward(*pid) && !front.is_deliberate() && front.give_back(place) => {
            true
        }
        _ => {
            *person = Some(now);
            false
        }
    }
}

impl Guard for Lookout {
    fn disturbances(&self) -> Vec<Disturbance> {
        self.0.load(Relaxed).then_some(Disturbance::Focus).into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    struct Desk(Cell<u32>, Cell<bool>);

    impl Front for Desk {
        type Place = u32;
        fn now(&self) -> Option<(u32, u32)> {
            Some((self.0.get(), self.0.get()))
        }
        fn is_deliberate(&self) -> bool {
            self.1.get()
        }
        fn give_back(&self, to: &u32) -> bool {
            self.0.set(*to);
            true
        }
    }

    #[test]
    fn the_keyboard_goes_back_unless_the_person_moved_it() {
        let (desk, mut person) = (Desk(1.into(), false.into()), Some((1, 1)));
        let mut goes_to = |pid, deliberate| {
            desk.0.set(pid);
            desk.1.set(deliberate);
            (look(&desk, |pid| pid == 9, &mut person), desk.0.get())
        };
        assert_eq!(goes_to(9, false), (true, 1));
        assert_eq!(goes_to(2, false), (false, 2));
        assert_eq!(goes_to(9, false), (true, 2));
        assert_eq!(goes_to(9, true), (false, 9));
    }
}
