//! Copies a folder so that nothing done to the copy reaches a file outside it.
//!
//! Every file is copied, so hard links come apart. A symbolic link to something that is copied leads to its copy. A link
//! to anything else is replaced by a copy of its target, as a folder of dotfiles needs.

use deskhand_model::{Code, Deadline, Error, Result};
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps};
use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

const OWNER_WRITE: u32 = 0o200;

struct Copier<'a> {
    /// Each real folder that is being copied, with its copy. The first is the template.
    roots: Vec<(PathBuf, PathBuf)>,
    excluded: Option<&'a Path>,
    added_mode: u32,
    left_out: Vec<PathBuf>,
    deadline: &'a Deadline,
}

/// Fills the folder `to`, and returns the links that were left out since they lead to nothing that can be copied.
/// `from` and `excluded` must be canonical.
pub fn copy(from: &Path, to: &Path, excluded: Option<&Path>, deadline: &Deadline) -> Result<Vec<PathBuf>> {
    // A template that is read-only at its top has been protected as a whole, and apps could not use such a home.
    let is_protected = fs::metadata(from).map_err(|error| failure(from, &error))?.mode() & OWNER_WRITE == 0;
    let added_mode = if is_protected { OWNER_WRITE } else { 0 };
    let mut copier =
        Copier { roots: vec![(from.into(), to.into())], excluded, added_mode, left_out: Vec::new(), deadline };
    copier.contents(from, to, 0).map(|()| copier.left_out)
}

impl Copier<'_> {
    /// `depth` counts the folders between `from` and the root that it is copied with.
    fn contents(&mut self, from: &Path, to: &Path, depth: usize) -> Result<()> {
        for entry in fs::read_dir(from).map_err(|error| failure(from, &error))? {
            let name = entry.map_err(|error| failure(from, &error))?.file_name();
            self.entry(&from.join(&name), &to.join(&name), depth + 1)?;
        }
        Ok(())
    }

    fn entry(&mut self, from: &Path, to: &Path, depth: usize) -> Result<()> {
        if self.deadline.passed() {
            let hint = "Use a smaller template, or raise --timeout.";
            return Err(Code::Timeout.error(format!("The time ran out while {from:?} was being copied."), hint));
        }
        let failed = |error| failure(from, &error);
        let found = fs::symlink_metadata(from).map_err(failed)?;
        if found.is_symlink() {
            return self.link(from, to, depth);
        } else if found.is_file() {
            fs::copy(from, to).map_err(failed)?;
        } else if found.is_dir() && Some(from) != self.excluded {
            DirBuilder::new().mode(0o700).create(to).map_err(failed)?;
            self.contents(from, to, depth)?;
        } else {
            // Sockets and pipes belong to the programs that made them.
            return Ok(());
        }
        self.copy_attributes(&found, to).map_err(failed)
    }

    fn link(&mut self, from: &Path, to: &Path, depth: usize) -> Result<()> {
        let make = |target: &Path| symlink(target, to).map_err(|error| failure(from, &error));
        let written = fs::read_link(from).map_err(|error| failure(from, &error))?;
        if climb(&written).is_some_and(|levels| levels < depth) {
            return make(&written);
        }
        let target = resolve(&from.with_file_name(written));
        let copied = self.roots.iter().find_map(|(root, copy)| Some(copy.join(target.strip_prefix(root).ok()?)));
        if let Some(copied) = copied {
            return make(&relative(&copied, to));
        }
        let holds_template = self.roots[0].0.starts_with(&target);
        let is_excluded = self.excluded.is_some_and(|excluded| target.starts_with(excluded));
        match fs::symlink_metadata(&target).map(|found| found.file_type()) {
            // As a shell's history is often linked to /dev/null.
            Ok(kind) if kind.is_char_device() => make(&target),
            Ok(kind) if (kind.is_file() || kind.is_dir()) && !holds_template && !is_excluded => {
                self.roots.push((target.clone(), to.into()));
                self.entry(&target, to, 0)
            }
            _ => {
                self.left_out.push(from.into());
                Ok(())
            }
        }
    }

    fn copy_attributes(&self, found: &Metadata, to: &Path) -> io::Result<()> {
        let time = Timespec { tv_sec: found.mtime(), tv_nsec: found.mtime_nsec() };
        rustix::fs::utimensat(CWD, to, &Timestamps { last_access: time, last_modification: time }, AtFlags::empty())?;
        // The copy is ours, whoever owns the original, and must be readable to be copied again.
        let readable = if found.is_dir() { 0o500 } else { 0o400 };
        fs::set_permissions(to, Permissions::from_mode(found.mode() & 0o777 | readable | self.added_mode))
    }
}

/// How many folders a relative path goes up before it goes only down. `None` for any other path, since a `..` after a
/// name depends on whether that is a link.
fn climb(path: &Path) -> Option<usize> {
    let parts = || path.components().filter(|part| *part != Component::CurDir);
    let levels = parts().take_while(|part| *part == Component::ParentDir).count();
    parts().skip(levels).all(|part| matches!(part, Component::Normal(_))).then_some(levels)
}

/// The canonical form of as much of a path as exists, and then the rest. Empty if the rest goes up.
fn resolve(path: &Path) -> PathBuf {
    let found = path.ancestors().find_map(|start| Some((start.canonicalize().ok()?, path.strip_prefix(start).ok()?)));
    let found = found.filter(|(_, rest)| climb(rest) == Some(0));
    found.map(|(real, rest)| real.components().chain(rest.components()).collect()).unwrap_or_default()
}

/// What `link` must hold to lead to `target` wherever the two are copied to.
fn relative(target: &Path, link: &Path) -> PathBuf {
    let folder = link.parent().unwrap_or(link);
    let shared = folder.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    [Component::CurDir].into_iter().chain(up).chain(target.components().skip(shared)).collect()
}

fn failure(path: &Path, error: &io::Error) -> Error {
    let (code, hint) = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            (Code::LimitExceeded, "Use a smaller template, or set DESKHAND_RUNTIME_DIR to a folder with more room.")
        }
        ErrorKind::PermissionDenied => (Code::PermDenied, "Make it readable, or take it out of the template."),
        _ => (Code::InvalidArgs, "Take it out of the template."),
    };
    code.error(format!("{path:?} cannot be copied: {error}."), hint)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::Command;
    use std::time::Duration;

    /// Runs a script in a folder that holds `template`, then copies that to `snapshot`, and that to `home`.
    fn copied(script: &str) -> (tempfile::TempDir, Vec<String>) {
        let folder = tempfile::tempdir().unwrap();
        let (root, deadline) = (folder.path().canonicalize().unwrap(), Deadline::after(Duration::from_secs(60)));
        sh(&folder, &format!("mkdir template snapshot home outside; {script}"));
        let left_out = copy(&root.join("template"), &root.join("snapshot"), None, &deadline).unwrap();
        assert!(copy(&root.join("snapshot"), &root.join("home"), None, &deadline).unwrap().is_empty());
        let mut names: Vec<_> = left_out.iter().map(|link| link.file_name().unwrap().display().to_string()).collect();
        names.sort();
        (folder, names)
    }

    fn sh(folder: &tempfile::TempDir, script: &str) -> String {
        let ran = Command::new("sh").args(["-ec", script]).current_dir(folder).output().unwrap();
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
        String::from_utf8(ran.stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn writing_through_any_link_changes_only_the_copy() {
        let (folder, left_out) = copied(
            "cd template; mkdir sub; echo in >file; echo out >../outside/file; ln file hard
             ln -s ../file sub/near; ln -s $PWD/file absolute; ln -s ../template/file around; ln -s $PWD/new unborn
             ln -s . self; ln -s self/../template/file tricky; ln -s ../outside/file out; ln -s ../outside folder
             ln -s $PWD/file ../outside/back; ln -s $PWD/../outside ../outside/cycle; ln -s /dev/null null",
        );
        sh(
            &folder,
            "cd home; for link in sub/near absolute around tricky folder/back; do echo x >>$link; done
             for other in hard unborn out folder/cycle/file null; do echo y >>$other; done",
        );
        assert_eq!(sh(&folder, "cat home/file home/hard home/new"), "in x x x x x in y y");
        assert_eq!(sh(&folder, "cat template/file snapshot/file outside/file; test ! -e template/new"), "in in out");
        assert!(left_out.is_empty());
    }

    #[test]
    fn what_cannot_be_copied_is_left_out() {
        let (folder, left_out) = copied(
            "cd template; mkfifo pipe; ln -s .. up; ln -s / root; ln -s ../outside/none dangling
             ln -s none/../../outside/x climbing; ln -s host-123 lock; ln -s loop loop",
        );
        assert_eq!(left_out, ["climbing", "dangling", "root", "up"]);
        assert_eq!(sh(&folder, "ls home; readlink home/lock"), "lock loop host-123");
    }

    #[test]
    fn modes_and_times_are_kept_unless_the_whole_template_is_read_only() {
        let files = "cd template; touch -d @1000 a b; chmod 444 a; chmod 755 b";
        assert_eq!(sh(&copied(files).0, "stat -c '%a %Y' home/a home/b"), "444 1000 755 1000");
        let (folder, _) = copied(&format!("{files}; chmod -R a-w ."));
        assert_eq!(sh(&folder, "chmod u+w template; stat -c %a home/a home/b"), "644 755");
    }
}
