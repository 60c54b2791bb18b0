//! The general pasteboard. It holds a list of items, each in several types; a list of files has an item for each.

use super::Mac;
use deskhand_model::*;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::ProtocolObject;
use objc2_app_kit::{NSPasteboard, NSPasteboardItem};
use objc2_foundation::{NSArray, NSData, NSString, NSURL};
use std::time::Instant;

const FILE: &str = "public.file-url";
/// What password managers agree on.
const CONCEALED: &str = "org.nspasteboard.ConcealedType";
const TYPES: [(&str, &str); 10] = [
    (PLAIN_TEXT, "public.utf8-plain-text"),
    (FILE_LIST, FILE),
    ("text/html", "public.html"),
    ("text/rtf", "public.rtf"),
    ("image/png", "public.png"),
    ("image/jpeg", "public.jpeg"),
    ("image/tiff", "public.tiff"),
    ("image/gif", "com.compuserve.gif"),
    ("image/svg+xml", "public.svg-image"),
    ("application/pdf", "com.adobe.pdf"),
];
/// A type must be a UTI, so any other MIME type goes into one, in hexadecimal.
const OTHER: &str = "org.deskhand.mime.x";

fn uti(format: &str) -> String {
    match TYPES.iter().find(|(mime, _)| *mime == format) {
        Some((_, uti)) => (*uti).into(),
        None if format.contains('/') => format.bytes().fold(OTHER.into(), |uti, byte| format!("{uti}{byte:02x}")),
        None => format.into(),
    }
}

fn mime(uti: &str) -> String {
    let wrapped = || {
        let pairs = uti.strip_prefix(OTHER)?.as_bytes().chunks(2);
        pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok().map(char::from)).collect()
    };
    TYPES.iter().find(|(_, own)| *own == uti).map(|(mime, _)| (*mime).into()).or_else(wrapped).unwrap_or(uti.into())
}

fn items() -> Vec<Retained<NSPasteboardItem>> {
    NSPasteboard::generalPasteboard().pasteboardItems().map(|items| items.to_vec()).unwrap_or_default()
}

/// Gives the pasteboard's count of changes afterwards.
fn write(clips: &[Clip]) -> Result<isize> {
    autoreleasepool(|_| {
        let mut items = Vec::new();
        let mut set = |index: usize, kind: &str, bytes: &[u8]| {
            items.resize_with(items.len().max(index + 1), NSPasteboardItem::new);
            items[index].setData_forType(&NSData::with_bytes(bytes), &NSString::from_str(kind));
        };
        for clip in clips {
            match clip.native {
                Some((index, _)) => set(index as usize, &clip.format, &clip.bytes),
                None if clip.format == FILE_LIST => String::from_utf8_lossy(&clip.bytes)
                    .lines()
                    .enumerate()
                    .for_each(|(index, url)| set(index, FILE, url.as_bytes())),
                None => set(0, &uti(&clip.format), &clip.bytes),
            }
        }
        let (board, objects) = (
            NSPasteboard::generalPasteboard(),
            items.into_iter().map(ProtocolObject::from_retained).collect::<Vec<_>>(),
        );
        let count = board.clearContents();
        let taken = objects.is_empty() || board.writeObjects(&NSArray::from_retained_slice(&objects));
        taken.then_some(count).ok_or_else(|| Code::ActionFailed.error("The pasteboard did not take it.", "Try again."))
    })
}

/// The Finder copies a file by its number, not its path.
fn file_of(item: &NSPasteboardItem) -> Option<String> {
    Some(NSURL::URLWithString(&*item.stringForType(&NSString::from_str(FILE))?)?.filePathURL()?.path()?.to_string())
}

struct Written(isize);

impl Lease for Written {
    fn is_watched(&self) -> bool {
        false
    }

    fn fetched_by(&self, _: u32) -> Option<Instant> {
        None
    }

    fn replace(&self, clips: Vec<Clip>) -> Result<bool> {
        let is_ours = autoreleasepool(|_| NSPasteboard::generalPasteboard().changeCount()) == self.0;
        if is_ours { write(&clips).map(|_| true) } else { Ok(false) }
    }
}

impl Clipboard for Mac {
    fn offer(&self, _: &Deadline) -> Result<Offer> {
        let formats: Vec<_> = autoreleasepool(|_| {
            items().iter().take(1).flat_map(|item| item.types().to_vec()).map(|kind| mime(&kind.to_string())).collect()
        });
        Ok(Offer { secret: formats.iter().any(|format| format == CONCEALED), formats, owner: None })
    }

    fn fetch(&self, format: &str, most: usize, _: &Deadline) -> Result<Option<Clip>> {
        autoreleasepool(|_| {
            if format == FILE_LIST {
                let files: Vec<_> = items().iter().filter_map(|item| file_of(item)).collect();
                return Ok((!files.is_empty()).then(|| Clip::of_files(&files)));
            }
            match items().first().and_then(|item| item.dataForType(&NSString::from_str(&uti(format)))) {
                Some(data) if data.len() > most => Err(Clip::too_large(most)),
                data => Ok(data.map(|data| Clip::new(format, data.to_vec()))),
            }
        })
    }

    fn fetch_all(&self, most: usize, deadline: &Deadline) -> Result<Vec<Clip>> {
        autoreleasepool(|_| {
            let (mut clips, mut size) = (Vec::new(), 0);
            for (index, item) in (0..).zip(items()) {
                for kind in item.types().to_vec() {
                    deadline.check()?;
                    let Some(data) = item.dataForType(&kind) else { continue };
                    size += data.len();
                    if size > most {
                        return Err(Clip::too_large(most));
                    }
                    clips.push(Clip { native: Some((index, 8)), ..Clip::new(&kind.to_string(), data.to_vec()) });
                }
            }
            Ok(clips)
        })
    }

    fn put(&self, clips: Vec<Clip>, _: &Deadline) -> Result<Box<dyn Lease>> {
        Ok(Box::new(Written(write(&clips)?)))
    }

    fn holds_clipboard(&self) -> bool {
        false
    }
}
