//! Serves the page, noVNC's scripts, the state, the button's two requests and the WebSocket.

use super::control::Control;
use super::guard::{Guard, is_own_connection, loopback_host};
use super::relay;
use crate::frontends::terminal;
use crate::services::sandbox;
use deskhand_engine::Activity;
use deskhand_linux::sandbox::{Sandbox, VncPrograms};
use deskhand_model::{Error, Result};
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::json;
use std::convert::Infallible;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};
use tungstenite::handshake::server::create_response_with_body;

const SCRIPT: &str = "text/javascript; charset=utf-8";

type Answer = Response<Full<Bytes>>;

pub struct View {
    pub name: String,
    pub folder: PathBuf,
    pub guard: Guard,
    pub programs: VncPrograms,
    pub control: Control,
    pub activity: Activity,
}

pub async fn serve(view: View, listener: std::net::TcpListener) -> Result<Infallible> {
    let listener = listener.set_nonblocking(true).and_then(|()| TcpListener::from_std(listener));
    let (listener, view) = (listener.map_err(Error::internal)?, Arc::new(view));
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            // Out of file descriptors, until a connection closes.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        // Another user's connection is closed unread, so that they cannot even hold it open.
        if stream.local_addr().is_ok_and(|local| is_own_connection(peer, local)) {
            let _ = stream.set_nodelay(true);
            let view = view.clone();
            let handler = hyper::service::service_fn(move |request| respond(view.clone(), request));
            let mut builder = hyper::server::conn::http1::Builder::new();
            tokio::spawn(
                builder.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), handler).with_upgrades(),
            );
        }
    }
}

async fn respond(view: Arc<View>, request: Request<Incoming>) -> Result<Answer, Infallible> {
    // Safari does not count a WebSocket as 'self'.
    let socket = loopback_host(request.headers()).map(|host| format!("ws://{host}")).unwrap_or_default();
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data: blob:; connect-src 'self' {socket}; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    let mut answer = match view.guard.admit(&request).map(String::from) {
        Ok(path) => route(view, &path, request).await,
        Err(why) => plain(StatusCode::FORBIDDEN, why),
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let valid = headers.into_iter().filter_map(|(name, value)| Some((name, HeaderValue::from_str(value).ok()?)));
    answer.headers_mut().extend(valid);
    Ok(answer)
}

async fn route(view: Arc<View>, path: &str, request: Request<Incoming>) -> Answer {
    let not_found = || plain(StatusCode::NOT_FOUND, "There is no such page.");
    match (request.method(), path) {
        (&Method::GET, "") => {
            let mut answer = plain(StatusCode::TEMPORARY_REDIRECT, "The address ends with a slash.");
            let location = HeaderValue::try_from(format!("{}/", request.uri().path()));
            answer.headers_mut().extend(location.map(|location| (header::LOCATION, location)));
            answer
        }
        (&Method::GET, "/") => content("text/html; charset=utf-8", include_str!("page.html")),
        (&Method::GET, "/page.css") => content("text/css; charset=utf-8", include_str!("page.css")),
        (&Method::GET, "/page.js") => content(SCRIPT, include_str!("page.js")),
        (&Method::GET, "/state") => state(&view),
        (&Method::GET, "/vnc") => upgrade(view, request),
        (&Method::GET, _) => novnc_script(&view, path).map_or_else(not_found, |script| content(SCRIPT, script)),
        (&Method::POST, "/take-over") => change(view, Control::take_over).await,
        (&Method::POST, "/hand-back") => change(view, Control::hand_back).await,
        _ => not_found(),
    }
}

fn state(view: &View) -> Answer {
    let sandbox = Sandbox::open(&view.folder).filter(Sandbox::is_running);
    let state = json!({
        "name": view.name,
        "size": sandbox.map(|sandbox| sandbox.size),
        "paused": view.control.is_paused(),
        "actions": view.activity.latest(),
    });
    content("application/json", state.to_string())
}

async fn change(view: Arc<View>, change: fn(&Control) -> Result<()>) -> Answer {
    let changed = tokio::task::spawn_blocking(move || change(&view.control).map(|()| state(&view))).await;
    changed.map_err(Error::internal).flatten().unwrap_or_else(|error| plain(StatusCode::CONFLICT, &error.message))
}

fn novnc_script(view: &View, path: &str) -> Option<Vec<u8>> {
    let file = Path::new(path.strip_prefix("/novnc/").filter(|file| file.ends_with(".js"))?);
    let stays_inside = file.components().all(|part| matches!(part, Component::Normal(_)));
    stays_inside.then(|| std::fs::read(view.programs.client.join(file)).ok())?
}

fn upgrade(view: Arc<View>, request: Request<Incoming>) -> Answer {
    let Ok(answer) = create_response_with_body(&request, Full::default) else {
        return plain(StatusCode::BAD_REQUEST, "This is a WebSocket.");
    };
    tokio::spawn(async move {
        let parts = hyper::upgrade::on(request).await.ok()?.downcast::<TokioIo<TcpStream>>().ok()?;
        let stream = parts.io.into_inner().into_std().ok()?;
        tokio::task::spawn_blocking(move || {
            // The lock waits out a reset, which would have to end each new server as the page reconnects.
            let start = |takes_input| {
                sandbox::locked(&view.name).and_then(|(sandbox, _lock)| view.programs.serve(sandbox, takes_input))
            };
            if let Err(error) = relay::run(stream, parts.read_buf.into(), &view.control, start) {
                terminal::print_status(&error.message);
            }
        });
        Some(())
    });
    answer
}

fn content(kind: &'static str, body: impl Into<Bytes>) -> Answer {
    let mut answer = Response::new(Full::new(body.into()));
    answer.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(kind));
    answer
}

fn plain(status: StatusCode, text: &str) -> Answer {
    let mut answer = content("text/plain; charset=utf-8", format!("{text}\n"));
    *answer.status_mut() = status;
    answer
}
