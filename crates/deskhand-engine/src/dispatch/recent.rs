//! Words an action that has ended for the desktop's list of latest actions.

use super::reply::Finished;
use crate::activity::{RecentAction, VERSION};
use crate::context::CallContext;
use crate::op::Entry;
use crate::protocol::params::role_of;
use crate::protocol::request::Params;
use crate::protocol::role::ParamRole;
use crate::text::{brief, cut, escaped, plural, word};
use crate::trace::record::RecordedChange;
use crate::trace::redact::Redactor;
use serde_json::Value;

const MAX_CHANGES: usize = 3;

pub fn describe(cx: &CallContext, entry: &Entry, params: &Params, finished: &Finished) -> RecentAction {
    let (summary, command, mut memory) = (&finished.outcome.summary, entry.command(), cx.session.memory());
    let mut redactor = Redactor { keeps_text: false, secrets: &mut memory.typed };
    let (mut params, any_redacted) = redactor.params(&command, params, false);
    let element = redactor.text(&cx.record.borrow().element);
    // The element's label says more than the address that found it.
    params.retain(|name, _| {
        element.is_empty() || !matches!(role_of(&command, name), ParamRole::Element | ParamRole::Place)
    });
    let words = [entry.spec.command.into(), element].into_iter().chain(params.iter().map(param));
    let call = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let (call, missing) = cut(&call, 300);
    let detail = match (&summary.error, &finished.window) {
        // A message may quote a part of a parameter.
        (Some(error), _) if any_redacted => error.code.to_string(),
        (Some(error), _) => escaped(&redactor.text(first_line(&error.message)), false),
        (None, Some(window)) => format!("in {}", brief(&redactor.text(&window.title), 80)),
        (None, None) => String::new(),
    };
    let listed = summary.changes.iter().take(MAX_CHANGES).map(|row| change(&redactor.change(row)));
    let more = summary.changes.len().checked_sub(MAX_CHANGES).filter(|count| *count > 0);
    RecentAction {
        version: VERSION,
        time: format!("{:.3}", jiff::Timestamp::now()),
        call: if missing == 0 { call.into() } else { format!("{call}…") },
        success: finished.exit == 0,
        effect: summary.effect.map(|effect| effect.to_string()).unwrap_or_default(),
        detail,
        changes: listed.chain(more.map(|count| format!("and {}", plural(count, "more change")))).collect(),
    }
}

/// Without the heading of a list that follows, as in "Nothing matches. Nearest:".
fn first_line(message: &str) -> &str {
    let line = message.lines().next().unwrap_or_default();
    line.rfind(". ").filter(|_| line.ends_with(':')).map_or(line, |end| &line[..=end])
}

fn param((name, value): (&String, &Value)) -> String {
    match value {
        Value::Bool(true) => word(name),
        Value::Bool(false) => String::new(),
        Value::Array(items) if items.len() == 1 => param((name, &items[0])),
        Value::String(text) => format!("{}={}", word(name), word(text)),
        other => format!("{}={}", word(name), escaped(&other.to_string(), false)),
    }
}

fn change(RecordedChange { change, role, name, states, .. }: &RecordedChange) -> String {
    let name = (!name.is_empty()).then(|| brief(name, 60));
    [format!("{change} {role}")].into_iter().chain(name).chain(states.iter().cloned()).collect::<Vec<_>>().join(" ")
}
