# Comparisons of whole arrays, and the norms that they need.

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

# Narrower floats are squared as Float64s, and Float64s are scaled, so that nothing overflows.
function LinearAlgebra.norm(x::Mappable, p::Real = 2)
    isempty(x) && return norm(on_host(x), p)
    T = float(real(eltype(x)))
    p == 0 && return T(count(!iszero, x))
    p == 1 && return sum(magnitude, x)
    p == 2 && sizeof(T) < 8 && eltype(x) <: Real && return T(sqrt(sum(v -> abs2(Float64(v)), x)))
    scale = Float64(p > 0 ? maximum(magnitude, x) : minimum(magnitude, x))
    (isinf(p) || iszero(scale) || !isfinite(scale)) && return T(scale)
    p == 2 && return T(scale * sqrt(sum(v -> abs2(magnitude(v) / scale), x)))
    power = Float64(p)
    return T(scale * sum(v -> (magnitude(v) / scale)^power, x)^inv(power))
end

magnitude(x::Number) = abs(float(x))

function LinearAlgebra.dot(a::DavitArray{<:Number}, b::DavitArray{<:Number})
    length(a) == length(b) ||
        throw(DimensionMismatch("the lengths $(length(a)) and $(length(b)) differ"))
    return isempty(a) ? dot(Array(a), Array(b)) : mapreduce(dot, +, a, reshaped(b, size(a)))
end
