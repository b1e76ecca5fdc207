#include "cli/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "cli/text.h"
#include "kinema/error.h"
#include "kinema/live.h"

namespace kinema::cli {
namespace {

constexpr std::chrono::milliseconds kRedrawInterval{100};

bool can_show_progress() {
  const char* terminal_type =
      std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe): never set by us
  return isatty(STDERR_FILENO) != 0 &&
         (terminal_type == nullptr || std::string_view(terminal_type) != "dumb");
}

std::size_t query_column_count(int file_descriptor, std::size_t default_count) {
  winsize size{};
  return ioctl(file_descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                           : default_count;
}

bool write_and_flush(std::string_view text, std::FILE* stream) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

}  // namespace

Console::Console() : is_terminal_(can_show_progress()) {}

Console::~Console() { erase_progress_bar(); }

std::size_t Console::get_terminal_width() { return query_column_count(STDOUT_FILENO, 120); }

void Console::print(std::string_view results) {
  const std::lock_guard lock(mutex_);
  erase_progress_bar();
  if (print_errno_ == 0 && !write_and_flush(results, stdout)) print_errno_ = errno;
  if (!defers_print_errors_) check_print_error();
}

void Console::defer_print_errors() {
  defers_print_errors_ = true;
  std::signal(SIGPIPE, SIG_IGN);
}

void Console::check_print_error() const {
  if (print_errno_ == 0) return;
  throw Error(ErrorCode::kIo,
              "cannot write to standard output: " + std::generic_category().message(print_errno_));
}

void Console::print_error(std::string_view message) { print_diagnostic("error", message); }

void Console::warn(std::string_view message) {
  if (!is_quiet_) print_diagnostic("note", message);
}

void Console::print_diagnostic(std::string_view severity, std::string_view message) {
  if (message.ends_with('\n')) message.remove_suffix(1);
  const std::lock_guard lock(mutex_);
  erase_progress_bar();
  write_and_flush(fmt::format("{}: {}\n", severity, escape_multiline_text(redact_urls(message))),
                  stderr);
}

void Console::begin(std::string_view task, std::size_t step_count) {
  const std::lock_guard lock(mutex_);
  progress_ = {std::string(task), step_count};
  start_time_ = Clock::now();
  draw_progress_bar();
}

void Console::advance(double completed_steps, std::size_t frame_count) {
  const std::lock_guard lock(mutex_);
  progress_.completed_steps += completed_steps;
  progress_.frame_count += frame_count;
  if (!last_draw_time_ || Clock::now() - *last_draw_time_ >= kRedrawInterval) draw_progress_bar();
}

void Console::draw_progress_bar() {
  if (!is_terminal_ || is_quiet_) return;
  last_draw_time_ = Clock::now();
  const std::chrono::duration<double> elapsed = *last_draw_time_ - start_time_;
  // A line that fills the last column wraps on some terminals.
  const std::string line =
      progress_.format_line(elapsed.count(), query_column_count(STDERR_FILENO, 80) - 1);
  write_and_flush(fmt::format("\r{}\x1b[K", line), stderr);
}

void Console::erase_progress_bar() {
  if (last_draw_time_) write_and_flush("\r\x1b[K", stderr);
  last_draw_time_.reset();
}

}  // namespace kinema::cli
