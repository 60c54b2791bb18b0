//! Puts an app under the sentry's watch for the length of an action.

use super::Display;
use super::client::{Client, Id, Try};
use super::sentry::{Order, Sentry, Watch};
use crate::launch::Kin;
use crate::process;
use deskhand_model::{Disturbance, Error, Guard, Result, Window};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

pub enum Ward {
    /// The app of this window.
    Window(Box<Window>),
    Launch(Kin),
    Process(u32),
}

/// The way to the sentry's thread.
#[derive(Clone)]
pub struct Post {
    orders: Sender<Order>,
    x: Arc<Client>,
    doorbell: Id,
}

pub type Report = Arc<Mutex<Vec<Disturbance>>>;

struct Watching {
    post: Post,
    report: Report,
}

impl Ward {
    pub fn includes(&self, pid: u32) -> bool {
        match self {
            // A helper that the app starts, such as a file chooser, opens windows on its behalf.
            Self::Window(window) => process::lineage(pid).any(|ancestor| ancestor == window.app.pid),
            Self::Process(own) => process::lineage(pid).any(|ancestor| ancestor == *own),
            Self::Launch(kin) => kin.started(pid) || kin.is_named(&process::names(pid)),
        }
    }
}

impl Display {
    pub fn guard(&self, ward: Ward) -> Result<Box<dyn Guard>> {
        let post = self.post()?;
        let report = Report::default();
        post.order(|done| Order::Watch(Watch::new(ward, report.clone()), done))?;
        Ok(Box::new(Watching { post, report }))
    }

    fn post(&self) -> Try<Post> {
        let mut slot = self.sentry.lock();
        if let Some(post) = &*slot {
            return Ok(post.clone());
        }
        let (orders, inbox) = channel();
        let sentry = Sentry::new(self.x.sibling()?, self.ledger.clone())?;
        let doorbell = sentry.holder;
        std::thread::spawn(move || sentry.run(&inbox));
        Ok(slot.insert(Post { orders, x: self.x.clone(), doorbell }).clone())
    }
}

impl Post {
    /// Returns once the sentry has carried it out.
    fn order(&self, order: impl FnOnce(Sender<()>) -> Order) -> Try<()> {
        let (done, wait) = channel();
        self.orders.send(order(done)).map_err(Error::internal)?;
        self.x.tell(self.doorbell, self.x.atoms._DESKHAND_CLOCK, [0; 5])?;
        Ok(wait.recv().map_err(Error::internal)?)
    }
}

impl Guard for Watching {
    fn disturbances(&self) -> Vec<Disturbance> {
        let _ = self.post.order(Order::CatchUp);
        self.report.lock().clone()
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.post.order(|done| Order::Linger(self.report.clone(), done));
    }
}
