// Generated from include/davit by ./dev generate. Do not edit.
//
// Each function of the C ABI, checked: it loads the library if need be, raises EDavitError, returns
// what C writes through pointers, and takes strings, sets and arrays. Where C may be given NULL for
// one, an empty string or array stands for that. Handles are the caller's to release, as in C.
unit Davit.Calls;

{$I davit.inc}

interface

uses
  SysUtils, Davit.Raw;

type
  TDavitHandles = array of TDavitHandle;

// A code's name, such as "OUT_OF_MEMORY", or "UNKNOWN".
// Ownership: the text lives as long as the process. Ordering: none. Errors: none.
function DavitCodeName(ACode: TDavitCode): string;

// A type's name: "float32", "float8_e4m3fn", or with lanes "float4_e2m1fnx2".
// Ownership: the text lives as long as the process. Ordering: none.
// Errors: UNSUPPORTED if DLPack has no such type.
function DavitDTypeGetName(ADType: TDavitDType): string;

// The type with this name, in any case and with any space around it.
// Short names work too: "f32", "bf16", "i64", and safetensors' "U8" and "F8_E4M3" (float8_e4m3fn).
// Only "i8" and "u8" in lower case are refused, since to NumPy they have 64 bits.
// Ownership: none passes. Ordering: none. Errors: INVALID_ARGUMENT for an unknown name.
function DavitDTypeParse(const AName: string): TDavitDType;

// Gives up a handle. Children keep their parents alive, so any order and any thread will do.
// Ownership: takes the handle. Releasing 0 or a device does nothing.
// Ordering: does not wait for the GPU; memory in use goes when its work is done. The exception is
// the last hold on an adopted context: see davit_context_adopt.
// Errors: INVALID_HANDLE if it was already released, freed or closed.
procedure DavitRelease(AHandle: TDavitHandle);

// Waits for an event, for a stream's work, for the work that Davit queued on a tensor, or for all
// work in the context that any other handle names. 0 waits for every context that Davit has open.
// Ownership: none passes. Runs the release callbacks that the wait has made due.
// Ordering: blocks. Waiting for a whole context ruins a graph capture under way in it.
// Errors: DEVICE_FAULT if the work faulted.
procedure DavitSynchronize(AHandle: TDavitHandle);

// Tells whether davit_synchronize on an event, stream or tensor would return at once.
// Ownership: none passes. Ordering: does not wait. Errors: DEVICE_FAULT if the work faulted.
function DavitQuery(AHandle: TDavitHandle): Int32;

// Reads a context's account of one kind of memory.
// Ownership: none passes. Ordering: does not wait.
// Errors: UNSUPPORTED if the context has no such memory.
function DavitMemoryGetStats(APlace: TDavitPlaceHandle; AMemory: TDavitMemory): TDavitMemoryStats;

// Sets a limit on one kind of memory in a context. What is already in use stays. In a CPU context,
// a limit on a GPU's kind of memory does nothing.
// Ownership: none passes. Ordering: does not wait.
// Errors: INVALID_ARGUMENT if bytes is negative; UNSUPPORTED if the context has no such memory.
procedure DavitMemorySetLimit(APlace: TDavitPlaceHandle; AMemory: TDavitMemory; ALimit: TDavitLimit;
  ABytes: Int64);

// Hands all unused memory back to the system, transfer buffers included.
// Ownership: none passes. Runs every release callback that is due.
// Ordering: waits for all work in the context, and ruins a graph capture under way in it.
// Errors: DEVICE_FAULT if that work faulted.
// APlace: 0 trims every context that Davit has open.
// AFlags: davit_trim_flags.
procedure DavitMemoryTrim(APlace: TDavitPlaceHandle; AFlags: TDavitTrimFlags);

// Tells which device and kind of memory an address belongs to. One that no GPU driver knows is host
// memory on the CPU. Opens the driver, and creates no context.
// Ownership: none passes; the address is not read. Ordering: none.
// Errors: FORKED in a child that cannot ask its parent's driver.
procedure DavitMemoryLocate(AAddress: Pointer; out ADevice: TDavitDeviceHandle;
  out AMemory: TDavitMemory);

// Creates a contiguous tensor, aligned to 256 bytes, whose values are not set.
// Ownership: the caller releases it.
// Ordering: usable on any stream at once, and cheapest on `stream`. Waits if memory is short, and
// may wait for pinned or managed memory, or if over 256 MiB of released memory is still busy.
// Errors: INVALID_ARGUMENT for a negative rank or extent; LIMIT past DAVIT_MAX_RANK or 63 bits;
// OUT_OF_MEMORY with the sizes; UNSUPPORTED for an unknown dtype or memory that the context lacks;
// CONTEXT_MISMATCH if the stream is another context's.
// AShape: May be NULL if rank is 0, here and in every call.
function DavitTensorCreate(APlace: TDavitPlaceHandle; AMemory: TDavitMemory; ADType: TDavitDType;
  const AShape: array of Int64; AStream: TDavitStreamHandle): TDavitTensorHandle;

// Creates a tensor of the source's shape, and of its axis order if it has no gaps.
// Ownership, ordering and errors: as davit_tensor_create.
// APlace: 0 is the source's context, even inside a push, and then the default memory is the
// source's kind.
// ADType: DAVIT_DTYPE_SAME is the source's.
function DavitTensorCreateLike(ASource: TDavitTensorHandle; APlace: TDavitPlaceHandle;
  AMemory: TDavitMemory; ADType: TDavitDType; AStream: TDavitStreamHandle): TDavitTensorHandle;

// Makes a tensor of memory that the caller owns, with no copy.
// Ownership: the caller releases the tensor. `release` runs exactly once when Davit is done with
// the memory: in the last release if no work is pending, else in a later call, at the latest in a
// synchronize or trim of the context, or in another thread's call that got to it first and may
// still be running. After a failure it never runs.
// Ordering: the data is taken to be ready once all that `stream` now holds is done. May wait if
// over 256 MiB of released memory is still busy, as may every import.
// Errors: as davit_tensor_create; INVALID_ARGUMENT if the address is NULL with elements, not
// aligned to the type, or not that kind of memory; CONTEXT_MISMATCH if it is not in `place`.
// APlace: 0 takes the context from the address.
// AMemory: DAVIT_MEMORY_HOST opens no driver. The default asks davit_memory_locate. Managed memory
// may be given as device memory.
// AAddress: The first element.
// AStrides: In elements, of any sign. NULL is row-major.
// AFlags: davit_tensor_flags.
// Unsafe: it trusts a raw address.
function DavitTensorWrap(APlace: TDavitPlaceHandle; AMemory: TDavitMemory; AAddress: Pointer;
  ADType: TDavitDType; const AShape: array of Int64; const AStrides: array of Int64;
  AFlags: TDavitTensorFlags; AStream: TDavitStreamHandle; ARelease: TDavitCallback;
  AUser: Pointer): TDavitTensorHandle;

// Says that the owner of an imported tensor's device memory reuses it only in the order of one
// stream, as the allocators of PyTorch and CuPy do. For any other tensor, and for the per-thread
// stream, it does nothing.
// Ownership: if Davit has worked on the memory on that stream alone, the last release runs the
// owner's callback or deleter at once, while the work may still be queued.
// Ordering: none; the stream is never touched, and need not live. Errors: CONTEXT_MISMATCH.
// Unsafe: it trusts a raw address.
procedure DavitTensorSetOwnerStream(ATensor: TDavitTensorHandle; AStream: TDavitStreamHandle);

// Describes a tensor.
// Ownership: none passes. Ordering: none. Errors: no others.
function DavitTensorGetInfo(ATensor: TDavitTensorHandle): TDavitTensorInfo;

// Frees a tensor's storage early, without waiting for the handles of its views to be released.
// Ownership: takes this handle and makes every other tensor handle of the storage stale. The memory
// goes when running calls, queued work, exports and borrows are done with it.
// Ordering: as davit_release. Errors: no others.
procedure DavitTensorFree(ATensor: TDavitTensorHandle);

// Lends a tensor's address to the caller's own work on a stream, or to the host.
// Ownership: the memory stays valid until the caller passes the borrow to davit_borrow_end. One
// that is only released leaves its work unknown, so the memory later goes through quarantine.
// Ordering: `stream` waits for Davit's work on the tensor; with DAVIT_BORROW_HOST, or on the CPU,
// the call does. Davit's later work is ordered after the borrower's only once the borrow has ended.
// Errors: READ_ONLY; UNSUPPORTED on the host unless is_host_accessible; CONTEXT_MISMATCH.
// AFlags: davit_borrow_flags.
procedure DavitTensorBorrow(ATensor: TDavitTensorHandle; AFlags: TDavitBorrowFlags;
  AStream: TDavitStreamHandle; out AAddress: Pointer; out ABorrow: TDavitBorrowHandle);

// Ends a borrow. A foreign stream must still exist, and for a per-thread stream this must be the
// thread that borrowed.
// Ownership: takes the borrow, even if the driver fails.
// Ordering: all that the stream now holds counts as work on the tensor. Does not wait.
// Errors: no others.
procedure DavitBorrowEnd(ABorrow: TDavitBorrowHandle);

// Imports a column of integers, floats or booleans as a read-only tensor whose first axis is the
// rows. Each level of lists adds an axis, and arrow.fixed_shape_tensor adds its own in their
// logical order. The lists of one level must be equally long. The context of GPU memory comes from
// its address.
// Ownership: the schema is only read. On success the array is moved out, which leaves its `release`
// NULL, and Davit releases it as davit_tensor_wrap calls its callback. After any failure it is
// untouched and still the caller's.
// Ordering: `stream` waits for sync_event, and Davit's work on the tensor follows that. The call
// itself waits only to make a copy, to read the offsets of lists whose size is not fixed, or to
// count the nulls of a bitmap whose count is not given.
// Errors: UNSUPPORTED for nulls, lists of unequal length, any other type or device, or bit-packed
// booleans with no copy allowed; INVALID_ARGUMENT for misaligned values with no copy allowed, or a
// released or malformed array or schema; CAPTURING; as davit_tensor_wrap.
// AFlags: davit_arrow_flags.
// Unsafe: it trusts a raw address.
function DavitArrowImport(const ASchema: TArrowSchema; AArray: PArrowDeviceArray;
  AFlags: TDavitArrowFlags; AStream: TDavitStreamHandle): TDavitTensorHandle;

// Imports a plain ArrowArray, which is in host memory.
// Ownership and errors: as davit_arrow_import. Ordering: none.
// AFlags: davit_arrow_flags.
// Unsafe: it trusts a raw address.
function DavitArrowImportHost(const ASchema: TArrowSchema; AArray: PArrowArray;
  AFlags: TDavitArrowFlags): TDavitTensorHandle;

// Imports named columns of a table, each as davit_arrow_import would. A table has a struct for its
// schema, and each chunk is a record batch. Columns that are not named may be of any type. Any
// other schema is one column, which answers to its own name and to "".
// A column whose rows are all in one chunk is shared. Several chunks are joined, by one copy
// straight to the place, and no chunks give no rows. Whatever the chunking, a result is read-only
// unless it has moved to another context or kind of memory.
// Ownership: the schema is only read, and the caller releases each tensor. On success every chunk
// is moved out, and is released once no tensor shares any part of it. After any failure all are
// untouched and still the caller's, and there are no tensors.
// Ordering: as davit_arrow_import, and for a copy as davit_tensor_to.
// Errors: as davit_arrow_import and davit_tensor_to, naming the column. INVALID_ARGUMENT for a name
// that no column has, or that several have; UNSUPPORTED for a copy that is not allowed.
// APlace: 0 leaves the data where its first rows are. With no chunks that is the stream's context,
// or else the CPU.
// AFlags: davit_arrow_flags.
// AStream: Of the data's context or the place's.
// Unsafe: it trusts a raw address.
function DavitArrowImportChunks(const ASchema: TArrowSchema;
  const AChunks: array of PArrowDeviceArray; const ANames: array of string;
  APlace: TDavitPlaceHandle; AFlags: TDavitArrowFlags; AStream: TDavitStreamHandle): TDavitHandles;

// Reads a stream of chunks to its end, and imports them as davit_arrow_import_chunks does. Give
// either `source` or `device_source`. Its callbacks run on the calling thread, and may call Davit.
// Ownership: the source stays the caller's to release, and the tensors outlive it. After any
// failure it still yields every chunk: if some had been read, the struct now holds a stream that
// gives those again, and then the rest, or else the original's failure each time it is asked.
// Ordering: as davit_arrow_import_chunks.
// Errors: if the source fails, INVALID_ARGUMENT with its message, or OUT_OF_MEMORY for ENOMEM; as
// davit_arrow_import_chunks. A column's name or type is refused before any chunk is read.
// AFlags: davit_arrow_flags.
// AStream: Of the data's context or the place's.
// Unsafe: it trusts a raw address.
function DavitArrowImportStream(ASource: PArrowArrayStream; ADeviceSource: PArrowDeviceArrayStream;
  const ANames: array of string; APlace: TDavitPlaceHandle; AFlags: TDavitArrowFlags;
  AStream: TDavitStreamHandle): TDavitHandles;

// Exports one axis as a primitive array, and more as arrow.fixed_shape_tensor with the first axis
// as its rows. Booleans are arrow.bool8. To be shared, the tensor must be row-major with no gaps.
// Ownership: the consumer releases each struct once, from any thread. The memory and sync_event
// stay until the array is released, and GPU memory then goes through quarantine. Arrow's data does
// not change, so do not write to the tensor meanwhile.
// Ordering: `stream` waits for Davit's work on the tensor, and sync_event is recorded there; it is
// NULL on the CPU. For pinned or managed memory the call waits too.
// Errors: UNSUPPORTED for rank 0, a type that Arrow lacks, or a layout that needs a copy; LIMIT for
// a row of 2^31 elements or more; CONTEXT_MISMATCH; CAPTURING.
// AFlags: davit_arrow_flags.
procedure DavitArrowExport(ATensor: TDavitTensorHandle; AFlags: TDavitArrowFlags;
  AStream: TDavitStreamHandle; out ASchema: TArrowSchema; out AArray: TArrowDeviceArray);

// Exports host, pinned or managed memory as a plain ArrowArray.
// Ownership: as davit_arrow_export. Ordering: waits for Davit's work on the tensor.
// Errors: UNSUPPORTED for memory that the host cannot reach; as davit_arrow_export.
// AFlags: davit_arrow_flags.
procedure DavitArrowExportHost(ATensor: TDavitTensorHandle; AFlags: TDavitArrowFlags;
  out ASchema: TArrowSchema; out AArray: TArrowArray);

// Has a function called once, when the work that davit_synchronize would now wait for on an event,
// a stream or a tensor has finished or failed.
// If the work is done already, as on the CPU, the function runs on this thread before the call
// returns, as a davit_callback does. Else it runs on a thread of Davit's, which calls one such
// function at a time, so keep it short. Releasing the handle or closing its context does not stop
// it. It does not run if this call fails, in a forked child, or once the process is exiting.
// Ownership: `user` stays the caller's, and must last until the function has run or is cancelled.
// Ordering: does not wait, and later work does not wait for the function. Letting go of an adopted
// context waits for the work, even after a cancel.
// Errors: CAPTURING for a stream that is being captured, and the capture goes on; DEVICE_FAULT if
// the work has faulted already; OUT_OF_MEMORY if the system refuses a thread.
// AWork: An event, a stream or a tensor.
// Unsafe: it trusts a raw address.
procedure DavitNotify(AWork: TDavitHandle; ACallback: TDavitNotifyCallback; AUser: Pointer);

// Withdraws each davit_notify of this function and `user` that has yet to call it. The work goes
// on. Afterwards `user` may be freed, and the function's code unloaded.
// Ownership: none passes.
// Ordering: waits for such a call that is under way, so hold no lock that it takes. Inside any
// davit_notify_callback it does not wait. Errors: no others.
// Unsafe: it trusts a raw address.
function DavitNotifyCancel(ACallback: TDavitNotifyCallback; AUser: Pointer): Int64;

// The context that a place names. For a device that is its primary context, started if need be.
// Ownership: the caller releases the new handle. Ordering: makes nothing current.
// Errors: UNAVAILABLE if the driver forbids the device (one that is only too old for the kernels
// opens, and refuses those with UNSUPPORTED); CLOSED if the innermost pushed context is.
function DavitContextOf(APlace: TDavitPlaceHandle): TDavitContextHandle;

// Creates a private context, current on no thread and usable from any.
// Ownership: the caller closes or releases it. Destroying a context can block, so one that is only
// released goes in the next synchronize, trim, close or create.
// Ordering: may wait for released contexts. Errors: UNAVAILABLE if the device cannot be used.
function DavitContextCreate(ADevice: TDavitDeviceHandle): TDavitContextHandle;

// Adopts another library's context. A primary context, or one that Davit already knows, gives that
// same context.
// Ownership: the caller closes or releases the handle. The owner keeps the raw context alive until
// nothing of Davit's is left in it: after a close, no export, borrow or push; after a release, no
// handle of any kind either.
// Ordering: makes nothing current. Since the owner may destroy it next, the call that drops the
// last hold on an adopted context hands everything back. It may then block, and ruin a capture, if
// there are teardown callbacks, transfer buffers, modules, OpenGL resources, or memory that cannot
// be freed in stream order.
// Errors: INVALID_ARGUMENT if raw is NULL and no context is current; UNAVAILABLE with no driver;
// UNSUPPORTED for "cpu".
// ABackend: "cuda".
// ARaw: A CUcontext, or NULL for the one current on this thread.
// Unsafe: it trusts a raw address.
function DavitContextAdopt(const ABackend: string; ARaw: Pointer): TDavitContextHandle;

// Describes the context that a place names.
// Ownership: the raw handle is lent while the context lives. Ordering: none.
// Errors: as davit_context_of.
function DavitContextGetInfo(APlace: TDavitPlaceHandle): TDavitContextInfo;

// Lists the contexts that Davit has open on a device, oldest first.
// Ownership: the caller releases each handle written. Ordering: none. Errors: no others.
function DavitContextList(ADevice: TDavitDeviceHandle): TDavitHandles;

// Makes a context current on this thread, for Davit's placement rule and for the driver. A CPU
// context leaves the driver's current context alone.
// Ownership: the stack keeps the context alive until the pop. Ordering: pop on the same thread.
// Errors: LIMIT past DAVIT_MAX_PUSH_DEPTH; those of davit_context_of.
procedure DavitContextPush(APlace: TDavitPlaceHandle);

// Undoes this thread's latest push.
// Ownership: drops the stack's hold. Ordering: none.
// Errors: STACK_EMPTY; STACK_SWAPPED if other code left another context current. Every error but
// STACK_EMPTY still pops.
procedure DavitContextPop;

// This thread's innermost pushed context, and how many are pushed.
// Ownership: the caller releases the new handle. Ordering: none.
// Errors: CLOSED if the context is asked for and has been closed.
procedure DavitContextGetCurrent(out AContext: TDavitContextHandle; out ADepth: Int64);

// Registers a function to run once, with the context current, when the context is closed or goes
// away. The newest runs first. None runs at process exit.
// Ownership: `user` stays the caller's and must outlive the callback. Ordering: none.
// Errors: CLOSED.
// Unsafe: it trusts a raw address.
procedure DavitContextOnTeardown(APlace: TDavitPlaceHandle; ACallback: TDavitCallback;
  AUser: Pointer);

// Closes a private or adopted context: waits for its work, runs its teardown callbacks, then
// releases every handle in it but borrows, newest first.
// Ownership: takes this handle and makes the others stale. Memory, and the context itself, stay
// until running calls, pushes, exports and borrows are done with them.
// Ordering: blocks, and ruins a graph capture under way in the context.
// Errors: INVALID_ARGUMENT for a primary context. A context that has faulted closes without error.
procedure DavitContextClose(AContext: TDavitContextHandle);

// Copies between any two devices, layouts and types. The source is broadcast to the destination,
// and the two may overlap.
// Floats round once, to nearest even. Float to integer truncates and saturates, and NaN gives 0.
// Integers wrap. A converted NaN is one fixed quiet NaN; a copy within a type keeps every bit.
// Ownership: none passes.
// Ordering: after Davit's earlier work on both tensors. Host memory, pinned too, is done with on
// return unless DAVIT_COPY_NON_BLOCKING is given.
// Errors: INVALID_ARGUMENT if the shapes do not broadcast or the destination overlaps itself;
// READ_ONLY; UNSUPPORTED for complex to real, or types that do not convert; CONTEXT_MISMATCH.
// AFlags: davit_copy_flags, of which only DAVIT_COPY_NON_BLOCKING applies.
// AStream: Of either tensor's context.
procedure DavitTensorCopy(ADestination: TDavitTensorHandle; ASource: TDavitTensorHandle;
  AFlags: TDavitCopyFlags; AStream: TDavitStreamHandle);

// Sets every element to one value, converted as in davit_tensor_copy.
// Ownership: the value is read before the call returns.
// Ordering: on `stream`, after Davit's earlier work on the tensor. Errors: as davit_tensor_copy.
// AValue: One element of `value_dtype`. NULL clears every bit, in any type.
// Unsafe: it trusts a raw address.
procedure DavitTensorFill(ATensor: TDavitTensorHandle; AValue: Pointer; AValueDType: TDavitDType;
  AStream: TDavitStreamHandle);

// Copies a tensor's elements, in row-major order, to host memory of any alignment.
// Ownership: none passes. Ordering: after Davit's work on the tensor; done on return.
// Errors: INVALID_ARGUMENT unless byte_count is the tensor's; CONTEXT_MISMATCH.
procedure DavitTensorRead(ATensor: TDavitTensorHandle; var AData; AByteCount: Int64;
  AStream: TDavitStreamHandle);

// Copies elements, in row-major order, from host memory of any alignment into a tensor.
// Ownership: none passes. Ordering: on `stream`; `data` is done with on return.
// Errors: INVALID_ARGUMENT unless byte_count is the tensor's; as davit_tensor_copy.
procedure DavitTensorWrite(ATensor: TDavitTensorHandle; const AData; AByteCount: Int64;
  AStream: TDavitStreamHandle);

// Gives a tensor's values in a context, kind of memory and type. If nothing has to change, the
// result is a view of the same storage. A source with no gaps keeps its axis order.
// Ownership: the caller releases the result. Ordering: as davit_tensor_copy.
// Errors: as davit_tensor_create_like and davit_tensor_copy.
// APlace: As in davit_tensor_create_like.
// ADType: DAVIT_DTYPE_SAME is the source's.
// AFlags: davit_copy_flags.
// AStream: Of the source's context or the result's.
function DavitTensorTo(ASource: TDavitTensorHandle; APlace: TDavitPlaceHandle;
  AMemory: TDavitMemory; ADType: TDavitDType; AFlags: TDavitCopyFlags;
  AStream: TDavitStreamHandle): TDavitTensorHandle;

// Does davit_tensor_to for up to 2^24 tensors at once. Small ones cross between host and GPU in
// shared transfers, and arrive in shared allocations of at most 4 MiB, which is all that one
// survivor keeps alive besides itself.
// Sources that may share elements arrive as views of one storage, unless DAVIT_COPY_CONTIGUOUS
// rearranges them. Equal views arrive as one copy; unequal ones keep their strides, and so take
// memory for the whole span that they cover. Each other result is aligned to 256 bytes, and is a
// storage of its own to davit_tensor_free. Only the elements that are viewed move.
// Ownership: the caller releases each result. After a failure there are none.
// Ordering: as davit_tensor_copy. Errors: as davit_tensor_to, naming the position; LIMIT.
// APlace: 0 leaves each in its own context.
// AFlags: davit_copy_flags.
// AStream: Must be of the place's context or of some source's. A source that it cannot serve moves
// as with 0.
function DavitTensorToBatch(const ASources: array of TDavitTensorHandle; APlace: TDavitPlaceHandle;
  AMemory: TDavitMemory; ADType: TDavitDType; AFlags: TDavitCopyFlags;
  AStream: TDavitStreamHandle): TDavitHandles;

// Does davit_tensor_copy for up to 2^24 pairs at once, with no broadcasting. Small ones cross
// between host and GPU together. Every source is read as it was before the call, and where
// destinations share elements the later one wins. A copy of a view onto itself does nothing.
// Ownership: none passes. Ordering: as davit_tensor_copy.
// Errors: as davit_tensor_copy, naming the position; INVALID_ARGUMENT unless the shapes of each
// pair are equal; LIMIT. Every pair is checked before any is written.
// AFlags: davit_copy_flags, of which only DAVIT_COPY_NON_BLOCKING applies.
// AStream: Must be of some tensor's context. A pair that it cannot serve is copied as with 0.
procedure DavitTensorCopyBatch(const ADestinations: array of TDavitTensorHandle;
  const ASources: array of TDavitTensorHandle; AFlags: TDavitCopyFlags;
  AStream: TDavitStreamHandle);

// Imports an array of version 0 to 3 in device, pinned or managed memory, with no copy.
// Ownership: the struct is only read. `release` stands for the array's owner, and runs as in
// davit_tensor_wrap: once after a success, and never after a failure.
// Ordering: Davit's work on the tensor follows all that the array's stream now holds, or with no
// stream the default one. The array's stream is in turn held back until each piece of Davit's work
// on another stream is done: by an event, or, for a foreign stream that is not said to last, by the
// call that queues the work waiting for it.
// Errors: UNSUPPORTED for the version, the type, a mask, strides that split elements, or a layout
// that the flags rule out; INVALID_ARGUMENT for stream 0 or ordinary host memory; as
// davit_tensor_wrap.
// APlace: 0 takes the context from the address.
// AFlags: davit_cuda_array_flags.
// Unsafe: it trusts a raw address.
function DavitCudaArrayImport(const AArray: TDavitCudaArray; APlace: TDavitPlaceHandle;
  AFlags: TDavitCudaArrayFlags; ARelease: TDavitCallback; AUser: Pointer): TDavitTensorHandle;

// Describes a tensor in version 3. The strides are filled in even where has_strides is 0.
// Ownership: the interface has no owner, so the borrow stands for one: it keeps the memory, and a
// stream of Davit's, until it is ended or released. The consumer may work on any stream, so the
// memory then goes through quarantine.
// Ordering: `stream` waits for Davit's work on the tensor, and is the array's stream. Ending the
// borrow orders Davit's later work on other streams after all that `stream` then holds.
// Errors: UNSUPPORTED for ordinary host memory, or a type that NumPy lacks; CONTEXT_MISMATCH;
// CAPTURING.
procedure DavitCudaArrayExport(ATensor: TDavitTensorHandle; AStream: TDavitStreamHandle;
  out AArray: TDavitCudaArray; out ABorrow: TDavitBorrowHandle);

// Describes back end `index`, from 0, opening its driver if it has one.
// Ownership: none passes. Ordering: none.
// Errors: OUT_OF_RANGE past the last back end. An unavailable back end is no error.
function DavitBackendGetInfo(AIndex: Int32): TDavitBackendInfo;

// Lists devices, the CPU first. A back end that is unavailable has none.
// Ownership: devices need no release. Ordering: none.
// Errors: INVALID_ARGUMENT for an unknown family.
// AFamily: "cpu", "cuda", "gpu", or "auto" for the GPUs if one works and else the CPU. NULL lists
// all.
// AFlags: davit_list_flags.
function DavitDeviceList(const AFamily: string; AFlags: TDavitListFlags): TDavitHandles;

// Chooses among a family's devices.
// Ownership: devices need no release. Ordering: none.
// Errors: OUT_OF_RANGE for an index, saying how many there are; UNAVAILABLE (or FORKED) if the
// family has no device or all are claimed; INVALID_ARGUMENT for a negative or missing rank.
// AFamily: As in davit_device_list, but NULL is "auto".
function DavitDeviceSelect(const AFamily: string; ASelection: TDavitSelection;
  ANumber: Int64): TDavitDeviceHandle;

// Finds a device by text, in any case and with stray spaces: "cpu", "cuda:1", "gpu:0", a name,
// label, UUID or PCI id. "cuda" and "gpu" give the GPU that another library has made current on
// this thread, else the fastest. "auto" does the same, and alone falls back to the CPU.
// Ownership: devices need no release. Ordering: none.
// Errors: UNAVAILABLE (or FORKED) with the reason, or with the devices that there are; OUT_OF_RANGE
// for an index; INVALID_ARGUMENT for empty text or a malformed index.
function DavitDeviceFind(const AText: string): TDavitDeviceHandle;

// Marks a device as taken, so that DAVIT_SELECT_AND_CLAIM passes it over. Claims are advice within
// this process, and block no use.
// Ownership: the claim lasts until davit_device_unclaim. Ordering: none.
// Errors: UNAVAILABLE if it is claimed already.
procedure DavitDeviceClaim(ADevice: TDavitDeviceHandle);

// Withdraws a claim.
// Ownership: none passes. Ordering: none. Errors: INVALID_ARGUMENT if it is not claimed.
procedure DavitDeviceUnclaim(ADevice: TDavitDeviceHandle);

// Sets the default device of the process; 0 clears it.
// Ownership: none passes. Ordering: affects later calls on every thread. Errors: no others.
procedure DavitDeviceSetDefault(ADevice: TDavitDeviceHandle);

// The default device: the one set for the process, else the one that DAVIT_DEVICE names, else what
// "auto" finds.
// Ownership: the reason lives as long as the process. Ordering: none.
// Errors: those of davit_device_find if DAVIT_DEVICE names no device.
procedure DavitDeviceGetDefault(out ADevice: TDavitDeviceHandle; out AReason: string);

// The device of any handle, or for 0 the one that the placement rule picks.
// Ownership: devices need no release. Ordering: none. Errors: as davit_device_get_default.
function DavitDeviceOf(APlace: TDavitPlaceHandle): TDavitDeviceHandle;

// Reads a device's properties.
// Ownership: none passes. Ordering: none. Errors: no others.
function DavitDeviceGetInfo(ADevice: TDavitDeviceHandle): TDavitDeviceInfo;

// Reads the free memory of a whole device.
// Ownership: none passes. Ordering: none. Errors: no others.
function DavitDeviceGetFreeBytes(ADevice: TDavitDeviceHandle): Int64;

// Reads a driver attribute by its number (a CUdevice_attribute).
// Ownership: none passes. Ordering: none.
// Errors: INVALID_ARGUMENT if the driver knows no such number; UNSUPPORTED on the CPU.
function DavitDeviceGetAttribute(ADevice: TDavitDeviceHandle; AAttribute: Int32): Int64;

// Tells whether a device can reach another's memory directly. Each can reach its own.
// Ownership: none passes. Ordering: none. Errors: no others.
function DavitDeviceCanAccess(ADevice: TDavitDeviceHandle; APeer: TDavitDeviceHandle): Int32;

// Sends messages up to `level` to a callback. There is none at first, and Davit prints nothing.
// Ownership: `user` stays the caller's. Ordering: calls already running on other threads may still
// reach the former callback. Errors: INVALID_ARGUMENT for an unknown level with a callback.
// ACallback: NULL turns the log off.
// Unsafe: it trusts a raw address.
procedure DavitLogSet(ACallback: TDavitLogCallback; AUser: Pointer; ALevel: TDavitLogLevel);

// Counts what is still held.
// Ownership: none passes. Ordering: a snapshot. Errors: no others.
function DavitReportGetCounts: TDavitReportCounts;

// Describes each live handle, oldest first, and each unbalanced push, one to a line. The text is
// empty if there are none.
// Ownership: none passes. Ordering: a snapshot. Errors: no others.
function DavitReportGetText: string;

// Creates a generator at position 0.
// Ownership: the caller releases it. Ordering: none. Errors: those of davit_context_of.
// APlace: Its home: the context that it stands for as a place.
function DavitRngCreate(APlace: TDavitPlaceHandle; ASeed: UInt64;
  ASequence: UInt64): TDavitRngHandle;

// Creates a generator whose seed and sequence come from the system's entropy.
// Ownership, ordering and errors: as davit_rng_create.
function DavitRngCreateFromEntropy(APlace: TDavitPlaceHandle): TDavitRngHandle;

// The default generator of a place's device, which all callers share. Until it is reseeded it runs
// on the system's entropy, drawn anew in a forked child.
// Ownership: the caller releases the handle; the generator stays. Ordering: none.
// Errors: as davit_device_of.
function DavitRngGetDefault(APlace: TDavitPlaceHandle): TDavitRngHandle;

// Makes an independent generator with the same state, in the same home or another.
// Ownership: the caller releases the clone. Ordering: none. Errors: those of davit_context_of.
// APlace: 0 keeps the home.
function DavitRngClone(ARng: TDavitRngHandle; APlace: TDavitPlaceHandle): TDavitRngHandle;

// Derives child `index`, with the same home, from the seed and sequence alone.
// Ownership: the caller releases the child. Ordering: the parent does not advance.
// Errors: no others.
function DavitRngDerive(ARng: TDavitRngHandle; AIndex: UInt64): TDavitRngHandle;

// Sets the seed and returns to position 0. The sequence stays, but a default generator takes the
// one reserved for its device, so that two devices given one seed never repeat each other.
// Ownership: none passes. Ordering: draws already queued are not affected. Errors: no others.
procedure DavitRngReseed(ARng: TDavitRngHandle; ASeed: UInt64);

// Reads the state.
// Ownership: none passes. Ordering: counts every draw that has returned. Errors: no others.
function DavitRngGetState(ARng: TDavitRngHandle): TDavitRngState;

// Sets the state, in constant time.
// Ownership: none passes. Ordering: draws already queued are not affected. Errors: no others.
procedure DavitRngSetState(ARng: TDavitRngHandle; const AState: TDavitRngState);

// Skips words, in constant time and as one step even if threads share the generator.
// Ownership: none passes. Ordering: none. Errors: OUT_OF_RANGE if the position would wrap.
function DavitRngSkip(ARng: TDavitRngHandle; AWords: UInt64): TDavitRngState;

// Takes back the last `words` that were skipped, for a caller that set aside more than it used. It
// does nothing unless the generator's state is still `end`, so no other thread's range is repeated.
// Ownership: none passes. Ordering: none. Errors: OUT_OF_RANGE if `words` is more than the
// position.
procedure DavitRngTakeBack(ARng: TDavitRngHandle; const AEnd: TDavitRngState; AWords: UInt64);

// Sets aside what a draw of `count` elements of `dtype` would use, for code that Davit does not
// launch. davit::Random{start.seed, start.sequence, start.position} then gives that draw's values.
// Ownership: none passes. Ordering: threads that share a generator get disjoint ranges of it.
// Errors: INVALID_ARGUMENT for a negative count; UNSUPPORTED for a dtype that no draw has;
// OUT_OF_RANGE if the position would wrap.
function DavitRngReserve(ARng: TDavitRngHandle; ADType: TDavitDType; ACount: Int64): TDavitRngState;

// Saves the state as bytes that every later release, on any machine, can load.
// Ownership: none passes. Ordering: as davit_rng_get_state.
// Errors: INVALID_ARGUMENT if capacity is neither 0 nor enough.
function DavitRngSave(ARng: TDavitRngHandle): TBytes;

// Creates a generator from saved bytes.
// Ownership: the caller releases it. Ordering: none.
// Errors: INVALID_ARGUMENT if they are cut short, damaged or something else; UNSUPPORTED if a later
// release wrote them.
function DavitRngLoad(APlace: TDavitPlaceHandle; const ABytes: array of Byte): TDavitRngHandle;

// Fills a tensor of any integer type with raw bits. An element narrower than a word takes the top
// bits of its word.
// Ownership: none passes.
// Ordering: on `stream`, after Davit's earlier work on the tensor. Threads that share a generator
// get disjoint ranges of it.
// Errors: UNSUPPORTED for the dtype; READ_ONLY; INVALID_ARGUMENT if the tensor overlaps itself;
// OUT_OF_RANGE if the position would wrap or the block leaves its whole; CONTEXT_MISMATCH.
procedure DavitRngBits(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle; AShard: PDavitShard;
  AStream: TDavitStreamHandle);

// Fills an f16, bf16, f32 or f64 tensor with values uniform in [low, high). Each is below `high`
// both as it was given and as the tensor's type rounds it.
// Ownership and ordering: as davit_rng_bits.
// Errors: those, and INVALID_ARGUMENT if the range is empty, reversed or not finite in that type.
procedure DavitRngUniform(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle; ALow: Double;
  AHigh: Double; AShard: PDavitShard; AStream: TDavitStreamHandle);

// Fills an f16, bf16, f32 or f64 tensor with normal values.
// Ownership and ordering: as davit_rng_bits.
// Errors: those, and INVALID_ARGUMENT if a parameter is not finite or the deviation is negative.
procedure DavitRngNormal(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle; AMean: Double;
  ADeviation: Double; AShard: PDavitShard; AStream: TDavitStreamHandle);

// Fills an integer tensor with exactly unbiased values in [low, high], both ends included. For
// uint64 the bounds' bits are read as unsigned.
// Ownership and ordering: as davit_rng_bits.
// Errors: those, and INVALID_ARGUMENT if the bounds are reversed or outside the type.
procedure DavitRngIntegers(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle; ALow: Int64;
  AHigh: Int64; AShard: PDavitShard; AStream: TDavitStreamHandle);

// Fills a bool, integer, f16, bf16, f32 or f64 tensor with 1 at the given probability, else 0.
// Ownership and ordering: as davit_rng_bits.
// Errors: those, and INVALID_ARGUMENT if the probability is outside [0, 1].
procedure DavitRngBernoulli(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle;
  AProbability: Double; AShard: PDavitShard; AStream: TDavitStreamHandle);

// Reads a formula from UTF-8 text. Recent texts are cached with all that was compiled for them, so
// a formula may be created for each call.
// Ownership: the caller releases it. It runs in any context, and as a place it is the CPU.
// Ordering: none. Opens no driver.
// Errors: INVALID_ARGUMENT for a mistake in the text, with its line and column; LIMIT for a text
// that is too long or too deeply nested.
function DavitFormulaCreate(const AText: string): TDavitFormulaHandle;

// Counts a formula's arguments and results.
// Ownership: none passes. Ordering: none. Errors: no others.
function DavitFormulaGetInfo(AFormula: TDavitFormulaHandle): TDavitFormulaInfo;

// Describes an argument. They are in the order of their first use.
// Ownership: the name lives as long as the handle. Ordering: none.
// Errors: OUT_OF_RANGE for the index.
procedure DavitFormulaGetArgument(AFormula: TDavitFormulaHandle; AIndex: Int32; out AName: string;
  out AFlags: UInt32);

// Gives the type and shape that result `index` of a call would have, without running it. The
// description has no address and no storage.
// Ownership: none passes. Ordering: runs and allocates nothing, and moves no generator.
// Errors: OUT_OF_RANGE for the index; those of davit_formula_run that need no element's value.
function DavitFormulaDescribe(AFormula: TDavitFormulaHandle; const ACall: TDavitFormulaCall;
  AIndex: Int32): TDavitTensorInfo;

// Runs a formula. New results are row-major. A result broadcasts to its `out`, and converts to that
// dtype as a copy would. An `out` may overlap the arguments in any way, but no other `out`.
// Ownership: the caller releases each new result.
// Ordering: on the call's stream, after Davit's earlier work on its tensors. The first call with
// new types or layouts may compile. It waits for its own work only if it has coordinates, or
// parameters of an integer draw, that cannot be shown beforehand to be valid.
// Errors: INVALID_ARGUMENT for a missing or unknown argument, or for types, shapes or numbers that
// do not suit the text, with the line and column; UNSUPPORTED for a complex or packed dtype;
// READ_ONLY; CONTEXT_MISMATCH; LIMIT; OUT_OF_RANGE for an axis, a shard or a coordinate, or if a
// position would wrap. A failed call leaves its generators as they were, and each `out` too unless
// an element's value caused the failure.
// AResults: For each result a new tensor, or 0 if it went to an `out`.
procedure DavitFormulaRun(AFormula: TDavitFormulaHandle; const ACall: TDavitFormulaCall;
  var AResults: array of TDavitTensorHandle);

// Takes elements along an axis, bit for bit, as NumPy's take does: the indices' axes replace that
// one. An index may count from the end, and so may the axis.
// Ownership: the caller releases a new result.
// Ordering: as davit_formula_run, so it waits unless the indices' type cannot leave the axis.
// Errors: OUT_OF_RANGE for the axis or an index; INVALID_ARGUMENT if the indices are not integers
// or `out` has another shape or dtype; UNSUPPORTED for a packed dtype; READ_ONLY; CONTEXT_MISMATCH.
// AOut: Where to write, or 0 for a new row-major tensor.
function DavitTensorTake(ATensor: TDavitTensorHandle; AIndices: TDavitTensorHandle; AAxis: Int32;
  AOut: TDavitTensorHandle; AStream: TDavitStreamHandle): TDavitTensorHandle;

// Describes one of the distributions, which are numbered from 0. A later release may add more.
// Ownership: none passes. Ordering: none. Errors: OUT_OF_RANGE past the last.
function DavitDistributionGetInfo(AIndex: Int32): TDavitDistributionInfo;

// Describes a parameter of distribution `index`.
// Ownership: the name lives as long as the library. Ordering: none.
// Errors: OUT_OF_RANGE for either number.
procedure DavitDistributionGetParameter(AIndex: Int32; AParameter: Int32; out AName: string;
  out ADefaultValue: Double);

// Fills a tensor from the named distribution, in the tensor's own type. Each parameter is a number
// or a tensor that broadcasts to it. One with no name stands for the parameter at its own index. An
// element of a parameter that is out of its range gives NaN, or for integer results an error.
// Ownership: none passes.
// Ordering: as davit_rng_bits. It waits for its own work only if the results are integers that
// cannot be shown beforehand to be valid and to fit.
// Errors: those of davit_rng_bits; INVALID_ARGUMENT for an unknown distribution, or a parameter
// that is unknown, missing, repeated or not allowed; OUT_OF_RANGE for an integer result that does
// not fit. A failed call leaves the generator as it was, and the tensor too unless an element's
// value caused the failure.
procedure DavitRngDraw(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle; const AName: string;
  const AParameters: array of TDavitOperand; AShard: PDavitShard; AStream: TDavitStreamHandle);

// Imports a DLPack 1.x tensor in host, CUDA, pinned or managed memory. The context of GPU memory
// comes from its address. One of Davit's own exports comes back as a view of its storage. In CUDA
// and managed memory, a negative stride that CuPy has divided as unsigned is read as it was meant.
// Ownership: on success Davit calls the deleter, exactly once, as davit_tensor_wrap calls its
// callback. After any failure, an unknown major version too, the struct is untouched and still the
// caller's, who calls the deleter.
// Ordering: the data is taken to be ready once all that `stream` now holds is done.
// Errors: UNSUPPORTED for the version, flags, device or dtype; as davit_tensor_wrap.
// AStream: The stream that the producer was asked to order its work before.
// Unsafe: it trusts a raw address.
function DavitDLPackImport(AManaged: PDLManagedTensorVersioned;
  AStream: TDavitStreamHandle): TDavitTensorHandle;

// Imports DLPack's older struct, which has no version and is always writable.
// Ownership, ordering and errors: as davit_dlpack_import.
// Unsafe: it trusts a raw address.
function DavitDLPackImportLegacy(AManaged: PDLManagedTensor;
  AStream: TDavitStreamHandle): TDavitTensorHandle;

// Imports up to 2^24 tensors, all or none. A CPU batch takes CPU and pinned memory, which stays
// pinned. A GPU batch takes device memory of one context. `place` says which it is, else `stream`,
// else the first entry.
// Ownership: on success as davit_dlpack_import for each. After any failure every entry is untouched
// and still the caller's.
// Ordering: a GPU batch is taken to be ready once all that `stream` now holds is done.
// Errors: each names the position. CONTEXT_MISMATCH for an entry that the batch does not take;
// INVALID_ARGUMENT for one that is missing or given twice; LIMIT; as davit_dlpack_import.
// AManaged: NULL where the entry is in `legacy`.
// ALegacy: NULL where the entry is in `managed`.
// AStream: The stream that every producer was asked to order its work before.
// Unsafe: it trusts a raw address.
function DavitDLPackImportBatch(const AManaged: array of PDLManagedTensorVersioned;
  const ALegacy: array of PDLManagedTensor; APlace: TDavitPlaceHandle;
  AStream: TDavitStreamHandle): TDavitHandles;

// Applies the device rule of davit_dlpack_import_batch to what the producers say of their devices,
// before any is asked to export. Starts no context.
// Ownership: none passes. Ordering: none.
// Errors: each names the position. CONTEXT_MISMATCH; UNSUPPORTED for an unknown type; UNAVAILABLE
// or OUT_OF_RANGE for a GPU that is not there; LIMIT.
// ADeviceTypes: DLDeviceType values; 0 for a producer that does not say.
function DavitDLPackCheckBatch(const ADeviceTypes: array of Int32; const ADeviceIds: array of Int32;
  APlace: TDavitPlaceHandle; AStream: TDavitStreamHandle): TDavitDeviceHandle;

// Exports a tensor, with its strides and with byte_offset 0.
// Ownership: the consumer calls the deleter once, from any thread; until then the memory stays,
// whatever happens to the handle. It is then reused only after the consumer's work on `stream`, or
// for a foreign stream, another context or an unordered export, after a fence of the whole context.
// Ordering: `stream` waits for Davit's work on the tensor. For pinned or managed memory the call
// waits too, as the consumer may be the host. Davit cannot see what the consumer queues, so its own
// later work follows that only on the same stream.
// Errors: CONTEXT_MISMATCH; CAPTURING; for a copy, as davit_tensor_to.
// AFlags: davit_export_flags.
// AStream: The consumer's, in the tensor's context or the device's primary one.
function DavitDLPackExport(ATensor: TDavitTensorHandle; AFlags: TDavitExportFlags;
  AStream: TDavitStreamHandle): PDLManagedTensorVersioned;

// Exports to DLPack's older struct.
// Ownership and ordering: as davit_dlpack_export.
// Errors: READ_ONLY, which that struct cannot express; as davit_dlpack_export.
// AFlags: davit_export_flags.
function DavitDLPackExportLegacy(ATensor: TDavitTensorHandle; AFlags: TDavitExportFlags;
  AStream: TDavitStreamHandle): PDLManagedTensor;

// The DLDevice that an export of this tensor would carry.
// Ownership: none passes. Ordering: none. Errors: no others.
procedure DavitDLPackGetDevice(ATensor: TDavitTensorHandle; out ADeviceType: Int32;
  out ADeviceId: Int32);

// Records a new event after all that a stream now holds.
// Ownership: the caller releases it. Ordering: does not wait.
// Errors: INVALID_ARGUMENT for both flags at once; those of davit_context_of.
// APlace: A stream, or any other place for its context's default stream.
// AFlags: davit_event_flags.
function DavitEventRecord(APlace: TDavitPlaceHandle; AFlags: TDavitEventFlags): TDavitEventHandle;

// The seconds from one timing event to another.
// Ownership: none passes. Ordering: waits for both.
// Errors: INVALID_ARGUMENT if either lacks DAVIT_EVENT_TIMING; CONTEXT_MISMATCH.
function DavitEventGetElapsed(AStart: TDavitEventHandle; AEnd: TDavitEventHandle): Double;

// The event's CUevent, or NULL on the CPU.
// Ownership: lent until the event is released; do not record it again. Ordering: none.
// Errors: no others.
function DavitEventGetRaw(AEvent: TDavitEventHandle): Pointer;

// Starts a recording. Until davit_graph_end, this thread's copies, fills, draws, formulas, kernel
// launches, graph launches, events and stream waits are recorded, on whatever streams of the
// context they name, and do not run. New tensors are real, but have no values until the first
// replay: a call that would read or lend one before then fails with CAPTURING.
// A call that a replay could not repeat fails with CAPTURING: reading or lending a tensor, waiting,
// a copy that leaves the context's memory, setting a generator, drawing from one that was seeded,
// derived, cloned or loaded in the recording, and work in another context. A call that fails leaves
// the recording usable. Other threads work as usual.
// Ownership: the caller releases the graph. Releasing it before its end discards the recording.
// Ordering: none. Errors: CAPTURING if this thread is recording already; as davit_context_of.
function DavitGraphBegin(APlace: TDavitPlaceHandle): TDavitGraphHandle;

// Ends this thread's recording, and makes the graph ready to launch. If that fails, the recording
// is discarded.
// Ownership: the graph keeps the memory, generators, formulas and kernels that it uses, so their
// handles may be released. Ordering: may compile, and runs none of the work.
// Errors: INVALID_ARGUMENT unless this thread is recording this graph; OUT_OF_MEMORY.
procedure DavitGraphEnd(AGraph: TDavitGraphHandle);

// Replays a graph once. Its draws start where their generators stand now, and move them on.
// Ownership: none passes. The graph may be released while its replays run.
// Ordering: as one call on `stream` that reads and writes the graph's tensors. It waits for the
// replay only if that has an index or a parameter to check, or a copy that would have blocked.
// Errors: INVALID_ARGUMENT before the recording's end; CONTEXT_MISMATCH; OUT_OF_RANGE if a
// generator would wrap; those of a recorded call whose check fails. After those the generators are
// where they were, and what the graph writes is unspecified.
procedure DavitGraphLaunch(AGraph: TDavitGraphHandle; AStream: TDavitStreamHandle);

// Tells whether something is part of a graph. For 0, whether this thread is recording. For a
// stream, whether this thread's work on it would now be recorded or captured. For a generator,
// whether a graph of Davit's or of another library's draws from it, so that a replay may move it at
// any time.
// Ownership: none passes. Ordering: none; it may be called in any recording or capture.
// Errors: INVALID_HANDLE for any other kind of handle.
function DavitIsInGraph(AHandle: TDavitHandle): Int32;

// The primary context of the GPU that drives this thread's current OpenGL context.
// Ownership: the caller releases the handle. Ordering: makes nothing current.
// Errors: UNAVAILABLE with no GPU, with no current OpenGL context, or with one that none of the
// GPUs drives.
function DavitGLGetContext: TDavitContextHandle;

// Registers an OpenGL buffer that already has its storage, from glBufferData for instance.
// Ownership: the caller unregisters the resource before deleting the buffer. One that is only
// released, which any thread may do, stays registered (and mapped) until its tensors have gone and
// a thread with an OpenGL context next registers, synchronizes or trims in its context.
// Ordering: may wait for OpenGL and for the GPU.
// Errors: INVALID_ARGUMENT if there is no such buffer, or for both flags at once; OUT_OF_MEMORY,
// which is all that the driver says, if it has no storage.
// APlace: 0 is the context of davit_gl_get_context, even inside a push.
// ABuffer: Its name, from glGenBuffers.
// AFlags: davit_graphics_flags.
function DavitGLRegisterBuffer(APlace: TDavitPlaceHandle; ABuffer: UInt32;
  AFlags: TDavitGraphicsFlags): TDavitGraphicsHandle;

// Registers level 0 of a 2-D OpenGL texture whose colour channels have 8, 16 or 32 bits. Three
// channels are stored as four, and so are copied as four.
// Ownership and ordering: as davit_gl_register_buffer.
// Errors: INVALID_ARGUMENT for another target or format, or if there is no such texture; CAPTURING.
// APlace: 0 is the context of davit_gl_get_context, even inside a push.
// ATexture: Its name, from glGenTextures.
// ATarget: GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE or GL_RENDERBUFFER. 0 is GL_TEXTURE_2D.
function DavitGLRegisterTexture(APlace: TDavitPlaceHandle; ATexture: UInt32;
  ATarget: UInt32): TDavitGraphicsHandle;

// Describes a resource.
// Ownership: none passes. Ordering: none. Errors: no others.
function DavitGraphicsGetInfo(AResource: TDavitGraphicsHandle): TDavitGraphicsInfo;

// Takes a buffer from OpenGL, as a tensor of one axis with as many whole elements as fit. OpenGL
// must leave the buffer alone until it is unmapped.
// Ownership: the tensor and its views go stale at the unmap, and then need no release.
// Ordering: work on the tensor, on any stream, follows the OpenGL commands issued so far.
// Errors: INVALID_ARGUMENT if it is mapped already, or is a texture; UNSUPPORTED for a dtype
// narrower than a byte; CONTEXT_MISMATCH; CAPTURING.
function DavitGraphicsMap(AResource: TDavitGraphicsHandle; ADType: TDavitDType;
  AStream: TDavitStreamHandle): TDavitTensorHandle;

// Gives a buffer back to OpenGL.
// Ownership: makes the handles of its tensor and of all views of that stale.
// Ordering: later OpenGL commands follow Davit's work on those tensors, on any stream, and all that
// `stream` now holds. After an export whose work Davit cannot see, they follow all work in the
// context, and a graph capture under way in it is ruined.
// Errors: INVALID_ARGUMENT if it is not mapped, or while an export or a borrow still uses the
// memory, and then it stays mapped; the same, but with its tensors already stale, while a call on
// another thread uses one of them; CONTEXT_MISMATCH; CAPTURING.
procedure DavitGraphicsUnmap(AResource: TDavitGraphicsHandle; AStream: TDavitStreamHandle);

// Copies a tensor of any layout and device into a texture. Its dtype is the texture's, and its
// shape (height, width, channels), or (height, width) for one channel. Row 0 is OpenGL's row 0.
// Ownership: none passes.
// Ordering: on `stream`, which is of the resource's context, after Davit's earlier work on the
// tensor, and between the OpenGL commands issued before and after the call.
// Errors: INVALID_ARGUMENT for a buffer, or another shape or dtype; CONTEXT_MISMATCH; CAPTURING.
procedure DavitGraphicsWriteTexture(AResource: TDavitGraphicsHandle; ASource: TDavitTensorHandle;
  AStream: TDavitStreamHandle);

// Copies a texture into a tensor of any layout and device.
// Ownership: none passes. Ordering: as davit_graphics_write_texture; waits if the tensor is in host
// memory. Errors: those, and READ_ONLY.
procedure DavitGraphicsReadTexture(AResource: TDavitGraphicsHandle;
  ADestination: TDavitTensorHandle; AStream: TDavitStreamHandle);

// Unregisters a resource now, first unmapping it on the default stream if it is mapped.
// Ownership: takes the handle. If the call fails, the resource counts as released.
// Ordering: may wait for the resource's work. Errors: those of davit_graphics_unmap.
procedure DavitGraphicsUnregister(AResource: TDavitGraphicsHandle);

// Compiles CUDA C++ for a context's GPU with NVRTC, and loads it there. The source may include
// <davit/numeric/random.hpp> and the other headers of that folder.
// Ownership: as davit_module_load. Ordering: blocks while compiling; then as davit_module_load.
// Errors: INVALID_ARGUMENT with the compiler's log; UNAVAILABLE if NVRTC is not found, saying where
// it was sought; UNSUPPORTED on the CPU, or if no NVRTC there can compile for the GPU.
// AFileName: What the log calls the source.
// AOptions: NVRTC's, such as "--use_fast_math" or "-DWIDTH=8".
// ANames: Template kernels to instantiate, such as "scale<float>".
function DavitModuleCompile(APlace: TDavitPlaceHandle; const ASource: string;
  const AFileName: string; const AOptions: array of string;
  const ANames: array of string): TDavitModuleHandle;

// Loads PTX, a cubin or a fatbin into a context. PTX needs no closing NUL.
// Ownership: the image stays the caller's. The caller releases the module, and its kernels keep it
// alive. Unloading can block, so it happens in a later synchronize, trim, close or load.
// Ordering: may wait for the work queued in the context, but leaves a graph capture intact.
// Errors: INVALID_ARGUMENT for an image that is cut short, ends in zeros or is faulty, with the
// driver's log; UNSUPPORTED on the CPU, or if the image has no code for the GPU.
function DavitModuleLoad(APlace: TDavitPlaceHandle;
  const AImage: array of Byte): TDavitModuleHandle;

// Loads a file of PTX, a cubin or a fatbin.
// Ownership and ordering: as davit_module_load.
// Errors: those, and INVALID_ARGUMENT if the file cannot be read, saying why.
// APath: In UTF-8.
function DavitModuleLoadFile(APlace: TDavitPlaceHandle; const APath: string): TDavitModuleHandle;

// What the compiler and the driver said while making a module, such as warnings, or "".
// Ownership: none passes. Ordering: none. Errors: no others.
function DavitModuleGetLog(AModule: TDavitModuleHandle): string;

// The image that a module was loaded from. Saving a compiled one spares a later run NVRTC.
// Ownership: none passes. Ordering: none.
// Errors: INVALID_ARGUMENT if capacity is neither 0 nor enough.
function DavitModuleGetImage(AModule: TDavitModuleHandle): TBytes;

// Finds a kernel by its symbol, by a name given to davit_module_compile, or with a driver for CUDA
// 12.4 or later by its C++ name: "step", "physics::step", "scale<float>", "add(int*, int)".
// Ownership: the caller releases the kernel. Ordering: as davit_module_load.
// Errors: INVALID_ARGUMENT if no kernel has that name, or several have, listing what there is.
function DavitModuleGetKernel(AModule: TDavitModuleHandle; const AName: string): TDavitKernelHandle;

// Gives one of a module's `__constant__` or `__device__` variables as a tensor of one axis, with no
// copy. The name is its symbol or its C++ name: "gravity", "physics::table", "limit<float>". An
// image does not tell a variable's type, so its bytes are taken to be of `dtype`.
// Ownership: the caller releases the tensor. It keeps the module alive, as do its views and
// exports.
// Ordering: as davit_module_load. For work on the tensor, each launch of the module's kernels
// counts as a read of it, on any stream and in any graph. Once a `__device__` variable has been
// asked for, each counts as a write, earlier ones too, so later launches run one after another.
// Errors: INVALID_ARGUMENT if no variable has that name, listing what there is, or if the
// variable's size or alignment does not suit the dtype; UNSUPPORTED for an unknown or packed dtype.
function DavitModuleGetVariable(AModule: TDavitModuleHandle; const AName: string;
  ADType: TDavitDType): TDavitTensorHandle;

// Describes a kernel.
// Ownership: none passes. Ordering: none. Errors: no others.
function DavitKernelGetInfo(AKernel: TDavitKernelHandle): TDavitKernelInfo;

// Suggests a one-dimensional shape that keeps the GPU busy, with at least one thread for each of
// `count` elements. The kernel must check its index against the count.
// Ownership: none passes. Ordering: none.
// Errors: INVALID_ARGUMENT for a negative number; LIMIT if no launch is that large.
function DavitKernelSuggestShape(AKernel: TDavitKernelHandle; ACount: Int64;
  ASharedBytes: Int64): TDavitLaunchShape;

// Brings a shape within a GPU's limits, and within a kernel's own if the place is one. A block of
// too many threads shrinks along z, then y, then x. The grid does not grow to make up for it.
// Ownership: none passes. Ordering: none. Errors: UNSUPPORTED on the CPU.
function DavitLaunchShapeClamp(APlace: TDavitPlaceHandle;
  const AWanted: TDavitLaunchShape): TDavitLaunchShape;

// Queues a kernel in its module's context. Nothing checks what the kernel does with an address.
// Ownership: the arguments are copied. Tensors and the kernel may be released at once.
// Ordering: on `stream`, after Davit's earlier work on each tensor and on the module's variables,
// and before its later work. A launch that fails moves no generator.
// Errors: LIMIT for the shape, naming the limit; INVALID_ARGUMENT for a wrong count of arguments, a
// tensor's layout, or an argument that does not suit its parameter, naming both types; READ_ONLY;
// CONTEXT_MISMATCH for a tensor or stream of another context; CAPTURING. A fault in the kernel
// shows as DEVICE_FAULT in a later call.
// AArguments: One for each parameter, in order.
// Unsafe: it trusts a raw address.
procedure DavitKernelLaunch(AKernel: TDavitKernelHandle; const AShape: TDavitLaunchShape;
  const AArguments: array of TDavitArgument; AStream: TDavitStreamHandle);

// Creates a contiguous, shareable tensor, whose values are not set: of host memory on the CPU, and
// of device memory on a GPU. Each process holds one descriptor for it, and a GPU gives it a
// multiple of 2 MiB. Like an import, it is outside the context's accounts and limits.
// Ownership: the caller releases it.
// Ordering: usable on any stream at once. May wait as davit_tensor_create does.
// Errors: as davit_tensor_create; UNSUPPORTED if the device cannot share memory in that way; LIMIT
// if the process may open no more descriptors.
// AFlags: davit_sharing_flags.
function DavitSharedCreate(APlace: TDavitPlaceHandle; ADType: TDavitDType;
  const AShape: array of Int64; AFlags: TDavitSharingFlags): TDavitTensorHandle;

// Gives a shareable tensor with the source's values: the same view if the source can be sent and is
// in that place, and else a copy, laid out as by davit_tensor_create_like. DAVIT_SHARE_FOR_IPC
// always copies.
// Ownership: the caller releases it. Ordering: as davit_tensor_copy.
// Errors: as davit_shared_create and davit_tensor_copy.
// APlace: 0 is the source's context, or the CPU for pinned memory.
// AFlags: davit_sharing_flags.
function DavitTensorShare(ASource: TDavitTensorHandle; APlace: TDavitPlaceHandle;
  AFlags: TDavitSharingFlags; AStream: TDavitStreamHandle): TDavitTensorHandle;

// Sends any view of a shareable tensor over a connected Unix socket of any type. The receiver can
// reach all of the memory, not only the view. Raises no SIGPIPE, and carries on after a signal.
// Ownership: none passes. The message keeps the memory, so the sender may release it or end.
// Ordering: waits for Davit's work on the tensor and for all that `stream` holds. If the memory is
// lent to other code, or was lent to code that Davit cannot follow, it waits for the whole context,
// which ruins a graph capture under way there. Then it waits for room, as the socket's mode says.
// Errors: UNSUPPORTED unless the tensor is shareable; CAPTURING; INVALID_ARGUMENT for any other
// kind of socket; CLOSED if the other end has gone; WOULD_BLOCK if the socket is full, and is
// non-blocking or has timed out; LIMIT if too many descriptors are open or on their way.
// AFlags: davit_tensor_flags. A read-only tensor is always sent as read-only.
procedure DavitSharedSend(ATensor: TDavitTensorHandle; ASocket: Int32; AFlags: TDavitTensorFlags;
  AStream: TDavitStreamHandle);

// Takes one message of davit_shared_send from a socket, and imports it. The socket stays open.
// Ownership: the caller releases the tensor. Whatever descriptors came are closed on failure.
// Ordering: waits for a message as the socket's mode says, through signals, and then up to a second
// for the rest of one that came in part. The tensor is usable on any stream at once.
// Errors: CLOSED if the other end has gone and no message is left; WOULD_BLOCK if there is none yet
// and the socket is non-blocking or has timed out; as davit_shared_import, and then the message is
// gone. After bytes that were no whole message, a stream socket is out of step: close it.
// APlace: As for davit_shared_import.
function DavitSharedReceive(ASocket: Int32; APlace: TDavitPlaceHandle): TDavitTensorHandle;

// Gives what davit_shared_send would send, for the caller to pass on by other means.
// Ownership: the caller closes the descriptor, which is new, closes on exec and keeps the memory.
// Ordering: waits for work as davit_shared_send does.
// Errors: UNSUPPORTED unless the tensor is shareable; CAPTURING; INVALID_ARGUMENT for any other
// size; LIMIT if the process may open no more descriptors.
// AFlags: davit_tensor_flags.
function DavitSharedExport(ATensor: TDavitTensorHandle; AFlags: TDavitTensorFlags;
  AStream: TDavitStreamHandle; var ADescription: array of Byte): Int32;

// Makes a tensor of a description and its descriptor, trusting neither. A read-only one is mapped
// so that a write through its address faults, unless the context may write that memory already.
// Ownership: the descriptor stays the caller's, to close at any time. The caller releases the
// tensor, and Davit keeps the memory until its work on it is done.
// Ordering: usable on any stream at once. May wait as every import does.
// Errors: INVALID_ARGUMENT if the description is damaged or reaches past the memory, or the
// descriptor is of the wrong kind or size, or could shrink; UNSUPPORTED if a newer Davit wrote it;
// UNAVAILABLE if this process cannot see the GPU with its UUID; CONTEXT_MISMATCH if `place` is on
// another device; LIMIT if the process may open no more descriptors.
// ADescriptor: May be -1 if the context holds the memory already, with the access described.
// APlace: 0 is the innermost context if on that device, else the primary context.
function DavitSharedImport(const ADescription: array of Byte; ADescriptor: Int32;
  APlace: TDavitPlaceHandle): TDavitTensorHandle;

// Gives the driver's legacy IPC handle for a tensor's memory, as Numba, CuPy and pyarrow.cuda open
// it. The tensor was made with DAVIT_SHARE_FOR_IPC, or imports memory that came from cudaMalloc.
// Ownership: the handle keeps nothing. Keep the tensor until every other process has closed it.
// Ordering: waits for work as davit_shared_send does.
// Errors: UNSUPPORTED for any other memory; READ_ONLY, which a handle cannot pass on; CAPTURING;
// INVALID_ARGUMENT for any other size.
function DavitIpcExport(ATensor: TDavitTensorHandle; AStream: TDavitStreamHandle;
  var AHandle: array of Byte): Int64;

// Opens another process's legacy IPC handle as a tensor. That process must have finished its work
// on the memory, and must keep it until the handle is closed.
// Ownership: the caller releases the tensor. Closing the handle can block, so after the release it
// is done by the next context-wide synchronize or trim, or the next call that opens or makes such
// memory.
// Ordering: usable on any stream at once. May wait for the whole context.
// Errors: INVALID_ARGUMENT if the driver refuses the handle, as it does this process's own, or the
// tensor reaches past the memory; UNSUPPORTED on the CPU; as davit_tensor_create.
// AOffset: In bytes, to the first element.
// AStrides: In elements, of any sign. NULL is row-major.
// AFlags: davit_tensor_flags.
// Unsafe: it trusts a raw address.
function DavitIpcImport(const AHandle: array of Byte; AOffset: Int64; APlace: TDavitPlaceHandle;
  ADType: TDavitDType; const AShape: array of Int64; const AStrides: array of Int64;
  AFlags: TDavitTensorFlags): TDavitTensorHandle;

// Checks a sparse array. With no flags it looks only at the descriptor and at its components'
// types, lengths and contexts, as every call here does.
// Ownership: none passes.
// Ordering: none with no flags. Otherwise it reads the indices as davit_tensor_read does, a few MiB
// at a time.
// Errors: INVALID_ARGUMENT, naming the field or the position; OUT_OF_RANGE for an index outside the
// shape; UNSUPPORTED for other index types; CONTEXT_MISMATCH, naming both contexts; LIMIT if
// indices that must be read are broadcast to more than the device's memory could hold.
// AFlags: davit_sparse_check_flags.
procedure DavitSparseCheck(const ASparse: TDavitSparse; AFlags: TDavitSparseCheckFlags;
  AStream: TDavitStreamHandle);

// Tells where a sparse array is and what it holds.
// Ownership: none passes. Ordering: none. Errors: as davit_sparse_check with no flags.
function DavitSparseGetInfo(const ASparse: TDavitSparse): TDavitSparseInfo;

// Does davit_tensor_to for each component. Format, shape and base stay, so a copy of the descriptor
// with the three results in it describes the moved array. If any component has to be copied, all
// are: the result shares all of its memory with the source, or none.
// Ownership: the caller releases each result. After a failure there are none.
// Ordering: as davit_tensor_copy. Narrowing the indices first reads them, and so waits for them.
// Errors: as davit_sparse_check with no flags, and davit_tensor_to; OUT_OF_RANGE if narrowing meets
// an extent, an offset or an index that does not fit in 32 bits.
// APlace: As in davit_tensor_to.
// ADType: Of the values. DAVIT_DTYPE_SAME is the source's.
// AIndexDType: DAVIT_INT32, DAVIT_INT64, or DAVIT_DTYPE_SAME for the source's.
// AFlags: davit_copy_flags.
// AStream: Of the source's context or the result's.
procedure DavitSparseTo(const ASource: TDavitSparse; APlace: TDavitPlaceHandle;
  AMemory: TDavitMemory; ADType: TDavitDType; AIndexDType: TDavitDType; AFlags: TDavitCopyFlags;
  AStream: TDavitStreamHandle; out AValues: TDavitTensorHandle; out ARows: TDavitTensorHandle;
  out AColumns: TDavitTensorHandle);

// Frees the storage of every component early, as davit_tensor_free does. They may share one.
// Ownership: every tensor handle of those storages goes stale, the descriptor's too, and needs no
// release. Ordering: as davit_release.
// Errors: as davit_sparse_check with no flags, and then nothing is freed.
procedure DavitSparseFree(const ASparse: TDavitSparse);

// Creates a non-blocking stream.
// Ownership: the caller releases it; its queued work still runs. Ordering: none.
// Errors: those of davit_context_of.
// APriority: 0 is normal, and lower runs first. Clamped to the device's range.
function DavitStreamCreate(APlace: TDavitPlaceHandle; APriority: Int32): TDavitStreamHandle;

// Gives a handle to a raw stream. NULL and 1 are the default stream, 2 is the per-thread stream of
// whichever thread uses the handle, and one that Davit created is recognised. A green context's
// stream counts as one of its device's primary context.
// Ownership: the caller releases the handle, and keeps a foreign stream alive through each call
// that names it. Ordering: none.
// Errors: CONTEXT_MISMATCH if the stream is not in the context; INVALID_ARGUMENT on the CPU unless
// raw is NULL.
// ARaw: A CUstream.
// Unsafe: it trusts a raw address.
function DavitStreamAdopt(APlace: TDavitPlaceHandle; ARaw: Pointer): TDavitStreamHandle;

// Describes a stream.
// Ownership: the raw handle is lent while the stream lives. Ordering: none. Errors: no others.
function DavitStreamGetInfo(AStream: TDavitStreamHandle): TDavitStreamInfo;

// Makes a stream's later work wait for an event, or for all that another stream now holds. The two
// may be on different devices.
// Ownership: none passes. Ordering: blocks only if `stream` is a CPU stream. Errors: no others.
// AStream: 0 is the default stream of the context of `after`.
// AAfter: An event or a stream.
procedure DavitStreamWait(AStream: TDavitStreamHandle; AAfter: TDavitHandle);

// Sets how many threads, the caller's included, may work on one call. 0 restores the default:
// DAVIT_THREADS, else the cores that the process's affinity and its container's CPU limit allow.
// Those are counted at first need, and again after a fork or a count of 0.
// Ownership: none passes. Ordering: affects later calls. Results never depend on it.
// Errors: INVALID_ARGUMENT outside 0 to 1024.
procedure DavitThreadsSet(ACount: Int32);

// Reads the number in force.
// Ownership: none passes. Ordering: none.
// Errors: INVALID_ARGUMENT if DAVIT_THREADS is set to no such number. Work then uses the cores.
function DavitThreadsGet: Int32;

// The loaded library's version, as major * 1000000 + minor * 1000 + patch.
// Ownership: none. Ordering: none. Errors: none.
function DavitVersionNumber: Int32;

// The loaded library's version, as "major.minor.patch".
// Ownership: the text lives as long as the process. Ordering: none. Errors: none.
function DavitVersionText: string;

// Takes every `step`th element of an axis from `start` up to, not including, `stop`, as a Python
// slice does: a negative axis or bound counts from the end, and bounds are clamped. For an open end
// pass INT64_MIN or INT64_MAX.
// Ownership: the caller releases the view, which keeps the storage alive. Ordering: none.
// Errors: OUT_OF_RANGE for the axis; INVALID_ARGUMENT for step 0; UNSUPPORTED if a type narrower
// than a byte would not stay contiguous from a whole byte, here and in every view.
function DavitTensorSlice(ATensor: TDavitTensorHandle; AAxis: Int32; AStart: Int64; AStop: Int64;
  AStep: Int64): TDavitTensorHandle;

// Takes one position of an axis, and drops the axis. Negative numbers count from the end.
// Ownership: the caller releases the view. Ordering: none. Errors: OUT_OF_RANGE.
function DavitTensorIndex(ATensor: TDavitTensorHandle; AAxis: Int32;
  AIndex: Int64): TDavitTensorHandle;

// Reorders the axes: axis i of the view is axis axes[i] of the tensor.
// Ownership: the caller releases the view. Ordering: none.
// Errors: INVALID_ARGUMENT unless each axis is named once; OUT_OF_RANGE.
// AAxes: Negative numbers count from the end.
function DavitTensorPermute(ATensor: TDavitTensorHandle;
  const AAxes: array of Int32): TDavitTensorHandle;

// Gives the same elements, in row-major order, another shape.
// Ownership: the caller releases the view. Ordering: none.
// Errors: INVALID_ARGUMENT if the counts differ; UNSUPPORTED if it would take a copy.
// AShape: One extent may be -1, and is then worked out.
function DavitTensorReshape(ATensor: TDavitTensorHandle;
  const AShape: array of Int64): TDavitTensorHandle;

// Repeats a tensor to a shape by NumPy's rule. Where elements repeat, it cannot be written to.
// Ownership: the caller releases the view. Ordering: none.
// Errors: INVALID_ARGUMENT, with both shapes, if they do not broadcast.
function DavitTensorBroadcast(ATensor: TDavitTensorHandle;
  const AShape: array of Int64): TDavitTensorHandle;

// Views the same bits as another type. If the sizes differ, the last axis must be contiguous and is
// scaled; a scalar counts as one element long. A type narrower than a byte whose rows are not whole
// bytes is viewed as bytes along one flat axis.
// Ownership: the caller releases the view. Ordering: none.
// Errors: INVALID_ARGUMENT if the address, strides or last axis do not suit the new type.
function DavitTensorReinterpret(ATensor: TDavitTensorHandle;
  ADType: TDavitDType): TDavitTensorHandle;

// Makes any view of a tensor's storage.
// Ownership: the caller releases the view. Ordering: none.
// Errors: OUT_OF_RANGE, with both extents, if it leaves the storage; as davit_tensor_create.
// AStrides: NULL is row-major.
// AOffset: Elements from the tensor's first element to the view's.
// AFlags: davit_tensor_flags. A view of a read-only tensor is always read-only.
function DavitTensorView(ATensor: TDavitTensorHandle; const AShape: array of Int64;
  const AStrides: array of Int64; AOffset: Int64; AFlags: TDavitTensorFlags): TDavitTensorHandle;

implementation

uses
  Davit.Errors, Davit.Loader, Davit.Marshal;

function DavitCodeName(ACode: TDavitCode): string;
begin
  DavitLoad;
  Result := FromUtf8(davit_code_name(ACode));
end;

function DavitDTypeGetName(ADType: TDavitDType): string;
var
  RawName: PAnsiChar;
begin
  DavitLoad;
  DavitCheck(davit_dtype_get_name(ADType, @RawName));
  Result := FromUtf8(RawName);
end;

function DavitDTypeParse(const AName: string): TDavitDType;
var
  RawName: RawByteString;
begin
  DavitLoad;
  RawName := ToUtf8(AName, 'name');
  DavitCheck(davit_dtype_parse(PAnsiChar(RawName), @Result));
end;

procedure DavitRelease(AHandle: TDavitHandle);
begin
  DavitLoad;
  DavitCheck(davit_release(AHandle));
end;

procedure DavitSynchronize(AHandle: TDavitHandle);
begin
  DavitLoad;
  DavitCheck(davit_synchronize(AHandle));
end;

function DavitQuery(AHandle: TDavitHandle): Int32;
begin
  DavitLoad;
  DavitCheck(davit_query(AHandle, @Result));
end;

function DavitMemoryGetStats(APlace: TDavitPlaceHandle; AMemory: TDavitMemory): TDavitMemoryStats;
begin
  DavitLoad;
  Result := Default(TDavitMemoryStats);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_memory_get_stats(APlace, AMemory, @Result));
end;

procedure DavitMemorySetLimit(APlace: TDavitPlaceHandle; AMemory: TDavitMemory; ALimit: TDavitLimit;
  ABytes: Int64);
begin
  DavitLoad;
  DavitCheck(davit_memory_set_limit(APlace, AMemory, ALimit, ABytes));
end;

procedure DavitMemoryTrim(APlace: TDavitPlaceHandle; AFlags: TDavitTrimFlags);
begin
  DavitLoad;
  DavitCheck(davit_memory_trim(APlace, MaskOf(AFlags, SizeOf(AFlags))));
end;

procedure DavitMemoryLocate(AAddress: Pointer; out ADevice: TDavitDeviceHandle;
  out AMemory: TDavitMemory);
begin
  DavitLoad;
  DavitCheck(davit_memory_locate(AAddress, @ADevice, @AMemory));
end;

function DavitTensorCreate(APlace: TDavitPlaceHandle; AMemory: TDavitMemory; ADType: TDavitDType;
  const AShape: array of Int64; AStream: TDavitStreamHandle): TDavitTensorHandle;
var
  RawRank: Int32;
begin
  DavitLoad;
  RawRank := Length(AShape);
  DavitCheck(davit_tensor_create(APlace, AMemory, ADType, FirstOf(AShape, Length(AShape)), RawRank,
    AStream, @Result));
end;

function DavitTensorCreateLike(ASource: TDavitTensorHandle; APlace: TDavitPlaceHandle;
  AMemory: TDavitMemory; ADType: TDavitDType; AStream: TDavitStreamHandle): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_tensor_create_like(ASource, APlace, AMemory, ADType, AStream, @Result));
end;

function DavitTensorWrap(APlace: TDavitPlaceHandle; AMemory: TDavitMemory; AAddress: Pointer;
  ADType: TDavitDType; const AShape: array of Int64; const AStrides: array of Int64;
  AFlags: TDavitTensorFlags; AStream: TDavitStreamHandle; ARelease: TDavitCallback;
  AUser: Pointer): TDavitTensorHandle;
var
  RawRank: Int32;
begin
  DavitLoad;
  RawRank := Length(AShape);
  if Length(AStrides) > 0 then
    RequireLength('strides', Length(AStrides), 'shape', RawRank);
  DavitCheck(davit_tensor_wrap(APlace, AMemory, AAddress, ADType, FirstOf(AShape, Length(AShape)),
    FirstOf(AStrides, Length(AStrides)), RawRank, MaskOf(AFlags, SizeOf(AFlags)), AStream, ARelease,
    AUser, @Result));
end;

procedure DavitTensorSetOwnerStream(ATensor: TDavitTensorHandle; AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_tensor_set_owner_stream(ATensor, AStream));
end;

function DavitTensorGetInfo(ATensor: TDavitTensorHandle): TDavitTensorInfo;
begin
  DavitLoad;
  Result := Default(TDavitTensorInfo);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_tensor_get_info(ATensor, @Result));
end;

procedure DavitTensorFree(ATensor: TDavitTensorHandle);
begin
  DavitLoad;
  DavitCheck(davit_tensor_free(ATensor));
end;

procedure DavitTensorBorrow(ATensor: TDavitTensorHandle; AFlags: TDavitBorrowFlags;
  AStream: TDavitStreamHandle; out AAddress: Pointer; out ABorrow: TDavitBorrowHandle);
begin
  DavitLoad;
  DavitCheck(davit_tensor_borrow(ATensor, MaskOf(AFlags, SizeOf(AFlags)), AStream, @AAddress,
    @ABorrow));
end;

procedure DavitBorrowEnd(ABorrow: TDavitBorrowHandle);
begin
  DavitLoad;
  DavitCheck(davit_borrow_end(ABorrow));
end;

function DavitArrowImport(const ASchema: TArrowSchema; AArray: PArrowDeviceArray;
  AFlags: TDavitArrowFlags; AStream: TDavitStreamHandle): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_arrow_import(@ASchema, AArray, MaskOf(AFlags, SizeOf(AFlags)), AStream,
    @Result));
end;

function DavitArrowImportHost(const ASchema: TArrowSchema; AArray: PArrowArray;
  AFlags: TDavitArrowFlags): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_arrow_import_host(@ASchema, AArray, MaskOf(AFlags, SizeOf(AFlags)), @Result));
end;

function DavitArrowImportChunks(const ASchema: TArrowSchema;
  const AChunks: array of PArrowDeviceArray; const ANames: array of string;
  APlace: TDavitPlaceHandle; AFlags: TDavitArrowFlags; AStream: TDavitStreamHandle): TDavitHandles;
var
  RawChunkCount: Int64;
  RawNames: TDavitTextList;
  RawColumnCount: Int64;
  RawTensors: TDavitHandles;
begin
  DavitLoad;
  RawChunkCount := Length(AChunks);
  RawNames := ToUtf8List(ANames, 'names');
  RawColumnCount := Length(ANames);
  RawTensors := nil;
  SetLength(RawTensors, RawColumnCount);
  DavitCheck(davit_arrow_import_chunks(@ASchema, FirstOf(AChunks, Length(AChunks)), RawChunkCount,
    Pointer(RawNames.Pointers), RawColumnCount, APlace, MaskOf(AFlags, SizeOf(AFlags)), AStream,
    Pointer(RawTensors)));
  Result := RawTensors;
end;

function DavitArrowImportStream(ASource: PArrowArrayStream; ADeviceSource: PArrowDeviceArrayStream;
  const ANames: array of string; APlace: TDavitPlaceHandle; AFlags: TDavitArrowFlags;
  AStream: TDavitStreamHandle): TDavitHandles;
var
  RawNames: TDavitTextList;
  RawColumnCount: Int64;
  RawTensors: TDavitHandles;
begin
  DavitLoad;
  RawNames := ToUtf8List(ANames, 'names');
  RawColumnCount := Length(ANames);
  RawTensors := nil;
  SetLength(RawTensors, RawColumnCount);
  DavitCheck(davit_arrow_import_stream(ASource, ADeviceSource, Pointer(RawNames.Pointers),
    RawColumnCount, APlace, MaskOf(AFlags, SizeOf(AFlags)), AStream, Pointer(RawTensors)));
  Result := RawTensors;
end;

procedure DavitArrowExport(ATensor: TDavitTensorHandle; AFlags: TDavitArrowFlags;
  AStream: TDavitStreamHandle; out ASchema: TArrowSchema; out AArray: TArrowDeviceArray);
begin
  DavitLoad;
  ASchema := Default(TArrowSchema);
  AArray := Default(TArrowDeviceArray);
  DavitCheck(davit_arrow_export(ATensor, MaskOf(AFlags, SizeOf(AFlags)), AStream, @ASchema,
    @AArray));
end;

procedure DavitArrowExportHost(ATensor: TDavitTensorHandle; AFlags: TDavitArrowFlags;
  out ASchema: TArrowSchema; out AArray: TArrowArray);
begin
  DavitLoad;
  ASchema := Default(TArrowSchema);
  AArray := Default(TArrowArray);
  DavitCheck(davit_arrow_export_host(ATensor, MaskOf(AFlags, SizeOf(AFlags)), @ASchema, @AArray));
end;

procedure DavitNotify(AWork: TDavitHandle; ACallback: TDavitNotifyCallback; AUser: Pointer);
begin
  DavitLoad;
  DavitCheck(davit_notify(AWork, ACallback, AUser));
end;

function DavitNotifyCancel(ACallback: TDavitNotifyCallback; AUser: Pointer): Int64;
begin
  DavitLoad;
  DavitCheck(davit_notify_cancel(ACallback, AUser, @Result));
end;

function DavitContextOf(APlace: TDavitPlaceHandle): TDavitContextHandle;
begin
  DavitLoad;
  DavitCheck(davit_context_of(APlace, @Result));
end;

function DavitContextCreate(ADevice: TDavitDeviceHandle): TDavitContextHandle;
begin
  DavitLoad;
  DavitCheck(davit_context_create(ADevice, @Result));
end;

function DavitContextAdopt(const ABackend: string; ARaw: Pointer): TDavitContextHandle;
var
  RawBackend: RawByteString;
begin
  DavitLoad;
  RawBackend := ToUtf8(ABackend, 'backend');
  DavitCheck(davit_context_adopt(PAnsiChar(RawBackend), ARaw, @Result));
end;

function DavitContextGetInfo(APlace: TDavitPlaceHandle): TDavitContextInfo;
begin
  DavitLoad;
  Result := Default(TDavitContextInfo);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_context_get_info(APlace, @Result));
end;

function DavitContextList(ADevice: TDavitDeviceHandle): TDavitHandles;
var
  RawContexts: TDavitHandles;
  RawCount: Int64;
begin
  DavitLoad;
  RawContexts := nil;
  repeat
    DavitCheck(davit_context_list(ADevice, Pointer(RawContexts), Length(RawContexts), @RawCount));
    if RawCount <= Length(RawContexts) then
      Break;
    Discard(RawContexts);
    SetLength(RawContexts, RawCount);
  until False;
  SetLength(RawContexts, RawCount);
  Result := RawContexts;
end;

procedure DavitContextPush(APlace: TDavitPlaceHandle);
begin
  DavitLoad;
  DavitCheck(davit_context_push(APlace));
end;

procedure DavitContextPop;
begin
  DavitLoad;
  DavitCheck(davit_context_pop());
end;

procedure DavitContextGetCurrent(out AContext: TDavitContextHandle; out ADepth: Int64);
begin
  DavitLoad;
  DavitCheck(davit_context_get_current(@AContext, @ADepth));
end;

procedure DavitContextOnTeardown(APlace: TDavitPlaceHandle; ACallback: TDavitCallback;
  AUser: Pointer);
begin
  DavitLoad;
  DavitCheck(davit_context_on_teardown(APlace, ACallback, AUser));
end;

procedure DavitContextClose(AContext: TDavitContextHandle);
begin
  DavitLoad;
  DavitCheck(davit_context_close(AContext));
end;

procedure DavitTensorCopy(ADestination: TDavitTensorHandle; ASource: TDavitTensorHandle;
  AFlags: TDavitCopyFlags; AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_tensor_copy(ADestination, ASource, MaskOf(AFlags, SizeOf(AFlags)), AStream));
end;

procedure DavitTensorFill(ATensor: TDavitTensorHandle; AValue: Pointer; AValueDType: TDavitDType;
  AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_tensor_fill(ATensor, AValue, AValueDType, AStream));
end;

procedure DavitTensorRead(ATensor: TDavitTensorHandle; var AData; AByteCount: Int64;
  AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_tensor_read(ATensor, @AData, AByteCount, AStream));
end;

procedure DavitTensorWrite(ATensor: TDavitTensorHandle; const AData; AByteCount: Int64;
  AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_tensor_write(ATensor, @AData, AByteCount, AStream));
end;

function DavitTensorTo(ASource: TDavitTensorHandle; APlace: TDavitPlaceHandle;
  AMemory: TDavitMemory; ADType: TDavitDType; AFlags: TDavitCopyFlags;
  AStream: TDavitStreamHandle): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_tensor_to(ASource, APlace, AMemory, ADType, MaskOf(AFlags, SizeOf(AFlags)),
    AStream, @Result));
end;

function DavitTensorToBatch(const ASources: array of TDavitTensorHandle; APlace: TDavitPlaceHandle;
  AMemory: TDavitMemory; ADType: TDavitDType; AFlags: TDavitCopyFlags;
  AStream: TDavitStreamHandle): TDavitHandles;
var
  RawCount: Int64;
  RawResults: TDavitHandles;
begin
  DavitLoad;
  RawCount := Length(ASources);
  RawResults := nil;
  SetLength(RawResults, RawCount);
  DavitCheck(davit_tensor_to_batch(FirstOf(ASources, Length(ASources)), RawCount, APlace, AMemory,
    ADType, MaskOf(AFlags, SizeOf(AFlags)), AStream, Pointer(RawResults)));
  Result := RawResults;
end;

procedure DavitTensorCopyBatch(const ADestinations: array of TDavitTensorHandle;
  const ASources: array of TDavitTensorHandle; AFlags: TDavitCopyFlags;
  AStream: TDavitStreamHandle);
var
  RawCount: Int64;
begin
  DavitLoad;
  RawCount := Length(ADestinations);
  RequireLength('sources', Length(ASources), 'destinations', RawCount);
  DavitCheck(davit_tensor_copy_batch(FirstOf(ADestinations, Length(ADestinations)),
    FirstOf(ASources, Length(ASources)), RawCount, MaskOf(AFlags, SizeOf(AFlags)), AStream));
end;

function DavitCudaArrayImport(const AArray: TDavitCudaArray; APlace: TDavitPlaceHandle;
  AFlags: TDavitCudaArrayFlags; ARelease: TDavitCallback; AUser: Pointer): TDavitTensorHandle;
var
  RawArray: TDavitCudaArray;
begin
  DavitLoad;
  RawArray := AArray;
  RawArray.struct_size := SizeOf(RawArray);
  DavitCheck(davit_cuda_array_import(@RawArray, APlace, MaskOf(AFlags, SizeOf(AFlags)), ARelease,
    AUser, @Result));
end;

procedure DavitCudaArrayExport(ATensor: TDavitTensorHandle; AStream: TDavitStreamHandle;
  out AArray: TDavitCudaArray; out ABorrow: TDavitBorrowHandle);
begin
  DavitLoad;
  AArray := Default(TDavitCudaArray);
  AArray.struct_size := SizeOf(AArray);
  DavitCheck(davit_cuda_array_export(ATensor, AStream, @AArray, @ABorrow));
end;

function DavitBackendGetInfo(AIndex: Int32): TDavitBackendInfo;
begin
  DavitLoad;
  Result := Default(TDavitBackendInfo);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_backend_get_info(AIndex, @Result));
end;

function DavitDeviceList(const AFamily: string; AFlags: TDavitListFlags): TDavitHandles;
var
  RawFamily: RawByteString;
  RawDevices: TDavitHandles;
  RawCount: Int64;
begin
  DavitLoad;
  RawFamily := ToUtf8(AFamily, 'family');
  RawDevices := nil;
  repeat
    DavitCheck(davit_device_list(NilIfEmpty(RawFamily), MaskOf(AFlags, SizeOf(AFlags)),
      Pointer(RawDevices), Length(RawDevices), @RawCount));
    if RawCount <= Length(RawDevices) then
      Break;
    Discard(RawDevices);
    SetLength(RawDevices, RawCount);
  until False;
  SetLength(RawDevices, RawCount);
  Result := RawDevices;
end;

function DavitDeviceSelect(const AFamily: string; ASelection: TDavitSelection;
  ANumber: Int64): TDavitDeviceHandle;
var
  RawFamily: RawByteString;
begin
  DavitLoad;
  RawFamily := ToUtf8(AFamily, 'family');
  DavitCheck(davit_device_select(NilIfEmpty(RawFamily), ASelection, ANumber, @Result));
end;

function DavitDeviceFind(const AText: string): TDavitDeviceHandle;
var
  RawText: RawByteString;
begin
  DavitLoad;
  RawText := ToUtf8(AText, 'text');
  DavitCheck(davit_device_find(PAnsiChar(RawText), @Result));
end;

procedure DavitDeviceClaim(ADevice: TDavitDeviceHandle);
begin
  DavitLoad;
  DavitCheck(davit_device_claim(ADevice));
end;

procedure DavitDeviceUnclaim(ADevice: TDavitDeviceHandle);
begin
  DavitLoad;
  DavitCheck(davit_device_unclaim(ADevice));
end;

procedure DavitDeviceSetDefault(ADevice: TDavitDeviceHandle);
begin
  DavitLoad;
  DavitCheck(davit_device_set_default(ADevice));
end;

procedure DavitDeviceGetDefault(out ADevice: TDavitDeviceHandle; out AReason: string);
var
  RawReason: PAnsiChar;
begin
  DavitLoad;
  DavitCheck(davit_device_get_default(@ADevice, @RawReason));
  AReason := FromUtf8(RawReason);
end;

function DavitDeviceOf(APlace: TDavitPlaceHandle): TDavitDeviceHandle;
begin
  DavitLoad;
  DavitCheck(davit_device_of(APlace, @Result));
end;

function DavitDeviceGetInfo(ADevice: TDavitDeviceHandle): TDavitDeviceInfo;
begin
  DavitLoad;
  Result := Default(TDavitDeviceInfo);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_device_get_info(ADevice, @Result));
end;

function DavitDeviceGetFreeBytes(ADevice: TDavitDeviceHandle): Int64;
begin
  DavitLoad;
  DavitCheck(davit_device_get_free_bytes(ADevice, @Result));
end;

function DavitDeviceGetAttribute(ADevice: TDavitDeviceHandle; AAttribute: Int32): Int64;
begin
  DavitLoad;
  DavitCheck(davit_device_get_attribute(ADevice, AAttribute, @Result));
end;

function DavitDeviceCanAccess(ADevice: TDavitDeviceHandle; APeer: TDavitDeviceHandle): Int32;
begin
  DavitLoad;
  DavitCheck(davit_device_can_access(ADevice, APeer, @Result));
end;

procedure DavitLogSet(ACallback: TDavitLogCallback; AUser: Pointer; ALevel: TDavitLogLevel);
begin
  DavitLoad;
  DavitCheck(davit_log_set(ACallback, AUser, ALevel));
end;

function DavitReportGetCounts: TDavitReportCounts;
begin
  DavitLoad;
  Result := Default(TDavitReportCounts);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_report_get_counts(@Result));
end;

function DavitReportGetText: string;
var
  RawText: TBytes;
  RawLength: Int64;
begin
  DavitLoad;
  RawText := nil;
  repeat
    DavitCheck(davit_report_get_text(Pointer(RawText), Length(RawText), @RawLength));
    if RawLength + 1 <= Length(RawText) then
      Break;
    SetLength(RawText, RawLength + 1);
  until False;
  Result := FromUtf8(Pointer(RawText));
end;

function DavitRngCreate(APlace: TDavitPlaceHandle; ASeed: UInt64;
  ASequence: UInt64): TDavitRngHandle;
begin
  DavitLoad;
  DavitCheck(davit_rng_create(APlace, ASeed, ASequence, @Result));
end;

function DavitRngCreateFromEntropy(APlace: TDavitPlaceHandle): TDavitRngHandle;
begin
  DavitLoad;
  DavitCheck(davit_rng_create_from_entropy(APlace, @Result));
end;

function DavitRngGetDefault(APlace: TDavitPlaceHandle): TDavitRngHandle;
begin
  DavitLoad;
  DavitCheck(davit_rng_get_default(APlace, @Result));
end;

function DavitRngClone(ARng: TDavitRngHandle; APlace: TDavitPlaceHandle): TDavitRngHandle;
begin
  DavitLoad;
  DavitCheck(davit_rng_clone(ARng, APlace, @Result));
end;

function DavitRngDerive(ARng: TDavitRngHandle; AIndex: UInt64): TDavitRngHandle;
begin
  DavitLoad;
  DavitCheck(davit_rng_derive(ARng, AIndex, @Result));
end;

procedure DavitRngReseed(ARng: TDavitRngHandle; ASeed: UInt64);
begin
  DavitLoad;
  DavitCheck(davit_rng_reseed(ARng, ASeed));
end;

function DavitRngGetState(ARng: TDavitRngHandle): TDavitRngState;
begin
  DavitLoad;
  Result := Default(TDavitRngState);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_rng_get_state(ARng, @Result));
end;

procedure DavitRngSetState(ARng: TDavitRngHandle; const AState: TDavitRngState);
var
  RawState: TDavitRngState;
begin
  DavitLoad;
  RawState := AState;
  RawState.struct_size := SizeOf(RawState);
  DavitCheck(davit_rng_set_state(ARng, @RawState));
end;

function DavitRngSkip(ARng: TDavitRngHandle; AWords: UInt64): TDavitRngState;
begin
  DavitLoad;
  Result := Default(TDavitRngState);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_rng_skip(ARng, AWords, @Result));
end;

procedure DavitRngTakeBack(ARng: TDavitRngHandle; const AEnd: TDavitRngState; AWords: UInt64);
var
  RawEnd: TDavitRngState;
begin
  DavitLoad;
  RawEnd := AEnd;
  RawEnd.struct_size := SizeOf(RawEnd);
  DavitCheck(davit_rng_take_back(ARng, @RawEnd, AWords));
end;

function DavitRngReserve(ARng: TDavitRngHandle; ADType: TDavitDType; ACount: Int64): TDavitRngState;
begin
  DavitLoad;
  Result := Default(TDavitRngState);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_rng_reserve(ARng, ADType, ACount, @Result));
end;

function DavitRngSave(ARng: TDavitRngHandle): TBytes;
var
  RawBytes: TBytes;
  RawLength: Int64;
begin
  DavitLoad;
  RawBytes := nil;
  repeat
    DavitCheck(davit_rng_save(ARng, Pointer(RawBytes), Length(RawBytes), @RawLength));
    if RawLength <= Length(RawBytes) then
      Break;
    SetLength(RawBytes, RawLength);
  until False;
  SetLength(RawBytes, RawLength);
  Result := RawBytes;
end;

function DavitRngLoad(APlace: TDavitPlaceHandle; const ABytes: array of Byte): TDavitRngHandle;
var
  RawLength: Int64;
begin
  DavitLoad;
  RawLength := Length(ABytes);
  DavitCheck(davit_rng_load(APlace, FirstOf(ABytes, Length(ABytes)), RawLength, @Result));
end;

procedure DavitRngBits(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle; AShard: PDavitShard;
  AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_rng_bits(ARng, ATensor, AShard, AStream));
end;

procedure DavitRngUniform(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle; ALow: Double;
  AHigh: Double; AShard: PDavitShard; AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_rng_uniform(ARng, ATensor, ALow, AHigh, AShard, AStream));
end;

procedure DavitRngNormal(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle; AMean: Double;
  ADeviation: Double; AShard: PDavitShard; AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_rng_normal(ARng, ATensor, AMean, ADeviation, AShard, AStream));
end;

procedure DavitRngIntegers(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle; ALow: Int64;
  AHigh: Int64; AShard: PDavitShard; AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_rng_integers(ARng, ATensor, ALow, AHigh, AShard, AStream));
end;

procedure DavitRngBernoulli(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle;
  AProbability: Double; AShard: PDavitShard; AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_rng_bernoulli(ARng, ATensor, AProbability, AShard, AStream));
end;

function DavitFormulaCreate(const AText: string): TDavitFormulaHandle;
var
  RawText: RawByteString;
begin
  DavitLoad;
  RawText := ToUtf8(AText, 'text');
  DavitCheck(davit_formula_create(PAnsiChar(RawText), @Result));
end;

function DavitFormulaGetInfo(AFormula: TDavitFormulaHandle): TDavitFormulaInfo;
begin
  DavitLoad;
  Result := Default(TDavitFormulaInfo);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_formula_get_info(AFormula, @Result));
end;

procedure DavitFormulaGetArgument(AFormula: TDavitFormulaHandle; AIndex: Int32; out AName: string;
  out AFlags: UInt32);
var
  RawName: PAnsiChar;
begin
  DavitLoad;
  DavitCheck(davit_formula_get_argument(AFormula, AIndex, @RawName, @AFlags));
  AName := FromUtf8(RawName);
end;

function DavitFormulaDescribe(AFormula: TDavitFormulaHandle; const ACall: TDavitFormulaCall;
  AIndex: Int32): TDavitTensorInfo;
var
  RawCall: TDavitFormulaCall;
begin
  DavitLoad;
  RawCall := ACall;
  RawCall.struct_size := SizeOf(RawCall);
  Result := Default(TDavitTensorInfo);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_formula_describe(AFormula, @RawCall, AIndex, @Result));
end;

procedure DavitFormulaRun(AFormula: TDavitFormulaHandle; const ACall: TDavitFormulaCall;
  var AResults: array of TDavitTensorHandle);
var
  RawCall: TDavitFormulaCall;
  RawResultCount: Int64;
begin
  DavitLoad;
  RawCall := ACall;
  RawCall.struct_size := SizeOf(RawCall);
  RawResultCount := Length(AResults);
  DavitCheck(davit_formula_run(AFormula, @RawCall, FirstOf(AResults, Length(AResults)),
    RawResultCount));
end;

function DavitTensorTake(ATensor: TDavitTensorHandle; AIndices: TDavitTensorHandle; AAxis: Int32;
  AOut: TDavitTensorHandle; AStream: TDavitStreamHandle): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_tensor_take(ATensor, AIndices, AAxis, AOut, AStream, @Result));
end;

function DavitDistributionGetInfo(AIndex: Int32): TDavitDistributionInfo;
begin
  DavitLoad;
  Result := Default(TDavitDistributionInfo);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_distribution_get_info(AIndex, @Result));
end;

procedure DavitDistributionGetParameter(AIndex: Int32; AParameter: Int32; out AName: string;
  out ADefaultValue: Double);
var
  RawName: PAnsiChar;
begin
  DavitLoad;
  DavitCheck(davit_distribution_get_parameter(AIndex, AParameter, @RawName, @ADefaultValue));
  AName := FromUtf8(RawName);
end;

procedure DavitRngDraw(ARng: TDavitRngHandle; ATensor: TDavitTensorHandle; const AName: string;
  const AParameters: array of TDavitOperand; AShard: PDavitShard; AStream: TDavitStreamHandle);
var
  RawName: RawByteString;
  RawParameterCount: Int64;
begin
  DavitLoad;
  RawName := ToUtf8(AName, 'name');
  RawParameterCount := Length(AParameters);
  DavitCheck(davit_rng_draw(ARng, ATensor, PAnsiChar(RawName), FirstOf(AParameters,
    Length(AParameters)), RawParameterCount, AShard, AStream));
end;

function DavitDLPackImport(AManaged: PDLManagedTensorVersioned;
  AStream: TDavitStreamHandle): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_dlpack_import(AManaged, AStream, @Result));
end;

function DavitDLPackImportLegacy(AManaged: PDLManagedTensor;
  AStream: TDavitStreamHandle): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_dlpack_import_legacy(AManaged, AStream, @Result));
end;

function DavitDLPackImportBatch(const AManaged: array of PDLManagedTensorVersioned;
  const ALegacy: array of PDLManagedTensor; APlace: TDavitPlaceHandle;
  AStream: TDavitStreamHandle): TDavitHandles;
var
  RawCount: Int64;
  RawTensors: TDavitHandles;
begin
  DavitLoad;
  RawCount := Length(AManaged);
  if RawCount = 0 then
    RawCount := Length(ALegacy);
  if Length(ALegacy) > 0 then
    RequireLength('legacy', Length(ALegacy), 'managed', RawCount);
  RawTensors := nil;
  SetLength(RawTensors, RawCount);
  DavitCheck(davit_dlpack_import_batch(FirstOf(AManaged, Length(AManaged)), FirstOf(ALegacy,
    Length(ALegacy)), RawCount, APlace, AStream, Pointer(RawTensors)));
  Result := RawTensors;
end;

function DavitDLPackCheckBatch(const ADeviceTypes: array of Int32; const ADeviceIds: array of Int32;
  APlace: TDavitPlaceHandle; AStream: TDavitStreamHandle): TDavitDeviceHandle;
var
  RawCount: Int64;
begin
  DavitLoad;
  RawCount := Length(ADeviceTypes);
  RequireLength('device_ids', Length(ADeviceIds), 'device_types', RawCount);
  DavitCheck(davit_dlpack_check_batch(FirstOf(ADeviceTypes, Length(ADeviceTypes)),
    FirstOf(ADeviceIds, Length(ADeviceIds)), RawCount, APlace, AStream, @Result));
end;

function DavitDLPackExport(ATensor: TDavitTensorHandle; AFlags: TDavitExportFlags;
  AStream: TDavitStreamHandle): PDLManagedTensorVersioned;
begin
  DavitLoad;
  DavitCheck(davit_dlpack_export(ATensor, MaskOf(AFlags, SizeOf(AFlags)), AStream, @Result));
end;

function DavitDLPackExportLegacy(ATensor: TDavitTensorHandle; AFlags: TDavitExportFlags;
  AStream: TDavitStreamHandle): PDLManagedTensor;
begin
  DavitLoad;
  DavitCheck(davit_dlpack_export_legacy(ATensor, MaskOf(AFlags, SizeOf(AFlags)), AStream, @Result));
end;

procedure DavitDLPackGetDevice(ATensor: TDavitTensorHandle; out ADeviceType: Int32;
  out ADeviceId: Int32);
begin
  DavitLoad;
  DavitCheck(davit_dlpack_get_device(ATensor, @ADeviceType, @ADeviceId));
end;

function DavitEventRecord(APlace: TDavitPlaceHandle; AFlags: TDavitEventFlags): TDavitEventHandle;
begin
  DavitLoad;
  DavitCheck(davit_event_record(APlace, MaskOf(AFlags, SizeOf(AFlags)), @Result));
end;

function DavitEventGetElapsed(AStart: TDavitEventHandle; AEnd: TDavitEventHandle): Double;
begin
  DavitLoad;
  DavitCheck(davit_event_get_elapsed(AStart, AEnd, @Result));
end;

function DavitEventGetRaw(AEvent: TDavitEventHandle): Pointer;
begin
  DavitLoad;
  DavitCheck(davit_event_get_raw(AEvent, @Result));
end;

function DavitGraphBegin(APlace: TDavitPlaceHandle): TDavitGraphHandle;
begin
  DavitLoad;
  DavitCheck(davit_graph_begin(APlace, @Result));
end;

procedure DavitGraphEnd(AGraph: TDavitGraphHandle);
begin
  DavitLoad;
  DavitCheck(davit_graph_end(AGraph));
end;

procedure DavitGraphLaunch(AGraph: TDavitGraphHandle; AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_graph_launch(AGraph, AStream));
end;

function DavitIsInGraph(AHandle: TDavitHandle): Int32;
begin
  DavitLoad;
  DavitCheck(davit_is_in_graph(AHandle, @Result));
end;

function DavitGLGetContext: TDavitContextHandle;
begin
  DavitLoad;
  DavitCheck(davit_gl_get_context(@Result));
end;

function DavitGLRegisterBuffer(APlace: TDavitPlaceHandle; ABuffer: UInt32;
  AFlags: TDavitGraphicsFlags): TDavitGraphicsHandle;
begin
  DavitLoad;
  DavitCheck(davit_gl_register_buffer(APlace, ABuffer, MaskOf(AFlags, SizeOf(AFlags)), @Result));
end;

function DavitGLRegisterTexture(APlace: TDavitPlaceHandle; ATexture: UInt32;
  ATarget: UInt32): TDavitGraphicsHandle;
begin
  DavitLoad;
  DavitCheck(davit_gl_register_texture(APlace, ATexture, ATarget, @Result));
end;

function DavitGraphicsGetInfo(AResource: TDavitGraphicsHandle): TDavitGraphicsInfo;
begin
  DavitLoad;
  Result := Default(TDavitGraphicsInfo);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_graphics_get_info(AResource, @Result));
end;

function DavitGraphicsMap(AResource: TDavitGraphicsHandle; ADType: TDavitDType;
  AStream: TDavitStreamHandle): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_graphics_map(AResource, ADType, AStream, @Result));
end;

procedure DavitGraphicsUnmap(AResource: TDavitGraphicsHandle; AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_graphics_unmap(AResource, AStream));
end;

procedure DavitGraphicsWriteTexture(AResource: TDavitGraphicsHandle; ASource: TDavitTensorHandle;
  AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_graphics_write_texture(AResource, ASource, AStream));
end;

procedure DavitGraphicsReadTexture(AResource: TDavitGraphicsHandle;
  ADestination: TDavitTensorHandle; AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_graphics_read_texture(AResource, ADestination, AStream));
end;

procedure DavitGraphicsUnregister(AResource: TDavitGraphicsHandle);
begin
  DavitLoad;
  DavitCheck(davit_graphics_unregister(AResource));
end;

function DavitModuleCompile(APlace: TDavitPlaceHandle; const ASource: string;
  const AFileName: string; const AOptions: array of string;
  const ANames: array of string): TDavitModuleHandle;
var
  RawSource: RawByteString;
  RawFileName: RawByteString;
  RawOptions: TDavitTextList;
  RawOptionCount: Int64;
  RawNames: TDavitTextList;
  RawNameCount: Int64;
begin
  DavitLoad;
  RawSource := ToUtf8(ASource, 'source');
  RawFileName := ToUtf8(AFileName, 'file_name');
  RawOptions := ToUtf8List(AOptions, 'options');
  RawOptionCount := Length(AOptions);
  RawNames := ToUtf8List(ANames, 'names');
  RawNameCount := Length(ANames);
  DavitCheck(davit_module_compile(APlace, PAnsiChar(RawSource), NilIfEmpty(RawFileName),
    Pointer(RawOptions.Pointers), RawOptionCount, Pointer(RawNames.Pointers), RawNameCount,
    @Result));
end;

function DavitModuleLoad(APlace: TDavitPlaceHandle;
  const AImage: array of Byte): TDavitModuleHandle;
var
  RawLength: Int64;
begin
  DavitLoad;
  RawLength := Length(AImage);
  DavitCheck(davit_module_load(APlace, FirstOf(AImage, Length(AImage)), RawLength, @Result));
end;

function DavitModuleLoadFile(APlace: TDavitPlaceHandle; const APath: string): TDavitModuleHandle;
var
  RawPath: RawByteString;
begin
  DavitLoad;
  RawPath := ToUtf8(APath, 'path');
  DavitCheck(davit_module_load_file(APlace, PAnsiChar(RawPath), @Result));
end;

function DavitModuleGetLog(AModule: TDavitModuleHandle): string;
var
  RawText: TBytes;
  RawLength: Int64;
begin
  DavitLoad;
  RawText := nil;
  repeat
    DavitCheck(davit_module_get_log(AModule, Pointer(RawText), Length(RawText), @RawLength));
    if RawLength + 1 <= Length(RawText) then
      Break;
    SetLength(RawText, RawLength + 1);
  until False;
  Result := FromUtf8(Pointer(RawText));
end;

function DavitModuleGetImage(AModule: TDavitModuleHandle): TBytes;
var
  RawImage: TBytes;
  RawLength: Int64;
begin
  DavitLoad;
  RawImage := nil;
  repeat
    DavitCheck(davit_module_get_image(AModule, Pointer(RawImage), Length(RawImage), @RawLength));
    if RawLength <= Length(RawImage) then
      Break;
    SetLength(RawImage, RawLength);
  until False;
  SetLength(RawImage, RawLength);
  Result := RawImage;
end;

function DavitModuleGetKernel(AModule: TDavitModuleHandle; const AName: string): TDavitKernelHandle;
var
  RawName: RawByteString;
begin
  DavitLoad;
  RawName := ToUtf8(AName, 'name');
  DavitCheck(davit_module_get_kernel(AModule, PAnsiChar(RawName), @Result));
end;

function DavitModuleGetVariable(AModule: TDavitModuleHandle; const AName: string;
  ADType: TDavitDType): TDavitTensorHandle;
var
  RawName: RawByteString;
begin
  DavitLoad;
  RawName := ToUtf8(AName, 'name');
  DavitCheck(davit_module_get_variable(AModule, PAnsiChar(RawName), ADType, @Result));
end;

function DavitKernelGetInfo(AKernel: TDavitKernelHandle): TDavitKernelInfo;
begin
  DavitLoad;
  Result := Default(TDavitKernelInfo);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_kernel_get_info(AKernel, @Result));
end;

function DavitKernelSuggestShape(AKernel: TDavitKernelHandle; ACount: Int64;
  ASharedBytes: Int64): TDavitLaunchShape;
begin
  DavitLoad;
  Result := Default(TDavitLaunchShape);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_kernel_suggest_shape(AKernel, ACount, ASharedBytes, @Result));
end;

function DavitLaunchShapeClamp(APlace: TDavitPlaceHandle;
  const AWanted: TDavitLaunchShape): TDavitLaunchShape;
var
  RawWanted: TDavitLaunchShape;
begin
  DavitLoad;
  RawWanted := AWanted;
  RawWanted.struct_size := SizeOf(RawWanted);
  Result := Default(TDavitLaunchShape);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_launch_shape_clamp(APlace, @RawWanted, @Result));
end;

procedure DavitKernelLaunch(AKernel: TDavitKernelHandle; const AShape: TDavitLaunchShape;
  const AArguments: array of TDavitArgument; AStream: TDavitStreamHandle);
var
  RawShape: TDavitLaunchShape;
  RawArgumentCount: Int64;
begin
  DavitLoad;
  RawShape := AShape;
  RawShape.struct_size := SizeOf(RawShape);
  RawArgumentCount := Length(AArguments);
  DavitCheck(davit_kernel_launch(AKernel, @RawShape, FirstOf(AArguments, Length(AArguments)),
    RawArgumentCount, AStream));
end;

function DavitSharedCreate(APlace: TDavitPlaceHandle; ADType: TDavitDType;
  const AShape: array of Int64; AFlags: TDavitSharingFlags): TDavitTensorHandle;
var
  RawRank: Int32;
begin
  DavitLoad;
  RawRank := Length(AShape);
  DavitCheck(davit_shared_create(APlace, ADType, FirstOf(AShape, Length(AShape)), RawRank,
    MaskOf(AFlags, SizeOf(AFlags)), @Result));
end;

function DavitTensorShare(ASource: TDavitTensorHandle; APlace: TDavitPlaceHandle;
  AFlags: TDavitSharingFlags; AStream: TDavitStreamHandle): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_tensor_share(ASource, APlace, MaskOf(AFlags, SizeOf(AFlags)), AStream, @Result));
end;

procedure DavitSharedSend(ATensor: TDavitTensorHandle; ASocket: Int32; AFlags: TDavitTensorFlags;
  AStream: TDavitStreamHandle);
begin
  DavitLoad;
  DavitCheck(davit_shared_send(ATensor, ASocket, MaskOf(AFlags, SizeOf(AFlags)), AStream));
end;

function DavitSharedReceive(ASocket: Int32; APlace: TDavitPlaceHandle): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_shared_receive(ASocket, APlace, @Result));
end;

function DavitSharedExport(ATensor: TDavitTensorHandle; AFlags: TDavitTensorFlags;
  AStream: TDavitStreamHandle; var ADescription: array of Byte): Int32;
var
  RawSize: Int64;
begin
  DavitLoad;
  RawSize := Length(ADescription);
  DavitCheck(davit_shared_export(ATensor, MaskOf(AFlags, SizeOf(AFlags)), AStream,
    FirstOf(ADescription, Length(ADescription)), RawSize, @Result));
end;

function DavitSharedImport(const ADescription: array of Byte; ADescriptor: Int32;
  APlace: TDavitPlaceHandle): TDavitTensorHandle;
var
  RawSize: Int64;
begin
  DavitLoad;
  RawSize := Length(ADescription);
  DavitCheck(davit_shared_import(FirstOf(ADescription, Length(ADescription)), RawSize, ADescriptor,
    APlace, @Result));
end;

function DavitIpcExport(ATensor: TDavitTensorHandle; AStream: TDavitStreamHandle;
  var AHandle: array of Byte): Int64;
var
  RawSize: Int64;
begin
  DavitLoad;
  RawSize := Length(AHandle);
  DavitCheck(davit_ipc_export(ATensor, AStream, FirstOf(AHandle, Length(AHandle)), RawSize,
    @Result));
end;

function DavitIpcImport(const AHandle: array of Byte; AOffset: Int64; APlace: TDavitPlaceHandle;
  ADType: TDavitDType; const AShape: array of Int64; const AStrides: array of Int64;
  AFlags: TDavitTensorFlags): TDavitTensorHandle;
var
  RawSize: Int64;
  RawRank: Int32;
begin
  DavitLoad;
  RawSize := Length(AHandle);
  RawRank := Length(AShape);
  if Length(AStrides) > 0 then
    RequireLength('strides', Length(AStrides), 'shape', RawRank);
  DavitCheck(davit_ipc_import(FirstOf(AHandle, Length(AHandle)), RawSize, AOffset, APlace, ADType,
    FirstOf(AShape, Length(AShape)), FirstOf(AStrides, Length(AStrides)), RawRank, MaskOf(AFlags,
    SizeOf(AFlags)), @Result));
end;

procedure DavitSparseCheck(const ASparse: TDavitSparse; AFlags: TDavitSparseCheckFlags;
  AStream: TDavitStreamHandle);
var
  RawSparse: TDavitSparse;
begin
  DavitLoad;
  RawSparse := ASparse;
  RawSparse.struct_size := SizeOf(RawSparse);
  DavitCheck(davit_sparse_check(@RawSparse, MaskOf(AFlags, SizeOf(AFlags)), AStream));
end;

function DavitSparseGetInfo(const ASparse: TDavitSparse): TDavitSparseInfo;
var
  RawSparse: TDavitSparse;
begin
  DavitLoad;
  RawSparse := ASparse;
  RawSparse.struct_size := SizeOf(RawSparse);
  Result := Default(TDavitSparseInfo);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_sparse_get_info(@RawSparse, @Result));
end;

procedure DavitSparseTo(const ASource: TDavitSparse; APlace: TDavitPlaceHandle;
  AMemory: TDavitMemory; ADType: TDavitDType; AIndexDType: TDavitDType; AFlags: TDavitCopyFlags;
  AStream: TDavitStreamHandle; out AValues: TDavitTensorHandle; out ARows: TDavitTensorHandle;
  out AColumns: TDavitTensorHandle);
var
  RawSource: TDavitSparse;
begin
  DavitLoad;
  RawSource := ASource;
  RawSource.struct_size := SizeOf(RawSource);
  DavitCheck(davit_sparse_to(@RawSource, APlace, AMemory, ADType, AIndexDType, MaskOf(AFlags,
    SizeOf(AFlags)), AStream, @AValues, @ARows, @AColumns));
end;

procedure DavitSparseFree(const ASparse: TDavitSparse);
var
  RawSparse: TDavitSparse;
begin
  DavitLoad;
  RawSparse := ASparse;
  RawSparse.struct_size := SizeOf(RawSparse);
  DavitCheck(davit_sparse_free(@RawSparse));
end;

function DavitStreamCreate(APlace: TDavitPlaceHandle; APriority: Int32): TDavitStreamHandle;
begin
  DavitLoad;
  DavitCheck(davit_stream_create(APlace, APriority, @Result));
end;

function DavitStreamAdopt(APlace: TDavitPlaceHandle; ARaw: Pointer): TDavitStreamHandle;
begin
  DavitLoad;
  DavitCheck(davit_stream_adopt(APlace, ARaw, @Result));
end;

function DavitStreamGetInfo(AStream: TDavitStreamHandle): TDavitStreamInfo;
begin
  DavitLoad;
  Result := Default(TDavitStreamInfo);
  Result.struct_size := SizeOf(Result);
  DavitCheck(davit_stream_get_info(AStream, @Result));
end;

procedure DavitStreamWait(AStream: TDavitStreamHandle; AAfter: TDavitHandle);
begin
  DavitLoad;
  DavitCheck(davit_stream_wait(AStream, AAfter));
end;

procedure DavitThreadsSet(ACount: Int32);
begin
  DavitLoad;
  DavitCheck(davit_threads_set(ACount));
end;

function DavitThreadsGet: Int32;
begin
  DavitLoad;
  DavitCheck(davit_threads_get(@Result));
end;

function DavitVersionNumber: Int32;
begin
  DavitLoad;
  Result := davit_version_number();
end;

function DavitVersionText: string;
begin
  DavitLoad;
  Result := FromUtf8(davit_version_text());
end;

function DavitTensorSlice(ATensor: TDavitTensorHandle; AAxis: Int32; AStart: Int64; AStop: Int64;
  AStep: Int64): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_tensor_slice(ATensor, AAxis, AStart, AStop, AStep, @Result));
end;

function DavitTensorIndex(ATensor: TDavitTensorHandle; AAxis: Int32;
  AIndex: Int64): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_tensor_index(ATensor, AAxis, AIndex, @Result));
end;

function DavitTensorPermute(ATensor: TDavitTensorHandle;
  const AAxes: array of Int32): TDavitTensorHandle;
var
  RawRank: Int32;
begin
  DavitLoad;
  RawRank := Length(AAxes);
  DavitCheck(davit_tensor_permute(ATensor, FirstOf(AAxes, Length(AAxes)), RawRank, @Result));
end;

function DavitTensorReshape(ATensor: TDavitTensorHandle;
  const AShape: array of Int64): TDavitTensorHandle;
var
  RawRank: Int32;
begin
  DavitLoad;
  RawRank := Length(AShape);
  DavitCheck(davit_tensor_reshape(ATensor, FirstOf(AShape, Length(AShape)), RawRank, @Result));
end;

function DavitTensorBroadcast(ATensor: TDavitTensorHandle;
  const AShape: array of Int64): TDavitTensorHandle;
var
  RawRank: Int32;
begin
  DavitLoad;
  RawRank := Length(AShape);
  DavitCheck(davit_tensor_broadcast(ATensor, FirstOf(AShape, Length(AShape)), RawRank, @Result));
end;

function DavitTensorReinterpret(ATensor: TDavitTensorHandle;
  ADType: TDavitDType): TDavitTensorHandle;
begin
  DavitLoad;
  DavitCheck(davit_tensor_reinterpret(ATensor, ADType, @Result));
end;

function DavitTensorView(ATensor: TDavitTensorHandle; const AShape: array of Int64;
  const AStrides: array of Int64; AOffset: Int64; AFlags: TDavitTensorFlags): TDavitTensorHandle;
var
  RawRank: Int32;
begin
  DavitLoad;
  RawRank := Length(AShape);
  if Length(AStrides) > 0 then
    RequireLength('strides', Length(AStrides), 'shape', RawRank);
  DavitCheck(davit_tensor_view(ATensor, FirstOf(AShape, Length(AShape)), FirstOf(AStrides,
    Length(AStrides)), RawRank, AOffset, MaskOf(AFlags, SizeOf(AFlags)), @Result));
end;

end.
