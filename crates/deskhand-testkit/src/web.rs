use serde_json::Value;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

/// A JSON service on loopback, for as long as the test program runs.
pub struct Service {
    pub url: String,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Service {
    /// `answer` gives the status and the body for a request's body.
    pub fn start(mut answer: impl FnMut(&Value) -> (u16, Value) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let service = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = service.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(|stream| BufReader::new(stream.unwrap())) {
                let head: Vec<_> =
                    (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
                let head = head.join("\n").to_lowercase();
                let mut body =
                    vec![
                        0;
                        head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap()
                    ];
                stream.read_exact(&mut body).unwrap();
                let request = serde_json::from_slice(&body).unwrap();
                let (status, reply) = answer(&request);
                requests.lock().unwrap().push((head, request));
                let reply = reply.to_string();
                write!(
                    stream.get_mut(),
                    "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{reply}",
                    reply.len()
                )
                .unwrap();
            }
        });
        service
    }

    /// The headers, in lower case, and the body of each request since the last time that this was asked.
    pub fn take(&self) -> Vec<(String, Value)> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}
