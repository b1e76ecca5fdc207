#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "kinema/video_input.h"
#include "store/file.h"

struct XXH3_state_s;

namespace kinema {

/// A 128-bit xxHash digest. It identifies content, but is not cryptographically secure.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  /// Returns 32 hex digits, as `xxh128sum` prints them.
  std::string to_hex() const;
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the implied comparison with 0
  auto operator<=>(const Digest&) const = default;
};

class Hasher {
 public:
  Hasher();
  void update(Bytes bytes);
  Digest compute_digest() const;

 private:
  struct StateDeleter {
    void operator()(XXH3_state_s* state) const;
  };
  std::unique_ptr<XXH3_state_s, StateDeleter> state_;
};

/// Hashes the inode and change time of a video's file, or of each file in its directory. The result
/// differs after any write or replacement, even one that restored the content.
Digest hash_file_status(const VideoInput& video);

Digest hash_text(std::string_view text);

/// Hashes the entire content of an open file, and leaves its position at the end.
Digest hash_file(File& file);

/// Hashes a file's bytes; for an image directory, the names and bytes of its non-hidden files; for
/// in-memory frames, their shape, frame rate and pixels. The result does not depend on
/// `video.path`.
Digest hash_content(const VideoInput& video);

}  // namespace kinema
