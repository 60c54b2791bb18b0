//! Messages, and the standard controls that answer them.

use super::{Event, Windows, World};
use deskhand_model::{OnScreen, Rect};
use deskhand_windows::constants::*;
use deskhand_windows::system::{Call, Hwnd, Messages, has_no_pointer};

pub const EN_CHANGE: u32 = 0x300;
const TIMED_OUT: u32 = 0x8007_05b4;
const NO_WINDOW: u32 = 0x8007_0578;

#[derive(Default)]
pub struct Control {
    /// The anchor and the caret, in UTF-16 units.
    pub selection: (usize, usize),
    pub limit: Option<usize>,
    /// A box's check, or a slider's position.
    pub number: isize,
    pub options: Vec<String>,
    /// The first half of a character that comes as two.
    high_surrogate: Option<u16>,
}

impl World {
    pub fn is_field(&self, window: Hwnd) -> bool {
        ["Edit", "RichEditD2DPT"].contains(&&*self[window].class) || self[window].class.contains(".EDIT.")
    }

    pub fn notify(&mut self, control: Hwnd, code: u32) {
        self.raise(control, Event::Command(self[control].id, code));
    }

    pub fn replace_selection(&mut self, field: Hwnd, text: &str) {
        let own = &mut self[field];
        let (mut units, (anchor, caret)) = (own.text.encode_utf16().collect::<Vec<_>>(), own.control.selection);
        let range = anchor.min(caret)..anchor.max(caret);
        let room = own.control.limit.map_or(usize::MAX, |limit| limit + range.len() - units.len());
        let new: Vec<_> = text.encode_utf16().take(room).collect();
        own.control.selection = (range.start + new.len(), range.start + new.len());
        units.splice(range, new);
        own.text = String::from_utf16_lossy(&units);
        self.notify(field, EN_CHANGE);
    }

    /// Only a field takes characters. A frame does not pass them on.
    pub fn character(&mut self, to: Hwnd, unit: u16) {
        if (0xd800..0xdc00).contains(&unit) {
            self[to].control.high_surrogate = Some(unit);
        } else if self.is_field(to) {
            let units: Vec<_> = self[to].control.high_surrogate.take().into_iter().chain([unit]).collect();
            self.replace_selection(to, &String::from_utf16_lossy(&units));
        }
    }

    /// `chord` is as in `Event::Key`.
    pub fn edit_key(&mut self, field: Hwnd, chord: &str) {
        let (end, (anchor, caret)) = (self[field].text.encode_utf16().count(), self[field].control.selection);
        let mut select = |selection| self[field].control.selection = selection;
        match chord {
            "home" | "ctrl+home" => select((0, 0)),
            "end" | "ctrl+end" => select((end, end)),
            "ctrl+shift+end" => select((anchor, end)),
            "backspace" => {
                select((if anchor == caret { caret.saturating_sub(1) } else { anchor }, caret));
                self.replace_selection(field, "");
            }
            "return" if self[field].style & ES_MULTILINE != 0 => self.replace_selection(field, "\r\n"),
            "ctrl+v" => self.replace_selection(field, &self.board.text()),
            _ => {}
        }
    }

    fn answer(&mut self, window: Hwnd, message: u32, first: usize, second: isize) -> isize {
        let is_forms = self[window].class.starts_with("WindowsForms10.");
        let own = &mut self[window];
        let length = own.text.encode_utf16().count();
        match (message, &*own.class) {
            (WM_GETTEXTLENGTH, _) => return length as isize,
            (DM_GETDEFID, "#32770") => return 0x534b_0001,
            (EM_GETPASSWORDCHAR, _) if own.style & ES_PASSWORD != 0 => return 0x25cf,
            (EM_SETSEL, _) => own.control.selection = (first.min(length), (second as usize).min(length)),
            (BM_GETCHECK | TBM_GETPOS, _) => return own.control.number,
            (BM_SETCHECK, _) => own.control.number = first as isize,
            (TBM_SETPOS, _) => own.control.number = second.clamp(0, 100),
            (TBM_GETRANGEMAX, _) => return 100,
            (TBM_GETLINESIZE, _) => return 1,
            (CB_GETCOUNT | LB_GETCOUNT, _) => return own.control.options.len() as isize,
            (CB_SETCURSEL, _) => own.text = own.control.options[first].clone(),
            (BM_CLICK, _) if is_forms => self.notify(window, BN_CLICKED),
            // Windows Forms hands the notification back to the control, and a box that it draws itself ignores that.
            (WM_COMMAND, _) if is_forms => {}
            (WM_COMMAND, _) => self.raise(window, Event::Command(first as u16 as i32, (first >> 16) as u32)),
            (WM_HSCROLL, _) => self.raise(window, Event::Scrolled(Hwnd(second as usize))),
            (WM_CLOSE, _) => self.raise(window, Event::Close),
            _ => self.posted_input(window, message, first, second),
        }
        0
    }
}

impl Windows {
    fn deliver<T>(&self, window: Hwnd, handle: impl FnOnce(&mut World) -> T) -> Call<T> {
        let mut world = self.world();
        world.windows.get(&window).ok_or(NO_WINDOW)?;
        if world.is_above_us(window) {
            return Err(E_ACCESSDENIED);
        }
        if world.is_hung(window) { Err(TIMED_OUT) } else { Ok(handle(&mut world)) }
    }
}

impl Messages for Windows {
    fn send(&self, window: Hwnd, message: u32, first: usize, second: isize) -> Call<isize> {
        assert!(has_no_pointer(message), "{message:#x}");
        self.deliver(window, |world| world.answer(window, message, first, second))
    }

    fn get_text(&self, window: Hwnd, limit: usize) -> Call<String> {
        self.deliver(window, |world| {
            String::from_utf16_lossy(&world[window].text.encode_utf16().take(limit).collect::<Vec<_>>())
        })
    }

    fn replace_selection(&self, field: Hwnd, text: &str) -> Call<()> {
        self.deliver(field, |world| world.is_field(field).then(|| world.replace_selection(field, text))).map(drop)
    }

    fn get_item_text(&self, list: Hwnd, _: bool, index: usize) -> Call<String> {
        self.deliver(list, |world| world[list].control.options[index].clone())
    }

    fn get_item_rect(&self, list: Hwnd, index: usize) -> Call<Option<Rect<OnScreen>>> {
        self.deliver(list, |_| Some(Rect::new(0, 16 * index as i32, 100, 16)))
    }

    /// A rich edit control counts a line break as one.
    fn get_selection(&self, window: Hwnd, _: bool) -> Call<[u32; 2]> {
        self.deliver(window, |world| {
            let (own, (anchor, caret)) = (&world[window], world[window].control.selection);
            let is_counted = |unit: &u16| own.class != "RichEditD2DPT" || *unit != u16::from(b'\n');
            [anchor.min(caret), anchor.max(caret)]
                .map(|at| own.text.encode_utf16().take(at).filter(is_counted).count() as u32)
        })
    }

    fn post(&self, window: Hwnd, message: u32, first: usize, second: isize) -> Call<()> {
        self.deliver(window, |world| world.answer(window, message, first, second))
            .map(drop)
            .or_else(|status| if status == TIMED_OUT { Ok(()) } else { Err(status) })
    }
}
