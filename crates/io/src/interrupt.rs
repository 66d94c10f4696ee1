//! SIGINT and SIGTERM, which end a run between two rows.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// The signal that has come, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// `timeout` and the like send their signal twice at once, which must not count as insisting.
const GRACE: Duration = Duration::from_secs(1);

/// From now on a signal only asks the run to stop. If it has not stopped after a moment, another kills it.
pub fn catch() {
    let is_overdue = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // Where a handler cannot be set, the signal kills the run as it would have.
        let _ = flag::register_conditional_default(signal, Arc::clone(&is_overdue))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&SIGNAL), signal as usize));
    }
    let _ = thread::Builder::new().spawn(move || {
        while !has_come() {
            thread::sleep(GRACE);
        }
        thread::sleep(GRACE);
        is_overdue.store(true, Ordering::Relaxed);
    });
}

/// Whether a signal has asked the run to stop.
#[inline]
pub fn has_come() -> bool {
    SIGNAL.load(Ordering::Relaxed) != 0
}

/// If a signal has come, ends the process by it, so that a shell sees why.
pub fn pass_on() {
    if has_come() {
        let _ = low_level::emulate_default_handler(SIGNAL.load(Ordering::Relaxed) as i32);
    }
}
