//! The only code that knows Workers: it implements the ports, and hands requests and alarms to the logic.

mod durable;
mod entry;
mod fetch;
mod kv;
mod sandbox;
mod sign_in;
mod traps;

use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use wasm_bindgen::{JsCast, JsValue};
use worker::js_sys::{self, JSON, Reflect};
use worker::web_sys::{self, console};
use worker::{Delay, Env};

use crate::base::one_line;
use crate::ports::{Clock, Level, Log};
use crate::runtime::{Host, Memory};
use crate::search::provider_settings;
use crate::settings::Settings;

thread_local! {
    static MEMORY: Rc<Memory> = Rc::default();
}

fn host(env: &Env) -> Rc<Host> {
    traps::watch();
    // `[vars]` in wrangler.toml may hold numbers and booleans.
    let setting = |name: &str| {
        binding(env, name)
            .and_then(|value| value.as_string().or_else(|| JSON::stringify(&value).ok()?.as_string()))
    };
    Rc::new(Host {
        settings: Settings::read(&setting, &provider_settings()),
        http: Rc::new(fetch::Fetch { public_network: binding(env, "PUBLIC_NETWORK") }),
        clock: Rc::new(Runtime),
        parser: Rc::new(sandbox::Sandbox),
        memory: MEMORY.with(Rc::clone),
        kv: binding(env, "CACHE").map(|namespace| Rc::new(kv::Kv(namespace.unchecked_into())) as _),
        objects: Some(Rc::new(durable::Namespaces(env.clone()))),
        log: Some(Rc::new(Runtime)),
    })
}

fn binding(env: &Env, name: &str) -> Option<JsValue> {
    Reflect::get(env, &name.into()).ok().filter(|value| !value.is_null_or_undefined())
}

/// The words of a JavaScript exception.
fn message(error: &JsValue) -> String {
    let text =
        error.dyn_ref::<js_sys::Error>().map(|error| error.message().into()).or_else(|| error.as_string());
    one_line(&text.unwrap_or_else(|| "unknown error".to_owned()), 200)
}

/// A JavaScript object with these properties.
fn object(properties: &[(&str, JsValue)]) -> JsValue {
    let object = js_sys::Object::new();
    for (name, value) in properties {
        // Setting a property of a fresh object cannot fail.
        let _ = Reflect::set(&object, &(*name).into(), value);
    }
    object.into()
}

/// The named headers only, since each one that is read crosses into wasm.
fn headers(from: &web_sys::Headers, names: &[&'static str]) -> http::HeaderMap {
    let entry = |name: &&'static str| {
        Some((name.parse().ok()?, http::HeaderValue::from_bytes(from.get(name).ok()??.as_bytes()).ok()?))
    };
    names.iter().filter_map(entry).collect()
}

struct Runtime;

impl Clock for Runtime {
    fn now(&self) -> Duration {
        Duration::from_millis(js_sys::Date::now() as u64)
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        // Timers count whole milliseconds, and one that fired early would be set again and again.
        Delay::from(duration + Duration::from_micros(999)).boxed_local()
    }
}

impl Log for Runtime {
    fn write(&self, level: Level, line: &str) {
        match level {
            Level::Error => console::error_1(&line.into()),
            Level::Warn => console::warn_1(&line.into()),
            _ => console::log_1(&line.into()),
        }
    }
}
