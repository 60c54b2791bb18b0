//! JSON-RPC, a message to a line. Unlike rmcp's own transport, it answers a line that it cannot read, so that the
//! client does not wait for ever.

use crate::daemon::MOST_BYTES;
use rmcp::RoleServer;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};
use tokio::sync::mpsc::{Receiver, channel};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
/// Clients put the id first or last, so this much of each end of a line is searched for it.
const END: usize = 200;

pub struct Lines(Receiver<RxJsonRpcMessage<RoleServer>>);

impl Lines {
    pub fn open() -> Self {
        let (messages, inbox) = channel(1);
        std::thread::spawn(move || {
            let mut input = io::stdin().lock();
            while let Ok(Some((line, whole))) = next_line(&mut input) {
                let delivered = match parse(&line, whole) {
                    Ok(message) => messages.blocking_send(message).is_ok(),
                    Err(answer) => answer.is_none_or(|answer| write(&answer).is_ok()),
                };
                if !delivered {
                    return;
                }
            }
        });
        Self(inbox)
    }
}

/// A line and whether it is whole. Of one that is too long, only the ends are kept.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<(Vec<u8>, bool)>> {
    let (mut line, mut whole) = (Vec::new(), true);
    while input.take(1 << 20).read_until(b'\n', &mut line)? > 0 {
        whole &= line.len() <= MOST_BYTES;
        if !whole && line.len() > 2 * END {
            line.drain(END..line.len() - END);
        }
        if line.ends_with(b"\n") {
            break;
        }
    }
    Ok((!line.is_empty()).then_some((line, whole)))
}

/// The error is the answer to send, if the line deserves one.
fn parse(line: &[u8], whole: bool) -> Result<RxJsonRpcMessage<RoleServer>, Option<Value>> {
    let refuse = |id: Value, code, message: String| {
        Some(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))
    };
    if !whole {
        let message = "LIMIT_EXCEEDED: The request is larger than 16 MiB. Nothing was sent; send less at a time.";
        return Err(refuse(id_in(line), INVALID_REQUEST, message.into()));
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    let unreadable = |error| refuse(id_in(line), PARSE_ERROR, format!("The message is not valid JSON: {error}."));
    let message: Value =
        serde_json::from_slice(line).map_err(|error| unreadable(error).filter(|_| !line.is_empty()))?;
    let (id, is_notice) = (message["id"].clone(), message["method"].is_string() && message.get("id").is_none());
    serde_json::from_value(message)
        .map_err(|_| refuse(id, INVALID_REQUEST, "The message is no MCP request.".into()).filter(|_| !is_notice))
}

fn id_in(line: &[u8]) -> Value {
    let ends = [&line[..END.min(line.len())], &line[line.len().saturating_sub(END)..]].map(String::from_utf8_lossy);
    let value = |text: &str| {
        serde_json::Deserializer::from_str(text.trim_start().strip_prefix(':')?).into_iter::<Value>().next()?.ok()
    };
    let found = ends[0].split_once("\"id\"").or(ends[1].rsplit_once("\"id\"")).and_then(|(_, rest)| value(rest));
    found.filter(|id| id.is_string() || id.is_number()).unwrap_or_default()
}

fn write(message: &impl serde::Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut output = io::stdout().lock();
    output.write_all(&line).and_then(|()| output.flush())
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: TxJsonRpcMessage<RoleServer>) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let written = tokio::task::spawn_blocking(move || write(&message));
        async { written.await? }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
