// The libFuzzer entry points for the target named by $KINEMA_FUZZ_TARGET. scripts/fuzz runs it. If
// the variable is unset, the program lists the targets.

#include <fmt/format.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "fuzz/target.h"
#include "kinema/error.h"

namespace {

using kinema::fuzz::Target;

const Target& get_selected_target() {
  const char* name = std::getenv("KINEMA_FUZZ_TARGET");
  for (const Target* target : kinema::fuzz::kTargets) {
    if (name != nullptr && target->name == name) return *target;
  }
  if (name != nullptr) fmt::print(stderr, "unknown target '{}'; available targets:\n", name);
  for (const Target* target : kinema::fuzz::kTargets) fmt::print("{}\n", target->name);
  std::exit(name == nullptr ? 0 : 2);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const Target& target = get_selected_target();
  // libFuzzer limits only wall time. SIGUSR1 makes it exit cleanly.
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });

  const char* corpus_directory = std::getenv("KINEMA_FUZZ_CORPUS");
  if (corpus_directory == nullptr || !std::filesystem::is_empty(dataset)) return 0;
  int number = 0;
  for (const std::string& seed : target.make_seeds()) {
    std::ofstream(fmt::format("{}/seed-{}", corpus_directory, ++number), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Target& target = get_selected_target();
  try {
    target.read({reinterpret_cast<const char*>(data), size});
  } catch (const kinema::Error& error) {
    kinema::fuzz::require(*error.what() != '\0', "the error message is not empty");
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
