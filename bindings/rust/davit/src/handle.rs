use crate::{api, sys};
use std::{fmt, mem};

/// A handle that is released when it is dropped.
pub(crate) struct Handle(sys::davit_handle);

impl Handle {
    pub(crate) fn new(raw: sys::davit_handle) -> Self {
        Self(raw)
    }

    #[inline]
    pub(crate) fn raw(&self) -> sys::davit_handle {
        self.0
    }

    /// Gives the handle up, for a call that consumes it.
    pub(crate) fn take(&mut self) -> sys::davit_handle {
        mem::take(&mut self.0)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.0 != 0 {
            // This fails only if closing the context has ended the handle already.
            let _ = api().and_then(|api| api.release(self.0));
        }
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}
