//! Durable objects in memory, on storage that can fail and a runtime that can be restarted.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::time::Duration;

use async_trait::async_trait;

use super::web::Web;
use super::{VirtualClock, settings};
use crate::jobs::{AccountObject, JobObject};
use crate::ports::{Alarm, Class, Clock, MemoryStore, Objects, Store, StoreError, Unguarded};
use crate::research::Step;
use crate::runtime::Host;

#[derive(Default)]
pub struct Faults {
    pub writes: Cell<usize>,
    /// The write with this number reports a failure; with `true` it happens all the same.
    pub fail: Cell<Option<(usize, bool)>>,
}

pub struct Disk {
    pub rows: MemoryStore,
    pub alarm: Cell<Option<Duration>>,
    faults: Rc<Faults>,
    clock: Rc<dyn Clock>,
}

impl Disk {
    fn write(&self, write: impl FnOnce() -> Result<(), StoreError>) -> Result<(), StoreError> {
        self.faults.writes.update(|count| count + 1);
        let injected = Err(StoreError("injected".to_owned()));
        match self.faults.fail.get().filter(|(number, _)| *number == self.faults.writes.get()) {
            None => write(),
            Some((_, true)) => write().and(injected),
            Some((_, false)) => injected,
        }
    }
}

impl Store for Disk {
    fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        self.rows.get(key)
    }

    fn put(&self, key: &str, value: &str) -> Result<(), StoreError> {
        self.write(|| self.rows.put(key, value))
    }

    fn list(&self, prefix: &str, skip: usize, limit: usize) -> Result<Vec<String>, StoreError> {
        self.rows.list(prefix, skip, limit)
    }

    fn remove(&self, prefix: &str) -> Result<(), StoreError> {
        self.write(|| self.rows.remove(prefix))
    }
}

#[async_trait(?Send)]
impl Alarm for Disk {
    async fn set(&self, delay: Duration) -> Result<(), StoreError> {
        self.write(|| {
            self.alarm.set(Some(self.clock.now() + delay));
            Ok(())
        })
    }

    async fn clear(&self) -> Result<(), StoreError> {
        self.alarm.set(None);
        Ok(())
    }
}

pub struct World {
    pub host: Rc<Host>,
    pub web: Rc<Web>,
    pub faults: Rc<Faults>,
    disks: RefCell<BTreeMap<(bool, String), Rc<Disk>>>,
    jobs: RefCell<BTreeMap<String, Rc<JobObject<Step>>>>,
}

struct WorldObjects(Weak<World>);

#[async_trait(?Send)]
impl Objects for WorldObjects {
    async fn call(&self, class: Class, name: &str, message: String) -> Result<String, StoreError> {
        let world = self.0.upgrade().unwrap();
        Ok(match class {
            Class::Account => world.account(name).handle(&message).await,
            Class::Job => world.job(name).handle(&message).await,
        })
    }
}

impl World {
    pub fn new(values: &[(&str, &str)]) -> Rc<Self> {
        Rc::new_cyclic(|world| {
            let web = Rc::new(Web::default());
            let host = Rc::new(Host {
                settings: settings(&[values, &Web::SETTINGS].concat()),
                http: web.clone(),
                clock: Rc::new(VirtualClock::default()),
                parser: Rc::new(Unguarded),
                memory: Rc::default(),
                kv: None,
                objects: Some(Rc::new(WorldObjects(world.clone()))),
                log: None,
            });
            Self { host, web, faults: Rc::default(), disks: RefCell::default(), jobs: RefCell::default() }
        })
    }

    pub fn disk(&self, class: Class, name: &str) -> Rc<Disk> {
        let (faults, clock) = (self.faults.clone(), self.host.clock.clone());
        let new = || Rc::new(Disk { rows: MemoryStore::default(), alarm: Cell::new(None), faults, clock });
        self.disks.borrow_mut().entry((class == Class::Job, name.to_owned())).or_insert_with(new).clone()
    }

    fn account(&self, name: &str) -> AccountObject {
        let disk = self.disk(Class::Account, name);
        AccountObject { host: self.host.clone(), store: disk.clone(), alarm: disk }
    }

    pub fn job(&self, id: &str) -> Rc<JobObject<Step>> {
        let disk = self.disk(Class::Job, id);
        let new = || Rc::new(JobObject::new(self.host.clone(), disk.clone(), disk));
        self.jobs.borrow_mut().entry(id.to_owned()).or_insert_with(new).clone()
    }

    /// Runs alarms until none is left. `lifetime` says how long each may run before the runtime is killed.
    /// Returns the number of kills.
    pub async fn run(&self, mut lifetime: impl FnMut() -> Duration) -> usize {
        let mut kills = 0;
        for _ in 0..10_000 {
            let next = self
                .disks
                .borrow()
                .iter()
                .filter_map(|(key, disk)| Some((disk.alarm.get()?, key.clone(), disk.clone())))
                .min_by_key(|due| due.0);
            let Some((time, (is_job, name), disk)) = next else { return kills };
            self.host.clock.sleep(self.host.until(time)).await;
            disk.alarm.set(None);
            let wake = async {
                if is_job { self.job(&name).wake().await } else { self.account(&name).wake().await }
            };
            if self.host.within(lifetime(), wake).await.is_none() {
                kills += 1;
                self.jobs.borrow_mut().clear();
            }
        }
        panic!("the alarms never stop");
    }
}
