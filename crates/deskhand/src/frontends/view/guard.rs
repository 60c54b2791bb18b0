//! Decides who may use the page.
//!
//! The token is the first part of every path. A cookie would be sent to every other port of this machine too.

use crate::frontends::token;
use deskhand_model::Result;
use hyper::header::{HOST, ORIGIN};
use hyper::http::uri::Authority;
use hyper::{HeaderMap, Request};
use std::net::SocketAddr;

pub struct Guard {
    token: String,
}

impl Guard {
    pub fn new() -> Result<Self> {
        Ok(Self { token: token::random(16)? })
    }

    pub fn url(&self, address: SocketAddr) -> String {
        format!("http://{address}/{}/", self.token)
    }

    /// What follows the token in the path, or why the request is refused.
    pub fn admit<'a, Body>(&self, request: &'a Request<Body>) -> Result<&'a str, &'static str> {
        let host = loopback_host(request.headers()).ok_or("This page answers only to 127.0.0.1 and localhost.")?;
        if request.headers().get_all(ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
            return Err("No other page may use this one.");
        }
        let path = request.uri().path().strip_prefix('/').unwrap_or_default();
        let (offered, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
        token::matches(offered, &self.token)
            .then_some(rest)
            .ok_or("Open the whole address that `deskhand sandbox view` prints.")
    }
}

/// A name that a site has pointed at this machine is refused. The port is free, since ssh may forward another.
pub fn loopback_host(headers: &HeaderMap) -> Option<Authority> {
    let host = Authority::try_from(headers.get(HOST)?.as_bytes()).ok()?;
    let port = host.port().map(|port| format!(":{port}")).unwrap_or_default();
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|name| host == *format!("{name}{port}")).then_some(host)
}

/// A browser that is started with the address shows the token to every user, in its arguments. So the other end of a
/// connection must be this user's too, or root's, who could read the token from our memory.
pub fn is_own_connection(peer: SocketAddr, local: SocketAddr) -> bool {
    deskhand_linux::connection_owner(peer, local)
        .is_some_and(|user| [0, rustix::process::geteuid().as_raw()].contains(&user))
}

#[test]
fn only_the_page_itself_with_its_token_is_admitted() {
    let guard = Guard { token: "token".into() };
    let admit = |path: &str, host: &str, origin: Option<&str>| {
        let request =
            origin.into_iter().fold(Request::get(path).header(HOST, host), |own, page| own.header(ORIGIN, page));
        guard.admit(&request.body(()).unwrap()).ok().map(String::from)
    };
    assert_eq!(admit("/token/vnc?x", "localhost:7", Some("http://localhost:7")).unwrap(), "/vnc");
    assert_eq!(admit("/token", "127.0.0.1:7", None).unwrap(), "");
    for path in ["/", "/toke/", "/tokens/", "//token/", "/vnc?token"] {
        assert_eq!(admit(path, "127.0.0.1:7", None), None, "{path}");
    }
    for host in ["", "site.test:7", "localhost.site.test", "x@localhost:7", "localhost:7;script-src"] {
        assert_eq!(admit("/token/", host, None), None, "{host}");
    }
    for origin in ["null", "http://127.0.0.1:8", "http://127.0.0.1:70", "https://127.0.0.1:7", "http://site.test"] {
        assert_eq!(admit("/token/", "127.0.0.1:7", Some(origin)), None, "{origin}");
    }
}
