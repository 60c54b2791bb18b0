//! A Chromium or Electron app that was launched with `--cdp`.

mod page;

use super::prelude::*;
use crate::files;
use crate::text::{cut, indented};
use deskhand_model::Evaluated;
use page::{Which, line};
use std::path::PathBuf;

const POLL: Duration = Duration::from_millis(40);

/// List the tabs of a Chromium or Electron app that was launched with --cdp
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    target: Target,
}

/// Load an address in a tab, and wait until it has loaded
#[derive(Args)]
pub struct Navigate {
    /// The address, with its scheme
    url: String,
    /// In a new tab, behind the others
    #[arg(long, conflicts_with = "tab")]
    new_tab: bool,
    #[command(flatten)]
    which: Which,
}

/// Read a page's text, in view or not
#[derive(Args)]
pub struct Text {
    /// Only that of the element with this CSS selector
    #[arg(long, value_name = "CSS")]
    selector: Option<String>,
    /// Characters to show
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    limit: u32,
    #[command(flatten)]
    which: Which,
}

/// Run JavaScript in a page and give its value; a promise is awaited
#[derive(Args)]
pub struct Eval {
    /// The script
    #[arg(allow_negative_numbers = true)]
    text: String,
    /// Characters to show
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    limit: u32,
    #[command(flatten)]
    which: Which,
}

/// Give files to a page's file input, with no dialog
#[derive(Args)]
pub struct Upload {
    /// The files
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The input's CSS selector
    #[arg(long, value_name = "CSS", default_value = "input[type=file]")]
    selector: String,
    #[command(flatten)]
    which: Which,
}

/// Answer a page's alert, confirm or prompt; `browser list` shows it
#[derive(Args)]
pub struct Dialog {
    /// The answer
    name: Answer,
    /// What to enter in a prompt
    #[arg(long)]
    text: Option<String>,
    #[command(flatten)]
    which: Which,
}

/// Read what a page has logged since it loaded, with its uncaught errors and failed requests
#[derive(Args)]
pub struct Console {
    /// Only the last so many
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: u32,
    #[command(flatten)]
    which: Which,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Answer {
    Accept,
    Dismiss,
}

impl Op for List {
    const SPEC: Spec = Spec::read("browser list", &["browser list --app chromium"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let window = cx.family(&self.target, Purpose::Read, false)?.swap_remove(0);
        let tabs = cx.browser(&window)?.tabs(&cx.deadline)?;
        Ok(Outcome::new(json!({"tabs": tabs}), listed(tabs.iter().map(line), "There are no tabs.")))
    }
}

impl Navigate {
    fn scheme(&self) -> String {
        self.url.split_once(':').map(|(scheme, _)| scheme.to_lowercase()).unwrap_or_default()
    }
}

impl Op for Navigate {
    const SPEC: Spec = Spec {
        timeout: Duration::from_secs(30),
        ..Spec::action("browser navigate", &["browser navigate https://example.org"])
    };

    fn check(&self) -> Result<Duration> {
        let has_scheme = self.url.contains("://") || ["about", "data"].contains(&self.scheme().as_str());
        // A browser drops spaces and tabs from a scheme, so only plain letters are known not to spell javascript.
        match has_scheme
            && self.scheme().chars().all(|letter| letter.is_ascii_alphabetic() || letter == '-')
            && self.scheme() != "javascript"
        {
            true => Ok(Duration::ZERO),
            false => Err(invalid(
                format!("{} is no address of a page.", brief(&self.url, 80)),
                "Begin it with https://, http:// or file://.",
            )),
        }
    }

    /// Other schemes lead to the person's files, and to the browser's own settings.
    fn permit(&self, cx: &Cx) -> Result<()> {
        cx.permit_files(!["http", "https", "data"].contains(&self.scheme().as_str()) && self.url != "about:blank")
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let mut page = self.which.open(cx, Purpose::Act)?;
        if self.new_tab {
            cx.sent = true;
            (page.tab.id, page.tab.dialog) = (page.browser.open_tab(&cx.deadline)?, None);
        }
        let page = page.unblocked()?;
        cx.sent = true;
        let has_loaded = || match page.ask(cx, "document.readyState") {
            Err(error) if error.is_kind("protocol") => Ok(false),
            state => Ok(state? == "complete"),
        };
        let loaded = page.browser.navigate(&page.tab.id, &self.url, &cx.deadline).and_then(|failure| match failure {
            Some(why) => Err(Code::ActionFailed
                .error(format!("The page did not load: {}.", word(&why)), "Check the address.")
                .kind("navigation")),
            None => cx.deadline.until(POLL, has_loaded)?.then_some(()).ok_or_else(deskhand_model::Deadline::timeout),
        });
        match loaded {
            Ok(()) => {
                // A server's error page loads like any other.
                let status =
                    page.ask(cx, "performance.getEntriesByType('navigation')[0]?.responseStatus").unwrap_or_default();
                let note = if status.as_u64() >= Some(400) {
                    format!("\nnote: The server answered {status}.")
                } else {
                    String::new()
                };
                page.conclude(cx, "loaded", &note, json!({"changed": true, "http_status": status}), Some("readback"))
            }
            Err(error) if error.is_kind("dialog") => {
                let mut outcome = page.conclude(cx, "navigate", "", json!({}), None)?;
                outcome.text = outcome.text.replacen("confirmed", "partial", 1);
                Ok(outcome.with_effect(Effect::Partial, Some(error)))
            }
            Err(error) => Err(error),
        }
    }
}

/// A text as far as it is shown, and the lines that show it.
fn within(text: &str, limit: u32) -> (&str, usize, String) {
    let (kept, missing) = cut(text, limit as usize);
    let note = if missing == 0 { String::new() } else { format!("\n(+{missing} chars; raise --limit)") };
    (kept, missing, indented(kept) + &note)
}

impl Op for Text {
    const SPEC: Spec = Spec::read("browser text", &["browser text --selector main"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let page = self.which.open(cx, Purpose::Read)?.unblocked()?;
        let element =
            self.selector.map_or(Ok("document.documentElement".into()), |selector| page.element(cx, &selector))?;
        let whole = page.ask(cx, &format!("{element}.innerText ?? {element}.textContent"))?;
        let lines: Vec<_> = whole.as_str().unwrap_or_default().lines().filter(|line| !line.trim().is_empty()).collect();
        let whole = lines.join("\n");
        let (text, omitted, shown) = within(&whole, self.limit);
        Ok(Outcome::new(json!({"tab": page.tab, "text": text, "omitted": omitted}), line(&page.tab) + &shown))
    }
}

impl Op for Eval {
    const SPEC: Spec = Spec::action("browser eval", &["browser eval 'document.links.length'"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let page = self.which.open(cx, Purpose::Act)?.unblocked()?;
        // A script that changes nothing has done all that it can by giving its value.
        let mut result = page.browser.evaluate(&page.tab.id, &self.text, true, &cx.deadline);
        if matches!(result, Ok(Evaluated::NotHarmless)) {
            cx.sent = true;
            result = page.browser.evaluate(&page.tab.id, &self.text, false, &cx.deadline);
        }
        let value = match result {
            Ok(Evaluated::Gave(value)) => value,
            Ok(Evaluated::Threw(why)) => {
                return Err(Code::ActionFailed
                    .error(format!("The script threw {}", brief(&why, 500)), "Correct the script.")
                    .kind("script"));
            }
            Ok(Evaluated::NotHarmless) => return Err(Error::internal("The browser refused the script.")),
            Err(error) if error.is_kind("dialog") && cx.sent => {
                return page.conclude(cx, "eval in", "", json!({}), None);
            }
            Err(error) => return Err(error),
        };
        let whole = value.to_string();
        let (kept, omitted, shown) = within(&whole, self.limit);
        let mut data = if omitted == 0 { json!({"value": value}) } else { json!({"text": kept, "omitted": omitted}) };
        if !cx.sent {
            data["changed"] = false.into();
        }
        page.conclude(cx, "eval in", &shown, data, (!cx.sent).then_some("readback"))
    }
}

impl Op for Upload {
    const SPEC: Spec = Spec::action("browser upload", &["browser upload report.pdf --selector '#attachment'"]);

    fn permit(&self, cx: &Cx) -> Result<()> {
        cx.permit_files(true)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let paths = self
            .files
            .iter()
            .map(|file| files::existing(cx.request.caller.folder.join(file)))
            .collect::<Result<Vec<_>>>()?;
        let page = self.which.open(cx, Purpose::Act)?.unblocked()?;
        let input = page.element(cx, &self.selector)?;
        let facts =
            page.ask(cx, &format!("(input => [input.type, input.matches(':disabled'), input.multiple])({input})"))?;
        let unfit = [
            (facts[0] != "file", "is no file input"),
            (facts[1] == true, "is disabled"),
            (facts[2] != true && paths.len() > 1, "takes one file only"),
        ];
        if let Some((_, why)) = unfit.iter().find(|(is, _)| *is) {
            return Err(
                Code::NotActionable.error(format!("The element {why}."), "Give another --selector, or other files.")
            );
        }
        cx.sent = true;
        page.browser.upload(&page.tab.id, &input, &paths, &cx.deadline)?;
        // A page may take the files and empty the input at once, so their absence shows nothing.
        let names =
            json!(paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()).collect::<Vec<_>>());
        let arrived =
            page.ask(cx, &format!("[...{input}.files].map(file => file.name)")).is_ok_and(|held| held == names);
        let verb = format!("upload {} in", plural(paths.len(), "file"));
        page.conclude(cx, &verb, "", json!({"files": names}), arrived.then_some("readback"))
    }
}

impl Op for Dialog {
    const SPEC: Spec = Spec::action("browser dialog", &["browser dialog accept --text Ada"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let mut page = self.which.open(cx, Purpose::Act)?;
        let dialog = page.tab.dialog.take().ok_or_else(|| {
            let message = format!("The {} is not known to show a dialog.", line(&page.tab));
            Code::ElementNotFound.error(message, "If one is on the screen, use `deskhand dialog click`.")
        })?;
        if self.text.is_some() && (dialog.kind != "prompt" || self.name == Answer::Dismiss) {
            return Err(invalid("Only a prompt that is accepted takes text.", "Leave out --text."));
        }
        cx.sent = true;
        page.browser.answer(&page.tab.id, self.name == Answer::Accept, self.text.as_deref(), &cx.deadline)?;
        // The page goes on, and may ask again.
        let _ = page.ask(cx, "0");
        let verb = if self.name == Answer::Accept { "accept" } else { "dismiss" };
        let verb = format!("{verb} {} {} in", word(&dialog.kind), brief(&dialog.message, 120));
        page.conclude(cx, &verb, "", json!({"dialog": dialog, "changed": true}), Some("window_change"))
    }
}

impl Op for Console {
    const SPEC: Spec = Spec::read("browser console", &["browser console"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let page = self.which.open(cx, Purpose::Read)?.unblocked()?;
        let all = page.browser.console(&page.tab.id, &cx.deadline)?;
        let omitted = all.len().saturating_sub(self.limit as usize);
        let mut text = format!("{} has logged {}", line(&page.tab), plural(all.len(), "message"));
        text.extend((omitted > 0).then(|| format!("\n({omitted} earlier; raise --limit)")));
        text.extend(
            all[omitted..].iter().map(|logged| format!("\n{} {}", word(&logged.level), brief(&logged.text, 500))),
        );
        Ok(Outcome::new(json!({"tab": page.tab, "messages": all[omitted..], "omitted": omitted}), text))
    }
}
