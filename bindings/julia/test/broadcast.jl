# Each case compares with what Base gives for Arrays.

const REALS = [0, -0.0, 0.3, 1, -1, 2.5, -2.5, 3.5, 100, 1e-30, 3e20, Inf, -Inf, NaN]
const WHOLES = [0, 1, -1, 2, 7, -7, 8, 63, 64, 100, -128, 127]

"Whether `ours` is a `DavitArray` with the type and the values of `theirs`."
matches(ours, theirs) = ours isa DavitArray{eltype(theirs)} && isequal(Array(ours), theirs)

"Whether broadcasting `f` gives what Base does. A column and a row give every pair."
function agrees(f, hosts...; compare = isequal)
    theirs = Base.invokelatest(broadcast, f, hosts...)
    ours = broadcast(f, map(DavitArray, hosts)...)
    is_same = ours isa DavitArray{eltype(theirs)} && all(splat(compare), zip(Array(ours), theirs))
    is_same || println("# $f of $(map(eltype, hosts)): ", first(repr(ours), 200))
    return is_same
end

row(values) = permutedims(values)

drift(x) = x * (1 - x) / 2
drift(x::Float32) = -x

struct Line{T}
    scale::T
    shift::T
end

(f::Line)(x; power = 1) = f.scale * x^power + f.shift

relu_by_branch(x) = x > 0 ? x : zero(x)
layer_with_branch(x) = 2 * relu_by_branch(x)

NOT_CONSTANT = 3

device_case("a broadcast is fused, with users' functions traced through") do device
    a, noise = numbered(Float64, 3, 2) ./ 8, [0.5, -1, 2]
    x, dt, s = DavitArray(a), 0.01, 0.3
    @. a += drift(a) * dt + s * noise
    @test (@. x += drift(x) * dt + s * $DavitArray(noise)) === x
    @test matches(x, a) && get_device(x .+ 1) == device
    # The method for the real type is the one that is traced.
    @test matches(drift.(Float32.(x)), -Float32.(a))
    @test agrees(Line(2, 5), a) && agrees(v -> Line(v, 1.0)(v; power = 1), a)
    @test agrees(v -> sum(k -> k * v, (1, 2, 3)) + evalpoly(v, (1, 2, 0)) * NOT_CONSTANT, [1, 2, 3])
    weights, settings = [2.0, 4.0], Dict(:shift => 1)
    @test agrees(v -> weights[2] * v + settings[:shift], a)
    @test agrees(a) do v
        total = zero(v)
        for k in 1:3
            low, high = minmax(k, 2)
            total += (w -> w * v)(low) - high
        end
        total
    end
end

device_case("operands of every kind broadcast together") do device
    a = numbered(Int32, 3, 3)
    x = DavitArray(a)
    @test matches(x .+ (1:3)' .* (1, 2, 3) .* Ref(2) .+ trues(3), a .+ (1:3)' .* (2:2:6) .+ 1)
    @test matches(x' .- view(x, [3, 1, 2], :) .* π, a' .- a[[3, 1, 2], :] .* π)
    @test matches(2x - x / 2 + a, 2a - a / 2 + a) && matches(-x, -a)
    @test DavitArray(fill(2)) .+ 1 === 3 && matches(x ./ DavitArray(fill(2)), a ./ 2)
    @test matches(DavitArray(zeros(0, 2)) .> 1, falses(0, 2))
    @test_throws DimensionMismatch x .+ [1, 2]
    host = zeros(3, 3)
    host .= x .+ 0.5
    @test host == a .+ 0.5
    x .= x' .+ x
    @view(x[:, 1]) .*= 2
    x' .-= Int32[1, 2, 3]
    @test matches(x, Int32.((a' .+ a) .* [2 1 1] .- [1 2 3]))
    @test matches(map(+, x, a), Array(x) + a) && matches(map(-, 1 .+ a, x'), 1 .+ a - Array(x)')
    @test matches(map(*, DavitArray([1, 2, 3]), 4:5), [4, 10])
    @test map!(abs2, x, a) === x && matches(x, a .^ 2) && map!(-, host, x) == -a .^ 2
    @test matches(x .= abs.(-a), a)
    rest_needs_kernels()
    @test matches(x .- a', a - a')
end

device_case("a source may have more axes than its destination, of length 1") do device
    x, totals = DavitArray([1.0 2; 3 4]), Davit.zeros(Float64, 2)
    @test matches(totals .= sum(x; dims = 2), [3, 7.0])
    @test matches(totals .+= sum(x; dims = 2) .* [1; 2;;], [6, 21.0])
    @test (zeros(2) .= maximum(x; dims = 2)) == [2, 4]
    @test (DavitArray(fill(0.0)) .= sum(x; dims = 1:2) .+ 1)[] == 11
    @test_throws DimensionMismatch totals .= x
end

# Each is a tuple, so that one formula checks many operations.
float_unary(x) = (-x, abs(x), sign(x), inv(x), x^2, x^3, x^-1, abs2(x), floor(x), ceil(x), round(x),
                  trunc(x), clamp(x, -1, 2), round(x; digits = 1), x * false, x + true)
float_binary(a, b) = (a + b, a - b, a * b, a / b, min(a, b), max(a, b), fma(a, b, a),
                      ifelse(a < b, a, b))
float_tests(a, b) = (a == b, a != b, a < b, a >= b, isless(a, b), isequal(a, b), isnan(a), isinf(a),
                     isfinite(a), iszero(a), a ≈ b, a > 0, a == 1, a <= 2^62, a < π,
                     a in (1, 2.5))
whole_binary(a, b) = (a + b, a - b, a * b, a & b, a | b, a ⊻ b, ~a, -a, abs(a), min(a, b), a << b,
                      a >> b, a >>> b, a^2, sign(a))
whole_division(a, b) = (div(a, b), rem(a, b), mod(a, b), fld(a, b), cld(a, b))
mixed_types(a, b) = (a + b, a * b, a - b)

device_case("operations have Julia's types and values, at the edges too") do device
    for T in (Float32, Float64, Float16)
        values = T.(REALS)
        T === Float16 || @test agrees(float_unary, values)
        @test agrees(float_binary, values, row(values)) && agrees(float_tests, values, row(values))
    end
    finite = [0.5, -0.5, 3, -3, 7.25, -0.0]
    remainders(a, b) = (mod(a, b), rem(a, b), div(a, b), copysign(a, b))
    @test agrees(remainders, finite, row(finite[1:5]))
    for T in (Int8, UInt16, Int64)
        values = WHOLES .% T
        @test agrees(whole_binary, values, row(values))
        @test agrees(whole_division, values, row([1, 2, 7, -7, 100] .% T))
        @test agrees((a, n) -> a^n, values, row([0, 1, 5, 70]))
    end
    for (A, B) in ((Int8, Float32), (Int64, Float32), (UInt8, Int8), (Int32, UInt64), (Bool, Bool),
                   (Bool, Float16), (Float32, Float64))
        a, b = A.([0, 1, 1]), row(B.([0, 1]))
        @test agrees(mixed_types, a, b) && agrees(/, a, b)
    end
    @test agrees((a, b) -> (a < b, a == b), [2^53 + 1, typemax(Int), -1], row([2.0^53, 2.0^63]))
    @test agrees((a, b) -> (a < b, isodd(a), !(a == b) & true), [-1, 2], row([typemax(UInt)]))
    @test agrees(v -> (round(Int8, v), floor(Int8, v), clamp(trunc(Int, 99v), Int8)), finite)
    @test agrees(v -> @fastmath(v * v + 1), finite)
    @test matches(ifelse.(DavitArray([1.5f0, -2]) .> 0, 1.5f0, 0), Float32[1.5, 0])
end

# Base throws outside a function's domain.
math_functions(x) = (sqrt(x), exp(x), exp2(x), exp10(x), expm1(x), log(x), log2(x), log10(x),
                     log1p(x), cbrt(-x), hypot(x, 2), x^1.5f0, (-x)^5, asinh(-x), acosh(1 + x))
angle_functions(x) = (sincos(x)..., tan(x), asin(x), acos(x), atan(x), atan(x, -2), sinh(x),
                      cosh(x), tanh(x), atanh(x), deg2rad(x), sinpi(4x), cospi(x), sind(600x),
                      cosd(300x), sinc(x))

device_case("math functions are within a few ulp of Base's, with the CPU's bits") do device
    for T in (Float32, Float64), (f, values) in (
        math_functions => T[0, 1e-20, 0.3, 1, 17, 1e30],
        angle_functions => T[0, 1e-20, 0.3, -0.999],
    )
        is_near(ours, theirs) = all(isapprox.(ours, theirs; rtol = 6eps(T)))
        @test agrees(f, values; compare = is_near)
        @test isequal(Array(f.(DavitArray(values))), Array(f.(DavitArray(values; device = CPU))))
    end
    @test all(isnan, Array(sqrt.(DavitArray([-1.0]))))
end

device_case("math functions keep Base's values at the ends of their range") do device
    is_near(ours, theirs) = all(isapprox.(ours, theirs; rtol = 1e-6))
    @test agrees(v -> (sinpi(v), cospi(v)), [2^53 + 1, -7, -2, 0, typemax(Int)])
    @test agrees(cosd, [2^53 + 1, -2^53 - 1]; compare = is_near)
    @test agrees(v -> (sinpi(v), sind(180v)), [-1.0, 1, -2, 3, -0.0])
    for digits in (-400, -308, -1, 312)
        @test agrees(v -> round(v; digits), [-25.5, 1.23456e-310, 1.7e308, Inf, NaN])
    end
    for z in ([1e308 + 1e308im], [3f38 + 3f38im], [1e-320 + 3e-320im], ComplexF16[6e4 + 6e4im])
        @test agrees(v -> v / conj(v), z; compare = is_near)
    end
    @test agrees((v, n) -> (v^n, copysign(3, v)), [-2.5, 0.5], row([true, false]))
end

device_case("what Base refuses to round or divide is refused") do device
    @test matches(Int8.(DavitArray([1.0, -128])), Int8[1, -128])
    for (T, value) in (Int => 2.5, Int => 2.0^63, UInt8 => -1, Int32 => NaN32, Bool => 2,
                       Int => -Inf16)
        @test_throws InexactError T.(DavitArray([zero(value), value]))
    end
    x = DavitArray([1, 2, typemin(Int)])
    @test_throws InexactError x .= x ./ 2
    y = DavitArray(UInt8[1, 2, 3])
    @test_throws InexactError y .= DavitArray([1, 2, 2.5])
    @test_throws InexactError y[1:2] = [1, 256]
    y[2:3] = [7.0, 8.0]
    @test Array(y)[2:3] == [7, 8]
    @test_throws DivideError 1 .÷ DavitArray([1, 0])
    @test_throws DivideError DavitArray([1]) .% 0
    @test_throws DivideError DavitArray([typemin(Int)]) .÷ -1
    @test_throws DomainError 2 .^ DavitArray([-1])
    @test_throws InexactError map!(identity, x, DavitArray([1, 2, 2.5]))
    @test_throws InexactError map!(abs, x, DavitArray([1, 2.5]))
    @test Array(map!(Int, x, DavitArray([4, 5, 6, 6.5]))) == 4:6
    none = DavitArray(Int[])
    @test matches(none .÷ length(none), Int[]) && (none .= mod.(none, 0)) === none
end

device_case("complex numbers and other structs of numbers are traced by parts") do device
    z = ComplexF32[1 + 2im, 3 - 4im]
    @test agrees(v -> conj(v) * v + 2im, z) && agrees(abs2, z) && agrees(complex, [1.0], [3.0])
    @test agrees(f -> f(3), [Line(1, 2), Line(3, 4)])
    @test agrees(((n, v),) -> (n * v, n > 1), [(0x01, 0.5), (0x02, 1.5)])
    @test agrees(v -> (v / (v + 1), inv(1f30 * v), exp(v)), z; compare = (a, b) -> all(a .≈ b))
    x = DavitArray(z)
    x .*= 2
    @test matches(x, 2z) && sum(x) === sum(2z)
end

device_case("a broadcast gathers from arrays, and draws") do device
    table, picks = DavitArray([10 30; 20 40]), DavitArray([4, 1])
    @test matches(getindex.(Ref(table), picks), [40, 10])
    @test matches((i -> table[2, i ÷ 4 + 1] + table[1]).(picks), [50, 30])
    @test_throws BoundsError getindex.(Ref(table), picks .- 1)
    rng, twin, x = DavitRNG(1), DavitRNG(1), Davit.ones(2, 3)
    @. x += 2 * randn(rng, Float32)
    @test matches(x, [1 + 2 * randn(twin, Float32) for _ in 1:2, _ in 1:3]) && rng == twin
    @test matches(x .= rand.(rng, Float32), [rand(twin, Float32) for _ in 1:2, _ in 1:3])
end

device_case("a broadcast looks up in tuples and lists") do device
    rates, wanted = (0.5, 0.25, 2.0), [3, 1]
    @test agrees(k -> (rates[k], (k, 2k, 0)[k], k in wanted), [3, 1, 2])
    @test_throws BoundsError (k -> rates[k]).(DavitArray([1, 4]))
    @test_throws BoundsError (k -> rates[k]).(DavitArray([0, 1]))
end

device_case("a broadcast draws integers and Bools as scalar draws do") do device
    rng, twin = DavitRNG(1), DavitRNG(1)
    for kind in (1:6, Int8(-3):Int8(100), UInt(1):typemax(UInt), Bool, Int8, UInt32, Int)
        theirs = [rand(twin, kind) for _ in 1:9]
        @test matches((_ -> rand(rng, kind)).(Davit.zeros(9)), theirs) && rng == twin
    end
    sides = [2, 6, 20]
    ours = (n -> rand(rng, Base.OneTo(n))).(DavitArray(sides))
    @test matches(ours, [rand(twin, 1:n) for n in sides])
    @test_throws ArgumentError Davit.zeros(2) .+ rand.(rng, Ref(1:0))
end

function untraceable_calls(x)
    calls = Ref(0)
    return (
        "`layer_with_branch`" => () -> layer_with_branch.(x),
        "`relu_by_branch`" => () -> map(relu_by_branch, x),
        "ifelse" => () -> x .= relu_by_branch.(x),
        "side effect" => () -> (v -> v + (calls[] += 1)).(x),
        "side effect" => () -> (v -> v + rand()).(x),
        "Draw into arrays" => () -> (rng -> (v -> rand(rng) + rand(rng)).(x))(DavitRNG(1)),
        "reduces by `*`" => () -> prod(x),
        "cannot run on a GPU" => () -> string.(x),
    )
end

host_case("on the host, what cannot be traced runs as Base's code") do
    x = DavitArray([-1.0, 2]; device = CPU)
    results = [f() for (_, f) in untraceable_calls(x)]
    layer, relu, in_place, counted, noisy, twice, product, text = results
    @test layer == [0, 4] && relu == [0, 2] && in_place === x && x == [0, 2]
    @test counted == [1, 4] && noisy[2] - noisy[1] != 2 && allunique(twice)
    @test product == 0 && text == ["0.0", "2.0"]
    @test_throws MethodError (v -> v & 1).(x)
end

gpu_case("on a GPU, what cannot be traced is an error that names the function") do gpu
    x = DavitArray([-1.0, 2]; device = gpu)
    for (message, f) in untraceable_calls(x)
        @test_throws message f()
    end
    @test Davit.@allowscalar(relu_by_branch.(x)) == [0, 2]
    @test (x .= relu_by_branch.([3.0, -4])) == [3, 0]
end

host_case("a function that is redefined is traced anew") do
    x = DavitArray([1]; device = CPU)
    @eval changing(v) = v + 1
    @test (@eval changing.($x)) == [2]
    @eval changing(v) = v + 2
    @test (@eval changing.($x)) == [3]
end

stand_in_case("a repeated broadcast compiles nothing, whatever its numbers") do gpu
    x, noise = Davit.ones(Float64, 8; device = gpu), Davit.ones(Float64, 8; device = gpu)
    step!(dt, s) = @. x += drift(x) * dt + s * noise
    loads() = sum(driver_calls, ("cuModuleLoadData", "cuModuleLoadDataEx"))
    before = loads()
    step!(0.01, 0.3)
    compiled = loads()
    foreach(step!, (0.5, 1.0, 0.0), (2.0, 0.0, NaN))
    @test before < compiled == loads()
end
