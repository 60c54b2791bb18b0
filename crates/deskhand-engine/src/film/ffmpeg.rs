//! Video in and out, by the caller's ffmpeg. It may open local files only, since a playlist can name any address.

use crate::files;
use crate::text::brief;
use deskhand_model::{CANCEL_POLL, Caller, Code, Deadline, Error, Picture, Rect, Result};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread::JoinHandle;
use std::time::Duration;

/// A running ffmpeg, which ends with this.
pub struct Ffmpeg {
    child: Child,
    complaints: Option<JoinHandle<String>>,
}

pub struct Frames(Ffmpeg, Receiver<Picture>);

fn file(path: &Path) -> String {
    format!("file:{}", path.display())
}

impl Ffmpeg {
    fn start(caller: &Caller, arguments: &[&str]) -> Result<Self> {
        let mut command = Command::new("ffmpeg");
        command.env_clear().envs(caller.environment.iter().cloned()).args(["-hide_banner", "-nostdin"]).args(arguments);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(|error| {
                let hint =
                    "Install it, as with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`.";
                Code::NotSupported
                    .error(format!("Video needs ffmpeg, which could not be started: {error}."), hint)
                    .kind("no_ffmpeg")
            })?;
        let complaints = child.stderr.take().map(|mut stream| {
            std::thread::spawn(move || {
                let mut said = Vec::new();
                let _ = (&mut stream).take(1 << 16).read_to_end(&mut said);
                let _ = std::io::copy(&mut stream, &mut std::io::sink());
                String::from_utf8_lossy(&said).into()
            })
        });
        Ok(Self { child, complaints })
    }

    pub fn check(caller: &Caller) -> Result<()> {
        Self::start(caller, &["-version"]).map(drop)
    }

    /// Whether it ended well, and what it said.
    fn wait(&mut self, deadline: &Deadline) -> Result<(bool, String)> {
        let status = deadline.poll(CANCEL_POLL / 5, || self.child.try_wait().map_err(Error::internal))?;
        let success = status.ok_or_else(Deadline::timeout)?.success();
        Ok((success, self.complaints.take().and_then(|thread| thread.join().ok()).unwrap_or_default()))
    }

    fn finish(&mut self, deadline: &Deadline, hint: &str) -> Result<()> {
        let (success, said) = self.wait(deadline)?;
        let failed =
            || Code::ActionFailed.error(format!("ffmpeg failed: {}", brief(said.trim(), 300)), hint).kind("ffmpeg");
        success.then_some(()).ok_or_else(failed)
    }

    /// How long a video is, if it says.
    pub fn length(caller: &Caller, video: &Path, deadline: &Deadline) -> Result<Option<Duration>> {
        let (_, said) = Self::start(caller, &["-protocol_whitelist", "file", "-i", &file(video)])?.wait(deadline)?;
        let clock = said.split_once("Duration: ").and_then(|(_, rest)| rest.split(',').next());
        let seconds = clock
            .and_then(|clock| clock.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?)));
        Ok(seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()))
    }

    /// So many frames of each second, from `start` on, with no side longer than `side`.
    pub fn decode(caller: &Caller, video: &Path, start: Duration, fps: u32, side: u32) -> Result<Frames> {
        let filter = format!("fps={fps},scale='min(iw,{side})':'min(ih,{side})':force_original_aspect_ratio=decrease");
        let input =
            ["-v", "error", "-protocol_whitelist", "file", "-ss", &start.as_secs_f64().to_string(), "-i", &file(video)];
        let output = ["-an", "-vf", &filter, "-pix_fmt", "rgba", "-c:v", "pam", "-f", "image2pipe", "-"];
        let mut ffmpeg = Self::start(caller, &[&input[..], &output].concat())?;
        let (mut stream, (frames, inbox)) = (ffmpeg.child.stdout.take().map(BufReader::new), sync_channel(1));
        std::thread::spawn(move || {
            std::iter::from_fn(|| next_picture(stream.as_mut()?)).try_for_each(|frame| frames.send(frame))
        });
        Ok(Frames(ffmpeg, inbox))
    }

    /// Plays each picture for its time, on a ground of this size.
    pub fn encode(
        caller: &Caller,
        pictures: &[(PathBuf, Duration)],
        size: (u32, u32),
        video: &Path,
        deadline: &Deadline,
    ) -> Result<()> {
        let entry = |path: &Path| format!("file '{}'\n", file(path).replace('\'', r"'\''"));
        let timed =
            pictures.iter().map(|(path, time)| format!("{}duration {}\n", entry(path), time.as_secs_f64().max(0.04)));
        // The last time counts only if another entry follows it.
        let list: String = timed.chain(pictures.last().map(|(path, _)| entry(path))).collect();
        // Common players want even sides.
        let filter = format!("pad={}:{}", size.0.next_multiple_of(2), size.1.next_multiple_of(2));
        let input = ["-v", "error", "-protocol_whitelist", "file,pipe", "-f", "concat", "-safe", "0", "-i", "pipe:0"];
        let output = ["-vf", &filter, "-r", "25", "-pix_fmt", "yuv420p", "-y", &file(video)];
        let mut ffmpeg = Self::start(caller, &[&input[..], &output].concat())?;
        let _ = ffmpeg.child.stdin.take().map(|mut input| input.write_all(list.as_bytes()));
        ffmpeg.finish(
            deadline,
            &format!("The frames are kept. Check that {} ends in .mp4, .webm or .gif.", files::shown(video)),
        )
    }
}

impl Frames {
    pub fn next(&mut self, deadline: &Deadline) -> Result<Option<Picture>> {
        loop {
            deadline.check()?;
            match self.1.recv_timeout(CANCEL_POLL) {
                Ok(picture) => return Ok(Some(picture)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return self.0.finish(deadline, "Name a video that ffmpeg can read.").map(|()| None);
                }
            }
        }
    }
}

/// A picture in the PAM format: lines that give its size, then its bytes.
fn next_picture(stream: &mut BufReader<ChildStdout>) -> Option<Picture> {
    let head: Vec<_> = stream.lines().map_while(Result::ok).take_while(|line| line != "ENDHDR").collect();
    let field = |name| head.iter().find_map(|line| line.strip_prefix(name)?.parse::<u32>().ok());
    let (width, height) = (field("WIDTH ")?, field("HEIGHT ")?);
    let mut rgba = vec![0; width as usize * height as usize * 4];
    stream.read_exact(&mut rgba).ok()?;
    Some(Picture { area: Rect::new(0, 0, width as i32, height as i32), width, height, rgba })
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
