#include "analysis/results/json.h"

#include <limits>

#include "analysis/results/utf8.h"
#include "tests/support/catch.h"

namespace clustersim {

TEST_CASE("JSON keeps the order and the type of each figure") {
  const Figures figures{{"z", std::int64_t{3}},
                        {"time_s", 0.1},
                        {"fits", true},
                        {"never", {}},
                        {"jobs", Figures{}},
                        {"warnings", std::vector<std::string>{}},
                        {"links", std::vector<Figures>{Figures{{"from", std::string("a\"b")}}}}};
  CHECK(json_text(figures) == R"({
  "z": 3,
  "time_s": 0.1,
  "fits": true,
  "never": null,
  "jobs": {},
  "warnings": [],
  "links": [
    {
      "from": "a\"b"
    }
  ]
}
)");
}

TEST_CASE("JSON has null for a number that is not finite") {
  using Limits = std::numeric_limits<double>;
  CHECK(json_text({{"a", Limits::quiet_NaN()}, {"b", Limits::infinity()}}) == "{\n  \"a\": null,\n  \"b\": null\n}\n");
}

TEST_CASE("JSON replaces invalid UTF-8 in keys and values") {
  CHECK(json_text({{"caf\xe9", std::string("\xff")}}) == "{\n  \"caf\uFFFD\": \"\uFFFD\"\n}\n");
}

TEST_CASE("Only well-formed UTF-8 is kept") {
  CHECK(valid_utf8("a\u00e9\u8a13\U0001F680") == "a\u00e9\u8a13\U0001F680");
  CHECK(valid_utf8("\xc0\xaf") == "\uFFFD\uFFFD");                      // overlong
  CHECK(valid_utf8("\xed\xa0\x80") == "\uFFFD\uFFFD\uFFFD");            // a surrogate
  CHECK(valid_utf8("\xf4\x90\x80\x80") == "\uFFFD\uFFFD\uFFFD\uFFFD");  // beyond U+10FFFF
  CHECK(valid_utf8("x\xe8\xa8") == "x\uFFFD\uFFFD");                    // cut short
  CHECK(valid_utf8(std::string_view("a\0b", 3)) == "a\uFFFDb");
}

}  // namespace clustersim
