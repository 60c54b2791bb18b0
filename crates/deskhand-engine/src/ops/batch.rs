use super::prelude::*;
use crate::batch::{Dialect, MOST_BYTES, Observe, Plan, Step};
use crate::params::Params;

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
    /// The steps are this vendor's computer-use actions
    #[arg(long)]
    dialect: Option<Dialect>,
    /// Give every step --foreground
    #[arg(long)]
    foreground: bool,
    #[command(flatten)]
    target: Target,
}

const STEPS: &str = r#"A list of steps, or {"steps": […]} with any of this command's flags as fields. Without it, standard input is read. Each step is {"op": NAME} with that operation's parameters: see `deskhand tools`"#;

impl Op for Batch {
    const SPEC: Spec = Spec {
        command: "batch",
        touches: Touches::Steps,
        offered: Offered::NotAsStep,
        timeout: ACTION_TIME,
        examples: &[
            r#"batch '[{"op":"type","on":"textfield:Name","text":"Ada"},{"op":"click","on":"button:Save"}]' --verify '[{"text":"Saved"}]'"#,
            r#"batch --dialect anthropic --app mousepad '[{"action":"key","text":"ctrl+s"},{"action":"screenshot"}]'"#,
        ],
    };

    /// The object around the steps may hold the other parameters.
    fn expand(mut params: Params) -> Result<Params> {
        let given = match params.remove("steps").filter(|steps| !steps.is_null()) {
            None => return Err(invalid("There are no steps.", "Give a JSON list of them.").detail("field", "steps")),
            Some(Value::String(text)) => parse("steps", &text)?,
            Some(steps) => steps,
        };
        let fields = match given {
            Value::Object(fields) if fields.contains_key("steps") => fields,
            steps => Params::from_iter([("steps".into(), steps)]),
        };
        for (name, value) in fields {
            if params.insert(name.clone(), value).is_some() {
                let message = format!("{} is given both as a flag and in the JSON.", brief(&name, 40));
                return Err(invalid(message, "Leave one of them out.").detail("field", name));
            }
        }
        Ok(params)
    }

    fn check(&self) -> Result<Duration> {
        // Only the run knows where the pointer is, and any place will do for a check.
        Ok(self.plan(Some([0, 0]))?.time())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let plan = self.plan(cx.session().cursor)?;
        plan.run(cx)
    }
}

impl Batch {
    fn plan(&self, cursor: Option<[i32; 2]>) -> Result<Plan> {
        let json = |field, text: &Option<Json>| text.as_ref().map_or(Ok(json!([])), |Json(text)| parse(field, text));
        let steps = match self.dialect {
            Some(dialect) => dialect.steps(json("steps", &self.steps)?, cursor)?,
            None => Step::all(json("steps", &self.steps)?)?,
        };
        let predicates = Step::predicates(json("verify", &self.verify)?)?;
        Plan::new(steps, predicates, &self.target, self.foreground, self.keep_going, self.observe.unwrap_or_default())
    }
}

fn parse(field: &str, text: &str) -> Result<Value> {
    if text.len() > MOST_BYTES {
        return Err(Code::LimitExceeded
            .error("The batch is larger than 1 MiB.", "Send it in parts.")
            .detail("field", field));
    }
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let before: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let step = steps_begun(&text.as_bytes()[..(before + error.column().min(line.len())).min(text.len())]);
        let hint = r#"Write it like [{"op":"click","on":"button:Save"}]."#;
        match step.filter(|_| field == "steps") {
            Some(step) => invalid(format!("Step {step} is not valid JSON: {error}."), hint).detail("step", step),
            None => invalid(format!("The field {field} is not valid JSON: {error}."), hint),
        }
        .detail("field", field)
    })
}

/// Which item of the first list this beginning of a JSON text ends in, if it ends in that list.
fn steps_begun(text: &[u8]) -> Option<usize> {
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

#[cfg(test)]
mod tests {
    use crate::op::Entry;
    use crate::op::Spec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    fn refusal(params: Value) -> Option<deskhand_model::Error> {
        Entry::named("batch", Spec::is_tool).unwrap().parse(params.as_object().unwrap()).err()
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
