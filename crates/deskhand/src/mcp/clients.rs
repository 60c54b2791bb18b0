//! What each client needs to be told to start the server.

use super::Offer;
use crate::desktop;
use crate::tools::Set;
use clap::ValueEnum;
use deskhand_engine::Outcome;
use deskhand_model::{Error, Result};
use serde_json::{Map, json};

/// What leads to the desktop and to its daemon. The values change with each login, so they are passed on by name.
const VARIABLES: [&str; 6] =
    ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"];

#[derive(Clone, Copy, ValueEnum)]
pub enum Client {
    ClaudeCode,
    Codex,
    Cursor,
    #[value(name = "gemini-cli")]
    Gemini,
    Pi,
}

impl Client {
    /// The text is the file's content alone, so that it can be redirected. Where it goes is said beside it.
    pub fn set_up(self, offer: &Offer, calling: &crate::calling::Calling) -> Result<Outcome> {
        let mut args = vec!["mcp", "serve"];
        args.extend((offer.tools == Some(Set::All)).then_some(["--tools", "all"]).into_iter().flatten());
        args.extend(offer.allow_foreground.then_some("--allow-foreground"));
        args.extend(calling.sandbox.iter().flat_map(|name| ["--sandbox", name]));
        args.extend(calling.host.iter().flat_map(|name| ["--host", name]));
        let mut server = json!({"command": desktop::program()?.to_string_lossy(), "args": args});
        let passed = |form: fn(&str) -> String| -> Map<_, _> {
            VARIABLES
                .into_iter()
                .filter(|name| std::env::var_os(name).is_some())
                .map(|name| (name.into(), form(name).into()))
                .collect()
        };
        let (file, extra) = match self {
            Self::ClaudeCode => (".mcp.json", None),
            Self::Codex => ("~/.codex/config.toml", Some(("env_vars", json!(VARIABLES)))),
            Self::Cursor => ("~/.cursor/mcp.json", Some(("env", passed(|name| format!("${{env:{name}}}")).into()))),
            Self::Gemini => ("~/.gemini/settings.json", Some(("env", passed(|name| format!("${name}")).into()))),
            // Otherwise Pi hides the tools until the model searches for them.
            Self::Pi => ("~/.pi/agent/mcp.json", Some(("exposure", "direct".into()))),
        };
        if let Some((name, value)) = extra {
            server[name] = value;
        }
        let (config, text) = match self {
            Self::Codex => {
                let config = json!({"mcp_servers": {"deskhand": server}});
                let text = toml::to_string(&config).map_err(Error::internal)?;
                (config, text.trim_end().to_owned())
            }
            _ => {
                let config = json!({"mcpServers": {"deskhand": server}});
                let text = format!("{config:#}");
                (config, text)
            }
        };
        eprintln!("Add this to {file}:");
        Ok(Outcome::new(json!({"file": file, "config": config}), text))
    }
}
