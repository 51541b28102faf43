// Generated from include/davit by ./dev generate. Do not edit.

#![allow(clippy::not_unsafe_ptr_arg_deref, clippy::too_many_arguments)]
#![allow(clippy::undocumented_unsafe_blocks)]

use super::support::*;
use super::*;
use crate::{Result, sys};
use std::ffi::c_void;
use std::ptr::{from_ref, null, null_mut};

impl Api {
    /// A code's name, such as "OUT_OF_MEMORY", or "UNKNOWN".
    ///
    /// Ownership: the text lives as long as the process. Ordering: none. Errors: none.
    #[doc(alias = "davit_code_name")]
    #[inline]
    pub fn code_name(self, code: Code) -> String {
        unsafe { owned_text(sys::davit_code_name(code.to_raw())) }
    }

    /// A type's name: "float32", "float8_e4m3fn", or with lanes "float4_e2m1fnx2".
    ///
    /// Ownership: the text lives as long as the process. Ordering: none.
    ///
    /// Errors: UNSUPPORTED if DLPack has no such type.
    #[doc(alias = "davit_dtype_get_name")]
    #[inline]
    pub fn dtype_get_name(self, dtype: Dtype) -> Result<String> {
        let mut name = null();
        unsafe {
            check(sys::davit_dtype_get_name(dtype.to_raw(), &mut name))?;
            Ok(owned_text(name))
        }
    }

    /// The type with this name, in any case and with any space around it.
    ///
    /// Short names work too: "f32", "bf16", "i64", and safetensors' "U8" and "F8_E4M3"
    /// (float8_e4m3fn). Only "i8" and "u8" in lower case are refused, since to NumPy they have 64
    /// bits.
    ///
    /// Ownership: none passes. Ordering: none. Errors: INVALID_ARGUMENT for an unknown name.
    #[doc(alias = "davit_dtype_parse")]
    #[inline]
    pub fn dtype_parse(self, name: &str) -> Result<Dtype> {
        let name = c_text("name", name)?;
        let mut dtype = Default::default();
        unsafe {
            check(sys::davit_dtype_parse(name.as_ptr(), &mut dtype))?;
            Ok(Dtype::from_raw(dtype))
        }
    }

    /// Gives up a handle. Children keep their parents alive, so any order and any thread will do.
    ///
    /// Ownership: takes the handle. Releasing 0 or a device does nothing.
    ///
    /// Ordering: does not wait for the GPU; memory in use goes when its work is done. The exception
    /// is the last hold on an adopted context: see davit_context_adopt.
    ///
    /// Errors: INVALID_HANDLE if it was already released, freed or closed.
    #[doc(alias = "davit_release")]
    #[inline]
    pub fn release(self, handle: sys::davit_handle) -> Result<()> {
        unsafe {
            check(sys::davit_release(handle))?;
            Ok(())
        }
    }

    /// Waits for an event, for a stream's work, for the work that Davit queued on a tensor, or for
    /// all work in the context that any other handle names. 0 waits for every context that Davit
    /// has open.
    ///
    /// Ownership: none passes. Runs the release callbacks that the wait has made due.
    ///
    /// Ordering: blocks. Waiting for a whole context ruins a graph capture under way in it.
    ///
    /// Errors: DEVICE_FAULT if the work faulted.
    #[doc(alias = "davit_synchronize")]
    #[inline]
    pub fn synchronize(self, handle: sys::davit_handle) -> Result<()> {
        unsafe {
            check(sys::davit_synchronize(handle))?;
            Ok(())
        }
    }

    /// Tells whether davit_synchronize on an event, stream or tensor would return at once.
    ///
    /// Ownership: none passes. Ordering: does not wait. Errors: DEVICE_FAULT if the work faulted.
    ///
    /// - `done`: 1 or 0.
    #[doc(alias = "davit_query")]
    #[inline]
    pub fn query(self, handle: sys::davit_handle) -> Result<i32> {
        let mut done = Default::default();
        unsafe {
            check(sys::davit_query(handle, &mut done))?;
            Ok(done)
        }
    }

    /// Reads a context's account of one kind of memory.
    ///
    /// Ownership: none passes. Ordering: does not wait.
    ///
    /// Errors: UNSUPPORTED if the context has no such memory.
    #[doc(alias = "davit_memory_get_stats")]
    #[inline]
    pub fn memory_get_stats(self, place: sys::davit_place, memory: Memory) -> Result<MemoryStats> {
        let mut stats = sys::davit_memory_stats {
            struct_size: size_of::<sys::davit_memory_stats>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_memory_get_stats(place, memory.to_raw(), &mut stats))?;
            Ok(MemoryStats::from_raw(&stats))
        }
    }

    /// Sets a limit on one kind of memory in a context. What is already in use stays. In a CPU
    /// context, a limit on a GPU's kind of memory does nothing.
    ///
    /// Ownership: none passes. Ordering: does not wait.
    ///
    /// Errors: INVALID_ARGUMENT if bytes is negative; UNSUPPORTED if the context has no such
    /// memory.
    #[doc(alias = "davit_memory_set_limit")]
    #[inline]
    pub fn memory_set_limit(
        self,
        place: sys::davit_place,
        memory: Memory,
        limit: Limit,
        bytes: i64,
    ) -> Result<()> {
        unsafe {
            check(sys::davit_memory_set_limit(place, memory.to_raw(), limit.to_raw(), bytes))?;
            Ok(())
        }
    }

    /// Hands all unused memory back to the system, transfer buffers included.
    ///
    /// Ownership: none passes. Runs every release callback that is due.
    ///
    /// Ordering: waits for all work in the context, and ruins a graph capture under way in it.
    ///
    /// Errors: DEVICE_FAULT if that work faulted.
    ///
    /// - `place`: 0 trims every context that Davit has open.
    /// - `flags`: davit_trim_flags.
    #[doc(alias = "davit_memory_trim")]
    #[inline]
    pub fn memory_trim(self, place: sys::davit_place, flags: u32) -> Result<()> {
        unsafe {
            check(sys::davit_memory_trim(place, flags))?;
            Ok(())
        }
    }

    /// Tells which device and kind of memory an address belongs to. One that no GPU driver knows is
    /// host memory on the CPU. Opens the driver, and creates no context.
    ///
    /// Ownership: none passes; the address is not read. Ordering: none.
    ///
    /// Errors: FORKED in a child that cannot ask its parent's driver.
    #[doc(alias = "davit_memory_locate")]
    #[inline]
    pub fn memory_locate(self, address: *const c_void) -> Result<(sys::davit_device, Memory)> {
        let mut device = Default::default();
        let mut memory = Default::default();
        unsafe {
            check(sys::davit_memory_locate(address, &mut device, &mut memory))?;
            Ok((device, Memory::from_raw(memory)))
        }
    }

    /// Creates a contiguous tensor, aligned to 256 bytes, whose values are not set.
    ///
    /// Ownership: the caller releases it.
    ///
    /// Ordering: usable on any stream at once, and cheapest on `stream`. Waits if memory is short,
    /// and may wait for pinned or managed memory, or if over 256 MiB of released memory is still
    /// busy.
    ///
    /// Errors: INVALID_ARGUMENT for a negative rank or extent; LIMIT past DAVIT_MAX_RANK or 63
    /// bits; OUT_OF_MEMORY with the sizes; UNSUPPORTED for an unknown dtype or memory that the
    /// context lacks; CONTEXT_MISMATCH if the stream is another context's.
    ///
    /// - `shape`: May be NULL if rank is 0, here and in every call.
    #[doc(alias = "davit_tensor_create")]
    #[inline]
    pub fn tensor_create(
        self,
        place: sys::davit_place,
        memory: Memory,
        dtype: Dtype,
        shape: &[i64],
        stream: sys::davit_stream,
    ) -> Result<sys::davit_tensor> {
        let rank: i32 = common_length(&[("shape", Some(shape.len()))])?;
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_tensor_create(
                place,
                memory.to_raw(),
                dtype.to_raw(),
                shape.as_ptr(),
                rank,
                stream,
                &mut tensor,
            ))?;
            Ok(tensor)
        }
    }

    /// Creates a tensor of the source's shape, and of its axis order if it has no gaps.
    ///
    /// Ownership, ordering and errors: as davit_tensor_create.
    ///
    /// - `place`: 0 is the source's context, even inside a push, and then the default memory is the
    ///   source's kind.
    /// - `dtype`: DAVIT_DTYPE_SAME is the source's.
    #[doc(alias = "davit_tensor_create_like")]
    #[inline]
    pub fn tensor_create_like(
        self,
        source: sys::davit_tensor,
        place: sys::davit_place,
        memory: Memory,
        dtype: Dtype,
        stream: sys::davit_stream,
    ) -> Result<sys::davit_tensor> {
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_tensor_create_like(
                source,
                place,
                memory.to_raw(),
                dtype.to_raw(),
                stream,
                &mut tensor,
            ))?;
            Ok(tensor)
        }
    }

    /// Makes a tensor of memory that the caller owns, with no copy.
    ///
    /// Ownership: the caller releases the tensor. `release` runs exactly once when Davit is done
    /// with the memory: in the last release if no work is pending, else in a later call, at the
    /// latest in a synchronize or trim of the context, or in another thread's call that got to it
    /// first and may still be running. After a failure it never runs.
    ///
    /// Ordering: the data is taken to be ready once all that `stream` now holds is done. May wait
    /// if over 256 MiB of released memory is still busy, as may every import.
    ///
    /// Errors: as davit_tensor_create; INVALID_ARGUMENT if the address is NULL with elements, not
    /// aligned to the type, or not that kind of memory; CONTEXT_MISMATCH if it is not in `place`.
    ///
    /// - `place`: 0 takes the context from the address.
    /// - `memory`: DAVIT_MEMORY_HOST opens no driver. The default asks davit_memory_locate. Managed
    ///   memory may be given as device memory.
    /// - `address`: The first element.
    /// - `strides`: In elements, of any sign. NULL is row-major.
    /// - `flags`: davit_tensor_flags.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_tensor_wrap")]
    #[inline]
    pub unsafe fn tensor_wrap(
        self,
        place: sys::davit_place,
        memory: Memory,
        address: *mut c_void,
        dtype: Dtype,
        shape: &[i64],
        strides: Option<&[i64]>,
        flags: u32,
        stream: sys::davit_stream,
        release: sys::davit_callback,
        user: *mut c_void,
    ) -> Result<sys::davit_tensor> {
        let rank: i32 =
            common_length(&[("shape", Some(shape.len())), ("strides", strides.map(<[_]>::len))])?;
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_tensor_wrap(
                place,
                memory.to_raw(),
                address,
                dtype.to_raw(),
                shape.as_ptr(),
                strides.map_or(null(), <[_]>::as_ptr),
                rank,
                flags,
                stream,
                release,
                user,
                &mut tensor,
            ))?;
            Ok(tensor)
        }
    }

    /// Says that the owner of an imported tensor's device memory reuses it only in the order of one
    /// stream, as the allocators of PyTorch and CuPy do. For any other tensor, and for the per-
    /// thread stream, it does nothing.
    ///
    /// Ownership: if Davit has worked on the memory on that stream alone, the last release runs the
    /// owner's callback or deleter at once, while the work may still be queued.
    ///
    /// Ordering: none; the stream is never touched, and need not live. Errors: CONTEXT_MISMATCH.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_tensor_set_owner_stream")]
    #[inline]
    pub unsafe fn tensor_set_owner_stream(
        self,
        tensor: sys::davit_tensor,
        stream: sys::davit_stream,
    ) -> Result<()> {
        unsafe {
            check(sys::davit_tensor_set_owner_stream(tensor, stream))?;
            Ok(())
        }
    }

    /// Describes a tensor.
    ///
    /// Ownership: none passes. Ordering: none. Errors: no others.
    #[doc(alias = "davit_tensor_get_info")]
    #[inline]
    pub fn tensor_get_info(self, tensor: sys::davit_tensor) -> Result<TensorInfo> {
        let mut info = sys::davit_tensor_info {
            struct_size: size_of::<sys::davit_tensor_info>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_tensor_get_info(tensor, &mut info))?;
            Ok(TensorInfo::from_raw(&info))
        }
    }

    /// Frees a tensor's storage early, without waiting for the handles of its views to be released.
    ///
    /// Ownership: takes this handle and makes every other tensor handle of the storage stale. The
    /// memory goes when running calls, queued work, exports and borrows are done with it.
    ///
    /// Ordering: as davit_release. Errors: no others.
    #[doc(alias = "davit_tensor_free")]
    #[inline]
    pub fn tensor_free(self, tensor: sys::davit_tensor) -> Result<()> {
        unsafe {
            check(sys::davit_tensor_free(tensor))?;
            Ok(())
        }
    }

    /// Lends a tensor's address to the caller's own work on a stream, or to the host.
    ///
    /// Ownership: the memory stays valid until the caller passes the borrow to davit_borrow_end.
    /// One that is only released leaves its work unknown, so the memory later goes through
    /// quarantine.
    ///
    /// Ordering: `stream` waits for Davit's work on the tensor; with DAVIT_BORROW_HOST, or on the
    /// CPU, the call does. Davit's later work is ordered after the borrower's only once the borrow
    /// has ended.
    ///
    /// Errors: READ_ONLY; UNSUPPORTED on the host unless is_host_accessible; CONTEXT_MISMATCH.
    ///
    /// - `flags`: davit_borrow_flags.
    /// - `address`: The first element, or NULL if there is none. Registered host memory may have
    ///   one address for the host and another for a stream.
    #[doc(alias = "davit_tensor_borrow")]
    #[inline]
    pub fn tensor_borrow(
        self,
        tensor: sys::davit_tensor,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<(*mut c_void, sys::davit_borrow)> {
        let mut address = null_mut();
        let mut borrow = Default::default();
        unsafe {
            check(sys::davit_tensor_borrow(tensor, flags, stream, &mut address, &mut borrow))?;
            Ok((address, borrow))
        }
    }

    /// Ends a borrow. A foreign stream must still exist, and for a per-thread stream this must be
    /// the thread that borrowed.
    ///
    /// Ownership: takes the borrow, even if the driver fails.
    ///
    /// Ordering: all that the stream now holds counts as work on the tensor. Does not wait.
    ///
    /// Errors: no others.
    #[doc(alias = "davit_borrow_end")]
    #[inline]
    pub fn borrow_end(self, borrow: sys::davit_borrow) -> Result<()> {
        unsafe {
            check(sys::davit_borrow_end(borrow))?;
            Ok(())
        }
    }

    /// Imports a column of integers, floats or booleans as a read-only tensor whose first axis is
    /// the rows. Each level of lists adds an axis, and arrow.fixed_shape_tensor adds its own in
    /// their logical order. The lists of one level must be equally long. The context of GPU memory
    /// comes from its address.
    ///
    /// Ownership: the schema is only read. On success the array is moved out, which leaves its
    /// `release` NULL, and Davit releases it as davit_tensor_wrap calls its callback. After any
    /// failure it is untouched and still the caller's.
    ///
    /// Ordering: `stream` waits for sync_event, and Davit's work on the tensor follows that. The
    /// call itself waits only to make a copy, to read the offsets of lists whose size is not fixed,
    /// or to count the nulls of a bitmap whose count is not given.
    ///
    /// Errors: UNSUPPORTED for nulls, lists of unequal length, any other type or device, or bit-
    /// packed booleans with no copy allowed; INVALID_ARGUMENT for misaligned values with no copy
    /// allowed, or a released or malformed array or schema; CAPTURING; as davit_tensor_wrap.
    ///
    /// - `flags`: davit_arrow_flags.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_arrow_import")]
    #[inline]
    pub unsafe fn arrow_import(
        self,
        schema: &sys::ArrowSchema,
        array: *mut sys::ArrowDeviceArray,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<sys::davit_tensor> {
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_arrow_import(schema, array, flags, stream, &mut tensor))?;
            Ok(tensor)
        }
    }

    /// Imports a plain ArrowArray, which is in host memory.
    ///
    /// Ownership and errors: as davit_arrow_import. Ordering: none.
    ///
    /// - `flags`: davit_arrow_flags.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_arrow_import_host")]
    #[inline]
    pub unsafe fn arrow_import_host(
        self,
        schema: &sys::ArrowSchema,
        array: *mut sys::ArrowArray,
        flags: u32,
    ) -> Result<sys::davit_tensor> {
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_arrow_import_host(schema, array, flags, &mut tensor))?;
            Ok(tensor)
        }
    }

    /// Imports named columns of a table, each as davit_arrow_import would. A table has a struct for
    /// its schema, and each chunk is a record batch. Columns that are not named may be of any type.
    /// Any other schema is one column, which answers to its own name and to "".
    ///
    /// A column whose rows are all in one chunk is shared. Several chunks are joined, by one copy
    /// straight to the place, and no chunks give no rows. Whatever the chunking, a result is read-
    /// only unless it has moved to another context or kind of memory.
    ///
    /// Ownership: the schema is only read, and the caller releases each tensor. On success every
    /// chunk is moved out, and is released once no tensor shares any part of it. After any failure
    /// all are untouched and still the caller's, and there are no tensors.
    ///
    /// Ordering: as davit_arrow_import, and for a copy as davit_tensor_to.
    ///
    /// Errors: as davit_arrow_import and davit_tensor_to, naming the column. INVALID_ARGUMENT for a
    /// name that no column has, or that several have; UNSUPPORTED for a copy that is not allowed.
    ///
    /// - `place`: 0 leaves the data where its first rows are. With no chunks that is the stream's
    ///   context, or else the CPU.
    /// - `flags`: davit_arrow_flags.
    /// - `stream`: Of the data's context or the place's.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_arrow_import_chunks")]
    #[inline]
    pub unsafe fn arrow_import_chunks(
        self,
        schema: &sys::ArrowSchema,
        chunks: &[*mut sys::ArrowDeviceArray],
        names: &[&str],
        place: sys::davit_place,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<Vec<sys::davit_tensor>> {
        let chunk_count: i64 = common_length(&[("chunks", Some(chunks.len()))])?;
        let column_count: i64 = common_length(&[("names", Some(names.len()))])?;
        let names = CTexts::new("names", names)?;
        let mut tensors = vec![Default::default(); column_count as usize];
        unsafe {
            check(sys::davit_arrow_import_chunks(
                schema,
                chunks.as_ptr(),
                chunk_count,
                names.as_ptr(),
                column_count,
                place,
                flags,
                stream,
                tensors.as_mut_ptr(),
            ))?;
            Ok(tensors)
        }
    }

    /// Reads a stream of chunks to its end, and imports them as davit_arrow_import_chunks does.
    /// Give either `source` or `device_source`. Its callbacks run on the calling thread, and may
    /// call Davit.
    ///
    /// Ownership: the source stays the caller's to release, and the tensors outlive it. After any
    /// failure it still yields every chunk: if some had been read, the struct now holds a stream
    /// that gives those again, and then the rest, or else the original's failure each time it is
    /// asked.
    ///
    /// Ordering: as davit_arrow_import_chunks.
    ///
    /// Errors: if the source fails, INVALID_ARGUMENT with its message, or OUT_OF_MEMORY for ENOMEM;
    /// as davit_arrow_import_chunks. A column's name or type is refused before any chunk is read.
    ///
    /// - `flags`: davit_arrow_flags.
    /// - `stream`: Of the data's context or the place's.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_arrow_import_stream")]
    #[inline]
    pub unsafe fn arrow_import_stream(
        self,
        source: *mut sys::ArrowArrayStream,
        device_source: *mut sys::ArrowDeviceArrayStream,
        names: &[&str],
        place: sys::davit_place,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<Vec<sys::davit_tensor>> {
        let column_count: i64 = common_length(&[("names", Some(names.len()))])?;
        let names = CTexts::new("names", names)?;
        let mut tensors = vec![Default::default(); column_count as usize];
        unsafe {
            check(sys::davit_arrow_import_stream(
                source,
                device_source,
                names.as_ptr(),
                column_count,
                place,
                flags,
                stream,
                tensors.as_mut_ptr(),
            ))?;
            Ok(tensors)
        }
    }

    /// Exports one axis as a primitive array, and more as arrow.fixed_shape_tensor with the first
    /// axis as its rows. Booleans are arrow.bool8. To be shared, the tensor must be row-major with
    /// no gaps.
    ///
    /// Ownership: the consumer releases each struct once, from any thread. The memory and
    /// sync_event stay until the array is released, and GPU memory then goes through quarantine.
    /// Arrow's data does not change, so do not write to the tensor meanwhile.
    ///
    /// Ordering: `stream` waits for Davit's work on the tensor, and sync_event is recorded there;
    /// it is NULL on the CPU. For pinned or managed memory the call waits too.
    ///
    /// Errors: UNSUPPORTED for rank 0, a type that Arrow lacks, or a layout that needs a copy;
    /// LIMIT for a row of 2^31 elements or more; CONTEXT_MISMATCH; CAPTURING.
    ///
    /// - `flags`: davit_arrow_flags.
    #[doc(alias = "davit_arrow_export")]
    #[inline]
    pub fn arrow_export(
        self,
        tensor: sys::davit_tensor,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<(sys::ArrowSchema, sys::ArrowDeviceArray)> {
        let mut schema = sys::ArrowSchema::default();
        let mut array = sys::ArrowDeviceArray::default();
        unsafe {
            check(sys::davit_arrow_export(tensor, flags, stream, &mut schema, &mut array))?;
            Ok((schema, array))
        }
    }

    /// Exports host, pinned or managed memory as a plain ArrowArray.
    ///
    /// Ownership: as davit_arrow_export. Ordering: waits for Davit's work on the tensor.
    ///
    /// Errors: UNSUPPORTED for memory that the host cannot reach; as davit_arrow_export.
    ///
    /// - `flags`: davit_arrow_flags.
    #[doc(alias = "davit_arrow_export_host")]
    #[inline]
    pub fn arrow_export_host(
        self,
        tensor: sys::davit_tensor,
        flags: u32,
    ) -> Result<(sys::ArrowSchema, sys::ArrowArray)> {
        let mut schema = sys::ArrowSchema::default();
        let mut array = sys::ArrowArray::default();
        unsafe {
            check(sys::davit_arrow_export_host(tensor, flags, &mut schema, &mut array))?;
            Ok((schema, array))
        }
    }

    /// Has a function called once, when the work that davit_synchronize would now wait for on an
    /// event, a stream or a tensor has finished or failed.
    ///
    /// If the work is done already, as on the CPU, the function runs on this thread before the call
    /// returns, as a davit_callback does. Else it runs on a thread of Davit's, which calls one such
    /// function at a time, so keep it short. Releasing the handle or closing its context does not
    /// stop it. It does not run if this call fails, in a forked child, or once the process is
    /// exiting.
    ///
    /// Ownership: `user` stays the caller's, and must last until the function has run or is
    /// cancelled.
    ///
    /// Ordering: does not wait, and later work does not wait for the function. Letting go of an
    /// adopted context waits for the work, even after a cancel.
    ///
    /// Errors: CAPTURING for a stream that is being captured, and the capture goes on; DEVICE_FAULT
    /// if the work has faulted already; OUT_OF_MEMORY if the system refuses a thread.
    ///
    /// - `work`: An event, a stream or a tensor.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_notify")]
    #[inline]
    pub unsafe fn notify(
        self,
        work: sys::davit_handle,
        callback: sys::davit_notify_callback,
        user: *mut c_void,
    ) -> Result<()> {
        unsafe {
            check(sys::davit_notify(work, callback, user))?;
            Ok(())
        }
    }

    /// Withdraws each davit_notify of this function and `user` that has yet to call it. The work
    /// goes on. Afterwards `user` may be freed, and the function's code unloaded.
    ///
    /// Ownership: none passes.
    ///
    /// Ordering: waits for such a call that is under way, so hold no lock that it takes. Inside any
    /// davit_notify_callback it does not wait. Errors: no others.
    ///
    /// - `count`: How many were withdrawn.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_notify_cancel")]
    #[inline]
    pub unsafe fn notify_cancel(
        self,
        callback: sys::davit_notify_callback,
        user: *mut c_void,
    ) -> Result<i64> {
        let mut count = Default::default();
        unsafe {
            check(sys::davit_notify_cancel(callback, user, &mut count))?;
            Ok(count)
        }
    }

    /// The context that a place names. For a device that is its primary context, started if need
    /// be.
    ///
    /// Ownership: the caller releases the new handle. Ordering: makes nothing current.
    ///
    /// Errors: UNAVAILABLE if the driver forbids the device (one that is only too old for the
    /// kernels opens, and refuses those with UNSUPPORTED); CLOSED if the innermost pushed context
    /// is.
    #[doc(alias = "davit_context_of")]
    #[inline]
    pub fn context_of(self, place: sys::davit_place) -> Result<sys::davit_context> {
        let mut context = Default::default();
        unsafe {
            check(sys::davit_context_of(place, &mut context))?;
            Ok(context)
        }
    }

    /// Creates a private context, current on no thread and usable from any.
    ///
    /// Ownership: the caller closes or releases it. Destroying a context can block, so one that is
    /// only released goes in the next synchronize, trim, close or create.
    ///
    /// Ordering: may wait for released contexts. Errors: UNAVAILABLE if the device cannot be used.
    #[doc(alias = "davit_context_create")]
    #[inline]
    pub fn context_create(self, device: sys::davit_device) -> Result<sys::davit_context> {
        let mut context = Default::default();
        unsafe {
            check(sys::davit_context_create(device, &mut context))?;
            Ok(context)
        }
    }

    /// Adopts another library's context. A primary context, or one that Davit already knows, gives
    /// that same context.
    ///
    /// Ownership: the caller closes or releases the handle. The owner keeps the raw context alive
    /// until nothing of Davit's is left in it: after a close, no export, borrow or push; after a
    /// release, no handle of any kind either.
    ///
    /// Ordering: makes nothing current. Since the owner may destroy it next, the call that drops
    /// the last hold on an adopted context hands everything back. It may then block, and ruin a
    /// capture, if there are teardown callbacks, transfer buffers, modules, OpenGL resources, or
    /// memory that cannot be freed in stream order.
    ///
    /// Errors: INVALID_ARGUMENT if raw is NULL and no context is current; UNAVAILABLE with no
    /// driver; UNSUPPORTED for "cpu".
    ///
    /// - `backend`: "cuda".
    /// - `raw`: A CUcontext, or NULL for the one current on this thread.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_context_adopt")]
    #[inline]
    pub unsafe fn context_adopt(
        self,
        backend: &str,
        raw: *mut c_void,
    ) -> Result<sys::davit_context> {
        let backend = c_text("backend", backend)?;
        let mut context = Default::default();
        unsafe {
            check(sys::davit_context_adopt(backend.as_ptr(), raw, &mut context))?;
            Ok(context)
        }
    }

    /// Describes the context that a place names.
    ///
    /// Ownership: the raw handle is lent while the context lives. Ordering: none.
    ///
    /// Errors: as davit_context_of.
    #[doc(alias = "davit_context_get_info")]
    #[inline]
    pub fn context_get_info(self, place: sys::davit_place) -> Result<ContextInfo> {
        let mut info = sys::davit_context_info {
            struct_size: size_of::<sys::davit_context_info>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_context_get_info(place, &mut info))?;
            Ok(ContextInfo::from_raw(&info))
        }
    }

    /// Lists the contexts that Davit has open on a device, oldest first.
    ///
    /// Ownership: the caller releases each handle written. Ordering: none. Errors: no others.
    #[doc(alias = "davit_context_list")]
    #[inline]
    pub fn context_list(self, device: sys::davit_device) -> Result<Vec<sys::davit_context>> {
        unsafe {
            let contexts = list_handles(|contexts, capacity, count| {
                sys::davit_context_list(device, contexts, capacity, count)
            })?;
            Ok(contexts)
        }
    }

    /// Makes a context current on this thread, for Davit's placement rule and for the driver. A CPU
    /// context leaves the driver's current context alone.
    ///
    /// Ownership: the stack keeps the context alive until the pop. Ordering: pop on the same
    /// thread.
    ///
    /// Errors: LIMIT past DAVIT_MAX_PUSH_DEPTH; those of davit_context_of.
    #[doc(alias = "davit_context_push")]
    #[inline]
    pub fn context_push(self, place: sys::davit_place) -> Result<()> {
        unsafe {
            check(sys::davit_context_push(place))?;
            Ok(())
        }
    }

    /// Undoes this thread's latest push.
    ///
    /// Ownership: drops the stack's hold. Ordering: none.
    ///
    /// Errors: STACK_EMPTY; STACK_SWAPPED if other code left another context current. Every error
    /// but STACK_EMPTY still pops.
    #[doc(alias = "davit_context_pop")]
    #[inline]
    pub fn context_pop(self) -> Result<()> {
        unsafe {
            check(sys::davit_context_pop())?;
            Ok(())
        }
    }

    /// This thread's innermost pushed context, and how many are pushed.
    ///
    /// Ownership: the caller releases the new handle. Ordering: none.
    ///
    /// Errors: CLOSED if the context is asked for and has been closed.
    ///
    /// - `context`: 0 if none is pushed.
    #[doc(alias = "davit_context_get_current")]
    #[inline]
    pub fn context_get_current(self) -> Result<(sys::davit_context, i64)> {
        let mut context = Default::default();
        let mut depth = Default::default();
        unsafe {
            check(sys::davit_context_get_current(&mut context, &mut depth))?;
            Ok((context, depth))
        }
    }

    /// Registers a function to run once, with the context current, when the context is closed or
    /// goes away. The newest runs first. None runs at process exit.
    ///
    /// Ownership: `user` stays the caller's and must outlive the callback. Ordering: none.
    ///
    /// Errors: CLOSED.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_context_on_teardown")]
    #[inline]
    pub unsafe fn context_on_teardown(
        self,
        place: sys::davit_place,
        callback: sys::davit_callback,
        user: *mut c_void,
    ) -> Result<()> {
        unsafe {
            check(sys::davit_context_on_teardown(place, callback, user))?;
            Ok(())
        }
    }

    /// Closes a private or adopted context: waits for its work, runs its teardown callbacks, then
    /// releases every handle in it but borrows, newest first.
    ///
    /// Ownership: takes this handle and makes the others stale. Memory, and the context itself,
    /// stay until running calls, pushes, exports and borrows are done with them.
    ///
    /// Ordering: blocks, and ruins a graph capture under way in the context.
    ///
    /// Errors: INVALID_ARGUMENT for a primary context. A context that has faulted closes without
    /// error.
    #[doc(alias = "davit_context_close")]
    #[inline]
    pub fn context_close(self, context: sys::davit_context) -> Result<()> {
        unsafe {
            check(sys::davit_context_close(context))?;
            Ok(())
        }
    }

    /// Copies between any two devices, layouts and types. The source is broadcast to the
    /// destination, and the two may overlap.
    ///
    /// Floats round once, to nearest even. Float to integer truncates and saturates, and NaN gives
    /// 0. Integers wrap. A converted NaN is one fixed quiet NaN; a copy within a type keeps every
    /// bit.
    ///
    /// Ownership: none passes.
    ///
    /// Ordering: after Davit's earlier work on both tensors. Host memory, pinned too, is done with
    /// on return unless DAVIT_COPY_NON_BLOCKING is given.
    ///
    /// Errors: INVALID_ARGUMENT if the shapes do not broadcast or the destination overlaps itself;
    /// READ_ONLY; UNSUPPORTED for complex to real, or types that do not convert; CONTEXT_MISMATCH.
    ///
    /// - `flags`: davit_copy_flags, of which only DAVIT_COPY_NON_BLOCKING applies.
    /// - `stream`: Of either tensor's context.
    #[doc(alias = "davit_tensor_copy")]
    #[inline]
    pub fn tensor_copy(
        self,
        destination: sys::davit_tensor,
        source: sys::davit_tensor,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<()> {
        unsafe {
            check(sys::davit_tensor_copy(destination, source, flags, stream))?;
            Ok(())
        }
    }

    /// Sets every element to one value, converted as in davit_tensor_copy.
    ///
    /// Ownership: the value is read before the call returns.
    ///
    /// Ordering: on `stream`, after Davit's earlier work on the tensor. Errors: as
    /// davit_tensor_copy.
    ///
    /// - `value`: One element of `value_dtype`. NULL clears every bit, in any type.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_tensor_fill")]
    #[inline]
    pub unsafe fn tensor_fill(
        self,
        tensor: sys::davit_tensor,
        value: *const c_void,
        value_dtype: Dtype,
        stream: sys::davit_stream,
    ) -> Result<()> {
        unsafe {
            check(sys::davit_tensor_fill(tensor, value, value_dtype.to_raw(), stream))?;
            Ok(())
        }
    }

    /// Copies a tensor's elements, in row-major order, to host memory of any alignment.
    ///
    /// Ownership: none passes. Ordering: after Davit's work on the tensor; done on return.
    ///
    /// Errors: INVALID_ARGUMENT unless byte_count is the tensor's; CONTEXT_MISMATCH.
    #[doc(alias = "davit_tensor_read")]
    #[inline]
    pub fn tensor_read(
        self,
        tensor: sys::davit_tensor,
        data: &mut [u8],
        stream: sys::davit_stream,
    ) -> Result<()> {
        let byte_count: i64 = common_length(&[("data", Some(data.len()))])?;
        unsafe {
            check(sys::davit_tensor_read(tensor, data.as_mut_ptr().cast(), byte_count, stream))?;
            Ok(())
        }
    }

    /// Copies elements, in row-major order, from host memory of any alignment into a tensor.
    ///
    /// Ownership: none passes. Ordering: on `stream`; `data` is done with on return.
    ///
    /// Errors: INVALID_ARGUMENT unless byte_count is the tensor's; as davit_tensor_copy.
    #[doc(alias = "davit_tensor_write")]
    #[inline]
    pub fn tensor_write(
        self,
        tensor: sys::davit_tensor,
        data: &[u8],
        stream: sys::davit_stream,
    ) -> Result<()> {
        let byte_count: i64 = common_length(&[("data", Some(data.len()))])?;
        unsafe {
            check(sys::davit_tensor_write(tensor, data.as_ptr().cast(), byte_count, stream))?;
            Ok(())
        }
    }

    /// Gives a tensor's values in a context, kind of memory and type. If nothing has to change, the
    /// result is a view of the same storage. A source with no gaps keeps its axis order.
    ///
    /// Ownership: the caller releases the result. Ordering: as davit_tensor_copy.
    ///
    /// Errors: as davit_tensor_create_like and davit_tensor_copy.
    ///
    /// - `place`: As in davit_tensor_create_like.
    /// - `dtype`: DAVIT_DTYPE_SAME is the source's.
    /// - `flags`: davit_copy_flags.
    /// - `stream`: Of the source's context or the result's.
    #[doc(alias = "davit_tensor_to")]
    #[inline]
    pub fn tensor_to(
        self,
        source: sys::davit_tensor,
        place: sys::davit_place,
        memory: Memory,
        dtype: Dtype,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<sys::davit_tensor> {
        let mut result = Default::default();
        unsafe {
            check(sys::davit_tensor_to(
                source,
                place,
                memory.to_raw(),
                dtype.to_raw(),
                flags,
                stream,
                &mut result,
            ))?;
            Ok(result)
        }
    }

    /// Does davit_tensor_to for up to 2^24 tensors at once. Small ones cross between host and GPU
    /// in shared transfers, and arrive in shared allocations of at most 4 MiB, which is all that
    /// one survivor keeps alive besides itself.
    ///
    /// Sources that may share elements arrive as views of one storage, unless DAVIT_COPY_CONTIGUOUS
    /// rearranges them. Equal views arrive as one copy; unequal ones keep their strides, and so
    /// take memory for the whole span that they cover. Each other result is aligned to 256 bytes,
    /// and is a storage of its own to davit_tensor_free. Only the elements that are viewed move.
    ///
    /// Ownership: the caller releases each result. After a failure there are none.
    ///
    /// Ordering: as davit_tensor_copy. Errors: as davit_tensor_to, naming the position; LIMIT.
    ///
    /// - `place`: 0 leaves each in its own context.
    /// - `flags`: davit_copy_flags.
    /// - `stream`: Must be of the place's context or of some source's. A source that it cannot
    ///   serve moves as with 0.
    #[doc(alias = "davit_tensor_to_batch")]
    #[inline]
    pub fn tensor_to_batch(
        self,
        sources: &[sys::davit_tensor],
        place: sys::davit_place,
        memory: Memory,
        dtype: Dtype,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<Vec<sys::davit_tensor>> {
        let count: i64 = common_length(&[("sources", Some(sources.len()))])?;
        let mut results = vec![Default::default(); count as usize];
        unsafe {
            check(sys::davit_tensor_to_batch(
                sources.as_ptr(),
                count,
                place,
                memory.to_raw(),
                dtype.to_raw(),
                flags,
                stream,
                results.as_mut_ptr(),
            ))?;
            Ok(results)
        }
    }

    /// Does davit_tensor_copy for up to 2^24 pairs at once, with no broadcasting. Small ones cross
    /// between host and GPU together. Every source is read as it was before the call, and where
    /// destinations share elements the later one wins. A copy of a view onto itself does nothing.
    ///
    /// Ownership: none passes. Ordering: as davit_tensor_copy.
    ///
    /// Errors: as davit_tensor_copy, naming the position; INVALID_ARGUMENT unless the shapes of
    /// each pair are equal; LIMIT. Every pair is checked before any is written.
    ///
    /// - `flags`: davit_copy_flags, of which only DAVIT_COPY_NON_BLOCKING applies.
    /// - `stream`: Must be of some tensor's context. A pair that it cannot serve is copied as with
    ///   0.
    #[doc(alias = "davit_tensor_copy_batch")]
    #[inline]
    pub fn tensor_copy_batch(
        self,
        destinations: &[sys::davit_tensor],
        sources: &[sys::davit_tensor],
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<()> {
        let count: i64 = common_length(&[
            ("destinations", Some(destinations.len())),
            ("sources", Some(sources.len())),
        ])?;
        unsafe {
            check(sys::davit_tensor_copy_batch(
                destinations.as_ptr(),
                sources.as_ptr(),
                count,
                flags,
                stream,
            ))?;
            Ok(())
        }
    }

    /// Imports an array of version 0 to 3 in device, pinned or managed memory, with no copy.
    ///
    /// Ownership: the struct is only read. `release` stands for the array's owner, and runs as in
    /// davit_tensor_wrap: once after a success, and never after a failure.
    ///
    /// Ordering: Davit's work on the tensor follows all that the array's stream now holds, or with
    /// no stream the default one. The array's stream is in turn held back until each piece of
    /// Davit's work on another stream is done: by an event, or, for a foreign stream that is not
    /// said to last, by the call that queues the work waiting for it.
    ///
    /// Errors: UNSUPPORTED for the version, the type, a mask, strides that split elements, or a
    /// layout that the flags rule out; INVALID_ARGUMENT for stream 0 or ordinary host memory; as
    /// davit_tensor_wrap.
    ///
    /// - `place`: 0 takes the context from the address.
    /// - `flags`: davit_cuda_array_flags.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_cuda_array_import")]
    #[inline]
    pub unsafe fn cuda_array_import(
        self,
        array: &sys::davit_cuda_array,
        place: sys::davit_place,
        flags: u32,
        release: sys::davit_callback,
        user: *mut c_void,
    ) -> Result<sys::davit_tensor> {
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_cuda_array_import(array, place, flags, release, user, &mut tensor))?;
            Ok(tensor)
        }
    }

    /// Describes a tensor in version 3. The strides are filled in even where has_strides is 0.
    ///
    /// Ownership: the interface has no owner, so the borrow stands for one: it keeps the memory,
    /// and a stream of Davit's, until it is ended or released. The consumer may work on any stream,
    /// so the memory then goes through quarantine.
    ///
    /// Ordering: `stream` waits for Davit's work on the tensor, and is the array's stream. Ending
    /// the borrow orders Davit's later work on other streams after all that `stream` then holds.
    ///
    /// Errors: UNSUPPORTED for ordinary host memory, or a type that NumPy lacks; CONTEXT_MISMATCH;
    /// CAPTURING.
    #[doc(alias = "davit_cuda_array_export")]
    #[inline]
    pub fn cuda_array_export(
        self,
        tensor: sys::davit_tensor,
        stream: sys::davit_stream,
    ) -> Result<(sys::davit_cuda_array, sys::davit_borrow)> {
        let mut array = sys::davit_cuda_array {
            struct_size: size_of::<sys::davit_cuda_array>() as u64,
            ..Default::default()
        };
        let mut borrow = Default::default();
        unsafe {
            check(sys::davit_cuda_array_export(tensor, stream, &mut array, &mut borrow))?;
            Ok((array, borrow))
        }
    }

    /// Describes back end `index`, from 0, opening its driver if it has one.
    ///
    /// Ownership: none passes. Ordering: none.
    ///
    /// Errors: OUT_OF_RANGE past the last back end. An unavailable back end is no error.
    #[doc(alias = "davit_backend_get_info")]
    #[inline]
    pub fn backend_get_info(self, index: i32) -> Result<BackendInfo> {
        let mut info = sys::davit_backend_info {
            struct_size: size_of::<sys::davit_backend_info>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_backend_get_info(index, &mut info))?;
            Ok(BackendInfo::from_raw(&info))
        }
    }

    /// Lists devices, the CPU first. A back end that is unavailable has none.
    ///
    /// Ownership: devices need no release. Ordering: none.
    ///
    /// Errors: INVALID_ARGUMENT for an unknown family.
    ///
    /// - `family`: "cpu", "cuda", "gpu", or "auto" for the GPUs if one works and else the CPU. NULL
    ///   lists all.
    /// - `flags`: davit_list_flags.
    #[doc(alias = "davit_device_list")]
    #[inline]
    pub fn device_list(self, family: Option<&str>, flags: u32) -> Result<Vec<sys::davit_device>> {
        let family = family.map(|text| c_text("family", text)).transpose()?;
        unsafe {
            let devices = list_handles(|devices, capacity, count| {
                sys::davit_device_list(
                    family.as_ref().map_or(null(), |text| text.as_ptr()),
                    flags,
                    devices,
                    capacity,
                    count,
                )
            })?;
            Ok(devices)
        }
    }

    /// Chooses among a family's devices.
    ///
    /// Ownership: devices need no release. Ordering: none.
    ///
    /// Errors: OUT_OF_RANGE for an index, saying how many there are; UNAVAILABLE (or FORKED) if the
    /// family has no device or all are claimed; INVALID_ARGUMENT for a negative or missing rank.
    ///
    /// - `family`: As in davit_device_list, but NULL is "auto".
    #[doc(alias = "davit_device_select")]
    #[inline]
    pub fn device_select(
        self,
        family: Option<&str>,
        selection: Selection,
        number: i64,
    ) -> Result<sys::davit_device> {
        let family = family.map(|text| c_text("family", text)).transpose()?;
        let mut device = Default::default();
        unsafe {
            check(sys::davit_device_select(
                family.as_ref().map_or(null(), |text| text.as_ptr()),
                selection.to_raw(),
                number,
                &mut device,
            ))?;
            Ok(device)
        }
    }

    /// Finds a device by text, in any case and with stray spaces: "cpu", "cuda:1", "gpu:0", a name,
    /// label, UUID or PCI id. "cuda" and "gpu" give the GPU that another library has made current
    /// on this thread, else the fastest. "auto" does the same, and alone falls back to the CPU.
    ///
    /// Ownership: devices need no release. Ordering: none.
    ///
    /// Errors: UNAVAILABLE (or FORKED) with the reason, or with the devices that there are;
    /// OUT_OF_RANGE for an index; INVALID_ARGUMENT for empty text or a malformed index.
    #[doc(alias = "davit_device_find")]
    #[inline]
    pub fn device_find(self, text: &str) -> Result<sys::davit_device> {
        let text = c_text("text", text)?;
        let mut device = Default::default();
        unsafe {
            check(sys::davit_device_find(text.as_ptr(), &mut device))?;
            Ok(device)
        }
    }

    /// Marks a device as taken, so that DAVIT_SELECT_AND_CLAIM passes it over. Claims are advice
    /// within this process, and block no use.
    ///
    /// Ownership: the claim lasts until davit_device_unclaim. Ordering: none.
    ///
    /// Errors: UNAVAILABLE if it is claimed already.
    #[doc(alias = "davit_device_claim")]
    #[inline]
    pub fn device_claim(self, device: sys::davit_device) -> Result<()> {
        unsafe {
            check(sys::davit_device_claim(device))?;
            Ok(())
        }
    }

    /// Withdraws a claim.
    ///
    /// Ownership: none passes. Ordering: none. Errors: INVALID_ARGUMENT if it is not claimed.
    #[doc(alias = "davit_device_unclaim")]
    #[inline]
    pub fn device_unclaim(self, device: sys::davit_device) -> Result<()> {
        unsafe {
            check(sys::davit_device_unclaim(device))?;
            Ok(())
        }
    }

    /// Sets the default device of the process; 0 clears it.
    ///
    /// Ownership: none passes. Ordering: affects later calls on every thread. Errors: no others.
    #[doc(alias = "davit_device_set_default")]
    #[inline]
    pub fn device_set_default(self, device: sys::davit_device) -> Result<()> {
        unsafe {
            check(sys::davit_device_set_default(device))?;
            Ok(())
        }
    }

    /// The default device: the one set for the process, else the one that DAVIT_DEVICE names, else
    /// what "auto" finds.
    ///
    /// Ownership: the reason lives as long as the process. Ordering: none.
    ///
    /// Errors: those of davit_device_find if DAVIT_DEVICE names no device.
    ///
    /// - `reason`: Why this one; after a fall-back, why no GPU would do.
    #[doc(alias = "davit_device_get_default")]
    #[inline]
    pub fn device_get_default(self) -> Result<(sys::davit_device, String)> {
        let mut device = Default::default();
        let mut reason = null();
        unsafe {
            check(sys::davit_device_get_default(&mut device, &mut reason))?;
            Ok((device, owned_text(reason)))
        }
    }

    /// The device of any handle, or for 0 the one that the placement rule picks.
    ///
    /// Ownership: devices need no release. Ordering: none. Errors: as davit_device_get_default.
    #[doc(alias = "davit_device_of")]
    #[inline]
    pub fn device_of(self, place: sys::davit_place) -> Result<sys::davit_device> {
        let mut device = Default::default();
        unsafe {
            check(sys::davit_device_of(place, &mut device))?;
            Ok(device)
        }
    }

    /// Reads a device's properties.
    ///
    /// Ownership: none passes. Ordering: none. Errors: no others.
    #[doc(alias = "davit_device_get_info")]
    #[inline]
    pub fn device_get_info(self, device: sys::davit_device) -> Result<DeviceInfo> {
        let mut info = sys::davit_device_info {
            struct_size: size_of::<sys::davit_device_info>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_device_get_info(device, &mut info))?;
            Ok(DeviceInfo::from_raw(&info))
        }
    }

    /// Reads the free memory of a whole device.
    ///
    /// Ownership: none passes. Ordering: none. Errors: no others.
    ///
    /// - `bytes`: -1 if only a new context could tell: the GPU's primary context is not active and
    ///   the driver's management library is absent.
    #[doc(alias = "davit_device_get_free_bytes")]
    #[inline]
    pub fn device_get_free_bytes(self, device: sys::davit_device) -> Result<i64> {
        let mut bytes = Default::default();
        unsafe {
            check(sys::davit_device_get_free_bytes(device, &mut bytes))?;
            Ok(bytes)
        }
    }

    /// Reads a driver attribute by its number (a CUdevice_attribute).
    ///
    /// Ownership: none passes. Ordering: none.
    ///
    /// Errors: INVALID_ARGUMENT if the driver knows no such number; UNSUPPORTED on the CPU.
    #[doc(alias = "davit_device_get_attribute")]
    #[inline]
    pub fn device_get_attribute(self, device: sys::davit_device, attribute: i32) -> Result<i64> {
        let mut value = Default::default();
        unsafe {
            check(sys::davit_device_get_attribute(device, attribute, &mut value))?;
            Ok(value)
        }
    }

    /// Tells whether a device can reach another's memory directly. Each can reach its own.
    ///
    /// Ownership: none passes. Ordering: none. Errors: no others.
    ///
    /// - `can_access`: 1 or 0.
    #[doc(alias = "davit_device_can_access")]
    #[inline]
    pub fn device_can_access(
        self,
        device: sys::davit_device,
        peer: sys::davit_device,
    ) -> Result<i32> {
        let mut can_access = Default::default();
        unsafe {
            check(sys::davit_device_can_access(device, peer, &mut can_access))?;
            Ok(can_access)
        }
    }

    /// Sends messages up to `level` to a callback. There is none at first, and Davit prints
    /// nothing.
    ///
    /// Ownership: `user` stays the caller's. Ordering: calls already running on other threads may
    /// still reach the former callback. Errors: INVALID_ARGUMENT for an unknown level with a
    /// callback.
    ///
    /// - `callback`: NULL turns the log off.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_log_set")]
    #[inline]
    pub unsafe fn log_set(
        self,
        callback: sys::davit_log_callback,
        user: *mut c_void,
        level: LogLevel,
    ) -> Result<()> {
        unsafe {
            check(sys::davit_log_set(callback, user, level.to_raw()))?;
            Ok(())
        }
    }

    /// Counts what is still held.
    ///
    /// Ownership: none passes. Ordering: a snapshot. Errors: no others.
    #[doc(alias = "davit_report_get_counts")]
    #[inline]
    pub fn report_get_counts(self) -> Result<ReportCounts> {
        let mut counts = sys::davit_report_counts {
            struct_size: size_of::<sys::davit_report_counts>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_report_get_counts(&mut counts))?;
            Ok(ReportCounts::from_raw(&counts))
        }
    }

    /// Describes each live handle, oldest first, and each unbalanced push, one to a line. The text
    /// is empty if there are none.
    ///
    /// Ownership: none passes. Ordering: a snapshot. Errors: no others.
    ///
    /// - `text`: Always ends in a zero byte if capacity is above 0.
    #[doc(alias = "davit_report_get_text")]
    #[inline]
    pub fn report_get_text(self) -> Result<String> {
        unsafe {
            let text = list_text(|text, capacity, length| {
                sys::davit_report_get_text(text, capacity, length)
            })?;
            Ok(text)
        }
    }

    /// Creates a generator at position 0.
    ///
    /// Ownership: the caller releases it. Ordering: none. Errors: those of davit_context_of.
    ///
    /// - `place`: Its home: the context that it stands for as a place.
    #[doc(alias = "davit_rng_create")]
    #[inline]
    pub fn rng_create(
        self,
        place: sys::davit_place,
        seed: u64,
        sequence: u64,
    ) -> Result<sys::davit_rng> {
        let mut rng = Default::default();
        unsafe {
            check(sys::davit_rng_create(place, seed, sequence, &mut rng))?;
            Ok(rng)
        }
    }

    /// Creates a generator whose seed and sequence come from the system's entropy.
    ///
    /// Ownership, ordering and errors: as davit_rng_create.
    #[doc(alias = "davit_rng_create_from_entropy")]
    #[inline]
    pub fn rng_create_from_entropy(self, place: sys::davit_place) -> Result<sys::davit_rng> {
        let mut rng = Default::default();
        unsafe {
            check(sys::davit_rng_create_from_entropy(place, &mut rng))?;
            Ok(rng)
        }
    }

    /// The default generator of a place's device, which all callers share. Until it is reseeded it
    /// runs on the system's entropy, drawn anew in a forked child.
    ///
    /// Ownership: the caller releases the handle; the generator stays. Ordering: none.
    ///
    /// Errors: as davit_device_of.
    #[doc(alias = "davit_rng_get_default")]
    #[inline]
    pub fn rng_get_default(self, place: sys::davit_place) -> Result<sys::davit_rng> {
        let mut rng = Default::default();
        unsafe {
            check(sys::davit_rng_get_default(place, &mut rng))?;
            Ok(rng)
        }
    }

    /// Makes an independent generator with the same state, in the same home or another.
    ///
    /// Ownership: the caller releases the clone. Ordering: none. Errors: those of davit_context_of.
    ///
    /// - `place`: 0 keeps the home.
    #[doc(alias = "davit_rng_clone")]
    #[inline]
    pub fn rng_clone(self, rng: sys::davit_rng, place: sys::davit_place) -> Result<sys::davit_rng> {
        let mut clone = Default::default();
        unsafe {
            check(sys::davit_rng_clone(rng, place, &mut clone))?;
            Ok(clone)
        }
    }

    /// Derives child `index`, with the same home, from the seed and sequence alone.
    ///
    /// Ownership: the caller releases the child. Ordering: the parent does not advance.
    ///
    /// Errors: no others.
    #[doc(alias = "davit_rng_derive")]
    #[inline]
    pub fn rng_derive(self, rng: sys::davit_rng, index: u64) -> Result<sys::davit_rng> {
        let mut child = Default::default();
        unsafe {
            check(sys::davit_rng_derive(rng, index, &mut child))?;
            Ok(child)
        }
    }

    /// Sets the seed and returns to position 0. The sequence stays, but a default generator takes
    /// the one reserved for its device, so that two devices given one seed never repeat each other.
    ///
    /// Ownership: none passes. Ordering: draws already queued are not affected. Errors: no others.
    #[doc(alias = "davit_rng_reseed")]
    #[inline]
    pub fn rng_reseed(self, rng: sys::davit_rng, seed: u64) -> Result<()> {
        unsafe {
            check(sys::davit_rng_reseed(rng, seed))?;
            Ok(())
        }
    }

    /// Reads the state.
    ///
    /// Ownership: none passes. Ordering: counts every draw that has returned. Errors: no others.
    #[doc(alias = "davit_rng_get_state")]
    #[inline]
    pub fn rng_get_state(self, rng: sys::davit_rng) -> Result<RngState> {
        let mut state = sys::davit_rng_state {
            struct_size: size_of::<sys::davit_rng_state>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_rng_get_state(rng, &mut state))?;
            Ok(RngState::from_raw(&state))
        }
    }

    /// Sets the state, in constant time.
    ///
    /// Ownership: none passes. Ordering: draws already queued are not affected. Errors: no others.
    #[doc(alias = "davit_rng_set_state")]
    #[inline]
    pub fn rng_set_state(self, rng: sys::davit_rng, state: &RngState) -> Result<()> {
        let state = state.to_raw()?;
        unsafe {
            check(sys::davit_rng_set_state(rng, &state))?;
            Ok(())
        }
    }

    /// Skips words, in constant time and as one step even if threads share the generator.
    ///
    /// Ownership: none passes. Ordering: none. Errors: OUT_OF_RANGE if the position would wrap.
    ///
    /// - `before`: The state before the skip.
    #[doc(alias = "davit_rng_skip")]
    #[inline]
    pub fn rng_skip(self, rng: sys::davit_rng, words: u64) -> Result<RngState> {
        let mut before = sys::davit_rng_state {
            struct_size: size_of::<sys::davit_rng_state>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_rng_skip(rng, words, &mut before))?;
            Ok(RngState::from_raw(&before))
        }
    }

    /// Takes back the last `words` that were skipped, for a caller that set aside more than it
    /// used. It does nothing unless the generator's state is still `end`, so no other thread's
    /// range is repeated.
    ///
    /// Ownership: none passes. Ordering: none. Errors: OUT_OF_RANGE if `words` is more than the
    /// position.
    #[doc(alias = "davit_rng_take_back")]
    #[inline]
    pub fn rng_take_back(self, rng: sys::davit_rng, end: &RngState, words: u64) -> Result<()> {
        let end = end.to_raw()?;
        unsafe {
            check(sys::davit_rng_take_back(rng, &end, words))?;
            Ok(())
        }
    }

    /// Sets aside what a draw of `count` elements of `dtype` would use, for code that Davit does
    /// not launch. davit::Random{start.seed, start.sequence, start.position} then gives that draw's
    /// values.
    ///
    /// Ownership: none passes. Ordering: threads that share a generator get disjoint ranges of it.
    ///
    /// Errors: INVALID_ARGUMENT for a negative count; UNSUPPORTED for a dtype that no draw has;
    /// OUT_OF_RANGE if the position would wrap.
    ///
    /// - `start`: The state at the range's first element.
    #[doc(alias = "davit_rng_reserve")]
    #[inline]
    pub fn rng_reserve(self, rng: sys::davit_rng, dtype: Dtype, count: i64) -> Result<RngState> {
        let mut start = sys::davit_rng_state {
            struct_size: size_of::<sys::davit_rng_state>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_rng_reserve(rng, dtype.to_raw(), count, &mut start))?;
            Ok(RngState::from_raw(&start))
        }
    }

    /// Saves the state as bytes that every later release, on any machine, can load.
    ///
    /// Ownership: none passes. Ordering: as davit_rng_get_state.
    ///
    /// Errors: INVALID_ARGUMENT if capacity is neither 0 nor enough.
    #[doc(alias = "davit_rng_save")]
    #[inline]
    pub fn rng_save(self, rng: sys::davit_rng) -> Result<Vec<u8>> {
        unsafe {
            let bytes =
                list(|bytes, capacity, length| sys::davit_rng_save(rng, bytes, capacity, length))?;
            Ok(bytes)
        }
    }

    /// Creates a generator from saved bytes.
    ///
    /// Ownership: the caller releases it. Ordering: none.
    ///
    /// Errors: INVALID_ARGUMENT if they are cut short, damaged or something else; UNSUPPORTED if a
    /// later release wrote them.
    #[doc(alias = "davit_rng_load")]
    #[inline]
    pub fn rng_load(self, place: sys::davit_place, bytes: &[u8]) -> Result<sys::davit_rng> {
        let length: i64 = common_length(&[("bytes", Some(bytes.len()))])?;
        let mut rng = Default::default();
        unsafe {
            check(sys::davit_rng_load(place, bytes.as_ptr(), length, &mut rng))?;
            Ok(rng)
        }
    }

    /// Fills a tensor of any integer type with raw bits. An element narrower than a word takes the
    /// top bits of its word.
    ///
    /// Ownership: none passes.
    ///
    /// Ordering: on `stream`, after Davit's earlier work on the tensor. Threads that share a
    /// generator get disjoint ranges of it.
    ///
    /// Errors: UNSUPPORTED for the dtype; READ_ONLY; INVALID_ARGUMENT if the tensor overlaps
    /// itself; OUT_OF_RANGE if the position would wrap or the block leaves its whole;
    /// CONTEXT_MISMATCH.
    #[doc(alias = "davit_rng_bits")]
    #[inline]
    pub fn rng_bits(
        self,
        rng: sys::davit_rng,
        tensor: sys::davit_tensor,
        shard: Option<&Shard<'_>>,
        stream: sys::davit_stream,
    ) -> Result<()> {
        let shard = shard.map(|value| value.to_raw()).transpose()?;
        unsafe {
            check(sys::davit_rng_bits(
                rng,
                tensor,
                shard.as_ref().map_or(null(), from_ref),
                stream,
            ))?;
            Ok(())
        }
    }

    /// Fills an f16, bf16, f32 or f64 tensor with values uniform in \[low, high). Each is below
    /// `high` both as it was given and as the tensor's type rounds it.
    ///
    /// Ownership and ordering: as davit_rng_bits.
    ///
    /// Errors: those, and INVALID_ARGUMENT if the range is empty, reversed or not finite in that
    /// type.
    #[doc(alias = "davit_rng_uniform")]
    #[inline]
    pub fn rng_uniform(
        self,
        rng: sys::davit_rng,
        tensor: sys::davit_tensor,
        low: f64,
        high: f64,
        shard: Option<&Shard<'_>>,
        stream: sys::davit_stream,
    ) -> Result<()> {
        let shard = shard.map(|value| value.to_raw()).transpose()?;
        unsafe {
            check(sys::davit_rng_uniform(
                rng,
                tensor,
                low,
                high,
                shard.as_ref().map_or(null(), from_ref),
                stream,
            ))?;
            Ok(())
        }
    }

    /// Fills an f16, bf16, f32 or f64 tensor with normal values.
    ///
    /// Ownership and ordering: as davit_rng_bits.
    ///
    /// Errors: those, and INVALID_ARGUMENT if a parameter is not finite or the deviation is
    /// negative.
    #[doc(alias = "davit_rng_normal")]
    #[inline]
    pub fn rng_normal(
        self,
        rng: sys::davit_rng,
        tensor: sys::davit_tensor,
        mean: f64,
        deviation: f64,
        shard: Option<&Shard<'_>>,
        stream: sys::davit_stream,
    ) -> Result<()> {
        let shard = shard.map(|value| value.to_raw()).transpose()?;
        unsafe {
            check(sys::davit_rng_normal(
                rng,
                tensor,
                mean,
                deviation,
                shard.as_ref().map_or(null(), from_ref),
                stream,
            ))?;
            Ok(())
        }
    }

    /// Fills an integer tensor with exactly unbiased values in \[low, high\], both ends included.
    /// For uint64 the bounds' bits are read as unsigned.
    ///
    /// Ownership and ordering: as davit_rng_bits.
    ///
    /// Errors: those, and INVALID_ARGUMENT if the bounds are reversed or outside the type.
    #[doc(alias = "davit_rng_integers")]
    #[inline]
    pub fn rng_integers(
        self,
        rng: sys::davit_rng,
        tensor: sys::davit_tensor,
        low: i64,
        high: i64,
        shard: Option<&Shard<'_>>,
        stream: sys::davit_stream,
    ) -> Result<()> {
        let shard = shard.map(|value| value.to_raw()).transpose()?;
        unsafe {
            check(sys::davit_rng_integers(
                rng,
                tensor,
                low,
                high,
                shard.as_ref().map_or(null(), from_ref),
                stream,
            ))?;
            Ok(())
        }
    }

    /// Fills a bool, integer, f16, bf16, f32 or f64 tensor with 1 at the given probability, else 0.
    ///
    /// Ownership and ordering: as davit_rng_bits.
    ///
    /// Errors: those, and INVALID_ARGUMENT if the probability is outside \[0, 1\].
    #[doc(alias = "davit_rng_bernoulli")]
    #[inline]
    pub fn rng_bernoulli(
        self,
        rng: sys::davit_rng,
        tensor: sys::davit_tensor,
        probability: f64,
        shard: Option<&Shard<'_>>,
        stream: sys::davit_stream,
    ) -> Result<()> {
        let shard = shard.map(|value| value.to_raw()).transpose()?;
        unsafe {
            check(sys::davit_rng_bernoulli(
                rng,
                tensor,
                probability,
                shard.as_ref().map_or(null(), from_ref),
                stream,
            ))?;
            Ok(())
        }
    }

    /// Reads a formula from UTF-8 text. Recent texts are cached with all that was compiled for
    /// them, so a formula may be created for each call.
    ///
    /// Ownership: the caller releases it. It runs in any context, and as a place it is the CPU.
    ///
    /// Ordering: none. Opens no driver.
    ///
    /// Errors: INVALID_ARGUMENT for a mistake in the text, with its line and column; LIMIT for a
    /// text that is too long or too deeply nested.
    #[doc(alias = "davit_formula_create")]
    #[inline]
    pub fn formula_create(self, text: &str) -> Result<sys::davit_formula> {
        let text = c_text("text", text)?;
        let mut formula = Default::default();
        unsafe {
            check(sys::davit_formula_create(text.as_ptr(), &mut formula))?;
            Ok(formula)
        }
    }

    /// Counts a formula's arguments and results.
    ///
    /// Ownership: none passes. Ordering: none. Errors: no others.
    #[doc(alias = "davit_formula_get_info")]
    #[inline]
    pub fn formula_get_info(self, formula: sys::davit_formula) -> Result<FormulaInfo> {
        let mut info = sys::davit_formula_info {
            struct_size: size_of::<sys::davit_formula_info>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_formula_get_info(formula, &mut info))?;
            Ok(FormulaInfo::from_raw(&info))
        }
    }

    /// Describes an argument. They are in the order of their first use.
    ///
    /// Ownership: the name lives as long as the handle. Ordering: none.
    ///
    /// Errors: OUT_OF_RANGE for the index.
    ///
    /// - `flags`: davit_formula_argument_flags.
    #[doc(alias = "davit_formula_get_argument")]
    #[inline]
    pub fn formula_get_argument(
        self,
        formula: sys::davit_formula,
        index: i32,
    ) -> Result<(String, u32)> {
        let mut name = null();
        let mut flags = Default::default();
        unsafe {
            check(sys::davit_formula_get_argument(formula, index, &mut name, &mut flags))?;
            Ok((owned_text(name), flags))
        }
    }

    /// Gives the type and shape that result `index` of a call would have, without running it. The
    /// description has no address and no storage.
    ///
    /// Ownership: none passes. Ordering: runs and allocates nothing, and moves no generator.
    ///
    /// Errors: OUT_OF_RANGE for the index; those of davit_formula_run that need no element's value.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_formula_describe")]
    #[inline]
    pub unsafe fn formula_describe(
        self,
        formula: sys::davit_formula,
        call: &sys::davit_formula_call,
        index: i32,
    ) -> Result<TensorInfo> {
        let mut info = sys::davit_tensor_info {
            struct_size: size_of::<sys::davit_tensor_info>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_formula_describe(formula, call, index, &mut info))?;
            Ok(TensorInfo::from_raw(&info))
        }
    }

    /// Runs a formula. New results are row-major. A result broadcasts to its `out`, and converts to
    /// that dtype as a copy would. An `out` may overlap the arguments in any way, but no other
    /// `out`.
    ///
    /// Ownership: the caller releases each new result.
    ///
    /// Ordering: on the call's stream, after Davit's earlier work on its tensors. The first call
    /// with new types or layouts may compile. It waits for its own work only if it has coordinates,
    /// or parameters of an integer draw, that cannot be shown beforehand to be valid.
    ///
    /// Errors: INVALID_ARGUMENT for a missing or unknown argument, or for types, shapes or numbers
    /// that do not suit the text, with the line and column; UNSUPPORTED for a complex or packed
    /// dtype; READ_ONLY; CONTEXT_MISMATCH; LIMIT; OUT_OF_RANGE for an axis, a shard or a
    /// coordinate, or if a position would wrap. A failed call leaves its generators as they were,
    /// and each `out` too unless an element's value caused the failure.
    ///
    /// - `results`: For each result a new tensor, or 0 if it went to an `out`.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_formula_run")]
    #[inline]
    pub unsafe fn formula_run(
        self,
        formula: sys::davit_formula,
        call: &sys::davit_formula_call,
        results: &mut [sys::davit_tensor],
    ) -> Result<()> {
        let result_count: i64 = common_length(&[("results", Some(results.len()))])?;
        unsafe {
            check(sys::davit_formula_run(formula, call, results.as_mut_ptr(), result_count))?;
            Ok(())
        }
    }

    /// Takes elements along an axis, bit for bit, as NumPy's take does: the indices' axes replace
    /// that one. An index may count from the end, and so may the axis.
    ///
    /// Ownership: the caller releases a new result.
    ///
    /// Ordering: as davit_formula_run, so it waits unless the indices' type cannot leave the axis.
    ///
    /// Errors: OUT_OF_RANGE for the axis or an index; INVALID_ARGUMENT if the indices are not
    /// integers or `out` has another shape or dtype; UNSUPPORTED for a packed dtype; READ_ONLY;
    /// CONTEXT_MISMATCH.
    ///
    /// - `out`: Where to write, or 0 for a new row-major tensor.
    /// - `result`: The new tensor, or 0 if there is an `out`.
    #[doc(alias = "davit_tensor_take")]
    #[inline]
    pub fn tensor_take(
        self,
        tensor: sys::davit_tensor,
        indices: sys::davit_tensor,
        axis: i32,
        out: sys::davit_tensor,
        stream: sys::davit_stream,
    ) -> Result<sys::davit_tensor> {
        let mut result = Default::default();
        unsafe {
            check(sys::davit_tensor_take(tensor, indices, axis, out, stream, &mut result))?;
            Ok(result)
        }
    }

    /// Describes one of the distributions, which are numbered from 0. A later release may add more.
    ///
    /// Ownership: none passes. Ordering: none. Errors: OUT_OF_RANGE past the last.
    #[doc(alias = "davit_distribution_get_info")]
    #[inline]
    pub fn distribution_get_info(self, index: i32) -> Result<DistributionInfo> {
        let mut info = sys::davit_distribution_info {
            struct_size: size_of::<sys::davit_distribution_info>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_distribution_get_info(index, &mut info))?;
            Ok(DistributionInfo::from_raw(&info))
        }
    }

    /// Describes a parameter of distribution `index`.
    ///
    /// Ownership: the name lives as long as the library. Ordering: none.
    ///
    /// Errors: OUT_OF_RANGE for either number.
    ///
    /// - `default_value`: What it is if it is left out, or NaN if it must be given.
    #[doc(alias = "davit_distribution_get_parameter")]
    #[inline]
    pub fn distribution_get_parameter(self, index: i32, parameter: i32) -> Result<(String, f64)> {
        let mut name = null();
        let mut default_value = Default::default();
        unsafe {
            check(sys::davit_distribution_get_parameter(
                index,
                parameter,
                &mut name,
                &mut default_value,
            ))?;
            Ok((owned_text(name), default_value))
        }
    }

    /// Fills a tensor from the named distribution, in the tensor's own type. Each parameter is a
    /// number or a tensor that broadcasts to it. One with no name stands for the parameter at its
    /// own index. An element of a parameter that is out of its range gives NaN, or for integer
    /// results an error.
    ///
    /// Ownership: none passes.
    ///
    /// Ordering: as davit_rng_bits. It waits for its own work only if the results are integers that
    /// cannot be shown beforehand to be valid and to fit.
    ///
    /// Errors: those of davit_rng_bits; INVALID_ARGUMENT for an unknown distribution, or a
    /// parameter that is unknown, missing, repeated or not allowed; OUT_OF_RANGE for an integer
    /// result that does not fit. A failed call leaves the generator as it was, and the tensor too
    /// unless an element's value caused the failure.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_rng_draw")]
    #[inline]
    pub unsafe fn rng_draw(
        self,
        rng: sys::davit_rng,
        tensor: sys::davit_tensor,
        name: &str,
        parameters: Option<&[sys::davit_operand]>,
        shard: Option<&Shard<'_>>,
        stream: sys::davit_stream,
    ) -> Result<()> {
        let parameter_count: i64 = common_length(&[("parameters", parameters.map(<[_]>::len))])?;
        let name = c_text("name", name)?;
        let shard = shard.map(|value| value.to_raw()).transpose()?;
        unsafe {
            check(sys::davit_rng_draw(
                rng,
                tensor,
                name.as_ptr(),
                parameters.map_or(null(), <[_]>::as_ptr),
                parameter_count,
                shard.as_ref().map_or(null(), from_ref),
                stream,
            ))?;
            Ok(())
        }
    }

    /// Imports a DLPack 1.x tensor in host, CUDA, pinned or managed memory. The context of GPU
    /// memory comes from its address. One of Davit's own exports comes back as a view of its
    /// storage. In CUDA and managed memory, a negative stride that CuPy has divided as unsigned is
    /// read as it was meant.
    ///
    /// Ownership: on success Davit calls the deleter, exactly once, as davit_tensor_wrap calls its
    /// callback. After any failure, an unknown major version too, the struct is untouched and still
    /// the caller's, who calls the deleter.
    ///
    /// Ordering: the data is taken to be ready once all that `stream` now holds is done.
    ///
    /// Errors: UNSUPPORTED for the version, flags, device or dtype; as davit_tensor_wrap.
    ///
    /// - `stream`: The stream that the producer was asked to order its work before.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_dlpack_import")]
    #[inline]
    pub unsafe fn dlpack_import(
        self,
        managed: *mut sys::DLManagedTensorVersioned,
        stream: sys::davit_stream,
    ) -> Result<sys::davit_tensor> {
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_dlpack_import(managed, stream, &mut tensor))?;
            Ok(tensor)
        }
    }

    /// Imports DLPack's older struct, which has no version and is always writable.
    ///
    /// Ownership, ordering and errors: as davit_dlpack_import.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_dlpack_import_legacy")]
    #[inline]
    pub unsafe fn dlpack_import_legacy(
        self,
        managed: *mut sys::DLManagedTensor,
        stream: sys::davit_stream,
    ) -> Result<sys::davit_tensor> {
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_dlpack_import_legacy(managed, stream, &mut tensor))?;
            Ok(tensor)
        }
    }

    /// Imports up to 2^24 tensors, all or none. A CPU batch takes CPU and pinned memory, which
    /// stays pinned. A GPU batch takes device memory of one context. `place` says which it is, else
    /// `stream`, else the first entry.
    ///
    /// Ownership: on success as davit_dlpack_import for each. After any failure every entry is
    /// untouched and still the caller's.
    ///
    /// Ordering: a GPU batch is taken to be ready once all that `stream` now holds is done.
    ///
    /// Errors: each names the position. CONTEXT_MISMATCH for an entry that the batch does not take;
    /// INVALID_ARGUMENT for one that is missing or given twice; LIMIT; as davit_dlpack_import.
    ///
    /// - `managed`: NULL where the entry is in `legacy`.
    /// - `legacy`: NULL where the entry is in `managed`.
    /// - `stream`: The stream that every producer was asked to order its work before.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_dlpack_import_batch")]
    #[inline]
    pub unsafe fn dlpack_import_batch(
        self,
        managed: Option<&[*mut sys::DLManagedTensorVersioned]>,
        legacy: Option<&[*mut sys::DLManagedTensor]>,
        place: sys::davit_place,
        stream: sys::davit_stream,
    ) -> Result<Vec<sys::davit_tensor>> {
        let count: i64 = common_length(&[
            ("managed", managed.map(<[_]>::len)),
            ("legacy", legacy.map(<[_]>::len)),
        ])?;
        let mut tensors = vec![Default::default(); count as usize];
        unsafe {
            check(sys::davit_dlpack_import_batch(
                managed.map_or(null(), <[_]>::as_ptr),
                legacy.map_or(null(), <[_]>::as_ptr),
                count,
                place,
                stream,
                tensors.as_mut_ptr(),
            ))?;
            Ok(tensors)
        }
    }

    /// Applies the device rule of davit_dlpack_import_batch to what the producers say of their
    /// devices, before any is asked to export. Starts no context.
    ///
    /// Ownership: none passes. Ordering: none.
    ///
    /// Errors: each names the position. CONTEXT_MISMATCH; UNSUPPORTED for an unknown type;
    /// UNAVAILABLE or OUT_OF_RANGE for a GPU that is not there; LIMIT.
    ///
    /// - `device_types`: DLDeviceType values; 0 for a producer that does not say.
    /// - `device`: The batch's device, or 0 if nothing has named one.
    #[doc(alias = "davit_dlpack_check_batch")]
    #[inline]
    pub fn dlpack_check_batch(
        self,
        device_types: &[i32],
        device_ids: &[i32],
        place: sys::davit_place,
        stream: sys::davit_stream,
    ) -> Result<sys::davit_device> {
        let count: i64 = common_length(&[
            ("device_types", Some(device_types.len())),
            ("device_ids", Some(device_ids.len())),
        ])?;
        let mut device = Default::default();
        unsafe {
            check(sys::davit_dlpack_check_batch(
                device_types.as_ptr(),
                device_ids.as_ptr(),
                count,
                place,
                stream,
                &mut device,
            ))?;
            Ok(device)
        }
    }

    /// Exports a tensor, with its strides and with byte_offset 0.
    ///
    /// Ownership: the consumer calls the deleter once, from any thread; until then the memory
    /// stays, whatever happens to the handle. It is then reused only after the consumer's work on
    /// `stream`, or for a foreign stream, another context or an unordered export, after a fence of
    /// the whole context.
    ///
    /// Ordering: `stream` waits for Davit's work on the tensor. For pinned or managed memory the
    /// call waits too, as the consumer may be the host. Davit cannot see what the consumer queues,
    /// so its own later work follows that only on the same stream.
    ///
    /// Errors: CONTEXT_MISMATCH; CAPTURING; for a copy, as davit_tensor_to.
    ///
    /// - `flags`: davit_export_flags.
    /// - `stream`: The consumer's, in the tensor's context or the device's primary one.
    #[doc(alias = "davit_dlpack_export")]
    #[inline]
    pub fn dlpack_export(
        self,
        tensor: sys::davit_tensor,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<*mut sys::DLManagedTensorVersioned> {
        let mut managed = null_mut();
        unsafe {
            check(sys::davit_dlpack_export(tensor, flags, stream, &mut managed))?;
            Ok(managed)
        }
    }

    /// Exports to DLPack's older struct.
    ///
    /// Ownership and ordering: as davit_dlpack_export.
    ///
    /// Errors: READ_ONLY, which that struct cannot express; as davit_dlpack_export.
    ///
    /// - `flags`: davit_export_flags.
    #[doc(alias = "davit_dlpack_export_legacy")]
    #[inline]
    pub fn dlpack_export_legacy(
        self,
        tensor: sys::davit_tensor,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<*mut sys::DLManagedTensor> {
        let mut managed = null_mut();
        unsafe {
            check(sys::davit_dlpack_export_legacy(tensor, flags, stream, &mut managed))?;
            Ok(managed)
        }
    }

    /// The DLDevice that an export of this tensor would carry.
    ///
    /// Ownership: none passes. Ordering: none. Errors: no others.
    #[doc(alias = "davit_dlpack_get_device")]
    #[inline]
    pub fn dlpack_get_device(self, tensor: sys::davit_tensor) -> Result<(i32, i32)> {
        let mut device_type = Default::default();
        let mut device_id = Default::default();
        unsafe {
            check(sys::davit_dlpack_get_device(tensor, &mut device_type, &mut device_id))?;
            Ok((device_type, device_id))
        }
    }

    /// Records a new event after all that a stream now holds.
    ///
    /// Ownership: the caller releases it. Ordering: does not wait.
    ///
    /// Errors: INVALID_ARGUMENT for both flags at once; those of davit_context_of.
    ///
    /// - `place`: A stream, or any other place for its context's default stream.
    /// - `flags`: davit_event_flags.
    #[doc(alias = "davit_event_record")]
    #[inline]
    pub fn event_record(self, place: sys::davit_place, flags: u32) -> Result<sys::davit_event> {
        let mut event = Default::default();
        unsafe {
            check(sys::davit_event_record(place, flags, &mut event))?;
            Ok(event)
        }
    }

    /// The seconds from one timing event to another.
    ///
    /// Ownership: none passes. Ordering: waits for both.
    ///
    /// Errors: INVALID_ARGUMENT if either lacks DAVIT_EVENT_TIMING; CONTEXT_MISMATCH.
    #[doc(alias = "davit_event_get_elapsed")]
    #[inline]
    pub fn event_get_elapsed(self, start: sys::davit_event, end: sys::davit_event) -> Result<f64> {
        let mut seconds = Default::default();
        unsafe {
            check(sys::davit_event_get_elapsed(start, end, &mut seconds))?;
            Ok(seconds)
        }
    }

    /// The event's CUevent, or NULL on the CPU.
    ///
    /// Ownership: lent until the event is released; do not record it again. Ordering: none.
    ///
    /// Errors: no others.
    #[doc(alias = "davit_event_get_raw")]
    #[inline]
    pub fn event_get_raw(self, event: sys::davit_event) -> Result<*mut c_void> {
        let mut raw = null_mut();
        unsafe {
            check(sys::davit_event_get_raw(event, &mut raw))?;
            Ok(raw)
        }
    }

    /// Starts a recording. Until davit_graph_end, this thread's copies, fills, draws, formulas,
    /// kernel launches, graph launches, events and stream waits are recorded, on whatever streams
    /// of the context they name, and do not run. New tensors are real, but have no values until the
    /// first replay: a call that would read or lend one before then fails with CAPTURING.
    ///
    /// A call that a replay could not repeat fails with CAPTURING: reading or lending a tensor,
    /// waiting, a copy that leaves the context's memory, setting a generator, drawing from one that
    /// was seeded, derived, cloned or loaded in the recording, and work in another context. A call
    /// that fails leaves the recording usable. Other threads work as usual.
    ///
    /// Ownership: the caller releases the graph. Releasing it before its end discards the
    /// recording.
    ///
    /// Ordering: none. Errors: CAPTURING if this thread is recording already; as davit_context_of.
    #[doc(alias = "davit_graph_begin")]
    #[inline]
    pub fn graph_begin(self, place: sys::davit_place) -> Result<sys::davit_graph> {
        let mut graph = Default::default();
        unsafe {
            check(sys::davit_graph_begin(place, &mut graph))?;
            Ok(graph)
        }
    }

    /// Ends this thread's recording, and makes the graph ready to launch. If that fails, the
    /// recording is discarded.
    ///
    /// Ownership: the graph keeps the memory, generators, formulas and kernels that it uses, so
    /// their handles may be released. Ordering: may compile, and runs none of the work.
    ///
    /// Errors: INVALID_ARGUMENT unless this thread is recording this graph; OUT_OF_MEMORY.
    #[doc(alias = "davit_graph_end")]
    #[inline]
    pub fn graph_end(self, graph: sys::davit_graph) -> Result<()> {
        unsafe {
            check(sys::davit_graph_end(graph))?;
            Ok(())
        }
    }

    /// Replays a graph once. Its draws start where their generators stand now, and move them on.
    ///
    /// Ownership: none passes. The graph may be released while its replays run.
    ///
    /// Ordering: as one call on `stream` that reads and writes the graph's tensors. It waits for
    /// the replay only if that has an index or a parameter to check, or a copy that would have
    /// blocked.
    ///
    /// Errors: INVALID_ARGUMENT before the recording's end; CONTEXT_MISMATCH; OUT_OF_RANGE if a
    /// generator would wrap; those of a recorded call whose check fails. After those the generators
    /// are where they were, and what the graph writes is unspecified.
    #[doc(alias = "davit_graph_launch")]
    #[inline]
    pub fn graph_launch(self, graph: sys::davit_graph, stream: sys::davit_stream) -> Result<()> {
        unsafe {
            check(sys::davit_graph_launch(graph, stream))?;
            Ok(())
        }
    }

    /// Tells whether something is part of a graph. For 0, whether this thread is recording. For a
    /// stream, whether this thread's work on it would now be recorded or captured. For a generator,
    /// whether a graph of Davit's or of another library's draws from it, so that a replay may move
    /// it at any time.
    ///
    /// Ownership: none passes. Ordering: none; it may be called in any recording or capture.
    ///
    /// Errors: INVALID_HANDLE for any other kind of handle.
    ///
    /// - `is_in_graph`: 1 or 0.
    #[doc(alias = "davit_is_in_graph")]
    #[inline]
    pub fn is_in_graph(self, handle: sys::davit_handle) -> Result<i32> {
        let mut is_in_graph = Default::default();
        unsafe {
            check(sys::davit_is_in_graph(handle, &mut is_in_graph))?;
            Ok(is_in_graph)
        }
    }

    /// The primary context of the GPU that drives this thread's current OpenGL context.
    ///
    /// Ownership: the caller releases the handle. Ordering: makes nothing current.
    ///
    /// Errors: UNAVAILABLE with no GPU, with no current OpenGL context, or with one that none of
    /// the GPUs drives.
    #[doc(alias = "davit_gl_get_context")]
    #[inline]
    pub fn gl_get_context(self) -> Result<sys::davit_context> {
        let mut context = Default::default();
        unsafe {
            check(sys::davit_gl_get_context(&mut context))?;
            Ok(context)
        }
    }

    /// Registers an OpenGL buffer that already has its storage, from glBufferData for instance.
    ///
    /// Ownership: the caller unregisters the resource before deleting the buffer. One that is only
    /// released, which any thread may do, stays registered (and mapped) until its tensors have gone
    /// and a thread with an OpenGL context next registers, synchronizes or trims in its context.
    ///
    /// Ordering: may wait for OpenGL and for the GPU.
    ///
    /// Errors: INVALID_ARGUMENT if there is no such buffer, or for both flags at once;
    /// OUT_OF_MEMORY, which is all that the driver says, if it has no storage.
    ///
    /// - `place`: 0 is the context of davit_gl_get_context, even inside a push.
    /// - `buffer`: Its name, from glGenBuffers.
    /// - `flags`: davit_graphics_flags.
    #[doc(alias = "davit_gl_register_buffer")]
    #[inline]
    pub fn gl_register_buffer(
        self,
        place: sys::davit_place,
        buffer: u32,
        flags: u32,
    ) -> Result<sys::davit_graphics> {
        let mut resource = Default::default();
        unsafe {
            check(sys::davit_gl_register_buffer(place, buffer, flags, &mut resource))?;
            Ok(resource)
        }
    }

    /// Registers level 0 of a 2-D OpenGL texture whose colour channels have 8, 16 or 32 bits. Three
    /// channels are stored as four, and so are copied as four.
    ///
    /// Ownership and ordering: as davit_gl_register_buffer.
    ///
    /// Errors: INVALID_ARGUMENT for another target or format, or if there is no such texture;
    /// CAPTURING.
    ///
    /// - `place`: 0 is the context of davit_gl_get_context, even inside a push.
    /// - `texture`: Its name, from glGenTextures.
    /// - `target`: GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE or GL_RENDERBUFFER. 0 is GL_TEXTURE_2D.
    #[doc(alias = "davit_gl_register_texture")]
    #[inline]
    pub fn gl_register_texture(
        self,
        place: sys::davit_place,
        texture: u32,
        target: u32,
    ) -> Result<sys::davit_graphics> {
        let mut resource = Default::default();
        unsafe {
            check(sys::davit_gl_register_texture(place, texture, target, &mut resource))?;
            Ok(resource)
        }
    }

    /// Describes a resource.
    ///
    /// Ownership: none passes. Ordering: none. Errors: no others.
    #[doc(alias = "davit_graphics_get_info")]
    #[inline]
    pub fn graphics_get_info(self, resource: sys::davit_graphics) -> Result<GraphicsInfo> {
        let mut info = sys::davit_graphics_info {
            struct_size: size_of::<sys::davit_graphics_info>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_graphics_get_info(resource, &mut info))?;
            Ok(GraphicsInfo::from_raw(&info))
        }
    }

    /// Takes a buffer from OpenGL, as a tensor of one axis with as many whole elements as fit.
    /// OpenGL must leave the buffer alone until it is unmapped.
    ///
    /// Ownership: the tensor and its views go stale at the unmap, and then need no release.
    ///
    /// Ordering: work on the tensor, on any stream, follows the OpenGL commands issued so far.
    ///
    /// Errors: INVALID_ARGUMENT if it is mapped already, or is a texture; UNSUPPORTED for a dtype
    /// narrower than a byte; CONTEXT_MISMATCH; CAPTURING.
    #[doc(alias = "davit_graphics_map")]
    #[inline]
    pub fn graphics_map(
        self,
        resource: sys::davit_graphics,
        dtype: Dtype,
        stream: sys::davit_stream,
    ) -> Result<sys::davit_tensor> {
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_graphics_map(resource, dtype.to_raw(), stream, &mut tensor))?;
            Ok(tensor)
        }
    }

    /// Gives a buffer back to OpenGL.
    ///
    /// Ownership: makes the handles of its tensor and of all views of that stale.
    ///
    /// Ordering: later OpenGL commands follow Davit's work on those tensors, on any stream, and all
    /// that `stream` now holds. After an export whose work Davit cannot see, they follow all work
    /// in the context, and a graph capture under way in it is ruined.
    ///
    /// Errors: INVALID_ARGUMENT if it is not mapped, or while an export or a borrow still uses the
    /// memory, and then it stays mapped; the same, but with its tensors already stale, while a call
    /// on another thread uses one of them; CONTEXT_MISMATCH; CAPTURING.
    #[doc(alias = "davit_graphics_unmap")]
    #[inline]
    pub fn graphics_unmap(
        self,
        resource: sys::davit_graphics,
        stream: sys::davit_stream,
    ) -> Result<()> {
        unsafe {
            check(sys::davit_graphics_unmap(resource, stream))?;
            Ok(())
        }
    }

    /// Copies a tensor of any layout and device into a texture. Its dtype is the texture's, and its
    /// shape (height, width, channels), or (height, width) for one channel. Row 0 is OpenGL's row
    /// 0.
    ///
    /// Ownership: none passes.
    ///
    /// Ordering: on `stream`, which is of the resource's context, after Davit's earlier work on the
    /// tensor, and between the OpenGL commands issued before and after the call.
    ///
    /// Errors: INVALID_ARGUMENT for a buffer, or another shape or dtype; CONTEXT_MISMATCH;
    /// CAPTURING.
    #[doc(alias = "davit_graphics_write_texture")]
    #[inline]
    pub fn graphics_write_texture(
        self,
        resource: sys::davit_graphics,
        source: sys::davit_tensor,
        stream: sys::davit_stream,
    ) -> Result<()> {
        unsafe {
            check(sys::davit_graphics_write_texture(resource, source, stream))?;
            Ok(())
        }
    }

    /// Copies a texture into a tensor of any layout and device.
    ///
    /// Ownership: none passes. Ordering: as davit_graphics_write_texture; waits if the tensor is in
    /// host memory. Errors: those, and READ_ONLY.
    #[doc(alias = "davit_graphics_read_texture")]
    #[inline]
    pub fn graphics_read_texture(
        self,
        resource: sys::davit_graphics,
        destination: sys::davit_tensor,
        stream: sys::davit_stream,
    ) -> Result<()> {
        unsafe {
            check(sys::davit_graphics_read_texture(resource, destination, stream))?;
            Ok(())
        }
    }

    /// Unregisters a resource now, first unmapping it on the default stream if it is mapped.
    ///
    /// Ownership: takes the handle. If the call fails, the resource counts as released.
    ///
    /// Ordering: may wait for the resource's work. Errors: those of davit_graphics_unmap.
    #[doc(alias = "davit_graphics_unregister")]
    #[inline]
    pub fn graphics_unregister(self, resource: sys::davit_graphics) -> Result<()> {
        unsafe {
            check(sys::davit_graphics_unregister(resource))?;
            Ok(())
        }
    }

    /// Compiles CUDA C++ for a context's GPU with NVRTC, and loads it there. The source may include
    /// \<davit/numeric/random.hpp\> and the other headers of that folder.
    ///
    /// Ownership: as davit_module_load. Ordering: blocks while compiling; then as
    /// davit_module_load.
    ///
    /// Errors: INVALID_ARGUMENT with the compiler's log; UNAVAILABLE if NVRTC is not found, saying
    /// where it was sought; UNSUPPORTED on the CPU, or if no NVRTC there can compile for the GPU.
    ///
    /// - `file_name`: What the log calls the source.
    /// - `options`: NVRTC's, such as "--use_fast_math" or "-DWIDTH=8".
    /// - `names`: Template kernels to instantiate, such as "scale\<float\>".
    #[doc(alias = "davit_module_compile")]
    #[inline]
    pub fn module_compile(
        self,
        place: sys::davit_place,
        source: &str,
        file_name: Option<&str>,
        options: &[&str],
        names: &[&str],
    ) -> Result<sys::davit_module> {
        let option_count: i64 = common_length(&[("options", Some(options.len()))])?;
        let name_count: i64 = common_length(&[("names", Some(names.len()))])?;
        let source = c_text("source", source)?;
        let file_name = file_name.map(|text| c_text("file_name", text)).transpose()?;
        let options = CTexts::new("options", options)?;
        let names = CTexts::new("names", names)?;
        let mut module = Default::default();
        unsafe {
            check(sys::davit_module_compile(
                place,
                source.as_ptr(),
                file_name.as_ref().map_or(null(), |text| text.as_ptr()),
                options.as_ptr(),
                option_count,
                names.as_ptr(),
                name_count,
                &mut module,
            ))?;
            Ok(module)
        }
    }

    /// Loads PTX, a cubin or a fatbin into a context. PTX needs no closing NUL.
    ///
    /// Ownership: the image stays the caller's. The caller releases the module, and its kernels
    /// keep it alive. Unloading can block, so it happens in a later synchronize, trim, close or
    /// load.
    ///
    /// Ordering: may wait for the work queued in the context, but leaves a graph capture intact.
    ///
    /// Errors: INVALID_ARGUMENT for an image that is cut short, ends in zeros or is faulty, with
    /// the driver's log; UNSUPPORTED on the CPU, or if the image has no code for the GPU.
    #[doc(alias = "davit_module_load")]
    #[inline]
    pub fn module_load(self, place: sys::davit_place, image: &[u8]) -> Result<sys::davit_module> {
        let length: i64 = common_length(&[("image", Some(image.len()))])?;
        let mut module = Default::default();
        unsafe {
            check(sys::davit_module_load(place, image.as_ptr(), length, &mut module))?;
            Ok(module)
        }
    }

    /// Loads a file of PTX, a cubin or a fatbin.
    ///
    /// Ownership and ordering: as davit_module_load.
    ///
    /// Errors: those, and INVALID_ARGUMENT if the file cannot be read, saying why.
    ///
    /// - `path`: In UTF-8.
    #[doc(alias = "davit_module_load_file")]
    #[inline]
    pub fn module_load_file(
        self,
        place: sys::davit_place,
        path: &str,
    ) -> Result<sys::davit_module> {
        let path = c_text("path", path)?;
        let mut module = Default::default();
        unsafe {
            check(sys::davit_module_load_file(place, path.as_ptr(), &mut module))?;
            Ok(module)
        }
    }

    /// What the compiler and the driver said while making a module, such as warnings, or "".
    ///
    /// Ownership: none passes. Ordering: none. Errors: no others.
    ///
    /// - `text`: Always ends in a zero byte if capacity is above 0.
    #[doc(alias = "davit_module_get_log")]
    #[inline]
    pub fn module_get_log(self, module: sys::davit_module) -> Result<String> {
        unsafe {
            let text = list_text(|text, capacity, length| {
                sys::davit_module_get_log(module, text, capacity, length)
            })?;
            Ok(text)
        }
    }

    /// The image that a module was loaded from. Saving a compiled one spares a later run NVRTC.
    ///
    /// Ownership: none passes. Ordering: none.
    ///
    /// Errors: INVALID_ARGUMENT if capacity is neither 0 nor enough.
    #[doc(alias = "davit_module_get_image")]
    #[inline]
    pub fn module_get_image(self, module: sys::davit_module) -> Result<Vec<u8>> {
        unsafe {
            let image = list(|image, capacity, length| {
                sys::davit_module_get_image(module, image, capacity, length)
            })?;
            Ok(image)
        }
    }

    /// Finds a kernel by its symbol, by a name given to davit_module_compile, or with a driver for
    /// CUDA 12.4 or later by its C++ name: "step", "physics::step", "scale\<float\>", "add(int\*,
    /// int)".
    ///
    /// Ownership: the caller releases the kernel. Ordering: as davit_module_load.
    ///
    /// Errors: INVALID_ARGUMENT if no kernel has that name, or several have, listing what there is.
    #[doc(alias = "davit_module_get_kernel")]
    #[inline]
    pub fn module_get_kernel(
        self,
        module: sys::davit_module,
        name: &str,
    ) -> Result<sys::davit_kernel> {
        let name = c_text("name", name)?;
        let mut kernel = Default::default();
        unsafe {
            check(sys::davit_module_get_kernel(module, name.as_ptr(), &mut kernel))?;
            Ok(kernel)
        }
    }

    /// Gives one of a module's `__constant__` or `__device__` variables as a tensor of one axis,
    /// with no copy. The name is its symbol or its C++ name: "gravity", "physics::table",
    /// "limit\<float\>". An image does not tell a variable's type, so its bytes are taken to be of
    /// `dtype`.
    ///
    /// Ownership: the caller releases the tensor. It keeps the module alive, as do its views and
    /// exports.
    ///
    /// Ordering: as davit_module_load. For work on the tensor, each launch of the module's kernels
    /// counts as a read of it, on any stream and in any graph. Once a `__device__` variable has
    /// been asked for, each counts as a write, earlier ones too, so later launches run one after
    /// another.
    ///
    /// Errors: INVALID_ARGUMENT if no variable has that name, listing what there is, or if the
    /// variable's size or alignment does not suit the dtype; UNSUPPORTED for an unknown or packed
    /// dtype.
    #[doc(alias = "davit_module_get_variable")]
    #[inline]
    pub fn module_get_variable(
        self,
        module: sys::davit_module,
        name: &str,
        dtype: Dtype,
    ) -> Result<sys::davit_tensor> {
        let name = c_text("name", name)?;
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_module_get_variable(
                module,
                name.as_ptr(),
                dtype.to_raw(),
                &mut tensor,
            ))?;
            Ok(tensor)
        }
    }

    /// Describes a kernel.
    ///
    /// Ownership: none passes. Ordering: none. Errors: no others.
    #[doc(alias = "davit_kernel_get_info")]
    #[inline]
    pub fn kernel_get_info(self, kernel: sys::davit_kernel) -> Result<KernelInfo> {
        let mut info = sys::davit_kernel_info {
            struct_size: size_of::<sys::davit_kernel_info>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_kernel_get_info(kernel, &mut info))?;
            Ok(KernelInfo::from_raw(&info))
        }
    }

    /// Suggests a one-dimensional shape that keeps the GPU busy, with at least one thread for each
    /// of `count` elements. The kernel must check its index against the count.
    ///
    /// Ownership: none passes. Ordering: none.
    ///
    /// Errors: INVALID_ARGUMENT for a negative number; LIMIT if no launch is that large.
    #[doc(alias = "davit_kernel_suggest_shape")]
    #[inline]
    pub fn kernel_suggest_shape(
        self,
        kernel: sys::davit_kernel,
        count: i64,
        shared_bytes: i64,
    ) -> Result<LaunchShape> {
        let mut shape = sys::davit_launch_shape {
            struct_size: size_of::<sys::davit_launch_shape>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_kernel_suggest_shape(kernel, count, shared_bytes, &mut shape))?;
            Ok(LaunchShape::from_raw(&shape))
        }
    }

    /// Brings a shape within a GPU's limits, and within a kernel's own if the place is one. A block
    /// of too many threads shrinks along z, then y, then x. The grid does not grow to make up for
    /// it.
    ///
    /// Ownership: none passes. Ordering: none. Errors: UNSUPPORTED on the CPU.
    ///
    /// - `clamped`: May be `wanted` itself.
    #[doc(alias = "davit_launch_shape_clamp")]
    #[inline]
    pub fn launch_shape_clamp(
        self,
        place: sys::davit_place,
        wanted: &LaunchShape,
    ) -> Result<LaunchShape> {
        let wanted = wanted.to_raw()?;
        let mut clamped = sys::davit_launch_shape {
            struct_size: size_of::<sys::davit_launch_shape>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_launch_shape_clamp(place, &wanted, &mut clamped))?;
            Ok(LaunchShape::from_raw(&clamped))
        }
    }

    /// Queues a kernel in its module's context. Nothing checks what the kernel does with an
    /// address.
    ///
    /// Ownership: the arguments are copied. Tensors and the kernel may be released at once.
    ///
    /// Ordering: on `stream`, after Davit's earlier work on each tensor and on the module's
    /// variables, and before its later work. A launch that fails moves no generator.
    ///
    /// Errors: LIMIT for the shape, naming the limit; INVALID_ARGUMENT for a wrong count of
    /// arguments, a tensor's layout, or an argument that does not suit its parameter, naming both
    /// types; READ_ONLY; CONTEXT_MISMATCH for a tensor or stream of another context; CAPTURING. A
    /// fault in the kernel shows as DEVICE_FAULT in a later call.
    ///
    /// - `arguments`: One for each parameter, in order.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_kernel_launch")]
    #[inline]
    pub unsafe fn kernel_launch(
        self,
        kernel: sys::davit_kernel,
        shape: &LaunchShape,
        arguments: &[sys::davit_argument],
        stream: sys::davit_stream,
    ) -> Result<()> {
        let argument_count: i64 = common_length(&[("arguments", Some(arguments.len()))])?;
        let shape = shape.to_raw()?;
        unsafe {
            check(sys::davit_kernel_launch(
                kernel,
                &shape,
                arguments.as_ptr(),
                argument_count,
                stream,
            ))?;
            Ok(())
        }
    }

    /// Creates a contiguous, shareable tensor, whose values are not set: of host memory on the CPU,
    /// and of device memory on a GPU. Each process holds one descriptor for it, and a GPU gives it
    /// a multiple of 2 MiB. Like an import, it is outside the context's accounts and limits.
    ///
    /// Ownership: the caller releases it.
    ///
    /// Ordering: usable on any stream at once. May wait as davit_tensor_create does.
    ///
    /// Errors: as davit_tensor_create; UNSUPPORTED if the device cannot share memory in that way;
    /// LIMIT if the process may open no more descriptors.
    ///
    /// - `flags`: davit_sharing_flags.
    #[doc(alias = "davit_shared_create")]
    #[inline]
    pub fn shared_create(
        self,
        place: sys::davit_place,
        dtype: Dtype,
        shape: &[i64],
        flags: u32,
    ) -> Result<sys::davit_tensor> {
        let rank: i32 = common_length(&[("shape", Some(shape.len()))])?;
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_shared_create(
                place,
                dtype.to_raw(),
                shape.as_ptr(),
                rank,
                flags,
                &mut tensor,
            ))?;
            Ok(tensor)
        }
    }

    /// Gives a shareable tensor with the source's values: the same view if the source can be sent
    /// and is in that place, and else a copy, laid out as by davit_tensor_create_like.
    /// DAVIT_SHARE_FOR_IPC always copies.
    ///
    /// Ownership: the caller releases it. Ordering: as davit_tensor_copy.
    ///
    /// Errors: as davit_shared_create and davit_tensor_copy.
    ///
    /// - `place`: 0 is the source's context, or the CPU for pinned memory.
    /// - `flags`: davit_sharing_flags.
    #[doc(alias = "davit_tensor_share")]
    #[inline]
    pub fn tensor_share(
        self,
        source: sys::davit_tensor,
        place: sys::davit_place,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<sys::davit_tensor> {
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_tensor_share(source, place, flags, stream, &mut tensor))?;
            Ok(tensor)
        }
    }

    /// Sends any view of a shareable tensor over a connected Unix socket of any type. The receiver
    /// can reach all of the memory, not only the view. Raises no SIGPIPE, and carries on after a
    /// signal.
    ///
    /// Ownership: none passes. The message keeps the memory, so the sender may release it or end.
    ///
    /// Ordering: waits for Davit's work on the tensor and for all that `stream` holds. If the
    /// memory is lent to other code, or was lent to code that Davit cannot follow, it waits for the
    /// whole context, which ruins a graph capture under way there. Then it waits for room, as the
    /// socket's mode says.
    ///
    /// Errors: UNSUPPORTED unless the tensor is shareable; CAPTURING; INVALID_ARGUMENT for any
    /// other kind of socket; CLOSED if the other end has gone; WOULD_BLOCK if the socket is full,
    /// and is non-blocking or has timed out; LIMIT if too many descriptors are open or on their
    /// way.
    ///
    /// - `flags`: davit_tensor_flags. A read-only tensor is always sent as read-only.
    #[doc(alias = "davit_shared_send")]
    #[inline]
    pub fn shared_send(
        self,
        tensor: sys::davit_tensor,
        socket: i32,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<()> {
        unsafe {
            check(sys::davit_shared_send(tensor, socket, flags, stream))?;
            Ok(())
        }
    }

    /// Takes one message of davit_shared_send from a socket, and imports it. The socket stays open.
    ///
    /// Ownership: the caller releases the tensor. Whatever descriptors came are closed on failure.
    ///
    /// Ordering: waits for a message as the socket's mode says, through signals, and then up to a
    /// second for the rest of one that came in part. The tensor is usable on any stream at once.
    ///
    /// Errors: CLOSED if the other end has gone and no message is left; WOULD_BLOCK if there is
    /// none yet and the socket is non-blocking or has timed out; as davit_shared_import, and then
    /// the message is gone. After bytes that were no whole message, a stream socket is out of step:
    /// close it.
    ///
    /// - `place`: As for davit_shared_import.
    #[doc(alias = "davit_shared_receive")]
    #[inline]
    pub fn shared_receive(self, socket: i32, place: sys::davit_place) -> Result<sys::davit_tensor> {
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_shared_receive(socket, place, &mut tensor))?;
            Ok(tensor)
        }
    }

    /// Gives what davit_shared_send would send, for the caller to pass on by other means.
    ///
    /// Ownership: the caller closes the descriptor, which is new, closes on exec and keeps the
    /// memory.
    ///
    /// Ordering: waits for work as davit_shared_send does.
    ///
    /// Errors: UNSUPPORTED unless the tensor is shareable; CAPTURING; INVALID_ARGUMENT for any
    /// other size; LIMIT if the process may open no more descriptors.
    ///
    /// - `flags`: davit_tensor_flags.
    #[doc(alias = "davit_shared_export")]
    #[inline]
    pub fn shared_export(
        self,
        tensor: sys::davit_tensor,
        flags: u32,
        stream: sys::davit_stream,
        description: &mut [u8],
    ) -> Result<i32> {
        let size: i64 = common_length(&[("description", Some(description.len()))])?;
        let mut descriptor = Default::default();
        unsafe {
            check(sys::davit_shared_export(
                tensor,
                flags,
                stream,
                description.as_mut_ptr(),
                size,
                &mut descriptor,
            ))?;
            Ok(descriptor)
        }
    }

    /// Makes a tensor of a description and its descriptor, trusting neither. A read-only one is
    /// mapped so that a write through its address faults, unless the context may write that memory
    /// already.
    ///
    /// Ownership: the descriptor stays the caller's, to close at any time. The caller releases the
    /// tensor, and Davit keeps the memory until its work on it is done.
    ///
    /// Ordering: usable on any stream at once. May wait as every import does.
    ///
    /// Errors: INVALID_ARGUMENT if the description is damaged or reaches past the memory, or the
    /// descriptor is of the wrong kind or size, or could shrink; UNSUPPORTED if a newer Davit wrote
    /// it; UNAVAILABLE if this process cannot see the GPU with its UUID; CONTEXT_MISMATCH if
    /// `place` is on another device; LIMIT if the process may open no more descriptors.
    ///
    /// - `descriptor`: May be -1 if the context holds the memory already, with the access
    ///   described.
    /// - `place`: 0 is the innermost context if on that device, else the primary context.
    #[doc(alias = "davit_shared_import")]
    #[inline]
    pub fn shared_import(
        self,
        description: &[u8],
        descriptor: i32,
        place: sys::davit_place,
    ) -> Result<sys::davit_tensor> {
        let size: i64 = common_length(&[("description", Some(description.len()))])?;
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_shared_import(
                description.as_ptr(),
                size,
                descriptor,
                place,
                &mut tensor,
            ))?;
            Ok(tensor)
        }
    }

    /// Gives the driver's legacy IPC handle for a tensor's memory, as Numba, CuPy and pyarrow.cuda
    /// open it. The tensor was made with DAVIT_SHARE_FOR_IPC, or imports memory that came from
    /// cudaMalloc.
    ///
    /// Ownership: the handle keeps nothing. Keep the tensor until every other process has closed
    /// it.
    ///
    /// Ordering: waits for work as davit_shared_send does.
    ///
    /// Errors: UNSUPPORTED for any other memory; READ_ONLY, which a handle cannot pass on;
    /// CAPTURING; INVALID_ARGUMENT for any other size.
    ///
    /// - `offset`: The bytes from the address that the handle opens to the first element.
    #[doc(alias = "davit_ipc_export")]
    #[inline]
    pub fn ipc_export(
        self,
        tensor: sys::davit_tensor,
        stream: sys::davit_stream,
        handle: &mut [u8],
    ) -> Result<i64> {
        let size: i64 = common_length(&[("handle", Some(handle.len()))])?;
        let mut offset = Default::default();
        unsafe {
            check(sys::davit_ipc_export(tensor, stream, handle.as_mut_ptr(), size, &mut offset))?;
            Ok(offset)
        }
    }

    /// Opens another process's legacy IPC handle as a tensor. That process must have finished its
    /// work on the memory, and must keep it until the handle is closed.
    ///
    /// Ownership: the caller releases the tensor. Closing the handle can block, so after the
    /// release it is done by the next context-wide synchronize or trim, or the next call that opens
    /// or makes such memory.
    ///
    /// Ordering: usable on any stream at once. May wait for the whole context.
    ///
    /// Errors: INVALID_ARGUMENT if the driver refuses the handle, as it does this process's own, or
    /// the tensor reaches past the memory; UNSUPPORTED on the CPU; as davit_tensor_create.
    ///
    /// - `offset`: In bytes, to the first element.
    /// - `strides`: In elements, of any sign. NULL is row-major.
    /// - `flags`: davit_tensor_flags.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_ipc_import")]
    #[inline]
    pub unsafe fn ipc_import(
        self,
        handle: &[u8],
        offset: i64,
        place: sys::davit_place,
        dtype: Dtype,
        shape: &[i64],
        strides: Option<&[i64]>,
        flags: u32,
    ) -> Result<sys::davit_tensor> {
        let size: i64 = common_length(&[("handle", Some(handle.len()))])?;
        let rank: i32 =
            common_length(&[("shape", Some(shape.len())), ("strides", strides.map(<[_]>::len))])?;
        let mut tensor = Default::default();
        unsafe {
            check(sys::davit_ipc_import(
                handle.as_ptr(),
                size,
                offset,
                place,
                dtype.to_raw(),
                shape.as_ptr(),
                strides.map_or(null(), <[_]>::as_ptr),
                rank,
                flags,
                &mut tensor,
            ))?;
            Ok(tensor)
        }
    }

    /// Checks a sparse array. With no flags it looks only at the descriptor and at its components'
    /// types, lengths and contexts, as every call here does.
    ///
    /// Ownership: none passes.
    ///
    /// Ordering: none with no flags. Otherwise it reads the indices as davit_tensor_read does, a
    /// few MiB at a time.
    ///
    /// Errors: INVALID_ARGUMENT, naming the field or the position; OUT_OF_RANGE for an index
    /// outside the shape; UNSUPPORTED for other index types; CONTEXT_MISMATCH, naming both
    /// contexts; LIMIT if indices that must be read are broadcast to more than the device's memory
    /// could hold.
    ///
    /// - `flags`: davit_sparse_check_flags.
    #[doc(alias = "davit_sparse_check")]
    #[inline]
    pub fn sparse_check(
        self,
        sparse: &Sparse,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<()> {
        let sparse = sparse.to_raw()?;
        unsafe {
            check(sys::davit_sparse_check(&sparse, flags, stream))?;
            Ok(())
        }
    }

    /// Tells where a sparse array is and what it holds.
    ///
    /// Ownership: none passes. Ordering: none. Errors: as davit_sparse_check with no flags.
    #[doc(alias = "davit_sparse_get_info")]
    #[inline]
    pub fn sparse_get_info(self, sparse: &Sparse) -> Result<SparseInfo> {
        let sparse = sparse.to_raw()?;
        let mut info = sys::davit_sparse_info {
            struct_size: size_of::<sys::davit_sparse_info>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_sparse_get_info(&sparse, &mut info))?;
            Ok(SparseInfo::from_raw(&info))
        }
    }

    /// Does davit_tensor_to for each component. Format, shape and base stay, so a copy of the
    /// descriptor with the three results in it describes the moved array. If any component has to
    /// be copied, all are: the result shares all of its memory with the source, or none.
    ///
    /// Ownership: the caller releases each result. After a failure there are none.
    ///
    /// Ordering: as davit_tensor_copy. Narrowing the indices first reads them, and so waits for
    /// them.
    ///
    /// Errors: as davit_sparse_check with no flags, and davit_tensor_to; OUT_OF_RANGE if narrowing
    /// meets an extent, an offset or an index that does not fit in 32 bits.
    ///
    /// - `place`: As in davit_tensor_to.
    /// - `dtype`: Of the values. DAVIT_DTYPE_SAME is the source's.
    /// - `index_dtype`: DAVIT_INT32, DAVIT_INT64, or DAVIT_DTYPE_SAME for the source's.
    /// - `flags`: davit_copy_flags.
    /// - `stream`: Of the source's context or the result's.
    /// - `columns`: 0 for a vector.
    #[doc(alias = "davit_sparse_to")]
    #[inline]
    pub fn sparse_to(
        self,
        source: &Sparse,
        place: sys::davit_place,
        memory: Memory,
        dtype: Dtype,
        index_dtype: Dtype,
        flags: u32,
        stream: sys::davit_stream,
    ) -> Result<(sys::davit_tensor, sys::davit_tensor, sys::davit_tensor)> {
        let source = source.to_raw()?;
        let mut values = Default::default();
        let mut rows = Default::default();
        let mut columns = Default::default();
        unsafe {
            check(sys::davit_sparse_to(
                &source,
                place,
                memory.to_raw(),
                dtype.to_raw(),
                index_dtype.to_raw(),
                flags,
                stream,
                &mut values,
                &mut rows,
                &mut columns,
            ))?;
            Ok((values, rows, columns))
        }
    }

    /// Frees the storage of every component early, as davit_tensor_free does. They may share one.
    ///
    /// Ownership: every tensor handle of those storages goes stale, the descriptor's too, and needs
    /// no release. Ordering: as davit_release.
    ///
    /// Errors: as davit_sparse_check with no flags, and then nothing is freed.
    #[doc(alias = "davit_sparse_free")]
    #[inline]
    pub fn sparse_free(self, sparse: &Sparse) -> Result<()> {
        let sparse = sparse.to_raw()?;
        unsafe {
            check(sys::davit_sparse_free(&sparse))?;
            Ok(())
        }
    }

    /// Creates a non-blocking stream.
    ///
    /// Ownership: the caller releases it; its queued work still runs. Ordering: none.
    ///
    /// Errors: those of davit_context_of.
    ///
    /// - `priority`: 0 is normal, and lower runs first. Clamped to the device's range.
    #[doc(alias = "davit_stream_create")]
    #[inline]
    pub fn stream_create(
        self,
        place: sys::davit_place,
        priority: i32,
    ) -> Result<sys::davit_stream> {
        let mut stream = Default::default();
        unsafe {
            check(sys::davit_stream_create(place, priority, &mut stream))?;
            Ok(stream)
        }
    }

    /// Gives a handle to a raw stream. NULL and 1 are the default stream, 2 is the per-thread
    /// stream of whichever thread uses the handle, and one that Davit created is recognised. A
    /// green context's stream counts as one of its device's primary context.
    ///
    /// Ownership: the caller releases the handle, and keeps a foreign stream alive through each
    /// call that names it. Ordering: none.
    ///
    /// Errors: CONTEXT_MISMATCH if the stream is not in the context; INVALID_ARGUMENT on the CPU
    /// unless raw is NULL.
    ///
    /// - `raw`: A CUstream.
    ///
    /// # Safety
    ///
    /// Each address, and each callback, is valid for all that the text above says of it.
    #[doc(alias = "davit_stream_adopt")]
    #[inline]
    pub unsafe fn stream_adopt(
        self,
        place: sys::davit_place,
        raw: *mut c_void,
    ) -> Result<sys::davit_stream> {
        let mut stream = Default::default();
        unsafe {
            check(sys::davit_stream_adopt(place, raw, &mut stream))?;
            Ok(stream)
        }
    }

    /// Describes a stream.
    ///
    /// Ownership: the raw handle is lent while the stream lives. Ordering: none. Errors: no others.
    #[doc(alias = "davit_stream_get_info")]
    #[inline]
    pub fn stream_get_info(self, stream: sys::davit_stream) -> Result<StreamInfo> {
        let mut info = sys::davit_stream_info {
            struct_size: size_of::<sys::davit_stream_info>() as u64,
            ..Default::default()
        };
        unsafe {
            check(sys::davit_stream_get_info(stream, &mut info))?;
            Ok(StreamInfo::from_raw(&info))
        }
    }

    /// Makes a stream's later work wait for an event, or for all that another stream now holds. The
    /// two may be on different devices.
    ///
    /// Ownership: none passes. Ordering: blocks only if `stream` is a CPU stream. Errors: no
    /// others.
    ///
    /// - `stream`: 0 is the default stream of the context of `after`.
    /// - `after`: An event or a stream.
    #[doc(alias = "davit_stream_wait")]
    #[inline]
    pub fn stream_wait(self, stream: sys::davit_stream, after: sys::davit_handle) -> Result<()> {
        unsafe {
            check(sys::davit_stream_wait(stream, after))?;
            Ok(())
        }
    }

    /// Sets how many threads, the caller's included, may work on one call. 0 restores the default:
    /// DAVIT_THREADS, else the cores that the process's affinity and its container's CPU limit
    /// allow. Those are counted at first need, and again after a fork or a count of 0.
    ///
    /// Ownership: none passes. Ordering: affects later calls. Results never depend on it.
    ///
    /// Errors: INVALID_ARGUMENT outside 0 to 1024.
    #[doc(alias = "davit_threads_set")]
    #[inline]
    pub fn threads_set(self, count: i32) -> Result<()> {
        unsafe {
            check(sys::davit_threads_set(count))?;
            Ok(())
        }
    }

    /// Reads the number in force.
    ///
    /// Ownership: none passes. Ordering: none.
    ///
    /// Errors: INVALID_ARGUMENT if DAVIT_THREADS is set to no such number. Work then uses the
    /// cores.
    #[doc(alias = "davit_threads_get")]
    #[inline]
    pub fn threads_get(self) -> Result<i32> {
        let mut count = Default::default();
        unsafe {
            check(sys::davit_threads_get(&mut count))?;
            Ok(count)
        }
    }

    /// The loaded library's version, as major \* 1000000 + minor \* 1000 + patch.
    ///
    /// Ownership: none. Ordering: none. Errors: none.
    #[doc(alias = "davit_version_number")]
    #[inline]
    pub fn version_number(self) -> i32 {
        unsafe { sys::davit_version_number() }
    }

    /// The loaded library's version, as "major.minor.patch".
    ///
    /// Ownership: the text lives as long as the process. Ordering: none. Errors: none.
    #[doc(alias = "davit_version_text")]
    #[inline]
    pub fn version_text(self) -> String {
        unsafe { owned_text(sys::davit_version_text()) }
    }

    /// Takes every `step`th element of an axis from `start` up to, not including, `stop`, as a
    /// Python slice does: a negative axis or bound counts from the end, and bounds are clamped. For
    /// an open end pass INT64_MIN or INT64_MAX.
    ///
    /// Ownership: the caller releases the view, which keeps the storage alive. Ordering: none.
    ///
    /// Errors: OUT_OF_RANGE for the axis; INVALID_ARGUMENT for step 0; UNSUPPORTED if a type
    /// narrower than a byte would not stay contiguous from a whole byte, here and in every view.
    #[doc(alias = "davit_tensor_slice")]
    #[inline]
    pub fn tensor_slice(
        self,
        tensor: sys::davit_tensor,
        axis: i32,
        start: i64,
        stop: i64,
        step: i64,
    ) -> Result<sys::davit_tensor> {
        let mut view = Default::default();
        unsafe {
            check(sys::davit_tensor_slice(tensor, axis, start, stop, step, &mut view))?;
            Ok(view)
        }
    }

    /// Takes one position of an axis, and drops the axis. Negative numbers count from the end.
    ///
    /// Ownership: the caller releases the view. Ordering: none. Errors: OUT_OF_RANGE.
    #[doc(alias = "davit_tensor_index")]
    #[inline]
    pub fn tensor_index(
        self,
        tensor: sys::davit_tensor,
        axis: i32,
        index: i64,
    ) -> Result<sys::davit_tensor> {
        let mut view = Default::default();
        unsafe {
            check(sys::davit_tensor_index(tensor, axis, index, &mut view))?;
            Ok(view)
        }
    }

    /// Reorders the axes: axis i of the view is axis axes\[i\] of the tensor.
    ///
    /// Ownership: the caller releases the view. Ordering: none.
    ///
    /// Errors: INVALID_ARGUMENT unless each axis is named once; OUT_OF_RANGE.
    ///
    /// - `axes`: Negative numbers count from the end.
    #[doc(alias = "davit_tensor_permute")]
    #[inline]
    pub fn tensor_permute(
        self,
        tensor: sys::davit_tensor,
        axes: &[i32],
    ) -> Result<sys::davit_tensor> {
        let rank: i32 = common_length(&[("axes", Some(axes.len()))])?;
        let mut view = Default::default();
        unsafe {
            check(sys::davit_tensor_permute(tensor, axes.as_ptr(), rank, &mut view))?;
            Ok(view)
        }
    }

    /// Gives the same elements, in row-major order, another shape.
    ///
    /// Ownership: the caller releases the view. Ordering: none.
    ///
    /// Errors: INVALID_ARGUMENT if the counts differ; UNSUPPORTED if it would take a copy.
    ///
    /// - `shape`: One extent may be -1, and is then worked out.
    #[doc(alias = "davit_tensor_reshape")]
    #[inline]
    pub fn tensor_reshape(
        self,
        tensor: sys::davit_tensor,
        shape: &[i64],
    ) -> Result<sys::davit_tensor> {
        let rank: i32 = common_length(&[("shape", Some(shape.len()))])?;
        let mut view = Default::default();
        unsafe {
            check(sys::davit_tensor_reshape(tensor, shape.as_ptr(), rank, &mut view))?;
            Ok(view)
        }
    }

    /// Repeats a tensor to a shape by NumPy's rule. Where elements repeat, it cannot be written to.
    ///
    /// Ownership: the caller releases the view. Ordering: none.
    ///
    /// Errors: INVALID_ARGUMENT, with both shapes, if they do not broadcast.
    #[doc(alias = "davit_tensor_broadcast")]
    #[inline]
    pub fn tensor_broadcast(
        self,
        tensor: sys::davit_tensor,
        shape: &[i64],
    ) -> Result<sys::davit_tensor> {
        let rank: i32 = common_length(&[("shape", Some(shape.len()))])?;
        let mut view = Default::default();
        unsafe {
            check(sys::davit_tensor_broadcast(tensor, shape.as_ptr(), rank, &mut view))?;
            Ok(view)
        }
    }

    /// Views the same bits as another type. If the sizes differ, the last axis must be contiguous
    /// and is scaled; a scalar counts as one element long. A type narrower than a byte whose rows
    /// are not whole bytes is viewed as bytes along one flat axis.
    ///
    /// Ownership: the caller releases the view. Ordering: none.
    ///
    /// Errors: INVALID_ARGUMENT if the address, strides or last axis do not suit the new type.
    #[doc(alias = "davit_tensor_reinterpret")]
    #[inline]
    pub fn tensor_reinterpret(
        self,
        tensor: sys::davit_tensor,
        dtype: Dtype,
    ) -> Result<sys::davit_tensor> {
        let mut view = Default::default();
        unsafe {
            check(sys::davit_tensor_reinterpret(tensor, dtype.to_raw(), &mut view))?;
            Ok(view)
        }
    }

    /// Makes any view of a tensor's storage.
    ///
    /// Ownership: the caller releases the view. Ordering: none.
    ///
    /// Errors: OUT_OF_RANGE, with both extents, if it leaves the storage; as davit_tensor_create.
    ///
    /// - `strides`: NULL is row-major.
    /// - `offset`: Elements from the tensor's first element to the view's.
    /// - `flags`: davit_tensor_flags. A view of a read-only tensor is always read-only.
    #[doc(alias = "davit_tensor_view")]
    #[inline]
    pub fn tensor_view(
        self,
        tensor: sys::davit_tensor,
        shape: &[i64],
        strides: Option<&[i64]>,
        offset: i64,
        flags: u32,
    ) -> Result<sys::davit_tensor> {
        let rank: i32 =
            common_length(&[("shape", Some(shape.len())), ("strides", strides.map(<[_]>::len))])?;
        let mut view = Default::default();
        unsafe {
            check(sys::davit_tensor_view(
                tensor,
                shape.as_ptr(),
                strides.map_or(null(), <[_]>::as_ptr),
                rank,
                offset,
                flags,
                &mut view,
            ))?;
            Ok(view)
        }
    }
}
