// Moves particles along the Aizawa attractor, and colours them by speed.

// As the vertex buffer has it.
struct Particle {
  float3 place;
  float3 colour;
};

__device__ float3 velocity(float3 p) {
  const float swell = p.z - 0.7F;
  const float radius2 = (p.x * p.x) + (p.y * p.y);
  const float lift = 0.6F + (0.95F * p.z) - (p.z * p.z * p.z / 3) - (radius2 * (1 + (p.z / 4)));
  return {(swell * p.x) - (3.5F * p.y), (3.5F * p.x) + (swell * p.y),
          lift + (0.1F * p.z * p.x * p.x * p.x)};
}

__device__ float3 moved(float3 p, float3 v, float time) {
  return {p.x + (v.x * time), p.y + (v.y * time), p.z + (v.z * time)};
}

extern "C" __global__ void move(Particle *particles, int count, int steps, float step, float glow) {
  const int i = static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x);
  if (i >= count) return;
  float3 place = particles[i].place;
  float3 v{};
  for (int done = 0; done < steps; ++done) {
    v = velocity(moved(place, velocity(place), step / 2));
    place = moved(place, v, step);
  }
  const float fast = fminf(norm3df(v.x, v.y, v.z) / 5.5F, 1);
  const float slow = 1 - fast;
  particles[i] = {place,
                  {glow * (0.03F + (0.97F * slow * slow * slow)),
                   glow * (0.12F + (0.3F * fabsf(slow - fast))), glow * (0.05F + (0.95F * fast))}};
}
