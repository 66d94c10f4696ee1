use topk_ids::{ComponentKind, Registry};

use crate::console::{Console, Stop};

/// Prints one line for each entry of the registry: its kind, its name and what it does.
pub(crate) fn list(registry: &Registry, console: &Console) -> Result<(), Stop> {
    let of_kind =
        |&kind| registry.list(kind).into_iter().map(move |(name, about)| (kind, name, about));
    let entries: Vec<_> = ComponentKind::ALL.iter().flat_map(of_kind).collect();
    let width = entries.iter().map(|entry| entry.1.chars().count()).max().unwrap_or(0);
    let lines =
        entries.iter().map(|(kind, name, about)| format!("{kind:<8}  {name:<width$}  {about}\n"));
    console.write(lines.collect::<String>().as_bytes())
}
