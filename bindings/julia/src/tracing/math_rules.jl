# The rules of math functions. Where Base would throw a DomainError for a float, they give NaN.

for f in split("sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh")
    @eval rule(::typeof($(Symbol(f))), x::T) where {T<:AbstractFloat} = emit(T, $("$f(#1)"), x)
end

for (f, text) in (:^ => "#1 ** #2", :atan => "atan2(#1, #2)", :hypot => "hypot(#1, #2)")
    @eval rule(::typeof($f), a::T, b::T) where {T<:AbstractFloat} = emit(T, $text, a, b)
end

rule(::typeof(hypot), a::Scalar, b::Scalar) = hypot(promote(float(a), b)...)

# Past 2^24 a Float32 would lose the exponent's parity, and with it the sign.
function rule(::typeof(^), x::T, n::Whole) where {T<:AbstractFloat}
    magnitude = emit(T, "abs(#1) ** #2", x, promote_type(T, Float32)(n))
    return ifelse(signbit(x) & (n % Bool), -magnitude, magnitude)
end

function rule(::typeof(^), x::T, n::Whole) where {T<:Whole}
    negative = DomainError(Symbol("an element"), "Cannot raise an integer to a negative power.")
    require(ifelse(n >= 0, true, (x == 1) | (x == -1)), negative)
    return emit(UInt64, "#1 ** #2", x % UInt64, n % UInt64) % T
end

rule(::typeof(^), x::Arithmetic, n::Bool) = ifelse(n, x, one(x))

rule(::typeof(sincos), x::AbstractFloat) = (sin(x), cos(x))
rule(::typeof(exp10), x::T) where {T<:AbstractFloat} = T(10)^x

function rule(::typeof(atanh), x::T) where {T<:AbstractFloat}
    return flipsign(emit(T, "log1p(2 * #1 / (1 - #1)) / 2", abs(x)), x)
end

function rule(::typeof(asinh), x::T) where {T<:AbstractFloat}
    text = "where(#1 > 1e9, log(#1) + #2, log1p(#1 + #1 * #1 / (1 + hypot(#1, 1))))"
    return flipsign(emit(T, text, abs(x), log(promote_type(T, Float32)(2))), x)
end

function rule(::typeof(acosh), x::T) where {T<:AbstractFloat}
    text = "where(#1 > 1e9, log(#1) + #2, log1p(#1 - 1 + sqrt(#1 - 1) * sqrt(#1 + 1)))"
    return emit(T, text, x, log(promote_type(T, Float32)(2)))
end

# One step of Newton's method mends the rounding of the exponent.
function rule(::typeof(cbrt), x::T) where {T<:AbstractFloat}
    y = flipsign(emit(T, "abs(#1) ** (1 / 3)", x), x)
    return emit(T, "where(isfinite(#2) and #2 != 0, #2 - (#2 - #1 / (#2 * #2)) / 3, #2)", x, y)
end

# The angles are in units of which a half turn has `half`. Only the last product is rounded.
function within_half_turn(x, half)
    angle = rem(x, 2half)
    return ifelse(abs(angle) > half, angle - flipsign(2half, angle), angle)
end

function sine(x::T, half::T) where {T}
    angle = within_half_turn(x, half)
    y = sin(ifelse(2abs(angle) > half, flipsign(half, angle) - angle, angle) * (π / half))
    return ifelse(iszero(y) & (abs(x) >= half), flipsign(zero(x), x), y)
end

cosine(x::T, half::T) where {T} = sin((half / 2 - abs(within_half_turn(x, half))) * (π / half))

# A large integer would lose its last digits as a float, and they decide the angle.
float_angle(x, half) = float(x)
float_angle(x::Union{Int64,UInt64}, half) = flipsign(float(abs(rem(x, 2half))), x)

for (f, g, half) in ((sinpi, sine, 1), (cospi, cosine, 1), (sind, sine, 180), (cosd, cosine, 180))
    @eval rule(::typeof($f), x::Scalar) = $g(float_angle(x, $half), float(typeof(x))($half))
end

function rule(::typeof(sinc), x::AbstractFloat)
    return ifelse(iszero(x), one(x), ifelse(isinf(x), zero(x), sinpi(x) / (π * x)))
end

largest_part(z::Complex) = max(abs(real(z)), abs(imag(z)))

# Both sides are scaled, so that their products neither overflow nor vanish.
function rule(::typeof(/), a::Complex{T}, b::Complex{T}) where {T<:AbstractFloat}
    sizeof(T) < 4 && return Complex{T}(ComplexF32(a) / ComplexF32(b))
    size, scale = largest_part(a), largest_part(b)
    factor = ifelse(size < floatmin(T) / eps(T), 1 / eps(T), one(T))
    factor = ifelse(size > floatmax(T) / 4, T(0.25), factor)
    quotient = a * factor * conj(b / scale) / abs2(b / scale) / scale / factor
    return ifelse(isinf(scale) & isfinite(a), zero(a), quotient)
end

rule(::typeof(inv), z::Complex{<:AbstractFloat}) = one(z) / z

function rule(::typeof(exp), z::Complex{<:AbstractFloat})
    size, (sine, cosine) = exp(real(z)), sincos(imag(z))
    return complex(size * cosine, ifelse(iszero(imag(z)), imag(z), size * sine))
end
