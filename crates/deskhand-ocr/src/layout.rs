//! From a picture to the runs in it, and from their readings back to text in the picture's coordinates.

use crate::reading::Reading;
use crate::sample::Cutout;
use crate::surfaces::Surfaces;
use crate::trust::{self, Candidate, Verdict};
use crate::{focus_rings, glyphs, lines, runs, twins};
use deskhand_model::{Picture, Rect, TextRun};

pub fn find_runs(picture: &Picture) -> Vec<Cutout> {
    let scale = (picture.width as f32 / picture.area.width.max(1) as f32).max(1.0);
    let mut surfaces =
        Surfaces::of(&focus_rings::painted_over(picture), picture.width as i32, picture.height as i32, scale);
    let lines = lines::gather(glyphs::find(&mut surfaces, scale));
    let runs = lines.iter().flat_map(|line| runs::cut(line, &surfaces));
    let runs = runs.filter(|run| run.iter().any(|glyph| glyphs::is_on_surface(glyph, &surfaces)));
    runs.filter_map(|run| Cutout::of(run, &surfaces.ink)).collect()
}

/// `readings` has one for each piece of each cutout.
pub fn text_runs<'a>(
    cutouts: &[Cutout],
    readings: impl Iterator<Item = &'a Reading>,
    picture: &Picture,
) -> Vec<TextRun> {
    let mut readings: Vec<_> = readings.cloned().collect();
    twins::settle(&mut readings);
    let mut readings = readings.iter();
    let points = |pixels: i32, of: u32, points: i32| f64::from(pixels) * f64::from(points) / f64::from(of);
    let column = |x: i32| f64::from(picture.area.x) + points(x, picture.width, picture.area.width);
    let row = |y: i32| f64::from(picture.area.y) + points(y, picture.height, picture.area.height);
    let join = |cutout: &Cutout| {
        let readings: Vec<_> = readings.by_ref().take(cutout.pieces.len()).collect();
        let (mut text, mut edges) = (String::new(), Vec::new());
        for (piece, reading) in cutout.pieces.iter().zip(&readings).filter(|(_, reading)| !reading.letters.is_empty()) {
            let space = piece.space.filter(|_| !text.is_empty()).map(|left| (' ', left));
            let letters = reading.letters.iter().map(|letter| (letter.character, piece.left + letter.left));
            for (character, left) in space.into_iter().chain(letters) {
                text.push(character);
                edges.push(column(left).floor() as i32);
            }
        }
        let (left, top) = (column(cutout.bounds.left).floor() as i32, row(cutout.bounds.top).floor() as i32);
        let (right, bottom) = (column(cutout.bounds.right).ceil() as i32, row(cutout.bounds.bottom).ceil() as i32);
        (Candidate::new(text, cutout, &readings), (Rect::new(left, top, right - left, bottom - top), edges))
    };
    let (candidates, places): (Vec<_>, Vec<_>) = cutouts.iter().map(join).unzip();
    let judged = trust::judge(&candidates).into_iter().zip(candidates).zip(places);
    let runs = judged.filter(|((verdict, _), _)| *verdict != Verdict::NoText);
    runs.map(|((verdict, Candidate { text, .. }), (bounds, edges))| TextRun {
        text,
        bounds,
        edges,
        is_doubtful: verdict == Verdict::Doubtful,
    })
    .collect()
}
