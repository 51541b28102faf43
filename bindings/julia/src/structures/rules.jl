# What a type's own rules for Functors, MLDataDevices and Adapt say about it. Each of those
# packages' extensions adds methods for its own `Val`.

"A type's own children with the function that rebuilds it, or `nothing` if it has no such rule."
functor_of(::Val, @nospecialize(x)) = nothing

is_marked_leaf(::Val, @nospecialize(x)) = false
has_adapt_rule(::Val, @nospecialize(x), ::AbstractDevice) = false

"Moves a value by its Adapt rule."
function apply_adapt_rule end

"`:adapt`, `:leaf`, what `functor_of` gives, or `nothing` for the usual treatment."
function rule_for(@nospecialize(x), device::AbstractDevice)
    x isa Union{Tuple,NamedTuple,HostArray,Dict,DavitSparseArray} && return nothing
    functor = functor_of(Val(:Functors), x)
    functor === nothing || isempty(first(functor)) || return functor
    has_adapt_rule(Val(:Adapt), x, device) && return :adapt
    # An array that is a leaf is moved as a whole, and not left behind.
    x isa AbstractArray && return nothing
    return functor !== nothing || is_marked_leaf(Val(:MLDataDevices), x) ? :leaf : nothing
end
