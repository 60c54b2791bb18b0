use super::prelude::*;
use crate::act::typing::{Manner, checked};

/// Type text into an element, or into the one that has the window's focus
#[derive(Args)]
pub struct Type {
    /// The text, taken literally; a real newline or tab acts as that key
    #[arg(allow_negative_numbers = true, required_unless_present_any = ["stdin", "clear"])]
    text: Option<String>,
    /// Read the text from standard input, which keeps it out of the process list
    #[arg(long, conflicts_with = "text")]
    stdin: bool,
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
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    wpm: Option<u32>,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

impl Op for Type {
    const SPEC: Spec = Spec::action(
        "type",
        &["type 'café 日本語' --on textfield:Name", "type 'example.org' --on e7 --clear --return"],
    );

    fn check(&self) -> Result<Duration> {
        if self.stdin {
            return Err(invalid("Only the command line has a standard input.", "Give the text itself."));
        }
        self.aim.check()?;
        Ok(self.acting.time() + self.checked()?.1)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let text = self.checked()?.0 + if self.submit { "\n" } else { "" };
        let act = Act::begin(cx, &self.target, &self.acting, &self.aim, Need::Enabled)?;
        let verb = if self.aim.is_given() { "type into" } else { "type" };
        act.type_text(verb, &text, if self.clear { Manner::Clear } else { Manner::Insert }, self.delay())
    }
}

impl Type {
    fn delay(&self) -> Duration {
        /// A word is five keys.
        const ONE_WPM: Duration = Duration::from_secs(12);
        self.delay.or(self.wpm.map(|wpm| ONE_WPM / wpm)).unwrap_or_default()
    }

    fn checked(&self) -> Result<(String, Duration)> {
        checked(self.text.as_deref().unwrap_or_default(), self.delay())
    }
}
