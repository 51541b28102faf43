# Moves all the arrays of a structure in one batch, which packs the small ones and keeps ties.

# Up to this size the library shares transfers, which outweighs a second copy on the host.
const MOST_BYTES_DOWNLOADED_IN_BATCH = 2^20

converted(::Type{T}, ::Type{F}) where {T,F} = own_type(T) <: RealFloat && F !== Nothing ? F : T

function converted(::Type{T}, ::Type{F}) where {T<:DrawnComplex,F}
    return F <: Union{Float32,Float64} ? Complex{F} : T
end

function stays(x::AbstractArray, device::AbstractDevice, memory::Symbol)
    source = innermost(x)
    kind = source isa DavitArray ? memory_kind(source) : nothing
    wanted = device isa CPUDevice ? :host : memory
    is_wanted = memory === :default ? kind !== :pinned : kind === wanted
    keeps_type = converted(eltype(x), eltype(device)) === eltype(x)
    return keeps_type && is_wanted && device_of_leaf(x) == device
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

function transfer!(nodes::Vector{Node}, device::AbstractDevice, memory::Symbol, type, flags)
    isempty(nodes) && return nothing
    place, sources = place_for(device), Any[movable(node.value) for node in nodes]
    results = with_views(sources) do views
        handles = API.as_handles(views)
        stream, kind = batch_stream(place, handles), memory_constant(memory)
        API.tensor_to_batch(handles, place, kind, type, flags | Raw.DAVIT_COPY_ALWAYS, stream)
    end
    for index in eachindex(nodes)
        nodes[index].result = arrived(sources[index], results[index], device)
    end
end

"Sets each node's result to a new `DavitArray` on the device."
function move_dense!(nodes::Vector{Node}, device::AbstractDevice{F}, memory::Symbol) where {F}
    F === Nothing && return transfer!(nodes, device, memory, Raw.DAVIT_DTYPE_SAME, UInt32(0))
    # The library's flag covers real floats alone.
    is_complex(node) = converted(ComplexF64, F) === Complex{F} && eltype(node.value) <: DrawnComplex
    transfer!(filter(!is_complex, nodes), device, memory, dtype(F), Raw.DAVIT_COPY_FLOATS_ONLY)
    return transfer!(filter(is_complex, nodes), device, memory, dtype(Complex{F}), UInt32(0))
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
    move_dense!(batch, device, :default)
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
        node.children[position] = Node(part, node, position, Any[], nothing)
        node.children[position].result = copy(part)
    end
end

"One move's settings, and what it has made so far."
struct Move
    # Whether the result is to share nothing with the source that its owner might refill.
    detached::Bool
    memory::Symbol
    # By source, so that an array which an Adapt rule reaches too is moved once.
    results::IdDict{Any,Any}
    allocated::Vector{DavitArray}
end

Move(detached::Bool, memory::Symbol) = Move(detached, memory, IdDict(), DavitArray[])

function finish!(walk::Walk, node::Node, device::AbstractDevice, move::Move)
    x, (; detached) = node.value, move
    detached && copy_sets!(node)
    if x isa DavitRNG
        (detached || device_of_leaf(x) != device) && (node.result = clone(x, place_for(device)))
    elseif node.rule === :adapt
        node.result = task_local_storage(() -> apply_adapt_rule(device, x), Move, move)
    elseif (source = parent_node(walk, node)) !== nothing
        is_changed(source) && (node.result = rebuild(x, Any[source.result]))
    elseif any(is_changed, node.children)
        parts = Any[outcome(node, child) for child in eachindex(node.parts)]
        node.result = node.rule isa Tuple ? last(node.rule)(parts) : rebuild(x, parts)
    elseif detached && !is_changed(node) && node.rule === nothing
        node.result = snapshot(x, node.parts)
    end
    return nothing
end

"What a move gave, and the arrays that it allocated."
struct Moved
    value::Any
    allocated::Vector{DavitArray}
end

function carry_out!(move::Move, walk::Walk, device::AbstractDevice)
    dense = filter(node -> is_dense(node.value) && parent_node(walk, node) === nothing, walk.nodes)
    moving = filter(node -> move.detached || !stays(node.value, device, move.memory), dense)
    if device isa CPUDevice && move.memory === :default
        isempty(moving) || move_to_arrays!(moving, device)
    else
        move_dense!(moving, device, move.memory)
    end
    append!(move.allocated, node.result for node in moving if node.result isa DavitArray)
    if walk.is_for_rule || any(node -> node.rule === :adapt, walk.nodes)
        foreach(node -> move.results[node.value] = node.result, moving)
    end
    foreach(node -> finish!(walk, node, device, move), walk.nodes)
    return outcome(walk.root, 1)
end

function move(@nospecialize(x), device::AbstractDevice; detached::Bool = false, memory = :default)
    move = Move(detached, memory)
    return Moved(carry_out!(move, Walk(x, device), device), move.allocated)
end

"Moves what an Adapt rule asks for, as part of the move that called the rule, if one did."
function move_for_rule(@nospecialize(x), device::AbstractDevice)
    move = get(() -> Move(false, :default), task_local_storage(), Move)::Move
    haskey(move.results, x) && return move.results[x]
    return carry_out!(move, Walk(x, device; is_for_rule = true), device)
end

"""
    to(x, device; memory = :default, copy = false)

Moves an array or a structure, as `device(x)` does. With a kind of `memory`, such as `:pinned`,
every array becomes a `DavitArray` of that kind. On the CPU every kind is host memory, so `:device`
gives arrays that compute the same bits on every machine. With `copy`, even what is in place is
copied.
"""
function to(@nospecialize(x), device::AbstractDevice; memory::Symbol = :default, copy::Bool = false)
    memory_constant(memory)
    return move(x, device; detached = copy, memory).value
end

(device::AbstractDevice)(@nospecialize(x)) = move(x, device).value

function (device::CUDADevice{F})(x::Union{Array{T,N},DavitArray{T,N}}) where {F,T<:Convertible,N}
    return move(x, device).value::DavitArray{converted(T, F),N}
end
