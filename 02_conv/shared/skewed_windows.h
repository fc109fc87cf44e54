// Register windows with 16-byte loads and stores, whatever the length of a row or a plane.
//
// conv2d/4_any_width.cu shows the idea: the array is cut into rows of whole Vecs, and the filter leans over
// by the difference from the true length, the skew. Planes are cut alike. Each skew has its own kernel.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "device/tuning.h"
#include "device/vec.h"

// How much longer the true row or plane is: from -1 to 2 for floats.
constexpr int skew_of(int length) { return (length + vec_size / 2 - 1) % vec_size - (vec_size / 2 - 1); }

// The true shape, counted in cells. A matrix is taken as planes of a single row.
template <int dimensions>
struct Cells {
  int row, plane, all;

  // How far a cell is from its farthest neighbour.
  __device__ int reach() const { return plane + (dimensions == 3 ? row : 0) + 1; }

  __device__ bool in_outer_plane(unsigned cell) const {
    return cell - plane >= static_cast<unsigned>(all - 2 * plane);  // below 0 is very large
  }

  // Bit b tells whether cell first + b is on the rim of its plane. A division costs more than the filter, so
  // 16 cells share one.
  __device__ unsigned rim(unsigned first) const {
    return near_ends(first, row, 1) | (dimensions == 3 ? near_ends(first, plane, row) : 0);
  }

  __device__ static unsigned near_ends(unsigned first, int length, int margin) {
    const auto bit = [](int b) { return 1U << min(max(b, 0), 16); };
    unsigned bits = 0;
#pragma unroll 1
    for (int b = -static_cast<int>((first + margin) % length); b < 16; b += length)
      bits |= bit(b + 2 * margin) - bit(b);
    return bits;
  }
};

// The array may end in the middle of a Vec, which windows must not touch. They leave out those last cells,
// and the two Vecs that have them as neighbours, and a few threads take one each.
template <class Filter>
struct RaggedEnd {
  static constexpr int count = 2 * vec_size;
  unsigned whole, neighbours;  // the cells in whole Vecs, and where those two Vecs begin

  __device__ explicit RaggedEnd(Cells<Filter::dimensions> cells)
      : whole(cells.all / vec_size * vec_size), neighbours((whole - cells.reach()) / vec_size * vec_size) {}

  __device__ bool takes(unsigned cell) const { return cell - neighbours < count; }

  __device__ void fill(const real* A, real* B, Cells<Filter::dimensions> cells, int thread) const {
    const unsigned cell = neighbours + thread;
    if (cell < whole) {
      const bool border = cells.in_outer_plane(cell) || (cells.rim(cell) & 1);
      B[cell] = border ? 0 : Filter::at(A + cell, cells.plane, cells.row);
    }
    if (thread < cells.all % vec_size) B[whole + thread] = 0;
  }
};

// The Vecs that one thread computes.
struct WindowSize {
  int planes, rows;
};

// A part of each plane. Its windows are numbered along a row, then down, then through the planes.
struct Band {
  int across, down;  // in windows
  int planes;        // of the whole array, as it is cut here
};

constexpr int window_threads = 128;

template <class Filter, int planes, int rows, int plane_skew, int row_skew>
__global__ static void __launch_bounds__(window_threads)
    skewed_windows(const real* A, real* B, Cells<Filter::dimensions> cells, Band band) {
  constexpr bool solid = Filter::dimensions == 3, ragged = plane_skew != 0;

  // This thread's place in the array as it is cut here.
  const unsigned row = cells.row - row_skew, plane = cells.plane - plane_skew;
  const unsigned thread = blockIdx.x * window_threads + threadIdx.x, down = solid ? band.down : 1;
  const unsigned k = (blockIdx.y * band.across + thread % band.across) * vec_size;
  const unsigned in_plane = (blockIdx.z * down + thread / band.across % down) * rows * row + k;
  const int first_i = thread / band.across / down * planes;
  const unsigned corner = first_i * plane + in_plane;

  const RaggedEnd<Filter> end(cells);
  if (ragged && thread < end.count && blockIdx.y + blockIdx.z == 0) end.fill(A, B, cells, thread);
  if (k >= row || in_plane >= plane || first_i >= band.planes) return;

  // The compiler drops the loads that the filter never uses. Only the border depends on cells outside the
  // array, so any Vec may stand in for those.
  constexpr bool leans_past_a_vec = solid && plane_skew + row_skew == vec_size;
  constexpr int halo = leans_past_a_vec ? 2 * vec_size : vec_size, halo_rows = solid ? 1 : 0;
  constexpr int width = vec_size + 2 * halo, height = rows + 2 * halo_rows;
  alignas(Vec<>) real window[planes + 2][height][width];
#pragma unroll
  for (int z = -1; z <= planes; ++z) {
#pragma unroll
    for (int y = -halo_rows; y < rows + halo_rows; ++y) {
#pragma unroll
      for (int x = -halo; x <= halo; x += vec_size) {
        const unsigned first = min(corner + z * plane + y * row + x, end.whole - vec_size);
        store_vec(&window[1 + z][halo_rows + y][halo + x], load_vec<vec_size, Hint::read_only>(A + first));
      }
    }
  }

  // From one plane to the next, a Vec slips back by the skew within the true plane. So one look at the rim
  // serves all planes, if it starts far enough back.
  constexpr int slip = plane_skew > 0 ? (planes - 1) * plane_skew : 0;
  unsigned rims[rows];
#pragma unroll
  for (int y = 0; y < rows; ++y) {
    if constexpr (solid && !ragged && row_skew == 0) {  // the cut is the true one, so nothing needs dividing
      const bool outer_row = in_plane + y * row < row || in_plane + (y + 1) * row >= plane;
      rims[y] = outer_row ? ~0U : (k == 0 ? 1 : 0) | (k + vec_size == row ? 1 << (vec_size - 1) : 0);
    } else {
      rims[y] = cells.rim(corner + y * row + cells.plane - slip);
    }
  }

#pragma unroll
  for (int z = 0; z < planes; ++z) {
#pragma unroll
    for (int y = 0; y < rows; ++y) {
      const unsigned first = corner + z * plane + y * row;
      Vec<> result;
#pragma unroll
      for (int x = 0; x < vec_size; ++x) {
        const real sum = Filter::at(&window[1 + z][halo_rows + y][halo + x], height * width + plane_skew,
                                    width + row_skew);
        const bool on_rim = rims[y] >> (slip + x - z * plane_skew) & 1;
        const bool outer = cells.in_outer_plane(ragged ? first + x : first);
        result[x] = on_rim || outer ? 0 : sum;
      }
      const bool exists = first_i + z < band.planes && in_plane + y * row < plane && first < end.whole;
      if (exists && !(ragged && end.takes(first))) store_vec(B + first, result);
    }
  }
}

template <class Filter, bool narrow, int nj, int nk>
constexpr auto kernel_for =
    skewed_windows<Filter, Filter::window(narrow, nk).planes, Filter::window(narrow, nk).rows,
                   skew_of(Filter::dimensions == 3 ? nj * nk : nk), skew_of(nk)>;

// The same at run time, from a table. All that counts of nj and nk is their remainders.
template <class Filter, int... n>
static auto look_up_kernel(bool narrow, int nj, int nk, std::integer_sequence<int, n...> /*remainders*/) {
  const std::array for_narrow{kernel_for<Filter, true, n / vec_size, n % vec_size>...};
  const std::array for_wide{kernel_for<Filter, false, n / vec_size, n % vec_size>...};
  return (narrow ? for_narrow : for_wide)[nj % vec_size * vec_size + nk % vec_size];
}

// B = A under the filter. Filter::window(narrow, nk) may depend on nk's skew. Both are aligned to 16 bytes.
template <class Filter>
static Job filter_in_windows(const real* A, real* B, int ni, int nj, int nk) {
  const Cells<Filter::dimensions> cells{nk, nj * nk, ni * nj * nk};
  if (ni < 3 || nk < 3 || (Filter::dimensions == 3 && nj < 3))  // all of it is border
    return [=] { CUDA_CHECK(cudaMemsetAsync(B, 0, cells.all * sizeof(real))); };

  // A warp spans several narrow rows, so tall windows would scatter its stores.
  const bool is_narrow = nk < tuned("conv.narrow_below_vecs") * vec_size;
  const bool narrow = choose_variant({{"conv.narrow_windows", [=] { return is_narrow ? 0 : 1; }},
                                      {"conv.wide_windows", [=] { return is_narrow ? 1 : 0; }}}) == 0;
  const WindowSize size = Filter::window(narrow, nk);
  const int row = cells.row - skew_of(cells.row), plane = cells.plane - skew_of(cells.plane);
  const int across = row / vec_size, down = ceil_div(plane, size.rows * row);

  // Large planes are cut into bands, so that their cells are still in the L2 when they serve as a halo. Long
  // rows are cut too, or a band would be mostly halo.
  const int widest_band = std::max(1, static_cast<int>(tuned("conv.widest_band_vecs")));
  const int band_vecs = static_cast<int>(tuned("conv.band_share_of_l2") *
                                         device_attribute(cudaDevAttrL2CacheSize) / sizeof(Vec<>));
  const int bands_across = ceil_div(across, widest_band), band_across = ceil_div(across, bands_across);
  const int most_down = std::max(band_vecs, 4 * widest_band) / (band_across * size.rows);
  const int bands_down = ceil_div(down, most_down);
  const Band band{band_across, ceil_div(down, bands_down), (cells.all - 1) / plane + 1};

  const int windows = band.across * band.down * ceil_div(band.planes, size.planes);
  const dim3 grid(ceil_div(windows, window_threads), bands_across, bands_down);
  const auto kernel =
      look_up_kernel<Filter>(narrow, nj, nk, std::make_integer_sequence<int, vec_size * vec_size>());
  return [=] { kernel<<<grid, window_threads>>>(A, B, cells, band); };
}
