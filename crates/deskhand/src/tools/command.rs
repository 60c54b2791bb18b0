//! `deskhand tools`.

use super::{Set, Tool};
use crate::calling::Calling;
use crate::cli::{self, Done};
use clap::Subcommand;
use deskhand_engine::{Entry, Front, Outcome, TABLE};
use deskhand_model::{Code, Result};
use serde_json::{Value, json};
use std::process::ExitCode;

#[derive(Subcommand)]
pub enum Order {
    /// Show the parameters of a tool or a batch step
    Describe {
        /// Such as click, app_launch or desktop_act
        name: String,
    },
    /// Call one of the three tools as a model would, with JSON arguments on standard input, and print the MCP result
    Call {
        /// desktop_observe, desktop_act or desktop_driver
        name: String,
        /// Allow input through the person's own pointer and keyboard
        #[arg(long)]
        allow_foreground: bool,
    },
}

impl Order {
    pub fn run(order: Option<Self>, calling: Calling) -> Result<Done> {
        let core = Set::Core.tools()?;
        let operations = || TABLE.iter().filter(|entry| entry.spec.is_tool() || entry.spec.is_step());
        Ok(match order {
            None => {
                let lines: Vec<_> =
                    operations().map(|entry| format!("{:<22}{}", entry.spec.name(), entry.summary())).collect();
                let text = format!(
                    "{}\n\nEach is a batch step or an MCP tool; `deskhand tools describe NAME` shows its parameters.",
                    lines.join("\n")
                );
                Outcome::new(json!({"tools": operations().map(Tool::of).collect::<Vec<_>>(), "core_tools": core}), text)
                    .into()
            }
            Some(Self::Describe { name }) => {
                let of_table = || {
                    Entry::named(&name.replace([' ', '-'], "_"), |spec| spec.is_tool() || spec.is_step()).map(Tool::of)
                };
                let tool = core.into_iter().find(|tool| tool.name == name).map_or_else(of_table, Ok)?;
                Outcome::new(
                    json!(tool),
                    format!("{}: {}{}", tool.name, tool.description, outline(&tool.input_schema, 1)),
                )
                .into()
            }
            Some(Self::Call { name, allow_foreground }) => {
                let arguments = serde_json::from_str(&cli::input()?).map_err(|error| {
                    Code::InvalidArgs
                        .error(format!("The arguments are no JSON object: {error}."), "Give {} if there are none.")
                })?;
                let calling = Calling { front: Front::Agent { foreground: allow_foreground }, ..calling };
                let result = super::call(&calling, Set::Core, &name, arguments, None);
                cli::print(&result.to_string());
                Done::Exited(ExitCode::from(u8::from(result["isError"] == true)))
            }
        })
    }
}

fn outline(schema: &Value, depth: usize) -> String {
    let line = |(name, property): (&String, &Value)| {
        let choices: Vec<_> = property["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let kind =
            if choices.is_empty() { property["type"].as_str().unwrap_or_default().into() } else { choices.join("|") };
        let required = schema["required"].as_array().is_some_and(|required| required.iter().any(|own| own == name));
        let about = property["description"].as_str().map(|about| format!(": {about}")).unwrap_or_default();
        format!(
            "\n{}{name} ({kind}{}){about}{}",
            "  ".repeat(depth),
            if required { ", required" } else { "" },
            outline(&property["items"], depth + 1)
        )
    };
    schema["properties"].as_object().into_iter().flatten().map(line).collect()
}
