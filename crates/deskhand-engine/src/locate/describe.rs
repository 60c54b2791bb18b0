//! Finds a control from a description in words, by asking JEV, a classifier, to choose among those of the window.
//!
//! What leaves the machine: the app's name, the window's title, the description, and each control's role, label and
//! surroundings. Never a value, a secure field, a disabled control or the menu bar.

use super::target::{Purpose, window};
use crate::context::CallContext;
use crate::protocol::args::Target;
use crate::protocol::spec::SubjectKind;
use crate::services::{Classifier, ClassifierError, ControlQuestion, Ranking};
use crate::settings::JevSettings;
use crate::text::{brief, cut};
use crate::tree::address::Address;
use crate::tree::view::{View, incomplete_read};
use deskhand_model::{Code, Deadline, Error, ErrorKind, Node, Read, Result, Role, States};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

const MIN_CONFIDENCE: f64 = 0.5;
/// Controls in one question. With more, the classifier's answers get worse.
const GROUP_SIZE: usize = 32;
const MAX_CONTROLS: usize = 16 * GROUP_SIZE;
const DESTRUCTIVE: &str = "delete,remove,erase,discard,trash,destroy,wipe,purge,uninstall,reset,overwrite,replace,\
    don t save,without saving,send,post,publish,submit,buy,purchase,pay,order,checkout,check out,transfer,subscribe,\
    unsubscribe,sign out,signout,log out,logout,shut down,shutdown,restart,reboot,quit,format";

pub fn describe(cx: &CallContext, target: &Target, words: &str, purpose: Purpose, cautious: bool) -> Result<Address> {
    let (jev, caller) = (&cx.settings.jev, cx.request.outside_sandbox());
    if !caller.variable("DESKHAND_JEV").map_or(jev.enabled, |switch| switch == "on") {
        let hint = "Use a ref or a selector. The person can set jev.enabled in the config, or DESKHAND_JEV=on.";
        return Err(Code::NotSupported
            .error("Targets by description need JEV, which is off.", hint)
            .kind(ErrorKind::JevOff));
    }
    let key = cx.services.classifier.key(jev, caller, cx.deadline()).map_err(explain)?;
    let key = key.as_deref();
    let account = BuildHasherDefault::<DefaultHasher>::default().hash_one((&jev.url, key));
    if cx.session.state().jev_rejected == Some(account) {
        let hint = "Use a ref or a selector. It is tried again with another key, or after `deskhand session start`.";
        return Err(Code::NotSupported
            .error("JEV switched itself off when the gateway refused it.", hint)
            .kind(ErrorKind::JevOff));
    }
    if key.is_none() && jev.url == JevSettings::default().url {
        let sources = "from `deskhand config credential set jev` or from jev.api_key_command";
        return Err(unavailable(format!("JEV needs a key in {}, {sources}.", jev.api_key_env)));
    }
    cx.session.memory().refs.require_enabled()?;
    let window = window(cx, target, None, purpose)?;
    let view = cx.desktop.trees().read_passive(&window, &Read::default())?;
    if !view.is_complete() {
        return Err(incomplete_read(&view));
    }
    let controls: Vec<_> = controls(&view, cx.spec.subject).map(|index| (index, criterion(&view, index))).collect();
    if controls.len() > MAX_CONTROLS {
        return Err(
            Code::LimitExceeded.error("The window has too many controls to choose from.", "Use a ref or a selector.")
        );
    }
    let (app, title, operation) = (&window.app.name, &window.title, &cx.spec.name());
    let question = ControlQuestion { settings: jev, key, app, window: title, operation, description: words, controls };
    let ranking = rank(cx.services.classifier, &question, cx.deadline());
    if let Err(ClassifierError::Rejected(_)) = ranking {
        cx.session.state().jev_rejected = Some(account);
    }
    let ranking = ranking.map_err(explain)?;
    accept(cx, &view, words, &ranking, cautious)
}

/// Asks about each group of controls, and then about the groups' winners.
fn rank(
    classifier: &dyn Classifier,
    question: &ControlQuestion,
    deadline: &Deadline,
) -> Result<Ranking, ClassifierError> {
    let ask = |controls: &[(usize, String)]| {
        classifier.classify(&ControlQuestion { controls: controls.into(), ..*question }, deadline)
    };
    let mut rankings = std::thread::scope(|scope| {
        let threads: Vec<_> = question.controls.chunks(GROUP_SIZE).map(|group| scope.spawn(|| ask(group))).collect();
        let panicked = |_| ClassifierError::Interrupted(Error::internal("A request to JEV failed."));
        threads.into_iter().map(|thread| thread.join().map_err(panicked)?).collect::<Result<Vec<_>, _>>()
    })?;
    let probabilities = rankings.iter().flat_map(|ranking| ranking.probabilities.clone()).collect();
    rankings.retain(|ranking| ranking.choice.is_some());
    if rankings.len() > 1 {
        let has_won = |(index, _): &&(usize, String)| rankings.iter().any(|ranking| ranking.choice == Some(*index));
        return ask(&question.controls.iter().filter(has_won).cloned().collect::<Vec<_>>());
    }
    Ok(Ranking { probabilities, ..rankings.pop().unwrap_or_default() })
}

fn accept(cx: &CallContext, view: &View, words: &str, ranking: &Ranking, cautious: bool) -> Result<Address> {
    let refuse = |code: Code, kind, why: &str, listed: &[usize]| {
        let rows = cx.session.show_all(view, listed.iter().copied())?;
        let lines: String = rows.iter().map(|row| format!("\n  {row}")).collect();
        let hint = "If one of these is meant, pass its ref; otherwise look with `deskhand see`.";
        Err(code.error(format!("{why}{lines}"), hint).kind(kind).detail("candidates", rows))
    };
    let Some(index) = ranking.choice.filter(|_| ranking.confidence >= MIN_CONFIDENCE) else {
        let mut likely = ranking.probabilities.clone();
        likely.sort_by(|a, b| b.0.total_cmp(&a.0));
        let likely: Vec<_> = likely.iter().take(3).map(|(_, index)| *index).collect();
        let why = format!("No control is clearly {}.", brief(words, 80));
        return refuse(Code::ElementNotFound, ErrorKind::LowConfidence, &why, &likely);
    };
    let chosen = criterion(view, index);
    let identical: Vec<_> =
        controls(view, cx.spec.subject).filter(|other| criterion(view, *other) == chosen).take(10).collect();
    if identical.len() > 1 {
        return refuse(Code::AmbiguousTarget, ErrorKind::Twins, "JEV cannot tell these apart:", &identical);
    }
    if cautious && !view[index].role.holds_text() && looks_destructive(&view[index].name) {
        let why = "A control that looks destructive cannot be chosen by description:";
        return refuse(Code::PolicyDenied, ErrorKind::Destructive, why, &[index]);
    }
    let number = cx.session.show(view, index)?.id.ok_or_else(|| Error::internal("A control has no ref."))?;
    Ok(Address::Ref { number, snapshot: None })
}

fn explain(error: ClassifierError) -> Error {
    match error {
        ClassifierError::Rejected(why) => unavailable(why).detail("switched_off", true),
        ClassifierError::Unavailable(why) => unavailable(why),
        ClassifierError::Interrupted(error) => error,
    }
}

fn unavailable(message: String) -> Error {
    Code::NotSupported.error(message, "Use a ref or a selector.").kind(ErrorKind::JevUnavailable)
}

fn is_private(view: &View, index: usize) -> bool {
    let in_field = view.ancestors(index).any(|outer| view[outer].role.holds_text());
    in_field || view.is_within(index, |node| node.role == Role::MenuBar || node.is(States::SECURE | States::DISABLED))
}

fn controls(view: &View, kind: SubjectKind) -> impl Iterator<Item = usize> {
    (1..view.len()).filter(move |index| fits(&view[*index], kind) && view.is_shown(*index) && !is_private(view, *index))
}

/// "Search" may name both a field and a button, and only one of them can be typed into.
fn fits(node: &Node, kind: SubjectKind) -> bool {
    let is_usable = node.is_interactive() || node.is(States::SCROLLS);
    let is_editable = node.role.holds_text() || node.role == Role::Cell || node.is(States::EDITABLE);
    let is_two_state = node.role.is_two_state() || node.is(States::CHECKABLE | States::TOGGLES_BY_KEY);
    match kind {
        SubjectKind::Any => is_usable,
        SubjectKind::HoldsText => is_usable && (is_editable || node.role == Role::Document),
        SubjectKind::HoldsValue => {
            node.role == Role::List || is_usable && (is_editable || is_two_state || node.role == Role::Slider)
        }
        SubjectKind::Scrolls => {
            node.is(States::SCROLLS | States::MULTILINE) || node.role.is_collection() || node.role == Role::Terminal
        }
    }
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
    assert!(
        ["Delete…", "Move to Trash", "Don’t Save", "BUY NOW", "Sign-out", "Format…", "Logout"]
            .into_iter()
            .all(looks_destructive)
    );
    assert!(!["Save", "Sender", "Border", "Display", "Information"].into_iter().any(looks_destructive));
}
