#include "motion/saliency.h"

#include <array>
#include <cmath>

#include "motion/image_ring_buffer.h"
#include "simd/stencil.h"

namespace kinema {
namespace {

int compute_kernel_radius(double deviation) { return static_cast<int>(std::lround(3 * deviation)); }

std::vector<float> scale_taps(std::vector<float> taps, double gain) {
  for (float& tap : taps) tap *= static_cast<float>(gain);
  return taps;
}

class MotionEnergy final : public Saliency {
 public:
  MotionEnergy(QuadraturePair filters, float gain)
      : even_(scale_taps(std::move(filters.even), std::sqrt(gain))),
        odd_(scale_taps(std::move(filters.odd), std::sqrt(gain))),
        peak_lag_(filters.peak_lag) {}

  int get_frame_count() const override { return static_cast<int>(even_.size()); }
  int get_delay() const override { return peak_lag_; }
  void compute_response(simd::FrameSpan frames, Image& response) override {
    simd::compute_quadrature_energy(frames, even_, odd_, response);
  }

 private:
  std::vector<float> even_;
  std::vector<float> odd_;
  int peak_lag_;
};

/// A symmetric matrix over x, y and time.
struct SymmetricTensor {
  float xx, yy, tt, xy, xt, yt;

  float compute_trace() const { return xx + yy + tt; }
  float compute_determinant() const {
    return xx * (yy * tt - yt * yt) - xy * (xy * tt - yt * xt) + xt * (xy * yt - yy * xt);
  }
};

/// The temporally smoothed video and its time derivatives. All derivatives are scale-normalised by
/// sigma or tau, so that scales are comparable.
struct TemporalJet {
  TemporalJet(double tau, int order_count)
      : radius(compute_kernel_radius(tau)), images(order_count) {
    for (int order = 0; order < order_count; ++order) {
      taps.push_back(scale_taps(make_gaussian_taps(tau, radius, order), std::pow(-tau, order)));
    }
  }

  void update(simd::FrameSpan frames) {
    for (std::size_t order = 0; order < images.size(); ++order) {
      simd::blend_frames(frames, taps[order], images[order]);
      images[order].extend_edges();
    }
  }

  int radius;
  std::vector<std::vector<float>> taps;
  std::vector<Image> images;
};

/// Willems, Tuytelaars and Van Gool 2008: the absolute determinant or trace of the Hessian.
template <float (SymmetricTensor::*kSummary)() const>
class Hessian final : public Saliency {
 public:
  Hessian(double sigma, double tau) : sigma_(static_cast<float>(sigma)), jet_(tau, 3) {}

  int get_frame_count() const override { return 2 * jet_.radius + 1; }
  int get_delay() const override { return jet_.radius; }
  void compute_response(simd::FrameSpan frames, Image& response) override {
    jet_.update(frames);
    response.ensure_size(frames.front()->size());
    const std::ptrdiff_t row_stride = response.stride();
    const float sigma_squared = sigma_ * sigma_;
    for (int y = 0; y < response.height(); ++y) {
      for (int x = 0; x < response.width(); ++x) {
        const float* l = jet_.images[0].row(y) + x;
        const float* lt = jet_.images[1].row(y) + x;
        const SymmetricTensor hessian{
            sigma_squared * (l[-1] - 2 * l[0] + l[1]),
            sigma_squared * (l[-row_stride] - 2 * l[0] + l[row_stride]),
            jet_.images[2].row(y)[x],
            sigma_squared *
                (l[row_stride + 1] - l[row_stride - 1] - l[1 - row_stride] + l[-1 - row_stride]) /
                4,
            sigma_ * (lt[1] - lt[-1]) / 2,
            sigma_ * (lt[row_stride] - lt[-row_stride]) / 2};
        response.row(y)[x] = std::abs((hessian.*kSummary)());
      }
    }
  }

 private:
  float sigma_;
  TemporalJet jet_;
};

/// Laptev 2005: det M - k trace^3 M, for the mean M of the gradient's outer product.
class Harris final : public Saliency {
 public:
  Harris(double sigma, double tau)
      : sigma_(sigma),
        jet_(tau, 2),
        window_(make_gaussian_taps(kIntegrationScaleRatio * tau,
                                   compute_kernel_radius(kIntegrationScaleRatio * tau))) {
    for (std::size_t entry = 0; entry < means_.size(); ++entry)
      products_.emplace_back(window_.size());
  }

  int get_frame_count() const override { return 2 * jet_.radius + 1; }
  int get_delay() const override { return jet_.radius + static_cast<int>(window_.size()) / 2; }
  void compute_response(simd::FrameSpan frames, Image& response) override {
    jet_.update(frames);
    simd::compute_gradient(jet_.images[0], gradient_);
    simd::scale_and_add_ramp(gradient_.x, static_cast<float>(sigma_), {});
    simd::scale_and_add_ramp(gradient_.y, static_cast<float>(sigma_), {});
    const Image& time_derivative = jet_.images[1];
    update_mean_product(0, gradient_.x, gradient_.x);
    update_mean_product(1, gradient_.y, gradient_.y);
    update_mean_product(2, time_derivative, time_derivative);
    update_mean_product(3, gradient_.x, gradient_.y);
    update_mean_product(4, gradient_.x, time_derivative);
    update_mean_product(5, gradient_.y, time_derivative);
    response.ensure_size(time_derivative.size());
    for (int y = 0; y < response.height(); ++y) {
      for (int x = 0; x < response.width(); ++x) {
        const auto get_mean = [&](int entry) { return means_[entry].row(y)[x]; };
        const SymmetricTensor m{get_mean(0), get_mean(1), get_mean(2),
                                get_mean(3), get_mean(4), get_mean(5)};
        response.row(y)[x] =
            std::max(m.compute_determinant() -
                         kHarrisK * m.compute_trace() * m.compute_trace() * m.compute_trace(),
                     0.0F);
      }
    }
  }

 private:
  /// The ratio of integration scale to derivative scale, and k, as in Laptev's paper.
  static constexpr double kIntegrationScaleRatio = 1.4142;
  static constexpr float kHarrisK = 0.005F;

  void update_mean_product(std::size_t entry, const Image& a, const Image& b) {
    Image& product = products_[entry].acquire_slot();
    product.ensure_size(a.size());
    for (int y = 0; y < a.height(); ++y) {
      std::transform(a.row(y), a.row(y) + a.width(), b.row(y), product.row(y), std::multiplies());
    }
    simd::blend_frames(products_[entry].get_images(0, static_cast<int>(window_.size())), window_,
                       temporal_mean_);
    apply_gaussian_blur(temporal_mean_, kIntegrationScaleRatio * sigma_, means_[entry]);
  }

  double sigma_;
  TemporalJet jet_;
  std::vector<float> window_;
  VectorField gradient_;
  std::vector<ImageRingBuffer> products_;
  Image temporal_mean_;
  std::array<Image, 6> means_;
};

template <class Measure>
std::unique_ptr<Saliency> make_measure(double sigma, double tau) {
  return std::make_unique<Measure>(sigma, tau);
}

constexpr StructureMeasure kStructureMeasures[] = {
    {"energy", nullptr},
    {"harris", make_measure<Harris>},
    {"hessian", make_measure<Hessian<&SymmetricTensor::compute_determinant>>},
    {"hessian-trace", make_measure<Hessian<&SymmetricTensor::compute_trace>>},
};

}  // namespace

std::unique_ptr<Saliency> make_motion_energy(QuadraturePair filters, float gain) {
  return std::make_unique<MotionEnergy>(std::move(filters), gain);
}

std::span<const StructureMeasure> list_structure_measures() { return kStructureMeasures; }

void apply_gaussian_blur(Image& source, double deviation, Image& target) {
  constexpr double kMaxPassDeviation = (Image::kMarginRows + 0.4) / 3;
  const int pass_count = static_cast<int>(std::ceil(std::pow(deviation / kMaxPassDeviation, 2)));
  const double pass_deviation = deviation / std::sqrt(pass_count);
  const std::vector<float> taps =
      make_gaussian_taps(pass_deviation, compute_kernel_radius(pass_deviation));
  source.extend_edges(compute_kernel_radius(pass_deviation));
  simd::filter_image(source, taps, taps, target);
  Image scratch;
  for (int pass = 1; pass < pass_count; ++pass) {
    target.extend_edges(compute_kernel_radius(pass_deviation));
    simd::filter_image(target, taps, taps, scratch);
    std::swap(target, scratch);
  }
}

}  // namespace kinema
