# Moves all the arrays of a structure in one batch, which packs the small ones and keeps ties.

# Up to this size the library shares transfers, which outweighs a second copy on the host.
const MOST_BYTES_DOWNLOADED_IN_BATCH = 2^20

converted(::Type{T}, ::Type{F}) where {T,F} = own_type(T) <: RealFloat && F !== Nothing ? F : T

function converted(::Type{T}, ::Type{F}) where {T<:DrawnComplex,F}
    return F <: Union{Float32,Float64} ? Complex{F} : T
end

function stays(x::AbstractArray, device::AbstractDevice)
    source = innermost(x)
    is_pinned = source isa DavitArray && source.memory == Raw.DAVIT_MEMORY_PINNED
    keeps_type = converted(eltype(x), eltype(device)) === eltype(x)
    return keeps_type && !is_pinned && device_of_leaf(x) == device
end

# A stream must be of the destination's context, or of one that all the sources share.
function batch_stream(place::Handle, sources::Vector{Handle})
    stream = stream_for(nothing, place)
    (stream !== NO_HANDLE || isempty(inherited_streams())) && return stream
    is_one_context = allequal(API.context_get_info(source).id for source in sources)
    return is_one_context ? stream_for(nothing, first(sources)) : NO_HANDLE
end

movable(x::AbstractArray) = readable(eltype(x), x)

function arrived(::AbstractArray{T,N}, handle::Handle, ::AbstractDevice{F}) where {T,N,F}
    return fresh(DavitArray{converted(T, F),N}, handle)
end

function transfer!(nodes::Vector{Node}, device::AbstractDevice, type::UInt32, flags::UInt32)
    isempty(nodes) && return nothing
    place, sources = place_for(device), Any[movable(node.value) for node in nodes]
    results = with_views(sources) do views
        handles = API.as_handles(views)
        stream, memory = batch_stream(place, handles), Raw.DAVIT_MEMORY_DEFAULT
        API.tensor_to_batch(handles, place, memory, type, flags | Raw.DAVIT_COPY_ALWAYS, stream)
    end
    for index in eachindex(nodes)
        nodes[index].result = arrived(sources[index], results[index], device)
    end
end

"Sets each node's result to a new `DavitArray` on the device."
function move_dense!(nodes::Vector{Node}, device::AbstractDevice{F}) where {F}
    F === Nothing && return transfer!(nodes, device, Raw.DAVIT_DTYPE_SAME, UInt32(0))
    # The library's flag covers real floats alone.
    is_complex(node) = converted(ComplexF64, F) === Complex{F} && eltype(node.value) <: DrawnComplex
    transfer!(filter(!is_complex, nodes), device, dtype(F), Raw.DAVIT_COPY_FLOATS_ONLY)
    return transfer!(filter(is_complex, nodes), device, dtype(Complex{F}), UInt32(0))
end

"Tells of each array whether another of them has its storage."
function are_tied(arrays::Vector{Any})
    ids = UInt64[innermost(x) isa DavitArray ? storage_id(innermost(x)) : 0 for x in arrays]
    counts = Dict{UInt64,Int}()
    foreach(id -> counts[id] = get(counts, id, 0) + 1, ids)
    return Bool[id != 0 && counts[id] > 1 for id in ids]
end

"Sets each node's result to an `Array`. Those that share memory go on sharing it."
function move_to_arrays!(nodes::Vector{Node}, device::CPUDevice)
    batch = Node[]
    for (node, is_tied) in zip(nodes, are_tied(Any[node.value for node in nodes]))
        x = node.value
        if x isa DavitArray && !is_tied && sizeof(x) > MOST_BYTES_DOWNLOADED_IN_BATCH
            node.result = Array{converted(eltype(x), eltype(device))}(x)
        else
            push!(batch, node)
        end
    end
    move_dense!(batch, device)
    for (node, is_tied) in zip(batch, are_tied(Any[node.result for node in batch]))
        x = node.result::DavitArray
        # No Array can share memory with gaps, or hold elements narrower than a byte.
        ((is_tied && !iscontiguous(x)) || sizeof(eltype(x)) == 0) && continue
        node.result = is_tied ? unsafe_wrap(Array, x) : Array(x)
        release!(x.handle)
    end
end

"The node of a view's parent, if the structure holds that too. The view is then remade around it."
function parent_node(walk::Walk, node::Node)
    node.value isa SubArray && follows_parent(node.value) || return nothing
    found = get(walk.seen, address_of(Any[parent(node.value)], 1), nothing)
    return found !== nothing && is_dense(found.value) ? found : nothing
end

is_changed(node::Union{Node,Nothing}) = node !== nothing && node.result !== nothing

function outcome(node::Node, position::Int)
    child = node.children[position]
    return is_changed(child) ? child.result : node.parts[position]
end

"A set is a leaf, and so has no node until it is given one with a copy as its result."
function copy_sets!(node::Node)
    for (position, part) in enumerate(node.parts)
        part isa Union{Set,BitSet} || continue
        node.children[position] = Node(part, node, position, [], [], false, copy(part))
    end
end

function finish!(walk::Walk, node::Node, device::AbstractDevice, detached::Bool)
    x = node.value
    detached && copy_sets!(node)
    if x isa DavitRNG
        (detached || device_of_leaf(x) != device) && (node.result = clone(x, place_for(device)))
    elseif (source = parent_node(walk, node)) !== nothing
        is_changed(source) && (node.result = rebuild(x, Any[source.result]))
    elseif any(is_changed, node.children)
        node.result = rebuild(x, Any[outcome(node, child) for child in eachindex(node.parts)])
    elseif detached && !is_changed(node)
        node.result = snapshot(x, node.parts)
    end
    return nothing
end

"What a move gave, and the arrays that it allocated."
struct Moved
    value::Any
    allocated::Vector{DavitArray}
end

"If `detached`, the result shares nothing with `x` that its owner might refill."
function move(@nospecialize(x), device::AbstractDevice; detached::Bool = false)
    walk = Walk(x)
    isempty(walk.nodes) && return Moved(x, DavitArray[])
    dense = filter(node -> is_dense(node.value) && parent_node(walk, node) === nothing, walk.nodes)
    moving = filter(node -> detached || !stays(node.value, device), dense)
    isempty(moving) || (device isa CPUDevice ? move_to_arrays! : move_dense!)(moving, device)
    foreach(node -> finish!(walk, node, device, detached), walk.nodes)
    allocated = DavitArray[node.result for node in moving if node.result isa DavitArray]
    value = is_changed(last(walk.nodes)) ? last(walk.nodes).result : x
    return Moved(value, allocated)
end

(device::AbstractDevice)(@nospecialize(x)) = move(x, device).value

function (device::CUDADevice{F})(x::Union{Array{T,N},DavitArray{T,N}}) where {F,T<:Convertible,N}
    return move(x, device).value::DavitArray{converted(T, F),N}
end
