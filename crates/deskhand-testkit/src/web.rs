use serde_json::Value;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// A service on loopback, for as long as the test program runs.
pub struct Service {
    pub url: String,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

/// The status, more header lines with their line ends, and the body.
pub type Response = (u16, String, String);

impl Service {
    /// `answer` gives the status and the body for a request's body.
    pub fn start(mut answer: impl FnMut(&Value) -> (u16, Value) + Send + 'static) -> Self {
        Self::with_heads(move |_, request| {
            let (status, reply) = answer(request);
            (status, String::new(), reply.to_string())
        })
    }

    /// `answer` also gets the request's head, in lower case.
    pub fn with_heads(answer: impl FnMut(&str, &Value) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let service = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, answer) = (service.requests.clone(), Arc::new(Mutex::new(answer)));
        let serve = move |stream: TcpStream| {
            let mut stream = BufReader::new(stream);
            let head: Vec<_> =
                (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let head = Some(head.join("\n").to_lowercase()).filter(|head| !head.is_empty())?;
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let mut body = vec![0; length.unwrap_or(0)];
            stream.read_exact(&mut body).ok()?;
            let request = serde_json::from_slice(&body).unwrap_or_default();
            let (status, headers, reply) = answer.lock().unwrap()(&head, &request);
            requests.lock().unwrap().push((head, request));
            let length = reply.len();
            write!(
                stream.get_mut(),
                "HTTP/1.1 {status} -\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{reply}"
            )
            .ok()
        };
        // A browser opens connections that it may never use.
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let serve = serve.clone();
                std::thread::spawn(move || serve(stream));
            }
        });
        service
    }

    /// The headers, in lower case, and the body of each request since the last time that this was asked.
    pub fn take(&self) -> Vec<(String, Value)> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}
