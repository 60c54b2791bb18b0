use super::prelude::*;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use deskhand_model::{Clip, FILE_LIST, Offer, PLAIN_TEXT};

use std::io::Read as _;
use std::path::{Path, PathBuf};

/// What calls that use the clipboard take turns by. No process has this number.
pub const TURN: u64 = 1 << 62;
const MOST_SHOWN: usize = 20_000;
const MOST_SLOTS: usize = 16;
const HTML: &str = "text/html";
const TYPES: [(&str, &str); 10] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("svg", "image/svg+xml"),
    ("pdf", "application/pdf"),
    ("rtf", "text/rtf"),
    ("html", HTML),
    ("htm", HTML),
];

/// Read the clipboard, and list its formats
#[derive(Args)]
pub struct Get {
    /// The format to read [default: files, text, or else the first]
    #[arg(long, value_name = "TYPE")]
    mime: Option<String>,
    /// Write it to this file
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    #[command(flatten)]
    size: Size,
}

/// Put text, a file's content or a list of files on the clipboard; the daemon keeps it there
#[derive(Args)]
#[command(mut_group("content", |content| content.required(true)))]
pub struct Set {
    #[command(flatten)]
    content: Content,
}

/// Empty the clipboard
#[derive(Args)]
pub struct Clear {}

/// Remember the clipboard in every format, until the daemon exits
#[derive(Args)]
pub struct Save {
    /// What to call it [default: default]
    name: Option<String>,
    #[command(flatten)]
    size: Size,
}

/// Put back what `clipboard save` remembered
#[derive(Args)]
pub struct Restore {
    /// What it was called [default: default]
    name: Option<String>,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("content").args(["text", "stdin", "file", "files", "base64"]))]
pub struct Content {
    /// The text
    #[arg(allow_negative_numbers = true)]
    text: Option<String>,
    /// Read the text from standard input
    #[arg(long)]
    stdin: bool,
    /// This file's content; its type follows from its name
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// These files themselves, as a file manager copies them; may be given again
    #[arg(long, value_name = "PATH", conflicts_with = "mime")]
    files: Vec<PathBuf>,
    /// These bytes
    #[arg(long, value_name = "DATA", requires = "mime")]
    base64: Option<String>,
    /// Its type, such as text/html or image/png
    #[arg(long, value_name = "TYPE", requires = "content")]
    mime: Option<String>,
    #[command(flatten)]
    pub size: Size,
}

#[derive(Args)]
pub struct Size {
    /// Allow more than 10 MiB
    #[arg(long)]
    allow_large: bool,
}

impl Size {
    pub fn most(&self) -> usize {
        if self.allow_large { 512 << 20 } else { 10 << 20 }
    }
}

impl Content {
    pub fn permit(&self, cx: &Cx) -> Result<()> {
        cx.permit_files(self.file.is_some() || !self.files.is_empty())
    }

    /// Empty if none is given.
    pub fn clips(&self, folder: &Path) -> Result<Vec<Clip>> {
        let unreadable = |path: &Path, error| {
            invalid(format!("{} cannot be read: {error}.", quoted(&path.to_string_lossy())), "Name a file of yours.")
        };
        let (bytes, guess) = match (&self.text, &self.base64, &self.file) {
            (Some(text), ..) => (text.clone().into_bytes(), PLAIN_TEXT),
            (_, Some(data), _) => (
                BASE64_STANDARD
                    .decode(data)
                    .map_err(|error| invalid(format!("That is no base64: {error}"), "Encode it again."))?,
                "",
            ),
            (.., Some(path)) => {
                let (path, mut bytes) = (folder.join(path), Vec::new());
                // A pipe or a device may never end.
                let file = if path.is_file() {
                    std::fs::File::open(&path)
                } else {
                    Err(std::io::Error::other("it is no plain file"))
                };
                file.and_then(|file| file.take(self.size.most() as u64 + 1).read_to_end(&mut bytes))
                    .map_err(|error| unreadable(&path, error))?;
                let known = TYPES
                    .iter()
                    .find(|(extension, _)| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)));
                let otherwise = if str::from_utf8(&bytes).is_ok() { PLAIN_TEXT } else { "application/octet-stream" };
                (bytes, known.map_or(otherwise, |(_, mime)| mime))
            }
            _ if self.files.is_empty() => return Ok(Vec::new()),
            _ => {
                let whole = |path: &PathBuf| {
                    std::path::absolute(folder.join(path))
                        .and_then(|path| path.metadata().map(|_| path))
                        .map_err(|error| unreadable(path, error))
                };
                let paths: Vec<_> = self
                    .files
                    .iter()
                    .map(|path| Ok(whole(path)?.to_string_lossy().into_owned()))
                    .collect::<Result<_>>()?;

                return Ok(vec![Clip::of_files(&paths), Clip::new(PLAIN_TEXT, paths.join("\n").into_bytes())]);
            }
        };
        if bytes.len() > self.size.most() {
            return Err(Code::LimitExceeded.error(
                format!("That is more than {} MiB.", self.size.most() >> 20),
                "Pass --allow-large, which takes up to 512 MiB.",
            ));
        }
        let mime = self.mime.as_deref().unwrap_or(guess);
        if mime.is_empty() || mime.len() > 255 || !mime.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') {
            return Err(invalid("That is no MIME type.", "Give one such as text/html."));
        }
        // A plain field takes no HTML.
        let plain =
            (mime == HTML).then(|| Clip::new(PLAIN_TEXT, without_tags(&String::from_utf8_lossy(&bytes)).into_bytes()));
        Ok(std::iter::once(Clip::new(mime, bytes)).chain(plain).collect())
    }
}

fn without_tags(html: &str) -> String {
    let mut parts = html.split('<');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for (tag, after) in parts.map(|part| part.split_once('>').unwrap_or(("", part))) {
        match tag.split([' ', '\n']).next().unwrap_or_default().to_lowercase().as_str() {
            "script" | "style" | "title" => continue,
            "br" | "br/" | "/p" | "/div" | "/li" | "/tr" | "/h1" | "/h2" | "/h3" => text.push('\n'),
            _ => {}
        }
        text.push_str(after);
    }
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&nbsp;", " "), ("&amp;", "&")];
    entities.iter().fold(text.trim().to_owned(), |text, (entity, plain)| text.replace(entity, plain))
}

/// Without the daemon, what we put there would go when the command ends.
pub fn require_daemon(cx: &Cx) -> Result<()> {
    let gone = |_| Code::NotSupported.error("The clipboard is kept by the daemon.", "Leave out --no-remote.");
    cx.memory().refs.require_numbers().map_err(gone)
}

/// What the clipboard has, unless that is not for this caller to read.
pub fn readable(cx: &Cx) -> Result<Offer> {
    let offer = cx.backend.offer(&cx.deadline)?;
    if let Some(owner) = &offer.owner {
        let (permitted, denied) = cx.all_windows()?;
        match denied.iter().find(|window| window.app.pid == owner.pid) {
            Some(window) => return Err(crate::policy::denied_app(&window.app.name)),
            None if permitted.iter().all(|window| window.app.pid != owner.pid) => cx.permit_app(&owner.aliases)?,
            None => {}
        }
    }
    if offer.secret {
        return Err(Code::PermDenied
            .error("A password manager has marked the clipboard as secret.", "Ask the person to paste it.")
            .kind("secret"));
    }
    Ok(offer)
}

fn put(cx: &mut Cx, what: &str, clips: Vec<Clip>) -> Result<Outcome> {
    let _turn = cx.engine.turns.take(TURN, &cx.deadline)?;
    let first = clips.first().cloned();
    cx.backend.put(clips, &cx.deadline)?;
    cx.sent = true;
    let formats = cx.backend.offer(&cx.deadline)?.formats;
    let holds = match &first {
        Some(Clip { native: None, format, bytes }) => cx
            .backend
            .fetch(format, bytes.len(), &cx.deadline)
            .is_ok_and(|now| now.is_some_and(|now| now.bytes == *bytes)),
        _ => formats.is_empty() == first.is_none(),
    };
    let mut outcome = Outcome::read_back(
        what,
        true,
        (!holds).then_some("Another app, perhaps a clipboard manager, has put something else there."),
    );
    outcome.data["formats"] = formats.into();
    Ok(outcome)
}

impl Op for Get {
    const SPEC: Spec =
        Spec::read("clipboard get", &["clipboard get", "clipboard get --mime image/png --out copied.png"]);

    fn permit(&self, cx: &Cx) -> Result<()> {
        cx.permit_files(self.out.is_some())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let formats = readable(cx)?.formats;
        let list = formats.iter().map(|format| crate::text::escaped(format, false)).collect::<Vec<_>>().join(", ");
        let preferred =
            [FILE_LIST, PLAIN_TEXT, "image/png"].into_iter().find(|own| formats.iter().any(|format| format == own));
        let mime = self.mime.as_deref().or(preferred).or(formats.first().map(String::as_str));
        let Some(clip) = mime.map(|mime| cx.backend.fetch(mime, self.size.most(), &cx.deadline)).transpose()?.flatten()
        else {
            let message = format!("The clipboard has no such format. It has: {}.", listed([list], "none"));
            let empty = (self.mime.is_none() && self.out.is_none())
                .then(|| Outcome::new(json!({"formats": []}), "The clipboard is empty."));
            return empty.ok_or_else(|| {
                Code::ElementNotFound.error(message, "Name one of those with --mime.").detail("formats", formats)
            });
        };
        let mut data = json!({"mime": clip.format, "size": clip.bytes.len(), "formats": formats});
        let as_text =
            str::from_utf8(&clip.bytes).ok().filter(|text| !text.contains('\0') || clip.format.starts_with("text/"));
        let shown = match (self.out.map(|path| cx.request.caller.folder.join(path)), as_text) {
            (Some(path), _) => {
                crate::files::write(&path, &clip.bytes)?;
                data["path"] = path.to_string_lossy().into();
                format!("written to {}", quoted(&path.to_string_lossy()))
            }
            (None, Some(text)) => {
                data["text"] = text.into();

                if clip.format == FILE_LIST {
                    data["files"] = clip.files().into();
                }
                brief(text, MOST_SHOWN)
            }
            (None, None) => {
                data["base64"] = BASE64_STANDARD.encode(&clip.bytes).into();
                "(binary; pass --out FILE)".into()
            }
        };
        Ok(Outcome::new(
            data,
            format!(
                "{} {}; formats: {list}\n{shown}",
                crate::text::escaped(&clip.format, false),
                plural(clip.bytes.len(), "byte")
            ),
        ))
    }
}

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

    fn permit(&self, cx: &Cx) -> Result<()> {
        require_daemon(cx).and(self.content.permit(cx))
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let clips = self.content.clips(&cx.request.caller.folder)?;
        let first = clips
            .first()
            .ok_or_else(|| invalid("Only the command line has a standard input.", "Give the text itself."))?;
        put(cx, &format!("set the clipboard to {} of {}", plural(first.bytes.len(), "byte"), first.format), clips)
    }
}

impl Op for Clear {
    const SPEC: Spec = Spec::action("clipboard clear", &["clipboard clear"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        put(cx, "empty the clipboard", Vec::new())
    }
}

impl Op for Save {
    const SPEC: Spec = Spec { timeout: ACTION_TIME, ..Spec::read("clipboard save", &["clipboard save"]) };

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        require_daemon(cx)?;
        // Once restored it would be ours, and so anybody's to read.
        let (name, formats) = (self.name.unwrap_or("default".into()), readable(cx)?.formats);
        let clips = cx.backend.fetch_all(self.size.most(), &cx.deadline)?;
        let mut session = cx.session();
        if session.clipboards.len() >= MOST_SLOTS && !session.clipboards.contains_key(&name) {
            return Err(Code::LimitExceeded.error(
                format!("A session remembers at most {MOST_SLOTS} clipboards."),
                "Use one of their names again.",
            ));
        }
        session.clipboards.insert(name.clone(), clips);
        Ok(Outcome::new(
            json!({"name": name, "formats": formats}),
            format!("saved {} as {}", plural(formats.len(), "format"), word(&name)),
        ))
    }
}

impl Op for Restore {
    const SPEC: Spec = Spec::action("clipboard restore", &["clipboard restore"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let name = self.name.unwrap_or("default".into());
        let unknown = || {
            invalid(
                format!("This session has saved no clipboard as {}.", word(&name)),
                "Run `deskhand clipboard save` first.",
            )
        };
        let clips = cx.session().clipboards.get(&name).cloned().ok_or_else(unknown)?;
        put(cx, &format!("restore the clipboard {}", word(&name)), clips)
    }
}
