//! What a measurement was made on and with.

use std::fs;

use sha2::{Digest, Sha256};

/// 16 hex digits that change with the `bytes`.
pub(crate) fn fingerprint(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Tells this machine from others, without giving its name away. `TOPK_IDS_MACHINE` overrides it.
pub(crate) fn label() -> String {
    std::env::var("TOPK_IDS_MACHINE").unwrap_or_else(|_| {
        let processor = proc_field("/proc/cpuinfo", "model name")
            .unwrap_or_else(|| std::env::consts::ARCH.to_owned());
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let host = fingerprint(gethostname::gethostname().as_encoded_bytes());
        format!("{processor}, {cores} cores, host {}", &host[..6])
    })
}

/// Forgets the memory that loading the data took.
pub(crate) fn reset_peak_memory() {
    // Where this fails, the peak is only higher than it need be.
    let _ = fs::write("/proc/self/clear_refs", "5");
}

/// The most memory that this process has held, in MB; known on Linux only.
pub(crate) fn peak_memory() -> Option<f64> {
    let kibibytes: f64 =
        proc_field("/proc/self/status", "VmHWM")?.strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}

fn proc_field(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let (_, value) = text
        .lines()
        .filter_map(|line| line.split_once(':'))
        .find(|(field, _)| field.trim() == name)?;
    Some(value.trim().to_owned())
}
