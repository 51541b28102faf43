holds_arrays(::Nothing) = false
holds_arrays(node::Node) = is_placed(node.value) || any(holds_arrays, node.children)

"The pairs of arrays and generators that are at the same place in two structures."
function paired_leaves!(pairs::Vector{Pair{Any,Any}}, seen::Set, to, from, parent, position::Int)
    to === nothing && from === nothing && return pairs
    mismatch(what) = throw(DimensionMismatch("the structures differ $what at \
                                              $(path_to(parent, position))"))
    if to === nothing || from === nothing
        return holds_arrays(something(to, from)) ? mismatch("in kind") : pairs
    end
    (to, from) in seen && return pairs
    push!(seen, (to, from))
    if is_placed(to.value) || is_placed(from.value)
        is_dense(to.value) && is_dense(from.value) || typeof(to.value) == typeof(from.value) ||
            mismatch("in kind")
        to.value isa DavitRNG || size(to.value) == size(from.value) || mismatch("in size")
        return push!(pairs, to.value => from.value)
    end
    places = Dict(name => index for (index, name) in enumerate(part_names(from)))
    names = part_names(to)
    issetequal(names, keys(places)) || mismatch("in their parts")
    for (index, name) in enumerate(names)
        paired_leaves!(pairs, seen, to.children[index], from.children[places[name]], to, index)
    end
    return pairs
end

function part_names(node::Node)
    is_named = node.value isa NamedTuple || (node.value isa AbstractDict && is_table(node.value))
    return is_named ? collect(keys(node.value)) : eachindex(node.parts)
end

"""
    copy_batch!(destination, source; async = false)

Copies each array of a structure into the one at the same place in `destination`, which is returned.
Small ones share transfers. Generators take their counterparts' states, and nothing else changes. If
the structures or the arrays' sizes differ, it throws before it writes.

With `async`, a copy between pinned and GPU memory may still be running, as after
[`copy_async!`](@ref).
"""
function copy_batch!(@nospecialize(destination), @nospecialize(source); async::Bool = false)
    to, from = Walk(destination).root, Walk(source).root
    pairs = paired_leaves!(Pair{Any,Any}[], Set(), only(to.children), only(from.children), to, 1)
    arrays = filter(pair -> !(first(pair) isa DavitRNG), pairs)
    foreach(((a, b),) -> check_converts(eltype(b), eltype(a)), arrays)
    sides = Any[Any[wrappable(a) for (a, _) in arrays]; Any[movable(b) for (_, b) in arrays]]
    isempty(arrays) || with_views(sides) do views
        handles, count = API.as_handles(views), length(arrays)
        gpu = something(findfirst(is_on_gpu, views), 1)
        flags = flag_if(async, Raw.DAVIT_COPY_NON_BLOCKING)
        stream = stream_for(nothing, handles[gpu])
        API.tensor_copy_batch(handles[1:count], handles[count+1:end], flags, stream)
    end
    foreach(((a, b),) -> a isa DavitRNG && copy!(a, b), pairs)
    return destination
end
