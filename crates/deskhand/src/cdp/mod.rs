//! Chromium and Electron, by the DevTools protocol on a loopback port.

mod link;

use crate::http;
use deskhand_model::*;
use link::{Link, text};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const SWITCH: &str = "--remote-debugging-port=";
const POLL: Duration = Duration::from_millis(5);

/// The connections, by process.
#[derive(Default)]
pub struct Cdp(Mutex<HashMap<u32, Arc<Link>>>);

impl Browsers for Cdp {
    fn switch(&self) -> Result<String> {
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
        Ok(format!("{SWITCH}{}", free.map_err(Error::internal)?.port()))
    }

    fn open(&self, pid: u32, command: &[String], deadline: &Deadline) -> Result<Arc<dyn Browser>> {
        self.0.lock().retain(|_, link| !link.state.lock().closed);
        if let Some(link) = self.0.lock().get(&pid) {
            return Ok(link.clone());
        }
        let link = connect(pid, command, deadline)?;
        if let Some(twin) = self.0.lock().insert(pid, link.clone()) {
            twin.close();
        }
        Ok(link)
    }
}

fn port(command: &[String]) -> Option<u16> {
    let flag = |name: &str| command.iter().rev().find_map(|word| word.strip_prefix(name));
    match flag(SWITCH)?.split(' ').next()?.parse().ok()? {
        // The browser has then chosen one, and written it down.
        0 => std::fs::read_to_string(Path::new(flag("--user-data-dir=")?).join("DevToolsActivePort"))
            .ok()?
            .lines()
            .next()?
            .parse()
            .ok(),
        port => Some(port),
    }
}

fn connect(pid: u32, command: &[String], deadline: &Deadline) -> Result<Arc<Link>> {
    let port = port(command).ok_or_else(|| {
        let hint = "Run `deskhand app relaunch --cdp --app NAME`, if it is Chromium or Electron.";
        Code::NotSupported.error("The app was not started with --cdp.", hint).kind("no_cdp")
    })?;
    let silent = || {
        let hint = "Only Chromium and Electron can. Google Chrome also needs a profile of its own: add `-- --user-data-dir=FOLDER`.";
        Code::NotSupported.error("The app does not answer on its DevTools port.", hint).kind("not_listening")
    };
    let version = http::get(&format!("http://127.0.0.1:{port}/json/version"), deadline).map_err(|_| silent())?;
    let address = text(&serde_json::from_str::<Value>(&version.body).unwrap_or_default()["webSocketDebuggerUrl"]);
    let link =
        Link::open(port, address.find("/devtools/").map(|start| &address[start..]).ok_or_else(silent)?, deadline)?;
    let attach = || {
        // The port may be another browser's, which the policy may deny.
        let processes = link.call(None, "SystemInfo.getProcessInfo", json!({}), deadline)?;
        if !processes["processInfo"].as_array().into_iter().flatten().any(|process| process["id"] == pid) {
            return Err(silent());
        }
        let all_tabs =
            json!({"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true, "filter": [{"type": "page"}]});
        link.call(None, "Target.setAutoAttach", all_tabs, deadline)
    };
    attach().inspect_err(|_| link.close())?;
    Ok(link)
}

impl Browser for Link {
    fn tabs(&self, deadline: &Deadline) -> Result<Vec<Tab>> {
        let targets = self.call(None, "Target.getTargets", json!({}), deadline)?;
        let tab = |tab: &link::Attached| {
            let target = targets["targetInfos"].as_array()?.iter().find(|target| target["targetId"] == tab.id)?;
            let (title, dialog) = (text(&target["title"]), tab.dialog.clone().map(|(dialog, _)| dialog));
            // A page that is only being prepared has a subtype.
            target.get("subtype").is_none().then(|| Tab {
                id: tab.id.clone(),
                title,
                url: text(&target["url"]),
                dialog,
            })
        };
        Ok(self.state.lock().tabs.iter().filter_map(tab).collect())
    }

    fn open_tab(&self, deadline: &Deadline) -> Result<String> {
        let id = text(
            &self.call(None, "Target.createTarget", json!({"url": "about:blank", "background": true}), deadline)?["targetId"],
        );
        deadline.until(POLL, || Ok(self.state.lock().tab(&id).is_ok()))?.then_some(id).ok_or_else(Deadline::timeout)
    }

    fn navigate(&self, tab: &str, url: &str, deadline: &Deadline) -> Result<Option<String>> {
        Ok(self.call(Some(tab), "Page.navigate", json!({"url": url}), deadline)?["errorText"]
            .as_str()
            .map(String::from))
    }

    fn evaluate(&self, tab: &str, script: &str, harmless: bool, deadline: &Deadline) -> Result<Evaluated> {
        // The timeout ends a script that loops, which would otherwise hang the tab for good.
        let params = json!({
            "expression": script, "returnByValue": true, "awaitPromise": true, "throwOnSideEffect": harmless,
            "timeout": deadline.left().as_millis() as u64,
        });
        let mut reply = self.call(Some(tab), "Runtime.evaluate", params, deadline)?;
        Ok(match reply.get("exceptionDetails").map(thrown) {
            Some(why) if harmless && why.contains("Possible side-effect") => Evaluated::NotHarmless,
            Some(why) => Evaluated::Threw(why),
            None if reply["result"].get("value").is_some() => Evaluated::Gave(reply["result"]["value"].take()),
            None => Evaluated::Gave(reply["result"]["unserializableValue"].take()),
        })
    }

    fn upload(&self, tab: &str, input: &str, files: &[PathBuf], deadline: &Deadline) -> Result<()> {
        let found = self.call(Some(tab), "Runtime.evaluate", json!({"expression": input}), deadline)?;
        let params = json!({"objectId": found["result"]["objectId"], "files": files});
        self.call(Some(tab), "DOM.setFileInputFiles", params, deadline).map(drop)
    }

    fn answer(&self, tab: &str, accept: bool, text: Option<&str>, deadline: &Deadline) -> Result<()> {
        let offered = self.state.lock().tab(tab)?.dialog.clone().map(|(_, offered)| offered).unwrap_or_default();
        let params = json!({"accept": accept, "promptText": text.unwrap_or(&offered)});
        self.call(Some(tab), "Page.handleJavaScriptDialog", params, deadline).map(drop)
    }

    /// Switching these on plays back what the page has logged.
    fn console(&self, tab: &str, deadline: &Deadline) -> Result<Vec<Logged>> {
        self.state.lock().tab(tab)?.logged.clear();
        for method in
            ["Runtime.disable", "Log.disable", "Runtime.enable", "Log.enable", "Runtime.disable", "Log.disable"]
        {
            self.call(Some(tab), method, json!({}), deadline)?;
        }
        let mut events = std::mem::take(&mut self.state.lock().tab(tab)?.logged);
        let time = |event: &Value| event.get("entry").unwrap_or(event)["timestamp"].as_f64().unwrap_or_default();
        events.sort_by(|a, b| time(a).total_cmp(&time(b)));
        // The browser's own console hides its hints too.
        Ok(events.iter().map(logged).filter(|logged| logged.level != "verbose").collect())
    }
}

fn logged(event: &Value) -> Logged {
    let (level, words) = match (event.get("entry"), event.get("exceptionDetails")) {
        (Some(entry), _) => (text(&entry["level"]), vec![text(&entry["text"]), text(&entry["url"])]),
        (_, Some(details)) => ("error".into(), vec![thrown(details)]),
        _ => (text(&event["type"]), event["args"].as_array().into_iter().flatten().map(described).collect()),
    };
    Logged { level, text: words.join(" ").trim_end().into() }
}

fn thrown(details: &Value) -> String {
    described(details.get("exception").unwrap_or(&json!({"value": details["text"]})))
}

fn described(object: &Value) -> String {
    match object.get("value").or(object.get("description")).unwrap_or(&object["type"]) {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
