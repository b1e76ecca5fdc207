#include "video/writer.h"

#include <cassert>
#include <optional>

#include "core/throw_error.h"
#include "store/output_file.h"
#include "video/gif_frames.h"

namespace kinema {
namespace {

bool has_extension(const std::filesystem::path& path, const char* extensions) {
  return av_match_ext(path.filename().c_str(), extensions) != 0;
}

void check_output_format(const std::filesystem::path& path, Size size) {
  if (!has_extension(path, "mp4,mov,mkv,avi,webm,gif")) {
    throw_error(ErrorCode::kInvalidArgument,
                "{}: the output path must end in .mp4, .mov, .mkv, .avi, .webm or .gif",
                path.string());
  }
  if (!is_gif(path) && (size.width % 2 != 0 || size.height % 2 != 0)) {
    throw_error(ErrorCode::kInvalidArgument,
                "{}: frames are {}x{} pixels; width and height must be even", path.string(),
                size.width, size.height);
  }
}

}  // namespace

bool is_gif(const std::filesystem::path& path) { return has_extension(path, "gif"); }

struct VideoWriter::State {
  State(const std::filesystem::path& path, Size frame_size, double rate, PixelFormat input_format,
        EncodingQuality quality)
      : output(path, OutputKind::kVideo),
        muxer(output.get_file(), path.filename(), frame_size, rate, quality),
        size(frame_size) {
    if (is_gif(path)) gif.emplace(output.create_scratch_file(), size);
    scaler = ffmpeg::take_ownership(sws_getContext(
        size.width, size.height,
        input_format == PixelFormat::kRgb ? AV_PIX_FMT_RGB24 : AV_PIX_FMT_GRAY8, size.width,
        size.height, get_scaler_output_format(), SWS_BILINEAR, nullptr, nullptr, nullptr));
  }

  AVPixelFormat get_scaler_output_format() const {
    return gif ? AV_PIX_FMT_RGB24 : muxer.get_pixel_format();
  }

  OutputFile output;
  Muxer muxer;
  Size size;
  std::optional<GifFrameBuffer> gif;
  ffmpeg::UniqueHandle<SwsContext> scaler;
};

VideoWriter::VideoWriter(const std::filesystem::path& path, Size size, double rate,
                         PixelFormat format, EncodingQuality quality) {
  check_output_format(path, size);
  state_ = std::make_unique<State>(path, size, rate, format, quality);
}

VideoWriter::~VideoWriter() = default;

bool VideoWriter::has_browser_codec() const {
  return state_->muxer.get_codec_id() != AV_CODEC_ID_MPEG4;
}

void VideoWriter::write(ByteImageView image) {
  State& state = *state_;
  assert(image.size == state.size);
  const auto frame =
      ffmpeg::allocate_frame(state.get_scaler_output_format(), state.size.width, state.size.height);
  const std::uint8_t* const planes[4] = {image.pixels};
  const int strides[4] = {static_cast<int>(image.stride)};
  sws_scale(state.scaler.get(), planes, strides, 0, state.size.height, frame->data,
            frame->linesize);
  state.gif ? state.gif->add_frame(*frame) : state.muxer.write(*frame);
}

void VideoWriter::finish() {
  if (state_->gif) state_->gif->write_frames(state_->muxer);
  state_->muxer.finish();
  state_->output.commit();
}

}  // namespace kinema
