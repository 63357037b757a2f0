#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define UNROLLED _Pragma("unroll") for

// A sub-group computes 32 x 32 results, and a work-group 128 x 128.
__attribute__((intel_reqd_sub_group_size(16)))
__kernel void GemmXmx(__global half *a, __global half *b, __global half *c, int n) {
  const int row = get_group_id(1) * 128 + get_sub_group_id() / 4 * 32;
  const int col = get_group_id(0) * 128 + get_sub_group_id() % 4 * 32;
  const int pitch = n * sizeof(half);
  float8 sum[4][2] = {0};

  for (int k = 0; k < n; k += 16) {
    short8 left[4];
    int8 right[2];
    intel_sub_group_2d_block_read_16b_32r16x1c(a, pitch, n, pitch, (int2)(k, row), (ushort *)left);
    intel_sub_group_2d_block_read_transform_16b_16r16x2c(b, pitch, n, pitch, (int2)(col, k), (uint *)right);
    UNROLLED (int j = 0; j < 2; ++j)
      UNROLLED (int i = 0; i < 4; ++i)
        sum[i][j] = intel_sub_group_f16_f16_matrix_mad_k16(left[i], right[j], sum[i][j]);
  }
  UNROLLED (int i = 0; i < 4; ++i)
    UNROLLED (int r = 0; r < 8; ++r) {
      const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
      intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
    }
}
