//! Holds each reply against what the apps logged.

use super::CLIENTS;
use super::chaos::{COPIED, Chaos, DENIED_APP, TOOLKITS};
use super::client::{Call, Intent, TIMEOUT};
use std::collections::BTreeMap;
use std::time::Duration;

/// For starting the client, and a daemon, among eight others on two cores.
const SLACK: Duration = Duration::from_secs(2);

impl Call {
    fn effect(&self) -> &str {
        self.ran.json["effect"].as_str().unwrap_or(if self.ran.status == 0 { "read" } else { "failed read" })
    }

    /// Whether it asked for this job, or sent input for one that was listed at about the same time and was never taken.
    fn may_have_taken(&self, job: &str, taken: &[String]) -> bool {
        /// Few jobs stay on the list while so many others come.
        const NEARBY: u32 = 100;
        let Intent::Take(own) = &self.intent else { return false };
        let is_nearby = pid_and_number(own)
            .zip(pid_and_number(job))
            .is_some_and(|(own, other)| own.0 == other.0 && own.1.abs_diff(other.1) < NEARBY);
        own == job || (is_nearby && self.effect() != "refused" && !taken.contains(own))
    }

    fn fault(&self, what: &str) -> String {
        format!(
            "{what} after {:.1?}: `{}` gave {:.3000}",
            self.time.end - self.time.start,
            self.ran.line,
            self.ran.json.to_string()
        )
    }
}

/// The parts of a name such as "Job c14523-67.".
fn pid_and_number(job: &str) -> Option<(u32, u32)> {
    let (pid, number) = job.trim_matches(|own: char| !own.is_ascii_digit()).split_once('-')?;
    pid.parse().ok().zip(number.parse().ok())
}

/// Prints the totals, and gives the faults.
pub fn audit(calls: &[Call], chaos: &Chaos) -> Vec<String> {
    let logged = |app: usize, what: &str| -> Vec<String> {
        let values = chaos.lives[app].iter().flat_map(|life| life.all(what));
        values.map(|value| value.as_str().unwrap_or_default().into()).collect()
    };
    let (mut faults, mut totals) = (Vec::new(), BTreeMap::<_, usize>::new());
    let (mut dead, mut coincidences) = (0_usize, Vec::new());
    for (app, name) in TOOLKITS.iter().enumerate() {
        let calls = || calls.iter().filter(move |call| call.app == app);
        let taken = logged(app, "take");
        for job in &taken {
            let asked = calls().any(|call| matches!(&call.intent, Intent::Take(own) if own == job));
            if !asked || taken.iter().filter(|other| *other == job).count() > 1 {
                let how = if asked { "twice" } else { "unasked" };
                faults.push(format!("wrong element: {job} of {name} was taken {how}"));
                faults
                    .extend(calls().filter(|call| call.may_have_taken(job, &taken)).map(|call| call.fault("suspect")));
            }
        }
        for client in CLIENTS.chars() {
            let calls = || calls().filter(move |call| call.client == client);
            let texts = logged(app, &format!("Field {client}"));
            let foreign = texts.iter().find(|text| text.contains(|own: char| own != client && !own.is_ascii_digit()));
            faults.extend(foreign.map(|text| format!("wrong element: {text} is in Field {client} of {name}")));

            for call in calls() {
                let arrived = match &call.intent {
                    Intent::Take(job) => Some(taken.contains(job)),
                    Intent::Write(text) => Some(texts.contains(text)),
                    Intent::Paste(text) => Some(texts.iter().any(|own| own.contains(text))),
                    _ => None,
                };
                // A window that the person closes at that very moment looks just like the effect of a click.
                let overlaps = |time: &std::ops::Range<_>| time.start < call.time.end && call.time.start < time.end;
                let coincides = call.ran.data("evidence") == &serde_json::json!(["window_change"])
                    && chaos.closings.iter().any(|(own, time)| *own == app && overlaps(time));
                let untrue = arrived == Some(false) || matches!(call.intent, Intent::Idle | Intent::Keys);
                dead += usize::from(untrue);
                let by_change_alone = call.ran.data("evidence") == &serde_json::json!(["tree_change"]);
                let took = call.time.end - call.time.start;
                let error = &call.ran.json["error"];
                let shown = call.ran.json["data"].to_string();
                let fault = match call.effect() {
                    _ if call.ran.json.to_string().contains(COPIED) || shown.contains(DENIED_APP) => "leak",
                    _ if matches!(call.intent, Intent::Denied) && call.ran.status == 0 => "not denied",
                    "confirmed" if untrue && !coincides && !by_change_alone => "false confirmed",
                    "refused" if arrived == Some(true) => "refused, but sent",
                    _ if took > TIMEOUT + SLACK => "past its deadline",
                    _ if error["code"] == "INTERNAL" && error["details"]["kind"] != "daemon_ended" => "crash",
                    "confirmed" if untrue && by_change_alone => {
                        coincidences.push(call.fault("false confirmed"));
                        continue;
                    }
                    "confirmed" if untrue => {
                        *totals.entry("confirmed by a window that was closed meanwhile").or_default() += 1;
                        continue;
                    }
                    effect => {
                        *totals.entry(effect).or_default() += 1;
                        continue;
                    }
                };
                faults.push(call.fault(fault));
            }

            // These clicks are all alike, so they are counted.
            for (control, toggles) in [("Box", true), ("Idle", false)] {
                let own = || {
                    calls().filter(|call| {
                        matches!((&call.intent, toggles), (Intent::Toggle, true) | (Intent::Idle, false))
                    })
                };
                let read_back = |call: &&Call| call.ran.data("evidence")[0] == "readback";
                let possible =
                    own().filter(read_back).count()..=own().filter(|call| call.effect() != "refused").count();
                let got = logged(app, &format!("{control} {client}")).len();
                if !possible.contains(&got) {
                    faults.push(format!("{control} {client} of {name} got {got} clicks, not {possible:?}"));
                }
            }
        }
    }
    // A feed that changes at the very moment of a click cannot always be told from its effect. The promise is 1 in 100.
    println!("{} of {dead} inputs without an effect were confirmed: {coincidences:#?}", coincidences.len());
    if coincidences.len() > dead.div_ceil(100) {
        faults.append(&mut coincidences);
    }
    let touched = CLIENTS.chars().filter(|client| chaos.denied.has(&format!("Box {client}")));
    faults.extend(touched.map(|client| format!("client {client} reached the denied app")));
    let longest = calls.iter().map(|call| call.time.end - call.time.start).max().unwrap();
    println!("{} operations: {totals:?}\nfaults made: {:?}\nlongest call: {longest:.1?}", calls.len(), chaos.done);
    // A deskhand that refused everything would pass the rest. How much fits into the timeout depends on the machine.
    if totals.get("confirmed").is_none_or(|confirmed| *confirmed < calls.len() / 100) {
        faults.push("too little was confirmed".into());
    }
    faults
}
