#include "motion/temporal_filter.h"

#include <complex>
#include <numbers>
#include <numeric>

#include "core/settings.h"
#include "core/testing.h"
#include "motion/saliency.h"

namespace kinema {
namespace {

QuadraturePair design_named_filter(std::string_view name, double tau, double skew = 1) {
  return Settings::parse("")
      .get_registry_entry("filter", name, list_temporal_filters())
      .design(tau, skew);
}

/// The phase-averaged energy for a sinusoid of `frequency` cycles per frame.
double compute_power_gain(const QuadraturePair& pair, double frequency) {
  std::complex<double> even;
  std::complex<double> odd;
  for (std::size_t lag = 0; lag < pair.even.size(); ++lag) {
    even += std::polar(1.0, 2 * std::numbers::pi * frequency * lag) * double{pair.even[lag]};
    odd += std::polar(1.0, 2 * std::numbers::pi * frequency * lag) * double{pair.odd[lag]};
  }
  return std::norm(even) + std::norm(odd);
}

TEST(TemporalFilters, SumToZeroAndHaveUnitNorm) {
  for (const TemporalFilter& filter : list_temporal_filters()) {
    for (const double tau : {1.5, 2.0, 2.83, 4.0, 45.0}) {
      for (const double skew : {0.0, 2.0 / 3}) {
        const QuadraturePair pair = filter.design(tau, skew);
        EXPECT_LT(compute_power_gain(pair, 0), 1e-10) << filter.name << " " << tau;
        const auto sum_squares = [](const auto& taps) {
          return std::inner_product(taps.begin(), taps.end(), taps.begin(), 0.0);
        };
        EXPECT_NEAR(sum_squares(pair.even) + sum_squares(pair.odd), 1, 1e-5)
            << filter.name << " " << tau;
      }
    }
  }
}

TEST(TemporalFilters, GaborSpectrumIsGaussianCentredOnHalfCyclePerTau) {
  const QuadraturePair pair = design_named_filter("gabor", 4);
  const double width = 1 / (2 * std::numbers::pi * 4);
  for (const double sign : {-1, 1}) {
    EXPECT_NEAR(compute_power_gain(pair, 0.125 + sign * width) / compute_power_gain(pair, 0.125),
                std::exp(-1), 0.02);
  }
}

TEST(TemporalFilters, PeakLagMatchesEnvelopeMaximum) {
  EXPECT_EQ(design_named_filter("gabor", 4).peak_lag, 12);
  EXPECT_EQ(design_named_filter("skewed-gaussian", 4, 2.0 / 3).peak_lag, 8);
  EXPECT_EQ(design_named_filter("skewed-gaussian", 4, 0).peak_lag, 0);
  for (const char* name : {"sinc", "log-gaussian", "poisson"}) {
    EXPECT_NEAR(design_named_filter(name, 4).peak_lag, 4, 1) << name;
  }
  EXPECT_NEAR(design_named_filter("scale-derivative", 4).peak_lag, 16.0 / 6, 1);
}

TEST(TemporalFilters, GaussianDerivativesAreExactOnAParabola) {
  const double expected[] = {3, 10};  // Of 7 + 3 t + 5 t^2, at 0.
  for (const int order : {1, 2}) {
    double sum = 0;
    for (int t = -6; const float tap : make_gaussian_taps(2, 6, order)) {
      sum += tap * (7.0 + 3 * t + 5 * t * t);
      ++t;
    }
    EXPECT_NEAR(sum, expected[order - 1], 1e-4);
  }
}

TEST(Blur, ImpulseResponseHasRequestedDeviation) {
  for (const double deviation : {0.9, 1.41, 3.0}) {
    Image impulse = generate_image({41, 41}, [](int x, int y) { return x == 20 && y == 20; });
    Image blurred;
    apply_gaussian_blur(impulse, deviation, blurred);
    double variance = 0;
    for (int y = 0; y < 41; ++y) {
      for (int x = 0; x < 41; ++x) variance += blurred.row(y)[x] * (x - 20) * (x - 20);
    }
    EXPECT_NEAR(std::sqrt(variance) / deviation, 1, 0.02);
  }
}

}  // namespace
}  // namespace kinema
