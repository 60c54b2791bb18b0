use super::prelude::*;
use crate::action::typing::{TypingMode, normalize};
use crate::action::{secret_guard, secret_values, values};
use crate::protocol::request::Params;

/// Type text into an element, or into the one that has the window's focus
#[derive(Args)]
pub struct Type {
    /// The text, taken literally; a real newline or tab acts as that key
    #[arg(allow_negative_numbers = true, required_unless_present_any = [STDIN, "clear", "secret"])]
    text: Option<TypedText>,
    /// Read the text from standard input, which keeps it out of the process list
    #[arg(id = STDIN, long, conflicts_with = "text")]
    stdin: bool,
    /// Type the secret that the person has stored under this name, in place of text
    #[arg(long, value_name = "NAME", conflicts_with_all = [STDIN, "text"])]
    secret: Option<Name>,
    /// Replace what is there
    #[arg(long)]
    clear: bool,
    /// Press Return afterwards, if the text arrived
    #[arg(long = "return", id = "return")]
    submit: bool,
    /// Pause after each key
    #[arg(long, value_name = "TIME", value_parser = duration, conflicts_with = "wpm")]
    delay: Option<Duration>,
    /// Typing speed in words per minute
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), add = NotInSteps)]
    wpm: Option<u32>,
    #[command(flatten)]
    element: ElementArgs,
    #[command(flatten)]
    action_args: ActionArgs,
    #[command(flatten)]
    target: Target,
}

impl Op for Type {
    const SPEC: Spec = Spec::action(
        "type",
        &["type 'café 日本語' --on textfield:Name", "type 'example.org' --on e7 --clear --return"],
    )
    .on(SubjectKind::HoldsText);
    type Output = InputReport;

    /// A model that fills in every field gives an empty text beside a secret.
    fn expand(mut params: Params) -> Result<Params> {
        if params.contains_key("secret") && params.get("text").is_some_and(|text| text == "") {
            params.shift_remove("text");
        }
        Ok(params)
    }

    fn check(&self) -> Result<Duration> {
        self.element.check()?;
        /// A password manager may have to be unlocked, and a page is checked before each key.
        const SECRET_TIME: Duration = Duration::from_secs(40);
        const SECRET_KEYS: u32 = 100;
        let for_secret = self.secret.as_ref().map(|_| SECRET_TIME + self.delay() * SECRET_KEYS);
        Ok(self.action_args.time() + self.normalized_text()?.1 + for_secret.unwrap_or_default())
    }

    fn permit(&self, cx: &CallContext) -> Result<()> {
        self.secret.iter().try_for_each(|name| cx.settings.secrets.named(name).map(drop))
    }

    fn run(self, cx: &CallContext) -> Result<InputReport> {
        let (mode, end) =
            (if self.clear { TypingMode::Clear } else { TypingMode::Insert }, if self.submit { "\n" } else { "" });
        let text = self.normalized_text()?.0 + end;
        let mut action =
            PendingAction::begin(cx, &self.target, &self.action_args, &self.element, Requirement::Enabled)?;
        let verb = if self.element.is_given() { "type into" } else { "type" };
        if let Some(holder) = values::value_holder(&action.driver) {
            action.set_subject(holder)?;
        }
        if let Some(name) = &self.secret {
            let secret = cx.settings.secrets.named(name)?;
            secret_guard::permit_app(&action.driver, secret)?;
            let text = secret_values::fetch(cx, secret)? + end;
            action.driver.secret = Some(secret);
            let verb = verb.replacen("type", &format!("type the secret {}", secret.name), 1);
            return action.type_text(&verb, &text, mode, self.delay());
        }
        if values::takes_date(&action.driver, &text) {
            return values::set_date(action, &text, verb);
        }
        if values::is_table_cell(&action.driver) {
            return values::set_cell(action, &text, self.clear, verb);
        }
        action.type_text(verb, &text, mode, self.delay())
    }
}

impl Type {
    fn delay(&self) -> Duration {
        /// A word is five keys.
        const ONE_WPM: Duration = Duration::from_secs(12);
        self.delay.or(self.wpm.map(|wpm| ONE_WPM / wpm)).unwrap_or_default()
    }

    fn normalized_text(&self) -> Result<(String, Duration)> {
        normalize(self.text.as_deref().unwrap_or_default(), self.delay())
    }
}
