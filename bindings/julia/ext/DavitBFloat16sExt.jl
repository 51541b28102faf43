module DavitBFloat16sExt

using BFloat16s: BFloat16s, BFloat16
using Davit: Davit, DavitRNG
using Random: Random, CloseOpen01, SamplerTrivial

Davit.own_type(::Type{BFloat16}) = Davit.BFloat16
Davit.dtype(::Type{BFloat16}) = Davit.dtype(Davit.BFloat16)

BFloat16s.BFloat16(x::Davit.BFloat16) = reinterpret(BFloat16, x)
Davit.BFloat16(x::BFloat16) = reinterpret(Davit.BFloat16, x)

# A scalar is what an array would get. BFloat16s' own would take other words of the stream.
function Base.rand(rng::DavitRNG, ::SamplerTrivial{CloseOpen01{BFloat16},BFloat16})
    return only(Random.rand!(rng, Vector{BFloat16}(undef, 1)))
end

Base.randn(rng::DavitRNG, ::Type{BFloat16}) = BFloat16(randn(rng, Float32))
Random.randexp(rng::DavitRNG, ::Type{BFloat16}) = BFloat16(Random.randexp(rng, Float32))

end
