/// A named configuration: a choice of components, each as a name with any options.
///
/// What it leaves unset takes its default, and a component chosen beside it wins over it.
///
/// ```
/// use topk_ids::{ComponentKind, Engine, Method, Registry};
///
/// let plain = Method::default().imputer("zero").synopsis("recompute");
/// let registry = Registry::new().method("plain", "no tricks", plain);
/// let engine = Engine::builder(["a"]).registry(registry).method("plain").build()?;
/// assert!(engine.components(ComponentKind::Imputer).eq(["zero"]));
/// # Ok::<(), topk_ids::BuildError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Method {
    pub(crate) imputer: Option<String>,
    pub(crate) index: Option<String>,
    pub(crate) pruners: Option<Vec<String>>,
    pub(crate) synopsis: Option<String>,
}

impl Method {
    /// Chooses the imputer.
    pub fn imputer(self, imputer: impl Into<String>) -> Self {
        Self { imputer: Some(imputer.into()), ..self }
    }

    /// Chooses the index.
    pub fn index(self, index: impl Into<String>) -> Self {
        Self { index: Some(index.into()), ..self }
    }

    /// Chooses the pruners, in order.
    pub fn pruners(self, pruners: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { pruners: Some(pruners.into_iter().map(Into::into).collect()), ..self }
    }

    /// Chooses the synopsis.
    pub fn synopsis(self, synopsis: impl Into<String>) -> Self {
        Self { synopsis: Some(synopsis.into()), ..self }
    }

    /// These choices, with what they leave unset taken from `base`.
    pub(crate) fn over(self, base: Self) -> Self {
        Self {
            imputer: self.imputer.or(base.imputer),
            index: self.index.or(base.index),
            pruners: self.pruners.or(base.pruners),
            synopsis: self.synopsis.or(base.synopsis),
        }
    }
}
