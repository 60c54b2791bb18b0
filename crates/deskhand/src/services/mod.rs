//! Clients of what lies outside deskhand: browsers, ffmpeg, HTTP servers, models, OCR and sandboxes.

pub mod cdp;
pub mod ffmpeg;
pub mod http;
pub mod jev;
pub mod key_command;
pub mod llm;
pub mod ocr;
pub mod sandbox;
