# Compiles a kernel at run time, and prices an option with it. Needs a GPU and NVRTC.
#
#   julia --project=bindings/julia examples/julia/option_pricer.jl
using Davit, Printf

const PATHS = 2^24
const OPTION = (spot = 100.0, strike = 105.0, rate = 0.05, volatility = 0.2, years = 1.0)

normal_cdf(x::Float64) = ccall((:erfc, Base.Math.libm), Float64, (Float64,), -x / √2) / 2

function black_scholes((; spot, strike, rate, volatility, years)::NamedTuple)
    spread = volatility * √years
    d1 = (log(spot / strike) + rate * years) / spread + spread / 2
    return spot * normal_cdf(d1) - strike * exp(-rate * years) * normal_cdf(d1 - spread)
end

Davit.device!(Davit.gpu_device(; force = true))
file_name = joinpath(@__DIR__, "..", "kernels", "option_pricer.cu")
price_option = Davit.compile(read(file_name, String); file_name)["price_option"]

sums = Davit.zeros(UInt64, 2)
price_option(sums, Davit.Draws(DavitRNG(42), Float64, PATHS), PATHS, OPTION...; elements = PATHS)
price, square = Array(sums) ./ 1e6 ./ PATHS

@printf("price: %.6f\n", price)
@printf("standard error: %.6f\n", √((square - price^2) / PATHS))
@printf("Black-Scholes: %.6f\n", black_scholes(OPTION))
