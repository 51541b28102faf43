"A seed, a sequence and a position: all that decides a value."
struct RandomState
    seed::UInt64
    sequence::UInt64
    position::UInt64
end

RandomState(state::Raw.davit_rng_state) = RandomState(state.seed, state.sequence, state.position)
c_state(state::RandomState) = Raw.davit_rng_state(; state.seed, state.sequence, state.position)

"""
    DavitRNG([seed]; sequence = 0, device)

A Philox generator whose values are the same on every device and in every language, whether they are
drawn one at a time or as arrays. With no seed it takes one from the system.

The device only decides what `rand(rng, dims)` makes: an `Array` on the CPU, and a `DavitArray` on a
GPU. `rand!` and `randn!` fill either with any generator.

Tasks that share a generator get disjoint values from array draws. For scalar draws give each task
its own, from [`derive`](@ref), or use [`default_device_rng`](@ref).
"""
mutable struct DavitRNG <: AbstractRNG
    const handle::Handle
    const is_on_gpu::Bool
    # Whether others may advance it, so that the library must always hold its position.
    const is_shared::Bool
    # Scalar draws advance `state` alone. The library catches up when the handle is next used.
    is_ahead::Bool
    state::RandomState
    # Values drawn in advance: see scalars.jl.
    const blocks::Vector{Any}

    function DavitRNG(handle::Handle, is_shared::Bool = false)
        is_on_gpu = device_holding(handle) isa CUDADevice
        blocks = Vector{Any}(nothing, BLOCK_KINDS)
        return new(handle, is_on_gpu, is_shared, false, RandomState(0, 0, 0), blocks)
    end
end

# Of tasks that draw arrays at once, only the first may catch up: another would rewind the stream.
const CATCH_UP_LOCK = ReentrantLock()

function handle_of(rng::DavitRNG)
    rng.is_ahead && @lock CATCH_UP_LOCK if rng.is_ahead
        API.rng_set_state(rng.handle, c_state(rng.state))
        rng.is_ahead = false
    end
    return rng.handle
end

state_of(rng::DavitRNG) = rng.is_ahead ? rng.state : RandomState(API.rng_get_state(rng.handle))
set_state!(rng::DavitRNG, state::RandomState) = (API.rng_set_state(rng, c_state(state)); rng)

# A negative seed has the bits that C would give it.
function seed_bits(seed::Integer)
    typemin(Int64) <= seed <= typemax(UInt64) && return seed % UInt64
    throw(ArgumentError("the seed is $seed, but must fit in 64 bits"))
end

function DavitRNG(seed::Integer; sequence::Integer = 0, device = nothing)
    return DavitRNG(API.rng_create(place_for(device), seed_bits(seed), UInt64(sequence)))
end

function DavitRNG(::Nothing = nothing; device = nothing)
    return DavitRNG(API.rng_create_from_entropy(place_for(device)))
end

"""
    default_device_rng([device])

A device's default generator, which every task and every language in the process shares. It runs on
the system's entropy until it is seeded, and two devices given one seed never repeat each other.
"""
default_device_rng(place = nothing) = DavitRNG(API.rng_get_default(place_for(place)), true)

"Sets the seed and returns to position 0. The sequence stays."
Random.seed!(rng::DavitRNG, seed::Integer) = (API.rng_reseed(rng, seed_bits(seed)); rng)
Random.seed!(rng::DavitRNG, ::Nothing) = Random.seed!(rng)
Random.seed!(rng::DavitRNG) = Random.seed!(rng, Base.rand(RandomDevice(), UInt64))

"`seed!([seed])` seeds the default generator of this task's device."
seed!(seed::Union{Integer,Nothing} = nothing) = Random.seed!(default_device_rng(), seed)

"A generator with the same state and the home `place`; no place keeps the home."
clone(rng::DavitRNG, place::Handle = NO_HANDLE) = DavitRNG(API.rng_clone(rng, place))

Base.copy(rng::DavitRNG) = clone(rng)
Base.copy!(destination::DavitRNG, source::DavitRNG) = set_state!(destination, state_of(source))
Base.deepcopy_internal(rng::DavitRNG, copies::IdDict) = get!(() -> copy(rng), copies, rng)::DavitRNG
Base.:(==)(a::DavitRNG, b::DavitRNG) = state_of(a) == state_of(b)
Base.hash(rng::DavitRNG, seed::UInt) = hash(state_of(rng), seed)

"Child `index` of a generator: an independent stream that depends on its seed and sequence alone."
derive(rng::DavitRNG, index::Integer) = DavitRNG(API.rng_derive(rng, UInt64(index)))

"A generator's `seed`, `sequence` and `position`, as a named tuple."
function rng_state(rng::DavitRNG)
    (; seed, sequence, position) = state_of(rng)
    return (; seed, sequence, position)
end

"How many 32-bit words a generator has used. `seek` and `skip` move it in constant time."
Base.position(rng::DavitRNG) = state_of(rng).position
Base.skip(rng::DavitRNG, words::Integer) = (API.rng_skip(rng, UInt64(words)); rng)

function Base.seek(rng::DavitRNG, position::Integer)
    (; seed, sequence) = state_of(rng)
    return set_state!(rng, RandomState(seed, sequence, position))
end

"A generator's state as bytes that [`load_rng`](@ref), in any language or later release, can read."
save_rng(rng::DavitRNG) = API.rng_save(rng)

"`load_rng(bytes; device)` makes a generator from saved bytes, and refuses damaged ones."
function load_rng(bytes::AbstractVector{UInt8}; device = nothing)
    return DavitRNG(API.rng_load(place_for(device), bytes))
end

function Serialization.serialize(stream::AbstractSerializer, rng::DavitRNG)
    Serialization.serialize_type(stream, DavitRNG)
    return serialize(stream, save_rng(rng))
end

function Serialization.deserialize(stream::AbstractSerializer, ::Type{DavitRNG})
    return load_rng(deserialize(stream))
end

function Base.show(io::IO, rng::DavitRNG)
    (; seed, sequence, position) = state_of(rng)
    device = device_holding(rng.handle)
    print(io, "DavitRNG($seed; sequence = $sequence, device = $device)")
    return print(io, " at position ", position)
end
