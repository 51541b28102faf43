# Random's permutations and shuffles, as the library's.

for A in (DavitArray, Array)
    @eval function Random.randperm!(rng::DavitRNG, x::$A{<:LibraryInteger})
        return isempty(x) ? x : draw!(rng, x, :permutation, length(x))
    end
end

function Random.randperm(rng::DavitRNG, n::T) where {T<:LibraryInteger}
    n < 0 && throw(ArgumentError("the length is $n, but must not be negative"))
    return Random.randperm!(rng, array_for(rng, T, (Int(n),)))
end

function Random.randperm!(rng::AbstractRNG, x::DavitArray{<:LibraryInteger})
    return on_host!(values -> Random.randperm!(rng, values), x)
end

order_for(rng::DavitRNG, x::DavitArray) = Random.randperm!(rng, similar(x, Int, length(x)))
order_for(rng::DavitRNG, x::StridedArray) = Random.randperm!(rng, Vector{Int}(undef, length(x)))
order_for(rng::AbstractRNG, x::DavitArray) = Random.shuffle!(rng, collect(1:length(x)))

# From 1.11 on, Random has a method of its own for Bools.
for (R, A) in ((DavitRNG, StridedArray), (DavitRNG, DavitArray), (AbstractRNG, DavitArray)),
    T in (Any, Bool)

    @eval Random.shuffle!(rng::$R, x::$A{<:$T}) = copyto!(x, x[order_for(rng, x)])
end
