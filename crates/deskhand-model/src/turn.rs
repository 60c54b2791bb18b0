use crate::{CANCEL_POLL, Deadline, Result};
use parking_lot::{Condvar, Mutex};
use std::sync::Arc;

/// Lets one holder at a time use each key. Unlike a mutex, the wait has a deadline and the guard can move
/// between threads.
#[derive(Clone, Default)]
pub struct Turns(Arc<(Mutex<Vec<u64>>, Condvar)>);

pub struct Turn(Turns, u64);

impl Turns {
    pub fn take(&self, key: u64, deadline: &Deadline) -> Result<Turn> {
        let (taken, freed) = &*self.0;
        let mut taken = taken.lock();
        while taken.contains(&key) {
            deadline.check().map_err(|error| error.kind("busy"))?;
            freed.wait_for(&mut taken, deadline.left().min(CANCEL_POLL));
        }
        taken.push(key);
        Ok(Turn(self.clone(), key))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let (taken, freed) = &*self.0.0;
        taken.lock().retain(|key| *key != self.1);
        freed.notify_all();
    }
}
