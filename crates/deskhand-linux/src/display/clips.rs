//! What the clipboards of X11 and Wayland have in common.

use deskhand_model::{Clip, Result};

/// The format by which a password manager marks what it has copied.
pub const SECRET_FORMAT: &str = "x-kde-passwordManagerHint";

/// Collects every format of a clipboard, up to a total size.
pub struct ClipCollector {
    pub clips: Vec<Clip>,
    size: usize,
    max_bytes: usize,
}

impl ClipCollector {
    pub fn new(max_bytes: usize) -> Self {
        Self { clips: Vec::new(), size: 0, max_bytes }
    }

    /// Text is offered under five names, so identical content is stored and counted once.
    pub fn add(&mut self, mut clip: Clip) -> Result<()> {
        match self.clips.iter().find(|earlier| earlier.bytes == clip.bytes) {
            Some(same) => clip.bytes = same.bytes.clone(),
            None => self.size += clip.bytes.len(),
        }
        self.clips.push(clip);
        if self.size > self.max_bytes { Err(Clip::too_large(self.max_bytes)) } else { Ok(()) }
    }
}

#[test]
fn the_limit_is_for_all_formats_together() {
    let mut collector = ClipCollector::new(5);
    let fits =
        ["abc", "abc", "de", "f"].map(|bytes| collector.add(Clip::new("any", bytes.as_bytes().to_vec())).is_ok());
    assert_eq!(fits, [true, true, true, false]);
}
