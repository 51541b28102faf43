module DavitStatisticsExt

using Davit: Computable, Tape, by_parts, fold!, real_type, reduction, trace!
using Statistics: Statistics

float_type(tape::Tape, value) = (T = real_type(tape, value); T <: AbstractFloat ? T : Float64)

function Statistics.mean(f, x::Computable; dims = :)
    return reduction(host -> Statistics.mean(f, host; dims), f, Any[x], dims) do tape, span, value
        Any[by_parts(v -> fold!(tape, span, float_type(tape, v), "mean", v, ", dtype=#T"), value)]
    end
end

Statistics.mean(x::Computable; dims = :) = Statistics.mean(identity, x; dims)

function spread(statistic, x::Computable, corrected::Bool, dims)
    on_arrays(host) = statistic(host; corrected, dims)
    return reduction(on_arrays, identity, Any[x], dims) do tape, span, value
        T = float_type(tape, value)
        terms = trace!(tape, Any[convert, T, value])
        Any[fold!(tape, span, T, String(nameof(statistic)), terms, ", ddof=$(Int(corrected))")]
    end
end

function Statistics.var(x::Computable; corrected::Bool = true, mean = nothing, dims = :)
    mean === nothing && eltype(x) <: Real && return spread(Statistics.var, x, corrected, dims)
    return Statistics.varm(x, @something(mean, Statistics.mean(x; dims)); corrected, dims)
end

function Statistics.std(x::Computable; corrected::Bool = true, mean = nothing, dims = :)
    mean === nothing && eltype(x) <: Real && return spread(Statistics.std, x, corrected, dims)
    return sqrt.(Statistics.var(x; corrected, mean, dims))
end

# Integers would wrap.
squared_deviation(value, mean) = abs2(float(value) - mean)
squared_deviation(value::Integer, mean::AbstractFloat) = abs2(value - mean)

function check_means(x::Computable, mean, dims)
    mean isa AbstractArray || return nothing
    wanted = dims isa Colon ? () : map(length, Base.reduced_indices(x, dims))
    all(i -> size(mean, i) == get(wanted, i, 1), 1:max(ndims(x), ndims(mean))) && return nothing
    throw(DimensionMismatch("the mean has the size $(size(mean)), but must have $wanted"))
end

function variance(x::Computable, mean, corrected::Bool, dims)
    check_means(x, mean, dims)
    squares = sum(squared_deviation.(x, mean); dims)
    divisor = max(length(x) ÷ max(length(squares), 1) - corrected, 0)
    # Along axes, Statistics keeps to the data's precision whatever the mean's is.
    return dims isa Colon ? squares / divisor : real(float(eltype(x))).(squares ./ divisor)
end

for Mean in (Any, AbstractArray)
    @eval function Statistics.varm(x::Computable, mean::$Mean; corrected::Bool = true, dims = :)
        return variance(x, mean, corrected, dims)
    end

    @eval function Statistics.stdm(x::Computable, mean::$Mean; corrected::Bool = true, dims = :)
        return sqrt.(variance(x, mean, corrected, dims))
    end
end

end
