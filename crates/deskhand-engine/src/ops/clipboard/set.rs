use super::write::{ClipboardReport, write};
use crate::ops::prelude::*;
use crate::protocol::content::{CONTENT, ContentArgs};
use crate::session::clipboard::Contents;

/// Put text, a file's content or a list of files on the clipboard; the daemon keeps it there
#[derive(Args)]
#[command(mut_group(CONTENT, |content| content.required(true)))]
pub struct Set {
    #[command(flatten)]
    content: ContentArgs,
}

/// Empty the clipboard
#[derive(Args)]
pub struct Clear {}

impl Op for Set {
    const SPEC: Spec = Spec::action(
        "clipboard set",
        &[
            "clipboard set 'café'",
            "clipboard set '<b>bold</b>' --mime text/html",
            "clipboard set --file chart.png",
            "clipboard set --files a.txt --files b.txt",
        ],
    );

    type Output = ClipboardReport;

    fn permit(&self, cx: &CallContext) -> Result<()> {
        cx.desktop.clipboard().require_daemon()
    }

    fn run(self, cx: &CallContext) -> Result<ClipboardReport> {
        let clips = self.content.clips(&cx.request.caller)?;
        let nothing = || Code::InvalidArgs.error("There is nothing to copy.", "Give a text or a file.");
        let first = clips.first().cloned().ok_or_else(nothing)?;
        write(
            cx,
            &format!("set the clipboard to {} of {}", plural(first.bytes.len(), "byte"), first.format),
            Contents::of_caller(clips),
        )
    }
}

impl Op for Clear {
    const SPEC: Spec = Spec::action("clipboard clear", &["clipboard clear"]);

    type Output = ClipboardReport;

    fn run(self, cx: &CallContext) -> Result<ClipboardReport> {
        write(cx, "empty the clipboard", Contents::of_caller(Vec::new()))
    }
}
