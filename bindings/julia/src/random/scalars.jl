# Scalar draws. A value depends only on its position, so each kind of draw keeps a block of the
# values at the coming positions, made by the library. A block is a cache: making one does not move
# the generator, and mixing kinds of draw, arrays or reseeding cannot put it out of step.

const BLOCK_WORDS = 2048
const BLOCK_KINDS = 8

const DrawnFloat = Union{Float16,Float32,Float64}

# Never changed, so that tasks which share a default generator may race for its slot.
mutable struct Block{T}
    const start::RandomState
    const values::Vector{T}
end

struct Bits end
struct Uniform end
struct Normal end

words_of(::Type{T}) where {T} = sizeof(T) == 8 ? UInt64(2) : UInt64(1)
width_rank(::Type{T}) where {T} = trailing_zeros(sizeof(T))
slot_of(::Bits, ::Type{T}) where {T} = width_rank(T) - 1
slot_of(::Uniform, ::Type{T}) where {T} = width_rank(T) + 2
slot_of(::Normal, ::Type{T}) where {T} = width_rank(T) + 5

draw!(::Bits, rng::DavitRNG, values::Vector) = bits!(rng, values)
draw!(::Uniform, rng::DavitRNG, values::Vector) = uniform!(rng, values)
draw!(::Normal, rng::DavitRNG, values::Vector) = normal!(rng, values)
draw!(range::UnitRange, rng::DavitRNG, values::Vector) = integers!(rng, values, range)

@noinline function draw_from(start::RandomState, kind, ::Type{T}, count::Int) where {T}
    rng = DavitRNG(start.seed; start.sequence, device = handle_of(CPUDevice()))
    values = draw!(kind, skip(rng, start.position), Vector{T}(undef, count))
    release!(rng.handle)
    return values
end

@noinline function claim_from_library!(rng::DavitRNG, ::Type{T}) where {T}
    start = RandomState(API.rng_reserve(rng, dtype(T), 1))
    if !rng.is_shared
        rng.state = RandomState(start.seed, start.sequence, start.position + words_of(T))
        rng.is_ahead = true
    end
    return start
end

"Advances by one element of type `T`, and gives the state at that element."
@inline function claim_element!(rng::DavitRNG, ::Type{T}) where {T}
    (; seed, sequence, position) = rng.state
    # The library also reports the end of the stream.
    rng.is_ahead && position < typemax(UInt64) - 4 || return claim_from_library!(rng, T)
    position += position & (words_of(T) - 1)
    rng.state = RandomState(seed, sequence, position + words_of(T))
    return RandomState(seed, sequence, position)
end

@noinline function refill!(rng::DavitRNG, kind, ::Type{T}, start::RandomState) where {T}
    count = Int(min(BLOCK_WORDS, typemax(UInt64) - start.position) ÷ words_of(T))
    block = Block(start, draw_from(start, kind, T, count))
    rng.blocks[slot_of(kind, T)] = block
    return first(block.values)
end

is_same_stream(a::RandomState, b::RandomState) = a.seed == b.seed && a.sequence == b.sequence

@inline function value_at(rng::DavitRNG, kind, ::Type{T}, state::RandomState) where {T}
    block = rng.blocks[slot_of(kind, T)]
    if block isa Block{T} && is_same_stream(block.start, state)
        index = (state.position - block.start.position) ÷ words_of(T)
        index < length(block.values) && return @inbounds block.values[index+1]
    end
    return refill!(rng, kind, T, state)
end

@inline function next_value!(rng::DavitRNG, kind, ::Type{T}) where {T}
    return value_at(rng, kind, T, claim_element!(rng, T))
end

word_type(::Type{T}) where {T} = sizeof(T) == 8 ? UInt64 : UInt32

Random.rng_native_52(::DavitRNG) = UInt64

@inline function Base.rand(rng::DavitRNG, ::SamplerType{T}) where {T<:LibraryInteger}
    W = word_type(T)
    return (next_value!(rng, Bits(), W) >> (8 * (sizeof(W) - sizeof(T)))) % T
end

function Base.rand(rng::DavitRNG, ::SamplerType{T}) where {T<:Union{Int128,UInt128}}
    low = Base.rand(rng, UInt64)
    return (UInt128(Base.rand(rng, UInt64)) << 64 | low) % T
end

# A Bernoulli draw at one half.
@inline Base.rand(rng::DavitRNG, ::SamplerType{Bool}) = Base.rand(rng, UInt32) < 0x80000000

for T in (Float16, Float32, Float64)
    @eval begin
        @inline function Base.rand(rng::DavitRNG, ::SamplerTrivial{CloseOpen01{$T}})
            return next_value!(rng, Uniform(), $T)
        end

        @inline Base.randn(rng::DavitRNG, ::Type{$T}) = next_value!(rng, Normal(), $T)
    end
end

@inline Base.randn(rng::DavitRNG) = Base.randn(rng, Float64)

struct RangeSampler{T} <: Sampler{T}
    range::UnitRange{T}
end

for Integers in (Union{Int8,Int16,Int32,UInt8,UInt16,UInt32}, Union{Int64,UInt64})
    @eval function Random.Sampler(
        ::Type{DavitRNG},
        range::AbstractUnitRange{T},
        ::Random.Repetition,
    ) where {T<:$Integers}
        isempty(range) && throw(ArgumentError("the range $range is empty"))
        return RangeSampler{T}(first(range):last(range))
    end
end

# The first try of Lemire's method, which nearly always stands. The library does the retries.
@inline function Base.rand(rng::DavitRNG, (; range)::RangeSampler{T}) where {T}
    W = word_type(T)
    state = claim_element!(rng, W)
    word = value_at(rng, Bits(), W, state)
    span = last(range) % W - first(range) % W
    product = widemul(word, span) + word
    remainder = product % W
    if remainder > span || span == typemax(W) || remainder >= ~span % (span + one(W))
        return first(range) + (product >> (8 * sizeof(W))) % T
    end
    return only(draw_from(state, range, T, 1))
end
