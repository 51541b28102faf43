# The part of LinearAlgebra that is element-wise work and sums.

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

function dot_product(a::AbstractArray, b::AbstractArray)
    length(a) == length(b) ||
        throw(DimensionMismatch("the lengths $(length(a)) and $(length(b)) differ"))
    isempty(a) && return dot(on_host(a), on_host(b))
    paired_b = b isa Computable ? reshaped(strided(b), size(a)) : reshape(b, size(a))
    return map_and_reduce(dot, +, Any[a, paired_b], :, NO_INIT)
end

let Ours = DavitArray{<:Number}, Other = Union{Array{<:Number},TransposedMatrix}
    for (A, B) in ((Ours, Ours), (Ours, Other), (Other, Ours))
        @eval LinearAlgebra.dot(a::$A, b::$B) = dot_product(a, b)
    end
end

LinearAlgebra.rmul!(x::DavitArray, scale::Number) = x .*= scale
LinearAlgebra.lmul!(scale::Number, x::DavitArray) = x .= scale .* x

function LinearAlgebra.axpby!(a::Number, x::DavitArray, b::Number, y::DavitArray)
    return y .= reshaped(x, size(y)) .* a .+ y .* b
end

LinearAlgebra.axpy!(a::Number, x::DavitArray, y::DavitArray) = y .+= reshaped(x, size(y)) .* a
LinearAlgebra.normalize(x::DavitArray, p::Real = 2) = x ./ norm(x, p)
LinearAlgebra.normalize!(x::DavitArray, p::Real = 2) = x ./= norm(x, p)

function LinearAlgebra.diag(x::DavitMatrix, k::Integer = 0)
    return x[LinearAlgebra.diagind(size(x)..., k)]
end

LinearAlgebra.tr(x::DavitMatrix) = (LinearAlgebra.checksquare(x); sum(LinearAlgebra.diag(x)))
