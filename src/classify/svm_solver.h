#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "kinema/matrix.h"

namespace kinema {

/// A row index with its label in a binary problem.
struct BinaryLabeledRow {
  std::size_t row_index;
  bool is_positive;
};

/// The SVM's C for the positive and the negative class.
struct ClassCosts {
  double positive;
  double negative;

  double get_cost(const BinaryLabeledRow& row) const {
    return row.is_positive ? positive : negative;
  }
};

/// Requires at least one positive and one negative row.
struct SvmProblem {
  std::vector<BinaryLabeledRow> rows;
  ClassCosts costs;
};

/// A two-class SVM. Its decision for a row of the solver's inputs is weights . row + bias.
struct BinarySvm {
  std::vector<float> weights;
  float bias = 0;
  /// The maximum of alpha / C over the rows. If below 1, that fraction of C gives the same
  /// solution.
  double max_cost_fraction = 0;
};

/// Trains two-class SVMs with the hinge loss on subsets of fixed rows.
class SvmSolver {
 public:
  virtual ~SvmSolver() = default;

  virtual MatrixView get_inputs() const = 0;
  /// The variance of the rows in the kernel's feature space. Dividing C by it makes C independent
  /// of the scale of the data.
  virtual double get_variance() const = 0;
  /// Returns one SVM per problem. Each result is independent of the other `problems`.
  virtual std::vector<BinarySvm> solve(std::span<const SvmProblem> problems) const = 0;
};

/// LIBSVM on a kernel matrix, whose rows are the inputs.
std::unique_ptr<SvmSolver> make_kernel_solver(Matrix kernel);

/// Dual coordinate descent (Hsieh et al. 2008) for a linear SVM. It reads `rows` in blocks, each
/// once per pass for all SVMs, so they need not fit in memory.
std::unique_ptr<SvmSolver> make_descent_solver(
    MatrixView rows, std::uint64_t seed, std::function<void()> on_block_read = [] {});

}  // namespace kinema
