//! The agent's guide. `learn` prints it, and the skill is the same text under a heading that says when to read it.

use clap::Args;
use deskhand_engine::{Outcome, TABLE};
use serde_json::json;

pub const PROSE: &str = include_str!("guide.md");

const SKILL: &str = "---
name: desktop
description: See and operate native desktop apps and browser windows in the background with deskhand. Use it to read a window, \
fill in a form, click through an app or check what it shows.
---
";

#[derive(Args)]
pub struct Learn {
    /// Print it as an agent skill, to be saved as desktop/SKILL.md
    #[arg(long)]
    skill: bool,
}

impl Learn {
    pub fn run(self) -> Outcome {
        let text = if self.skill { skill() } else { guide() };
        Outcome::new(json!({"guide": text}), text.trim_end())
    }
}

fn guide() -> String {
    let examples = TABLE
        .iter()
        .filter(|entry| entry.spec.is_tool() && entry.spec.is_step())
        .flat_map(|entry| entry.spec.examples.iter().take(if entry.spec.command.contains(' ') { 1 } else { 2 }));
    let lines: String = examples.map(|example| format!("{example}\n")).collect();
    format!("{PROSE}\n## Commands\n\n```\n{lines}```\n")
}

pub fn skill() -> String {
    format!("{SKILL}\n{}", guide())
}

#[test]
fn the_guide_is_short() {
    assert!(guide().len() < 8000, "{} bytes", guide().len());
}
