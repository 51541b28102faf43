// Prices a European call by Monte Carlo, with one thread for each path of the stock.
#include <davit/numeric/random.hpp>

// Adds the payoffs to sums[0] and their squares to sums[1], discounted and in millionths. Sums of
// integers are the same in any order, so the price depends on neither the run nor the launch shape.
// Blocks must be whole warps, as those of a suggested shape are.
extern "C" __global__ void price_option(unsigned long long *sums, davit::Random random,
                                        long long paths, double spot, double strike, double rate,
                                        double volatility, double years) {
  const long long path = (static_cast<long long>(blockIdx.x) * blockDim.x) + threadIdx.x;
  double payoff = 0;
  if (path < paths) {
    const double drift = (rate - (volatility * volatility / 2)) * years;
    const double shock = volatility * sqrt(years) * random.normal<double>(path);
    payoff = exp(-rate * years) * fmax((spot * exp(drift + shock)) - strike, 0.0);
  }

  unsigned long long sum = llrint(payoff * 1e6);
  unsigned long long square = llrint(payoff * payoff * 1e6);
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(~0U, sum, distance);
    square += __shfl_down_sync(~0U, square, distance);
  }
  if (threadIdx.x % warpSize == 0) {
    atomicAdd(&sums[0], sum);
    atomicAdd(&sums[1], square);
  }
}
