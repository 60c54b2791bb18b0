//! How a sandbox changes the environment of a program.

use crate::apps::environment::{ACCESSIBILITY_OFF, ACCESSIBILITY_ON};
use deskhand_model::Caller;
use std::path::Path;

/// These would connect an app to the person's own desktop or browser profile.
const OTHER_DESKTOP: &str = "WAYLAND_DISPLAY AT_SPI_BUS_ADDRESS SESSION_MANAGER XDG_CURRENT_DESKTOP GDK_BACKEND \
    QT_QPA_PLATFORM GTK_IM_MODULE QT_IM_MODULE XMODIFIERS CHROME_USER_DATA_DIR XRE_PROFILE_PATH XRE_PROFILE_LOCAL_PATH";

/// These name files that are in the home by default, and would lead from a private home back to the person's.
const OTHER_HOME: &str = "XDG_BIN_HOME XDG_DESKTOP_DIR XDG_DOCUMENTS_DIR XDG_DOWNLOAD_DIR XDG_MUSIC_DIR \
    XDG_PICTURES_DIR XDG_PUBLICSHARE_DIR XDG_TEMPLATES_DIR XDG_VIDEOS_DIR CHROME_CONFIG_HOME MOZ_APP_DATA \
    MOZ_LOCAL_APP_DATA KDEHOME GTK_RC_FILES GTK2_RC_FILES ICEAUTHORITY GNOME_KEYRING_CONTROL GNUPGHOME \
    PASSWORD_STORE_DIR GIMP2_DIRECTORY GIMP3_DIRECTORY INKSCAPE_PROFILE_DIR WINEPREFIX GIT_CONFIG_GLOBAL ZDOTDIR HISTFILE";

/// Lists of folders, of which those in the person's home are dropped.
const SEARCH_PATHS: [&str; 3] = ["XDG_CONFIG_DIRS", "XDG_DATA_DIRS", "TMPDIR"];

pub struct Variables {
    pub set: Vec<(&'static str, String)>,
    pub unset: Vec<&'static str>,
}

impl Variables {
    /// Those of every sandbox.
    pub(super) fn of_desktop() -> Self {
        // There is no GPU, and GTK 4 would emulate one.
        let own = [("XDG_SESSION_TYPE", "x11"), ("GSETTINGS_BACKEND", "keyfile"), ("GSK_RENDERER", "cairo")];
        Self {
            set: own.into_iter().chain(ACCESSIBILITY_ON).map(|(name, value)| (name, value.into())).collect(),
            unset: OTHER_DESKTOP.split_whitespace().chain(ACCESSIBILITY_OFF).collect(),
        }
    }

    pub(super) fn set_paths(&mut self, folder: &Path, paths: &[(&'static str, &str)]) {
        self.set.extend(paths.iter().map(|(name, path)| (*name, folder.join(path).display().to_string())));
    }

    /// Gives apps settings of their own in `folder`, beside the person's home.
    pub(super) fn share_home(&mut self, folder: &Path) {
        let paths = [
            // With the user's own profile, a browser would open its window in the instance on the real desktop.
            ("XDG_CONFIG_HOME", "config"),
            // Chromium would share the person's cache, in ~/.cache, if its profile were under XDG_CONFIG_HOME.
            ("CHROME_CONFIG_HOME", "browsers"),
            // Firefox prefers ~/.mozilla, if that exists, to XDG_CONFIG_HOME. Version 153 reads these, and 140 does not.
            ("MOZ_APP_DATA", "browsers/mozilla"),
            ("MOZ_LOCAL_APP_DATA", "browsers/mozilla-cache"),
        ];
        self.set_paths(folder, &paths);
    }

    pub(super) fn move_home(&mut self, home: &Path, caller: &Caller) {
        self.set.push(("HOME", home.display().to_string()));
        let paths = [
            ("XDG_CONFIG_HOME", ".config"),
            ("XDG_DATA_HOME", ".local/share"),
            ("XDG_STATE_HOME", ".local/state"),
            ("XDG_CACHE_HOME", ".cache"),
        ];
        self.set_paths(home, &paths);
        self.unset.extend(OTHER_HOME.split_whitespace());
        // A container's user may have / for a home.
        let Some(old) = caller.variable("HOME").map(Path::new).filter(|old| *old != home && old.parent().is_some())
        else {
            return;
        };
        for (name, list) in SEARCH_PATHS.into_iter().filter_map(|name| Some((name, caller.variable(name)?))) {
            match list.split(':').filter(|folder| !Path::new(folder).starts_with(old)).collect::<Vec<_>>().join(":") {
                kept if kept.is_empty() => self.unset.push(name),
                kept if kept != list => self.set.push((name, kept)),
                _ => {}
            }
        }
    }

    pub fn apply(&self, caller: &mut Caller) {
        let is_changed = |name: &str| self.unset.contains(&name) || self.set.iter().any(|(own, _)| *own == name);
        caller.environment.retain(|(name, _)| !is_changed(name));
        caller.environment.extend(self.set.iter().map(|(name, value)| ((*name).into(), value.clone())));
    }
}
