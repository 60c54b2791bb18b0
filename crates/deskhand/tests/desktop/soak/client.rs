//! One agent. It acts only on its own controls and jobs, and never names one job or types one text twice.

use super::Progress;
use super::chaos::{DENIED_APP, TOOLKITS};
use deskhand_testkit::{Desktop, RunResult};
use serde_json::json;
use std::collections::HashSet;
use std::ops::Range;
use std::process::Stdio;
use std::time::{Duration, Instant};

pub const TIMEOUT: Duration = Duration::from_secs(3);

pub enum Intent {
    Read,
    Take(String),
    Write(String),
    Paste(String),
    /// It asks for something of the denied app.
    Denied,
    /// It is killed in the middle of its call.
    Vanish,
    Toggle,
    Idle,
    Keys,
}

pub struct Call {
    pub client: char,
    pub app: usize,
    pub intent: Intent,
    pub ran: RunResult,
    pub time: Range<Instant>,
}

pub fn work(desktop: &Desktop, client: char, seed: u64, progress: &Progress) -> Vec<Call> {
    let mut chance = fastrand::Rng::with_seed(seed << 8 | client as u64);
    // The jobs that it last saw in each app, with the refs of their buttons. They go stale while it works elsewhere.
    let mut known: [Vec<(String, String)>; 4] = Default::default();
    let (mut tried, mut calls) = (HashSet::new(), Vec::new());
    while let Some(number) = progress.next() {
        let app = chance.usize(..TOOLKITS.len());
        let (field, text) = (format!("'textfield:Field {client}'"), format!("{client}{number}{client}"));
        let job = known[app].iter().find(|(job, _)| !tried.contains(job)).cloned();
        let (line, intent) = match (chance.u8(..100), job) {
            (..7, Some((job, button))) => (format!("click {button}"), Intent::Take(job)),
            (7..10, Some((job, button))) => (format!("click {button} --input-strategy pointer"), Intent::Take(job)),
            (10..16, Some((job, _))) => (format!("click button:Take --near '{job}'"), Intent::Take(job)),
            (16..20, _) => (format!("set-value {text} --on {field}"), Intent::Write(text)),
            (20..24, _) => (format!("type {text} --clear --on {field} --input-strategy pointer"), Intent::Write(text)),
            (24..27, _) => (format!("click 'checkbox:Box {client}'"), Intent::Toggle),
            (27..30, _) => (format!("click 'checkbox:Box {client}' --input-strategy pointer"), Intent::Toggle),
            (30..32, _) => (format!("click 'button:Idle {client}'"), Intent::Idle),
            (32..34, _) => (format!("press ctrl+shift+F7 --hold 150ms --on {field}"), Intent::Keys),
            (70..73, _) => (format!("paste {text} --on {field}"), Intent::Paste(text)),
            (73, _) => (format!("press ctrl+v --on {field}"), Intent::Keys),
            (74, _) => ("clipboard get".into(), Intent::Read),
            (75, _) => (format!("click 'checkbox:Box {client}'"), Intent::Denied),
            (76, _) => (format!("paste {text} --on {field}"), Intent::Vanish),
            (77, _) => (format!("press ctrl+shift+F7 --hold 2s --on {field}"), Intent::Vanish),
            (78, _) => (late_batch(client), Intent::Vanish),
            (34..44, _) => ("find --role button --name take".into(), Intent::Read),
            (44..54, _) => (format!("get {field} --property value"), Intent::Read),
            (54..60, _) => (format!("verify --on {field} --enabled"), Intent::Read),
            (60..62, _) => (format!("see --no-elements --screenshot {client}.png"), Intent::Read),
            (62..70, _) => ("window list".into(), Intent::Read),
            _ => ("see".into(), Intent::Read),
        };
        if let Intent::Take(job) = &intent {
            tried.insert(job.clone());
        }
        let wait = if matches!(intent, Intent::Read | Intent::Vanish) { "" } else { "--wait-for 0" };
        let target = match intent {
            Intent::Denied => format!("--app {DENIED_APP}"),
            _ if line.starts_with("clipboard") => String::new(),
            _ => format!("--app {}-jobs", TOOLKITS[app]),
        };
        let command = format!("{line} {wait} {target} --session {client} --timeout {}", TIMEOUT.as_millis());
        let _pasting = (line.starts_with("paste") || line.contains("ctrl+v")).then(|| progress.pasting.read().unwrap());
        let began = Instant::now();
        let ran = match intent {
            Intent::Vanish => vanish(desktop, command, Duration::from_millis(chance.u64(..600))),
            _ => desktop.run(&command),
        };
        if line == "see" {
            let text = |row: &serde_json::Value, field: &str| row[field].as_str().unwrap_or_default().to_owned();
            let rows = ran.rows();
            let jobs = rows.windows(2).filter(|pair| pair[1]["name"] == "Take");
            known[app] = jobs.map(|pair| (text(pair[0], "name"), text(pair[1], "id"))).collect();
            known[app].retain(|(job, _)| job.starts_with(&format!("Job {client}")));
        }
        calls.push(Call { client, app, intent, ran, time: began..Instant::now() });
    }
    calls
}

/// Its second step must never run, and would leave a foreign text in the field.
fn late_batch(client: char) -> String {
    let steps = json!([{"op": "sleep", "duration_ms": 2500}, {"op": "set_value", "on": format!("textfield:Field {client}"), "value": "LATE"}]);
    format!("batch '{steps}'")
}

fn vanish(desktop: &Desktop, line: String, after: Duration) -> RunResult {
    let mut caller = desktop.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    std::thread::sleep(after);
    caller.kill().and_then(|()| caller.wait()).unwrap();
    RunResult { line, status: 0, json: json!({"effect": "vanished"}) }
}
