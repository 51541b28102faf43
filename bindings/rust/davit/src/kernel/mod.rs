//! Your own CUDA kernels, run on Davit's tensors. On the CPU these calls give
//! [`Code::Unsupported`](crate::Code::Unsupported).
//!
//! ```no_run
//! use davit::kernel::{Module, arguments};
//! use davit::{Device, Tensor};
//!
//! const SOURCE: &str = r#"
//!     __global__ void scale(float *x, long long count, float factor) {
//!       long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;
//!       if (i < count) x[i] *= factor;
//!     }"#;
//!
//! let gpu = Device::gpu(0)?;
//! let scale = Module::compile(gpu, SOURCE)?.kernel("scale")?;
//! let mut x = Tensor::full(gpu, [1000], 1.5_f32)?;
//! let count = x.len();
//! // SAFETY: the kernel takes these types, and stays within `count` elements.
//! unsafe { scale.launch(scale.shape_for(count)?, arguments![&mut x, count, 2.0_f32]) }?;
//! assert_eq!(x.to_vec()?, [3.0; 1000]);
//! # Ok::<(), davit::Error>(())
//! ```

mod argument;
mod launch;
mod module;

#[doc(inline)]
pub use crate::__arguments as arguments;
pub use crate::checked::KernelInfo;
pub use argument::Argument;
pub use launch::{Kernel, LaunchShape};
pub use module::{Module, Source};
