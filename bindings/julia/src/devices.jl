"""
    AbstractDevice{T}

A CPU or GPU. Calling one moves an array, or a whole structure, to it: `model |> device`. Floats are
converted to `T` on the way unless that is `Nothing`. Devices are equal whatever their `T`.
"""
abstract type AbstractDevice{T} end

"The CPU. Moving to it gives ordinary `Array`s."
struct CPUDevice{T} <: AbstractDevice{T} end

"`CUDADevice(index)` is that NVIDIA GPU, counting from 1. Moving to it gives `DavitArray`s."
struct CUDADevice{T} <: AbstractDevice{T}
    index::Int
end

CPUDevice() = CPUDevice{Nothing}()
CUDADevice(index::Integer) = CUDADevice{Nothing}(index)

backend_name(::Type{<:CPUDevice}) = "cpu"
backend_name(::Type{<:CUDADevice}) = "cuda"
device_type(::CPUDevice) = CPUDevice
device_type(::CUDADevice) = CUDADevice
device_index(::CPUDevice) = 1
device_index(device::CUDADevice) = device.index
device_key(device::AbstractDevice) = (backend_name(typeof(device)), device_index(device))

Base.:(==)(a::AbstractDevice, b::AbstractDevice) = device_key(a) == device_key(b)
Base.hash(device::AbstractDevice, seed::UInt) = hash(device_key(device), seed)
Base.broadcastable(device::AbstractDevice) = Ref(device)
Base.eltype(::AbstractDevice{T}) where {T} = T

function Base.show(io::IO, device::AbstractDevice{T}) where {T}
    print(io, nameof(typeof(device)), T === Nothing ? "" : "{$T}")
    return print(io, "(", device isa CPUDevice ? "" : device.index, ")")
end

function Base.show(io::IO, ::MIME"text/plain", device::AbstractDevice)
    return print(io, device, ": ", properties(device).label)
end

function select_by_index(backend::String, index::Int)
    try
        return API.device_select(backend, Raw.DAVIT_SELECT_INDEX, index - 1)
    catch error
        # The library's message would count from 0.
        has_code(error, :out_of_range) || rethrow()
        count = length(API.device_list(backend, 0))
        throw(ArgumentError("there is no $backend device $index: they are numbered 1 to $count"))
    end
end

handle_of(device::AbstractDevice) = select_by_index(device_key(device)...)

function device_named_by(handle::Handle)
    info = API.device_get_info(handle)
    return info.is_gpu == 0 ? CPUDevice() : CUDADevice(info.index + 1)
end

function device_holding(handle::Handle)
    info = API.context_get_info(handle)
    return info.raw == C_NULL ? CPUDevice() : CUDADevice(info.device_index + 1)
end

"""
    with_eltype(device, T)

The same device, but converting floats to `T` as it moves them. `nothing` or `missing` keeps them.
"""
with_eltype(device::AbstractDevice, ::Union{Nothing,Missing}) = with_eltype(device, Nothing)

function with_eltype(device::AbstractDevice, ::Type{T}) where {T}
    own_type(T) <: Union{Nothing,RealFloat} && isconcretetype(T) ||
        throw(ArgumentError("the type is $T, but must be a real float of 8 to 64 bits"))
    return device isa CPUDevice ? CPUDevice{T}() : CUDADevice{T}(device.index)
end

"`cpu_device([T])` is the CPU. With a type, it converts floats to that as it moves them."
cpu_device(T::Union{Type,Nothing,Missing} = nothing) = with_eltype(CPUDevice(), T)

"""
    gpu_device([index], [T]; force = false)

GPU `index`, from 1. With no index: this task's GPU, else the default device. If that is the CPU, it
is given with a warning that says why; with `force`, only a GPU will do, and having none is an
error. With a type, the device converts floats to that as it moves them.
"""
function gpu_device(
    index::Union{Integer,Nothing} = nothing,
    T::Union{Type,Nothing,Missing} = nothing;
    force::Bool = false,
)
    index === nothing || return with_eltype(device_named_by(handle_of(CUDADevice(index))), T)
    current = device()
    current isa CUDADevice && return with_eltype(current, T)
    handle, reason = API.device_get_default()
    default = device_named_by(handle)
    default isa CUDADevice && return with_eltype(default, T)
    force && return with_eltype(device("gpu"), T)
    @warn "Davit is using the CPU: $reason" maxlog = 1
    return cpu_device(T)
end

gpu_device(T::Type; force::Bool = false) = gpu_device(nothing, T; force)

"""
    device()
    device(text)

This task's device (see [`device!`](@ref)), or the one that a text names, such as `"cpu"`, `"auto"`,
a label or a UUID. Text is the same in every language, so `"cuda:0"` is `CUDADevice(1)`.
"""
device(text::AbstractString) = device_named_by(API.device_find(text))

function device()
    scope = current_scope()
    return scope === nothing ? device_named_by(current_place()) : scope.device
end

"""
    devices([family]; unclaimed = false)

Every device, the CPU first, or those of the family `"cpu"`, `"cuda"`, `"gpu"` or `"auto"`.
"""
function devices(family::Union{AbstractString,Nothing} = nothing; unclaimed::Bool = false)
    handles = API.device_list(family, flag_if(unclaimed, Raw.DAVIT_LIST_UNCLAIMED))
    return AbstractDevice[device_named_by(handle) for handle in handles]
end

"""
    set_device!(device)
    set_device!(CUDADevice, index)
    set_device!(CUDADevice, nothing, rank)

Sets the default device of the whole process, and returns it; `nothing` clears it. An index counts
from 1. A rank counts from 0 as in MPI, and is taken modulo the number of devices; the rank `:local`
is the one that the job's launcher set. With `CPUDevice` as the type it only warns.
"""
set_device!(device::Union{AbstractDevice,Nothing}) = (API.device_set_default(device); device)

# As in MLDataDevices, where each rank calls this with whatever type its device has.
function ignore_cpu_setting()
    @warn "There is one CPU device, so choosing among them does nothing. To make it the default, \
           call Davit.set_device!(Davit.cpu_device())." maxlog = 1
    return CPUDevice()
end

function set_device!(type::Type{<:AbstractDevice}, index::Integer)
    type <: CPUDevice && return ignore_cpu_setting()
    return set_device!(device_named_by(select_by_index(backend_name(type), Int(index))))
end

function set_device!(type::Type{<:AbstractDevice}, ::Nothing, rank::Union{Integer,Symbol})
    type <: CPUDevice && return ignore_cpu_setting()
    selection, number = if rank isa Symbol
        constant_for((; var"local" = Raw.DAVIT_SELECT_LOCAL_RANK), rank, "rank"), 0
    else
        Raw.DAVIT_SELECT_RANK, rank
    end
    return set_device!(device_named_by(API.device_select(backend_name(type), selection, number)))
end

"""
    functional([CUDADevice or CPUDevice])
    functional(device)

Whether the library is there and has a working device of that type, or that very device works. It
never throws; [`backends`](@ref) and [`properties`](@ref) give the reasons.
"""
function functional(type::Type{<:AbstractDevice} = CUDADevice)
    return selects_working(backend_name(type), Raw.DAVIT_SELECT_FASTEST, 0)
end

function functional(device::AbstractDevice)
    backend, index = device_key(device)
    return selects_working(backend, Raw.DAVIT_SELECT_INDEX, index - 1)
end

function selects_working(backend::String, selection::Integer, number::Int)
    try
        info = API.device_get_info(API.device_select(backend, selection, number))
        return isempty(API.text_of(info.unusable_reason))
    catch error
        error isa Union{DavitError,LibraryError} || rethrow()
        return false
    end
end

"Each back end's name, versions and number of devices, and the `reason` why it is unavailable."
function backends()
    found = NamedTuple[]
    while true
        try
            push!(found, describe(API.backend_get_info(length(found))))
        catch error
            has_code(error, :out_of_range) ? (return found) : rethrow()
        end
    end
end

"The fixed properties of a device, a kernel or an OpenGL resource, as a named tuple."
function properties(device::AbstractDevice)
    return (; describe(API.device_get_info(device))..., index = device_index(device))
end

"The bytes of memory that a device has."
total_memory(device::AbstractDevice = device()) = API.device_get_info(device).total_bytes

"The bytes free on a whole device, or `missing` if only starting a context there could tell."
function free_memory(device::AbstractDevice = device())
    bytes = API.device_get_free_bytes(device)
    return bytes < 0 ? missing : bytes
end

"A GPU's driver attribute, by its number (a `CUdevice_attribute`)."
attribute(device::AbstractDevice, number::Integer) = API.device_get_attribute(device, number)

"Whether a device can reach another's memory directly."
can_access(device::AbstractDevice, peer::AbstractDevice) = API.device_can_access(device, peer) != 0

"""
    claim!(device)
    claim!([family])

Marks a device as taken within this process until [`unclaim!`](@ref), and returns it. Without a
device it takes the first working one that is not taken.
"""
claim!(device::AbstractDevice) = (API.device_claim(device); device)

function claim!(family::AbstractString = "auto")
    return device_named_by(API.device_select(family, Raw.DAVIT_SELECT_AND_CLAIM, 0))
end

"Withdraws a claim."
unclaim!(device::AbstractDevice) = API.device_unclaim(device)
