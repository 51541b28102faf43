use std::ops::RangeFull;

/// What a reduction covers: `..` for all axes, one axis such as `1`, or several such as `[0, 2]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axes {
    chosen: Option<Vec<usize>>,
    are_kept: bool,
}

impl Axes {
    /// The same axes, which stay in the result with an extent of 1, so that it broadcasts against
    /// what was reduced.
    pub fn keep(axes: impl Into<Self>) -> Self {
        Self { are_kept: true, ..axes.into() }
    }

    /// As the keywords of a reduction in a formula.
    pub(super) fn keywords(&self) -> String {
        let axis = self.chosen.as_deref().map_or_else(String::new, |axes| {
            let list = axes.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
            format!(", axis=({list})")
        });
        axis + if self.are_kept { ", keepdims=true" } else { "" }
    }
}

impl From<RangeFull> for Axes {
    fn from(_: RangeFull) -> Self {
        Self { chosen: None, are_kept: false }
    }
}

impl From<&[usize]> for Axes {
    fn from(axes: &[usize]) -> Self {
        Self { chosen: Some(axes.to_vec()), are_kept: false }
    }
}

impl<const N: usize> From<[usize; N]> for Axes {
    fn from(axes: [usize; N]) -> Self {
        axes.as_slice().into()
    }
}

impl From<usize> for Axes {
    fn from(axis: usize) -> Self {
        [axis].into()
    }
}
