//! Chromium and Electron, by the DevTools protocol on a loopback port.

mod connection;
mod endpoint;
mod messages;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use crate::os;
use connection::{AttachedTab, Connection};
use deskhand_model::*;
use endpoint::PORT_FLAG;
use messages::{ConsoleEvent, Evaluation, TargetInfo, Targets};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// The connections, by process id.
#[derive(Default)]
pub struct Cdp(Mutex<HashMap<u32, Arc<Connection>>>);

impl Browsers for Cdp {
    fn switch(&self) -> Result<String> {
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
        Ok(format!("{PORT_FLAG}{}", free.map_err(Error::internal)?.port()))
    }

    fn check_switch(&self, command: &[String]) -> Result<()> {
        endpoint::check_profile(command)
    }

    fn open(&self, pid: u32, command: &[String], deadline: &Deadline) -> Result<Arc<dyn Browser>> {
        self.0.lock().retain(|_, connection| !connection.state.lock().closed);
        if let Some(connection) = self.0.lock().get(&pid) {
            return Ok(connection.clone());
        }
        let connection = connect(pid, command, deadline)?;
        // Another call may have connected meanwhile, and be using its connection.
        let kept = self.0.lock().entry(pid).or_insert_with(|| connection.clone()).clone();
        if !Arc::ptr_eq(&kept, &connection) {
            connection.close();
        }
        Ok(kept)
    }
}

fn connect(pid: u32, command: &[String], deadline: &Deadline) -> Result<Arc<Connection>> {
    let endpoint = endpoint::find(pid, command, deadline)?;
    let stream =
        TcpStream::connect((Ipv4Addr::LOCALHOST, endpoint.port)).map_err(|_| endpoint::unreachable(command))?;
    let is_own_port = os::listens_on(pid, endpoint.port) == Some(true);
    let connection = Connection::open(stream, endpoint, deadline)?;
    let attach = || {
        // The browser is asked only if the system cannot tell, since in a Flatpak it knows itself by another id.
        if !is_own_port {
            let processes: Value = connection.call(None, "SystemInfo.getProcessInfo", json!({}), deadline)?;
            if !processes["processInfo"].as_array().into_iter().flatten().any(|process| process["id"] == pid) {
                return Err(endpoint::unreachable(command));
            }
        }
        // A page that an Electron app embeds is a `webview`.
        let filter = json!([{"type": "page"}, {"type": "webview"}]);
        let all_tabs = json!({"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true, "filter": filter});
        connection.call::<Value>(None, "Target.setAutoAttach", all_tabs, deadline)
    };
    attach().inspect_err(|_| connection.close())?;
    Ok(connection)
}

impl Browser for Connection {
    fn endpoint(&self) -> CdpEndpoint {
        self.endpoint.clone()
    }

    fn tabs(&self, deadline: &Deadline) -> Result<Vec<Tab>> {
        let targets: Targets = self.call(None, "Target.getTargets", json!({}), deadline)?;
        let tab = |tab: &AttachedTab| {
            let target =
                targets.target_infos.iter().find(|target| target.target_id == tab.id && target.subtype.is_none())?;
            let dialog = tab.dialog.clone().map(|dialog| PageDialog { kind: dialog.kind, message: dialog.message });
            Some(Tab { id: tab.id.clone(), title: target.title.clone(), url: target.url.clone(), dialog })
        };
        Ok(self.state.lock().tabs.iter().filter_map(tab).collect())
    }

    fn open_tab(&self, deadline: &Deadline) -> Result<String> {
        let params = json!({"url": "about:blank", "background": true});
        let TargetInfo { target_id: id, .. } = match self.call(None, "Target.createTarget", params, deadline) {
            // Electron's answer.
            Err(error) if error.is_kind(ErrorKind::Protocol) && error.message.contains("Not supported") => {
                return Err(Code::NotSupported.error("The app opens no tabs.", "Leave out --new-tab."));
            }
            created => created?,
        };
        deadline
            .until(POLL_INTERVAL, || Ok(self.state.lock().tab(&id).is_ok()))?
            .then_some(id)
            .ok_or_else(Deadline::timeout)
    }

    fn navigate(&self, tab: &str, url: &str, deadline: &Deadline) -> Result<Navigated> {
        let result: Value = self.call(Some(tab), "Page.navigate", json!({"url": url}), deadline)?;
        Ok(match result["errorText"].as_str() {
            _ if result["isDownload"] == true => Navigated::Download,
            Some(why) => Navigated::Failed(why.into()),
            None => Navigated::Loading,
        })
    }

    fn evaluate(&self, tab: &str, script: &str, harmless: bool, deadline: &Deadline) -> Result<Evaluated> {
        // The timeout ends a script that loops, which would otherwise hang the tab for good. There is no user gesture, with
        // which a script could fill the screen or replace the person's clipboard.
        let run = |as_console: bool| {
            let params = json!({
                "expression": script, "replMode": as_console, "awaitPromise": true, "throwOnSideEffect": harmless,
                "timeout": deadline.left().as_millis() as u64,
            });
            self.call::<Evaluation>(Some(tab), "Runtime.evaluate", params, deadline)
        };
        // The console's mode allows a top-level `await` and a second `let`, but takes any exception for a side effect.
        let mut evaluation = run(!harmless)?;
        if harmless && evaluation.may_need_console_mode() {
            evaluation = run(true)?;
        }
        if let Some(object) = evaluation.result.object_id.clone() {
            // The console's mode does not await a promise that the script gives.
            if !evaluation.has_thrown() {
                let params = json!({
                    "objectId": object, "functionDeclaration": "function () { 'use strict'; return this }",
                    "awaitPromise": true, "returnByValue": true,
                });
                evaluation = self.call(Some(tab), "Runtime.callFunctionOn", params, deadline)?;
            }
            self.notify(tab, "Runtime.releaseObject", json!({"objectId": object}));
        }
        Ok(evaluation.into_evaluated(harmless))
    }

    fn upload(&self, tab: &str, input: &str, files: &[PathBuf], deadline: &Deadline) -> Result<()> {
        let found: Evaluation = self.call(Some(tab), "Runtime.evaluate", json!({"expression": input}), deadline)?;
        let params = json!({"objectId": found.result.object_id, "files": files});
        self.call::<Value>(Some(tab), "DOM.setFileInputFiles", params, deadline).map(drop)
    }

    fn answer(&self, tab: &str, accept: bool, text: Option<&str>, deadline: &Deadline) -> Result<()> {
        let default_text =
            self.state.lock().tab(tab)?.dialog.clone().map(|dialog| dialog.default_prompt).unwrap_or_default();
        let params = json!({"accept": accept, "promptText": text.unwrap_or(&default_text)});
        self.call::<Value>(Some(tab), "Page.handleJavaScriptDialog", params, deadline).map(drop)
    }

    /// Enabling the Runtime and Log domains replays what the page has logged.
    fn console(&self, tab: &str, deadline: &Deadline) -> Result<Vec<Logged>> {
        self.state.lock().tab(tab)?.logged.clear();
        for method in
            ["Runtime.disable", "Log.disable", "Runtime.enable", "Log.enable", "Runtime.disable", "Log.disable"]
        {
            self.call::<Value>(Some(tab), method, json!({}), deadline)?;
        }
        let mut events = std::mem::take(&mut self.state.lock().tab(tab)?.logged);
        events.sort_by(|a, b| a.timestamp().total_cmp(&b.timestamp()));
        // The browser's own console hides verbose messages too.
        Ok(events.into_iter().map(ConsoleEvent::into_logged).filter(|logged| logged.level != "verbose").collect())
    }
}
