// Generated from include/davit by ./dev generate. Do not edit.
//
// The C ABI as it is, with DLPack's and Arrow's records. Davit.Calls has each function's comment.
// With DAVIT_DYNAMIC defined the functions are variables, which are nil until DavitLoad.
unit Davit.Raw;

{$I davit.inc}
{$MINENUMSIZE 4}
{$IFDEF FPC}{$PACKRECORDS C}{$ELSE}{$ALIGN 8}{$ENDIF}

interface

type
  PDLDeviceType = ^TDLDeviceType;
  PDLDataTypeCode = ^TDLDataTypeCode;
  PArrowDeviceType = ^TArrowDeviceType;
  PDavitCode = ^TDavitCode;
  PDavitDType = ^TDavitDType;
  PDavitHandle = ^TDavitHandle;
  PDavitDeviceHandle = ^TDavitDeviceHandle;
  PDavitContextHandle = ^TDavitContextHandle;
  PDavitStreamHandle = ^TDavitStreamHandle;
  PDavitEventHandle = ^TDavitEventHandle;
  PDavitTensorHandle = ^TDavitTensorHandle;
  PDavitBorrowHandle = ^TDavitBorrowHandle;
  PDavitRngHandle = ^TDavitRngHandle;
  PDavitModuleHandle = ^TDavitModuleHandle;
  PDavitKernelHandle = ^TDavitKernelHandle;
  PDavitGraphicsHandle = ^TDavitGraphicsHandle;
  PDavitFormulaHandle = ^TDavitFormulaHandle;
  PDavitGraphHandle = ^TDavitGraphHandle;
  PDavitPlaceHandle = ^TDavitPlaceHandle;
  PDavitMemory = ^TDavitMemory;
  PDavitLimit = ^TDavitLimit;
  PDavitContextKind = ^TDavitContextKind;
  PDavitAvailability = ^TDavitAvailability;
  PDavitSelection = ^TDavitSelection;
  PDavitLogLevel = ^TDavitLogLevel;
  PDavitOperandKind = ^TDavitOperandKind;
  PDavitArgumentKind = ^TDavitArgumentKind;
  PDavitSparseFormat = ^TDavitSparseFormat;
  PDavitStreamKind = ^TDavitStreamKind;
  PDavitError = ^TDavitError;
  PDLPackVersion = ^TDLPackVersion;
  PDLDevice = ^TDLDevice;
  PDLDataType = ^TDLDataType;
  PDLTensor = ^TDLTensor;
  PDLManagedTensor = ^TDLManagedTensor;
  PDLManagedTensorVersioned = ^TDLManagedTensorVersioned;
  PArrowSchema = ^TArrowSchema;
  PArrowArray = ^TArrowArray;
  PArrowDeviceArray = ^TArrowDeviceArray;
  PArrowArrayStream = ^TArrowArrayStream;
  PArrowDeviceArrayStream = ^TArrowDeviceArrayStream;
  PDavitMemoryStats = ^TDavitMemoryStats;
  PDavitTensorInfo = ^TDavitTensorInfo;
  PDavitContextInfo = ^TDavitContextInfo;
  PDavitCudaArray = ^TDavitCudaArray;
  PDavitBackendInfo = ^TDavitBackendInfo;
  PDavitDeviceInfo = ^TDavitDeviceInfo;
  PDavitReportCounts = ^TDavitReportCounts;
  PDavitRngState = ^TDavitRngState;
  PDavitShard = ^TDavitShard;
  PDavitOperand = ^TDavitOperand;
  PDavitFormulaCall = ^TDavitFormulaCall;
  PDavitFormulaInfo = ^TDavitFormulaInfo;
  PDavitDistributionInfo = ^TDavitDistributionInfo;
  PDavitGraphicsInfo = ^TDavitGraphicsInfo;
  PDavitArgument = ^TDavitArgument;
  PDavitLaunchShape = ^TDavitLaunchShape;
  PDavitKernelInfo = ^TDavitKernelInfo;
  PDavitSparse = ^TDavitSparse;
  PDavitSparseInfo = ^TDavitSparseInfo;
  PDavitStreamInfo = ^TDavitStreamInfo;
  PPDavitError = ^PDavitError;
  PPDLPackVersion = ^PDLPackVersion;
  PPDLDevice = ^PDLDevice;
  PPDLDataType = ^PDLDataType;
  PPDLTensor = ^PDLTensor;
  PPDLManagedTensor = ^PDLManagedTensor;
  PPDLManagedTensorVersioned = ^PDLManagedTensorVersioned;
  PPArrowSchema = ^PArrowSchema;
  PPArrowArray = ^PArrowArray;
  PPArrowDeviceArray = ^PArrowDeviceArray;
  PPArrowArrayStream = ^PArrowArrayStream;
  PPArrowDeviceArrayStream = ^PArrowDeviceArrayStream;
  PPDavitMemoryStats = ^PDavitMemoryStats;
  PPDavitTensorInfo = ^PDavitTensorInfo;
  PPDavitContextInfo = ^PDavitContextInfo;
  PPDavitCudaArray = ^PDavitCudaArray;
  PPDavitBackendInfo = ^PDavitBackendInfo;
  PPDavitDeviceInfo = ^PDavitDeviceInfo;
  PPDavitReportCounts = ^PDavitReportCounts;
  PPDavitRngState = ^PDavitRngState;
  PPDavitShard = ^PDavitShard;
  PPDavitOperand = ^PDavitOperand;
  PPDavitFormulaCall = ^PDavitFormulaCall;
  PPDavitFormulaInfo = ^PDavitFormulaInfo;
  PPDavitDistributionInfo = ^PDavitDistributionInfo;
  PPDavitGraphicsInfo = ^PDavitGraphicsInfo;
  PPDavitArgument = ^PDavitArgument;
  PPDavitLaunchShape = ^PDavitLaunchShape;
  PPDavitKernelInfo = ^PDavitKernelInfo;
  PPDavitSparse = ^PDavitSparse;
  PPDavitSparseInfo = ^PDavitSparseInfo;
  PPDavitStreamInfo = ^PDavitStreamInfo;

  TDavitError = record end;

  TDLDeviceType = Int32;

  TDLDataTypeCode = Int32;

  TArrowDeviceType = Int32;

  // What kind of failure an error is.
  TDavitCode = (
    Ok = 0,
    // A value is not what the call expects.
    InvalidArgument = 1,
    // A handle is 0, stale, of the wrong kind or no handle at all.
    InvalidHandle = 2,
    // An index, axis or view lies outside what exists.
    OutOfRange = 3,
    // Memory ran out, even after waiting and trimming. Free some and retry.
    OutOfMemory = 4,
    // A fixed limit was passed: axes, pushes, handles, or a size beyond 63 bits.
    Limit = 5,
    // The device, data type or layout cannot do what was asked.
    Unsupported = 6,
    // No device answers to the request. The message says why.
    Unavailable = 7,
    // Operands belong to different contexts.
    ContextMismatch = 8,
    // A write to a read-only tensor.
    ReadOnly = 9,
    // A pop with nothing pushed on this thread.
    StackEmpty = 10,
    // Other code changed the driver's current context between a push and its pop.
    StackSwapped = 11,
    // The context has been closed, or the other end of a socket has.
    Closed = 12,
    // The call cannot be recorded or captured, or needs a result of a graph that has not run.
    Capturing = 13,
    // The GPU was started before a fork, and this is the child. The CPU still works.
    Forked = 14,
    // A kernel faulted, and its context stays unusable. The CPU still works.
    DeviceFault = 15,
    // Any other failure of the driver.
    Driver = 16,
    // A fault in Davit itself.
    Internal = 17,
    // A socket is not ready, and may not be waited for. Nothing was sent or taken: retry.
    WouldBlock = 18,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  // DLPack's type triple, packed as code | bits << 8 | lanes << 16.
  // The named types convert to each other. Any other DLPack type is viewed, moved and exchanged;
  // one narrower than a byte only while it is contiguous.
  TDavitDType = (
    // Where a call allows it: keep the source's type.
    Same = 0,
    // A type that converts.
    Int8 = $10800,
    // A type that converts.
    UInt8 = $10801,
    // A type that converts.
    Bool = $10806,
    // An 8-bit float. It converts, but is not drawn.
    Float8E3m4 = $10807,
    // An 8-bit float. It converts, but is not drawn.
    Float8E4m3 = $10808,
    // An 8-bit float. It converts, but is not drawn.
    Float8E4m3b11fnuz = $10809,
    // An 8-bit float. It converts, but is not drawn.
    Float8E4m3fn = $1080A,
    // An 8-bit float. It converts, but is not drawn.
    Float8E4m3fnuz = $1080B,
    // An 8-bit float. It converts, but is not drawn.
    Float8E5m2 = $1080C,
    // An 8-bit float. It converts, but is not drawn.
    Float8E5m2fnuz = $1080D,
    // An 8-bit float. It converts, but is not drawn.
    Float8E8m0fnu = $1080E,
    // A type that converts.
    Int16 = $11000,
    // A type that converts.
    UInt16 = $11001,
    // A type that converts.
    Float16 = $11002,
    // A type that converts.
    BFloat16 = $11004,
    // A type that converts.
    Int32 = $12000,
    // A type that converts.
    UInt32 = $12001,
    // A type that converts.
    Float32 = $12002,
    // A type that converts.
    Int64 = $14000,
    // A type that converts.
    UInt64 = $14001,
    // A type that converts.
    Float64 = $14002,
    // A type that converts.
    Complex64 = $14005,
    // A type that converts.
    Complex128 = $18005,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  // A handle of any kind; 0 is none. Each one that a call gives out is released once. It is below
  // 2^53, so a double holds it exactly.
  TDavitHandle = UInt64;

  // A CPU or GPU. One device always has one value, and releasing it does nothing.
  TDavitDeviceHandle = UInt64;

  // A context. Handles of one context differ: compare davit_context_info.id.
  TDavitContextHandle = UInt64;

  // A queue of work. As an argument, 0 is the default stream of the context at work.
  TDavitStreamHandle = UInt64;

  // A point in a stream's work.
  TDavitEventHandle = UInt64;

  // A typed, strided view of a shared storage.
  TDavitTensorHandle = UInt64;

  // An open loan of a tensor's address.
  TDavitBorrowHandle = UInt64;

  // A random number generator.
  TDavitRngHandle = UInt64;

  // Compiled GPU code, loaded into one context.
  TDavitModuleHandle = UInt64;

  // One entry point of a module.
  TDavitKernelHandle = UInt64;

  // An OpenGL buffer or texture that is registered with a context.
  TDavitGraphicsHandle = UInt64;

  // A formula that has been read from its text.
  TDavitFormulaHandle = UInt64;

  // Recorded work that can be replayed.
  TDavitGraphHandle = UInt64;

  // Names a context by any handle: a device stands for its primary context, and any other handle
  // for the context that it belongs to. 0 leaves the choice to the placement rule: the context of
  // the call's other inputs, else the innermost pushed context, else the default device's.
  TDavitPlaceHandle = UInt64;

  // In a CPU context every kind gives host memory, so that one program runs with a GPU or without.
  TDavitMemory = (
    // As an argument: host memory in a CPU context, device memory in a GPU context.
    Default = 0,
    // Ordinary memory, in a CPU context.
    Host = 1,
    // A GPU's own memory.
    Device = 2,
    // Page-locked host memory. It belongs to a GPU context; fills and conversions run on the CPU.
    Pinned = 3,
    // Memory that migrates between host and GPU. Work on it runs on the GPU.
    Managed = 4,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  TDavitLimit = (
    // The most that may be in use, pending or cached at once. No limit at first.
    Total = 0,
    // The most that is kept unused for later allocations. Until it is set, it rises by whatever a
    // loop reuses, and falls again when the loop ends.
    Cache = 1,
    // How much may wait in quarantine before an allocation or import fences the whole context.
    Quarantine = 2,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  TDavitContextKind = (
    // The device's own, shared with PyTorch, CuPy, JAX and Numba.
    Primary = 0,
    // Made by davit_context_create.
    Private = 1,
    // Another library's, which Davit uses and never destroys.
    Adopted = 2,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  // Whether a back end can be used, and if not, why.
  TDavitAvailability = (
    Available = 0,
    NotBuilt = 1,
    NoDriver = 2,
    StubDriver = 3,
    DriverTooOld = 4,
    NoDevice = 5,
    Forked = 6,
    DriverFailed = 7,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  // How davit_device_select chooses.
  TDavitSelection = (
    // Device `number`, from 0.
    Index = 0,
    // The working device with the most arithmetic throughput; of equals, the first.
    Fastest = 1,
    // Device `number` modulo the count.
    Rank = 2,
    // The same, with the local rank that torchrun, Open MPI, MPICH, MVAPICH or Slurm has set.
    LocalRank = 3,
    // The first working device not yet claimed, which the call claims.
    AndClaim = 4,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  TDavitLogLevel = (
    // A failure that no call could return, such as one during a release.
    Warning = 1,
    // Drivers opened, contexts started and ended, fall-backs, fences, retries for memory.
    Info = 2,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  // What a name is given, and so which fields of its davit_operand are read.
  TDavitOperandKind = (
    // The tensor or generator `handle`.
    Handle = 1,
    // `integer`. For uint64 its bits are read as unsigned, and for bool it is 0 or 1.
    Integer = 2,
    // `real`.
    Real = 3,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  // What a launch argument is, and so which of its fields are read.
  TDavitArgumentKind = (
    // The address of the contiguous tensor `handle`, which the kernel only reads. A `dtype` other
    // than DAVIT_DTYPE_SAME must be the tensor's. An empty tensor gives NULL.
    Read = 1,
    // The same for a tensor that the kernel may also write.
    Write = 2,
    // As DAVIT_ARGUMENT_READ, for any layout: the kernel applies the strides itself.
    ReadStrided = 3,
    // As DAVIT_ARGUMENT_WRITE, likewise.
    WriteStrided = 4,
    // `integer` as `dtype`: bool, an integer type that holds it, or DAVIT_DTYPE_SAME for no type of
    // its own. For uint64 its bits are read as unsigned. It is converted to the parameter's type if
    // that is exact, and for a pointer it is an address.
    Integer = 5,
    // `real`, rounded to `dtype`: f16, bf16, f32 or f64, or with DAVIT_DTYPE_SAME to the type of a
    // floating-point parameter. It is then converted to the parameter's type if that is exact.
    Real = 6,
    // `bytes` as they are, such as a struct. Only their count is checked.
    Bytes = 7,
    // A davit::Random of <davit/numeric/random.hpp>, for which the launch reserves `integer`
    // elements of `dtype` from the generator `handle`, as davit_rng_reserve does.
    Random = 8,
    // `bytes` that hold one element of `dtype`. An integer or a real is converted as above. Any
    // other, such as a complex number, is passed as it is to a struct of its size.
    Element = 9,
    // `integer` as an address that Davit does not track, or 0 for NULL. Only a pointer takes it.
    Address = 10,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  TDavitSparseFormat = (
    // `rows` holds row_count + 1 offsets, and `columns` an index for each entry.
    Csr = 1,
    // `columns` holds column_count + 1 offsets, and `rows` an index for each entry.
    Csc = 2,
    // `rows` and `columns` each hold an index for each entry.
    Coo = 3,
    // One column: `rows` holds an index for each entry, column_count is 1 and `columns` is 0.
    Vector = 4,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  TDavitStreamKind = (
    // The context's default stream, which is CUDA's legacy default stream.
    Default = 0,
    // Made by davit_stream_create.
    Owned = 1,
    // Another library's. Davit touches it only during a call that names it.
    Foreign = 2,
    // Keeps the values of later releases in range.
    Future = $7FFFFFFF
  );

  TDavitTrimFlag = (
    // Also let go of primary contexts that nothing in Davit refers to, with their limits. The
    // driver destroys such a context unless another library retains it.
    Contexts = 0
  );
  TDavitTrimFlags = set of TDavitTrimFlag;

  TDavitTensorFlag = (
    ReadOnly = 0
  );
  TDavitTensorFlags = set of TDavitTensorFlag;

  TDavitBorrowFlag = (
    // The borrower may write.
    Write = 0,
    // The borrower is the host, not work on a stream.
    Host = 1
  );
  TDavitBorrowFlags = set of TDavitBorrowFlag;

  TDavitArrowFlag = (
    // Copy what cannot be shared, instead of refusing it. For an import that is bit-packed
    // booleans, misaligned values, several chunks, and data that is not in the place asked for. For
    // an export it is a tensor that is not row-major with no gaps.
    MayCopy = 0
  );
  TDavitArrowFlags = set of TDavitArrowFlag;

  TDavitCopyFlag = (
    // A copy between pinned and GPU memory may still be running when the call returns. Davit's own
    // calls wait for it; other code must not touch the pinned memory until it has synchronized.
    NonBlocking = 0,
    // For `to`: copy even if nothing has to change.
    Always = 1,
    // For `to`: make the result row-major with no gaps.
    Contiguous = 2,
    // For `to`: the dtype, a real float, applies only to the real floats, 8-bit ones included.
    FloatsOnly = 3
  );
  TDavitCopyFlags = set of TDavitCopyFlag;

  TDavitCudaArrayFlag = (
    // Refuse an array that is not row-major with no gaps.
    Contiguous = 0,
    // The array's stream lives until `release` runs. The interface demands this of a producer, but
    // CuPy does not see to it.
    LastingStream = 1
  );
  TDavitCudaArrayFlags = set of TDavitCudaArrayFlag;

  TDavitListFlag = (
    Unclaimed = 0,
    // Only those on which Davit has a context open. With no family, this opens no driver.
    InUse = 1
  );
  TDavitListFlags = set of TDavitListFlag;

  // How a formula uses an argument.
  TDavitFormulaArgumentFlag = (
    // It is drawn from, so it must be a generator.
    Generator = 0,
    // It is read at computed coordinates, so it must be a tensor.
    Indexed = 1
  );
  TDavitFormulaArgumentFlags = set of TDavitFormulaArgumentFlag;

  TDavitExportFlag = (
    // Add no wait: the consumer orders its own work (DLPack's stream -1).
    Unordered = 0,
    // Tell the consumer that the tensor is a copy made for it alone. It cannot know of the work on
    // a copy, so an unordered export of one waits for that work.
    IsCopy = 1,
    // Export a row-major copy of a view with negative strides, on which PyTorch aborts.
    CopyReversed = 2
  );
  TDavitExportFlags = set of TDavitExportFlag;

  TDavitEventFlag = (
    // Keep the time at which it completes, for davit_event_get_elapsed.
    Timing = 0,
    // Follow all the work in the context, on any library's streams, so that davit_query can poll
    // for what davit_synchronize waits for. Where the driver cannot mark that, the call waits for
    // it.
    WholeContext = 1
  );
  TDavitEventFlags = set of TDavitEventFlag;

  TDavitGraphicsFlag = (
    // The buffer's tensors are read-only.
    ReadOnly = 0,
    // Each mapping starts with values that are not set, and writes all of them.
    Discard = 1
  );
  TDavitGraphicsFlags = set of TDavitGraphicsFlag;

  TDavitSharingFlag = (
    // Make GPU memory for davit_ipc_export, in place of memory that can be sent.
    DavitShareForIpc = 0
  );
  TDavitSharingFlags = set of TDavitSharingFlag;

  TDavitSparseCheckFlag = (
    // Every index is inside the shape, and the offsets rise from the first entry to the last.
    Indices = 0,
    // That, and the entries are in order with no repeats: by column for CSC, and else by row.
    Sorted = 1
  );
  TDavitSparseCheckFlags = set of TDavitSparseCheckFlag;

  TDLManagedTensorDeleter = procedure(self_: PDLManagedTensor); cdecl;

  TDLManagedTensorVersionedDeleter = procedure(self_: PDLManagedTensorVersioned); cdecl;

  TArrowSchemaRelease = procedure(argument1: PArrowSchema); cdecl;

  TArrowArrayRelease = procedure(argument1: PArrowArray); cdecl;

  TArrowArrayStreamGetSchema = function(argument1: PArrowArrayStream; out_: PArrowSchema): Int32;
    cdecl;

  TArrowArrayStreamGetNext = function(argument1: PArrowArrayStream; out_: PArrowArray): Int32;
    cdecl;

  TArrowArrayStreamGetLastError = function(argument1: PArrowArrayStream): PAnsiChar; cdecl;

  TArrowArrayStreamRelease = procedure(argument1: PArrowArrayStream); cdecl;

  TArrowDeviceArrayStreamGetSchema = function(self_: PArrowDeviceArrayStream;
    out_: PArrowSchema): Int32; cdecl;

  TArrowDeviceArrayStreamGetNext = function(self_: PArrowDeviceArrayStream;
    out_: PArrowDeviceArray): Int32; cdecl;

  TArrowDeviceArrayStreamGetLastError = function(self_: PArrowDeviceArrayStream): PAnsiChar; cdecl;

  TArrowDeviceArrayStreamRelease = procedure(self_: PArrowDeviceArrayStream); cdecl;

  // A function of the caller's. It runs on a thread that is calling Davit, outside Davit's locks,
  // and may call Davit. It must not throw. Callbacks nest eight deep: one that the eighth makes due
  // runs when the eighth has returned, so a chain of any length fits the stack.
  TDavitCallback = procedure(user: Pointer); cdecl;

  // Is told that work has ended. `error` is NULL if it finished, and else what davit_synchronize
  // would have returned, lent until the function returns. It may call Davit, and must not throw.
  TDavitNotifyCallback = procedure(user: Pointer; error: PDavitError); cdecl;

  // Receives one message, which is valid during the call. It runs as a davit_callback does.
  TDavitLogCallback = procedure(user: Pointer; level: TDavitLogLevel; message: PAnsiChar); cdecl;

  TDLPackVersion = record
    major: UInt32;
    minor: UInt32;
  end;

  TDLDevice = record
    device_type: TDLDeviceType;
    device_id: Int32;
  end;

  TDLDataType = record
    code: Byte;
    bits: Byte;
    lanes: UInt16;
  end;

  TDLTensor = record
    data: Pointer;
    device: TDLDevice;
    ndim: Int32;
    dtype: TDLDataType;
    shape: PInt64;
    strides: PInt64;
    byte_offset: UInt64;
  end;

  TDLManagedTensor = record
    dl_tensor: TDLTensor;
    manager_ctx: Pointer;
    deleter: TDLManagedTensorDeleter;
  end;

  TDLManagedTensorVersioned = record
    version: TDLPackVersion;
    manager_ctx: Pointer;
    deleter: TDLManagedTensorVersionedDeleter;
    flags: UInt64;
    dl_tensor: TDLTensor;
  end;

  TArrowSchema = record
    format: PAnsiChar;
    name: PAnsiChar;
    metadata: PAnsiChar;
    flags: Int64;
    n_children: Int64;
    children: PPArrowSchema;
    dictionary: PArrowSchema;
    release: TArrowSchemaRelease;
    private_data: Pointer;
  end;

  TArrowArray = record
    length: Int64;
    null_count: Int64;
    offset: Int64;
    n_buffers: Int64;
    n_children: Int64;
    buffers: PPointer;
    children: PPArrowArray;
    dictionary: PArrowArray;
    release: TArrowArrayRelease;
    private_data: Pointer;
  end;

  TArrowDeviceArray = record
    array_: TArrowArray;
    device_id: Int64;
    device_type: TArrowDeviceType;
    sync_event: Pointer;
    reserved: array[0..2] of Int64;
  end;

  TArrowArrayStream = record
    get_schema: TArrowArrayStreamGetSchema;
    get_next: TArrowArrayStreamGetNext;
    get_last_error: TArrowArrayStreamGetLastError;
    release: TArrowArrayStreamRelease;
    private_data: Pointer;
  end;

  TArrowDeviceArrayStream = record
    device_type: TArrowDeviceType;
    get_schema: TArrowDeviceArrayStreamGetSchema;
    get_next: TArrowDeviceArrayStreamGetNext;
    get_last_error: TArrowDeviceArrayStreamGetLastError;
    release: TArrowDeviceArrayStreamRelease;
    private_data: Pointer;
  end;

  // One kind of memory in one context. Sizes include rounding; imports are not counted.
  TDavitMemoryStats = record
    struct_size: UInt64;
    // Held by tensors, exports and borrows.
    in_use_bytes: Int64;
    // The most that in_use_bytes has been.
    peak_bytes: Int64;
    // Unused, and kept by Davit or its driver pool.
    cached_bytes: Int64;
    // Released, but waiting for queued work, for a fence, or for a call that may block.
    pending_bytes: Int64;
    // The limits in force. INT64_MAX is none.
    total_limit: Int64;
    cache_limit: Int64;
    quarantine_limit: Int64;
  end;

  TDavitTensorInfo = record
    struct_size: UInt64;
    device: TDavitDeviceHandle;
    // The same for all views of one storage, and never used for another.
    storage_id: UInt64;
    // The first element, or NULL if there is none. To read or write through it, borrow it.
    address: Pointer;
    element_count: Int64;
    // The size of the elements, without any gaps between them.
    byte_count: Int64;
    dtype: TDavitDType;
    memory: TDavitMemory;
    rank: Int32;
    is_read_only: Int32;
    // Row-major with no gaps.
    is_contiguous: Int32;
    // Whether the host can reach it: host or pinned memory, or managed memory on a system where the
    // host may touch that while kernels run.
    is_host_accessible: Int32;
    // Only the first `rank` of each have meaning. Strides count elements.
    shape: array[0..63] of Int64;
    strides: array[0..63] of Int64;
    // 0 unless it can be sent to another process. Else it is the same in every process, for all
    // views of that memory.
    shared_id: UInt64;
  end;

  TDavitContextInfo = record
    struct_size: UInt64;
    // The same for every handle of one context, and never used for another.
    id: UInt64;
    device: TDavitDeviceHandle;
    // The CUcontext, or NULL on the CPU.
    raw: Pointer;
    kind: TDavitContextKind;
    // The device's index, as in davit_device_info.
    device_index: Int32;
  end;

  // The keys of __cuda_array_interface__. A key that is absent or None has its has_ field 0.
  TDavitCudaArray = record
    struct_size: UInt64;
    // The first element, or NULL if there is none.
    data: Pointer;
    // NumPy's name for the type, such as "<f4". An export's lives as long as the process.
    typestr: PAnsiChar;
    // The producer's CUstream: 1 is the legacy stream and 2 the per-thread one.
    stream: Pointer;
    version: Int32;
    rank: Int32;
    is_read_only: Int32;
    // If 0, the array is row-major with no gaps.
    has_strides: Int32;
    has_stream: Int32;
    has_mask: Int32;
    // Only the first `rank` of each have meaning. Strides count bytes.
    shape: array[0..63] of Int64;
    strides: array[0..63] of Int64;
  end;

  // A back end's state. Its texts live as long as the process.
  TDavitBackendInfo = record
    struct_size: UInt64;
    // "cpu" or "cuda".
    name: PAnsiChar;
    // Why it is unavailable and what to do about it, or "".
    reason: PAnsiChar;
    // The instruction set in use, or the GPU architectures built in.
    kernels: PAnsiChar;
    availability: TDavitAvailability;
    device_count: Int32;
    // 1000 * major + 10 * minor, or 0 where there is none.
    driver_version: Int32;
    // The toolkit that built the kernels, likewise.
    toolkit_version: Int32;
  end;

  // A device's fixed properties. Its texts live as long as the process. What does not apply to a
  // device is 0 or "".
  TDavitDeviceInfo = record
    struct_size: UInt64;
    // "cpu" or "cuda".
    backend: PAnsiChar;
    // The shortest text that finds it: "cpu", "cuda:1".
    id: PAnsiChar;
    // The maker's name for the model.
    name: PAnsiChar;
    // The name, followed by " (1)", " (2)" and so on where several cards share it.
    label_: PAnsiChar;
    // As nvidia-smi prints it: "GPU-" or "MIG-", and 32 hexadecimal digits in groups.
    uuid: PAnsiChar;
    // "0000:3b:00.0".
    pci_id: PAnsiChar;
    // Why work cannot run on it now, or "".
    unusable_reason: PAnsiChar;
    // For the CPU, no more than its container's limit.
    total_bytes: Int64;
    shared_bytes_per_block: Int64;
    constant_bytes: Int64;
    max_pitch_bytes: Int64;
    texture_alignment: Int64;
    texture_pitch_alignment: Int64;
    max_block: array[0..2] of Int64;
    max_grid: array[0..2] of Int64;
    // Its number within its back end, from 0.
    index: Int32;
    is_gpu: Int32;
    is_claimed: Int32;
    capability_major: Int32;
    capability_minor: Int32;
    // For the CPU, the cores that the process may use.
    multiprocessors: Int32;
    clock_khz: Int32;
    warp_size: Int32;
    registers_per_block: Int32;
    max_threads_per_block: Int32;
    copy_engines: Int32;
    supports_managed: Int32;
  end;

  // Counts of what is still held, in the whole process.
  TDavitReportCounts = record
    struct_size: UInt64;
    // Live handles, devices aside.
    handles: Int64;
    // Pushes not yet popped, on every thread, ended ones too.
    pushes: Int64;
    // Exports whose deleter has not been called.
    exports_: Int64;
  end;

  // All that decides a generator's values.
  TDavitRngState = record
    struct_size: UInt64;
    seed: UInt64;
    sequence: UInt64;
    // Counts 32-bit words.
    position: UInt64;
  end;

  // Places a tensor as a block of a larger logical one. The block gets the values that it would
  // hold in a draw of the whole, and the generator advances by the whole.
  TDavitShard = record
    struct_size: UInt64;
    // The whole tensor's shape.
    shape: PInt64;
    // Where in it the block starts.
    origin: PInt64;
    rank: Int32;
  end;

  // The value of a formula's argument, or of a distribution's parameter. Fields that its kind does
  // not name are ignored.
  TDavitOperand = record
    // The same in every element of an array, since it is also the step between them.
    struct_size: UInt64;
    // NULL stands for the argument whose index is this operand's.
    name: PAnsiChar;
    kind: TDavitOperandKind;
    // For a number. DAVIT_DTYPE_SAME lets it adapt to the tensors that it meets. With any other
    // type it acts as a tensor of that type and of no axes.
    dtype: TDavitDType;
    handle: TDavitHandle;
    integer: Int64;
    real: Double;
  end;

  // What a formula is run with. Zero stands for none in every field but the first.
  TDavitFormulaCall = record
    struct_size: UInt64;
    // One for each argument.
    operands: PDavitOperand;
    operand_count: Int64;
    // None, or one for each result: a tensor to write it to, or 0 for a new one.
    out_: PDavitTensorHandle;
    out_count: Int64;
    // The formula's shape, which draws and index() have. With NULL, the arguments and `out` give
    // it.
    shape: PInt64;
    rank: Int32;
    // Places the formula's shape in a larger one, for draws and index().
    shard: PDavitShard;
    // Where it runs, which must be where its tensors are. With no tensors and no place, that is the
    // stream's context, else the first generator's home, else as the placement rule says.
    place: TDavitPlaceHandle;
    stream: TDavitStreamHandle;
  end;

  // How many arguments a formula reads, and how many results it gives.
  TDavitFormulaInfo = record
    struct_size: UInt64;
    argument_count: Int32;
    result_count: Int32;
  end;

  // Describes a distribution. Its texts live as long as the library.
  TDavitDistributionInfo = record
    struct_size: UInt64;
    name: PAnsiChar;
    // One sentence on what it gives.
    summary: PAnsiChar;
    // The type that it is drawn in if none is asked for.
    dtype: TDavitDType;
    parameter_count: Int32;
  end;

  TDavitGraphicsInfo = record
    struct_size: UInt64;
    // A texture's size, in texels, and the channels of each. All 0 for a buffer.
    height: Int64;
    width: Int64;
    channels: Int64;
    // The type of a texture's channels, or DAVIT_DTYPE_SAME for a buffer.
    dtype: TDavitDType;
    is_mapped: Int32;
  end;

  // One argument of a launch. Fields that its kind does not name are ignored.
  TDavitArgument = record
    // The same in every element of an array, since it is also the step between them.
    struct_size: UInt64;
    kind: TDavitArgumentKind;
    dtype: TDavitDType;
    handle: TDavitHandle;
    integer: Int64;
    real: Double;
    bytes: PByte;
    byte_count: Int64;
  end;

  // How many threads a launch runs. Every dimension is at least 1.
  TDavitLaunchShape = record
    struct_size: UInt64;
    // Blocks along x, y and z.
    grid: array[0..2] of Int64;
    // Threads of each block along x, y and z.
    block: array[0..2] of Int64;
    // Dynamic shared memory for each block.
    shared_bytes: Int64;
  end;

  TDavitKernelInfo = record
    struct_size: UInt64;
    // The linker's name for it. It lives as long as the process.
    symbol: PAnsiChar;
    static_shared_bytes: Int64;
    // The most that davit_launch_shape.shared_bytes may be.
    max_shared_bytes: Int64;
    // Local memory for each thread.
    local_bytes: Int64;
    // -1 if the image does not tell and the driver is older than CUDA 12.4.
    parameter_count: Int32;
    max_threads_per_block: Int32;
    // For each thread.
    registers: Int32;
    // The compute capability of its code, as 10 * major + minor.
    architecture: Int32;
  end;

  // Names the components of a sparse array, and owns none of them. Davit only reads it. Each
  // component has one axis, of any stride, and all are in one context.
  TDavitSparse = record
    struct_size: UInt64;
    format: TDavitSparseFormat;
    // 0 or 1: what the indices and the offsets count from.
    index_base: Int32;
    row_count: Int64;
    column_count: Int64;
    // One element, of any type, for each entry.
    values: TDavitTensorHandle;
    // DAVIT_INT32 or DAVIT_INT64.
    rows: TDavitTensorHandle;
    // Of the same type as `rows`.
    columns: TDavitTensorHandle;
  end;

  TDavitSparseInfo = record
    struct_size: UInt64;
    device: TDavitDeviceHandle;
    entry_count: Int64;
    // The size of all the components' elements.
    byte_count: Int64;
    dtype: TDavitDType;
    index_dtype: TDavitDType;
  end;

  TDavitStreamInfo = record
    struct_size: UInt64;
    // The CUstream: 1 (CU_STREAM_LEGACY) for the default stream, and NULL on the CPU.
    raw: Pointer;
    kind: TDavitStreamKind;
    priority: Int32;
  end;

const
{$IFDEF MSWINDOWS}
  DavitLibraryName = 'davit.dll';
{$ELSE}
  DavitLibraryName = 'libdavit.so.1';
{$ENDIF}

  kDLCPU = 1;
  kDLCUDA = 2;
  kDLCUDAHost = 3;
  kDLOpenCL = 4;
  kDLVulkan = 7;
  kDLMetal = 8;
  kDLVPI = 9;
  kDLROCM = 10;
  kDLROCMHost = 11;
  kDLExtDev = 12;
  kDLCUDAManaged = 13;
  kDLOneAPI = 14;
  kDLWebGPU = 15;
  kDLHexagon = 16;
  kDLMAIA = 17;
  kDLTrn = 18;

  kDLInt = 0;
  kDLUInt = 1;
  kDLFloat = 2;
  kDLOpaqueHandle = 3;
  kDLBfloat = 4;
  kDLComplex = 5;
  kDLBool = 6;
  kDLFloat8_e3m4 = 7;
  kDLFloat8_e4m3 = 8;
  kDLFloat8_e4m3b11fnuz = 9;
  kDLFloat8_e4m3fn = 10;
  kDLFloat8_e4m3fnuz = 11;
  kDLFloat8_e5m2 = 12;
  kDLFloat8_e5m2fnuz = 13;
  kDLFloat8_e8m0fnu = 14;
  kDLFloat6_e2m3fn = 15;
  kDLFloat6_e3m2fn = 16;
  kDLFloat4_e2m1fn = 17;

  DLPACK_MAJOR_VERSION = 1;
  DLPACK_MINOR_VERSION = 3;

  DLPACK_FLAG_BITMASK_READ_ONLY = 1;
  DLPACK_FLAG_BITMASK_IS_COPIED = 2;
  DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED = 4;

  ARROW_FLAG_DICTIONARY_ORDERED = 1;
  ARROW_FLAG_NULLABLE = 2;
  ARROW_FLAG_MAP_KEYS_SORTED = 4;

  ARROW_DEVICE_CPU = 1;
  ARROW_DEVICE_CUDA = 2;
  ARROW_DEVICE_CUDA_HOST = 3;
  ARROW_DEVICE_OPENCL = 4;
  ARROW_DEVICE_VULKAN = 7;
  ARROW_DEVICE_METAL = 8;
  ARROW_DEVICE_VPI = 9;
  ARROW_DEVICE_ROCM = 10;
  ARROW_DEVICE_ROCM_HOST = 11;
  ARROW_DEVICE_EXT_DEV = 12;
  ARROW_DEVICE_CUDA_MANAGED = 13;
  ARROW_DEVICE_ONEAPI = 14;
  ARROW_DEVICE_WEBGPU = 15;
  ARROW_DEVICE_HEXAGON = 16;

  DAVIT_OK = TDavitCode.Ok;
  DAVIT_ERROR_INVALID_ARGUMENT = TDavitCode.InvalidArgument;
  DAVIT_ERROR_INVALID_HANDLE = TDavitCode.InvalidHandle;
  DAVIT_ERROR_OUT_OF_RANGE = TDavitCode.OutOfRange;
  DAVIT_ERROR_OUT_OF_MEMORY = TDavitCode.OutOfMemory;
  DAVIT_ERROR_LIMIT = TDavitCode.Limit;
  DAVIT_ERROR_UNSUPPORTED = TDavitCode.Unsupported;
  DAVIT_ERROR_UNAVAILABLE = TDavitCode.Unavailable;
  DAVIT_ERROR_CONTEXT_MISMATCH = TDavitCode.ContextMismatch;
  DAVIT_ERROR_READ_ONLY = TDavitCode.ReadOnly;
  DAVIT_ERROR_STACK_EMPTY = TDavitCode.StackEmpty;
  DAVIT_ERROR_STACK_SWAPPED = TDavitCode.StackSwapped;
  DAVIT_ERROR_CLOSED = TDavitCode.Closed;
  DAVIT_ERROR_CAPTURING = TDavitCode.Capturing;
  DAVIT_ERROR_FORKED = TDavitCode.Forked;
  DAVIT_ERROR_DEVICE_FAULT = TDavitCode.DeviceFault;
  DAVIT_ERROR_DRIVER = TDavitCode.Driver;
  DAVIT_ERROR_INTERNAL = TDavitCode.Internal;
  DAVIT_ERROR_WOULD_BLOCK = TDavitCode.WouldBlock;

  DAVIT_DTYPE_SAME = TDavitDType.Same;
  DAVIT_BOOL = TDavitDType.Bool;
  DAVIT_INT8 = TDavitDType.Int8;
  DAVIT_INT16 = TDavitDType.Int16;
  DAVIT_INT32 = TDavitDType.Int32;
  DAVIT_INT64 = TDavitDType.Int64;
  DAVIT_UINT8 = TDavitDType.UInt8;
  DAVIT_UINT16 = TDavitDType.UInt16;
  DAVIT_UINT32 = TDavitDType.UInt32;
  DAVIT_UINT64 = TDavitDType.UInt64;
  DAVIT_FLOAT16 = TDavitDType.Float16;
  DAVIT_BFLOAT16 = TDavitDType.BFloat16;
  DAVIT_FLOAT32 = TDavitDType.Float32;
  DAVIT_FLOAT64 = TDavitDType.Float64;
  DAVIT_COMPLEX64 = TDavitDType.Complex64;
  DAVIT_COMPLEX128 = TDavitDType.Complex128;
  DAVIT_FLOAT8_E3M4 = TDavitDType.Float8E3m4;
  DAVIT_FLOAT8_E4M3 = TDavitDType.Float8E4m3;
  DAVIT_FLOAT8_E4M3B11FNUZ = TDavitDType.Float8E4m3b11fnuz;
  DAVIT_FLOAT8_E4M3FN = TDavitDType.Float8E4m3fn;
  DAVIT_FLOAT8_E4M3FNUZ = TDavitDType.Float8E4m3fnuz;
  DAVIT_FLOAT8_E5M2 = TDavitDType.Float8E5m2;
  DAVIT_FLOAT8_E5M2FNUZ = TDavitDType.Float8E5m2fnuz;
  DAVIT_FLOAT8_E8M0FNU = TDavitDType.Float8E8m0fnu;

  DAVIT_MEMORY_DEFAULT = TDavitMemory.Default;
  DAVIT_MEMORY_HOST = TDavitMemory.Host;
  DAVIT_MEMORY_DEVICE = TDavitMemory.Device;
  DAVIT_MEMORY_PINNED = TDavitMemory.Pinned;
  DAVIT_MEMORY_MANAGED = TDavitMemory.Managed;

  DAVIT_LIMIT_TOTAL = TDavitLimit.Total;
  DAVIT_LIMIT_CACHE = TDavitLimit.Cache;
  DAVIT_LIMIT_QUARANTINE = TDavitLimit.Quarantine;

  DAVIT_TRIM_CONTEXTS = 1;

  DAVIT_MAX_RANK = 64;

  DAVIT_TENSOR_READ_ONLY = 1;

  DAVIT_BORROW_WRITE = 1;
  DAVIT_BORROW_HOST = 2;

  DAVIT_ARROW_MAY_COPY = 1;

  DAVIT_MAX_PUSH_DEPTH = 1024;

  DAVIT_CONTEXT_PRIMARY = TDavitContextKind.Primary;
  DAVIT_CONTEXT_PRIVATE = TDavitContextKind.Private;
  DAVIT_CONTEXT_ADOPTED = TDavitContextKind.Adopted;

  DAVIT_COPY_NON_BLOCKING = 1;
  DAVIT_COPY_ALWAYS = 2;
  DAVIT_COPY_CONTIGUOUS = 4;
  DAVIT_COPY_FLOATS_ONLY = 8;

  DAVIT_CUDA_ARRAY_CONTIGUOUS = 1;
  DAVIT_CUDA_ARRAY_LASTING_STREAM = 2;

  DAVIT_AVAILABLE = TDavitAvailability.Available;
  DAVIT_UNAVAILABLE_NOT_BUILT = TDavitAvailability.NotBuilt;
  DAVIT_UNAVAILABLE_NO_DRIVER = TDavitAvailability.NoDriver;
  DAVIT_UNAVAILABLE_STUB_DRIVER = TDavitAvailability.StubDriver;
  DAVIT_UNAVAILABLE_DRIVER_TOO_OLD = TDavitAvailability.DriverTooOld;
  DAVIT_UNAVAILABLE_NO_DEVICE = TDavitAvailability.NoDevice;
  DAVIT_UNAVAILABLE_FORKED = TDavitAvailability.Forked;
  DAVIT_UNAVAILABLE_DRIVER_FAILED = TDavitAvailability.DriverFailed;

  DAVIT_SELECT_INDEX = TDavitSelection.Index;
  DAVIT_SELECT_FASTEST = TDavitSelection.Fastest;
  DAVIT_SELECT_RANK = TDavitSelection.Rank;
  DAVIT_SELECT_LOCAL_RANK = TDavitSelection.LocalRank;
  DAVIT_SELECT_AND_CLAIM = TDavitSelection.AndClaim;

  DAVIT_LIST_UNCLAIMED = 1;
  DAVIT_LIST_IN_USE = 2;

  DAVIT_LOG_WARNING = TDavitLogLevel.Warning;
  DAVIT_LOG_INFO = TDavitLogLevel.Info;

  DAVIT_RNG_SAVED_BYTES = 40;

  DAVIT_OPERAND_HANDLE = TDavitOperandKind.Handle;
  DAVIT_OPERAND_INTEGER = TDavitOperandKind.Integer;
  DAVIT_OPERAND_REAL = TDavitOperandKind.Real;

  DAVIT_FORMULA_GENERATOR = 1;
  DAVIT_FORMULA_INDEXED = 2;

  DAVIT_EXPORT_UNORDERED = 1;
  DAVIT_EXPORT_IS_COPY = 2;
  DAVIT_EXPORT_COPY_REVERSED = 4;

  DAVIT_EVENT_TIMING = 1;
  DAVIT_EVENT_WHOLE_CONTEXT = 2;

  DAVIT_GRAPHICS_READ_ONLY = 1;
  DAVIT_GRAPHICS_DISCARD = 2;

  DAVIT_ARGUMENT_READ = TDavitArgumentKind.Read;
  DAVIT_ARGUMENT_WRITE = TDavitArgumentKind.Write;
  DAVIT_ARGUMENT_READ_STRIDED = TDavitArgumentKind.ReadStrided;
  DAVIT_ARGUMENT_WRITE_STRIDED = TDavitArgumentKind.WriteStrided;
  DAVIT_ARGUMENT_INTEGER = TDavitArgumentKind.Integer;
  DAVIT_ARGUMENT_REAL = TDavitArgumentKind.Real;
  DAVIT_ARGUMENT_BYTES = TDavitArgumentKind.Bytes;
  DAVIT_ARGUMENT_RANDOM = TDavitArgumentKind.Random;
  DAVIT_ARGUMENT_ELEMENT = TDavitArgumentKind.Element;
  DAVIT_ARGUMENT_ADDRESS = TDavitArgumentKind.Address;

  DAVIT_DESCRIPTION_BYTES = 1152;
  DAVIT_IPC_HANDLE_BYTES = 64;

  DAVIT_SHARE_FOR_IPC = 1;

  DAVIT_SPARSE_CSR = TDavitSparseFormat.Csr;
  DAVIT_SPARSE_CSC = TDavitSparseFormat.Csc;
  DAVIT_SPARSE_COO = TDavitSparseFormat.Coo;
  DAVIT_SPARSE_VECTOR = TDavitSparseFormat.Vector;

  DAVIT_SPARSE_CHECK_INDICES = 1;
  DAVIT_SPARSE_CHECK_SORTED = 2;

  DAVIT_STREAM_DEFAULT = TDavitStreamKind.Default;
  DAVIT_STREAM_OWNED = TDavitStreamKind.Owned;
  DAVIT_STREAM_FOREIGN = TDavitStreamKind.Foreign;

  DAVIT_VERSION_MAJOR = 1;
  DAVIT_VERSION_MINOR = 1;
  DAVIT_VERSION_PATCH = 0;

{$IFDEF DAVIT_DYNAMIC}

var
  davit_error_code: function(error: PDavitError): TDavitCode; cdecl;
  davit_error_message: function(error: PDavitError): PAnsiChar; cdecl;
  davit_error_driver_code: function(error: PDavitError): Int32; cdecl;
  davit_error_free: procedure(error: PDavitError); cdecl;
  davit_code_name: function(code: TDavitCode): PAnsiChar; cdecl;
  davit_dtype_get_name: function(dtype: TDavitDType; name: PPAnsiChar): PDavitError; cdecl;
  davit_dtype_parse: function(name: PAnsiChar; dtype: PDavitDType): PDavitError; cdecl;
  davit_release: function(handle: TDavitHandle): PDavitError; cdecl;
  davit_synchronize: function(handle: TDavitHandle): PDavitError; cdecl;
  davit_query: function(handle: TDavitHandle; done: PInteger): PDavitError; cdecl;
  davit_memory_get_stats: function(place: TDavitPlaceHandle; memory: TDavitMemory;
    stats: PDavitMemoryStats): PDavitError; cdecl;
  davit_memory_set_limit: function(place: TDavitPlaceHandle; memory: TDavitMemory;
    limit: TDavitLimit; bytes: Int64): PDavitError; cdecl;
  davit_memory_trim: function(place: TDavitPlaceHandle; flags: UInt32): PDavitError; cdecl;
  davit_memory_locate: function(address: Pointer; device: PDavitDeviceHandle;
    memory: PDavitMemory): PDavitError; cdecl;
  davit_tensor_create: function(place: TDavitPlaceHandle; memory: TDavitMemory; dtype: TDavitDType;
    shape: PInt64; rank: Int32; stream: TDavitStreamHandle;
    tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_create_like: function(source: TDavitTensorHandle; place: TDavitPlaceHandle;
    memory: TDavitMemory; dtype: TDavitDType; stream: TDavitStreamHandle;
    tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_wrap: function(place: TDavitPlaceHandle; memory: TDavitMemory; address: Pointer;
    dtype: TDavitDType; shape: PInt64; strides: PInt64; rank: Int32; flags: UInt32;
    stream: TDavitStreamHandle; release: TDavitCallback; user: Pointer;
    tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_set_owner_stream: function(tensor: TDavitTensorHandle;
    stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_tensor_get_info: function(tensor: TDavitTensorHandle; info: PDavitTensorInfo): PDavitError;
    cdecl;
  davit_tensor_free: function(tensor: TDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_borrow: function(tensor: TDavitTensorHandle; flags: UInt32;
    stream: TDavitStreamHandle; address: PPointer; borrow: PDavitBorrowHandle): PDavitError; cdecl;
  davit_borrow_end: function(borrow: TDavitBorrowHandle): PDavitError; cdecl;
  davit_arrow_import: function(schema: PArrowSchema; array_: PArrowDeviceArray; flags: UInt32;
    stream: TDavitStreamHandle; tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_arrow_import_host: function(schema: PArrowSchema; array_: PArrowArray; flags: UInt32;
    tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_arrow_import_chunks: function(schema: PArrowSchema; chunks: PPArrowDeviceArray;
    chunk_count: Int64; names: PPAnsiChar; column_count: Int64; place: TDavitPlaceHandle;
    flags: UInt32; stream: TDavitStreamHandle; tensors: PDavitTensorHandle): PDavitError; cdecl;
  davit_arrow_import_stream: function(source: PArrowArrayStream;
    device_source: PArrowDeviceArrayStream; names: PPAnsiChar; column_count: Int64;
    place: TDavitPlaceHandle; flags: UInt32; stream: TDavitStreamHandle;
    tensors: PDavitTensorHandle): PDavitError; cdecl;
  davit_arrow_export: function(tensor: TDavitTensorHandle; flags: UInt32;
    stream: TDavitStreamHandle; schema: PArrowSchema; array_: PArrowDeviceArray): PDavitError;
    cdecl;
  davit_arrow_export_host: function(tensor: TDavitTensorHandle; flags: UInt32; schema: PArrowSchema;
    array_: PArrowArray): PDavitError; cdecl;
  davit_notify: function(work: TDavitHandle; callback: TDavitNotifyCallback;
    user: Pointer): PDavitError; cdecl;
  davit_notify_cancel: function(callback: TDavitNotifyCallback; user: Pointer;
    count: PInt64): PDavitError; cdecl;
  davit_context_of: function(place: TDavitPlaceHandle; context: PDavitContextHandle): PDavitError;
    cdecl;
  davit_context_create: function(device: TDavitDeviceHandle;
    context: PDavitContextHandle): PDavitError; cdecl;
  davit_context_adopt: function(backend: PAnsiChar; raw: Pointer;
    context: PDavitContextHandle): PDavitError; cdecl;
  davit_context_get_info: function(place: TDavitPlaceHandle; info: PDavitContextInfo): PDavitError;
    cdecl;
  davit_context_list: function(device: TDavitDeviceHandle; contexts: PDavitContextHandle;
    capacity: Int64; count: PInt64): PDavitError; cdecl;
  davit_context_push: function(place: TDavitPlaceHandle): PDavitError; cdecl;
  davit_context_pop: function: PDavitError; cdecl;
  davit_context_get_current: function(context: PDavitContextHandle; depth: PInt64): PDavitError;
    cdecl;
  davit_context_on_teardown: function(place: TDavitPlaceHandle; callback: TDavitCallback;
    user: Pointer): PDavitError; cdecl;
  davit_context_close: function(context: TDavitContextHandle): PDavitError; cdecl;
  davit_tensor_copy: function(destination: TDavitTensorHandle; source: TDavitTensorHandle;
    flags: UInt32; stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_tensor_fill: function(tensor: TDavitTensorHandle; value: Pointer; value_dtype: TDavitDType;
    stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_tensor_read: function(tensor: TDavitTensorHandle; data: Pointer; byte_count: Int64;
    stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_tensor_write: function(tensor: TDavitTensorHandle; data: Pointer; byte_count: Int64;
    stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_tensor_to: function(source: TDavitTensorHandle; place: TDavitPlaceHandle;
    memory: TDavitMemory; dtype: TDavitDType; flags: UInt32; stream: TDavitStreamHandle;
    result: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_to_batch: function(sources: PDavitTensorHandle; count: Int64;
    place: TDavitPlaceHandle; memory: TDavitMemory; dtype: TDavitDType; flags: UInt32;
    stream: TDavitStreamHandle; results: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_copy_batch: function(destinations: PDavitTensorHandle; sources: PDavitTensorHandle;
    count: Int64; flags: UInt32; stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_cuda_array_import: function(array_: PDavitCudaArray; place: TDavitPlaceHandle;
    flags: UInt32; release: TDavitCallback; user: Pointer; tensor: PDavitTensorHandle): PDavitError;
    cdecl;
  davit_cuda_array_export: function(tensor: TDavitTensorHandle; stream: TDavitStreamHandle;
    array_: PDavitCudaArray; borrow: PDavitBorrowHandle): PDavitError; cdecl;
  davit_backend_get_info: function(index: Int32; info: PDavitBackendInfo): PDavitError; cdecl;
  davit_device_list: function(family: PAnsiChar; flags: UInt32; devices: PDavitDeviceHandle;
    capacity: Int64; count: PInt64): PDavitError; cdecl;
  davit_device_select: function(family: PAnsiChar; selection: TDavitSelection; number: Int64;
    device: PDavitDeviceHandle): PDavitError; cdecl;
  davit_device_find: function(text: PAnsiChar; device: PDavitDeviceHandle): PDavitError; cdecl;
  davit_device_claim: function(device: TDavitDeviceHandle): PDavitError; cdecl;
  davit_device_unclaim: function(device: TDavitDeviceHandle): PDavitError; cdecl;
  davit_device_set_default: function(device: TDavitDeviceHandle): PDavitError; cdecl;
  davit_device_get_default: function(device: PDavitDeviceHandle; reason: PPAnsiChar): PDavitError;
    cdecl;
  davit_device_of: function(place: TDavitPlaceHandle; device: PDavitDeviceHandle): PDavitError;
    cdecl;
  davit_device_get_info: function(device: TDavitDeviceHandle; info: PDavitDeviceInfo): PDavitError;
    cdecl;
  davit_device_get_free_bytes: function(device: TDavitDeviceHandle; bytes: PInt64): PDavitError;
    cdecl;
  davit_device_get_attribute: function(device: TDavitDeviceHandle; attribute: Int32;
    value: PInt64): PDavitError; cdecl;
  davit_device_can_access: function(device: TDavitDeviceHandle; peer: TDavitDeviceHandle;
    can_access: PInteger): PDavitError; cdecl;
  davit_log_set: function(callback: TDavitLogCallback; user: Pointer;
    level: TDavitLogLevel): PDavitError; cdecl;
  davit_report_get_counts: function(counts: PDavitReportCounts): PDavitError; cdecl;
  davit_report_get_text: function(text: PAnsiChar; capacity: Int64; length: PInt64): PDavitError;
    cdecl;
  davit_rng_create: function(place: TDavitPlaceHandle; seed: UInt64; sequence: UInt64;
    rng: PDavitRngHandle): PDavitError; cdecl;
  davit_rng_create_from_entropy: function(place: TDavitPlaceHandle;
    rng: PDavitRngHandle): PDavitError; cdecl;
  davit_rng_get_default: function(place: TDavitPlaceHandle; rng: PDavitRngHandle): PDavitError;
    cdecl;
  davit_rng_clone: function(rng: TDavitRngHandle; place: TDavitPlaceHandle;
    clone: PDavitRngHandle): PDavitError; cdecl;
  davit_rng_derive: function(rng: TDavitRngHandle; index: UInt64;
    child: PDavitRngHandle): PDavitError; cdecl;
  davit_rng_reseed: function(rng: TDavitRngHandle; seed: UInt64): PDavitError; cdecl;
  davit_rng_get_state: function(rng: TDavitRngHandle; state: PDavitRngState): PDavitError; cdecl;
  davit_rng_set_state: function(rng: TDavitRngHandle; state: PDavitRngState): PDavitError; cdecl;
  davit_rng_skip: function(rng: TDavitRngHandle; words: UInt64;
    before: PDavitRngState): PDavitError; cdecl;
  davit_rng_take_back: function(rng: TDavitRngHandle; end_: PDavitRngState;
    words: UInt64): PDavitError; cdecl;
  davit_rng_reserve: function(rng: TDavitRngHandle; dtype: TDavitDType; count: Int64;
    start: PDavitRngState): PDavitError; cdecl;
  davit_rng_save: function(rng: TDavitRngHandle; bytes: PByte; capacity: Int64;
    length: PInt64): PDavitError; cdecl;
  davit_rng_load: function(place: TDavitPlaceHandle; bytes: PByte; length: Int64;
    rng: PDavitRngHandle): PDavitError; cdecl;
  davit_rng_bits: function(rng: TDavitRngHandle; tensor: TDavitTensorHandle; shard: PDavitShard;
    stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_rng_uniform: function(rng: TDavitRngHandle; tensor: TDavitTensorHandle; low: Double;
    high: Double; shard: PDavitShard; stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_rng_normal: function(rng: TDavitRngHandle; tensor: TDavitTensorHandle; mean: Double;
    deviation: Double; shard: PDavitShard; stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_rng_integers: function(rng: TDavitRngHandle; tensor: TDavitTensorHandle; low: Int64;
    high: Int64; shard: PDavitShard; stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_rng_bernoulli: function(rng: TDavitRngHandle; tensor: TDavitTensorHandle;
    probability: Double; shard: PDavitShard; stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_formula_create: function(text: PAnsiChar; formula: PDavitFormulaHandle): PDavitError; cdecl;
  davit_formula_get_info: function(formula: TDavitFormulaHandle;
    info: PDavitFormulaInfo): PDavitError; cdecl;
  davit_formula_get_argument: function(formula: TDavitFormulaHandle; index: Int32; name: PPAnsiChar;
    flags: PCardinal): PDavitError; cdecl;
  davit_formula_describe: function(formula: TDavitFormulaHandle; call: PDavitFormulaCall;
    index: Int32; info: PDavitTensorInfo): PDavitError; cdecl;
  davit_formula_run: function(formula: TDavitFormulaHandle; call: PDavitFormulaCall;
    results: PDavitTensorHandle; result_count: Int64): PDavitError; cdecl;
  davit_tensor_take: function(tensor: TDavitTensorHandle; indices: TDavitTensorHandle; axis: Int32;
    out_: TDavitTensorHandle; stream: TDavitStreamHandle; result: PDavitTensorHandle): PDavitError;
    cdecl;
  davit_distribution_get_info: function(index: Int32; info: PDavitDistributionInfo): PDavitError;
    cdecl;
  davit_distribution_get_parameter: function(index: Int32; parameter: Int32; name: PPAnsiChar;
    default_value: PDouble): PDavitError; cdecl;
  davit_rng_draw: function(rng: TDavitRngHandle; tensor: TDavitTensorHandle; name: PAnsiChar;
    parameters: PDavitOperand; parameter_count: Int64; shard: PDavitShard;
    stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_dlpack_import: function(managed: PDLManagedTensorVersioned; stream: TDavitStreamHandle;
    tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_dlpack_import_legacy: function(managed: PDLManagedTensor; stream: TDavitStreamHandle;
    tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_dlpack_import_batch: function(managed: PPDLManagedTensorVersioned;
    legacy: PPDLManagedTensor; count: Int64; place: TDavitPlaceHandle; stream: TDavitStreamHandle;
    tensors: PDavitTensorHandle): PDavitError; cdecl;
  davit_dlpack_check_batch: function(device_types: PInteger; device_ids: PInteger; count: Int64;
    place: TDavitPlaceHandle; stream: TDavitStreamHandle; device: PDavitDeviceHandle): PDavitError;
    cdecl;
  davit_dlpack_export: function(tensor: TDavitTensorHandle; flags: UInt32;
    stream: TDavitStreamHandle; managed: PPDLManagedTensorVersioned): PDavitError; cdecl;
  davit_dlpack_export_legacy: function(tensor: TDavitTensorHandle; flags: UInt32;
    stream: TDavitStreamHandle; managed: PPDLManagedTensor): PDavitError; cdecl;
  davit_dlpack_get_device: function(tensor: TDavitTensorHandle; device_type: PInteger;
    device_id: PInteger): PDavitError; cdecl;
  davit_event_record: function(place: TDavitPlaceHandle; flags: UInt32;
    event: PDavitEventHandle): PDavitError; cdecl;
  davit_event_get_elapsed: function(start: TDavitEventHandle; end_: TDavitEventHandle;
    seconds: PDouble): PDavitError; cdecl;
  davit_event_get_raw: function(event: TDavitEventHandle; raw: PPointer): PDavitError; cdecl;
  davit_graph_begin: function(place: TDavitPlaceHandle; graph: PDavitGraphHandle): PDavitError;
    cdecl;
  davit_graph_end: function(graph: TDavitGraphHandle): PDavitError; cdecl;
  davit_graph_launch: function(graph: TDavitGraphHandle; stream: TDavitStreamHandle): PDavitError;
    cdecl;
  davit_is_in_graph: function(handle: TDavitHandle; is_in_graph: PInteger): PDavitError; cdecl;
  davit_gl_get_context: function(context: PDavitContextHandle): PDavitError; cdecl;
  davit_gl_register_buffer: function(place: TDavitPlaceHandle; buffer: UInt32; flags: UInt32;
    resource: PDavitGraphicsHandle): PDavitError; cdecl;
  davit_gl_register_texture: function(place: TDavitPlaceHandle; texture: UInt32; target: UInt32;
    resource: PDavitGraphicsHandle): PDavitError; cdecl;
  davit_graphics_get_info: function(resource: TDavitGraphicsHandle;
    info: PDavitGraphicsInfo): PDavitError; cdecl;
  davit_graphics_map: function(resource: TDavitGraphicsHandle; dtype: TDavitDType;
    stream: TDavitStreamHandle; tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_graphics_unmap: function(resource: TDavitGraphicsHandle;
    stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_graphics_write_texture: function(resource: TDavitGraphicsHandle; source: TDavitTensorHandle;
    stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_graphics_read_texture: function(resource: TDavitGraphicsHandle;
    destination: TDavitTensorHandle; stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_graphics_unregister: function(resource: TDavitGraphicsHandle): PDavitError; cdecl;
  davit_module_compile: function(place: TDavitPlaceHandle; source: PAnsiChar; file_name: PAnsiChar;
    options: PPAnsiChar; option_count: Int64; names: PPAnsiChar; name_count: Int64;
    module: PDavitModuleHandle): PDavitError; cdecl;
  davit_module_load: function(place: TDavitPlaceHandle; image: PByte; length: Int64;
    module: PDavitModuleHandle): PDavitError; cdecl;
  davit_module_load_file: function(place: TDavitPlaceHandle; path: PAnsiChar;
    module: PDavitModuleHandle): PDavitError; cdecl;
  davit_module_get_log: function(module: TDavitModuleHandle; text: PAnsiChar; capacity: Int64;
    length: PInt64): PDavitError; cdecl;
  davit_module_get_image: function(module: TDavitModuleHandle; image: PByte; capacity: Int64;
    length: PInt64): PDavitError; cdecl;
  davit_module_get_kernel: function(module: TDavitModuleHandle; name: PAnsiChar;
    kernel: PDavitKernelHandle): PDavitError; cdecl;
  davit_module_get_variable: function(module: TDavitModuleHandle; name: PAnsiChar;
    dtype: TDavitDType; tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_kernel_get_info: function(kernel: TDavitKernelHandle; info: PDavitKernelInfo): PDavitError;
    cdecl;
  davit_kernel_suggest_shape: function(kernel: TDavitKernelHandle; count: Int64;
    shared_bytes: Int64; shape: PDavitLaunchShape): PDavitError; cdecl;
  davit_launch_shape_clamp: function(place: TDavitPlaceHandle; wanted: PDavitLaunchShape;
    clamped: PDavitLaunchShape): PDavitError; cdecl;
  davit_kernel_launch: function(kernel: TDavitKernelHandle; shape: PDavitLaunchShape;
    arguments: PDavitArgument; argument_count: Int64; stream: TDavitStreamHandle): PDavitError;
    cdecl;
  davit_shared_create: function(place: TDavitPlaceHandle; dtype: TDavitDType; shape: PInt64;
    rank: Int32; flags: UInt32; tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_share: function(source: TDavitTensorHandle; place: TDavitPlaceHandle; flags: UInt32;
    stream: TDavitStreamHandle; tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_shared_send: function(tensor: TDavitTensorHandle; socket: Int32; flags: UInt32;
    stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_shared_receive: function(socket: Int32; place: TDavitPlaceHandle;
    tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_shared_export: function(tensor: TDavitTensorHandle; flags: UInt32;
    stream: TDavitStreamHandle; description: PByte; size: Int64; descriptor: PInteger): PDavitError;
    cdecl;
  davit_shared_import: function(description: PByte; size: Int64; descriptor: Int32;
    place: TDavitPlaceHandle; tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_ipc_export: function(tensor: TDavitTensorHandle; stream: TDavitStreamHandle; handle: PByte;
    size: Int64; offset: PInt64): PDavitError; cdecl;
  davit_ipc_import: function(handle: PByte; size: Int64; offset: Int64; place: TDavitPlaceHandle;
    dtype: TDavitDType; shape: PInt64; strides: PInt64; rank: Int32; flags: UInt32;
    tensor: PDavitTensorHandle): PDavitError; cdecl;
  davit_sparse_check: function(sparse: PDavitSparse; flags: UInt32;
    stream: TDavitStreamHandle): PDavitError; cdecl;
  davit_sparse_get_info: function(sparse: PDavitSparse; info: PDavitSparseInfo): PDavitError; cdecl;
  davit_sparse_to: function(source: PDavitSparse; place: TDavitPlaceHandle; memory: TDavitMemory;
    dtype: TDavitDType; index_dtype: TDavitDType; flags: UInt32; stream: TDavitStreamHandle;
    values: PDavitTensorHandle; rows: PDavitTensorHandle; columns: PDavitTensorHandle): PDavitError;
    cdecl;
  davit_sparse_free: function(sparse: PDavitSparse): PDavitError; cdecl;
  davit_stream_create: function(place: TDavitPlaceHandle; priority: Int32;
    stream: PDavitStreamHandle): PDavitError; cdecl;
  davit_stream_adopt: function(place: TDavitPlaceHandle; raw: Pointer;
    stream: PDavitStreamHandle): PDavitError; cdecl;
  davit_stream_get_info: function(stream: TDavitStreamHandle; info: PDavitStreamInfo): PDavitError;
    cdecl;
  davit_stream_wait: function(stream: TDavitStreamHandle; after: TDavitHandle): PDavitError; cdecl;
  davit_threads_set: function(count: Int32): PDavitError; cdecl;
  davit_threads_get: function(count: PInteger): PDavitError; cdecl;
  davit_version_number: function: Int32; cdecl;
  davit_version_text: function: PAnsiChar; cdecl;
  davit_tensor_slice: function(tensor: TDavitTensorHandle; axis: Int32; start: Int64; stop: Int64;
    step: Int64; view: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_index: function(tensor: TDavitTensorHandle; axis: Int32; index: Int64;
    view: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_permute: function(tensor: TDavitTensorHandle; axes: PInteger; rank: Int32;
    view: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_reshape: function(tensor: TDavitTensorHandle; shape: PInt64; rank: Int32;
    view: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_broadcast: function(tensor: TDavitTensorHandle; shape: PInt64; rank: Int32;
    view: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_reinterpret: function(tensor: TDavitTensorHandle; dtype: TDavitDType;
    view: PDavitTensorHandle): PDavitError; cdecl;
  davit_tensor_view: function(tensor: TDavitTensorHandle; shape: PInt64; strides: PInt64;
    rank: Int32; offset: Int64; flags: UInt32; view: PDavitTensorHandle): PDavitError; cdecl;

type
  TDavitImportVisitor = procedure(var ASlot; const AName: string) of object;

// Shows the loader each variable above, and the symbol that belongs in it.
procedure DavitVisitImports(AVisit: TDavitImportVisitor);

{$ELSE}

function davit_error_code(error: PDavitError): TDavitCode; cdecl; external DavitLibraryName;
function davit_error_message(error: PDavitError): PAnsiChar; cdecl; external DavitLibraryName;
function davit_error_driver_code(error: PDavitError): Int32; cdecl; external DavitLibraryName;
procedure davit_error_free(error: PDavitError); cdecl; external DavitLibraryName;
function davit_code_name(code: TDavitCode): PAnsiChar; cdecl; external DavitLibraryName;
function davit_dtype_get_name(dtype: TDavitDType; name: PPAnsiChar): PDavitError; cdecl;
  external DavitLibraryName;
function davit_dtype_parse(name: PAnsiChar; dtype: PDavitDType): PDavitError; cdecl;
  external DavitLibraryName;
function davit_release(handle: TDavitHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_synchronize(handle: TDavitHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_query(handle: TDavitHandle; done: PInteger): PDavitError; cdecl;
  external DavitLibraryName;
function davit_memory_get_stats(place: TDavitPlaceHandle; memory: TDavitMemory;
  stats: PDavitMemoryStats): PDavitError; cdecl; external DavitLibraryName;
function davit_memory_set_limit(place: TDavitPlaceHandle; memory: TDavitMemory; limit: TDavitLimit;
  bytes: Int64): PDavitError; cdecl; external DavitLibraryName;
function davit_memory_trim(place: TDavitPlaceHandle; flags: UInt32): PDavitError; cdecl;
  external DavitLibraryName;
function davit_memory_locate(address: Pointer; device: PDavitDeviceHandle;
  memory: PDavitMemory): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_create(place: TDavitPlaceHandle; memory: TDavitMemory; dtype: TDavitDType;
  shape: PInt64; rank: Int32; stream: TDavitStreamHandle; tensor: PDavitTensorHandle): PDavitError;
  cdecl; external DavitLibraryName;
function davit_tensor_create_like(source: TDavitTensorHandle; place: TDavitPlaceHandle;
  memory: TDavitMemory; dtype: TDavitDType; stream: TDavitStreamHandle;
  tensor: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_wrap(place: TDavitPlaceHandle; memory: TDavitMemory; address: Pointer;
  dtype: TDavitDType; shape: PInt64; strides: PInt64; rank: Int32; flags: UInt32;
  stream: TDavitStreamHandle; release: TDavitCallback; user: Pointer;
  tensor: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_set_owner_stream(tensor: TDavitTensorHandle;
  stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_get_info(tensor: TDavitTensorHandle; info: PDavitTensorInfo): PDavitError;
  cdecl; external DavitLibraryName;
function davit_tensor_free(tensor: TDavitTensorHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_tensor_borrow(tensor: TDavitTensorHandle; flags: UInt32; stream: TDavitStreamHandle;
  address: PPointer; borrow: PDavitBorrowHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_borrow_end(borrow: TDavitBorrowHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_arrow_import(schema: PArrowSchema; array_: PArrowDeviceArray; flags: UInt32;
  stream: TDavitStreamHandle; tensor: PDavitTensorHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_arrow_import_host(schema: PArrowSchema; array_: PArrowArray; flags: UInt32;
  tensor: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_arrow_import_chunks(schema: PArrowSchema; chunks: PPArrowDeviceArray;
  chunk_count: Int64; names: PPAnsiChar; column_count: Int64; place: TDavitPlaceHandle;
  flags: UInt32; stream: TDavitStreamHandle; tensors: PDavitTensorHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_arrow_import_stream(source: PArrowArrayStream;
  device_source: PArrowDeviceArrayStream; names: PPAnsiChar; column_count: Int64;
  place: TDavitPlaceHandle; flags: UInt32; stream: TDavitStreamHandle;
  tensors: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_arrow_export(tensor: TDavitTensorHandle; flags: UInt32; stream: TDavitStreamHandle;
  schema: PArrowSchema; array_: PArrowDeviceArray): PDavitError; cdecl; external DavitLibraryName;
function davit_arrow_export_host(tensor: TDavitTensorHandle; flags: UInt32; schema: PArrowSchema;
  array_: PArrowArray): PDavitError; cdecl; external DavitLibraryName;
function davit_notify(work: TDavitHandle; callback: TDavitNotifyCallback;
  user: Pointer): PDavitError; cdecl; external DavitLibraryName;
function davit_notify_cancel(callback: TDavitNotifyCallback; user: Pointer;
  count: PInt64): PDavitError; cdecl; external DavitLibraryName;
function davit_context_of(place: TDavitPlaceHandle; context: PDavitContextHandle): PDavitError;
  cdecl; external DavitLibraryName;
function davit_context_create(device: TDavitDeviceHandle;
  context: PDavitContextHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_context_adopt(backend: PAnsiChar; raw: Pointer;
  context: PDavitContextHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_context_get_info(place: TDavitPlaceHandle; info: PDavitContextInfo): PDavitError;
  cdecl; external DavitLibraryName;
function davit_context_list(device: TDavitDeviceHandle; contexts: PDavitContextHandle;
  capacity: Int64; count: PInt64): PDavitError; cdecl; external DavitLibraryName;
function davit_context_push(place: TDavitPlaceHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_context_pop: PDavitError; cdecl; external DavitLibraryName;
function davit_context_get_current(context: PDavitContextHandle; depth: PInt64): PDavitError; cdecl;
  external DavitLibraryName;
function davit_context_on_teardown(place: TDavitPlaceHandle; callback: TDavitCallback;
  user: Pointer): PDavitError; cdecl; external DavitLibraryName;
function davit_context_close(context: TDavitContextHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_tensor_copy(destination: TDavitTensorHandle; source: TDavitTensorHandle;
  flags: UInt32; stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_fill(tensor: TDavitTensorHandle; value: Pointer; value_dtype: TDavitDType;
  stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_read(tensor: TDavitTensorHandle; data: Pointer; byte_count: Int64;
  stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_write(tensor: TDavitTensorHandle; data: Pointer; byte_count: Int64;
  stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_to(source: TDavitTensorHandle; place: TDavitPlaceHandle; memory: TDavitMemory;
  dtype: TDavitDType; flags: UInt32; stream: TDavitStreamHandle;
  result: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_to_batch(sources: PDavitTensorHandle; count: Int64; place: TDavitPlaceHandle;
  memory: TDavitMemory; dtype: TDavitDType; flags: UInt32; stream: TDavitStreamHandle;
  results: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_copy_batch(destinations: PDavitTensorHandle; sources: PDavitTensorHandle;
  count: Int64; flags: UInt32; stream: TDavitStreamHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_cuda_array_import(array_: PDavitCudaArray; place: TDavitPlaceHandle; flags: UInt32;
  release: TDavitCallback; user: Pointer; tensor: PDavitTensorHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_cuda_array_export(tensor: TDavitTensorHandle; stream: TDavitStreamHandle;
  array_: PDavitCudaArray; borrow: PDavitBorrowHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_backend_get_info(index: Int32; info: PDavitBackendInfo): PDavitError; cdecl;
  external DavitLibraryName;
function davit_device_list(family: PAnsiChar; flags: UInt32; devices: PDavitDeviceHandle;
  capacity: Int64; count: PInt64): PDavitError; cdecl; external DavitLibraryName;
function davit_device_select(family: PAnsiChar; selection: TDavitSelection; number: Int64;
  device: PDavitDeviceHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_device_find(text: PAnsiChar; device: PDavitDeviceHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_device_claim(device: TDavitDeviceHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_device_unclaim(device: TDavitDeviceHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_device_set_default(device: TDavitDeviceHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_device_get_default(device: PDavitDeviceHandle; reason: PPAnsiChar): PDavitError;
  cdecl; external DavitLibraryName;
function davit_device_of(place: TDavitPlaceHandle; device: PDavitDeviceHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_device_get_info(device: TDavitDeviceHandle; info: PDavitDeviceInfo): PDavitError;
  cdecl; external DavitLibraryName;
function davit_device_get_free_bytes(device: TDavitDeviceHandle; bytes: PInt64): PDavitError; cdecl;
  external DavitLibraryName;
function davit_device_get_attribute(device: TDavitDeviceHandle; attribute: Int32;
  value: PInt64): PDavitError; cdecl; external DavitLibraryName;
function davit_device_can_access(device: TDavitDeviceHandle; peer: TDavitDeviceHandle;
  can_access: PInteger): PDavitError; cdecl; external DavitLibraryName;
function davit_log_set(callback: TDavitLogCallback; user: Pointer;
  level: TDavitLogLevel): PDavitError; cdecl; external DavitLibraryName;
function davit_report_get_counts(counts: PDavitReportCounts): PDavitError; cdecl;
  external DavitLibraryName;
function davit_report_get_text(text: PAnsiChar; capacity: Int64; length: PInt64): PDavitError;
  cdecl; external DavitLibraryName;
function davit_rng_create(place: TDavitPlaceHandle; seed: UInt64; sequence: UInt64;
  rng: PDavitRngHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_rng_create_from_entropy(place: TDavitPlaceHandle; rng: PDavitRngHandle): PDavitError;
  cdecl; external DavitLibraryName;
function davit_rng_get_default(place: TDavitPlaceHandle; rng: PDavitRngHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_rng_clone(rng: TDavitRngHandle; place: TDavitPlaceHandle;
  clone: PDavitRngHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_rng_derive(rng: TDavitRngHandle; index: UInt64; child: PDavitRngHandle): PDavitError;
  cdecl; external DavitLibraryName;
function davit_rng_reseed(rng: TDavitRngHandle; seed: UInt64): PDavitError; cdecl;
  external DavitLibraryName;
function davit_rng_get_state(rng: TDavitRngHandle; state: PDavitRngState): PDavitError; cdecl;
  external DavitLibraryName;
function davit_rng_set_state(rng: TDavitRngHandle; state: PDavitRngState): PDavitError; cdecl;
  external DavitLibraryName;
function davit_rng_skip(rng: TDavitRngHandle; words: UInt64; before: PDavitRngState): PDavitError;
  cdecl; external DavitLibraryName;
function davit_rng_take_back(rng: TDavitRngHandle; end_: PDavitRngState;
  words: UInt64): PDavitError; cdecl; external DavitLibraryName;
function davit_rng_reserve(rng: TDavitRngHandle; dtype: TDavitDType; count: Int64;
  start: PDavitRngState): PDavitError; cdecl; external DavitLibraryName;
function davit_rng_save(rng: TDavitRngHandle; bytes: PByte; capacity: Int64;
  length: PInt64): PDavitError; cdecl; external DavitLibraryName;
function davit_rng_load(place: TDavitPlaceHandle; bytes: PByte; length: Int64;
  rng: PDavitRngHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_rng_bits(rng: TDavitRngHandle; tensor: TDavitTensorHandle; shard: PDavitShard;
  stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_rng_uniform(rng: TDavitRngHandle; tensor: TDavitTensorHandle; low: Double;
  high: Double; shard: PDavitShard; stream: TDavitStreamHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_rng_normal(rng: TDavitRngHandle; tensor: TDavitTensorHandle; mean: Double;
  deviation: Double; shard: PDavitShard; stream: TDavitStreamHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_rng_integers(rng: TDavitRngHandle; tensor: TDavitTensorHandle; low: Int64;
  high: Int64; shard: PDavitShard; stream: TDavitStreamHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_rng_bernoulli(rng: TDavitRngHandle; tensor: TDavitTensorHandle; probability: Double;
  shard: PDavitShard; stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_formula_create(text: PAnsiChar; formula: PDavitFormulaHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_formula_get_info(formula: TDavitFormulaHandle; info: PDavitFormulaInfo): PDavitError;
  cdecl; external DavitLibraryName;
function davit_formula_get_argument(formula: TDavitFormulaHandle; index: Int32; name: PPAnsiChar;
  flags: PCardinal): PDavitError; cdecl; external DavitLibraryName;
function davit_formula_describe(formula: TDavitFormulaHandle; call: PDavitFormulaCall; index: Int32;
  info: PDavitTensorInfo): PDavitError; cdecl; external DavitLibraryName;
function davit_formula_run(formula: TDavitFormulaHandle; call: PDavitFormulaCall;
  results: PDavitTensorHandle; result_count: Int64): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_take(tensor: TDavitTensorHandle; indices: TDavitTensorHandle; axis: Int32;
  out_: TDavitTensorHandle; stream: TDavitStreamHandle; result: PDavitTensorHandle): PDavitError;
  cdecl; external DavitLibraryName;
function davit_distribution_get_info(index: Int32; info: PDavitDistributionInfo): PDavitError;
  cdecl; external DavitLibraryName;
function davit_distribution_get_parameter(index: Int32; parameter: Int32; name: PPAnsiChar;
  default_value: PDouble): PDavitError; cdecl; external DavitLibraryName;
function davit_rng_draw(rng: TDavitRngHandle; tensor: TDavitTensorHandle; name: PAnsiChar;
  parameters: PDavitOperand; parameter_count: Int64; shard: PDavitShard;
  stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_dlpack_import(managed: PDLManagedTensorVersioned; stream: TDavitStreamHandle;
  tensor: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_dlpack_import_legacy(managed: PDLManagedTensor; stream: TDavitStreamHandle;
  tensor: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_dlpack_import_batch(managed: PPDLManagedTensorVersioned; legacy: PPDLManagedTensor;
  count: Int64; place: TDavitPlaceHandle; stream: TDavitStreamHandle;
  tensors: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_dlpack_check_batch(device_types: PInteger; device_ids: PInteger; count: Int64;
  place: TDavitPlaceHandle; stream: TDavitStreamHandle; device: PDavitDeviceHandle): PDavitError;
  cdecl; external DavitLibraryName;
function davit_dlpack_export(tensor: TDavitTensorHandle; flags: UInt32; stream: TDavitStreamHandle;
  managed: PPDLManagedTensorVersioned): PDavitError; cdecl; external DavitLibraryName;
function davit_dlpack_export_legacy(tensor: TDavitTensorHandle; flags: UInt32;
  stream: TDavitStreamHandle; managed: PPDLManagedTensor): PDavitError; cdecl;
  external DavitLibraryName;
function davit_dlpack_get_device(tensor: TDavitTensorHandle; device_type: PInteger;
  device_id: PInteger): PDavitError; cdecl; external DavitLibraryName;
function davit_event_record(place: TDavitPlaceHandle; flags: UInt32;
  event: PDavitEventHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_event_get_elapsed(start: TDavitEventHandle; end_: TDavitEventHandle;
  seconds: PDouble): PDavitError; cdecl; external DavitLibraryName;
function davit_event_get_raw(event: TDavitEventHandle; raw: PPointer): PDavitError; cdecl;
  external DavitLibraryName;
function davit_graph_begin(place: TDavitPlaceHandle; graph: PDavitGraphHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_graph_end(graph: TDavitGraphHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_graph_launch(graph: TDavitGraphHandle; stream: TDavitStreamHandle): PDavitError;
  cdecl; external DavitLibraryName;
function davit_is_in_graph(handle: TDavitHandle; is_in_graph: PInteger): PDavitError; cdecl;
  external DavitLibraryName;
function davit_gl_get_context(context: PDavitContextHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_gl_register_buffer(place: TDavitPlaceHandle; buffer: UInt32; flags: UInt32;
  resource: PDavitGraphicsHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_gl_register_texture(place: TDavitPlaceHandle; texture: UInt32; target: UInt32;
  resource: PDavitGraphicsHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_graphics_get_info(resource: TDavitGraphicsHandle;
  info: PDavitGraphicsInfo): PDavitError; cdecl; external DavitLibraryName;
function davit_graphics_map(resource: TDavitGraphicsHandle; dtype: TDavitDType;
  stream: TDavitStreamHandle; tensor: PDavitTensorHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_graphics_unmap(resource: TDavitGraphicsHandle;
  stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_graphics_write_texture(resource: TDavitGraphicsHandle; source: TDavitTensorHandle;
  stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_graphics_read_texture(resource: TDavitGraphicsHandle;
  destination: TDavitTensorHandle; stream: TDavitStreamHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_graphics_unregister(resource: TDavitGraphicsHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_module_compile(place: TDavitPlaceHandle; source: PAnsiChar; file_name: PAnsiChar;
  options: PPAnsiChar; option_count: Int64; names: PPAnsiChar; name_count: Int64;
  module: PDavitModuleHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_module_load(place: TDavitPlaceHandle; image: PByte; length: Int64;
  module: PDavitModuleHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_module_load_file(place: TDavitPlaceHandle; path: PAnsiChar;
  module: PDavitModuleHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_module_get_log(module: TDavitModuleHandle; text: PAnsiChar; capacity: Int64;
  length: PInt64): PDavitError; cdecl; external DavitLibraryName;
function davit_module_get_image(module: TDavitModuleHandle; image: PByte; capacity: Int64;
  length: PInt64): PDavitError; cdecl; external DavitLibraryName;
function davit_module_get_kernel(module: TDavitModuleHandle; name: PAnsiChar;
  kernel: PDavitKernelHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_module_get_variable(module: TDavitModuleHandle; name: PAnsiChar; dtype: TDavitDType;
  tensor: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_kernel_get_info(kernel: TDavitKernelHandle; info: PDavitKernelInfo): PDavitError;
  cdecl; external DavitLibraryName;
function davit_kernel_suggest_shape(kernel: TDavitKernelHandle; count: Int64; shared_bytes: Int64;
  shape: PDavitLaunchShape): PDavitError; cdecl; external DavitLibraryName;
function davit_launch_shape_clamp(place: TDavitPlaceHandle; wanted: PDavitLaunchShape;
  clamped: PDavitLaunchShape): PDavitError; cdecl; external DavitLibraryName;
function davit_kernel_launch(kernel: TDavitKernelHandle; shape: PDavitLaunchShape;
  arguments: PDavitArgument; argument_count: Int64; stream: TDavitStreamHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_shared_create(place: TDavitPlaceHandle; dtype: TDavitDType; shape: PInt64;
  rank: Int32; flags: UInt32; tensor: PDavitTensorHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_tensor_share(source: TDavitTensorHandle; place: TDavitPlaceHandle; flags: UInt32;
  stream: TDavitStreamHandle; tensor: PDavitTensorHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_shared_send(tensor: TDavitTensorHandle; socket: Int32; flags: UInt32;
  stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_shared_receive(socket: Int32; place: TDavitPlaceHandle;
  tensor: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_shared_export(tensor: TDavitTensorHandle; flags: UInt32; stream: TDavitStreamHandle;
  description: PByte; size: Int64; descriptor: PInteger): PDavitError; cdecl;
  external DavitLibraryName;
function davit_shared_import(description: PByte; size: Int64; descriptor: Int32;
  place: TDavitPlaceHandle; tensor: PDavitTensorHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_ipc_export(tensor: TDavitTensorHandle; stream: TDavitStreamHandle; handle: PByte;
  size: Int64; offset: PInt64): PDavitError; cdecl; external DavitLibraryName;
function davit_ipc_import(handle: PByte; size: Int64; offset: Int64; place: TDavitPlaceHandle;
  dtype: TDavitDType; shape: PInt64; strides: PInt64; rank: Int32; flags: UInt32;
  tensor: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_sparse_check(sparse: PDavitSparse; flags: UInt32;
  stream: TDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_sparse_get_info(sparse: PDavitSparse; info: PDavitSparseInfo): PDavitError; cdecl;
  external DavitLibraryName;
function davit_sparse_to(source: PDavitSparse; place: TDavitPlaceHandle; memory: TDavitMemory;
  dtype: TDavitDType; index_dtype: TDavitDType; flags: UInt32; stream: TDavitStreamHandle;
  values: PDavitTensorHandle; rows: PDavitTensorHandle; columns: PDavitTensorHandle): PDavitError;
  cdecl; external DavitLibraryName;
function davit_sparse_free(sparse: PDavitSparse): PDavitError; cdecl; external DavitLibraryName;
function davit_stream_create(place: TDavitPlaceHandle; priority: Int32;
  stream: PDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_stream_adopt(place: TDavitPlaceHandle; raw: Pointer;
  stream: PDavitStreamHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_stream_get_info(stream: TDavitStreamHandle; info: PDavitStreamInfo): PDavitError;
  cdecl; external DavitLibraryName;
function davit_stream_wait(stream: TDavitStreamHandle; after: TDavitHandle): PDavitError; cdecl;
  external DavitLibraryName;
function davit_threads_set(count: Int32): PDavitError; cdecl; external DavitLibraryName;
function davit_threads_get(count: PInteger): PDavitError; cdecl; external DavitLibraryName;
function davit_version_number: Int32; cdecl; external DavitLibraryName;
function davit_version_text: PAnsiChar; cdecl; external DavitLibraryName;
function davit_tensor_slice(tensor: TDavitTensorHandle; axis: Int32; start: Int64; stop: Int64;
  step: Int64; view: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_index(tensor: TDavitTensorHandle; axis: Int32; index: Int64;
  view: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_permute(tensor: TDavitTensorHandle; axes: PInteger; rank: Int32;
  view: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_reshape(tensor: TDavitTensorHandle; shape: PInt64; rank: Int32;
  view: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_broadcast(tensor: TDavitTensorHandle; shape: PInt64; rank: Int32;
  view: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_reinterpret(tensor: TDavitTensorHandle; dtype: TDavitDType;
  view: PDavitTensorHandle): PDavitError; cdecl; external DavitLibraryName;
function davit_tensor_view(tensor: TDavitTensorHandle; shape: PInt64; strides: PInt64; rank: Int32;
  offset: Int64; flags: UInt32; view: PDavitTensorHandle): PDavitError; cdecl;
  external DavitLibraryName;

{$ENDIF}

implementation

{$IF DEFINED(FPC) AND DEFINED(UNIX)}
  // Starts and ends the program as C does.
  {$LINKLIB c}
{$IFEND}

{$IFDEF DAVIT_DYNAMIC}
procedure DavitVisitImports(AVisit: TDavitImportVisitor);
begin
  AVisit(davit_error_code, 'davit_error_code');
  AVisit(davit_error_message, 'davit_error_message');
  AVisit(davit_error_driver_code, 'davit_error_driver_code');
  AVisit(davit_error_free, 'davit_error_free');
  AVisit(davit_code_name, 'davit_code_name');
  AVisit(davit_dtype_get_name, 'davit_dtype_get_name');
  AVisit(davit_dtype_parse, 'davit_dtype_parse');
  AVisit(davit_release, 'davit_release');
  AVisit(davit_synchronize, 'davit_synchronize');
  AVisit(davit_query, 'davit_query');
  AVisit(davit_memory_get_stats, 'davit_memory_get_stats');
  AVisit(davit_memory_set_limit, 'davit_memory_set_limit');
  AVisit(davit_memory_trim, 'davit_memory_trim');
  AVisit(davit_memory_locate, 'davit_memory_locate');
  AVisit(davit_tensor_create, 'davit_tensor_create');
  AVisit(davit_tensor_create_like, 'davit_tensor_create_like');
  AVisit(davit_tensor_wrap, 'davit_tensor_wrap');
  AVisit(davit_tensor_set_owner_stream, 'davit_tensor_set_owner_stream');
  AVisit(davit_tensor_get_info, 'davit_tensor_get_info');
  AVisit(davit_tensor_free, 'davit_tensor_free');
  AVisit(davit_tensor_borrow, 'davit_tensor_borrow');
  AVisit(davit_borrow_end, 'davit_borrow_end');
  AVisit(davit_arrow_import, 'davit_arrow_import');
  AVisit(davit_arrow_import_host, 'davit_arrow_import_host');
  AVisit(davit_arrow_import_chunks, 'davit_arrow_import_chunks');
  AVisit(davit_arrow_import_stream, 'davit_arrow_import_stream');
  AVisit(davit_arrow_export, 'davit_arrow_export');
  AVisit(davit_arrow_export_host, 'davit_arrow_export_host');
  AVisit(davit_notify, 'davit_notify');
  AVisit(davit_notify_cancel, 'davit_notify_cancel');
  AVisit(davit_context_of, 'davit_context_of');
  AVisit(davit_context_create, 'davit_context_create');
  AVisit(davit_context_adopt, 'davit_context_adopt');
  AVisit(davit_context_get_info, 'davit_context_get_info');
  AVisit(davit_context_list, 'davit_context_list');
  AVisit(davit_context_push, 'davit_context_push');
  AVisit(davit_context_pop, 'davit_context_pop');
  AVisit(davit_context_get_current, 'davit_context_get_current');
  AVisit(davit_context_on_teardown, 'davit_context_on_teardown');
  AVisit(davit_context_close, 'davit_context_close');
  AVisit(davit_tensor_copy, 'davit_tensor_copy');
  AVisit(davit_tensor_fill, 'davit_tensor_fill');
  AVisit(davit_tensor_read, 'davit_tensor_read');
  AVisit(davit_tensor_write, 'davit_tensor_write');
  AVisit(davit_tensor_to, 'davit_tensor_to');
  AVisit(davit_tensor_to_batch, 'davit_tensor_to_batch');
  AVisit(davit_tensor_copy_batch, 'davit_tensor_copy_batch');
  AVisit(davit_cuda_array_import, 'davit_cuda_array_import');
  AVisit(davit_cuda_array_export, 'davit_cuda_array_export');
  AVisit(davit_backend_get_info, 'davit_backend_get_info');
  AVisit(davit_device_list, 'davit_device_list');
  AVisit(davit_device_select, 'davit_device_select');
  AVisit(davit_device_find, 'davit_device_find');
  AVisit(davit_device_claim, 'davit_device_claim');
  AVisit(davit_device_unclaim, 'davit_device_unclaim');
  AVisit(davit_device_set_default, 'davit_device_set_default');
  AVisit(davit_device_get_default, 'davit_device_get_default');
  AVisit(davit_device_of, 'davit_device_of');
  AVisit(davit_device_get_info, 'davit_device_get_info');
  AVisit(davit_device_get_free_bytes, 'davit_device_get_free_bytes');
  AVisit(davit_device_get_attribute, 'davit_device_get_attribute');
  AVisit(davit_device_can_access, 'davit_device_can_access');
  AVisit(davit_log_set, 'davit_log_set');
  AVisit(davit_report_get_counts, 'davit_report_get_counts');
  AVisit(davit_report_get_text, 'davit_report_get_text');
  AVisit(davit_rng_create, 'davit_rng_create');
  AVisit(davit_rng_create_from_entropy, 'davit_rng_create_from_entropy');
  AVisit(davit_rng_get_default, 'davit_rng_get_default');
  AVisit(davit_rng_clone, 'davit_rng_clone');
  AVisit(davit_rng_derive, 'davit_rng_derive');
  AVisit(davit_rng_reseed, 'davit_rng_reseed');
  AVisit(davit_rng_get_state, 'davit_rng_get_state');
  AVisit(davit_rng_set_state, 'davit_rng_set_state');
  AVisit(davit_rng_skip, 'davit_rng_skip');
  AVisit(davit_rng_take_back, 'davit_rng_take_back');
  AVisit(davit_rng_reserve, 'davit_rng_reserve');
  AVisit(davit_rng_save, 'davit_rng_save');
  AVisit(davit_rng_load, 'davit_rng_load');
  AVisit(davit_rng_bits, 'davit_rng_bits');
  AVisit(davit_rng_uniform, 'davit_rng_uniform');
  AVisit(davit_rng_normal, 'davit_rng_normal');
  AVisit(davit_rng_integers, 'davit_rng_integers');
  AVisit(davit_rng_bernoulli, 'davit_rng_bernoulli');
  AVisit(davit_formula_create, 'davit_formula_create');
  AVisit(davit_formula_get_info, 'davit_formula_get_info');
  AVisit(davit_formula_get_argument, 'davit_formula_get_argument');
  AVisit(davit_formula_describe, 'davit_formula_describe');
  AVisit(davit_formula_run, 'davit_formula_run');
  AVisit(davit_tensor_take, 'davit_tensor_take');
  AVisit(davit_distribution_get_info, 'davit_distribution_get_info');
  AVisit(davit_distribution_get_parameter, 'davit_distribution_get_parameter');
  AVisit(davit_rng_draw, 'davit_rng_draw');
  AVisit(davit_dlpack_import, 'davit_dlpack_import');
  AVisit(davit_dlpack_import_legacy, 'davit_dlpack_import_legacy');
  AVisit(davit_dlpack_import_batch, 'davit_dlpack_import_batch');
  AVisit(davit_dlpack_check_batch, 'davit_dlpack_check_batch');
  AVisit(davit_dlpack_export, 'davit_dlpack_export');
  AVisit(davit_dlpack_export_legacy, 'davit_dlpack_export_legacy');
  AVisit(davit_dlpack_get_device, 'davit_dlpack_get_device');
  AVisit(davit_event_record, 'davit_event_record');
  AVisit(davit_event_get_elapsed, 'davit_event_get_elapsed');
  AVisit(davit_event_get_raw, 'davit_event_get_raw');
  AVisit(davit_graph_begin, 'davit_graph_begin');
  AVisit(davit_graph_end, 'davit_graph_end');
  AVisit(davit_graph_launch, 'davit_graph_launch');
  AVisit(davit_is_in_graph, 'davit_is_in_graph');
  AVisit(davit_gl_get_context, 'davit_gl_get_context');
  AVisit(davit_gl_register_buffer, 'davit_gl_register_buffer');
  AVisit(davit_gl_register_texture, 'davit_gl_register_texture');
  AVisit(davit_graphics_get_info, 'davit_graphics_get_info');
  AVisit(davit_graphics_map, 'davit_graphics_map');
  AVisit(davit_graphics_unmap, 'davit_graphics_unmap');
  AVisit(davit_graphics_write_texture, 'davit_graphics_write_texture');
  AVisit(davit_graphics_read_texture, 'davit_graphics_read_texture');
  AVisit(davit_graphics_unregister, 'davit_graphics_unregister');
  AVisit(davit_module_compile, 'davit_module_compile');
  AVisit(davit_module_load, 'davit_module_load');
  AVisit(davit_module_load_file, 'davit_module_load_file');
  AVisit(davit_module_get_log, 'davit_module_get_log');
  AVisit(davit_module_get_image, 'davit_module_get_image');
  AVisit(davit_module_get_kernel, 'davit_module_get_kernel');
  AVisit(davit_module_get_variable, 'davit_module_get_variable');
  AVisit(davit_kernel_get_info, 'davit_kernel_get_info');
  AVisit(davit_kernel_suggest_shape, 'davit_kernel_suggest_shape');
  AVisit(davit_launch_shape_clamp, 'davit_launch_shape_clamp');
  AVisit(davit_kernel_launch, 'davit_kernel_launch');
  AVisit(davit_shared_create, 'davit_shared_create');
  AVisit(davit_tensor_share, 'davit_tensor_share');
  AVisit(davit_shared_send, 'davit_shared_send');
  AVisit(davit_shared_receive, 'davit_shared_receive');
  AVisit(davit_shared_export, 'davit_shared_export');
  AVisit(davit_shared_import, 'davit_shared_import');
  AVisit(davit_ipc_export, 'davit_ipc_export');
  AVisit(davit_ipc_import, 'davit_ipc_import');
  AVisit(davit_sparse_check, 'davit_sparse_check');
  AVisit(davit_sparse_get_info, 'davit_sparse_get_info');
  AVisit(davit_sparse_to, 'davit_sparse_to');
  AVisit(davit_sparse_free, 'davit_sparse_free');
  AVisit(davit_stream_create, 'davit_stream_create');
  AVisit(davit_stream_adopt, 'davit_stream_adopt');
  AVisit(davit_stream_get_info, 'davit_stream_get_info');
  AVisit(davit_stream_wait, 'davit_stream_wait');
  AVisit(davit_threads_set, 'davit_threads_set');
  AVisit(davit_threads_get, 'davit_threads_get');
  AVisit(davit_version_number, 'davit_version_number');
  AVisit(davit_version_text, 'davit_version_text');
  AVisit(davit_tensor_slice, 'davit_tensor_slice');
  AVisit(davit_tensor_index, 'davit_tensor_index');
  AVisit(davit_tensor_permute, 'davit_tensor_permute');
  AVisit(davit_tensor_reshape, 'davit_tensor_reshape');
  AVisit(davit_tensor_broadcast, 'davit_tensor_broadcast');
  AVisit(davit_tensor_reinterpret, 'davit_tensor_reinterpret');
  AVisit(davit_tensor_view, 'davit_tensor_view');
end;
{$ENDIF}

end.
