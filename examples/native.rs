//! Searches and researches natively, with `reqwest` as the HTTP client and the environment as the settings:
//!
//! ```sh
//! SEARXNG_BASE_URL=http://localhost:8080 cargo run --example native -- "How do tides work?"
//! ```

use std::env;
use std::error::Error;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use ibid::{Body, Clock, Http, HttpError, Ibid, MemoryStore, Request, Response};
use reqwest::redirect::Policy;

/// Ibid refuses private addresses that are written out. A service that reads strangers' URLs should
/// also honour `Request::public_only`, with a resolver that refuses names which point at them.
struct Reqwest(reqwest::Client);

struct Download(reqwest::Response);

fn broken(error: reqwest::Error) -> HttpError {
    HttpError::Connection(error.without_url().to_string())
}

#[async_trait(?Send)]
impl Http for Reqwest {
    async fn send(&self, request: Request) -> Result<Response, HttpError> {
        let mut builder = self.0.request(request.method, request.url);
        for (name, value) in request.headers {
            builder = builder.header(name, value);
        }
        if let Some(body) = request.body {
            builder = builder.body(body);
        }
        let response = builder.send().await.map_err(broken)?;
        Ok(Response {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: Box::new(Download(response)),
        })
    }
}

#[async_trait(?Send)]
impl Body for Download {
    async fn chunk(&mut self) -> Result<Option<Vec<u8>>, HttpError> {
        Ok(self.0.chunk().await.map_err(broken)?.map(Vec::from))
    }
}

struct Tokio;

impl Clock for Tokio {
    fn now(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        Box::pin(tokio::time::sleep(duration))
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let question = env::args().nth(1).ok_or("Give a question as the argument.")?;
    let client = reqwest::Client::builder().redirect(Policy::none()).build()?;
    let ibid = Ibid::new(Reqwest(client), Tokio, |name| env::var(name).ok())?;

    for result in ibid.web_search(&question).await?.results {
        println!("{}\n{}\n{}\n", result.title, result.url, result.content);
    }
    println!("{}", ibid.research(&question, Rc::new(MemoryStore::default())).await?.report);
    Ok(())
}
