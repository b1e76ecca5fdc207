#include "fuzz/labels.h"
#include "fuzz/target.h"

namespace kinema::fuzz {
namespace {

constexpr char kProject[] = R"({"behaviors_conf": {
"0": {"code": "groom", "type": "State event"}, "1": {"code": "nod", "type": "Point event"},
"2": {"code": "unobserved", "type": "State event"}},
"observations": {
"playlist": {"type": "MEDIA", "file": {"1": ["old/a.y4m", "b.y4m"], "2": []}, "time offset": 1.5,
 "media_info": {"length": {"old/a.y4m": 10, "b.y4m": 10}, "hasVideo": {"b.y4m": true}},
 "events": [[2, "rat", "groom", "paw", ""], [13, "rat", "groom", "paw", ""],
  [15, "rat", "nod", "", "", 13], [3, "", "unobserved", "", ""], [4, "", "unobserved", "", ""]]},
"second rater": {"type": "MEDIA", "file": {"1": ["a.y4m"]}, "media_creation_date_as_offset": true,
 "media_info": {"media_creation_time": {"a.y4m": 1700000000}},
 "events": [[1700000001, "rat", "groom", "", ""], [1700000009, "rat", "groom", "", ""]]},
"images": {"type": "IMAGES", "events": [[NaN, "", "nod", "", "", 1, "1.png"]]}}})";

void read_project(std::string_view input) { load_label_file("a.boris", input); }

std::vector<std::string> make_project_seeds() { return {std::string("@") + kProject}; }

}  // namespace

const Target kBorisProject{"boris", read_project, make_project_seeds};

}  // namespace kinema::fuzz
