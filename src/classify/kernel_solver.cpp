#include <svm.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "classify/svm_solver.h"

namespace kinema {
namespace {

struct SvmModelDeleter {
  void operator()(svm_model* model) const { svm_free_and_destroy_model(&model); }
};

class KernelSolver final : public SvmSolver {
 public:
  explicit KernelSolver(Matrix kernel) : kernel_(std::move(kernel)) {
    static std::once_flag silence_once;
    std::call_once(silence_once, [] { svm_set_print_string_function([](const char*) {}); });

    const std::size_t row_count = kernel_.rows();
    double trace = 0;
    double total = 0;
    for (std::size_t i = 0; i < row_count; ++i) {
      trace += kernel_(i, i);
      for (const float value : kernel_.row(i)) total += value;
    }
    variance_ = (trace - total / row_count) / row_count;
    // LIBSVM's row format: the 1-based row index, the kernel values, and a terminator.
    nodes_.reserve(row_count * (row_count + 2));
    for (std::size_t i = 0; i < row_count; ++i) {
      nodes_.push_back({0, i + 1.0});
      for (int j = 0; const float value : kernel_.row(i)) nodes_.push_back({++j, value});
      nodes_.push_back({-1, 0});
    }
  }

  MatrixView get_inputs() const override { return kernel_; }
  double get_variance() const override { return variance_; }

  std::vector<BinarySvm> solve(std::span<const SvmProblem> problems) const override {
    std::vector<BinarySvm> svms(problems.size());
    tbb::parallel_for(std::size_t{0}, problems.size(), [&](std::size_t index) {
      svms[index] = solve_problem(problems[index].rows, problems[index].costs);
    });
    return svms;
  }

 private:
  BinarySvm solve_problem(const std::vector<BinaryLabeledRow>& rows, ClassCosts costs) const {
    const auto model = train_libsvm_model(rows, costs);
    // LIBSVM treats the label +1 as the positive class, regardless of which label occurs first.
    assert(model->label[0] == 1);
    BinarySvm svm{std::vector<float>(kernel_.rows()), static_cast<float>(-model->rho[0])};
    for (int support_index = 0; support_index < model->l; ++support_index) {
      const BinaryLabeledRow& row = rows[model->sv_indices[support_index] - 1];
      const double weight = model->sv_coef[0][support_index];
      svm.weights[row.row_index] = static_cast<float>(weight);
      svm.max_cost_fraction =
          std::max(svm.max_cost_fraction, std::abs(weight) / costs.get_cost(row));
    }
    return svm;
  }

  std::unique_ptr<svm_model, SvmModelDeleter> train_libsvm_model(
      const std::vector<BinaryLabeledRow>& rows, ClassCosts costs) const {
    std::vector<double> targets;
    std::vector<svm_node*> row_pointers;
    for (const BinaryLabeledRow& row : rows) {
      targets.push_back(row.is_positive ? 1 : -1);
      row_pointers.push_back(const_cast<svm_node*>(&nodes_[row.row_index * (kernel_.rows() + 2)]));
    }
    const svm_problem problem{static_cast<int>(rows.size()), targets.data(), row_pointers.data()};
    int labels[] = {1, -1};
    double weights[] = {costs.positive, costs.negative};
    svm_parameter options{};
    options.svm_type = C_SVC;
    options.kernel_type = PRECOMPUTED;
    options.cache_size = 100;
    options.eps = 1e-3;
    options.C = 1;
    options.nr_weight = 2;
    options.weight_label = labels;
    options.weight = weights;
    return std::unique_ptr<svm_model, SvmModelDeleter>(svm_train(&problem, &options));
  }

  Matrix kernel_;
  std::vector<svm_node> nodes_;
  double variance_;
};

}  // namespace

std::unique_ptr<SvmSolver> make_kernel_solver(Matrix kernel) {
  return std::make_unique<KernelSolver>(std::move(kernel));
}

}  // namespace kinema
