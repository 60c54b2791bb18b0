//! Runs many operations as one call.

mod dialect;
mod inputs;
mod json;
mod observation;
mod plan;
mod report;
mod routing;
mod step;

use super::lookup;
use crate::context::CallContext;
use crate::op::{Entry, Op};
use crate::protocol::args::Target;
use crate::protocol::params::items_mut;
use crate::protocol::placeholder::REPLAY_VERSION;
use crate::protocol::request::Params;
use crate::protocol::role::NotInCoreTools;
use crate::protocol::spec::{Exposure, OpKind, Spec};
use crate::protocol::values::{Foreground, Json, TypedText};
use crate::text::brief;
use clap::{ArgAction, Args};
use deskhand_model::{Code, Platform, Result};
use dialect::Dialect;
use inputs::Inputs;
use observation::Observe;
use plan::Plan;
use report::BatchReport;
use serde_json::{Value, json};
use std::time::Duration;
use step::Step;

/// Run steps in order, check predicates, and show once what changed. All steps are validated before the first runs
#[derive(Args)]
pub struct Batch {
    /// Each step is {"op": NAME} with that operation's parameters
    #[arg(value_name = "JSON", long_help = STEPS)]
    steps: Option<Json>,
    /// Predicates that must hold afterwards, as in [{"text":"Saved"}]
    #[arg(long, value_name = "JSON")]
    verify: Option<Json>,
    /// What to show at the end [default: diff]
    #[arg(long)]
    observe: Option<Observe>,
    /// Go on after a step has failed
    #[arg(long)]
    keep_going: bool,
    /// The text for an input that steps name, as those of `trace export` do; may be given again
    #[arg(long, value_name = "NAME=TEXT", add = NotInCoreTools)]
    input: Vec<TypedText>,
    /// The version of an exported batch, which may have more steps than others
    #[arg(long, hide = true)]
    replay: Option<u32>,
    /// The steps are this vendor's computer-use actions
    #[arg(long, add = NotInCoreTools)]
    dialect: Option<Dialect>,
    /// Give every step --foreground
    #[arg(long, action = ArgAction::SetTrue, add = NotInCoreTools)]
    foreground: Foreground,
    #[command(flatten)]
    target: Target,
}

const STEPS: &str = r#"A list of steps, or {"steps": […]} with any of this command's flags as fields. Without it, standard input is read. Each step is {"op": NAME} with that operation's parameters: see `deskhand tools`"#;

impl Op for Batch {
    const SPEC: Spec = Spec {
        kind: OpKind::Batch,
        exposure: Exposure::NotAsStep,
        ..Spec::action(
            "batch",
            &[
                r#"batch '[{"op":"type","on":"textfield:Name","text":"Ada"},{"op":"click","on":"button:Save"}]' --verify '[{"text":"Saved"}]'"#,
                r#"batch --dialect anthropic --app mousepad '[{"action":"key","text":"ctrl+s"},{"action":"screenshot"}]'"#,
            ],
        )
    };
    type Output = BatchReport;

    /// The object around the steps may hold the other parameters.
    fn expand(mut params: Params) -> Result<Params> {
        let given = match params.remove("steps").filter(|steps| !steps.is_null()) {
            None => {
                return Err(Code::InvalidArgs
                    .error("There are no steps.", "Give a JSON list of them.")
                    .detail("field", "steps"));
            }
            Some(Value::String(text)) => json::parse("steps", &text)?,
            Some(steps) => steps,
        };
        let fields = match given {
            Value::Object(fields) if fields.contains_key("steps") => Entry::of::<Self>().coerce(fields),
            steps => Params::from_iter([("steps".into(), steps)]),
        };
        for (name, value) in fields {
            if params.insert(name.clone(), value).is_some() {
                let message = format!("{} is given both as a flag and in the JSON.", brief(&name, 40));
                return Err(Code::InvalidArgs.error(message, "Leave one of them out.").detail("field", name));
            }
        }
        Ok(params)
    }

    fn check(&self) -> Result<Duration> {
        // Only the run knows where the pointer is, and any place will do for a check.
        Ok(self.plan(Some([0, 0]), Platform::default())?.time())
    }

    fn run(self, cx: &CallContext) -> Result<BatchReport> {
        let cursor = cx.session.state().cursor;
        self.plan(cursor, cx.platform())?.run(cx)
    }
}

impl Batch {
    /// Visits the parameters of each step and predicate, which it leaves as JSON and not as text. A vendor's actions are
    /// skipped.
    pub fn for_each_step(params: &mut Params, mut visit: impl FnMut(&Entry, &mut Params) -> Result<()>) -> Result<()> {
        *params = Self::expand(std::mem::take(params))?;
        for (field, implied) in [("steps", None), ("verify", Some(lookup::assertion()))] {
            let Some(list) = params.get_mut(field) else { continue };
            if let Value::String(text) = list {
                *list = json::parse(field, text)?;
            }
            for item in items_mut(list) {
                *item = json::decoded(item.take());
                let Some(fields) = item.as_object_mut() else { continue };
                if let Some(entry) = implied.or_else(|| step::entry_named(fields.get("op")).ok()) {
                    let op = fields.shift_remove("op").map(|op| ("op".into(), op));
                    *fields = entry.coerce(std::mem::take(fields));
                    visit(entry, fields)?;
                    fields.extend(op);
                }
            }
        }
        Ok(())
    }

    fn plan(&self, cursor: Option<[i32; 2]>, platform: Platform) -> Result<Plan> {
        let json = |field, text: &Option<Json>| text.as_ref().map_or(Ok(json!([])), |text| json::parse(field, text));
        if self.replay > Some(REPLAY_VERSION) {
            return Err(Code::NotSupported.error("A later deskhand exported this batch.", "Run it with that version."));
        }
        let (mut steps, mut predicates) = (json("steps", &self.steps)?, json("verify", &self.verify)?);
        let mut inputs = Inputs::new(&self.input)?;
        [&mut steps, &mut predicates].into_iter().for_each(|list| inputs.fill(list));
        inputs.finish()?;
        let steps = match self.dialect {
            Some(dialect) => dialect.steps(steps, cursor, platform)?,
            None => Step::all(steps, if self.replay.is_some() { json::MAX_REPLAYED_STEPS } else { json::MAX_STEPS })?,
        };
        let predicates = Step::predicates(predicates)?;
        Plan::new(steps, predicates, &self.target, self.foreground, self.keep_going, self.observe.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn refusal(params: Value) -> Option<deskhand_model::Error> {
        const { &Entry::of::<Batch>() }.parse(params.as_object().unwrap()).err()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn a_fault_is_blamed_on_its_step(texts in prop::collection::vec(r#"[a\[\]{},"\\é]{1,6}"#, 1..6), pick in any::<prop::sample::Index>(), fault in 0..4usize) {
            let mut steps: Vec<_> = texts.iter().map(|text| json!({"op": "type", "text": text}).to_string()).collect();
            let batch = |steps: &[String]| json!({"steps": format!("{{\"steps\": [\n{}\n]}}", steps.join(",\n"))});
            prop_assert!(refusal(batch(&steps)).is_none());
            let faults = [(r#"{"op":"type",text:1}"#, "steps"), (r#"{"op":"tpye"}"#, "op"), (r#"{"op":"type","txet":"a"}"#, "txet"), (r#"{"op":"click","at":"1"}"#, "at")];
            let broken = pick.index(steps.len());
            steps[broken] = faults[fault].0.into();
            let error = refusal(batch(&steps)).unwrap();
            prop_assert_eq!((&error.details["step"], &error.details["field"]), (&json!(broken + 1), &json!(faults[fault].1)));
        }
    }
}
