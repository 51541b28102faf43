# Comparisons of whole arrays.

"Whether two arrays are in one context and of real numbers, so that a formula can compare them."
function are_together(a::AbstractArray, b::AbstractArray)
    a isa Computable && b isa Computable && is_element(eltype(a)) && is_element(eltype(b)) ||
        return false
    return is_same_context(innermost(a).handle, innermost(b).handle)
end

# Otherwise one has to cross anyway, and on the host any element type will do.
function are_equal(@nospecialize(equal), @nospecialize(a), @nospecialize(b))
    axes(a) == axes(b) || return false
    return are_together(a, b) ? mapreduce(equal, &, a, b) : equal(on_host(a), on_host(b))
end

function are_close(a, b; atol::Real = 0, rtol::Real = default_tolerance(a, b, atol), options...)
    is_plain = is_element(eltype(a)) && is_element(eltype(b)) && !haskey(options, :norm)
    if is_plain
        promote_shape(a, b)
        distance = norm(a .- b)
        if isfinite(distance)
            return distance <= atol || (rtol > 0 && distance <= rtol * max(norm(a), norm(b)))
        end
    end
    return isapprox(on_host(a), on_host(b); atol, rtol, options...)
end

default_tolerance(a, b, atol) = Base.rtoldefault(number_of(eltype(a)), number_of(eltype(b)), atol)
number_of(::Type{T}) where {T} = T <: AbstractArray ? number_of(eltype(T)) : T

const HostView = Union{
    SubArray{<:Any,<:Any,<:HostArray},
    Transpose{<:Any,<:Matrix},
    Adjoint{<:Any,<:Matrix},
    PermutedDimsArray{<:Any,<:Any,<:Any,<:Any,<:Array},
}
const Comparable = Union{HostArray,BitArray,AbstractRange,HostView}

for (A, B) in ((Computable, Computable), (Computable, Comparable), (Comparable, Computable))
    @eval begin
        Base.:(==)(a::$A, b::$B) = are_equal(==, a, b)
        Base.isequal(a::$A, b::$B) = are_equal(isequal, a, b)::Bool
        Base.isapprox(a::$A, b::$B; options...) = are_close(a, b; options...)::Bool
    end
end

Base.hash(x::Computable, seed::UInt) = hash(on_host(x), seed)
