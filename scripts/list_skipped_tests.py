"""Prints the skipped tests of JUnit XML files, as ctest and pytest write them, and their count."""

import sys
from xml.etree import ElementTree


def main() -> None:
    cases = [case for path in sys.argv[1:] for case in ElementTree.parse(path).iter("testcase")]
    skipped_count = 0
    for case in cases:
        skipped = case.find("skipped")
        if skipped is None and case.get("status") != "disabled":
            continue
        skipped_count += 1
        # ctest repeats the name as the class name, and gives its matching rule as the reason.
        name = "::".join(dict.fromkeys(filter(None, [case.get("classname"), case.get("name")])))
        reason = "" if skipped is None or "status" in case.attrib else skipped.get("message", "")
        print(f"   skipped: {name}" + (f" ({reason})" if reason else ""))
    print(f"== {skipped_count} of {len(cases)} tests skipped")


if __name__ == "__main__":
    main()
