//! deskhand as its users run it, on real toolkits in private desktops. The judges are the apps' own journals, files,
//! and a second X client.

#![cfg(target_os = "linux")]

mod agents;
mod apps;
mod assistant;
mod awkward_widgets;
mod background;
mod batch;
mod browser;
mod callers;
mod clipboard;
mod compat;
mod completeness;
mod describing;
mod documents;
mod entries;
mod evidence;
mod faults;
mod file_dialogs;
mod forms;
mod full_disk;
mod hostile;
mod input_method;
mod launching;
mod lifetime;
mod manual;
mod mcp_protocol;
mod model_input;
mod ocr_fields;
mod ocr_install;
mod ocr_rows;
mod office;
mod outside_programs;
mod pause;
mod pi;
mod pixel_evidence;
mod pointing;
mod policy;
mod providers;
mod qt_views;
mod reach;
mod reading;
mod recording;
mod remote;
mod safety;
mod sandbox;
mod searching;
mod secrets;
mod selftest;
mod shell;
mod shifting_rows;
mod soak;
mod stalls;
mod typing;
mod values;
mod view;
mod windows;

use deskhand_testkit::{Desktop, is_lost_race};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

const PROGRAM: &str = env!("CARGO_BIN_EXE_deskhand");

fn desktop() -> Desktop {
    Desktop::start(PROGRAM, "")
}

fn gtk4_version() -> [u32; 2] {
    let script = "import gi; gi.require_version('Gtk', '4.0'); from gi.repository import Gtk; print(Gtk.MINOR_VERSION)";
    let output = std::process::Command::new("/usr/bin/python3").args(["-c", script]).output().unwrap();
    [4, String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()]
}

/// One test for each toolkit. Those after `wide:` would not fit in CI's time, and run with `--include-ignored`.
macro_rules! for_each_toolkit {
    ($story:ident: $($always:ident)*; wide: $($wide:ident)*) => {
        mod $story {
            fn run(name: &str) {
                deskhand_testkit::retry_lost_races(|| super::$story(deskhand_testkit::Toolkit::named(name)))
            }
            $(#[test] fn $always() { run(stringify!($always)) })*
            $(#[test] #[ignore = "wide"] fn $wide() { run(stringify!($wide)) })*
        }
    };
}
pub(crate) use for_each_toolkit;

/// Subtests that share one app, which is slow to start. All of them run, and those that fail are listed at the end.
#[derive(Default)]
struct Subtests(Vec<&'static str>);

impl Subtests {
    fn run(&mut self, name: &'static str, subtest: impl FnOnce()) {
        match catch_unwind(AssertUnwindSafe(subtest)) {
            Ok(()) => {}
            // The test starts again, unless that would hide the failure of an earlier subtest.
            Err(payload) if is_lost_race(&*payload) && self.0.is_empty() => resume_unwind(payload),
            Err(_) => self.0.push(name),
        }
    }
}

impl Drop for Subtests {
    fn drop(&mut self) {
        assert!(self.0.is_empty() || std::thread::panicking(), "failed: {:?}", self.0);
    }
}

/// The width, the height and the RGB bytes of a PNG file.
fn picture(path: &std::path::Path) -> (usize, usize, Vec<[u8; 3]>) {
    decoded(std::fs::read(path).unwrap())
}

/// The middle of the web form's orange pad in an inline picture, and the picture's width.
fn pad_in(base64: &str) -> ([usize; 2], usize) {
    let (across, _, pixels) = decoded(base64::Engine::decode(&base64::prelude::BASE64_STANDARD, base64).unwrap());
    let found: Vec<_> = (0..pixels.len()).filter(|index| pixels[*index] == [255, 204, 0]).collect();
    let (first, last) = (found[0], found[found.len() - 1]);
    ([(first % across + last % across) / 2, (first / across + last / across) / 2], across)
}

/// Whether a logged press or release is within a few pixels of a point.
fn near(x: i64, y: i64) -> impl Fn(&serde_json::Value) -> bool {
    move |event| event[1].as_i64().zip(event[2].as_i64()).is_some_and(|at| at.0.abs_diff(x) < 6 && at.1.abs_diff(y) < 6)
}

fn decoded(png: Vec<u8>) -> (usize, usize, Vec<[u8; 3]>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    (frame.width as usize, frame.height as usize, bytes.as_chunks().0.to_vec())
}

fn bounds(desktop: &Desktop, address: &str) -> [i64; 4] {
    let got = desktop.run(&format!("get '{address}' --property bounds")).ok();
    ["x", "y", "width", "height"].map(|field| got.data("value")[field].as_i64().unwrap())
}
