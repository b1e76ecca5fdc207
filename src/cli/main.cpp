#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli/commands.h"

int main(int argc, char** argv) {
  // A closed standard descriptor would be reused by the next output file, which would then receive
  // the printed text.
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  // A file size limit should be an error that is reported and cleaned up after, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
  // Each video block frees the memory that the next one allocates. Returning it to the operating
  // system in between costs a sixth of the run time on two threads.
  mallopt(M_TRIM_THRESHOLD, 64 << 20);  // NOLINT(concurrency-mt-unsafe): no thread has started.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // NOLINT(concurrency-mt-unsafe)
#endif
  return static_cast<int>(kinema::cli::run_command_line({argv, argv + argc}));
}
