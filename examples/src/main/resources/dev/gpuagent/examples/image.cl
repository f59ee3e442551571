#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define WIDTH ((int)get_global_size(0))
#define HEIGHT ((int)get_global_size(1))
#define AT(dx, dy) in[clamp(Y + (dy), 0, HEIGHT - 1) * WIDTH + clamp(X + (dx), 0, WIDTH - 1)]

kernel void gray(global const int *in, global float *out) {
  int colour = in[Y * WIDTH + X];
  out[Y * WIDTH + X] = 0.299f * (colour >> 16 & 255) + 0.587f * (colour >> 8 & 255) + 0.114f * (colour & 255);
}

kernel void blur(global const float *in, global float *out, int dx, int dy) {
  float sum = 0;
  for (int i = -4; i <= 4; i++) {
    sum += (5 - (int)abs(i)) * AT(i * dx, i * dy);
  }
  out[Y * WIDTH + X] = sum / 25;
}

kernel void sobel(global const float *in, global float *out) {
  float across = AT(1, -1) + 2 * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2 * AT(-1, 0) - AT(-1, 1);
  float down = AT(-1, 1) + 2 * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2 * AT(0, -1) - AT(1, -1);
  out[Y * WIDTH + X] = sqrt(across * across + down * down);
}

kernel void count_edges(global const float *in, global int *counts, int width) {
  int count = 0;
  for (int x = 0; x < width; x++) {
    count += in[get_global_id(0) * width + x] > 200;
  }
  counts[get_global_id(0)] = count;
}
