#include "fuzz/target.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "core/testing.h"

namespace kinema::fuzz {
namespace {

const TemporaryDirectory& get_temp_directory() {
  static const TemporaryDirectory directory;
  return directory;
}

}  // namespace

void check_invariant(bool condition, std::string_view invariant) {
  if (condition) return;
  fmt::print(stderr, "invariant violated: {}\n", invariant);
  std::abort();
}

std::filesystem::path get_temp_path(const std::filesystem::path& name) {
  return get_temp_directory() / name;
}

std::filesystem::path write_temp_file(const std::filesystem::path& name, std::string_view bytes) {
  return get_temp_directory().write_file(name, bytes);
}

std::string read_file_bytes(const std::filesystem::path& file) {
  std::string bytes(std::filesystem::file_size(file), '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

}  // namespace kinema::fuzz
