# Prices an Asian call, which pays on a share's average price, with its standard error. It prints
# the same on every device, and in every language.
#
#   julia --project=bindings/julia examples/julia/asian_option.jl [PATHS]
using Davit, Printf, Statistics

include("support.jl")

# Written for one path. No step of a path is ever in memory.
const AVERAGE_PRICE = Davit.Formula("""
    s = spot; total = float32(0)
    for step in range(steps) {
        s = s * exp(drift + vol * normal(rng))
        total = total + s
    }
    total / steps""")

# One year in 64 steps, at 5% interest and 20% volatility.
const MARKET = (spot = 100.0f0, drift = 0.00046875f0, vol = 0.025f0, steps = 64)
const DISCOUNT = Float32(exp(-0.05))

call_payoff(price, strike) = max(price - strike, 0)

paths = tryparse(Int, get(ARGS, 1, "1000000"))
if paths === nothing || paths < 2
    println(stderr, "error: PATHS must be a whole number, at least 2")
    exit(1)
end
print_device()

average = AVERAGE_PRICE(MARKET; rng = DavitRNG(42), size = paths)
payoff = @. DISCOUNT * call_payoff(average, 100)
@printf("price: %.4f +- %.4f\n", mean(payoff), std(payoff) / √paths)
println("digest: ", hex(digest(payoff)))
