#include "video/packet_queue.h"

#include <cmath>
#include <functional>

#include "core/testing.h"

namespace kinema {
namespace {

struct QueueSimulationResult {
  int late_frame_count = 0;
  int dropped_packet_count = 0;
  double max_latency = 0;  // In seconds, over the analysed frames.
};

/// Simulates 120 s of video at 25 fps on a virtual clock. `get_arrival_time` maps a frame's video
/// time to the earliest time at which the source can deliver it.
QueueSimulationResult simulate_queue(const std::function<double(double)>& get_arrival_time,
                                     double analysis_seconds, double decoding_seconds = 0.002,
                                     int packet_size = 1000) {
  PacketQueue queue;
  QueueSimulationResult result;
  double busy_until = 0;
  for (int step = 0, frame_index = 0; frame_index < 3000 || !queue.empty(); ++step) {
    const double now = step * 0.004;
    for (; frame_index < 3000 && get_arrival_time(frame_index / 25.0) <= now; ++frame_index) {
      if (queue.is_full()) result.dropped_packet_count += queue.handle_overflow();
      if (queue.is_full()) break;
      auto packet = ffmpeg::take_ownership(av_packet_alloc());
      packet->size = packet_size;
      queue.push({std::move(packet), nullptr, frame_index / 25.0, now});
    }
    if (now < busy_until || queue.empty()) continue;
    const QueuedPacket queued_packet = queue.pop(now);
    result.late_frame_count += queued_packet.is_late;
    if (!queued_packet.is_late && frame_index < 3000)
      result.max_latency = std::max(result.max_latency, now - queued_packet.arrival_time);
    busy_until = now + (queued_packet.is_late ? decoding_seconds : analysis_seconds);
  }
  return result;
}

double get_real_time_arrival(double time) { return time; }

TEST(PacketQueue, DropsNothingIfAnalysisIsFasterThanRealTime) {
  const QueueSimulationResult result = simulate_queue(get_real_time_arrival, 0.03);
  EXPECT_EQ(result.late_frame_count + result.dropped_packet_count, 0);
}

TEST(PacketQueue, BoundsRealTimeLatencyByDroppingFrames) {
  const auto get_burst_arrival = [](double time) { return std::max(time - 4, 0.0); };
  const auto get_batched_arrival = [](double time) { return std::floor(time + 1); };
  for (const auto get_arrival_time :
       {+get_real_time_arrival, +get_burst_arrival, +get_batched_arrival}) {
    const QueueSimulationResult result = simulate_queue(get_arrival_time, 0.08);
    EXPECT_NEAR(result.late_frame_count, 1500, 200);
    EXPECT_EQ(result.dropped_packet_count, 0);
    EXPECT_LT(result.max_latency, PacketQueue::kMaxLatencySeconds + 1.1);
  }
}

TEST(PacketQueue, NeverDropsFramesOfAFile) {
  for (const double speed : {1000.0, 3.0, 0.5}) {
    // At about 0.04 s per frame, a throttled source has the same delivery rate as a camera.
    for (const double analysis_seconds : {0.039, 0.1}) {
      for (const int packet_size : {1000, 3'000'000}) {
        const QueueSimulationResult result = simulate_queue(
            [&](double time) { return time / speed; }, analysis_seconds, 0.002, packet_size);
        EXPECT_EQ(result.late_frame_count + result.dropped_packet_count, 0)
            << speed << ' ' << analysis_seconds << ' ' << packet_size;
      }
    }
  }
}

TEST(PacketQueue, DropsNothingIfFileTemporarilyArrivesInRealTime) {
  const QueueSimulationResult result = simulate_queue(
      [](double time) { return time / 4 + std::clamp(time - 20, 0.0, 10.0) * 0.75; }, 0.1);
  EXPECT_EQ(result.late_frame_count + result.dropped_packet_count, 0);
}

TEST(PacketQueue, DropsPacketsOnOverflow) {
  EXPECT_GT(simulate_queue(get_real_time_arrival, 0.2, 0.2).dropped_packet_count, 1000);
  EXPECT_GT(simulate_queue(get_real_time_arrival, 0.08, 0.002, 3'000'000).dropped_packet_count,
            1000);
}

}  // namespace
}  // namespace kinema
