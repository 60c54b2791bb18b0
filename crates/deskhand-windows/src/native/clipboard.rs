//! The clipboard, which the system keeps. One process at a time may have it open.

use super::hwnd::Hwnd;
use super::{Win, failed, process, text};
use crate::formats;
use deskhand_model::*;
use std::time::{Duration, Instant};
use windows::Win32::Foundation::{GlobalFree, HANDLE, HGLOBAL, HWND};
use windows::Win32::Graphics::Gdi::{GetEnhMetaFileBits, HENHMETAFILE, SetEnhMetaFileBits};
use windows::Win32::System::DataExchange::*;
use windows::Win32::System::Memory::{GMEM_MOVEABLE, GlobalAlloc, GlobalLock, GlobalSize, GlobalUnlock};
use windows::Win32::UI::WindowsAndMessaging::{CreateWindowExW, DestroyWindow, HWND_MESSAGE};
use windows::core::{HSTRING, w};

const BITMAP: u32 = 8;
const TEXT: u32 = 13;
const METAFILE: u32 = 14;
const FILES: u32 = 15;
const HTML: &str = "text/html";
const PNG: &str = "image/png";
/// The names under which apps have registered what has a MIME type.
const NAMES: [(&str, &str); 5] = [
    (HTML, "HTML Format"),
    (PNG, "PNG"),
    ("text/rtf", "Rich Text Format"),
    ("image/jpeg", "JFIF"),
    ("image/gif", "GIF"),
];
/// What password managers agree on.
const SECRET: [&str; 2] = ["ExcludeClipboardContentFromMonitorProcessing", "Clipboard Viewer Ignore"];

/// Open until it is dropped. Only a window can own what is put there.
struct Open(HWND);

fn number(format: &str) -> u32 {
    match format {
        PLAIN_TEXT => TEXT,
        FILE_LIST => FILES,
        _ => {
            let name = NAMES.iter().find(|(mime, _)| *mime == format).map_or(format, |(_, name)| name);
            // SAFETY: the name ends in a zero.
            unsafe { RegisterClipboardFormatW(&HSTRING::from(name)) }
        }
    }
}

/// `None` for the system's other formats, which it makes from these.
fn name(number: u32) -> Option<String> {
    let mut units = [0; 256];
    let name = match number {
        TEXT => PLAIN_TEXT.into(),
        FILES => FILE_LIST.into(),
        BITMAP => PNG.into(),
        // SAFETY: the slice carries its length.
        _ => (unsafe { GetClipboardFormatNameW(number, &mut units) } > 0).then(|| text(&units))?,
    };
    Some(NAMES.iter().find(|(_, own)| *own == name).map_or(name, |(mime, _)| (*mime).into()))
}

/// Whether its handle is one of memory, and not of a picture, a palette or something of its owner's.
fn is_memory(number: u32) -> bool {
    !matches!(number, 2 | 3 | 9 | METAFILE | 0x80..0x400)
}

impl Open {
    fn new(deadline: &Deadline) -> Result<Self> {
        // SAFETY: the class is the system's, and its name ends in a zero.
        let window = unsafe {
            CreateWindowExW(
                Default::default(),
                w!("STATIC"),
                None,
                Default::default(),
                0,
                0,
                0,
                0,
                Some(HWND_MESSAGE),
                None,
                None,
                None,
            )
        };
        let this = Self(window.map_err(failed)?);
        // SAFETY: the window is this thread's.
        let opened =
            deadline.until(Duration::from_millis(10), || Ok(unsafe { OpenClipboard(Some(this.0)) }.is_ok()))?;
        opened.then_some(this).ok_or_else(|| Code::Timeout.error("Another app keeps the clipboard open.", "Try again."))
    }

    fn numbers(&self) -> Vec<u32> {
        // SAFETY: the clipboard is open.
        let after = |last| Some(unsafe { EnumClipboardFormats(last) }).filter(|next| *next != 0);
        std::iter::successors(after(0), |last| after(*last)).collect()
    }

    fn get(&self, number: u32, most: usize) -> Result<Option<Vec<u8>>> {
        // SAFETY: the clipboard is open, so the handle stays valid. It is taken as what its format makes it, and no more
        // is read or written than the size that the system tells.
        unsafe {
            let Some(handle) = GetClipboardData(number).ok().filter(|_| is_memory(number) || number == METAFILE) else {
                return Ok(None);
            };
            let (memory, metafile) = (HGLOBAL(handle.0), HENHMETAFILE(handle.0));
            let size =
                if number == METAFILE { GetEnhMetaFileBits(metafile, None) as usize } else { GlobalSize(memory) };
            if size > most {
                return Err(Clip::too_large(most));
            }
            let mut bytes = vec![0; size];
            if number == METAFILE {
                GetEnhMetaFileBits(metafile, Some(&mut bytes));
            } else if let Some(locked) = std::ptr::NonNull::new(GlobalLock(memory)) {
                locked.cast::<u8>().as_ptr().copy_to(bytes.as_mut_ptr(), size);
                let _ = GlobalUnlock(memory);
            }
            Ok(Some(bytes))
        }
    }

    fn set(&self, number: u32, bytes: &[u8]) -> windows::core::Result<()> {
        // SAFETY: the clipboard is open, and the block has the size of the bytes. After success it is the system's.
        unsafe {
            if number == METAFILE {
                return SetClipboardData(number, Some(HANDLE(SetEnhMetaFileBits(bytes).0))).map(drop);
            }
            let memory = GlobalAlloc(GMEM_MOVEABLE, bytes.len())?;
            if let Some(locked) = std::ptr::NonNull::new(GlobalLock(memory)) {
                locked.cast::<u8>().as_ptr().copy_from(bytes.as_ptr(), bytes.len());
                let _ = GlobalUnlock(memory);
            }
            SetClipboardData(number, Some(HANDLE(memory.0))).map(drop).inspect_err(|_| drop(GlobalFree(Some(memory))))
        }
    }

    fn write(&self, clips: &[Clip]) -> Result<()> {
        // SAFETY: the clipboard is open.
        unsafe { EmptyClipboard() }.map_err(failed)?;
        for clip in clips {
            let (format, bytes) =
                (clip.native.map_or_else(|| number(&clip.format), |(number, _)| number), &*clip.bytes);
            match &*clip.format {
                _ if clip.native.is_some() => self.set(format, bytes),
                PLAIN_TEXT => self.set(
                    format,
                    &formats::utf16_bytes(&String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\n', "\r\n")),
                ),
                FILE_LIST => self.set(format, &formats::wrap_files(&clip.files())),
                HTML => self.set(format, &formats::wrap_html(bytes)),
                PNG => self
                    .set(format, bytes)
                    .and_then(|()| formats::bitmap_of_png(bytes).map_or(Ok(()), |bitmap| self.set(BITMAP, &bitmap))),
                _ => self.set(format, bytes),
            }
            .map_err(failed)?;
        }
        Ok(())
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        // SAFETY: the window is this thread's, and closing what is not open only fails.
        let _ = unsafe { (CloseClipboard(), DestroyWindow(self.0)) };
    }
}

fn sequence() -> u32 {
    // SAFETY: it takes no argument.
    unsafe { GetClipboardSequenceNumber() }
}

struct Written(u32);

impl Lease for Written {
    fn is_watched(&self) -> bool {
        false
    }

    fn fetched_by(&self, _: u32) -> Option<Instant> {
        None
    }

    fn replace(&self, clips: Vec<Clip>) -> Result<bool> {
        let open = Open::new(&Deadline::after(Duration::from_secs(2)))?;
        if sequence() == self.0 { open.write(&clips).map(|()| true) } else { Ok(false) }
    }
}

impl Clipboard for Win {
    fn offer(&self, deadline: &Deadline) -> Result<Offer> {
        let mut formats = Vec::new();
        for name in Open::new(deadline)?.numbers().into_iter().filter_map(name) {
            if !formats.contains(&name) {
                formats.push(name);
            }
        }
        // SAFETY: it takes no argument.
        let owner =
            unsafe { GetClipboardOwner() }.ok().and_then(Hwnd::new).map(|owner| process::app(owner.owner_ids().1));
        Ok(Offer { secret: formats.iter().any(|format| SECRET.contains(&format.as_str())), formats, owner })
    }

    fn fetch(&self, format: &str, most: usize, deadline: &Deadline) -> Result<Option<Clip>> {
        // Text takes up to four times the room there, and the other formats have headers.
        let (open, room) = (Open::new(deadline)?, 4 * most + 1024);
        let bytes = match (format, open.get(number(format), room)?) {
            (PLAIN_TEXT, Some(bytes)) => Some(formats::text(&bytes).replace("\r\n", "\n").into_bytes()),
            (FILE_LIST, Some(bytes)) => return Ok(formats::unwrap_files(&bytes).map(|paths| Clip::of_files(&paths))),
            (HTML, Some(bytes)) => formats::unwrap_html(&bytes).map(Vec::from),
            (PNG, None) => open.get(BITMAP, room)?.and_then(|bitmap| formats::png_of_bitmap(&bitmap)),
            (_, bytes) => bytes,
        };
        match bytes {
            Some(bytes) if bytes.len() > most => Err(Clip::too_large(most)),
            bytes => Ok(bytes.map(|bytes| Clip::new(format, bytes))),
        }
    }

    fn fetch_all(&self, most: usize, deadline: &Deadline) -> Result<Vec<Clip>> {
        let (open, mut clips, mut size) = (Open::new(deadline)?, Vec::new(), 0);
        // These two point into the app that copied, and would lead apps to ask it for what it no longer offers.
        let is_link = |format: &str| matches!(format, "DataObject" | "Ole Private Data");
        for (number, format) in open
            .numbers()
            .into_iter()
            .map(|number| (number, name(number).unwrap_or_default()))
            .filter(|(_, format)| !is_link(format))
        {
            deadline.check()?;
            let Some(bytes) = open.get(number, most - size).map_err(|_| Clip::too_large(most))? else { continue };
            size += bytes.len();
            clips.push(Clip { native: Some((number, 8)), ..Clip::new(&format, bytes) });
        }
        Ok(clips)
    }

    fn put(&self, clips: Vec<Clip>, deadline: &Deadline) -> Result<Box<dyn Lease>> {
        // Closing counts as a change too.
        Open::new(deadline)?.write(&clips)?;
        Ok(Box::new(Written(sequence())))
    }

    fn holds_clipboard(&self) -> bool {
        false
    }
}
