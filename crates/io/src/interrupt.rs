//! SIGINT and SIGTERM, which end a run between two rows.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// The signal that has come, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// From now on the first signal only asks the run to stop. A second one kills it.
pub fn catch() {
    let has_come = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // Where a handler cannot be set, the signal kills the run as it would have.
        let _ = flag::register_conditional_default(signal, Arc::clone(&has_come))
            .and_then(|_| flag::register(signal, Arc::clone(&has_come)))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&SIGNAL), signal as usize));
    }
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
