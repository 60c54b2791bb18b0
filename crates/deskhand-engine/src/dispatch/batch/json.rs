//! Reads the JSON of a batch, with errors that name the step at fault.

use crate::dispatch::numbers::quote_text_numbers;
use crate::protocol::request::Params;
use deskhand_model::{Code, Result};
use serde_json::Value;

const MAX_BYTES: usize = 1 << 20;
pub const MAX_STEPS: usize = 64;
/// An export has a whole session in it, with waits and checks between its actions.
pub const MAX_REPLAYED_STEPS: usize = 10_000;

pub fn parse(field: &str, text: &str) -> Result<Value> {
    if text.len() > MAX_BYTES {
        return Err(Code::LimitExceeded
            .error("The batch is larger than 1 MiB.", "Send it in parts.")
            .detail("field", field));
    }
    let text = &quote_text_numbers(text.trim_start_matches('\u{feff}'));
    serde_json::from_str(text).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let before: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let step = step_at_end(&text.as_bytes()[..(before + error.column().min(line.len())).min(text.len())]);
        let hint = r#"Write it like [{"op":"click","on":"button:Save"}]."#;
        match step.filter(|_| field == "steps") {
            Some(step) => {
                Code::InvalidArgs.error(format!("Step {step} is not valid JSON: {error}."), hint).detail("step", step)
            }
            None => Code::InvalidArgs.error(format!("The field {field} is not valid JSON: {error}."), hint),
        }
        .detail("field", field)
    })
}

/// For the beginning of a JSON text, the number of the item of its first list in which it breaks off.
fn step_at_end(text: &[u8]) -> Option<usize> {
    let (mut depth, mut step, mut quoted, mut escaped) = (0, 1, false, false);
    for byte in text {
        match byte {
            _ if std::mem::take(&mut escaped) => {}
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'[' => depth += 1,
            b'{' if depth > 0 => depth += 1,
            b']' if depth == 1 => return None,
            b']' | b'}' if depth > 1 => depth -= 1,
            b',' if depth == 1 => step += 1,
            _ => {}
        }
    }
    (depth > 0).then_some(step)
}

/// The items of a list of steps.
pub fn items(list: Value, field: &str, max: usize) -> Result<Vec<Value>> {
    let items = match list {
        Value::Array(items) => items,
        Value::Object(_) => vec![list],
        _ => {
            let hint = r#"Write it like [{"op":"click","on":"button:Save"}]."#;
            return Err(Code::InvalidArgs
                .error(format!("The field {field} is not a list."), hint)
                .detail("field", field));
        }
    };
    limit(items.len(), field, max).map(|()| items)
}

pub fn limit(count: usize, field: &str, max: usize) -> Result<()> {
    if count > max {
        let message = format!("The field {field} has {count} items, and the limit is {max}.");
        return Err(Code::LimitExceeded
            .error(message, "Send them in parts.")
            .detail("step", max + 1)
            .detail("field", field));
    }
    Ok(())
}

/// Some models write an object as a JSON text.
pub fn decoded(item: Value) -> Value {
    let object = item.as_str().and_then(|text| serde_json::from_str(&quote_text_numbers(text)).ok());
    object.map_or(item, Value::Object)
}

pub fn fields(item: Value) -> Result<Params> {
    match decoded(item) {
        Value::Object(fields) => Ok(fields),
        _ => Err(Code::InvalidArgs.error("It is not a JSON object.", "Write it between braces, with named fields.")),
    }
}
