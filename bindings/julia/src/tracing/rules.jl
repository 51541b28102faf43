# Where tracing stops following Base's code. `rule(f, arguments...)` is traced in place of
# `f(arguments...)`, and is never run. All else, such as promotion, `sign` or `abs2`, is Base's own.

"In a rule, a value of type `T` that is given by a piece of formula. See `emit!`."
function emit end

"In a rule, has `error` thrown unless `condition` holds for every element, which takes a wait."
function require end

"In a rule, the element of an array at indices that may differ from element to element."
function element_at end

const Whole = LibraryInteger
const SignedWhole = Union{Int8,Int16,Int32,Int64}
const UnsignedWhole = Union{UInt8,UInt16,UInt32,UInt64}
const Exact = Union{Bool,Whole}
const Arithmetic = Union{Whole,AbstractFloat}
const Scalar = Union{Bool,Arithmetic}

# Arithmetic and comparisons

for f in (:+, :-, :*)
    @eval rule(::typeof($f), a::T, b::T) where {T<:Whole} = emit(T, $("#1 $f #2"), a, b)
end

# Base's promotion would give the same, in ten times as many steps.
for f in (:+, :-, :*, :/)
    @eval rule(::typeof($f), a::T, b::T) where {T<:AbstractFloat} = emit(T, $("#1 $f #2"), a, b)
    for (A, B) in ((AbstractFloat, AbstractFloat), (AbstractFloat, Whole), (Whole, AbstractFloat))
        @eval function rule(::typeof($f), a::A, b::B) where {A<:$A,B<:$B}
            return emit(promote_type(A, B), $("#T(#1) $f #T(#2)"), a, b)
        end
    end
end

for (f, text) in (:min => "minimum(#1, #2)", :max => "maximum(#1, #2)")
    @eval rule(::typeof($f), a::T, b::T) where {T<:Scalar} = emit(T, $text, a, b)
end

for f in (:(==), :!=, :<, :<=, :>, :>=)
    @eval rule(::typeof($f), a::T, b::T) where {T<:AbstractFloat} = emit(Bool, $("#1 $f #2"), a, b)
    @eval rule(::typeof($f), a::Exact, b::Exact) = emit(Bool, $("#1 $f #2"), a, b)
end

rule(::typeof(+), a::Scalar, b::Scalar, c::Scalar) = (a + b) + c
rule(::typeof(*), a::Scalar, b::Scalar, c::Scalar) = (a * b) * c
rule(::typeof(-), x::T) where {T<:Arithmetic} = emit(T, "-#1", x)
rule(::typeof(abs), x::T) where {T<:Arithmetic} = emit(T, "abs(#1)", x)

for f in (:fma, :muladd)
    @eval function rule(::typeof($f), a::T, b::T, c::T) where {T<:AbstractFloat}
        return emit(T, "fma(#1, #2, #3)", a, b, c)
    end
end

function rule(::typeof(clamp), x::Scalar, low::Real, high::Real)
    kept, least, greatest = promote(x, low, high)
    return ifelse(x > high, greatest, ifelse(x < low, least, kept))
end

function rule(::typeof(clamp), x::Exact, ::Type{T}) where {T<:Whole}
    return ifelse(x > typemax(T), typemax(T), ifelse(x < typemin(T), typemin(T), x % T))
end

rule(::typeof(in), x::Scalar, values::Tuple{Scalar,Vararg{Scalar}}) = |(map(==(x), values)...)

function rule(::typeof(in), x::Scalar, values::Vector{<:Scalar})
    is_found = false
    for value in values
        is_found |= x == value
    end
    return is_found
end

function is_close(a, b; atol = 0, rtol = Base.rtoldefault(a, b, atol), nans::Bool = false)
    is_near = abs(a - b) <= max(atol, rtol * max(abs(a), abs(b)))
    return (a == b) | (isfinite(a) & isfinite(b) & is_near) | (nans & isnan(a) & isnan(b))
end

rule(::typeof(isapprox), a::AbstractFloat, b::Scalar) = is_close(a, b)

function rule(
    ::typeof(Core.kwcall),
    options::NamedTuple,
    ::typeof(isapprox),
    a::AbstractFloat,
    b::Scalar,
)
    return is_close(a, b; options...)
end

# Signs and classes of floats. A formula cannot read a float's bits, so a NaN counts as positive.

for f in (:isnan, :isinf, :isfinite)
    @eval rule(::typeof($f), x::AbstractFloat) = emit(Bool, $("$f(#1)"), x)
end

rule(::typeof(signbit), x::AbstractFloat) = emit(Bool, "#1 < 0 or 1 / #1 < 0", x)
rule(::typeof(flipsign), x::Arithmetic, y::Arithmetic) = ifelse(signbit(y), -x, x)
rule(::typeof(copysign), x::AbstractFloat, y::Arithmetic) = flipsign(abs(x), y)
rule(::typeof(copysign), x::SignedWhole, y::Arithmetic) = flipsign(abs(x), y)

function rule(::typeof(isequal), a::T, b::T) where {T<:AbstractFloat}
    return (isnan(a) & isnan(b)) | ((a == b) & (signbit(a) == signbit(b)))
end

function rule(::typeof(isless), a::T, b::T) where {T<:AbstractFloat}
    return (a < b) | (!isnan(a) & isnan(b)) | ((a == b) & signbit(a) & !signbit(b))
end

# Bits

for (f, text) in (:& => "#1 & #2", :| => "#1 | #2", :xor => "bitwise_xor(#1, #2)")
    @eval rule(::typeof($f), a::T, b::T) where {T<:Exact} = emit(T, $text, a, b)
end

rule(::typeof(~), x::T) where {T<:Whole} = emit(T, "~#1", x)
rule(::typeof(!), x::Bool) = emit(Bool, "not #1", x)

for f in (:<<, :>>)
    @eval function rule(::typeof($f), x::T, n::UnsignedWhole) where {T<:Whole}
        return emit(T, $("#1 $f #2"), x, min(n, 0x40) % T)
    end
end

rule(::typeof(>>>), x::T, n::UnsignedWhole) where {T<:Whole} = (unsigned(x) >> n) % T

for (f, reverse) in (:<< => :>>, :>> => :<<, :>>> => :<<)
    @eval function rule(::typeof($f), x::Whole, n::SignedWhole)
        return ifelse(n >= 0, $f(x, unsigned(n)), $reverse(x, unsigned(-n)))
    end
end

# Conversions

rule(::Type{T}, x::S) where {T<:AbstractFloat,S<:Scalar} =
    T === AbstractFloat ? convert(float(S), x) : emit(T, "#T(#1)", x)

rule(::typeof(rem), x::Exact, ::Type{T}) where {T<:Whole} = emit(T, "#T(#1)", x)
rule(::typeof(rem), x::Whole, ::Type{Bool}) = emit(Bool, "bool(#1 & 1)", x)
rule(::typeof(unsafe_trunc), ::Type{T}, x::AbstractFloat) where {T<:Whole} = emit(T, "#T(#1)", x)

function rule(::typeof(reinterpret), ::Type{T}, x::S) where {T<:Whole,S<:Whole}
    sizeof(T) == sizeof(S) || throw(ArgumentError("cannot reinterpret as a type of another size"))
    return x % T
end

inexact(T) = InexactError(:convert, T, Symbol("an element"))

function rule(::Type{T}, x::S) where {T<:Exact,S<:Exact}
    y = emit(T, "#T(#1)", x)
    typemin(T) <= typemin(S) && typemax(S) <= typemax(T) || require(y == x, inexact(T))
    return y
end

function rule(::Type{T}, x::S) where {T<:Exact,S<:AbstractFloat}
    y = emit(T, "#T(#1)", x)
    # The cast saturates, and the greatest T may round up to the float that did not fit.
    require((S(y) == x) & isfinite(x) & (x < S(Float64(typemax(T)) + 1)), inexact(T))
    return y
end

for (f, mode) in (round => RoundNearest, floor => RoundDown, ceil => RoundUp, trunc => RoundToZero)
    @eval begin
        function rule(::typeof(round), x::T, ::typeof($mode)) where {T<:AbstractFloat}
            return emit(T, $("$f(#1)"), x)
        end

        rule(::typeof($f), ::Type{T}, x::AbstractFloat) where {T<:Exact} = T($f(x))
    end
end

function rule(::typeof(round), ::Type{T}, x::AbstractFloat, mode::RoundingMode) where {T<:Exact}
    return T(round(x, mode))
end

function rule(
    ::typeof(Core.kwcall),
    (; digits)::NamedTuple{(:digits,)},
    ::typeof(round),
    x::AbstractFloat,
)
    scale = oftype(x, 10)^abs(digits)
    if digits < 0
        y = round(x / scale) * scale
        return ifelse(isfinite(y), y, ifelse(isfinite(x), flipsign(zero(x), x), x))
    end
    # As in Base, a scale that overflows is applied in two halves.
    root = oftype(x, 10)^oftype(x, digits / 2)
    y = isfinite(scale) ? round(x * scale) / scale : round(x * root * root) / root / root
    return ifelse(isfinite(y), y, x)
end

# Division. A formula's is Python's, which is Julia's `fld` and `mod`.

function rule(::typeof(mod), a::T, b::T) where {T<:Arithmetic}
    T <: Whole && require(b != 0, DivideError())
    return emit(T, "#1 % #2", a, b)
end

function rule(::typeof(fld), a::T, b::T) where {T<:Whole}
    require(b != 0, DivideError())
    T <: SignedWhole && require_no_overflow(a, b)
    return emit(T, "#1 // #2", a, b)
end

# Its own function, so that a divisor that is a number other than -1 needs no check on the device.
require_no_overflow(a, b) = require(ifelse(b == -1, a != typemin(a), true), DivideError())

is_rounded_away(a, b) = (mod(a, b) != 0) & ((a < 0) != (b < 0))

rule(::typeof(div), a::T, b::T) where {T<:Whole} = fld(a, b) + is_rounded_away(a, b) % T
rule(::typeof(rem), a::T, b::T) where {T<:Whole} = mod(a, b) - b * (is_rounded_away(a, b) % T)
rule(::typeof(rem), a::T, b::T) where {T<:AbstractFloat} = copysign(mod(abs(a), abs(b)), a)

# The same bits on every device leave @fastmath no freedom.
for (name, fast) in Base.FastMath.fast_op
    @eval rule(::typeof(Base.FastMath.$fast), arguments::Scalar...) = Base.$name(arguments...)
end

# Gathers and draws

function rule(::typeof(getindex), x::Union{Array{<:Scalar},DavitArray{<:Scalar}}, indices::Whole...)
    return element_at(x, indices...)
end

function rule(::typeof(Base.rand), rng::DavitRNG, ::Type{T} = Float64) where {T<:WideFloat}
    return emit(T, "uniform(#1, dtype=#T)", rng)
end

rule(::typeof(Base.rand), rng::DavitRNG, ::Type{Bool}) = emit(Bool, "bernoulli(#1, 0.5)", rng)

function rule(::typeof(Base.rand), rng::DavitRNG, ::Type{T}) where {T<:Whole}
    return emit(T, "bits(#1, dtype=#T)", rng)
end

function rule(::typeof(Base.rand), rng::DavitRNG, range::AbstractUnitRange{T}) where {T<:Whole}
    low, high = first(range), last(range)
    require(low <= high, ArgumentError("the range to draw from is empty"))
    return emit(T, "integers(#1, #2, #3, endpoint=true, dtype=#T)", rng, low, max(low, high))
end

function rule(::typeof(Base.randn), rng::DavitRNG, ::Type{T} = Float64) where {T<:WideFloat}
    return emit(T, "normal(#1, dtype=#T)", rng)
end

function rule(::typeof(Random.randexp), rng::DavitRNG, ::Type{T} = Float64) where {T<:WideFloat}
    return emit(T, "exponential(#1, dtype=#T)", rng)
end
