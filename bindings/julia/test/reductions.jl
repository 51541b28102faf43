"Whether `f` of a `DavitArray` gives the types and values that it does of an `Array`."
function reduces_alike(f, host; compare = isequal)
    ours, theirs = f(DavitArray(host)), f(host)
    is_same = is_alike(ours, theirs, compare)
    is_same || println("# $(first(repr(ours), 200)) is not $(first(repr(theirs), 200))")
    return is_same
end

is_alike(ours, theirs, compare) = typeof(ours) == typeof(theirs) && compare(ours, theirs)
is_alike(ours::Tuple, theirs::Tuple, compare) = all(is_alike.(ours, theirs, compare))

function is_alike(ours, theirs::AbstractArray, compare)
    return ours isa DavitArray{eltype(theirs),ndims(theirs)} && compare(Array(ours), theirs)
end

const CUBE = reshape(Int8[3, -1, 4, 1, 100, 9, 2, 100, 5, 3, 5, -8], 2, 3, 2)

device_case("reductions have Base's types and values, along any axes") do device
    is_close(a, b) = isapprox(a, b; nans = true)
    for dims in (:, 1, (1, 3), 4)
        @test reduces_alike(x -> (sum(x; dims), maximum(x; dims), extrema(x; dims)), CUBE)
        @test reduces_alike(x -> map(f -> f(>(3), x; dims), (count, any, all)), CUBE)
        @test reduces_alike(x -> (findmax(x; dims), argmin(x; dims), mean(x; dims)), CUBE)
        spreads(x) = (var(x; dims), std(x; dims, corrected = false))
        @test reduces_alike(spreads, CUBE; compare = is_close)
    end
    @test reduces_alike(x -> (reduce(+, x), reduce(+, x; init = 0), sum(x .> 0)), CUBE)
    @test reduces_alike(x -> (sum(x; dims = 2, init = 0.5f0), minimum(abs, x; init = 0)), CUBE)
    @test reduces_alike(x -> (mapreduce(*, +, x, x), 100 in x, sum(_ -> 1, x)), CUBE)
    @test reduces_alike(x -> (sum!(similar(x, Int, 2), x), maximum!(similar(x, 1, 3), x)), CUBE)
    @test findall(>(5), DavitArray(CUBE)) == findall(>(5), CUBE)
    square = Float32[1 2; 3 4]
    @test reduces_alike(x -> (sum(x'; dims = 1), maximum(view(x, [2], :)), mean(abs2, x)), square)
    @test reduces_alike(x -> (var(x; mean = 2), std(x; mean = mean(x; dims = 1), dims = 1)), square)
    @test_throws ArgumentError sum(DavitArray(CUBE); dims = 0)
end

device_case("reductions treat NaN, zeros and empty arrays as Base does") do device
    for host in ([1, NaN, 3, NaN], [0.0, -0.0, 0.0])
        @test reduces_alike(x -> (findmax(x), findmin(x), argmin(x; dims = 1), extrema(x)), host)
    end
    of_nothing(x) = (sum(x), sum(x; dims = 1), all(isnan, x), maximum(x; init = 1))
    @test reduces_alike(of_nothing, zeros(0, 2))
    @test_throws Union{ArgumentError,MethodError} maximum(DavitArray(Int[]))
end

device_case("a sum has the type that Base's running total has, whatever it starts from") do device
    bytes = UInt8[200, 100, 7]
    for init in (-1000, 0x01, 0.5f0, 2im), dims in (:, 1)
        init === 0x01 && dims == 1 || @test reduces_alike(x -> sum(x; dims, init), bytes)
    end
    @test reduces_alike(x -> (sum(x; init = -5), sum(x; init = Int64(1))), UInt32[1, 2])
    @test reduces_alike(x -> (count(x; init = 0xff), reduce(+, x; init = Int8(0))), [true, true])
    @test reduces_alike(sum, Complex{Int8}[100, 100])
    stored = DavitArray(Davit.BFloat16.([1, 2.5]))
    @test sum(stored) === Davit.BFloat16(3.5) && sum(stored; init = 1.0f0) === 4.5f0
    @test reduces_alike(x -> sum(x; init = 0.0im), ComplexF32[im, 1e-10im])
end

device_case("a spread about a given mean has Statistics' type, and checks its size") do device
    square = Float32[1 2; 3 6]
    @test reduces_alike(x -> stdm(x, mean(x; dims = 1); dims = 1), square)
    @test reduces_alike(x -> (var(x; mean = [2.0 4.0], dims = 1), varm(x, 3.0)), square)
    @test reduces_alike(x -> var(x; mean = 1.0f0), [1, 2, 4])
    @test varm(DavitArray(UInt8[0, 200]), 0x64) === 20000.0
    @test_throws DimensionMismatch var(DavitArray(square); mean = [2, 4], dims = 1)
end

device_case("argmax takes a function, and dot an Array or a transpose") do device
    @test reduces_alike(x -> (argmax(abs, x), argmin(abs, x)), [2.0 -5; 1 3])
    other = [1im 2; 3 4]
    @test reduces_alike(x -> (dot(x, other), dot(other, x), dot(x, x'), dot(x', x)), [1 2; 5 7])
end

device_case("a sum is exact") do device
    x = DavitArray(Float32[1e30, 1, -1e30])
    @test sum(x) === 1.0f0 && mean(x) === 1.0f0 / 3 && dot(x, Davit.ones(3)) === 1.0f0
end

device_case("arrays are compared, and have norms") do device
    a = [1.0 2; 3 NaN]
    x, y = DavitArray(a), DavitArray([1 2; 3 4])
    @test x != x && isequal(x, x) && y == DavitArray(Float32[1 2; 3 4]) != y'
    @test y == [1 2; 3 4] == y && y != vec(y)
    @test y ≈ y .+ 1e-9 ≈ [1 2; 3 4] && !(y ≈ y .+ 1e-6) && isapprox(y, y .+ 0.1; atol = 0.21)
    @test !(x ≈ x) && isapprox(x, a; nans = true)
    @test_throws DimensionMismatch y ≈ vec(y)
    for host in (Float32[3e30, -4e30], [3e200, -4e200, 0])
        @test reduces_alike(v -> map(p -> norm(v, p), (0, 1, 2, 3, Inf)), host; compare = ≈)
    end
    rest_needs_kernels()
    @test isequal(x', a') && vec(y') == 1:4 && hash(y') == hash([1 3; 2 4])
end
