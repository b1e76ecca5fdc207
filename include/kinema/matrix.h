#pragma once

#include <cassert>
#include <cstddef>
#include <span>
#include <vector>

namespace kinema {

/// A non-owning view of rows of floats that start `stride` floats apart.
struct MatrixView {
  const float* data = nullptr;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t stride = 0;

  std::span<const float> row(std::size_t index) const {
    assert(index < rows);
    return {data + index * stride, cols};
  }
  MatrixView slice_rows(std::size_t first, std::size_t count) const {
    assert(first + count <= rows);
    return {data + first * stride, count, cols, stride};
  }
  MatrixView slice_cols(std::size_t first, std::size_t count) const {
    assert(first + count <= cols);
    return {data + first, rows, count, stride};
  }
};

/// Floats in row-major order, zero until written. A row is one item: a descriptor, a signature.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t cols) : rows_(rows), cols_(cols), values_(rows * cols) {}
  explicit Matrix(MatrixView source) : cols_(source.cols) {
    values_.reserve(source.rows * source.cols);
    append_rows(source);
  }
  static Matrix from_row(std::span<const float> values) {
    return Matrix({values.data(), 1, values.size(), values.size()});
  }

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  float* data() { return values_.data(); }
  const float* data() const { return values_.data(); }
  std::span<float> values() { return values_; }
  std::span<const float> values() const { return values_; }
  std::span<float> row(std::size_t index) { return values().subspan(index * cols_, cols_); }
  std::span<const float> row(std::size_t index) const { return view().row(index); }
  float& operator()(std::size_t r, std::size_t c) { return values_[r * cols_ + c]; }
  float operator()(std::size_t r, std::size_t c) const { return values_[r * cols_ + c]; }

  void append_row(std::span<const float> new_row) {
    assert(new_row.size() == cols_);
    values_.insert(values_.end(), new_row.begin(), new_row.end());
    ++rows_;
  }
  void append_rows(MatrixView new_rows) {
    for (std::size_t index = 0; index < new_rows.rows; ++index) append_row(new_rows.row(index));
  }

  MatrixView view() const { return {values_.data(), rows_, cols_, cols_}; }
  operator MatrixView() const { return view(); }
  bool operator==(const Matrix&) const = default;

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::vector<float> values_;
};

}  // namespace kinema
