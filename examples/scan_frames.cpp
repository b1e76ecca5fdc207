// Finds events in frames that the program has itself, here raw grey ones on standard input:
//   ffmpeg -i day.mp4 -s 320x240 -r 25 -pix_fmt gray -f rawvideo - | scan_frames actions.kinema

#include <kinema/error.h>
#include <kinema/scan.h>

#include <cstdio>
#include <iostream>
#include <vector>

constexpr int kWidth = 320;
constexpr int kHeight = 240;
constexpr double kRate = 25;

struct Printer : kinema::ScanListener {
  void event(const kinema::Event& event) override {
    if (event.status == kinema::Event::Status::kFinal)
      std::cout << event.start << ' ' << event.end << ' ' << event.label << std::endl;
  }
};

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: scan_frames MODEL < FRAMES\n";
    return 2;
  }
  Printer printer;
  kinema::Scanner scanner(kinema::Model::load(argv[1]), printer);
  std::vector<std::uint8_t> pixels(kWidth * kHeight);
  for (int frame = 0; std::fread(pixels.data(), pixels.size(), 1, stdin) == 1; ++frame)
    scanner.push({pixels.data(), kWidth, kHeight, kWidth}, frame / kRate);
  std::move(scanner).finish();
} catch (const kinema::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
