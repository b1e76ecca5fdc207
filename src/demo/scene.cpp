#include "demo/scene.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace kinema::demo {
namespace {

constexpr int kNoiseMargin = 64;

void paint_gradient(const cv::Mat& area, const Colour& top, const Colour& bottom) {
  for (int y = 0; y < area.rows; ++y) area.row(y) = top + (bottom - top) * (1.0 * y / area.rows);
}

void paint_tree(cv::Mat& canvas, cv::Point2d base, Random& random) {
  const double height = canvas.rows * random.sample_uniform(0.2, 0.38);
  const cv::Point2d crown = base - cv::Point2d(0, 0.7 * height);
  paint_capsule(canvas, base, 0.04 * height, crown, 0.025 * height, {128, 112, 96});
  for (int clump = 0; clump < 14; ++clump) {
    const cv::Point2d offset{random.sample_uniform(-0.22, 0.22), random.sample_uniform(-0.22, 0.2)};
    paint_disc(canvas, crown + height * offset, 0.14 * height,
               sample_colour_between(random, {104, 146, 108}, {140, 176, 124}));
  }
}

void paint_park(cv::Mat& canvas, int horizon, Random& random) {
  paint_gradient(canvas.rowRange(0, horizon),
                 sample_colour_between(random, {130, 176, 228}, {190, 200, 212}), {226, 232, 236});
  for (int left = 0; left < canvas.cols;) {
    const int width = static_cast<int>(canvas.cols * random.sample_uniform(0.06, 0.16));
    const int height = static_cast<int>(horizon * random.sample_uniform(0.1, 0.5));
    cv::rectangle(canvas, {left, horizon - height, width, height},
                  sample_colour_between(random, {172, 182, 196}, {208, 210, 214}), cv::FILLED);
    left += width;
  }
  const Colour ground = sample_colour_between(random, {132, 170, 104}, {190, 180, 150});
  paint_gradient(canvas.rowRange(horizon, canvas.rows), ground * 1.08, ground * 0.88);
  for (std::size_t tree_count = 2 + random.sample_index(3); tree_count > 0; --tree_count) {
    paint_tree(canvas, {random.sample_uniform(0, canvas.cols), horizon + 2.0}, random);
  }
}

void paint_hall(cv::Mat& canvas, int horizon, Random& random) {
  const Colour wall = Colour::all(random.sample_uniform(170, 205)) + sample_colour(random, 0, 28);
  const Colour floor = sample_colour_between(random, {196, 156, 112}, {150, 156, 164});
  paint_gradient(canvas.rowRange(0, horizon), wall * 1.05, wall * 0.92);
  paint_gradient(canvas.rowRange(horizon, canvas.rows), floor * 0.9, floor * 1.08);
  canvas.rowRange(horizon - 5, horizon) = wall * 0.65;

  const int spacing = static_cast<int>(canvas.cols * random.sample_uniform(0.24, 0.4));
  const int top = static_cast<int>(horizon * random.sample_uniform(0.12, 0.28));
  for (int left = -static_cast<int>(random.sample_index(spacing)); left < canvas.cols;
       left += spacing) {
    for (const int pane : {0, 1}) {
      const cv::Rect glass(left + pane * (spacing / 4), top, spacing / 4, horizon * 2 / 5);
      cv::rectangle(canvas, glass, {214, 230, 244}, cv::FILLED);
      cv::rectangle(canvas, glass, wall * 0.72, 2);
    }
  }
  for (int x = -canvas.cols; x < 2 * canvas.cols; x += spacing / 3) {
    cv::line(canvas, {x, horizon}, {2 * x - canvas.cols / 2, canvas.rows}, floor * 0.86, 1,
             cv::LINE_AA);
  }
}

/// Signed noise that is the same in all three channels.
cv::Mat generate_grey_noise(cv::Size size, double deviation, Random& random) {
  cv::Mat noise(size, CV_8SC1);
  cv::RNG(random.next_uint64()).fill(noise, cv::RNG::NORMAL, 0, deviation);
  cv::Mat channels;
  cv::merge(std::vector<cv::Mat>(3, noise), channels);
  return channels;
}

void add_signed_noise(cv::Mat& canvas, const cv::Mat& noise) {
  const int value_count = canvas.cols * canvas.channels();
  for (int y = 0; y < canvas.rows; ++y) {
    auto* pixels = canvas.ptr<std::uint8_t>(y);
    const auto* added = noise.ptr<std::int8_t>(y);
    for (int x = 0; x < value_count; ++x) {
      pixels[x] = std::clamp<std::int16_t>(pixels[x] + added[x], 0, 255);
    }
  }
}

}  // namespace

Scene::Scene(cv::Size size, Random random) : random_(random), background_(size, CV_8UC3) {
  const int horizon = static_cast<int>(size.height * random_.sample_uniform(0.56, 0.7));
  const auto paint = random_.sample_index(2) == 0 ? paint_park : paint_hall;
  paint(background_, horizon, random_);
  add_signed_noise(background_, generate_grey_noise(size, 7, random_));
  cv::GaussianBlur(background_, background_, {}, 0.8);
  noise_ = generate_grey_noise(size + cv::Size(kNoiseMargin, kNoiseMargin),
                               random_.sample_uniform(0.5, 3), random_);
}

void Scene::paint_background(cv::Mat& canvas, cv::Point2d ground, double radius) const {
  background_.copyTo(canvas);
  const cv::Point2d shadow_radii(radius, radius / 5);
  const cv::Rect area =
      cv::Rect(ground - shadow_radii, ground + shadow_radii) & cv::Rect({}, canvas.size());
  for (int y = area.y; y < area.br().y; ++y) {
    for (int x = area.x; x < area.br().x; ++x) {
      const double distance =
          std::hypot((x - ground.x) / shadow_radii.x, (y - ground.y) / shadow_radii.y);
      canvas.at<cv::Vec3b>(y, x) *= std::min(0.6 + 0.4 * distance * distance, 1.0);
    }
  }
}

void Scene::add_noise(cv::Mat& canvas) {
  const cv::Point corner{static_cast<int>(random_.sample_index(kNoiseMargin)),
                         static_cast<int>(random_.sample_index(kNoiseMargin))};
  add_signed_noise(canvas, noise_(cv::Rect(corner, canvas.size())));
}

}  // namespace kinema::demo
