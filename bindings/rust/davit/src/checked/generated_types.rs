// Generated from include/davit by ./dev generate. Do not edit.

// Fields have the headers' comments, where there are any.
#![allow(missing_docs, unsafe_op_in_unsafe_fn, clippy::derivable_impls)]

use super::support::{common_length, owned_text};
use crate::{Result, sys};
use std::ffi::c_void;

/// What kind of failure an error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Code {
    /// `DAVIT_OK`
    Ok,
    /// A value is not what the call expects.
    InvalidArgument,
    /// A handle is 0, stale, of the wrong kind or no handle at all.
    InvalidHandle,
    /// An index, axis or view lies outside what exists.
    OutOfRange,
    /// Memory ran out, even after waiting and trimming. Free some and retry.
    OutOfMemory,
    /// A fixed limit was passed: axes, pushes, handles, or a size beyond 63 bits.
    Limit,
    /// The device, data type or layout cannot do what was asked.
    Unsupported,
    /// No device answers to the request. The message says why.
    Unavailable,
    /// Operands belong to different contexts.
    ContextMismatch,
    /// A write to a read-only tensor.
    ReadOnly,
    /// A pop with nothing pushed on this thread.
    StackEmpty,
    /// Other code changed the driver's current context between a push and its pop.
    StackSwapped,
    /// The context has been closed, or the other end of a socket has.
    Closed,
    /// The call cannot be recorded or captured, or needs a result of a graph that has not run.
    Capturing,
    /// The GPU was started before a fork, and this is the child. The CPU still works.
    Forked,
    /// A kernel faulted, and its context stays unusable. The CPU still works.
    DeviceFault,
    /// Any other failure of the driver.
    Driver,
    /// A fault in Davit itself.
    Internal,
    /// A socket is not ready, and may not be waited for. Nothing was sent or taken: retry.
    WouldBlock,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_code),
}

impl Code {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_code) -> Self {
        match raw {
            sys::DAVIT_OK => Self::Ok,
            sys::DAVIT_ERROR_INVALID_ARGUMENT => Self::InvalidArgument,
            sys::DAVIT_ERROR_INVALID_HANDLE => Self::InvalidHandle,
            sys::DAVIT_ERROR_OUT_OF_RANGE => Self::OutOfRange,
            sys::DAVIT_ERROR_OUT_OF_MEMORY => Self::OutOfMemory,
            sys::DAVIT_ERROR_LIMIT => Self::Limit,
            sys::DAVIT_ERROR_UNSUPPORTED => Self::Unsupported,
            sys::DAVIT_ERROR_UNAVAILABLE => Self::Unavailable,
            sys::DAVIT_ERROR_CONTEXT_MISMATCH => Self::ContextMismatch,
            sys::DAVIT_ERROR_READ_ONLY => Self::ReadOnly,
            sys::DAVIT_ERROR_STACK_EMPTY => Self::StackEmpty,
            sys::DAVIT_ERROR_STACK_SWAPPED => Self::StackSwapped,
            sys::DAVIT_ERROR_CLOSED => Self::Closed,
            sys::DAVIT_ERROR_CAPTURING => Self::Capturing,
            sys::DAVIT_ERROR_FORKED => Self::Forked,
            sys::DAVIT_ERROR_DEVICE_FAULT => Self::DeviceFault,
            sys::DAVIT_ERROR_DRIVER => Self::Driver,
            sys::DAVIT_ERROR_INTERNAL => Self::Internal,
            sys::DAVIT_ERROR_WOULD_BLOCK => Self::WouldBlock,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_code {
        match self {
            Self::Ok => sys::DAVIT_OK,
            Self::InvalidArgument => sys::DAVIT_ERROR_INVALID_ARGUMENT,
            Self::InvalidHandle => sys::DAVIT_ERROR_INVALID_HANDLE,
            Self::OutOfRange => sys::DAVIT_ERROR_OUT_OF_RANGE,
            Self::OutOfMemory => sys::DAVIT_ERROR_OUT_OF_MEMORY,
            Self::Limit => sys::DAVIT_ERROR_LIMIT,
            Self::Unsupported => sys::DAVIT_ERROR_UNSUPPORTED,
            Self::Unavailable => sys::DAVIT_ERROR_UNAVAILABLE,
            Self::ContextMismatch => sys::DAVIT_ERROR_CONTEXT_MISMATCH,
            Self::ReadOnly => sys::DAVIT_ERROR_READ_ONLY,
            Self::StackEmpty => sys::DAVIT_ERROR_STACK_EMPTY,
            Self::StackSwapped => sys::DAVIT_ERROR_STACK_SWAPPED,
            Self::Closed => sys::DAVIT_ERROR_CLOSED,
            Self::Capturing => sys::DAVIT_ERROR_CAPTURING,
            Self::Forked => sys::DAVIT_ERROR_FORKED,
            Self::DeviceFault => sys::DAVIT_ERROR_DEVICE_FAULT,
            Self::Driver => sys::DAVIT_ERROR_DRIVER,
            Self::Internal => sys::DAVIT_ERROR_INTERNAL,
            Self::WouldBlock => sys::DAVIT_ERROR_WOULD_BLOCK,
            Self::Other(raw) => raw,
        }
    }
}

/// DLPack's type triple, packed as code | bits \<\< 8 | lanes \<\< 16.
///
/// The named types convert to each other. Any other DLPack type is viewed, moved and exchanged;
/// one narrower than a byte only while it is contiguous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dtype {
    /// Where a call allows it: keep the source's type.
    Same,
    /// A type that converts.
    Bool,
    /// A type that converts.
    Int8,
    /// A type that converts.
    Int16,
    /// A type that converts.
    Int32,
    /// A type that converts.
    Int64,
    /// A type that converts.
    Uint8,
    /// A type that converts.
    Uint16,
    /// A type that converts.
    Uint32,
    /// A type that converts.
    Uint64,
    /// A type that converts.
    Float16,
    /// A type that converts.
    Bfloat16,
    /// A type that converts.
    Float32,
    /// A type that converts.
    Float64,
    /// A type that converts.
    Complex64,
    /// A type that converts.
    Complex128,
    /// An 8-bit float. It converts, but is not drawn.
    Float8E3m4,
    /// An 8-bit float. It converts, but is not drawn.
    Float8E4m3,
    /// An 8-bit float. It converts, but is not drawn.
    Float8E4m3b11fnuz,
    /// An 8-bit float. It converts, but is not drawn.
    Float8E4m3fn,
    /// An 8-bit float. It converts, but is not drawn.
    Float8E4m3fnuz,
    /// An 8-bit float. It converts, but is not drawn.
    Float8E5m2,
    /// An 8-bit float. It converts, but is not drawn.
    Float8E5m2fnuz,
    /// An 8-bit float. It converts, but is not drawn.
    Float8E8m0fnu,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_dtype),
}

impl Dtype {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_dtype) -> Self {
        match raw {
            sys::DAVIT_DTYPE_SAME => Self::Same,
            sys::DAVIT_BOOL => Self::Bool,
            sys::DAVIT_INT8 => Self::Int8,
            sys::DAVIT_INT16 => Self::Int16,
            sys::DAVIT_INT32 => Self::Int32,
            sys::DAVIT_INT64 => Self::Int64,
            sys::DAVIT_UINT8 => Self::Uint8,
            sys::DAVIT_UINT16 => Self::Uint16,
            sys::DAVIT_UINT32 => Self::Uint32,
            sys::DAVIT_UINT64 => Self::Uint64,
            sys::DAVIT_FLOAT16 => Self::Float16,
            sys::DAVIT_BFLOAT16 => Self::Bfloat16,
            sys::DAVIT_FLOAT32 => Self::Float32,
            sys::DAVIT_FLOAT64 => Self::Float64,
            sys::DAVIT_COMPLEX64 => Self::Complex64,
            sys::DAVIT_COMPLEX128 => Self::Complex128,
            sys::DAVIT_FLOAT8_E3M4 => Self::Float8E3m4,
            sys::DAVIT_FLOAT8_E4M3 => Self::Float8E4m3,
            sys::DAVIT_FLOAT8_E4M3B11FNUZ => Self::Float8E4m3b11fnuz,
            sys::DAVIT_FLOAT8_E4M3FN => Self::Float8E4m3fn,
            sys::DAVIT_FLOAT8_E4M3FNUZ => Self::Float8E4m3fnuz,
            sys::DAVIT_FLOAT8_E5M2 => Self::Float8E5m2,
            sys::DAVIT_FLOAT8_E5M2FNUZ => Self::Float8E5m2fnuz,
            sys::DAVIT_FLOAT8_E8M0FNU => Self::Float8E8m0fnu,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_dtype {
        match self {
            Self::Same => sys::DAVIT_DTYPE_SAME,
            Self::Bool => sys::DAVIT_BOOL,
            Self::Int8 => sys::DAVIT_INT8,
            Self::Int16 => sys::DAVIT_INT16,
            Self::Int32 => sys::DAVIT_INT32,
            Self::Int64 => sys::DAVIT_INT64,
            Self::Uint8 => sys::DAVIT_UINT8,
            Self::Uint16 => sys::DAVIT_UINT16,
            Self::Uint32 => sys::DAVIT_UINT32,
            Self::Uint64 => sys::DAVIT_UINT64,
            Self::Float16 => sys::DAVIT_FLOAT16,
            Self::Bfloat16 => sys::DAVIT_BFLOAT16,
            Self::Float32 => sys::DAVIT_FLOAT32,
            Self::Float64 => sys::DAVIT_FLOAT64,
            Self::Complex64 => sys::DAVIT_COMPLEX64,
            Self::Complex128 => sys::DAVIT_COMPLEX128,
            Self::Float8E3m4 => sys::DAVIT_FLOAT8_E3M4,
            Self::Float8E4m3 => sys::DAVIT_FLOAT8_E4M3,
            Self::Float8E4m3b11fnuz => sys::DAVIT_FLOAT8_E4M3B11FNUZ,
            Self::Float8E4m3fn => sys::DAVIT_FLOAT8_E4M3FN,
            Self::Float8E4m3fnuz => sys::DAVIT_FLOAT8_E4M3FNUZ,
            Self::Float8E5m2 => sys::DAVIT_FLOAT8_E5M2,
            Self::Float8E5m2fnuz => sys::DAVIT_FLOAT8_E5M2FNUZ,
            Self::Float8E8m0fnu => sys::DAVIT_FLOAT8_E8M0FNU,
            Self::Other(raw) => raw,
        }
    }
}

/// In a CPU context every kind gives host memory, so that one program runs with a GPU or
/// without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Memory {
    /// As an argument: host memory in a CPU context, device memory in a GPU context.
    Default,
    /// Ordinary memory, in a CPU context.
    Host,
    /// A GPU's own memory.
    Device,
    /// Page-locked host memory. It belongs to a GPU context; fills and conversions run on the CPU.
    Pinned,
    /// Memory that migrates between host and GPU. Work on it runs on the GPU.
    Managed,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_memory),
}

impl Memory {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_memory) -> Self {
        match raw {
            sys::DAVIT_MEMORY_DEFAULT => Self::Default,
            sys::DAVIT_MEMORY_HOST => Self::Host,
            sys::DAVIT_MEMORY_DEVICE => Self::Device,
            sys::DAVIT_MEMORY_PINNED => Self::Pinned,
            sys::DAVIT_MEMORY_MANAGED => Self::Managed,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_memory {
        match self {
            Self::Default => sys::DAVIT_MEMORY_DEFAULT,
            Self::Host => sys::DAVIT_MEMORY_HOST,
            Self::Device => sys::DAVIT_MEMORY_DEVICE,
            Self::Pinned => sys::DAVIT_MEMORY_PINNED,
            Self::Managed => sys::DAVIT_MEMORY_MANAGED,
            Self::Other(raw) => raw,
        }
    }
}

/// `davit_limit`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The most that may be in use, pending or cached at once. No limit at first.
    Total,
    /// The most that is kept unused for later allocations. Until it is set, it rises by whatever a
    /// loop reuses, and falls again when the loop ends.
    Cache,
    /// How much may wait in quarantine before an allocation or import fences the whole context.
    Quarantine,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_limit),
}

impl Limit {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_limit) -> Self {
        match raw {
            sys::DAVIT_LIMIT_TOTAL => Self::Total,
            sys::DAVIT_LIMIT_CACHE => Self::Cache,
            sys::DAVIT_LIMIT_QUARANTINE => Self::Quarantine,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_limit {
        match self {
            Self::Total => sys::DAVIT_LIMIT_TOTAL,
            Self::Cache => sys::DAVIT_LIMIT_CACHE,
            Self::Quarantine => sys::DAVIT_LIMIT_QUARANTINE,
            Self::Other(raw) => raw,
        }
    }
}

/// `davit_context_kind`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ContextKind {
    /// The device's own, shared with PyTorch, CuPy, JAX and Numba.
    Primary,
    /// Made by davit_context_create.
    Private,
    /// Another library's, which Davit uses and never destroys.
    Adopted,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_context_kind),
}

impl ContextKind {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_context_kind) -> Self {
        match raw {
            sys::DAVIT_CONTEXT_PRIMARY => Self::Primary,
            sys::DAVIT_CONTEXT_PRIVATE => Self::Private,
            sys::DAVIT_CONTEXT_ADOPTED => Self::Adopted,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_context_kind {
        match self {
            Self::Primary => sys::DAVIT_CONTEXT_PRIMARY,
            Self::Private => sys::DAVIT_CONTEXT_PRIVATE,
            Self::Adopted => sys::DAVIT_CONTEXT_ADOPTED,
            Self::Other(raw) => raw,
        }
    }
}

/// Whether a back end can be used, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Availability {
    /// `DAVIT_AVAILABLE`
    Available,
    /// `DAVIT_UNAVAILABLE_NOT_BUILT`
    NotBuilt,
    /// `DAVIT_UNAVAILABLE_NO_DRIVER`
    NoDriver,
    /// `DAVIT_UNAVAILABLE_STUB_DRIVER`
    StubDriver,
    /// `DAVIT_UNAVAILABLE_DRIVER_TOO_OLD`
    DriverTooOld,
    /// `DAVIT_UNAVAILABLE_NO_DEVICE`
    NoDevice,
    /// `DAVIT_UNAVAILABLE_FORKED`
    Forked,
    /// `DAVIT_UNAVAILABLE_DRIVER_FAILED`
    DriverFailed,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_availability),
}

impl Availability {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_availability) -> Self {
        match raw {
            sys::DAVIT_AVAILABLE => Self::Available,
            sys::DAVIT_UNAVAILABLE_NOT_BUILT => Self::NotBuilt,
            sys::DAVIT_UNAVAILABLE_NO_DRIVER => Self::NoDriver,
            sys::DAVIT_UNAVAILABLE_STUB_DRIVER => Self::StubDriver,
            sys::DAVIT_UNAVAILABLE_DRIVER_TOO_OLD => Self::DriverTooOld,
            sys::DAVIT_UNAVAILABLE_NO_DEVICE => Self::NoDevice,
            sys::DAVIT_UNAVAILABLE_FORKED => Self::Forked,
            sys::DAVIT_UNAVAILABLE_DRIVER_FAILED => Self::DriverFailed,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_availability {
        match self {
            Self::Available => sys::DAVIT_AVAILABLE,
            Self::NotBuilt => sys::DAVIT_UNAVAILABLE_NOT_BUILT,
            Self::NoDriver => sys::DAVIT_UNAVAILABLE_NO_DRIVER,
            Self::StubDriver => sys::DAVIT_UNAVAILABLE_STUB_DRIVER,
            Self::DriverTooOld => sys::DAVIT_UNAVAILABLE_DRIVER_TOO_OLD,
            Self::NoDevice => sys::DAVIT_UNAVAILABLE_NO_DEVICE,
            Self::Forked => sys::DAVIT_UNAVAILABLE_FORKED,
            Self::DriverFailed => sys::DAVIT_UNAVAILABLE_DRIVER_FAILED,
            Self::Other(raw) => raw,
        }
    }
}

/// How davit_device_select chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Selection {
    /// Device `number`, from 0.
    Index,
    /// The working device with the most arithmetic throughput; of equals, the first.
    Fastest,
    /// Device `number` modulo the count.
    Rank,
    /// The same, with the local rank that torchrun, Open MPI, MPICH, MVAPICH or Slurm has set.
    LocalRank,
    /// The first working device not yet claimed, which the call claims.
    AndClaim,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_selection),
}

impl Selection {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_selection) -> Self {
        match raw {
            sys::DAVIT_SELECT_INDEX => Self::Index,
            sys::DAVIT_SELECT_FASTEST => Self::Fastest,
            sys::DAVIT_SELECT_RANK => Self::Rank,
            sys::DAVIT_SELECT_LOCAL_RANK => Self::LocalRank,
            sys::DAVIT_SELECT_AND_CLAIM => Self::AndClaim,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_selection {
        match self {
            Self::Index => sys::DAVIT_SELECT_INDEX,
            Self::Fastest => sys::DAVIT_SELECT_FASTEST,
            Self::Rank => sys::DAVIT_SELECT_RANK,
            Self::LocalRank => sys::DAVIT_SELECT_LOCAL_RANK,
            Self::AndClaim => sys::DAVIT_SELECT_AND_CLAIM,
            Self::Other(raw) => raw,
        }
    }
}

/// `davit_log_level`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LogLevel {
    /// A failure that no call could return, such as one during a release.
    Warning,
    /// Drivers opened, contexts started and ended, fall-backs, fences, retries for memory.
    Info,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_log_level),
}

impl LogLevel {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_log_level) -> Self {
        match raw {
            sys::DAVIT_LOG_WARNING => Self::Warning,
            sys::DAVIT_LOG_INFO => Self::Info,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_log_level {
        match self {
            Self::Warning => sys::DAVIT_LOG_WARNING,
            Self::Info => sys::DAVIT_LOG_INFO,
            Self::Other(raw) => raw,
        }
    }
}

/// What a name is given, and so which fields of its davit_operand are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OperandKind {
    /// The tensor or generator `handle`.
    Handle,
    /// `integer`. For uint64 its bits are read as unsigned, and for bool it is 0 or 1.
    Integer,
    /// `real`.
    Real,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_operand_kind),
}

impl OperandKind {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_operand_kind) -> Self {
        match raw {
            sys::DAVIT_OPERAND_HANDLE => Self::Handle,
            sys::DAVIT_OPERAND_INTEGER => Self::Integer,
            sys::DAVIT_OPERAND_REAL => Self::Real,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_operand_kind {
        match self {
            Self::Handle => sys::DAVIT_OPERAND_HANDLE,
            Self::Integer => sys::DAVIT_OPERAND_INTEGER,
            Self::Real => sys::DAVIT_OPERAND_REAL,
            Self::Other(raw) => raw,
        }
    }
}

/// What a launch argument is, and so which of its fields are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ArgumentKind {
    /// The address of the contiguous tensor `handle`, which the kernel only reads. A `dtype` other
    /// than DAVIT_DTYPE_SAME must be the tensor's. An empty tensor gives NULL.
    Read,
    /// The same for a tensor that the kernel may also write.
    Write,
    /// As DAVIT_ARGUMENT_READ, for any layout: the kernel applies the strides itself.
    ReadStrided,
    /// As DAVIT_ARGUMENT_WRITE, likewise.
    WriteStrided,
    /// `integer` as `dtype`: bool, an integer type that holds it, or DAVIT_DTYPE_SAME for no type
    /// of its own. For uint64 its bits are read as unsigned. It is converted to the parameter's
    /// type if that is exact, and for a pointer it is an address.
    Integer,
    /// `real`, rounded to `dtype`: f16, bf16, f32 or f64, or with DAVIT_DTYPE_SAME to the type of a
    /// floating-point parameter. It is then converted to the parameter's type if that is exact.
    Real,
    /// `bytes` as they are, such as a struct. Only their count is checked.
    Bytes,
    /// A davit::Random of \<davit/numeric/random.hpp\>, for which the launch reserves `integer`
    /// elements of `dtype` from the generator `handle`, as davit_rng_reserve does.
    Random,
    /// `bytes` that hold one element of `dtype`. An integer or a real is converted as above. Any
    /// other, such as a complex number, is passed as it is to a struct of its size.
    Element,
    /// `integer` as an address that Davit does not track, or 0 for NULL. Only a pointer takes it.
    Address,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_argument_kind),
}

impl ArgumentKind {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_argument_kind) -> Self {
        match raw {
            sys::DAVIT_ARGUMENT_READ => Self::Read,
            sys::DAVIT_ARGUMENT_WRITE => Self::Write,
            sys::DAVIT_ARGUMENT_READ_STRIDED => Self::ReadStrided,
            sys::DAVIT_ARGUMENT_WRITE_STRIDED => Self::WriteStrided,
            sys::DAVIT_ARGUMENT_INTEGER => Self::Integer,
            sys::DAVIT_ARGUMENT_REAL => Self::Real,
            sys::DAVIT_ARGUMENT_BYTES => Self::Bytes,
            sys::DAVIT_ARGUMENT_RANDOM => Self::Random,
            sys::DAVIT_ARGUMENT_ELEMENT => Self::Element,
            sys::DAVIT_ARGUMENT_ADDRESS => Self::Address,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_argument_kind {
        match self {
            Self::Read => sys::DAVIT_ARGUMENT_READ,
            Self::Write => sys::DAVIT_ARGUMENT_WRITE,
            Self::ReadStrided => sys::DAVIT_ARGUMENT_READ_STRIDED,
            Self::WriteStrided => sys::DAVIT_ARGUMENT_WRITE_STRIDED,
            Self::Integer => sys::DAVIT_ARGUMENT_INTEGER,
            Self::Real => sys::DAVIT_ARGUMENT_REAL,
            Self::Bytes => sys::DAVIT_ARGUMENT_BYTES,
            Self::Random => sys::DAVIT_ARGUMENT_RANDOM,
            Self::Element => sys::DAVIT_ARGUMENT_ELEMENT,
            Self::Address => sys::DAVIT_ARGUMENT_ADDRESS,
            Self::Other(raw) => raw,
        }
    }
}

/// `davit_sparse_format`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SparseFormat {
    /// `rows` holds row_count + 1 offsets, and `columns` an index for each entry.
    Csr,
    /// `columns` holds column_count + 1 offsets, and `rows` an index for each entry.
    Csc,
    /// `rows` and `columns` each hold an index for each entry.
    Coo,
    /// One column: `rows` holds an index for each entry, column_count is 1 and `columns` is 0.
    Vector,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_sparse_format),
}

impl SparseFormat {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_sparse_format) -> Self {
        match raw {
            sys::DAVIT_SPARSE_CSR => Self::Csr,
            sys::DAVIT_SPARSE_CSC => Self::Csc,
            sys::DAVIT_SPARSE_COO => Self::Coo,
            sys::DAVIT_SPARSE_VECTOR => Self::Vector,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_sparse_format {
        match self {
            Self::Csr => sys::DAVIT_SPARSE_CSR,
            Self::Csc => sys::DAVIT_SPARSE_CSC,
            Self::Coo => sys::DAVIT_SPARSE_COO,
            Self::Vector => sys::DAVIT_SPARSE_VECTOR,
            Self::Other(raw) => raw,
        }
    }
}

/// `davit_stream_kind`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StreamKind {
    /// The context's default stream, which is CUDA's legacy default stream.
    Default,
    /// Made by davit_stream_create.
    Owned,
    /// Another library's. Davit touches it only during a call that names it.
    Foreign,
    /// A value that has no name in this release.
    #[non_exhaustive]
    Other(sys::davit_stream_kind),
}

impl StreamKind {
    /// From the number that C uses.
    pub const fn from_raw(raw: sys::davit_stream_kind) -> Self {
        match raw {
            sys::DAVIT_STREAM_DEFAULT => Self::Default,
            sys::DAVIT_STREAM_OWNED => Self::Owned,
            sys::DAVIT_STREAM_FOREIGN => Self::Foreign,
            _ => Self::Other(raw),
        }
    }

    /// The number that C uses.
    pub const fn to_raw(self) -> sys::davit_stream_kind {
        match self {
            Self::Default => sys::DAVIT_STREAM_DEFAULT,
            Self::Owned => sys::DAVIT_STREAM_OWNED,
            Self::Foreign => sys::DAVIT_STREAM_FOREIGN,
            Self::Other(raw) => raw,
        }
    }
}

/// One kind of memory in one context. Sizes include rounding; imports are not counted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemoryStats {
    /// Held by tensors, exports and borrows.
    pub in_use_bytes: i64,
    /// The most that in_use_bytes has been.
    pub peak_bytes: i64,
    /// Unused, and kept by Davit or its driver pool.
    pub cached_bytes: i64,
    /// Released, but waiting for queued work, for a fence, or for a call that may block.
    pub pending_bytes: i64,
    /// The limits in force. INT64_MAX is none.
    pub total_limit: i64,
    pub cache_limit: i64,
    pub quarantine_limit: i64,
}

impl MemoryStats {
    pub(super) unsafe fn from_raw(raw: &sys::davit_memory_stats) -> Self {
        Self {
            in_use_bytes: raw.in_use_bytes,
            peak_bytes: raw.peak_bytes,
            cached_bytes: raw.cached_bytes,
            pending_bytes: raw.pending_bytes,
            total_limit: raw.total_limit,
            cache_limit: raw.cache_limit,
            quarantine_limit: raw.quarantine_limit,
        }
    }
}

/// `davit_tensor_info`
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TensorInfo {
    pub device: sys::davit_device,
    /// The same for all views of one storage, and never used for another.
    pub storage_id: u64,
    /// The first element, or NULL if there is none. To read or write through it, borrow it.
    pub address: *mut c_void,
    pub element_count: i64,
    /// The size of the elements, without any gaps between them.
    pub byte_count: i64,
    pub dtype: Dtype,
    pub memory: Memory,
    pub rank: i32,
    pub is_read_only: bool,
    /// Row-major with no gaps.
    pub is_contiguous: bool,
    /// Whether the host can reach it: host or pinned memory, or managed memory on a system where
    /// the host may touch that while kernels run.
    pub is_host_accessible: bool,
    /// Only the first `rank` of each have meaning. Strides count elements.
    pub shape: [i64; 64],
    pub strides: [i64; 64],
    /// 0 unless it can be sent to another process. Else it is the same in every process, for all
    /// views of that memory.
    pub shared_id: u64,
}

impl TensorInfo {
    pub(super) unsafe fn from_raw(raw: &sys::davit_tensor_info) -> Self {
        Self {
            device: raw.device,
            storage_id: raw.storage_id,
            address: raw.address,
            element_count: raw.element_count,
            byte_count: raw.byte_count,
            dtype: Dtype::from_raw(raw.dtype),
            memory: Memory::from_raw(raw.memory),
            rank: raw.rank,
            is_read_only: raw.is_read_only != 0,
            is_contiguous: raw.is_contiguous != 0,
            is_host_accessible: raw.is_host_accessible != 0,
            shape: raw.shape,
            strides: raw.strides,
            shared_id: raw.shared_id,
        }
    }
}

/// `davit_context_info`
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ContextInfo {
    /// The same for every handle of one context, and never used for another.
    pub id: u64,
    pub device: sys::davit_device,
    /// The CUcontext, or NULL on the CPU.
    pub raw: *mut c_void,
    pub kind: ContextKind,
    /// The device's index, as in davit_device_info.
    pub device_index: i32,
}

impl ContextInfo {
    pub(super) unsafe fn from_raw(raw: &sys::davit_context_info) -> Self {
        Self {
            id: raw.id,
            device: raw.device,
            raw: raw.raw,
            kind: ContextKind::from_raw(raw.kind),
            device_index: raw.device_index,
        }
    }
}

/// A back end's state. Its texts live as long as the process.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BackendInfo {
    /// "cpu" or "cuda".
    pub name: String,
    /// Why it is unavailable and what to do about it, or "".
    pub reason: String,
    /// The instruction set in use, or the GPU architectures built in.
    pub kernels: String,
    pub availability: Availability,
    pub device_count: i32,
    /// 1000 \* major + 10 \* minor, or 0 where there is none.
    pub driver_version: i32,
    /// The toolkit that built the kernels, likewise.
    pub toolkit_version: i32,
}

impl BackendInfo {
    pub(super) unsafe fn from_raw(raw: &sys::davit_backend_info) -> Self {
        Self {
            name: owned_text(raw.name),
            reason: owned_text(raw.reason),
            kernels: owned_text(raw.kernels),
            availability: Availability::from_raw(raw.availability),
            device_count: raw.device_count,
            driver_version: raw.driver_version,
            toolkit_version: raw.toolkit_version,
        }
    }
}

/// A device's fixed properties. Its texts live as long as the process. What does not apply to a
/// device is 0 or "".
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// "cpu" or "cuda".
    pub backend: String,
    /// The shortest text that finds it: "cpu", "cuda:1".
    pub id: String,
    /// The maker's name for the model.
    pub name: String,
    /// The name, followed by " (1)", " (2)" and so on where several cards share it.
    pub label: String,
    /// As nvidia-smi prints it: "GPU-" or "MIG-", and 32 hexadecimal digits in groups.
    pub uuid: String,
    /// "0000:3b:00.0".
    pub pci_id: String,
    /// Why work cannot run on it now, or "".
    pub unusable_reason: String,
    /// For the CPU, no more than its container's limit.
    pub total_bytes: i64,
    pub shared_bytes_per_block: i64,
    pub constant_bytes: i64,
    pub max_pitch_bytes: i64,
    pub texture_alignment: i64,
    pub texture_pitch_alignment: i64,
    pub max_block: [i64; 3],
    pub max_grid: [i64; 3],
    /// Its number within its back end, from 0.
    pub index: i32,
    pub is_gpu: bool,
    pub is_claimed: bool,
    pub capability_major: i32,
    pub capability_minor: i32,
    /// For the CPU, the cores that the process may use.
    pub multiprocessors: i32,
    pub clock_khz: i32,
    pub warp_size: i32,
    pub registers_per_block: i32,
    pub max_threads_per_block: i32,
    pub copy_engines: i32,
    pub supports_managed: bool,
}

impl DeviceInfo {
    pub(super) unsafe fn from_raw(raw: &sys::davit_device_info) -> Self {
        Self {
            backend: owned_text(raw.backend),
            id: owned_text(raw.id),
            name: owned_text(raw.name),
            label: owned_text(raw.label),
            uuid: owned_text(raw.uuid),
            pci_id: owned_text(raw.pci_id),
            unusable_reason: owned_text(raw.unusable_reason),
            total_bytes: raw.total_bytes,
            shared_bytes_per_block: raw.shared_bytes_per_block,
            constant_bytes: raw.constant_bytes,
            max_pitch_bytes: raw.max_pitch_bytes,
            texture_alignment: raw.texture_alignment,
            texture_pitch_alignment: raw.texture_pitch_alignment,
            max_block: raw.max_block,
            max_grid: raw.max_grid,
            index: raw.index,
            is_gpu: raw.is_gpu != 0,
            is_claimed: raw.is_claimed != 0,
            capability_major: raw.capability_major,
            capability_minor: raw.capability_minor,
            multiprocessors: raw.multiprocessors,
            clock_khz: raw.clock_khz,
            warp_size: raw.warp_size,
            registers_per_block: raw.registers_per_block,
            max_threads_per_block: raw.max_threads_per_block,
            copy_engines: raw.copy_engines,
            supports_managed: raw.supports_managed != 0,
        }
    }
}

/// Counts of what is still held, in the whole process.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReportCounts {
    /// Live handles, devices aside.
    pub handles: i64,
    /// Pushes not yet popped, on every thread, ended ones too.
    pub pushes: i64,
    /// Exports whose deleter has not been called.
    pub exports: i64,
}

impl ReportCounts {
    pub(super) unsafe fn from_raw(raw: &sys::davit_report_counts) -> Self {
        Self { handles: raw.handles, pushes: raw.pushes, exports: raw.exports }
    }
}

/// All that decides a generator's values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RngState {
    pub seed: u64,
    pub sequence: u64,
    /// Counts 32-bit words.
    pub position: u64,
}

/// Every field is zero or empty.
impl Default for RngState {
    fn default() -> Self {
        Self {
            seed: Default::default(),
            sequence: Default::default(),
            position: Default::default(),
        }
    }
}

impl RngState {
    /// Sets [`seed`](Self::seed).
    #[must_use]
    pub const fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Sets [`sequence`](Self::sequence).
    #[must_use]
    pub const fn with_sequence(mut self, sequence: u64) -> Self {
        self.sequence = sequence;
        self
    }

    /// Sets [`position`](Self::position).
    #[must_use]
    pub const fn with_position(mut self, position: u64) -> Self {
        self.position = position;
        self
    }
}

impl RngState {
    pub(super) unsafe fn from_raw(raw: &sys::davit_rng_state) -> Self {
        Self { seed: raw.seed, sequence: raw.sequence, position: raw.position }
    }

    pub(super) fn to_raw(self) -> Result<sys::davit_rng_state> {
        Ok(sys::davit_rng_state {
            struct_size: size_of::<sys::davit_rng_state>() as u64,
            seed: self.seed,
            sequence: self.sequence,
            position: self.position,
        })
    }
}

/// Places a tensor as a block of a larger logical one. The block gets the values that it would
/// hold in a draw of the whole, and the generator advances by the whole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shard<'a> {
    /// The whole tensor's shape.
    pub shape: &'a [i64],
    /// Where in it the block starts.
    pub origin: &'a [i64],
}

/// Every field is zero or empty.
impl Default for Shard<'_> {
    fn default() -> Self {
        Self { shape: &[], origin: &[] }
    }
}

impl<'a> Shard<'a> {
    /// Sets [`shape`](Self::shape).
    #[must_use]
    pub const fn with_shape(mut self, shape: &'a [i64]) -> Self {
        self.shape = shape;
        self
    }

    /// Sets [`origin`](Self::origin).
    #[must_use]
    pub const fn with_origin(mut self, origin: &'a [i64]) -> Self {
        self.origin = origin;
        self
    }
}

impl Shard<'_> {
    pub(super) fn to_raw(self) -> Result<sys::davit_shard> {
        Ok(sys::davit_shard {
            struct_size: size_of::<sys::davit_shard>() as u64,
            shape: self.shape.as_ptr(),
            origin: self.origin.as_ptr(),
            rank: common_length(&[
                ("shape", Some(self.shape.len())),
                ("origin", Some(self.origin.len())),
            ])?,
        })
    }
}

/// How many arguments a formula reads, and how many results it gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FormulaInfo {
    pub argument_count: i32,
    pub result_count: i32,
}

impl FormulaInfo {
    pub(super) unsafe fn from_raw(raw: &sys::davit_formula_info) -> Self {
        Self { argument_count: raw.argument_count, result_count: raw.result_count }
    }
}

/// Describes a distribution. Its texts live as long as the library.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DistributionInfo {
    pub name: String,
    /// One sentence on what it gives.
    pub summary: String,
    /// The type that it is drawn in if none is asked for.
    pub dtype: Dtype,
    pub parameter_count: i32,
}

impl DistributionInfo {
    pub(super) unsafe fn from_raw(raw: &sys::davit_distribution_info) -> Self {
        Self {
            name: owned_text(raw.name),
            summary: owned_text(raw.summary),
            dtype: Dtype::from_raw(raw.dtype),
            parameter_count: raw.parameter_count,
        }
    }
}

/// `davit_graphics_info`
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GraphicsInfo {
    /// A texture's size, in texels, and the channels of each. All 0 for a buffer.
    pub height: i64,
    pub width: i64,
    pub channels: i64,
    /// The type of a texture's channels, or DAVIT_DTYPE_SAME for a buffer.
    pub dtype: Dtype,
    pub is_mapped: bool,
}

impl GraphicsInfo {
    pub(super) unsafe fn from_raw(raw: &sys::davit_graphics_info) -> Self {
        Self {
            height: raw.height,
            width: raw.width,
            channels: raw.channels,
            dtype: Dtype::from_raw(raw.dtype),
            is_mapped: raw.is_mapped != 0,
        }
    }
}

/// How many threads a launch runs. Every dimension is at least 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LaunchShape {
    /// Blocks along x, y and z.
    pub grid: [i64; 3],
    /// Threads of each block along x, y and z.
    pub block: [i64; 3],
    /// Dynamic shared memory for each block.
    pub shared_bytes: i64,
}

/// Every field is zero or empty.
impl Default for LaunchShape {
    fn default() -> Self {
        Self {
            grid: [Default::default(); 3],
            block: [Default::default(); 3],
            shared_bytes: Default::default(),
        }
    }
}

impl LaunchShape {
    /// Sets [`grid`](Self::grid).
    #[must_use]
    pub const fn with_grid(mut self, grid: [i64; 3]) -> Self {
        self.grid = grid;
        self
    }

    /// Sets [`block`](Self::block).
    #[must_use]
    pub const fn with_block(mut self, block: [i64; 3]) -> Self {
        self.block = block;
        self
    }

    /// Sets [`shared_bytes`](Self::shared_bytes).
    #[must_use]
    pub const fn with_shared_bytes(mut self, shared_bytes: i64) -> Self {
        self.shared_bytes = shared_bytes;
        self
    }
}

impl LaunchShape {
    pub(super) unsafe fn from_raw(raw: &sys::davit_launch_shape) -> Self {
        Self { grid: raw.grid, block: raw.block, shared_bytes: raw.shared_bytes }
    }

    pub(super) fn to_raw(self) -> Result<sys::davit_launch_shape> {
        Ok(sys::davit_launch_shape {
            struct_size: size_of::<sys::davit_launch_shape>() as u64,
            grid: self.grid,
            block: self.block,
            shared_bytes: self.shared_bytes,
        })
    }
}

/// `davit_kernel_info`
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelInfo {
    /// The linker's name for it. It lives as long as the process.
    pub symbol: String,
    pub static_shared_bytes: i64,
    /// The most that davit_launch_shape.shared_bytes may be.
    pub max_shared_bytes: i64,
    /// Local memory for each thread.
    pub local_bytes: i64,
    /// -1 if the image does not tell and the driver is older than CUDA 12.4.
    pub parameter_count: i32,
    pub max_threads_per_block: i32,
    /// For each thread.
    pub registers: i32,
    /// The compute capability of its code, as 10 \* major + minor.
    pub architecture: i32,
}

impl KernelInfo {
    pub(super) unsafe fn from_raw(raw: &sys::davit_kernel_info) -> Self {
        Self {
            symbol: owned_text(raw.symbol),
            static_shared_bytes: raw.static_shared_bytes,
            max_shared_bytes: raw.max_shared_bytes,
            local_bytes: raw.local_bytes,
            parameter_count: raw.parameter_count,
            max_threads_per_block: raw.max_threads_per_block,
            registers: raw.registers,
            architecture: raw.architecture,
        }
    }
}

/// Names the components of a sparse array, and owns none of them. Davit only reads it. Each
/// component has one axis, of any stride, and all are in one context.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sparse {
    pub format: SparseFormat,
    /// 0 or 1: what the indices and the offsets count from.
    pub index_base: i32,
    pub row_count: i64,
    pub column_count: i64,
    /// One element, of any type, for each entry.
    pub values: sys::davit_tensor,
    /// DAVIT_INT32 or DAVIT_INT64.
    pub rows: sys::davit_tensor,
    /// Of the same type as `rows`.
    pub columns: sys::davit_tensor,
}

/// Every field is zero or empty.
impl Default for Sparse {
    fn default() -> Self {
        Self {
            format: SparseFormat::from_raw(0),
            index_base: Default::default(),
            row_count: Default::default(),
            column_count: Default::default(),
            values: Default::default(),
            rows: Default::default(),
            columns: Default::default(),
        }
    }
}

impl Sparse {
    /// Sets [`format`](Self::format).
    #[must_use]
    pub const fn with_format(mut self, format: SparseFormat) -> Self {
        self.format = format;
        self
    }

    /// Sets [`index_base`](Self::index_base).
    #[must_use]
    pub const fn with_index_base(mut self, index_base: i32) -> Self {
        self.index_base = index_base;
        self
    }

    /// Sets [`row_count`](Self::row_count).
    #[must_use]
    pub const fn with_row_count(mut self, row_count: i64) -> Self {
        self.row_count = row_count;
        self
    }

    /// Sets [`column_count`](Self::column_count).
    #[must_use]
    pub const fn with_column_count(mut self, column_count: i64) -> Self {
        self.column_count = column_count;
        self
    }

    /// Sets [`values`](Self::values).
    #[must_use]
    pub const fn with_values(mut self, values: sys::davit_tensor) -> Self {
        self.values = values;
        self
    }

    /// Sets [`rows`](Self::rows).
    #[must_use]
    pub const fn with_rows(mut self, rows: sys::davit_tensor) -> Self {
        self.rows = rows;
        self
    }

    /// Sets [`columns`](Self::columns).
    #[must_use]
    pub const fn with_columns(mut self, columns: sys::davit_tensor) -> Self {
        self.columns = columns;
        self
    }
}

impl Sparse {
    pub(super) fn to_raw(self) -> Result<sys::davit_sparse> {
        Ok(sys::davit_sparse {
            struct_size: size_of::<sys::davit_sparse>() as u64,
            format: self.format.to_raw(),
            index_base: self.index_base,
            row_count: self.row_count,
            column_count: self.column_count,
            values: self.values,
            rows: self.rows,
            columns: self.columns,
        })
    }
}

/// `davit_sparse_info`
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SparseInfo {
    pub device: sys::davit_device,
    pub entry_count: i64,
    /// The size of all the components' elements.
    pub byte_count: i64,
    pub dtype: Dtype,
    pub index_dtype: Dtype,
}

impl SparseInfo {
    pub(super) unsafe fn from_raw(raw: &sys::davit_sparse_info) -> Self {
        Self {
            device: raw.device,
            entry_count: raw.entry_count,
            byte_count: raw.byte_count,
            dtype: Dtype::from_raw(raw.dtype),
            index_dtype: Dtype::from_raw(raw.index_dtype),
        }
    }
}

/// `davit_stream_info`
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StreamInfo {
    /// The CUstream: 1 (CU_STREAM_LEGACY) for the default stream, and NULL on the CPU.
    pub raw: *mut c_void,
    pub kind: StreamKind,
    pub priority: i32,
}

impl StreamInfo {
    pub(super) unsafe fn from_raw(raw: &sys::davit_stream_info) -> Self {
        Self { raw: raw.raw, kind: StreamKind::from_raw(raw.kind), priority: raw.priority }
    }
}
