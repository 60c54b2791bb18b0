//! Where deskhand keeps the person's config, state and data. They are the same inside a sandbox.
//!
//! A sandbox's folder has a link to each. The links are beside a private home and not in it, so that no template or app
//! can replace the policy, and they are found from `HOME` alone, which is all that some agent hosts pass on.

use deskhand_model::Caller;
use std::fs;
use std::path::{Path, PathBuf};

const LINKS: &str = "deskhand";

#[derive(Clone, Copy, PartialEq)]
pub struct UserFolder {
    variable: &'static str,
    /// Within the home.
    default: &'static [&'static str],
}

impl UserFolder {
    pub const CONFIG: Self = Self { variable: "XDG_CONFIG_HOME", default: &[".config"] };
    pub const STATE: Self = Self { variable: "XDG_STATE_HOME", default: &[".local", "state"] };
    pub const DATA: Self = Self { variable: "XDG_DATA_HOME", default: &[".local", "share"] };
    #[cfg(target_os = "linux")]
    pub const ALL: [Self; 3] = [Self::CONFIG, Self::STATE, Self::DATA];

    /// That of this process.
    pub fn current(self) -> PathBuf {
        self.find(std::env::var_os(self.variable).map(PathBuf::from), None)
    }

    pub fn of(self, caller: &Caller) -> PathBuf {
        let path = |name| caller.variable(name).map(PathBuf::from);
        self.find(path(self.variable), path("HOME").filter(|home| home.is_absolute()))
    }

    fn find(self, named: Option<PathBuf>, home: Option<PathBuf>) -> PathBuf {
        let base = named.filter(|folder| folder.is_absolute()).unwrap_or_else(|| {
            let mut folder = home.or_else(std::env::home_dir).unwrap_or_else(|| "/".into());
            folder.extend(self.default);
            folder
        });
        let linked = |link: PathBuf| fs::read_link(link).ok().filter(|real| real.is_absolute());
        let beside_home = |home: &Path| linked(home.with_file_name(LINKS).join(self.variable));
        // The real folder may not exist yet, so the link is read and not followed.
        let real = base.ancestors().filter(|folder| is_private_home(folder)).find_map(beside_home);
        real.or_else(|| linked(base.join("deskhand"))).unwrap_or_else(|| base.join("deskhand"))
    }
}

fn is_private_home(folder: &Path) -> bool {
    folder.ends_with("home") && folder.ancestors().nth(2).is_some_and(|all| all.ends_with("sandboxes"))
}

/// Links a sandbox to the person's folders. `config` is the `XDG_CONFIG_HOME` of a sandbox that shares their home.
#[cfg(target_os = "linux")]
pub fn link(sandbox: &Path, config: &Path, folders: &[(UserFolder, PathBuf)]) -> std::io::Result<()> {
    use std::os::unix::fs::symlink;
    fs::create_dir(sandbox.join(LINKS))?;
    for (folder, real) in folders {
        symlink(real, sandbox.join(LINKS).join(folder.variable))?;
        if *folder == UserFolder::CONFIG {
            symlink(real, config.join("deskhand"))?;
        }
    }
    Ok(())
}
