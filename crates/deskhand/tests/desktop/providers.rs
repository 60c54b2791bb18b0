//! The commands that use a model, against each vendor's stand-in. `services/llm/tests.rs` has the APIs' finer rules.

use crate::desktop;
use deskhand_testkit::vendor::{self, KEY, Limits, Line};
use deskhand_testkit::{Desktop, Service, Toolkit};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use std::io::Write;
use std::sync::Arc;

#[test]
fn providers_and_keys_that_are_added_at_once_are_all_kept() {
    let (desktop, names) = (&desktop(), Vec::from_iter((0..12).map(|number| format!("own{number:02}"))));
    std::thread::scope(|scope| {
        for name in &names {
            scope.spawn(move || {
                desktop.run(&format!("config provider add {name} --api openai --base-url http://127.0.0.1:1")).ok();
                desktop.run_with_input(&format!("config credential set {name}"), KEY.as_bytes()).ok();
            });
        }
    });
    for file in ["config.toml", "credentials.toml"] {
        let stored = std::fs::read_to_string(desktop.path(&format!(".config/deskhand/{file}"))).unwrap();
        assert!(names.iter().all(|name| stored.contains(name)), "{stored}");
    }
}

/// Makes it the default provider. `options` begin with its name.
fn provide(desktop: &Desktop, options: &str, limits: Limits, script: Vec<Line>) -> Service {
    let service = vendor::serve_with(limits, script);
    desktop.run(&format!("config provider add {options} --base-url {} --default", service.url)).ok();
    let name = options.split(' ').next().unwrap();
    desktop.run_with_input(&format!("config credential set {name}"), KEY.as_bytes()).ok();
    service
}

fn hint(error: &deskhand_testkit::RunResult) -> &str {
    error.json["error"]["hint"].as_str().unwrap()
}

fn windows() -> Line {
    Line::Call(vec![("desktop_observe", json!({"action": "windows"}))])
}

#[test]
fn each_vendors_model_finishes_a_task_with_many_pictures() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Gtk3);
    let small = Limits { context_tokens: Some(16_384), text_only: true, ..Limits::default() };
    for (options, limits, path, refused) in [
        ("anthropic --model claude", Limits::default(), "/v1/messages", 0),
        ("proxy --api responses --model gpt-6", Limits::default(), "/v1/responses", 0),
        ("openai --model gpt-6", Limits::default(), "/v1/responses", 1),
        ("google --model gemini-3", Limits::default(), "/v1/chat/completions", 0),
        ("ollama --model qwen", Limits::default(), "/api/chat", 0),
        ("local --model qwen --context-tokens 16384", small, "/v1/chat/completions", 1),
    ] {
        let picture = || Line::Call(vec![("desktop_observe", json!({"action": "screenshot", "app": form.name}))]);
        let enter = json!({"steps": [{"op": "set_value", "on": "textfield:Name", "value": options}]});
        let script =
            vec![picture(), picture(), picture(), Line::Call(vec![("desktop_act", enter)]), Line::Say("Done.")];
        let service = provide(&desktop, options, limits, script);

        assert_eq!(desktop.run("agent run 'Enter the name'").ok().data("answer"), "Done.");

        form.logs("Name", options);
        let mut requests = service.take();
        requests.retain(|(head, _)| !head.contains("/api/show"));
        assert!(requests.len() == 5 + refused && requests[4].0.contains(path), "{options}: {}", requests.len());
    }
}

#[test]
fn what_is_no_answer_fails_and_a_resume_is_advised_only_where_it_can_work() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Gtk3);
    let save = || ("desktop_act", json!({"app": form.name, "steps": [{"op": "click", "on": "button:Save"}]}));
    let unknown = Line::Raw(400, json!({"error": {"message": "Your region is not served"}}));
    let script = vec![
        Line::Empty,
        Line::Empty,
        Line::Cut("I will", save()),
        Line::Say("Done."),
        Line::Refuse("Not that"),
        unknown,
        Line::Cut("It shows a", save()),
        Line::Refuse("Not that"),
    ];
    let service = provide(&desktop, "mine --api anthropic --model m1", Limits::default(), script);

    assert!(hint(&desktop.run("agent run task").fails("ACTION_FAILED")).contains("agent resume"));
    let cut = desktop.run("agent resume").fails("ACTION_FAILED");
    assert!(hint(&cut).contains("--max-tokens") && hint(&cut).contains("agent resume") && !form.has("click"));
    desktop.run("config provider add mine --max-tokens 30000").ok();
    assert_eq!(desktop.run("agent resume").ok().data("answer"), "Done.");
    assert_eq!(service.take().pop().unwrap().1["max_tokens"], 30_000);

    for reason in ["Not that", "Your region"] {
        let failed = desktop.run("agent run task").fails("ACTION_FAILED");
        assert!(failed.json["error"]["message"].to_string().contains(reason) && !hint(&failed).contains("resume"));
    }
    for _ in 0..2 {
        desktop.run(&format!("see --app {} --analyze 'What is it?'", form.name)).fails("ACTION_FAILED");
    }
    desktop.run("config provider add mine --max-tokens 0").fails("INVALID_ARGS");
}

#[test]
fn a_provider_is_tested_with_the_agents_tools() {
    let desktop = desktop();
    let test = |options: &str, limits, script| {
        let service = provide(&desktop, options, limits, script);
        (desktop.run("config provider test"), service.take())
    };
    let (tested, requests) = test("mine --model gemini-3", Limits::default(), vec![windows(), Line::Say("OK")]);
    assert_eq!((tested.data("answer"), tested.data("called_tool")), (&json!("OK"), &json!(true)));
    assert!(requests.len() == 2 && requests[0].1["tools"].to_string().contains("desktop_act"));
    assert_eq!(test("mine", Limits::default(), vec![Line::Say("OK")]).0.ok().data("called_tool"), false);

    let small = Limits { context_tokens: Some(2048), ..Limits::default() };
    assert!(hint(&test("mine", small, vec![Line::Say("OK")]).0.fails("LIMIT_EXCEEDED")).contains("context"));
    test("mine", Limits { no_tools: true, ..Limits::default() }, vec![Line::Say("OK")]).0.fails("NOT_SUPPORTED");
    test("mine", Limits::default(), vec![Line::Refuse("No")]).0.fails("ACTION_FAILED");
    test("mine", Limits::default(), vec![Line::Empty, Line::Empty]).0.fails("ACTION_FAILED");
}

#[test]
fn stored_conversations_resume_whatever_had_stopped_them() {
    let desktop = desktop();
    let (folder, id) = (desktop.path(".local/state/deskhand/agent"), "20261226-070000-0a1b2c");
    std::fs::create_dir_all(&folder).unwrap();
    let call = json!({"id": "call_1", "name": "desktop_observe", "arguments": {}});
    let thinking = json!({"type": "thinking", "thinking": "", "signature": "bound to an older guide"});
    let document = format!("First line\n{}Last line", "A line of a long document.\n".repeat(100_000));
    let first_version = json!({
        "version": 1, "id": id, "choice": {"provider": "mine", "model": "m1", "base_url": null},
        "turns": [
            {"from": "user", "text": "Read the document"},
            {"from": "model", "text": "", "calls": [call], "thinking": [thinking]},
            {"from": "tool", "id": "call_1", "failed": false, "text": document},
            {"from": "model", "text": "", "calls": []},
        ],
    });
    for (options, context) in [("--api anthropic", 200_000), ("--api responses", 200_000), ("--api openai", 8192)] {
        let path = folder.join(format!("{id}.json"));
        std::fs::write(&path, first_version.to_string()).unwrap();
        let limits = Limits { context_tokens: Some(context), ..Limits::default() };
        let service = provide(&desktop, &format!("mine {options}"), limits, vec![windows(), Line::Say("Done.")]);

        assert_eq!(desktop.run(&format!("agent resume {id}")).ok().data("answer"), "Done.");

        let last = service.take().pop().unwrap().1.to_string();
        assert!(
            ["Read the document", "First line", "a part was removed", "Last line"]
                .iter()
                .all(|part| last.contains(part))
        );
        let stored: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert_eq!(stored["version"], 2);
    }

    let name = "20261230-090000-3d4e5f.json";
    std::fs::copy(format!("{}/tests/compat/v2/state/agent/{name}", env!("CARGO_MANIFEST_DIR")), folder.join(name))
        .unwrap();
    let service = provide(&desktop, "mine", Limits::default(), vec![Line::Say("Done.")]);
    desktop.run("agent resume 20261230-090000-3d4e5f").ok();
    let sent = service.take().pop().unwrap().1.to_string();
    assert!(sent.contains("First a look.") && sent.contains("e2 button") && !sent.contains("\"signature\""));
}

#[test]
fn a_server_is_trusted_by_the_systems_certificates() {
    let mut desktop = desktop();
    for name in ["own", "other"] {
        let request = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
        );
        assert!(desktop.program("openssl").args(request.split(' ')).output().unwrap().status.success());
    }
    #[expect(deprecated, reason = "the product uses this provider too")]
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let key = PrivateKeyDer::from_pem_file(desktop.path("own.key")).unwrap();
    let chain = vec![CertificateDer::from_pem_file(desktop.path("own.pem")).unwrap()];
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(chain, key).unwrap());
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    desktop
        .run(&format!("config provider add mine --model m1 --base-url https://{}", listener.local_addr().unwrap()))
        .ok();
    std::thread::spawn(move || {
        let body = json!({"choices": [{"message": {"content": "OK"}}]}).to_string();
        for socket in listener.incoming().flatten() {
            let mut stream = rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), socket);
            let _ = std::io::Read::read_exact(&mut stream, &mut [0])
                .and_then(|()| write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len()))
                .and_then(|()| std::io::copy(&mut stream, &mut std::io::sink()));
        }
    });
    let store = desktop.path("certificates.pem");
    desktop.environment.insert("SSL_CERT_FILE".into(), store.display().to_string());

    std::fs::copy(desktop.path("other.pem"), &store).unwrap();
    assert!(hint(&desktop.run("config provider test").kind("provider_unreachable")).contains("certificates"));
    std::fs::copy(desktop.path("own.pem"), &store).unwrap();
    assert_eq!(desktop.run("config provider test").ok().data("answer"), "OK");
}

#[test]
fn jevs_key_can_be_stored_or_come_from_a_program() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Gtk3);
    let gateway = Service::start(|request| match request["state"]["request"].as_str() {
        Some("refused") => (401, json!({})),
        _ => (200, json!({"answers": {"target": {"choice": "none", "confidence": 1}}})),
    });
    let configure = |more: &str| desktop.configure(&format!("[jev]\nenabled = true\nurl = '{}'\n{more}", gateway.url));
    let describe = |words: &str| desktop.run(&format!("type x --app {} --describe {words}", form.name));
    let key_used = || {
        describe("owl").kind("low_confidence");
        let (head, _) = gateway.take().pop().unwrap();
        head.lines().find_map(|line| line.strip_prefix("authorization: bearer ")).map(String::from)
    };
    configure("");
    desktop.run_with_input("config credential set jev", b"stored-key").ok();
    assert_eq!(key_used().as_deref(), Some("stored-key"));
    desktop.run("config provider add jev --base-url http://127.0.0.1:9").fails("INVALID_ARGS");
    configure("[providers.jev]\napi = 'openai'\nbase_url = 'http://127.0.0.1:9'");
    assert_eq!(key_used(), None, "it is that provider's key");

    configure(r#"api_key_command = ["sh", "-c", "cat ~/secret"]"#);
    assert!(describe("owl").kind("jev_unavailable").json["error"]["message"].to_string().contains("api_key_command"));
    std::fs::write(desktop.path("secret"), "first-key\nlogin: ada\n").unwrap();
    assert_eq!(key_used().as_deref(), Some("first-key"));
    std::fs::write(desktop.path("secret"), "second-key").unwrap();
    assert_eq!(key_used().as_deref(), Some("first-key"), "the program runs at the first use alone");
    describe("refused").kind("jev_unavailable");
    assert_eq!(key_used().as_deref(), Some("second-key"));
}
