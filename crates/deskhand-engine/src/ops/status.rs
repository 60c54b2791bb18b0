use super::prelude::*;
use crate::protocol::capabilities::print_capabilities;
use deskhand_model::{Capability, Feature};

/// How long the apps get to answer. With much less time than that, silence proves nothing.
const APP_TIMEOUT: Duration = Duration::from_secs(1);

/// Check what works on this desktop, and what to do about the rest
#[derive(Args)]
pub struct Status {}

#[derive(Serialize, JsonSchema)]
pub struct DesktopStatus {
    version: &'static str,
    platform: String,
    /// The person has taken the desktop over
    paused: bool,
    capabilities: Vec<Capability>,
    /// The capabilities that are not available
    missing: Vec<Feature>,
    supported_surfaces: Vec<String>,
}

impl Op for Status {
    const SPEC: Spec = Spec { pause: PauseRule::Ignores, ..Spec::read("status", &["status"]) };

    type Output = DesktopStatus;

    fn run(self, cx: &CallContext) -> Result<DesktopStatus> {
        let mut capabilities = cx.desktop.system().capabilities();
        let supported_surfaces = locate::surface::supported(&cx.within(APP_TIMEOUT));
        if let Some(accessibility) =
            capabilities.iter_mut().find(|own| own.name == Feature::Accessibility && own.available)
            && let Ok(hung) = hung_apps(cx)
            && !hung.is_empty()
        {
            accessibility.detail += &format!("; not answering: {}", hung.join(", "));
        }
        let missing = capabilities.iter().filter(|own| !own.available).map(|own| own.name).collect();
        Ok(DesktopStatus {
            version: env!("CARGO_PKG_VERSION"),
            platform: cx.platform().to_string(),
            paused: cx.settings.pause.is_paused(),
            capabilities,
            missing,
            supported_surfaces,
        })
    }
}

fn hung_apps(cx: &CallContext) -> Result<Vec<String>> {
    cx.settings.pause.check()?;
    let windows = cx.desktop.within(APP_TIMEOUT).windows()?;
    if cx.deadline().left() < APP_TIMEOUT / 2 {
        return Err(deskhand_model::Deadline::timeout());
    }
    let hung = cx.desktop.within(APP_TIMEOUT).system().unresponsive_apps(&windows)?;
    Ok(hung.iter().map(|app| format!("{} (pid {})", app.name, app.pid)).collect())
}

impl Output for DesktopStatus {
    fn print(&self, out: &mut Printer) {
        out.line(format_args!("deskhand {} on {}", self.version, self.platform));
        out.lines(self.paused.then_some("paused: the person has taken over, until they run `deskhand resume`"));
        print_capabilities(out, &self.capabilities);
        out.line(format_args!("surfaces: {}", self.supported_surfaces.join(", ")));
    }
}
