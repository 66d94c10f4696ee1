use serde::{Deserialize, Serialize};
use topk_ids_model::{KeyId, Keys};

/// So many sources are remembered beside those that have rows in a window.
const SILENT_SOURCES: usize = 16_384;

/// The sources of the stream. Names may come and go without end, so those that have been silent longest
/// are forgotten.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sources {
    pub(crate) keys: Keys,
    /// By key, the number of its last row.
    last_rows: Vec<u64>,
    pub(crate) forgotten: u64,
    /// With more keys than this, it is time to forget some.
    crowd: usize,
}

impl Sources {
    pub(crate) fn new(keys: Keys) -> Self {
        Self { keys, last_rows: Vec::new(), forgotten: 0, crowd: SILENT_SOURCES }
    }

    /// The source called `name`, which has sent the row with this `number`.
    #[inline]
    pub(crate) fn hear(&mut self, name: Option<&str>, number: u64) -> KeyId {
        name.map_or(KeyId::NONE, |name| self.hear_named(name, number))
    }

    #[inline(never)]
    fn hear_named(&mut self, name: &str, number: u64) -> KeyId {
        let key = self.keys.id(Some(name));
        if self.last_rows.len() <= key.index() {
            self.last_rows.resize(key.index() + 1, 0);
        }
        self.last_rows[key.index()] = number;
        key
    }

    /// How many more keys it takes before it is crowded.
    pub(crate) fn room(&self) -> usize {
        self.crowd.saturating_sub(self.keys.ids().len())
    }

    pub(crate) fn is_crowded(&self) -> bool {
        self.keys.ids().len() > self.crowd
    }

    /// Drops the surplus of the keys that are not `in_use`, as far as `forget` agrees.
    pub(crate) fn thin_out(
        &mut self,
        in_use: impl Iterator<Item = KeyId>,
        mut forget: impl FnMut(KeyId) -> bool,
    ) {
        let mut is_used = vec![false; self.last_rows.len()];
        in_use.filter(|&key| key != KeyId::NONE).for_each(|key| is_used[key.index()] = true);
        let mut silent: Vec<_> =
            self.keys.ids().filter(|key| is_used.get(key.index()) != Some(&true)).collect();
        silent.sort_unstable_by_key(|key| (self.last_rows.get(key.index()).copied(), key.index()));
        silent.truncate(silent.len().saturating_sub(SILENT_SOURCES));
        for key in silent.into_iter().filter(|&key| forget(key)) {
            self.keys.remove(key);
            self.forgotten += 1;
        }
        // Waiting in proportion to the keys walked keeps the cost a key constant.
        self.crowd = self.keys.ids().len() * 5 / 4;
    }
}
