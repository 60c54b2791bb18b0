//! With the real model, which scripts/setup leaves in target/ocr-models.

use super::{FOLDER, picture};
use crate::layout::{find_runs, text_runs};
use crate::models::ModelFiles;
use crate::recognizer::Recognizer;
use deskhand_model::{OnScreen, Picture, Rect, TextRun};
use std::sync::LazyLock;

const MODELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/ocr-models");

fn files() -> ModelFiles {
    ModelFiles::find(MODELS.as_ref()).expect("scripts/setup ocr fetches the weights")
}

fn read_with(recognizer: &Recognizer, picture: &Picture) -> Vec<TextRun> {
    let cutouts = find_runs(picture);
    let samples: Vec<_> = cutouts.iter().flat_map(|cutout| &cutout.pieces).map(|piece| piece.sample.clone()).collect();
    text_runs(&cutouts, recognizer.read(&samples).unwrap().iter(), picture)
}

fn read(picture: &Picture) -> Vec<TextRun> {
    static RECOGNIZER: LazyLock<Recognizer> = LazyLock::new(|| Recognizer::load(&files()).unwrap());
    read_with(&RECOGNIZER, picture)
}

/// In the Tk window, the row that is selected.
fn selected_row() -> Picture {
    picture("tk").cropped(Rect::new(0, 129, 400, 21)).unwrap()
}

#[test]
fn each_string_of_a_window_is_one_run_and_nothing_else_is() {
    for name in ["tk", "canvas", "qt", "xterm"] {
        let known = std::fs::read_to_string(format!("{FOLDER}/{name}.txt")).unwrap();
        let runs = read(&picture(name));
        let (mut found, mut known): (Vec<_>, Vec<_>) =
            (runs.iter().map(|run| &*run.text).collect(), known.lines().collect());
        found.sort_unstable();
        known.sort_unstable();
        assert_eq!(found, known, "{name}");
        assert!(runs.iter().all(|run| run.edges.len() == run.text.chars().count() && run.edges.is_sorted()));
    }
}

/// The runs of a part of a picture that are not doubtful, from left to right.
fn sure_texts(name: &str, part: Rect<OnScreen>) -> Vec<String> {
    let mut runs = read(&picture(name).cropped(part).unwrap());
    runs.sort_by_key(|run| run.bounds.x);
    runs.into_iter().filter(|run| !run.is_doubtful).map(|run| run.text).collect()
}

#[test]
fn a_dotted_focus_ring_hides_no_text() {
    assert!(sure_texts("tk-controls", Rect::new(0, 86, 138, 58)).contains(&"Omega".into()));
}

#[test]
fn an_indicator_ends_a_run_and_is_no_text() {
    // Themed, classic, and classic on a dark ground with dark and with white indicators.
    for (top, width) in [(0, 400), (22, 430), (44, 410), (65, 410)] {
        let found = sure_texts("tk-controls", Rect::new(0, top, width, 21));
        assert_eq!(found, ["Match case", "Notify", "Wrap around", "Up", "Down"], "{top}");
    }
}

#[test]
fn a_caret_after_a_short_word_is_no_letter() {
    assert_eq!(sure_texts("tk-caret", Rect::new(0, 166, 200, 24)), ["Pet", "dog"]);
}

#[test]
fn a_label_is_apart_from_the_text_in_its_field() {
    let found = sure_texts("tk-fields", Rect::new(0, 0, 260, 120));
    assert!(found.contains(&"Pet".into()) && found.contains(&"dogAda".into()), "{found:?}");
}

fn all_texts(picture: &Picture) -> Vec<String> {
    read(picture).into_iter().map(|run| run.text).collect()
}

#[test]
fn stars_and_bullets_are_no_text_in_any_font() {
    assert_eq!(all_texts(&picture("tk-passwords")), [""; 0]);
}

#[test]
fn digits_that_repeat_are_no_password() {
    let found = all_texts(&picture("tk-repeats"));
    assert_eq!(["4444444", "000"].map(|text| found.iter().filter(|own| *own == text).count()), [5, 5], "{found:?}");
}

#[test]
fn a_zero_that_stands_alone_is_read() {
    let found = all_texts(&picture("xterm-table"));
    assert_eq!(["0", "0 S"].map(|text| found.iter().filter(|own| *own == text).count()), [6, 2], "{found:?}");
}

#[test]
fn a_magnifier_is_no_q() {
    assert_eq!(all_texts(&picture("gtk-icon")), ["Undo"]);
}

#[test]
fn the_arrows_and_filled_icons_of_a_menu_are_no_text() {
    assert_eq!(sure_texts("fltk-menus", Rect::new(0, 42, 262, 21)), ["Valuators", "Declaration..."]);
    assert_eq!(sure_texts("fltk-menus", Rect::new(0, 0, 93, 21)), ["Group"]);
}

#[test]
fn labels_between_many_widgets_and_a_digit_that_touches_its_frame_are_read() {
    let found = all_texts(&picture("tk-dense"));
    for text in ["SHA1 ID:", "134", "Tree", "Old version"] {
        assert!(found.contains(&text.into()), "{text} in {found:?}");
    }
}

#[test]
fn places_are_in_points_at_any_scale() {
    let small = selected_row();
    let rows = small.rgba.chunks(4 * small.width as usize);
    let rgba = rows.flat_map(|row| row.chunks(4).flat_map(|pixel| pixel.repeat(2)).collect::<Vec<_>>().repeat(2));
    let large = Picture { width: 2 * small.width, height: 2 * small.height, rgba: rgba.collect(), area: small.area };

    for picture in [small, large] {
        let run = read(&picture).into_iter().find(|run| run.text == "Transfer owner invoice").unwrap();
        let Rect { x, y, width, height, .. } = run.bounds;
        let found = [x, y, width, height, run.edges["Transfer owner ".len()]];
        assert!(found.iter().zip([4, 135, 131, 9, 96]).all(|(found, seen)| found.abs_diff(seen) <= 2), "{found:?}");
    }
}

#[test]
fn no_script_that_the_model_lacks_is_read_with_confidence() {
    let runs = read(&picture("other-scripts"));
    assert_eq!(Vec::from_iter(runs.iter().filter(|run| !run.is_doubtful).map(|run| &*run.text)), [""; 0]);
}

#[test]
fn characters_may_come_from_the_makers_settings() {
    let (folder, weights) = (tempfile::tempdir().unwrap(), files().weights);
    let model = rten::Model::load_file(&weights).unwrap();
    let items = model.metadata().get("character").unwrap().lines().map(|line| line.replace('\'', "''"));
    let list: String = items.map(|item| format!("  - '{item}'\n")).collect();
    let files = ModelFiles { weights, settings: Some(folder.path().join("inference.yml")) };
    let with_list = |list: &str| {
        std::fs::write(folder.path().join("inference.yml"), format!("PostProcess:\n  character_dict:\n{list}"))
            .unwrap();
        Recognizer::load(&files).unwrap()
    };

    assert_eq!(read_with(&with_list(&list), &selected_row()), read(&selected_row()));
    let sample = find_runs(&selected_row()).remove(0).pieces.remove(0).sample;
    assert!(with_list("  - a\n").read(&[sample]).is_err());
}

#[test]
fn noise_of_any_size_is_survived() {
    let mut state = 1_u32;
    let mut random = move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state >> 16
    };
    for _ in 0..40 {
        let (width, height, density) = (1 + random() % 90, 1 + random() % 40, 2 + random() % 12);
        let shades = (0..width * height).map(|_| if random() % density == 0 { 0 } else { 255 });
        let rgba = shades.flat_map(|shade| [shade, shade, shade, 255]).collect();
        let runs = read(&Picture { area: Rect::new(0, 0, width as i32, height as i32), width, height, rgba });
        assert!(runs.iter().all(|run| run.bounds.right() <= width as i32 && run.edges.is_sorted()), "{runs:?}");
    }
}
