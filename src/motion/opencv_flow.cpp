#include <opencv2/core.hpp>
#include <opencv2/video/tracking.hpp>

#include <mutex>

#include "motion/flow.h"

namespace kinema {
namespace {

cv::Mat make_mat_view(const Image& image) {
  return {image.height(), image.width(), CV_32F, const_cast<float*>(image.row(0)),
          image.stride() * sizeof(float)};
}

class OpenCvFlow : public FlowEstimator {
 public:
  explicit OpenCvFlow(cv::Ptr<cv::DenseOpticalFlow> method) : method_(std::move(method)) {
    // Frames are already processed in parallel, so OpenCV's threads would oversubscribe the CPU.
    static std::once_flag once;
    std::call_once(once, [] { cv::setNumThreads(0); });
  }

  void set_first_frame(const Image& frame) override {
    make_mat_view(frame).convertTo(after_, CV_8U, 255);
  }

  void estimate_flow(const Image& frame, VectorField& flow) override {
    std::swap(before_, after_);
    set_first_frame(frame);
    cv::Mat vectors;  // DIS would use a non-empty matrix as its initial flow.
    method_->calc(before_, after_, vectors);
    flow.ensure_size(frame.size());
    cv::Mat planes[] = {make_mat_view(flow.x), make_mat_view(flow.y)};
    cv::split(vectors, planes);
  }

 private:
  cv::Ptr<cv::DenseOpticalFlow> method_;
  cv::Mat before_;
  cv::Mat after_;
};

}  // namespace

std::unique_ptr<FlowEstimator> make_dis(const FlowOptions& /*options*/) {
  const auto dis = cv::DISOpticalFlow::create(cv::DISOpticalFlow::PRESET_FAST);
  dis->setFinestScale(1);  // The preset stops at 1/4 resolution, too coarse for small frames.
  return std::make_unique<OpenCvFlow>(dis);
}

std::unique_ptr<FlowEstimator> make_farneback(const FlowOptions& /*options*/) {
  return std::make_unique<OpenCvFlow>(
      cv::FarnebackOpticalFlow::create(3, 0.5, false, 15, 3, 5, 1.2));
}

}  // namespace kinema
