//! Gives an input to the parser that its first word names. A tab separates the arguments of a parser that takes several.
#![no_main]

mod calls;
mod files;
mod texts;

// Most parsers are private to their crates, so their source files are compiled into this one too. That exports nothing
// from the product, and saves instrumenting the backends and OCR. A file finds its imports at the same paths as at home.
#[allow(dead_code)]
#[path = "../../crates/deskhand-engine/src"]
mod engine {
    pub mod text;
    pub mod action {
        pub mod date_format;
        pub mod moment;
        pub mod values {
            pub mod numeral;
        }
    }
    pub mod protocol {
        pub mod content {
            pub mod html;
        }
    }
    pub mod secrets {
        mod find;
        pub mod masks;
    }
    pub mod tree {
        pub mod ocr {
            pub mod lookalike;
        }
    }
}

#[allow(dead_code)]
#[path = "../../crates/deskhand-linux/src"]
mod linux {
    pub mod apps {
        pub mod desktop_entry;
        mod exec;
        mod spawn;
    }
    pub mod display {
        pub mod wayland {
            pub mod keymap;
            pub mod remote {
                pub mod layout;
            }
        }
    }
}

#[allow(dead_code)]
#[path = "../../crates/deskhand-ocr/src"]
mod ocr {
    pub mod models;
}

#[allow(dead_code)]
#[path = "../../crates/deskhand/src"]
mod binary {
    pub mod config {
        pub mod format;
        mod providers;
        pub mod secrets_format;
    }
    pub mod frontends {
        pub mod driver {
            pub mod protocol;
        }
        pub mod token;
        pub mod view {
            pub mod guard;
        }
    }
    pub mod os {
        pub mod encoding;
    }
    pub mod services {
        pub mod llm {
            pub mod anthropic;
            pub mod chat;
            mod conversation;
            mod history;
            mod json;
            pub mod ollama;
            pub mod responses;
            mod wire;
        }
    }
}

use binary::frontends;
use engine::{text, tree};
use linux::display;

// The view's guard also asks who owns a connection, which is no parsing and is never called here.
extern crate self as deskhand_linux;
fn connection_owner(_: std::net::SocketAddr, _: std::net::SocketAddr) -> Option<u32> {
    None
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| -> libfuzzer_sys::Corpus {
    let Some(input) = binary::os::encoding::decode(input) else { return libfuzzer_sys::Corpus::Reject };
    let (parser, text) = input.split_once(' ').unwrap_or_default();
    let (first, second) = text.split_once('\t').unwrap_or((text, ""));
    match parser {
        "address" => calls::field("click", "on", text),
        "chord" => calls::field("press", "keys", text),
        "range" => calls::field("get", "range", text),
        "menu" => calls::field("menu_click", "path", text),
        "duration" => drop(deskhand_engine::duration(text)),
        "tool" => calls::tool(first, second),
        "batch" => calls::batch(&["--input=name=Ada"][..usize::from(text.contains("input"))], text),
        "anthropic" | "gemini" | "openai" => calls::batch(&["--dialect", parser], text),
        "wire" => calls::wire(text),
        "driver" => calls::driver(text),
        "view" => calls::view(text),
        "config" => drop(binary::config::format::parse(text)),
        "secrets" => files::secrets(text),
        "trace" => files::trace(text),
        "entry" => files::desktop_entry(text),
        "keymap" => files::keymap(text),
        "characters" => drop(ocr::models::listed_characters(text)),
        "date" => texts::date(first, second),
        "numeral" => drop(engine::action::values::numeral::readings(text)),
        "html" => drop(engine::protocol::content::html::to_plain_text(text)),
        "label" => texts::label(first, second),
        "lookalike" => texts::lookalike(first, second),
        "mask" => texts::mask(first, second),
        "origin" => texts::origin(text),
        "reply" => texts::model_reply(text),
        _ => return libfuzzer_sys::Corpus::Reject,
    }
    libfuzzer_sys::Corpus::Keep
});
