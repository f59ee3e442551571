#define STEP 0.005f
#define SOFTENING 0.01f

kernel void accelerate(global const float4 *stars, global float4 *speeds, int count) {
  float3 own = stars[get_global_id(0)].xyz;
  float3 pull = 0;
  for (int i = 0; i < count; i++) {
    float3 way = stars[i].xyz - own;
    float nearness = rsqrt(dot(way, way) + SOFTENING);
    pull += way * (stars[i].w * nearness * nearness * nearness);
  }
  speeds[get_global_id(0)].xyz += pull * STEP;
}

kernel void move(global float4 *stars, global const float4 *speeds) {
  stars[get_global_id(0)].xyz += speeds[get_global_id(0)].xyz * STEP;
}
