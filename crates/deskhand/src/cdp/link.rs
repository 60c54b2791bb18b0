//! One connection to a browser. It is attached to every tab, since only then does the browser tell of their dialogs.

use deskhand_model::{CANCEL_POLL, Code, Deadline, Error, PageDialog, Result};
use parking_lot::{Condvar, Mutex};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::sync::Arc;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

const MOST_BYTES: usize = 64 << 20;
/// A browser keeps as many messages for each page.
const MOST_LOGGED: usize = 2000;

pub struct Link {
    writer: Mutex<WebSocket<TcpStream>>,
    pub state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub struct State {
    pub closed: bool,
    last_id: u64,
    /// The calls that somebody waits for.
    replies: HashMap<u64, Option<Value>>,
    /// In the order that they were attached.
    pub tabs: Vec<Attached>,
}

pub struct Attached {
    pub id: String,
    session: String,
    pub dialog: Option<(PageDialog, String)>,
    /// Events of the console, while it is being read.
    pub logged: Vec<Value>,
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn gone(what: &str) -> Error {
    Code::WindowNotFound.error(format!("The {what} has closed."), "Run `deskhand browser list`.")
}

impl Link {
    pub fn open(port: u16, path: &str, deadline: &Deadline) -> Result<Arc<Self>> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).map_err(|_| gone("browser"))?;
        let wait = Some(deadline.left().max(CANCEL_POLL));
        stream.set_nodelay(true).and(stream.set_read_timeout(wait)).map_err(Error::internal)?;
        let writer = WebSocket::from_raw_socket(stream.try_clone().map_err(Error::internal)?, Role::Client, None);
        let config = WebSocketConfig::default().max_frame_size(Some(MOST_BYTES)).max_message_size(Some(MOST_BYTES));
        let address = format!("ws://127.0.0.1:{port}{path}");
        let (mut reader, _) =
            tungstenite::client::client_with_config(address, stream, Some(config)).map_err(Error::internal)?;
        reader.get_ref().set_read_timeout(None).map_err(Error::internal)?;
        let link = Arc::new(Self { writer: Mutex::new(writer), state: Mutex::default(), changed: Condvar::new() });
        let listener = link.clone();
        std::thread::spawn(move || {
            while let Ok(message) = reader.read() {
                listener.hear(serde_json::from_slice(&message.into_data()).unwrap_or_default());
                listener.changed.notify_all();
            }
            listener.state.lock().closed = true;
            listener.changed.notify_all();
        });
        Ok(link)
    }

    pub fn close(&self) {
        let _ = self.writer.lock().get_ref().shutdown(Shutdown::Both);
    }

    fn hear(&self, mut message: Value) {
        let mut state = self.state.lock();
        if let Some(id) = message["id"].as_u64() {
            state.replies.entry(id).and_modify(|reply| *reply = Some(message));
            return;
        }
        let params = message["params"].take();
        let tab = state.tabs.iter_mut().find(|tab| message["sessionId"] == tab.session);
        match (message["method"].as_str().unwrap_or_default(), tab) {
            ("Target.attachedToTarget", _) => {
                let (id, session) = (text(&params["targetInfo"]["targetId"]), text(&params["sessionId"]));
                state.tabs.push(Attached { id, session: session.clone(), dialog: None, logged: Vec::new() });
                drop(state);
                self.send(0, Some(&session), "Page.enable", json!({}));
            }
            ("Target.detachedFromTarget", _) => state.tabs.retain(|tab| params["sessionId"] != tab.session),
            ("Page.javascriptDialogOpening", Some(tab)) => {
                let dialog = PageDialog { kind: text(&params["type"]), message: text(&params["message"]) };
                tab.dialog = Some((dialog, text(&params["defaultPrompt"])));
            }
            ("Page.javascriptDialogClosed", Some(tab)) => tab.dialog = None,
            ("Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded", Some(tab))
                if tab.logged.len() < MOST_LOGGED =>
            {
                tab.logged.push(params)
            }
            _ => {}
        }
    }

    /// A failure shows as the end of the connection.
    fn send(&self, id: u64, session: Option<&str>, method: &str, params: Value) {
        let mut message = json!({"id": id, "method": method, "params": params});
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        let _ = self.writer.lock().send(Message::text(message.to_string()));
    }

    /// Asks the browser, or one of its tabs.
    pub fn call(&self, tab: Option<&str>, method: &str, params: Value, deadline: &Deadline) -> Result<Value> {
        let mut state = self.state.lock();
        let session = tab.map(|tab| state.tab(tab).map(|tab| tab.session.clone())).transpose()?;
        state.last_id += 1;
        let id = state.last_id;
        state.replies.insert(id, None);
        drop(state);
        self.send(id, session.as_deref(), method, params);
        let mut state = self.state.lock();
        let reply = loop {
            let blocked = tab.map(|tab| state.tab(tab).map(|tab| tab.dialog.is_some())).transpose();
            match (state.replies.get_mut(&id).and_then(Option::take), blocked, deadline.check()) {
                (Some(reply), ..) => break Ok(reply),
                _ if state.closed => break Err(gone("browser")),
                (_, Err(error), _) | (_, _, Err(error)) => break Err(error),
                (_, Ok(Some(true)), _) if method != "Page.handleJavaScriptDialog" => {
                    let hint = "Answer it with `deskhand browser dialog accept` or `dismiss`.";
                    break Err(Code::NotActionable.error("The page shows a dialog.", hint).kind("dialog"));
                }
                _ => drop(self.changed.wait_for(&mut state, CANCEL_POLL)),
            }
        };
        state.replies.remove(&id);
        let mut reply = reply?;
        match reply["error"]["message"].as_str() {
            None => Ok(reply["result"].take()),
            Some(why) => Err(Code::ActionFailed
                .error(
                    format!("The browser says: {}.", deskhand_engine::brief(why, 200)),
                    "Look with `deskhand browser list`.",
                )
                .kind("protocol")),
        }
    }
}

impl State {
    pub fn tab(&mut self, id: &str) -> Result<&mut Attached> {
        self.tabs.iter_mut().find(|tab| tab.id == id).ok_or_else(|| gone("tab"))
    }
}
