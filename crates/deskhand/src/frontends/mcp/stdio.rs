//! JSON-RPC with one message per line. Unlike rmcp's own transport, it responds to a line that it cannot parse, so that
//! the client does not wait for ever.

use crate::transport::MAX_REQUEST_BYTES;
use crate::transport::json_lines;
use deskhand_engine::quote_text_numbers;
use deskhand_model::{Code, Error};
use rmcp::RoleServer;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use std::io::{self, BufRead, Read};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use tokio::sync::mpsc::{Receiver, channel};
use tokio_util::sync::CancellationToken;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
/// Clients put the id first or last, so this much of each end of a line is searched for it.
const ID_SEARCH_BYTES: usize = 200;

/// Input that ends this soon after its last request was piped in by a script, which waits for the answers.
const PIPED_WITHIN: Duration = Duration::from_millis(50);

pub struct StdioTransport {
    messages: Receiver<RxJsonRpcMessage<RoleServer>>,
    output: Output,
}

/// Standard output, which remembers its first failure.
#[derive(Clone, Default)]
pub struct Output(Arc<OnceLock<Error>>);

impl Output {
    /// A client that has closed its end is no failure.
    pub fn failure(&self) -> Option<Error> {
        self.0.get().cloned()
    }

    fn write(&self, message: &impl serde::Serialize) -> io::Result<()> {
        json_lines::write(io::stdout().lock(), message).inspect_err(|error| {
            if error.kind() != io::ErrorKind::BrokenPipe {
                let message = format!("The server stopped, since standard output cannot be written: {error}.");
                let _ =
                    self.0.set(Code::LimitExceeded.error(message, "Free some space, or send the output elsewhere."));
            }
        })
    }
}

impl StdioTransport {
    /// Cancels `closed` as soon as the client closes the input. rmcp itself would let the calls run on for seconds.
    pub fn open(closed: CancellationToken, output: Output) -> Self {
        let (messages, receiver) = channel(1);
        let transport = Self { messages: receiver, output: output.clone() };
        std::thread::spawn(move || {
            let (mut input, mut waiting_since) = (io::stdin().lock(), Instant::now());
            while let Ok(Some((line, complete))) = next_line(&mut input) {
                let delivered = match parse(&line, complete) {
                    Ok(message) => messages.blocking_send(message).is_ok(),
                    Err(response) => response.is_none_or(|response| output.write(&response).is_ok()),
                };
                if !delivered {
                    return closed.cancel();
                }
                waiting_since = Instant::now();
            }
            if waiting_since.elapsed() > PIPED_WITHIN {
                closed.cancel();
            }
        });
        transport
    }
}

/// The next line, and whether it is complete. Only the two ends of an overlong line are kept.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<(Vec<u8>, bool)>> {
    let (mut line, mut complete) = (Vec::new(), true);
    while input.take(1 << 20).read_until(b'\n', &mut line)? > 0 {
        complete &= line.len() <= MAX_REQUEST_BYTES;
        if !complete && line.len() > 2 * ID_SEARCH_BYTES {
            line.drain(ID_SEARCH_BYTES..line.len() - ID_SEARCH_BYTES);
        }
        if line.ends_with(b"\n") {
            break;
        }
    }
    Ok((!line.is_empty()).then_some((line, complete)))
}

/// The error is the response to send, unless the line is empty or a notification.
fn parse(line: &[u8], complete: bool) -> Result<RxJsonRpcMessage<RoleServer>, Option<Value>> {
    let refuse = |id: Value, code, message: String| {
        let mut response = json!({"jsonrpc": "2.0", "error": {"code": code, "message": message}});
        // JSON-RPC has a null for an id that cannot be read, and MCP has none.
        if id.is_string() || id.is_number() {
            response["id"] = id;
        }
        Some(response)
    };
    if !complete {
        let message = "LIMIT_EXCEEDED: The request is larger than 16 MiB. Nothing was sent; send less at a time.";
        return Err(refuse(id_in(line), INVALID_REQUEST, message.into()));
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    let unreadable = |error| refuse(id_in(line), PARSE_ERROR, format!("The message is not valid JSON: {error}."));
    let quoted = str::from_utf8(line).map(quote_text_numbers);
    let message: Value = serde_json::from_slice(quoted.as_ref().map_or(line, String::as_bytes))
        .map_err(|error| unreadable(error).filter(|_| !line.is_empty()))?;
    let (id, is_notification) = (message["id"].clone(), message["method"].is_string() && message.get("id").is_none());
    serde_json::from_value(message).map_err(|_| {
        refuse(id, INVALID_REQUEST, "The message is not an MCP request.".into()).filter(|_| !is_notification)
    })
}

fn id_in(line: &[u8]) -> Value {
    let ends = [&line[..ID_SEARCH_BYTES.min(line.len())], &line[line.len().saturating_sub(ID_SEARCH_BYTES)..]]
        .map(String::from_utf8_lossy);
    let value = |text: &str| {
        serde_json::Deserializer::from_str(text.trim_start().strip_prefix(':')?).into_iter::<Value>().next()?.ok()
    };
    let found = ends[0].split_once("\"id\"").or(ends[1].rsplit_once("\"id\"")).and_then(|(_, rest)| value(rest));
    found.unwrap_or_default()
}

impl Transport<RoleServer> for StdioTransport {
    type Error = io::Error;

    fn send(&mut self, message: TxJsonRpcMessage<RoleServer>) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let output = self.output.clone();
        let written = tokio::task::spawn_blocking(move || output.write(&message));
        async { written.await? }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        self.messages.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
