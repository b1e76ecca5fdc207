#pragma once

// Every metric is a ratio of single-threaded CPU times from one run, so that it is comparable
// across machines.

#include <benchmark/benchmark.h>

#include <ctime>
#include <filesystem>
#include <string>
#include <vector>

#include "kinema/dataset.h"
#include "kinema/recipe.h"
#include "kinema/run_options.h"

namespace kinema::bench {

template <class Work>
double measure_cpu_seconds(Work work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// The clips to time, sampled evenly from the dataset named on the command line.
const Dataset& get_benchmark_dataset();
std::vector<std::filesystem::path> list_clip_paths();
RunOptions make_single_thread_options();

/// The total frame count of `get_benchmark_dataset()`.
double get_frame_count();

/// Sets the counters for `seconds` of CPU time spent on all frames of the benchmark dataset. The
/// baseline is OpenCV's Farneback flow on the same clips at their native resolution.
void report_speed(benchmark::State& state, double seconds);

/// Runs two implementations of one task, and reports the speedup of `ours` over `peer`.
template <class Ours, class Peer>
void time_against_peer(benchmark::State& state, Ours ours, Peer peer) {
  double our_seconds = 0;
  while (state.KeepRunning()) our_seconds += measure_cpu_seconds(ours);
  state.counters["times_peer"] = measure_cpu_seconds(peer) * state.iterations() / our_seconds;
}

/// Runs `work`, which processes every frame of the benchmark dataset, and reports its speedup over
/// the baseline.
template <class Work>
void time_on_clips(benchmark::State& state, Work work) {
  double seconds = 0;
  while (state.KeepRunning()) seconds += measure_cpu_seconds(work);
  report_speed(state, seconds / state.iterations());
}

/// Registers `run(state, recipe)` as NAME/RECIPE for every built-in recipe.
bool register_for_each_recipe(const std::string& name,
                              void (*run)(benchmark::State&, const Recipe&));

}  // namespace kinema::bench
