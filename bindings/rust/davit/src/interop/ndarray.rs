use crate::tensor::{Foreign, require_bools};
use crate::{
    Dtype, Element, Error, Exclusive, Loan, Plain, Result, Shared, Tensor, TensorRef, TensorView,
    TensorViewMut, View, sys,
};
use ndarray::{
    Array, ArrayD, ArrayView, ArrayViewD, ArrayViewMut, ArrayViewMutD, Axis, Dimension, IxDyn,
    ShapeBuilder, StrideShape,
};
use std::fmt;

/// A tensor's elements in place, for `ndarray`. Its queued work is done, and its memory stays even
/// if its context is closed.
///
/// ```
/// use davit::Tensor;
/// use ndarray::array;
///
/// let mut x = Tensor::try_from(array![[1.0, 2.0], [3.0, 4.0]])?;
/// x.view_mut().transpose()?.as_array_mut()?.view_mut()[[0, 1]] = 0.0;
/// assert_eq!(x.as_array()?.view(), array![[1.0, 2.0], [0.0, 4.0]].into_dyn());
/// # Ok::<(), davit::Error>(())
/// ```
pub struct HostArray<'a, T, Access = Shared> {
    _loan: Loan<'a, T, Access>,
    // ndarray takes forward strides from the lowest address, and can then turn an axis round.
    lowest: *mut T,
    forward: StrideShape<IxDyn>,
    backward: Vec<Axis>,
}

impl<T: Element, Access> HostArray<'_, T, Access> {
    fn open(tensor: &TensorRef<T>, flags: u32) -> Result<Self> {
        let (loan, first) = Loan::to_host(tensor, flags)?;
        let (shape, axes) = (tensor.shape(), 0..tensor.rank());
        let step = |axis: usize| if shape[axis] > 1 { tensor.strides()[axis] } else { 0 };
        let backward = axes.clone().filter(|&axis| step(axis) < 0 && !tensor.is_empty());
        let to_lowest = backward.clone().map(|axis| step(axis) * (shape[axis] as isize - 1)).sum();
        let forward = if tensor.is_empty() {
            row_major_array::<T>(shape, Vec::new())?.raw_dim().into()
        } else {
            IxDyn(shape).strides(IxDyn(&Vec::from_iter(axes.map(|axis| step(axis).unsigned_abs()))))
        };
        let lowest = first.as_ptr().wrapping_offset(to_lowest);
        let array = Self { _loan: loan, lowest, forward, backward: backward.map(Axis).collect() };
        if T::DTYPE == Dtype::Bool {
            // SAFETY: a bool is one byte, and any byte is valid.
            require_bools(unsafe { array.view_as::<u8>() }.iter().copied())?;
        }
        Ok(array)
    }

    /// # Safety
    ///
    /// The elements are valid values of `U`, which has their size.
    unsafe fn view_as<U>(&self) -> ArrayViewD<'_, U> {
        // SAFETY: the loan covers the elements, and the tensor is borrowed so that they stay idle.
        let mut view =
            unsafe { ArrayView::from_shape_ptr(self.forward.clone(), self.lowest.cast()) };
        self.backward.iter().for_each(|&axis| view.invert_axis(axis));
        view
    }

    /// The elements, for reading.
    pub fn view(&self) -> ArrayViewD<'_, T> {
        // SAFETY: bools were checked when the loan was opened.
        unsafe { self.view_as() }
    }
}

impl<T: Element> HostArray<'_, T, Exclusive> {
    /// The elements, for writing.
    pub fn view_mut(&mut self) -> ArrayViewMutD<'_, T> {
        // SAFETY: as above; the tensor is borrowed exclusively, and its elements do not overlap.
        let mut view = unsafe { ArrayViewMut::from_shape_ptr(self.forward.clone(), self.lowest) };
        self.backward.iter().for_each(|&axis| view.invert_axis(axis));
        view
    }
}

impl<T: Element + fmt::Debug, Access> fmt::Debug for HostArray<'_, T, Access> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

fn row_major_array<T>(shape: &[usize], values: Vec<T>) -> Result<ArrayD<T>> {
    ArrayD::from_shape_vec(shape, values)
        .map_err(|error| Error::invalid(format!("ndarray refuses the shape {shape:?}: {error}")))
}

impl<T: Element> TensorRef<T> {
    /// Copies it, from any device, into a row-major array.
    pub fn to_array(&self) -> Result<ArrayD<T>> {
        row_major_array(self.shape(), self.to_vec()?)
    }

    /// Its elements in place, in any layout, as [`as_slice`](Self::as_slice) gives contiguous ones.
    pub fn as_array(&self) -> Result<HostArray<'_, T>> {
        HostArray::open(self, 0)
    }

    /// The same, for writing.
    pub fn as_array_mut(&mut self) -> Result<HostArray<'_, T, Exclusive>> {
        self.layout().require_distinct_elements("a mutable array")?;
        HostArray::open(self, sys::DAVIT_BORROW_WRITE)
    }
}

fn strided<'a, T: Element>(
    first: *const T,
    shape: &'a [usize],
    strides: &'a [isize],
) -> Foreign<'a> {
    Foreign { strides: Some(strides), ..Foreign::on_host(first, shape) }
}

/// Makes an array of any layout into a CPU tensor, with no copy.
impl<T: Element, D: Dimension + 'static> TryFrom<Array<T, D>> for Tensor<T> {
    type Error = Error;

    fn try_from(mut array: Array<T, D>) -> Result<Self> {
        let (shape, strides) = (array.shape().to_vec(), array.strides().to_vec());
        let memory = strided(array.as_mut_ptr(), &shape, &strides);
        // SAFETY: the array owns those elements, and they stay put when it moves.
        unsafe { memory.owned_by(array) }.map(Self::from_core)
    }
}

/// Views an array of any layout as a CPU tensor, with no copy.
impl<'a, T: Element, D: Dimension> TryFrom<ArrayView<'a, T, D>> for TensorView<'a, T> {
    type Error = Error;

    fn try_from(array: ArrayView<'a, T, D>) -> Result<Self> {
        let memory = strided(array.as_ptr(), array.shape(), array.strides());
        // SAFETY: the view takes over the array's borrow, and only reads.
        unsafe { Foreign { is_read_only: true, ..memory }.borrowed() }.map(View::from_core)
    }
}

/// Views an array of any layout as a CPU tensor to write to, with no copy.
impl<'a, T: Plain, D: Dimension> TryFrom<ArrayViewMut<'a, T, D>> for TensorViewMut<'a, T> {
    type Error = Error;

    fn try_from(mut array: ArrayViewMut<'a, T, D>) -> Result<Self> {
        let first = array.as_mut_ptr();
        // SAFETY: the view takes over the array's exclusive borrow.
        unsafe { strided(first, array.shape(), array.strides()).borrowed() }.map(View::from_core)
    }
}
