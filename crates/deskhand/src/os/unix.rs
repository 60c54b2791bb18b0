use crate::desktop::FOLDER_VARIABLE;
use deskhand_model::{Code, Error, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::Mode;
use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub struct Stream(UnixStream);

pub struct Listener(UnixListener, PathBuf);

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Makes the folder that is `named`, or else the usual one.
pub fn private_folder(named: Option<PathBuf>) -> Result<PathBuf> {
    let user = user();
    let ours = |path: &PathBuf| fs::metadata(path).is_ok_and(|folder| folder.is_dir() && folder.uid() == user);
    // Agent hosts pass few variables on, and must still find the daemon that a shell finds.
    let runtime = std::env::var_os("XDG_RUNTIME_DIR")
        .map(PathBuf::from)
        .into_iter()
        .chain([format!("/run/user/{user}").into()])
        .find(ours);
    let folder = named
        .or(runtime.map(|runtime| runtime.join("deskhand")))
        .unwrap_or_else(|| format!("/tmp/deskhand-{user}").into());
    let _ = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    match fs::symlink_metadata(&folder) {
        Ok(found) if found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0 => {
            std::path::absolute(folder).map_err(Error::internal)
        }
        _ => Err(Code::PermDenied.error(
            format!("{} is not a folder that only you can enter.", folder.display()),
            format!("Run `chmod 700` on it, or set {FOLDER_VARIABLE} to another."),
        )),
    }
}

impl Stream {
    pub fn connect(path: &Path) -> io::Result<Self> {
        if path.metadata().is_ok_and(|file| file.uid() != user()) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it belongs to another user"));
        }
        UnixStream::connect(path).map(Self)
    }

    pub fn set_timeout(&mut self, timeout: Duration) -> io::Result<()> {
        self.0.set_read_timeout(Some(timeout)).and(self.0.set_write_timeout(Some(timeout)))
    }

    /// Whether there is something to read, or the other end has closed.
    pub fn is_readable(&self, within: Duration) -> bool {
        poll(&mut [PollFd::new(&self.0, PollFlags::IN)], Timespec::try_from(within).ok().as_ref()) == Ok(1)
    }

    /// By half, so that the answer can still come.
    pub fn hang_up(&self) {
        let _ = self.0.shutdown(Shutdown::Write);
    }
}

impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&self.0).read(buffer)
    }
}

impl Write for &Stream {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        (&self.0).write(buffer)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Listener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        if path.symlink_metadata().is_ok_and(|file| !file.file_type().is_socket()) {
            return Err(io::Error::new(ErrorKind::AlreadyExists, "it exists and is no socket"));
        }
        let _ = fs::remove_file(path);
        let mask = rustix::process::umask(Mode::from_raw_mode(0o177));
        let listener = UnixListener::bind(path);
        rustix::process::umask(mask);
        Ok(Self(listener?, path.into()))
    }

    pub fn accept(&self) -> Option<io::Result<Stream>> {
        self.0.incoming().next().map(|stream| stream.map(Stream))
    }

    pub fn close(&self) {
        let _ = fs::remove_file(&self.1);
    }
}
