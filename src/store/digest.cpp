#include "store/digest.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <new>
#include <set>
#include <vector>

#include "core/throw_error.h"
#include "kinema/frame_array.h"

namespace kinema {
namespace {

Digest hash_regular_file(const std::filesystem::path& path) {
  File file =
      File::open(path, O_RDONLY | O_NONBLOCK);  // O_NONBLOCK: a FIFO is rejected without blocking.
  if (!std::filesystem::is_regular_file(path)) {
    throw_error(ErrorCode::kIo, "cannot read {}: it is not a regular file", path.string());
  }
  return hash_file(file);
}

Digest hash_directory(const std::filesystem::path& directory) {
  std::set<std::string> names;
  try {
    for (const auto& entry : std::filesystem::directory_iterator(directory)) {
      std::string name = entry.path().filename();
      if (!name.starts_with('.') && entry.is_regular_file()) names.insert(std::move(name));
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw_error(ErrorCode::kIo, "cannot read {}: {}", directory.string(), error.code().message());
  }
  Hasher hasher;
  for (const std::string& name : names) {
    hasher.update(
        as_byte_span(fmt::format("{}/{}", name, hash_regular_file(directory / name).to_hex())));
  }
  return hasher.compute_digest();
}

Digest hash_frames(const FrameArray& array) {
  Hasher hasher;
  hasher.update(as_byte_span(fmt::format("{} {} {} {}\n", array.width, array.height,
                                         array.channel_count, array.frame_rate)));
  std::vector<std::uint8_t> row(array.get_row_size());
  for (std::int64_t frame_index = 0; frame_index < array.frame_count; ++frame_index) {
    for (int y = 0; y < array.height; ++y) {
      array.read_row(frame_index, y, row.data());
      hasher.update(std::as_bytes(std::span(row)));
    }
  }
  return hasher.compute_digest();
}

}  // namespace

std::string Digest::to_hex() const { return fmt::format("{:016x}{:016x}", high, low); }

void Hasher::StateDeleter::operator()(XXH3_state_s* state) const { XXH3_freeState(state); }

Hasher::Hasher() : state_(XXH3_createState()) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

void Hasher::update(Bytes bytes) { XXH3_128bits_update(state_.get(), bytes.data(), bytes.size()); }

Digest Hasher::compute_digest() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return {hash.high64, hash.low64};
}

Digest hash_text(std::string_view text) {
  Hasher hasher;
  hasher.update(as_byte_span(text));
  return hasher.compute_digest();
}

Digest hash_file(File& file) {
  Hasher hasher;
  file.seek(0);
  file.read_chunks(file.get_size(), [&](Bytes piece) { hasher.update(piece); });
  return hasher.compute_digest();
}

Digest hash_file_status(const VideoInput& video) {
  std::set<std::filesystem::path> paths;
  std::error_code not_a_directory;
  if (!video.frames) {
    paths.insert(std::filesystem::directory_iterator(video.path, not_a_directory), {});
    if (paths.empty()) paths.insert(video.path);
  }
  Hasher hasher;
  for (const std::filesystem::path& path : paths) {
    struct stat status {};
    stat(path.c_str(), &status);
    hasher.update(as_byte_span(fmt::format("{} {} {}.{}\n", status.st_dev, status.st_ino,
                                           status.st_ctim.tv_sec, status.st_ctim.tv_nsec)));
  }
  return hasher.compute_digest();
}

Digest hash_content(const VideoInput& video) {
  if (video.frames) return hash_frames(*video.frames);
  const std::filesystem::path& path = video.path;
  std::error_code ignored_error;
  return std::filesystem::is_directory(path, ignored_error) ? hash_directory(path)
                                                            : hash_regular_file(path);
}

}  // namespace kinema
