use super::prelude::*;
use deskhand_model::Chord;

/// Press keys or chords in a window, in xdotool's syntax
#[derive(Args)]
pub struct Press {
    /// Such as Return, ctrl+s or shift+Tab, in any case; cmd is the platform's shortcut key
    #[arg(required = true, value_name = "CHORD")]
    keys: Vec<Chord>,
    /// Times to press them all [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    count: Option<u32>,
    /// How long each chord stays down
    #[arg(long, value_name = "TIME", value_parser = duration)]
    hold: Option<Duration>,
    /// Pause after each chord
    #[arg(long, value_name = "TIME", value_parser = duration)]
    delay: Option<Duration>,
    /// Allow a chord that locks the screen or ends the login
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    at: At,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

impl Op for Press {
    const SPEC: Spec =
        Spec::action("press", &["press ctrl+s", "press Down Down Return", "press cmd+a --on textfield:Name"]);

    fn check(&self) -> Result<Duration> {
        /// What a slow app may need for a chord.
        const PER_CHORD: Duration = Duration::from_millis(20);
        if !self.force && self.keys.iter().any(ends_login) {
            return Err(Code::PolicyDenied
                .error("That chord locks the screen or ends the login.", "Pass --force if that is meant.")
                .kind("ends_login"));
        }
        self.aim.check()?;
        let each = self.hold.unwrap_or_default() + self.delay.unwrap_or_default() + PER_CHORD;
        Ok(self.acting.time() + each * self.count.unwrap_or(1) * self.keys.len() as u32)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let target = cx.aimed(&self.target, self.at.at, self.at.coords)?;
        let mut act = Act::begin(cx, &target, &self.acting, &self.aim, Need::Enabled)?;
        let opens_list =
            act.subject.as_ref().and_then(|subject| act.view.node(subject)).is_some_and(|node| node.is(States::POPUP));
        let gesture = if opens_list || self.keys.iter().any(opens_menu) { Gesture::Menu } else { Gesture::Keys };
        if let Some(at) = self.at.at {
            act.hover(act.point(at, self.at.coords, true)?, Gesture::Click)?;
            act.tap(Button::Left, Duration::ZERO)?;
            act.flush()?;
            act.refresh()?;
        }
        match act.subject.clone() {
            Some(element) => drop(act.focus(&element, gesture)?),
            None => act.attend(gesture)?,
        }
        for chord in std::iter::repeat_n(&self.keys, self.count.unwrap_or(1) as usize).flatten() {
            act.chord(chord, self.hold.unwrap_or_default())?;
            // A chord may move the focus, or open what the next one is for.
            act.flush()?;
            act.cx.deadline.sleep(self.delay.unwrap_or_default())?;
        }
        act.conclude(if self.aim.is_given() { "press on" } else { "press" }, None)
    }
}

fn opens_menu(Chord(keys): &Chord) -> bool {
    keys.iter().any(|key| matches!(key, Key::Alt | Key::Menu | Key::Function(10)))
}

fn ends_login(Chord(keys): &Chord) -> bool {
    let has = |wanted: &[Key]| wanted.iter().all(|key| keys.contains(key));
    let with_ctrl_alt = keys
        .iter()
        .any(|key| matches!(key, Key::Delete | Key::Backspace | Key::End | Key::Char('l') | Key::Function(1..=12)));
    let on_a_mac = has(&[Key::Super, Key::Char('q')]) && (has(&[Key::Ctrl]) || has(&[Key::Shift]));
    (has(&[Key::Ctrl, Key::Alt]) && with_ctrl_alt)
        || on_a_mac
        || (has(&[Key::Super, Key::Char('l')]) && Key::SHORTCUT != Key::Super)
}
