# A DavitRNG fills arrays from the laws that the library has, with the same bits on every device.
module DavitDistributionsExt

using Davit: Davit, DavitArray, DavitRNG, draw!
using Distributions
using Random: Random, AbstractRNG

# The library's name for each law whose parameters are the same, in the same order.
const ALIKE = (
    Normal => :normal,
    Uniform => :uniform,
    Exponential => :exponential,
    LogNormal => :lognormal,
    Gamma => :gamma,
    Beta => :beta,
    Chisq => :chisquare,
    Cauchy => :cauchy,
    Laplace => :laplace,
    Gumbel => :gumbel,
    Logistic => :logistic,
    Bernoulli => :bernoulli,
    Poisson => :poisson,
    Binomial => :binomial,
)

for (Law, name) in ALIKE
    @eval fill_from!(rng, x, law::$Law) = draw!(rng, x, $(QuoteNode(name)), params(law)...)
end

function fill_from!(rng, x, law::TDist)
    return isinf(law.ν) ? draw!(rng, x, :normal) : draw!(rng, x, :standard_t, law.ν)
end

fill_from!(rng, x, law::Weibull) = draw!(rng, x, :weibull, law.α) .*= eltype(x)(law.θ)
fill_from!(rng, x, law::DiscreteUniform) = Davit.integers!(rng, x, law.a:law.b)
fill_from!(rng, x, law::Categorical) = draw!(rng, x, :categorical, probs(law))

# The library counts trials, and Distributions the failures among them.
fill_from!(rng, x, law::Geometric) = draw!(rng, x, :geometric, law.p) .-= one(eltype(x))

function fill_from!(rng, x, law::Truncated{<:Normal})
    low, high = something(law.lower, -Inf), something(law.upper, Inf)
    return draw!(rng, x, :truncated_normal, low, high, params(law.untruncated)...)
end

const OTHERS = (TDist, Weibull, DiscreteUniform, Categorical, Geometric, Truncated{<:Normal})

value_type(law::ContinuousDistribution) = float(eltype(law))
value_type(law::DiscreteDistribution) = eltype(law)

is_drawn_as(::ContinuousDistribution, ::Type{T}) where {T} = Davit.is_drawn_float(T)
is_drawn_as(::DiscreteDistribution, ::Type{T}) where {T} = T <: Davit.LibraryInteger
is_drawn_as(::Bernoulli, ::Type{T}) where {T} = T <: Union{Bool,Davit.LibraryInteger}

function fill_array!(rng::DavitRNG, law, x::AbstractArray)
    if is_drawn_as(law, eltype(x)) && Davit.can_wrap(x)
        Davit.with_view(y -> fill_from!(rng, y, law), x)
    else
        x .= fill_array!(rng, law, similar(x, value_type(law), size(x)))
    end
    return x
end

for Law in (first.(ALIKE)..., OTHERS...)
    for A in (DavitArray, StridedArray)
        @eval Random.rand!(rng::DavitRNG, law::$Law, x::$A{<:Real}) = fill_array!(rng, law, x)
    end
    @eval function Base.rand(rng::DavitRNG, law::$Law, dims::Dims)
        return fill_array!(rng, law, Davit.array_for(rng, value_type(law), dims))
    end
end

fill_from!(rng, x, law::Dirichlet) = draw!(rng, x, :dirichlet, law.alpha)

for A in (DavitArray, Array)
    @eval Random.rand!(rng::DavitRNG, law::Dirichlet, x::$A{<:Real,2}) = fill_array!(rng, law, x)
end

function Base.rand(rng::DavitRNG, law::Dirichlet, count::Int)
    return fill_array!(rng, law, Davit.array_for(rng, value_type(law), (length(law), count)))
end

# Any other law or generator draws on the host. Distributions has its own methods for those named.
for Law in
    (Sampleable{Univariate}, Normal, NormalCanon, LogNormal, LogitNormal, Exponential, Pareto)
    @eval function Random.rand!(rng::AbstractRNG, law::$Law, x::DavitArray{<:Real})
        return Davit.on_host!(values -> Random.rand!(rng, law, values), x)
    end
end

for Law in (Sampleable, Hypergeometric, NoncentralBeta, NoncentralChisq, NoncentralF)
    @eval function Random.rand!(law::$Law, x::DavitArray{<:Real})
        return Random.rand!(Davit.default_device_rng(x), law, x)
    end
end

end
