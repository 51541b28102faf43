use crate::{
    Code, ContextKind, Device, Handle, Limit, Memory, MemoryStats, Place, Placement, Result, api,
    callback, sys,
};
use std::ffi::c_void;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;
use std::{mem, ptr};

/// What memory, streams and kernels belong to. Clones are the same context, and whatever is made in
/// it keeps it alive.
#[derive(Clone, Debug)]
pub struct Context {
    handle: Arc<Handle>,
    id: u64,
    device: Device,
    kind: ContextKind,
    raw: usize,
}

impl Context {
    pub(crate) fn from_handle(handle: sys::davit_context) -> Result<Self> {
        let handle = Arc::new(Handle::new(handle));
        let info = api()?.context_get_info(handle.raw())?;
        let raw = info.raw.expose_provenance();
        Ok(Self { handle, id: info.id, device: Device(info.device), kind: info.kind, raw })
    }

    /// The context that a place stands for.
    pub fn of(place: impl Place) -> Result<Self> {
        Self::from_handle(api()?.context_of(place.placement().handle)?)
    }

    /// Creates a private context. Most programs want the shared one, [`Device::context`].
    pub fn create(device: Device) -> Result<Self> {
        Self::from_handle(api()?.context_create(device.handle())?)
    }

    /// Adopts another library's `CUcontext`, or for null the one that is current on this thread.
    ///
    /// # Safety
    ///
    /// The context lives until nothing of Davit's is left in it.
    pub unsafe fn adopt_cuda(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        Self::from_handle(unsafe { api()?.context_adopt("cuda", raw) }?)
    }

    /// The innermost context that is pushed on this thread.
    pub fn pushed() -> Result<Option<Self>> {
        let (handle, _) = api()?.context_get_current()?;
        (handle != 0).then(|| Self::from_handle(handle)).transpose()
    }

    /// The contexts that Davit has open on a device, oldest first.
    pub fn open_on(device: Device) -> Result<Vec<Self>> {
        // Every handle has an owner before any failure is returned.
        let handles = api()?.context_list(device.handle())?;
        let contexts: Vec<_> = handles.into_iter().map(Self::from_handle).collect();
        // Another thread may have closed one since.
        let is_closed =
            |one: &Result<Self>| one.as_ref().is_err_and(|e| e.code() == Code::InvalidHandle);
        contexts.into_iter().filter(|one| !is_closed(one)).collect()
    }

    /// Its device.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Whether it is primary, private or adopted.
    pub fn kind(&self) -> ContextKind {
        self.kind
    }

    /// The `CUcontext`, or null on the CPU.
    pub fn as_raw(&self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.raw)
    }

    /// The handle that C uses.
    pub fn handle(&self) -> sys::davit_context {
        self.handle.raw()
    }

    /// Makes it [`Current`](crate::Current) on this thread, and current for the driver, until the
    /// guard is dropped. Work on a tensor needs no push.
    ///
    /// ```
    /// use davit::{Context, Current, Device, Tensor};
    ///
    /// let context = Context::create(Device::cpu()?)?;
    /// let pushed = context.push()?;
    /// let x = Tensor::<f32>::zeros(Current, [4])?;
    /// pushed.pop()?;
    /// assert_eq!(Context::of(&x)?, context);
    /// # Ok::<(), davit::Error>(())
    /// ```
    pub fn push(&self) -> Result<PushGuard> {
        PushGuard::new(self.handle())
    }

    /// Waits for all work in it, other libraries' too.
    pub fn synchronize(&self) -> Result<()> {
        api()?.synchronize(self.handle())
    }

    /// Its account of one kind of memory.
    pub fn memory_stats(&self, memory: Memory) -> Result<MemoryStats> {
        api()?.memory_get_stats(self.handle(), memory)
    }

    /// Sets a limit on one kind of memory, or with `None` lifts it. What is in use stays.
    pub fn set_memory_limit(&self, memory: Memory, limit: Limit, bytes: Option<u64>) -> Result<()> {
        let bytes = bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(i64::MAX);
        api()?.memory_set_limit(self.handle(), memory, limit, bytes)
    }

    /// Waits for its work, and hands its unused memory back to the system.
    pub fn trim(&self) -> Result<()> {
        api()?.memory_trim(self.handle(), 0)
    }

    /// Runs a closure, with the context current, when the context is closed or goes away. The
    /// newest runs first, and none runs at process exit.
    pub fn on_teardown(&self, action: impl FnOnce() + Send + 'static) -> Result<()> {
        callback::register(action, |run, user| {
            // SAFETY: `register` keeps `user` alive until `run` is called.
            unsafe { api()?.context_on_teardown(self.handle(), run, user) }
        })
    }

    /// Closes a private or adopted context: waits for its work and runs its teardown closures.
    /// Calls on what was made in it then give errors, while slices and loans keep their memory.
    pub fn close(self) -> Result<()> {
        api()?.context_close(self.handle())
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Context {}

impl Hash for Context {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Place for Context {
    fn placement(&self) -> Placement<'_> {
        Placement::new(self.handle(), None)
    }
}

/// Pops this thread's latest push when it is dropped. Each thread has its own stack, so the guard
/// cannot leave its thread, nor be held across an `await` in a task that may:
///
/// ```compile_fail,E0277
/// let pushed = davit::Device::cpu()?.push()?;
/// std::thread::spawn(move || drop(pushed));
/// # Ok::<(), davit::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "the context is popped when the guard is dropped"]
pub struct PushGuard(PhantomData<*const ()>);

impl PushGuard {
    pub(crate) fn new(place: sys::davit_place) -> Result<Self> {
        api()?.context_push(place).map(|()| Self(PhantomData))
    }

    /// Pops now. It pops even if it fails, as when other code has left another context current.
    pub fn pop(self) -> Result<()> {
        mem::forget(self);
        api()?.context_pop()
    }
}

impl Drop for PushGuard {
    fn drop(&mut self) {
        let _ = api().and_then(|api| api.context_pop());
    }
}
