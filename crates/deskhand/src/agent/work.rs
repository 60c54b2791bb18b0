//! The loop: ask the model, run its calls, and tell the person, until it has no more to call.

use super::Leash;
use super::conversation::Conversation;
use crate::calling::Calling;
use crate::cli::progress::{self, Interrupt};
use crate::model::{Call, Content, Model, Prompt, Said, Turn};
use crate::tools::{self, Set, Tool};
use deskhand_engine::{Outcome, brief, escaped, indented, plural};
use deskhand_model::{Code, Deadline, Error, Result};
use serde_json::{Value, json};
use std::time::Duration;

const ANSWER_TIME: Duration = Duration::from_secs(600);
const ROLE: &str = "You operate the apps of a person's desktop for them, while they keep working at it. You have no shell: \
                    use the tools that the guide below names. Say that a thing was done only if a result shows it. When \
                    the task is done, or you cannot or should not go on, answer in a few plain sentences and call no tool.";

pub struct Work {
    pub conversation: Conversation,
    pub model: Model,
    pub calling: Calling,
    pub leash: Leash,
    pub interrupt: Interrupt,
}

#[derive(Default)]
struct Tally {
    steps: u32,
    tokens: [u64; 2],
    answer: String,
    /// What a dry run stopped short of.
    planned: Vec<Call>,
}

impl Work {
    /// Goes on with a new message, or else from where the conversation stopped.
    pub fn run(&mut self, message: Option<String>) -> Result<Outcome> {
        self.conversation
            .close_calls("The agent was cut off, so this call may or may not have run. Look before you repeat it.");
        self.conversation.turns.extend(message.map(|text| Turn::User(Content::of(text))));
        let (mut tally, tools) = (Tally::default(), Set::Core.tools()?);
        let ended = self.save().and_then(|()| self.steps(&tools, &mut tally));
        let (id, [read, written]) = (&self.conversation.id, tally.tokens);
        let mut data = json!({
            "answer": tally.answer, "steps": tally.steps, "provider": self.model.provider, "model": self.model.name,
            "usage": {"input_tokens": read, "output_tokens": written},
        });
        let mut text = indented(tally.answer.trim()).replace("\n  ", "\n");
        let kept = if self.leash.dry_run {
            data["planned"] =
                tally.planned.iter().map(|call| json!({"tool": call.name, "arguments": call.arguments})).collect();
            let planned = tally.planned.iter().map(|call| {
                format!("\nwould call {} {}", escaped(&call.name, false), escaped(&call.arguments.to_string(), false))
            });
            text.extend(planned);
            "dry run: nothing was sent".into()
        } else {
            data["session"] = id.as_str().into();
            data["trace"] = self.calling.session.as_str().into();
            let elsewhere =
                (self.calling.session != *id).then(|| format!(", traced as {}", brief(&self.calling.session, 60)));
            format!("session {id}{}", elsewhere.unwrap_or_default())
        };
        text.push_str(&format!(
            "\n({kept}; {}, {read} tokens in, {written} out)",
            plural(tally.steps as usize, "step")
        ));
        let outcome = Outcome::new(data, text.trim_start());
        Ok(match ended {
            Ok(()) => outcome,
            Err(error) if self.leash.dry_run => outcome.failed(error),
            Err(error) => {
                let first = if error.is_kind("cancelled") { String::new() } else { format!("{} ", error.hint) };
                outcome.failed(error.hinted(format!("{first}Go on with `deskhand agent resume {id}`.")))
            }
        })
    }

    fn save(&self) -> Result<()> {
        if self.leash.dry_run { Ok(()) } else { self.conversation.save() }
    }

    fn steps(&mut self, tools: &[Tool], tally: &mut Tally) -> Result<()> {
        let system = format!("{ROLE}\n\n{}", crate::guide::PROSE);
        while tally.steps < self.leash.max_steps {
            let said = self.ask(&system, tools)?;
            tally.steps += 1;
            tally.tokens = [tally.tokens[0] + said.tokens[0], tally.tokens[1] + said.tokens[1]];
            if let Some(why) = &said.cut {
                // Its last call may be half written.
                tally.answer = said.text.clone();
                return Err(Code::ActionFailed
                    .error(format!("The model stopped early: {}.", brief(why, 60)), "Ask for less at a time."));
            }
            self.conversation.turns.push(Turn::Model(said.clone()));
            self.save()?;
            if said.calls.is_empty() || (self.leash.dry_run && said.calls.iter().any(acts)) {
                (tally.answer, tally.planned) = (said.text, said.calls);
                return Ok(());
            }
            progress::say(indented(said.text.trim()).trim_start_matches('\n'));
            self.perform(&said, tally.steps)?;
        }
        let message = format!("The task is not done after {}.", plural(tally.steps as usize, "step"));
        Err(Code::LimitExceeded.error(message, "Raise --max-steps.").kind("max_steps"))
    }

    fn ask(&mut self, system: &str, tools: &[Tool]) -> Result<Said> {
        self.conversation.prune();
        let (spinner, deadline) = (
            progress::spinner(escaped(&self.model.name, false)),
            Deadline::new(ANSWER_TIME, self.interrupt.cancelled()),
        );
        deadline.check()?;
        let prompt = Prompt { system, tools, turns: &self.conversation.turns };
        self.model.ask(&prompt, &deadline, &|news| spinner.suspend(|| progress::say(news)))
    }

    fn perform(&mut self, said: &Said, step: u32) -> Result<()> {
        for call in said.calls.iter().take_while(|_| !self.interrupt.is_raised()) {
            progress::say(&format!("[{step}] {}", gist(call)));
            let result = match call.arguments.as_object() {
                Some(arguments) => tools::call(
                    &self.calling,
                    Set::Core,
                    &call.name,
                    arguments.clone(),
                    Some(self.interrupt.cancelled()),
                ),
                None => {
                    json!({"isError": true, "content": [{"text": "The arguments are no JSON object, so nothing was sent."}]})
                }
            };
            let parts = result["content"].as_array().map(Vec::as_slice).unwrap_or_default();
            let text = result["content"][0]["text"].as_str().unwrap_or_default();
            let images =
                parts.iter().skip(1).map(|image| serde_json::from_value(image.clone())).collect::<Result<_, _>>();
            let code =
                result["error"]["code"].as_str().filter(|code| !text.lines().next().unwrap_or_default().contains(code));
            progress::say(&format!(
                "    {:.160} {}",
                text.lines().next().unwrap_or_default(),
                code.unwrap_or_default()
            ));
            let content = Content { text: text.into(), images: images.map_err(Error::internal)? };
            self.conversation.turns.push(Turn::Tool {
                id: call.id.clone(),
                failed: result["isError"] == true,
                content,
            });
            self.save()?;
        }
        self.conversation.close_calls("The person stopped the agent before this call, so nothing was sent.");
        self.save()
    }
}

fn acts(call: &Call) -> bool {
    let arguments = call.arguments.as_object().cloned().unwrap_or_default();
    Set::Core.resolve(&call.name, arguments).is_ok_and(|(entry, _)| entry.spec.acts())
}

/// What a call does and where, without the text that it types, which may be a password.
fn gist(call: &Call) -> String {
    let named = |fields: &Value| {
        let words = ["tool", "action", "op", "app", "name", "on", "path", "label"]
            .iter()
            .filter_map(|field| fields[*field].as_str());
        words.collect::<Vec<_>>().join(" ")
    };
    let steps: Vec<_> = call.arguments["steps"].as_array().into_iter().flatten().map(named).collect();
    format!(
        "{:.200}",
        escaped(
            format!("{} {} {}", call.name, named(&call.arguments), steps.join(", ")).replace("  ", " ").trim(),
            false
        )
    )
}
