//! The form in Windows' standard controls: win32_form NAME. It logs what happens to it in the file that JOURNAL names.

use serde_json::{Value, json};
use std::io::Write;
use windows::Win32::Foundation::*;
use windows::Win32::Graphics::Gdi::{COLOR_BTNFACE, HBRUSH};
use windows::Win32::UI::Controls::InitCommonControls;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{HSTRING, w};

const STATUS: &str = "Idle";
const FIELD: u32 = 0x81_0080;
/// Each control's class, name and style. Its place in this list is its id.
const FORM: &[(&str, &str, u32)] = &[
    ("Edit", "Name", FIELD),
    ("Edit", "Code", FIELD),
    ("Edit", "Password", FIELD | 0x20),
    ("Button", "Wi-Fi", 3),
    ("ComboBox", "Colour", 3),
    ("msctls_trackbar32", "Volume", 0),
    ("Button", "Save", 0),
    ("Button", "Nothing", 0),
    ("Button", "Apply", WS_DISABLED.0),
    ("Button", "Ask", 0),
    ("Static", STATUS, 0),
    ("Pad", "Pad", WS_BORDER.0),
];
const FIRST_ID: usize = 100;
const MERGE: usize = 99;

fn log(what: &str, value: impl Into<Value>) {
    let mut journal =
        std::fs::File::options().create(true).append(true).open(std::env::var("JOURNAL").unwrap()).unwrap();
    journal.write_all(format!("{}\n", json!([what, value.into()])).as_bytes()).unwrap();
}

fn modifiers() -> String {
    // SAFETY: it takes a number.
    let held = [(VK_CONTROL, "ctrl+"), (VK_SHIFT, "shift+")]
        .into_iter()
        .filter(|(key, _)| unsafe { GetKeyState(key.0.into()) } < 0);
    held.map(|(_, name)| name).collect()
}

extern "system" fn handle(window: HWND, message: u32, first: WPARAM, second: LPARAM) -> LRESULT {
    let (control, id, code) = (HWND(second.0 as _), first.0 & 0xffff, (first.0 >> 16) as u32);
    // SAFETY: these take handles, numbers, strings that end in a zero, and a slice that carries its length.
    unsafe {
        let text = || {
            let mut units = [0; 1024];
            let length = GetWindowTextW(control, &mut units);
            String::from_utf16_lossy(&units[..length as usize])
        };
        match (message, FORM.get(id.wrapping_sub(FIRST_ID)).copied()) {
            (WM_COMMAND, Some(("Edit", name, _))) if code == EN_CHANGE => log(name, text()),
            (WM_COMMAND, Some(("ComboBox", name, _))) if code == CBN_SELCHANGE => log(name, text()),
            (WM_COMMAND, Some(("Button", name, 3))) => log(name, SendMessageW(control, BM_GETCHECK, None, None).0 == 1),
            (WM_COMMAND, Some(("Button", name, _))) if code == BN_CLICKED => {
                log("click", name);
                if name == "Save" {
                    let status = FIRST_ID + FORM.iter().position(|(_, name, _)| *name == STATUS).unwrap();
                    SetDlgItemTextW(window, status as i32, w!("Saved 1")).unwrap();
                } else if name == "Ask" {
                    log(
                        "answer",
                        if MessageBoxW(Some(window), w!("Go on?"), w!("Question"), MB_YESNO) == IDYES {
                            "Yes"
                        } else {
                            "No"
                        },
                    );
                }
            }
            (WM_COMMAND, None) if id == MERGE => log("menu", "Merge"),
            (WM_HSCROLL, _) => log("Volume", SendMessageW(control, WM_USER, None, None).0 as i64),
            (WM_LBUTTONDOWN, _) => log("down", json!([modifiers() + "1", second.0 as i16, (second.0 >> 16) as i16])),
            (WM_DESTROY, _) => PostQuitMessage(0),
            _ => return DefWindowProcW(window, message, first, second),
        }
    }
    LRESULT(0)
}

pub fn run() {
    let title = format!("{} form", std::env::args().nth(1).unwrap());
    // SAFETY: these take handles, numbers, strings that end in a zero, and structures that outlive the calls.
    unsafe {
        InitCommonControls();
        for class in [w!("Form"), w!("Pad")] {
            let background = HBRUSH((COLOR_BTNFACE.0 + 1) as usize as _);
            RegisterClassW(&WNDCLASSW {
                lpfnWndProc: Some(handle),
                lpszClassName: class,
                hbrBackground: background,
                ..Default::default()
            });
        }
        let (bar, tools) = (CreateMenu().unwrap(), CreatePopupMenu().unwrap());
        AppendMenuW(tools, MF_STRING, MERGE, w!("&Merge"))
            .and_then(|()| AppendMenuW(bar, MF_POPUP, tools.0 as usize, w!("&Tools")))
            .unwrap();
        let create = |class: &str, text: &str, style, [x, y, width, height]: [i32; 4], parent, menu| {
            CreateWindowExW(
                Default::default(),
                &HSTRING::from(class),
                &HSTRING::from(text),
                style,
                x,
                y,
                width,
                height,
                parent,
                Some(menu),
                None,
                None,
            )
            .unwrap()
        };
        let window = create("Form", &title, WS_OVERLAPPEDWINDOW, [60, 60, 360, 480], None, bar);
        for (index, (class, name, style)) in FORM.iter().copied().enumerate() {
            let (y, shown) = (8 + 28 * index as i32, WS_CHILD | WS_VISIBLE);
            let labelled = !matches!(class, "Button" | "Static" | "Pad");
            labelled.then(|| create("Static", name, shown, [8, y, 80, 24], Some(window), HMENU::default()));
            let height = if matches!(class, "ComboBox" | "Pad") { 90 } else { 24 };
            let id = HMENU((FIRST_ID + index) as _);
            let control = create(
                class,
                if labelled { "" } else { name },
                shown | WINDOW_STYLE(style),
                [100, y, 200, height],
                Some(window),
                id,
            );
            if name == "Code" {
                SendMessageW(control, windows::Win32::UI::Controls::EM_LIMITTEXT, Some(WPARAM(4)), None);
            } else if name == "Colour" {
                [w!("Red"), w!("Green"), w!("Blue")]
                    .iter()
                    .for_each(|colour| _ = SendMessageW(control, CB_ADDSTRING, None, Some(LPARAM(colour.0 as isize))));
                SendMessageW(control, CB_SETCURSEL, None, None);
            }
        }
        let _ = ShowWindow(window, SW_SHOWDEFAULT);
        log("ready", true);
        let mut message = MSG::default();
        while GetMessageW(&mut message, None, 0, 0).0 > 0 {
            if message.message == WM_KEYDOWN {
                log("key", modifiers() + &char::from(message.wParam.0 as u8).to_lowercase().to_string());
            }
            let _ = TranslateMessage(&message);
            DispatchMessageW(&message);
        }
    }
}
