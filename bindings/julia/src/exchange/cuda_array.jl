# The CUDA array interface. Its keys keep their meaning: C's axis order, and strides in bytes.

"""
    CudaArrayExport

A loan from [`to_cuda_array`](@ref). Its `interface` is valid until it is closed or collected.
"""
struct CudaArrayExport <: Resource
    handle::Handle
    interface::NamedTuple
end

"Ends the loan. Davit's later work follows all that the interface's stream now holds."
Base.close(loan::CudaArrayExport) = loan.handle.is_owned ? end_loan(loan.handle) : nothing

"""
    to_cuda_array(x; stream) -> CudaArrayExport
    to_cuda_array(f, x; stream)

Describes an array in version 3 of the CUDA array interface, as a named tuple of its keys. The
interface has no owner, so keep the result while it is in use; or use it only inside `f(interface)`.
"""
function to_cuda_array(x::AnyDavitArray; stream::Union{Stream,Nothing} = nothing)
    array, loan = with_view(y -> API.cuda_array_export(y.handle, stream_for(stream, y.handle)), x)
    interface = (
        shape = array.shape[1:array.rank],
        strides = array.has_strides == 0 ? nothing : array.strides[1:array.rank],
        typestr = unsafe_string(array.typestr),
        data = (UInt(array.data), array.is_read_only != 0),
        stream = array.has_stream == 0 ? nothing : UInt(array.stream),
        version = Int(array.version),
    )
    return CudaArrayExport(loan, interface)
end

function to_cuda_array(f, x::AnyDavitArray; options...)
    loan = to_cuda_array(x; options...)
    try
        return f(loan.interface)
    finally
        close(loan)
    end
end

optional_key(interface::NamedTuple, key::Symbol) = get(interface, key, nothing)

function optional_key(interface::AbstractDict, key::Symbol)
    return get(interface, keytype(interface) === Symbol ? key : String(key), nothing)
end

function required_key(interface, key::Symbol)
    value = optional_key(interface, key)
    return value === nothing ? throw(ArgumentError("the interface has no $key")) : value
end

padded(values) = ntuple(i -> Int64(get(values, i, 0)), Val(Int(Raw.DAVIT_MAX_RANK)))

"""
    from_cuda_array(interface; owner, contiguous = false, lasting_stream = false, device)

Imports, with no copy, the array that a named tuple or dictionary of the interface's keys describes.
`owner` is kept alive while the memory is in use. `contiguous` refuses a strided array.
`lasting_stream` promises that the interface's stream lives as long as the owner.
"""
function from_cuda_array(
    interface::Union{NamedTuple,AbstractDict};
    owner,
    contiguous::Bool = false,
    lasting_stream::Bool = false,
    device = nothing,
)
    shape, strides = Int64[required_key(interface, :shape)...], optional_key(interface, :strides)
    strides === nothing || length(strides) == length(shape) ||
        throw(DimensionMismatch("the interface has the shape $shape but the strides $strides"))
    address, is_read_only = required_key(interface, :data)
    typestr, stream = String(required_key(interface, :typestr)), optional_key(interface, :stream)
    flags = flag_if(contiguous, Raw.DAVIT_CUDA_ARRAY_CONTIGUOUS)
    flags |= flag_if(lasting_stream, Raw.DAVIT_CUDA_ARRAY_LASTING_STREAM)
    place = device === nothing ? NO_HANDLE : place_for(device)
    array = Raw.davit_cuda_array(;
        data = Ptr{Cvoid}(UInt(address)),
        typestr = Base.unsafe_convert(Cstring, typestr),
        stream = Ptr{Cvoid}(UInt(something(stream, 0))),
        version = required_key(interface, :version),
        rank = length(shape),
        is_read_only,
        has_strides = strides !== nothing,
        has_stream = stream !== nothing,
        has_mask = optional_key(interface, :mask) !== nothing,
        shape = padded(shape),
        strides = padded(Int64[something(strides, ())...]),
    )
    handle = GC.@preserve typestr keeping_alive(owner) do release, user
        API.cuda_array_import(array, place, flags, release, user)
    end
    return DavitArray(handle)
end
