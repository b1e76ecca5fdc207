#include "report/privacy.h"

#include <gtest/gtest.h>

#include <vector>

namespace kinema::report {
namespace {

TEST(Privacy, RedactsParentDirectoriesOfExternalPaths) {
  EXPECT_EQ(redact_name("/home/Ada L/clips/"), "…/clips/");
  EXPECT_EQ(redact_name("../../ada/a.mp4"), "…/a.mp4");
  EXPECT_EQ(redact_name("/dev/shm/ada/a.mp4"), "…/a.mp4");
  for (const char* unchanged : {"walk/a.mp4", "/dev/video0", "-", "", "/", "/clips"}) {
    EXPECT_EQ(redact_name(unchanged), unchanged);
  }
}

TEST(Privacy, RedactsPathsInMessages) {
  EXPECT_EQ(redact_text("/home/L, Ada/a b.mp4: is cut short (/home/ada/x.csv:7)"),
            "…/a b.mp4: is cut short (…/x.csv:7)");
  EXPECT_EQ(redact_text("masks in /home/ada/masks and '/home/ada/views'"),
            "masks in …/masks and '…/views'");
  EXPECT_EQ(redact_text("frames/s, a / b, walk/a.mp4"), "frames/s, a / b, walk/a.mp4");
}

TEST(Privacy, RedactsDirectoriesAndPasswordsInCommands) {
  const std::vector<std::string> arguments{"/home/ada/bin/kinema",
                                           "scan",
                                           "my model",
                                           "rtsp://ada:pass word@camera:554/a key?x=1",
                                           "-o/home/ada/e.csv",
                                           "--report=/home/ada/r.html",
                                           "--json"};
  EXPECT_EQ(redact_command(arguments),
            "kinema scan 'my model' rtsp://camera:554 -o…/e.csv --report=…/r.html --json");
}

}  // namespace
}  // namespace kinema::report
