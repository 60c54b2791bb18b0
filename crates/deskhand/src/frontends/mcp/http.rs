//! Streamable HTTP, behind a bearer token.

use super::http_sessions::{HttpSessions, session_id};
use super::server::Server;
use crate::config;
use crate::frontends::{terminal, token};
use crate::os::{environment, private_files};
use crate::services::http;
use crate::transport::MAX_REQUEST_BYTES;
use deskhand_engine::files;
use deskhand_model::{Code, Result};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, ORIGIN, WWW_AUTHENTICATE};
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio_util::sync::CancellationToken;

const TOKEN_VARIABLE: &str = "DESKHAND_MCP_TOKEN";
const MIN_TOKEN_LENGTH: usize = 16;
const PATH: &str = "/mcp";

/// The token, and where the user can find it. It is removed from the environment, so call this before any thread
/// starts.
pub fn take_token() -> Result<(String, String)> {
    let path = config::folder().join("mcp-token");
    let (token, source) = match std::env::var(TOKEN_VARIABLE).ok().map_or_else(
        || private_files::read_secret(&path).map(|stored| (stored, files::shown(&path))),
        |token| Ok((Some(token), TOKEN_VARIABLE.into())),
    )? {
        (Some(token), source) => (token.trim().to_owned(), source),
        (None, source) => {
            let token = token::random(32)?;
            private_files::replace(&path, token.as_bytes())?;
            (token, source)
        }
    };
    // Launched apps must not inherit the token.
    environment::set(TOKEN_VARIABLE, None)?;
    if token.len() < MIN_TOKEN_LENGTH {
        let message = format!("The token in {source} has fewer than {MIN_TOKEN_LENGTH} characters.");
        return Err(Code::InvalidArgs.error(message, "Give a longer one, or remove it to have one made."));
    }
    Ok((token, source))
}

pub async fn serve(server: Server, address: SocketAddr, (token, source): (String, String)) -> Result<()> {
    let unusable =
        |error| Code::InvalidArgs.error(format!("{address} cannot be used: {error}."), "Give --http another port.");
    let listener = tokio::net::TcpListener::bind(address).await.map_err(unusable)?;
    terminal::print_status(&format!(
        "Serving MCP on http://{}{PATH} with the bearer token in {source}.",
        listener.local_addr().map_err(unusable)?
    ));
    let mut config = StreamableHttpServerConfig::default().with_max_request_body_bytes(MAX_REQUEST_BYTES);
    if address.ip().is_loopback() {
        config.allowed_hosts.push(address.ip().to_string());
    } else {
        terminal::print_status(
            "warning: Other machines can reach this address, and nothing on it is encrypted, the token included.",
        );
        config = config.disable_allowed_hosts();
    }
    let sessions = Arc::new(HttpSessions::new());
    let service = StreamableHttpService::new(move || Ok(server.for_new_client()), sessions.manager.clone(), config);
    let token = Arc::<str>::from(token);
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely we are out of file descriptors, until a connection closes.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let (service, sessions, token) = (service.clone(), sessions.clone(), token.clone());
        let handler = hyper::service::service_fn(move |request: Request<Incoming>| {
            let (service, sessions, rejection) = (service.clone(), sessions.clone(), rejection(&request, &token));
            async move {
                let Some((status, why)) = rejection else {
                    return Ok::<_, Infallible>(respond(&service, &sessions, request).await);
                };
                let mut response = Response::new(Full::from(why).boxed());
                *response.status_mut() = status;
                response.headers_mut().insert(WWW_AUTHENTICATE, hyper::header::HeaderValue::from_static("Bearer"));
                Ok(response)
            }
        });
        tokio::spawn(
            hyper::server::conn::http1::Builder::new()
                .timer(TokioTimer::new())
                .serve_connection(TokioIo::new(stream), handler),
        );
    }
}

/// A call lasts no longer than its response, whose body is dropped when the connection closes or the session ends.
async fn respond(
    service: &StreamableHttpService<Server, LocalSessionManager>,
    sessions: &HttpSessions,
    mut request: Request<Incoming>,
) -> Response<BoxBody<Bytes, Infallible>> {
    let disconnected = CancellationToken::new();
    request.extensions_mut().insert(disconnected.clone());
    let guards = (disconnected.drop_guard(), session_id(request.headers()).and_then(|id| sessions.mark_used(id)));
    let response = service.handle(request).await;
    if let Some(id) = session_id(response.headers()) {
        sessions.add(id).await;
    }
    let keep_guards = move |frame| {
        let _guards = &guards;
        frame
    };
    response.map(|body| body.map_frame(keep_guards).boxed())
}

fn rejection(request: &Request<Incoming>, token: &str) -> Option<(StatusCode, &'static str)> {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let offered = header(AUTHORIZATION)
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    if header(ORIGIN).is_some_and(|origin| !http::host(origin).is_some_and(|host| http::is_loopback(&host))) {
        Some((StatusCode::FORBIDDEN, "Only pages served from this machine may use this server.\n"))
    } else if !offered.is_some_and(|(_, offered)| token::matches(offered, token)) {
        Some((StatusCode::UNAUTHORIZED, "Send the server's token as Authorization: Bearer TOKEN.\n"))
    } else {
        (request.uri().path().trim_end_matches('/') != PATH).then_some((StatusCode::NOT_FOUND, "MCP is at /mcp.\n"))
    }
}
