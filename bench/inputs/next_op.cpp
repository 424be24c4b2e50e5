// Another op, for the build that follows op.cpp's: other functions, macros and includes.
#include <torch/extension.h>

#include <tuple>
#include <vector>

static std::tuple<at::Tensor, at::Tensor> row_peaks(const at::Tensor& scores, int64_t width) {
  TORCH_CHECK(scores.dim() == 2, "row_peaks: expected a matrix, got ", scores.sizes());
  const at::Tensor padded = at::constant_pad_nd(scores.to(at::kFloat), {width, width});
  at::Tensor places = torch::zeros({scores.size(0)}, torch::dtype(torch::kInt64));
  const auto values = padded.accessor<float, 2>();
  auto best = places.accessor<int64_t, 1>();
  for (int64_t row = 0; row < values.size(0); ++row) {
    for (int64_t column = 0; column < values.size(1); ++column) {
      best[row] = values[row][column] > values[row][best[row]] ? column : best[row];
    }
  }
  return {padded.gather(1, places.unsqueeze(1)).squeeze(1), places - width};
}

TORCH_LIBRARY(peaks, m) { m.def("row_peaks", &row_peaks); }
