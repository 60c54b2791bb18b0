//! Keys and chords, in xdotool's syntax and any letter case.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Char(char),
    /// F1 to F24.
    Function(u8),
    /// A digit, an operator or Enter (`\n`) on the keypad.
    Keypad(char),
    Shift,
    Ctrl,
    Alt,
    Super,
    Return,
    Tab,
    Escape,
    Backspace,
    Delete,
    Insert,
    Home,
    End,
    PageUp,
    PageDown,
    Left,
    Right,
    Up,
    Down,
    Menu,
    Print,
    Pause,
    CapsLock,
    NumLock,
    ScrollLock,
}

/// Keys that go down in order and come up in reverse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chord(pub Vec<Key>);

impl Chord {
    /// Whether it gives a character, and so may be a part of a secret. Alt gives characters on a Mac.
    pub fn types(&self) -> bool {
        self.0.iter().any(|key| matches!(key, Key::Char(_) | Key::Keypad(_)))
            && !self.0.iter().any(|key| *key == Key::Super || (*key == Key::Ctrl && !self.0.contains(&Key::Alt)))
    }
}

/// Each key with its names, in lower case and without underscores.
const NAMES: &[(Key, &str)] = &[
    (Key::SHORTCUT, "cmd command"),
    (Key::Shift, "shift shiftl shiftr"),
    (Key::Ctrl, "ctrl control controll controlr"),
    (Key::Alt, "alt altl altr option"),
    (Key::Super, "super superl superr meta metal metar win windows"),
    (Key::Return, "return enter"),
    (Key::Tab, "tab"),
    (Key::Escape, "escape esc"),
    (Key::Backspace, "backspace"),
    (Key::Delete, "delete del"),
    (Key::Insert, "insert"),
    (Key::Home, "home"),
    (Key::End, "end"),
    (Key::PageUp, "pageup prior pgup"),
    (Key::PageDown, "pagedown next pgdn"),
    (Key::Left, "left arrowleft"),
    (Key::Right, "right arrowright"),
    (Key::Up, "up arrowup"),
    (Key::Down, "down arrowdown"),
    (Key::Menu, "menu contextmenu"),
    (Key::Print, "print printscreen"),
    (Key::Pause, "pause"),
    (Key::CapsLock, "capslock"),
    (Key::NumLock, "numlock"),
    (Key::ScrollLock, "scrolllock"),
    (Key::Keypad('\n'), "kpenter"),
    (Key::Keypad('+'), "kpadd"),
    (Key::Keypad('-'), "kpsubtract"),
    (Key::Keypad('*'), "kpmultiply"),
    (Key::Keypad('/'), "kpdivide"),
    (Key::Keypad('.'), "kpdecimal"),
];

/// The names of `PUNCTUATION`, in its order.
const PUNCTUATION_NAMES: &str = "space exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft \
    parenright asterisk plus comma minus period slash colon semicolon less equal greater question at bracketleft \
    backslash bracketright asciicircum underscore grave braceleft bar braceright asciitilde";
const PUNCTUATION: &str = r##" !"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##;

fn names() -> impl Iterator<Item = (&'static str, Key)> {
    let named = NAMES.iter().flat_map(|(key, names)| names.split(' ').map(|name| (name, *key)));
    named.chain(PUNCTUATION_NAMES.split(' ').zip(PUNCTUATION.chars().map(Key::Char)))
}

impl Key {
    /// The key that shortcuts use on this platform.
    pub const SHORTCUT: Self = if cfg!(target_os = "macos") { Self::Super } else { Self::Ctrl };

    pub fn is_modifier(self) -> bool {
        matches!(self, Self::Shift | Self::Ctrl | Self::Alt | Self::Super)
    }

    /// The key that types `character`.
    pub fn typing(character: char) -> Self {
        match character {
            '\n' => Self::Return,
            '\t' => Self::Tab,
            _ => Self::Char(character),
        }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut characters = text.chars();
        if let (Some(only), None) = (characters.next(), characters.next())
            && !only.is_control()
        {
            return Ok(Self::Char(only));
        }
        let word = text.to_ascii_lowercase().replace('_', "");
        let numbered = |prefix| word.strip_prefix(prefix).and_then(|number: &str| number.parse::<u8>().ok());
        if let Some(number @ 1..=24) = numbered("f") {
            return Ok(Self::Function(number));
        }
        if let Some(digit @ 0..=9) = numbered("kp") {
            return Ok(Self::Keypad(char::from(b'0' + digit)));
        }
        names().find(|(name, _)| *name == word).map(|(_, key)| key).ok_or_else(|| {
            match names().map(|(name, _)| (strsim::damerau_levenshtein(name, &word), name)).min() {
                Some((..=1, name)) => format!("{text:?} is no key; did you mean {name}?"),
                _ => {
                    format!("{text:?} is no key; chords look like ctrl+shift+t, Return or F5, and text goes to `type`")
                }
            }
        })
    }
}

impl FromStr for Chord {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let spelled = match text.strip_suffix('+') {
            Some(rest) if rest.is_empty() || rest.ends_with('+') => format!("{rest}plus"),
            _ => text.to_owned(),
        };
        let mut keys = spelled.split('+').map(str::parse).collect::<Result<Vec<Key>, _>>()?;
        // `ctrl+A` means ctrl+a, as menus print it. A capital alone is typed as it is.
        if keys.len() > 1 {
            for key in &mut keys {
                if let Key::Char(letter) = key {
                    *letter = letter.to_lowercase().next().unwrap_or(*letter);
                }
            }
        }
        Ok(Self(keys))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn keys(text: &str) -> Vec<Key> {
        text.parse::<Chord>().unwrap().0
    }

    #[test]
    fn chords_read_as_in_xdotool() {
        assert_eq!(keys("Control_L+Shift+T"), [Key::Ctrl, Key::Shift, Key::Char('t')]);
        assert_eq!(keys("ctrl++"), keys("ctrl+plus"));
        assert_eq!(keys("+"), [Key::Char('+')]);
        assert_eq!(keys("Page_Down"), [Key::PageDown]);
        assert_eq!(keys("asciitilde"), [Key::Char('~')]);
        assert_eq!(keys("alt+F4"), [Key::Alt, Key::Function(4)]);
        assert_eq!(keys("KP_7"), [Key::Keypad('7')]);
    }

    #[test]
    fn a_slip_names_the_nearest_key() {
        assert!("Retrun".parse::<Chord>().unwrap_err().contains("did you mean return?"));
        for bad in ["", "ctrl+", "F25", "hello"] {
            assert!(bad.parse::<Chord>().is_err(), "{bad}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn names_parse_in_any_case(picks in prop::collection::vec((prop::sample::select(names().collect::<Vec<_>>()), any::<bool>()), 1..4)) {
            let spelled: Vec<_> = picks.iter().map(|((name, _), upper)| if *upper { name.to_uppercase() } else { name.to_string() }).collect();
            prop_assert_eq!(keys(&spelled.join("+")), picks.iter().map(|((_, key), _)| *key).collect::<Vec<_>>());
        }

        #[test]
        fn any_text_gives_keys_or_a_reason(text in "[a-zF0-9+_ é\n]{0,12}") {
            match text.parse::<Chord>() {
                Ok(chord) => prop_assert!(!chord.0.is_empty()),
                Err(reason) => prop_assert!(reason.contains("is no key")),
            }
        }
    }
}
