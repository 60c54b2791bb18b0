//! The one way to the network, for a service that the user has set up.

use deskhand_model::{Code, Deadline, Error, Result};
use serde_json::Value;
use std::net::IpAddr;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::TlsConfig;

pub fn post(url: &str, key: Option<&str>, body: &Value, deadline: &Deadline) -> Result<(u16, String)> {
    let failed = |error: &dyn std::fmt::Display| -> Error {
        Code::NotSupported.error(error.to_string(), "Check the address in the config.")
    };
    let address: Uri = url.parse().map_err(|error| failed(&error))?;
    let host = address.host().unwrap_or_default().trim_matches(['[', ']']);

    // A redirect would take the request to a host that the user never named.
    let mut config = Agent::config_builder()
        .tls_config(tls())
        .timeout_global(Some(deadline.left()))
        .http_status_as_error(false)
        .max_redirects(0);
    if host == "localhost" || host.parse().is_ok_and(|host: IpAddr| host.is_loopback()) {
        config = config.proxy(None);
    }
    let mut request = Agent::new_with_config(config.build()).post(&address).content_type("application/json");
    if let Some(key) = key {
        request = request.header("Authorization", format!("Bearer {key}"));
    }
    let mut response = request.send(body.to_string()).map_err(|error| failed(&error))?;
    Ok((response.status().as_u16(), response.body_mut().read_to_string().map_err(|error| failed(&error))?))
}

#[cfg(target_os = "linux")]
fn tls() -> TlsConfig {
    #[expect(deprecated, reason = "the other provider is a large C library, which slows every build and start")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    TlsConfig::default()
}

#[cfg(not(target_os = "linux"))]
fn tls() -> TlsConfig {
    use ureq::tls::{RootCerts, TlsProvider};
    TlsConfig::builder().provider(TlsProvider::NativeTls).root_certs(RootCerts::PlatformVerifier).build()
}
