use crate::ops::prelude::*;
use crate::picture::SavedImage;
use crate::protocol::effect::Status;

#[derive(Serialize, JsonSchema)]
pub struct VerifyOutput {
    pub status: Status,
    pub predicates: Vec<PredicateResult>,
    pub unknown_reason: Option<String>,
    /// How many times the predicates were checked
    pub samples: u32,
    pub elapsed_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<SavedImage>,
    /// Why no screenshot was saved
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot_error: Option<String>,
    #[serde(skip)]
    pub window: Option<WindowRef>,
    /// Every predicate held, but for too few samples.
    #[serde(skip)]
    pub is_unstable: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct PredicateResult {
    /// The parameter that asked for it
    pub predicate: String,
    pub status: Status,
    /// What was seen instead, or why it is not known. If it is satisfied, why that may be by mistake
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Output for VerifyOutput {
    fn print(&self, out: &mut Printer) {
        out.line(self.status);
        if let Some(window) = &self.window {
            out.in_window(window);
        }
        for PredicateResult { predicate, status, detail } in &self.predicates {
            out.lines(detail.iter().map(|detail| format!("  {predicate} {status}: {detail}")));
        }
        out.lines(self.unknown_reason.iter().filter(|_| self.is_unstable).map(|reason| format!("  {reason}")));
        out.lines(self.screenshot.iter().map(|saved| format!("screenshot {}", quoted(&saved.path))));
        out.notes(self.screenshot_error.iter().map(|why| format!("No screenshot was saved. {why}")));
    }

    fn summary(&self) -> Summary {
        Summary { status: Some(self.status), ..Summary::default() }
    }
}
