#include <fmt/ranges.h>

#include <utility>

#include "core/throw_error.h"
#include "video/decoder.h"
#include "video/image_names.h"
#include "video/image_sequence.h"
#include "video/image_series.h"

namespace kinema {
namespace {

std::vector<std::string> list_numbered_images(const std::filesystem::path& directory) {
  std::error_code error;
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(directory, error)) {
    if (is_numbered_image(entry.path())) names.push_back(entry.path().filename());
  }
  if (error)
    throw_error(ErrorCode::kInvalidVideo, "{}: cannot be opened ({})", directory.string(),
                error.message());
  if (names.empty())
    throw_error(ErrorCode::kInvalidVideo, "{}: is a directory with no numbered images",
                directory.string());
  return names;
}

DecodedFrame decode_image_file(const std::filesystem::path& path) {
  if (is_tiff(path)) {
    const ImageSequence stack = read_tiff_stack(path);
    if (stack.image_count > 1) {
      throw_error(ErrorCode::kLimitExceeded,
                  "{}: has {} pages, but an image in a directory may have only 1; read it as a "
                  "video of its own",
                  path.string(), stack.image_count);
    }
    if (stack.image_count == 1) return stack.decode_image(0);
  }
  Container container(path);
  Decoder decoder(container, {});
  if (const auto packet = container.read()) decoder.send_packet(packet.get());
  decoder.send_packet(nullptr);
  auto frame = decoder.receive_frame();
  if (!frame) throw_error(ErrorCode::kInvalidVideo, "{}: cannot be decoded", path.string());
  return {std::move(frame), decoder.presentation()};
}

}  // namespace

std::unique_ptr<FrameSource> open_image_directory(const std::filesystem::path& path,
                                                  const ReadOptions& options) {
  ImageSeries series = sort_image_series(path.string(), list_numbered_images(path));
  if (!series.ignored_names.empty()) {
    options.observer->warn(fmt::format("{}: ignoring {}, which the sequence of {} does not include",
                                       path.string(), fmt::join(series.ignored_names, ", "),
                                       series.names[0]));
  }
  const std::filesystem::path first_image = path / series.names[0];
  ImageSequence sequence{
      .image_count = std::ssize(series.names),
      .codec = is_tiff(first_image)
                   ? "tiff"
                   : avcodec_get_name(Container(first_image).stream().codecpar->codec_id),
      .decode_image = [path, names = std::move(series.names)](
                          std::int64_t index) { return decode_image_file(path / names[index]); },
      .positions = std::move(series.positions)};
  if (!options.video.fps) sequence.set_timestamps(series.timestamps);
  return make_sequence_source(path, std::move(sequence), options);
}

}  // namespace kinema
