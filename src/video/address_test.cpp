#include "core/property.h"
#include "core/testing.h"
#include "kinema/live.h"

namespace kinema {
namespace {

TEST(Address, IsLiveUnlessItIsAFile) {
  for (const char* live_address : {"-", "rtsp://camera/1", "HTTP://camera", "/dev/null"})
    EXPECT_TRUE(is_live(live_address)) << live_address;
  for (const char* file_path : {"clip.mp4", "rtsp:clip.mp4", "./-", "a/b://c", "://c", "/"})
    EXPECT_FALSE(is_live(file_path)) << file_path;
}

TEST(Address, DisplaysOnlySchemeHostAndPort) {
  EXPECT_EQ(get_display_name("rtsp://ann:p@ss@camera:554/user=ann_password=x?key=y"),
            "rtsp://camera:554");
  EXPECT_EQ(get_display_name("http://[::1]:80/x"), "http://[::1]:80");
  EXPECT_EQ(get_display_name("rtsp://ann:forgot-the-host"), "rtsp://...");
  EXPECT_EQ(get_display_name("/dev/video0"), "/dev/video0");
  EXPECT_EQ(redact_urls("'rtsp://ann:two words@camera/1': no such file\nnor http://h/?key=x"),
            "'rtsp://camera: no such file\nnor http://h");
}

TEST(Address, RedactsArbitraryPasswords) {
  EXPECT_TRUE(check_property([] {
    const auto password =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("QQQ77@:/?#%[],'")));
    for (const std::string& address :
         {"rtsp://ann:" + password + "@camera/1", "http://camera/?key=" + password}) {
      RC_ASSERT(get_display_name(address).find_first_of("Q7") == std::string::npos);
      RC_ASSERT(redact_urls("see " + address + ": it failed").find_first_of("Q7") ==
                std::string::npos);
    }
  }));
}

}  // namespace
}  // namespace kinema
