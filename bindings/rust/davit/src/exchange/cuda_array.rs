use crate::checked::support::{c_text, common_length, owned_text};
use crate::error::all_signed;
use crate::{Loan, Place, Result, Tensor, TensorRef, Untyped, api, callback, sys};
use std::ops::Deref;
use std::ptr;

/// The keys of `__cuda_array_interface__`, as Numba and CuPy give and take them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CudaArray {
    /// The address of the first element, or 0 if there is none.
    pub data: usize,
    /// The second half of the key `data`.
    pub is_read_only: bool,
    /// NumPy's name for the type, such as "<f4".
    pub typestr: String,
    /// The extent of each axis.
    pub shape: Vec<usize>,
    /// In bytes. `None` is row-major with no gaps.
    pub strides: Option<Vec<isize>>,
    /// The producer's `CUstream`: 1 is the legacy stream and 2 the per-thread one.
    pub stream: Option<usize>,
    /// From 0 to 3.
    pub version: i32,
}

impl CudaArray {
    /// A writable row-major array of version 3, with no stream.
    pub fn new(data: usize, typestr: impl Into<String>, shape: impl AsRef<[usize]>) -> Self {
        let (typestr, shape) = (typestr.into(), shape.as_ref().to_vec());
        Self { data, is_read_only: false, typestr, shape, strides: None, stream: None, version: 3 }
    }

    /// Sets [`is_read_only`](Self::is_read_only).
    #[must_use]
    pub fn with_is_read_only(self, is_read_only: bool) -> Self {
        Self { is_read_only, ..self }
    }

    /// Sets [`strides`](Self::strides).
    #[must_use]
    pub fn with_strides(self, strides: Option<Vec<isize>>) -> Self {
        Self { strides, ..self }
    }

    /// Sets [`stream`](Self::stream).
    #[must_use]
    pub fn with_stream(self, stream: Option<usize>) -> Self {
        Self { stream, ..self }
    }

    /// Sets [`version`](Self::version).
    #[must_use]
    pub fn with_version(self, version: i32) -> Self {
        Self { version, ..self }
    }
}

/// What [`Tensor::from_cuda_array`] may demand or assume. The default is neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CudaArrayOptions {
    /// Refuse an array that is not row-major with no gaps.
    pub require_contiguous: bool,
    /// The owner keeps the array's stream alive, so Davit can hold it back without blocking.
    pub stream_lasts: bool,
}

impl CudaArrayOptions {
    /// Sets [`require_contiguous`](Self::require_contiguous).
    #[must_use]
    pub const fn with_require_contiguous(self, require_contiguous: bool) -> Self {
        Self { require_contiguous, ..self }
    }

    /// Sets [`stream_lasts`](Self::stream_lasts).
    #[must_use]
    pub const fn with_stream_lasts(self, stream_lasts: bool) -> Self {
        Self { stream_lasts, ..self }
    }
}

/// A tensor's description, which is good until this is dropped.
#[derive(Debug)]
#[must_use = "the loan ends when it is dropped"]
pub struct CudaArrayLoan<'a> {
    array: CudaArray,
    _loan: Loan<'a, ()>,
}

impl Deref for CudaArrayLoan<'_> {
    type Target = CudaArray;

    fn deref(&self) -> &CudaArray {
        &self.array
    }
}

impl<T> TensorRef<T> {
    fn describe(&self, is_read_only: bool) -> Result<CudaArrayLoan<'_>> {
        let (raw, borrow) = api()?.cuda_array_export(self.handle(), self.stream_handle())?;
        let _loan = Loan::from_borrow(borrow, raw.data.cast(), self.stream());
        let strides = raw.strides[..self.rank()].iter().map(|&stride| stride as isize);
        let array = CudaArray {
            data: raw.data.expose_provenance(),
            is_read_only: is_read_only || raw.is_read_only != 0,
            // SAFETY: an export's text lives as long as the process.
            typestr: unsafe { owned_text(raw.typestr) },
            shape: self.shape().to_vec(),
            strides: (raw.has_strides != 0).then(|| strides.collect()),
            stream: (raw.has_stream != 0).then(|| raw.stream.expose_provenance()),
            version: raw.version,
        };
        Ok(CudaArrayLoan { array, _loan })
    }

    /// Describes GPU, pinned or managed memory for a consumer to read, ordered on its stream.
    pub fn lend_cuda_array(&self) -> Result<CudaArrayLoan<'_>> {
        self.describe(true)
    }

    /// The same, for a consumer that may write.
    pub fn lend_cuda_array_mut(&mut self) -> Result<CudaArrayLoan<'_>> {
        self.describe(false)
    }
}

impl Tensor<Untyped> {
    /// Imports an array, ordered after its stream. `owner` is dropped when Davit is done with it.
    ///
    /// The memory must be in the place's context, and the place's stream becomes the tensor's. With
    /// [`Current`](crate::Current), the address tells the context.
    ///
    /// # Safety
    ///
    /// The description is true, and the rest is as in [`Tensor::from_raw_parts`].
    pub unsafe fn from_cuda_array(
        place: impl Place,
        array: &CudaArray,
        options: CudaArrayOptions,
        owner: impl Send + 'static,
    ) -> Result<Self> {
        let at = place.placement();
        let typestr = c_text("typestr", &array.typestr)?;
        let strides = array.strides.as_deref();
        let lengths = [("shape", Some(array.shape.len())), ("strides", strides.map(<[_]>::len))];
        let mut raw = sys::davit_cuda_array {
            struct_size: size_of::<sys::davit_cuda_array>() as u64,
            data: ptr::with_exposed_provenance_mut(array.data),
            typestr: typestr.as_ptr(),
            stream: ptr::with_exposed_provenance_mut(array.stream.unwrap_or(0)),
            version: array.version,
            rank: common_length(&lengths)?,
            is_read_only: array.is_read_only.into(),
            has_strides: strides.is_some().into(),
            has_stream: array.stream.is_some().into(),
            ..Default::default()
        };
        // The library refuses a rank that the arrays have no room for.
        for (to, extent) in raw.shape.iter_mut().zip(all_signed("an extent", &array.shape)?) {
            *to = extent;
        }
        for (to, &stride) in raw.strides.iter_mut().zip(strides.unwrap_or_default()) {
            *to = stride as i64;
        }
        let flags = u32::from(options.require_contiguous) * sys::DAVIT_CUDA_ARRAY_CONTIGUOUS
            + u32::from(options.stream_lasts) * sys::DAVIT_CUDA_ARRAY_LASTING_STREAM;
        // SAFETY: the caller's promise.
        let import = |release, user| unsafe {
            api()?.cuda_array_import(&raw, at.handle, flags, release, user)
        };
        Self::from_new(callback::register(move || drop(owner), import)?, at.stream)
    }
}
