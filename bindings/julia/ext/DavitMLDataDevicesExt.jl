module DavitMLDataDevicesExt

using Davit: Davit, DavitArray, DavitRNG, DavitSparseArray
using MLDataDevices: MLDataDevices, AbstractDevice, AbstractGPUDevice, Adapt, CPUDevice, Internal
using Random: Random

"A Davit GPU, as one of MLDataDevices'. `MLDataDevices.AbstractDevice(device)` makes one."
struct DavitDevice{T} <: AbstractGPUDevice
    device::Davit.CUDADevice{T}
end

MLDataDevices.AbstractDevice(device::Davit.CUDADevice) = DavitDevice(device)

function MLDataDevices.AbstractDevice(::Davit.CPUDevice{T}) where {T}
    return CPUDevice{T === Nothing ? Missing : T}()
end

Base.convert(::Type{AbstractDevice}, device::Davit.AbstractDevice) = AbstractDevice(device)

davit_device(device::DavitDevice) = device.device
davit_device(::CPUDevice{T}) where {T} = Davit.cpu_device(T <: AbstractFloat ? T : nothing)

Base.:(==)(a::DavitDevice, b::DavitDevice) = a.device == b.device
Base.hash(device::DavitDevice, seed::UInt) = hash(device.device, seed)
Base.eltype(::DavitDevice{T}) where {T} = T
Base.show(io::IO, device::DavitDevice) = print(io, "DavitDevice(", device.device, ")")
Base.show(io::IO, ::MIME"text/plain", device::DavitDevice) = show(io, device)

MLDataDevices.with_eltype(device::DavitDevice, T) = DavitDevice(Davit.with_eltype(device.device, T))
MLDataDevices.loaded(::Union{DavitDevice,Type{<:DavitDevice},Davit.AbstractDevice}) = true
MLDataDevices.functional(::Type{<:DavitDevice}) = Davit.functional()
MLDataDevices.functional(device::DavitDevice) = Davit.functional(device.device)
MLDataDevices.functional(device::Davit.AbstractDevice) = Davit.functional(device)
MLDataDevices.default_device_rng(device::DavitDevice) = Davit.default_device_rng(device.device)
MLDataDevices.default_device_rng(device::Davit.AbstractDevice) = Davit.default_device_rng(device)

function MLDataDevices.set_device!(::Type{<:DavitDevice}, index::Integer)
    Davit.set_device!(Davit.CUDADevice, index)
    return nothing
end

function MLDataDevices.set_device!(::Type{<:DavitDevice}, ::Nothing, rank::Integer)
    Davit.set_device!(Davit.CUDADevice, nothing, rank)
    return nothing
end

Internal.get_device_name(::Union{DavitDevice,Type{<:DavitDevice}}) = "Davit"
Internal.get_triggerpkg_name(::Union{DavitDevice,Type{<:DavitDevice}}) = "Davit"
Internal.get_device_id(device::DavitDevice) = device.device.index

Internal.get_device(x::DavitArray) = AbstractDevice(Davit.get_device(x))
Internal.get_device(x::DavitSparseArray) = Internal.get_device(x.values)
Internal.get_device(rng::DavitRNG) = rng.is_on_gpu ? AbstractDevice(Davit.get_device(rng)) : nothing

type_of(::DavitDevice) = DavitDevice
type_of(::CPUDevice) = CPUDevice
type_of(::Nothing) = Nothing

for T in (DavitArray, DavitSparseArray, DavitRNG)
    @eval Internal.get_device_type(x::$T) = type_of(Internal.get_device(x))
end

function Internal.unsafe_free_internal!(::Type{DavitDevice}, x::AbstractArray)
    return Davit.unsafe_free!(x)
end

# As a whole, so that small arrays share transfers and ties are kept.
(device::DavitDevice)(x) = device.device(x)
(device::DavitDevice)(::Random.TaskLocalRNG) = MLDataDevices.default_device_rng(device)

Adapt.adapt_storage(device::DavitDevice, x::AbstractArray) = Adapt.adapt_storage(device.device, x)
Adapt.adapt_storage(device::CPUDevice, x::DavitSparseArray) = davit_device(device)(x)

for Device in (DavitDevice, CPUDevice)
    @eval Adapt.adapt_storage(device::$Device, rng::DavitRNG) = davit_device(device)(rng)
end

function Davit.is_marked_leaf(::Val{:MLDataDevices}, @nospecialize(x))
    return which(MLDataDevices.isleaf, Tuple{typeof(x)}).module !== MLDataDevices &&
           MLDataDevices.isleaf(x)::Bool
end

end
