# Generated from include/davit by ./dev generate. Do not edit.

"""
    error_code(error)

The error's code, or DAVIT_OK for NULL.

Ownership: the error stays the caller's. Ordering: none. Errors: none.
"""
function error_code(error)
    return Raw.davit_error_code(or_null(error))
end

"""
    error_message(error)

The error's message in UTF-8, or "" for NULL.

Ownership: the text lives until the error is freed. Ordering: none. Errors: none.
"""
function error_message(error)
    return text_of(Raw.davit_error_message(or_null(error)))
end

"""
    error_driver_code(error)

The driver's own code (a CUresult), or 0 if the failure was not the driver's.

Ownership: the error stays the caller's. Ordering: none. Errors: none.
"""
function error_driver_code(error)
    return Raw.davit_error_driver_code(or_null(error))
end

"""
    error_free(error)

Frees an error.

Ownership: takes the error. Ordering: none. Errors: none.
"""
function error_free(error)
    return Raw.davit_error_free(or_null(error))
end

"""
    code_name(code)

A code's name, such as "OUT_OF_MEMORY", or "UNKNOWN".

Ownership: the text lives as long as the process. Ordering: none. Errors: none.
"""
function code_name(code)
    return text_of(Raw.davit_code_name(code))
end

"""
    dtype_get_name(dtype) -> name

A type's name: "float32", "float8_e4m3fn", or with lanes "float4_e2m1fnx2".

Ownership: the text lives as long as the process. Ordering: none.
Errors: UNSUPPORTED if DLPack has no such type.
"""
function dtype_get_name(dtype)
    name = Ref{Cstring}()
    @check_retrying Raw.davit_dtype_get_name(dtype, name)
    return text_of(name[])
end

"""
    dtype_parse(name) -> dtype

The type with this name, in any case and with any space around it.

Short names work too: "f32", "bf16", "i64", and safetensors' "U8" and "F8_E4M3" (float8_e4m3fn).
Only "i8" and "u8" in lower case are refused, since to NumPy they have 64 bits.

Ownership: none passes. Ordering: none. Errors: INVALID_ARGUMENT for an unknown name.
"""
function dtype_parse(name)
    dtype = Ref{Raw.davit_dtype}()
    @check_retrying Raw.davit_dtype_parse(name, dtype)
    return dtype[]
end

"""
    release(handle)

Gives up a handle. Children keep their parents alive, so any order and any thread will do.

Ownership: takes the handle. Releasing 0 or a device does nothing.
Ordering: does not wait for the GPU; memory in use goes when its work is done. The exception is
the last hold on an adopted context: see davit_context_adopt.
Errors: INVALID_HANDLE if it was already released, freed or closed.
"""
function release(handle)
    @check Raw.davit_release(handle_of(handle))
    return nothing
end

"""
    synchronize(handle)

Waits for an event, for a stream's work, for the work that Davit queued on a tensor, or for all
work in the context that any other handle names. 0 waits for every context that Davit has open.

Ownership: none passes. Runs the release callbacks that the wait has made due.
Ordering: blocks. Waiting for a whole context ruins a graph capture under way in it.
Errors: DEVICE_FAULT if the work faulted.
"""
function synchronize(handle)
    @check_retrying Raw.davit_synchronize(handle_of(handle))
    return nothing
end

"""
    query(handle) -> done

Tells whether davit_synchronize on an event, stream or tensor would return at once.

Ownership: none passes. Ordering: does not wait. Errors: DEVICE_FAULT if the work faulted.

- `done`: 1 or 0.
"""
function query(handle)
    done = Ref{Int32}()
    @check_retrying Raw.davit_query(handle_of(handle), done)
    return done[]
end

"""
    memory_get_stats(place, memory) -> stats

Reads a context's account of one kind of memory.

Ownership: none passes. Ordering: does not wait.
Errors: UNSUPPORTED if the context has no such memory.
"""
function memory_get_stats(place, memory)
    stats = blank(Raw.davit_memory_stats)
    @check_retrying Raw.davit_memory_get_stats(handle_of(place), memory, stats)
    return stats[]
end

"""
    memory_set_limit(place, memory, limit, bytes)

Sets a limit on one kind of memory in a context. What is already in use stays. In a CPU
context, a limit on a GPU's kind of memory does nothing.

Ownership: none passes. Ordering: does not wait.
Errors: INVALID_ARGUMENT if bytes is negative; UNSUPPORTED if the context has no such memory.
"""
function memory_set_limit(place, memory, limit, bytes)
    @check_retrying Raw.davit_memory_set_limit(handle_of(place), memory, limit, bytes)
    return nothing
end

"""
    memory_trim(place, flags)

Hands all unused memory back to the system, transfer buffers included.

Ownership: none passes. Runs every release callback that is due.
Ordering: waits for all work in the context, and ruins a graph capture under way in it.
Errors: DEVICE_FAULT if that work faulted.

- `place`: 0 trims every context that Davit has open.
- `flags`: davit_trim_flags.
"""
function memory_trim(place, flags)
    @check_retrying Raw.davit_memory_trim(handle_of(place), flags)
    return nothing
end

"""
    memory_locate(address) -> device, memory

Tells which device and kind of memory an address belongs to. One that no GPU driver knows is
host memory on the CPU. Opens the driver, and creates no context.

Ownership: none passes; the address is not read. Ordering: none.
Errors: FORKED in a child that cannot ask its parent's driver.
"""
function memory_locate(address)
    device = Ref{Raw.davit_device}()
    memory = Ref{Raw.davit_memory}()
    @check_retrying Raw.davit_memory_locate(address, device, memory)
    return Handle(device[]), memory[]
end

"""
    tensor_create(place, memory, dtype, shape, stream) -> tensor

Creates a contiguous tensor, aligned to 256 bytes, whose values are not set.

Ownership: the caller releases it.
Ordering: usable on any stream at once, and cheapest on `stream`. Waits if memory is short, and
may wait for pinned or managed memory, or if over 256 MiB of released memory is still busy.
Errors: INVALID_ARGUMENT for a negative rank or extent; LIMIT past DAVIT_MAX_RANK or 63 bits;
OUT_OF_MEMORY with the sizes; UNSUPPORTED for an unknown dtype or memory that the context lacks;
CONTEXT_MISMATCH if the stream is another context's.

- `shape`: May be NULL if rank is 0, here and in every call.
"""
function tensor_create(place, memory, dtype, shape, stream)
    shape = as_array(Int64, shape)
    rank = common_length(; shape = array_length(shape))
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_create(
        handle_of(place),
        memory,
        dtype,
        shape,
        rank,
        handle_of(stream),
        tensor,
    )
    return owned(tensor[])
end

"""
    tensor_create_like(source, place, memory, dtype, stream) -> tensor

Creates a tensor of the source's shape, and of its axis order if it has no gaps.

Ownership, ordering and errors: as davit_tensor_create.

- `place`: 0 is the source's context, even inside a push, and then the default memory is the source's kind.
- `dtype`: DAVIT_DTYPE_SAME is the source's.
"""
function tensor_create_like(source, place, memory, dtype, stream)
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_create_like(
        handle_of(source),
        handle_of(place),
        memory,
        dtype,
        handle_of(stream),
        tensor,
    )
    return owned(tensor[])
end

"""
    tensor_wrap(
        place,
        memory,
        address,
        dtype,
        shape,
        strides,
        flags,
        stream,
        release,
        user,
    ) -> tensor

Makes a tensor of memory that the caller owns, with no copy.

Ownership: the caller releases the tensor. `release` runs exactly once when Davit is done with
the memory: in the last release if no work is pending, else in a later call, at the latest in a
synchronize or trim of the context, or in another thread's call that got to it first and may
still be running. After a failure it never runs.
Ordering: the data is taken to be ready once all that `stream` now holds is done. May wait if
over 256 MiB of released memory is still busy, as may every import.
Errors: as davit_tensor_create; INVALID_ARGUMENT if the address is NULL with elements, not
aligned to the type, or not that kind of memory; CONTEXT_MISMATCH if it is not in `place`.

Unsafe: it trusts an address.

- `place`: 0 takes the context from the address.
- `memory`: DAVIT_MEMORY_HOST opens no driver. The default asks davit_memory_locate. Managed memory may be given as device memory.
- `address`: The first element.
- `strides`: In elements, of any sign. NULL is row-major.
- `flags`: davit_tensor_flags.
"""
function tensor_wrap(place, memory, address, dtype, shape, strides, flags, stream, release, user)
    shape = as_array(Int64, shape)
    strides = as_array(Int64, strides)
    rank = common_length(; shape = array_length(shape), strides = array_length(strides))
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_wrap(
        handle_of(place),
        memory,
        or_null(address),
        dtype,
        shape,
        or_null(strides),
        rank,
        flags,
        handle_of(stream),
        or_null(release),
        or_null(user),
        tensor,
    )
    return owned(tensor[])
end

"""
    tensor_set_owner_stream(tensor, stream)

Says that the owner of an imported tensor's device memory reuses it only in the order of one
stream, as the allocators of PyTorch and CuPy do. For any other tensor, and for the per-thread
stream, it does nothing.

Ownership: if Davit has worked on the memory on that stream alone, the last release runs the
owner's callback or deleter at once, while the work may still be queued.
Ordering: none; the stream is never touched, and need not live. Errors: CONTEXT_MISMATCH.

Unsafe: it trusts an address.
"""
function tensor_set_owner_stream(tensor, stream)
    @check_retrying Raw.davit_tensor_set_owner_stream(handle_of(tensor), handle_of(stream))
    return nothing
end

"""
    tensor_get_info(tensor) -> info

Describes a tensor.

Ownership: none passes. Ordering: none. Errors: no others.
"""
function tensor_get_info(tensor)
    info = blank(Raw.davit_tensor_info)
    @check_retrying Raw.davit_tensor_get_info(handle_of(tensor), info)
    return info[]
end

"""
    tensor_free(tensor)

Frees a tensor's storage early, without waiting for the handles of its views to be released.

Ownership: takes this handle and makes every other tensor handle of the storage stale. The memory
goes when running calls, queued work, exports and borrows are done with it.
Ordering: as davit_release. Errors: no others.
"""
function tensor_free(tensor)
    @check Raw.davit_tensor_free(handle_of(tensor))
    return nothing
end

"""
    tensor_borrow(tensor, flags, stream) -> address, borrow

Lends a tensor's address to the caller's own work on a stream, or to the host.

Ownership: the memory stays valid until the caller passes the borrow to davit_borrow_end. One
that is only released leaves its work unknown, so the memory later goes through quarantine.
Ordering: `stream` waits for Davit's work on the tensor; with DAVIT_BORROW_HOST, or on the CPU,
the call does. Davit's later work is ordered after the borrower's only once the borrow has ended.
Errors: READ_ONLY; UNSUPPORTED on the host unless is_host_accessible; CONTEXT_MISMATCH.

- `flags`: davit_borrow_flags.
- `address`: The first element, or NULL if there is none. Registered host memory may have one address for the host and another for a stream.
"""
function tensor_borrow(tensor, flags, stream)
    address = Ref{Ptr{Cvoid}}()
    borrow = Ref{Raw.davit_borrow}()
    @check_retrying Raw.davit_tensor_borrow(
        handle_of(tensor),
        flags,
        handle_of(stream),
        address,
        borrow,
    )
    return address[], owned(borrow[])
end

"""
    borrow_end(borrow)

Ends a borrow. A foreign stream must still exist, and for a per-thread stream this must be the
thread that borrowed.

Ownership: takes the borrow, even if the driver fails.
Ordering: all that the stream now holds counts as work on the tensor. Does not wait.
Errors: no others.
"""
function borrow_end(borrow)
    @check Raw.davit_borrow_end(handle_of(borrow))
    return nothing
end

"""
    arrow_import(schema, array, flags, stream) -> tensor

Imports a column of integers, floats or booleans as a read-only tensor whose first axis is the
rows. Each level of lists adds an axis, and arrow.fixed_shape_tensor adds its own in their
logical order. The lists of one level must be equally long. The context of GPU memory comes from
its address.

Ownership: the schema is only read. On success the array is moved out, which leaves its `release`
NULL, and Davit releases it as davit_tensor_wrap calls its callback. After any failure it is
untouched and still the caller's.
Ordering: `stream` waits for sync_event, and Davit's work on the tensor follows that. The call
itself waits only to make a copy, to read the offsets of lists whose size is not fixed, or to
count the nulls of a bitmap whose count is not given.
Errors: UNSUPPORTED for nulls, lists of unequal length, any other type or device, or bit-packed
booleans with no copy allowed; INVALID_ARGUMENT for misaligned values with no copy allowed, or a
released or malformed array or schema; CAPTURING; as davit_tensor_wrap.

Unsafe: it trusts an address.

- `flags`: davit_arrow_flags.
"""
function arrow_import(schema, array, flags, stream)
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_arrow_import(
        by_reference(schema),
        array,
        flags,
        handle_of(stream),
        tensor,
    )
    return owned(tensor[])
end

"""
    arrow_import_host(schema, array, flags) -> tensor

Imports a plain ArrowArray, which is in host memory.

Ownership and errors: as davit_arrow_import. Ordering: none.

Unsafe: it trusts an address.

- `flags`: davit_arrow_flags.
"""
function arrow_import_host(schema, array, flags)
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_arrow_import_host(by_reference(schema), array, flags, tensor)
    return owned(tensor[])
end

"""
    arrow_import_chunks(schema, chunks, names, place, flags, stream) -> tensors

Imports named columns of a table, each as davit_arrow_import would. A table has a struct for its
schema, and each chunk is a record batch. Columns that are not named may be of any type. Any
other schema is one column, which answers to its own name and to "".

A column whose rows are all in one chunk is shared. Several chunks are joined, by one copy
straight to the place, and no chunks give no rows. Whatever the chunking, a result is read-only
unless it has moved to another context or kind of memory.

Ownership: the schema is only read, and the caller releases each tensor. On success every chunk
is moved out, and is released once no tensor shares any part of it. After any failure all are
untouched and still the caller's, and there are no tensors.
Ordering: as davit_arrow_import, and for a copy as davit_tensor_to.
Errors: as davit_arrow_import and davit_tensor_to, naming the column. INVALID_ARGUMENT for a name
that no column has, or that several have; UNSUPPORTED for a copy that is not allowed.

Unsafe: it trusts an address.

- `place`: 0 leaves the data where its first rows are. With no chunks that is the stream's context, or else the CPU.
- `flags`: davit_arrow_flags.
- `stream`: Of the data's context or the place's.
"""
function arrow_import_chunks(schema, chunks, names, place, flags, stream)
    chunks = as_array(Ptr{Raw.ArrowDeviceArray}, chunks)
    names = as_array(String, names)
    column_count = common_length(; names = array_length(names))
    chunk_count = common_length(; chunks = array_length(chunks))
    tensors = Vector{Raw.davit_tensor}(undef, column_count)
    @check_retrying Raw.davit_arrow_import_chunks(
        by_reference(schema),
        chunks,
        chunk_count,
        names,
        column_count,
        handle_of(place),
        flags,
        handle_of(stream),
        tensors,
    )
    return map(owned, tensors)
end

"""
    arrow_import_stream(source, device_source, names, place, flags, stream) -> tensors

Reads a stream of chunks to its end, and imports them as davit_arrow_import_chunks does. Give
either `source` or `device_source`. Its callbacks run on the calling thread, and may call Davit.

Ownership: the source stays the caller's to release, and the tensors outlive it. After any
failure it still yields every chunk: if some had been read, the struct now holds a stream that
gives those again, and then the rest, or else the original's failure each time it is asked.
Ordering: as davit_arrow_import_chunks.
Errors: if the source fails, INVALID_ARGUMENT with its message, or OUT_OF_MEMORY for ENOMEM; as
davit_arrow_import_chunks. A column's name or type is refused before any chunk is read.

Unsafe: it trusts an address.

- `flags`: davit_arrow_flags.
- `stream`: Of the data's context or the place's.
"""
function arrow_import_stream(source, device_source, names, place, flags, stream)
    names = as_array(String, names)
    column_count = common_length(; names = array_length(names))
    tensors = Vector{Raw.davit_tensor}(undef, column_count)
    @check_retrying Raw.davit_arrow_import_stream(
        or_null(source),
        or_null(device_source),
        names,
        column_count,
        handle_of(place),
        flags,
        handle_of(stream),
        tensors,
    )
    return map(owned, tensors)
end

"""
    arrow_export(tensor, flags, stream) -> schema, array

Exports one axis as a primitive array, and more as arrow.fixed_shape_tensor with the first axis
as its rows. Booleans are arrow.bool8. To be shared, the tensor must be row-major with no gaps.

Ownership: the consumer releases each struct once, from any thread. The memory and sync_event
stay until the array is released, and GPU memory then goes through quarantine. Arrow's data does
not change, so do not write to the tensor meanwhile.
Ordering: `stream` waits for Davit's work on the tensor, and sync_event is recorded there; it is
NULL on the CPU. For pinned or managed memory the call waits too.
Errors: UNSUPPORTED for rank 0, a type that Arrow lacks, or a layout that needs a copy; LIMIT for
a row of 2^31 elements or more; CONTEXT_MISMATCH; CAPTURING.

- `flags`: davit_arrow_flags.
"""
function arrow_export(tensor, flags, stream)
    schema = blank(Raw.ArrowSchema)
    array = blank(Raw.ArrowDeviceArray)
    @check_retrying Raw.davit_arrow_export(
        handle_of(tensor),
        flags,
        handle_of(stream),
        schema,
        array,
    )
    return schema[], array[]
end

"""
    arrow_export_host(tensor, flags) -> schema, array

Exports host, pinned or managed memory as a plain ArrowArray.

Ownership: as davit_arrow_export. Ordering: waits for Davit's work on the tensor.
Errors: UNSUPPORTED for memory that the host cannot reach; as davit_arrow_export.

- `flags`: davit_arrow_flags.
"""
function arrow_export_host(tensor, flags)
    schema = blank(Raw.ArrowSchema)
    array = blank(Raw.ArrowArray)
    @check_retrying Raw.davit_arrow_export_host(handle_of(tensor), flags, schema, array)
    return schema[], array[]
end

"""
    notify(work, callback, user)

Has a function called once, when the work that davit_synchronize would now wait for on an event,
a stream or a tensor has finished or failed.

If the work is done already, as on the CPU, the function runs on this thread before the call
returns, as a davit_callback does. Else it runs on a thread of Davit's, which calls one such
function at a time, so keep it short. Releasing the handle or closing its context does not stop
it. It does not run if this call fails, in a forked child, or once the process is exiting.

Ownership: `user` stays the caller's, and must last until the function has run or is cancelled.
Ordering: does not wait, and later work does not wait for the function. Letting go of an adopted
context waits for the work, even after a cancel.
Errors: CAPTURING for a stream that is being captured, and the capture goes on; DEVICE_FAULT if
the work has faulted already; OUT_OF_MEMORY if the system refuses a thread.

Unsafe: it trusts an address.

- `work`: An event, a stream or a tensor.
"""
function notify(work, callback, user)
    @check_retrying Raw.davit_notify(handle_of(work), callback, or_null(user))
    return nothing
end

"""
    notify_cancel(callback, user) -> count

Withdraws each davit_notify of this function and `user` that has yet to call it. The work goes
on. Afterwards `user` may be freed, and the function's code unloaded.

Ownership: none passes.
Ordering: waits for such a call that is under way, so hold no lock that it takes. Inside any
davit_notify_callback it does not wait. Errors: no others.

Unsafe: it trusts an address.

- `count`: How many were withdrawn.
"""
function notify_cancel(callback, user)
    count = Ref{Int64}()
    @check_retrying Raw.davit_notify_cancel(callback, or_null(user), count)
    return count[]
end

"""
    context_of(place) -> context

The context that a place names. For a device that is its primary context, started if need be.

Ownership: the caller releases the new handle. Ordering: makes nothing current.
Errors: UNAVAILABLE if the driver forbids the device (one that is only too old for the kernels
opens, and refuses those with UNSUPPORTED); CLOSED if the innermost pushed context is.
"""
function context_of(place)
    context = Ref{Raw.davit_context}()
    @check_retrying Raw.davit_context_of(handle_of(place), context)
    return owned(context[])
end

"""
    context_create(device) -> context

Creates a private context, current on no thread and usable from any.

Ownership: the caller closes or releases it. Destroying a context can block, so one that is only
released goes in the next synchronize, trim, close or create.
Ordering: may wait for released contexts. Errors: UNAVAILABLE if the device cannot be used.
"""
function context_create(device)
    context = Ref{Raw.davit_context}()
    @check_retrying Raw.davit_context_create(handle_of(device), context)
    return owned(context[])
end

"""
    context_adopt(backend, raw) -> context

Adopts another library's context. A primary context, or one that Davit already knows, gives
that same context.

Ownership: the caller closes or releases the handle. The owner keeps the raw context alive until
nothing of Davit's is left in it: after a close, no export, borrow or push; after a release, no
handle of any kind either.
Ordering: makes nothing current. Since the owner may destroy it next, the call that drops the
last hold on an adopted context hands everything back. It may then block, and ruin a capture, if
there are teardown callbacks, transfer buffers, modules, OpenGL resources, or memory that cannot
be freed in stream order.
Errors: INVALID_ARGUMENT if raw is NULL and no context is current; UNAVAILABLE with no driver;
UNSUPPORTED for "cpu".

Unsafe: it trusts an address.

- `backend`: "cuda".
- `raw`: A CUcontext, or NULL for the one current on this thread.
"""
function context_adopt(backend, raw)
    context = Ref{Raw.davit_context}()
    @check_retrying Raw.davit_context_adopt(backend, or_null(raw), context)
    return owned(context[])
end

"""
    context_get_info(place) -> info

Describes the context that a place names.

Ownership: the raw handle is lent while the context lives. Ordering: none.
Errors: as davit_context_of.
"""
function context_get_info(place)
    info = blank(Raw.davit_context_info)
    @check_retrying Raw.davit_context_get_info(handle_of(place), info)
    return info[]
end

"""
    context_list(device) -> contexts

Lists the contexts that Davit has open on a device, oldest first.

Ownership: the caller releases each handle written. Ordering: none. Errors: no others.
"""
function context_list(device)
    items = read_list(Raw.davit_context, owned) do contexts, capacity, count
        @check_retrying Raw.davit_context_list(handle_of(device), contexts, capacity, count)
    end
    return items
end

"""
    context_push(place)

Makes a context current on this thread, for Davit's placement rule and for the driver. A CPU
context leaves the driver's current context alone.

Ownership: the stack keeps the context alive until the pop. Ordering: pop on the same thread.
Errors: LIMIT past DAVIT_MAX_PUSH_DEPTH; those of davit_context_of.
"""
function context_push(place)
    @check_retrying Raw.davit_context_push(handle_of(place))
    return nothing
end

"""
    context_pop()

Undoes this thread's latest push.

Ownership: drops the stack's hold. Ordering: none.
Errors: STACK_EMPTY; STACK_SWAPPED if other code left another context current. Every error but
STACK_EMPTY still pops.
"""
function context_pop()
    @check Raw.davit_context_pop()
    return nothing
end

"""
    context_get_current() -> context, depth

This thread's innermost pushed context, and how many are pushed.

Ownership: the caller releases the new handle. Ordering: none.
Errors: CLOSED if the context is asked for and has been closed.

- `context`: 0 if none is pushed.
"""
function context_get_current()
    context = Ref{Raw.davit_context}()
    depth = Ref{Int64}()
    @check_retrying Raw.davit_context_get_current(context, depth)
    return owned(context[]), depth[]
end

"""
    context_on_teardown(place, callback, user)

Registers a function to run once, with the context current, when the context is closed or goes
away. The newest runs first. None runs at process exit.

Ownership: `user` stays the caller's and must outlive the callback. Ordering: none.
Errors: CLOSED.

Unsafe: it trusts an address.
"""
function context_on_teardown(place, callback, user)
    @check_retrying Raw.davit_context_on_teardown(handle_of(place), callback, or_null(user))
    return nothing
end

"""
    context_close(context)

Closes a private or adopted context: waits for its work, runs its teardown callbacks, then
releases every handle in it but borrows, newest first.

Ownership: takes this handle and makes the others stale. Memory, and the context itself, stay
until running calls, pushes, exports and borrows are done with them.
Ordering: blocks, and ruins a graph capture under way in the context.
Errors: INVALID_ARGUMENT for a primary context. A context that has faulted closes without error.
"""
function context_close(context)
    @check Raw.davit_context_close(handle_of(context))
    return nothing
end

"""
    tensor_copy(destination, source, flags, stream)

Copies between any two devices, layouts and types. The source is broadcast to the destination,
and the two may overlap.

Floats round once, to nearest even. Float to integer truncates and saturates, and NaN gives 0.
Integers wrap. A converted NaN is one fixed quiet NaN; a copy within a type keeps every bit.

Ownership: none passes.
Ordering: after Davit's earlier work on both tensors. Host memory, pinned too, is done with on
return unless DAVIT_COPY_NON_BLOCKING is given.
Errors: INVALID_ARGUMENT if the shapes do not broadcast or the destination overlaps itself;
READ_ONLY; UNSUPPORTED for complex to real, or types that do not convert; CONTEXT_MISMATCH.

- `flags`: davit_copy_flags, of which only DAVIT_COPY_NON_BLOCKING applies.
- `stream`: Of either tensor's context.
"""
function tensor_copy(destination, source, flags, stream)
    @check_retrying Raw.davit_tensor_copy(
        handle_of(destination),
        handle_of(source),
        flags,
        handle_of(stream),
    )
    return nothing
end

"""
    tensor_fill(tensor, value, value_dtype, stream)

Sets every element to one value, converted as in davit_tensor_copy.

Ownership: the value is read before the call returns.
Ordering: on `stream`, after Davit's earlier work on the tensor. Errors: as davit_tensor_copy.

Unsafe: it trusts an address.

- `value`: One element of `value_dtype`. NULL clears every bit, in any type.
"""
function tensor_fill(tensor, value, value_dtype, stream)
    @check_retrying Raw.davit_tensor_fill(
        handle_of(tensor),
        or_null(value),
        value_dtype,
        handle_of(stream),
    )
    return nothing
end

"""
    tensor_read(tensor, data, stream)

Copies a tensor's elements, in row-major order, to host memory of any alignment.

Ownership: none passes. Ordering: after Davit's work on the tensor; done on return.
Errors: INVALID_ARGUMENT unless byte_count is the tensor's; CONTEXT_MISMATCH.
"""
function tensor_read(tensor, data, stream)
    byte_count = common_length(; data = byte_length(data))
    @check_retrying Raw.davit_tensor_read(handle_of(tensor), data, byte_count, handle_of(stream))
    return nothing
end

"""
    tensor_write(tensor, data, stream)

Copies elements, in row-major order, from host memory of any alignment into a tensor.

Ownership: none passes. Ordering: on `stream`; `data` is done with on return.
Errors: INVALID_ARGUMENT unless byte_count is the tensor's; as davit_tensor_copy.
"""
function tensor_write(tensor, data, stream)
    byte_count = common_length(; data = byte_length(data))
    @check_retrying Raw.davit_tensor_write(handle_of(tensor), data, byte_count, handle_of(stream))
    return nothing
end

"""
    tensor_to(source, place, memory, dtype, flags, stream) -> result

Gives a tensor's values in a context, kind of memory and type. If nothing has to change, the
result is a view of the same storage. A source with no gaps keeps its axis order.

Ownership: the caller releases the result. Ordering: as davit_tensor_copy.
Errors: as davit_tensor_create_like and davit_tensor_copy.

- `place`: As in davit_tensor_create_like.
- `dtype`: DAVIT_DTYPE_SAME is the source's.
- `flags`: davit_copy_flags.
- `stream`: Of the source's context or the result's.
"""
function tensor_to(source, place, memory, dtype, flags, stream)
    result = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_to(
        handle_of(source),
        handle_of(place),
        memory,
        dtype,
        flags,
        handle_of(stream),
        result,
    )
    return owned(result[])
end

"""
    tensor_to_batch(sources, place, memory, dtype, flags, stream) -> results

Does davit_tensor_to for up to 2^24 tensors at once. Small ones cross between host and GPU in
shared transfers, and arrive in shared allocations of at most 4 MiB, which is all that one
survivor keeps alive besides itself.

Sources that may share elements arrive as views of one storage, unless DAVIT_COPY_CONTIGUOUS
rearranges them. Equal views arrive as one copy; unequal ones keep their strides, and so take
memory for the whole span that they cover. Each other result is aligned to 256 bytes, and is a
storage of its own to davit_tensor_free. Only the elements that are viewed move.

Ownership: the caller releases each result. After a failure there are none.
Ordering: as davit_tensor_copy. Errors: as davit_tensor_to, naming the position; LIMIT.

- `place`: 0 leaves each in its own context.
- `flags`: davit_copy_flags.
- `stream`: Must be of the place's context or of some source's. A source that it cannot serve moves as with 0.
"""
function tensor_to_batch(sources, place, memory, dtype, flags, stream)
    sources = as_handles(sources)
    count = common_length(; sources = array_length(sources))
    results = Vector{Raw.davit_tensor}(undef, count)
    GC.@preserve sources begin
        @check_retrying Raw.davit_tensor_to_batch(
            handle_values(sources),
            count,
            handle_of(place),
            memory,
            dtype,
            flags,
            handle_of(stream),
            results,
        )
        return map(owned, results)
    end
end

"""
    tensor_copy_batch(destinations, sources, flags, stream)

Does davit_tensor_copy for up to 2^24 pairs at once, with no broadcasting. Small ones cross
between host and GPU together. Every source is read as it was before the call, and where
destinations share elements the later one wins. A copy of a view onto itself does nothing.

Ownership: none passes. Ordering: as davit_tensor_copy.
Errors: as davit_tensor_copy, naming the position; INVALID_ARGUMENT unless the shapes of each
pair are equal; LIMIT. Every pair is checked before any is written.

- `flags`: davit_copy_flags, of which only DAVIT_COPY_NON_BLOCKING applies.
- `stream`: Must be of some tensor's context. A pair that it cannot serve is copied as with 0.
"""
function tensor_copy_batch(destinations, sources, flags, stream)
    destinations = as_handles(destinations)
    sources = as_handles(sources)
    count = common_length(; destinations = array_length(destinations), sources = array_length(sources))
    GC.@preserve destinations sources begin
        @check_retrying Raw.davit_tensor_copy_batch(
            handle_values(destinations),
            handle_values(sources),
            count,
            flags,
            handle_of(stream),
        )
        return nothing
    end
end

"""
    cuda_array_import(array, place, flags, release, user) -> tensor

Imports an array of version 0 to 3 in device, pinned or managed memory, with no copy.

Ownership: the struct is only read. `release` stands for the array's owner, and runs as in
davit_tensor_wrap: once after a success, and never after a failure.
Ordering: Davit's work on the tensor follows all that the array's stream now holds, or with no
stream the default one. The array's stream is in turn held back until each piece of Davit's work
on another stream is done: by an event, or, for a foreign stream that is not said to last, by the
call that queues the work waiting for it.
Errors: UNSUPPORTED for the version, the type, a mask, strides that split elements, or a layout
that the flags rule out; INVALID_ARGUMENT for stream 0 or ordinary host memory; as
davit_tensor_wrap.

Unsafe: it trusts an address.

- `place`: 0 takes the context from the address.
- `flags`: davit_cuda_array_flags.
"""
function cuda_array_import(array, place, flags, release, user)
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_cuda_array_import(
        by_reference(array),
        handle_of(place),
        flags,
        or_null(release),
        or_null(user),
        tensor,
    )
    return owned(tensor[])
end

"""
    cuda_array_export(tensor, stream) -> array, borrow

Describes a tensor in version 3. The strides are filled in even where has_strides is 0.

Ownership: the interface has no owner, so the borrow stands for one: it keeps the memory, and a
stream of Davit's, until it is ended or released. The consumer may work on any stream, so the
memory then goes through quarantine.
Ordering: `stream` waits for Davit's work on the tensor, and is the array's stream. Ending the
borrow orders Davit's later work on other streams after all that `stream` then holds.
Errors: UNSUPPORTED for ordinary host memory, or a type that NumPy lacks; CONTEXT_MISMATCH;
CAPTURING.
"""
function cuda_array_export(tensor, stream)
    array = blank(Raw.davit_cuda_array)
    borrow = Ref{Raw.davit_borrow}()
    @check_retrying Raw.davit_cuda_array_export(handle_of(tensor), handle_of(stream), array, borrow)
    return array[], owned(borrow[])
end

"""
    backend_get_info(index) -> info

Describes back end `index`, from 0, opening its driver if it has one.

Ownership: none passes. Ordering: none.
Errors: OUT_OF_RANGE past the last back end. An unavailable back end is no error.
"""
function backend_get_info(index)
    info = blank(Raw.davit_backend_info)
    @check_retrying Raw.davit_backend_get_info(index, info)
    return info[]
end

"""
    device_list(family, flags) -> devices

Lists devices, the CPU first. A back end that is unavailable has none.

Ownership: devices need no release. Ordering: none.
Errors: INVALID_ARGUMENT for an unknown family.

- `family`: "cpu", "cuda", "gpu", or "auto" for the GPUs if one works and else the CPU. NULL lists all.
- `flags`: davit_list_flags.
"""
function device_list(family, flags)
    items = read_list(Raw.davit_device, Handle) do devices, capacity, count
        @check_retrying Raw.davit_device_list(or_null(family), flags, devices, capacity, count)
    end
    return items
end

"""
    device_select(family, selection, number) -> device

Chooses among a family's devices.

Ownership: devices need no release. Ordering: none.
Errors: OUT_OF_RANGE for an index, saying how many there are; UNAVAILABLE (or FORKED) if the
family has no device or all are claimed; INVALID_ARGUMENT for a negative or missing rank.

- `family`: As in davit_device_list, but NULL is "auto".
"""
function device_select(family, selection, number)
    device = Ref{Raw.davit_device}()
    @check_retrying Raw.davit_device_select(or_null(family), selection, number, device)
    return Handle(device[])
end

"""
    device_find(text) -> device

Finds a device by text, in any case and with stray spaces: "cpu", "cuda:1", "gpu:0", a name,
label, UUID or PCI id. "cuda" and "gpu" give the GPU that another library has made current on
this thread, else the fastest. "auto" does the same, and alone falls back to the CPU.

Ownership: devices need no release. Ordering: none.
Errors: UNAVAILABLE (or FORKED) with the reason, or with the devices that there are;
OUT_OF_RANGE for an index; INVALID_ARGUMENT for empty text or a malformed index.
"""
function device_find(text)
    device = Ref{Raw.davit_device}()
    @check_retrying Raw.davit_device_find(text, device)
    return Handle(device[])
end

"""
    device_claim(device)

Marks a device as taken, so that DAVIT_SELECT_AND_CLAIM passes it over. Claims are advice
within this process, and block no use.

Ownership: the claim lasts until davit_device_unclaim. Ordering: none.
Errors: UNAVAILABLE if it is claimed already.
"""
function device_claim(device)
    @check_retrying Raw.davit_device_claim(handle_of(device))
    return nothing
end

"""
    device_unclaim(device)

Withdraws a claim.

Ownership: none passes. Ordering: none. Errors: INVALID_ARGUMENT if it is not claimed.
"""
function device_unclaim(device)
    @check_retrying Raw.davit_device_unclaim(handle_of(device))
    return nothing
end

"""
    device_set_default(device)

Sets the default device of the process; 0 clears it.

Ownership: none passes. Ordering: affects later calls on every thread. Errors: no others.
"""
function device_set_default(device)
    @check_retrying Raw.davit_device_set_default(handle_of(device))
    return nothing
end

"""
    device_get_default() -> device, reason

The default device: the one set for the process, else the one that DAVIT_DEVICE names, else
what "auto" finds.

Ownership: the reason lives as long as the process. Ordering: none.
Errors: those of davit_device_find if DAVIT_DEVICE names no device.

- `reason`: Why this one; after a fall-back, why no GPU would do.
"""
function device_get_default()
    device = Ref{Raw.davit_device}()
    reason = Ref{Cstring}()
    @check_retrying Raw.davit_device_get_default(device, reason)
    return Handle(device[]), text_of(reason[])
end

"""
    device_of(place) -> device

The device of any handle, or for 0 the one that the placement rule picks.

Ownership: devices need no release. Ordering: none. Errors: as davit_device_get_default.
"""
function device_of(place)
    device = Ref{Raw.davit_device}()
    @check_retrying Raw.davit_device_of(handle_of(place), device)
    return Handle(device[])
end

"""
    device_get_info(device) -> info

Reads a device's properties.

Ownership: none passes. Ordering: none. Errors: no others.
"""
function device_get_info(device)
    info = blank(Raw.davit_device_info)
    @check_retrying Raw.davit_device_get_info(handle_of(device), info)
    return info[]
end

"""
    device_get_free_bytes(device) -> bytes

Reads the free memory of a whole device.

Ownership: none passes. Ordering: none. Errors: no others.

- `bytes`: -1 if only a new context could tell: the GPU's primary context is not active and the driver's management library is absent.
"""
function device_get_free_bytes(device)
    bytes = Ref{Int64}()
    @check_retrying Raw.davit_device_get_free_bytes(handle_of(device), bytes)
    return bytes[]
end

"""
    device_get_attribute(device, attribute) -> value

Reads a driver attribute by its number (a CUdevice_attribute).

Ownership: none passes. Ordering: none.
Errors: INVALID_ARGUMENT if the driver knows no such number; UNSUPPORTED on the CPU.
"""
function device_get_attribute(device, attribute)
    value = Ref{Int64}()
    @check_retrying Raw.davit_device_get_attribute(handle_of(device), attribute, value)
    return value[]
end

"""
    device_can_access(device, peer) -> can_access

Tells whether a device can reach another's memory directly. Each can reach its own.

Ownership: none passes. Ordering: none. Errors: no others.

- `can_access`: 1 or 0.
"""
function device_can_access(device, peer)
    can_access = Ref{Int32}()
    @check_retrying Raw.davit_device_can_access(handle_of(device), handle_of(peer), can_access)
    return can_access[]
end

"""
    log_set(callback, user, level)

Sends messages up to `level` to a callback. There is none at first, and Davit prints nothing.

Ownership: `user` stays the caller's. Ordering: calls already running on other threads may still
reach the former callback. Errors: INVALID_ARGUMENT for an unknown level with a callback.

Unsafe: it trusts an address.

- `callback`: NULL turns the log off.
"""
function log_set(callback, user, level)
    @check_retrying Raw.davit_log_set(or_null(callback), or_null(user), level)
    return nothing
end

"""
    report_get_counts() -> counts

Counts what is still held.

Ownership: none passes. Ordering: a snapshot. Errors: no others.
"""
function report_get_counts()
    counts = blank(Raw.davit_report_counts)
    @check_retrying Raw.davit_report_get_counts(counts)
    return counts[]
end

"""
    report_get_text() -> text

Describes each live handle, oldest first, and each unbalanced push, one to a line. The text is
empty if there are none.

Ownership: none passes. Ordering: a snapshot. Errors: no others.

- `text`: Always ends in a zero byte if capacity is above 0.
- `length`: Without the zero byte.
"""
function report_get_text()
    items = read_text() do text, capacity, length
        @check_retrying Raw.davit_report_get_text(text, capacity, length)
    end
    return items
end

"""
    rng_create(place, seed, sequence) -> rng

Creates a generator at position 0.

Ownership: the caller releases it. Ordering: none. Errors: those of davit_context_of.

- `place`: Its home: the context that it stands for as a place.
"""
function rng_create(place, seed, sequence)
    rng = Ref{Raw.davit_rng}()
    @check_retrying Raw.davit_rng_create(handle_of(place), seed, sequence, rng)
    return owned(rng[])
end

"""
    rng_create_from_entropy(place) -> rng

Creates a generator whose seed and sequence come from the system's entropy.

Ownership, ordering and errors: as davit_rng_create.
"""
function rng_create_from_entropy(place)
    rng = Ref{Raw.davit_rng}()
    @check_retrying Raw.davit_rng_create_from_entropy(handle_of(place), rng)
    return owned(rng[])
end

"""
    rng_get_default(place) -> rng

The default generator of a place's device, which all callers share. Until it is reseeded it runs
on the system's entropy, drawn anew in a forked child.

Ownership: the caller releases the handle; the generator stays. Ordering: none.
Errors: as davit_device_of.
"""
function rng_get_default(place)
    rng = Ref{Raw.davit_rng}()
    @check_retrying Raw.davit_rng_get_default(handle_of(place), rng)
    return owned(rng[])
end

"""
    rng_clone(rng, place) -> clone

Makes an independent generator with the same state, in the same home or another.

Ownership: the caller releases the clone. Ordering: none. Errors: those of davit_context_of.

- `place`: 0 keeps the home.
"""
function rng_clone(rng, place)
    clone = Ref{Raw.davit_rng}()
    @check_retrying Raw.davit_rng_clone(handle_of(rng), handle_of(place), clone)
    return owned(clone[])
end

"""
    rng_derive(rng, index) -> child

Derives child `index`, with the same home, from the seed and sequence alone.

Ownership: the caller releases the child. Ordering: the parent does not advance.
Errors: no others.
"""
function rng_derive(rng, index)
    child = Ref{Raw.davit_rng}()
    @check_retrying Raw.davit_rng_derive(handle_of(rng), index, child)
    return owned(child[])
end

"""
    rng_reseed(rng, seed)

Sets the seed and returns to position 0. The sequence stays, but a default generator takes the
one reserved for its device, so that two devices given one seed never repeat each other.

Ownership: none passes. Ordering: draws already queued are not affected. Errors: no others.
"""
function rng_reseed(rng, seed)
    @check_retrying Raw.davit_rng_reseed(handle_of(rng), seed)
    return nothing
end

"""
    rng_get_state(rng) -> state

Reads the state.

Ownership: none passes. Ordering: counts every draw that has returned. Errors: no others.
"""
function rng_get_state(rng)
    state = blank(Raw.davit_rng_state)
    @check_retrying Raw.davit_rng_get_state(handle_of(rng), state)
    return state[]
end

"""
    rng_set_state(rng, state)

Sets the state, in constant time.

Ownership: none passes. Ordering: draws already queued are not affected. Errors: no others.
"""
function rng_set_state(rng, state)
    @check_retrying Raw.davit_rng_set_state(handle_of(rng), by_reference(state))
    return nothing
end

"""
    rng_skip(rng, words) -> before

Skips words, in constant time and as one step even if threads share the generator.

Ownership: none passes. Ordering: none. Errors: OUT_OF_RANGE if the position would wrap.

- `before`: The state before the skip.
"""
function rng_skip(rng, words)
    before = blank(Raw.davit_rng_state)
    @check_retrying Raw.davit_rng_skip(handle_of(rng), words, before)
    return before[]
end

"""
    rng_take_back(rng, end_, words)

Takes back the last `words` that were skipped, for a caller that set aside more than it used. It
does nothing unless the generator's state is still `end`, so no other thread's range is repeated.

Ownership: none passes. Ordering: none. Errors: OUT_OF_RANGE if `words` is more than the
position.
"""
function rng_take_back(rng, end_, words)
    @check_retrying Raw.davit_rng_take_back(handle_of(rng), by_reference(end_), words)
    return nothing
end

"""
    rng_reserve(rng, dtype, count) -> start

Sets aside what a draw of `count` elements of `dtype` would use, for code that Davit does not
launch. davit::Random{start.seed, start.sequence, start.position} then gives that draw's values.

Ownership: none passes. Ordering: threads that share a generator get disjoint ranges of it.
Errors: INVALID_ARGUMENT for a negative count; UNSUPPORTED for a dtype that no draw has;
OUT_OF_RANGE if the position would wrap.

- `start`: The state at the range's first element.
"""
function rng_reserve(rng, dtype, count)
    start = blank(Raw.davit_rng_state)
    @check_retrying Raw.davit_rng_reserve(handle_of(rng), dtype, count, start)
    return start[]
end

"""
    rng_save(rng) -> bytes

Saves the state as bytes that every later release, on any machine, can load.

Ownership: none passes. Ordering: as davit_rng_get_state.
Errors: INVALID_ARGUMENT if capacity is neither 0 nor enough.

- `length`: DAVIT_RNG_SAVED_BYTES in this release.
"""
function rng_save(rng)
    items = read_list(UInt8, identity) do bytes, capacity, length
        @check_retrying Raw.davit_rng_save(handle_of(rng), bytes, capacity, length)
    end
    return items
end

"""
    rng_load(place, bytes) -> rng

Creates a generator from saved bytes.

Ownership: the caller releases it. Ordering: none.
Errors: INVALID_ARGUMENT if they are cut short, damaged or something else; UNSUPPORTED if a later
release wrote them.
"""
function rng_load(place, bytes)
    bytes = as_array(UInt8, bytes)
    length = common_length(; bytes = array_length(bytes))
    rng = Ref{Raw.davit_rng}()
    @check_retrying Raw.davit_rng_load(handle_of(place), bytes, length, rng)
    return owned(rng[])
end

"""
    rng_bits(rng, tensor, shard, stream)

Fills a tensor of any integer type with raw bits. An element narrower than a word takes the top
bits of its word.

Ownership: none passes.
Ordering: on `stream`, after Davit's earlier work on the tensor. Threads that share a generator
get disjoint ranges of it.
Errors: UNSUPPORTED for the dtype; READ_ONLY; INVALID_ARGUMENT if the tensor overlaps itself;
OUT_OF_RANGE if the position would wrap or the block leaves its whole; CONTEXT_MISMATCH.
"""
function rng_bits(rng, tensor, shard, stream)
    @check_retrying Raw.davit_rng_bits(
        handle_of(rng),
        handle_of(tensor),
        by_reference(shard),
        handle_of(stream),
    )
    return nothing
end

"""
    rng_uniform(rng, tensor, low, high, shard, stream)

Fills an f16, bf16, f32 or f64 tensor with values uniform in [low, high). Each is below `high`
both as it was given and as the tensor's type rounds it.

Ownership and ordering: as davit_rng_bits.
Errors: those, and INVALID_ARGUMENT if the range is empty, reversed or not finite in that type.
"""
function rng_uniform(rng, tensor, low, high, shard, stream)
    @check_retrying Raw.davit_rng_uniform(
        handle_of(rng),
        handle_of(tensor),
        low,
        high,
        by_reference(shard),
        handle_of(stream),
    )
    return nothing
end

"""
    rng_normal(rng, tensor, mean, deviation, shard, stream)

Fills an f16, bf16, f32 or f64 tensor with normal values.

Ownership and ordering: as davit_rng_bits.
Errors: those, and INVALID_ARGUMENT if a parameter is not finite or the deviation is negative.
"""
function rng_normal(rng, tensor, mean, deviation, shard, stream)
    @check_retrying Raw.davit_rng_normal(
        handle_of(rng),
        handle_of(tensor),
        mean,
        deviation,
        by_reference(shard),
        handle_of(stream),
    )
    return nothing
end

"""
    rng_integers(rng, tensor, low, high, shard, stream)

Fills an integer tensor with exactly unbiased values in [low, high], both ends included. For
uint64 the bounds' bits are read as unsigned.

Ownership and ordering: as davit_rng_bits.
Errors: those, and INVALID_ARGUMENT if the bounds are reversed or outside the type.
"""
function rng_integers(rng, tensor, low, high, shard, stream)
    @check_retrying Raw.davit_rng_integers(
        handle_of(rng),
        handle_of(tensor),
        low,
        high,
        by_reference(shard),
        handle_of(stream),
    )
    return nothing
end

"""
    rng_bernoulli(rng, tensor, probability, shard, stream)

Fills a bool, integer, f16, bf16, f32 or f64 tensor with 1 at the given probability, else 0.

Ownership and ordering: as davit_rng_bits.
Errors: those, and INVALID_ARGUMENT if the probability is outside [0, 1].
"""
function rng_bernoulli(rng, tensor, probability, shard, stream)
    @check_retrying Raw.davit_rng_bernoulli(
        handle_of(rng),
        handle_of(tensor),
        probability,
        by_reference(shard),
        handle_of(stream),
    )
    return nothing
end

"""
    formula_create(text) -> formula

Reads a formula from UTF-8 text. Recent texts are cached with all that was compiled for them, so
a formula may be created for each call.

Ownership: the caller releases it. It runs in any context, and as a place it is the CPU.
Ordering: none. Opens no driver.
Errors: INVALID_ARGUMENT for a mistake in the text, with its line and column; LIMIT for a text
that is too long or too deeply nested.
"""
function formula_create(text)
    formula = Ref{Raw.davit_formula}()
    @check_retrying Raw.davit_formula_create(text, formula)
    return owned(formula[])
end

"""
    formula_get_info(formula) -> info

Counts a formula's arguments and results.

Ownership: none passes. Ordering: none. Errors: no others.
"""
function formula_get_info(formula)
    info = blank(Raw.davit_formula_info)
    @check_retrying Raw.davit_formula_get_info(handle_of(formula), info)
    return info[]
end

"""
    formula_get_argument(formula, index) -> name, flags

Describes an argument. They are in the order of their first use.

Ownership: the name lives as long as the handle. Ordering: none.
Errors: OUT_OF_RANGE for the index.

- `flags`: davit_formula_argument_flags.
"""
function formula_get_argument(formula, index)
    name = Ref{Cstring}()
    flags = Ref{UInt32}()
    GC.@preserve formula begin
        @check_retrying Raw.davit_formula_get_argument(handle_of(formula), index, name, flags)
        return text_of(name[]), flags[]
    end
end

"""
    formula_describe(formula, call, index) -> info

Gives the type and shape that result `index` of a call would have, without running it. The
description has no address and no storage.

Ownership: none passes. Ordering: runs and allocates nothing, and moves no generator.
Errors: OUT_OF_RANGE for the index; those of davit_formula_run that need no element's value.
"""
function formula_describe(formula, call, index)
    info = blank(Raw.davit_tensor_info)
    @check_retrying Raw.davit_formula_describe(handle_of(formula), by_reference(call), index, info)
    return info[]
end

"""
    formula_run(formula, call, results)

Runs a formula. New results are row-major. A result broadcasts to its `out`, and converts to
that dtype as a copy would. An `out` may overlap the arguments in any way, but no other `out`.

Ownership: the caller releases each new result.
Ordering: on the call's stream, after Davit's earlier work on its tensors. The first call with
new types or layouts may compile. It waits for its own work only if it has coordinates, or
parameters of an integer draw, that cannot be shown beforehand to be valid.
Errors: INVALID_ARGUMENT for a missing or unknown argument, or for types, shapes or numbers that
do not suit the text, with the line and column; UNSUPPORTED for a complex or packed dtype;
READ_ONLY; CONTEXT_MISMATCH; LIMIT; OUT_OF_RANGE for an axis, a shard or a coordinate, or if a
position would wrap. A failed call leaves its generators as they were, and each `out` too unless
an element's value caused the failure.

- `results`: For each result a new tensor, or 0 if it went to an `out`.
- `result_count`: At least the formula's, or 0 if every result has an `out`.
"""
function formula_run(formula, call, results)
    result_count = common_length(; results = array_length(results))
    @check_retrying Raw.davit_formula_run(
        handle_of(formula),
        by_reference(call),
        or_null(results),
        result_count,
    )
    return nothing
end

"""
    tensor_take(tensor, indices, axis, out, stream) -> result

Takes elements along an axis, bit for bit, as NumPy's take does: the indices' axes replace that
one. An index may count from the end, and so may the axis.

Ownership: the caller releases a new result.
Ordering: as davit_formula_run, so it waits unless the indices' type cannot leave the axis.
Errors: OUT_OF_RANGE for the axis or an index; INVALID_ARGUMENT if the indices are not integers
or `out` has another shape or dtype; UNSUPPORTED for a packed dtype; READ_ONLY; CONTEXT_MISMATCH.

- `out`: Where to write, or 0 for a new row-major tensor.
- `result`: The new tensor, or 0 if there is an `out`.
"""
function tensor_take(tensor, indices, axis, out, stream)
    result = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_take(
        handle_of(tensor),
        handle_of(indices),
        axis,
        handle_of(out),
        handle_of(stream),
        result,
    )
    return owned(result[])
end

"""
    distribution_get_info(index) -> info

Describes one of the distributions, which are numbered from 0. A later release may add more.

Ownership: none passes. Ordering: none. Errors: OUT_OF_RANGE past the last.
"""
function distribution_get_info(index)
    info = blank(Raw.davit_distribution_info)
    @check_retrying Raw.davit_distribution_get_info(index, info)
    return info[]
end

"""
    distribution_get_parameter(index, parameter) -> name, default_value

Describes a parameter of distribution `index`.

Ownership: the name lives as long as the library. Ordering: none.
Errors: OUT_OF_RANGE for either number.

- `default_value`: What it is if it is left out, or NaN if it must be given.
"""
function distribution_get_parameter(index, parameter)
    name = Ref{Cstring}()
    default_value = Ref{Float64}()
    @check_retrying Raw.davit_distribution_get_parameter(index, parameter, name, default_value)
    return text_of(name[]), default_value[]
end

"""
    rng_draw(rng, tensor, name, parameters, shard, stream)

Fills a tensor from the named distribution, in the tensor's own type. Each parameter is a number
or a tensor that broadcasts to it. One with no name stands for the parameter at its own index.
An element of a parameter that is out of its range gives NaN, or for integer results an error.

Ownership: none passes.
Ordering: as davit_rng_bits. It waits for its own work only if the results are integers that
cannot be shown beforehand to be valid and to fit.
Errors: those of davit_rng_bits; INVALID_ARGUMENT for an unknown distribution, or a parameter
that is unknown, missing, repeated or not allowed; OUT_OF_RANGE for an integer result that does
not fit. A failed call leaves the generator as it was, and the tensor too unless an element's
value caused the failure.
"""
function rng_draw(rng, tensor, name, parameters, shard, stream)
    parameters = as_array(Raw.davit_operand, parameters)
    parameter_count = common_length(; parameters = array_length(parameters))
    @check_retrying Raw.davit_rng_draw(
        handle_of(rng),
        handle_of(tensor),
        name,
        or_null(parameters),
        parameter_count,
        by_reference(shard),
        handle_of(stream),
    )
    return nothing
end

"""
    dlpack_import(managed, stream) -> tensor

Imports a DLPack 1.x tensor in host, CUDA, pinned or managed memory. The context of GPU memory
comes from its address. One of Davit's own exports comes back as a view of its storage. In CUDA
and managed memory, a negative stride that CuPy has divided as unsigned is read as it was meant.

Ownership: on success Davit calls the deleter, exactly once, as davit_tensor_wrap calls its
callback. After any failure, an unknown major version too, the struct is untouched and still the
caller's, who calls the deleter.
Ordering: the data is taken to be ready once all that `stream` now holds is done.
Errors: UNSUPPORTED for the version, flags, device or dtype; as davit_tensor_wrap.

Unsafe: it trusts an address.

- `stream`: The stream that the producer was asked to order its work before.
"""
function dlpack_import(managed, stream)
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_dlpack_import(managed, handle_of(stream), tensor)
    return owned(tensor[])
end

"""
    dlpack_import_legacy(managed, stream) -> tensor

Imports DLPack's older struct, which has no version and is always writable.

Ownership, ordering and errors: as davit_dlpack_import.

Unsafe: it trusts an address.
"""
function dlpack_import_legacy(managed, stream)
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_dlpack_import_legacy(managed, handle_of(stream), tensor)
    return owned(tensor[])
end

"""
    dlpack_import_batch(managed, legacy, place, stream) -> tensors

Imports up to 2^24 tensors, all or none. A CPU batch takes CPU and pinned memory, which stays
pinned. A GPU batch takes device memory of one context. `place` says which it is, else `stream`,
else the first entry.

Ownership: on success as davit_dlpack_import for each. After any failure every entry is untouched
and still the caller's.
Ordering: a GPU batch is taken to be ready once all that `stream` now holds is done.
Errors: each names the position. CONTEXT_MISMATCH for an entry that the batch does not take;
INVALID_ARGUMENT for one that is missing or given twice; LIMIT; as davit_dlpack_import.

Unsafe: it trusts an address.

- `managed`: NULL where the entry is in `legacy`.
- `legacy`: NULL where the entry is in `managed`.
- `stream`: The stream that every producer was asked to order its work before.
"""
function dlpack_import_batch(managed, legacy, place, stream)
    managed = as_array(Ptr{Raw.DLManagedTensorVersioned}, managed)
    legacy = as_array(Ptr{Raw.DLManagedTensor}, legacy)
    count = common_length(; managed = array_length(managed), legacy = array_length(legacy))
    tensors = Vector{Raw.davit_tensor}(undef, count)
    @check_retrying Raw.davit_dlpack_import_batch(
        or_null(managed),
        or_null(legacy),
        count,
        handle_of(place),
        handle_of(stream),
        tensors,
    )
    return map(owned, tensors)
end

"""
    dlpack_check_batch(device_types, device_ids, place, stream) -> device

Applies the device rule of davit_dlpack_import_batch to what the producers say of their devices,
before any is asked to export. Starts no context.

Ownership: none passes. Ordering: none.
Errors: each names the position. CONTEXT_MISMATCH; UNSUPPORTED for an unknown type; UNAVAILABLE
or OUT_OF_RANGE for a GPU that is not there; LIMIT.

- `device_types`: DLDeviceType values; 0 for a producer that does not say.
- `device`: The batch's device, or 0 if nothing has named one.
"""
function dlpack_check_batch(device_types, device_ids, place, stream)
    device_types = as_array(Int32, device_types)
    device_ids = as_array(Int32, device_ids)
    count = common_length(; device_types = array_length(device_types), device_ids = array_length(device_ids))
    device = Ref{Raw.davit_device}()
    @check_retrying Raw.davit_dlpack_check_batch(
        device_types,
        device_ids,
        count,
        handle_of(place),
        handle_of(stream),
        device,
    )
    return Handle(device[])
end

"""
    dlpack_export(tensor, flags, stream) -> managed

Exports a tensor, with its strides and with byte_offset 0.

Ownership: the consumer calls the deleter once, from any thread; until then the memory stays,
whatever happens to the handle. It is then reused only after the consumer's work on `stream`, or
for a foreign stream, another context or an unordered export, after a fence of the whole context.
Ordering: `stream` waits for Davit's work on the tensor. For pinned or managed memory the call
waits too, as the consumer may be the host. Davit cannot see what the consumer queues, so its own
later work follows that only on the same stream.
Errors: CONTEXT_MISMATCH; CAPTURING; for a copy, as davit_tensor_to.

- `flags`: davit_export_flags.
- `stream`: The consumer's, in the tensor's context or the device's primary one.
"""
function dlpack_export(tensor, flags, stream)
    managed = Ref{Ptr{Raw.DLManagedTensorVersioned}}()
    @check_retrying Raw.davit_dlpack_export(handle_of(tensor), flags, handle_of(stream), managed)
    return managed[]
end

"""
    dlpack_export_legacy(tensor, flags, stream) -> managed

Exports to DLPack's older struct.

Ownership and ordering: as davit_dlpack_export.
Errors: READ_ONLY, which that struct cannot express; as davit_dlpack_export.

- `flags`: davit_export_flags.
"""
function dlpack_export_legacy(tensor, flags, stream)
    managed = Ref{Ptr{Raw.DLManagedTensor}}()
    @check_retrying Raw.davit_dlpack_export_legacy(
        handle_of(tensor),
        flags,
        handle_of(stream),
        managed,
    )
    return managed[]
end

"""
    dlpack_get_device(tensor) -> device_type, device_id

The DLDevice that an export of this tensor would carry.

Ownership: none passes. Ordering: none. Errors: no others.
"""
function dlpack_get_device(tensor)
    device_type = Ref{Int32}()
    device_id = Ref{Int32}()
    @check_retrying Raw.davit_dlpack_get_device(handle_of(tensor), device_type, device_id)
    return device_type[], device_id[]
end

"""
    event_record(place, flags) -> event

Records a new event after all that a stream now holds.

Ownership: the caller releases it. Ordering: does not wait.
Errors: INVALID_ARGUMENT for both flags at once; those of davit_context_of.

- `place`: A stream, or any other place for its context's default stream.
- `flags`: davit_event_flags.
"""
function event_record(place, flags)
    event = Ref{Raw.davit_event}()
    @check_retrying Raw.davit_event_record(handle_of(place), flags, event)
    return owned(event[])
end

"""
    event_get_elapsed(start, end_) -> seconds

The seconds from one timing event to another.

Ownership: none passes. Ordering: waits for both.
Errors: INVALID_ARGUMENT if either lacks DAVIT_EVENT_TIMING; CONTEXT_MISMATCH.
"""
function event_get_elapsed(start, end_)
    seconds = Ref{Float64}()
    @check_retrying Raw.davit_event_get_elapsed(handle_of(start), handle_of(end_), seconds)
    return seconds[]
end

"""
    event_get_raw(event) -> raw

The event's CUevent, or NULL on the CPU.

Ownership: lent until the event is released; do not record it again. Ordering: none.
Errors: no others.
"""
function event_get_raw(event)
    raw = Ref{Ptr{Cvoid}}()
    @check_retrying Raw.davit_event_get_raw(handle_of(event), raw)
    return raw[]
end

"""
    graph_begin(place) -> graph

Starts a recording. Until davit_graph_end, this thread's copies, fills, draws, formulas, kernel
launches, graph launches, events and stream waits are recorded, on whatever streams of the
context they name, and do not run. New tensors are real, but have no values until the first
replay: a call that would read or lend one before then fails with CAPTURING.

A call that a replay could not repeat fails with CAPTURING: reading or lending a tensor, waiting,
a copy that leaves the context's memory, setting a generator, drawing from one that was seeded,
derived, cloned or loaded in the recording, and work in another context. A call that fails leaves
the recording usable. Other threads work as usual.

Ownership: the caller releases the graph. Releasing it before its end discards the recording.
Ordering: none. Errors: CAPTURING if this thread is recording already; as davit_context_of.
"""
function graph_begin(place)
    graph = Ref{Raw.davit_graph}()
    @check_retrying Raw.davit_graph_begin(handle_of(place), graph)
    return owned(graph[])
end

"""
    graph_end(graph)

Ends this thread's recording, and makes the graph ready to launch. If that fails, the recording
is discarded.

Ownership: the graph keeps the memory, generators, formulas and kernels that it uses, so their
handles may be released. Ordering: may compile, and runs none of the work.
Errors: INVALID_ARGUMENT unless this thread is recording this graph; OUT_OF_MEMORY.
"""
function graph_end(graph)
    @check_retrying Raw.davit_graph_end(handle_of(graph))
    return nothing
end

"""
    graph_launch(graph, stream)

Replays a graph once. Its draws start where their generators stand now, and move them on.

Ownership: none passes. The graph may be released while its replays run.
Ordering: as one call on `stream` that reads and writes the graph's tensors. It waits for the
replay only if that has an index or a parameter to check, or a copy that would have blocked.
Errors: INVALID_ARGUMENT before the recording's end; CONTEXT_MISMATCH; OUT_OF_RANGE if a
generator would wrap; those of a recorded call whose check fails. After those the generators are
where they were, and what the graph writes is unspecified.
"""
function graph_launch(graph, stream)
    @check_retrying Raw.davit_graph_launch(handle_of(graph), handle_of(stream))
    return nothing
end

"""
    is_in_graph(handle) -> is_in_graph

Tells whether something is part of a graph. For 0, whether this thread is recording. For a
stream, whether this thread's work on it would now be recorded or captured. For a generator,
whether a graph of Davit's or of another library's draws from it, so that a replay may move it at
any time.

Ownership: none passes. Ordering: none; it may be called in any recording or capture.
Errors: INVALID_HANDLE for any other kind of handle.

- `is_in_graph`: 1 or 0.
"""
function is_in_graph(handle)
    is_in_graph = Ref{Int32}()
    @check_retrying Raw.davit_is_in_graph(handle_of(handle), is_in_graph)
    return is_in_graph[]
end

"""
    gl_get_context() -> context

The primary context of the GPU that drives this thread's current OpenGL context.

Ownership: the caller releases the handle. Ordering: makes nothing current.
Errors: UNAVAILABLE with no GPU, with no current OpenGL context, or with one that none of the
GPUs drives.
"""
function gl_get_context()
    context = Ref{Raw.davit_context}()
    @check_retrying Raw.davit_gl_get_context(context)
    return owned(context[])
end

"""
    gl_register_buffer(place, buffer, flags) -> resource

Registers an OpenGL buffer that already has its storage, from glBufferData for instance.

Ownership: the caller unregisters the resource before deleting the buffer. One that is only
released, which any thread may do, stays registered (and mapped) until its tensors have gone and
a thread with an OpenGL context next registers, synchronizes or trims in its context.
Ordering: may wait for OpenGL and for the GPU.
Errors: INVALID_ARGUMENT if there is no such buffer, or for both flags at once; OUT_OF_MEMORY,
which is all that the driver says, if it has no storage.

- `place`: 0 is the context of davit_gl_get_context, even inside a push.
- `buffer`: Its name, from glGenBuffers.
- `flags`: davit_graphics_flags.
"""
function gl_register_buffer(place, buffer, flags)
    resource = Ref{Raw.davit_graphics}()
    @check_retrying Raw.davit_gl_register_buffer(handle_of(place), buffer, flags, resource)
    return owned(resource[])
end

"""
    gl_register_texture(place, texture, target) -> resource

Registers level 0 of a 2-D OpenGL texture whose colour channels have 8, 16 or 32 bits. Three
channels are stored as four, and so are copied as four.

Ownership and ordering: as davit_gl_register_buffer.
Errors: INVALID_ARGUMENT for another target or format, or if there is no such texture; CAPTURING.

- `place`: 0 is the context of davit_gl_get_context, even inside a push.
- `texture`: Its name, from glGenTextures.
- `target`: GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE or GL_RENDERBUFFER. 0 is GL_TEXTURE_2D.
"""
function gl_register_texture(place, texture, target)
    resource = Ref{Raw.davit_graphics}()
    @check_retrying Raw.davit_gl_register_texture(handle_of(place), texture, target, resource)
    return owned(resource[])
end

"""
    graphics_get_info(resource) -> info

Describes a resource.

Ownership: none passes. Ordering: none. Errors: no others.
"""
function graphics_get_info(resource)
    info = blank(Raw.davit_graphics_info)
    @check_retrying Raw.davit_graphics_get_info(handle_of(resource), info)
    return info[]
end

"""
    graphics_map(resource, dtype, stream) -> tensor

Takes a buffer from OpenGL, as a tensor of one axis with as many whole elements as fit. OpenGL
must leave the buffer alone until it is unmapped.

Ownership: the tensor and its views go stale at the unmap, and then need no release.
Ordering: work on the tensor, on any stream, follows the OpenGL commands issued so far.
Errors: INVALID_ARGUMENT if it is mapped already, or is a texture; UNSUPPORTED for a dtype
narrower than a byte; CONTEXT_MISMATCH; CAPTURING.
"""
function graphics_map(resource, dtype, stream)
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_graphics_map(handle_of(resource), dtype, handle_of(stream), tensor)
    return owned(tensor[])
end

"""
    graphics_unmap(resource, stream)

Gives a buffer back to OpenGL.

Ownership: makes the handles of its tensor and of all views of that stale.
Ordering: later OpenGL commands follow Davit's work on those tensors, on any stream, and all that
`stream` now holds. After an export whose work Davit cannot see, they follow all work in the
context, and a graph capture under way in it is ruined.
Errors: INVALID_ARGUMENT if it is not mapped, or while an export or a borrow still uses the
memory, and then it stays mapped; the same, but with its tensors already stale, while a call on
another thread uses one of them; CONTEXT_MISMATCH; CAPTURING.
"""
function graphics_unmap(resource, stream)
    @check_retrying Raw.davit_graphics_unmap(handle_of(resource), handle_of(stream))
    return nothing
end

"""
    graphics_write_texture(resource, source, stream)

Copies a tensor of any layout and device into a texture. Its dtype is the texture's, and its
shape (height, width, channels), or (height, width) for one channel. Row 0 is OpenGL's row 0.

Ownership: none passes.
Ordering: on `stream`, which is of the resource's context, after Davit's earlier work on the
tensor, and between the OpenGL commands issued before and after the call.
Errors: INVALID_ARGUMENT for a buffer, or another shape or dtype; CONTEXT_MISMATCH; CAPTURING.
"""
function graphics_write_texture(resource, source, stream)
    @check_retrying Raw.davit_graphics_write_texture(
        handle_of(resource),
        handle_of(source),
        handle_of(stream),
    )
    return nothing
end

"""
    graphics_read_texture(resource, destination, stream)

Copies a texture into a tensor of any layout and device.

Ownership: none passes. Ordering: as davit_graphics_write_texture; waits if the tensor is in host
memory. Errors: those, and READ_ONLY.
"""
function graphics_read_texture(resource, destination, stream)
    @check_retrying Raw.davit_graphics_read_texture(
        handle_of(resource),
        handle_of(destination),
        handle_of(stream),
    )
    return nothing
end

"""
    graphics_unregister(resource)

Unregisters a resource now, first unmapping it on the default stream if it is mapped.

Ownership: takes the handle. If the call fails, the resource counts as released.
Ordering: may wait for the resource's work. Errors: those of davit_graphics_unmap.
"""
function graphics_unregister(resource)
    @check Raw.davit_graphics_unregister(handle_of(resource))
    return nothing
end

"""
    module_compile(place, source, file_name, options, names) -> module_

Compiles CUDA C++ for a context's GPU with NVRTC, and loads it there. The source may include
<davit/numeric/random.hpp> and the other headers of that folder.

Ownership: as davit_module_load. Ordering: blocks while compiling; then as davit_module_load.
Errors: INVALID_ARGUMENT with the compiler's log; UNAVAILABLE if NVRTC is not found, saying where
it was sought; UNSUPPORTED on the CPU, or if no NVRTC there can compile for the GPU.

- `file_name`: What the log calls the source.
- `options`: NVRTC's, such as "--use_fast_math" or "-DWIDTH=8".
- `names`: Template kernels to instantiate, such as "scale<float>".
"""
function module_compile(place, source, file_name, options, names)
    options = as_array(String, options)
    names = as_array(String, names)
    name_count = common_length(; names = array_length(names))
    option_count = common_length(; options = array_length(options))
    module_ = Ref{Raw.davit_module}()
    @check_retrying Raw.davit_module_compile(
        handle_of(place),
        source,
        or_null(file_name),
        options,
        option_count,
        names,
        name_count,
        module_,
    )
    return owned(module_[])
end

"""
    module_load(place, image) -> module_

Loads PTX, a cubin or a fatbin into a context. PTX needs no closing NUL.

Ownership: the image stays the caller's. The caller releases the module, and its kernels keep it
alive. Unloading can block, so it happens in a later synchronize, trim, close or load.
Ordering: may wait for the work queued in the context, but leaves a graph capture intact.
Errors: INVALID_ARGUMENT for an image that is cut short, ends in zeros or is faulty, with the
driver's log; UNSUPPORTED on the CPU, or if the image has no code for the GPU.
"""
function module_load(place, image)
    image = as_array(UInt8, image)
    length = common_length(; image = array_length(image))
    module_ = Ref{Raw.davit_module}()
    @check_retrying Raw.davit_module_load(handle_of(place), image, length, module_)
    return owned(module_[])
end

"""
    module_load_file(place, path) -> module_

Loads a file of PTX, a cubin or a fatbin.

Ownership and ordering: as davit_module_load.
Errors: those, and INVALID_ARGUMENT if the file cannot be read, saying why.

- `path`: In UTF-8.
"""
function module_load_file(place, path)
    module_ = Ref{Raw.davit_module}()
    @check_retrying Raw.davit_module_load_file(handle_of(place), path, module_)
    return owned(module_[])
end

"""
    module_get_log(module_) -> text

What the compiler and the driver said while making a module, such as warnings, or "".

Ownership: none passes. Ordering: none. Errors: no others.

- `text`: Always ends in a zero byte if capacity is above 0.
- `length`: Without the zero byte.
"""
function module_get_log(module_)
    items = read_text() do text, capacity, length
        @check_retrying Raw.davit_module_get_log(handle_of(module_), text, capacity, length)
    end
    return items
end

"""
    module_get_image(module_) -> image

The image that a module was loaded from. Saving a compiled one spares a later run NVRTC.

Ownership: none passes. Ordering: none.
Errors: INVALID_ARGUMENT if capacity is neither 0 nor enough.
"""
function module_get_image(module_)
    items = read_list(UInt8, identity) do image, capacity, length
        @check_retrying Raw.davit_module_get_image(handle_of(module_), image, capacity, length)
    end
    return items
end

"""
    module_get_kernel(module_, name) -> kernel

Finds a kernel by its symbol, by a name given to davit_module_compile, or with a driver for CUDA
12.4 or later by its C++ name: "step", "physics::step", "scale<float>", "add(int*, int)".

Ownership: the caller releases the kernel. Ordering: as davit_module_load.
Errors: INVALID_ARGUMENT if no kernel has that name, or several have, listing what there is.
"""
function module_get_kernel(module_, name)
    kernel = Ref{Raw.davit_kernel}()
    @check_retrying Raw.davit_module_get_kernel(handle_of(module_), name, kernel)
    return owned(kernel[])
end

"""
    module_get_variable(module_, name, dtype) -> tensor

Gives one of a module's `__constant__` or `__device__` variables as a tensor of one axis, with
no copy. The name is its symbol or its C++ name: "gravity", "physics::table", "limit<float>". An
image does not tell a variable's type, so its bytes are taken to be of `dtype`.

Ownership: the caller releases the tensor. It keeps the module alive, as do its views and
exports.
Ordering: as davit_module_load. For work on the tensor, each launch of the module's kernels
counts as a read of it, on any stream and in any graph. Once a `__device__` variable has been
asked for, each counts as a write, earlier ones too, so later launches run one after another.
Errors: INVALID_ARGUMENT if no variable has that name, listing what there is, or if the
variable's size or alignment does not suit the dtype; UNSUPPORTED for an unknown or packed dtype.
"""
function module_get_variable(module_, name, dtype)
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_module_get_variable(handle_of(module_), name, dtype, tensor)
    return owned(tensor[])
end

"""
    kernel_get_info(kernel) -> info

Describes a kernel.

Ownership: none passes. Ordering: none. Errors: no others.
"""
function kernel_get_info(kernel)
    info = blank(Raw.davit_kernel_info)
    @check_retrying Raw.davit_kernel_get_info(handle_of(kernel), info)
    return info[]
end

"""
    kernel_suggest_shape(kernel, count, shared_bytes) -> shape

Suggests a one-dimensional shape that keeps the GPU busy, with at least one thread for each of
`count` elements. The kernel must check its index against the count.

Ownership: none passes. Ordering: none.
Errors: INVALID_ARGUMENT for a negative number; LIMIT if no launch is that large.
"""
function kernel_suggest_shape(kernel, count, shared_bytes)
    shape = blank(Raw.davit_launch_shape)
    @check_retrying Raw.davit_kernel_suggest_shape(handle_of(kernel), count, shared_bytes, shape)
    return shape[]
end

"""
    launch_shape_clamp(place, wanted) -> clamped

Brings a shape within a GPU's limits, and within a kernel's own if the place is one. A block of
too many threads shrinks along z, then y, then x. The grid does not grow to make up for it.

Ownership: none passes. Ordering: none. Errors: UNSUPPORTED on the CPU.

- `clamped`: May be `wanted` itself.
"""
function launch_shape_clamp(place, wanted)
    clamped = blank(Raw.davit_launch_shape)
    @check_retrying Raw.davit_launch_shape_clamp(handle_of(place), by_reference(wanted), clamped)
    return clamped[]
end

"""
    kernel_launch(kernel, shape, arguments, stream)

Queues a kernel in its module's context. Nothing checks what the kernel does with an address.

Ownership: the arguments are copied. Tensors and the kernel may be released at once.
Ordering: on `stream`, after Davit's earlier work on each tensor and on the module's variables,
and before its later work. A launch that fails moves no generator.
Errors: LIMIT for the shape, naming the limit; INVALID_ARGUMENT for a wrong count of arguments,
a tensor's layout, or an argument that does not suit its parameter, naming both types; READ_ONLY;
CONTEXT_MISMATCH for a tensor or stream of another context; CAPTURING. A fault in the kernel
shows as DEVICE_FAULT in a later call.

Unsafe: it trusts an address.

- `arguments`: One for each parameter, in order.
"""
function kernel_launch(kernel, shape, arguments, stream)
    arguments = as_array(Raw.davit_argument, arguments)
    argument_count = common_length(; arguments = array_length(arguments))
    @check_retrying Raw.davit_kernel_launch(
        handle_of(kernel),
        by_reference(shape),
        arguments,
        argument_count,
        handle_of(stream),
    )
    return nothing
end

"""
    shared_create(place, dtype, shape, flags) -> tensor

Creates a contiguous, shareable tensor, whose values are not set: of host memory on the CPU, and
of device memory on a GPU. Each process holds one descriptor for it, and a GPU gives it a
multiple of 2 MiB. Like an import, it is outside the context's accounts and limits.

Ownership: the caller releases it.
Ordering: usable on any stream at once. May wait as davit_tensor_create does.
Errors: as davit_tensor_create; UNSUPPORTED if the device cannot share memory in that way; LIMIT
if the process may open no more descriptors.

- `flags`: davit_sharing_flags.
"""
function shared_create(place, dtype, shape, flags)
    shape = as_array(Int64, shape)
    rank = common_length(; shape = array_length(shape))
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_shared_create(handle_of(place), dtype, shape, rank, flags, tensor)
    return owned(tensor[])
end

"""
    tensor_share(source, place, flags, stream) -> tensor

Gives a shareable tensor with the source's values: the same view if the source can be sent and
is in that place, and else a copy, laid out as by davit_tensor_create_like.
DAVIT_SHARE_FOR_IPC always copies.

Ownership: the caller releases it. Ordering: as davit_tensor_copy.
Errors: as davit_shared_create and davit_tensor_copy.

- `place`: 0 is the source's context, or the CPU for pinned memory.
- `flags`: davit_sharing_flags.
"""
function tensor_share(source, place, flags, stream)
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_share(
        handle_of(source),
        handle_of(place),
        flags,
        handle_of(stream),
        tensor,
    )
    return owned(tensor[])
end

"""
    shared_send(tensor, socket, flags, stream)

Sends any view of a shareable tensor over a connected Unix socket of any type. The receiver can
reach all of the memory, not only the view. Raises no SIGPIPE, and carries on after a signal.

Ownership: none passes. The message keeps the memory, so the sender may release it or end.
Ordering: waits for Davit's work on the tensor and for all that `stream` holds. If the memory is
lent to other code, or was lent to code that Davit cannot follow, it waits for the whole context,
which ruins a graph capture under way there. Then it waits for room, as the socket's mode says.
Errors: UNSUPPORTED unless the tensor is shareable; CAPTURING; INVALID_ARGUMENT for any other
kind of socket; CLOSED if the other end has gone; WOULD_BLOCK if the socket is full, and is
non-blocking or has timed out; LIMIT if too many descriptors are open or on their way.

- `flags`: davit_tensor_flags. A read-only tensor is always sent as read-only.
"""
function shared_send(tensor, socket, flags, stream)
    @check_retrying Raw.davit_shared_send(handle_of(tensor), socket, flags, handle_of(stream))
    return nothing
end

"""
    shared_receive(socket, place) -> tensor

Takes one message of davit_shared_send from a socket, and imports it. The socket stays open.

Ownership: the caller releases the tensor. Whatever descriptors came are closed on failure.
Ordering: waits for a message as the socket's mode says, through signals, and then up to a second
for the rest of one that came in part. The tensor is usable on any stream at once.
Errors: CLOSED if the other end has gone and no message is left; WOULD_BLOCK if there is none yet
and the socket is non-blocking or has timed out; as davit_shared_import, and then the message is
gone. After bytes that were no whole message, a stream socket is out of step: close it.

- `place`: As for davit_shared_import.
"""
function shared_receive(socket, place)
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_shared_receive(socket, handle_of(place), tensor)
    return owned(tensor[])
end

"""
    shared_export(tensor, flags, stream, description) -> descriptor

Gives what davit_shared_send would send, for the caller to pass on by other means.

Ownership: the caller closes the descriptor, which is new, closes on exec and keeps the memory.
Ordering: waits for work as davit_shared_send does.
Errors: UNSUPPORTED unless the tensor is shareable; CAPTURING; INVALID_ARGUMENT for any other
size; LIMIT if the process may open no more descriptors.

- `flags`: davit_tensor_flags.
- `size`: DAVIT_DESCRIPTION_BYTES.
"""
function shared_export(tensor, flags, stream, description)
    size = common_length(; description = array_length(description))
    descriptor = Ref{Int32}()
    @check_retrying Raw.davit_shared_export(
        handle_of(tensor),
        flags,
        handle_of(stream),
        description,
        size,
        descriptor,
    )
    return descriptor[]
end

"""
    shared_import(description, descriptor, place) -> tensor

Makes a tensor of a description and its descriptor, trusting neither. A read-only one is mapped
so that a write through its address faults, unless the context may write that memory already.

Ownership: the descriptor stays the caller's, to close at any time. The caller releases the
tensor, and Davit keeps the memory until its work on it is done.
Ordering: usable on any stream at once. May wait as every import does.
Errors: INVALID_ARGUMENT if the description is damaged or reaches past the memory, or the
descriptor is of the wrong kind or size, or could shrink; UNSUPPORTED if a newer Davit wrote it;
UNAVAILABLE if this process cannot see the GPU with its UUID; CONTEXT_MISMATCH if `place` is on
another device; LIMIT if the process may open no more descriptors.

- `size`: DAVIT_DESCRIPTION_BYTES.
- `descriptor`: May be -1 if the context holds the memory already, with the access described.
- `place`: 0 is the innermost context if on that device, else the primary context.
"""
function shared_import(description, descriptor, place)
    description = as_array(UInt8, description)
    size = common_length(; description = array_length(description))
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_shared_import(description, size, descriptor, handle_of(place), tensor)
    return owned(tensor[])
end

"""
    ipc_export(tensor, stream, handle) -> offset

Gives the driver's legacy IPC handle for a tensor's memory, as Numba, CuPy and pyarrow.cuda open
it. The tensor was made with DAVIT_SHARE_FOR_IPC, or imports memory that came from cudaMalloc.

Ownership: the handle keeps nothing. Keep the tensor until every other process has closed it.
Ordering: waits for work as davit_shared_send does.
Errors: UNSUPPORTED for any other memory; READ_ONLY, which a handle cannot pass on; CAPTURING;
INVALID_ARGUMENT for any other size.

- `size`: DAVIT_IPC_HANDLE_BYTES.
- `offset`: The bytes from the address that the handle opens to the first element.
"""
function ipc_export(tensor, stream, handle)
    size = common_length(; handle = array_length(handle))
    offset = Ref{Int64}()
    @check_retrying Raw.davit_ipc_export(handle_of(tensor), handle_of(stream), handle, size, offset)
    return offset[]
end

"""
    ipc_import(handle, offset, place, dtype, shape, strides, flags) -> tensor

Opens another process's legacy IPC handle as a tensor. That process must have finished its work
on the memory, and must keep it until the handle is closed.

Ownership: the caller releases the tensor. Closing the handle can block, so after the release it
is done by the next context-wide synchronize or trim, or the next call that opens or makes such
memory.
Ordering: usable on any stream at once. May wait for the whole context.
Errors: INVALID_ARGUMENT if the driver refuses the handle, as it does this process's own, or the
tensor reaches past the memory; UNSUPPORTED on the CPU; as davit_tensor_create.

Unsafe: it trusts an address.

- `size`: DAVIT_IPC_HANDLE_BYTES.
- `offset`: In bytes, to the first element.
- `strides`: In elements, of any sign. NULL is row-major.
- `flags`: davit_tensor_flags.
"""
function ipc_import(handle, offset, place, dtype, shape, strides, flags)
    handle = as_array(UInt8, handle)
    shape = as_array(Int64, shape)
    strides = as_array(Int64, strides)
    rank = common_length(; shape = array_length(shape), strides = array_length(strides))
    size = common_length(; handle = array_length(handle))
    tensor = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_ipc_import(
        handle,
        size,
        offset,
        handle_of(place),
        dtype,
        shape,
        or_null(strides),
        rank,
        flags,
        tensor,
    )
    return owned(tensor[])
end

"""
    sparse_check(sparse, flags, stream)

Checks a sparse array. With no flags it looks only at the descriptor and at its components'
types, lengths and contexts, as every call here does.

Ownership: none passes.
Ordering: none with no flags. Otherwise it reads the indices as davit_tensor_read does, a few
MiB at a time.
Errors: INVALID_ARGUMENT, naming the field or the position; OUT_OF_RANGE for an index outside the
shape; UNSUPPORTED for other index types; CONTEXT_MISMATCH, naming both contexts; LIMIT if
indices that must be read are broadcast to more than the device's memory could hold.

- `flags`: davit_sparse_check_flags.
"""
function sparse_check(sparse, flags, stream)
    @check_retrying Raw.davit_sparse_check(by_reference(sparse), flags, handle_of(stream))
    return nothing
end

"""
    sparse_get_info(sparse) -> info

Tells where a sparse array is and what it holds.

Ownership: none passes. Ordering: none. Errors: as davit_sparse_check with no flags.
"""
function sparse_get_info(sparse)
    info = blank(Raw.davit_sparse_info)
    @check_retrying Raw.davit_sparse_get_info(by_reference(sparse), info)
    return info[]
end

"""
    sparse_to(source, place, memory, dtype, index_dtype, flags, stream) -> values, rows, columns

Does davit_tensor_to for each component. Format, shape and base stay, so a copy of the
descriptor with the three results in it describes the moved array. If any component has to be
copied, all are: the result shares all of its memory with the source, or none.

Ownership: the caller releases each result. After a failure there are none.
Ordering: as davit_tensor_copy. Narrowing the indices first reads them, and so waits for them.
Errors: as davit_sparse_check with no flags, and davit_tensor_to; OUT_OF_RANGE if narrowing meets
an extent, an offset or an index that does not fit in 32 bits.

- `place`: As in davit_tensor_to.
- `dtype`: Of the values. DAVIT_DTYPE_SAME is the source's.
- `index_dtype`: DAVIT_INT32, DAVIT_INT64, or DAVIT_DTYPE_SAME for the source's.
- `flags`: davit_copy_flags.
- `stream`: Of the source's context or the result's.
- `columns`: 0 for a vector.
"""
function sparse_to(source, place, memory, dtype, index_dtype, flags, stream)
    values = Ref{Raw.davit_tensor}()
    rows = Ref{Raw.davit_tensor}()
    columns = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_sparse_to(
        by_reference(source),
        handle_of(place),
        memory,
        dtype,
        index_dtype,
        flags,
        handle_of(stream),
        values,
        rows,
        columns,
    )
    return owned(values[]), owned(rows[]), owned(columns[])
end

"""
    sparse_free(sparse)

Frees the storage of every component early, as davit_tensor_free does. They may share one.

Ownership: every tensor handle of those storages goes stale, the descriptor's too, and needs no
release. Ordering: as davit_release.
Errors: as davit_sparse_check with no flags, and then nothing is freed.
"""
function sparse_free(sparse)
    @check_retrying Raw.davit_sparse_free(by_reference(sparse))
    return nothing
end

"""
    stream_create(place, priority) -> stream

Creates a non-blocking stream.

Ownership: the caller releases it; its queued work still runs. Ordering: none.
Errors: those of davit_context_of.

- `priority`: 0 is normal, and lower runs first. Clamped to the device's range.
"""
function stream_create(place, priority)
    stream = Ref{Raw.davit_stream}()
    @check_retrying Raw.davit_stream_create(handle_of(place), priority, stream)
    return owned(stream[])
end

"""
    stream_adopt(place, raw) -> stream

Gives a handle to a raw stream. NULL and 1 are the default stream, 2 is the per-thread stream
of whichever thread uses the handle, and one that Davit created is recognised. A green context's
stream counts as one of its device's primary context.

Ownership: the caller releases the handle, and keeps a foreign stream alive through each call
that names it. Ordering: none.
Errors: CONTEXT_MISMATCH if the stream is not in the context; INVALID_ARGUMENT on the CPU unless
raw is NULL.

Unsafe: it trusts an address.

- `raw`: A CUstream.
"""
function stream_adopt(place, raw)
    stream = Ref{Raw.davit_stream}()
    @check_retrying Raw.davit_stream_adopt(handle_of(place), or_null(raw), stream)
    return owned(stream[])
end

"""
    stream_get_info(stream) -> info

Describes a stream.

Ownership: the raw handle is lent while the stream lives. Ordering: none. Errors: no others.
"""
function stream_get_info(stream)
    info = blank(Raw.davit_stream_info)
    @check_retrying Raw.davit_stream_get_info(handle_of(stream), info)
    return info[]
end

"""
    stream_wait(stream, after)

Makes a stream's later work wait for an event, or for all that another stream now holds. The two
may be on different devices.

Ownership: none passes. Ordering: blocks only if `stream` is a CPU stream. Errors: no others.

- `stream`: 0 is the default stream of the context of `after`.
- `after`: An event or a stream.
"""
function stream_wait(stream, after)
    @check_retrying Raw.davit_stream_wait(handle_of(stream), handle_of(after))
    return nothing
end

"""
    threads_set(count)

Sets how many threads, the caller's included, may work on one call. 0 restores the default:
DAVIT_THREADS, else the cores that the process's affinity and its container's CPU limit allow.
Those are counted at first need, and again after a fork or a count of 0.

Ownership: none passes. Ordering: affects later calls. Results never depend on it.
Errors: INVALID_ARGUMENT outside 0 to 1024.
"""
function threads_set(count)
    @check_retrying Raw.davit_threads_set(count)
    return nothing
end

"""
    threads_get() -> count

Reads the number in force.

Ownership: none passes. Ordering: none.
Errors: INVALID_ARGUMENT if DAVIT_THREADS is set to no such number. Work then uses the cores.
"""
function threads_get()
    count = Ref{Int32}()
    @check_retrying Raw.davit_threads_get(count)
    return count[]
end

"""
    version_number()

The loaded library's version, as major * 1000000 + minor * 1000 + patch.

Ownership: none. Ordering: none. Errors: none.
"""
function version_number()
    return Raw.davit_version_number()
end

"""
    version_text()

The loaded library's version, as "major.minor.patch".

Ownership: the text lives as long as the process. Ordering: none. Errors: none.
"""
function version_text()
    return text_of(Raw.davit_version_text())
end

"""
    tensor_slice(tensor, axis, start, stop, step) -> view

Takes every `step`th element of an axis from `start` up to, not including, `stop`, as a Python
slice does: a negative axis or bound counts from the end, and bounds are clamped. For an open end
pass INT64_MIN or INT64_MAX.

Ownership: the caller releases the view, which keeps the storage alive. Ordering: none.
Errors: OUT_OF_RANGE for the axis; INVALID_ARGUMENT for step 0; UNSUPPORTED if a type narrower
than a byte would not stay contiguous from a whole byte, here and in every view.
"""
function tensor_slice(tensor, axis, start, stop, step)
    view = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_slice(handle_of(tensor), axis, start, stop, step, view)
    return owned(view[])
end

"""
    tensor_index(tensor, axis, index) -> view

Takes one position of an axis, and drops the axis. Negative numbers count from the end.

Ownership: the caller releases the view. Ordering: none. Errors: OUT_OF_RANGE.
"""
function tensor_index(tensor, axis, index)
    view = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_index(handle_of(tensor), axis, index, view)
    return owned(view[])
end

"""
    tensor_permute(tensor, axes) -> view

Reorders the axes: axis i of the view is axis axes[i] of the tensor.

Ownership: the caller releases the view. Ordering: none.
Errors: INVALID_ARGUMENT unless each axis is named once; OUT_OF_RANGE.

- `axes`: Negative numbers count from the end.
"""
function tensor_permute(tensor, axes)
    axes = as_array(Int32, axes)
    rank = common_length(; axes = array_length(axes))
    view = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_permute(handle_of(tensor), axes, rank, view)
    return owned(view[])
end

"""
    tensor_reshape(tensor, shape) -> view

Gives the same elements, in row-major order, another shape.

Ownership: the caller releases the view. Ordering: none.
Errors: INVALID_ARGUMENT if the counts differ; UNSUPPORTED if it would take a copy.

- `shape`: One extent may be -1, and is then worked out.
"""
function tensor_reshape(tensor, shape)
    shape = as_array(Int64, shape)
    rank = common_length(; shape = array_length(shape))
    view = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_reshape(handle_of(tensor), shape, rank, view)
    return owned(view[])
end

"""
    tensor_broadcast(tensor, shape) -> view

Repeats a tensor to a shape by NumPy's rule. Where elements repeat, it cannot be written to.

Ownership: the caller releases the view. Ordering: none.
Errors: INVALID_ARGUMENT, with both shapes, if they do not broadcast.
"""
function tensor_broadcast(tensor, shape)
    shape = as_array(Int64, shape)
    rank = common_length(; shape = array_length(shape))
    view = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_broadcast(handle_of(tensor), shape, rank, view)
    return owned(view[])
end

"""
    tensor_reinterpret(tensor, dtype) -> view

Views the same bits as another type. If the sizes differ, the last axis must be contiguous and
is scaled; a scalar counts as one element long. A type narrower than a byte whose rows are not
whole bytes is viewed as bytes along one flat axis.

Ownership: the caller releases the view. Ordering: none.
Errors: INVALID_ARGUMENT if the address, strides or last axis do not suit the new type.
"""
function tensor_reinterpret(tensor, dtype)
    view = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_reinterpret(handle_of(tensor), dtype, view)
    return owned(view[])
end

"""
    tensor_view(tensor, shape, strides, offset, flags) -> view

Makes any view of a tensor's storage.

Ownership: the caller releases the view. Ordering: none.
Errors: OUT_OF_RANGE, with both extents, if it leaves the storage; as davit_tensor_create.

- `strides`: NULL is row-major.
- `offset`: Elements from the tensor's first element to the view's.
- `flags`: davit_tensor_flags. A view of a read-only tensor is always read-only.
"""
function tensor_view(tensor, shape, strides, offset, flags)
    shape = as_array(Int64, shape)
    strides = as_array(Int64, strides)
    rank = common_length(; shape = array_length(shape), strides = array_length(strides))
    view = Ref{Raw.davit_tensor}()
    @check_retrying Raw.davit_tensor_view(
        handle_of(tensor),
        shape,
        or_null(strides),
        rank,
        offset,
        flags,
        view,
    )
    return owned(view[])
end
