use super::prelude::*;
use crate::files::{self, Shelf};
use crate::film::ffmpeg::Ffmpeg;
use crate::film::{End, Reel, Rules};
use crate::visualizer::Cue;
use crate::{Advance, Front, picture};
use deskhand_model::{Deadline, Picture, Rect};
use std::path::{Path, PathBuf};
use std::time::Instant;

const LIVE: Duration = Duration::from_secs(10);
const ACTION: Duration = Duration::from_secs(300);
const VIDEO: Duration = Duration::from_secs(3600);
/// For the contact sheet and the video.
const FINISHING: Duration = Duration::from_secs(120);
/// A compressed video never repeats a colour exactly.
const VIDEO_NOISE: u8 = 40;

/// Record a window or a screen, keeping only the frames in which something changed; Ctrl-C ends it early
#[derive(Args)]
pub struct Live {
    /// How long [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Option<Duration>,
    #[command(flatten)]
    scene: Scene,
}

/// Record while a command runs, from just before it until just after
#[derive(Args)]
pub struct During {
    /// The command and its arguments; its output goes to standard error
    #[arg(last = true, required = true)]
    command: Vec<String>,
    /// The longest time to record [default: 300s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Option<Duration>,
    #[command(flatten)]
    scene: Scene,
}

/// Take from a video the frames in which something changed; needs ffmpeg
#[derive(Args)]
pub struct Video {
    /// The video
    file: PathBuf,
    /// Begin this far in
    #[arg(long, value_name = "TIME", value_parser = duration)]
    start: Option<Duration>,
    /// Read only this much [default: 3600s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Option<Duration>,
    #[command(flatten)]
    keeping: Keeping,
}

#[derive(Args)]
struct Scene {
    /// Record this screen, from 0, instead of a window
    #[arg(long, value_name = "N", conflicts_with_all = Target::FIELDS)]
    screen: Option<u32>,
    /// Only this part of the window or screen
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    region: Option<Numbers<4>>,
    #[command(flatten)]
    keeping: Keeping,
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
#[command(next_help_heading = "Frames")]
struct Keeping {
    /// A new or empty folder for the result [default: one among deskhand's own files]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Also write a video, such as run.mp4; needs ffmpeg
    #[arg(long, value_name = "PATH")]
    video: Option<PathBuf>,
    /// Looks in a second
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=30))]
    fps: u32,
    /// Percent of the pixels that must change; a blinking caret never counts
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    threshold: f64,
    /// Stop at so many frames
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = value_parser!(u32).range(1..=9999))]
    max_frames: u32,
    /// Stop at this size of all frames
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..))]
    max_megabytes: u32,
    /// Longest side in pixels
    #[arg(long, value_name = "N", default_value_t = 1920, value_parser = value_parser!(u32).range(16..=8192))]
    max_image_dimension: u32,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).ok_or("give a number from 0 to 100")
}

impl Op for Live {
    const SPEC: Spec = Spec {
        timeout: FINISHING,
        ..Spec::read(
            "capture live",
            &["capture live --app mousepad --duration 5s", "capture live --screen 0 --video run.mp4"],
        )
    };

    fn check(&self) -> Result<Duration> {
        Ok(self.duration.unwrap_or(LIVE))
    }

    fn permit(&self, cx: &Cx) -> Result<()> {
        self.scene.keeping.permit(cx)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        self.scene.record(cx, self.check()?, End::Finished)
    }
}

/// The command is the client's to run. It starts it at the first report, and cancels the call when it has ended.
impl Op for During {
    const SPEC: Spec = Spec {
        timeout: FINISHING,
        ..Spec::managing("capture action", Touches::Nothing, &["capture action --app mousepad -- deskhand type hello"])
    };

    fn check(&self) -> Result<Duration> {
        Ok(self.duration.unwrap_or(ACTION))
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let mut outcome = self.scene.record(cx, self.check()?, End::TimeLimit)?;
        outcome.data["command"] = self.command.into();
        Ok(outcome)
    }
}

impl Op for Video {
    const SPEC: Spec = Spec {
        timeout: Duration::from_secs(600),
        ..Spec::read("capture video", &["capture video run.mp4 --out frames"])
    };

    fn permit(&self, cx: &Cx) -> Result<()> {
        cx.permit_files(true)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (caller, &Keeping { fps, max_image_dimension, .. }) = (&cx.request.caller, &self.keeping);
        let (file, start) = (files::existing(caller.folder.join(&self.file))?, self.start.unwrap_or_default());
        let mut reel = self.keeping.reel(cx, VIDEO_NOISE)?;
        let most = self.duration.unwrap_or(VIDEO);
        let total =
            Ffmpeg::length(caller, &file, &cx.deadline)?.map_or(most, |length| length.saturating_sub(start).min(most));
        let mut frames = Ffmpeg::decode(caller, &file, start, fps, max_image_dimension)?;
        let mut at = Duration::ZERO;
        let end = loop {
            let limit = match frames.next(&cx.deadline) {
                Ok(None) => Some(End::Finished),
                Ok(Some(_)) if at >= most => Some(End::TimeLimit),
                Ok(Some(picture)) => reel.offer(picture, at)?,
                Err(error) if error.is_kind("cancelled") => Some(End::Stopped),
                Err(error) => return Err(error),
            };
            if let Some(end) = limit {
                break end;
            }
            at += Duration::from_secs(1) / fps;
            report(cx, &reel, at, total);
        };
        if reel.is_empty() {
            return Err(invalid("The video has no frame there.", "Lower --start."));
        }
        let source = json!({"file": file.to_string_lossy(), "start_ms": start.as_millis() as u64});
        self.keeping.finish(cx, &reel, source, at, end)
    }
}

fn report(cx: &Cx, reel: &Reel, done: Duration, total: Duration) {
    (cx.report)(Advance { done: done.as_millis() as u64, total: total.as_millis() as u64, note: reel.note() })
}

impl Scene {
    /// `in_full` is what it means to have recorded for all of `length`.
    fn record(&self, cx: &mut Cx, length: Duration, in_full: End) -> Result<Outcome> {
        let mut reel = self.keeping.reel(cx, 0)?;
        let window = self.screen.is_none().then(|| cx.window(&self.target, None, Purpose::Read)).transpose()?;
        let (began, waiting, pace) = (Instant::now(), cx.deadline.clone(), Duration::from_secs(1) / self.keeping.fps);
        let mut last = None;
        let end = loop {
            // A look is not cancelled, so that there is a last one of how things ended.
            cx.deadline = Deadline::after(READ_TIME);
            let at = began.elapsed();
            match self.look(cx, window.as_ref()) {
                Ok(picture) => last = reel.offer(picture, at)?.or(last),
                Err(error) if reel.is_empty() => return Err(error),
                Err(error) if error.code == Code::WindowNotFound => break End::WindowClosed,
                // It may be minimised or busy for a while.
                Err(error) => tracing::debug!(%error, "no frame"),
            }
            report(cx, &reel, at, length);
            if let Some(end) = last {
                break end;
            }
            last = match waiting.sleep((at + pace).min(length).saturating_sub(began.elapsed())).and(waiting.check()) {
                Err(error) if error.is_kind("cancelled") => Some(End::Stopped),
                Err(_) => Some(End::TimeLimit),
                Ok(()) => (began.elapsed() >= length).then_some(in_full),
            };
        };
        let source = window.map_or(
            json!({"screen": self.screen}),
            |window| json!({"app": window.app.name, "window": target::window_json(&window)}),
        );
        self.keeping.finish(cx, &reel, source, began.elapsed(), end)
    }

    fn look(&self, cx: &Cx, window: Option<&Window>) -> Result<Picture> {
        let window = window.map(|window| cx.window_now(window.id)?.ok_or_else(Window::closed)).transpose()?;
        let mut picture = cx.capture(window.as_ref(), self.screen)?;
        if let Some(Numbers([x, y, width, height])) = self.region {
            let area = Rect::new(x, y, width, height).moved(picture.area.x, picture.area.y);
            picture = picture::cropped(picture, area)?;
        }
        cx.cue(Cue::Recording(picture.area));
        picture::scaled(picture, self.keeping.max_image_dimension)
    }
}

impl Keeping {
    fn permit(&self, cx: &Cx) -> Result<()> {
        cx.permit_files(self.out.is_some() || self.video.is_some())
    }

    fn reel(&self, cx: &Cx, noise: u8) -> Result<Reel> {
        let caller = &cx.request.caller;
        if self
            .out
            .as_ref()
            .and_then(|out| out.extension())
            .is_some_and(|ending| ["mp4", "webm", "gif", "mov"].iter().any(|own| ending == *own))
        {
            return Err(invalid("--out is a folder for frames.", "For a video, use --video."));
        }
        if let Some(video) = &self.video {
            Ffmpeg::check(caller)?;
            let within = |folder: &Path| {
                folder.is_dir() || self.out.as_ref().is_some_and(|out| caller.folder.join(out) == folder)
            };
            if !caller.folder.join(video).parent().is_some_and(within) {
                return Err(invalid(
                    format!("The folder of {} does not exist.", files::shown(video)),
                    "Make it first.",
                ));
            }
        }
        let own = || Shelf::Captures.within(&cx.settings.state).join(files::fresh_name());
        let (most_frames, most_bytes) = (self.max_frames as usize, u64::from(self.max_megabytes) * 1_000_000);
        let rules = Rules { noise, threshold: self.threshold, most_frames, most_bytes };
        Reel::new(self.out.as_ref().map_or_else(own, |out| caller.folder.join(out)), rules)
    }

    fn finish(&self, cx: &Cx, reel: &Reel, source: Value, length: Duration, end: End) -> Result<Outcome> {
        let mut outcome = reel.finish(source, length, end, cx.request.front != Front::CommandLine)?;
        if let Some(video) = &self.video {
            let (caller, deadline) = (&cx.request.caller, Deadline::after(FINISHING));
            let video = caller.folder.join(video);
            match Ffmpeg::encode(caller, &reel.timeline(length), reel.size(), &video, &deadline) {
                Ok(()) => {
                    outcome.text.push_str(&format!("\nvideo {}", files::shown(&video)));
                    outcome.data["video"] = video.to_string_lossy().into();
                }
                Err(error) => return Ok(outcome.failed(error)),
            }
        }
        Ok(outcome)
    }
}
