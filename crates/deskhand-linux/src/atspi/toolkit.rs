//! How toolkits differ in what they answer.

use deskhand_model::{Code, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolkit {
    /// Also LibreOffice, which shows its own widgets through GTK 3.
    Gtk3,
    Gtk4,
    Qt,
    Chromium,
    Firefox,
    Other,
}

impl Toolkit {
    pub fn named(name: &str, version: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "gtk" if version.starts_with(['2', '3']) => Self::Gtk3,
            "gtk" => Self::Gtk4,
            "qt" => Self::Qt,
            "chromium" => Self::Chromium,
            "gecko" => Self::Firefox,
            _ => Self::Other,
        }
    }

    pub fn is_browser(self) -> bool {
        matches!(self, Self::Chromium | Self::Firefox)
    }

    /// Browsers have theirs among the attributes, and GTK 4 answers with an empty one up to 4.8 at least.
    pub fn has_ids(self, version: &str) -> bool {
        let minor = version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        !(self.is_browser() || (self == Self::Gtk4 && minor.is_some_and(|minor| minor <= 8)))
    }

    /// GTK 4.8 sets SHOWING on the frame alone, and gives what is hidden no size.
    pub fn reports_showing(self) -> bool {
        self != Self::Gtk4
    }

    /// GTK 4 knows no screen coordinates, and logs a warning each time that they are asked for.
    pub fn coordinates(self) -> u32 {
        const SCREEN: u32 = 0;
        const WINDOW: u32 = 1;
        if self == Self::Gtk4 { WINDOW } else { SCREEN }
    }

    /// Chromium has no EditableText, and Firefox's answers true and does nothing.
    pub fn edits_text(self) -> bool {
        !self.is_browser()
    }

    /// The length that `InsertText` wants. Given bytes, Qt inserts garbage.
    pub fn insert_length(self, text: &str) -> usize {
        if self == Self::Qt { text.encode_utf16().count() } else { text.len() }
    }

    /// Whether focusing an element leaves its window inactive. Elsewhere it raises the window and takes the keyboard.
    pub fn focuses_quietly(self) -> bool {
        self == Self::Qt
    }

    /// Why a window of this toolkit has no tree, and what to do.
    pub fn switched_off(self) -> Error {
        let (cause, restart) = match self {
            Self::Chromium => (
                "This Chromium or Electron app was started without accessibility.",
                "with --force-renderer-accessibility and ACCESSIBILITY_ENABLED=1",
            ),
            Self::Firefox => ("This Firefox was started without accessibility.", "with GNOME_ACCESSIBILITY=1"),
            Self::Qt => ("This Qt app was started without accessibility.", "with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1"),
            Self::Gtk3 | Self::Gtk4 => {
                ("This GTK window is not on the accessibility bus.", "without NO_AT_BRIDGE and GTK_A11Y=none")
            }
            Self::Other => {
                let hint = "Look with `deskhand see --screenshot FILE`, then use `click --at x,y`, `type` and `press`.";
                return Code::NotSupported.error("This app offers no accessibility tree.", hint).kind("no_tree");
            }
        };
        let hint = format!(
            "Quit it and start it with `deskhand app launch`, or {restart}. Screenshots and --at work as it is."
        );
        Code::NotSupported.error(cause, hint).kind("accessibility_off")
    }
}

/// GTK 4.8 names a widget that has no label after its class: "GtkMenuButton", "HistoryView", "__main__+Row".
pub fn is_class_name(name: &str) -> bool {
    let humps = name.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let one_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'+'));
    one_word
        && (name.starts_with("__") || (name.starts_with(|first: char| first.is_ascii_uppercase()) && humps.count() > 0))
}

/// GTK 4.8 says the name of a widget that its own child labels twice: "7 7".
pub fn undoubled(name: &str) -> Option<&str> {
    let mut halves = name.match_indices(' ').map(|(space, _)| (&name[..space], &name[space + 1..]));
    // The first has its mnemonic, as in "_Save Save".
    halves
        .find(|(first, second)| !second.is_empty() && (first == second || first.replacen('_', "", 1) == *second))
        .map(|(_, second)| second)
}

/// A menu item's chord, from what its toolkit gives for `GetKeyBinding`.
pub fn shortcut(binding: &str, toolkit: Toolkit, label: &str) -> String {
    // ATK gives the mnemonic, the way through the menus and then the shortcut. Qt gives a mnemonic if there is none.
    let chord =
        if toolkit == Toolkit::Qt { binding } else { binding.splitn(3, ';').nth(2).unwrap_or_default() }.to_lowercase();
    let mnemonic = toolkit == Toolkit::Qt
        && chord.strip_prefix("alt+").is_some_and(|key| key.chars().count() == 1 && label.to_lowercase().contains(key));
    if mnemonic {
        String::new()
    } else {
        chord
            .replace("<primary>", "ctrl+")
            .replace("<control>", "ctrl+")
            .replace("<shift>", "shift+")
            .replace("<alt>", "alt+")
            .replace("<super>", "super+")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn class_names_are_told_from_words() {
        assert!(["GtkMenuButton", "HistoryView", "__main__+Row"].into_iter().all(is_class_name));
        assert!(!["Save", "OK", "Save As", "iPhone", "Wi-Fi", ""].into_iter().any(is_class_name));
    }

    #[test]
    fn only_exact_halves_are_doubles() {
        assert_eq!(["7 7", "_Save Save", "a b a b"].map(undoubled), [Some("7"), Some("Save"), Some("a b")]);
        assert_eq!(["77", "7 8", " ", "é"].map(undoubled), [None; 4]);
    }
}
