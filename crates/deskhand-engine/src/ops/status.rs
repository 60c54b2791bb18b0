use super::prelude::*;
use crate::text::escaped;

/// Check what works on this desktop, and what to do about the rest
#[derive(Args)]
pub struct Status {}

impl Op for Status {
    const SPEC: Spec = Spec::read("status", &["status"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (version, platform) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS);
        let mut capabilities = cx.backend.capabilities(&cx.deadline);
        for own in capabilities
            .iter_mut()
            .filter(|own| own.name == "second_pointer" && !cx.settings.config.input.second_pointer)
        {
            let off = Code::NotSupported.error("The config switches it off.", "Set input.second_pointer to true.");
            *own = deskhand_model::Capability::checked(own.name, Err(off));
        }
        let mut text = format!("deskhand {version} on {platform}");
        let surfaces = crate::surface::Surface::supported(cx);
        text.push_str(&format!("{}\nsurfaces: {}", lines(&capabilities), surfaces.join(", ")));
        let missing: Vec<_> =
            capabilities.iter().filter(|capability| !capability.available).map(|capability| capability.name).collect();
        Ok(Outcome::new(
            json!({"version": version, "platform": platform, "capabilities": capabilities, "missing": missing, "supported_surfaces": surfaces}),
            text,
        ))
    }
}

/// Each on a new line, with its remedy unless an earlier one has the same.
pub fn lines(capabilities: &[deskhand_model::Capability]) -> String {
    let mut text = String::new();
    for (index, capability) in capabilities.iter().enumerate() {
        text.push_str(&format!(
            "\n{} {}: {}",
            if capability.available { "ok     " } else { "missing" },
            capability.name,
            escaped(&capability.detail, false)
        ));
        let said =
            |remedy: &&String| capabilities[..index].iter().any(|earlier| earlier.remedy.as_ref() == Some(remedy));
        text.extend(
            capability.remedy.as_ref().filter(|remedy| !said(remedy)).map(|remedy| format!("\n        {remedy}")),
        );
    }
    text
}
