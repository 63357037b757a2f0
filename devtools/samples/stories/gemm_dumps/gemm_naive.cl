#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// One work-item for each element of C.
__kernel void GemmNaive(__global const half *a, __global const half *b, __global half *c, uint n) {
  const uint col = get_global_id(0), row = get_global_id(1);
  float sum = 0.0f;
  for (uint k = 0; k < n; ++k) {
    const float left = a[row * n + k];
    const float right = b[k * n + col];
    sum += left * right;
  }
  c[row * n + col] = sum;
}
