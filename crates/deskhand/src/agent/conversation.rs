//! An agent's conversation, which is saved after every turn so that it can be resumed after any end.

use crate::config::Place;
use crate::desktop;
use crate::model::{Choice, Content, Turn};
use deskhand_engine::brief;
use deskhand_engine::files::{self, Shelf};
use deskhand_model::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
const MOST_IMAGES: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct Conversation {
    version: u32,
    pub id: String,
    /// As it was asked for. A key is never here.
    pub choice: Choice,
    pub turns: Vec<Turn>,
}

fn folder() -> PathBuf {
    Shelf::Conversations.within(&Place::own().state)
}

/// The ids and files, the one that was used last coming first.
pub fn stored() -> Vec<(String, PathBuf)> {
    let own = |(name, path): (String, _)| {
        Some((name.strip_suffix(".json").filter(|id| files::is_fresh_name(id))?.to_owned(), path))
    };
    let mut all: Vec<(_, PathBuf)> = files::entries(&folder()).into_iter().filter_map(own).collect();
    all.sort_by_cached_key(|(_, path)| std::cmp::Reverse(path.metadata().and_then(|file| file.modified()).ok()));
    all
}

impl Conversation {
    pub fn new(choice: Choice) -> Self {
        Self { version: VERSION, id: files::fresh_name(), choice, turns: Vec::new() }
    }

    /// The one of this id, or else the latest.
    pub fn find(id: Option<&str>) -> Result<Self> {
        let (_, path) =
            stored().into_iter().find(|(own, _)| id.is_none_or(|id| id == own || id == "latest")).ok_or_else(|| {
                let message = format!(
                    "There is no agent session{}.",
                    id.map(|id| format!(" {}", brief(id, 60))).unwrap_or_default()
                );
                Code::InvalidArgs.error(
                    message,
                    "`deskhand agent sessions` lists them. To say more to the last one: `agent resume latest MESSAGE`.",
                )
            })?;
        Self::read(&path)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let stored: Value =
            std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        if stored["version"].as_u64() > Some(VERSION.into()) {
            return Err(Code::NotSupported
                .error(format!("A later deskhand wrote {}.", files::shown(path)), "Resume it with that version."));
        }
        serde_json::from_value(stored).map_err(|_| {
            Code::InvalidArgs
                .error(format!("{} is damaged.", files::shown(path)), "Start again with `deskhand agent run`.")
        })
    }

    pub fn save(&self) -> Result<()> {
        desktop::replace(
            &folder().join(format!("{}.json", self.id)),
            &serde_json::to_vec(self).map_err(Error::internal)?,
        )
    }

    pub fn task(&self) -> &str {
        if let Some(Turn::User(first)) = self.turns.first() { &first.text } else { "" }
    }

    pub fn steps(&self) -> usize {
        self.turns.iter().filter(|turn| matches!(turn, Turn::Model(_))).count()
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.turns.last(), Some(Turn::Model(said)) if said.calls.is_empty())
    }

    /// Gives a result to each call that has none, since every API insists on one.
    pub fn close_calls(&mut self, why: &str) {
        let answered = self.turns.iter().rev().take_while(|turn| matches!(turn, Turn::Tool { .. })).count();
        let open = match self.turns.iter().rev().nth(answered) {
            Some(Turn::Model(said)) => said.calls.iter().skip(answered).map(|call| call.id.clone()).collect(),
            _ => Vec::new(),
        };
        self.turns.extend(open.into_iter().map(|id| Turn::Tool { id, failed: true, content: Content::of(why) }));
    }

    /// An old screenshot costs as much as a new one, and shows what no longer holds.
    pub fn prune(&mut self) {
        let mut room = MOST_IMAGES;
        for turn in self.turns.iter_mut().rev() {
            if let Turn::Tool { content, .. } = turn {
                let dropped = content.images.drain(..content.images.len().saturating_sub(room)).count();
                room -= content.images.len();
                content.text.extend((dropped > 0).then_some("\n(an old picture was removed)"));
            }
        }
    }
}
