# Lays a structure out as a list. A value that is reached twice is listed once, so ties survive, and
# a structure that shares its parts many times over costs only its true size.

const MAX_DEPTH = 1000

mutable struct Node
    const value::Any
    # Where it was first reached.
    const parent::Union{Node,Nothing}
    const position::Int
    const parts::Vector{Any}
    # The node of each part, or nothing for a leaf.
    const children::Vector{Union{Node,Nothing}}
    # What `rule_for` gave.
    const rule::Any
    is_open::Bool
    # What stands for it after a move, or nothing if it stays.
    result::Any
end

function Node(@nospecialize(value), parent, position::Int, parts::Vector{Any}, @nospecialize(rule))
    return Node(value, parent, position, parts, [], rule, true, nothing)
end

struct Walk
    # It only holds the structure.
    root::Node
    # Where it is being moved, if it is. What has an Adapt rule is then left to that rule.
    device::Union{AbstractDevice,Nothing}
    # Whether such a rule has asked for the structure itself to be moved.
    is_for_rule::Bool
    # Children before their parents.
    nodes::Vector{Node}
    # By address, since hashing an immutable value visits all of it. Passing such a value on may
    # copy it, so its address is taken in the vector of parts that holds it.
    seen::Dict{Ptr{Cvoid},Node}
end

function address_of(parts::Vector{Any}, position::Int)
    x = parts[position]
    return ccall(:jl_value_ptr, Ptr{Cvoid}, (Any,), x isa DavitArray ? x.handle : x)
end

"Whether a value is on a device by itself, and not through its children."
is_placed(@nospecialize(x)) = x isa DavitRNG || is_dense(x)

"Whether plain bits hold an array all the same, as a `Fill` is one."
function stands_for_array(@nospecialize(x))
    x isa Union{AbstractArray,Number} && return is_dense(x)::Bool
    for index in 1:nfields(x)
        stands_for_array(getfield(x, index)) && return true
    end
    return false
end

function path_to(parent::Node, position::Int)
    steps = String[]
    # The outermost node only holds the structure.
    while parent.parent !== nothing
        pushfirst!(steps, parent.rule isa Tuple ? "[$position]" : step_to(parent.value, position))
        parent, position = parent.parent, parent.position
    end
    length(steps) > 16 && splice!(steps, 9:length(steps)-8, [" … "])
    return "x" * join(steps)
end

path_to(node::Node) = path_to(node.parent, node.position)

function reach!(walk::Walk, parent::Node, position::Int, depth::Int)
    value = parent.parts[position]
    ((isbits(value) && !stands_for_array(value)) || isleaf(value)::Bool) && return nothing
    address = address_of(parent.parts, position)
    known = get(walk.seen, address, nothing)
    if known !== nothing
        known.is_open || return known
        throw(ArgumentError("the structure has a cycle: $(path_to(parent, position)) is \
                             $(path_to(known))"))
    elseif depth > MAX_DEPTH
        throw(ArgumentError("the structure is nested more than $MAX_DEPTH deep, at \
                             $(path_to(parent, position))"))
    end
    is_whole = is_placed(value)
    is_asked_for = walk.is_for_rule && parent === walk.root
    rule = is_whole || is_asked_for ? nothing : rule_for(value, something(walk.device, CPUDevice()))
    rule === :leaf && return nothing
    is_whole |= rule === :adapt && walk.device !== nothing
    parts = (is_whole ? Any[] : rule isa Tuple ? first(rule) : children(value))::Vector{Any}
    node = walk.seen[address] = Node(value, parent, position, parts, rule)
    for child in eachindex(parts)
        push!(node.children, reach!(walk, node, child, depth + 1))
    end
    node.is_open = false
    push!(walk.nodes, node)
    return node
end

function Walk(@nospecialize(x), device = nothing; is_for_rule::Bool = false)
    root = Node(nothing, nothing, 0, Any[x], nothing)
    walk = Walk(root, device, is_for_rule, Node[], Dict{Ptr{Cvoid},Node}())
    push!(root.children, reach!(walk, root, 1, 1))
    return walk
end

device_of_leaf(rng::DavitRNG) = device_holding(rng.handle)

function device_of_leaf(x::AbstractArray)
    source = innermost(x)
    return source isa DavitArray ? device_named_by(Handle(source.device)) : CPUDevice()
end

is_homeless(@nospecialize(x)) = x isa DavitRNG && !x.has_home

function common(property, @nospecialize(x))
    nodes = filter(node -> is_placed(node.value) && !is_homeless(node.value), Walk(x).nodes)
    isempty(nodes) && return nothing
    found = AbstractDevice[device_of_leaf(node.value) for node in nodes]
    other = findfirst(device -> property(device) != property(found[1]), found)
    other === nothing && return property(found[1])
    throw(ArgumentError("the structure is on several devices: $(path_to(nodes[1])) is on \
                         $(found[1]), and $(path_to(nodes[other])) is on $(found[other])"))
end

"""
    get_device(x)

The device of an array, a generator, a stream or the like, or of all the arrays and generators in a
structure; `nothing` if there are none. If they differ, the error names two of them.
"""
get_device(@nospecialize(x)) = common(identity, x)
get_device(x::Union{Resource,DavitRNG}) = device_holding(x.handle)

"`CPUDevice`, `CUDADevice` or `Nothing`. It is as [`get_device`](@ref), but GPUs may differ."
get_device_type(@nospecialize(x)) = something(common(device_type, x), Nothing)
get_device_type(x::Union{Resource,DavitRNG}) = device_type(get_device(x))
get_device_type(device::AbstractDevice) = device_type(device)

function unsafe_free!(@nospecialize(x))
    for node in Walk(x).nodes
        is_dense(node.value) || continue
        array = innermost(node.value)
        array isa DavitArray && unsafe_free!(array)
    end
    return nothing
end
