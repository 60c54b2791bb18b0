//! The shared harness, on a fake desktop.

use deskhand_fake::{FakeApp, FakeDesktop};
pub use deskhand_harness::ReplyExt;
use serde_json::Value;
use std::sync::Arc;
use std::time::Duration;

pub struct Harness {
    pub desktop: FakeDesktop,
    pub shared: deskhand_harness::Harness,
}

impl std::ops::Deref for Harness {
    type Target = deskhand_harness::Harness;

    fn deref(&self) -> &Self::Target {
        &self.shared
    }
}

impl Harness {
    pub fn new() -> Self {
        let desktop = FakeDesktop::default();
        Self { shared: deskhand_harness::Harness::new(Arc::new(desktop.clone()), desktop.clock.clone()), desktop }
    }

    /// A desktop with one app, which this session has read. Its controls have the refs e1, e2 and so on.
    pub fn with(app: FakeApp) -> Self {
        let harness = Self::new();
        harness.desktop.start(app);
        harness.run("see --window-id 1");
        harness
    }

    /// The input that apps have received since this was last asked.
    pub fn input(&self) -> Vec<String> {
        self.desktop.take_log()
    }
}

pub const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub const NO_INPUT: [&str; 0] = [];

/// A command line with a policy.
pub fn under(policy: Value, line: &str) -> String {
    format!("--config='{}' {line}", serde_json::json!({"policy": policy}))
}
