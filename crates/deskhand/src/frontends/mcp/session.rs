//! What the server keeps for one client, and the end of the deskhand session that goes with it.

use crate::transport::client::Client;
use deskhand_engine::{CallerKind, Params, Spec};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};
use tokio::sync::{OwnedRwLockReadGuard, OwnedRwLockWriteGuard, RwLock};

pub struct Session {
    /// The server's own client.
    shared: Client,
    /// A client with a deskhand session of its own, once a call has come with an id.
    own: OnceLock<Client>,
    /// The lock is fair, so calls get their turns in the order of their arrival.
    turns: Arc<RwLock<()>>,
    ended: Sender<Client>,
}

/// The right to run a call, until this is dropped.
pub enum Turn {
    Read { _guard: OwnedRwLockReadGuard<()> },
    Action { _guard: OwnedRwLockWriteGuard<()> },
}

impl Session {
    /// When it is dropped, it sends the client whose deskhand session is to be [ended](end).
    pub fn new(shared: Client, ended: Sender<Client>) -> Self {
        Self { shared, own: OnceLock::new(), turns: Arc::default(), ended }
    }

    pub fn for_new_client(&self) -> Self {
        Self::new(self.shared.clone(), self.ended.clone())
    }

    /// Whether the person has named one deskhand session for all clients.
    pub fn is_shared(&self) -> bool {
        self.shared.options.traced
    }

    /// Only HTTP has an `id`, which is that of an MCP session or a handle.
    pub fn client(&self, id: Option<&str>) -> &Client {
        let Some(id) = id.filter(|_| !self.is_shared()) else { return &self.shared };
        self.own.get_or_init(|| {
            let mut client = self.shared.clone();
            client.options.session = format!("{}-{id:.8}", client.options.session);
            client
        })
    }

    /// An action waits for every earlier call. A read waits only for earlier actions, so that a slow read delays no
    /// other read.
    pub async fn turn(&self, acts: bool) -> Turn {
        match acts {
            true => Turn::Action { _guard: self.turns.clone().write_owned().await },
            false => Turn::Read { _guard: self.turns.clone().read_owned().await },
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(client) = self.own.take() {
            let _ = self.ended.send(client);
        }
    }
}

/// Ends a session that the server made up, which releases any button that it holds. No daemon is started just for that.
pub fn end(mut client: Client) {
    if !client.options.traced
        && let Ok(entry) = deskhand_engine::find("session_end", Spec::is_command)
    {
        (client.options.caller_kind, client.starts_daemon) = (CallerKind::CommandLine, false);
        client.call(entry, Params::new(), None);
    }
}
