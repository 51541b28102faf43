use std::ops::RangeFull;

/// What a reduction covers: `..` for all axes, one axis such as `1`, or several such as `[0, 2]`.
/// A negative one counts from the end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axes {
    chosen: Option<Vec<i128>>,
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
            let list = axes.iter().map(i128::to_string).collect::<Vec<_>>().join(", ");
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

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl From<&[$type]> for Axes {
            fn from(axes: &[$type]) -> Self {
                let chosen = axes.iter().map(|&axis| axis as i128).collect();
                Self { chosen: Some(chosen), are_kept: false }
            }
        }

        impl<const N: usize> From<[$type; N]> for Axes {
            fn from(axes: [$type; N]) -> Self {
                axes.as_slice().into()
            }
        }

        impl From<$type> for Axes {
            fn from(axis: $type) -> Self {
                [axis].into()
            }
        }
    )*};
}

// A literal is an `i32`.
numbers!(usize, isize, i32);
