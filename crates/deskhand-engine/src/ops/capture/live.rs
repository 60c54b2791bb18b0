//! Records a window or a screen.

use super::frames::{FINISH_TIMEOUT, FrameArgs, report_progress};
use crate::ops::prelude::*;
use crate::overlay::OverlayEvent;
use crate::picture;
use crate::recording::{End, Recording, Source};
use deskhand_model::{Picture, Rect};

const DEFAULT_LIVE_DURATION: Duration = Duration::from_secs(10);
const DEFAULT_ACTION_DURATION: Duration = Duration::from_secs(300);

/// Record a window or a screen, keeping only the frames in which something changed; Ctrl-C ends it early
#[derive(Args)]
pub struct Live {
    /// How long [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Option<Duration>,
    #[command(flatten)]
    recorder: RecordArgs,
}

/// Record while a command runs, from just before it until just after
#[derive(Args)]
pub struct During {
    /// The command and its arguments; its output goes to standard error
    #[arg(last = true, required = true)]
    command: Vec<CommandWord>,
    /// The longest time to record [default: 300s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Option<Duration>,
    #[command(flatten)]
    recorder: RecordArgs,
}

#[derive(Args)]
struct RecordArgs {
    /// Record this screen, from 0, instead of a window
    #[arg(long, value_name = "N", conflicts_with_all = Target::FIELDS)]
    screen: Option<ScreenIndex>,
    /// Only this part of the window or screen
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    region: Option<NumberList<4>>,
    #[command(flatten)]
    frames: FrameArgs,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize, JsonSchema)]
pub struct CommandRecording {
    #[serde(flatten)]
    recording: Recording,
    /// The command that was run, and its arguments
    command: Vec<String>,
    /// Added by the client, which runs the command. Null if a signal ended it or it could not start
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_status: Option<i32>,
}

impl Op for Live {
    const SPEC: Spec = Spec {
        timeout: FINISH_TIMEOUT,
        ..Spec::read(
            "capture live",
            &["capture live --app mousepad --duration 5s", "capture live --screen 0 --video run.mp4"],
        )
        .recording()
    };

    type Output = Recording;

    fn check(&self) -> Result<Duration> {
        Ok(self.duration.unwrap_or(DEFAULT_LIVE_DURATION))
    }

    fn run(self, cx: &CallContext) -> Result<Recording> {
        self.recorder.record(cx, self.check()?, End::Finished)
    }
}

/// The client runs the command. It starts it at the first progress report, and cancels the call when it has ended.
impl Op for During {
    const SPEC: Spec = Spec {
        timeout: FINISH_TIMEOUT,
        ..Spec::managing("capture action", OpKind::Read, &["capture action --app mousepad -- deskhand type hello"])
            .recording()
    };

    type Output = CommandRecording;

    fn check(&self) -> Result<Duration> {
        Ok(self.duration.unwrap_or(DEFAULT_ACTION_DURATION))
    }

    fn run(self, cx: &CallContext) -> Result<CommandRecording> {
        let recording = self.recorder.record(cx, self.check()?, End::TimeLimit)?;
        Ok(CommandRecording {
            recording,
            command: self.command.into_iter().map(|word| word.0).collect(),
            exit_status: None,
        })
    }
}

impl Output for CommandRecording {
    fn print(&self, out: &mut Printer) {
        self.recording.print(out);
    }

    fn summary(&self) -> Summary {
        self.recording.summary()
    }
}

impl RecordArgs {
    /// `at_length` is the reason that is reported if the recording lasts for all of `length`.
    fn record(&self, cx: &CallContext, length: Duration, at_length: End) -> Result<Recording> {
        let mut store = self.frames.open_store(cx, 0)?;
        let window =
            self.screen.is_none().then(|| locate::window(cx, &self.target, None, Purpose::Read)).transpose()?;
        let (deadline, interval) = (cx.deadline(), Duration::from_secs(1) / self.frames.fps);
        let (began, mut ending) = (deadline.now(), None);
        let end = loop {
            let at = deadline.since(began);
            // A sample cannot be cancelled, so that the last one shows the final state.
            match self.sample(&cx.with_deadline(deadline.detached(READ_TIMEOUT)), window.as_ref()) {
                Ok(picture) => ending = store.offer(picture, at)?.or(ending),
                Err(error) if store.is_empty() => return Err(error),
                Err(error) if error.code == Code::WindowNotFound => break End::WindowClosed,
                // The window may be minimised or busy for a while.
                Err(error) => tracing::debug!(%error, "no frame"),
            }
            report_progress(cx, &store, at, length);
            if let Some(end) = ending {
                break end;
            }
            let pause = (at + interval).min(length).saturating_sub(deadline.since(began));
            ending = match deadline.sleep(pause).and(deadline.check()) {
                Err(error) if error.is_kind(ErrorKind::Cancelled) => Some(End::Stopped),
                Err(_) => Some(End::TimeLimit),
                Ok(()) => (deadline.since(began) >= length).then_some(at_length),
            };
        };
        let source = match window {
            Some(window) => Source::Window { window: WindowRef::of(&window), app: window.app.name },
            None => Source::Screen { screen: self.screen_index() },
        };
        self.frames.finish(cx, &store, source, deadline.since(began), end)
    }

    fn sample(&self, cx: &CallContext, window: Option<&Window>) -> Result<Picture> {
        let window = window.map(|window| cx.desktop.refreshed(window)?.ok_or_else(Window::closed)).transpose()?;
        let mut picture = cx.desktop.capture().window_or_screen(window.as_ref(), self.screen_index())?;
        if let Some(NumberList([x, y, width, height])) = self.region {
            let area = Rect::new(x, y, width, height).moved(picture.area.x, picture.area.y);
            picture = picture::cropped(picture, area)?;
        }
        cx.desktop.capture().show_overlay(OverlayEvent::Recording(picture.area));
        picture::scaled(picture, self.frames.max_image_dimension)
    }

    fn screen_index(&self) -> u32 {
        self.screen.map_or(0, |ScreenIndex(index)| index)
    }
}
