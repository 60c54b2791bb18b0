use crate::ops::prelude::*;
use deskhand_model::CdpEndpoint;

pub type AppReport = ActionReport<AppProcess>;
pub type LaunchReport = ActionReport<LaunchedApp>;

/// The process that was asked to end
#[derive(Serialize, JsonSchema)]
pub struct AppProcess {
    pub pid: u32,
}

impl Details for AppProcess {}

/// The process that was started
#[derive(Serialize, JsonSchema)]
pub struct LaunchedApp {
    pub pid: u32,
    /// With `cdp`, once the app answers there
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cdp: Option<CdpEndpoint>,
    #[serde(skip)]
    pub window: Option<WindowRef>,
}

impl Details for LaunchedApp {
    fn print_suffix(&self, out: &mut Printer) {
        if let Some(window) = &self.window {
            out.has_named(window.id, &window.title);
        }
    }

    fn print_lines(&self, out: &mut Printer) {
        out.lines(self.cdp.iter().map(|cdp| format!("cdp {}", word(&cdp.websocket_url))));
    }
}
