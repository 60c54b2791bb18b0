//! The scheme, host and port of a web page, which are what a browser keeps sites apart by.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// In one spelling, so that equal origins are equal texts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Origin(String);

impl Origin {
    /// `None` for any address but a plain `http` or `https` one. So what a browser might read otherwise matches nothing.
    pub fn of(address: &str) -> Option<Self> {
        let address = address.to_ascii_lowercase();
        let (scheme, rest) = address.split_once("://")?;
        let (_, usual_port) = [("http", 80), ("https", 443)].into_iter().find(|(own, _)| *own == scheme)?;
        let authority = rest.split(['/', '\\', '?', '#']).next()?.rsplit('@').next()?;
        let (host, port) = match authority.rsplit_once(':').filter(|(_, port)| !port.contains(']')) {
            Some((host, port)) => (host, port.parse::<u16>().ok()?),
            None => (authority, usual_port),
        };
        let is_host = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(numbers) => numbers.parse::<std::net::Ipv6Addr>().is_ok(),
            None => !host.is_empty() && host.chars().all(|own| own.is_ascii_alphanumeric() || "-_.".contains(own)),
        };
        let port = if port == usual_port { String::new() } else { format!(":{port}") };
        is_host.then(|| Self(format!("{scheme}://{host}{port}")))
    }
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::of(text.trim()).ok_or("give it as in https://example.org, with no wildcard, and a host in ASCII (xn--…)")
    }
}

impl TryFrom<String> for Origin {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn only_scheme_host_and_port_count() {
        let bank = Origin::of("https://bank.example");
        for same in ["HTTPS://Bank.Example:443/login", "https://ada:x@bank.example?a@b", "https://bank.example#@b"] {
            assert_eq!(Origin::of(same), bank, "{same}");
        }
        for other in [
            "http://bank.example",
            "https://bank.example:8443",
            "https://www.bank.example",
            "https://bank.example.test",
            "https://bank.example@other.test",
            "https://other.test\\@bank.example",
            "https://other.test/https://bank.example",
            "data:text/html,https://bank.example",
            "view-source:https://bank.example",
            "https://bаnk.example",
        ] {
            assert_ne!(Origin::of(other), bank, "{other}");
        }
        assert_eq!(Origin::of("http://[::1]:80/").unwrap().to_string(), "http://[::1]");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_origin_reads_as_itself(rest in r"(a|B|\.|:|80|443|@|/|\[::1\]|\?|é){0,6}") {
            if let Some(origin) = Origin::of(&format!("https://{rest}")) {
                prop_assert_eq!(Origin::of(&origin.to_string()), Some(origin));
            }
        }
    }
}
