use super::Core;
use crate::error::{all_signed, signed};
use crate::{Code, Dtype, Element, Error, Place, Placement, Result, Stream, TensorRef, Untyped};
use crate::{api, sys};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Deref, DerefMut, RangeBounds};

/// Marks access for reading, which others may have too.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::exhaustive_enums, reason = "it has no values")]
pub enum Shared {}

/// Marks access for writing, which no one else has.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::exhaustive_enums, reason = "it has no values")]
pub enum Exclusive {}

/// A view for reading, from [`TensorRef::view`].
pub type TensorView<'a, T = Untyped> = View<'a, T, Shared>;

/// A view for writing, from [`TensorRef::view_mut`].
pub type TensorViewMut<'a, T = Untyped> = View<'a, T, Exclusive>;

/// Some of a tensor's elements, in some arrangement. No method here copies or queues work.
///
/// ```
/// # use davit::{Current, Tensor};
/// let x = Tensor::from_slice(Current, [2, 3], &[0, 1, 2, 3, 4, 5])?;
/// let corner = x.view().slice(1, 1..)?.reverse(0)?;
/// assert_eq!(corner.to_vec()?, [4, 5, 1, 2]);
/// # Ok::<(), davit::Error>(())
/// ```
///
/// A view cannot outlive its tensor:
///
/// ```compile_fail,E0505
/// # use davit::{Current, Tensor};
/// let x = Tensor::<f32>::zeros(Current, [4])?;
/// let view = x.view();
/// drop(x);
/// view.to_vec()?;
/// # Ok::<(), davit::Error>(())
/// ```
pub struct View<'a, T, Access> {
    core: Core,
    source: PhantomData<(&'a (), T, Access)>,
}

impl<'a, T, Access> View<'a, T, Access> {
    /// `core` holds elements of type `T`, to which the caller has this access for `'a`.
    pub(crate) fn from_core(core: Core) -> Self {
        Self { core, source: PhantomData }
    }

    pub(crate) fn into_core(self) -> Core {
        self.core
    }

    fn derive<U>(&self, handle: sys::davit_tensor) -> Result<View<'a, U, Access>> {
        self.core.derive(handle).map(View::from_core)
    }

    fn stepped(&self, axis: usize, start: i64, stop: i64, step: i64) -> Result<Self> {
        self.derive(api()?.tensor_slice(self.handle(), signed("axis", axis)?, start, stop, step)?)
    }

    /// The library clamps a range, as Python does. Rust refuses one that is out of bounds.
    fn within(&self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let extent = self.extent(axis)?;
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => extent,
        };
        if start > end || end > extent {
            let text = format!("the range is {start}..{end}, but axis {axis} is 0..{extent}");
            return Err(Error::new(Code::OutOfRange, text));
        }
        self.stepped(axis, start as i64, end as i64, 1)
    }

    /// Queues the work on this view on a stream of its context.
    pub fn on(mut self, stream: &Stream) -> Self {
        self.core.stream = Some(stream.clone());
        self
    }

    /// Keeps a range of one axis.
    pub fn slice(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        self.within(axis, range)
    }

    /// Keeps every `step`th position of an axis, from the first.
    pub fn step_by(self, axis: usize, step: usize) -> Result<Self> {
        self.stepped(axis, i64::MIN, i64::MAX, signed("step", step)?)
    }

    /// Runs along an axis backwards.
    pub fn reverse(self, axis: usize) -> Result<Self> {
        self.stepped(axis, i64::MAX, i64::MIN, -1)
    }

    /// Takes one position of an axis, and drops the axis.
    pub fn index(self, axis: usize, index: usize) -> Result<Self> {
        let (axis, index) = (signed("axis", axis)?, signed("index", index)?);
        self.derive(api()?.tensor_index(self.handle(), axis, index)?)
    }

    /// Reorders the axes: axis `i` of the result is axis `axes[i]` of this.
    pub fn permute(self, axes: impl AsRef<[usize]>) -> Result<Self> {
        self.derive(api()?.tensor_permute(self.handle(), &all_signed("an axis", axes.as_ref())?)?)
    }

    /// Reverses the order of the axes.
    pub fn transpose(self) -> Result<Self> {
        let axes: Vec<_> = (0..self.rank()).rev().collect();
        self.permute(axes)
    }

    /// Gives the same elements, in row-major order, another shape. It fails if that needs a copy.
    pub fn reshape(self, shape: impl AsRef<[usize]>) -> Result<Self> {
        let shape = all_signed("an extent", shape.as_ref())?;
        self.derive(api()?.tensor_reshape(self.handle(), &shape)?)
    }

    /// Reshapes to one axis.
    pub fn flatten(self) -> Result<Self> {
        let len = self.len();
        self.reshape([len])
    }

    /// Names the type of the elements. It fails if they are of another.
    pub fn typed<U: Element>(self) -> Result<View<'a, U, Access>> {
        self.layout().require_dtype(U::DTYPE)?;
        Ok(View::from_core(self.core))
    }

    /// Takes the same bits as another type. If the sizes differ, the last axis must be contiguous
    /// and is scaled.
    pub fn reinterpret<U: Element>(self) -> Result<View<'a, U, Access>> {
        self.derive(api()?.tensor_reinterpret(self.handle(), U::DTYPE)?)
    }

    /// The same, for a type that is chosen at run time.
    pub fn reinterpret_as(self, dtype: Dtype) -> Result<View<'a, Untyped, Access>> {
        self.derive(api()?.tensor_reinterpret(self.handle(), dtype)?)
    }

    /// Makes any view of the storage, starting `offset` elements from this one's first. It fails if
    /// the view would leave the storage.
    ///
    /// # Safety
    ///
    /// It reaches only elements of this view, and not the gaps between or around them.
    pub unsafe fn with_strides(
        self,
        shape: impl AsRef<[usize]>,
        strides: impl AsRef<[isize]>,
        offset: isize,
    ) -> Result<Self> {
        let shape = all_signed("an extent", shape.as_ref())?;
        let strides: Vec<_> = strides.as_ref().iter().map(|&stride| stride as i64).collect();
        self.derive(api()?.tensor_view(self.handle(), &shape, Some(&strides), offset as i64, 0)?)
    }
}

impl<T> TensorView<'_, T> {
    /// Repeats it to a shape, by NumPy's rule.
    pub fn broadcast(self, shape: impl AsRef<[usize]>) -> Result<Self> {
        let shape = all_signed("an extent", shape.as_ref())?;
        self.derive(api()?.tensor_broadcast(self.handle(), &shape)?)
    }
}

impl<T> TensorViewMut<'_, T> {
    /// Divides an axis into the positions before `middle` and the rest. Two threads may then write
    /// one part each.
    pub fn split_at(self, axis: usize, middle: usize) -> Result<(Self, Self)> {
        self.layout().require_distinct_elements("splitting")?;
        Ok((self.within(axis, ..middle)?, self.within(axis, middle..)?))
    }
}

impl<T> Clone for TensorView<'_, T> {
    fn clone(&self) -> Self {
        Self::from_core(self.core.clone())
    }
}

impl<T, Access> Deref for View<'_, T, Access> {
    type Target = TensorRef<T>;

    #[inline]
    fn deref(&self) -> &TensorRef<T> {
        TensorRef::from_core(&self.core)
    }
}

impl<T> DerefMut for TensorViewMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut TensorRef<T> {
        TensorRef::from_core_mut(&mut self.core)
    }
}

impl<T, Access> AsRef<TensorRef<T>> for View<'_, T, Access> {
    fn as_ref(&self) -> &TensorRef<T> {
        self
    }
}

impl<T, Access> Place for View<'_, T, Access> {
    fn placement(&self) -> Placement<'_> {
        (**self).placement()
    }
}

impl<T, Access> fmt::Debug for View<'_, T, Access> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
