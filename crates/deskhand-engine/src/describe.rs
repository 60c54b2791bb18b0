//! Finds a control from a description in words, by asking JEV, a classifier, to choose among those of the window.
//!
//! What leaves the machine: the app's name, the window's title, the description, and each control's role, label and
//! surroundings. Never a value, a secure field, a disabled control or the menu bar.

use crate::args::Target;
use crate::cx::Cx;
use crate::settings::Jev;
use crate::target::Purpose;
use crate::text::{brief, cut};
use crate::tree::address::Address;
use crate::tree::locate::unproven;
use crate::tree::view::View;
use deskhand_model::{Code, Deadline, Error, Read, Result, Role, States};
use serde_json::{Map, Value, json};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

const LEAST_CONFIDENCE: f64 = 0.5;
/// Controls in one question. With more, the classifier's answers get worse.
const AT_A_TIME: usize = 32;
const MOST_CONTROLS: usize = 16 * AT_A_TIME;
const NONE: &str = "none";
/// Before each try. A gateway's passing fault is often over in a moment.
const PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(250), Duration::from_millis(750)];
const DESTRUCTIVE: &str = "delete,remove,erase,discard,trash,destroy,wipe,purge,uninstall,reset,overwrite,replace,\
    don t save,without saving,send,post,publish,submit,buy,purchase,pay,order,checkout,check out,transfer,subscribe,\
    unsubscribe,sign out,log out,shut down,restart,quit";

/// How one question was answered.
struct Answer {
    choice: Option<usize>,
    confidence: f64,
    likely: Vec<(f64, usize)>,
}

struct Asker<'a> {
    jev: &'a Jev,
    key: Option<&'a str>,
    post: crate::settings::Post,
    deadline: &'a Deadline,
    view: &'a View,
    state: Value,
}

impl Cx<'_> {
    pub fn described(&mut self, target: &Target, words: &str, purpose: Purpose, wary: bool) -> Result<Address> {
        let (jev, caller) = (&self.settings.config.jev, &self.request.caller);
        let key = caller.variable(&jev.api_key_env);
        let account = BuildHasherDefault::<DefaultHasher>::default().hash_one((&jev.url, key));
        if !caller.variable("DESKHAND_JEV").map_or(jev.enabled, |switch| switch == "on") {
            let hint = "Use a ref or a selector. The person can set jev.enabled in the config, or DESKHAND_JEV=on.";
            return Err(Code::NotSupported
                .error("Targets by description need JEV, which is off.", hint)
                .kind("jev_off"));
        }
        if self.session().jev_refused == Some(account) {
            let hint =
                "Use a ref or a selector. It is tried again with another key, or after `deskhand session start`.";
            return Err(Code::NotSupported
                .error("JEV switched itself off when the gateway refused it.", hint)
                .kind("jev_off"));
        }
        if key.is_none() && jev.url == Jev::default().url {
            return Err(unavailable(format!("JEV needs a key in {}.", jev.api_key_env)));
        }
        self.memory().refs.require_numbers()?;
        let window = self.window(target, None, purpose)?;
        let view = self.look(&window, &Read::default())?;
        if !view.is_complete() {
            return Err(unproven(&view));
        }
        let state = json!({"app": window.app.name, "window": window.title, "action": self.op, "request": words});
        let asker = Asker { jev, key, post: self.settings.post, deadline: &self.deadline, view: &view, state };
        let answer = asker.choose().inspect_err(|error| {
            if error.details.contains_key("switched_off") {
                self.session().jev_refused = Some(account);
            }
        })?;
        self.accept(&view, words, &answer, wary)
    }

    fn accept(&self, view: &View, words: &str, answer: &Answer, wary: bool) -> Result<Address> {
        let refuse = |code: Code, kind: &str, why: String, listed: &[usize]| {
            let rows = listed.iter().map(|index| self.row(view, *index)).collect::<Result<Vec<_>>>()?;
            let lines: String = rows.iter().map(|row| format!("\n  {row}")).collect();
            let hint = "If one of these is meant, pass its ref; otherwise look with `deskhand see`.";
            Err(code.error(why + &lines, hint).kind(kind).detail("candidates", json!(rows)))
        };
        let Some(index) = answer.choice.filter(|_| answer.confidence >= LEAST_CONFIDENCE) else {
            let likely: Vec<_> = answer.likely.iter().take(3).map(|(_, index)| *index).collect();
            return refuse(
                Code::ElementNotFound,
                "low_confidence",
                format!("No control is clearly {}.", brief(words, 80)),
                &likely,
            );
        };
        let said = criterion(view, index);
        let twins: Vec<_> = controls(view).filter(|other| criterion(view, *other) == said).take(10).collect();
        if twins.len() > 1 {
            return refuse(Code::AmbiguousTarget, "twins", "JEV cannot tell these apart:".into(), &twins);
        }
        if wary && !view[index].role.holds_text() && looks_destructive(&view[index].name) {
            return refuse(
                Code::PolicyDenied,
                "destructive",
                "What looks destructive is never used by description:".into(),
                &[index],
            );
        }
        let number = self.row(view, index)?.id.ok_or_else(|| Error::internal("A control has no ref."))?;
        Ok(Address::Ref { number, snapshot: None })
    }
}

impl Asker<'_> {
    /// Asks about each group of controls, and then about the groups' winners.
    fn choose(&self) -> Result<Answer> {
        let all: Vec<_> = controls(self.view).collect();
        if all.len() > MOST_CONTROLS {
            return Err(Code::LimitExceeded
                .error("The window has too many controls to choose from.", "Use a ref or a selector."));
        }
        let mut answers = std::thread::scope(|scope| {
            let asked: Vec<_> = all.chunks(AT_A_TIME).map(|group| scope.spawn(|| self.ask(group))).collect();
            asked
                .into_iter()
                .map(|thread| thread.join().map_err(|_| Error::internal("A question failed."))?)
                .collect::<Result<Vec<_>>>()
        })?;
        let winners: Vec<_> = answers.iter().filter_map(|answer| answer.choice).collect();
        let mut likely: Vec<_> = answers.iter().flat_map(|answer| answer.likely.clone()).collect();
        likely.sort_by(|a, b| b.0.total_cmp(&a.0));
        answers.retain(|answer| answer.choice.is_some());
        match answers.pop() {
            Some(_) if winners.len() > 1 => self.ask(&winners),
            Some(only) => Ok(Answer { likely, ..only }),
            None => Ok(Answer { choice: None, confidence: 0.0, likely }),
        }
    }

    fn ask(&self, group: &[usize]) -> Result<Answer> {
        let mut criteria: Map<_, _> =
            group.iter().map(|index| (index.to_string(), criterion(self.view, *index).into())).collect();
        criteria.insert(NONE.into(), "None of these controls is the one that the request means".into());
        let instructions = "Choose the control that the request means, for the action.";
        let question = json!({"type": "choice", "instructions": instructions, "criteria": criteria});
        let body =
            self.send(&json!({"model": self.jev.model, "state": self.state, "questions": {"target": question}}))?;
        let answer = &serde_json::from_str::<Value>(&body).unwrap_or_default()["answers"]["target"];
        let offered = |key: &str| key.parse().ok().filter(|index| group.contains(index));
        let choice = answer["choice"].as_str().filter(|choice| *choice == NONE || offered(choice).is_some());
        let choice = choice.ok_or_else(|| unavailable("JEV's answer makes no sense.".into()))?;
        let chances = answer["probabilities"].as_object().into_iter().flatten();
        let mut likely: Vec<_> = chances.filter_map(|(key, chance)| chance.as_f64().zip(offered(key))).collect();
        likely.sort_by(|a, b| b.0.total_cmp(&a.0));
        let confidence = answer["confidence"].as_f64().or(answer["probabilities"][choice].as_f64()).unwrap_or(0.0);
        Ok(Answer { choice: offered(choice), confidence, likely })
    }

    fn send(&self, request: &Value) -> Result<String> {
        let mut fault = String::new();
        for pause in PAUSES {
            self.deadline.sleep(pause)?;
            fault = match (self.post)(&self.jev.url, self.key, request, self.deadline) {
                Ok((200..300, body)) => return Ok(body),
                Ok((status @ 401..=403, _)) => {
                    let message =
                        format!("The gateway refused JEV's key or its billing (HTTP {status}), so JEV is now off.");
                    return Err(unavailable(message).detail("switched_off", true));
                }
                Ok((status @ (408 | 429 | 500..), _)) => format!("HTTP {status}"),
                Ok((status, _)) => return Err(unavailable(format!("JEV answered HTTP {status}."))),
                Err(error) if self.deadline.passed() => return Err(unavailable(error.message.clone())),
                Err(error) => error.message.clone(),
            };
        }
        Err(unavailable(format!("JEV cannot be reached just now: {fault}.")))
    }
}

fn unavailable(message: String) -> Error {
    Code::NotSupported.error(message, "Use a ref or a selector.").kind("jev_unavailable")
}

fn is_private(view: &View, index: usize) -> bool {
    let in_field = view.ancestors(index).any(|outer| view[outer].role.holds_text());
    in_field || view.is_within(index, |node| node.role == Role::MenuBar || node.is(States::SECURE | States::DISABLED))
}

fn controls(view: &View) -> impl Iterator<Item = usize> {
    let usable = |index: &usize| view[*index].is_interactive() || view[*index].is(States::SCROLLS);
    (1..view.len()).filter(usable).filter(|index| view.is_shown(*index) && !is_private(view, *index))
}

/// A control as the classifier reads it: `button Delete (in row Carol Sales)`.
fn criterion(view: &View, index: usize) -> String {
    let label = |index: usize| format!("{} {}", view[index].role, cut(&view[index].name, 80).0).trim_end().to_owned();
    let is_landmark =
        |outer: &usize| *outer != 0 && (!view[*outer].name.is_empty() || view[*outer].role == Role::Toolbar);
    let around = match view.row_of(index) {
        Some(row) => {
            let told = |inner: &usize| {
                *inner != index && view.is_shown(*inner) && !is_private(view, *inner) && !view[*inner].name.is_empty()
            };
            let words: Vec<_> = view.subtree(row).filter(told).map(|inner| view[inner].name.as_str()).collect();
            Some(format!("row {}", cut(&words.join(" "), 120).0))
        }
        None => view.ancestors(index).find(is_landmark).map(label),
    };
    around.map_or(label(index), |around| format!("{} (in {around})", label(index)))
}

fn looks_destructive(label: &str) -> bool {
    let words = format!(" {} ", label.to_lowercase().replace(|character: char| !character.is_alphanumeric(), " "));
    DESTRUCTIVE.split(',').any(|phrase| words.contains(&format!(" {phrase} ")))
}

#[test]
fn destructive_labels_are_told_by_whole_words() {
    assert!(["Delete…", "Move to Trash", "Don’t Save", "BUY NOW", "Sign-out"].into_iter().all(looks_destructive));
    assert!(!["Save", "Sender", "Border", "Display"].into_iter().any(looks_destructive));
}
