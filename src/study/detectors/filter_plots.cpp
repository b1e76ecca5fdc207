#include "study/detectors/filter_plots.h"

#include <fmt/format.h>

#include <complex>
#include <numbers>

namespace kinema::detectors {
namespace {

Plot plot_impulse_response(const QuadraturePair& pair, const std::string& name, double tau) {
  Plot plot{fmt::format("Shape of {}", name),
            fmt::format("At tau = {:.3g}. Its response peaks at a lag of {}.", tau, pair.peak_lag),
            "Lag in steps",
            "Weight",
            {{"even", {}, {}}, {"odd", {}, {}}, {"envelope", {}, {}}}};
  for (std::size_t lag = 0; lag < pair.even.size(); ++lag) {
    for (Plot::Line& line : plot.lines) line.x.push_back(lag);
    plot.lines[0].y.push_back(pair.even[lag]);
    plot.lines[1].y.push_back(pair.odd[lag]);
    plot.lines[2].y.push_back(std::hypot(pair.even[lag], pair.odd[lag]));
  }
  return plot;
}

/// |H(f)|, for H(f) = the sum over t of (even(t) + i odd(t)) exp(-2 pi i f t).
Plot::Line compute_spectrum(const QuadraturePair& pair, const std::string& name) {
  constexpr int kFrequencyStepCount = 100;
  Plot::Line line{name, {}, {}};
  for (int step = 0; step <= kFrequencyStepCount; ++step) {
    const double frequency = 0.5 * step / kFrequencyStepCount;
    std::complex<double> sum;
    for (std::size_t t = 0; t < pair.even.size(); ++t) {
      sum += std::complex<double>(pair.even[t], pair.odd[t]) *
             std::polar(1.0, -2 * std::numbers::pi * frequency * t);
    }
    line.x.push_back(frequency);
    line.y.push_back(std::abs(sum));
  }
  return line;
}

}  // namespace

std::vector<Plot> make_filter_plots(const DetectorSet& detector_set,
                                    std::span<const std::string> names) {
  const double tau = detector_set[0].scale_space.taus.back();
  std::vector<Plot> plots;
  Plot spectra{"Spectra of the filters",
               fmt::format("At tau = {:.3g}. None passes what stands still.", tau),
               "Cycles a step",
               "Gain",
               {}};
  for (std::size_t detector = 0; detector < names.size(); ++detector) {
    const ScaleSpaceOptions& space = detector_set[detector].scale_space;
    if (space.measure->make != nullptr) continue;
    const QuadraturePair pair = space.filter->design(tau, space.skew);
    plots.push_back(plot_impulse_response(pair, names[detector], tau));
    spectra.lines.push_back(compute_spectrum(pair, names[detector]));
  }
  if (!plots.empty()) plots.push_back(std::move(spectra));
  return plots;
}

}  // namespace kinema::detectors
