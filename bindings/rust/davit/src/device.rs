use crate::checked::Selection;
use crate::error::signed;
use crate::{Context, DeviceInfo, Error, Place, Placement, PushGuard, Result, api, sys};
use std::fmt;
use std::str::FromStr;

/// A CPU or GPU. Looking at one creates no context.
///
/// ```
/// use davit::Device;
///
/// for device in Device::all()? {
///     println!("{device}: {}", device.info()?.name);
/// }
/// assert_eq!("CPU".parse::<Device>()?, Device::cpu()?);
/// # Ok::<(), davit::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Device(pub(crate) sys::davit_device);

/// Devices to choose among.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// The GPUs if one works, and else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// GPUs of any maker.
    Gpu,
    /// NVIDIA's GPUs.
    Cuda,
}

impl Family {
    fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
            Self::Cuda => "cuda",
        })
    }

    fn select(self, selection: Selection, number: usize) -> Result<Device> {
        api()?.device_select(self.name(), selection, signed("the number", number)?).map(Device)
    }
}

fn list(family: Option<&str>, flags: u32) -> Result<Vec<Device>> {
    Ok(api()?.device_list(family, flags)?.into_iter().map(Device).collect())
}

impl Device {
    /// The CPU. This opens no GPU driver.
    pub fn cpu() -> Result<Self> {
        Family::Cpu.select(Selection::Index, 0)
    }

    /// GPU `index`, from 0.
    pub fn gpu(index: usize) -> Result<Self> {
        Family::Gpu.select(Selection::Index, index)
    }

    /// Finds a device by text: "cpu", "cuda:1", "gpu", "auto", a name, label, UUID or PCI id.
    pub fn find(text: &str) -> Result<Self> {
        api()?.device_find(text).map(Self)
    }

    /// The device of a place.
    pub fn of(place: impl Place) -> Result<Self> {
        api()?.device_of(place.placement().handle).map(Self)
    }

    /// Every device, the CPU first.
    pub fn all() -> Result<Vec<Self>> {
        list(None, 0)
    }

    /// A family's devices.
    pub fn list(family: Family) -> Result<Vec<Self>> {
        list(family.name(), 0)
    }

    /// Those of a family that have no [`Claim`].
    pub fn unclaimed(family: Family) -> Result<Vec<Self>> {
        list(family.name(), sys::DAVIT_LIST_UNCLAIMED)
    }

    /// Those on which Davit has a context open. This opens no driver.
    pub fn in_use() -> Result<Vec<Self>> {
        list(None, sys::DAVIT_LIST_IN_USE)
    }

    /// The working device with the most arithmetic throughput.
    pub fn fastest(family: Family) -> Result<Self> {
        family.select(Selection::Fastest, 0)
    }

    /// Device `rank` modulo the number of devices.
    pub fn for_rank(family: Family, rank: usize) -> Result<Self> {
        family.select(Selection::Rank, rank)
    }

    /// The same, for the local rank that torchrun, MPI or Slurm has set.
    pub fn for_local_rank(family: Family) -> Result<Self> {
        family.select(Selection::LocalRank, 0)
    }

    /// The one set for the process, else the one that `DAVIT_DEVICE` names, else the GPU that
    /// another library has made current on this thread, else the fastest, else the CPU.
    pub fn default_device() -> Result<Self> {
        Ok(Self::default_with_reason()?.0)
    }

    /// The default device and why it is that one. After a fall-back, that is why no GPU would do.
    pub fn default_with_reason() -> Result<(Self, String)> {
        let (device, reason) = api()?.device_get_default()?;
        Ok((Self(device), reason))
    }

    /// Sets or clears the default device of the process.
    pub fn set_default(device: Option<Self>) -> Result<()> {
        api()?.device_set_default(device.map_or(0, Self::handle))
    }

    /// Claims the first working device that is not yet claimed.
    pub fn claim_next(family: Family) -> Result<Claim> {
        family.select(Selection::AndClaim, 0).map(Claim)
    }

    /// Claims this device. It fails if the device is claimed already.
    pub fn claim(self) -> Result<Claim> {
        api()?.device_claim(self.0).map(|()| Claim(self))
    }

    /// Its names, sizes and limits.
    pub fn info(self) -> Result<DeviceInfo> {
        api()?.device_get_info(self.0)
    }

    /// The size of its memory.
    pub fn total_bytes(self) -> Result<u64> {
        Ok(self.info()?.total_bytes as u64)
    }

    /// The free memory of the whole device, or `None` if only a new context could tell.
    pub fn free_bytes(self) -> Result<Option<u64>> {
        Ok(api()?.device_get_free_bytes(self.0)?.try_into().ok())
    }

    /// Reads a driver attribute by its number, a `CUdevice_attribute`.
    pub fn attribute(self, attribute: i32) -> Result<i64> {
        api()?.device_get_attribute(self.0, attribute)
    }

    /// Whether it can reach another device's memory directly.
    pub fn can_access(self, peer: Self) -> Result<bool> {
        Ok(api()?.device_can_access(self.0, peer.0)? != 0)
    }

    /// Its primary context, which other CUDA libraries share, started if need be.
    pub fn context(self) -> Result<Context> {
        Context::of(self)
    }

    /// Pushes its primary context, as [`Context::push`] does.
    pub fn push(self) -> Result<PushGuard> {
        PushGuard::new(self.0)
    }

    /// Waits for all work in its primary context.
    pub fn synchronize(self) -> Result<()> {
        api()?.synchronize(self.0)
    }

    /// The handle that C uses.
    pub fn handle(self) -> sys::davit_device {
        self.0
    }
}

impl Place for Device {
    fn placement(&self) -> Placement<'_> {
        Placement::new(self.0, None)
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::find(text)
    }
}

/// The shortest text that finds it: "cpu", "cuda:1".
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.info().map_or_else(|_| format!("device {:#x}", self.0), |info| info.id))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Marks a device as taken until it is dropped. Claims are advice within this process, and block no
/// use.
#[derive(Debug)]
#[must_use = "the claim ends when it is dropped"]
pub struct Claim(Device);

impl Claim {
    /// The device that is claimed.
    pub fn device(&self) -> Device {
        self.0
    }
}

impl Place for Claim {
    fn placement(&self) -> Placement<'_> {
        self.0.placement()
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = api().and_then(|api| api.device_unclaim(self.0.handle()));
    }
}
