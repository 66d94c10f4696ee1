use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

/// Does `work` on so many `threads`, of which this is one. If another cannot be started, there are fewer.
pub(super) fn on_each<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().spawn_scoped(scope, &work).ok();
        let helpers: Vec<_> = (1..threads).filter_map(start).collect();
        let own = work();
        let joined = helpers.into_iter().map(|helper| helper.join());
        joined.map(|it| it.unwrap_or_else(|why| panic::resume_unwind(why))).chain([own]).collect()
    })
}

/// Tasks for whichever thread is free.
pub(super) struct Queue<I>(Mutex<I>);

impl<I: Iterator> Queue<I> {
    pub(super) fn new(tasks: I) -> Self {
        Self(Mutex::new(tasks))
    }

    pub(super) fn take(&self) -> impl Iterator<Item = I::Item> {
        std::iter::from_fn(|| self.0.lock().unwrap_or_else(PoisonError::into_inner).next())
    }
}

/// Does two things at once, or with no second thread, in turn.
pub(super) fn join(first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    let tasks: [Box<dyn FnOnce() + Send>; 2] = [Box::new(first), Box::new(second)];
    let tasks = Queue::new(tasks.into_iter());
    on_each(2, || tasks.take().for_each(|task| task()));
}
