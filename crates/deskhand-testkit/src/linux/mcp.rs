use crate::Desktop;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

/// A bare MCP client, which fails on any line from the server that is not JSON-RPC.
pub struct Mcp {
    server: Child,
    output: BufReader<ChildStdout>,
    last_id: u64,
}

pub struct ToolResult(pub Value);

impl Desktop {
    pub fn mcp(&self, options: &str) -> Mcp {
        Mcp::start(&mut self.command(&format!("mcp serve {options}")))
    }
}

impl Mcp {
    pub fn start(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut mcp = Self { output: BufReader::new(server.stdout.take().unwrap()), server, last_id: 0 };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(mcp.request("initialize", hello)["result"]["serverInfo"]["name"], "deskhand");
        mcp.notify("initialized", json!({}));
        mcp
    }

    pub fn write(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn read(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        let message: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line:?}"));
        assert_eq!(message["jsonrpc"], "2.0");
        message
    }

    pub fn notify(&mut self, what: &str, params: Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": format!("notifications/{what}"), "params": params}).to_string());
    }

    /// Gives the request's id, without waiting for its answer.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.last_id
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        std::iter::repeat_with(|| self.read()).find(|answer| answer["id"] == id).unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        let mut answer = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert!(
            answer["result"]["content"].is_array() && answer["result"].get("structuredContent").is_none(),
            "{answer}"
        );
        ToolResult(answer["result"].take())
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let _ = self.server.wait();
    }
}

impl ToolResult {
    pub fn text(&self) -> &str {
        self.0["content"][0]["text"].as_str().unwrap()
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(self.0["isError"] == false, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn fails(self, said: &str) -> Self {
        assert!(self.0["isError"] == true && self.text().contains(said), "not {said}: {}", self.text());
        self
    }

    /// The base64 of its last picture.
    #[track_caller]
    pub fn image(&self) -> &str {
        let last = self.0["content"].as_array().unwrap().last().unwrap();
        assert_eq!(last["type"], "image", "{}", self.text());
        last["data"].as_str().unwrap()
    }
}
