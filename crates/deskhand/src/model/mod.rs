//! Models behind Anthropic's Messages API or Chat Completions. A conversation is kept in neither's terms, so that it
//! can go on with either.

mod anthropic;
mod choice;
mod openai;

pub use choice::{Choice, built_in};

use crate::http::{self, Answer};
use crate::tools::Tool;
use deskhand_engine::{Api, brief};
use deskhand_model::{CANCEL_POLL, Code, Deadline, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::Duration;

const MOST_TRIES: u32 = 5;
/// Doubled for each further try, unless the server names a time.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

pub struct Model {
    pub provider: String,
    pub name: String,
    api: Api,
    base_url: String,
    key: Option<String>,
    pub key_variable: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum Turn {
    User(Content),
    Model(Said),
    /// The result of one call.
    Tool {
        id: String,
        failed: bool,
        #[serde(flatten)]
        content: Content,
    },
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Content {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Image {
    #[serde(alias = "mimeType")]
    mime_type: String,
    /// Base64.
    data: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Said {
    pub text: String,
    pub calls: Vec<Call>,
    /// Anthropic's signed reasoning, which must come back as it is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    thinking: Vec<Value>,
    /// Why the answer is not whole, if it is not.
    #[serde(skip)]
    pub cut: Option<String>,
    /// Read and written.
    #[serde(skip)]
    pub tokens: [u64; 2],
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// An object, or else the text that should have been one.
    pub arguments: Value,
}

pub struct Prompt<'a> {
    pub system: &'a str,
    pub tools: &'a [Tool],
    pub turns: &'a [Turn],
}

impl Content {
    pub fn of(text: impl Into<String>) -> Self {
        Self { text: text.into(), images: Vec::new() }
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

impl Model {
    /// One question, with no tools.
    pub fn answer(&self, question: Content, deadline: &Deadline) -> Result<String> {
        let prompt =
            Prompt { system: "Answer briefly, from what you are shown.", tools: &[], turns: &[Turn::User(question)] };
        Ok(self.ask(&prompt, deadline, &|_| {})?.text)
    }

    /// `tell` hears of each wait before another try.
    pub fn ask(&self, prompt: &Prompt, deadline: &Deadline, tell: &dyn Fn(&str)) -> Result<Said> {
        let mut tries = 0;
        loop {
            tries += 1;
            let (error, passing, asked) = match self.post(prompt, deadline)? {
                Ok(answer) if answer.status == 200 => return self.read(&answer.body),
                Ok(answer) => {
                    let passing =
                        matches!(answer.status, 408 | 409 | 429 | 500..) && !answer.body.contains("insufficient_quota");
                    (self.refusal(&answer), passing, answer.retry_after)
                }
                Err(error) => {
                    let message = format!("{} cannot be reached: {}.", self.server(), self.without_key(&error.message));
                    let error = Code::ActionFailed.error(message, "Check that its server is running, and its address.");
                    (error.kind("provider_unreachable"), tries < 3, None)
                }
            };
            let pause = asked.unwrap_or(FIRST_PAUSE * 2u32.pow(tries - 1));
            if !passing || tries == MOST_TRIES {
                return Err(error);
            }
            if pause > LONGEST_PAUSE.min(deadline.left()) {
                return Err(error.hinted(format!("It asks for a wait of {}s; try again then.", pause.as_secs())));
            }
            tell(&format!("{} Trying again in {:.1}s.", error.message, pause.as_secs_f64()));
            deadline.sleep(pause)?;
        }
    }

    /// The outer error is a cancel. A request cannot be interrupted, so it is left behind on its thread.
    fn post(&self, prompt: &Prompt, deadline: &Deadline) -> Result<Result<Answer>> {
        let (base, key) = (self.base_url.trim_end_matches('/'), self.key.as_deref());
        let (url, headers, body) = match self.api {
            Api::Anthropic => (anthropic::url(base), anthropic::headers(key), anthropic::request(&self.name, prompt)),
            Api::Openai => (openai::url(base), http::bearer(key), openai::request(&self.name, prompt)),
        };
        let own = deadline.clone();
        let request = std::thread::spawn(move || http::post(&url, &headers, &body, &own));
        deadline.until(CANCEL_POLL / 10, || Ok(request.is_finished()))?.then_some(()).ok_or_else(Deadline::timeout)?;
        request.join().map_err(|_| Error::internal("The request failed inside deskhand."))
    }

    fn read(&self, body: &str) -> Result<Said> {
        let reply = serde_json::from_str(&self.without_key(body)).unwrap_or_default();
        let said = match self.api {
            Api::Anthropic => anthropic::said(&reply),
            Api::Openai => openai::said(&reply),
        };
        said.ok_or_else(|| {
            let message = format!("{} gave no model's answer: {}", self.server(), brief(&self.without_key(body), 200));
            Code::ActionFailed.error(message, "Check its address, and which API it speaks.").kind("provider")
        })
    }

    fn refusal(&self, answer: &Answer) -> Error {
        let body = self.without_key(&answer.body);
        let error = serde_json::from_str::<Value>(&body).unwrap_or_default().get("error").cloned().unwrap_or_default();
        let why = error["message"].as_str().or(error.as_str()).unwrap_or(&body);
        let (code, hint) = match answer.status {
            401 | 403 => (
                Code::PermDenied,
                choice::key_hint(&self.provider, self.key_variable.as_deref())
                    + " With --base-url, pass --provider too.",
            ),
            404 => (Code::InvalidArgs, "Check --model, and the address, which usually ends in /v1.".into()),
            402 | 413 | 429 => (Code::LimitExceeded, "Check your account's limits, or try again later.".into()),
            500.. => (Code::ActionFailed, "Try again later.".into()),
            _ => (Code::ActionFailed, "Check that the model takes tools and pictures.".into()),
        };
        let message = format!("{} answered {}: {}.", self.server(), answer.status, brief(why, 400));
        code.error(message, hint).kind("provider").detail("status", answer.status)
    }

    fn server(&self) -> String {
        format!("The model's server at {}", brief(&self.base_url, 100))
    }

    /// A server may repeat the key that it was sent. A local one is often given a dummy, too short to look for.
    fn without_key(&self, text: &str) -> String {
        self.key.as_ref().filter(|key| key.len() >= 8).map_or(text.into(), |key| text.replace(key, "[key]"))
    }
}
