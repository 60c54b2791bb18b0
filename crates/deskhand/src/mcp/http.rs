//! Streamable HTTP, behind a bearer token.

use super::server::Server;
use crate::cli::progress;
use crate::daemon::MOST_BYTES;
use crate::{config, desktop, http};
use deskhand_engine::files;
use deskhand_model::{Code, Error, Result};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, ORIGIN, WWW_AUTHENTICATE};
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

const VARIABLE: &str = "DESKHAND_MCP_TOKEN";
const SHORTEST_TOKEN: usize = 16;
const PATH: &str = "/mcp";

/// A port alone is on loopback.
pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.trim_start_matches("localhost").trim_start_matches(':').parse::<u16>();
    port.map(|port| (Ipv4Addr::LOCALHOST, port).into())
        .or(text.parse())
        .map_err(|_| "give a port, or an address such as 127.0.0.1:8765")
}

/// The token, and where its owner finds it. Only for a process that has one thread.
pub fn token() -> Result<(String, String)> {
    let path = config::folder().join("mcp-token");
    let (token, source) = match std::env::var(VARIABLE).ok().map_or_else(
        || desktop::read_secret(&path).map(|stored| (stored, files::shown(&path))),
        |own| Ok((Some(own), VARIABLE.into())),
    )? {
        (Some(token), source) => (token.trim().to_owned(), source),
        (None, source) => {
            let mut bytes = [0; 32];
            getrandom::fill(&mut bytes).map_err(Error::internal)?;
            let token: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            desktop::replace(&path, token.as_bytes())?;
            (token, source)
        }
    };
    // SAFETY: no other thread exists yet to read the environment meanwhile. Launched apps must not inherit the token.
    unsafe { std::env::remove_var(VARIABLE) };
    if token.len() < SHORTEST_TOKEN {
        let message = format!("The token in {source} has fewer than {SHORTEST_TOKEN} characters.");
        return Err(Code::InvalidArgs.error(message, "Give a longer one, or remove it to have one made."));
    }
    Ok((token, source))
}

pub async fn serve(server: Server, address: SocketAddr, (token, source): (String, String)) -> Result<()> {
    let unusable =
        |error| Code::InvalidArgs.error(format!("{address} cannot be used: {error}."), "Give --http another port.");
    let listener = tokio::net::TcpListener::bind(address).await.map_err(unusable)?;
    progress::say(&format!(
        "Serving MCP on http://{}{PATH} with the bearer token in {source}.",
        listener.local_addr().map_err(unusable)?
    ));
    let mut config = StreamableHttpServerConfig::default().with_max_request_body_bytes(MOST_BYTES);
    if address.ip().is_loopback() {
        config.allowed_hosts.push(address.ip().to_string());
    } else {
        progress::say(
            "warning: Other machines can reach this address, and nothing on it is encrypted, the token included.",
        );
        config = config.disable_allowed_hosts();
    }
    let service = StreamableHttpService::new(move || Ok(server.clone()), Arc::<LocalSessionManager>::default(), config);
    let token = Arc::<str>::from(token);
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely no descriptor is left, until some connection ends.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let (service, token) = (service.clone(), token.clone());
        let answer = hyper::service::service_fn(move |request: Request<Incoming>| {
            let (service, refusal) = (service.clone(), refusal(&request, &token));
            async move {
                let Some((status, why)) = refusal else { return Ok::<_, Infallible>(service.handle(request).await) };
                let mut response = Response::new(Full::from(why).boxed());
                *response.status_mut() = status;
                response.headers_mut().insert(WWW_AUTHENTICATE, hyper::header::HeaderValue::from_static("Bearer"));
                Ok(response)
            }
        });
        tokio::spawn(
            hyper::server::conn::http1::Builder::new()
                .timer(TokioTimer::new())
                .serve_connection(TokioIo::new(stream), answer),
        );
    }
}

fn refusal(request: &Request<Incoming>, token: &str) -> Option<(StatusCode, &'static str)> {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let offered = header(AUTHORIZATION)
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    // In a time that does not tell how much of it was right.
    let is_right = |offered: &str| {
        offered.len() == token.len() && offered.bytes().zip(token.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b)) == 0
    };
    if header(ORIGIN).is_some_and(|origin| !http::host(origin).is_some_and(|host| http::is_loopback(&host))) {
        Some((StatusCode::FORBIDDEN, "Only pages of this machine may use this server.\n"))
    } else if !offered.is_some_and(|(_, offered)| is_right(offered)) {
        Some((StatusCode::UNAUTHORIZED, "Send the server's token as Authorization: Bearer TOKEN.\n"))
    } else {
        (request.uri().path().trim_end_matches('/') != PATH).then_some((StatusCode::NOT_FOUND, "MCP is at /mcp.\n"))
    }
}
