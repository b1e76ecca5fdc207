#include <cmath>
#include <map>

#include "extraction/testing.h"
#include "kinema/scan.h"

namespace kinema {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Field;

Model train_oscillation_model() {
  return Model::train(make_oscillation_dataset(), load_small_recipe());
}

class ScannerTest : public testing::Test, public ScanListener {
 protected:
  void event(const Event& event) override {
    if (event.status == Event::Status::kFinal) final_events.push_back(event);
    if (event.status == Event::Status::kProvisional)
      provisional_times.emplace(event.label, current_time);
  }

  void moment(const Moment& moment) override {
    EXPECT_EQ(moment.start, covered_until.value_or(moment.start));
    covered_until = moment.end;
  }
  void gap(const Gap& gap) override {
    EXPECT_EQ(gap.start, covered_until);
    covered_until = gap.end;
    gaps.push_back(gap);
  }

  /// Pushes 30 frames per second. The square oscillates horizontally from 2 to 5 s, and vertically
  /// from 7 s.
  void push_frames(double start_time, double end_time, double origin) {
    constexpr int kStride = kSide + 5;
    for (int frame = 0; (current_time = start_time + frame / 30.0) < end_time; ++frame) {
      const auto pixels = draw_square_frame(std::clamp(current_time - 2, 0.0, 3.0),
                                            std::max(current_time - 7, 0.0), kStride);
      scanner.push({pixels.data(), kSide, kSide, kStride}, origin + current_time);
    }
  }

  static auto make_event_matcher(const std::string& label, double start, double end) {
    return AllOf(Field(&Event::label, label), Field(&Event::start, DoubleNear(start, 0.4)),
                 Field(&Event::end, DoubleNear(end, 0.4)));
  }

  Scanner scanner{train_oscillation_model(), *this};
  double current_time = 0;
  std::vector<Event> final_events;
  std::vector<Gap> gaps;
  /// Time steps and gaps must tile the scanned time.
  std::optional<double> covered_until;
  std::map<std::string, double> provisional_times;
};

TEST_F(ScannerTest, ReportsEventsWithLowLatencyInCallerTime) {
  constexpr double kOrigin = 1.8e9;
  push_frames(0, 10, kOrigin);
  EXPECT_THAT(final_events, ElementsAre(make_event_matcher("across", kOrigin + 2, kOrigin + 5)));
  EXPECT_LT(provisional_times.at("across"), 2 + 1.5);
  EXPECT_LT(provisional_times.at("down"), 7 + 1.5);

  EXPECT_NEAR(std::move(scanner).finish().duration, kOrigin + 10, 0.1);
  EXPECT_THAT(final_events.back(), make_event_matcher("down", kOrigin + 7, kOrigin + 10));
}

TEST_F(ScannerTest, LongGapClosesOpenEvent) {
  push_frames(0, 4, 0);
  push_frames(7, 10, 1.8e9);
  std::move(scanner).finish();
  EXPECT_THAT(final_events, ElementsAre(make_event_matcher("across", 2, 4),
                                        make_event_matcher("down", 1.8e9 + 7, 1.8e9 + 10)));
  EXPECT_THAT(gaps, ElementsAre(testing::FieldsAre(DoubleNear(4, 0.01), 1.8e9 + 7)));
}

TEST_F(ScannerTest, RejectsInvalidFrameAndContinues) {
  const std::vector<std::uint8_t> pixels = draw_square_frame(0, 0);
  const GreyFrame valid_frame{pixels.data(), kSide, kSide, kSide};
  push_frames(0, 1, 0);
  EXPECT_THAT([&] { scanner.push(valid_frame, 0.5); }, throws_error_with("after the last"));
  EXPECT_THAT([&] { scanner.push(valid_frame, NAN); }, throws_error_with("finite"));
  EXPECT_THAT(
      [&] {
        scanner.push({valid_frame.pixels, kSide, kSide, 3}, 1);
      },
      throws_error_with("stride"));
  EXPECT_THAT(
      [&] {
        scanner.push({valid_frame.pixels, 0, kSide, kSide}, 1);
      },
      throws_error_with("0x96"));
  push_frames(1, 6, 0);
  std::move(scanner).finish();
  EXPECT_THAT(final_events, ElementsAre(make_event_matcher("across", 2, 5)));
}

}  // namespace
}  // namespace kinema
