# Passes Julia's values to a formula, and brings those that lie elsewhere to where it runs.

"Where a formula runs, and the kind of memory that its results get."
struct Site
    place::Handle
    is_gpu::Bool
    # Whether the caller chose it, so that even another GPU's arrays are brought over.
    is_named::Bool
    memory::Symbol
end

Site(place::Handle, is_named::Bool) =
    Site(place, device_holding(place) isa CUDADevice, is_named, :default)

is_array(@nospecialize(x)) = x isa DavitArray || x isa AbstractArray

site_of(x::AbstractArray) = innermost(x) isa DavitArray ? site_of(innermost(x)) : nothing

function site_of(x::DavitArray)
    is_on_gpu(x) && return Site(x.handle, true, false, memory_kind(x))
    return x.memory == Raw.DAVIT_MEMORY_HOST ? Site(x.handle, false, false, :default) : nothing
end

"The site for some arguments: `device`, else with an array or a generator, else the task's device."
function site_for(values::Vector{Any}, device = nothing)
    device === nothing || return Site(place_for(device), true)
    host, has_array = nothing, false
    for value in values
        is_array(value) || continue
        site, has_array = site_of(value)::Union{Site,Nothing}, true
        site === nothing || (site.is_gpu ? (return site) : (host = something(host, site)))
    end
    host === nothing || return host
    for rng in values
        rng isa DavitRNG && rng.has_home && (rng.is_on_gpu || !has_array) || continue
        return Site(rng.handle, rng.is_on_gpu, false, :default)
    end
    return has_array ? Site(handle_of(CPUDevice()), false, false, :default) :
           Site(current_place(), false)
end

function new_array(site::Site, @nospecialize(T), dims::Vector{Int})
    return allocate(Base.inferencebarrier(DavitArray{T,length(dims)}), site, reverse(dims))
end

function allocate(::Type{A}, site::Site, shape::Vector{Int}) where {A<:DavitArray}
    stream, memory = stream_for(nothing, site.place), memory_constant(site.memory)
    handle = API.tensor_create(site.place, memory, dtype(eltype(A)), shape, stream)
    return fresh(A, handle)
end

is_same_context(a::Handle, b::Handle) = API.context_get_info(a).id == API.context_get_info(b).id

function lies_at(site::Site, x::DavitArray, is_borrowed::Bool)
    is_on_gpu(x) == site.is_gpu || return false
    return !(site.is_named || is_borrowed) || is_same_context(x.handle, site.place)
end

"What one call has made or borrowed."
struct Call
    site::Site
    held::Vector{Any}
    temporaries::Vector{Handle}
    generators::Vector{DavitRNG}
    # Each out that lies elsewhere, with the array that stands in for it.
    stand_ins::Vector{Pair{Any,Any}}
end

function calling(f, site::Site)
    call = Call(site, Any[], Handle[], DavitRNG[], Pair{Any,Any}[])
    GC.@preserve call try
        return f(call)
    finally
        foreach(end_library_use!, call.generators)
        foreach(release!, call.temporaries)
    end
end

temporary!(call::Call, x::DavitArray) = (push!(call.temporaries, x.handle); x)

function view_for!(call::Call, x::AbstractArray)
    push!(call.held, x)
    return x isa DavitArray ? x : temporary!(call, shared_view(x, false))
end

function tensor_for!(call::Call, x::AbstractArray)
    y = view_for!(call, can_wrap(x) ? x : innermost(x) isa DavitArray ? strided(x) : Array(x))
    lies_at(call.site, y, !(innermost(x) isa DavitArray)) && return y.handle
    return temporary!(call, DavitArray(y; device = call.site.place)).handle
end

out_for!(::Call, ::Nothing) = NO_HANDLE

function out_for!(call::Call, x::AbstractArray)
    if can_wrap(x)
        y = view_for!(call, x)
        lies_at(call.site, y, !(innermost(x) isa DavitArray)) && return y.handle
    end
    y = temporary!(call, new_array(call.site, eltype(x), Int[size(x)...]))
    push!(call.stand_ins, x => y)
    return y.handle
end

copy_outs_back!(call::Call) = foreach(((out, y),) -> copyto!(out, y), call.stand_ins)

"A number that takes the type of the arrays that it meets."
struct Adaptive
    value::Union{Int64,Float64}
end

"An argument of a text: `Int`s and `Float64`s adapt, as its literals do, and other types are kept."
adaptive(x) = x
adaptive(x::Real) = is_element(typeof(x)) ? x : Adaptive(Float64(x))
adaptive(x::Integer) = is_element(typeof(x)) ? x : Adaptive(Int64(x))
adaptive(x::Union{Int64,Float64}) = Adaptive(x)

function c_operand(name::Union{Symbol,Nothing}, kind, type, handle::Handle, integer, real)
    # A Symbol's text is never freed.
    text = name === nothing ? Cstring(C_NULL) : Base.unsafe_convert(Cstring, name)
    size = sizeof(Raw.davit_operand)
    return Raw.davit_operand(size, text, kind, type, handle_value(handle), integer, real)
end

c_operand(name, handle::Handle) = c_operand(name, Raw.DAVIT_OPERAND_HANDLE, 0, handle, 0, 0)

function c_operand(name, x::Integer, type::UInt32)
    return c_operand(name, Raw.DAVIT_OPERAND_INTEGER, type, NO_HANDLE, x % Int64, 0)
end

function c_operand(name, x::AbstractFloat, type::UInt32)
    return c_operand(name, Raw.DAVIT_OPERAND_REAL, type, NO_HANDLE, 0, Float64(x))
end

operand_for!(call::Call, name, x::AbstractArray) = c_operand(name, tensor_for!(call, x)::Handle)
operand_for!(::Call, name, x::Adaptive) = c_operand(name, x.value, Raw.DAVIT_DTYPE_SAME)

function operand_for!(call::Call, name, rng::DavitRNG)
    handle = begin_library_use!(rng)
    push!(call.generators, rng)
    return c_operand(name, handle)
end

function operand_for!(::Call, name, x)
    is_element(typeof(x)) && return c_operand(name, x, dtype(typeof(x)))
    throw(ArgumentError("$(something(name, "a parameter")) is a $(typeof(x)), but must be a real \
                         number, an array or a DavitRNG"))
end

"The size of a whole, and the index in it of a block's first element."
const Shard = Tuple{Tuple{Vararg{Integer}},Tuple{Vararg{Integer}}}

"A pointer to the library's form of a shard, which lasts as long as `held` does."
shard_for!(held::Vector{Any}, ::Nothing) = Ptr{Raw.davit_shard}(0)

function shard_for!(held::Vector{Any}, (whole, first)::Shard)
    length(whole) == length(first) ||
        throw(DimensionMismatch("a shard of the size $whole cannot start at $first"))
    shape, origin = c_order(whole), c_order(first .- 1)
    rank = length(whole)
    shard = [Raw.davit_shard(; shape = pointer(shape), origin = pointer(origin), rank)]
    push!(held, shape, origin, shard)
    return pointer(shard)
end

"The library's form of a call. `dims` is the formula's size, or `nothing` to have it follow."
function c_call!(call::Call, names::Vector{Symbol}, values::Vector{Any}, outs, dims, shard)
    operands = Raw.davit_operand[operand_for!(call, names[i], values[i]) for i in eachindex(values)]
    tensors = UInt64[handle_value(out_for!(call, out)::Handle) for out in outs::Vector{Any}]
    # One more, so that a shape of no axes has an address.
    shape = dims === nothing ? Int64[] : push!(reverse(dims::Vector{Int}), 0)
    stream = stream_for(nothing, call.site.place)
    push!(call.held, operands, tensors, shape, stream)
    return Raw.davit_formula_call(
        sizeof(Raw.davit_formula_call),
        pointer(operands),
        length(operands),
        pointer(tensors),
        length(tensors),
        dims === nothing ? C_NULL : pointer(shape),
        max(length(shape) - 1, 0),
        shard_for!(call.held, shard),
        handle_value(call.site.place),
        handle_value(stream),
    )
end
