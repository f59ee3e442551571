kernel void diffuse(global const float *before, global float *after) {
  int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0), at = y * side + x;
  bool edge = x == 0 || y == 0 || x == side - 1 || y == side - 1;
  after[at] = edge ? before[at] : (before[at - 1] + before[at + 1] + before[at - side] + before[at + side]) / 4;
}
